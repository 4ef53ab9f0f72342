"""Finds the column that plays each role, by its usual names or the one the user gave."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from aes_sdk.errors import InputError
from aes_sdk.io.records import Record, Table, Warn


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


@dataclass(frozen=True)
class Role:
    label: str
    option: str
    usual_names: tuple[str, ...] = ()  # The likeliest first.
    given: str | None = None

    def named(self, given: str | None) -> "Role":
        return replace(self, given=given)

    def matches(self, column: str) -> bool:
        return _plain(column) in self.usual_names

    def find(self, columns: Sequence[str]) -> str | None:
        return _find(self, tuple(columns))

    def cell(self, record: Record) -> str | None:
        """Looked up row by row, as the keys of JSON Lines may change from one to the next."""
        column = _find(self, tuple(record.cells))
        return None if column is None else record.cells[column]

    def column(self, table: Table, *, required: bool = False) -> str | None:
        """A column that the user named must be there."""
        column = _find(self, tuple(table.columns))
        if column is None and (required or self.given is not None):
            wanted = f"column {self.given!r}" if self.given else f"{self.label} column"
            fix = f"Name the {self.label} column with {self.option}."
            raise InputError(
                f"{table.name} has no {wanted}. Its columns are: {_listed(table.columns)}. "
                + (fix if self.option else "Add it.")
                + " Check that a row near the top holds the column names."
            )
        if column is not None and table.columns.count(column) > 1:
            raise InputError(f"{table.name} has two columns named {column!r}. Rename one of them.")
        return column

    def choose(self, table: Table, warn: Warn, *, required: bool = True) -> str | None:
        """Like `column`, and say so if another column could play the role as well."""
        chosen = self.column(table, required=required)
        rivals = [column for column in table.columns if column != chosen and self.matches(column)]
        if rivals and self.given is None and _plain(chosen or "") != self.usual_names[0]:
            warn(
                f"{table.name}: the {self.label} is read from {chosen!r}, not {rivals[0]!r}. "
                f"{self.option} changes that."
            )
        return chosen


@lru_cache(maxsize=256)
def _find(role: Role, columns: tuple[str, ...]) -> str | None:
    if role.given in columns:
        return role.given
    names = role.usual_names if role.given is None else (_plain(role.given),)
    return next((column for name in names for column in columns if _plain(column) == name), None)


def _listed(columns: Sequence[str]) -> str:
    return ", ".join(repr(column[:40]) for column in columns[:30])


TEXT = Role(
    "essay",
    "--text-column",
    ("text", "essay", "full_text", "essay_text", "response", "answer", "submission", "body",
     "content"),
)  # fmt: skip
ID = Role(
    "id",
    "--id-column",
    ("id", "essay_id", "essay_id_comp", "text_id", "text_id_kaggle", "submission_id", "student_id",
     "identifier", "student", "student_name", "name", "filename"),
)  # fmt: skip
STUDENT = Role("name", "", ("full_name", "student_name", "your_name", "name", "student"))
PROMPT = Role("prompt", "--prompt-column", ("prompt", "prompt_id", "prompt_name", "essay_set"))
# "grade" comes last: in the published corpora it is the school year.
SCORE = Role(
    "score",
    "--score-column",
    ("score", "domain1_score", "holistic_essay_score", "overall", "human_score", "mark", "points",
     "label", "grade"),
)  # fmt: skip


@dataclass(frozen=True)
class Columns:
    """Where in an input the essays and their facts stand."""

    text: Role = TEXT
    id: Role = ID
    prompt: Role = PROMPT
    score: Role = SCORE
    sheet: str | None = None  # Of a workbook.
    submissions: Path | None = None  # The zip or folder that goes with a Moodle worksheet.
