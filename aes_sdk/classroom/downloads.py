"""The files that a stored class can be handed back as."""

import io
from dataclasses import replace
from enum import StrEnum

from aes_sdk.classroom.drafts import Drafts
from aes_sdk.classroom.fit import as_essay
from aes_sdk.classroom.model import GRADEBOOK, WORKSHEET, Classroom, Submission
from aes_sdk.classroom.plan import Choices, Plan, PlanLine, make_plan
from aes_sdk.classroom.review import TEACHERS, Status
from aes_sdk.core.errors import InputError
from aes_sdk.core.feedback.amend import with_concerns
from aes_sdk.core.feedback.types import Feedback
from aes_sdk.core.flags import Flag
from aes_sdk.core.result import Result
from aes_sdk.core.text.document import Document
from aes_sdk.formats.output.rows import ExtraColumns, Outcome, criteria_of
from aes_sdk.formats.output.xlsx import write_workbook
from aes_sdk.formats.pages.student_pages import student_pages
from aes_sdk.lms.canvas.gradebook import ASSIGNMENT
from aes_sdk.lms.layouts import CANVAS, MOODLE
from aes_sdk.lms.platforms import TARGETS, make_target, platform_for
from aes_sdk.lms.protocol import Origin


class Kind(StrEnum):
    """What can be downloaded."""

    WORKBOOK = "workbook"
    PAGES = "pages"
    CANVAS = "canvas"
    CANVAS_RUBRIC = "canvas-rubric"
    CANVAS_FEEDBACK = "canvas-feedback"
    MOODLE = "moodle"
    MOODLE_FEEDBACK = "moodle-feedback"


ENDINGS = {kind: ".zip" if kind.endswith("-feedback") else ".csv" for kind in Kind}
ENDINGS |= {Kind.WORKBOOK: ".xlsx", Kind.PAGES: ".html"}
_LISTS = {CANVAS.platform: GRADEBOOK, MOODLE.platform: WORKSHEET}


def offered(room: Classroom) -> list[Kind]:
    """The downloads that suit the class's platforms. There are none without a rubric."""
    platforms, rubric = _platforms(room), room.settings.rubric

    def suits(kind: Kind) -> bool:
        if (platform := platform_for(kind, platforms)) is None or platform in platforms:
            return True
        return ENDINGS[kind] == ".csv" and _LISTS[platform] in room.lists

    kinds = filter(suits, Kind) if rubric else ()
    return [kind for kind in kinds if kind is not Kind.CANVAS_RUBRIC or room.rubric.rubric.names]


def _platforms(room: Classroom) -> set[str]:
    return {essay.origin.platform for essay in room.submissions.values()}


def assignments_in(room: Classroom) -> list[str]:
    """The gradebook's columns that grades can go into."""
    book = room.roster(GRADEBOOK)
    return book.assignments() if book else []


def plan_download(
    room: Classroom, drafts: Drafts, kind: Kind, choices: Choices, assignment: str = ""
) -> Plan:
    """Plan a download. `assignment` is for Canvas, and `choices.comments` for Moodle's sheet."""
    rubric = room.rubric.rubric
    if kind not in offered(room):
        raise InputError("This download is for another platform. Add that platform's own files.")
    if kind not in TARGETS:
        return make_plan(room, drafts, None, choices)
    roster, comments = room.roster(_LISTS[TARGETS[kind]]), choices.comments and kind is Kind.MOODLE
    if not (roster or assignment):  # Canvas would take "Essays (2)" for its assignment number 2.
        match = ASSIGNMENT.fullmatch(title := room.settings.title)
        assignment = f"{match[1]} {match[2]}" if match else title
    platform = platform_for(kind, _platforms(room))
    target = make_target(
        kind, roster, rubric, assignment=assignment or None, comments=comments, platform=platform
    )
    return make_plan(room, drafts, target, choices._replace(comments=comments))


def write_download(room: Classroom, plan: Plan, kind: Kind) -> bytes:
    """The file of a plan from `plan_download`."""
    if kind is Kind.PAGES:
        named = [(to.name or to.id, feedback) for to, _, feedback, *_ in plan.entries if feedback]
        return student_pages(named, with_score=True).encode(errors="replace")
    if kind is Kind.WORKBOOK:
        layout = ExtraColumns(criteria_of(room.rubric.rubric), ["graded_by", "no_grade_because"])
        write_workbook(file := io.BytesIO(), [[_row(room, line) for line in plan.lines]], layout)
        return file.getvalue()
    return plan.write()


def _row(room: Classroom, line: PlanLine) -> Outcome:
    """A workbook row, with the concerns of all the student's essays, even those set aside."""
    review, blank = line.review, Result(scale=room.rubric.rubric.total.scale, prompt=None, model="")
    feedback, graded_by = line.feedback or Feedback(result=blank, text=""), ""
    if review and line.entry:
        accepted = ", accepted by you" if review.status is Status.ACCEPTED else ""
        graded_by = "you" if review.status in TEACHERS else f"the program{accepted}"
    else:
        result = feedback.result
        flags = tuple(flag for flag in result.flags if flag is not Flag.UNCALIBRATED)
        blank = replace(blank, model=result.model, flags=flags, error=result.error)
        blank = replace(blank, copies=result.copies)
        feedback = replace(feedback, result=blank, comment="", factors={})
    passages = tuple(p for essay in room.work[line.student.id] for p in essay.concerns)
    told = replace(with_concerns(feedback, passages), comment=feedback.comment)
    result = replace(told.result, flags=feedback.result.flags, passages=passages)
    reason = line.reason and f"{line.reason.cause} {line.reason.facts.get('reasons', '')}"
    cells = {"graded_by": graded_by, "no_grade_because": (reason or "").strip(" :;")}
    essay = review.submission if review else Submission(0, Origin("", ""), Document())
    return Outcome(as_essay(line.student, replace(essay, cells=cells)), result, told)
