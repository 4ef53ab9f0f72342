"""Posting grades to a platform's line item."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate

import pytest
from class_client import ROWS
from lti_platform import DROP, Lms, Row
from lti_tool import Person, Teacher, become, lms, registered, sql, tool  # noqa: F401
from serving import ok
from test_lti_work import WORRYING

pytestmark = pytest.mark.slow
# ruff: noqa: F811

ENDPOINT = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
SCOPES = [
    f"https://purl.imsglobal.org/spec/lti-ags/scope/{n}" for n in ("score", "result.readonly")
]


def graded(tool, lms, users=("1", "2", "3")):
    """Each has 4 out of 5, and a comment."""
    teacher = Teacher(tool, lms)
    for user, row in zip(users, ROWS, strict=False):
        Person(tool, lms, user).hand_in(row["text"])
    ok(teacher.settings(scale="1:5"))
    for user in users:
        teacher.mark(user, 4, comment=f"Well done, {user}.")
    return teacher


def gradebook(lms):
    return {user: (row.points, row.comments) for user, row in lms.rows.items()}


def all_sent(*users):
    return {user: (16, [f"Well done, {user}."]) for user in users}


def reasons(plan):
    return {line["id"]: line["code"] for line in plan["left"]}


def end_waits(tool, until=0):
    """End the platform's pause, and say when the posts without an answer count as lost."""
    sql(tool, "UPDATE aes_lti_links SET busy_until = 0")
    pending = "json_extract(posted, '$.until') > 0"
    rows = sql(tool, f"SELECT class_id, user_id, posted FROM aes_lti_students WHERE {pending}")
    for *key, posted in rows:
        update = "UPDATE aes_lti_students SET posted = ? WHERE class_id = ? AND user_id = ?"
        sql(tool, update, json.dumps(json.loads(posted) | {"until": until}), *key)


def test_only_decided_grades_go_out_and_only_once(tool, lms):
    teacher = graded(tool, lms, ["1", "2"])
    Person(tool, lms, "open").hand_in(ROWS[5]["text"])
    Person(tool, lms, "worried").hand_in(WORRYING)
    teacher.add({"stranger.txt": ROWS[6]["text"]})
    plan = teacher.plan()
    assert [(line["grade"], line["comment"]) for line in plan["sent"]] == [
        ("16 out of 20", f"Well done, {user}.") for user in "12"
    ]
    left = reasons(plan)
    assert (left["worried"], left["stranger.txt"]) == ("unread_concern", "no_platform_id")
    assert "open" in left and lms.posts == []
    assert len(teacher.send(plan)["sent"]) == 2 and teacher.send(plan)["sent"] == []
    assert gradebook(lms) == all_sent("1", "2") and reasons(teacher.plan())["1"] == "already_sent"
    assert lms.posts[0]["submission"]["submittedAt"] < lms.posts[0]["timestamp"]


@pytest.mark.parametrize("kind", ["canvas", "moodle"])
def test_a_new_grade_neither_repeats_nor_erases_the_comment(tool, lms, kind):
    become(tool, lms, kind)
    (teacher := graded(tool, lms, ["1"])).send()
    teacher.mark("1", 5)
    teacher.send()
    assert gradebook(lms) == {"1": (20, ["Well done, 1."])}
    teacher.mark("1", 3, comment="On second thoughts.")
    teacher.send(comments=False)
    assert gradebook(lms) == {"1": (12, ["Well done, 1."])}
    teacher.send()
    assert lms.rows["1"].comments[-1] == "On second thoughts." and teacher.plan()["sent"] == []


def test_the_models_comment_goes_once_however_it_is_reworded(tool, lms):
    teacher = Teacher(tool, lms)
    Person(tool, lms, "1").hand_in(ROWS[0]["text"])
    ok(teacher.settings(scale="1:5"))
    for mark in (1, 5):
        teacher.mark("1", mark)
        teacher.send()
    assert (lms.rows["1"].points, len(lms.rows["1"].comments), len(lms.posts)) == (20, 1, 2)


def test_what_a_person_did_in_the_gradebook_is_left_alone(tool, lms):
    become(tool, lms, "moodle")
    teacher = graded(tool, lms, ["1", "2", "3", "4"])
    plan = teacher.plan()
    lms.rows |= {"gone": Row(), "away": Row(), "4": Row(0)}  # After the plan, and on page two.
    teacher.send(plan)
    lms.rows["1"].points, lms.rows["2"].points, lms.rows["3"].comment = 17, None, "See me."
    for user in "1234":
        teacher.mark(user, 2)
    assert reasons(teacher.plan()) == dict.fromkeys("1234", "already_graded")
    assert len(lms.posts) == 3 and lms.rows["4"].points == 0
    plan = teacher.plan(overwrite=True)
    assert "untick “Overridden”" in plan["remarks"][-1]
    assert [line["replaces"] for line in plan["sent"]] == ["17", "cleared there", "16", "0"]
    lms.rows["1"].points, lms.rows["4"].is_overridden = 18, True
    teacher.mark("2", 3)
    teacher.read()
    teacher.send(plan, overwrite=True)  # The teacher has seen neither of those.
    assert [lms.rows[user].points for user in "1234"] == [18, None, 8, 0]
    assert reasons(teacher.plan())["4"] == "already_graded"


def test_canvas_keeps_a_grade_that_its_results_do_not_show(tool, lms):
    lms.rows["1"] = Row(7, is_listed=False)
    graded(tool, lms, ["1"]).send()
    assert lms.rows["1"].points == 7


@pytest.mark.parametrize(
    ("kind", "status", "is_carried_out"),
    [
        ("canvas", DROP, True),
        ("canvas", DROP, False),
        ("canvas", 504, True),
        ("canvas", 500, False),
        ("other", DROP, True),
        ("other", 429, False),
    ],
)
def test_after_a_failed_post_each_comment_arrives_once(tool, lms, kind, status, is_carried_out):
    become(tool, lms, kind)
    teacher = graded(tool, lms, ["1", "2"])
    lms.faults.append(("/scores", status, {"Retry-After": "0"}, is_carried_out))
    assert teacher.send()["wait"] is not None
    end_waits(tool, 2**32)
    is_unsure = status == DROP and not is_carried_out  # It might still arrive.
    assert (teacher.send()["wait"] is not None) == is_unsure
    assert len(lms.posts) == 2 - is_unsure
    end_waits(tool)
    assert teacher.send()["wait"] is None and gradebook(lms) == all_sent("1", "2")
    assert len(lms.posts) == 2


def test_the_platform_is_left_in_peace_for_as_long_as_it_asks(tool, lms):
    teacher = graded(tool, lms, ["1"])
    plan, later = teacher.plan(), formatdate(time.time() + 1800, usegmt=True)
    for path, status, header, least in [
        ("/scores", 429, "600", 600),
        ("/token", 503, later, 1500),
        ("/results", 403, "soon", 5),
    ]:
        lms.faults.append((path, status, {"Retry-After": header}, False))
        assert least <= teacher.send(plan)["wait"] <= least + 300
        lms.calls.clear()
        assert least == 5 or (teacher.plan()["wait"] and teacher.send(plan)["wait"])
        assert lms.calls == []
        end_waits(tool)
    teacher.send(plan)
    assert gradebook(lms) == all_sent("1")


def test_one_refused_student_stops_no_other(tool, lms):
    teacher = graded(tool, lms, ["1", "2"])
    lms.faults.append(("/scores", 422, {}, False))
    answer = teacher.send()
    assert [words[:3] for words in answer["refused"].values()] == ["422"]
    assert gradebook(lms) == all_sent("2")
    teacher.send()
    assert gradebook(lms) == all_sent("1", "2")


def test_teachers_who_send_at_once_post_nothing_twice(tool, lms):
    teacher = graded(tool, lms)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(teacher.send, [teacher.plan()] * 3))
    teacher.send()
    assert gradebook(lms) == all_sent("1", "2", "3") and len(lms.posts) == 3


def test_no_address_but_the_platforms_own_is_called(tool, lms):
    teacher = graded(tool, lms, ["1"])
    with Lms(tool.origin) as other:
        lms.faults.append(("/scores", 307, {"Location": f"{other.origin}/item/scores"}, False))
        assert "307" in teacher.send()["problem"] and len(teacher.plan()["sent"]) == 1
        more = {"Link": f'<{other.origin}/item/results>; rel="next"'}
        lms.faults.append(("/results", None, more, True))
        assert "not registered" in teacher.plan()["problem"]
        lms.faults.append(("/token", 307, {"Location": f"{other.origin}/token"}, False))
        assert "307" in teacher.plan()["problem"]
        disguised = other.origin.replace("//", f"//{lms.origin[7:]}@")
        for site in (other.origin, disguised):
            endpoint = {"scope": SCOPES, "lineitem": f"{site}/item"}
            teacher = Teacher(tool, lms, claims={ENDPOINT: endpoint})
            assert "not registered" in teacher.plan()["problem"]
        assert other.calls == []


def test_a_link_that_cannot_take_grades_says_why(tool, lms):
    graded(tool, lms, ["1"])
    for endpoint, said in [
        ({"scope": SCOPES}, "no column in the gradebook"),
        ({"scope": SCOPES[:1], "lineitem": f"{lms.origin}/item"}, "read and post"),
    ]:
        assert said in Teacher(tool, lms, claims={ENDPOINT: endpoint}).plan()["problem"]
    teacher = Teacher(tool, lms)
    lms.faults.append(("/results", 200, {}, False))
    assert "not as LTI has it" in teacher.plan()["problem"]
    ok(teacher.settings(scale="low,middle,high", changed_marks="discard"))
    teacher.mark("1", "high")
    assert "these levels have none" in teacher.plan()["problem"]


def test_a_student_sees_their_marks_only_once_they_are_sent_and_shown(tool, lms):
    teacher, student = graded(tool, lms, ["1"]), Person(tool, lms, "1")
    teacher.allow(shows_marks=True)
    assert student.work()["feedback"] is None
    teacher.send()
    teacher.mark("1", 2, comment="Not sent.")
    html = student.work()["feedback"]["html"]
    assert "<strong>4</strong> out of 5" in html and "Well done, 1." in html
    teacher.send(comments=False)
    html = student.work()["feedback"]["html"]
    assert "<strong>2</strong> out of 5" in html and "Not sent" not in html
    teacher.allow(shows_marks=False)
    assert student.work()["feedback"] is None
    teacher.allow(shows_marks=True)
    teacher.mark("1", 1)
    lms.faults.append(("/scores", 422, {}, False))
    assert teacher.send()["refused"] and student.work()["feedback"] is None
