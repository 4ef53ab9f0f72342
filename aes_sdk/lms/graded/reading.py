"""Graded essays from a table, or from a sheet of grades and the essays that it names."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from statistics import fmean
from typing import NamedTuple

from aes_sdk.core.errors import InputError, Problem, Remark
from aes_sdk.core.flags import MAX_CHARACTERS, Flag
from aes_sdk.core.grading import Grading
from aes_sdk.core.rubric import Grade, Rubric
from aes_sdk.core.text.admission import Refusal, admit
from aes_sdk.formats.essays import Essay, read_essays, some_of
from aes_sdk.formats.records import Warn
from aes_sdk.formats.tables.columns import Columns, listed
from aes_sdk.lms.graded.marking import OUR_COLUMNS, levels_need_a_scale
from aes_sdk.lms.graded.marks import MarkSheet, grade_of, open_sheet
from aes_sdk.lms.graded.returned import ReturnedGrades
from aes_sdk.lms.inputs import Input, open_input
from aes_sdk.lms.points import Entered

# Why a row is left out, in words that follow "row(s)".
_REFUSED = {
    Flag.UNREADABLE: "with a link, picture or unreadable file",
    Flag.TOO_LONG: f"of over {MAX_CHARACTERS:,} characters",
    Flag.BLANK: "with a blank essay",
}
_NO_SCORE, _NO_ESSAY = "with no score", "whose id is that of no essay, or of several"


class _Advice(Problem, Remark):
    """A remark that names a setting."""


@dataclass(frozen=True)
class Graded:
    """An essay that a model can learn from. Without text, it is the prompt's essay of this id."""

    id: str
    prompt: str | None
    text: str
    score: float  # The first criterion's, as a mean of its raters'.
    where: str
    grade: Grade = ()
    has_id: bool = False  # If not, `id` is the row's number.
    output: Mapping[str, str] | None = None  # Its row, if this program wrote that.


class Grades(NamedTuple):
    """The graded essays of one file."""

    rubric: Rubric | None
    essays: list[Graded]
    is_output: bool  # Whether they stand in the columns that this program wrote.


class EssayIndex:
    """Finds the essay for a row of grades. A str is the text of one that the prompt holds."""

    def __init__(self, essays: Mapping[str, Essay | str]) -> None:
        self.essays, self._aliases = essays, defaultdict[str, set[str]](set)
        for key, essay in essays.items():
            names = [key, PurePosixPath(key).stem]
            if isinstance(essay, Essay):
                names += [essay.name, essay.handed_in.student]
            for alias in filter(None, map(_alias, names)):
                self._aliases[alias].add(key)

    def find(self, given: str) -> str | None:
        """The essay's id, given the id, a file's name without its ending, or a student's name."""
        for key in (given.strip(), given.strip().removeprefix("'")):
            if key in self.essays:
                return key
        meant = self._aliases.get(_alias(given), set())
        return next(iter(meant)) if len(meant) == 1 else None

    def text(self, given: str) -> str:
        """The text of the essay that `find` finds, or ""."""
        essay = self.essays.get(self.find(given) or "", "")
        return essay.text if isinstance(essay, Essay) else essay


def _alias(name: str) -> str:
    """A name or id in a form that ignores leading zeros and the order in "Lovelace, Ada"."""
    name = name.strip().casefold()
    if re.fullmatch(r"\d+(\.0)?", name):
        return name.removesuffix(".0").lstrip("0") or "0"
    last, _, first = name.partition(",")
    return " ".join(f"{first} {last}".replace("_", " ").split())


def read_class(source: str, columns: Columns, warn: Warn) -> list[Essay]:
    """Read the essays for a sheet of grades. `columns` were named for that sheet."""
    wanted = Columns(text=columns.text, teams_assignment=columns.teams_assignment)
    with open_input(source, wanted, warn) as (table, _):
        named = columns.id if columns.id.find(table.columns) else Columns().id
        return list(read_essays(table, Columns(text=columns.text, id=named), warn))


def by_id(essays: Iterable[Essay]) -> dict[str, Essay]:
    """Index the essays by id. If several share an id, that entry gets an error."""
    found: dict[str, Essay] = {}
    for essay in essays:
        if earlier := found.get(key := essay.id.strip()):
            essay = earlier if earlier.handed_in.several else replace(earlier, error="Same id.")
        found[key] = essay
    return found


def objection(essay: Essay) -> str | None:
    """Why nothing can be learned from an essay, in words that follow "row(s)"."""
    if essay.error:
        return _REFUSED[Flag.UNREADABLE]
    if essay.handed_in.several:
        return "of students with several files"
    admitted = admit(essay.text)
    return _REFUSED[admitted.flag] if isinstance(admitted, Refusal) else None


@dataclass(frozen=True)
class GradeReader:
    """Reads a file of grades, with the user's settings."""

    columns: Columns
    warn: Warn
    rubric: Rubric | None = None
    needs_scale: bool = False  # If not, any number is a score where there is no rubric.
    known: Mapping[str, Essay | str] | None = None  # The essays for rows that hold only an id.
    all_rows: bool = False  # Whether scores that the program gave are the teacher's too.
    returned: ReturnedGrades | None = None  # Finds the program's grades in an LMS's export.

    def read(self, source: str) -> Grades:
        """Read the file. Rows that nothing can be learned from are named in a warning."""
        columns, warn, known = self.columns, self.warn, self.known
        with open_input(source, columns, warn, any_submissions=True) as opened:
            if columns.submissions and not opened.worksheet:
                essays = read_class(str(columns.submissions), columns, warn)
                known = {**(known or {}), **by_id(essays)}
            sheet = self._open(opened, need_text=known is None)
            index = None if known is None else EssayIndex(known)
            return self._collect(sheet, opened.table.name, index)

    def _open(self, opened: Input, need_text: bool) -> MarkSheet:
        columns, options = self.columns, {"need_scale": self.needs_scale, "all_rows": self.all_rows}
        try:
            return open_sheet(
                opened, columns, self.rubric, self.warn, need_text=need_text, **options
            )
        except InputError as error:
            lacks_essays = error.facts.get("label") == columns.text.label and not columns.text.given
            if not (lacks_essays and isinstance(said := error.message, Problem)):
                raise
            remedy = said.remedy + " If it holds only grades, add {submissions}."
            raise InputError.coded(said.code, said.cause, remedy, **said.facts) from error

    def _collect(self, sheet: MarkSheet, name: str, index: EssayIndex | None) -> Grades:
        essays, left_out = list[Graded](), defaultdict[str, list[str]](list)
        entered, blank = list[Entered](), list[Entered]()
        codes, coded_cells, scored = list[str](), list[str](), 0
        for row in sheet.rows:
            if row.error and not row.record.submission:
                raise InputError(row.error)
            ratings = sheet.read(row.record)
            coded = {c: r for raters in ratings for c, r in raters.items() if isinstance(r, str)}
            text = row.text if row.text.strip() or not index else index.text(row.id)
            if any(grade := grade_of(ratings)):
                scored += 1
                coded_cells += [f"id {row.id}, {column}: {code}" for column, code in coded.items()]
                found = _graded(row, grade, index)
            elif coded:
                codes.append(next(iter(coded.values())))
                found = f"marked {codes[-1]!r} in place of a score"
            else:
                found = _NO_SCORE
                blank += [Entered(text, "")] if text else []
            if isinstance(found, str):
                left_out[found].append(row.id)
            else:
                essays.append(found)
                entered += [sheet.entered(row.record, text)] if sheet.entered else []
        if len(codes) > scored:
            raise _mostly_codes(codes, name, sheet.rubric.total if sheet.rubric else None)
        if coded_cells:
            self.warn(f"{name}: left out cells that hold no score ({some_of(coded_cells)}).")
        if sheet.is_output and not self.all_rows:
            self._tell_unchanged(len(left_out.pop(_NO_SCORE, ())), name, scored)
        for reason, ids in left_out.items():
            cause = f"{name}: left out {len(ids)} row(s) {reason} (id {some_of(ids)})."
            remedy = "{submissions} names the essays." if reason == _NO_ESSAY else ""
            self.warn(Problem("rows_left_out", cause, remedy))
        if not essays:
            fix = "Check that its ids are those of the essays" if scored else "Add scores"
            raise InputError(f"{name} has no row with both an essay and a score. {fix}.")
        if entered and self.returned and not self.all_rows:
            essays = self._without(essays, self.returned.among(entered + blank), name)
        return Grades(sheet.rubric, essays, sheet.is_output)

    def _tell_unchanged(self, count: int, name: str, changed: int) -> None:
        cause = f"{count:,} row(s) of {name} still have the model's score, and are left out."
        remedy = "To confirm one, set its `graded` to true. If you checked all, add {all_rows}."
        if not changed:
            raise InputError.coded("scores_unchanged", f"No score was changed. {cause}", remedy)
        self.warn(_Advice("scores_unchanged", cause, remedy))

    def _without(self, essays: list[Graded], returned: set[int], name: str) -> list[Graded]:
        ids = [essays[position].id for position in sorted(returned)]
        cause = (
            f"{len(ids):,} grade(s) of {name} are the program's own, from an upload, and are not "
            f"learned from (id {some_of(ids, 200)})."
        )
        remedy = "If you gave or checked them, add {all_rows}."
        if len(ids) == len(essays):
            raise InputError.coded("returned_grades", f"No grade is yours. {cause}", remedy)
        if ids:
            self.warn(Problem("returned_grades", cause, remedy))
        return [essay for position, essay in enumerate(essays) if position not in returned]


def read_graded(source: str, columns: Columns, warn: Warn) -> list[Graded]:
    """The essays of a table with one number for each, on whatever scale."""
    return GradeReader(columns, warn).read(source).essays


def _graded(row: Essay, grade: Grade, index: EssayIndex | None) -> Graded | str:
    """The essay that earned the grade, or why there is none."""
    first, record = next(filter(None, grade)), row.record
    score = first[0] if len(first) == 1 else fmean(first)
    output = record.cells if OUR_COLUMNS.issubset(record.cells) else None
    key = row.id.strip()
    graded = Graded(key, row.prompt, row.text, score, record.where, grade, row.has_id, output)
    if index is None or row.error or row.text.strip() or not row.has_id:
        return objection(row) or graded
    if (meant := index.find(key)) is None:
        return _NO_ESSAY
    if isinstance(essay := index.essays[meant], Essay):
        return objection(essay) or replace(graded, id=meant, text=essay.text)
    return replace(graded, id=meant, text="")


def _mostly_codes(codes: list[str], table: str, grading: Grading | None) -> InputError:
    if not (grading and grading.levels):
        return levels_need_a_scale(codes, table)
    return InputError.coded(
        "other_levels",
        f"{table} holds mostly other words ({listed(list(dict.fromkeys(codes))[:4])}) than the "
        f"levels {grading}.",
        "Correct {scale}, or name the right column with {score_column}.",
    )
