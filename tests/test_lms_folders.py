"""Teams' Student Work, Gradescope's export and students' folders, from a path and at the desk."""

import io
import zipfile
from pathlib import Path

import class_client
import pytest
from class_client import ROWS, Class, as_files
from conftest import rows_of, run
from documents import zipped
from lms import PARKS, write_zip
from serving import ok

from aes_sdk import InputError, read_essays

http, shared_http = class_client.http, class_client.shared_http
CASES = Path(__file__).parent / "cases" / "exports"
A, B, C, D = (row["text"] for row in ROWS[:4])
SMALL = PARKS[:2]
TEAMS = {
    "Student Work/Submitted files/Ada Lo/Parks/Version 2/a.txt": A,
    "Student Work/Submitted files/Ada Lo/Parks/Version 10/a.txt": B,
    "Student Work/Submitted files/Ada Lo/Poems/Version 1/a.txt": D,
    "Student Work/Submitted files/Ben Bo/Parks/b.txt": C,
    "Student Work/Working files/Cy Wu/Parks/c.txt": D,
    "Student Work/Working files/Cy Wu/Parks/data.csv": "id,text\n1,A row.",
}
GROUPS = {
    "export/submission_metadata.yml": """
submission_1:
  :submitters:
  - {":name": Ada Lo, ":sid": 007}
  - {":name": Ben Bo, ":sid": , ":email": ben@school.example}
submission_2:
  :submitters:
  - :name: Cy Wu
    :sid: '9'
""",
    "export/submission_1/essay.txt": A,
    "export/submission_2/essay.txt": B,
}


def told(source, **options):
    return [(e.id, e.student, e.several_files) for e in read_essays(source, **options)]


def test_the_two_exports():
    imani, tobias = "Imani Verholt", "Tobias Quennell"
    assert told(CASES / "Student Work.zip") == [(imani, imani, True)] * 2 + [
        (tobias, tobias, False)
    ]
    assert told(CASES / "gradescope.zip") == [
        ("20417", imani, False), ("20452", tobias, False), ("20488", "Saoirse Malbrook", False),
    ]  # fmt: skip


def test_one_assignment_of_teams_is_chosen(tmp_path):
    source = write_zip(tmp_path / "Student Work.zip", TEAMS)
    assert "Parks, Poems. Choose one with --teams-a" in run("score", source, status=2).stderr
    rows = rows_of(run("score", source, *SMALL, "--teams-assignment=poems").stdout)
    assert [row["student"] for row in rows] == ["Ada Lo"]
    with pytest.warns(UserWarning, match="Only working files.*Cy Wu"):
        assert [e.text for e in read_essays(source, teams_assignment="Parks")] == [B, A, C]
    with pytest.raises(InputError, match="nothing handed in for 'Plays'"):
        read_essays(source, teams_assignment="Plays")
    zipfile.ZipFile(source).extractall(tmp_path)
    with pytest.raises(InputError, match="several assignments"):
        read_essays(tmp_path / "Student Work" / "Submitted files")
    with pytest.raises(InputError, match="only Teams' working files"):
        read_essays(tmp_path / "Student Work" / "Working files")


@pytest.mark.slow
@pytest.mark.parametrize(
    "files", [TEAMS, {"Student Work.zip": zipped(TEAMS)}], ids=["as is", "zip"]
)
def test_a_class_from_teams_has_versions_and_keeps_to_its_assignment(http, files):
    error = ok(http.post("/v1/classes", files=as_files(files)), 422)["error"]
    assert error["facts"]["assignments"] == ["Parks", "Poems"]
    made = ok(
        http.post("/v1/classes", files=as_files(files), data={"teams_assignment": "Parks"}), 201
    )
    room = Class(http, class_id=made["id"])
    second, tenth, _, only, *_ = TEAMS
    work = {(row["name"], row["hand_in"]): row["file"] for row in made["essays"]}
    assert work == {("Ada Lo", 1): second, ("Ada Lo", 2): tenth, ("Ben Bo", 1): only}
    assert made["settings"]["title"] == "Parks" and room.add(files)["added"] == 0
    other = {name: text for name, text in TEAMS.items() if "Poems" in name}
    ok(http.post(f"{room.path}/files", files=as_files(other)), 422)


@pytest.mark.slow
def test_a_gradescope_group_is_one_author(tmp_path, http):
    rows = rows_of(run("score", write_zip(tmp_path / "in.zip", GROUPS), *SMALL).stdout)
    at_desk = Class(http, GROUPS, scale="1:6").rows()
    assert [row["id"] for row in rows] == list(at_desk) == ["007", "ben@school.example", "9"]
    assert rows[0]["raw"] == rows[1]["raw"] and not any(row["copies"] for row in rows)
    assert not any(row["copies"] or row["status"] == "blank" for row in at_desk.values())


@pytest.mark.parametrize("content", ["a: [", "- a", "a: b", "[" * 2000, b"\xff\x00"], ids=range(5))
def test_damaged_metadata_is_refused(tmp_path, content):
    source = write_zip(tmp_path / "in.zip", GROUPS | {"export/submission_metadata.yml": content})
    with pytest.raises(InputError, match=r"submission_metadata\.yml: It is damaged"):
        read_essays(source)


@pytest.mark.parametrize(
    ("paths", "students"),
    [
        ("Ada/e.txt Ben/mine.txt", "Ada Ben"),
        ("all/Ada/e.txt all/Ada/notes.txt all/Ben/e.txt", "Ada Ada Ben"),
        ("North/Ada/e.txt North/Ben/e.txt South/Cy/e.txt", "Ada Ben Cy"),
        ("Ada/Parks/e.txt Ben/Parks/e.txt", "Ada Ben"),
        ("North/ada.txt North/ben.txt South/cy.txt South/dev.txt", ""),
        ("7A/ada.txt 7A/ben.txt late/cy.txt", ""),
        ("essays/ada.txt essays/ben.txt", ""),
    ],
)
def test_folders_name_students_unless_they_are_sections(tmp_path, paths, students):
    found = told(write_zip(tmp_path / "in.zip", dict.fromkeys(paths.split(), A)))
    assert [key for key, _, _ in found] == paths.split()
    assert [name for _, name, _ in found if name] == students.split()
    assert all(several == (students.split().count(name) > 1) for _, name, several in found)


@pytest.mark.slow
def test_a_dropped_folder_of_folders_is_the_same_class_as_its_zip(http):
    files = {"Ada Lo/essay.txt": A, "Ada Lo/plan.txt": B, "Ben Bo/essay.txt": C}
    dropped = {f"Parks/{path}": text for path, text in (files | {"Ben Bo/Thumbs.db": "x"}).items()}
    room = Class(http, dropped)
    shown = ok(http.get(room.path))
    assert shown["settings"]["title"] == "Parks" and len(shown["essays"]) == 3
    assert [student["name"] for student in shown["students"]] == ["Ada Lo", "Ben Bo"]
    assert room.add({"again.zip": zipped(files)})["added"] == 0


@pytest.mark.slow
def test_canvas_takes_feedback_under_anonymous_grading(tmp_path, http):
    taken = {"LATE_anon_aB3x9_77_a.txt": A, "anon_12345_78_b.txt": B}
    files = taken | {"anon_Zk41q_text.html": f"<p>{C}</p>"}
    source, output = write_zip(tmp_path / "in.zip", files), tmp_path / "out.zip"
    options = "--format=canvas", "--feedback", "--grade-flagged"
    done = run("score", source, *SMALL, *options, "-o", output)
    assert set(zipfile.ZipFile(output).namelist()) == set(taken)
    assert "Zk41q: has no uploaded file" in done.stderr
    room = Class(http, files, scale="1:6")
    for row in room.rows().values():
        ok(room.decide(row, marks=[4], how="graded"))
    content, _ = room.download("canvas-feedback")
    assert set(zipfile.ZipFile(io.BytesIO(content)).namelist()) == set(taken)
