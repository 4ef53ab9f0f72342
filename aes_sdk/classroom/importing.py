"""Takes the grades in a dropped sheet, gradebook or worksheet as the teacher's marks."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from aes_sdk.classroom.decisions import record
from aes_sdk.classroom.drafts import as_essay
from aes_sdk.classroom.model import Classroom, How, Submission
from aes_sdk.core.errors import InputError, Remark
from aes_sdk.core.rubric import Grade
from aes_sdk.formats.records import Record, Table, Warn
from aes_sdk.formats.tables.columns import ID, Columns
from aes_sdk.lms.graded.marks import sheet_marks, teacher_marks
from aes_sdk.lms.graded.reading import EssayIndex
from aes_sdk.lms.graded.returned import ReturnedGrades

Found = Iterator[tuple[Submission, Grade]]

_KEY = "submission id"


def import_grades(
    room: Classroom,
    assignment: str | None = None,
    returned: ReturnedGrades | None = None,
    sheet: Table | None = None,
) -> Classroom:
    """From `sheet`, or else from what was dropped. Students who have any mark are left alone."""
    notes, decisions = list[str](), {}
    found = _in_sheet(room, sheet, notes.append) if sheet else _in_rows(room, notes.append)
    listed = () if sheet else _in_lists(room, assignment, returned, notes.append)
    for essay, grade in [*found, *listed]:
        work = room.work[essay.student]
        if any(room.decision(other.id).marks for other in work) or essay.id in decisions:
            continue
        if any(other.id in room.handed_back for other in work):
            notes.append("Grades that the program handed back were not taken as yours.")
            continue
        scores = zip(room.rubric.criteria, room.rubric.rubric.agreed(grade), strict=True)
        marks = {line.id: line.nearest(score) for line, score in scores if score is not None}
        old, step = room.decision(essay.id), room.steps_made + 1
        decisions[essay.id] = replace(old, marks=marks, how=How.GRADED, teaches=True, step=step)
    told = tuple(dict.fromkeys(note for note in notes if not isinstance(note, Remark)))
    if decisions:
        return replace(record(room, decisions), notes=told)
    return room if told in ((), room.notes) else room.changed(notes=told)


def _in_rows(room: Classroom, warn: Warn) -> Found:
    """In the rows that held the essays."""
    sheets: dict[tuple[str, ...], list[Record]] = defaultdict(list)
    for essay in room.submissions.values():
        if essay.cells.keys() - {"id"}:
            cells = {**essay.cells, _KEY: str(essay.id)}
            sheets[tuple(cells)].append(Record(room.students[essay.student].label, cells))
    for columns, records in sheets.items():
        table = Table("The dropped sheet", columns, iter(records))
        try:
            rows = sheet_marks(table, Columns(id=ID.named(_KEY)), room.rubric.rubric, warn)
        except InputError as error:
            warn(error.message)
        else:
            yield from ((room.submissions[int(row.id)], grade) for row, grade in rows)


def _in_sheet(room: Classroom, sheet: Table, warn: Warn) -> Found:
    essays = {room.students[essay.student].label: essay for essay in _only_essays(room)}
    index = EssayIndex({key: as_essay(room.students[e.student], e) for key, e in essays.items()})
    for row, grade in sheet_marks(sheet, Columns(), room.rubric.rubric, warn):
        if key := index.find(row.id):
            yield essays[key], grade
        else:
            warn(f"{row.record.where} is for no student with exactly one essay, and was left out.")


def _in_lists(
    room: Classroom, assignment: str | None, returned: ReturnedGrades | None, warn: Warn
) -> Found:
    rubric = room.rubric.rubric
    for roster in filter(None, map(room.roster, room.lists)):
        if rubric.names:
            warn(f"{roster.name} has one total for each student, which gives no criterion a mark.")
            continue
        essays = {room.students[e.student].key_on(roster.platform): e for e in _only_essays(room)}
        texts = {key: essay.text for key, essay in essays.items()}
        scores = teacher_marks(roster, assignment, rubric.total, texts, returned, warn)
        yield from ((essays[key], ((score,),)) for key, score in scores.items())


def _only_essays(room: Classroom) -> list[Submission]:
    """Of a student's several files or versions, none is known to have earned the grade."""
    return [work[0] for work in room.work.values() if len(work) == 1 and work[0].has_prose]
