"""Graded essays from a table, or from a sheet of grades and the essays that it names."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

from aes_sdk.core.errors import InputError, Remark
from aes_sdk.core.flags import MAX_CHARACTERS, Flag
from aes_sdk.core.grading import Grading
from aes_sdk.core.rubric import Grade, Rubric
from aes_sdk.core.text.admission import Refusal, admit
from aes_sdk.formats.essays import Essay, read_essays, some_of
from aes_sdk.formats.records import Record, Table, Warn
from aes_sdk.formats.tables.choosing import choose_columns
from aes_sdk.formats.tables.columns import SCORE, Columns, MissingColumnError, Role, listed
from aes_sdk.formats.tables.contents import look_into
from aes_sdk.formats.tables.scores import RaterCode
from aes_sdk.lms.canvas.assessments import is_assessments, total_in
from aes_sdk.lms.canvas.gradebook import Gradebook, is_gradebook
from aes_sdk.lms.graded.edited import OUR_COLUMNS, Edits, is_our_output
from aes_sdk.lms.graded.exports import worksheet_column
from aes_sdk.lms.graded.marking import (
    Marking,
    level_column,
    levels_need_a_scale,
    scale_of_cells,
)
from aes_sdk.lms.graded.returned import Entered, ReturnedGrades
from aes_sdk.lms.graded.roster import Roster, has_own_id
from aes_sdk.lms.inputs import open_input
from aes_sdk.lms.points import ReadGrade

REFUSED = {
    Flag.UNREADABLE: "with a link, picture or unreadable file",
    Flag.TOO_LONG: f"of over {MAX_CHARACTERS:,} characters",
    Flag.BLANK: "with a blank essay",
}
_NO_SCORE = "with no score"
_SECOND = Role("second score", "--second-score-column")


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
    output: Mapping[str, str] | None = None  # Its row, if that is of our own output.


@dataclass
class Grades:
    """What one file holds."""

    rubric: Rubric | None
    essays: list[Graded] = field(default_factory=list)
    are_edits: bool = False  # Whether they are changes to the model's scores.
    is_output: bool = False  # Whether they stand in the columns that `aes score` wrote.


@dataclass(frozen=True)
class GradeReader:
    """What the user has said about a file of grades."""

    columns: Columns
    warn: Warn
    rubric: Rubric | None = None
    needs_scale: bool = False  # If not, any number is a score where there is no rubric.
    roster: Roster | None = None  # The essays that a row without one may mean.
    all_rows: bool = False  # Whether scores that the program gave are the teacher's too.
    returned: ReturnedGrades | None = None  # Finds the program's grades in an LMS's export.
    held: Mapping[str, str] = field(default_factory=dict)  # The prompt's essays, by id.

    def read(self, source: str) -> Grades:
        """Rows that nothing can be learned from are named in a warning."""
        columns, warn = self.columns, self.warn
        with open_input(source, columns, warn, any_submissions=True) as (table, worksheet):
            roster = self.roster
            if columns.submissions and not worksheet:
                roster = Roster.read(str(columns.submissions), columns, warn).over(roster)
            if is_gradebook(table.columns):
                return self._gradebook(table, roster)
            if is_our_output(table) and columns.scores in ((), ("score",)):
                return self._edits(table, roster)
            grade = None
            if not (self.rubric and self.rubric.names):
                grade = worksheet_column(worksheet, columns, self._total, warn)
            reader = replace(self, rubric=Rubric.of(grade.grading)) if grade else self
            entered = (
                grade.entered if grade else _assessed if is_assessments(table.columns) else None
            )
            table, marking, columns = reader._settle(table, roster)
            rows = read_essays(table, columns, warn, need_text=roster is None)
            grades = Grades(marking.rubric)
            read, codes = (grade.read, None) if grade else (marking.grade, marking.codes)
            self._collect(grades, table, rows, read, columns, roster, codes, entered)
            return grades

    @property
    def _total(self) -> Grading | None:
        return self.rubric.total if self.rubric else None

    def _settle(self, table: Table, roster: Roster | None) -> tuple[Table, Marking, Columns]:
        """The table again, and the columns of the marks, the essays and their ids."""
        rubric, columns, need_text = self.rubric, self.columns, roster is None
        if rubric and rubric.names:
            marking = Marking.of_criteria(rubric, table)
            rest = replace(table, columns=[c for c in table.columns if c not in marking.columns])
            table, columns = self._choose(
                rest, replace(columns, score=SCORE), need_text, need_score=False
            )
            self.warn(Remark(f"Criteria taken from {table.name}: {listed(marking.columns)}."))
            return table, marking, columns
        table, contents = look_into(table)
        if rubric and rubric.total.levels and not columns.scores:
            named = level_column(rubric.total, table, contents)
            columns = replace(columns, score=columns.score.named(named))
        others = tuple(map(_SECOND.named, columns.scores[1:]))
        table, columns = self._choose(table, columns, need_text, True, others)
        if rubric is None and self.needs_scale:
            records = list(table.records)
            cells = [role.cell(own) or "" for own in records for role in (columns.score, *others)]
            rubric = Rubric.of(scale_of_cells(cells, table.name))
            table = replace(table, records=iter(records))
        return table, Marking(rubric, ((columns.score, *others),)), columns

    def _choose(
        self,
        table: Table,
        columns: Columns,
        need_text: bool,
        need_score: bool,
        beside: Sequence[Role] = (),
    ) -> tuple[Table, Columns]:
        try:
            table, columns = choose_columns(
                table, columns, self.warn, need_text=need_text, need_score=need_score, beside=beside
            )
        except MissingColumnError as error:
            if error.role.label != columns.text.label or columns.text.given:
                raise
            raise InputError(f"{error} If it holds only grades, add --submissions.") from error
        if not (need_text or columns.text.find(table.columns)):
            columns.id.column(table, required=True)
        return table, columns

    def _edits(self, table: Table, roster: Roster | None) -> Grades:
        if self.rubric is None or roster is None:
            raise InputError(
                f"{table.name} was written by `aes score`, and holds neither the essays nor their "
                "scale. Give --scale and --submissions, or use `aes prompt add-grades`."
            )
        edits = Edits(self.rubric, self.all_rows)
        edits.check(table)
        columns = Columns(text=Role("essay", ""), chosen=True)
        rows = read_essays(table, columns, self.warn, need_text=False)
        grades = Grades(self.rubric, are_edits=not self.all_rows, is_output=True)
        self._collect(grades, table, rows, edits.grade, columns, roster)
        return grades

    def _gradebook(self, table: Table, roster: Roster | None) -> Grades:
        if roster is None:
            raise InputError(
                f"{table.name} is a Canvas gradebook, which holds no essays. Give --submissions "
                'the zip from "Download Submissions".'
            )
        if (self.rubric and self.rubric.names) or len(self.columns.scores) > 1:
            raise InputError(
                f"{table.name} holds one total for each assignment, and no criteria. Export the "
                "rubric's assessments from Canvas, or use a sheet with a column for each."
            )
        book = Gradebook.of(table)
        column = book.grade_column(self.columns.score.given, self._total, self.warn)
        columns = Columns(text=Role("essay", ""), chosen=True)
        students = replace(table, records=(s.row for s in book.students.values()))
        rows = read_essays(students, columns, self.warn, need_text=False)
        grades = Grades(Rubric.of(column.grading))
        self._collect(grades, table, rows, column.read, columns, roster, entered_in=column.entered)
        return grades

    def _collect(
        self,
        grades: Grades,
        table: Table,
        rows: Iterator[Essay],
        read: ReadGrade,
        columns: Columns,
        roster: Roster | None,
        codes_in: Callable[[Record], list[str]] | None = None,
        entered_in: Callable[[Record, str], Entered] | None = None,
    ) -> None:
        entered: list[Entered] = []
        blank: list[Entered] = []
        left_out: dict[str, list[str]] = {}
        codes: list[str] = []
        coded_cells: list[str] = []
        scored = 0
        for row in rows:
            if row.error and not row.record.submission:
                raise InputError(row.error)
            grade = read(row.record)
            if isinstance(grade, RaterCode):
                codes.append(grade)
                reason: str | Graded = f"marked {grade!r} in place of a score"
            elif any(grade):
                scored += 1
                if codes_in:
                    coded_cells += [f"id {row.id}, {own}" for own in codes_in(row.record)]
                reason = _graded(row, grade, has_own_id(row, columns), roster)
            else:
                reason = _NO_SCORE
                if entered_in and (text := self._essay_of(row, roster)):
                    blank.append(Entered(text, ""))
            if isinstance(reason, Graded):
                grades.essays.append(reason)
                if entered_in:
                    entered.append(entered_in(row.record, reason.text or self.held[reason.id]))
            else:
                left_out.setdefault(reason, []).append(row.id)
        if len(codes) > scored:
            raise _mostly_codes(codes, table.name, grades.rubric.total if grades.rubric else None)
        if coded_cells:
            self.warn(f"{table.name}: left out cells that hold no score ({some_of(coded_cells)}).")
        self._tell(grades, table.name, left_out, scored)
        if entered and self.returned and not self.all_rows:
            self._leave_out(grades, table.name, self.returned.among(entered + blank))

    def _essay_of(self, row: Essay, roster: Roster | None) -> str:
        """Its own text, or else the one that its id names. Empty if there is none."""
        if row.text.strip() or not (roster and (own := roster.find(row.id))):
            return row.text
        return essay.text if (essay := roster.essays[own]) else self.held.get(own, "")

    def _leave_out(self, grades: Grades, name: str, returned: set[int]) -> None:
        ids = [grades.essays[at].id for at in sorted(returned)]
        grades.essays = [own for at, own in enumerate(grades.essays) if at not in returned]
        said = (
            f"{len(ids):,} grade(s) of {name} are the program's own, from an upload, and are not "
            f"learned from (id {some_of(ids, 200)}). If you gave or checked them, add --all-rows."
        )
        if not grades.essays:
            raise InputError(f"No grade is yours. {said}")
        if ids:
            self.warn(said)

    def _tell(self, grades: Grades, name: str, left_out: dict[str, list[str]], scored: int) -> None:
        if grades.are_edits:
            same = len(left_out.pop(_NO_SCORE, ()))
            said = (
                f"{same:,} row(s) of {name} still have the model's score, and are not learned "
                "from. To confirm one, set its `graded` to true. If you have checked all, add "
                "--all-rows."
            )
            if not scored:
                raise InputError(f"No score was changed. {said}")
            self.warn(Remark(said))
        for reason, ids in left_out.items():
            self.warn(f"{name}: left out {len(ids)} row(s) {reason} (id {some_of(ids)}).")
        if not grades.essays:
            fix = "Check that its ids are those of the essays" if scored else "Add scores"
            raise InputError(f"{name} has no row with both an essay and a score. {fix}.")


def read_graded(source: str, columns: Columns, warn: Warn) -> list[Graded]:
    """The essays of a table with one number for each, on whatever scale."""
    return GradeReader(columns, warn).read(source).essays


def objection(essay: Essay) -> str | None:
    """Why nothing can be learned from an essay, in words that follow "row(s)"."""
    if essay.error:
        return REFUSED[Flag.UNREADABLE]
    if essay.record.submission and essay.record.submission.several:
        return "of students with several files"
    return REFUSED[own.flag] if isinstance(own := admit(essay.text), Refusal) else None


def _graded(row: Essay, grade: Grade, has_id: bool, roster: Roster | None) -> Graded | str:
    """The essay that earned the grade, or why there is none."""
    first = next(scores for scores in grade if scores)
    score = first[0] if len(first) == 1 else fmean(first)
    graded = Graded(row.id.strip(), row.prompt, row.text, score, row.record.where, grade, has_id)
    if OUR_COLUMNS.issubset(row.record.cells):
        graded = replace(graded, output=row.record.cells)
    if roster is None or row.error or row.text.strip() or not has_id:
        return objection(row) or graded
    if (own := roster.find(row.id)) is None:
        return "whose id is that of no essay, or of several (--submissions names the essays)"
    essay = roster.essays[own]
    return (essay and objection(essay)) or replace(graded, id=own, text=essay.text if essay else "")


def _assessed(record: Record, text: str) -> Entered:
    return Entered(text, total_in(record))


def _mostly_codes(codes: list[str], table: str, grading: Grading | None) -> InputError:
    if not (grading and grading.levels):
        return levels_need_a_scale(codes, table)
    return InputError(
        f"{table} holds mostly other words ({listed(list(dict.fromkeys(codes))[:4])}) than the "
        f"levels {grading}. Correct --scale, or name the right column with --score-column."
    )
