"""The teacher's commands on students and their essays: drop, remove, give away and merge."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from aes_sdk.classroom.drops import Drop, submission_of
from aes_sdk.classroom.model import Classroom, Student, StudentList, Submission
from aes_sdk.classroom.register import Register
from aes_sdk.classroom.versions import ID_HASH_LENGTH, essay_hash, id_hash
from aes_sdk.core.errors import ConflictError, InputError, Problem
from aes_sdk.core.text.document import Document
from aes_sdk.lms.protocol import Origin

_MOST_NOTES = 50


def add_drop(room: Classroom, drop: Drop) -> Classroom:
    """Add the essays and lists that are new. No essay that has words or a decision is lost."""
    lists = {kind: new for kind, new in drop.lists.items() if new != room.lists.get(kind)}
    wanted_back = tuple(map(essay_hash, drop.essays)) if drop.is_one_document else ()
    removed = {key: kept for key, kept in room.removed.items() if not kept.endswith(wanted_back)}
    register = Register(room, {**room.lists, **lists})
    register.notes += [*drop.problems, *_replaced_lists(room, lists), *drop.notes]
    register.follow_lists()
    hashes = {record[ID_HASH_LENGTH:] for record in removed.values()}
    if left_out := sum(register.add(source, hashes) for source in drop.sources):
        register.notes.insert(0, _left_out(left_out))
    register.follow_lists()
    if sheet := register.worksheet:
        register.notes += sheet.remarks(
            [essay.origin for essay in drop.essays if essay.origin.file]
        )
        # Moodle takes a grade for a student who handed in nothing, so they get a blank to mark.
        origins = [Origin(sheet.platform, row.key, row.name) for row in sheet.students.values()]
        gone = {record[:ID_HASH_LENGTH] for record in removed.values()}
        register.add([submission_of(o, Document()) for o in origins if id_hash(o.id) not in gone])
    notes = tuple(dict.fromkeys(register.notes))[:_MOST_NOTES]
    return register.classroom(renumber=True, notes=notes, removed=removed)


def enrol(room: Classroom, essays: Iterable[Submission]) -> Classroom:
    """Add every essay, with no check for repeats. Those with the same id form one hand-in."""
    register = Register(room, room.lists)
    for essay in essays:
        student = register.student_for(essay.origin)
        register.work[student] = [[*register.essays(student), essay]]
    register.follow_lists()
    return register.classroom()


def remove_essay(room: Classroom, essay: int) -> Classroom:
    """Delete an essay with its decision. Only a hash stays, to keep it out of later drops."""
    if essay in room.removed:
        return room
    register, submission = Register(room, room.lists), room.submission(essay)
    register.take_out(submission.student, [submission])
    origin, student = submission.origin, room.students[submission.student]
    return register.classroom(
        removed={**room.removed, essay: id_hash(origin.id) + essay_hash(submission)},
        notes=notes_without(room, [origin.file or origin.id, origin.name, student.name]),
    )


def notes_without(room: Classroom, names: Iterable[str]) -> tuple[str, ...]:
    """The class's notes, less those that have any of these names as whole words."""
    patterns = [rf"(?<![^\W_]){re.escape(name)}(?![^\W_])" for name in names if name]
    return tuple(n for n in room.notes if not any(re.search(p, n, re.IGNORECASE) for p in patterns))


def give_essay(
    room: Classroom, essay: int, student: int | None, version: int | None = None
) -> Classroom:
    """Move an essay and its decision to another student. None stands for a new student."""
    submission, register = room.submission(essay), Register(room, room.lists)
    owner = room.students[submission.student]
    is_alone = len(room.work[owner.id]) == 1 and not owner.keys
    if owner.id == student or (student is None and is_alone):
        return room
    room.check_version(essay, version)
    receiver = register.new_student() if student is None else _student(room, student).id
    register.take_out(owner.id, [submission])
    register.receive(receiver, [[submission]])
    decision = room.decision(essay)
    register.decisions[essay] = replace(decision, version=decision.version + 1)
    return register.classroom()


def merge_students(room: Classroom, source: int, target: int) -> Classroom:
    """Make one student of two. Later drops under the ids of either go to `target`."""
    kept, register = _student(room, target), Register(room, room.lists)
    if source == target or source not in room.students:
        return room
    listed = [key for key in (*room.students[source].keys, *kept.keys) if key in register.listed]
    if len(dict(listed)) < len(listed):
        raise ConflictError.coded(
            "both_listed",
            "These are two students on the platform's own list, so they cannot be merged.",
            "Give the essay to the one who wrote it.",
        )
    register.merge(source, target)
    return register.classroom()


def _student(room: Classroom, student: int) -> Student:
    if student not in room.students:
        cause = "This student is no longer in the class."
        raise InputError.coded("unknown_student", cause, "Open the class again.")
    return room.students[student]


def _replaced_lists(room: Classroom, lists: Mapping[str, StudentList]) -> Iterator[Problem]:
    """Warn if a new gradebook or worksheet lacks students, as another section's would."""
    for kind, new in lists.items():
        old = room.roster(kind)
        if old and new.roster and (lost := old.students.keys() - new.roster.students.keys()):
            yield Problem(
                "list_replaced",
                f"{new.name} replaces {old.name}, and lacks {len(lost):,} of its students, who "
                "now get no grade in the upload.",
                "Add an export that lists the whole class.",
            )


def _left_out(essays: int) -> Problem:
    return Problem(
        "removed_earlier",
        f"{essays:,} essay(s) that you removed earlier were left out.",
        "To get one back, drop that one file alone, not in a zip or sheet.",
    )
