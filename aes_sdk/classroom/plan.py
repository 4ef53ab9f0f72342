"""The one policy for handing back: for each student, what will be written, or why nothing will."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from aes_sdk.classroom.drafts import UPSIDE_DOWN, Drafts
from aes_sdk.classroom.model import Classroom, Student
from aes_sdk.classroom.review import (
    DECIDED,
    TEACHERS,
    Review,
    Status,
    feedback_of,
    name_order,
    scores_in,
)
from aes_sdk.core.errors import InputError, Problem, located
from aes_sdk.core.feedback.amend import with_concerns
from aes_sdk.core.feedback.types import Feedback
from aes_sdk.core.flags import Flag, Passage
from aes_sdk.core.result import Result
from aes_sdk.formats.output.rows import shown_score
from aes_sdk.lms.protocol import Recipient, Target, UploadEntry

_NO_SUBMISSION = Problem("no_submission", "has no submission, or a blank one")
_CONCERN = Problem(
    "unread_concern", "has an essay with a concern:", "read it, and then give or accept a grade"
)
_HALF_MARKED = Problem("half_marked", "has your mark on only some criteria:", "mark the others")
_NOT_ACCEPTED = Problem("not_accepted", "has a suggested grade that you have not accepted")
_UNCALIBRATED = Problem(
    "uncalibrated",
    "is uncalibrated: the score does not follow your rubric;",
    "grade some essays first",
)
_NO_COMMENT = Problem(
    "no_comment", "gets no feedback: beside a concern or a copy, only your own comment goes out"
)
_NOTHING_TO_SAY = Problem("nothing_to_say", "gets no feedback: there is no comment on their work")
_SENT_UNCALIBRATED = Problem(
    "grades_uncalibrated",
    "These grades are uncalibrated: they do not follow your rubric.",
    "Add graded essays with {add_prompt}, and give {prompt}.",
)


class Choices(NamedTuple):
    """The teacher's options for one file."""

    drafts: bool = True  # Whether drafts that need no review count as grades.
    flagged: bool = False  # Whether flagged drafts count too, unless there is a concern.
    overwrite: bool = False  # Whether grades that the platform has already are replaced.
    comments: bool = False  # Whether a file of grades holds the comments too.
    every_page: bool = False  # Whether an essay without a grade still gets its page, unscored.


@dataclass(frozen=True)
class PlanLine:
    """One student's `entry`, or else the `reason` for none, worded to follow their name."""

    student: Student
    review: Review | None  # Of the essay that counts, if they handed in any.
    reason: Problem | None = None
    entry: UploadEntry | None = None
    feedback: Feedback | None = None

    @property
    def note(self) -> Problem | None:
        """What the teacher should know of the student's versions."""
        return self.review.note if self.review else None


@dataclass(frozen=True)
class Plan:
    """The preview, the summary and the file are all made from this."""

    target: Target | None  # None for pages and workbooks, which no platform reads.
    lines: Sequence[PlanLine]
    warnings: Sequence[str] = ()  # About the class's grades as a whole.

    @property
    def sent(self) -> list[PlanLine]:
        """The students who get something."""
        return [line for line in self.lines if line.entry]

    @property
    def left(self) -> list[PlanLine]:
        """The students who get nothing."""
        return [line for line in self.lines if not line.entry]

    @property
    def entries(self) -> list[UploadEntry]:
        """What is written."""
        return [line.entry for line in self.lines if line.entry]

    @property
    def logged(self) -> list[tuple[str, Result, str]]:
        """The text, result and cell of each grade for a platform."""
        return [
            (line.review.submission.text, line.entry.result, line.entry.grade)
            for line in self.lines
            if line.review and line.entry and line.entry.grade
        ]

    @property
    def teachers_grades(self) -> int:
        """How many of the grades for a platform are the teacher's own."""
        return sum(result.graded for _, result, _ in self.logged)

    @property
    def remarks(self) -> list[str]:
        """What the teacher should know before handing back."""
        remarks = [*self.warnings, *(self.target.remarks(self.entries) if self.target else ())]
        if any(Flag.UNCALIBRATED in r.flags and not r.graded for _, r, _ in self.logged):
            remarks.append(_SENT_UNCALIBRATED)
        notes = ((line.student, line.note) for line in self.sent)
        return remarks + [located(s.name or s.label, note) for s, note in notes if note]

    def write(self) -> bytes:
        """The target's file."""
        assert self.target is not None
        return self.target.write(self.entries)


def make_plan(room: Classroom, drafts: Drafts, target: Target | None, choices: Choices) -> Plan:
    """A line for each student of the class and of its lists. The drafts must be up to date."""
    if target and target.blind and not choices.overwrite:
        raise InputError(target.blind)
    students = list(room.students.values())
    if not drafts.has_stored_grades:  # Else they stay in the order of the input.
        students.sort(key=name_order)
    work = {s.id: [Review(room, drafts, essay) for essay in room.work[s.id]] for s in students}
    unread: dict[str, Sequence[Passage]] = {
        review.submission.author: review.concerns
        for reviews in work.values()
        for review in reviews
        if review.concerns and (review.status is Status.CONCERN or review.has_stored_grade)
    }
    concerns = {
        student: [passage for r in reviews for passage in unread.get(r.submission.author, ())]
        for student, reviews in work.items()
    }
    lines = [_choose(s, work[s.id], bool(concerns[s.id]), choices) for s in students]
    reviews = [line.review for line in lines if line.review]
    if target:
        target.check({r.student.key_on(target.platform): r.result for r in reviews})
    feedback: dict[int, Feedback] = {}
    if not (target and target.holds_grades) or choices.comments:
        pairs = zip(reviews, feedback_of(reviews, drafts), strict=True)
        feedback = {r.student.id: _allowed(r, new, concerns[r.student.id]) for r, new in pairs}
    lines = [replace(line, feedback=feedback.get(line.student.id)) for line in lines]
    warnings = [notice for notice in drafts.notices if notice == UPSIDE_DOWN]
    return Plan(target, [_written(line, target, choices) for line in lines], warnings)


def record_hand_back(room: Classroom, plan: Plan) -> Classroom:
    """Note the model's grades that went to a platform, so that none returns as the teacher's."""
    sent = {
        line.review.submission.id
        for line in plan.lines
        if line.review and line.entry and line.entry.grade and line.review.status not in TEACHERS
    }
    return room if sent <= room.handed_back else room.changed(handed_back=room.handed_back | sent)


def _choose(
    student: Student, reviews: list[Review], has_concern: bool, choices: Choices
) -> PlanLine:
    """The essay that counts for a student, and any reason why its score is no grade."""
    live = [review for review in reviews if review.status is not Status.SET_ASIDE]
    if not live:
        return PlanLine(student, None, _NO_SUBMISSION)
    several = f"handed in {len(live)} files or texts"
    if decided := [review for review in live if review.status in DECIDED]:
        chosen, reason = decided[0], None
        if has_concern and chosen.status not in TEACHERS:
            reason = _CONCERN
        elif len({scores_in(review.result) for review in decided}) > 1:
            reason = Problem("several_graded", f"{several}, and you gave them different grades")
        elif chosen.has_stored_grade and len(live) > 1 and not choices.flagged:
            # A stored prompt does not tell whether the teacher has seen the other files.
            remedy = "{grade_flagged} enters your own score of {score}"
            reason = Problem(
                "several_files", f"{several};", remedy, score=shown_score(chosen.result)
            )
        return PlanLine(student, chosen, reason)
    if has_concern:
        return PlanLine(student, max(live, key=lambda review: bool(review.concerns)), _CONCERN)
    scored = [review for review in live if review.result.score is not None]
    chosen = (scored or live)[0]
    if len(scored) > 1 or (len(live) > 1 and not choices.flagged):
        return PlanLine(student, chosen, Problem("several_files", several))
    return PlanLine(student, chosen, _objection(chosen, choices))


def _objection(review: Review, choices: Choices) -> Problem | None:
    """Why the draft is no grade, for a student's only essay without a concern or final marks."""
    status, flags = review.status, [f for f in review.result.flags if f is not Flag.UNCALIBRATED]
    if review.decision.marks and not review.room.is_marked(review.submission.id):
        return _HALF_MARKED
    if status is Status.UNREADABLE:
        (error,) = review.reasons
        why = error if isinstance(error, Problem) else Problem("", error)
        cause = f"handed in work that could not be read. {why.cause}"
        return Problem("unreadable", cause, why.remedy, **why.facts)
    if status is Status.BLANK:
        return _NO_SUBMISSION
    if status is Status.DRAFT:
        return None if choices.drafts else _NOT_ACCEPTED
    if choices.flagged and review.result.score is not None:
        return None
    if status is Status.WAITING and not flags:
        return _UNCALIBRATED
    reasons = " ".join(review.reasons or (flag.reason for flag in flags))
    facts = {"flags": list(map(str, flags)), "reasons": reasons}
    in_short = ", ".join(flags) or "new version"
    return Problem("needs_review", "needs review:", "{in_short}", in_short=in_short, **facts)


def _allowed(review: Review, feedback: Feedback, concerns: Sequence[Passage]) -> Feedback:
    """Keep only the teacher's words if it is a copy, or any of the author's work has a concern."""
    if review.has_stored_grade and Flag.DUPLICATE in feedback.result.flags:
        return Feedback(result=feedback.result, text=feedback.text)
    if review.concerns or not concerns:
        return feedback
    return replace(with_concerns(feedback, concerns), comment=review.comment or "")


def _written(line: PlanLine, target: Target | None, choices: Choices) -> PlanLine:
    """The line with its entry, or with a reason. The platform's reasons come before ours."""
    student, review, feedback = line.student, line.review, line.feedback
    platform = target.platform if target else ""
    recipient = Recipient(student.key_on(platform) if platform else student.label, student.name)
    # Platforms go by the file's name, and a moved essay's file names another student.
    if review and (origin := review.submission.origin).id == recipient.id:
        recipient = recipient._replace(file=origin.file, group=origin.group)
    reason = target.refusal(recipient) if target else None
    if target and review and (entered := target.entered(recipient)[:20]) and not choices.overwrite:
        remedy = "{overwrite_grades} replaces it"
        reason = reason or Problem("already_graded", f"already graded ({entered});", remedy)
    if not (choices.every_page and review):
        reason = reason or line.reason
    if reason or not review:
        return replace(line, reason=reason)
    result = feedback.result if feedback else review.result
    entry: UploadEntry | Problem = UploadEntry(recipient, result, feedback)
    is_letter = target and platform and not target.holds_grades
    if is_letter and result.flags and not (feedback and feedback.comment):
        entry = _NO_COMMENT
    elif target:
        entry = target.entry(
            recipient, result, feedback, confirmed=choices.flagged or result.graded
        )
    if isinstance(entry, Problem):
        return replace(line, reason=entry)
    if is_letter and feedback and not (feedback.comment or feedback.notes or result.words):
        return replace(line, reason=_NOTHING_TO_SAY)  # Such as a scan that was graded on paper.
    return replace(line, reason=None, entry=entry)
