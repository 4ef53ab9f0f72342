"""The grades in an export from an LMS: as they are shown, and on a prompt's scale."""

from collections.abc import Iterator
from dataclasses import replace

from aes_sdk.core.errors import InputError
from aes_sdk.core.grading import Grading
from aes_sdk.formats.records import Record, Table, Warn
from aes_sdk.formats.tables.columns import Columns
from aes_sdk.formats.tables.scores import RaterCode
from aes_sdk.lms.canvas.gradebook import Gradebook, is_gradebook
from aes_sdk.lms.graded.roster import Roster
from aes_sdk.lms.inputs import Input
from aes_sdk.lms.moodle.worksheet import Worksheet
from aes_sdk.lms.points import GradeColumn


def worksheet_column(
    worksheet: Worksheet | None, columns: Columns, grading: Grading | None, warn: Warn
) -> GradeColumn | None:
    """None if there is no worksheet or no scale, or the user has named other columns."""
    if not worksheet or columns.scores not in ((), ("score",), (worksheet.headers.grade,)):
        return None
    return worksheet.grade_column(None, grading, warn)


def with_scores(
    opened: Input, columns: Columns, grading: Grading | None, warn: Warn
) -> tuple[Table, Columns, GradeColumn | None]:
    """An export as a table of essays with their scores on `grading`. Any other stays as it is."""
    table, worksheet = opened
    if is_gradebook(table.columns) and columns.submissions:
        book, roster = Gradebook.of(table), Roster.read(str(columns.submissions), columns, warn)
        column: GradeColumn | None = book.grade_column(columns.score.given, grading, warn)
        names = ["id", "text", "score", *table.columns]
        table = replace(table, columns=names, records=_with_essays(book, roster))
    elif columns.submissions and not worksheet:
        raise InputError(
            f"{table.name} is not a Moodle grading worksheet or a Canvas gradebook. Leave out "
            "--submissions."
        )
    else:
        column = worksheet_column(worksheet, columns, grading, warn) if grading else None
    if column is None:
        return table, columns, None

    def scored(record: Record) -> Record:
        grade = column.read(record)
        shown = (
            grade if isinstance(grade, RaterCode) else "".join(map(column.grading.show, grade[0]))
        )
        return replace(record, cells={**record.cells, "score": shown})

    columns = replace(columns, score=columns.score.named("score"), scores=("score",))
    return replace(table, records=map(scored, table.records)), columns, column


def _with_essays(book: Gradebook, roster: Roster) -> Iterator[Record]:
    """Of a student's several files, none is known to have earned the grade."""
    for user, row in ((key, s.row) for key, s in book.students.items()):
        essay = roster.essays.get(roster.find(user) or "")
        is_one = essay and not (essay.record.submission and essay.record.submission.several)
        text = essay.text if essay and is_one else ""
        yield replace(row, cells={"id": user, "text": text, **row.cells})
