"""How a platform names the files of a download, and so tells who handed each in."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from aes_sdk.formats.entries import Entry, Item
from aes_sdk.formats.records import Warn

_LONGEST_NAME = 1000


class Layout(NamedTuple):
    """One platform's way to name files."""

    platform: str
    # With the groups `student` and `id`. Without an id, the student's name is the id.
    pattern: re.Pattern[str]
    in_folders: bool = False  # Whether the pattern is for the whole path, or the file's name.
    # What else the platform needs done, such as dropping the files that it adds itself.
    finish: Callable[[list[Item], Warn], Iterable[Item]] = lambda items, _: items

    def match(self, entry: Entry) -> re.Match[str] | None:
        """None if the platform would not have given this name."""
        if len(entry.name) >= _LONGEST_NAME:
            return None
        return self.pattern.fullmatch(entry.name if self.in_folders else entry.base_name)

    def fits(self, entries: list[Entry]) -> bool:
        """Whether at least half of the files have this platform's names."""
        matching = sum(bool(self.match(entry)) for entry in entries)
        return matching > 0 and 2 * matching >= len(entries)

    def items(self, entries: list[Entry], warn: Warn) -> list[Item]:
        """An item for each essay. A file of another name has its path as its id."""
        return list(self.finish([self._item(entry) for entry in entries], warn))

    def _item(self, entry: Entry) -> Item:
        if not (match := self.match(entry)):
            return Item(entry.name, "", entry)
        student = match["student"].strip()
        return Item((match["id"] or "").strip() or student, student, entry)
