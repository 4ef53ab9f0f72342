"""Migrates the classes of schema version 2, which had marks by position and no students."""

import json
import re
from collections import defaultdict
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, Row, inspect, text

from aes_sdk.classroom.model import (
    Classroom,
    Decision,
    How,
    Json,
    Settings,
    Step,
    StudentList,
    Submission,
    document_from_json,
)
from aes_sdk.classroom.rubrics import ClassRubric
from aes_sdk.classroom.students import enrol
from aes_sdk.core.rubric import Rubric
from aes_sdk.formats.records import FILES
from aes_sdk.lms.protocol import Origin
from aes_sdk.sql.classes import insert_class

_TABLES = ("aes_class_essays", "aes_class_changes", "aes_class_files", "aes_classes")


def migrate_classes(connection: Connection) -> None:
    """Copy every class into today's tables, and drop the old ones. Drafts are made again."""
    if not inspect(connection).has_table("aes_classes"):
        return
    for row in connection.execute(text("SELECT * FROM aes_classes")).all():
        insert_class(connection, _classroom(connection, row), row.tenant, row.created)
    for table in _TABLES:
        connection.execute(text(f"DROP TABLE {table}"))


def _classroom(connection: Connection, row: Row[Any]) -> Classroom:
    essays, changes, files = (
        connection.execute(
            text(f"SELECT * FROM {table} WHERE class_id = :id"), {"id": row.id}
        ).all()
        for table in _TABLES[:3]
    )
    stored = json.loads(row.settings)
    rubric = stored["rubric"] and ClassRubric.of(Rubric.from_json(stored["rubric"]))
    settings = replace(Settings.from_json(stored | {"rubric": None}), rubric=rubric)
    undone: dict[int, dict[int, Decision]] = defaultdict(dict)
    for change in changes:
        undone[change.step][change.number] = _decision(change.earlier, rubric, 0)
    room = Classroom(
        row.id,
        settings,
        tuple(json.loads(row.notes)),
        steps_made=max(undone, default=0),
        decisions={
            essay.number: _decision(essay.decision, rubric, essay.version)
            for essay in essays
            if essay.version
        },
        lists={file.kind: StudentList(file.name, bytes(file.content)) for file in files},
        steps={number: Step(undone[number]) for number in sorted(undone)},
    )
    return enrol(room, (_submission(essay, row.created) for essay in essays))


def _decision(stored: str, rubric: ClassRubric | None, version: int) -> Decision:
    fields: Json = json.loads(stored)
    is_marked = any(mark is not None for mark in fields["marks"])
    return Decision(
        marks=rubric.read(fields["marks"]) if rubric and is_marked else {},
        how=fields["how"] and How(fields["how"]),
        teaches=fields["teaches"],
        kept=fields["kept"],
        comment=_comment(fields),
        dismissed=tuple(fields["dismissed"]),
        version=version,
    )


def _comment(decision: Json) -> str | None:
    """A drafted comment that the teacher left beside other marks must not be reworded now."""
    comment: str | None = decision["comment"]
    if comment is not None or not decision["kept"] or None in (decision["marks"] or [None]):
        return comment
    result = decision["kept"]["result"]
    drafted = [part["label"] or part["score"] for part in result["criteria"].values() or [result]]
    is_changed = decision["dismissed"] or decision["marks"] != drafted
    return decision["kept"]["comment"] if is_changed else None


def _submission(essay: Row[Any], received: str) -> Submission:
    author = json.loads(essay.author)
    # A table without ids gave its rows the student's name, or the file's name and the row's number.
    is_made_up = author["id"] == author["name"] or re.fullmatch(r".+ \d+", author["id"])
    platform = author["platform"] or (FILES if is_made_up else "")
    origin = Origin(platform, author["id"], author["name"], author["file"], author["group"])
    document = document_from_json(json.loads(essay.document))
    has_prose = bool(author["digest"])
    return Submission(essay.number, origin, document, has_prose, author["error"], received=received)
