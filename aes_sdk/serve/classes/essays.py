"""The routes for a class's essays, and the teacher's decisions on them."""

from collections.abc import Callable

from fastapi import APIRouter, Request, Response

from aes_sdk.classes import deciding
from aes_sdk.classes.records import How
from aes_sdk.classes.standing import Status, statuses
from aes_sdk.classes.storage import Editing
from aes_sdk.serve.classes import bodies, views
from aes_sdk.serve.classes.routes import drafted
from aes_sdk.serve.requests import Segment
from aes_sdk.serve.service import Call

router = APIRouter(prefix="/v1/classes/{class_id}", tags=["classes"])


@router.get("/concerns", response_model=bodies.Concerns)
async def count_concerns(request: Request, class_id: Segment) -> Response:
    """Count the essays with a concern, without making any draft."""
    call = Call.of(request)

    def work(_: object) -> object:
        papers = call.classes.open(class_id).papers(with_text=True)
        unread = statuses(papers).count(Status.CONCERN)
        return {"essays": sum(bool(own.concerns) for own in papers), "unread": unread}

    return await call.answer(work)


@router.get("/essays/{number}", response_model=bodies.Essay)
async def get_essay(
    request: Request, class_id: Segment, number: int, blind: bool = False
) -> Response:
    """Give an essay marked up, with its draft. With `blind`, nothing that the model thinks."""
    call = Call.of(request)

    def work(_: object) -> object:
        room = call.classes.open(class_id)
        paper = room.paper(number)
        others = [] if blind else map(room.paper, room.numbers_of(paper.author.id))
        status = statuses([paper, *others])[0]
        return views.essay_of(room, paper, status, blind)

    return await call.answer(work)


@router.patch("/essays/{number}", response_model=bodies.Changed)
async def decide(
    request: Request, class_id: Segment, number: int, body: bodies.DecisionRequest
) -> Response:
    """Set an essay's marks or comment. Sending the same change again does nothing."""
    change = deciding.Change(body.version, body.marks, How(body.how), body.comment, body.dismissed)
    return await _edit(request, class_id, lambda room: deciding.decide(room, number, change))


@router.delete("/essays/{number}", response_model=bodies.Changed)
async def delete_essay(request: Request, class_id: Segment, number: int) -> Response:
    """Delete an essay with all that was decided of it. This cannot be undone."""

    def edit(room: Editing) -> list[int]:
        room.remove([room.paper(number).number])
        return [number]

    return await _edit(request, class_id, edit)


@router.post("/accept", response_model=bodies.Changed)
async def accept_drafts(request: Request, class_id: Segment) -> Response:
    """Accept every draft that needs no review, as one change, but none beside a concern."""
    call = Call.of(request)
    await call.run(lambda _: drafted(call, call.classes.open(class_id)))
    return await _edit(request, class_id, deciding.accept_all)


@router.post("/undo", response_model=bodies.Changed)
async def undo(request: Request, class_id: Segment, body: bodies.UndoRequest) -> Response:
    """Undo the last change to marks or comments."""
    return await _edit(request, class_id, lambda room: deciding.undo(room, body.step))


async def _edit(request: Request, class_id: str, edit: Callable[[Editing], list[int]]) -> Response:
    call = Call.of(request)

    def work(_: object) -> object:
        with call.classes.editing(class_id) as room:
            changed = {"essays": edit(room), "step": room.last_step()[0]}
        call.keep_up(call.classes.open(class_id))
        return changed

    return await call.answer(work)
