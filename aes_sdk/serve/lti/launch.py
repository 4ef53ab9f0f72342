"""The launch: a login, the platform's signed answer, and then a session for one class.

pylti1p3 checks the token. It expects a cookie to show that the browser which brings the answer is
the one that began the login, and a frame may get no cookies. So launch.js keeps the login's state
in the tab's own storage, and only asks for a session if it finds it there again.
"""

import time
from collections.abc import Mapping
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, Response
from pydantic import BaseModel, Field, ValidationError
from pylti1p3.cookie import CookieService
from pylti1p3.exception import LtiException, LtiKeyException, OIDCException, ToolConfException
from pylti1p3.message_launch import MessageLaunch
from pylti1p3.oidc_login import OIDCLogin
from pylti1p3.registration import Registration, TKeySet
from pylti1p3.request import Request as LtiRequest
from pylti1p3.session import SessionService

from aes_sdk.classroom.model import Json, Settings
from aes_sdk.core.prompts.arguments import teachers_text
from aes_sdk.core.text.markup import as_document
from aes_sdk.lms.lti import OTHER
from aes_sdk.serve.errors import Refused, log
from aes_sdk.serve.lti import pages
from aes_sdk.serve.lti.client import PlatformSession, configuration
from aes_sdk.serve.service import Call, LaneRoute
from aes_sdk.sql import launches
from aes_sdk.sql.database import Database
from aes_sdk.sql.keys import hash_of
from aes_sdk.sql.platforms import Platform, list_platforms, platforms_from

router = APIRouter(prefix="/lti", route_class=LaneRoute)

_MEMBER = "http://purl.imsglobal.org/vocab/lis/v2/membership"
# Only roles in this course count. Canvas also sends those that the user has anywhere else.
_STUDENTS = {"Learner", f"{_MEMBER}#Learner"}
_TEACHERS = {"Instructor", f"{_MEMBER}#Instructor", f"{_MEMBER}/Instructor#TeachingAssistant"}
_AGAIN = "Open the assignment again from your course."
_USED = f"This launch is too old, or has been used already. {_AGAIN}"
_KEY_SET_SECONDS = 3600
_key_sets: dict[str, tuple[float, TKeySet]] = {}


class _Named(BaseModel, coerce_numbers_to_str=True):
    id: str = ""
    title: str | None = None
    description: str | None = None


class _Endpoint(BaseModel):
    scope: list[str] = []
    lineitem: str | None = None


class _Claims(BaseModel):
    sub: str = Field(pattern="^[ -~]{1,255}$")
    aud: str | list[str]
    azp: str | None = None
    name: str | None = None
    given_name: str | None = None
    family_name: str | None = None
    roles: list[str] = Field(alias="https://purl.imsglobal.org/spec/lti/claim/roles")
    deployment: str | int = Field(alias="https://purl.imsglobal.org/spec/lti/claim/deployment_id")
    context: _Named = Field(_Named(), alias="https://purl.imsglobal.org/spec/lti/claim/context")
    link: _Named = Field(alias="https://purl.imsglobal.org/spec/lti/claim/resource_link")
    endpoint: _Endpoint = Field(
        _Endpoint(), alias="https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
    )


class Answer(BaseModel):
    """What the platform posted to the launch's address."""

    state: str
    id_token: str


class _Exchange(LtiRequest, SessionService, CookieService):
    """One request's parameters, storage and cookie, in the forms that pylti1p3 asks for."""

    def __init__(self, database: Database, platform: Platform, given: Mapping[str, str]) -> None:
        self._database, self._platform, self._given = database, platform, given
        self.state = given.get("state", "")

    def get_param(self, key: str) -> str:
        return self._given.get(key, "")

    def is_secure(self) -> bool:
        return self._platform.tool_url.startswith("https:")

    def set_cookie(self, name: str, value: str | int, exp: int | None = None) -> None:
        self.state = name

    def get_cookie(self, name: str) -> str:
        return self.state

    def check_state_is_valid(self, state: str, id_token_hash: str) -> bool:
        return False  # No launch is accepted a second time.

    def save_nonce(self, nonce: str) -> None:
        launches.add_login(self._database, self._platform, self.state, nonce)

    def check_nonce(self, nonce: str) -> bool:
        return launches.use_login(self._database, self.state, str(nonce))

    def _set_value(self, key: str, value: object) -> None:
        """The session holds all that is needed of a launch."""


class _Login(OIDCLogin[Any, Any, Any, Any, str]):
    def get_redirect(self, url: str) -> Any:
        return url


class _Launch(MessageLaunch[Any, Any, Any, Any]):
    def _get_request_param(self, key: str) -> str:
        return str(self._request.get_param(key))

    def fetch_public_key(self, key_set_url: str) -> TKeySet:
        """Fetch them again after an hour, or at once if the platform has a new key."""
        until, known = _key_sets.get(key_set_url, (0, {"keys": []}))
        if time.monotonic() > until or self._jwt["header"].get("kid") not in _ids(known):
            known = super().fetch_public_key(key_set_url)
            if _ids(known):
                _key_sets[key_set_url] = time.monotonic() + _KEY_SET_SECONDS, known
        return known


async def _parameters(request: Request) -> dict[str, str]:
    form = await request.form(max_files=0)
    given = {name: str(value) for name, value in [*request.query_params.items(), *form.items()]}
    return given | {"referrer": request.headers.get("origin") or request.headers.get("referer", "")}


Parameters = Annotated[dict[str, str], Depends(_parameters)]


@router.get("/keys", response_model=Json)
def public_keys(call: Call) -> object:
    """Give the tool's public keys, with which platforms check its requests for access tokens."""
    platforms = list_platforms(call.service.database)
    return {"keys": [Registration.get_jwk(platform.public_key) for platform in platforms]}


@router.api_route("/login", methods=["GET", "POST"])
def login(call: Call, given: Parameters) -> Response:
    """Send the browser to the platform, to be vouched for."""
    database, client = call.service.database, given.get("client_id")
    known = platforms_from(database, given.get("iss", ""))
    if len(known := [each for each in known if not client or client == each.client_id]) != 1:
        named = f"the issuer “{given.get('iss', '')[:200]}” and the client id “{client or '':.200}”"
        problem = f"No platform is registered with {named}. Show your administrator this message."
        return pages.launch_page(_referring(database, given), problem)
    exchange = _Exchange(database, platform := known[0], given)
    asking = _Login(
        exchange, configuration(platform), session_service=exchange, cookie_service=exchange
    )
    try:
        address = str(asking.get_redirect_object(f"{platform.tool_url}/lti/launch"))
    except OIDCException as error:
        return pages.launch_page(platform, f"{error}. {_AGAIN}")
    return pages.launch_page(platform, state=exchange.state, address=address)


@router.api_route("/launch", methods=["GET", "POST"])
def launch(call: Call, given: Parameters) -> Response:
    """Hand the platform's answer to launch.js. Nothing is checked or used up yet."""
    database, state = call.service.database, given.get("state", "")
    if (platform := launches.platform_asked(database, state)) is None:
        return pages.launch_page(_referring(database, given), _USED)
    if "id_token" not in given:
        why = given.get("error_description") or given.get("error", "no token")
        return pages.launch_page(platform, f"The platform refused the launch: {why:.200}. {_AGAIN}")
    return pages.launch_page(platform, state=state, id_token=given["id_token"])


@router.post("/session", response_model=dict[str, str])
def start_session(call: Call, answer: Answer) -> object:
    """Check the platform's answer, and give a session's token and the page to open with it."""
    database = call.service.database
    if (platform := launches.platform_asked(database, answer.state)) is None:
        raise Refused("unauthorized", _USED)
    launched = _launch_of(_checked(database, platform, answer), platform)
    token, class_id = launches.start_session(database, platform, launched)
    page = f"../?launch={class_id}#/{class_id}/essays"
    return {
        "token": token,
        "class": class_id,
        "person": hash_of(f"{platform.id} {launched.user}"),
        "page": page if launched.is_teacher else f"student?launch={class_id}",
    }


def _checked(database: Database, platform: Platform, answer: Answer) -> _Claims:
    exchange = _Exchange(database, platform, answer.model_dump())
    services: Json = {"session_service": exchange, "cookie_service": exchange}
    # pylti1p3 compares the audience itself. A platform's clock may be ahead, and the nonce is new.
    options: Any = {"verify_aud": False, "verify_iat": False, "require": ["exp"]}
    try:
        with PlatformSession(platform) as http:
            message = _Launch(exchange, configuration(platform), requests_session=http, **services)
            if not message.set_jwt_verify_options(options).validate().is_resource_launch():
                raise LtiException("Only an assignment's own link can be launched")
        claims = _Claims.model_validate(message.get_launch_data())
        if claims.azp not in (None, platform.client_id):
            raise LtiException("The token is for another client id")
        return claims
    except LtiKeyException:  # Its message may quote whatever the address answered.
        why = f"The token's key could not be had from {platform.keys_url}"
    except (LtiException, ToolConfException) as error:
        why = str(error).rstrip(".")[:200]
    except (ValidationError, AttributeError, LookupError, TypeError):  # It trusts JSON's shape.
        why = "The token or the platform's keys are not in the form that LTI 1.3 has"
    log.warning("A launch from the platform %s was refused: %a", platform.id, why)
    remedy = f"{_AGAIN} If it happens again, show your administrator this message."
    raise Refused("unauthorized", f"The launch was refused. {why}. {remedy}")


def _launch_of(claims: _Claims, platform: Platform) -> launches.Launch:
    """Someone with both roles in one course is a student, and so sees no classmate's work."""
    if (_STUDENTS | _TEACHERS).isdisjoint(claims.roles):
        raise Refused("missing_scope", "Only this course's students and teachers can open this.")
    name = claims.name or f"{claims.given_name or ''} {claims.family_name or ''}"
    title = " ".join((claims.link.title or "").split())[:200] or "Assignment"
    task = teachers_text(str(as_document(claims.link.description or ""))[:20_000], "The task")
    # LTI's ids are unique only within a deployment. Canvas's and Moodle's are so across them, and
    # a class must stay when the tool is installed again, as a new deployment.
    within = f"{claims.deployment!r} " if platform.kind == OTHER else ""
    return launches.Launch(
        claims.sub,
        " ".join(name.split())[:200],
        _STUDENTS.isdisjoint(claims.roles),
        within + claims.context.id,
        claims.link.id,
        Settings(title, assignment=task),
        claims.endpoint.model_dump(),
    )


def _referring(database: Database, given: Mapping[str, str]) -> Platform | None:
    """The platform whose page sent the browser here, so that its frame can show a refusal."""
    site = given["referrer"] + "/"
    for platform in list_platforms(database):
        if any(site.startswith(f"{origin}/") for origin in platform.origins):
            return platform
    return None


def _ids(key_set: TKeySet) -> list[str | None]:
    return [key.get("kid") for key in key_set["keys"]]
