"""Who handed in each file, by the names that Canvas, Moodle, Blackboard and Brightspace give."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from aes_sdk.io.entries import Entry, Item
from aes_sdk.io.lms.blackboard import blackboard_items
from aes_sdk.io.records import FILES, Warn

CANVAS, ANONYMOUS_CANVAS, MOODLE = "Canvas", "anonymous Canvas", "Moodle"
_CANVAS_FILE = r"_(?:[1-9]\d*_.+|text\.html|link\.html)"
_CANVAS = re.compile(rf"(?P<student>[^\sA-Z.-]*?)(?:_LATE|_late)?_(?P<id>[1-9]\d*){_CANVAS_FILE}")
_ANONYMOUS = re.compile(r"(?:LATE_|late_)?anon_(?P<student>)(?P<id>[A-Za-z0-9]+)_.+")
_MOODLE = re.compile(r"(?:.*/)?(?P<student>[^/]*?)_(?P<id>\d+)_assignsubmission_[a-z]+[/_].*", re.S)
_BRIGHTSPACE = re.compile(
    r"(?:.*/)?(?P<id>\d+)-\d+ - (?P<student>[^/]+?) ?- [^/]*\d{4}[^/]*(/.+)?", re.S
)
_BLACKBOARD = re.compile(r".+_attempt_\d{4}(-\d\d){5}.*", re.S)


class _Layout(NamedTuple):
    platform: str
    match: Callable[[Entry], re.Match[str] | None]


# The most telling first. Canvas's names say least about where they come from.
_LAYOUTS = (
    _Layout(MOODLE, lambda entry: _MOODLE.fullmatch(entry.name)),
    _Layout("Blackboard", lambda entry: _BLACKBOARD.fullmatch(entry.base_name)),
    _Layout("Brightspace", lambda entry: _BRIGHTSPACE.fullmatch(entry.name)),
    _Layout(ANONYMOUS_CANVAS, lambda entry: _ANONYMOUS.fullmatch(entry.base_name)),
    _Layout(CANVAS, lambda entry: _CANVAS.fullmatch(entry.base_name)),
)
_LONGEST_NAME = 1000


def recognise(entries: list[Entry], warn: Warn) -> tuple[str, list[Item]]:
    """The platform whose names most of the files have, and an item for each essay."""
    for layout in _LAYOUTS:
        matches = [layout.match(e) if len(e.name) < _LONGEST_NAME else None for e in entries]
        if 2 * sum(map(bool, matches)) < len(entries) or not any(matches):
            continue
        if layout.platform == "Blackboard":
            return layout.platform, list(blackboard_items(entries, warn))
        return layout.platform, list(_items(layout.platform, entries, matches))
    return FILES, [Item(entry.name, "", entry) for entry in entries]


def _items(
    platform: str, entries: list[Entry], matches: list[re.Match[str] | None]
) -> Iterator[Item]:
    for entry, match in zip(entries, matches, strict=True):
        if match:
            yield Item(match["id"], match["student"].strip(), entry)
        elif not (platform == "Brightspace" and entry.base_name.lower() == "index.html"):
            yield Item(entry.name, "", entry)
