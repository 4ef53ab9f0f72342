"""One state of a class, fitted as the only prompt of a private engine."""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any

from aes_sdk.classroom.batch import outcomes_of
from aes_sdk.classroom.duplicates import flag_duplicates, has_grade, with_verdict
from aes_sdk.classroom.model import Classroom, How, Json, Settings, Student, Submission
from aes_sdk.classroom.rubrics import ClassRubric
from aes_sdk.core.errors import InputError, Problem
from aes_sdk.core.feedback.norms import norms_of
from aes_sdk.core.feedback.revision import compare
from aes_sdk.core.feedback.types import Feedback
from aes_sdk.core.prompts.analysis import template_of
from aes_sdk.core.prompts.definition import Definition, Entry
from aes_sdk.core.prompts.report import PromptReport
from aes_sdk.core.prompts.stores import MemoryStore
from aes_sdk.core.result import Result
from aes_sdk.core.scoring.copies import CopyVerdict, Originals
from aes_sdk.core.scoring.engine import Engine
from aes_sdk.core.text.prose.template import Template
from aes_sdk.formats.essays import Essay
from aes_sdk.formats.output.rows import Scored
from aes_sdk.formats.records import Record, SubmissionInfo

_PROMPT, _EARLIER = "class", "an earlier class"
_GRADE_MORE = "Grade more essays here."
_SAME_LENGTH = 0.1  # Corrections alone change an essay's words by a smaller share.


@dataclass
class Memory:
    """What is worked out once for each essay, and serves every fit of its class."""

    graphs: dict[Any, Any] = field(default_factory=dict)  # See `Engine.with_cache`.
    analysis: bytes | None = None  # The learner's cache.
    compared: object = None  # The essays and students of the last search for copies,
    copies: list[tuple[str, ...]] = field(default_factory=list)  # and what it found for each.
    proofread: set[int] = field(default_factory=set)  # Submissions' ids.


class _Store(MemoryStore):
    """Hands the learner's cache from one fit to the next."""

    def __init__(self, memory: Memory) -> None:
        super().__init__()
        self._memory = memory

    def read_cache(self, name: str, key: str) -> bytes | None:
        return super().read_cache(name, key) or self._memory.analysis

    def write(
        self, name: str, content: bytes, previous: bytes | None, caches: Mapping[str, bytes]
    ) -> bool:
        (self._memory.analysis,) = caches.values()
        return super().write(name, content, previous, caches)


def as_essay(student: Student, essay: Submission, several: bool = False) -> Essay:
    """The submission in the form that batch scoring and the writers take."""
    told = SubmissionInfo(student.name, essay.origin.file, several, essay.origin.group)
    return Essay(student.label, None, essay.text, Record("", essay.cells, None, told), essay.error)


def template_in(settings: Settings) -> Template:
    """What is the teacher's or the source's, as far as is known before any fit."""
    return template_of(settings.template, settings.assignment, source=settings.source)


class Fit:
    """It learns when it is first asked for something."""

    def __init__(
        self, engine: Engine, memory: Memory, room: Classroom, earlier: Sequence[Classroom]
    ) -> None:
        self.engine = engine.with_cache(memory.graphs).with_store(_Store(memory))
        self.memory, self.room, self.earlier, self.notices = memory, room, earlier, list[str]()
        self.feedback: dict[int, Feedback] = {}  # What has been made so far, by submission id.

    @cached_property
    def prompt(self) -> Definition:
        """The class's essays and marks, and those of the classes that it learns from."""
        room, settings = self.room, self.room.settings
        entries = list(_entries(room))
        for other in self.earlier:
            learned = list(_learned_from(other, room))
            entries += learned
            self.notices += _notices_on(other, room.rubric, learned)
        if len(self.earlier) < len(settings.learns_from):
            cause = "A class that this one learned from was deleted, so its grades no longer count."
            self.notices.append(Problem("earlier_class_deleted", cause, _GRADE_MORE))
        task = ("assignment", "template", "words", "answer", "source")
        given = {name: getattr(settings, name) for name in task}
        return Definition(_PROMPT, room.rubric.rubric, tuple(entries), **given)

    @cached_property
    def report(self) -> PromptReport | None:
        """None if there are too few essays to fit. Their mistakes are still marked."""
        numbered = tuple(replace(entry, id=str(n)) for n, entry in enumerate(self.prompt.entries))
        try:
            prompt = replace(self.prompt, entries=numbered)  # A student may have several.
            return self.engine.library.add(prompt, replace=True, screen=False)
        except InputError:
            return None

    @property
    def is_upside_down(self) -> bool:
        """Whether the grades suggest that levels of unknown names were typed best first."""
        is_ranked = any(line.levels and not line.points for line in self.prompt.rubric.gradings)
        return is_ranked and self.report is not None and self.report.lowest_is_best

    @property
    def expected_parts(self) -> Set[str]:
        """The parts of an argument that the better essays have."""
        fitted = self.report and self.engine.library.fitted(_PROMPT)
        return norms_of(self.engine.bundle, fitted).expected if fitted else frozenset()

    def results(self) -> dict[int, Result]:
        """A result for every submission, with the copies flagged."""
        essays = list(chain(*self.room.work.values()))
        flagged = self._with_copies(essays, self._outcomes(essays, False))
        results: dict[int, Result] = {}
        for essay, outcome in zip(essays, flagged, strict=True):
            results[essay.id] = replace(outcome.result, prompt=None)
            if before := self.room.version_before(essay):
                results[essay.id] = self._revised(before, essay, results)
        return results

    def explain(self, essays: Sequence[Submission]) -> list[Feedback]:
        """Feedback for each. An essay's first takes about half a second, as it is proofread."""
        # As they were at the fit.
        new = [self.room.submissions[e.id] for e in essays if e.id not in self.feedback]
        for essay, outcome in zip(new, self._outcomes(new, True) if new else [], strict=True):
            assert outcome.feedback is not None
            self.feedback[essay.id] = outcome.feedback
            self.memory.proofread.add(essay.id)
        return [self.feedback[essay.id] for essay in essays]

    def agreement(self) -> Json | None:
        """How well the fit agrees with the teacher's grades."""
        if (report := self.report) is None:
            return None
        library = self.engine.library
        return {
            "graded": library.fitted(_PROMPT).graded,
            "corrections": report.corrections,
            "summary": report.summary,
            "reliable": report.reliable,
            "levelled_off": library.has_levelled_off(_PROMPT),
            "qwk": report.qwk,
            "warnings": [w for w in report.warnings if getattr(w, "code", "") != "essays_left_out"],
        }

    def _with_copies(self, essays: Sequence[Submission], scored: Scored) -> Scored:
        """A new grade does not change who copied, so the last search is used if it can be."""
        room, memory = self.room, self.memory
        # With `words`, since a fit may find more lines that are the teacher's.
        read = [(e.id, e.student, s.result.words) for e, s in zip(essays, scored, strict=True)]
        compared = read, room.students, [(other.id, other.fit_version) for other in self.earlier]
        if compared == memory.compared:
            are_own = [room.decision(e.id).teaches and room.is_marked(e.id) for e in essays]
            known = list(zip(scored, map(CopyVerdict, memory.copies, are_own), strict=True))
            # Only the search can tell whose a grade is, where no classmate's copy explains it.
            if all(
                verdict.keeps_grade or (verdict.copies and not self.earlier)
                for outcome, verdict in known
                if has_grade(outcome.result)
            ):
                return [with_verdict(*pair, self.engine, None) for pair in known]
        template = template_in(room.settings)
        if self.report:
            template = self.engine.library.fitted(_PROMPT).template
        originals = Originals.of(self.prompt, template)
        (flagged,) = flag_duplicates([scored], self.engine, originals=lambda _: originals)
        memory.compared, memory.copies = compared, [each.result.copies for each in flagged]
        return flagged

    def _revised(self, before: Submission, after: Submission, results: dict[int, Result]) -> Result:
        """The later draft's result, which is no lower if the student only mended mistakes."""
        old, new = results[before.id], results[after.id]
        if old.score is None or new.score is None or new.score >= old.score:
            return new
        if abs(new.words - old.words) > _SAME_LENGTH * old.words + 2:
            return new
        first, second = self.explain([before, after])
        return compare(replace(first, result=old), replace(second, result=new)).after.result

    def _outcomes(self, submissions: Sequence[Submission], explain: bool) -> Scored:
        room = self.room
        essays = [
            as_essay(room.students[e.student], e, _is_one_of_several(room, e)) for e in submissions
        ]
        # Scoring from the cache is all Python, which a second thread only slows.
        engine = self.engine if explain else self.engine.on_one_thread
        if self.report:
            return outcomes_of(engine, essays, _PROMPT, None, explain)
        return outcomes_of(engine, essays, _PROMPT, room.rubric.rubric.total, explain, True)


def _in_stable_order(room: Classroom) -> list[tuple[Submission, Student]]:
    """The essays with prose, in an order that does not depend on the order of drops."""
    pairs = [(e, room.students[e.student]) for e in room.submissions.values() if e.has_prose]
    return sorted(pairs, key=lambda pair: (pair[0].digest, pair[1].label))


def _entries(room: Classroom) -> Iterator[Entry]:
    """The class's graded essays, and its newest others as ungraded ones."""
    for essay, student in _in_stable_order(room):
        decision = room.decision(essay.id)
        if decision.teaches and room.is_marked(essay.id):
            grade = room.rubric.grade(decision.marks)
            yield Entry(essay.text, grade, student.label, decision.how != How.GRADED)
        elif room.is_newest(essay) and not _is_one_of_several(room, essay):
            yield Entry(essay.text, room.rubric.rubric.no_grade, student.label)


def _learned_from(earlier: Classroom, room: Classroom) -> Iterator[Entry]:
    """An earlier class's graded essays, with their marks converted to `room`'s rubric."""
    rubric = room.rubric.aligned_with(earlier.settings.rubric)
    names = {student.label: student.name for student in room.students.values()}
    for essay, student in _in_stable_order(earlier):
        if not (decision := earlier.decision(essay.id)).teaches:
            continue
        carried = rubric.carry(decision.marks, earlier.rubric)
        if marks := {old.id: mark for old, mark, _ in carried if mark is not None}:
            # Two classes' labels can be the same by chance, as row numbers are.
            is_other = names.get(student.label, student.name) != student.name
            label = _EARLIER if is_other else student.label
            yield Entry(essay.text, rubric.grade(marks), label, decision.how != How.GRADED)


def _is_one_of_several(room: Classroom, essay: Submission) -> bool:
    """A file that the teacher has marked is known to be the essay."""
    files = sum(other.version == essay.version for other in room.work[essay.student])
    return files > 1 and not room.is_marked(essay.id)


def _notices_on(earlier: Classroom, rubric: ClassRubric, learned: list[Entry]) -> Iterator[Problem]:
    """Say where an earlier class teaches nothing, or only after its marks were converted."""
    title, theirs = earlier.settings.title, earlier.settings.rubric
    if not (learned and theirs):
        cause = (
            f"{title!r} has no grades that fit this class's rubric, so nothing is learned there."
        )
        yield Problem("earlier_rubric_differs", cause, _GRADE_MORE)
        return
    names = enumerate(rubric.rubric.names)
    if lacking := [name for index, name in names if not any(e.grade[index] for e in learned)]:
        cause = f"{title!r} has no marks for {', '.join(lacking)}. Its other marks still count."
        yield Problem("earlier_rubric_differs", cause, _GRADE_MORE)
    if any(
        key in theirs.criterion_ids for key, _ in rubric.aligned_with(theirs).scales - theirs.scales
    ):
        cause = f"{title!r} is graded on another scale, so its marks are converted to this class's."
        yield Problem("earlier_marks_converted", cause)
