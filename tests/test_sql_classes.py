"""Classes in the database: what is saved comes back, for its own tenant alone."""

import io
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import essays
import lms
import pytest

from aes_sdk.classroom.decisions import Change, change_settings, decide, undo
from aes_sdk.classroom.drafts import NO_DRAFTS
from aes_sdk.classroom.drops import read_drop
from aes_sdk.classroom.model import Classroom, Settings
from aes_sdk.classroom.students import add_drop, remove_essay
from aes_sdk.core.errors import UnknownClassError
from aes_sdk.core.rubric import Rubric
from aes_sdk.formats.tables.columns import Columns
from aes_sdk.sql import classes as storage
from aes_sdk.sql.classes import SqlClasses, new_class_id
from aes_sdk.sql.database import open_database

GRADEBOOK = b"Student,ID,Section,Essay (7)\nPoints Possible,,,6\nAda L,101,A,\nBen M,102,A,\n"


@pytest.fixture
def classes(database):
    return SqlClasses(open_database(database), "north")


@pytest.fixture
def room(classes):
    rows = enumerate(essays.graded("parks", 6), 101)
    work = lms.zipped({f"s_{key}_9{key}_a.txt": row["text"] + " \0é" for key, row in rows})
    drop = read_drop([("a.zip", io.BytesIO(work)), ("b.csv", io.BytesIO(GRADEBOOK))], Columns())
    room = add_drop(Classroom(new_class_id(), Settings("Parks")), drop)
    classes.create(room := change_settings(room, "Parks", Rubric.of((1, 6))))
    return room


def grade(essay, mark):
    return lambda room: decide(room, NO_DRAFTS, essay, Change(room.essay_version(essay), [mark]))


def restarted(classes, class_id):
    storage._loaded.forget(class_id)
    return classes.open(class_id)


def test_every_change_is_there_after_a_restart(classes, room):
    first, second, *_ = room.submissions
    assert restarted(classes, room.id) == room
    for command in (
        grade(first, 4),
        grade(second, 2),
        lambda room: undo(room, room.last_step),
        lambda room: remove_essay(room, first),
    ):
        before, after = classes.change(room.id, command)
        assert before != after == restarted(classes, room.id)
    (header,) = classes.headers()
    assert (header.essays, header.room.settings) == (5, room.settings)


def test_a_change_that_fails_leaves_nothing(classes, room):
    with pytest.raises(ValueError, match="outside"):
        classes.change(room.id, grade(next(iter(room.submissions)), 9))
    assert classes.open(room.id) == restarted(classes, room.id) == room


def test_changes_at_once_all_count(classes, room):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(classes.change, [room.id] * 6, map(grade, room.submissions, range(1, 7))))
    stored = restarted(classes, room.id)
    marks = [stored.rubric.written(stored.decision(essay).marks) for essay in room.submissions]
    assert marks == [[mark] for mark in range(1, 7)]


def test_another_instances_change_is_seen(classes, room):
    remembered = storage._loaded.get(room.id)
    _, after = classes.change(room.id, grade(next(iter(room.submissions)), 4))
    storage._loaded.put(room.id, remembered)
    assert classes.open(room.id) == after


def test_no_other_tenant_reaches_a_class(classes, room, database):
    classes.save_drafts(room, {"key": 1})
    other = SqlClasses(open_database(database), "south")
    other.forget_drafts(room.id)
    assert other.all() == other.headers() == other.some([room.id]) == other.headers([room.id]) == []
    assert (other.drafts(room.id), classes.drafts(room.id)) == (None, {"key": 1})
    for attempt in (other.open, other.delete, lambda key: other.change(key, replace)):
        with pytest.raises(UnknownClassError):
            attempt(room.id)
    classes.delete(room.id)
    assert classes.all() == []


def test_drafts_never_outlive_a_removed_essay(classes, room):
    classes.save_drafts(room, {"key": 1})
    classes.change(room.id, lambda room: remove_essay(room, next(iter(room.submissions))))
    classes.save_drafts(room, {"key": 2})
    assert classes.drafts(room.id) is None
