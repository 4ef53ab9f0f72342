"""Tables as people save them: each gives the clean file's essays, or a message with the fix."""

import csv
import io
import json
import random
import sys
import tempfile

import lms
import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from conftest import FIXTURES, rows_of, run
from documents import paragraphs, zipped
from lms import ADA, BEN, CHLOE

from aes_sdk import InputError, Scorer
from aes_sdk.core.errors import Wording
from aes_sdk.formats import limits
from aes_sdk.formats.sources import open_table, read_source, read_table
from aes_sdk.formats.tables.choosing import choose_columns
from aes_sdk.formats.tables.columns import Columns
from aes_sdk.lms.graded.reading import read_graded

SMALL = "--model", FIXTURES / "bundle-v1"
CLEAN = [("007", ADA + " Café.", 4.5), ("12", BEN, 3.0), ("1.23E+11", CHLOE, 1.0)]
OBJECTS = [{"id": id_, "text": text, "score": score} for id_, text, score in CLEAN]


def delimited(rows, **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows(rows)
    return file.getvalue()


def table(header=("id", "text", "score"), score=str, above=(), **dialect):
    return delimited([*above, header, *((i, t, score(s)) for i, t, s in CLEAN)], **dialect)


def workbook(*sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet(f"Class {number}")
        for row in rows:
            sheet.append([7 if cell == "007" else cell for cell in row])
            if "007" in row:
                sheet.cell(sheet.max_row, row.index("007") + 1).number_format = "000"
    book.save(file)
    return file.getvalue()


def parquet():
    file = io.BytesIO()
    rows = [row | {"tags": ["a"]} for row in OBJECTS]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), file)
    return file.getvalue()


HEADER = ("ID", "Essay", "SCORE")
TITLES = [["Class 9B, autumn", "", ""], ["", "", ""], ["Teacher:", "Ms X", ""]]
QUESTION = "Should school start later?\nGive reasons."
FORM = [
    ["Timestamp", "Email Address", "Score", "Your name", "Which class?", QUESTION],
    *(["2026/10/09", i, f"{s} / 5", "A", "9B", t] for i, t, s in CLEAN),
]
QUIZ = [
    ["Last name", "First name", "Email address", "State", "Grade/5.00", "Question 1", "Response 1"],
    *(["B", "A", i, "Finished", s, BEN, f"{t}Attachments: a b.png (1.2 KB)"] for i, t, s in CLEAN),
    ["D", "C", "d", "Finished", "Not yet graded", BEN, "-"],
]
FILES = {
    "windows.csv": table().encode("cp1252"),
    "unicode.csv": table(delimiter="\t").encode("utf-16"),
    "german.csv": table(score=lambda s: str(s).replace(".", ","), delimiter=";").encode(
        "utf-8-sig"
    ),
    "sep.csv": ("sep=|\r\n" + table(delimiter="|")).encode(),
    "sep.txt": ('"sep=;"\n' + table(delimiter=";")).encode(),
    "titles.csv": table(HEADER, above=TITLES).encode(),
    "title.csv": ("Essay\nWeek 3, late start\n\n" + table(delimiter=";")).encode(),
    "raters.csv": delimited(
        [["id", "answer", "score", *"ab", "R (1)", "R (2)"], *([*row, *"1234"] for row in CLEAN)]
    ).encode(),
    "wide-title.csv": table(above=[["Class", "9B", "autumn"]]).encode(),
    "fractions.csv": table(score=lambda s: f"{s}/5").encode(),
    "persuade.csv": table(("essay_id_comp", "full_text", "holistic_essay_score")).encode(),
    "ellipse.csv": table(("text_id_kaggle", "full_text", "Overall")).encode(),
    "book.xlsx": workbook([["Notes"], ["none"]], [*TITLES, HEADER, CLEAN[0], [], *CLEAN[1:]]),
    "list.json": json.dumps(OBJECTS, indent=1).encode(),
    "line.json": json.dumps({"course": 4, "essays": OBJECTS}).encode(),
    "rows.json": ("[\n" + ",\n".join(map(json.dumps, OBJECTS)) + "\n]").encode(),
    "columns.json": json.dumps(
        {k: dict(enumerate(o[k] for o in OBJECTS)) for k in OBJECTS[0]}
    ).encode(),
    "data.parquet": parquet(),
    "form.csv": delimited(FORM).encode(),
    "form.xlsx": workbook(FORM),
    "form.csv.zip": zipped({"Form.csv": delimited(FORM)}),
    "quiz.csv": delimited(QUIZ).encode("utf-8-sig"),
}


def graded(path, **places):
    essays = read_graded(str(path), Columns(**places), print)
    return [(essay.id, essay.text, essay.score) for essay in essays]


@pytest.mark.parametrize("name", FILES)
def test_every_table_gives_the_clean_files_essays(tmp_path, name):
    (tmp_path / name).write_bytes(FILES[name])
    assert graded(tmp_path / name) == CLEAN


@pytest.mark.parametrize("name", ["german.csv", "book.xlsx", "data.parquet", "form.csv.zip"])
def test_a_stream_reads_as_its_file_and_is_known_by_its_name_alone(tmp_path, name):
    (tmp_path / name).write_bytes(FILES[name])
    with open_table(tmp_path / name, print) as table:
        expected = [record.cells for record in table.records]
    with tempfile.SpooledTemporaryFile() as upload:
        upload.write(FILES[name])
        upload.seek(0)
        records = list(read_table(upload, name, print).records)
    assert [record.cells for record in records] == expected
    assert all(record.where.startswith(name) for record in records)


def test_a_zip_is_a_folder_and_no_table():
    content = zipped({"b/2.txt": BEN, "1.txt": ADA, "__MACOSX/._1.txt": "", "b/": ""})
    entries = read_source(content, "a.zip", print).entries
    assert [(e.name, e.read().decode()) for e in entries] == [("1.txt", ADA), ("b/2.txt", BEN)]
    with pytest.raises(InputError, match=r"a\.zip holds files, and is no table"):
        read_table(content, "a.zip", print)


@pytest.mark.parametrize(("limit", "value"), [("ZIP_INDEX", 100), ("ZIP_ENTRIES", 9)])
def test_a_zip_of_too_many_files_is_refused(monkeypatch, limit, value):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(InputError, match="entries, the limit"):
        read_source(zipped({f"{number}.txt": "" for number in range(10)}), "a.zip", print)


def test_a_missing_column_is_a_problem_that_each_client_words():
    with pytest.raises(InputError, match="with `text_column`") as raised:
        choose_columns(read_table(b"id,{year}\n1,9\n", "a.csv", print), Columns(), print)
    assert (raised.value.code, raised.value.facts["columns"]) == (
        "missing_column",
        ["id", "{year}"],
    )
    assert "Name the essay column with TEXT_COLUMN." in Wording(str.upper)(raised.value)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["book.xlsx", "form.csv", "quiz.csv", "fractions.csv"])
def test_every_command_reads_them(tmp_path, name):
    (source := tmp_path / name).write_bytes(FILES[name])
    assert rows_of(run("score", source, *SMALL).stdout)[0]["id"] == "007"
    options = source, "--scale=1:5:0.5", "--json", *SMALL
    assert json.loads(run("prompt", "add", "p", *options).stdout)["essays"] == 3
    evaluation = json.loads(run("evaluate", *options).stdout)
    assert evaluation["overall"]["n"] == 3
    assert "there are 3" in run("train", source, "-o", tmp_path / "m", status=2).stderr


def test_asap_as_it_was_published(tmp_path):
    rows = [
        "essay_id\tessay_set\tessay\tdomain1_score",
        '1\t4\t"It never closes\t2',
        '2\t4\t"Café, ""so"""\t3',
    ]
    (tmp_path / "asap.tsv").write_bytes("\r\n".join(rows).encode("cp1252"))
    assert graded(tmp_path / "asap.tsv") == [("1", '"It never closes', 2), ("2", 'Café, "so"', 3)]


def test_a_worksheet_gives_its_grades_with_the_essays_beside_it(tmp_path):
    people = [(1, "Ada L", "4.50", ""), (2, "Ben B", "3", paragraphs(BEN)), (3, "Cy C", "", CHLOE)]
    sheet = lms.worksheet(tmp_path / "w.csv", people)
    (tmp_path / "all.zip").write_bytes(zipped({"Ada L_1_assignsubmission_file/a.txt": ADA}))
    (tmp_path / "other.zip").write_bytes(zipped({"Ada L_8_assignsubmission_file/a.txt": BEN}))
    in_lines = BEN.strip().replace("\n\n", "\n")
    assert graded(sheet) == [("Participant 1", ADA, 4.5), ("Participant 2", in_lines, 3)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "a.xlsx",
            workbook([HEADER, *CLEAN], [HEADER, *CLEAN]),
            "'Class 0', 'Class 1'. Choose one with --sheet",
        ),
        ("a.xls", b"\xd0\xcf\x11\xe0....", "locked with a password"),
        ("a.xlsx", zipped({"a": "b"}), "no Excel workbook"),
        ("a.ods", b"PK", "damaged or cut off"),
        ("a.numbers", b"PK", "Save it as .xlsx"),
        ("a.parquet", b"PAR1 no", "not Parquet"),
        ("a.json", b'[{"text": "a"},\n{"text"', "not valid JSON"),
        ("a.json", b'{"a": [{}], "b": [{}]}', "several lists"),
        (
            "a.csv",
            delimited([["Timestamp", "Why?", "How?"], ["1", ADA, BEN]]).encode(),
            "--text-column",
        ),
        ("a.csv", table(score=lambda s: f"{s}/6").encode(), "out of 6, but the scale is 1:5"),
        ("a.csv", table(score=lambda s: "06-Apr").encode(), "into this date"),
        ("a.csv", b'id,text,score\n1,"Open,2\n2,More,3\n3,Shut",4\n', "holds the row '2'"),
    ],
)
def test_what_is_ambiguous_is_named(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    assert (
        message
        in run("prompt", "add", "p", tmp_path / name, "--scale=1:5", *SMALL, status=2).stderr
    )


@pytest.mark.slow
def test_the_named_flags_settle_it(tmp_path):
    (tmp_path / "a.xlsx").write_bytes(workbook([HEADER, CLEAN[0]], [HEADER, CLEAN[1]]))
    assert (
        rows_of(run("score", tmp_path / "a.xlsx", "--sheet", "class 1", *SMALL).stdout)[0]["id"]
        == "12"
    )
    (tmp_path / "a.csv").write_text(delimited([["Timestamp", "Why?", "How?"], ["1", ADA, BEN]]))
    for column, text in (("why?", ADA), ("How?", BEN)):
        (row,) = rows_of(run("score", tmp_path / "a.csv", "--text-column", column, *SMALL).stdout)
        assert float(row["raw"]) == Scorer(SMALL[1]).score(text).raw


def test_paragraphs_that_begin_with_a_number_are_no_rows(tmp_path):
    text = f"{BEN}\n2019, a year of change.\n1,000 people came."
    (tmp_path / "a.csv").write_text(delimited([HEADER, ("1", text, 2)]), newline="")
    assert graded(tmp_path / "a.csv") == [("1", text, 2)]


def test_one_named_column_is_not_taken_for_a_title(tmp_path):
    (tmp_path / "a.csv").write_text("Work\nI sleep; so I learn.\nI wake; so I yawn.\n")
    assert len(rows_of(run("score", tmp_path / "a.csv", "--text-column=Work", *SMALL).stdout)) == 2


def test_parquet_names_its_extra(tmp_path, monkeypatch):
    (tmp_path / "a.parquet").write_bytes(parquet())
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert "aes-sdk[parquet]" in run("score", tmp_path / "a.parquet", status=2).stderr


# Damage to a second workbook would only break a second zip.
@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in FILES if name != "form.xlsx"])
def test_a_damaged_table_gives_essays_or_an_input_error(tmp_path, name):
    rng, refused = random.Random(name), 0
    for _ in range(40):
        content = bytearray(FILES[name])
        for _ in range(rng.randint(1, 4)):
            position = rng.randrange(rng.choice([80, len(content)]))
            content[position : position + rng.randint(0, 5)] = rng.choice(
                [b'"', b"\n", b",", rng.randbytes(2)]
            )
        (tmp_path / name).write_bytes(content)
        try:
            assert len(graded(tmp_path / name)) <= 4
        except InputError:
            refused += 1
    assert refused
