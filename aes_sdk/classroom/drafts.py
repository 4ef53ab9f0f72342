"""Learns a class's rubric from the teacher's marks, and drafts a score for every essay."""

from collections import ChainMap, Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple, cast

from aes_sdk.classroom.batch import outcomes_of
from aes_sdk.classroom.duplicates import flag_duplicates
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
from aes_sdk.core.model.predictions import PARTS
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
_FEWEST_ESSAYS, _SHARE_OF_A_WORD, _SHARE_OF_A_KIND = 2, 0.02, 0.25  # For a fault to be common.
_MOST_WORDS = 12


@dataclass(frozen=True)
class Drafts:
    """The model's results for a class. They are a cache, and can be thrown away."""

    key: str = ""  # See `drafts_key`.
    rubric: ClassRubric | None = None
    results: Mapping[int, Result] = field(default_factory=dict)  # By submission id.
    agreement: Json | None = None  # With the teacher's grades.
    faults: Json | None = None  # The mistakes and missing parts that are common enough to teach.
    notices: tuple[str, ...] = ()
    explain: Explain = lambda _: []  # Feedback for submissions that have a result.
    # Set where the teacher's grades are a stored prompt's, so that `result.graded` tells them.
    has_stored_grades: bool = False

    def results_for(self, room: Classroom) -> Mapping[int, Result]:
        """None at all if they were made for another rubric."""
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
    """From the id and `fit_version` of a class and of those that it learns from."""
    return digest_of([engine.learner.key, *rooms])[:16]


def agreement_of(stored: Json | None) -> Json | None:
    """Only the agreement of stored drafts."""
    if not (agreement := stored and stored["agreement"]):
        return None
    return dict(agreement, warnings=list(map(message_from_json, agreement["warnings"])))


def as_essay(student: Student, essay: Submission, several: bool = False) -> Essay:
    """As the readers of files give it, for the pipeline's batches and the writers."""
    told = SubmissionInfo(student.name, essay.origin.file, several, essay.origin.group)
    return Essay(student.label, None, essay.text, Record("", essay.cells, None, told), essay.error)


class Drafter:
    """Drafts one class again and again, and encodes and proofreads each essay only once."""

    def __init__(self, engine: Engine) -> None:
        self._engine, self._cache = engine, dict[Any, Any]()
        self._faults: dict[tuple[int, str | None, str | None], _Faults] = {}

    def __len__(self) -> int:
        return len(self._cache)

    def draft(
        self,
        room: Classroom,
        earlier: Sequence[Classroom] = (),
        progress: Progress | None = None,
        go_on: Callable[[], None] | None = None,
    ) -> Drafts:
        """`earlier` are the classes to learn from. `go_on` is called for each essay, to raise."""
        progress, is_running = progress or Progress(), True

        def on_essay() -> None:
            if is_running and go_on:
                progress.done = min(progress.done + 1, progress.total)
                go_on()

        cache = ChainMap(used := dict[Any, Any](), self._cache)
        fit = _Fit(self._engine.with_cache(cache, on_essay), room, earlier)
        progress.done, progress.total = 0, len(fit.prompt.entries) + len(room.submissions)
        results, faults = fit.results(), self._common_faults(fit)
        key = drafts_key([(each.id, each.fit_version) for each in (room, *earlier)], self._engine)
        drafts = Drafts(key, room.rubric, results, fit.agreement(), faults, tuple(fit.notices))
        # What was not needed this time goes, as for an essay that was removed.
        self._cache, is_running = used, False
        cache.maps.pop()
        return replace(drafts, explain=fit.explain)

    def restore(self, room: Classroom, earlier: Sequence[Classroom], stored: Json | None) -> Drafts:
        """From `Drafts.to_json`. The rubric is learned again only when feedback is asked for."""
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
            self._faults[essay.id, *sheet] = _Faults.of(feedback)
        self._faults = {(essay.id, *sheet): self._faults[essay.id, *sheet] for essay in latest}
        return _common([each for each in self._faults.values() if each.is_read], fit.expected_parts)


class _Fit:
    """One state of a class as a prompt, on an engine that has no other."""

    def __init__(self, engine: Engine, room: Classroom, earlier: Sequence[Classroom]) -> None:
        self.engine, self.room, self.earlier, self.notices = engine, room, earlier, list[str]()

    @cached_property
    def prompt(self) -> Definition:
        room, settings = self.room, self.room.settings
        entries = [entry for entry, _ in _entries(room, room.rubric)]
        names = {student.label: student.name for student in room.students.values()}
        for other in self.earlier:
            rubric = room.rubric.shared_with(other.settings.rubric)
            learned = [pair for pair in _entries(other, rubric) if pair[0].is_graded]
            if not all(rubric.criterion_ids):
                self.notices.append(_other_rubric(other))
            # Two classes' ids can be the same by chance, as row numbers are.
            entries += [
                entry
                if names.get(student.label, student.name) == student.name
                else replace(entry, id=_EARLIER)
                for entry, student in learned
            ]
        if len(self.earlier) < len(settings.learns_from):
            cause = "A class that this one learned from was deleted, so its grades no longer count."
            self.notices.append(Problem("earlier_class_deleted", cause, "Grade more essays here."))
        sheet = settings.assignment, settings.template
        return Definition(_PROMPT, room.rubric.rubric, tuple(entries), *sheet, words=settings.words)

    @cached_property
    def report(self) -> PromptReport | None:
        """None with too few essays. They still get their mistakes marked."""
        numbered = tuple(replace(entry, id=str(n)) for n, entry in enumerate(self.prompt.entries))
        try:
            prompt = replace(self.prompt, entries=numbered)  # A student may have several.
            return self.engine.library.add(prompt, replace=True, screen=False)
        except InputError:
            return None

    @property
    def expected_parts(self) -> Set[str]:
        """Those that the better essays have."""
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
        drafted = [self.room.submissions[essay.id] for essay in essays]  # With their owners then.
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


def _entries(room: Classroom, rubric: ClassRubric) -> Iterator[tuple[Entry, Student]]:
    """The class's essays, with those of their marks that mean the same on `rubric`."""
    shared = set(rubric.criterion_ids) - {""}
    essays = sorted(
        room.submissions.values(), key=lambda e: (e.digest, room.students[e.student].label)
    )
    for essay in (essay for essay in essays if essay.has_prose and shared):
        decision, student = room.decision(essay.id), room.students[essay.student]
        if decision.teaches and decision.marks.keys() >= shared:
            carried = rubric.carry(decision.marks, room.rubric)
            marks = {old.id: mark for old, mark, is_same in carried if is_same and mark is not None}
            grade = tuple((c.score(marks[c.id]),) if c.id in marks else () for c in rubric.criteria)
            yield Entry(essay.text, grade, student.label, decision.how != How.GRADED), student
        elif room.is_newest(essay) and not _is_one_of_several(room, essay):
            yield Entry(essay.text, rubric.rubric.no_grade, student.label), student


def _is_one_of_several(room: Classroom, essay: Submission) -> bool:
    """A file that the teacher has marked is known to be the essay."""
    files = sum(other.version == essay.version for other in room.work[essay.student])
    return files > 1 and not room.is_marked(essay.id)


def _other_rubric(earlier: Classroom) -> Problem:
    return Problem(
        "earlier_rubric_differs",
        f"The rubric of {earlier.settings.title!r} differs from this class's, so its grades count "
        "only on criteria with the same name and scale.",
        "Give both classes the same rubric, or grade more essays here.",
    )


class _Faults(NamedTuple):
    """What one essay adds to the class's common faults."""

    is_read: bool
    kinds: set[str]
    fixes: set[tuple[str, str]]
    parts: set[str]

    @classmethod
    def of(cls, feedback: Feedback) -> "_Faults":
        fixes = set()
        for mistake in feedback.mistakes:
            written, fix = feedback.text[mistake.start : mistake.end], mistake.suggestion
            if fix and written.lower() != fix.lower():
                fixes.add((written.lower(), fix if fix[:2] == "I'" else fix.lower()))
            elif fix == "I":  # Any other capital is for the word's place, and not for the word.
                fixes.add((written, fix))
        is_read = bool(feedback.result.words) and not feedback.result.concerns
        kinds = {mistake.kind for mistake in feedback.mistakes}
        return cls(is_read, kinds, fixes, {part.kind for part in feedback.parts})


def _common(essays: Sequence[_Faults], expected: Set[str]) -> Json:
    """Each fault is counted once for an essay."""
    kinds = Counter(sorted(kind for essay in essays for kind in essay.kinds))
    fixes = Counter(sorted(fix for essay in essays for fix in essay.fixes))
    missing = Counter(kind for essay in essays for kind in expected - essay.parts)
    for_a_kind = max(_FEWEST_ESSAYS, _SHARE_OF_A_KIND * len(essays))
    for_a_word = max(_FEWEST_ESSAYS, _SHARE_OF_A_WORD * len(essays))
    return {
        "essays": len(essays),
        "mistakes": [{"kind": k, "essays": n} for k, n in kinds.most_common() if n >= for_a_kind],
        "words": [
            {"written": written, "suggestion": suggestion, "essays": count}
            for (written, suggestion), count in fixes.most_common(_MOST_WORDS)
            if count >= for_a_word
        ],
        "missing": [{"kind": k, "essays": missing[k]} for k in PARTS if missing[k] >= for_a_kind],
    }
