"""The old upload interface over the targets. It goes when the clients use the classroom."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from aes_sdk.core.errors import InputError, Problem, Remark
from aes_sdk.core.rubric import Rubric
from aes_sdk.formats.essays import some_of
from aes_sdk.formats.output.rows import Scored, WriteText
from aes_sdk.formats.records import SubmissionInfo, Warn
from aes_sdk.formats.tables.columns import Columns
from aes_sdk.lms.canvas.assessments import Assessments
from aes_sdk.lms.canvas.gradebook import Gradebook
from aes_sdk.lms.grades import Grader, by_student
from aes_sdk.lms.inputs import Input, worksheet_beside
from aes_sdk.lms.platforms import check_input, make_target
from aes_sdk.lms.protocol import Recipient, Target


def hand_back(target: Target, grader: Grader, chunks: Iterable[Scored], warn: Warn) -> bytes:
    """The file for the students whom the grader chooses."""
    students, entries = by_student(chunks), []
    target.check({s.id: r for s in students.values() for r in s.results if r.score is not None})
    for student in students.values():
        recipient = Recipient(student.id, student.name)
        if reason := target.refusal(recipient):
            grader.leave(student, reason)
        elif outcome := grader.choose(student, target.entered(recipient)):
            essay, result, feedback = outcome
            told = essay.record.submission or SubmissionInfo()
            recipient = recipient._replace(file=told.file, group=told.group)
            confirmed = grader.grade_flagged or result.graded
            entry = target.entry(recipient, result, feedback, confirmed=confirmed)
            if isinstance(entry, Problem):
                grader.leave(student, entry)
            elif target.holds_grades:
                grader.count(outcome, entry.grade)
                entries.append(entry)
            elif feedback and not feedback.comment and result.flags:
                grader.leave(student, "gets no feedback: only your own comment goes out")
            else:
                grader.filled += 1
                entries.append(entry)
    for remark in target.remarks(entries):
        (warn if isinstance(remark, Remark) else grader.remark)(remark)
    return target.write(entries)


@dataclass(frozen=True)
class Upload:
    """One platform's file of grades."""

    kind: str
    grader: Grader
    assignment: str | None
    gradebook: Gradebook | None
    comments: bool
    assessments: Assessments | None

    def locate(self, source: str, columns: Columns, output: Path | None) -> tuple[str, Columns]:
        """What to read, when the user has named `source`."""
        if self.kind == "moodle" and (Path(source).is_dir() or source.lower().endswith(".zip")):
            found = worksheet_beside(Path(source), output)
            return str(found), replace(columns, submissions=Path(source))
        return source, columns

    def prepare(
        self, opened: Input, columns: Columns, rubric: Rubric | None, warn: Warn
    ) -> WriteText:
        """The writer."""
        check_input(self.kind, opened.table, columns)
        target = make_target(
            self.kind,
            opened.worksheet or self.gradebook,
            rubric,
            assignment=self.assignment,
            comments=self.comments,
            assessments=self.assessments,
        )
        if target.blind and not self.grader.overwrite:
            raise InputError(target.blind)
        return lambda file, chunks: file.write(self._text(target, list(chunks), warn))

    def _text(self, target: Target, chunks: list[Scored], warn: Warn) -> str:
        here = by_student(chunks)
        listed = self.gradebook.students.values() if self.gradebook else ()
        free = (s for s in listed if not target.entered(Recipient(s.key, s.name)))
        if absent := [repr(s.name) for s in free if s.key not in here]:
            self.grader.remark(
                f"{len(absent):,} student(s) of the gradebook have neither a grade nor an "
                f"essay here: {some_of(absent, 30)}."
            )
        return hand_back(target, self.grader, chunks, warn).decode()


def choose_upload(
    format_name: str,
    grader: Grader,
    assignment: str | None,
    gradebook: Gradebook | None,
    comments: bool = False,
    assessments: Path | None = None,
) -> Upload | None:
    """None if the format is no platform's. Options that would have no effect are refused."""
    if assessments and format_name != "canvas-rubric":
        raise InputError("--assessments is for --format canvas-rubric. Add that.")
    if assignment and not format_name.startswith("canvas"):
        raise InputError("--assignment is for --format canvas. Add that.")
    if format_name in ("canvas", "canvas-rubric", "moodle"):
        exported = Assessments.read(assessments, lambda _: None) if assessments else None
        return Upload(format_name, grader, assignment, gradebook, comments, exported)
    if grader.grade_flagged or grader.overwrite:
        raise InputError(
            "--grade-flagged and --overwrite-grades are for --format canvas or moodle. Add one."
        )
    return None
