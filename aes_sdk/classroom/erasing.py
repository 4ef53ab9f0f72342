"""Finds or deletes one student in all of a tenant's prompts and classes."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePath
from typing import Protocol

from aes_sdk.classroom.model import WORKSHEET, Classroom, StudentList, Submission
from aes_sdk.classroom.register import Register
from aes_sdk.classroom.students import notes_without
from aes_sdk.classroom.versions import id_hash
from aes_sdk.core.errors import UnknownClassError
from aes_sdk.core.prompts.identities import Id, Mention, Person, Place, identify, name_key
from aes_sdk.core.prompts.library import PromptLibrary
from aes_sdk.formats.records import FILES
from aes_sdk.lms.layouts import MOODLE
from aes_sdk.lms.lti import platform_name
from aes_sdk.lms.platforms import listed_students, without_students
from aes_sdk.lms.protocol import Origin

ESSAYS, LAUNCHES = "essays", "launches"


class ClassStore(Protocol):
    """One tenant's classes."""

    def all(self) -> Sequence[Classroom]:
        """Load every class."""

    def change(
        self, class_id: str, command: Callable[[Classroom], Classroom], erase: bool = True
    ) -> object:
        """Apply the command in one transaction."""

    def forget_drafts(self, class_id: str) -> None:
        """Delete its stored drafts."""

    def launched(self) -> Sequence[tuple[str, str, str]]:
        """The class, platform and user id of each student who has opened a class by LTI."""

    def forget_launched(self, class_id: str, user: str) -> None:
        """Delete what is kept for such a student beside the class."""


@dataclass(frozen=True)
class Holdings:
    """All that one tenant has stored. A folder of prompts has no classes."""

    libraries: Sequence[PromptLibrary]
    classes: ClassStore | None = None

    def find(self, student: str) -> Person:
        """Find a student by any of their ids. Raise ConflictError if it fits several people."""
        mentions = [mention for library in self.libraries for mention in library.mentions()]
        # Such a student may have typed something, and handed in nothing.
        for class_id, platform, user in self.classes.launched() if self.classes else ():
            ids = Origin(platform_name(platform), user).ids
            mentions.append(Mention(Place(LAUNCHES, class_id), user, ids))
        return identify(student, mentions + mentions_in(self.classes.all() if self.classes else ()))

    def remove(self, student: str) -> Person:
        """Delete all that `find` gives, and return it."""
        person = self.find(student)
        for library in self.libraries:
            library.remove_person(person)
        if self.classes:
            _erase_from(self.classes, person, student)
        for library in self.libraries:
            library.erase_deleted()
        return person


def mentions_in(rooms: Sequence[Classroom]) -> list[Mention]:
    """One for each student with an essay, and for each row of a gradebook or worksheet."""
    mentions = [
        Mention(Place(kind, room.id), row.key, row.ids, row.name)
        for room in rooms
        for kind, stored in room.lists.items()
        for row in listed_students(stored.name, stored.content)
    ]
    participants = {i.value: m.name for m in mentions if m.place.kind == WORKSHEET for i in m.ids}
    for room in rooms:
        for student in (student for student in room.students.values() if room.work[student.id]):
            ids = set[Id]()
            for platform, key in student.keys:
                # A group's folder in Moodle's zip has a number too, maybe a participant's.
                listed = name_key(participants.get(key, "")) if key.isdecimal() else ""
                is_other = listed and name_key(student.name) not in (
                    listed,
                    name_key("Participant"),
                )
                is_group = platform == MOODLE.platform and is_other
                ids |= {Id("group", key)} if is_group else Origin(platform, key).ids
            mentions.append(
                Mention(Place(ESSAYS, room.id), student.label, frozenset(ids), student.name)
            )
    return mentions


def erase(room: Classroom, person: Person, given: str) -> Classroom:
    """The class without this student. Everyone else's rows, marks and undo steps stay."""
    values = {given, *(id.value for id in person.ids), *(m.key for m in person.mentions)}
    prefixes = tuple(map(id_hash, values))
    removed = {
        key: digest for key, digest in room.removed.items() if not digest.startswith(prefixes)
    }
    if room.id not in person.classes and removed == room.removed:
        return room
    lists = dict(room.lists)
    for kind, stored in room.lists.items():
        if keys := person.keys(kind).get(room.id):
            del lists[kind]
            if left := without_students(stored.name, stored.content, keys):
                lists[kind] = StudentList(*left)
    essays = {key: _unnamed(room, e, person, values) for key, e in room.submissions.items()}
    register, files = Register(replace(room, submissions=essays), lists), set[str]()
    labels = person.keys(ESSAYS).get(room.id, ())
    names = {mention.name for mention in person.mentions}
    for student in (student for student in room.students.values() if student.label in labels):
        files |= {essay.origin.file or essay.origin.id for essay in room.work[student.id]}
        names |= {essay.origin.name for essay in room.work[student.id]}
        register.take_out(student.id, room.work[student.id])
    notes, settings = notes_without(room, values | files | names), room.settings
    # A class that was made from one file is named after it.
    if settings.title in {PurePath(file).stem[:200] for file in files | {given}}:
        settings = replace(settings, title="Class")
    return register.classroom(notes=notes, settings=settings, removed=removed)


def _unnamed(room: Classroom, essay: Submission, person: Person, ids: set[str]) -> Submission:
    """An essay that was moved to another student stays, but loses this person's name and id."""
    origin, owner = essay.origin, room.students[essay.student]
    is_theirs = origin.ids & person.ids or (not origin.platform and origin.id in ids)
    is_given = is_theirs and (origin.platform, origin.id) not in owner.keys
    return replace(essay, origin=Origin(FILES, owner.label), cells={}) if is_given else essay


def _erase_from(classes: ClassStore, person: Person, given: str) -> None:
    listing = {m.place.name for m in person.mentions if m.place.kind != ESSAYS}
    named = {m.place.name for m in person.mentions if any(given == id.value for id in m.ids)}
    # The lists that link the ids are erased last, so that an interrupted deletion can be repeated.
    for room in sorted(classes.all(), key=lambda room: (room.id in listing, room.id in named)):
        with suppress(UnknownClassError):
            for user in person.keys(LAUNCHES).get(room.id, ()):
                classes.forget_launched(room.id, user)
            classes.change(room.id, partial(erase, person=person, given=given), erase=False)
            # Drafts name the student as a copy, also in a class that learns from theirs.
            if room.settings.learns_from or room.id in person.keys(ESSAYS):
                classes.forget_drafts(room.id)
