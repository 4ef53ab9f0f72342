"""Finds the column that plays each role by its name, and reads the scores in its cells."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from aes_sdk.core.errors import InputError
from aes_sdk.core.scale import as_number, is_empty, tidy
from aes_sdk.formats.records import Record, Table

# A quiz's or survey's question: "882: Should the lot be paved?" or "Q2: Your name".
NUMBERED_QUESTION = re.compile(r"(\d+|Q[\w.#]+): (.*)", re.DOTALL)
MAXIMUM_IN_NAME = re.compile(r"\(.*\)|\[.*\]|(/|out of)\s*\d.*", re.IGNORECASE)  # As in "Ideas /4".
_QUESTION_WORDS, _MOST_LISTED = 6, 30
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?-[A-Za-z]{3}|[A-Za-z]{3}-\d\d|\d+[/.]\d+[/.]\d+")
# Words (OT, illegible), a bound (<4), a letter and a digit (B2), or a spreadsheet's #DIV/0!.
_CODE = re.compile(r"\D+|[<>≤≥]=?\s*\d+([.,]\d+)?|[A-Za-z]\d[+-]?|#DIV/0!")
_INFINITE = re.compile(r"[+-]?inf(inity)?", re.IGNORECASE)


def is_question(column: str) -> bool:
    """Whether a column's name reads as a question or task, and not as a label."""
    return column.endswith("?") or len(column.split()) >= _QUESTION_WORDS


def name_words(column: str) -> list[str]:
    """The words and numbers of a column's name in lower case, however they are joined."""
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", column)]


@dataclass(frozen=True)
class Role:
    """What a column is for, and the names that it goes by."""

    label: str
    setting: str  # By which the user names the column, such as "text_column". Empty if none does.
    usual_names: tuple[str, ...] = ()  # The likeliest first.
    given: str | None = None

    def named(self, given: str | None) -> "Role":
        """The same role, fixed on the column `given`. With None, it is found by its usual names."""
        return replace(self, given=given)

    def matches(self, column: str) -> bool:
        """Whether the column has one of the usual names."""
        return bool(self.usual_among([column]))

    def usual_among(self, columns: Sequence[str]) -> list[str]:
        """The columns that have a usual name, the likeliest first."""
        return _with_names(self.usual_names, columns)

    def find(self, columns: Sequence[str]) -> str | None:
        """The column, going by names alone."""
        return _find(self, tuple(columns))

    def cell(self, record: Record) -> str | None:
        """The record's cell for this role. The keys of JSON Lines may differ from row to row."""
        column = _find(self, tuple(record.cells))
        return None if column is None else record.cells[column]

    def column(self, table: Table, *, required: bool = False) -> str | None:
        """Like `find`, but a column that the user named must be there."""
        column = _find(self, tuple(table.columns))
        if column is None and (required or self.given is not None):
            raise self.missing(table)
        if column is not None and table.columns.count(column) > 1:
            raise InputError(f"{table.name} has two columns named {column!r}. Rename one of them.")
        return column

    def missing(self, table: Table) -> InputError:
        """The error for a table that has no such column."""
        wanted = f"column {self.given!r}" if self.given else f"{self.label} column"
        cause = f"{table.name} has no {wanted}. Its columns are: {listed(table.columns)}."
        fix = "Name the {label} column with {" + self.setting + "}." if self.setting else "Add it."
        remedy = fix + " Check that a row near the top holds the column names."
        facts = {"label": self.label, "columns": list(table.columns[:_MOST_LISTED])}
        return InputError.coded("missing_column", cause, remedy, **facts)


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


def _joined(name: str) -> str:
    return re.sub(r"[\s_.-]+", "", name.casefold())


def _with_names(names: Sequence[str], columns: Sequence[str]) -> list[str]:
    """The columns with these names: exact matches first, then joined forms such as EssayText."""
    spelt = [(column, _plain(column)) for column in columns]
    found = [column for name in names for column, spelling in spelt if spelling == name]
    for column in columns:
        if numbered := NUMBERED_QUESTION.fullmatch(column):
            spelt += [(column, part) for part in numbered.groups()]
    joined = [(column, _joined(spelling)) for column, spelling in spelt]
    found += [
        column for name in map(_joined, names) for column, spelling in joined if spelling == name
    ]
    return list(dict.fromkeys(found))


@lru_cache(maxsize=256)
def _find(role: Role, columns: tuple[str, ...]) -> str | None:
    if role.given is None:
        return next(iter(role.usual_among(columns)), None)
    if role.given in columns:
        return role.given
    if found := _with_names([_plain(role.given)], columns):
        return found[0]
    # Nobody should have to type a whole question, line breaks and all.
    opening = _plain(role.given.rstrip(".…"))
    begun = [column for column in columns if opening and _begins(column, opening)]
    return begun[0] if len(begun) == 1 else None


def _begins(column: str, opening: str) -> bool:
    numbered = NUMBERED_QUESTION.fullmatch(column)
    wordings = (column, numbered[2]) if numbered else (column,)
    # By whole words: Q1 is not the beginning of Q10.
    words = re.compile(re.escape(opening) + r"(?![^\W_])")
    return is_question(column) and any(words.match(_plain(wording)) for wording in wordings)


def shown(column: str) -> str:
    """A column's name for a message. A long one is cut, and can still be given to an option."""
    line = " ".join(column.split())
    return repr(line if len(line) <= 60 else line[:60].rsplit(" ", 1)[0] + "…")


def listed(columns: Sequence[str]) -> str:
    """Columns' names for a message."""
    more = f" and {len(columns) - _MOST_LISTED} more" if columns[_MOST_LISTED:] else ""
    return ", ".join(map(shown, columns[:_MOST_LISTED])) + more


def called(names: str, label: str = "", setting: str = "") -> Role:
    """The role of a column with one of these names, which are separated by spaces."""
    return Role(label, setting, tuple(names.split()))


def column_called(columns: Sequence[str], *names: str) -> str | None:
    """The column that has one of these names, in any case and with any separators."""
    return Role("", "", names).find(columns)


_TEXT_NAMES = "text essay full_text essay_text response answer submission body content"
_ID_NAMES = (
    "id essay_id essay_id_comp text_id text_id_kaggle submission_id student_id identifier student "
    "student_name name filename"
)
# "grade" comes late: in the published corpora it is the school year.
_SCORE_NAMES = (
    "score domain1_score holistic_essay_score overall human_score mark points label grade band"
)
TEXT = called(_TEXT_NAMES, "essay", "text_column")
ID = called(_ID_NAMES, "id", "id_column")
STUDENT = called("full_name student_name your_name name student", "name")
PROMPT = called("prompt prompt_id prompt_name essay_set", "prompt", "prompt_column")
SCORE = called(_SCORE_NAMES, "score", "score_column")


@dataclass(frozen=True)
class Columns:
    """Which columns of an input hold the essays, ids, prompts and scores."""

    text: Role = TEXT
    id: Role = ID
    prompt: Role = PROMPT
    score: Role = SCORE
    sheet: str | None = None  # Of a workbook.
    submissions: Path | None = None  # The zip or folder that goes with a Moodle worksheet.
    scores: tuple[str, ...] = ()  # All that the user named. `score` is the first of them.
    raters: bool = False  # Whether the user has said that those are raters', not criteria's.
    chosen: bool = False  # Whether `choose_columns` has settled them on one table.
    teams_assignment: str | None = None  # Teams' download holds all of a class's assignments.


class RaterCode(str):
    """What a rater wrote in place of a score, such as OT, NS, <4 or illegible."""


Rating = float | RaterCode | None  # What one cell of scores holds. None if it is empty.


def read_number(role: Role, record: Record) -> float | None:
    """The number in a cell, or None if the cell is empty. Anything else is an InputError."""
    cell = tidy(role.cell(record) or "")
    if is_empty(cell):
        return None
    if (number := as_number(cell)) is None:
        date = " A spreadsheet may have turned a score such as 4/6 into this date."
        raise InputError(
            f"{record.where}: the {role.label} {cell[:40]!r} is not a number. Write it like 4, 3.5 "
            f"or 4/6, or leave the cell empty.{date if _DATE.fullmatch(cell) else ''}"
        )
    return number


def is_code(cell: str) -> bool:
    """Whether the cell holds a rater's code, as opposed to a number or a mistyped number."""
    return not is_empty(cell) and bool(_CODE.fullmatch(cell)) and not _INFINITE.fullmatch(cell)


def read_score(role: Role, record: Record) -> Rating:
    """Like `read_number`, but a rater's code is no error. A garbled number still is."""
    cell = tidy(role.cell(record) or "")
    if is_code(cell):
        return RaterCode(" ".join(cell[:40].split()))
    return read_number(role, record)
