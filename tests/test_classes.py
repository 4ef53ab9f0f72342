"""A class over HTTP: what comes in, what the teacher decides, and what goes back."""

import csv
import io
import json
import random
import shutil
import zipfile

import class_client
import essays
import lms
import openpyxl
import pytest
from class_client import (
    PEOPLE,
    ROWS,
    YOURS,
    Class,
    as_files,
    canvas_zip,
    having,
    moodle_zip,
    started,
)
from conftest import FIXTURES, rows_of
from serving import Server, ok, refusal
from test_prompts import SMALL
from test_sql import execute

from aes_sdk import Scorer
from aes_sdk.core.model.bundle import Bundle
from aes_sdk.lms.graded.returned import UploadLog, essay_key
from aes_sdk.serve import limits
from aes_sdk.sql import schema

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::aes_sdk.PromptWarning")]
shared_http, http, room = class_client.shared_http, class_client.http, class_client.room


@pytest.mark.parametrize("model", [SMALL, FIXTURES / "bundle-v3"])
def test_drafts_are_the_librarys_and_no_essay_is_encoded_twice(database, model, monkeypatch):
    with started(database, model) as http:
        room = Class(http, {"submissions.zip": canvas_zip()}, scale="1:6", words=[None, 5000])
        assert {row["score"] for row in room.read()["essays"]} == {None}
        marked, encoded = Bundle.marked, []
        monkeypatch.setattr(Bundle, "marked", lambda *given: encoded.append(1) or marked(*given))
        room.grade(list(PEOPLE)[:14])
        rows = room.rows()
        assert not encoded
        scorer, texts = Scorer(model), [row["text"] for row in ROWS]
        scores = [row["score"] for row in ROWS[:14]]
        report = scorer.add_prompt(
            "p", scale=(1, 6), essays=texts[:14], scores=scores, ungraded=texts[14:]
        )
        assert room.read()["agreement"]["graded"] == report.essays
        for key in list(PEOPLE)[14:]:
            feedback, essay = scorer.explain(PEOPLE[key]["text"], "p"), room.essay(rows[key])
            assert (essay["draft_marks"], essay["comment"]) == (
                [feedback.result.score],
                feedback.comment,
            )
            assert essay["factors"] == pytest.approx(feedback.factors, abs=1e-4)
            assert "".join(piece["text"] for piece in essay["pieces"]) == feedback.text


def test_a_blind_reading_tells_nothing_that_the_model_thinks(room):
    (row, *_) = having(room, "draft")
    blind = room.essay(row, "?blind=true")
    assert not any(
        blind[name] for name in ("score", "confidence", "draft_marks", "comment", "factors")
    )
    assert blind["status"] == "waiting" and not any(piece["mistake"] for piece in blind["pieces"])


def test_what_is_decided_or_accepted_never_moves(room):
    changed, commented, *_ = having(room, "draft")
    ok(room.decide(changed, marks=[6 if changed["score"] != "6" else 1], comment="See me.\nSoon."))
    assert room.read()["agreement"]["corrections"] == 1
    ok(room.http.post(f"{room.path}/accept"))
    assert not having(room, "draft") and room.read()["agreement"]["corrections"] == 1
    before = room.workbook()
    settled = [row["id"] for row in room.read()["essays"] if row["status"] in YOURS]
    assert before[commented["id"]]["graded_by"] == "the program, accepted by you"

    late = {str(201 + at): row for at, row in enumerate(essays.graded("parks", 24, seed=3))}
    assert room.add({"again.zip": canvas_zip(PEOPLE | late)})["added"] == 24
    rows = room.rows()
    for key, row in late.items():
        ok(room.decide(rows[key], marks=[7 - row["score"]], how="graded"))
    after = room.workbook()
    assert [after[key] for key in settled] == [before[key] for key in settled]
    assert after[changed["id"]]["comment"] == "See me.\nSoon."


def test_a_draft_with_a_teachers_comment_downloads_as_it_is_shown(room):
    drafts = having(room, "draft")
    for row in drafts:
        ok(room.decide(row, comment="Mine."))
    room.grade(list(PEOPLE)[:14], lambda score: [max(score - 2, 1)])
    rows, book = room.rows(), room.workbook()
    moved = [own["id"] for own in drafts if rows[own["id"]]["score"] != own["score"]]
    assert (standing := [key for key in moved if rows[key]["status"] == "draft"])
    assert [(str(book[key]["score"]), book[key]["comment"]) for key in standing] == [
        (rows[key]["score"], "Mine.") for key in standing
    ]


@pytest.mark.parametrize("seed", range(2))
def test_any_changes_are_undone_one_by_one(room, seed):
    def decisions():
        return [
            (row["marks"], row["status"] if row["status"] in YOURS else None)
            for row in room.read()["essays"]
        ]

    rng, history = random.Random(seed), []
    for turn in range(8):
        history.append(decisions())
        row = rng.choice(room.read()["essays"][12:16])
        change = rng.choice([{"marks": [rng.randint(1, 6)]}, {"marks": [None]}, {"comment": "Hm."}])
        ok(room.http.post(f"{room.path}/accept") if turn == 4 else room.decide(row, **change))
    for earlier in reversed(history):
        room.undo()
        assert decisions() == earlier
    assert refusal(room.http.post(f"{room.path}/undo", json={"step": 99})) == (409, "conflict")


def test_a_change_may_be_sent_twice_but_overwrites_no_other_tabs(room):
    (row, *_) = having(room, "draft")
    steps = [ok(room.decide(row, marks=[2], comment="Mine."))["step"] for _ in range(2)]
    assert steps[0] == steps[1]
    assert refusal(room.decide(row, marks=[3])) == (409, "conflict")
    for wrong in ([7], [2.5], ["B"], [1, 2]):
        assert refusal(room.decide(row | {"version": 1}, marks=wrong)) == (422, "invalid_input")
    assert room.rows()[row["id"]]["marks"] == [2]


def test_a_rubric_changes_without_losing_marks_or_only_when_confirmed(http):
    room = Class(http, {"a.zip": canvas_zip()}, scale="F,D,C,B,A")
    room.grade(list(PEOPLE)[:3], lambda _: ["b"])
    ok(room.settings(scale="F=50, D=65, C=75, B=85, A=95"))
    assert [row["score"] for row in having(room, "graded")] == ["B"] * 3
    assert refusal(room.settings(scale="1:6")) == (409, "conflict")
    assert len(having(room, "graded")) == 3
    ok(room.settings(scale="1:6", discard_grades=True))
    assert not having(room, "graded")


@pytest.mark.parametrize("platform", list(lms.downloads()))
def test_every_platforms_download_is_read_and_a_second_adds_nothing(http, platform):
    files, expected = lms.downloads()[platform]
    room = Class(http, {"all.zip": lms.zipped(files)}, scale="1:6")
    assert sorted((r["id"], r["name"]) for r in room.rows().values()) == sorted(
        own[:2] for own in expected
    )
    assert room.add({"all (1).zip": lms.zipped(files)})["added"] == 0
    for kind in room.read()["downloads"]:
        assert room.download(kind)[1]["students"] == 0


def test_what_cannot_be_read_says_why_and_gives_way_to_late_work(http):
    first, second = (row["text"] for row in ROWS[:2])
    files = {
        "ann.docx": b"PK",
        "ben.txt": first,
        "cy.txt": "",
        "torn.zip": b"PK",
        "=1+1.txt": second,
    }
    room = Class(http, files, scale="1:6")
    rows = room.rows()
    assert [rows[key]["status"] for key in ("ann.docx", "cy.txt")] == ["unreadable", "blank"]
    assert rows["ann.docx"]["reasons"][0] and room.read()["notes"][0].startswith("torn.zip")
    room.add({"ann.docx": lms.word(second), "ben.txt": second})
    assert room.add({"ben.txt": second})["added"] == 0
    rows = room.rows()
    assert list(rows) == ["=1+1.txt", "ann.docx", "ben.txt", "ben.txt (2)", "cy.txt"]
    ok(room.decide(rows["cy.txt"], marks=[1], how="graded", comment="=SUM(A1)"))
    sheet = openpyxl.load_workbook(io.BytesIO(room.download("workbook")[0])).active
    assert {cell.data_type for row in sheet for cell in row if str(cell.value)[0] == "="} == {"s"}
    assert room.workbook()["cy.txt"]["score"] == 1
    for nothing in ({"torn.zip": b"PK"}, {"a.exe": b"MZ"}, {"a.csv": b"text\n"}):
        assert refusal(http.post("/v1/classes", files=as_files(nothing))) == (422, "invalid_input")
    assert len(ok(http.get("/v1/classes"))["classes"]) == 1


def test_a_class_past_its_limit_stays_as_it_was(room, monkeypatch):
    monkeypatch.setattr(limits, "ESSAYS", 31)
    more = as_files({"a.txt": "One more.", "b.txt": "Two more."})
    assert refusal(room.http.post(f"{room.path}/files", files=more)) == (413, "too_large")
    assert len(room.rows()) == 30


def test_canvas_gets_exactly_the_grades_that_the_check_announces(room):
    second, copy = essays.graded("parks", 2, seed=7)[0]["text"], PEOPLE["101"]["text"]
    more = {"s_130_5_b.txt": second, "s_140_6_a.txt": copy, "s_141_7_a.docx": b"PK"}
    room.add({"late.zip": canvas_zip({}, **more), "paper.txt": second})
    book = [
        ["Student", "ID", "Section", "Essay (7)", "Quiz (8)"],
        ["Points Possible", "", "", "12", "5"],
    ]
    entered = {"102": "9", "103": "EX"}
    book += [
        [f"Pupil, {key}", key, "A", entered.get(key, ""), ""]
        for key in [*PEOPLE, "140", "141", "150"]
    ]
    csv.writer(file := io.StringIO()).writerows(book)
    assert room.add({"grades.csv": file.getvalue()})["files"] == {"gradebook": "grades.csv"}
    check = room.download("canvas")[1]
    assert "Choose one assignment" in check["problem"] and len(check["assignments"]) == 2

    def upload(**choices):
        content, check = room.download("canvas", assignment="Essay (7)", **choices)
        grades = {row["ID"]: float(row["Essay (7)"]) for row in rows_of(content.decode())}
        left = {own["id"]: own["reason"] for own in check["left"]}
        assert check["students"] == len(grades) and len(left) == len(check["left"])
        assert sorted([*grades, *left]) == sorted([*room.rows(), "150"])
        assert grades == {key: 2 * float(room.rows()[key]["score"]) for key in grades}
        return left

    left = upload()
    said = {
        "102": "already graded",
        "103": "excused",
        "130": "2 essays",
        "140": "also in another student's",
    }
    said |= {"141": "could not be read", "150": "no submission"}
    assert all(words in left[key] for key, words in said.items()), left
    ok(
        room.decide(
            next(r for r in room.read()["essays"] if r["file"].endswith("b.txt")), marks=[3]
        )
    )
    assert len(having(room, "set_aside")) == 1
    check = room.download("canvas", assignment="7", overwrite=True, drafts=False)[1]
    assert check["students"] == 14 and {"102", "130"}.isdisjoint(own["id"] for own in check["left"])
    content, check = room.download("canvas-feedback")
    assert len(zipfile.ZipFile(io.BytesIO(content)).namelist()) == check["students"] > 14


def test_aes_desk_logs_the_programs_grades_that_it_hands_back(tmp_path):
    log = UploadLog(tmp_path / "kept" / "uploads")
    options = ["--database=sqlite://", "--no-browser", "--prompts-dir", log.folder.parent]
    with Server(*options, command="desk") as server, server.client() as http:
        room = Class(http, {"submissions.zip": canvas_zip()}, scale="1:6")
        room.grade(list(PEOPLE)[:14])
        drafts = {
            essay_key(PEOPLE[row["id"]]["text"]): row["score"] for row in having(room, "draft")
        }
        ok(http.post(f"{room.path}/accept"))
        room.download("canvas-feedback")
        ok(http.get(f"{room.path}/downloads/canvas/check?overwrite=true"))
        assert not list(log.uploads())
        room.download("canvas", overwrite=True)
    (upload,) = log.uploads()
    assert drafts and {key: own.cell for key, own in upload.items()} == drafts


def test_criteria_go_to_canvas_and_onto_pages_with_the_teachers_words(http):
    criteria = [
        {"name": "ideas", "scale": "1:6", "weight": 2},
        {"name": "form", "scale": "no=1,yes=2"},
    ]
    people = PEOPLE | {"101": {"text": PEOPLE["101"]["text"] + " I recieve it becuase of that."}}
    room = Class(http, {"a.zip": canvas_zip(people)}, criteria=criteria)
    ok(room.decide(room.rows()["102"], marks=[3, None], how="graded"))
    assert room.rows()["102"]["status"] == "waiting"
    room.grade(list(PEOPLE)[:12], lambda score: [score, "yes" if score > 3 else "no"])
    row = room.rows()["101"]
    (start,) = [own["start"] for own in room.essay(row)["pieces"] if own["suggestion"] == "receive"]
    ok(room.decide(row, marks=[5, "no"], comment="<b>Good</b>\nwork", dismissed=[start]))
    first = rows_of(room.download("canvas-rubric", overwrite=True)[0].decode())[0]
    assert (first["ideas - Points"], first["form - Rating"]) == ("10", "no")
    page = room.download("pages")[0].decode().split("<article>")[1]
    assert "&lt;b&gt;Good&lt;/b&gt;\nwork" in page and "<strong>11</strong>" in page
    assert "<ins>because</ins>" in page and "<ins>receive</ins>" not in page


@pytest.mark.parametrize("order", ["together", "zip first", "worksheet again"])
def test_moodle_gets_its_worksheet_whenever_that_came(http, tmp_path, order):
    people = [(key, f"Pupil {key}", "", "") for key in [*PEOPLE, "150"]]
    written = lms.worksheet(tmp_path / "w.csv", people, maximum="6.00").read_bytes()
    sheet = {"Grades.csv": written.replace(b'"<p>Well ""done"",\nAda</p>"', b"")}
    early = {"all.zip": moodle_zip(dict(list(PEOPLE.items())[:20]))}
    room = Class(http, early if order == "zip first" else early | sheet, scale="1:6")
    room.grade(list(PEOPLE)[:14])
    if order == "zip first":
        assert "grading worksheet" in room.download("moodle")[1]["problem"]
    if order != "together":
        room.add(sheet)
    assert room.add({"all.zip": moodle_zip()})["added"] == 10
    ok(room.decide(room.rows()["Participant 101"], comment='Two\n"lines"'))
    content, check = room.download("moodle")
    found, rows = {r["Identifier"]: r for r in rows_of(content.decode("utf-8-sig"))}, room.rows()
    assert (
        len(rows) == len(found) + len(check["left"]) == 31 and check["students"] == len(found) > 14
    )
    assert {key: own["Grade"] for key, own in found.items()} == {
        key: rows[key]["score"] for key in found
    }
    assert found["Participant 101"]["Feedback comments"] == "<p>Two<br>&quot;lines&quot;</p>"
    content, check = room.download("moodle-feedback")
    assert len(zipfile.ZipFile(io.BytesIO(content)).namelist()) == check["students"] == len(found)


def test_a_number_in_moodles_zip_is_no_participant_of_another_name(http, tmp_path):
    room = Class(http, {"all.zip": moodle_zip()}, scale="1:6")
    room.grade(["101"])
    room.add(
        {"w.csv": lms.worksheet(tmp_path / "w.csv", [("101", "Someone Else", "", "")]).read_bytes()}
    )
    content, check = room.download("moodle")
    assert (rows_of(content.decode("utf-8-sig")), check["students"]) == ([], 0)


def test_a_class_learns_from_an_earlier_one_until_that_is_deleted_without_a_trace(room, tmp_path):
    room.add({"secret.txt": ROWS[3]["text"] + " Quillfeather agrees."})
    ok(room.decide(room.rows()["secret.txt"], marks=[4], how="graded", comment="Quillfeather!"))
    table = essays.write_csv(tmp_path / "b.csv", essays.graded("parks", 9, seed=2)).read_bytes()
    later = Class(room.http, {"b.csv": table})
    assert refusal(later.settings(scale="1:4", learns_from=[room.id])) == (422, "invalid_input")
    ok(later.settings(scale="1:6", learns_from=[room.id]))
    assert later.read()["agreement"]["graded"] == 15 and having(later, "draft")
    ok(room.http.delete(room.path), 204)
    assert refusal(room.http.get(room.path)) == (404, "unknown_class")
    assert len(having(later, "waiting")) == 9
    stored = (tmp_path / "aes.sqlite").read_bytes()
    assert b"Quillfeather" not in stored
    ok(room.http.delete(later.path), 204)
    for table in (schema.CLASSROOMS, schema.RECORDS, schema.DRAFTS):
        assert execute(f"sqlite:///{tmp_path / 'aes.sqlite'}", f"SELECT * FROM {table.name}") == []


def test_removing_a_student_reaches_the_classes(room):
    assert ok(room.http.delete("/v1/students/101")) == {"prompts": [], "classes": [room.id]}
    assert "101" not in room.rows() and room.read()["agreement"]["graded"] == 13


def test_the_sample_has_suggestions_and_something_to_teach(http):
    room = Class(http, class_id=ok(http.post("/v1/sample-class"), 201)["id"])
    found = room.read()
    assert (
        len(having(room, "graded")) == 12 < sum(bar["total"] for bar in found["distribution"]) == 26
    )
    assert {"written": "becuase", "suggestion": "because", "essays": 3} in found["faults"]["words"]


def test_a_version_2_database_opens_whole(database, tmp_path):
    old = FIXTURES / "database-v2"
    if database.startswith("sqlite"):
        shutil.copy(old / "aes.sqlite", tmp_path / "aes.sqlite")
    else:
        execute(database, (old / "postgresql.sql").read_text().replace("%", "%%"))
    expected = json.loads((old / "expected.json").read_text())
    with started(database) as http:
        room = Class(http, class_id=ok(http.get("/v1/classes"))["classes"][0]["id"])
        book, found = room.workbook(), room.read()
        assert {
            key: [book[key]["score"], book[key]["comment"]] for key in expected["settled"]
        } == expected["settled"]
        assert expected["settings"].items() <= found["settings"].items()
        assert room.download("moodle")[1]["students"] == len(expected["settled"])
        room.undo()
        assert not having(room, "accepted")
