"""A class's essays by id, for grades that come apart from them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import PurePosixPath

from aes_sdk.formats.essays import Essay, read_essays
from aes_sdk.formats.records import Warn
from aes_sdk.formats.tables.choosing import choose_columns
from aes_sdk.formats.tables.columns import Columns
from aes_sdk.lms.inputs import open_input


def has_own_id(essay: Essay, columns: Columns) -> bool:
    """Whether its id is more than the number of its row, which would name another next time."""
    return bool((columns.id.cell(essay.record) or "").strip())


def read_class(source: str, columns: Columns, warn: Warn) -> list[tuple[Essay, bool]]:
    """Each essay, and whether it has an id of its own."""
    with open_input(source, Columns(text=columns.text), warn) as (table, _):
        # The id column that the user named may be the grade sheet's.
        named = columns.id if columns.id.find(table.columns) else Columns().id
        table, chosen = choose_columns(table, Columns(text=columns.text, id=named), warn)
        return [(own, has_own_id(own, chosen)) for own in read_essays(table, chosen, warn)]


class Roster:
    """An id stands for an essay, or with None for one that the prompt holds already."""

    def __init__(self, essays: Mapping[str, Essay | None]) -> None:
        self.essays = essays
        self._aliases: dict[str, set[str]] = {}
        for own, essay in essays.items():
            handed_in = essay and essay.record.submission
            names = [own, PurePosixPath(own).stem, handed_in.student if handed_in else ""]
            for name in [*names, essay.name if essay else ""]:
                self._aliases.setdefault(_plain(name), set()).add(own)
        self._aliases.pop("", None)

    @classmethod
    def of(cls, essays: Iterable[Essay]) -> "Roster":
        """An id that stands on several essays can be given no grade."""
        by_id: dict[str, Essay] = {}
        for essay in essays:
            if earlier := by_id.get(own := essay.id.strip()):
                is_several = bool(earlier.record.submission and earlier.record.submission.several)
                essay = earlier if is_several else replace(earlier, error="Its id is not its own.")
            by_id[own] = essay
        return cls(by_id)

    @classmethod
    def read(cls, source: str, columns: Columns, warn: Warn) -> "Roster":
        """From any input that `aes score` reads."""
        return cls.of(essay for essay, _ in read_class(source, columns, warn))

    def over(self, other: "Roster | None") -> "Roster":
        """With the other's ids too."""
        return Roster({**other.essays, **self.essays}) if other else self

    def find(self, given: str) -> str | None:
        """The id that is meant. A teacher may type a file's name without its ending, or a name."""
        for own in (given.strip(), given.strip().removeprefix("'")):
            if own in self.essays:
                return own
        meant = self._aliases.get(_plain(given), set())
        return next(iter(meant)) if len(meant) == 1 else None


def _plain(name: str) -> str:
    """A spreadsheet drops leading zeros, and a name may stand as "Lovelace, Ada"."""
    name = name.strip().casefold()
    if re.fullmatch(r"\d+(\.0)?", name):
        return name.removesuffix(".0").lstrip("0") or "0"
    last, _, first = name.partition(",")
    return " ".join(f"{first} {last}".replace("_", " ").split())
