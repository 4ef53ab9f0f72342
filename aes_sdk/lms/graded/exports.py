"""The grades in an export from an LMS: as they are shown, and on a prompt's scale."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from aes_sdk.core.errors import InputError
from aes_sdk.core.grading import Grading, as_grading
from aes_sdk.core.scale import as_number
from aes_sdk.formats.records import Record, Table, Warn
from aes_sdk.formats.tables.columns import Columns
from aes_sdk.formats.tables.scores import RaterCode
from aes_sdk.lms.canvas.gradebook import Gradebook, is_gradebook
from aes_sdk.lms.graded.returned import Entered
from aes_sdk.lms.graded.roster import Roster
from aes_sdk.lms.inputs import Input
from aes_sdk.lms.moodle.worksheet import Worksheet, cell
from aes_sdk.lms.points import ReadGrade, are_too_low, points_reader


@dataclass(frozen=True)
class GradeColumn:
    """The column of an export that holds the grades."""

    header: str
    maximum: float | None  # None unless its cells are points.
    grading: Grading
    read: ReadGrade

    @classmethod
    def of_gradebook(
        cls, book: Gradebook, columns: Columns, grading: Grading | None, warn: Warn
    ) -> "GradeColumn":
        """The assignment that --score-column names."""
        own = book.grades(book.column(columns.score.given, "--score-column"))
        if grading is None:
            raise InputError(
                f"Give --scale the scale of {own.header!r}, such as --scale {own.usual_scale()}"
            )
        return cls(own.header, own.maximum, grading, own.reader(grading, warn))

    @classmethod
    def of_worksheet(
        cls, worksheet: Worksheet | None, columns: Columns, grading: Grading | None, warn: Warn
    ) -> "GradeColumn | None":
        """None if there is no worksheet or no scale, or the user has named other columns."""
        if not (worksheet and worksheet.grade and worksheet.rows):
            return None
        if len(columns.scores) > 1 or not set(columns.scores) <= {"score", worksheet.grade}:
            return None
        if grading is None:
            with suppress(InputError):  # Such as 1, 2 and 3, for which a --scale is asked.
                grading = as_grading(worksheet.levels)
        if grading is None:
            return None
        maximum = as_number(cell(worksheet.rows[0], worksheet.maximum))
        cells = (as_number(cell(row, worksheet.grade)) for row in worksheet.rows)
        given = [own for own in cells if own is not None]
        # A teacher may mark out of 6 and leave Moodle's maximum at 100.
        is_as_written = maximum and are_too_low(given, maximum) and max(given) <= grading.scale.max
        is_shared = not (is_as_written and grading.scale.max < (maximum or 0))
        read = points_reader(worksheet.grade, maximum if is_shared else None, grading, warn)
        return cls(worksheet.grade, maximum, grading, read)

    def entered(self, record: Record, text: str) -> Entered:
        """A row's grade, for the essay `text`."""
        grade = self.read(record)
        if not any(grade):
            return Entered(text, "")
        level = None if isinstance(grade, str) else self.grading.label(grade[0][0])
        return Entered(text, cell(record, self.header), self.maximum, level)


def with_scores(
    opened: Input, columns: Columns, grading: Grading | None, warn: Warn
) -> tuple[Table, Columns, GradeColumn | None]:
    """An export as a table of essays with their scores on `grading`. Any other stays as it is."""
    table, worksheet = opened
    if is_gradebook(table.columns) and columns.submissions:
        book, roster = Gradebook.of(table), Roster.read(str(columns.submissions), columns, warn)
        column: GradeColumn | None = GradeColumn.of_gradebook(book, columns, grading, warn)
        names = ["id", "text", "score", *table.columns]
        table = replace(table, columns=names, records=_with_essays(book, roster))
    elif columns.submissions and not worksheet:
        raise InputError(
            f"{table.name} is not a Moodle grading worksheet or a Canvas gradebook. Leave out "
            "--submissions."
        )
    else:
        column = GradeColumn.of_worksheet(worksheet, columns, grading, warn) if grading else None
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
    for user, row in book.students.items():
        essay = roster.essays.get(roster.find(user) or "")
        is_one = essay and not (essay.record.submission and essay.record.submission.several)
        text = essay.text if essay and is_one else ""
        yield replace(row, cells={"id": user, "text": text, **row.cells})
