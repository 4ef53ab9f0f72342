"""Tells which platform a download is from."""

from aes_sdk.formats.entries import Entry, Item
from aes_sdk.formats.records import FILES, Warn
from aes_sdk.lms.blackboard import BLACKBOARD
from aes_sdk.lms.brightspace import BRIGHTSPACE
from aes_sdk.lms.canvas.download import ANONYMOUS_CANVAS, CANVAS
from aes_sdk.lms.moodle.download import MOODLE
from aes_sdk.lms.schoology import SCHOOLOGY

# The most telling first. Canvas's names say least about where they come from.
_LAYOUTS = (MOODLE, SCHOOLOGY, BLACKBOARD, BRIGHTSPACE, ANONYMOUS_CANVAS, CANVAS)


def recognise(entries: list[Entry], warn: Warn) -> tuple[str, list[Item]]:
    """The platform whose names most of the files have, and an item for each essay."""
    for layout in _LAYOUTS:
        if layout.fits(entries):
            return layout.platform, layout.items(entries, warn)
    return FILES, [Item(entry.name, "", entry) for entry in entries]
