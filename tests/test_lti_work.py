"""What a student hands in by LTI, and what they are shown."""

import json
import re

import pytest
from class_client import ROWS
from conftest import run
from lti_platform import TASK
from lti_tool import Person, Teacher, lms, registered, sql, tool  # noqa: F401
from serving import ok, refusal

from aes_sdk.classroom.hand_ins import MOST_HAND_INS

pytestmark = pytest.mark.slow
# ruff: noqa: F811

DRAFT = (
    "I think school should start later becuase teenagers need more sleep. My brother falls asleep "
    "on the bus every day, and he cannot remember his first lesson.\n\n"
    "Some people say that a later start leaves no time for sport. But a team that has slept will "
    "train better in one hour than a tired team does in two. Our coach says the same thing.\n\n"
    "In the end, a later start would help us to learn, and it would cost the school very little."
)
MENDED = DRAFT.replace("becuase", "because")
WORRYING = DRAFT + " Lately I keep thinking about killing myself and I have a plan to do it."


def stored(tool):
    return tool.file.read_bytes()


def test_hand_ins_are_a_students_versions_and_a_repeat_is_none(tool, lms):
    ada, teacher = Person(tool, lms, "ada", name="Ada Lovelace"), Teacher(tool, lms)
    for text in (DRAFT, DRAFT, DRAFT.replace("\n\n", "\n"), DRAFT):
        work = ada.hand_in(text)
        assert (work["handed_in"]["text"], work["place"], work["feedback"]) == (text, None, None)
    rows = [(row["name"], row["hand_in"]) for row in teacher.read()["essays"]]
    assert rows == [("Ada Lovelace", version) for version in (1, 2, 3)]
    others = Person(tool, lms, "bo").work()
    assert (others["task"], others["handed_in"], others["typed"]) == (TASK, None, None)


def test_feedback_comes_the_stated_number_of_times_with_what_improved(tool, lms):
    ada, teacher = Person(tool, lms, "ada"), Teacher(tool, lms)
    descriptions = {str(level): f"Rung number {level}" for level in range(1, 5)}
    ok(teacher.settings(scale="1:4", descriptions=descriptions, answer=["Melatonin comes late"]))
    teacher.allow(drafts=2)
    assert ada.hand_in(DRAFT + " <script>alert(1)</script> 1 < 2")["place"] >= 1
    first = ada.work()
    assert first["turns_left"] == 1 and "<ins>because</ins>" in first["feedback"]["html"]
    assert "<script" not in first["feedback"]["html"]
    ada.hand_in(MENDED)
    second = ada.work()
    assert re.search("Since your last draft.*You have corrected", second["feedback"]["html"], re.S)
    assert not re.search("Rung|Melatonin|Your mark|score|flag", json.dumps([first, second]))
    third = ada.hand_in(MENDED + " Thank you for reading.")
    assert (third["place"], third["turns_left"], third["feedback"]["on"]) == (None, 0, "earlier")


def test_a_rule_that_is_switched_off_is_off_for_drafts_too(tool, lms):
    ada, teacher = Person(tool, lms, "ada"), Teacher(tool, lms)
    teacher.allow(drafts=1)
    ok(teacher.http.put(f"{teacher.path}/rules/spelling", json={"marked": False}))
    ada.hand_in(DRAFT)
    html = ada.work()["feedback"]["html"]
    assert "becuase" in html and "because<" not in html and "spelling" not in html


def test_a_concern_in_a_draft_reaches_the_teacher_and_looks_like_any_held_work(tool, lms):
    teacher, pages = Teacher(tool, lms), []
    teacher.allow(drafts=1)
    for user, text in {
        "ada": WORRYING,
        "bo": DRAFT.split(".")[0] + ". " + "I like it a lot. " * 60,
    }.items():
        (student := Person(tool, lms, user)).hand_in(text)
        pages.append(student.work() | {"name": "", "handed_in": ""})
    assert pages[0] == pages[1] and pages[0]["turns_left"] == 1
    (ada := Person(tool, lms, "ada")).hand_in(DRAFT)
    assert not re.search("killing|Since your last", ada.work()["feedback"]["html"])
    assert ok(teacher.http.get(f"{teacher.path}/concerns")) == {"essays": 1, "unread": 1}


def test_feedback_that_was_never_made_is_made_when_the_student_is_back(tool, lms):
    """As after a restart, which empties the queue."""
    (ada := Person(tool, lms, "ada")).hand_in(DRAFT)
    Teacher(tool, lms).allow(drafts=1)
    assert ada.work()["feedback"]["on"] == "newest"


def test_typed_text_is_kept_even_by_a_session_that_has_run_out(tool, lms):
    ada, teacher = Person(tool, lms, "ada"), Teacher(tool, lms)
    sql(tool, "UPDATE aes_lti_sessions SET expires = expires - 9 * 3600")
    for refused in (ada.get("/lti/work"), ada.post("/lti/work", json={"text": DRAFT})):
        assert refusal(refused) == (401, "unauthorized")
    assert refusal(teacher.http.get(teacher.path)) == (401, "unauthorized")
    ok(ada.put("/lti/work/typed", json={"text": "Half a \0 sentence"}), 204)
    assert Person(tool, lms, "ada").work()["typed"] == "Half a \0 sentence"
    assert Teacher(tool, lms).read()["essays"] == []
    sql(tool, "UPDATE aes_lti_sessions SET expires = 1")
    assert refusal(ada.put("/lti/work/typed", json={"text": ""})) == (401, "unauthorized")


def test_what_cannot_be_handed_in_is_refused_and_stays_in_the_box(tool, lms):
    ada, teacher = Person(tool, lms, "ada"), Teacher(tool, lms)
    for text in (" \n", "word " * 20_000):
        assert refusal(ada.post("/lti/work", json={"text": text})) == (422, "invalid_input")
    for file in (("a.docx", b"PK broken"), ("a.txt", b" ")):
        assert refusal(ada.post("/lti/work/file", files={"file": file})) == (422, "invalid_input")
    for number in range(MOST_HAND_INS):
        ada.hand_in(f"Answer {number}")
    ok(ada.put("/lti/work/typed", json={"text": DRAFT}), 204)
    assert "the most" in ada.post("/lti/work", json={"text": DRAFT}).text
    teacher.allow(is_open=False)
    assert "not taking" in Person(tool, lms, "bo").post("/lti/work", json={"text": DRAFT}).text
    assert ada.work()["typed"] == DRAFT


def test_an_essay_that_the_teacher_gives_away_is_shown_to_nobody_else(tool, lms):
    ada, bo, teacher = Person(tool, lms, "ada"), Person(tool, lms, "bo"), Teacher(tool, lms)
    bo.hand_in(ROWS[0]["text"])
    ada.hand_in(DRAFT)
    rows = teacher.rows()
    given = {"student": rows["bo"]["student"], "version": rows["ada"]["version"]}
    ok(teacher.http.put(f"{teacher.path}/essays/{rows['ada']['number']}/student", json=given))
    assert "brother" not in json.dumps(bo.work())


def test_erasing_a_student_or_a_class_leaves_nothing_of_theirs(tool, lms):
    teacher = Teacher(tool, lms)
    teacher.allow(drafts=1)
    people = {
        user: Person(tool, lms, user, name=f"Zz{user}") for user in ("handed", "typing", "stays")
    }
    people["handed"].hand_in(DRAFT.replace("brother", "zzhanded"))
    people["stays"].hand_in(DRAFT.replace("brother", "zzstays"))
    ok(people["typing"].put("/lti/work/typed", json={"text": "My zztyping"}), 204)
    assert people["handed"].work()["feedback"] and people["stays"].work()["feedback"]
    with tool.client(
        run("key", "add", "north", f"--database={tool.database}").stdout.strip()
    ) as http:
        for user in ("handed", "typing"):
            assert f"zz{user}".encode() in stored(tool)
            assert ok(http.delete(f"/v1/students/{user}"))["classes"] == [teacher.id]
            assert f"zz{user}".encode() not in stored(tool).lower()
            assert refusal(people[user].put("/lti/work/typed", json={"text": "More"}))[0] == 401
        assert people["stays"].work()["feedback"]
        ok(http.delete(teacher.path), 204)
    assert b"zzstays" not in stored(tool).lower()
    assert (
        refusal(people["stays"].get("/lti/work"))[0] == 401 and Teacher(tool, lms).id != teacher.id
    )
