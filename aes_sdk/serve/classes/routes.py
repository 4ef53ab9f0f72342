"""The routes for a class as a whole: its files, its rubric, and its downloads."""

import logging
from dataclasses import replace
from pathlib import PurePath
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, File, Query, Request, Response

from aes_sdk.classes import deciding, downloads, intake
from aes_sdk.classes.records import Settings
from aes_sdk.classes.sample import create_sample
from aes_sdk.classes.storage import Classroom, Companion, Editing
from aes_sdk.core.errors import ConflictError, InputError
from aes_sdk.core.grading import parse_grading
from aes_sdk.core.prompts import arguments
from aes_sdk.core.rubric import Criterion, Rubric
from aes_sdk.formats.documents import read_document
from aes_sdk.formats.entries import read_file
from aes_sdk.serve import limits
from aes_sdk.serve.classes import bodies, views
from aes_sdk.serve.errors import Code, Refused
from aes_sdk.serve.received import receiving
from aes_sdk.serve.requests import Segment
from aes_sdk.serve.service import Call
from aes_sdk.serve.wire import Asked

router = APIRouter(prefix="/v1", tags=["classes"])

_BYTES = "application/octet-stream"
_A_FILE: dict[int | str, dict[str, Any]] = {
    200: {"content": {_BYTES: {"schema": {"type": "string", "contentMediaType": _BYTES}}}}
}


class DownloadQuery(Asked, strict=False):
    """With `drafts`, those that need no review count as grades. `comments` is for Moodle."""

    drafts: bool = True
    comments: bool = True
    overwrite: bool = False
    assignment: str = ""


@router.get("/classes", response_model=bodies.ClassList)
async def list_classes(request: Request) -> Response:
    """List the tenant's classes."""
    call = Call.of(request)
    return await call.answer(lambda _: {"classes": list(map(views.summary_of, call.classes.all()))})


@router.post("/classes", response_model=bodies.Joined, status_code=201)
async def create_class(request: Request, body: Annotated[bodies.FilesRequest, File()]) -> Response:
    """Make a class of the essays in these files."""
    call = Call.of(request)

    def work(_: object) -> object:
        drop = _read(body, None)
        if not drop.essays:
            raise InputError(
                " ".join(
                    [
                        *drop.problems,
                        "This holds students, but no essays. Add the zip of submissions with it.",
                    ]
                )
            )
        title = PurePath(body.files[0].filename or "").stem[:200] if len(body.files) == 1 else ""
        with call.classes.creating(Settings(title or "New class")) as room:
            added = _join(room, drop)
        return _view(call, room.id) | {"added": added}

    return await call.answer(work, 201)


@router.post("/sample-class", response_model=bodies.Class, status_code=201)
async def create_sample_class(request: Request) -> Response:
    """Make a small class to try things on."""
    call = Call.of(request)
    return await call.answer(lambda _: _view(call, create_sample(call.classes)), 201)


@router.get("/classes/{class_id}", response_model=bodies.Class)
async def get_class(request: Request, class_id: Segment) -> Response:
    """Give a class as it stands. Drafts that are out of date are made again behind this."""
    call = Call.of(request)
    return await call.answer(lambda _: _view(call, class_id))


@router.delete("/classes/{class_id}", status_code=204)
async def delete_class(request: Request, class_id: Segment) -> Response:
    """Delete a class with all that it holds. Classes that learned from it learn again without."""
    call = Call.of(request)

    def work(_: object) -> None:
        with call.classes.editing(class_id) as room:
            room.delete()
        call.service.drafter.forget(class_id)

    await call.run(work)
    return Response(status_code=204)


@router.get("/classes/{class_id}/progress", response_model=bodies.Progress)
async def get_progress(request: Request, class_id: Segment) -> Response:
    """Say how far the drafts are."""
    call = Call.of(request)
    return await call.answer(lambda _: call.keep_up(call.classes.open(class_id)))


@router.post("/classes/{class_id}/files", response_model=bodies.Joined)
async def add_files(
    request: Request, class_id: Segment, body: Annotated[bodies.FilesRequest, File()]
) -> Response:
    """Add late work, a worksheet or a gradebook. What the class has already is passed over."""
    call = Call.of(request)

    def work(_: object) -> object:
        drop = _read(body, call.classes.open(class_id).companions().get(intake.WORKSHEET))
        with call.classes.editing(class_id) as room:
            added = _join(room, drop)
        return _view(call, class_id) | {"added": added}

    return await call.answer(work)


@router.put("/classes/{class_id}/settings", response_model=bodies.Class)
async def put_settings(
    request: Request, class_id: Segment, body: bodies.SettingsRequest
) -> Response:
    """Say what the task is, and how it is graded."""
    call = Call.of(request)

    def work(_: object) -> object:
        settings = _settings(body)
        earlier = [own for own in call.classes.some(body.learns_from) if own.id != class_id]
        _check_same_rubric(earlier, deciding.rubric_of(settings))
        settings = replace(settings, learns_from=tuple(own.id for own in earlier))
        with call.classes.editing(class_id) as room:
            deciding.change_settings(room, settings, body.discard_grades)
        return _view(call, class_id)

    return await call.answer(work)


@router.get("/classes/{class_id}/downloads/{kind}/check", response_model=bodies.DownloadCheck)
async def check_download(
    request: Request,
    class_id: Segment,
    kind: downloads.Kind,
    query: Annotated[DownloadQuery, Query()],
) -> Response:
    """Say who would get nothing from this download, and why."""
    call = Call.of(request)

    def work(_: object) -> object:
        room, made, problem = drafted(call, call.classes.open(class_id)), downloads.Download(), None
        try:
            made = _download(room, kind, query)
        except InputError as error:
            problem = str(error)
        return {
            "students": made.students,
            "left": [own._asdict() for own in made.left],
            "remarks": made.remarks,
            "problem": problem,
            "assignments": downloads.assignments_in(room.companions()),
        }

    return await call.answer(work)


@router.get("/classes/{class_id}/downloads/{kind}", response_class=Response, responses=_A_FILE)
async def download(
    request: Request,
    class_id: Segment,
    kind: downloads.Kind,
    query: Annotated[DownloadQuery, Query()],
) -> Response:
    """Give grades or feedback as a file."""
    call = Call.of(request)

    def work(_: object) -> Response:
        room = drafted(call, call.classes.open(class_id))
        title = "".join(own if own.isalnum() else " " for own in room.settings.title[:80])
        name = quote("-".join([*title.split(), kind]) + downloads.ENDINGS[kind])
        headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{name}"}
        made = _download(room, kind, query)
        if call.service.uploads:
            call.service.uploads.add(made.written, logging.getLogger("aes_sdk").warning)
        return Response(made.content, headers=headers, media_type=_BYTES)

    return await call.run(work)


@router.post("/text", response_model=bodies.Text)
async def read_text(request: Request, body: Annotated[bodies.TextRequest, File()]) -> Response:
    """Give the text of a document, such as the sheet that the students wrote into."""

    def work(_: object) -> object:
        with receiving() as received:
            path = received.save(body.file)
            return {"text": read_document(read_file(path), path.name, lambda _: None).document}

    return await Call.of(request).answer(work)


def drafted(call: Call, room: Classroom) -> Classroom:
    """Raise ConflictError unless its drafts are up to date."""
    deciding.rubric_of(room.settings)
    if call.keep_up(room)["state"] != "ready":
        raise ConflictError("The suggested grades are being updated. Try again in a moment.")
    return room


def _view(call: Call, class_id: str) -> dict[str, Any]:
    room = call.classes.open(class_id)
    return views.class_of(room, call.keep_up(room))


def _read(body: bodies.FilesRequest, worksheet: Companion | None) -> intake.Drop:
    with receiving() as received:
        paths, told = list(map(received.save, body.files)), received.told
        drop = intake.read_drop(paths, body.columns(), worksheet, received.folder, received.limited)
    drop.essays = [(replace(a, error=a.error and told(a.error)), text) for a, text in drop.essays]
    drop.notes, drop.problems = list(map(told, drop.notes)), list(map(told, drop.problems))
    return drop


def _join(room: Editing, drop: intake.Drop) -> int:
    added = intake.join(room, drop)
    if added and (room.count() > limits.UPLOAD_ESSAYS or room.characters() > limits.CHARACTERS):
        raise Refused(
            Code.TOO_LARGE,
            f"A class may hold {limits.UPLOAD_ESSAYS:,} essays, and {limits.CHARACTERS:,} "
            "characters in all. Make another class for these.",
        )
    return added


def _settings(body: bodies.SettingsRequest) -> Settings:
    criteria = [
        Criterion(own.name, parse_grading(own.scale).plain, own.weight)
        for own in body.criteria or ()
    ]
    rubric = Rubric.of(None if body.scale is None else parse_grading(body.scale), criteria or None)
    return Settings(
        " ".join(body.title.split()) or "Class",
        Rubric.from_json(rubric.to_json()),  # As it is read back, so that the two compare equal.
        arguments.teachers_text(body.assignment, "The task"),
        arguments.teachers_text(body.template, "The template"),
        arguments.as_word_limits(body.words),
    )


def _check_same_rubric(earlier: list[Classroom], rubric: Rubric) -> None:
    for own in earlier:
        if not (own.settings.rubric and own.settings.rubric.gradings == rubric.gradings):
            raise InputError(
                f"{own.settings.title!r} was graded on another scale, so its grades cannot be "
                "learned from. Keep its scale, or do not learn from it."
            )


def _download(room: Classroom, kind: downloads.Kind, query: DownloadQuery) -> downloads.Download:
    choices = downloads.Choices(query.drafts, query.comments, query.overwrite, query.assignment)
    papers, rubric = room.papers(with_text=True), deciding.rubric_of(room.settings)
    return downloads.make_download(
        kind, papers, room.companions(), rubric, room.settings.title, choices
    )
