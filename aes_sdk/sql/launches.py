"""An LTI launch's steps: the login that precedes it, and the session that it gives.

They are in the database, so that each step may reach another instance, and none needs a cookie.
"""

import json
import secrets
import time
from datetime import UTC, datetime
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, select

from aes_sdk.classroom.model import Classroom, Json, Settings
from aes_sdk.core.prompts.analysis import digest_of
from aes_sdk.sql.classes import insert_class, new_class_id
from aes_sdk.sql.database import Database
from aes_sdk.sql.keys import hash_of
from aes_sdk.sql.platforms import Platform, list_platforms
from aes_sdk.sql.schema import LTI_LINKS, LTI_LOGINS, LTI_PLATFORMS, LTI_SESSIONS, LTI_STUDENTS

PREFIX = "lti_"  # Of a session's token.
_LOGIN_SECONDS, _SESSION_SECONDS = 10 * 60, 8 * 3600
_SECONDS_TO_SAVE = 7 * 24 * 3600  # After a session has run out.
_SESSION = select(LTI_SESSIONS, LTI_LINKS.c.platform, LTI_PLATFORMS.c.tenant).where(
    LTI_SESSIONS.c.token_hash == bindparam("hash"),
    LTI_SESSIONS.c.expires > bindparam("since"),
    LTI_SESSIONS.c.class_id == LTI_LINKS.c.class_id,
    LTI_LINKS.c.platform == LTI_PLATFORMS.c.id,
)


class Launch(NamedTuple):
    """What a platform has vouched for."""

    user: str
    name: str
    is_teacher: bool
    course: str
    link: str  # The assignment's id.
    settings: Settings  # For the class, if this launch is the assignment's first.
    endpoint: Json  # The line item's address, and what may be done with it.


class Session(NamedTuple):
    """One person in one class."""

    tenant: str
    platform: str  # Its id.
    class_id: str
    user: str
    name: str
    is_teacher: bool
    expires: int


def add_login(database: Database, platform: Platform, state: str, nonce: str) -> None:
    """Note that a launch has been asked for."""
    now = int(time.time())
    row = {"state": hash_of(state), "nonce": hash_of(nonce), "platform": platform.id}
    with database.transaction() as connection:
        connection.execute(LTI_LOGINS.delete().where(LTI_LOGINS.c.expires <= now))
        connection.execute(LTI_LOGINS.insert(), row | {"expires": now + _LOGIN_SECONDS})


def platform_asked(database: Database, state: str) -> Platform | None:
    """The platform that the login with this state was sent to."""
    asked = LTI_LOGINS.c.state == hash_of(state), LTI_LOGINS.c.platform == LTI_PLATFORMS.c.id
    return next(iter(list_platforms(database, *asked)), None)


def use_login(database: Database, state: str, nonce: str) -> bool:
    """True only once, and only for a recent login that had both."""
    login = LTI_LOGINS.c.state == hash_of(state), LTI_LOGINS.c.nonce == hash_of(nonce)
    with database.transaction() as connection:
        delete = LTI_LOGINS.delete().where(*login, LTI_LOGINS.c.expires > int(time.time()))
        return connection.execute(delete).rowcount == 1


def start_session(database: Database, platform: Platform, launch: Launch) -> tuple[str, str]:
    """The session's token, and the id of the assignment's class, which is made if it is new."""
    token, now = PREFIX + secrets.token_hex(32), int(time.time())
    with database.transaction() as connection:
        # One launch at a time, so that two first ones make one class.
        mine = select(LTI_PLATFORMS.c.id).where(LTI_PLATFORMS.c.id == platform.id)
        connection.execute(mine.with_for_update())
        person = {"class_id": _class_for(connection, platform, launch), "user_id": launch.user}
        of_person = LTI_SESSIONS.delete().filter_by(**person)
        connection.execute(of_person.filter_by(is_teacher=not launch.is_teacher))
        old = LTI_SESSIONS.c.expires <= now - _SECONDS_TO_SAVE
        connection.execute(LTI_SESSIONS.delete().where(old))
        row = {"token_hash": hash_of(token), "name": json.dumps(launch.name), **person}
        ends = {"is_teacher": launch.is_teacher, "expires": now + _SESSION_SECONDS}
        connection.execute(LTI_SESSIONS.insert(), row | ends)
        known = select(LTI_STUDENTS.c.user_id).filter_by(**person)
        if not (launch.is_teacher or connection.execute(known).first()):
            connection.execute(LTI_STUDENTS.insert(), person | {"typed": "null", "posted": "{}"})
    return token, person["class_id"]


def session_of(database: Database, token: str) -> Session | None:
    """It may have run out. None if it is unknown, or its class or platform is gone."""
    values = {"hash": hash_of(token), "since": int(time.time()) - _SECONDS_TO_SAVE}
    for row in database.rows(_SESSION, values):
        who = row.user_id, json.loads(row.name), row.is_teacher
        return Session(row.tenant, row.platform, row.class_id, *who, row.expires)
    return None


def _class_for(connection: Connection, platform: Platform, launch: Launch) -> str:
    """A copied course has another id, and so other classes, even if its links keep theirs."""
    link = {"link_hash": digest_of([platform.id, launch.course, launch.link])}
    endpoint = {"endpoint": json.dumps(launch.endpoint)}
    if known := connection.execute(select(LTI_LINKS.c.class_id).filter_by(**link)).scalar():
        if launch.is_teacher:
            connection.execute(LTI_LINKS.update().filter_by(**link).values(endpoint))
        return str(known)
    room = Classroom(new_class_id(), launch.settings)
    created = datetime.now(UTC).isoformat(timespec="milliseconds")
    insert_class(connection, room, platform.tenant, created)
    choices = {"drafts": 0, "is_open": True, "shows_marks": False, "busy_until": 0}
    row = {"class_id": room.id, "platform": platform.id, **link, **endpoint, **choices}
    connection.execute(LTI_LINKS.insert(), row)
    return room.id
