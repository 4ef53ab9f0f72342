"""What is stored beside a class that belongs to an assignment on an LTI platform."""

import json
from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import func, select

from aes_sdk.classroom.model import Classroom, Json
from aes_sdk.core.errors import UnknownClassError
from aes_sdk.lms.lti import Posted
from aes_sdk.sql.classes import Header, SqlClasses
from aes_sdk.sql.database import Database
from aes_sdk.sql.schema import LTI_LINKS, LTI_PAGES, LTI_STUDENTS, RECORDS


class Link(NamedTuple):
    """The assignment's line item, and the teacher's choices for the students' page."""

    endpoint: Json
    drafts: int  # How many of a student's hand-ins get feedback.
    is_open: bool
    shows_marks: bool
    busy_until: int  # The platform has asked not to be called before then.


class PageKind(StrEnum):
    """What a student is shown of one of their essays."""

    DRAFT = "draft"  # Feedback.
    HELD = "held"  # A notice in its place, which uses up no turn.
    MARKED = "marked"  # The teacher's marks.


class OneClass(SqlClasses):
    """A tenant's classes as a launch sees them, with what LTI keeps for that one class."""

    def __init__(self, database: Database, tenant: str, class_id: str) -> None:
        super().__init__(database, tenant)
        self.class_id = class_id

    def headers(self, ids: Sequence[str] | None = None) -> list[Header]:
        """A class to learn from is chosen from these, so it is one that an API key has linked."""
        known = [self.class_id, *self.open(self.class_id).settings.learns_from]
        return super().headers([key for key in known if ids is None or key in ids])

    def all(self) -> list[Classroom]:
        """Only the one."""
        return self.some([self.class_id])

    def link(self) -> Link:
        """Raise UnknownClassError if the class has been deleted."""
        for row in self._database.rows(select(LTI_LINKS).filter_by(class_id=self.class_id)):
            choices = row.drafts, row.is_open, row.shows_marks, row.busy_until
            return Link(json.loads(row.endpoint), *choices)
        raise UnknownClassError("This assignment is gone. Open it again from your course.")

    def change_link(self, **fields: int) -> None:
        """Set some of a Link's fields."""
        with self._database.transaction() as connection:
            connection.execute(LTI_LINKS.update().filter_by(class_id=self.class_id).values(fields))

    def typed(self, user: str) -> str | None:
        """What is in a student's box. None if nothing was typed since the last hand-in."""
        query = select(LTI_STUDENTS.c.typed).filter_by(class_id=self.class_id, user_id=user)
        return next((json.loads(typed) for (typed,) in self._database.rows(query)), None)

    def save_typed(self, user: str, text: str | None) -> None:
        """It brings back no student who has been erased."""
        update = LTI_STUDENTS.update().filter_by(class_id=self.class_id, user_id=user)
        with self._database.transaction() as connection:
            connection.execute(update.values(typed=json.dumps(text)))

    def posted(self, user: str | None = None) -> dict[str, Posted]:
        """What has been posted for one student, or for each."""
        query = select(LTI_STUDENTS.c.user_id, LTI_STUDENTS.c.posted)
        query = query.filter_by(class_id=self.class_id, **{"user_id": user} if user else {})
        rows = self._database.rows(query)
        return {row.user_id: Posted.from_json(json.loads(row.posted)) for row in rows}

    def swap_posted(self, user: str, old: Posted, new: Posted) -> bool:
        """False if it is no longer `old`, so that of two who send at once only one posts."""
        update = LTI_STUDENTS.update().filter_by(class_id=self.class_id, user_id=user)
        update = update.filter_by(posted=json.dumps(old.to_json()))
        with self._database.transaction() as connection:
            return connection.execute(update.values(posted=json.dumps(new.to_json()))).rowcount == 1

    def pages(self, essays: Iterable[int]) -> dict[tuple[int, str], Json]:
        """By essay and PageKind."""
        query = select(LTI_PAGES).filter_by(class_id=self.class_id)
        rows = self._database.rows(query.where(LTI_PAGES.c.essay.in_(list(essays))))
        return {(row.essay, row.kind): json.loads(row.content) for row in rows}

    def save_page(self, essay: int, kind: PageKind, content: Json) -> None:
        """Do nothing if the essay has been removed."""
        key = {"class_id": self.class_id, "essay": essay, "kind": kind.value}
        stored = select(func.count(RECORDS.c.key))
        stored = stored.filter_by(class_id=self.class_id, kind="submissions", key=str(essay))
        with self._database.transaction() as connection:
            self._lock(connection, self.class_id)
            if connection.execute(stored).scalar():
                connection.execute(LTI_PAGES.delete().filter_by(**key))
                connection.execute(LTI_PAGES.insert(), key | {"content": json.dumps(content)})
