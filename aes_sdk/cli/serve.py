"""aes serve, aes key, and aes desk, which is the service with a browser."""

import html
import os
import sys
import threading
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import click

from aes_sdk.cli import options
from aes_sdk.cli.terminal import note, print_json, print_table
from aes_sdk.core.system.extras import need_extra
from aes_sdk.core.system.files import create_private
from aes_sdk.core.system.scratch import remove_abandoned, scratch_folder
from aes_sdk.lms.graded.returned import UploadLog

_LOOPBACK = "127.0.0.1"
_PACKAGES = (
    "fastapi", "prometheus_client", "python_multipart", "sqlalchemy", "trame_client", "uvicorn",
)  # fmt: skip
_FIRST_ESSAY = "School should start later. Teenagers need more sleep, and they would learn more."
_REDIRECT = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>Grading desk</title>
<meta http-equiv="refresh" content="0;url={0}">
<a href="{0}">Open the grading desk</a></html>
"""


def _port(default: int) -> options.Decorator:
    kind = click.IntRange(0, 65535)
    return click.option(
        "--port", type=kind, default=default, show_default=True, help="0 takes a free one."
    )


@click.command()
@click.option(
    "--host", default=_LOOPBACK, show_default=True, help="Beyond loopback it needs an API key."
)
@_port(8000)
@options.database()
@options.model
@options.device
@options.threads
@click.option("--quiet", is_flag=True, help="Log only failures, and not every request.")
def serve(host: str, port: int, database: str, model: options.Model, quiet: bool) -> None:
    """Score essays and keep prompts over HTTP. /openapi.json describes the routes.

    Until there is an API key, it prints the desk's address with a new token at each start. Stored
    prompts and classes need that token. It goes to standard output, and the log to standard error.
    """

    def started(what: str, url: str, desk_url: str) -> None:
        if desk_url != url:
            click.echo(desk_url)
        note(f"Serving {what}, on {url} {'with API keys' if desk_url == url else 'without keys'}")

    need_extra("serve", "This", *_PACKAGES)
    _run(host, port, database, model, quiet, started)


@click.command()
@_port(8765)
@options.database()
@options.prompts_dir
@options.model
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def desk(port: int, database: str, model: options.Model, no_browser: bool, **_: object) -> None:
    """Grade a class in your browser. Nothing leaves this computer.

    The grades that it writes for an LMS are logged in the prompts folder, so that `aes prompt`
    does not learn them as yours.
    """

    def started(what: str, _url: str, desk_url: str) -> None:
        note(f"Serving {what}\n\nThe desk is at {desk_url}")
        note("Leave this window open while you work. Ctrl-C closes it.")
        if not no_browser:
            stack.enter_context(_opened_in_browser(desk_url))

    need_extra("desk", "The desk", *_PACKAGES)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        _run(_LOOPBACK, port, database, model, True, started, options.upload_log())
    note("The desk is closed. Your work is saved.")


def _run(
    host: str,
    port: int,
    database: str,
    model: options.Model,
    quiet: bool,
    started: Callable[[str, str, str], None],
    uploads: UploadLog | None = None,
) -> None:
    from aes_sdk.serve import running
    from aes_sdk.serve.app import create_app
    from aes_sdk.serve.service import Service
    from aes_sdk.sql.keys import has_had_keys
    from aes_sdk.sql.platforms import list_platforms

    remove_abandoned()
    engine, opened = model.open(), options.open_database(database)
    if list_platforms(opened):
        need_extra("lti", "A service with LTI platforms", "pylti1p3")
        engine.explain([_FIRST_ESSAY])  # Else the graphs load while a whole class hands in.
    listener, is_public = running.listen(host, port, opened)
    needs_keys, service = is_public or has_had_keys(opened), Service(engine, opened, uploads)

    def announce() -> None:
        url = running.url_of(listener)
        # A browser sends no fragment, so the token is in no request line and no Referer.
        desk_url = url if needs_keys else f"{url}/#token={service.token}"
        started(f"{engine.bundle.model_id} from {opened}", url, desk_url)

    with listener, closing(service.drafter), closing(service.feedback):
        running.run(create_app(service, needs_keys), listener, quiet, announce)


@contextmanager
def _opened_in_browser(url: str) -> Iterator[None]:
    """Open a private file that redirects to `url`, as other users can read process arguments.

    Windows shows no other user's arguments, and macOS passes the address in a message.
    """
    with ExitStack() as stack:
        if sys.platform != "win32" and (sys.platform != "darwin" or "BROWSER" in os.environ):
            # Ubuntu's browsers are snaps, which cannot read the temporary folder.
            home = Path(os.path.expanduser("~"))  # noqa: PTH111 - Path.home raises if there is none
            parent = home if os.access(home / "snap", os.W_OK) else None
            create_private(page := stack.enter_context(scratch_folder(parent)) / "desk.html")
            page.write_text(_REDIRECT.format(html.escape(url)), encoding="utf-8")
            url = page.as_uri()
        # On a thread, since some browsers keep the caller waiting.
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
        yield


@click.group()
def key() -> None:
    """Manage the API keys of `aes serve`."""


@key.command()
@click.argument("tenant")
@click.option(
    "--scope",
    "scopes",
    type=click.Choice(["scoring", "prompts", "classes"]),
    multiple=True,
    help="What the key may do. Repeat it for several. By default all three.",
)
@options.database()
def add(tenant: str, scopes: tuple[str, ...], database: str) -> None:
    """Print a new key for TENANT. From the first key on, every request needs one.

    What was stored without keys belongs to the tenant `default`.
    """
    opened = options.open_database(database)
    from aes_sdk.sql.keys import SCOPES, add_key

    click.echo(add_key(opened, tenant, scopes or SCOPES))
    note(f"Keep this key: {opened} holds only its hash.")


@key.command("list")
@options.database()
@options.as_json
def show(database: str, as_json: bool) -> None:
    """List the keys' ids, tenants and scopes."""
    opened = options.open_database(database)
    from aes_sdk.sql.keys import Key, list_keys

    rows = list_keys(opened)
    if as_json:
        print_json([row._asdict() for row in rows])
    else:
        cells = ([*(cell or "" for cell in row[:-1]), " ".join(row.scopes)] for row in rows)
        print_table([Key._fields, *cells])


@key.command()
@click.argument("key_id", metavar="ID")
@options.database()
def revoke(key_id: str, database: str) -> None:
    """Refuse the key with this id from now on, on every instance."""
    opened = options.open_database(database)
    from aes_sdk.sql.keys import revoke_key

    revoke_key(opened, key_id)
    note(f"Revoked {key_id}.")
