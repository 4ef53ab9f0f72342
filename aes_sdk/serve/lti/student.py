"""The routes of the student's page. The session says whose work it is: no request names anyone."""

from typing import Annotated

from fastapi import APIRouter, File, Response
from pydantic import BaseModel

from aes_sdk.classroom.drops import submission_of
from aes_sdk.classroom.hand_ins import hand_in
from aes_sdk.classroom.model import Classroom, Json
from aes_sdk.core.errors import ConflictError, InputError
from aes_sdk.core.text.document import Document
from aes_sdk.core.text.markup import as_document
from aes_sdk.formats.documents import mark_name, read_document
from aes_sdk.formats.records import quiet
from aes_sdk.formats.sources import read_limited
from aes_sdk.lms.lti import platform_name
from aes_sdk.lms.protocol import Origin
from aes_sdk.serve import limits
from aes_sdk.serve.classes.bodies import TextRequest
from aes_sdk.serve.lti import pages
from aes_sdk.serve.lti.feedback import Work
from aes_sdk.serve.models import file_name
from aes_sdk.serve.service import Call, LaneRoute
from aes_sdk.sql.launches import Session
from aes_sdk.sql.linked_class import OneClass, PageKind
from aes_sdk.sql.platforms import platform_of

router = APIRouter(prefix="/lti", route_class=LaneRoute)

# With MOST_HAND_INS, it keeps one student from filling a class.
_MOST_CHARACTERS = 60_000


class Typed(BaseModel):
    """What is in the box."""

    text: str


@router.get("/student")
def student_page(call: Call, launch: str = "") -> Response:
    """Give the page, which the class's platform may frame."""
    return pages.student_page(platform_of(call.service.database, launch))


@router.get("/work", response_model=Json)
def get_work(call: Call) -> object:
    """Give the task, the student's text, and their feedback or their place in the queue for it."""
    classes, session = _opened(call)
    work = Work.of(classes, session)
    settings, last = work.room.settings, next(reversed(work.essays), None)
    typed = classes.typed(session.user)
    return {
        "title": settings.title,
        "task": str(as_document(settings.assignment or "")),
        "words": settings.words and list(settings.words),
        "name": session.name,
        "is_open": work.link.is_open,
        "typed": typed,
        "handed_in": last and {"text": str(last.text), "at": last.received},
        "turns": work.link.drafts,
        "turns_left": work.turns_left,
        "place": call.service.feedback.place(classes, session) if work.is_waiting else None,
        "feedback": _marks(classes, session, work) or _feedback(work),
    }


@router.put("/work/typed", status_code=204)
def save_typed(call: Call, body: Typed) -> None:
    """Keep what the student has typed so far. The teacher does not see it."""
    classes, session = _opened(call)
    classes.save_typed(session.user, body.text)


@router.post("/work", response_model=Json)
def hand_in_work(call: Call, body: Typed) -> object:
    """Add the text to the class. It is stored before the answer, and feedback comes later."""
    classes, session = _opened(call)
    if not body.text.strip():
        raise InputError("The box is empty. Write your answer in it, or choose a file.")
    if not classes.link().is_open:
        raise ConflictError("Your teacher is not taking any more work here. Talk to them.")
    origin = Origin(platform_name(session.platform), session.user, session.name)
    essay = submission_of(origin, mark_name(Document(_within_limit(body.text)), session.name))

    def command(room: Classroom) -> Classroom:
        room = hand_in(room, essay)
        texts = [each.text for each in room.submissions.values()]
        limits.check_size("A class", len(texts), sum(map(len, texts)), "Tell your teacher.")
        return room

    classes.change(session.class_id, command)
    classes.save_typed(session.user, None)
    return get_work(call)


@router.post("/work/file", response_model=Json)
def read_file(call: Call, body: Annotated[TextRequest, File()]) -> object:
    """Give a file's text for the box, so that the student sees what they will hand in."""
    text = read_document(read_limited(body.file.file), file_name(body.file), quiet).document
    if not text.strip():
        raise InputError("No writing was found in this file. Choose another, or type in the box.")
    return {"text": _within_limit(str(text)), "has_picture": text.has_picture}


def _opened(call: Call) -> tuple[OneClass, Session]:
    classes = call.classes
    assert call.session and isinstance(classes, OneClass)  # The gate sees to it.
    return classes, call.session


def _within_limit(text: str) -> str:
    if len(text) > _MOST_CHARACTERS:
        raise InputError(
            f"This has {len(text):,} characters, and the most is {_MOST_CHARACTERS:,}. Make it "
            "shorter, or talk to your teacher."
        )
    return text


def _feedback(work: Work) -> Json | None:
    """The last that was made, which may be on an earlier hand-in."""
    for essay, page in work.having(PageKind.DRAFT, PageKind.HELD)[-1:]:
        return {"html": page["html"], "on": "newest" if essay is work.essays[-1] else "earlier"}
    return None


def _marks(classes: OneClass, session: Session, work: Work) -> Json | None:
    """The page that went with their grade, if the teacher shows it, until they hand in again."""
    marked = work.having(PageKind.MARKED) if work.link.shows_marks else []
    for _, page in sorted(marked, key=lambda pair: pair[1]["at"])[-1:]:
        posted = classes.posted(session.user).get(session.user)
        is_sent = posted and posted.share == page["share"] and not posted.before
        is_theirs = page["user"] == session.user
        if is_sent and is_theirs and page["at"] > work.essays[-1].received:
            return {"html": page["html"], "on": "marked"}
    return None
