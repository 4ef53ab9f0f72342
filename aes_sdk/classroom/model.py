"""What a class consists of. All of it is immutable, and commands return a changed copy."""

import hashlib
import secrets
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from operator import attrgetter
from typing import Any

from aes_sdk.classroom.rubrics import ClassRubric, Marks
from aes_sdk.core.errors import ConflictError, InputError, Problem, UnknownEssayError
from aes_sdk.core.feedback.types import Note
from aes_sdk.core.flags import Passage
from aes_sdk.core.model.concerns import find_concerns
from aes_sdk.core.prompts.definition import Answer, WordLimits
from aes_sdk.core.text.document import Document, Ignored, Span
from aes_sdk.lms.platforms import read_roster
from aes_sdk.lms.protocol import Origin, Roster

Json = dict[str, Any]
GRADEBOOK, WORKSHEET = "gradebook", "worksheet"

# Caches the screen for concerns, as classes are often reloaded. It holds no text.
_screened: dict[Any, Any] = {}
_MOST_SCREENED = 200_000


def new_id() -> int:
    """A random id, so that none is reused, and essays in the order of their ids are shuffled."""
    return secrets.randbelow(2**48)


def author_of(group: str, student: object) -> str:
    """Who wrote an essay, for copies and concerns. A group is one author."""
    return f"group {group}" if group else f"student {student}"


@dataclass(frozen=True)
class Settings:
    """The task and its rubric. `learns_from` has the ids of earlier classes with the same task."""

    title: str
    rubric: ClassRubric | None = None
    assignment: str | None = None
    template: str | None = None
    words: WordLimits | None = None
    learns_from: tuple[str, ...] = ()
    answer: Answer | None = None
    source: tuple[str, ...] = ()

    def to_json(self) -> Json:
        """In JSON types."""
        return vars(self) | {"rubric": self.rubric and self.rubric.to_json()}

    @classmethod
    def from_json(cls, stored: Json) -> "Settings":
        """The reverse of `to_json`."""
        answer = stored.get("answer")
        read = Document if isinstance(answer, str) else lambda points: tuple(map(Document, points))
        typed: Json = {
            "answer": answer and read(answer),
            "source": tuple(map(Document, stored.get("source", ()))),
            "rubric": stored["rubric"] and ClassRubric.from_json(stored["rubric"]),
            "words": stored["words"] and tuple(stored["words"]),
            "learns_from": tuple(stored["learns_from"]),
        }
        return cls(**stored | typed)


@dataclass(frozen=True)
class Student:
    """One person. A student without `keys` is known only by a file's name or a row."""

    id: int
    label: str = ""  # The id that the teacher sees. No two students of a class share one.
    name: str = ""
    keys: tuple[tuple[str, str], ...] = ()  # Each platform and its id. A table's platform is "".

    def key_on(self, platform: str) -> str:
        """The id that this platform knows them by, or ""."""
        return next((key for where, key in self.keys if where == platform), "")

    def to_json(self) -> Json:
        """In JSON types."""
        return asdict(self)

    @classmethod
    def from_json(cls, stored: Json) -> "Student":
        """The reverse of `to_json`."""
        return replace(cls(**stored), keys=tuple(map(tuple, stored["keys"])))


@dataclass(frozen=True)
class Submission:
    """One file or text. Those of a student that have the same `version` are one hand-in."""

    id: int
    origin: Origin
    text: Document  # It never changes, and is stored apart: see `document_to_json`.
    has_prose: bool = True
    error: str | None = None  # Why it cannot be scored.
    student: int = 0
    version: int = 1
    received: str = ""  # When it was dropped, in ISO 8601.
    cells: Mapping[str, str] = field(default_factory=dict)  # What cells.py keeps of its row.

    @cached_property
    def digest(self) -> str:
        """A hash of the visible text, and of any concern in hidden text."""
        lines = [" ".join(words) for line in self.text.splitlines() if (words := line.split())]
        hidden = [p.text for p in self.concerns if p.start == p.end] if self.text.hidden else []
        parts = [lines, hidden, self.error and self.origin.file]
        return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]

    @cached_property
    def concerns(self) -> tuple[Passage, ...]:
        """The passages that a person must read. They need no rubric or draft."""
        if len(_screened) > _MOST_SCREENED:
            _screened.clear()
        return tuple(find_concerns(self.text, _screened))

    @property
    def author(self) -> str:
        """A key that is the same for all essays of one student, or of one group."""
        return author_of(self.origin.group, self.student)

    def to_json(self) -> Json:
        """In JSON types, without the text."""
        plain = ("id", "has_prose", "student", "version", "received", "cells")
        typed = {"origin": asdict(self.origin), "error": message_to_json(self.error)}
        return {name: getattr(self, name) for name in plain} | typed

    @classmethod
    def from_json(cls, stored: Json, text: Document) -> "Submission":
        """The reverse of `to_json`."""
        typed = {"origin": Origin(**stored["origin"]), "error": message_from_json(stored["error"])}
        return cls(**stored | typed, text=text)


class How(StrEnum):
    """How a teacher came to the marks."""

    GRADED = "graded"  # Without seeing a draft, so that the marks are a fair sample.
    CHANGED = "changed"
    ACCEPTED = "accepted"


@dataclass(frozen=True)
class Decision:
    """What the teacher has decided for one submission. No later draft changes it."""

    marks: Marks = field(default_factory=dict)
    how: How | None = None
    teaches: bool = False  # An accepted draft would only teach the model its own opinion.
    kept: Json | None = None  # The draft's Feedback as the teacher saw it, without the text.
    comment: str | None = None  # In place of the draft's.
    dismissed: tuple[int, ...] = ()  # The start of each mistake that the teacher dismissed.
    version: int = 0  # How often it has changed.
    step: int = 0  # When the marks were given. Of a student's essays, the last marked counts.
    notes: tuple[Note, ...] = ()  # The teacher's, on passages.

    def to_json(self) -> Json:
        """In JSON types."""
        return dict(vars(self))

    @classmethod
    def from_json(cls, stored: Json) -> "Decision":
        """The reverse of `to_json`."""
        how = stored["how"] and How(stored["how"])
        notes = tuple(Note(*note) for note in stored.get("notes", ()))
        return replace(cls(**stored), how=how, dismissed=tuple(stored["dismissed"]), notes=notes)


UNDECIDED = Decision()


@dataclass(frozen=True)
class Step:
    """What undoing one change puts back."""

    decisions: Mapping[int, Decision]  # By submission id.
    rubric: ClassRubric | None = None  # If the change was to the rubric.

    def to_json(self) -> Json:
        """In JSON types."""
        decisions = {str(key): decision.to_json() for key, decision in self.decisions.items()}
        return {"decisions": decisions, "rubric": self.rubric and self.rubric.to_json()}

    @classmethod
    def from_json(cls, stored: Json) -> "Step":
        """The reverse of `to_json`."""
        decisions = {int(key): Decision.from_json(v) for key, v in stored["decisions"].items()}
        return cls(decisions, stored["rubric"] and ClassRubric.from_json(stored["rubric"]))


@dataclass(frozen=True)
class StudentList:
    """A gradebook or worksheet, as it was dropped."""

    name: str
    content: bytes
    parsed: Roster | None = field(default=None, compare=False, repr=False)  # If read already.

    @cached_property
    def roster(self) -> Roster | None:
        """The parsed file, or None if it was stored by a release that accepted more."""
        with suppress(InputError):
            return self.parsed or read_roster(self.name, self.content)
        return None


@dataclass(frozen=True)
class Classroom:
    """One class. A command's result shares every value that the command did not change."""

    id: str
    settings: Settings
    notes: tuple[str, ...] = ()  # What was noticed in the last drop.
    version: int = 0  # Counts all changes.
    settings_version: int = 0
    rubric_version: int = 0  # Counts the edits after which a list of marks reads differently.
    fit_version: int = 0  # Counts the changes that put the drafts out of date.
    steps_made: int = 0
    removed: Mapping[int, str] = field(default_factory=dict)  # A hash for each removed submission.
    handed_back: frozenset[int] = frozenset()  # Submissions that went out with the model's grade.
    rules_off: frozenset[str] = frozenset()  # The mistakes of these rules are not marked.
    students: Mapping[int, Student] = field(default_factory=dict)
    submissions: Mapping[int, Submission] = field(default_factory=dict)
    decisions: Mapping[int, Decision] = field(default_factory=dict)  # By submission id.
    lists: Mapping[str, StudentList] = field(default_factory=dict)  # GRADEBOOK and WORKSHEET.
    steps: Mapping[int, Step] = field(default_factory=dict)  # By number, which is never reused.

    @property
    def rubric(self) -> ClassRubric:
        """The class's rubric. Raise ConflictError if it has none yet."""
        if self.settings.rubric is None:
            raise ConflictError.coded(
                "no_rubric", "This class has no rubric yet.", "Say first how you grade."
            )
        return self.settings.rubric

    @property
    def last_step(self) -> int:
        """The number of the newest change that can be undone, or 0."""
        return max(self.steps, default=0)

    @cached_property
    def work(self) -> Mapping[int, list[Submission]]:
        """Each student's submissions, the oldest first. Some students may have none."""
        work: dict[int, list[Submission]] = {student: [] for student in self.students}
        order = attrgetter("version", "origin.file", "received", "id")
        for essay in sorted(self.submissions.values(), key=order):
            work[essay.student].append(essay)
        return work

    def submission(self, essay: int) -> Submission:
        """The submission with this id. Raise UnknownEssayError if there is none."""
        if essay not in self.submissions:
            raise UnknownEssayError("This essay is no longer in the class. Open the class again.")
        return self.submissions[essay]

    def decision(self, essay: int) -> Decision:
        """The essay's decision, which is empty if there is none yet."""
        return self.decisions.get(essay, UNDECIDED)

    def is_marked(self, essay: int) -> bool:
        """Whether every criterion has the teacher's mark."""
        marks = self.decision(essay).marks
        return bool(marks) and self.rubric.is_complete(marks)

    def has_marks(self, student: int) -> bool:
        """Whether any of the student's essays has any mark."""
        return any(self.decision(essay.id).marks for essay in self.work[student])

    def is_newest(self, essay: Submission) -> bool:
        """Whether it is in its student's latest hand-in."""
        return essay.version == self.work[essay.student][-1].version

    def version_before(self, essay: Submission) -> Submission | None:
        """The draft that it revises: the last with prose, or with marks if that hand-in has any."""
        older = [e for e in self.work[essay.student] if e.version < essay.version and e.has_prose]
        return max(older, key=lambda e: (e.version, self.is_marked(e.id)), default=None)

    def last_marked(self, student: int) -> list[Submission]:
        """The student's essay that was marked last. Several, if one step marked them."""
        steps = {e.id: self.decision(e.id).step for e in self.work[student] if self.is_marked(e.id)}
        return [self.submissions[key] for key, step in steps.items() if step == max(steps.values())]

    def roster(self, kind: str) -> Roster | None:
        """The class's GRADEBOOK or WORKSHEET."""
        return self.lists[kind].roster if kind in self.lists else None

    def essay_version(self, essay: int) -> int:
        """The version that a change must name. It rises if the rubric is reordered or rescaled."""
        return self.decision(essay).version + self.rubric_version

    def check_version(self, essay: int, version: int | None) -> None:
        """Raise ConflictError if the essay has changed since `version`."""
        if version not in (None, self.essay_version(essay)):
            raise ConflictError.coded(
                "essay_changed",
                "This essay or the rubric was changed in another window, so your last change to "
                "the essay was not saved.",
                "Look at it again.",
            )

    def changed(self, *, refit: bool = False, **fields: Any) -> "Classroom":
        """The class's next version, with these fields. `refit` puts the drafts out of date."""
        fit_version = self.fit_version + refit
        return replace(self, version=self.version + 1, fit_version=fit_version, **fields)

    def to_json(self) -> Json:
        """In JSON types, without the five collections from `students` on."""
        counts = ("version", "settings_version", "rubric_version", "fit_version", "steps_made")
        return {name: getattr(self, name) for name in ("id", *counts)} | {
            "settings": self.settings.to_json(),
            "notes": list(map(message_to_json, self.notes)),
            "removed": list(self.removed.items()),
            "handed_back": sorted(self.handed_back),
            "rules_off": sorted(self.rules_off),
        }

    @classmethod
    def from_json(cls, stored: Json, **collections: Any) -> "Classroom":
        """The reverse of `to_json`, with those of the collections that are given."""
        typed: Json = {
            "settings": Settings.from_json(stored["settings"]),
            "notes": tuple(map(message_from_json, stored["notes"])),
            "removed": dict(stored["removed"]),
            "handed_back": frozenset(stored["handed_back"]),
            "rules_off": frozenset(stored.get("rules_off", ())),
        }
        return cls(**stored | typed, **collections)


def message_to_json(message: str | None) -> Any:
    """A message in JSON types. A Problem keeps its code, so that a client can still word it."""
    return dict(vars(message)) if isinstance(message, Problem) else message


def message_from_json(stored: Any) -> Any:
    """The reverse of `message_to_json`."""
    if not isinstance(stored, dict):
        return stored
    return Problem(stored["code"], stored["cause"], stored["remedy"], **stored["facts"])


def document_to_json(text: Document) -> list[Any]:
    """A document in JSON types, with its spans and hidden text."""
    return [str(text), text.spans, text.has_picture, text.has_link, *text.hidden]


def document_from_json(stored: list[Any]) -> Document:
    """The reverse of `document_to_json`."""
    text, spans, has_picture, has_link, *hidden = stored
    marked = (Span(Ignored(kind), start, end) for kind, start, end in spans)
    passages = ((place, words) for place, words in hidden)
    return Document(text, marked, has_picture=has_picture, has_link=has_link, hidden=passages)
