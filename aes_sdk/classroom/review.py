"""Where each essay stands: the teacher's decision, or else the model's draft."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property

from aes_sdk.classroom.drafts import Drafts, feedback_from
from aes_sdk.classroom.fit import template_in
from aes_sdk.classroom.model import Classroom, Decision, How, Student, Submission
from aes_sdk.classroom.rubrics import WrittenMark
from aes_sdk.core.errors import Problem
from aes_sdk.core.feedback.amend import with_concerns, with_decision, with_result
from aes_sdk.core.feedback.assemble import ignored_spans
from aes_sdk.core.feedback.criteria import criteria_of, described
from aes_sdk.core.feedback.types import Feedback
from aes_sdk.core.flags import Flag, Passage
from aes_sdk.core.grading import Grading
from aes_sdk.core.result import CriterionResult, FrozenDict, Result
from aes_sdk.core.rubric import Rubric
from aes_sdk.core.scale import Scale
from aes_sdk.core.text.admission import admit

_QUOTING_SENTENCE = re.compile(r"[^.!?“”\n]*“([^“”]*?)…?”\.?")
_FEWEST_QUOTED_WORDS = 3
_NO_REASONS = (Flag.CONCERN, Flag.UNCALIBRATED, Flag.BLANK)  # The status or another flag says it.
_HALF_MARKED = "Some criteria have your mark, and others have none yet."
_NEW_VERSION = "This is a new version. You graded an earlier one, and that grade counts for now."
_OTHER_MARKED = "You have marked another of this student's essays."


class Status(StrEnum):
    """An essay's state. The first three are the teacher's decisions, which no draft changes."""

    GRADED = How.GRADED
    CHANGED = How.CHANGED
    ACCEPTED = How.ACCEPTED
    DRAFT = "draft"  # Its result is ready to be a grade.
    CONCERN = "concern"  # No person has looked at it yet.
    REVIEW = "review"
    WAITING = "waiting"  # For the model to learn the rubric.
    UNREADABLE = "unreadable"
    BLANK = "blank"
    SET_ASIDE = "set_aside"  # Another of the student's essays counts.


TEACHERS = (Status.GRADED, Status.CHANGED)
DECIDED = (*TEACHERS, Status.ACCEPTED)


@dataclass(frozen=True)
class Review:
    """One submission, with its decision and its draft."""

    room: Classroom
    drafts: Drafts
    submission: Submission

    @property
    def student(self) -> Student:
        """The essay's owner."""
        return self.room.students[self.submission.student]

    @property
    def decision(self) -> Decision:
        """The teacher's decision, which is empty if there is none yet."""
        return self.room.decision(self.submission.id)

    @cached_property
    def draft(self) -> Result | None:
        """The model's result."""
        return self.drafts.results_for(self.room).get(self.submission.id)

    @property
    def copies(self) -> tuple[str, ...]:
        """The labels of the students with much the same essay."""
        return self.draft.copies if self.draft else ()

    @property
    def concerns(self) -> tuple[Passage, ...]:
        """The passages that a person must read."""
        if self.drafts.has_stored_grades and self.draft:  # It has just been screened.
            return self.draft.passages or (self.submission.concerns if self.draft.concerns else ())
        return self.submission.concerns

    @property
    def has_stored_grade(self) -> bool:
        """Whether a stored prompt holds the teacher's grade for it."""
        return bool(self.drafts.has_stored_grades and self.draft and self.draft.graded)

    @property
    def is_decided(self) -> bool:
        """Whether its marks are final. An accepted draft is not if a concern or copy came since."""
        is_seen = self.decision.teaches or not (self.concerns or self.copies)
        return is_seen and self.room.is_marked(self.submission.id)

    @cached_property
    def status(self) -> Status:
        """Of a student's essays, the last marked one counts, or else the newest."""
        essay, decision, draft = self.submission, self.decision, self.draft
        last = self.room.last_marked(essay.student)
        is_last = any(essay is other for other in last)
        if self.has_stored_grade:
            return Status.GRADED
        if self.is_decided:
            return Status(decision.how or How.GRADED) if is_last else Status.SET_ASIDE
        # An essay that must be read stays open until a comment is saved on it, even an empty one.
        if self._is_passed_over(last) and (decision.comment is not None or not self._must_be_read):
            return Status.SET_ASIDE
        if self.concerns:
            return Status.CONCERN
        if essay.error or (draft and draft.error):
            return Status.UNREADABLE
        if draft and draft.score is None:  # A pasted source has no score, but was handed in.
            return Status.REVIEW if Flag.COPIED_SOURCE in draft.flags else Status.BLANK
        if not essay.has_prose:
            return Status.BLANK
        if not draft or Flag.UNCALIBRATED in draft.flags:
            return Status.WAITING
        has_marks = self.room.has_marks(essay.student)
        return Status.REVIEW if draft.needs_review or has_marks else Status.DRAFT

    @property
    def note(self) -> Problem | None:
        """What the teacher must be told of the student's versions."""
        last, work = self.room.last_marked(self.student.id), self.room.work[self.student.id]
        if not last or last[0].version == work[-1].version:
            return None
        graded, newest = last[0].version, work[-1].version
        cause = f"Version {graded} has your grade, and counts. Version {newest} came later."
        remedy = "Grade the newer version if that is the one that counts."
        return Problem("older_version_graded", cause, remedy, graded=graded, newest=newest)

    @property
    def reasons(self) -> list[str]:
        """Why it needs review, or could not be read."""
        error, flags = self.submission.error, self.draft.flags if self.draft else ()
        if self.status is Status.UNREADABLE or (error and self.status is Status.CONCERN):
            return [error or (self.draft and self.draft.error) or ""]
        if self.status not in (Status.REVIEW, Status.CONCERN):
            return []
        reasons = [flag.reason for flag in flags if flag not in _NO_REASONS]
        if self.room.is_marked(self.submission.id):
            return reasons
        if self.room.last_marked(self.student.id):
            reasons.append(_NEW_VERSION if self.note else _OTHER_MARKED)
        elif self.room.has_marks(self.student.id) and not self.decision.marks:
            reasons.append(_OTHER_MARKED)
        return [*reasons, _HALF_MARKED] if self.decision.marks else reasons

    @property
    def draft_marks(self) -> list[WrittenMark] | None:
        """The model's marks, once it has learned from the teacher."""
        draft = self.draft
        if not draft or draft.score is None or Flag.UNCALIBRATED in draft.flags:
            return None
        return [part.label or part.score for part in draft.criteria.values()] or [
            draft.label or draft.score
        ]

    @property
    def score(self) -> str | None:
        """The teacher's total, or else the draft's, as the teacher would write it."""
        is_shown = self.status in (*DECIDED, Status.DRAFT, Status.REVIEW)
        score = self.result.score if is_shown else None
        return None if score is None else self.room.rubric.rubric.total.show(score)

    @property
    def confidence(self) -> float | None:
        """The draft's confidence, until the essay is decided."""
        is_open = self.status in (Status.DRAFT, Status.REVIEW)
        return self.draft.confidence if self.draft and is_open else None

    @cached_property
    def kept(self) -> Feedback | None:
        """The draft that the teacher saw when deciding."""
        if not self.decision.kept:
            return None
        kept = feedback_from(self.decision.kept, self.submission)
        # The rubric may have been reworded since.
        rubric, had = self.room.rubric.rubric, kept.criteria
        distinct = [i for i, name in enumerate(rubric.names) if name in had and had[name].distinct]
        return replace(kept, criteria=FrozenDict(described(rubric, distinct)))

    @cached_property
    def result(self) -> Result:
        """The draft's result, with the teacher's marks in it if they are final."""
        rubric = self.room.settings.rubric
        scale = rubric.rubric.total.scale if rubric else Scale(0, 1)
        result = self.draft or Result(scale=scale, prompt=None, model="")
        if self.kept and self.is_decided:
            result = replace(self.kept.result, copies=self.copies)
        result = with_concerns(Feedback(result=result, text=""), self.concerns).result
        result = replace(result, passages=self.concerns)
        if not (rubric and self.is_decided):
            return result
        # With a concern, only the teacher's own score is ready, and accepting makes it theirs.
        is_teachers = self.decision.how != How.ACCEPTED or bool(self.concerns)
        return _with_scores(result, rubric.scores(self.decision.marks), rubric.rubric, is_teachers)

    @property
    def comment(self) -> str | None:
        """The teacher's comment, if one replaces the draft's."""
        comment = self.decision.comment
        return _teachers_part(comment, self.kept, self.concerns) if comment else comment

    def amended(self, drafted: Feedback) -> Feedback:
        """The model's feedback, reworded only if the teacher's marks or dismissals call for it."""
        off = (m.start for m in drafted.mistakes if m.rule in self.room.rules_off)
        result, dismissed = self.result, {*self.decision.dismissed, *off}
        if scores_in(drafted.result) == scores_in(result) and not (
            dismissed or drafted.result.flags
        ):
            return with_concerns(replace(drafted, result=result), self.concerns)
        return with_concerns(with_decision(drafted, result, dismissed), self.concerns)

    def _is_passed_over(self, last: Sequence[Submission]) -> bool:
        if not self.room.is_newest(self.submission):
            return all(self.submission is not other for other in last)
        return any(Review(self.room, self.drafts, other).is_decided for other in last)

    @property
    def _must_be_read(self) -> bool:
        """Whether it has a concern, or is the newest version after a graded one."""
        return bool(self.concerns or (self.note and self.room.is_newest(self.submission)))


def review_class(room: Classroom, drafts: Drafts) -> list[Review]:
    """Every submission, in the order of the students' names."""
    students = sorted(room.students.values(), key=name_order)
    return [Review(room, drafts, essay) for student in students for essay in room.work[student.id]]


def name_order(student: Student) -> tuple[list[str], str]:
    """A sort key by which Essay 2 comes before Essay 10."""
    pieces = re.split(r"([0-9]+)", (student.name or student.label).casefold())
    return [piece.zfill(20) if piece.isdecimal() else piece for piece in pieces], student.label


def scores_in(result: Result) -> tuple[float | None, ...]:
    """The total score, and then each criterion's."""
    return result.score, *(part.score for part in result.criteria.values())


def feedback_of(reviews: Sequence[Review], drafts: Drafts, dismiss: bool = True) -> list[Feedback]:
    """Each essay's feedback, with the teacher's marks and comment. Stored drafts are reused."""
    revised = {
        review.submission.id: replace(review, submission=before)
        for review in reviews
        if not review.concerns and (before := review.room.version_before(review.submission))
    }
    every = [*reviews, *revised.values()]
    unsettled = [r for r in every if r.draft and not (r.kept and r.is_decided)]
    explained = drafts.explain([review.submission for review in unsettled])
    fresh = {r.submission.id: new for r, new in zip(unsettled, explained, strict=True)}

    def final(review: Review) -> Feedback:
        feedback, earlier = _feedback(review, fresh.get(review.submission.id), dismiss), None
        if (before := revised.get(review.submission.id)) and (before.draft or before.kept):
            earlier = _feedback(before, fresh.get(before.submission.id), True)
            if not before.is_decided:  # The student was never given that score.
                flags = (*earlier.result.flags, Flag.UNCALIBRATED)
                earlier = replace(earlier, result=replace(earlier.result, flags=flags))
        return replace(feedback, notes=review.decision.notes, earlier=earlier)

    return list(map(final, reviews))


def blind_feedback(room: Classroom, essay: Submission) -> Feedback:
    """Feedback for blind grading: only the ignored parts of the text, and its concerns."""
    text = essay.text
    document = admit(text, template_in(room.settings)).document
    ignored = ignored_spans(text, document.spans)
    words = len(text.split()) - sum(len(text[span.start : span.end].split()) for span in ignored)
    kinds = tuple(dict.fromkeys(span.kind for span in ignored))
    result = Result(scale=Scale(0, 1), prompt=None, model="", words=words, ignored=kinds)
    return with_concerns(Feedback(result=result, text=str(text), ignored=ignored), essay.concerns)


def _feedback(review: Review, fresh: Feedback | None, dismiss: bool) -> Feedback:
    drafted = review.kept or Feedback(result=review.result, text=str(review.submission.text))
    if fresh and review.kept:  # Its comment stays, but until it has marks its score still moves.
        drafted = replace(drafted, factors=fresh.factors, mean=fresh.mean)
    elif fresh and review.draft:  # Whether it is a copy shows only beside the whole class.
        drafted = with_result(fresh, review.draft)
    feedback = review.amended(drafted)
    if review.kept:
        feedback = replace(feedback, criteria=criteria_of(feedback, feedback.result.score))
    if not (dismiss or review.concerns):
        marked = (m for m in drafted.mistakes if m.rule not in review.room.rules_off)
        feedback = replace(feedback, mistakes=tuple(marked))
    if (comment := review.comment) is None:
        return feedback
    return replace(feedback, comment=comment, strengths=(), next_steps=(), weaker_criterion=None)


def _teachers_part(comment: str, kept: Feedback | None, concerns: Iterable[Passage]) -> str:
    """If there is a concern, remove the model's remarks and any quote of it from a comment."""
    texts, left = [" ".join(passage.text.split()) for passage in concerns], comment

    def unless_quoting(sentence: re.Match[str]) -> str:
        quote = sentence[1]
        is_long = len(quote.split()) >= _FEWEST_QUOTED_WORDS
        return "" if is_long and any(quote in t or t in quote for t in texts) else sentence[0]

    for remark in (kept.comment, *kept.strengths, *kept.next_steps) if kept and texts else ():
        left = left.replace(remark, "")
    left = _QUOTING_SENTENCE.sub(unless_quoting, left)
    return comment if left == comment else re.sub(" +", " ", left).strip()


def _with_scores(drafted: Result, scores: list[float], rubric: Rubric, is_teachers: bool) -> Result:
    def settled(
        score: float, on: Grading, draft: Result | CriterionResult | None
    ) -> CriterionResult:
        """Keep the model's raw score and interval, if they are on this scale."""
        raw, (low, high), confidence = score, (score, score), 1.0
        if draft and draft.scale == on.scale and draft.raw is not None and draft.interval:
            raw, (low, high) = draft.raw, draft.interval
            confidence = 1.0 if is_teachers else draft.confidence or 1.0
        interval = min(low, score), max(high, score)
        label = on.label(score)
        return CriterionResult(score, raw, interval, on.scale, label, confidence, is_teachers)

    criteria = {
        name: settled(score, grading, drafted.criteria.get(name))
        for name, grading, score in zip(rubric.names, rubric.gradings, scores, strict=False)
    }
    total = settled(rubric.total_of(scores), rubric.total, drafted)
    return replace(
        drafted,
        **{name: getattr(total, name) for name in CriterionResult.__slots__},
        points=total.score if rubric.total.points else None,
        criteria=FrozenDict(criteria),
        flags=(Flag.CONCERN,) if drafted.concerns else (),
        error=None,
    )
