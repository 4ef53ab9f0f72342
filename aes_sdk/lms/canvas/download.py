"""The names in Canvas's "Download Submissions"."""

import re

from aes_sdk.formats.entries import Item
from aes_sdk.formats.records import Warn
from aes_sdk.lms.layout import Layout

_FILE = r"_(?:[1-9]\d*_.+|text\.html|link\.html)"
_NAME = re.compile(rf"(?P<student>[^\sA-Z.-]*?)(?:_LATE|_late)?_(?P<id>[1-9]\d*){_FILE}")
_ANONYMOUS_NAME = re.compile(r"(?:LATE_|late_)?anon_(?P<student>)(?P<id>[A-Za-z0-9]+)_.+")


def is_upload(name: str) -> bool:
    """Whether Canvas finds this file's student and attachment when it gets the name back.

    It takes the first two numbers between underscores, whatever they stand for.
    """
    match, pieces = _NAME.fullmatch(name), name.split("_")
    numbers = [piece for piece in pieces if piece.isdecimal()]
    if not match or len(numbers) < 2 or pieces[-1].startswith("link"):
        return False
    return numbers[0] == match["id"]


def _student_in(heading: str) -> str:
    """A text entry's heading is "assignment: student", where its name has only "lovelaceada"."""
    return heading.rpartition(": ")[2]


def _named_by_headings(items: list[Item], _: Warn) -> list[Item]:
    return [item._replace(student_in=_student_in) if item.student else item for item in items]


CANVAS = Layout("Canvas", _NAME, finish=_named_by_headings)
ANONYMOUS_CANVAS = Layout("anonymous Canvas", _ANONYMOUS_NAME)
