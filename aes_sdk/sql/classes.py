"""One tenant's classes in the database. Every change is one transaction, under the class's lock."""

import json
import re
import secrets
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, Select, bindparam, func, select

from aes_sdk.classroom.model import (
    Classroom,
    Decision,
    Json,
    Step,
    Student,
    StudentList,
    Submission,
    document_from_json,
    document_to_json,
)
from aes_sdk.core.errors import UnknownClassError
from aes_sdk.core.prompts.library import LruCache
from aes_sdk.sql.database import Database
from aes_sdk.sql.schema import (
    CLASSROOMS,
    DRAFTS,
    LTI_LINKS,
    LTI_OF_A_CLASS,
    LTI_PAGES,
    LTI_SESSIONS,
    LTI_STUDENTS,
    RECORDS,
)

_ID = re.compile("[0-9a-f]{24}")
_HEADER = "class"  # The kind of the record that has all but the collections.
_COLLECTIONS = ("students", "submissions", "decisions", "lists", "steps")
_CHARACTERS_IN_MEMORY = 100_000_000
# By class id, each with the stamp that it was loaded at.
_loaded: LruCache[tuple[str, Classroom]] = LruCache(_CHARACTERS_IN_MEMORY)


class Header(NamedTuple):
    """What is known of a class without reading its essays."""

    room: Classroom  # Without its collections.
    created: str
    essays: int


def new_class_id() -> str:
    """Random, so that nobody can guess it."""
    return secrets.token_hex(12)


class SqlClasses:
    """The only way to a class, so that no tenant reaches another's."""

    def __init__(self, database: Database, tenant: str) -> None:
        self._database, self.tenant = database, tenant

    def headers(self, ids: Sequence[str] | None = None) -> list[Header]:
        """Of all classes from the newest, or of those of `ids` that exist from the oldest."""
        essays = RECORDS.alias()
        count = select(func.count()).where(
            essays.c.class_id == CLASSROOMS.c.id, essays.c.kind == "submissions"
        )
        query = self._select(ids).add_columns(RECORDS.c.fields, count.scalar_subquery())
        query = query.where(RECORDS.c.class_id == CLASSROOMS.c.id, RECORDS.c.kind == _HEADER)
        return [
            Header(Classroom.from_json(json.loads(row.fields)), row.created, row[-1])
            for row in self._database.rows(query)
        ]

    def all(self) -> list[Classroom]:
        """The newest first."""
        return list(self._read(None))

    def some(self, ids: Sequence[str]) -> list[Classroom]:
        """Those that exist, the oldest first."""
        return list(self._read(ids)) if ids else []

    def open(self, class_id: str) -> Classroom:
        """Raise UnknownClassError if the tenant has none with this id."""
        for room in self._read([class_id]):
            return room
        raise _unknown()

    def create(self, room: Classroom) -> None:
        """Store a new class, whose id is from `new_class_id`."""
        created = datetime.now(UTC).isoformat(timespec="milliseconds")
        with self._database.transaction() as connection:
            stamp = insert_class(connection, room, self.tenant, created)
        _remember(stamp, room)

    def change(
        self, class_id: str, command: Callable[[Classroom], Classroom], erase: bool = True
    ) -> tuple[Classroom, Classroom]:
        """The class before and after. With `erase`, a removed essay leaves no trace in SQLite."""
        with self._database.transaction() as connection:
            row = self._lock(connection, class_id)
            before = _load(row, lambda query: connection.execute(query).all())
            assert before is not None
            if (after := command(before)) is before:
                return before, after
            stamp = _save(connection, before, after)
            if removed := before.submissions.keys() - after.submissions.keys():
                # Other essays' drafts may name their students, or quote their mistakes.
                connection.execute(DRAFTS.delete().where(DRAFTS.c.class_id == class_id))
                pages = LTI_PAGES.delete().where(LTI_PAGES.c.essay.in_(removed))
                connection.execute(pages.filter_by(class_id=class_id))
        _remember(stamp, after)
        if removed and erase:
            self._database.erase_deleted()
        return before, after

    def delete(self, class_id: str) -> None:
        """Delete the whole class."""
        with self._database.transaction() as connection:
            self._lock(connection, class_id)
            for table in (RECORDS, DRAFTS, *LTI_OF_A_CLASS):
                connection.execute(table.delete().filter_by(class_id=class_id))
            connection.execute(CLASSROOMS.delete().filter_by(id=class_id))
        _loaded.forget(class_id)
        self._database.erase_deleted()

    def drafts(self, class_id: str) -> Json | None:
        """As last saved, if they were."""
        query = self._select([class_id]).add_columns(DRAFTS.c.drafts)
        rows = self._database.rows(query.where(DRAFTS.c.class_id == CLASSROOMS.c.id))
        return next((json.loads(row.drafts) for row in rows), None)

    def save_drafts(self, room: Classroom, drafts: Json) -> None:
        """Do nothing if the class has changed since, as the drafts may name an erased student."""
        header = select(RECORDS.c.fields).where(
            RECORDS.c.class_id == room.id, RECORDS.c.kind == _HEADER
        )
        with self._database.transaction() as connection:
            self._lock(connection, room.id)
            stored = Classroom.from_json(json.loads(connection.execute(header).scalar_one()))
            if stored.fit_version == room.fit_version:
                connection.execute(DRAFTS.delete().where(DRAFTS.c.class_id == room.id))
                connection.execute(
                    DRAFTS.insert(), {"class_id": room.id, "drafts": json.dumps(drafts)}
                )

    def forget_drafts(self, class_id: str) -> None:
        """They are made again when next asked for."""
        mine = self._select([class_id]).with_only_columns(CLASSROOMS.c.id)
        with self._database.transaction() as connection:
            connection.execute(DRAFTS.delete().where(DRAFTS.c.class_id.in_(mine)))

    def launched(self) -> list[tuple[str, str, str]]:
        """The class, platform and user id of each student who has opened a class by LTI."""
        query = select(LTI_LINKS.c.class_id, LTI_LINKS.c.platform, LTI_STUDENTS.c.user_id).where(
            LTI_STUDENTS.c.class_id == LTI_LINKS.c.class_id,
            LTI_LINKS.c.class_id.in_(self._select(None).with_only_columns(CLASSROOMS.c.id)),
        )
        return [tuple(row) for row in self._database.rows(query)]

    def forget_launched(self, class_id: str, user: str) -> None:
        """Delete their sessions, what they typed, and the record of what was posted for them."""
        with self._database.transaction() as connection:
            self._lock(connection, class_id)
            for table in (LTI_SESSIONS, LTI_STUDENTS):
                connection.execute(table.delete().filter_by(class_id=class_id, user_id=user))

    def _select(self, ids: Sequence[str] | None) -> Select[Any]:
        query = select(CLASSROOMS).where(CLASSROOMS.c.tenant == self.tenant)
        if ids is None:
            return query.order_by(CLASSROOMS.c.created.desc())
        return query.where(CLASSROOMS.c.id.in_(list(filter(_ID.fullmatch, ids)))).order_by(
            "created"
        )

    def _read(self, ids: Sequence[str] | None) -> Iterator[Classroom]:
        rows = self._database.rows(self._select(ids))
        return filter(None, (_load(row, self._database.rows) for row in rows))

    def _lock(self, connection: Connection, class_id: str) -> Row[Any]:
        if row := connection.execute(self._select([class_id]).with_for_update()).first():
            return row
        raise _unknown()


def insert_class(connection: Connection, room: Classroom, tenant: str, created: str) -> str:
    """Write a class that has no rows yet, and return its stamp."""
    row = {"id": room.id, "tenant": tenant, "created": created, "stamp": ""}
    connection.execute(CLASSROOMS.insert(), row)
    return _save(connection, Classroom(room.id, room.settings), room)


def _save(connection: Connection, before: Classroom, after: Classroom) -> str:
    """Write only the records that differ, and return the class's new stamp."""
    outdated = [(_HEADER, "")]
    new: list[tuple[str, str, Json, bytes | None]] = [(_HEADER, "", after.to_json(), None)]
    for kind in _COLLECTIONS:
        old, current = getattr(before, kind), getattr(after, kind)
        outdated += [(kind, str(key)) for key in old if current.get(key) is not old[key]]
        changed = (key for key in current if current[key] is not old.get(key))
        new += [(kind, str(key), *_stored(current[key])) for key in changed]
    delete = RECORDS.delete().where(
        RECORDS.c.class_id == after.id,
        RECORDS.c.kind == bindparam("of_kind"),
        RECORDS.c.key == bindparam("with_key"),
    )
    connection.execute(delete, [{"of_kind": kind, "with_key": key} for kind, key in outdated])
    # json.dumps writes ASCII. PostgreSQL's text would take no NUL and no lone surrogate.
    rows = [(after.id, kind, key, json.dumps(fields), data) for kind, key, fields, data in new]
    names = RECORDS.c.keys()
    connection.execute(RECORDS.insert(), [dict(zip(names, row, strict=True)) for row in rows])
    stamp = secrets.token_hex(8)
    connection.execute(CLASSROOMS.update().where(CLASSROOMS.c.id == after.id).values(stamp=stamp))
    return stamp


def _stored(value: Any) -> tuple[Json, bytes | None]:
    """A record's fields and its content."""
    if isinstance(value, StudentList):
        return {"name": value.name}, value.content
    if isinstance(value, Submission):
        return value.to_json(), json.dumps(document_to_json(value.text)).encode()
    return value.to_json(), None


def _load(row: Row[Any], query: Callable[[Select[Any]], Iterable[Row[Any]]]) -> Classroom | None:
    """None if the class has just been deleted. One query reads it all, so no change splits it."""
    stamp, known = _loaded.get(row.id) or ("", None)
    if known and stamp == row.stamp:
        return known
    records: dict[str, dict[Any, Any]] = defaultdict(dict)
    for record in query(select(RECORDS).where(RECORDS.c.class_id == row.id)):
        key = int(record.key) if record.key.isdecimal() else record.key
        value = _value(record.kind, json.loads(record.fields), record.content)
        # An unchanged submission keeps what it has worked out, such as its concerns.
        earlier = getattr(known, record.kind, {}).get(key)
        records[record.kind][key] = earlier if earlier == value else value
    if _HEADER not in records:
        return None
    collections = {kind: dict(sorted(records[kind].items())) for kind in _COLLECTIONS}
    room = Classroom.from_json(records[_HEADER][""], **collections)
    _remember(row.stamp, room)
    return room


def _value(kind: str, fields: Json, content: bytes) -> Any:
    """The reverse of `_stored`."""
    if kind == "lists":
        return StudentList(fields["name"], content)
    if kind == "submissions":
        return Submission.from_json(fields, document_from_json(json.loads(content)))
    types: dict[str, Any] = {"students": Student, "decisions": Decision, "steps": Step}
    return types[kind].from_json(fields) if kind in types else fields


def _remember(stamp: str, room: Classroom) -> None:
    size = sum(len(essay.text) for essay in room.submissions.values())
    size += sum(len(listed.content) for listed in room.lists.values())
    _loaded.put(room.id, (stamp, room), size)


def _unknown() -> UnknownClassError:
    return UnknownClassError("There is no such class. It may have been deleted.")
