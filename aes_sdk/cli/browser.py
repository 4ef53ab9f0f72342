"""Opens an address that holds a secret, without showing it to the machine's other users."""

import html
import os
import sys
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from aes_sdk.core.system.files import create_private
from aes_sdk.core.system.scratch import scratch_folder

_REDIRECT = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>Grading desk</title>
<meta http-equiv="refresh" content="0;url={0}">
<a href="{0}">Open the grading desk</a></html>
"""


@contextmanager
def opened_in_browser(address: str) -> Iterator[None]:
    """Everyone can read a browser's arguments, so it is given a private file that redirects.

    Windows shows no other user's arguments, and macOS passes the address in a message.
    """
    if sys.platform == "win32" or (sys.platform == "darwin" and "BROWSER" not in os.environ):
        _open(address)
        yield
        return
    # Ubuntu's browsers are snaps, which cannot read the temporary folder.
    home = Path(os.path.expanduser("~"))  # noqa: PTH111 - Path.home raises if there is none
    with scratch_folder(home if os.access(home / "snap", os.W_OK) else None) as folder:
        create_private(page := folder / "desk.html")
        page.write_text(_REDIRECT.format(html.escape(address)), encoding="utf-8")
        _open(page.as_uri())
        yield


def _open(url: str) -> None:
    """On a thread, since some browsers keep the caller waiting."""
    threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
