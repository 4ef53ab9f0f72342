"""Brightspace's download: a folder for each submission, and an index page."""

import re

from aes_sdk.formats.entries import Item
from aes_sdk.formats.records import Warn
from aes_sdk.lms.layout import Layout

_PATH = re.compile(
    r"(?:.*/)?(?P<id>\d+)-\d+ - (?P<student>[^/]+?) ?- [^/]*\d{4}[^/]*(/.+)?", re.DOTALL
)


def _without_index(items: list[Item], _: Warn) -> list[Item]:
    return [item for item in items if item.student or item.entry.base_name.lower() != "index.html"]


BRIGHTSPACE = Layout("Brightspace", _PATH, in_folders=True, finish=_without_index)
