"""Deleting one student: from every place, under each of their ids, and nobody else."""

import csv
import gzip
import io
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import click
import lms
import openpyxl
import pytest
from class_client import PEOPLE, Class, canvas_zip, moodle_zip, started
from classrooms import Desk, gradebook
from conftest import FIXTURES, run
from serving import ok, prompt_body, refusal
from test_prompts import SMALL, graded

from aes_sdk import Scorer
from aes_sdk.classroom.erasing import erase, mentions_in
from aes_sdk.classroom.students import give_essay, remove_essay
from aes_sdk.core.errors import ConflictError
from aes_sdk.core.prompts.identities import PROMPT, Id, Mention, Place, identify, moodle_ids
from aes_sdk.formats.sources import read_table
from aes_sdk.lms.platforms import without_students
from aes_sdk.sql.classes import SqlClasses
from aes_sdk.sql.database import open_database

pytestmark = pytest.mark.filterwarnings("ignore::aes_sdk.PromptWarning")
KEYS = list(PEOPLE)[:8]
SECRET = "My neighbour Quillfeather saw it too."
CLASS = {key: PEOPLE[key] for key in KEYS} | {"103": {"text": f"{PEOPLE['103']['text']} {SECRET}"}}


def book_rows(keys=(*KEYS, "150")):
    """Each student's login is the address that `lms.worksheet` gives participant 400 + ID."""
    head = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Essay (7)"]
    rows = [
        [f"Zoë, Nr{key}", key, f"S{key}", f"{int(key) + 400}@example.org", "A\nB", ""]
        for key in keys
    ]
    return [head, ["Points Possible", "", "", "", "", "6"], *rows]


def as_csv(rows, encoding="utf-8-sig", **dialect):
    csv.writer(file := io.StringIO(), **dialect).writerows(rows)
    return file.getvalue().encode(encoding)


@pytest.fixture
def desk(tmp_path, monkeypatch):
    """The service on the desk's default database."""
    monkeypatch.setattr(click, "get_app_dir", lambda _: str(tmp_path))
    url = f"sqlite:///{tmp_path / 'aes.sqlite'}"
    with started(url) as http:
        http.classes = SqlClasses(open_database(url), "default")
        yield http


def stored_bytes(folder):
    return b"".join(path.read_bytes() for path in folder.glob("aes.sqlite*"))


def cells_of(name, content):
    table = read_table(content, name, print)
    return [list(table.columns), *(list(record.cells.values()) for record in table.records)]


def canvas_class(http):
    return Class(http, {"a.zip": canvas_zip(CLASS), "b.csv": as_csv(book_rows())}, scale="1:6")


@pytest.mark.slow
def test_any_id_reaches_every_place_and_nobody_elses_file_changes(desk, tmp_path):
    in_moodle = {str(int(key) + 400): row for key, row in CLASS.items()}
    people = [(key, f"Pupil {key}", "", "") for key in in_moodle]
    sheet = lms.worksheet(tmp_path / "w.csv", people, maximum="6.00").read_bytes()
    rooms = {
        "canvas": canvas_class(desk),
        "moodle": Class(desk, {"a.zip": moodle_zip(in_moodle), "w.csv": sheet}, scale="1:6"),
    }
    for name, key in {"sis": "S103", "zip": "503"}.items():
        body = prompt_body(4)
        body["essays"].append({"id": key, "text": CLASS["103"]["text"], "score": 2})
        ok(desk.put(f"/v1/prompts/{name}", json=body))
    for room in rooms.values():
        for index, row in enumerate(room.rows().values()):
            ok(room.decide(row, marks=[index % 6 + 1], how="graded"))

    def files():
        return [room.download(kind, comments=False)[0] for kind, room in rooms.items()]

    before, found = files(), ok(desk.get("/v1/students/103"))
    for given in ("S103", "503@EXAMPLE.org", "Participant 503", "503"):
        assert ok(desk.get(f"/v1/students/{given}")) == found
    assert found["prompts"] == ["sis", "zip"]
    assert set(found["classes"]) == {room.id for room in rooms.values()}
    assert ok(desk.delete(f"/v1/students/{given}")) == found
    left = stored_bytes(tmp_path)
    for trace in ("Quillfeather", "Nr103", "S103", "503@", "Pupil 503", "Participant 503", "s_103"):
        assert trace.encode() not in left
    assert ok(desk.delete(f"/v1/students/{given}")) == {"prompts": [], "classes": []}
    theirs = ['"Zoë, Nr103",103,"A\nB",3\n'.encode(), rb"Participant 503,.*\n"]
    for old, new, line in zip(before, files(), theirs, strict=True):
        assert re.subn(line, b"", old) == (new, 1)
    for room in rooms.values():
        assert len([room.undo() for _ in range(7)]) == len(room.rows())
        assert room.read()["step"] == 0 and not any(row["marks"] for row in room.rows().values())


@pytest.mark.slow
def test_with_no_options_the_command_reaches_the_desk_and_the_folder(desk, tmp_path, prompts_dir):
    room, scorer = canvas_class(desk), Scorer(SMALL, prompts_dir=prompts_dir)
    scorer.add_prompt("p", **graded(8, ids=KEYS))

    def aes(*arguments, status=0):
        return run("prompt", *arguments, "--model", SMALL, status=status)

    assert "Zoë, Nr150" in aes("find-student", "150").stdout
    aes("remove-student", "150", "--prompts-dir", prompts_dir, status=2)
    assert aes("remove-student", "150").stdout == "Removed 150 from the class 'Parks'.\n"
    assert aes("remove-student", "S103").stdout == "Removed S103 from p, the class 'Parks'.\n"
    assert "103" not in scorer.prompts["p"].ids and "103" not in room.rows()
    stored = desk.classes.open(room.id).lists["gradebook"]
    assert cells_of(stored.name, stored.content) == book_rows(key for key in KEYS if key != "103")
    assert b"Quillfeather" not in stored_bytes(tmp_path)


@pytest.mark.slow
def test_an_id_that_two_students_have_deletes_neither_until_its_kind_is_given(desk):
    rows = book_rows()
    rows[2][2] = "103"  # The SIS id of Canvas's user 101.
    canvas = Class(desk, {"a.zip": canvas_zip(CLASS), "b.csv": as_csv(rows)})
    moodle = Class(desk, {"a.zip": moodle_zip(CLASS)})
    response = desk.delete("/v1/students/103")
    assert refusal(response) == (409, "conflict") and len(canvas.rows()) == len(moodle.rows()) == 8
    assert all(choice in response.text for choice in ("canvas:103", "moodle:103", "sis:103"))
    assert ok(desk.delete("/v1/students/canvas:103"))["classes"] == [canvas.id]
    assert set(canvas.rows()) == set(KEYS) - {"103"} and set(moodle.rows()) == set(KEYS)
    assert ok(desk.delete("/v1/students/Participant 103"))["classes"] == [moodle.id]


@pytest.mark.slow
def test_no_draft_undo_step_note_or_title_names_them_afterwards(desk, tmp_path):
    single = Class(desk, {"quill.txt": lms.ADA.encode()})
    later = Class(desk, {"a.zip": canvas_zip(PEOPLE, **{"s_140_1_a.txt": lms.ADA})})
    ok(single.settings(title="quill", scale="1:6"))
    ok(single.decide(single.rows()["quill.txt"], marks=[5], how="graded"))
    ok(later.settings(scale="1:6", learns_from=[single.id]))
    later.grade(list(PEOPLE)[:14])
    for comment in ("first", "second"):
        ok(later.decide(later.rows()["140"], marks=[2], comment=comment))
    assert later.rows()["140"]["copies"] == ["quill.txt"] and single.read()
    notes = ("quill.txt is not UTF-8.", "tranquill.txt is not UTF-8.")
    desk.classes.change(single.id, lambda room: room.changed(notes=notes))
    assert ok(desk.delete("/v1/students/quill.txt"))["classes"] == [single.id]
    emptied = desk.classes.open(single.id)
    assert (emptied.settings.title, emptied.notes) == ("Class", notes[1:])
    assert b"quill" not in stored_bytes(tmp_path).replace(b"tranquill", b"")
    later.undo()
    assert later.essay(later.rows()["140"])["comment"] == "first"


def test_a_released_database_loses_one_student_and_keeps_the_rest(tmp_path):
    path = Path(shutil.copy(FIXTURES / "database-v2" / "aes.sqlite", tmp_path))
    classes = SqlClasses(open_database(f"sqlite:///{path}"), "default")
    (before,) = classes.all()
    gone, *others = before.submissions.values()
    number = gone.origin.id.removeprefix("Participant ")
    run("prompt", "remove-student", number, "--model", SMALL, "--database", f"sqlite:///{path}")
    (room,) = classes.all()
    assert room.submissions == {essay.id: essay for essay in others}
    assert room.steps and "worksheet" in room.lists
    assert all(room.decision(essay.id) == before.decision(essay.id) for essay in others)
    assert gone.origin.id.encode() not in path.read_bytes()


def test_no_version_hash_or_file_name_of_theirs_stays_and_a_repeat_erases_nobody_else():
    def without(room, student):
        return erase(room, identify(student, mentions_in([room])), student)

    texts = [row["text"] for row in PEOPLE.values()]
    drops = [{"a.zip": lms.zipped({f"quill_7_{n}_a.txt": texts[n]})} for n in (1, 2, 3)]
    namesakes = [{"sam.txt": text} for text in texts[4:6]]
    desk = Desk(*drops, *namesakes, {"b.csv": gradebook("78")})
    first, second, _ = (review.submission for review in desk.reviews("7"))
    (other,) = (student for student in desk.room.students.values() if student.label == "8")
    room = without(give_essay(remove_essay(desk.room, first.id), second.id, other.id), "7")
    assert not room.removed and "quill" not in repr(room) and "No7" not in repr(room)
    assert [essay.text for essay in room.work[other.id]] == [second.text]
    room = without(without(room, "sam.txt"), "sam.txt")
    assert sorted(student.label for student in room.students.values()) == ["8", "sam.txt (2)"]


def test_no_note_or_cell_names_a_student_whose_essays_were_removed_or_moved():
    def sheet(*rows):
        return {"a.csv": as_csv([["id", "name", "text", "score"], *rows])}

    one, two, three = (PEOPLE[key]["text"] for key in KEYS[:3])
    desk = Desk(sheet(["Q7", "Quill", one, "2.25"], ["8", "Bo", two, ""]))
    desk.drop(sheet(["Q7", "Quill", three, ""]))
    assert "Quill" in desk.room.notes[0]
    first, second = (review.submission for review in desk.reviews("Q7"))
    assert not remove_essay(remove_essay(desk.room, first.id), second.id).notes
    room = give_essay(desk.room, first.id, desk.review("8").student.id)
    room = erase(room, identify("Q7", mentions_in([room])), "Q7")
    assert len(room.submissions) == 2 and not re.search(r"Quill|Q7|2\.25", repr(room))


def workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.csv", lambda rows: as_csv(rows, "cp1252", delimiter=";")),
        ("a.csv", lambda rows: b"sep=,\n" + as_csv(rows, "utf-8", quoting=csv.QUOTE_ALL)),
        ("a.tsv", lambda rows: as_csv(rows, "utf-16", delimiter="\t")),
        ("a.csv.gz", lambda rows: gzip.compress(as_csv(rows))),
        ("a.xlsx", workbook),
    ],
)
def test_a_row_is_taken_out_of_a_gradebook_however_it_was_saved(name, write):
    whole = write(book_rows(["101", "102", "103", "104", "105"]))
    left = without_students(name, whole, {"101", "103", "105"})
    assert cells_of(*left) == book_rows(["102", "104"])
    assert without_students(*left, {"102", "104"}) is None


def row(key, name="", place="book", **ids):
    known = {Id("canvas", key), *(Id(*pair) for pair in ids.items())}
    return Mention(Place("gradebook", place), key, frozenset(known), name)


def prompt(name, *keys):
    return [Mention(Place(PROMPT, name), key) for key in keys]


def test_a_prompts_id_is_of_the_kind_that_its_other_ids_are():
    mentions = [row("1", sis="2"), row("2", sis="3"), row("5", sis="6"), row("7", sis="8")]
    mentions += prompt("by canvas", "1", "2", "5") + prompt("by sis", "2", "6", "8")
    mentions += prompt("by row", "3", "40", "41")
    assert identify("1", mentions).keys(PROMPT) == {"by canvas": {"1"}, "by sis": {"2"}}
    assert identify("canvas:2", mentions).keys(PROMPT) == {"by canvas": {"2"}}
    with pytest.raises(ConflictError, match=r"id:3 \(in the prompt 'by row'\), sis:3"):
        identify("3", mentions)


def test_a_tables_short_id_is_not_that_of_a_student_with_another_name():
    canvas = Mention(Place("essays", "a"), "17", frozenset([Id("canvas", "17")]), "lovelaceada")
    same, other = (
        Mention(Place("essays", name), "17", name=name) for name in ("Ada Lovelace", "Bo")
    )
    with pytest.raises(ConflictError, match=r"canvas:17 \(Ada Lovelace\), id:17 \(Bo\)"):
        identify("17", [canvas, same, other])
    assert identify("canvas:17", [canvas, same, other]).mentions == [canvas, same]


def test_a_parents_address_joins_no_siblings_and_a_name_joins_two_kinds():
    mentions = [row("1", "Bo, Ben", email="bo@home", sis="77"), row("2", email="bo@home")]
    sheet = moodle_ids("9") | {Id("idnumber", "77")}
    mentions.append(Mention(Place("worksheet", "m"), "Participant 9", sheet, "Ben Bo"))
    assert {mention.key for mention in identify("1", mentions).mentions} == {"1", "Participant 9"}
    with pytest.raises(ConflictError, match=r"canvas:1 \(Bo, Ben\), canvas:2"):
        identify("bo@home", mentions)


@pytest.mark.parametrize("given", ["500", "Participant 500", "Teilnehmer/in500"])
def test_moodles_number_is_one_id_in_prompts_alone(given):
    mentions = prompt("sheet", "Participant 500", "Participant 5000") + prompt("zip", "500", "50")
    assert identify(given, mentions).keys(PROMPT) == {"sheet": {"Participant 500"}, "zip": {"500"}}


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["delete", "wal"])
def test_deleted_text_is_in_none_of_sqlites_files_while_the_service_runs(desk, tmp_path, mode):
    with closing(sqlite3.connect(tmp_path / "aes.sqlite", isolation_level=None)) as other:
        assert other.execute(f"PRAGMA journal_mode = {mode}").fetchone() == (mode,)
        room = Class(desk, {"a.zip": canvas_zip(CLASS)})
        # As SQLite now and then leaves when it moves a row: a copy that belongs to no row.
        other.execute("PRAGMA secure_delete = OFF")
        other.execute("CREATE TABLE moved AS SELECT * FROM aes_classroom_records")
        other.execute("DROP TABLE moved")
        assert b"Quillfeather" in stored_bytes(tmp_path)
        ok(desk.delete(f"{room.path}/essays/{room.rows()['103']['number']}"))
        assert b"Quillfeather" not in stored_bytes(tmp_path)
