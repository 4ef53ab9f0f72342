"""A class's decisions under stale and repeated commands, and its comments and concerns."""

import copy
import io
import json
import zipfile
from dataclasses import replace

import lms
import pytest
from classrooms import (
    SELF_HARM,
    THREE,
    Desk,
    canvas_zip,
    engine,
    problem_of,
    restarted,
    rubric_of,
    taught_desk,
    worksheet,
)
from documents import zipped

from aes_sdk.classroom.drafts import Drafter
from aes_sdk.classroom.sample import sample_class
from aes_sdk.core.feedback import wording
from aes_sdk.core.feedback.comment import with_comment
from aes_sdk.core.feedback.mistake_types import RULES
from aes_sdk.core.feedback.types import LOW, Remark
from aes_sdk.core.model.bundle import Bundle


@pytest.fixture
def taught():
    """Fourteen of 24 essays are graded, and the others have drafts."""
    return copy.copy(taught_desk())


# Two tabs, and repeats


def test_a_late_or_repeated_undo_touches_nothing_else():
    desk = Desk(THREE)
    first = desk.decide("1", [4])
    desk.undo(first)
    second = desk.decide("2", [5])
    desk.undo(first)
    assert second > first and desk.grades() == {"2": 5}
    desk.decide("3", [1])
    desk.undo(second)
    assert desk.grades() == {"3": 1}
    overtaken = desk.decide("1", [2])
    desk.decide("1", [3])
    for step in (overtaken, 99):
        assert problem_of(lambda step=step: desk.undo(step)).code == "step_overtaken"


def test_a_stale_tab_overwrites_nothing_and_a_repeat_does_nothing():
    desk = Desk(THREE, ideas="1:4", form="1:4")
    desk.decide("1", [1, 2], version=0, comment="Mine.")
    desk.decide("2", [3, 3], version=0)
    room, version = desk.room, desk.room.settings_version
    desk.decide("1", [1, 2], version=0, comment="Mine.")
    assert desk.room is room
    assert problem_of(lambda: desk.decide("1", version=0, comment="Yours.")).code == "essay_changed"
    desk.rubric(rubric_of(form="1:4", ideas="1:4"), version=version)
    room = desk.room
    desk.rubric(rubric_of(form="1:4", ideas="1:4"), version=version)
    assert desk.room is room
    stale = problem_of(lambda: desk.rubric(rubric_of(ideas="1:4", form="1:4"), version=version))
    assert stale.code == "settings_changed"
    # These marks are in the old order of the criteria.
    assert problem_of(lambda: desk.decide("3", [4, 1], version=0)).code == "essay_changed"


def test_accepting_all_teaches_nothing_and_a_late_repeat_accepts_nothing(taught):
    before, drafted = taught.room, taught.having("draft")
    shown = {key: taught.feedback(key).comment for key in drafted}
    taught.accept_all(before.version)
    room = taught.room
    taught.accept_all(before.version)
    assert taught.room is room and room.fit_version == before.fit_version
    for key in taught.having("graded"):
        taught.decide(key, [7 - taught.marks(key)[0]])
    taught.room = restarted(taught.room)
    assert taught.draft().having("accepted") == drafted
    assert {key: taught.feedback(key).comment for key in drafted} == shown
    taught.room, taught.drafts = room, taught_desk().drafts
    taught.undo()
    assert problem_of(lambda: taught.accept_all(before.version)).code == "class_changed"


# Drafts and comments


def test_a_comment_follows_the_dismissed_mistakes_until_the_teacher_rewrites_it(taught):
    key = next(key for key in taught.having("draft") if "recieve" in taught.feedback(key).comment)
    drafted = taught.feedback(key)
    (start,) = (mistake.start for mistake in drafted.mistakes if mistake.suggestion == "receive")
    taught.decide(key, [3], how="changed", comment=drafted.comment, dismissed=[start])
    assert "recieve" not in taught.workbook()[key]["comment"]
    taught.decide(key, comment=taught.feedback(key).comment, dismissed=[])
    assert "recieve" in taught.feedback(key).comment
    taught.decide(key, comment="See me.", dismissed=[start])
    assert taught.workbook()[key]["comment"] == "See me."


PRAISE = "Your spelling is careful."


def praising(desk):
    """Have every draft praise the language, and return a student whose draft is the best."""
    explain = desk.drafts.explain

    def praised(feedback):
        remarks = (Remark("conventions", PRAISE, True, LOW), *feedback.remarks)
        return with_comment(replace(feedback, remarks=remarks))

    desk.drafts = replace(desk.drafts, explain=lambda essays: list(map(praised, explain(essays))))
    return max(desk.having("draft"), key=lambda key: desk.review(key).draft.score)


@pytest.mark.parametrize("sends_comment", [True, False])
def test_a_comment_follows_a_lowered_mark_into_every_download(taught, sends_comment):
    key = praising(taught)
    drafted, mark = taught.feedback(key).comment, taught.review(key).draft_marks
    taught.decide(key, [1], how="changed", comment=drafted if sends_comment else None)
    lowered = taught.draft().workbook()[key]["comment"]
    assert PRAISE in drafted and lowered and PRAISE not in lowered
    pages = [line.feedback.comment for line in taught.plan("pages").sent]
    assert pages.count(lowered) == [row["comment"] for row in taught.workbook().values()].count(
        lowered
    )
    taught.decide(key, mark, how="changed", comment=lowered if sends_comment else None)
    assert taught.workbook()[key]["comment"] == drafted


@pytest.mark.parametrize("edit", ["{} See me.", "Well done, Sam. {}"])
def test_in_an_edited_comment_the_models_sentences_still_follow_the_decision(taught, edit):
    key = praising(taught)
    drafted = taught.feedback(key)
    (start,) = (mistake.start for mistake in drafted.mistakes if mistake.suggestion == "receive")
    taught.decide(key, comment=(edited := edit.format(drafted.comment)))
    taught.decide(key, [1], how="changed", comment=edited, dismissed=[start])
    comment = taught.workbook()[key]["comment"]
    assert PRAISE not in comment and "recieve" not in comment
    assert edit.format("").strip() in comment
    taught.decide(key, comment=f"{PRAISE} Really.")
    assert taught.workbook()[key]["comment"] == f"{PRAISE} Really."


@pytest.mark.parametrize("addition", ["", " See me."])
def test_a_request_for_review_that_comes_back_with_the_marks_reaches_no_student(taught, addition):
    taught.drop({"b.zip": canvas_zip({"140": "Parks are nice and I like them a lot."})})
    shown = taught.draft().feedback("140").comment
    assert shown.startswith(wording.FOR_REVIEW)
    taught.decide("140", [2], how="changed", comment=shown + addition)
    comment = taught.draft().workbook()["140"]["comment"]
    assert comment and "closer look" not in comment and comment.endswith(addition.strip())


def test_one_grade_encodes_and_explains_nothing_again(taught, monkeypatch):
    taught.draft().decide(taught.having("draft")[0], [1])
    encode, encoded = Bundle._encode, []
    monkeypatch.setattr(Bundle, "_encode", lambda *a: encoded.extend(a[1]) or encode(*a))
    monkeypatch.setattr("aes_sdk.core.scoring.engine.explain_essays", None)
    assert taught.draft().drafts.agreement["graded"] == 15 and not encoded


def test_after_a_grade_the_copies_are_not_searched_again_and_are_the_same(taught, monkeypatch):
    original = taught.review(key := taught.having("draft")[0]).submission.text
    taught.drop({"b.zip": canvas_zip({"140": original})})
    taught.draft().decide(key, [1])
    afresh = Drafter(engine()).draft(taught.room).results
    monkeypatch.setattr("aes_sdk.classroom.fit.flag_duplicates", None)
    assert taught.draft().drafts.results == afresh
    assert taught.review("140").copies == (key,) and not taught.review("140").draft.graded


def test_stored_drafts_give_the_same_downloads(taught):
    before, stored = taught.workbook(), json.loads(json.dumps(taught.drafts.to_json()))
    assert "recieve" not in json.dumps(stored["results"])
    taught.drafts = Drafter(engine()).restore(taught.room, [], stored)
    assert taught.workbook() == before


@pytest.mark.slow
def test_the_sample_has_drafts_and_something_to_teach():
    desk = Desk()
    desk.room = sample_class("sample")
    assert len(desk.draft().having("graded")) == 12 and len(desk.room.students) == 28
    assert desk.having("concern") == ["jamie.ellis"]
    assert desk.review("marcus.webb").copies == ("maya.cohen",)
    assert (
        desk.feedback("ana.souza").earlier and desk.feedback("ana.souza").criteria["Ideas"].levels
    )
    words = desk.explain_all().drafts.faults["words"]
    assert {"written": "becuase", "suggestion": "because", "rule": "spelling", "essays": 4} in words
    assert {RULES[word["rule"]].kind for word in words} == {"spelling", "punctuation"}


# Concerns and copies


def test_a_concern_in_a_late_version_holds_all_but_the_teachers_own_grade(taught):
    accepted, graded = taught.having("draft")[0], taught.having("graded")[0]
    taught.accept_all()
    taught.drop({"b.zip": canvas_zip(dict.fromkeys([accepted, graded], SELF_HARM), 9999)})
    book = taught.draft().workbook()
    assert (
        taught.left(flagged=True)[accepted] == "unread_concern" and book[accepted]["score"] is None
    )
    assert book[graded]["score"] == taught.marks(graded, 0)[0] and not book[graded]["comment"]
    assert all(SELF_HARM in book[key]["read_first"] for key in (accepted, graded))
    assert taught.left("canvas-feedback")[graded] == "no_comment"
    assert b"myself" not in taught.download("pages")
    for key in (accepted, graded):
        taught.decide(key, comment="")
    assert all(taught.workbook()[key]["comment"] for key in (accepted, graded))


def test_a_group_is_one_author_for_copies_and_for_concerns():
    files = {"Red_7_assignsubmission_file/a.txt": f"{lms.ADA} {SELF_HARM}"}
    desk = Desk({"a.zip": zipped(files), "w.csv": worksheet("12", group="Red")})
    desk.decide("Participant 1", [4], comment="Thank you.")
    assert not any(review.copies for review in desk.draft().reviews())
    assert desk.left("moodle", flagged=True) == {"Participant 2": "unread_concern"}
    with zipfile.ZipFile(io.BytesIO(desk.download("moodle-feedback"))) as archive:
        (page,) = map(archive.read, archive.namelist())
    assert b"myself" not in page and b"Thank you." not in page


def test_an_accepted_draft_waits_for_a_look_when_its_copy_comes_late(taught):
    key = taught.having("draft")[-1]
    taught.accept_all()
    comment, grade = taught.feedback(key).comment, taught.grades()[key]
    taught.drop({"b.zip": canvas_zip({"140": taught.review(key).submission.text})})
    taught.draft().accept_all()
    assert taught.left()[key] == taught.left()["140"] == "needs_review"
    taught.decide(key, taught.marks(key), how="accepted", comment=comment)
    assert (taught.grades()[key], taught.workbook()[key]["comment"]) == (grade, comment)
