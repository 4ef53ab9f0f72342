"""The names in Moodle's "Download all submissions"."""

import re

from aes_sdk.formats.documents import refusal
from aes_sdk.formats.entries import Item
from aes_sdk.formats.records import Warn
from aes_sdk.lms.layout import Layout

# A group has its own name and number in place of a student's. The default group has no number.
_PATH = re.compile(
    r"(?:.*/)?(?P<student>[^/]*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+[/_].*", re.DOTALL
)


def is_online_text(item: Item) -> bool:
    """Whether it was typed into Moodle, or put into what was typed."""
    return "_assignsubmission_onlinetext" in item.entry.name


def number_in(path: str) -> str | None:
    """The participant's or the group's, in the name of a downloaded file."""
    match = _PATH.fullmatch(path)
    return match["id"] if match else None


def feedback_folder(name: str, number: str) -> str:
    """Moodle reads the number after the first underscore, and passes over the name."""
    plain = " ".join(re.findall(r"[^\W_]+", name))[:60] or "Participant"
    return f"{plain}_{number}_assignsubmission_file"


def _without_embedded(items: list[Item], _: Warn) -> list[Item]:
    """A picture or recording in online text is part of that page, and no second submission."""
    pages = {item.id for item in items if is_online_text(item) and not refusal(item.entry.name)}
    return [
        item
        for item in items
        if not (item.id in pages and is_online_text(item) and refusal(item.entry.name))
    ]


MOODLE = Layout("Moodle", _PATH, in_folders=True, finish=_without_embedded)
