"""A zip with a file of feedback for each student: to hand out, or for Canvas or Moodle to take."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import IO

from aes_sdk.core.errors import InputError
from aes_sdk.formats.documents import HTML_SUFFIXES, format_suffix
from aes_sdk.formats.output.rows import Outcome, Scored, WriteBytes
from aes_sdk.formats.pages.letters import letter, zipped
from aes_sdk.formats.pages.student_pages import student_of, student_page
from aes_sdk.formats.records import Submission
from aes_sdk.lms.canvas import download as canvas
from aes_sdk.lms.grades import Grader, Student, by_student
from aes_sdk.lms.inputs import Input
from aes_sdk.lms.moodle import download as moodle
from aes_sdk.lms.moodle.worksheet import Worksheet, cell

Files = Iterator[tuple[str, bytes]]

_LONGEST_NAME = 60
# Moodle replaces a feedback file of the same name, so this is one that no teacher would choose.
_MOODLE_FILE = "automatic-feedback.html"
_NO_COMMENT = "gets no feedback: beside a concern or a copy, only your own comment goes out"


def choose_zip(
    format_name: str, grader: Grader, assignment: str | None
) -> Callable[[Input], WriteBytes]:
    """What makes the writer, and refuses an input that does not suit the platform."""
    if assignment or grader.overwrite or (grader.grade_flagged and format_name == "zip"):
        raise InputError(
            "A zip of feedback holds no grades. Leave out --assignment and --overwrite-grades, "
            "and give --grade-flagged only with --format canvas or moodle."
        )
    return partial(_prepare, format_name, grader)


def _prepare(format_name: str, grader: Grader, opened: Input) -> WriteBytes:
    table = opened.table
    if format_name == "zip":
        return partial(_write, _handouts)
    if format_name == "canvas" and table.platform == canvas.CANVAS.platform:
        return partial(_write, partial(_for_canvas, grader))
    if format_name == "moodle" and table.platform == moodle.MOODLE.platform:
        return partial(_write, partial(_for_moodle, grader, opened.worksheet))
    raise InputError(
        f"{format_name.title()} matches feedback by the names in its own download of submissions, "
        f"and {table.name} is none, or is anonymous. Name that zip, or leave out --format."
    )


def _write(
    files: Callable[[Iterable[Scored]], Files], file: IO[bytes], chunks: Iterable[Scored]
) -> None:
    file.write(zipped(dict(files(chunks))))


def _handouts(chunks: Iterable[Scored]) -> Files:
    """The number keeps namesakes apart, and the essays' order."""
    for number, outcome in enumerate(chain.from_iterable(chunks), 1):
        name = "-".join(re.findall(r"\w+", student_of(outcome)))[:_LONGEST_NAME]
        yield f"{number:03}-{name}.html", student_page(outcome, with_score=True)


def _for_canvas(grader: Grader, chunks: Iterable[Scored]) -> Files:
    """Canvas shows each file under the name of the student's own, so it must be of that format."""
    for student in by_student(chunks).values():
        if not (outcome := grader.choose(student)):
            continue
        assert outcome.feedback is not None
        name = _handed_in(outcome).file.rpartition("/")[2]
        if not canvas.is_upload(name):
            grader.leave(student, "has no uploaded file, and Canvas takes feedback only on those")
            continue
        if _is_empty(outcome):
            grader.leave(student, _NO_COMMENT)
            continue
        grader.filled += 1
        if (suffix := format_suffix(name)) in HTML_SUFFIXES:
            yield name, student_page(outcome, with_score=False)
        else:
            yield name, letter(outcome.feedback, suffix)


def _for_moodle(grader: Grader, worksheet: Worksheet | None, chunks: Iterable[Scored]) -> Files:
    """A group's members share a folder, as in the download."""
    rows = {worksheet.identifier(row): row for row in worksheet.rows} if worksheet else {}
    students = by_student(chunks)
    for student in students.values():
        row = rows.get(student.id)
        if reason := worksheet and row and worksheet.unfinished(row):
            grader.leave(student, reason)
        elif outcome := grader.choose(student):
            handed_in = _handed_in(outcome)
            number = moodle.number_in(handed_in.file)
            if worksheet and row and not handed_in.group:
                number = worksheet.participant(row)
            if worksheet and handed_in.group:
                members = _members(worksheet, handed_in.group)
                outcome = _for_group(grader, outcome, [students.get(key) for key in members])
            if number is None:
                grader.leave(student, "has no folder in the download, by which Moodle would match")
            elif _is_empty(outcome):
                grader.leave(student, _NO_COMMENT)
            else:
                grader.filled += 1
                folder = moodle.feedback_folder(student_of(outcome), number)
                yield f"{folder}/{_MOODLE_FILE}", student_page(outcome, with_score=False)


def _members(worksheet: Worksheet, group: str) -> list[str]:
    """By the worksheet, as Moodle gives the group's file also to one whose essay is not here."""
    columns = worksheet.possible_groups
    return [
        worksheet.identifier(row)
        for row in worksheet.rows
        if any(cell(row, own) == group for own in columns)
        and cell(row, worksheet.submitted_at) != "-"
    ]


def _for_group(grader: Grader, outcome: Outcome, members: list[Student | None]) -> Outcome:
    """Under the group's name, with only what each member would be told alone."""
    feedback, group = outcome.feedback, _handed_in(outcome).group
    assert feedback is not None
    alike = [[own.feedback for own in m.outcomes if own.feedback] if m else [] for m in members]
    if not all(any(own.comment == feedback.comment for own in each) for each in alike):
        feedback = replace(feedback, comment="", strengths=(), next_steps=(), weaker_criterion=None)
        grader.remark(
            f"The members of {group!r} have different comments, so the page that they share has "
            "none. Moodle's grading worksheet gives each member their own."
        )
    others = [own for own in chain.from_iterable(alike) if own.text == feedback.text]
    mistakes = tuple(m for m in feedback.mistakes if all(m in own.mistakes for own in others))
    record = replace(outcome.essay.record, submission=replace(_handed_in(outcome), student=group))
    essay = replace(outcome.essay, record=record)
    return Outcome(essay, outcome.result, replace(feedback, mistakes=mistakes))


def _is_empty(outcome: Outcome) -> bool:
    """Whether the program's comment is withheld, and the teacher has written none."""
    _, result, feedback = outcome
    assert feedback is not None
    return not feedback.comment and bool(result.flags)


def _handed_in(outcome: Outcome) -> Submission:
    return outcome.essay.record.submission or Submission()
