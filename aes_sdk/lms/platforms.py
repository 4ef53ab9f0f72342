"""Recognises each platform's list of students, and makes its targets."""

from collections.abc import Collection, Set
from pathlib import PurePath

from aes_sdk.core.errors import InputError
from aes_sdk.core.rubric import Rubric
from aes_sdk.formats.documents import format_suffix
from aes_sdk.formats.records import Table, quiet
from aes_sdk.formats.sources import holds_many, read_table
from aes_sdk.formats.tables.columns import Columns
from aes_sdk.lms.canvas.assessments import Assessments
from aes_sdk.lms.canvas.gradebook import Gradebook, check_ids, is_gradebook
from aes_sdk.lms.canvas.targets import (
    AnonymousCanvasFeedback,
    CanvasFeedback,
    CanvasGrades,
    CanvasRubric,
)
from aes_sdk.lms.layouts import ANONYMOUS_CANVAS, CANVAS, MOODLE
from aes_sdk.lms.moodle.targets import MoodleFeedback, MoodleGrades
from aes_sdk.lms.moodle.worksheet import Worksheet, as_worksheet
from aes_sdk.lms.protocol import Handouts, ListedStudent, Roster, Target, as_csv

# Each kind of target, and the platform that takes it.
TARGETS = {
    "canvas": CANVAS.platform,
    "canvas-rubric": CANVAS.platform,
    "canvas-feedback": CANVAS.platform,
    "moodle": MOODLE.platform,
    "moodle-feedback": MOODLE.platform,
    "handouts": "",
}


def platform_for(kind: str, origins: Collection[str | None]) -> str | None:
    """The platform whose ids this kind of target goes by, for essays from these platforms."""
    is_anonymous = ANONYMOUS_CANVAS.platform in origins and CANVAS.platform not in origins
    if kind == "canvas-feedback" and is_anonymous:
        return ANONYMOUS_CANVAS.platform
    return TARGETS.get(kind)


def read_roster(name: str, content: bytes) -> Roster | None:
    """None if the file is neither a gradebook nor a worksheet. A damaged one is an InputError."""
    if not holds_many(name) or format_suffix(name) == ".zip":
        return None
    try:
        table, worksheet = as_worksheet(read_table(content, name, quiet))
    except InputError:  # Reading it for its essays will say why.
        return None
    return worksheet or (Gradebook.of(table) if is_gradebook(table.columns) else None)


def listed_students(name: str, content: bytes) -> list[ListedStudent]:
    """Everyone whom a stored gradebook or worksheet names."""
    roster = _stored(name, content)
    return list(filter(None, map(roster.student_in, roster.rows)))


def without_students(name: str, content: bytes, keys: Set[str]) -> tuple[str, bytes] | None:
    """A stored gradebook or worksheet as CSV, without these rows. None if no student is left."""
    roster = _stored(name, content)
    named = ((row, roster.student_in(row)) for row in roster.rows)
    kept = [(row, student) for row, student in named if not (student and student.key in keys)]
    if not any(student for _, student in kept):
        return None
    rows = [row.row or [row.cells.get(column, "") for column in roster.columns] for row, _ in kept]
    name = PurePath(name.removesuffix(".gz")).with_suffix(".csv").name
    return name, as_csv([roster.columns, *rows], roster.table.delimiter, bom=True)


def _stored(name: str, content: bytes) -> Roster:
    """Read a stored roster without checks, so that students can be erased from a damaged one."""
    table = read_table(content, name, quiet)
    return Gradebook(table) if is_gradebook(table.columns) else Worksheet(table)


def make_target(
    kind: str,
    roster: Roster | None,
    rubric: Rubric | None,
    *,
    assignment: str | None = None,
    comments: bool = False,
    assessments: Assessments | None = None,
    platform: str | None = None,
) -> Target:
    """One of `TARGETS`. Raise InputError for all that can be known before essays are scored.

    `rubric` is None if each essay has a prompt of its own. Another platform's roster is ignored.
    `platform` is from `platform_for`.
    """
    gradebook = roster if isinstance(roster, Gradebook) else None
    worksheet = roster if isinstance(roster, Worksheet) else None
    match kind:
        case "canvas":
            return CanvasGrades(gradebook, assignment)
        case "canvas-rubric":
            return CanvasRubric(gradebook, assignment, rubric, assessments)
        case "canvas-feedback" if platform == ANONYMOUS_CANVAS.platform:
            return AnonymousCanvasFeedback()
        case "canvas-feedback":
            return CanvasFeedback()
        case "moodle":
            return MoodleGrades(worksheet, comments)
        case "moodle-feedback":
            return MoodleFeedback(worksheet)
    assert kind == "handouts", kind
    return Handouts()


def check_input(kind: str, table: Table, columns: Columns) -> None:
    """Refuse a table of essays whose students this kind of target could not match."""
    platform = platform_for(kind, [table.platform])
    if kind.endswith("-feedback") and table.platform != platform:
        raise InputError.coded(
            "not_platform_download",
            f"{platform} matches feedback by the names in its own download of submissions, and "
            f"{table.name} is none.",
            "Name that zip, or leave out {format}.",
        )
    if kind in ("canvas", "canvas-rubric"):
        check_ids(table, columns)
    if kind == "moodle" and columns.id.given:
        cause = "A worksheet's ids are its Identifiers."
        raise InputError.coded("worksheet_has_ids", cause, "Leave out {id_column}.")
