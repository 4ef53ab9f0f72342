"""A teacher's marks in a file: a sheet of theirs, a platform's export, or our output, edited."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from aes_sdk.core.errors import InputError, Remark
from aes_sdk.core.grading import Grading
from aes_sdk.core.rubric import Grade, Rubric
from aes_sdk.formats.essays import Essay, read_essays
from aes_sdk.formats.records import Record, Table, Warn
from aes_sdk.formats.tables.choosing import choose_columns
from aes_sdk.formats.tables.columns import (
    SCORE,
    Columns,
    RaterCode,
    Rating,
    Role,
    listed,
    read_number,
)
from aes_sdk.formats.tables.own_workbook import WRITTEN
from aes_sdk.lms.canvas.assessments import is_assessments, total_in
from aes_sdk.lms.canvas.gradebook import Gradebook, is_gradebook
from aes_sdk.lms.graded import marking
from aes_sdk.lms.graded.returned import ReturnedGrades
from aes_sdk.lms.inputs import Input
from aes_sdk.lms.moodle.worksheet import Worksheet
from aes_sdk.lms.points import Entered, GradeColumn
from aes_sdk.lms.protocol import Roster

_SECOND = Role("second score", "second_score_column")
_WITHOUT_ESSAYS = Columns(text=Role("essay", ""), chosen=True)
_SHOWN_ROUNDED = 0.0051  # A spreadsheet may save `raw` as it shows it, to two decimal places.


# One row's cells: for each criterion, a rating from each rater, under the name of its column.
Ratings = list[dict[str | None, Rating]]


class MarkSheet(NamedTuple):
    """A file's rows, and the function that reads the marks in one."""

    rubric: Rubric | None  # Without one, any number is a score.
    rows: Iterator[Essay]
    read: Callable[[Record], Ratings]
    entered: Callable[[Record, str], Entered] | None = None  # Only in a platform's export.
    is_output: bool = False  # Whether this program wrote it.


def grade_of(ratings: Ratings) -> Grade:
    """The numbers among a row's ratings. A rater's code counts as an empty cell."""
    return tuple(tuple(r for r in raters.values() if isinstance(r, float)) for raters in ratings)


def teacher_marks(
    roster: Roster,
    assignment: str | None,
    grading: Grading,
    texts: Mapping[str, str],
    returned: ReturnedGrades | None,
    warn: Warn,
) -> dict[str, float]:
    """The entered grades of the students in `texts`, except those that the program gave."""
    if not (column := roster.grade_column(assignment, grading, warn)):
        return {}
    rows = {key: student.row for key, student in roster.students.items() if key in texts}
    entered = [column.entered(row, texts[key]) for key, row in rows.items()]
    ours = returned.among(entered) if returned and any(e.cell for e in entered) else set()
    grades = {key: column.read(rows[key]) for index, key in enumerate(rows) if index not in ours}
    return {key: grade for key, grade in grades.items() if isinstance(grade, float)}


def sheet_marks(
    table: Table, columns: Columns, rubric: Rubric, warn: Warn
) -> list[tuple[Essay, Grade]]:
    """The rows that have a mark. A sheet without essays must have ids."""
    sheet = open_sheet(Input(table), columns, rubric, warn, need_text=False)
    graded = ((row, grade_of(sheet.read(row.record))) for row in sheet.rows if not row.error)
    return [(row, grade) for row, grade in graded if any(grade)]


def open_sheet(
    opened: Input,
    columns: Columns,
    rubric: Rubric | None,
    warn: Warn,
    *,
    need_text: bool,
    need_scale: bool = False,
    all_rows: bool = False,
) -> MarkSheet:
    """With `all_rows`, the unchanged scores in our own output are the teacher's too."""
    table, total = opened.table, rubric.total if rubric else None
    if is_gradebook(table.columns):
        return _gradebook(table, columns, rubric, warn, need_text)
    if WRITTEN in table.columns and not all_rows:
        raise InputError(
            f"{table.name} is one sheet of this program's workbook, and holds the program's grades "
            "too. Give the whole workbook, saved as .xlsx."
        )
    if marking.is_our_output(table) and columns.scores in ((), ("score",)):
        return _edited_output(table, rubric, warn, need_text, all_rows)
    if rubric and rubric.names:
        return _by_criteria(table, columns, rubric, warn, need_text)
    column = worksheet_column(opened.worksheet, columns, total, warn)
    if not column:
        table, columns = marking.with_level_column(table, columns, total)
    others = tuple(map(_SECOND.named, columns.scores[1:]))
    table, columns = choose_columns(
        table, columns, warn, need_text=need_text, need_score=True, beside=others
    )
    if column:
        return _in_export(_rows(table, columns, warn, need_text), column)
    raters = (columns.score, *others)
    if rubric is None and need_scale:
        records = list(table.records)
        cells = [role.cell(record) or "" for record in records for role in raters]
        rubric = Rubric.of(marking.scale_of_cells(cells, table.name))
        table = replace(table, records=iter(records))
    return _in_columns(table, _rows(table, columns, warn, need_text), rubric, [raters])


def worksheet_column(
    worksheet: Worksheet | None, columns: Columns, grading: Grading | None, warn: Warn
) -> GradeColumn | None:
    """None if there is no worksheet or no scale, or the user has named other columns."""
    if not worksheet or columns.scores not in ((), ("score",), (worksheet.headers.grade,)):
        return None
    return worksheet.grade_column(None, grading, warn)


def _rows(table: Table, columns: Columns, warn: Warn, need_text: bool) -> Iterator[Essay]:
    if not (need_text or columns.text.find(table.columns)):
        columns.id.column(table, required=True)
    return read_essays(table, columns, warn, need_text=need_text)


def _by_criteria(
    table: Table, columns: Columns, rubric: Rubric, warn: Warn, need_text: bool
) -> MarkSheet:
    """Read a column for each criterion. A criterion without a column has no marks."""
    found = [marking.criterion_columns(name, table.columns) for name in rubric.names]
    if not (taken := [column for raters in found for column in raters]):
        raise InputError(
            f"{table.name} has no column for the criteria {listed(rubric.names)}. Its columns "
            f"are: {listed(table.columns)}. Name a column after each criterion."
        )
    roles = {column: marking.criterion_role(column) for column in taken}
    for role in roles.values():
        role.column(table)  # Refuses two of one name.
    rest = replace(table, columns=[column for column in table.columns if column not in roles])
    rest, columns = choose_columns(rest, replace(columns, score=SCORE), warn, need_text=need_text)
    rows = _rows(rest, columns, warn, need_text)
    warn(Remark(f"Criteria taken from {table.name}: {listed(taken)}."))
    return _in_columns(table, rows, rubric, [[roles[c] for c in raters] for raters in found])


def _in_columns(
    table: Table, rows: Iterator[Essay], rubric: Rubric | None, roles: Sequence[Sequence[Role]]
) -> MarkSheet:
    """`roles` has, for each criterion, a column for each rater."""
    criteria = list(zip(roles, rubric.gradings if rubric else [None], strict=True))

    def read(row: Record) -> Ratings:
        return [
            {role.given: marking.read_mark(role, row, grading) for role in raters}
            for raters, grading in criteria
        ]

    def assessed(row: Record, text: str) -> Entered:
        return Entered(text, total_in(row))

    return MarkSheet(rubric, rows, read, assessed if is_assessments(table.columns) else None)


def _in_export(rows: Iterator[Essay], column: GradeColumn) -> MarkSheet:
    rubric = Rubric.of(column.grading)
    return MarkSheet(rubric, rows, lambda row: [{column.header: column.read(row)}], column.entered)


def _gradebook(
    table: Table, columns: Columns, rubric: Rubric | None, warn: Warn, need_text: bool
) -> MarkSheet:
    if need_text:
        cause = f"{table.name} is a Canvas gradebook, which holds no essays."
        remedy = 'Give {submissions} the zip from "Download Submissions".'
        raise InputError.coded("essays_needed", cause, remedy)
    if (rubric and rubric.names) or len(columns.scores) > 1:
        raise InputError(
            f"{table.name} holds one total for each assignment, and no criteria. Export the "
            "rubric's assessments from Canvas, or use a sheet with a column for each."
        )
    book = Gradebook.of(table)
    column = book.grade_column(columns.score.given, rubric.total if rubric else None, warn)
    students = replace(table, records=(student.row for student in book.students.values()))
    return _in_export(read_essays(students, _WITHOUT_ESSAYS, warn, need_text=False), column)


def _edited_output(
    table: Table, rubric: Rubric | None, warn: Warn, need_text: bool, all_rows: bool
) -> MarkSheet:
    if rubric is None or need_text:
        raise InputError.coded(
            "output_lacks_essays",
            f"{table.name} holds this program's scores, but neither the essays nor their scale.",
            "Give {scale} and {submissions}, or use {add_grades}.",
        )
    prefixes = [f"{name}_" for name in rubric.names] or [""]
    if lacking := [prefix for prefix in prefixes if f"{prefix}raw" not in table.columns]:
        raise InputError(
            f"{table.name} lacks the column {lacking[0]}raw, so it was not scored on this prompt, "
            "or your changes cannot be told from the model's scores. Edit a CSV or workbook that "
            "was scored on this prompt, and keep its columns."
        )
    rows = read_essays(table, _WITHOUT_ESSAYS, warn, need_text=False)
    return MarkSheet(rubric, rows, partial(_edits, rubric, prefixes, all_rows), is_output=True)


def _edits(rubric: Rubric, prefixes: list[str], all_rows: bool, row: Record) -> Ratings:
    """The marks that the teacher changed, or all marks of a row whose `graded` is true."""
    is_confirmed = row.cell("graded").lower() == "true"
    marks = [_edited_mark(row, *pair) for pair in zip(prefixes, rubric.gradings, strict=True)]
    if code := next((mark for mark, _ in marks if isinstance(mark, RaterCode)), None):
        return [{"score": code}]
    scores = [mark for mark, _ in marks if isinstance(mark, float)]
    if rubric.names and not any(is_changed for _, is_changed in marks):
        total = read_number(_named("score"), row)
        is_whole = len(scores) == len(marks) and not is_confirmed
        if total is not None and is_whole and abs(total - rubric.total_of(scores)) > 1e-6:
            raise InputError(
                f"{row.where}: the total is not the sum of the criteria. Change the criteria's "
                "scores instead: the total follows from them."
            )
    takes_all = all_rows or is_confirmed
    return [{"score": mark if takes_all or is_changed else None} for mark, is_changed in marks]


def _edited_mark(row: Record, prefix: str, grading: Grading) -> tuple[Rating, bool]:
    """A criterion's mark, and whether it differs from the model's. A level has two cells."""
    raw = read_number(_named(f"{prefix}raw"), row)
    # In our own output, the number of a level without points can only be its rank.
    ranks = tuple(map(float, range(1, len(grading.levels) + 1)))
    ranked = Grading(grading.scale, grading.levels, grading.points or ranks)
    columns = [f"{prefix}score", *([f"{prefix}label"] if grading.levels else [])]
    cells = (marking.read_mark(_named(column), row, ranked) for column in columns)
    marks = [mark for mark in cells if mark is not None]
    near = () if raw is None else (raw - _SHOWN_ROUNDED, raw + _SHOWN_ROUNDED)
    ours = set(map(grading.nearest, near))
    changed = list(dict.fromkeys(mark for mark in marks if mark not in ours))
    if len(changed) > 1:
        raise InputError(
            f"{row.where}: {' and '.join(columns)} name different levels. Make them agree, or "
            "empty one."
        )
    return next(iter(changed or marks), None), bool(changed)


def _named(column: str) -> Role:
    return Role(column, "score_column", given=column)
