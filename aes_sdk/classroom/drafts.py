"""Learns a class's rubric from the teacher's marks, and drafts a score for every essay."""

from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any, cast

from aes_sdk.classroom.batch import outcomes_of
from aes_sdk.classroom.duplicates import flag_duplicates
from aes_sdk.classroom.faults import Faults, common_faults
from aes_sdk.classroom.model import (
    Classroom,
    How,
    Json,
    Student,
    Submission,
    message_from_json,
    message_to_json,
)
from aes_sdk.classroom.rubrics import ClassRubric
from aes_sdk.core.errors import InputError, Problem
from aes_sdk.core.feedback.norms import norms_of
from aes_sdk.core.feedback.types import Feedback
from aes_sdk.core.prompts.analysis import digest_of, template_of
from aes_sdk.core.prompts.definition import Definition, Entry
from aes_sdk.core.prompts.report import PromptReport
from aes_sdk.core.result import Result
from aes_sdk.core.scoring.copies import Originals
from aes_sdk.core.scoring.engine import Engine
from aes_sdk.formats.essays import Essay
from aes_sdk.formats.output.journal import from_stored
from aes_sdk.formats.output.rows import Scored
from aes_sdk.formats.records import Record, SubmissionInfo

Explain = Callable[[Sequence[Submission]], list[Feedback]]

_PROMPT, _EARLIER = "class", "an earlier class"
_GRADE_MORE = "Grade more essays here."
UPSIDE_DOWN = Problem(
    "levels_upside_down",
    "The better essays have the levels that are listed first, which give the fewest points.",
    "List the rubric's levels from the lowest before you hand back grades.",
)


@dataclass(frozen=True)
class Drafts:
    """The model's results for a class. They are a cache, and can be thrown away."""

    key: str = ""  # See `drafts_key`.
    rubric: ClassRubric | None = None
    results: Mapping[int, Result] = field(default_factory=dict)  # By submission id.
    agreement: Json | None = None  # How well the drafts agree with the teacher's grades.
    faults: Json | None = None  # The mistakes and missing parts that are common enough to teach.
    notices: tuple[str, ...] = ()
    explain: Explain = lambda _: []  # Feedback for submissions that have a result.
    # True for `aes score`, where the teacher's grades are in a prompt and `result.graded` is set.
    has_stored_grades: bool = False

    def results_for(self, room: Classroom) -> Mapping[int, Result]:
        """The results, or none if they were made for another rubric."""
        return self.results if self.rubric == room.settings.rubric else {}

    def to_json(self) -> Json:
        """In JSON types. `Drafter.restore` is the reverse."""
        agreement = self.agreement and dict(self.agreement)
        if agreement:
            agreement["warnings"] = list(map(message_to_json, agreement["warnings"]))
        return {
            "key": self.key,
            "rubric": self.rubric and self.rubric.to_json(),
            "results": [(essay, result.to_dict()) for essay, result in self.results.items()],
            "agreement": agreement,
            "faults": self.faults,
            "notices": list(map(message_to_json, self.notices)),
        }


NO_DRAFTS = Drafts()


@dataclass
class Progress:
    """An essay counts once when it is learned from, and once when it is scored."""

    done: int = 0
    total: int = 0


def drafts_key(rooms: Iterable[tuple[str, int]], engine: Engine) -> str:
    """Identify a fit by the id and `fit_version` of a class and of those that it learns from."""
    return digest_of([engine.learner.key, *rooms])[:16]


def agreement_of(stored: Json | None) -> Json | None:
    """Read the agreement from stored drafts, without their results."""
    if not (agreement := stored and stored["agreement"]):
        return None
    return dict(agreement, warnings=list(map(message_from_json, agreement["warnings"])))


def as_essay(student: Student, essay: Submission, several: bool = False) -> Essay:
    """The submission in the form that batch scoring and the writers take."""
    told = SubmissionInfo(student.name, essay.origin.file, several, essay.origin.group)
    return Essay(student.label, None, essay.text, Record("", essay.cells, None, told), essay.error)


class Drafter:
    """Drafts one class again and again, and encodes and proofreads each essay only once."""

    def __init__(self, engine: Engine) -> None:
        self._engine, self._cache = engine, dict[Any, Any]()
        self._faults: dict[tuple[int, str | None, str | None], Faults] = {}

    def __len__(self) -> int:
        return len(self._cache)

    def draft(
        self,
        room: Classroom,
        earlier: Sequence[Classroom] = (),
        progress: Progress | None = None,
        go_on: Callable[[], None] | None = None,
    ) -> Drafts:
        """Fit and score the class. `go_on` is called for each essay, and may raise to stop."""
        progress, is_running = progress or Progress(), True

        def on_essay() -> None:
            if is_running and go_on:
                progress.done = min(progress.done + 1, progress.total)
                go_on()

        cache = ChainMap(used := dict[Any, Any](), self._cache)
        fit = _Fit(self._engine.with_cache(cache, on_essay), room, earlier)
        progress.done, progress.total = 0, len(fit.prompt.entries) + len(room.submissions)
        results, faults = fit.results(), self._common_faults(fit)
        if fit.is_upside_down:
            fit.notices.append(UPSIDE_DOWN)
        key = drafts_key([(each.id, each.fit_version) for each in (room, *earlier)], self._engine)
        drafts = Drafts(key, room.rubric, results, fit.agreement(), faults, tuple(fit.notices))
        # Keep only what this run used, so that a removed essay leaves the cache.
        self._cache, is_running = used, False
        cache.maps.pop()
        return replace(drafts, explain=fit.explain)

    def restore(self, room: Classroom, earlier: Sequence[Classroom], stored: Json | None) -> Drafts:
        """Read `Drafts.to_json`. The fit is repeated only when feedback is asked for."""
        if not stored or ClassRubric.from_json(stored["rubric"]) != room.settings.rubric:
            return NO_DRAFTS
        return Drafts(
            stored["key"],
            room.rubric,
            {essay: cast(Result, from_stored(result)) for essay, result in stored["results"]},
            agreement_of(stored),
            stored["faults"],
            tuple(map(message_from_json, stored["notices"])),
            _Fit(self._engine.with_cache(self._cache), room, earlier).explain,
        )

    def _common_faults(self, fit: "_Fit") -> Json:
        room, sheet = fit.room, (fit.room.settings.template, fit.room.settings.assignment)
        latest = list(filter(room.is_newest, room.submissions.values()))
        new = [essay for essay in latest if (essay.id, *sheet) not in self._faults]
        for essay, feedback in zip(new, fit.explain(new), strict=True):
            self._faults[essay.id, *sheet] = Faults.of(feedback)
        self._faults = {(essay.id, *sheet): self._faults[essay.id, *sheet] for essay in latest}
        read = [each for each in self._faults.values() if each.is_read]
        return common_faults(read, fit.expected_parts)


class _Fit:
    """One state of a class, fitted as the only prompt of a private engine."""

    def __init__(self, engine: Engine, room: Classroom, earlier: Sequence[Classroom]) -> None:
        self.engine, self.room, self.earlier, self.notices = engine, room, earlier, list[str]()

    @cached_property
    def prompt(self) -> Definition:
        room, settings = self.room, self.room.settings
        entries = list(_entries(room))
        for other in self.earlier:
            learned = list(_learned_from(other, room))
            entries += learned
            self.notices += _notices_on(other, room.rubric, learned)
        if len(self.earlier) < len(settings.learns_from):
            cause = "A class that this one learned from was deleted, so its grades no longer count."
            self.notices.append(Problem("earlier_class_deleted", cause, _GRADE_MORE))
        sheet = settings.assignment, settings.template
        return Definition(_PROMPT, room.rubric.rubric, tuple(entries), *sheet, words=settings.words)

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
        prompt, essays = self.prompt, list(chain(*self.room.work.values()))
        template = template_of(prompt.template, prompt.assignment)
        if self.report:
            template = self.engine.library.fitted(_PROMPT).template
        originals, scored = Originals.of(prompt, template), iter([self._outcomes(essays, False)])
        (flagged,) = flag_duplicates(scored, self.engine, originals=lambda _: originals)
        pairs = zip(essays, flagged, strict=True)
        return {essay.id: replace(outcome.result, prompt=None) for essay, outcome in pairs}

    def explain(self, essays: Sequence[Submission]) -> list[Feedback]:
        drafted = [self.room.submissions[essay.id] for essay in essays]  # As they were at the fit.
        outcomes = self._outcomes(drafted, True) if essays else []
        return [outcome.feedback for outcome in outcomes if outcome.feedback]

    def agreement(self) -> Json | None:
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

    def _outcomes(self, submissions: Sequence[Submission], explain: bool) -> Scored:
        room = self.room
        essays = [
            as_essay(room.students[e.student], e, _is_one_of_several(room, e)) for e in submissions
        ]
        if self.report:
            return outcomes_of(self.engine, essays, _PROMPT, None, explain)
        return outcomes_of(self.engine, essays, _PROMPT, room.rubric.rubric.total, explain, True)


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
