"""A class's answer, sources, descriptions, notes and revisions, and the making of its feedback."""

import threading
from contextlib import closing
from pathlib import Path

import class_client
import lms
import pytest
from class_client import GRADED, PEOPLE, Class, canvas_zip, started
from classrooms import Desk, engine
from documents import scan
from serving import ok, until

from aes_sdk.classroom.drafts import Drafter
from aes_sdk.classroom.fit import Fit
from aes_sdk.classroom.model import Classroom, Settings
from aes_sdk.classroom.sample import sample_class
from aes_sdk.core.feedback import mistakes
from aes_sdk.core.flags import Flag
from aes_sdk.serve.classes.drafter import BackgroundDrafter
from aes_sdk.serve.metrics import Metrics
from aes_sdk.sql.classes import SqlClasses, new_class_id
from aes_sdk.sql.database import open_database

pytestmark = pytest.mark.slow
shared_http, http = class_client.shared_http, class_client.http
RUBRICS = Path(__file__).parent / "cases" / "rubrics"
FEW = dict(list(PEOPLE.items())[:4])
POINTS = ["Plants make sugar from light.", "They give off oxygen."]
SOURCE = (
    "The green parts of a leaf hold tiny bodies in which the energy of the sun is caught and "
    "stored, so that the whole plant can go on growing through the night and the winter."
)
MISSPELT = f"{lms.FRESH[4]} I recieve it."


def pages(room):
    return room.download("pages")[0].decode()


def test_the_answer_source_and_descriptions_reach_feedback_and_outlast_an_edit(http):
    files = {"ann.txt": f"Plants make sugar from light, which they use as their food. {SOURCE}"}
    levels = {"Weak": "Names nothing", "Good": "Names both"}
    criteria = [{"name": "Ideas", "scale": {"Weak": 0, "Good": 3}, "descriptions": levels}]
    room = Class(http, files, criteria=criteria, answer=POINTS, source=[SOURCE])
    ok(room.decide(room.rows()["ann.txt"], marks=["Weak"], how="graded"))
    essay = room.essay(room.rows()["ann.txt"])
    assert [point["made"] for point in essay["points"]] == [True, False]
    assert essay["criteria"]["Ideas"]["next_level"] == "Names both"
    assert "source" in room.essay(essay, "?blind=true")["ignored"]

    ok(room.settings(criteria=[{"name": "Ideas", "scale": "Weak=0,Good=5"}]))
    settings = room.read()["settings"]
    assert (settings["answer"], settings["source"]) == (POINTS, [SOURCE])
    assert settings["rubric"][0]["descriptions"] == levels
    ok(room.settings(criteria=criteria, answer=None, source=None))
    assert not (room.read()["settings"]["answer"] or room.essay(essay)["points"])


def test_new_words_for_a_level_reach_a_settled_page_and_can_be_undone(http):
    room = Class(http, {"a.zip": canvas_zip(GRADED)}, scale="1:6", descriptions={"1": "Old words"})
    room.take_grades(GRADED)
    ok(room.decide(room.rows()["101"], comment="Mine."))
    ok(room.settings(scale="1:6", descriptions={"1": "New words"}))
    assert room.essay(room.rows()["101"])["criteria"]["overall"]["description"] == "New words"
    assert "New words" in pages(room) and "Old words" not in pages(room)
    room.undo()
    assert room.read()["settings"]["rubric"][0]["descriptions"] == {"1": "Old words"}


def test_files_for_the_rubric_and_the_answer_are_read_and_not_saved(http):
    room = Class(http, {"a.zip": canvas_zip(FEW)})

    def read(what, name, content):
        return http.post(f"{room.path}/read/{what}", files={"file": (name, content)})

    lines = ok(read("rubric", "canvas.csv", (RUBRICS / "canvas.csv").read_bytes()))["rubric"]
    assert lines[1]["points"] == [2, 4, 6, 8]
    assert lines[1]["descriptions"]["Beginning"] == "Gives no reasons"
    assert ok(read("answer", "a.txt", "\n".join(f"- {p}" for p in POINTS)))["answer"] == POINTS
    refused = read("rubric", "a.exe", b"MZ").json()["error"]["message"]
    assert "cannot be read as a rubric" in refused and room.read()["settings"]["rubric"] == []


def test_a_note_reaches_the_page_and_a_rule_that_is_off_leaves_it(http):
    room = Class(http, {"a.zip": canvas_zip(FEW, **{"ann_9_9_a.txt": MISSPELT})}, scale="1:6")
    room.take_grades(FEW)
    notes = [{"start": 0, "end": 5, "text": "A <good> start."}]
    ok(room.decide(room.rows()["9"], marks=[3], notes=notes))
    ok(room.decide(room.rows()["101"], comment="Read it aloud. Thank you, S."))
    outside = room.decide(room.rows()["9"], notes=[notes[0] | {"end": 10**6}])
    assert outside.status_code == 422 and room.essay(room.rows()["9"])["notes"] == notes
    phrases = ok(http.get(f"{room.path}/phrases"))["phrases"]
    assert sorted(phrases) == ["A <good> start.", "Read it aloud."]

    def is_marked():
        suggested = {piece["suggestion"] for piece in room.essay(room.rows()["9"])["pieces"]}
        assert ("receive" in suggested) == ("receive" in pages(room))
        return "receive" in suggested

    assert is_marked() and "A &lt;good&gt; start." in pages(room)
    assert ok(http.put(f"{room.path}/rules/spelling", json={"marked": False}))["rules_off"]
    assert not is_marked()
    ok(http.put(f"{room.path}/rules/spelling", json={"marked": True}))
    assert is_marked()
    assert http.put(f"{room.path}/rules/none", json={"marked": True}).status_code == 422


def test_a_second_draft_is_compared_and_mending_it_lowers_no_suggestion(http):
    room = Class(http, {"a.zip": canvas_zip(GRADED, **{"ann_9_9_a.txt": MISSPELT})}, scale="1:6")
    room.take_grades(GRADED)
    first = room.rows()["9"]
    ok(room.decide(first, marks=[6], how="graded"))
    room.add({"b.zip": lms.zipped({"ann_9_99_a.txt": MISSPELT.replace("recieve", "receive")})})
    second = room.essay(room.rows()["9"])
    assert (second["revision"]["earlier"], second["revision"]["mended"]) == (first["number"], 1)
    assert second["draft_marks"] == [6]
    ok(room.decide(second, marks=[6], how="accepted"))
    assert second["revision"]["noticed"][0] in pages(room)


def test_grades_go_out_while_feedback_is_made_and_a_restart_keeps_it(http, monkeypatch):
    go_on, explain_some = threading.Event(), Drafter.explain_some
    monkeypatch.setattr(Drafter, "explain_some", lambda *a: go_on.wait(120) and explain_some(*a))
    room = Class(http, {"a.zip": canvas_zip(GRADED)})
    # Its thread will be held, so all changes come before the rubric's first fit is asked for.
    with monkeypatch.context() as paused:
        paused.setattr(BackgroundDrafter, "_step", lambda *_: False)
        ok(room.settings(scale="1:6"))
        room.take_grades(GRADED)
    until(lambda: ok(http.get(f"{room.path}/progress"))["stage"] == "feedback")
    check = f"{room.path}/downloads/{{}}/check?overwrite=true"
    assert ok(http.get(check.format("canvas")))["students"] == len(GRADED)
    assert http.get(check.format("pages")).json()["error"]["problem"] == "drafts_not_ready"
    assert room.essay(ok(http.get(room.path))["essays"][0])["comment"]
    go_on.set()
    before = pages(room)
    monkeypatch.setattr(Fit, "_outcomes", None)
    with started(http.url) as again:
        assert pages(Class(again, class_id=room.id)) == before


def test_grading_waits_for_no_proofreading_and_a_grade_repeats_none(http, monkeypatch):
    go_on, proofread, read = threading.Event(), mistakes._proofread, []

    def held(essay, *more):
        read.append(essay.text)
        assert go_on.wait(120)
        return proofread(essay, *more)

    monkeypatch.setattr(mistakes, "_proofread", held)
    room = Class(http, {"a.zip": canvas_zip(FEW)}, scale="1:6")
    until(lambda: read)
    first, *others = ok(http.get(room.path))["essays"]
    for row in others:
        assert room.essay(row, "?blind=true")["pieces"]
        ok(room.decide(row, marks=[PEOPLE[row["id"]]["score"]], how="graded"))
    assert len(read) == 1
    go_on.set()
    room.grade([first["id"]])
    assert room.read()["faults"]["essays"] == len(read) == len(FEW)


def test_a_pasted_source_needs_review_and_is_not_taken_for_no_work(http):
    room = Class(http, {"a.zip": canvas_zip(FEW, **{"ann_9_9_a.txt": SOURCE})})
    ok(room.settings(scale="1:6", source=[SOURCE]))
    row = room.rows()["9"]
    assert (row["status"], row["reasons"]) == ("review", [Flag.COPIED_SOURCE.reason])
    assert "taken from the source" in room.workbook()["9"]["no_grade_because"]
    ok(room.decide(row, marks=[1], how="graded"))
    assert room.workbook()["9"]["score"] == 1


def test_a_scan_that_was_graded_on_paper_gets_a_file_only_with_a_comment(http):
    room = Class(http, {"a.zip": canvas_zip({}, **{"ann_9_9_a.pdf": scan()})}, scale="1:6")
    ok(room.decide(room.rows()["9"], marks=[4], how="graded"))
    room.read()
    check = ok(http.get(f"{room.path}/downloads/canvas-feedback/check"))
    assert [line["code"] for line in check["left"]] == ["nothing_to_say"]
    ok(room.decide(room.rows()["9"], comment="Well argued."))
    assert room.download("canvas-feedback")[1]["students"] == 1


def test_a_sheet_without_grades_beside_one_with_them_is_no_fault(http):
    first, second, *_ = (row["text"] for row in FEW.values())
    files = {"a.csv": f'id,score,text\na,2,"{first}"', "b.csv": f'id,period,text\nb,x1,"{second}"'}
    room = Class(http, files, scale="1:6")
    taken = ok(http.post(f"{room.path}/grades", files={"assignment": (None, "")}))
    assert len(taken["essays"]) == 1
    assert not any("column" in note for note in room.read()["notes"])


def test_a_class_without_essays_takes_a_rubric(http):
    room = Class(http, {"ann.txt": MISSPELT})
    ok(http.delete(f"{room.path}/essays/{room.rows()['ann.txt']['number']}"))
    ok(room.settings(scale="1:6", answer=POINTS))
    assert room.read()["faults"]["essays"] == 0


def test_tenants_take_turns(tmp_path, monkeypatch):
    database, order, go_on = open_database(f"sqlite:///{tmp_path}/a.sqlite"), [], threading.Event()

    def step(_, classes, room, cached):
        go_on.wait(120)
        order.append(classes.tenant)
        return len(order) < 12

    monkeypatch.setattr("aes_sdk.serve.classes.drafter._STEPS_AT_ONCE", 1)
    monkeypatch.setattr(BackgroundDrafter, "_step", step)
    settings = Settings("A", sample_class("").rubric)
    with closing(BackgroundDrafter(engine(), Metrics("", ()), lambda: None)) as drafter:
        for tenant in ["large"] * 5 + ["small"]:
            classes, room = SqlClasses(database, tenant), Classroom(new_class_id(), settings)
            classes.create(room)
            drafter.progress(classes, room, drafter.drafts(classes, room))
        go_on.set()
        until(lambda: len(order) >= 12)
    assert order[:12].count("small") >= 5


def test_one_more_grade_analyses_no_essay_again(monkeypatch):
    desk = Desk({"a.zip": canvas_zip(FEW)}).draft()
    desk.decide(next(iter(FEW)), [3])
    monkeypatch.delattr("aes_sdk.core.prompts.analysis.content_of")
    assert len(desk.draft().drafts.results) == len(FEW)
