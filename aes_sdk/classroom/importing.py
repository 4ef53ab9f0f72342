"""Takes the grades in a dropped sheet, gradebook or worksheet as the teacher's marks."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from aes_sdk.classroom.cells import AUTHOR_CELL
from aes_sdk.classroom.decisions import record
from aes_sdk.classroom.fit import as_essay
from aes_sdk.classroom.model import Classroom, How, Submission
from aes_sdk.core.errors import InputError, Problem, Remark
from aes_sdk.core.rubric import Grade
from aes_sdk.formats.essays import Essay
from aes_sdk.formats.records import Record, Table, Warn
from aes_sdk.formats.tables.columns import ID, SCORE, Columns
from aes_sdk.lms.graded.marks import sheet_marks, teacher_marks
from aes_sdk.lms.graded.reading import EssayIndex
from aes_sdk.lms.graded.returned import ReturnedGrades

Found = Iterator[tuple[Submission, Grade]]

_KEY = "submission id"
_NO_GRADES = (
    "No grades were found. Choose a sheet with the students' ids, and with their grades under the "
    "heading “score” or under each criterion's name."
)
_ROUNDING = 0.01  # A gradebook's points have two decimal places.


def import_grades(
    room: Classroom,
    assignment: str | None = None,
    returned: ReturnedGrades | None = None,
    sheet: Table | None = None,
) -> Classroom:
    """Take the grades in `sheet`, or else in the dropped files, for students without marks."""
    notes, decisions, rounded = list[str](), {}, 0

    def warn(note: str) -> None:
        if not (isinstance(note, Remark) or note in notes):
            notes.append(note)

    found = _in_sheet(room, sheet, warn) if sheet else _in_rows(room, warn)
    listed = () if sheet else _in_lists(room, assignment, returned, warn)
    if not ((grades := [*found, *listed]) or notes):
        notes.append(_NO_GRADES)
    for essay, grade in grades:
        if room.has_marks(essay.student) or essay.id in decisions:
            continue
        if any(other.id in room.handed_back for other in room.work[essay.student]):
            warn("Grades that the program handed back were not taken as yours.")
            continue
        agreed = zip(room.rubric.criteria, room.rubric.rubric.agreed(grade), strict=True)
        scores = [(line, score) for line, score in agreed if score is not None]
        marks = {line.id: line.nearest(score) for line, score in scores}
        rounded += any(abs(line.grading.nearest(s) - s) > _ROUNDING for line, s in scores)
        old, step = room.decision(essay.id), room.steps_made + 1
        decisions[essay.id] = replace(old, marks=marks, how=How.GRADED, teaches=True, step=step)
    if rounded:
        cause = f"{rounded:,} grade(s) lay between two steps of the scale, and were rounded."
        remedy = "To keep them exactly, undo, and give the rubric the scale that they are on."
        notes.append(Problem("grades_rounded", cause, remedy))
    told = tuple(notes)
    if decisions:
        return replace(record(room, decisions), notes=told)
    return room if told in ((), room.notes) else room.changed(notes=told)


def _marks_in(
    table: Table, columns: Columns, room: Classroom, warn: Warn
) -> list[tuple[Essay, Grade]]:
    """A sheet without a column of grades has none, as a class may come in several sheets."""
    try:
        return sheet_marks(table, columns, room.rubric.rubric, warn)
    except InputError as error:
        if error.code == "missing_column" and error.facts["label"] == SCORE.label:
            return []
        raise


def _in_rows(room: Classroom, warn: Warn) -> Found:
    """The grades in the rows that held the essays."""
    sheets: dict[tuple[str, ...], list[Record]] = defaultdict(list)
    for essay in room.submissions.values():
        if cells := {name: cell for name, cell in essay.cells.items() if name != AUTHOR_CELL}:
            cells[_KEY] = str(essay.id)
            sheets[tuple(cells)].append(Record(room.students[essay.student].label, cells))
    for columns, records in sheets.items():
        table = Table("The dropped sheet", columns, iter(records))
        try:
            rows = _marks_in(table, Columns(id=ID.named(_KEY)), room, warn)
        except InputError as error:
            warn(error.message)
        else:
            yield from ((room.submissions[int(row.id)], grade) for row, grade in rows)


def _in_sheet(room: Classroom, sheet: Table, warn: Warn) -> Found:
    essays = {room.students[essay.student].label: essay for essay in _one_essay_each(room)}
    index = EssayIndex({key: as_essay(room.students[e.student], e) for key, e in essays.items()})
    for row, grade in _marks_in(sheet, Columns(), room, warn):
        if not (key := index.find(row.id)):
            warn(f"{row.record.where} is for no student who has an essay, and was left out.")
        elif _is_only_essay(room, essays[key], warn):
            yield essays[key], grade


def _in_lists(
    room: Classroom, assignment: str | None, returned: ReturnedGrades | None, warn: Warn
) -> Found:
    rubric = room.rubric.rubric
    for roster in filter(None, map(room.roster, room.lists)):
        if rubric.names:
            warn(f"{roster.name} has one total for each student, which gives no criterion a mark.")
            continue
        handed_in = _one_essay_each(room)
        essays = {room.students[e.student].key_on(roster.platform): e for e in handed_in}
        texts = {key: essay.text for key, essay in essays.items()}
        scores = teacher_marks(roster, assignment, rubric.total, texts, returned, warn)
        for key, score in scores.items():
            if _is_only_essay(room, essays[key], warn):
                yield essays[key], ((score,),)


def _one_essay_each(room: Classroom) -> list[Submission]:
    """Each student's newest essay that has prose."""
    return list({e.student: e for work in room.work.values() for e in work if e.has_prose}.values())


def _is_only_essay(room: Classroom, essay: Submission, warn: Warn) -> bool:
    """If a student has several files or versions, nothing says which one earned the grade."""
    student, is_only = room.students[essay.student], len(room.work[essay.student]) == 1
    if not (is_only or room.has_marks(student.id)):
        who = student.name or student.label
        warn(f"{who} has several essays, so their grade was left out. Give it to the right one.")
    return is_only
