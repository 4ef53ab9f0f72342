"""Decides which scores become grades in an LMS. The rest are left alone, and listed."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain

from aes_sdk.core.feedback.types import Feedback
from aes_sdk.core.flags import Flag
from aes_sdk.core.result import Result
from aes_sdk.formats.output.rows import Outcome, Scored, shown_score

_CONCERN = "needs review: concern; read what was handed in, and grade it yourself"


@dataclass
class Student:
    """One student, with an outcome for each file or text that they handed in."""

    id: str
    name: str
    outcomes: list[Outcome] = field(default_factory=list)
    has_concern: bool = False  # In anything that they or their group handed in.

    @property
    def results(self) -> list[Result]:
        """One for each outcome."""
        return [own.result for own in self.outcomes]


def by_student(chunks: Iterable[Scored]) -> dict[str, Student]:
    """By id, in the order of the essays."""
    students: dict[str, Student] = {}
    for outcome in chain.from_iterable(chunks):
        essay = outcome.essay
        handed_in, key = essay.record.submission, essay.id.strip()
        name = handed_in.student if handed_in else essay.name
        student = students.setdefault(key, Student(key, name))
        # Of two forms of a name, "Ada Lovelace" is better than "lovelaceada".
        student.name = name if " " in name else student.name
        student.outcomes.append(outcome)
    authors = {
        _author(own)
        for student in students.values()
        for own in student.outcomes
        if Flag.CONCERN in own.result.flags
    }
    for student in students.values():
        student.has_concern = not authors.isdisjoint(map(_author, student.outcomes))
    return students


def _author(outcome: Outcome) -> tuple[str, str]:
    handed_in = outcome.essay.record.submission
    group = handed_in.group if handed_in else ""
    return ("group", group) if group else ("student", outcome.essay.id.strip())


@dataclass
class Grader:
    """The user's rules, and a tally of what became of each student."""

    grade_flagged: bool = False
    overwrite: bool = False
    filled: int = 0
    teachers_own: int = 0  # Of those filled.
    written: list[tuple[Outcome, str]] = field(default_factory=list)  # Each with its cell.
    left: list[tuple[Student, str]] = field(default_factory=list)
    remarks: dict[str, None] = field(default_factory=dict)

    def choose(self, student: Student, entered: str = "") -> Outcome | None:
        """The essay that counts for a student, or None after noting why none does."""
        scored = [own for own in student.outcomes if own.result.score is not None]
        # Among several files, the one that the teacher graded is the essay, however often it came.
        teachers = {own.result.score: own for own in scored if own.result.graded}
        candidates = list(teachers.values()) or scored
        if reason := self._objection(student, [own.result for own in candidates], entered):
            self.leave(student, reason)
            return None
        outcome = candidates[0]
        # The SDK writes no comment on an essay with a concern, but cannot see the other files.
        is_elsewhere = student.has_concern and Flag.CONCERN not in outcome.result.flags
        is_copied = outcome.result.graded and Flag.DUPLICATE in outcome.result.flags
        if (feedback := outcome.feedback) and (is_elsewhere or is_copied):
            return outcome._replace(feedback=Feedback(result=feedback.result, text=feedback.text))
        return outcome

    def count(self, outcome: Outcome, cell: str) -> None:
        """Count an essay whose score goes into the file as `cell`."""
        self.filled += 1
        self.teachers_own += outcome.result.graded
        self.written.append((outcome, cell))
        if Flag.UNCALIBRATED in outcome.result.flags and not outcome.result.graded:
            self.remark(
                "These grades are uncalibrated: they do not follow your rubric. Add graded essays "
                "with `aes prompt add`, and give --prompt."
            )

    def leave(self, student: Student, reason: str) -> None:
        """Note why a student gets no grade."""
        self.left.append((student, reason))

    def remark(self, warning: str) -> None:
        """Note something to tell once, at the end."""
        self.remarks[warning] = None

    def _objection(self, student: Student, candidates: list[Result], entered: str) -> str | None:
        results = student.results
        if entered and not self.overwrite:
            return f"already graded ({entered[:20]}); --overwrite-grades replaces it"
        if student.has_concern and not any(own.graded for own in candidates):
            return _CONCERN
        if len(candidates) > 1 or (len(results) > 1 and not self.grade_flagged):
            return f"handed in {len(results)} files or texts{_teachers_score(candidates)}"
        if not candidates:
            return results[0].error or "no submission, or a blank one"
        if candidates[0].ready or self.grade_flagged:
            return None
        if flags := [flag for flag in candidates[0].flags if flag is not Flag.UNCALIBRATED]:
            return f"needs review: {', '.join(flags)}"
        return "is uncalibrated: the score does not follow your rubric; grade some essays first"


def _teachers_score(candidates: list[Result]) -> str:
    if len(candidates) != 1 or not candidates[0].graded or candidates[0].score is None:
        return ""
    return f"; --grade-flagged enters your own score of {shown_score(candidates[0])}"
