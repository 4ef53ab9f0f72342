"""The routes for classes. Each turns a body into a command of the classroom, or gives a view."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, File, Query, Response

from aes_sdk.classroom import decisions, downloads, students
from aes_sdk.classroom.drafts import NO_DRAFTS, Drafts, agreement_of
from aes_sdk.classroom.drops import Drop, read_drop, teams_assignment_in
from aes_sdk.classroom.importing import import_grades
from aes_sdk.classroom.model import Classroom, How, Json, Settings, Submission
from aes_sdk.classroom.phrases import phrases_in
from aes_sdk.classroom.plan import Choices, Plan, make_plan, record_hand_back
from aes_sdk.classroom.review import Review, Status, review_class
from aes_sdk.classroom.rubrics import ClassRubric
from aes_sdk.classroom.sample import sample_class
from aes_sdk.core.errors import ConflictError, InputError
from aes_sdk.core.feedback.types import Feedback, Note
from aes_sdk.core.prompts.arguments import MOST_SOURCE_CHARACTERS
from aes_sdk.formats.answer_file import read_answer
from aes_sdk.formats.documents import read_document
from aes_sdk.formats.pages.offsets import converted
from aes_sdk.formats.records import quiet
from aes_sdk.formats.rubrics import read_rubric
from aes_sdk.formats.sources import read_limited, read_table
from aes_sdk.formats.tables.columns import Columns
from aes_sdk.lms.folders import common_folder
from aes_sdk.lms.graded.returned import ReturnedGrades
from aes_sdk.serve import limits, student_models
from aes_sdk.serve.classes import bodies, settings, views
from aes_sdk.serve.errors import DESK
from aes_sdk.serve.models import Offsets, Segment, file_name, file_path
from aes_sdk.serve.service import Call, LaneRoute
from aes_sdk.sql.classes import new_class_id

router = APIRouter(prefix="/v1", tags=["classes"], route_class=LaneRoute)

_CLASS = "/classes/{class_id}"
_BYTES = "application/octet-stream"
_A_FILE: dict[int | str, dict[str, Any]] = {
    200: {"content": {_BYTES: {"schema": {"type": "string", "contentMediaType": _BYTES}}}}
}
Files = Annotated[bodies.FilesRequest, File()]
Wanted = Annotated[bodies.DownloadQuery, Query()]


@router.get("/classes", response_model=bodies.ClassList)
def list_classes(call: Call) -> object:
    """List the tenant's classes."""
    summaries = [
        views.summary_view(header, agreement_of(call.classes.drafts(header.room.id)))
        for header in call.classes.headers()
    ]
    return {"classes": summaries}


@router.post("/classes", response_model=bodies.Joined, status_code=201)
def create_class(call: Call, body: Files) -> object:
    """Make a class of the essays in these files."""
    if not (drop := _read(body)).essays:
        lacking = "This holds students, but no essays. Add the zip of submissions with it."
        raise InputError(" ".join([*map(DESK, drop.problems), lacking]))
    paths = list(map(file_path, body.files))
    name = PurePath(common_folder(paths)).name if paths[1:] else PurePath(paths[0]).stem
    title = (teams_assignment_in(drop.essays) or name or "New class")[:200]
    call.classes.create(room := _add(Classroom(new_class_id(), Settings(title)), drop))
    return _view(call, room) | {"added": len(room.submissions)}


@router.post("/sample-class", response_model=bodies.Class, status_code=201)
def create_sample_class(call: Call) -> object:
    """Make a small class to try things on."""
    call.classes.create(room := sample_class(new_class_id()))
    return _view(call, room)


@router.get(_CLASS, response_model=bodies.Class)
def get_class(call: Call, class_id: Segment) -> object:
    """Give a class as it stands. Drafts that are out of date are made again in the background."""
    return _view(call, call.classes.open(class_id))


@router.delete(_CLASS, status_code=204)
def delete_class(call: Call, class_id: Segment) -> None:
    """Delete a class with all that it holds. Classes that learned from it learn again without."""
    call.classes.delete(class_id)
    call.service.drafter.forget(class_id)


@router.get(_CLASS + "/progress", response_model=bodies.Progress)
def get_progress(call: Call, class_id: Segment) -> object:
    """Say how far the drafts are."""
    return _drafts(call, call.classes.open(class_id))[1]


@router.get(_CLASS + "/concerns", response_model=bodies.Concerns)
def count_concerns(call: Call, class_id: Segment) -> object:
    """Count the essays with a concern, without making any draft."""
    reviews = review_class(call.classes.open(class_id), NO_DRAFTS)
    statuses = [review.status for review in reviews if review.concerns]
    return {"essays": len(statuses), "unread": statuses.count(Status.CONCERN)}


@router.post(_CLASS + "/files", response_model=bodies.Joined)
def add_files(call: Call, class_id: Segment, body: Files) -> object:
    """Add late work, a worksheet or a gradebook. What the class has already is passed over."""
    held = call.classes.open(class_id).submissions.values()
    body.teams_assignment = body.teams_assignment or teams_assignment_in(held)
    before, after = change_class(call, class_id, _add, _read(body))
    return _view(call, after) | {"added": len(after.submissions.keys() - before.submissions.keys())}


@router.post(_CLASS + "/grades", response_model=bodies.Changed)
def take_grades(
    call: Call, class_id: Segment, body: Annotated[bodies.ImportRequest, File()]
) -> object:
    """Take the grades of a sheet, gradebook or worksheet as the teacher's, where there are none."""
    file, uploads = body.file, call.service.uploads
    sheet = file and read_table(file.file, file_name(file), quiet, Columns())
    returned = uploads and ReturnedGrades(call.engine, uploads, None)
    assignment = body.assignment or None
    return _changed(*change_class(call, class_id, import_grades, assignment, returned, sheet))


@router.put(_CLASS + "/settings", response_model=bodies.Class)
def put_settings(call: Call, class_id: Segment, body: bodies.SettingsRequest) -> object:
    """Say what the task is, and how it is graded. A refusal's `facts` list the marks at stake."""
    earlier = [header.room for header in call.classes.headers(body.learns_from)]
    return _view(call, change_class(call, class_id, settings.changed, body, earlier)[1])


@router.post(_CLASS + "/read/rubric", response_model=bodies.RubricFile)
def read_rubric_file(
    call: Call, class_id: Segment, body: Annotated[bodies.RubricRequest, File()]
) -> object:
    """Give the rubric in a file, to check and then send as settings."""
    call.classes.open(class_id)
    content, notes = read_limited(body.file.file), list[str]()
    rubric = read_rubric(content, file_name(body.file), notes.append, title=body.title or None)
    return {"rubric": views.rubric_view(ClassRubric.of(rubric)), "notes": list(map(DESK, notes))}


@router.post(_CLASS + "/read/answer", response_model=bodies.AnswerFile)
def read_answer_file(
    call: Call, class_id: Segment, body: Annotated[bodies.TextRequest, File()]
) -> object:
    """Give the model answer in a file, or its key points if it holds a list."""
    call.classes.open(class_id)
    answer = read_answer(read_limited(body.file.file), file_name(body.file), quiet)
    return {"answer": views.answer_view(answer)}


@router.put(_CLASS + "/rules/{rule}", response_model=bodies.Class)
def switch_rule(call: Call, class_id: Segment, rule: Segment, body: bodies.RuleRequest) -> object:
    """Mark one rule's mistakes in the whole class, or stop doing so."""
    return _view(call, change_class(call, class_id, decisions.switch_rule, rule, body.marked)[1])


@router.get(_CLASS + "/phrases", response_model=bodies.Phrases)
def list_phrases(call: Call, class_id: Segment) -> object:
    """Give the teacher's own notes and sentences, here and in the classes that it learns from."""
    room = call.classes.open(class_id)
    return {"phrases": phrases_in([room, *call.classes.some(room.settings.learns_from)])}


@router.get(_CLASS + "/essays/{number}", response_model=bodies.Essay)
def get_essay(
    call: Call, class_id: Segment, number: int, query: Annotated[bodies.EssayQuery, Query()]
) -> object:
    """Give an essay marked up, with its draft. With `blind`, nothing that the model thinks."""
    room = call.classes.open(class_id)
    review = Review(room, _drafts(call, room)[0], room.submission(number))
    view, sent = views.essay_view(review, query.blind), query.sent(review.submission.text)
    return converted(view, sent) | {"dismissed": list(map(sent, view["dismissed"]))}


@router.patch(_CLASS + "/essays/{number}", response_model=bodies.Changed)
def decide(
    call: Call,
    class_id: Segment,
    number: int,
    body: bodies.DecisionRequest,
    query: Annotated[Offsets, Query()],
) -> object:
    """Set an essay's marks or comment. Sending the same change again does nothing."""
    room = call.classes.open(class_id)
    at = query.received(room.submission(number).text)
    notes = [Note(at(note.start), at(note.end), note.text) for note in body.notes or ()]
    change = decisions.Change(
        body.version,
        body.marks,
        How(body.how),
        body.comment,
        body.dismissed and list(map(at, body.dismissed)),
        None if body.notes is None else notes,
    )
    drafts = call.service.drafter.drafts(call.classes, room)
    if not change.is_blind and number in drafts.results:
        drafts.explain([room.submission(number)])  # Too slow to do under the lock.
    _, room = change_class(call, class_id, decisions.decide, drafts, number, change)
    # After a repeat, the last step may be another tab's.
    steps = (key for key, step in room.steps.items() if number in step.decisions)
    return {"essays": [number], "step": max(steps, default=0)}


@router.delete(_CLASS + "/essays/{number}", response_model=bodies.Changed)
def delete_essay(call: Call, class_id: Segment, number: int) -> object:
    """Delete an essay with its marks. This cannot be undone, and no later drop brings it back."""
    return _changed(*change_class(call, class_id, students.remove_essay, number))


@router.put(_CLASS + "/essays/{number}/student", response_model=bodies.Class)
def give_essay(call: Call, class_id: Segment, number: int, body: bodies.GiveRequest) -> object:
    """Give an essay, with its marks, to another student."""
    _, room = change_class(call, class_id, students.give_essay, number, body.student, body.version)
    return _view(call, room)


@router.post(_CLASS + "/students/{number}/merge", response_model=bodies.Class)
def merge_students(call: Call, class_id: Segment, number: int, body: bodies.MergeRequest) -> object:
    """Make one student of two. Later work under the ids of either is theirs."""
    return _view(call, change_class(call, class_id, students.merge_students, number, body.into)[1])


@router.post(_CLASS + "/accept", response_model=bodies.Changed)
def accept_drafts(
    call: Call, class_id: Segment, body: bodies.AcceptRequest | None = None
) -> object:
    """Accept every draft that needs no review, as one change, but none beside a concern."""
    room, version = call.classes.open(class_id), body.version if body else None
    drafts = current_drafts(call, room)
    accepted = decisions.accept_all(room, drafts, version)  # Too slow to do under the lock.

    def command(latest: Classroom) -> Classroom:
        return accepted if latest is room else decisions.accept_all(latest, drafts, version)

    return _changed(*change_class(call, class_id, command))


@router.post(_CLASS + "/undo", response_model=bodies.Changed)
def undo(call: Call, class_id: Segment, body: bodies.UndoRequest) -> object:
    """Undo one change to marks, comments or the rubric. Sending it again does nothing."""
    return _changed(*change_class(call, class_id, decisions.undo, body.step))


@router.get(_CLASS + "/feedback", response_model=student_models.StudentBatch)
def get_feedback(
    call: Call, class_id: Segment, shape: Annotated[student_models.StudentShape, Query()]
) -> object:
    """Give what each student may see, for those whose grade the teacher has decided on."""
    room = call.classes.open(class_id)
    plan = make_plan(room, current_drafts(call, room), None, Choices(drafts=False))
    seen = ((line.student.label, shape.view(line.feedback)) for line in plan.sent if line.feedback)
    return {"results": [{"id": key, "result": v["result"], "feedback": v} for key, v in seen]}


@router.get(_CLASS + "/downloads/{kind}/check", response_model=bodies.DownloadCheck)
def check_download(call: Call, class_id: Segment, kind: downloads.Kind, query: Wanted) -> object:
    """Say who would get what from this download, and why the others would get nothing."""
    room, plan, problem = call.classes.open(class_id), Plan(None, []), None
    try:
        plan = _plan(call, room, kind, query)
    except ConflictError:
        raise
    except InputError as error:
        problem = DESK(error)
    told = {"version": room.version, "assignments": downloads.assignments_in(room)}
    return views.plan_view(plan) | told | {"problem": problem}


@router.get(_CLASS + "/downloads/{kind}", response_class=Response, responses=_A_FILE)
def download(call: Call, class_id: Segment, kind: downloads.Kind, query: Wanted) -> Response:
    """Give grades or feedback as a file."""
    plan = _plan(call, room := call.classes.open(class_id), kind, query)
    content = downloads.write_download(room, plan, kind)
    change_class(call, class_id, record_hand_back, plan)
    if call.service.uploads:
        call.service.uploads.record(plan.logged, logging.getLogger("aes_sdk").warning)
    title = "".join(letter if letter.isalnum() else " " for letter in room.settings.title[:80])
    name = quote("-".join([*title.split(), kind]) + downloads.ENDINGS[kind])
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{name}"}
    return Response(content, headers=headers, media_type=_BYTES)


@router.post("/text", response_model=bodies.Text)
def read_text(call: Call, body: Annotated[bodies.TextRequest, File()]) -> object:
    """Give the text of a document, such as a source or the sheet that students wrote into."""
    content, name = read_limited(body.file.file), file_name(body.file)
    return {"text": read_document(content, name, quiet, MOST_SOURCE_CHARACTERS).document}


def _read(body: bodies.FilesRequest) -> Drop:
    files = [(file_path(upload), upload.file) for upload in body.files]
    return read_drop(files, body.columns(), limits.UploadLimit())


def _add(room: Classroom, drop: Drop) -> Classroom:
    room = students.add_drop(room, drop)
    texts = [essay.text for essay in room.submissions.values()]
    limits.check_size("A class", len(texts), sum(map(len, texts)), "Make another class for these.")
    return room


def _drafts(call: Call, room: Classroom) -> tuple[Drafts, Json]:
    """The newest drafts and their Progress. If they are out of date, this has new ones made."""
    drafts = call.service.drafter.drafts(call.classes, room)
    return drafts, call.service.drafter.progress(call.classes, room, drafts)


def current_drafts(call: Call, room: Classroom) -> Drafts:
    """For work on the whole class. It is refused if it needs what is still being made."""
    drafts, progress = _drafts(call, room)

    def not_ready(what: str) -> ConflictError:
        cause = f"The suggested {what} are being updated."
        return ConflictError.coded("drafts_not_ready", cause, "Try again in a moment.")

    def explain(essays: Sequence[Submission]) -> list[Feedback]:
        if essays and not drafts.is_explained:
            raise not_ready("comments")
        return drafts.explain(essays)

    if room.rubric and progress["stage"] == "grades":
        raise not_ready("grades")
    return replace(drafts, explain=explain)


def _view(call: Call, room: Classroom) -> Json:
    drafts, progress = _drafts(call, room)
    created = next((header.created for header in call.classes.headers([room.id])), "")
    return views.class_view(room, created, drafts) | {"progress": progress}


def change_class(
    call: Call, class_id: str, command: Callable[..., Classroom], *arguments: object
) -> tuple[Classroom, Classroom]:
    """The class before and after the command. Its drafts are then brought up to date."""
    before, after = call.classes.change(class_id, lambda room: command(room, *arguments))
    drafts, _ = _drafts(call, after)
    call.service.metrics.count_decisions(before, after, drafts.results_for(after))
    return before, after


def _changed(before: Classroom, after: Classroom) -> Json:
    return {"essays": decisions.touched(before, after), "step": after.last_step}


def _plan(call: Call, room: Classroom, kind: downloads.Kind, query: bodies.DownloadQuery) -> Plan:
    if query.version not in (-1, room.version):
        cause = "The class has changed since you looked, so nothing was downloaded."
        raise ConflictError.coded("class_changed", cause, "Look at it again.")
    choices = Choices(query.drafts, overwrite=query.overwrite, comments=query.comments)
    drafts = current_drafts(call, room)
    return downloads.plan_download(room, drafts, kind, choices, query.assignment)
