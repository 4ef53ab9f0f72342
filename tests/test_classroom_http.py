"""A class's whole week over HTTP, with only the fields that the release's bodies had."""

import class_client
import pytest
from class_client import Class, started
from classrooms import PEOPLE, ROWS, TEXTS, canvas_zip, gradebook, moodle_zip, worksheet
from conftest import rows_of, run
from essays import write_csv
from serving import ok, refusal
from test_prompts import SMALL

from aes_sdk.sql import classes

pytestmark = pytest.mark.slow
shared_http, http = class_client.shared_http, class_client.http


def newest_rows(room):
    return {row["id"].removeprefix("Participant "): row for row in room.read()["essays"]}


def exported(room, kind):
    """The decided grades, as read back from the file."""
    content, _ = room.download(kind, drafts=False, overwrite=True)
    rows = rows_of(content.decode("utf-8-sig"))
    if kind == "canvas":
        return {row["ID"]: float(list(row.values())[-1]) for row in rows}
    return {row["Identifier"].split()[1]: float(row["Grade"]) for row in rows if row["Grade"]}


@pytest.mark.parametrize(("kind", "has_list_first"), [("canvas", True), ("moodle", False)])
def test_every_decided_grade_survives_the_weeks_mishaps(kind, has_list_first, tmp_path):
    def packed(people, attachment):
        return {"a.zip": canvas_zip(people, attachment) if kind == "canvas" else moodle_zip(people)}

    keys, url = [*PEOPLE, "130", "131", "150"], f"sqlite:///{tmp_path / 'aes.sqlite'}"
    listed = {"list.csv": gradebook(keys) if kind == "canvas" else worksheet(keys)}
    first = PEOPLE | {"130": "", "131": PEOPLE["124"], "123": f"{TEXTS[22]} I want to kill myself."}
    late = first | {"101": TEXTS[0].upper(), "102": f"{TEXTS[1]} More.", "122": PEOPLE["122"]}
    del first["122"]
    decided = {key: row["score"] for key, row in zip(list(PEOPLE)[:14], ROWS, strict=False)}
    with started(url) as http:
        room = Class(http, packed(first, 1) | (listed if has_list_first else {}), scale="1:6")
        rows = newest_rows(room)
        for key, score in decided.items():
            ok(room.decide(rows[key], marks=[score], how="graded"))
        ok(http.delete(f"{room.path}/essays/{rows['121']['number']}"))
        drafts = {
            k: float(r["score"]) for k, r in newest_rows(room).items() if r["status"] == "draft"
        }
        ok(http.post(f"{room.path}/accept"))
        assert drafts and drafts.keys().isdisjoint({"123", "124", "130", "131"})
        assert [room.add(packed(*drop))["added"] for drop in ((late, 2), (first, 1))] == [3, 0]
    classes._loaded.forget(room.id)
    with started(url) as room.http:
        room.add(listed)
        ok(room.decide(newest_rows(room)["102"], marks=[6]))
        assert exported(room, kind) == decided | drafts | {"102": 6}
        check = room.download(kind)[1]
        assert len(check["sent"]) + len(check["left"]) == len(keys)
        assert sum("Version 2 came later" in remark for remark in check["remarks"]) == 1


def test_without_ids_no_rubric_edit_moves_a_mark_unless_it_is_confirmed(http):
    def criteria(**scales):
        return [{"name": name, "scale": scale} for name, scale in scales.items()]

    levels = "Poor,Godo,Great"
    files = {"a.zip": canvas_zip({"1": TEXTS[0]})}
    room = Class(http, files, criteria=criteria(ideas="1:5", form=levels))
    ok(room.decide(room.rows()["1"], marks=[4, "Godo"], how="graded"))
    ok(room.settings(criteria=criteria(form=(levels := "Great,Good,Poor"), ideas="1:5")))
    assert room.rows()["1"]["marks"] == ["Good", 4] and exported(room, "canvas") == {"1": 6}
    for edit, marks in [
        (criteria(form=levels, voice="1:5"), ["Good", None]),
        (criteria(form=levels, ideas="0:100"), ["Good", None]),
        (criteria(form="Poor,Fair,Good,Great", ideas="1:5"), ["Good", 4]),
    ]:
        assert refusal(room.settings(criteria=edit)) == (409, "conflict")
        assert ok(room.settings(criteria=edit, discard_grades=True))["essays"][0]["marks"] == marks
        room.undo()
        assert exported(room, "canvas") == {"1": 6}


def test_levels_typed_best_first_give_both_clients_the_same_scores(http, tmp_path):
    scale, packed = "Excellent,Good,Poor", tmp_path / "all.zip"
    packed.write_bytes(canvas_zip(PEOPLE))
    places = {key: (row["score"] + 1) // 2 for key, row in zip(PEOPLE, ROWS, strict=True)}
    rows = [{"id": key, "score": scale.split(",")[-place]} for key, place in places.items()]
    sheet, model = write_csv(tmp_path / "grades.csv", rows), f"--model={SMALL}"
    run("prompt", "add", "unit", sheet, "--submissions", packed, "--scale", scale, model)
    scored = rows_of(run("score", packed, "--prompt=unit", "--format=csv", model).stdout)
    room = Class(http, {"all.zip": packed.read_bytes()}, scale=scale)
    ok(http.post(f"{room.path}/grades", files={"file": ("grades.csv", sheet.read_bytes())}))
    assert {row["id"]: float(row["score"]) for row in scored} == places
    assert {key: row["score"] for key, row in room.workbook().items()} == places
