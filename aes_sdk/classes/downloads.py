"""What a class hands back, written by the SDK's own writers, and who is left out of it and why."""

import io
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple

from aes_sdk.classes.concerns import with_concerns
from aes_sdk.classes.intake import GRADEBOOK, WORKSHEET
from aes_sdk.classes.records import Author, Paper
from aes_sdk.classes.rosters import opened
from aes_sdk.classes.standing import Status, outcome_of, statuses
from aes_sdk.classes.storage import Companion
from aes_sdk.core.errors import InputError
from aes_sdk.core.flags import Flag
from aes_sdk.core.result import Result
from aes_sdk.core.rubric import Rubric
from aes_sdk.formats.output.layout import Layout, criteria_of
from aes_sdk.formats.output.rows import Outcome, Scored, WriteText
from aes_sdk.formats.output.xlsx import write_workbook
from aes_sdk.formats.pages.student_pages import write_student_pages
from aes_sdk.formats.records import Table
from aes_sdk.formats.tables.columns import Columns
from aes_sdk.lms.canvas.download import CANVAS
from aes_sdk.lms.canvas.gradebook import ASSIGNMENT, Gradebook
from aes_sdk.lms.feedback_zips import choose_zip
from aes_sdk.lms.grades import Grader
from aes_sdk.lms.inputs import Input
from aes_sdk.lms.moodle.download import MOODLE
from aes_sdk.lms.moodle.worksheet import Worksheet, as_worksheet, cell
from aes_sdk.lms.uploads import choose_upload

_OWN = (Status.GRADED, Status.CHANGED)
_DECIDED = (*_OWN, Status.ACCEPTED)
_BY = {
    Status.GRADED: "you",
    Status.CHANGED: "you",
    Status.ACCEPTED: "the program, accepted by you",
    Status.DRAFT: "the program",
}
_WHY_NOT = {
    Status.CONCERN: "has an essay with a concern: read it, and then give or accept a grade",
    Status.DRAFT: "has a suggested grade that you have not accepted",
    Status.WAITING: "has no grade yet: grade a few more essays, or this one",
    Status.BLANK: "handed in nothing, or a blank page",
}
# The writers' messages name the command's options.
_REWORDED = {
    r"name it with --gradebook, or allow that with --overwrite-grades": (
        "add it to this class, or choose to go without it"
    ),
    r" To have that checked, give --assessments [^.]*\.": "",
    r"Use a prompt": "Use a rubric",
    r"; --overwrite-grades replaces it": "",
    r" --scale 0:\S+ would spread them over the whole range instead\.": "",
    r"as in --scale ": "as in ",
    r"leave out --feedback": "leave out the comments",
    r"write feedback files with -o feedback\.zip": "leave out the comments",
    r"Give --assignment another title": "Give the class another name",
    r"give --gradebook and --assignment|add --gradebook": "add Canvas's gradebook export",
    r"Without --gradebook": "Without Canvas's gradebook export",
    r" with --assignment": "",
    r"--format moodle": "This download",
}


class Kind(StrEnum):
    """What can be downloaded."""

    WORKBOOK = "workbook"
    PAGES = "pages"
    CANVAS = "canvas"
    CANVAS_RUBRIC = "canvas-rubric"
    CANVAS_FEEDBACK = "canvas-feedback"
    MOODLE = "moodle"
    MOODLE_FEEDBACK = "moodle-feedback"


ENDINGS = {Kind.WORKBOOK: ".xlsx", Kind.PAGES: ".html"}
ENDINGS |= dict.fromkeys([Kind.CANVAS, Kind.CANVAS_RUBRIC, Kind.MOODLE], ".csv")
ENDINGS |= dict.fromkeys([Kind.CANVAS_FEEDBACK, Kind.MOODLE_FEEDBACK], ".zip")


class Choices(NamedTuple):
    """The teacher's, for one download."""

    drafts: bool = True  # Whether drafts that need no review count as grades.
    comments: bool = True  # In Moodle's worksheet.
    overwrite: bool = False  # Grades that the LMS has already.
    assignment: str = ""  # Of Canvas's gradebook.


class Left(NamedTuple):
    """A student who gets nothing from this download."""

    id: str
    name: str
    reason: str
    essay: int | None = None


@dataclass
class Download:
    """The file, how many students it is for, and the others."""

    content: bytes = b""
    students: int = 0
    left: list[Left] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    written: list[tuple[Outcome, str]] = field(default_factory=list)  # Grades, for the upload log.


class _Student(NamedTuple):
    """With the one essay that stands for them."""

    paper: Paper
    outcome: Outcome
    status: Status
    why_not: str | None


def offered(
    papers: Sequence[Paper], companions: Mapping[str, Companion], rubric: Rubric
) -> list[Kind]:
    """Those that suit where the essays came from."""
    platforms = {own.author.platform for own in papers}
    for_canvas = CANVAS.platform in platforms or GRADEBOOK in companions
    suits = {
        Kind.CANVAS: for_canvas,
        Kind.CANVAS_RUBRIC: for_canvas and bool(rubric.names),
        Kind.CANVAS_FEEDBACK: CANVAS.platform in platforms,
        Kind.MOODLE: MOODLE.platform in platforms or WORKSHEET in companions,
        Kind.MOODLE_FEEDBACK: MOODLE.platform in platforms,
    }
    return [kind for kind in Kind if suits.get(kind, True)]


def assignments_in(companions: Mapping[str, Companion]) -> list[str]:
    """The gradebook's columns that grades can go into."""
    book = _gradebook(companions)
    return book.assignments() if book else []


def make_download(
    kind: Kind,
    papers: Sequence[Paper],
    companions: Mapping[str, Companion],
    rubric: Rubric,
    title: str,
    choices: Choices,
) -> Download:
    """`papers` have their text, and drafts that are up to date."""
    if kind not in offered(papers, companions, rubric):
        raise InputError("This download is for another platform. Add that platform's own files.")
    students, made = _students(papers, rubric, kind, choices), Download()
    if kind is Kind.WORKBOOK:
        layout, file = Layout(criteria_of(rubric), ["graded_by", "no_grade_because"]), io.BytesIO()
        concerning = [own for own in papers if own.concerns]
        write_workbook(file, [[_as_row(own, concerning) for own in students]], layout)
        made.content = file.getvalue()
    elif kind is Kind.PAGES:
        made.content = _text(write_student_pages, [s.outcome for s in students if not s.why_not])
    else:
        try:
            students = _for_platform(kind, students, companions, rubric, title, choices, made)
        except InputError as error:
            raise InputError(_reworded(str(error))) from error
    ours = [own for own in students if own.why_not]
    ready = [own.paper for own in students if not own.why_not]
    told, numbers = {own.paper.author.id for own in ours}, {p.author.id: p.number for p in ready}
    theirs = [own._replace(essay=numbers.get(own.id)) for own in made.left if own.id not in told]
    made.left = [*map(_left, ours), *theirs]
    made.students = len(ready) - sum(own.essay is not None for own in theirs)
    return made


def _left(student: _Student) -> Left:
    paper = student.paper
    return Left(paper.author.id, paper.author.name, student.why_not or "", paper.number)


def _students(
    papers: Sequence[Paper], rubric: Rubric, kind: Kind, choices: Choices
) -> list[_Student]:
    """On paper, each essay that the teacher has marked stands: two students may share a name."""
    on_paper = kind in (Kind.WORKBOOK, Kind.PAGES)
    by_student: dict[object, list[tuple[Paper, Status]]] = {}
    pairs = list(zip(papers, statuses(papers), strict=True))
    unread = {paper.author.id: paper for paper, status in pairs if status is Status.CONCERN}
    graded = {paper.author.id for paper, status in pairs if status in _OWN}
    for paper, status in pairs:
        # Beside an unread concern, only the teacher's own grade goes out.
        is_held = paper.author.id in unread and status not in _OWN
        if status is not Status.SET_ASIDE and not (is_held and paper.author.id in graded):
            stands_alone = on_paper and status in _DECIDED and not is_held
            key = paper.number if stands_alone else paper.author.id
            by_student.setdefault(key, []).append((paper, status))
    students = []
    for essays in by_student.values():
        paper, status = min(essays, key=lambda pair: pair[1] is not Status.CONCERN)
        outcome, why_not = outcome_of(paper, rubric), None
        if status is Status.CONCERN:
            why_not = _WHY_NOT[status]
        elif len(essays) > 1:
            fix = (
                "remove all but the one that counts"
                if status in _DECIDED
                else "grade the one that counts"
            )
            why_not = f"has {len(essays)} essays here: {fix}"
        elif status is Status.REVIEW:
            why_not = f"needs your review. {' '.join(outcome.result.reasons)}"
        elif status is Status.UNREADABLE:
            why_not = f"could not be read. {paper.author.error or outcome.result.error}"
        elif not (status is Status.DRAFT and choices.drafts):
            why_not = _WHY_NOT.get(status)
        if why_not:
            outcome = _without_grade(outcome)
        elif outcome.feedback and (other := unread.get(paper.author.id)):
            feedback = with_concerns(outcome.feedback, other.concerns)
            feedback = replace(feedback, comment=paper.comment() or "")
            outcome = Outcome(outcome.essay, feedback.result, feedback)
        students.append(_Student(paper, outcome, status, why_not))
    return students


def _without_grade(outcome: Outcome) -> Outcome:
    own = outcome.result
    flags = tuple(flag for flag in own.flags if flag is not Flag.UNCALIBRATED)
    blank = Result(scale=own.scale, prompt=None, model=own.model, flags=flags, error=own.error)
    blank = replace(blank, concerns=own.concerns, copies=own.copies)
    feedback = outcome.feedback and replace(outcome.feedback, result=blank, comment="", factors={})
    return Outcome(outcome.essay, blank, feedback)


def _as_row(student: _Student, concerning: Sequence[Paper]) -> Outcome:
    """It tells of the concerns in all the student's essays, also those that are set aside."""
    essay, result, feedback = student.outcome
    passages = [p for own in concerning if own.author.id == essay.id for p in own.concerns]
    if feedback and passages:
        feedback = replace(with_concerns(feedback, passages), comment=feedback.comment)
        result = replace(feedback.result, flags=result.flags)
    by = "" if student.why_not else _BY[student.status]
    cells = {"graded_by": by, "no_grade_because": student.why_not or ""}
    return Outcome(replace(essay, record=replace(essay.record, cells=cells)), result, feedback)


def _for_platform(
    kind: Kind,
    students: list[_Student],
    companions: Mapping[str, Companion],
    rubric: Rubric,
    title: str,
    choices: Choices,
    made: Download,
) -> list[_Student]:
    """Fill `made`. Return the students, of whom some may have no id on the platform."""
    name, is_zip = kind.removesuffix("-feedback"), ENDINGS[kind] == ".zip"
    grader, book = Grader(overwrite=choices.overwrite and not is_zip), None
    platform, worksheet = MOODLE.platform if name == "moodle" else CANVAS.platform, None
    if name == "moodle":
        worksheet = _worksheet(companions)
        if not (worksheet or is_zip):
            raise InputError(
                "Moodle takes grades only in its own grading worksheet. In the assignment, choose "
                '"Download grading worksheet", and add that file to this class.'
            )
    elif not is_zip:
        book = _gradebook(companions)
    # A gradebook vouches for an id. Else only the platform's own download does.
    students = [
        own if book or own.paper.author.platform == platform else _foreign(own, platform)
        for own in students
    ]
    outcomes = [own.outcome for own in students if book or own.paper.author.platform == platform]
    outcomes += _absent(students, worksheet, book, rubric)
    source = Input(Table(title, ["id", "text"], iter(()), platform=platform), worksheet)
    if is_zip:
        choose_zip(name, grader, None)(source)(file := io.BytesIO(), [outcomes])
        made.content = file.getvalue()
    else:
        assignment = None if name == "moodle" else choices.assignment if book else _as_title(title)
        upload = choose_upload(name, grader, assignment, book, choices.comments)
        assert upload is not None
        write = upload.prepare(source, Columns(), rubric, made.remarks.append)
        made.content = _text(write, next(book.with_names([outcomes])) if book else outcomes)
    made.left = [Left(own.id, own.name, _reworded(reason)) for own, reason in grader.left]
    made.written = grader.written
    made.remarks = list(map(_reworded, [*made.remarks, *grader.remarks]))
    return students


def _foreign(student: _Student, platform: str) -> _Student:
    reason = f"did not come in {platform}'s download, so {platform} would not know whose it is"
    return student._replace(why_not=student.why_not or reason)


def _absent(
    students: Sequence[_Student],
    worksheet: Worksheet | None,
    book: Gradebook | None,
    rubric: Rubric,
) -> Iterator[Outcome]:
    """A blank for each student of the LMS's list who has no essay here."""
    listed = {user: book.student(user) for user in book.students} if book else {}
    if worksheet:
        rows = filter(worksheet.participant, worksheet.rows)
        listed = {worksheet.identifier(row): cell(row, worksheet.student) for row in rows}
    here = {
        s.paper.author.id for s in students if book or s.paper.author.platform == MOODLE.platform
    }
    for key, name in listed.items():
        if key not in here:
            yield outcome_of(Paper(0, Author(key, name)), rubric)


def _as_title(title: str) -> str:
    """Canvas would take "Essays (2)" for its assignment number 2."""
    return f"{match[1]} {match[2]}" if (match := ASSIGNMENT.fullmatch(title)) else title


def _text(write: WriteText, outcomes: Scored) -> bytes:
    write(file := io.StringIO(newline=""), [outcomes])
    return file.getvalue().encode(errors="replace")


def _gradebook(companions: Mapping[str, Companion]) -> Gradebook | None:
    if GRADEBOOK not in companions:
        return None
    with opened(companions[GRADEBOOK]) as table:
        return Gradebook.of(table)


def _worksheet(companions: Mapping[str, Companion]) -> Worksheet | None:
    if WORKSHEET not in companions:
        return None
    with opened(companions[WORKSHEET]) as table:
        return as_worksheet(table)[1]


def _reworded(message: str) -> str:
    for pattern, words in _REWORDED.items():
        message = re.sub(pattern, words, message)
    return message
