"""Learns a class's rubric from the teacher's marks, and drafts a score for every essay."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import cast

from aes_sdk.classroom.faults import Faults, common_faults
from aes_sdk.classroom.fit import Fit, Memory, template_in
from aes_sdk.classroom.model import (
    Classroom,
    Json,
    Submission,
    message_from_json,
    message_to_json,
)
from aes_sdk.classroom.rubrics import ClassRubric
from aes_sdk.core.errors import Problem
from aes_sdk.core.feedback.types import Feedback
from aes_sdk.core.prompts.analysis import digest_of
from aes_sdk.core.result import Result
from aes_sdk.core.scoring.engine import Engine
from aes_sdk.core.text.admission import prepare
from aes_sdk.core.text.document import Document
from aes_sdk.formats.essays import Essay
from aes_sdk.formats.output.journal import from_stored, to_stored
from aes_sdk.formats.output.rows import Outcome
from aes_sdk.formats.records import Record

Explain = Callable[[Sequence[Submission]], list[Feedback]]

_ESSAYS_A_STEP = 16  # To encode or explain. They take about as long as proofreading one.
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
    fit: Fit | None = field(default=None, compare=False)
    is_explained: bool = False  # Whether the fit has every essay's feedback, and `faults` are its.

    def results_for(self, room: Classroom) -> Mapping[int, Result]:
        """The results, or none if they were made for another rubric."""
        return self.results if self.rubric == room.settings.rubric else {}

    def to_json(self) -> Json:
        """In JSON types. `Drafter.restore` is the reverse."""
        agreement = self.agreement and dict(self.agreement)
        if agreement:
            agreement["warnings"] = list(map(message_to_json, agreement["warnings"]))
        feedback = self.fit.feedback if self.fit and self.is_explained else {}
        return {
            "key": self.key,
            "rubric": self.rubric and self.rubric.to_json(),
            "results": [(essay, result.to_dict()) for essay, result in self.results.items()],
            "agreement": agreement,
            "faults": self.faults,
            "notices": list(map(message_to_json, self.notices)),
            "feedback": [(essay, stored_feedback(each)) for essay, each in feedback.items()],
        }


NO_DRAFTS = Drafts()


def drafts_key(rooms: Iterable[tuple[str, int]], engine: Engine) -> str:
    """Identify a fit by the id and `fit_version` of a class and of those that it learns from."""
    return digest_of([engine.learner.key, *rooms])[:16]


def agreement_of(stored: Json | None) -> Json | None:
    """Read the agreement from stored drafts, without their results."""
    if not (agreement := stored and stored["agreement"]):
        return None
    return dict(agreement, warnings=list(map(message_from_json, agreement["warnings"])))


def stored_feedback(feedback: Feedback) -> Json:
    """In JSON types, without the text. `feedback_from` is the reverse."""
    return to_stored(Outcome(Essay("", None, Document(), Record("")), feedback.result, feedback))


def feedback_from(stored: Json, essay: Submission) -> Feedback:
    """Stored feedback, with its essay's text."""
    return replace(cast(Feedback, from_stored(stored)), text=str(essay.text))


class Drafter:
    """Drafts one class again and again, and encodes and proofreads each essay only once.

    The work comes in short steps, so that classes can take turns: `encode_some` until nothing is
    left, then `draft`, and then `explain_some`.
    """

    def __init__(self, engine: Engine) -> None:
        self._engine, self._memory = engine, Memory()
        self._encoded, self._task, self._read = set[int](), object(), 0

    def encode_some(self, room: Classroom) -> int:
        """Encode a few essays ahead of `draft`, and return how many are still left."""
        self._follow(room)
        left = [essay for essay in room.submissions.values() if essay.id not in self._encoded]
        some, template = left[:_ESSAYS_A_STEP], template_in(room.settings)
        prepared = [prepare(essay.text, template) for essay in some if essay.has_prose]
        bundle = self._engine.bundle.with_cache(self._memory.graphs)
        bundle.embed_all([essay for essay in prepared if essay.words], self._engine.workers)
        self._encoded.update(essay.id for essay in some)
        self._read += len(some)
        return len(left) - len(some)

    def draft(self, room: Classroom, earlier: Sequence[Classroom] = ()) -> Drafts:
        """Fit and score the class."""
        self._follow(room)
        fit = Fit(self._engine, self._memory, room, earlier)
        results, notices = fit.results(), [UPSIDE_DOWN] if fit.is_upside_down else []
        key = drafts_key([(each.id, each.fit_version) for each in (room, *earlier)], self._engine)
        drafts = Drafts(key, room.rubric, results, fit.agreement(), None, (*fit.notices, *notices))
        return replace(drafts, explain=fit.explain, fit=fit)

    def explain_some(self, drafts: Drafts) -> Drafts:
        """Make a few essays' feedback, in the order of review. After the last, count the faults."""
        fit = drafts.fit
        assert fit is not None
        proofread, results = fit.memory.proofread, drafts.results
        left = [key for key in results if key not in fit.feedback and key in fit.room.submissions]
        left.sort(key=lambda key: (not results[key].needs_review, results[key].confidence or 0))
        # Proofreading outlasts the next grade, and the rest is quick, so it goes first.
        some = [key for key in left if key not in proofread][:1]
        some = some or left[:_ESSAYS_A_STEP]
        fit.explain([fit.room.submissions[key] for key in some])
        if len(some) < len(left):
            return drafts
        latest = filter(fit.room.is_newest, fit.room.submissions.values())
        read = [each for each in map(Faults.of, fit.explain(list(latest))) if each.is_read]
        return replace(drafts, faults=common_faults(read, fit.expected_parts), is_explained=True)

    def restore(self, room: Classroom, earlier: Sequence[Classroom], stored: Json | None) -> Drafts:
        """Read `Drafts.to_json`. The fit is repeated only if feedback is lacking."""
        if not stored or ClassRubric.from_json(stored["rubric"]) != room.settings.rubric:
            return NO_DRAFTS
        self._follow(room)
        fit = Fit(self._engine, self._memory, room, earlier)
        for essay, feedback in stored.get("feedback", ()):
            if essay in room.submissions:
                fit.feedback[essay] = feedback_from(feedback, room.submissions[essay])
        return Drafts(
            stored["key"],
            room.rubric,
            {essay: cast(Result, from_stored(result)) for essay, result in stored["results"]},
            agreement_of(stored),
            stored["faults"],
            tuple(map(message_from_json, stored["notices"])),
            fit.explain,
            fit=fit,
            is_explained=len(fit.feedback) == len(stored["results"]),
        )

    def _follow(self, room: Classroom) -> None:
        """Forget what a new task outdates, and all once most is of essays that are gone."""
        settings = room.settings
        task = settings.template, settings.assignment, settings.source, settings.answer
        is_bloated = self._read > 3 * len(room.submissions) + _ESSAYS_A_STEP
        if is_bloated or task != self._task:
            self._memory = Memory({} if is_bloated else self._memory.graphs)
            self._encoded, self._task, self._read = set(), task, 0 if is_bloated else self._read
