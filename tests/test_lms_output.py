"""What goes back to the LMS: workbooks, gradebook imports and worksheets, for the example class."""

import re

import essays
import lms
import openpyxl
import pytest
from conftest import EXAMPLES, rows_of, run
from documents import paragraphs, zipped
from lms import ADA, BEN, CHLOE, DEV, FRESH

pytestmark = pytest.mark.slow
PROMPT = ["--prompt", "late-start"]


@pytest.fixture(autouse=True)
def late_start(prompts_dir, tmp_path_factory):
    """Added once, and shared by every test's prompts folder."""
    kept = tmp_path_factory.getbasetemp() / "late-start"
    if not kept.exists():
        task = ["--assignment", EXAMPLES / "assignment.txt", "--prompts-dir", kept]
        run("prompt", "add", "late-start", EXAMPLES / "graded.csv", "--scale=1:5:0.5", *task)
    prompts_dir.symlink_to(kept)


def read_rows(path):
    return rows_of(path.read_bytes().decode("utf-8-sig"))


def test_a_workbook_holds_numbers_as_numbers_and_text_as_text(tmp_path):
    ids = ["=1+1", "@x", "-2", "007", "#N/A", "bell\x07"]
    source = essays.write_csv(tmp_path / "in.csv", [{"id": id_, "text": BEN} for id_ in ids])
    run("score", source, "-o", tmp_path / "out.xlsx", *PROMPT)
    header, *rows = openpyxl.load_workbook(tmp_path / "out.xlsx")["Scores"].rows
    assert [cell.value for cell in header[:3]] == ["id", "prompt", "score"]
    assert [(row[0].value, row[0].data_type) for row in rows] == [
        (id_.replace("\x07", "\ufffd"), "s") for id_ in ids
    ]
    # One essay under six ids needs review.
    assert (rows[0][2].value, rows[0][5].value, rows[0][0].quotePrefix) == (3, True, True)


@pytest.fixture
def canvas_zip(tmp_path):
    files = {
        "lovelaceada_101_9001_a.txt": ADA,
        "boben_102_text.html": lms.text_entry("=Ben Bo", BEN),
        "dodev_103_9002_a.txt": DEV,
        "eieli_104_9003_a.txt": CHLOE,
        "eieli_104_9004_b.jpg": "",
    }
    (tmp_path / "in.zip").write_bytes(zipped(files))
    return tmp_path / "in.zip"


def test_a_canvas_import_has_only_sound_grades(canvas_zip):
    upload = "score", canvas_zip, "--format=canvas", *PROMPT
    assert "--overwrite-grades" in run(*upload, status=2).stderr
    result = run(*upload, "--overwrite-grades", status=1)
    assert result.stdout.splitlines() == [
        "Student,ID,Section,Essay score", "'=Ben Bo,102,,3", "lovelaceada,101,,4.5",
    ]  # fmt: skip
    assert "103 dodev: needs review: repetitive" in result.stderr
    assert "104 eieli: handed in 2 files" in result.stderr
    everyone = run(*upload, "--overwrite-grades", "--grade-flagged", status=1)
    assert {row["ID"] for row in rows_of(everyone.stdout)} == {"101", "102", "103", "104"}


def test_a_gradebook_gives_names_points_and_entered_grades(canvas_zip, tmp_path):
    (book := tmp_path / "grades.csv").write_text(
        "Student,ID,SIS Login ID,Section,Quiz (7),Essay 1 (55),Final Score\n,,,,,Manual Posting,\n"
        '    Points Possible,,,,10.00,20.00,(read only)\n"Lovelace, Ada",101,ada,9B,3,,30\n'
        '"Bo, Ben",102,ben,9B,,7.00,0\n'
    )
    options = ["score", canvas_zip, "--format=canvas", "--gradebook", book, *PROMPT]
    assert "Quiz (7), Essay 1 (55)" in run(*options, status=2).stderr
    result = run(*options, "--assignment", "essay 1", status=1)
    assert result.stdout == 'Student,ID,Section,Essay 1 (55)\n"Lovelace, Ada",101,9B,18\n'
    assert "Bo, Ben: already graded (7.00)" in result.stderr
    assert "103 dodev: is not in the gradebook" in result.stderr
    assert ",102,9B,12\n" in run(*options, "--assignment=55", "--overwrite-grades", status=1).stdout
    assert "is the input" in run(*options, "-o", book, status=2).stderr


@pytest.mark.parametrize(
    ("platform", "message"), [("anonymous", "anonymous"), ("moodle", "user ids")]
)
def test_canvas_needs_its_own_ids(tmp_path, platform, message):
    (tmp_path / "in.zip").write_bytes(zipped(lms.downloads()[platform][0]))
    assert message in run("score", tmp_path / "in.zip", "--format=canvas", status=2).stderr


def test_moodle_needs_its_own_download(canvas_zip):
    assert "is not from Moodle's" in run("score", canvas_zip, "--format=moodle", status=2).stderr


PEOPLE = [
    (1, "Ada L", "", paragraphs(ADA)),
    (2, "Ben B", "", BEN.replace("\n\n", "").replace("'", "&#39;")),
    (3, "Cy C", "2.00", CHLOE), (4, "Dev D", "", DEV), (5, "No One", "", ""),
]  # fmt: skip


@pytest.mark.parametrize(
    ("layout", "grades"),
    [
        ({}, ["4.5", "3", None, "", ""]),
        ({"maximum": "100.00"}, ["90", "60", None, "", ""]),
        (
            {"header": lms.GERMAN, "maximum": "5,00", "word": "Teilnehmer/in"},
            ["4,5", "3", None, "", ""],
        ),
    ],
)
def test_a_worksheet_gets_its_grades_and_nothing_else_changes(tmp_path, layout, grades):
    source, output = lms.worksheet(tmp_path / "w.csv", PEOPLE, **layout), tmp_path / "out.csv"
    listed = run("score", source, "--format=moodle", "-o", output, *PROMPT).stderr
    column = list(read_rows(source)[0])[4]
    assert output.read_bytes().startswith(b"\xef\xbb\xbf")
    without_feedback = [dict(list(row.items())[:-1]) for row in read_rows(source)]
    assert read_rows(output) == [
        row | {column: grade}
        for row, grade in zip(without_feedback, grades, strict=True)
        if grade is not None
    ]
    assert re.findall(r"\d (\w+) \w+: (\w+)", listed) == [
        ("Cy", "already"),
        ("Dev", "needs"),
        ("No", "has"),
    ]


@pytest.mark.parametrize("given", ["w.csv", "all.zip"])
def test_essays_come_from_the_zip_beside_the_worksheet(tmp_path, given):
    people = [(1, "=Ada", "", ""), (2, "Ben B", "", CHLOE), (3, "Cy C", "1", "")]
    lms.worksheet(tmp_path / "w.csv", people)
    texts = {1: ADA, 2: DEV, 3: BEN, 9: FRESH[3]}
    files = {f"X_{n}_assignsubmission_file/a.txt": text for n, text in texts.items()}
    (tmp_path / "all.zip").write_bytes(zipped(files))
    options = ["score", tmp_path / given, "--format=moodle", "--overwrite-grades", *PROMPT]
    for _ in range(2):
        listed = run(*options, "-o", tmp_path / "out.csv").stderr
    rows = read_rows(tmp_path / "out.csv")
    assert [(row["Full name"], row["Grade"]) for row in rows] == [
        ("'=Ada", "4.5"),
        ("Ben B", ""),
        ("Cy C", "3"),
    ]
    assert "No name in" in listed
    assert "handed in 2" in listed and "9 X: is in the zip, but not in the worksheet" in listed
    (tmp_path / "out.csv").unlink()
    before = (tmp_path / "w.csv").read_bytes()
    run(*options, "-o", tmp_path / "w.csv", status=2)
    assert (tmp_path / "w.csv").read_bytes() == before


@pytest.mark.parametrize(
    ("header", "options", "message"),
    [
        (lms.ENGLISH.replace("Maximum Grade", "Scale"), ["--format=moodle"], "grade type to Point"),
        (lms.ENGLISH.replace("Online text", "Group"), [], "--submissions"),
        ("id,a,b,c,d,e,f,g,text,h,i", ["--format=moodle"], "Download grading worksheet"),
        (lms.ENGLISH, ["--grade-flagged"], "--format canvas or moodle"),
    ],
)
def test_what_cannot_be_filled_is_named(tmp_path, header, options, message):
    source = lms.worksheet(tmp_path / "w.csv", PEOPLE, header)
    assert message in run("score", source, *options, status=2).stderr
