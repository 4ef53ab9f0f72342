"""One tenant's classes in the database. Every change is one transaction, under the class's lock."""

import json
import re
import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, Executable, Row, Select, Table, bindparam, func, select

from aes_sdk.classes.records import (
    Author,
    Decision,
    Draft,
    Paper,
    Settings,
    document_from_json,
    document_to_json,
)
from aes_sdk.core.errors import UnknownClassError, UnknownEssayError
from aes_sdk.core.text.document import Document
from aes_sdk.sql.database import Database
from aes_sdk.sql.schema import CHANGES, CLASSES, COMPANIONS, PAPERS

_ID = re.compile("[0-9a-f]{24}")
_STEPS_KEPT = 500
_NUMBERS = 2**48  # Random, so that a deleted essay's number never comes to stand for another.

Query = Callable[[Executable], Sequence[Row[Any]]]


class Companion(NamedTuple):
    """A file of the LMS's that a download is filled from."""

    name: str
    content: bytes


@dataclass(frozen=True)
class Classroom:
    """A class as it was when it was opened, and the way to its other rows."""

    id: str
    created: str
    lessons: int
    settings: Settings
    notes: list[str]  # What was noticed while its files were read.
    findings: dict[str, Any] | None
    _query: Query

    def papers(self, *, with_text: bool = False) -> list[Paper]:
        """In the order of the students' names."""
        papers = map(_paper, self._query(self._papers(with_text)))
        return sorted(papers, key=lambda own: (_sort_key(own.author), own.number))

    def paper(self, number: int) -> Paper:
        """With its text."""
        for row in self._query(self._papers(True).where(PAPERS.c.number == number % _NUMBERS)):
            if row.number == number:
                return _paper(row)
        raise UnknownEssayError("This essay is no longer in the class. Open the class again.")

    def count(self) -> int:
        """Of its essays."""
        return int(self._query(select(func.count()).where(PAPERS.c.class_id == self.id))[0][0])

    def characters(self) -> int:
        """About how many its essays have together."""
        total = select(func.sum(func.length(PAPERS.c.document))).where(PAPERS.c.class_id == self.id)
        return int(self._query(total)[0][0] or 0)

    def numbers_of(self, student: str) -> list[int]:
        """Of the essays with this author's id."""
        query = select(PAPERS.c.number, PAPERS.c.author).where(PAPERS.c.class_id == self.id)
        return [row.number for row in self._query(query) if json.loads(row.author)["id"] == student]

    def authors(self) -> list[Author]:
        """One for each essay."""
        query = select(PAPERS.c.author).where(PAPERS.c.class_id == self.id)
        return [Author(**json.loads(row.author)) for row in self._query(query)]

    def companions(self) -> dict[str, Companion]:
        """By kind."""
        rows = self._query(select(COMPANIONS).where(COMPANIONS.c.class_id == self.id))
        return {row.kind: Companion(row.name, row.content) for row in rows}

    def last_step(self) -> tuple[int, list[int]]:
        """The newest change that can be undone, and its essays. 0 if there is none."""
        own = CHANGES.c.class_id == self.id
        newest = select(func.max(CHANGES.c.step)).where(own).scalar_subquery()
        rows = self._query(
            select(CHANGES.c.step, CHANGES.c.number).where(own, CHANGES.c.step == newest)
        )
        return rows[0].step if rows else 0, [row.number for row in rows]

    def _papers(self, with_text: bool) -> Select[Any]:
        columns = [own for own in PAPERS.c if with_text or own is not PAPERS.c.document]
        return select(*columns).where(PAPERS.c.class_id == self.id)


@dataclass(frozen=True)
class Editing(Classroom):
    """A class that is locked. What changes the model's lessons makes the drafts out of date."""

    _connection: Connection
    removed: set[int] = field(default_factory=set)  # The essays that this edit has deleted.

    def update(self, *, teaches: bool = False, **fields: Any) -> None:
        """Set any of `settings`, `notes` and `findings`, in JSON types."""
        values: dict[str, Any] = {name: _json(value) for name, value in fields.items()}
        values["lessons"] = CLASSES.c.lessons + int(teaches)
        self._connection.execute(CLASSES.update().where(CLASSES.c.id == self.id).values(values))

    def add(self, essays: Iterable[tuple[Author, Document]]) -> list[int]:
        """Return their numbers."""
        rows: list[dict[str, Any]] = [
            {
                "class_id": self.id,
                "number": secrets.randbelow(_NUMBERS),
                "version": 0,
                "author": _json(vars(author)),
                "decision": _json(vars(Decision())),
                "document": _json(document_to_json(text)),
            }
            for author, text in essays
        ]
        if rows:
            self._connection.execute(PAPERS.insert(), rows)
            self.update(teaches=True)
        return [row["number"] for row in rows]

    def remove(self, numbers: Iterable[int]) -> None:
        """With all that was decided of them."""
        if listed := list(numbers):
            self.removed.update(listed)
            for table in (PAPERS, CHANGES):
                self._delete(table, table.c.number.in_(listed))
            self.update(teaches=True)

    def rename(self, authors: Mapping[int, Author]) -> None:
        """By the essays' numbers."""
        self._set("author", {number: vars(own) for number, own in authors.items()})
        self.update(teaches=bool(authors))

    def draft(self, drafts: Mapping[int, Draft | None]) -> None:
        """By the essays' numbers. One that has been removed meanwhile is passed over."""
        self._set("draft", drafts)

    def decide(self, changes: Sequence[tuple[Paper, Decision]], undoable: bool = True) -> None:
        """Give each essay its new decision, as one step."""
        if not changes:
            return
        if undoable:
            step = self.last_step()[0] + 1
            rows = [
                {"class_id": self.id, "step": step, "number": paper.number}
                | {"earlier": _json(vars(paper.decision))}
                for paper, _ in changes
            ]
            self._connection.execute(CHANGES.insert(), rows)
            self._delete(CHANGES, CHANGES.c.step <= step - _STEPS_KEPT)
        self._set(
            "decision", {paper.number: vars(own) for paper, own in changes}, PAPERS.c.version + 1
        )
        self.update(teaches=any(_lesson(paper.decision) != _lesson(own) for paper, own in changes))

    def undo(self, step: int) -> None:
        """Put back the decisions as they were before the step."""
        query = select(CHANGES).where(CHANGES.c.class_id == self.id, CHANGES.c.step == step)
        papers = {own.number: own for own in self.papers()}
        earlier = [(papers[row.number], _decision(row.earlier)) for row in self._query(query)]
        self.decide(earlier, undoable=False)
        self._delete(CHANGES, CHANGES.c.step == step)

    def forget_steps(self) -> None:
        """Nothing so far can be undone any more."""
        self._delete(CHANGES)

    def keep(self, kind: str, companion: Companion | None) -> None:
        """In place of any earlier one of its kind."""
        self._delete(COMPANIONS, COMPANIONS.c.kind == kind)
        if companion:
            row = {"class_id": self.id, "kind": kind, **companion._asdict()}
            self._connection.execute(COMPANIONS.insert(), row)

    def delete(self) -> None:
        """The whole class."""
        self.removed.update(own.number for own in self.papers())
        for table in (PAPERS, CHANGES, COMPANIONS):
            self._delete(table)
        self._connection.execute(CLASSES.delete().where(CLASSES.c.id == self.id))

    def _delete(self, table: Table, *conditions: Any) -> None:
        self._connection.execute(table.delete().where(table.c.class_id == self.id, *conditions))

    def _set(self, column: str, values: Mapping[int, Any], version: Any = PAPERS.c.version) -> None:
        own = PAPERS.c.class_id == self.id, PAPERS.c.number == bindparam("at")
        update = PAPERS.update().where(*own).values({column: bindparam("new"), "version": version})
        if rows := [{"at": number, "new": _json(value)} for number, value in values.items()]:
            self._connection.execute(update, rows)


class Classes:
    """The only way to a class, so that no tenant reaches another's."""

    def __init__(self, database: Database, tenant: str) -> None:
        self._database, self._tenant = database, tenant
        self._own = select(CLASSES).where(CLASSES.c.tenant == tenant)

    def all(self) -> list[Classroom]:
        """The newest first."""
        rows = self._database.rows(self._own.order_by(CLASSES.c.created.desc()))
        return [_classroom(row, self._database.rows) for row in rows]

    def some(self, ids: Sequence[str]) -> list[Classroom]:
        """Those of them that exist."""
        query = self._own.where(CLASSES.c.id.in_(list(filter(_ID.fullmatch, ids))))
        rows = self._database.rows(query.order_by(CLASSES.c.created)) if ids else []
        return [_classroom(row, self._database.rows) for row in rows]

    def open(self, class_id: str) -> Classroom:
        """Raise UnknownClassError if the tenant has none with this id."""
        for found in self.some([class_id]):
            return found
        raise _unknown()

    @contextmanager
    def editing(self, class_id: str, erase: bool = True) -> Iterator[Editing]:
        """All that the block does is kept, or none of it. `erase` clears deleted essays' traces."""
        if not _ID.fullmatch(class_id):
            raise _unknown()
        with self._database.transaction() as connection:
            yield (room := self._locked(connection, class_id))
        if erase and room.removed:
            self._database.erase_deleted()

    @contextmanager
    def creating(self, settings: Settings) -> Iterator[Editing]:
        """As `editing`, on a new class."""
        row = {
            "id": (class_id := secrets.token_hex(12)),
            "tenant": self._tenant,
            "created": datetime.now(UTC).isoformat(timespec="milliseconds"),
            "lessons": 0,
            "settings": _json(settings.to_json()),
            "notes": _json([]),
        }
        with self._database.transaction() as connection:
            connection.execute(CLASSES.insert(), row)
            yield self._locked(connection, class_id)

    def _locked(self, connection: Connection, class_id: str) -> Editing:
        row = connection.execute(
            self._own.where(CLASSES.c.id == class_id).with_for_update()
        ).first()
        if row is None:
            raise _unknown()
        opened = _classroom(row, lambda query: connection.execute(query).all())
        return Editing(**vars(opened), _connection=connection)


def _unknown() -> UnknownClassError:
    return UnknownClassError("There is no such class. It may have been deleted.")


def _json(value: object) -> str | None:
    """In ASCII, as PostgreSQL's text takes no NUL and no lone surrogate."""
    return None if value is None else json.dumps(value)


def _classroom(row: Row[Any], query: Query) -> Classroom:
    settings, findings = Settings.from_json(json.loads(row.settings)), row.findings
    notes = json.loads(row.notes)
    return Classroom(
        row.id, row.created, row.lessons, settings, notes, findings and json.loads(findings), query
    )


def _paper(row: Row[Any]) -> Paper:
    author, draft = Author(**json.loads(row.author)), row.draft and json.loads(row.draft)
    paper = Paper(row.number, author, Document(), _decision(row.decision), draft, row.version)
    if "document" not in row._fields:
        return paper
    return replace(paper, text=document_from_json(json.loads(row.document)))


def _decision(stored: str) -> Decision:
    fields = json.loads(stored)
    return Decision(**fields | {name: tuple(fields[name]) for name in ("marks", "dismissed")})


def _lesson(decision: Decision) -> object:
    return (decision.marks, decision.how) if decision.is_marked and decision.teaches else None


def _sort_key(author: Author) -> list[str]:
    """Essay 2 comes before essay 10."""
    pieces = re.split(r"([0-9]+)", f"{author.name or author.id} {author.file}".casefold())
    return [own.zfill(20) if own.isdecimal() else own for own in pieces]
