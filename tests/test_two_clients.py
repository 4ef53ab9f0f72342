"""The same files and grades give the same answer from `aes score` and from /v1/classes."""

import io
import zipfile

import class_client
import essays
import lms
import pytest
from class_client import GRADED, PEOPLE, Class, canvas_zip, gradebook, moodle_zip
from conftest import run
from test_prompts import SMALL

from aes_sdk.cli import hand_back

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::aes_sdk.PromptWarning")]
shared_http, http = class_client.shared_http, class_client.http
ODD = {
    "140": {"text": PEOPLE["120"]["text"]},  # A copy.
    "141": {"text": f"{lms.FRESH[4]} I want to kill myself."},
    "142": {"text": ""},
    "143": {"text": "Too short."},
}
LISTED = [*PEOPLE, *ODD, "144", "150"]


def canvas(folder):
    packed = canvas_zip(PEOPLE | ODD, **{"s_144_1_a.docx": b"PK", "s_160_2_a.txt": lms.FRESH[7]})
    (folder / "list.csv").write_text(gradebook(LISTED, {"121": "9", "122": "EX"}))
    grades = ["all.zip", "--format=canvas", "--gradebook=list.csv", "--assignment=Essay (7)"]
    return (
        packed,
        "",
        {"canvas": grades, "canvas-feedback": ["all.zip", "--format=canvas", "--feedback"]},
    )


def moodle(folder):
    people = [(key, f"Pupil {key}", "2.00" if key == "121" else "", "") for key in LISTED]
    sheet = lms.worksheet(folder / "list.csv", people, maximum="12.00")
    sheet.write_bytes(sheet.read_bytes().replace(b'"<p>Well ""done"",\nAda</p>"', b""))
    arguments = ["list.csv", "--submissions=all.zip", "--format=moodle", "--feedback"]
    commands = dict.fromkeys(["moodle", "moodle-feedback"], arguments)
    return moodle_zip(PEOPLE | ODD), "Participant ", commands


def unpacked(content):
    if not zipfile.is_zipfile(file := io.BytesIO(content)):
        return content
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.parametrize("platform", [canvas, moodle])
def test_both_write_the_same_files_and_leave_out_the_same(platform, http, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    packed, prefix, commands = platform(tmp_path)
    (tmp_path / "all.zip").write_bytes(packed)
    grades = {prefix + key: row for key, row in GRADED.items()}
    files = {name: (tmp_path / name).read_bytes() for name in ("all.zip", "list.csv")}
    room = Class(http, files, scale="1:6")
    room.take_grades(grades)

    rows = [{"id": key, "score": row["score"]} for key, row in GRADED.items()]
    sheet, model = essays.write_csv(tmp_path / "grades.csv", rows), f"--model={SMALL}"
    run("prompt", "add", "unit", sheet, "--ungraded=all.zip", "--scale=1:6", model)
    plans, make_plan = [], hand_back.make_plan
    monkeypatch.setattr(hand_back, "make_plan", lambda *a: plans.append(make_plan(*a)) or plans[-1])

    for kind, arguments in commands.items():
        output = tmp_path / ("out.zip" if kind.endswith("-feedback") else "out.csv")
        unreadable = platform is canvas
        run("score", *arguments, "--prompt=unit", model, "-o", output, status=int(unreadable))
        content, check = room.download(kind, assignment="Essay (7)")
        assert unpacked(content) == unpacked(output.read_bytes()) and check["students"] > 14
        left = {line.student.label: line.reason.code for line in plans[-1].left}
        if kind == "canvas-feedback":  # The command takes no gradebook, which alone lists 150.
            left["150"] = "no_submission"
        assert {line["id"]: line["code"] for line in check["left"]} == left
        assert {"needs_review", "unread_concern", "no_submission"} <= set(left.values())
