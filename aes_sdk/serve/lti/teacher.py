"""The routes for a teacher who came by a launch: the students' page, and sending grades."""

import time
from dataclasses import replace

from fastapi import APIRouter
from pydantic import BaseModel, Field

from aes_sdk.classroom.model import Json
from aes_sdk.classroom.plan import Choices, Plan, PlanLine, make_plan, record_hand_back
from aes_sdk.core.errors import ConflictError, InputError
from aes_sdk.core.prompts.analysis import digest_of
from aes_sdk.core.scale import format_number
from aes_sdk.lms.lti import BEING_SENT, LineItem
from aes_sdk.serve.classes import views
from aes_sdk.serve.classes.routes import change_class, current_drafts
from aes_sdk.serve.errors import DESK, Refused
from aes_sdk.serve.lti.client import PlatformSession
from aes_sdk.serve.lti.gradebook import Busy, Gradebook
from aes_sdk.serve.service import Call, LaneRoute
from aes_sdk.sql.linked_class import OneClass
from aes_sdk.sql.platforms import Platform, platform_of

router = APIRouter(prefix="/v1/classes/{class_id}/lti", route_class=LaneRoute)

_SECONDS_A_REQUEST = 10  # Then the page shows how far it is, and asks for more.
_SECONDS_TO_LOOK_AGAIN = 10


class PageSettings(BaseModel):
    """The teacher's choices for the students' page."""

    drafts: int = Field(ge=0, le=10)
    is_open: bool
    shows_marks: bool


class Sending(BaseModel):
    """The `keys` of the lines that the teacher saw. A line that has changed since is not sent."""

    keys: list[str]
    comments: bool = True
    overwrite: bool = False


@router.get("", response_model=Json)
def get_page_settings(call: Call, class_id: str) -> object:
    """Give the choices for the students' page."""
    link = _linked(call, class_id)[0].link()
    return {name: getattr(link, name) for name in PageSettings.model_fields}


@router.put("", response_model=Json)
def put_page_settings(call: Call, class_id: str, body: PageSettings) -> object:
    """Set them."""
    _linked(call, class_id)[0].change_link(**body.model_dump())
    return body.model_dump()


@router.get("/grades", response_model=Json)
def check_grades(
    call: Call, class_id: str, comments: bool = True, overwrite: bool = False
) -> object:
    """Say what would be posted for whom, and why the others would get nothing."""
    classes, platform = _linked(call, class_id)
    with PlatformSession(platform) as http:
        try:
            target, plan = _plan(call, Gradebook(classes, platform, http), comments, overwrite)
        except (Busy, InputError) as error:
            return views.plan_view(Plan(None, [])) | _stopped(error)
    view = views.plan_view(plan)
    for sent, line in zip(view["sent"], plan.sent, strict=True):
        assert line.entry
        sent["grade"] = f"{line.entry.grade} out of {format_number(target.out_of(line.entry))}"
        sent |= {"key": _key(target, line), "comment": target.new_comment(line.entry)}
        sent["replaces"] = target.entered(line.entry.recipient)
    return view | {"wait": None, "problem": None}


@router.post("/grades", response_model=Json)
def send_grades(call: Call, class_id: str, body: Sending) -> object:
    """Post for a few seconds. Unless `wait` is null, ask again after that many, with the rest."""
    classes, platform = _linked(call, class_id)
    answer: Json = {"sent": [], "refused": {}, "wait": None, "problem": None}
    with PlatformSession(platform) as http:
        try:
            book = Gradebook(classes, platform, http)
            target, plan = _plan(call, book, body.comments, body.overwrite)
            planned = {_key(target, line): line for line in plan.sent}
            lines = {key: planned[key] for key in body.keys if key in planned}
            chosen = replace(plan, lines=list(lines.values()))
            change_class(call, class_id, record_hand_back, chosen)
            end = time.monotonic() + _SECONDS_A_REQUEST
            for key, line in lines.items():
                if time.monotonic() > end:
                    raise Busy(0)
                if words := book.post(target, line):
                    answer["refused"][key] = words
                else:
                    answer["sent"].append(key)
            if any(line.reason == BEING_SENT for line in plan.lines):
                raise Busy(_SECONDS_TO_LOOK_AGAIN)
        except (Busy, InputError) as error:
            answer |= _stopped(error)
    return answer


def _linked(call: Call, class_id: str) -> tuple[OneClass, Platform]:
    classes, database = call.classes, call.service.database
    if not (classes.headers([class_id]) and (platform := platform_of(database, class_id))):
        raise Refused("unknown_class", "No registered platform has such a class.")
    return OneClass(database, classes.tenant, class_id), platform


def _plan(call: Call, book: Gradebook, comments: bool, overwrite: bool) -> tuple[LineItem, Plan]:
    """Only grades that the teacher has given or accepted."""
    drafts = current_drafts(call, room := book.classes.open(book.classes.class_id))
    drafts.explain(list(room.submissions.values())[:1])  # If it is not ready, call no platform.
    target = book.read(comments)
    choices = Choices(drafts=False, overwrite=overwrite, comments=True)  # Pages need them too.
    return target, make_plan(room, drafts, target, choices)


def _key(target: LineItem, line: PlanLine) -> str:
    entry = line.entry
    assert entry
    seen = entry.grade, target.new_comment(entry), target.entered(entry.recipient)
    return digest_of([entry.recipient.id, *seen])[:16]


def _stopped(error: Busy | InputError) -> Json:
    if isinstance(error, Busy):
        return {"wait": error.args[0], "problem": None}
    if isinstance(error, ConflictError) and error.code == "drafts_not_ready":
        return {"wait": 1, "problem": None}
    return {"wait": None, "problem": DESK(error)}
