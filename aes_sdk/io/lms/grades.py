"""Decides which scores become grades in an LMS. The rest are left alone, and listed."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from aes_sdk.flags import Flag
from aes_sdk.io.output.rows import Scored
from aes_sdk.result import Result
from aes_sdk.scale import format_number, points_of


@dataclass
class Student:
    id: str
    name: str
    results: list[Result] = field(default_factory=list)


def by_student(chunks: Iterable[Scored]) -> dict[str, Student]:
    students: dict[str, Student] = {}
    for essay, result in (pair for scored in chunks for pair in scored):
        handed_in = essay.record.submission
        name = handed_in.student if handed_in else essay.name
        student = students.setdefault(essay.id, Student(essay.id, name))
        # Of Canvas's two forms of a name, "Ada Lovelace" is better than "lovelaceada".
        student.name = name if " " in name else student.name
        student.results.append(result)
    return students


@dataclass
class Grader:
    grade_flagged: bool = False
    overwrite: bool = False
    graded: int = 0
    left: list[tuple[Student, str]] = field(default_factory=list)
    remarks: dict[str, None] = field(default_factory=dict)

    def grade(self, student: Student, entered: str, maximum: float | None) -> str | None:
        """The student's points out of `maximum`, or None after noting why there are none."""
        scored = [result for result in student.results if result.score is not None]
        if reason := self._objection(student, scored, entered.strip()):
            self.leave(student, reason)
            return None
        result = scored[0]
        assert result.score is not None
        points, out_of = points_of(result.score, result.scale)
        if maximum is not None and maximum != out_of:
            top, full = format_number(out_of), format_number(maximum)
            self.remarks[
                f"Scores out of {top} became the same share of {full} points. --scale 0:{full} "
                "would spread them over the whole range instead."
            ] = None
            points = min(round(points / out_of * maximum, 2), maximum)
        if Flag.UNCALIBRATED in result.flags:
            self.remarks[
                "These grades are uncalibrated: they do not follow your rubric. Add graded essays "
                "with `aes prompt add`, and give --prompt."
            ] = None
        self.graded += 1
        return format_number(points)

    def leave(self, student: Student, reason: str) -> None:
        self.left.append((student, reason))

    def _objection(self, student: Student, scored: list[Result], entered: str) -> str | None:
        first = student.results[0]
        if entered and not self.overwrite:
            return f"already graded ({entered[:20]}); --overwrite-grades replaces it"
        if len(scored) > 1 or (len(student.results) > 1 and not self.grade_flagged):
            return f"handed in {len(student.results)} files or texts"
        if not scored:
            return first.error or "no submission, or a blank one"
        if first.needs_review and not self.grade_flagged:
            flags = (flag for flag in first.flags if flag is not Flag.UNCALIBRATED)
            return f"needs review: {', '.join(flags)}"
        return None
