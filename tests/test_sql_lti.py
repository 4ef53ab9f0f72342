"""What LTI stores, in SQLite and PostgreSQL, and the database's version 4."""

import json
import shutil
from dataclasses import replace

import pytest
from class_client import Class, started
from conftest import FIXTURES
from test_stored_classes import check_class

from aes_sdk.classroom.drops import submission_of
from aes_sdk.classroom.erasing import Holdings
from aes_sdk.classroom.hand_ins import hand_in
from aes_sdk.classroom.model import Settings
from aes_sdk.core.errors import ConflictError
from aes_sdk.core.text.document import Document
from aes_sdk.lms.lti import Posted, platform_name
from aes_sdk.lms.protocol import Origin
from aes_sdk.sql import launches
from aes_sdk.sql.classes import SqlClasses
from aes_sdk.sql.database import open_database
from aes_sdk.sql.keys import SCOPES, add_key, has_had_keys, list_keys
from aes_sdk.sql.linked_class import OneClass, PageKind
from aes_sdk.sql.platforms import Platform, add_platform, platform_of, platforms_from

pytestmark = pytest.mark.slow

SITE = "https://north.example"
MOODLE = Platform("north", "moodle", SITE, "client", ["1"], [SITE], *[SITE] * 4, "none", "none")
LAUNCH = launches.Launch("7", "Ada \0", False, "course", "link", Settings("Parks"), {})


def test_a_launch_a_hand_in_a_post_and_an_erasure(database):
    opened = open_database(database)
    add_platform(opened, MOODLE)
    assert has_had_keys(opened) and platforms_from(opened, "\0") == []
    launches.add_login(opened, MOODLE, "state\0", "nonce")
    assert launches.platform_asked(opened, "state\0") == MOODLE
    assert [launches.use_login(opened, "state\0", "nonce") for _ in range(2)] == [True, False]
    token, class_id = launches.start_session(opened, MOODLE, LAUNCH)
    assert launches.session_of(opened, token)[2:6] == (class_id, "7", "Ada \0", False)
    assert platform_of(opened, class_id) == MOODLE

    classes = OneClass(opened, "north", class_id)
    essay = submission_of(Origin(platform_name(MOODLE.id), "7", "Ada"), Document("Parks are good."))
    classes.change(class_id, lambda room: hand_in(room, essay))
    classes.save_typed("7", "More \0")
    classes.change_link(drafts=2, is_open=False, busy_until=2**32)
    classes.save_page(essay.id, PageKind.HELD, {"html": ""})
    assert (classes.typed("7"), classes.link()[1:]) == ("More \0", (2, False, False, 2**32))
    assert classes.pages([essay.id]) == {(essay.id, "held"): {"html": ""}}
    post = Posted(0.8, ("hash",), Posted(), 5)
    assert [classes.swap_posted("7", Posted(), post) for _ in range(2)] == [True, False]
    assert classes.posted() == {"7": post}

    # A second Moodle has a user 7 too, who is someone else.
    add_platform(opened, second := replace(MOODLE, issuer="https://second.example"))
    others, _ = launches.start_session(opened, second, LAUNCH)
    holdings = Holdings([], SqlClasses(opened, "north"))
    with pytest.raises(ConflictError, match="2 different students"):
        holdings.remove("7")
    assert holdings.remove(f"lti-{MOODLE.id}:7").classes == [class_id]
    classes.save_page(essay.id, PageKind.DRAFT, {"html": "Made too late"})
    assert (classes.pages([essay.id]), classes.posted()) == ({}, {})
    assert launches.session_of(opened, token) is None and launches.session_of(opened, others)
    classes.delete(class_id)
    assert platform_of(opened, class_id) is None


def test_version_4_keeps_its_keys_platform_and_launched_class(tmp_path):
    url = f"sqlite:///{shutil.copy(FIXTURES / 'database-v4/aes.sqlite', tmp_path)}"
    opened = open_database(url)
    assert {key.scopes for key in list_keys(opened)} == {SCOPES, ("scoring",)}
    ((class_id, expected),) = json.loads(
        (FIXTURES / "database-v4/expected.json").read_text()
    ).items()
    platform = platform_of(opened, class_id)
    assert platform == replace(MOODLE, tenant="default")
    assert launches.start_session(opened, platform, LAUNCH)[1] == class_id
    classes = OneClass(opened, "default", class_id)
    room = classes.open(class_id)
    assert (classes.link().drafts, classes.typed("7")) == (2, "A new start")
    assert classes.posted("7") == {"7": Posted(1, ("b",), Posted(0.5), 1)}
    assert {kind for _, kind in classes.pages(room.submissions)} == {"draft"}
    assert (room.settings.answer, room.rules_off) == (("Parks give shade",), {"comma"})
    assert room.settings.source and any(each.notes for each in room.decisions.values())
    with started(url, FIXTURES / "bundle-v3") as http:
        http.headers["Authorization"] = f"Bearer {add_key(opened, 'default')}"
        check_class(Class(http, class_id=class_id), expected)
