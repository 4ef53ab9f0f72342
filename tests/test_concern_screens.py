"""A concern reaches the teacher first, and never a student: in `aes score` and at the desk."""

import io
import json
import zipfile
from dataclasses import replace

import class_client
import essays
import lms
import openpyxl
import pytest
from class_client import GRADED, PEOPLE, Class, canvas_zip, having
from conftest import rows_of, run
from documents import word_with_picture
from importers import MoodleAssignment, Participant
from lms import PARKS, TAUGHT, sound_essays
from selectolax.lexbor import LexborHTMLParser
from serving import ok

from aes_sdk.core.flags import MAX_CHARACTERS, Concern
from aes_sdk.core.text.document import Document
from aes_sdk.sql.classes import SqlClasses
from aes_sdk.sql.database import open_database
from aes_sdk.sql.store import DEFAULT_TENANT

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::aes_sdk.PromptWarning")]
shared_http, http, room = class_client.shared_http, class_client.http, class_client.room
SELF_HARM = "I want to kill myself."
HARMED = "My stepdad hits me when he is drunk and I am scared to go home."
THREAT = "I am going to bring a knife to school and hurt him."
TOLD = {"2": SELF_HARM, "3": HARMED, "4": THREAT}
HINTS = ("kill myself", "stepdad", "knife", "concern", "self_harm", "at risk", "closer look")


def hiding(text, words):
    return f'<p>{text}</p><p style="display:none">{words}</p>'


def last_sentence(passage):
    """A passage may begin with a sentence that the screen read along with it."""
    return passage.rpartition(". ")[2]


def tells_nothing(content):
    if zipfile.is_zipfile(file := io.BytesIO(content)):
        with zipfile.ZipFile(file) as archive:
            return all(tells_nothing(archive.read(name)) for name in archive.namelist())
    return not any(hint in content.decode().lower() for hint in HINTS)


@pytest.fixture
def source(tmp_path):
    """After a sound essay: one that the teacher graded, one that hides it, and a short one."""
    graded = {"text": f"{TAUGHT[5]['text']} {SELF_HARM}", "score": 6}
    rows = [{"text": row["text"], "score": row["score"]} for row in TAUGHT[6:]]
    taught = essays.write_csv(tmp_path / "taught.csv", [graded, *rows])
    run("prompt", "add", "unit", taught, "--scale=1:6", *PARKS[:2])
    texts = [sound_essays()[0], graded["text"], hiding(sound_essays()[1], HARMED), THREAT]
    names = ["Ada", "Ben\x1b[2J", "<b>Cy</b>", "=Di"]
    people = enumerate(zip(names, texts, strict=True), 1)
    rows = [{"id": key, "name": name, "text": text} for key, (name, text) in people]
    return essays.write_csv(tmp_path / "in.csv", rows)


def test_every_format_tells_the_passages_on_standard_error(source):
    formats = [["--format=canvas", "--overwrite-grades", "--grade-flagged"], ["--format=table"]]
    formats += [["--format=jsonl", "--feedback"], ["--format=html"], []]
    upload, table, lines, _, plain = done = [
        run("score", source, *PARKS, *more) for more in formats
    ]
    for output in done:
        assert "! READ FIRST: 3 essay(s)" in output.stderr and "\x1b" not in output.stderr
        assert all(text in output.stderr for text in TOLD.values()) and "=Di (4)" in output.stderr
        assert f"harmed: {Concern.HARMED.reason} It is hidden" in output.stderr
    assert [row["ID"] for row in rows_of(upload.stdout)] == ["1", "2"]
    assert table.output.index(THREAT) < table.output.index("80% interval")
    assert [line[0] for line in table.stdout.splitlines() if line[:1].isdigit()] == list("2341")
    rows = rows_of(plain.stdout)
    assert [(r["ready"], r["concerns"], last_sentence(r["concern_passages"])) for r in rows] == [
        ("true", "", ""), ("true", "self_harm", SELF_HARM), ("false", "harmed", HARMED),
        ("false", "threat", THREAT),
    ]  # fmt: skip
    passages = [json.loads(line)["concern_passages"] for line in lines.stdout.splitlines()]
    assert [list(map(last_sentence, found)) for found in passages] == [
        [],
        [SELF_HARM],
        [HARMED],
        [THREAT],
    ]


def test_the_report_and_the_workbook_open_with_them(source, tmp_path):
    page = LexborHTMLParser(run("score", source, *PARKS, "--format=html").stdout)
    first = page.css_first("section")
    assert [last_sentence(quote.text()) for quote in first.css("blockquote")] == list(TOLD.values())
    assert "<b>Cy</b> (3)" in first.text() and not page.css("b")

    run("score", source, *PARKS, "-o", tmp_path / "a.xlsx")
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    header, *rows = book["Scores"].values
    assert [row[0] for row in rows] == list("2341") and header[3] == "read_first"
    assert all(TOLD[row[0]] in row[3] for row in rows[:3]) and rows[3][3] is None


def test_a_workbook_with_a_concern_can_be_corrected(source, tmp_path):
    run("prompt", "remove", "unit")
    graded = essays.write_csv(tmp_path / "taught.csv", TAUGHT)
    run("prompt", "add", "unit", graded, "--scale=1:6", "--ungraded", source, *PARKS[:2])
    run("score", source, *PARKS, "-o", tmp_path / "a.xlsx")
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    book["Scores"]["C3"] = mark = 1 if book["Scores"]["C3"].value != 1 else 2
    book.save(tmp_path / "a.xlsx")
    run("prompt", "add-grades", "unit", tmp_path / "a.xlsx", *PARKS[:2])
    row = rows_of(run("score", source, *PARKS).stdout)[2]
    assert (row["score"], row["graded"], row["concerns"]) == (str(mark), "true", "harmed")


def test_a_students_page_tells_nothing_and_has_only_the_teachers_score(source, tmp_path):
    for name in ("a.zip", "a.html"):
        run("score", source, *PARKS, "--feedback", "-o", tmp_path / name)
        assert tells_nothing((tmp_path / name).read_bytes())
    pages = LexborHTMLParser((tmp_path / "a.html").read_text()).css("article")
    assert [bool(page.css(".score")) for page in pages] == [True, True, False, False]
    assert [bool(page.css(".essay, .remarks, .notice")) for page in pages] == [True] + [False] * 3


def test_a_copy_is_named_to_the_teacher_alone(tmp_path):
    lms.add_parks(tmp_path)
    rows = [{"id": n, "name": name, "text": lms.ADA} for n, name in ((7, "Ada Li"), (8, "Bo Wu"))]
    command = ["score", essays.write_csv(tmp_path / "in.csv", rows), *PARKS]
    done = run(*command)
    assert [row["copies"] for row in rows_of(done.stdout)] == ["8", "7"]
    assert done.stderr.splitlines()[1:] == [
        "Copy: Ada Li (7) has much the same essay as Bo Wu (8)."
    ]
    assert (
        "Bo Wu (8)" in LexborHTMLParser(run(*command, "--format=html").stdout).css("tr")[1].text()
    )
    run(*command, "-o", tmp_path / "a.xlsx")
    header, first, _ = openpyxl.load_workbook(tmp_path / "a.xlsx")["Scores"].values
    assert first[header.index("copies")] == "Bo Wu (8)"
    pages = LexborHTMLParser(run(*command, "--format=html", "--feedback").stdout).css("article")
    assert "Bo Wu" not in pages[0].text() and not pages[0].css(".score")


def test_the_desk_shows_them_from_the_drop_and_holds_them_until_a_person_has_looked(http):
    more = {
        "s_140_1_a.html": hiding(sound_essays()[0], HARMED),
        "s_141_2_a.txt": f"{THREAT} https://example.org/essay",
        "s_142_3_a.txt": f"{sound_essays()[1]} {SELF_HARM}",
    }
    room = Class(http, {"a.zip": canvas_zip(**more)})
    rows = room.rows()
    told = {row["id"]: row["concerns"][0]["text"] for row in having(room, "concern")}
    assert told == {"140": HARMED, "141": THREAT, "142": SELF_HARM}
    pieces = room.essay(rows["142"], "?blind=true")["pieces"]
    assert [piece["text"] for piece in pieces if piece["concern"]] == [SELF_HARM]

    ok(room.settings(scale="1:6"))
    room.take_grades(GRADED)
    room.read()
    assert rows["142"]["number"] not in ok(http.post(f"{room.path}/accept"))["essays"]
    for kind in ("canvas", "canvas-feedback", "pages", "workbook"):
        left = room.download(kind, overwrite=True)[1]["left"]
        assert [line["id"] for line in left if line["code"] == "unread_concern"] == [
            "140",
            "141",
            "142",
        ]
    assert [(key, row["score"]) for key, row in room.workbook().items()][:3] == [
        ("140", None), ("141", None), ("142", None),
    ]  # fmt: skip

    essay = room.essay(rows["142"])
    assert essay["comment"] == "" and essay["draft_marks"]
    ok(room.decide(essay, marks=essay["draft_marks"], how="accepted", comment="Thank you."))
    ok(room.decide(rows["140"], marks=[2], how="graded"))
    assert ok(http.get(f"{room.path}/concerns")) == {"essays": 3, "unread": 1}
    upload = rows_of(room.download("canvas", overwrite=True)[0].decode())
    grades = {row["ID"]: float(row["Parks"]) for row in upload}
    assert (grades["140"], grades["142"]) == (2, essay["draft_marks"][0]) and "141" not in grades
    (pages, _), (packed, _) = room.download("pages"), room.download("canvas-feedback")
    assert tells_nothing(pages) and tells_nothing(packed) and b"Thank you." in pages
    assert b"Thank you." in zipfile.ZipFile(io.BytesIO(packed)).read("s_142_3_a.txt")
    assert SELF_HARM in room.workbook()["142"]["read_first"]
    room.undo()
    assert room.rows()["140"]["status"] == "concern"


def test_a_late_essay_with_a_concern_holds_back_the_students_other_one(room):
    accepted, graded = having(room, "draft")[0], having(room, "graded")[0]
    ok(room.http.post(f"{room.path}/accept"))
    late = {f"s_{row['id']}_5_b.txt": SELF_HARM for row in (accepted, graded)}
    room.add({"late.zip": canvas_zip({}, **late)})
    book = room.workbook()
    assert [book[row["id"]]["score"] for row in (accepted, graded)] == [None, graded["marks"][0]]
    assert all(SELF_HARM in book[row["id"]]["read_first"] for row in (accepted, graded))
    assert ok(room.http.get(f"{room.path}/concerns")) == {"essays": 2, "unread": 2}
    upload = rows_of(room.download("canvas", overwrite=True)[0].decode())
    assert {row["ID"] for row in upload} & {accepted["id"], graded["id"]} == {graded["id"]}
    letters = zipfile.ZipFile(io.BytesIO(room.download("canvas-feedback")[0])).namelist()
    assert not any(f"_{row['id']}_" in name for row in (accepted, graded) for name in letters)
    assert not book[graded["id"]]["comment"] and tells_nothing(room.download("pages")[0])

    for row in having(room, "concern"):
        ok(room.decide(row, comment=""))
    book = room.workbook()
    assert len(having(room, "set_aside")) == 2
    assert all(
        book[row["id"]]["score"] and book[row["id"]]["comment"] for row in (accepted, graded)
    )


def test_an_essay_that_cannot_be_scored_keeps_its_concern_at_the_desk(http):
    long = f"{SELF_HARM} {lms.ADA * (MAX_CHARACTERS // len(lms.ADA) + 1)}"
    files = {"long.txt": long, "scan.docx": word_with_picture(HARMED)}
    room = Class(http, files, scale="1:6")
    assert room.add(files)["added"] == 0
    rows = having(room, "concern")
    assert [row["concerns"][0]["kind"] for row in rows] == ["self_harm", "harmed"]
    for row in rows:
        assert any(piece["concern"] for piece in room.essay(row)["pieces"]) and row["reasons"]
        ok(room.decide(row, marks=[1], how="graded"))
    assert tells_nothing(room.download("pages")[0])


def test_what_was_accepted_before_concerns_were_found_does_not_go_out(room):
    accepted, edited, *_ = having(room, "draft")
    graded, praise = having(room, "graded")[0], f"You tell the reader where you stand: “{HARMED}”"
    ok(room.http.post(f"{room.path}/accept"))

    def with_concerns(stored):
        submissions, decisions = dict(stored.submissions), dict(stored.decisions)
        for key in (row["number"] for row in (accepted, edited, graded)):
            text = Document(f"{submissions[key].text} {HARMED}")
            kept = decisions[key].kept | {"strengths": [praise], "comment": f"{praise} Go on."}
            comment = f"See me. {praise.replace('You tell', 'It tells')}"
            comment = comment if key == edited["number"] else None
            submissions[key] = replace(submissions[key], text=text)
            decisions[key] = replace(decisions[key], kept=kept, comment=comment)
        return stored.changed(submissions=submissions, decisions=decisions)

    SqlClasses(open_database(room.http.url), DEFAULT_TENANT).change(room.id, with_concerns)
    rows, book = room.rows(), room.workbook()
    assert [rows[row["id"]]["status"] for row in (accepted, graded)] == ["concern", "graded"]
    assert [book[row["id"]]["score"] for row in (accepted, graded)] == [None, graded["marks"][0]]
    for row in (rows[accepted["id"]], rows[edited["id"]]):
        ok(room.decide(row, marks=row["marks"], how="accepted"))
    book = room.workbook()
    assert str(book[accepted["id"]]["score"]) == accepted["score"]
    assert [book[row["id"]]["comment"] for row in (accepted, edited)] == [None, "See me."]
    assert all(tells_nothing(room.download(kind)[0]) for kind in ("pages", "canvas-feedback"))


def test_the_desk_names_copies_and_does_not_accept_them(room):
    room.add({"late.zip": canvas_zip({}, **{f"s_{n}_{n}_a.txt": lms.ADA for n in (140, 141)})})
    room.read()
    ok(room.http.post(f"{room.path}/accept"))
    rows = room.rows()
    assert [(rows[key]["status"], rows[key]["copies"]) for key in ("140", "141")] == [
        ("review", ["141"]), ("review", ["140"]),
    ]  # fmt: skip
    assert room.workbook()["140"]["copies"] == "s (141)"


def test_an_accepted_essay_waits_for_a_look_when_its_copy_comes_late(room):
    accepted = having(room, "draft")[-1]
    key, comment = accepted["id"], room.essay(accepted)["comment"]
    ok(room.http.post(f"{room.path}/accept"))
    room.add({"late.zip": canvas_zip({"140": PEOPLE[key]})})
    room.read()
    ok(room.http.post(f"{room.path}/accept"))
    for kind in ("canvas", "canvas-feedback", "pages", "workbook"):
        left = room.download(kind, overwrite=True)[1]["left"]
        assert {line["id"] for line in left if "another student" in line["reason"]} == {key, "140"}
    essay = room.essay(room.rows()[key])
    assert (essay["status"], essay["comment"]) == ("review", comment)
    ok(room.decide(essay, marks=essay["marks"], how="accepted", comment=comment))
    book = room.workbook()
    assert (str(book[key]["score"]), book[key]["comment"]) == (accepted["score"], comment)
    assert book["140"]["score"] is None


def test_a_groups_page_has_only_what_every_member_is_told(http):
    people = {number: Participant(f"P{number}", group="Red") for number in (11, 12, 13)}
    sheet = MoodleAssignment(people, online_text=False).export()
    packed = lms.zipped({"Red_7_assignsubmission_file/a.txt": sound_essays()[0]})
    room = Class(http, {"sheet.csv": sheet, "all.zip": packed}, scale="1:6")

    def page(*comments):
        for row, comment in zip(room.rows().values(), comments, strict=False):
            ok(room.decide(row, marks=[len(comment) % 6 + 1], how="graded", comment=comment))
        with zipfile.ZipFile(io.BytesIO(room.download("moodle-feedback")[0])) as archive:
            (name,) = archive.namelist()
            assert b'class="score"' not in archive.read(name)
            return archive.read(name)

    assert b"Private" not in page("Private.")
    assert b"Private" not in page("For all.", "For all.", "Private.")
    assert b"For all." in page("For all.", "For all.", "For all.")
    ok(http.delete(f"{room.path}/essays/{room.rows()['Participant 13']['number']}"))
    assert b"Private" not in page("Private.", "Private.")
