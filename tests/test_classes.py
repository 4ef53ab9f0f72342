"""A class over HTTP. test_classroom*.py has the rules themselves."""

import io
import json
import re
import shutil
import zipfile
from pathlib import Path

import class_client
import essays
import lms
import openpyxl
import pytest
from class_client import (
    GRADED,
    PEOPLE,
    ROWS,
    YOURS,
    Class,
    as_files,
    canvas_zip,
    gradebook,
    having,
    moodle_zip,
    started,
)
from classrooms import MISSPELT
from conftest import FIXTURES, ROOT, rows_of, run
from serving import ok, refusal
from test_prompts import SMALL
from test_sql import execute

from aes_sdk import Scorer
from aes_sdk.core.model.bundle import Bundle
from aes_sdk.lms.graded.returned import UploadLog, essay_key
from aes_sdk.serve import limits
from aes_sdk.serve.classes.drafter import BackgroundDrafter
from aes_sdk.sql import schema

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::aes_sdk.PromptWarning")]
shared_http, http, room = class_client.shared_http, class_client.http, class_client.room


@pytest.mark.parametrize(
    ("database", "model"),
    [("postgresql", SMALL), ("sqlite", FIXTURES / "bundle-v3")],
    indirect=["database"],
)
def test_drafts_are_the_librarys_and_no_essay_is_encoded_twice(database, model, monkeypatch):
    with started(database, model) as http:
        room = Class(http, {"submissions.zip": canvas_zip()}, scale="1:6", words=[None, 5000])
        assert {row["score"] for row in room.read()["essays"]} == {None}
        encode, encoded = Bundle._encode, []

        def counted(bundle, essays, *more, **named):
            encoded.extend(essays)
            return encode(bundle, essays, *more, **named)

        monkeypatch.setattr(Bundle, "_encode", counted)
        room.grade(GRADED)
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

    late = {str(201 + index): row for index, row in enumerate(essays.graded("parks", 24, seed=3))}
    assert room.add({"again.zip": canvas_zip(PEOPLE | late)})["added"] == 24
    room.take_grades({key: {"score": 7 - row["score"]} for key, row in late.items()})
    after = room.workbook()
    assert [after[key] for key in settled] == [before[key] for key in settled]
    assert after[changed["id"]]["comment"] == "See me.\nSoon."


def test_a_draft_with_a_teachers_comment_downloads_as_it_is_shown(room):
    drafts = having(room, "draft")
    for row in drafts:
        ok(room.decide(row, comment="Mine."))
    room.grade(list(PEOPLE)[:14], lambda score: [max(score - 2, 1)])
    rows, book = room.rows(), room.workbook()
    moved = [row["id"] for row in drafts if rows[row["id"]]["score"] != row["score"]]
    assert (standing := [key for key in moved if rows[key]["status"] == "draft"])
    assert [(str(book[key]["score"]), book[key]["comment"]) for key in standing] == [
        (rows[key]["score"], "Mine.") for key in standing
    ]


def test_a_change_may_be_sent_twice_but_overwrites_no_other_tabs(room):
    (row, *_) = having(room, "draft")
    steps = [ok(room.decide(row, marks=[2], comment="Mine."))["step"] for _ in range(2)]
    assert steps[0] == steps[1]
    assert refusal(room.decide(row, marks=[3])) == (409, "conflict")
    for wrong in ([7], [2.5], ["B"], [1, 2]):
        assert refusal(room.decide(row | {"version": 1}, marks=wrong)) == (422, "invalid_input")
    assert room.rows()[row["id"]]["marks"] == [2]


@pytest.mark.parametrize("platform", list(lms.downloads()))
def test_every_platforms_download_is_read_and_a_second_adds_nothing(http, platform):
    files, expected = lms.downloads()[platform]
    room = Class(http, {"all.zip": lms.zipped(files)}, scale="1:6")
    assert sorted((r["id"], r["name"]) for r in room.rows().values()) == sorted(
        person[:2] for person in expected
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
    assert sorted(rows) == ["=1+1.txt", "ann.docx", "ben.txt", "ben.txt (2)", "cy.txt"]
    ok(room.decide(rows["cy.txt"], marks=[1], how="graded", comment="=SUM(A1)"))
    sheet = openpyxl.load_workbook(io.BytesIO(room.download("workbook")[0]))["Scores"]
    assert {cell.data_type for row in sheet for cell in row if str(cell.value)[0] == "="} == {"s"}
    assert room.workbook()["cy.txt"]["score"] == 1
    for nothing in ({"torn.zip": b"PK"}, {"a.exe": b"MZ"}, {"a.csv": b"text\n"}):
        assert refusal(http.post("/v1/classes", files=as_files(nothing))) == (422, "invalid_input")
    assert len(ok(http.get("/v1/classes"))["classes"]) == 1


def test_settings_take_ids_and_versions_and_a_refusal_lists_the_marks_at_stake(http):
    criteria = [{"name": "ideas", "scale": "1:5"}, {"name": "form", "scale": "C,B,A"}]
    room = Class(http, {"a.txt": ROWS[0]["text"]}, criteria=criteria)
    ok(room.decide(stale := room.rows()["a.txt"], marks=[4, "b"], how="graded"))
    version, (ideas, form) = (room.read()["settings"][name] for name in ("version", "rubric"))
    level_ids = dict(zip(["x", "y", "z"], form["level_ids"], strict=True))
    renamed = [
        {"id": form["id"], "name": "style", "scale": "x,y,z", "level_ids": level_ids},
        {"id": ideas["id"], "name": "content", "scale": "1:5"},
    ]
    for _ in range(2):
        assert ok(room.settings(criteria=renamed, version=version))["essays"][0]["marks"] == [
            "y",
            4,
        ]
    assert (
        room.settings(scale="1:6", version=version).json()["error"]["problem"] == "settings_changed"
    )
    assert refusal(room.decide(stale | {"version": 1}, marks=[1, "x"])) == (409, "conflict")

    refused = room.settings(scale="1:6")
    assert refusal(refused) == (409, "conflict")
    changes = refused.json()["error"]["facts"]["changes"]
    assert [(change["before"], change["after"]) for change in changes] == [("y", None), (4, None)]
    assert ok(room.settings(scale="1:6", discard_grades=True))["essays"][0]["marks"] == []
    assert room.undo()["essays"] == [stale["number"]] and room.rows()["a.txt"]["marks"] == ["y", 4]


def test_a_new_rubric_shows_nothing_that_was_learned_on_the_old_one(room, monkeypatch):
    assert room.read()["agreement"]
    working = {"state": "working", "stage": "grades", "done": 0, "total": 0}
    monkeypatch.setattr(BackgroundDrafter, "progress", lambda *_: working)
    changed = ok(room.settings(scale="0:100", discard_grades=True))
    assert changed["agreement"] is changed["faults"] is None


def test_accepting_and_downloading_are_refused_if_the_class_has_moved_on(room):
    version = room.download("workbook")[1]["version"]
    ok(room.decide(having(room, "draft")[0], comment="Mine."))
    download = room.http.get(f"{room.path}/downloads/workbook", params={"version": version})
    accept = room.http.post(f"{room.path}/accept", json={"version": version})
    assert refusal(download) == refusal(accept) == (409, "conflict")
    assert refusal(room.http.post(f"{room.path}/undo", json={"step": 99})) == (409, "conflict")


def test_after_a_restart_the_drafts_are_ready_and_the_programs_grades_are_logged(room, tmp_path):
    shown, log = having(room, "draft"), UploadLog(tmp_path / "uploads")
    with started(room.http.url, uploads=log) as http:
        assert ok(http.get(f"{room.path}/progress"))["state"] == "ready"
        again = Class(http, class_id=room.id)
        assert again.essay(shown[0]) == room.essay(shown[0])
        ok(http.post(f"{room.path}/accept"))
        again.download("canvas-feedback")
        ok(http.get(f"{room.path}/downloads/canvas/check?overwrite=true"))
        assert not list(log.uploads())
        again.download("canvas", overwrite=True)
    (upload,) = log.uploads()
    drafts = {essay_key(PEOPLE[row["id"]]["text"]): row["score"] for row in shown}
    assert drafts and {key: logged.cell for key, logged in upload.items()} == drafts


def test_aes_desk_shares_the_command_lines_log_of_uploads(monkeypatch, prompts_dir):
    services = []
    monkeypatch.setattr("aes_sdk.serve.app.create_app", lambda service, _: services.append(service))
    monkeypatch.setattr("aes_sdk.serve.running.run", lambda *_: None)
    run("desk", "--database=sqlite://", "--port=0", "--model", SMALL)
    assert services[0].uploads.folder == prompts_dir / "uploads"


def test_the_desks_types_name_only_fields_that_the_service_has(http):
    schemas = ok(http.get("/openapi.json"))["components"]["schemas"]
    types = (ROOT / "aes_sdk" / "serve" / "desk" / "types.d.ts").read_text()
    interfaces = re.findall(r"^interface (\w+)[^{]*{(.*?)}", types, re.M | re.S)
    assert len(interfaces) > 15
    for name, fields in interfaces:
        assert set(re.findall(r"(\w+):", fields)) <= schemas[name]["properties"].keys(), name


def test_a_class_past_its_limit_stays_as_it_was(room, monkeypatch):
    monkeypatch.setattr(limits, "ESSAYS", 31)
    more = as_files({"a.txt": "One more.", "b.txt": "Two more."})
    assert refusal(room.http.post(f"{room.path}/files", files=more)) == (413, "too_large")
    assert len(room.rows()) == 30


def test_canvas_gets_exactly_the_grades_that_the_check_announces(room):
    second, copy = essays.graded("parks", 2, seed=7)[0]["text"], PEOPLE["101"]["text"]
    more = {"s_130_9131_b.txt": second, "s_140_6_a.txt": copy, "s_141_7_a.docx": b"PK"}
    room.add({"late.zip": canvas_zip({"130": PEOPLE["130"]}, **more), "paper.txt": second})
    book = gradebook([*PEOPLE, "140", "141", "150"], {"102": "9", "103": "EX"})
    assert room.add({"grades.csv": book})["files"] == {"gradebook": "grades.csv"}
    check = room.download("canvas")[1]
    assert check["problem"].endswith("Choose one.") and len(check["assignments"]) == 2

    def upload(**choices):
        content, check = room.download("canvas", assignment="Essay (7)", **choices)
        grades = {row["ID"]: float(row["Essay (7)"]) for row in rows_of(content.decode())}
        left = {line["id"]: line["reason"] for line in check["left"]}
        assert grades == {line["id"]: float(line["grade"]) for line in check["sent"]}
        assert check["students"] == len(grades) and len(left) == len(check["left"])
        assert sorted([*grades, *left]) == sorted([*room.rows(), "150"])
        assert grades == {key: 2 * float(room.rows()[key]["score"]) for key in grades}
        return left

    left = upload()
    said = {
        "102": "already graded",
        "103": "excused",
        "130": "2 files",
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
    assert check["students"] == 14 and {"102", "130"}.isdisjoint(
        line["id"] for line in check["left"]
    )
    content, check = room.download("canvas-feedback")
    assert len(zipfile.ZipFile(io.BytesIO(content)).namelist()) == check["students"] > 14


def test_criteria_go_to_canvas_and_onto_pages_with_the_teachers_words(http):
    criteria = [
        {"name": "ideas", "scale": "1:6", "weight": 2},
        {"name": "form", "scale": "no=1,yes=2"},
    ]
    people = PEOPLE | {"101": {"text": PEOPLE["101"]["text"] + MISSPELT}}
    room = Class(http, {"a.zip": canvas_zip(people)}, criteria=criteria)
    ok(room.decide(room.rows()["102"], marks=[3, None], how="graded"))
    assert room.rows()["102"]["status"] == "waiting"
    room.grade(list(PEOPLE)[:12], lambda score: [score, "yes" if score > 3 else "no"])
    row = room.rows()["101"]
    (start,) = [
        piece["start"] for piece in room.essay(row)["pieces"] if piece["suggestion"] == "receive"
    ]
    ok(room.decide(row, marks=[5, "no"], comment="<b>Good</b>\nwork", dismissed=[start]))
    first = rows_of(room.download("canvas-rubric", overwrite=True)[0].decode())[0]
    assert (first["ideas - Points"], first["form - Rating"]) == ("10", "no")
    page = room.download("pages")[0].decode().split("<article>")[1]
    assert "&lt;b&gt;Good&lt;/b&gt;\nwork" in page and "<strong>11</strong>" in page
    assert "<ins>because</ins>" in page and "<ins>receive</ins>" not in page


@pytest.mark.parametrize("order", ["together", "zip first"])
def test_moodle_gets_its_worksheet_whenever_that_came(http, tmp_path, order):
    people = [(key, f"Pupil {key}", "", "") for key in [*PEOPLE, "150"]]
    written = lms.worksheet(tmp_path / "w.csv", people, maximum="6.00").read_bytes()
    sheet = {"Grades.csv": written.replace(b'"<p>Well ""done"",\nAda</p>"', b"")}
    early = {"all.zip": moodle_zip(dict(list(PEOPLE.items())[:20]))}
    room = Class(http, early if order == "zip first" else early | sheet, scale="1:6")
    room.grade(list(PEOPLE)[:14])
    if order == "zip first":
        assert "grading worksheet" in room.download("moodle")[1]["problem"]
        room.add(sheet)
    assert room.add({"all.zip": moodle_zip()})["added"] == 10
    ok(room.decide(room.rows()["Participant 101"], comment='Two\n"lines"'))
    content, check = room.download("moodle")
    found, rows = {r["Identifier"]: r for r in rows_of(content.decode("utf-8-sig"))}, room.rows()
    assert (
        len(rows) == len(found) + len(check["left"]) == 31 and check["students"] == len(found) > 14
    )
    assert {key: line["Grade"] for key, line in found.items()} == {
        key: rows[key]["score"] for key in found
    }
    assert found["Participant 101"]["Feedback comments"] == "<p>Two<br>&quot;lines&quot;</p>"
    content, check = room.download("moodle-feedback")
    assert len(zipfile.ZipFile(io.BytesIO(content)).namelist()) == check["students"] == len(found)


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
    stored = Path(room.http.url.removeprefix("sqlite:///")).read_bytes()
    assert b"Quillfeather" not in stored
    ok(room.http.delete(later.path), 204)
    for table in (schema.CLASSROOMS, schema.RECORDS, schema.DRAFTS):
        assert execute(room.http.url, f"SELECT * FROM {table.name}") == []


def test_removing_a_student_reaches_the_classes(room):
    assert ok(room.http.delete("/v1/students/101")) == {"prompts": [], "classes": [room.id]}
    assert "101" not in room.rows() and room.read()["agreement"]["graded"] == 13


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
        for line in found["settings"]["rubric"]:
            assert line.pop("id") and len(line.pop("level_ids")) == len(line["levels"])
            assert line.pop("descriptions") == {} and len(line.pop("points")) <= len(line["levels"])
        assert expected["settings"].items() <= found["settings"].items()
        assert room.download("moodle")[1]["students"] == len(expected["settled"])
        room.undo()
        assert not having(room, "accepted")
