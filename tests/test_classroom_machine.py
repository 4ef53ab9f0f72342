"""Any run of drops, edits, grades, undos and restarts, beside a model that knows only names.

The invariant: each student's grade in the written file is the one last decided for them.
"""

from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cache

import pytest
from classrooms import (
    TEXTS,
    Desk,
    canvas_zip,
    gradebook,
    moodle_zip,
    restarted,
    rubric_of,
    worksheet,
)
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from aes_sdk.classroom import decisions, students
from aes_sdk.classroom.drafts import Drafts
from aes_sdk.classroom.model import How
from aes_sdk.core.errors import ConflictError, UnknownEssayError
from aes_sdk.core.feedback.types import Feedback
from aes_sdk.core.result import CriterionResult, Result
from aes_sdk.sql import classes
from aes_sdk.sql.database import open_database

KEYS, NAMES = ("1", "2", "3"), ("ideas", "form", "voice")
LOW, HIGH = "1:3", "2:6:2"  # A mark on the second is twice that on the first.
picks = st.integers(0, 99)


@cache
def store():
    return classes.SqlClasses(open_database("sqlite://"), "default")


@dataclass
class Essay:
    """As the model knows it. Marks are by the criterion's name, in thirds of its scale."""

    owner: str
    marks: dict = field(default_factory=dict)
    marked_at: int = 0


class Machine(RuleBasedStateMachine):
    @initialize(platform=st.sampled_from(["canvas", "moodle"]))
    def begin(self, platform):
        self.platform, self.desk = platform, Desk(name=classes.new_class_id(), ideas=LOW, form=LOW)
        store().create(self.desk.room)
        self.scales = {"ideas": LOW, "form": LOW}
        self.essays, self.removed, self.merged = {}, set(), {}  # By text.
        self.history, self.sent, self.clock, self.has_list = {}, [], 0, False
        self.drop_zip({"1": 0, "2": 0})

    # What the model needs of the real class: which submission a text is, and who is who.

    def submission(self, text):
        (found,) = (essay for essay in self.desk.room.submissions.values() if essay.text == text)
        return found

    def student(self, owner):
        for student in self.desk.room.students.values():
            if student.label.removeprefix("Participant ") == owner:
                return student.id
        return None

    def pick(self, number):
        return list(self.essays)[number % len(self.essays)]

    def drafts(self):
        """The model gives every criterion its lowest mark."""
        rubric = self.desk.room.rubric.rubric
        criteria = {
            name: CriterionResult(scale.min, scale.min, scale[:2], scale, None, 0.5, False)
            for name, scale in zip(rubric.names, (g.scale for g in rubric.gradings), strict=True)
        }
        low, high, _ = scale = rubric.total.scale
        fields = {"score": low, "raw": low, "interval": (low, high), "criteria": criteria}
        result = Result(scale=scale, prompt=None, model="", **fields)
        return Drafts(
            rubric=self.desk.room.rubric,
            results={key: result for key, e in self.desk.room.submissions.items() if e.has_prose},
            explain=lambda asked: [Feedback(result=result, text=e.text) for e in asked],
        )

    def apply(self, command):
        """Apply a command, remember what its step would put back, and keep it for a repeat."""
        before = deepcopy(self.essays), dict(self.scales)
        made, self.desk.room = self.desk.room.steps_made, command(self.desk.room)
        self.clock += 1
        if self.desk.room.steps_made > made:
            assert self.desk.room.last_step not in self.history
            self.history[self.desk.room.last_step] = before
        assert command(self.desk.room) is self.desk.room
        self.sent.append(command)

    def arrive(self, text, owner):
        if text not in self.essays and text not in self.removed:
            self.essays[text] = Essay(self.merged.get(owner, owner))

    # Drops

    @rule(versions=st.dictionaries(st.sampled_from(KEYS), st.integers(0, 2), min_size=1))
    def drop_zip(self, versions):
        for key, version in versions.items():
            text = TEXTS[int(key)] + "!" * version  # Only the punctuation changes.
            packed = canvas_zip({key: text}, version + 1) if self.platform == "canvas" else None
            self.desk.drop({"a.zip": packed or moodle_zip({key: text})})
            self.arrive(text, key)

    @rule(number=st.integers(0, 1))
    def drop_loose_file(self, number):
        self.desk.drop({f"loose{number}.txt": (text := TEXTS[10 + number])})
        if text in self.removed:  # Dropped alone, it comes back as a student of its own.
            self.removed.remove(text)
            self.merged.pop(f"loose{number}.txt", None)
        self.arrive(text, f"loose{number}.txt")

    @rule()
    def drop_list(self):
        self.desk.drop({"list.csv": self.list_of_students()})
        self.has_list = True

    def list_of_students(self):
        sheet = worksheet(KEYS).replace(b"6.00", b"180.00")
        return gradebook(KEYS, points="180.00") if self.platform == "canvas" else sheet

    # Students

    @precondition(lambda self: len(self.essays) > 1)
    @rule(number=picks)
    def remove(self, number):
        essay = self.submission(text := self.pick(number)).id
        self.apply(lambda room: students.remove_essay(room, essay))
        del self.essays[text]
        self.removed.add(text)

    @rule(number=picks, owner=st.sampled_from(KEYS), merge=st.booleans())
    def give_or_merge(self, number, owner, merge):
        essay = self.submission(text := self.pick(number))
        source, target = self.essays[text].owner, self.student(owner)
        if target is None or owner == source:
            return
        if merge and source not in KEYS:
            self.apply(lambda room: students.merge_students(room, essay.student, target))
            self.sent.pop()  # Its target may be gone by the time of a repeat.
            self.merged[source] = owner
        else:
            version = self.desk.room.essay_version(essay.id)
            self.apply(lambda room: students.give_essay(room, essay.id, target, version))
        self.essays[text].owner = owner

    # Decisions

    @rule(number=picks, thirds=st.lists(st.sampled_from([1, 2, 3, 3, None]), min_size=3))
    def grade(self, number, thirds):
        essay = self.submission(text := self.pick(number)).id
        marks = {name: third for name, third in zip(self.scales, thirds, strict=False) if third}
        written = [marks.get(name) and self.points(name, marks[name]) for name in self.scales]
        change = decisions.Change(self.desk.room.essay_version(essay), written, How.GRADED)
        drafts = self.drafts()
        self.apply(lambda room: decisions.decide(room, drafts, essay, change))
        self.essays[text].marks, self.essays[text].marked_at = marks, self.clock

    @rule()
    def accept_all(self):
        room, drafts, before = self.desk.room, self.drafts(), deepcopy(self.essays)
        self.apply(lambda now: decisions.accept_all(now, drafts, room.version))
        for owner in {essay.owner for essay in before.values()}:
            texts = [text for text, essay in before.items() if essay.owner == owner]
            newest = max(texts, key=lambda text: self.submission(text).version)
            if not any(before[text].marks for text in texts):
                self.essays[newest].marks = dict.fromkeys(self.scales, 1)
                self.essays[newest].marked_at = self.clock

    @rule(
        names=st.lists(st.sampled_from(NAMES), min_size=1, unique=True),
        rescaled=st.sets(st.sampled_from(NAMES), max_size=1),
        action=st.sampled_from([None, "convert", "discard"]),
    )
    def edit_rubric(self, names, rescaled, action):
        scales = {name: self.scales.get(name, LOW) for name in names}
        scales |= {n: LOW if scales[n] == HIGH else HIGH for n in rescaled & scales.keys()}
        changed = {name for name, scale in self.scales.items() if scales.get(name) != scale}
        options = {"version": self.desk.room.settings_version, "changed_marks": action}

        def command(room):
            return decisions.change_settings(room, "Parks", rubric_of(**scales), **options)

        if action is None and any(changed & essay.marks.keys() for essay in self.essays.values()):
            with pytest.raises(ConflictError, match="would not mean the same"):
                command(self.desk.room)
            return
        self.apply(command)
        lost = changed - scales.keys() if action == "convert" else changed
        for essay in self.essays.values():
            essay.marks = {name: mark for name, mark in essay.marks.items() if name not in lost}
        self.scales = scales

    @precondition(lambda self: self.desk.room.steps)
    @rule(number=st.one_of(st.just(-1), picks))
    def undo(self, number):
        room = self.desk.room
        step = sorted(room.steps)[number % len(room.steps)]
        touched = {room.submissions[essay].text for essay in room.steps[step].decisions}
        try:
            self.apply(lambda room: decisions.undo(room, step))
        except ConflictError:
            assert step != room.last_step
            return
        essays, scales = self.history[step]
        if step == room.last_step and room.steps[step].rubric:
            self.scales, touched = scales, essays.keys() & self.essays.keys()
        for text in touched:
            self.essays[text].marks = essays[text].marks
            self.essays[text].marked_at = essays[text].marked_at

    @precondition(lambda self: self.sent)
    @rule(number=picks)
    def send_late(self, number):
        """An old command is refused, or does nothing."""
        with suppress(ConflictError, UnknownEssayError):
            assert self.sent[number % len(self.sent)](self.desk.room) is self.desk.room

    @rule()
    def restart(self):
        """The database is given only what differs from the last restart, and read afresh."""
        room = self.desk.room
        store().change(room.id, lambda _: room, erase=False)
        classes._loaded.forget(room.id)
        self.desk.room = store().open(room.id)
        assert self.desk.room == room == restarted(room)

    # The invariant

    def points(self, name, third):
        return third * (2 if self.scales[name] == HIGH else 1)

    def is_marked(self, essay):
        return essay.marks.keys() >= self.scales.keys()

    @invariant()
    def each_grade_is_the_last_decided(self):
        desk, expected = self.desk, {}
        out_of = sum(self.points(name, 3) for name in self.scales)
        for essay in sorted(self.essays.values(), key=lambda essay: essay.marked_at):
            if self.is_marked(essay) and essay.owner in KEYS:
                total = sum(self.points(name, essay.marks[name]) for name in self.scales)
                expected[essay.owner] = round(total / out_of * 180, 2)
        assert {e.text for e in desk.room.submissions.values() if e.has_prose} == set(self.essays)
        # The list may come at any time, so it is added to a copy, as if it came last.
        room = desk.room
        if not self.has_list:
            desk.drop({"list.csv": self.list_of_students()})
        desk.drafts = self.drafts()
        written = desk.grades(self.platform, drafts=False)
        assert {
            key.removeprefix("Participant "): grade for key, grade in written.items()
        } == expected
        planned = [line.student.label.removeprefix("Participant ") for line in desk.plan().lines]
        assert sorted(planned) == sorted({*KEYS, *(e.owner for e in self.essays.values())})
        desk.room = room


Machine.TestCase.settings = settings(
    max_examples=50,
    stateful_step_count=30,
    derandomize=True,
    database=None,
    phases=[Phase.generate],
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
TestMachine = pytest.mark.slow(Machine.TestCase)
