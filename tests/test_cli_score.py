import csv
import gzip
import io
import json
from dataclasses import fields
from pathlib import Path

import essays
import pytest
from conftest import EXAMPLES, FIXTURES, rows_of, run
from hypothesis import given, settings
from hypothesis import strategies as st

from aes_sdk import Scorer
from aes_sdk.cli.destination import Destination
from aes_sdk.formats.tables.columns import TEXT
from aes_sdk.formats.tables.delimited import read_delimited

MODEL = FIXTURES / "bundle-v1"
TEXTS = [row["text"] for row in essays.graded("parks", 4)[1:]]
TEXTS[1] = TEXTS[1].replace(". ", '.\n\n"Yes", said the café; ', 1)
IDS = ["007", "1.23E+11", "1.50"]
ROWS = [{"id": id_, "text": text} for id_, text in zip(IDS, TEXTS, strict=True)]
RAWS = [result.raw for result in Scorer(MODEL).score_batch(TEXTS)]
COLUMNS = (
    "id,prompt,score,label,ready,needs_review,flags,concerns,concern_passages,copies,error,graded,"
    "confidence,raw,low,high,words,ignored,model,revision,sdk_version"
)


def score(*arguments, **options):
    return run("score", *arguments, "--model", MODEL, **options)


def table(header=("id", "text"), **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([header, *zip(IDS, TEXTS, strict=True)])
    return text.getvalue()


JSON_LINES = "".join(json.dumps(row) + "\n" for row in ROWS).replace('"1.50"', "1.50")
FILES = {
    "plain.csv": table().encode(),
    "packed.CSV.gz": gzip.compress(table().encode()),
    "tabs.tsv": table(("essay_id", "essay"), delimiter="\t").encode(),
    "excel.csv": table(("Student ID", " Full Text"), delimiter=";").encode("utf-8-sig"),
    "windows.csv": table().encode("cp1252"),
    "unicode.txt": table(delimiter="\t").encode("utf-16"),
    "gaps.csv": ("\n,\n" + table() + ",\n\n").encode(),
    "lines.jsonl": JSON_LINES.encode(),
    "lines.jsonl.gz": gzip.compress(JSON_LINES.encode()),
}


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_rows(tmp_path, name, piped):
    (tmp_path / name).write_bytes(FILES[name])
    output = (score("-", stdin=FILES[name]) if piped else score(tmp_path / name)).stdout
    assert output.splitlines()[0] == COLUMNS
    assert [(r["id"], float(r["raw"])) for r in rows_of(output)] == list(
        zip(IDS, RAWS, strict=True)
    )


@pytest.mark.parametrize("opening", ["", "Dear Sir,\n", "First, the text\n", "Essay\n"])
def test_prose_on_standard_input_is_one_essay(opening):
    (row,) = rows_of(score("-", stdin=opening + TEXTS[1]).stdout)
    assert float(row["raw"]) == Scorer(MODEL).score(opening + TEXTS[1]).raw


def test_a_text_file_with_a_heading_is_one_essay(tmp_path):
    (tmp_path / "ada.txt").write_text(f"Ada\tPeriod 3\n{TEXTS[0]}")
    assert [row["id"] for row in rows_of(score(tmp_path / "ada.txt").stdout)] == ["ada.txt"]


def test_a_folder_gives_a_row_for_every_file(tmp_path):
    (tmp_path / "sub").mkdir()
    files = {
        "a.txt": TEXTS[0],
        "b.docx": "PK",
        "c.txt": "",
        ".DS_Store": "x",
        "sub/d.txt": TEXTS[2],
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    for _ in range(2):  # The second run must not take the first one's output for an essay.
        score(tmp_path, "-o", tmp_path / "out.csv", status=1)
    rows = rows_of((tmp_path / "out.csv").read_text())
    assert [(row["id"], row["flags"]) for row in rows] == [
        ("a.txt", "uncalibrated"), ("b.docx", "unreadable"), ("c.txt", "blank"),
        ("sub/d.txt", "uncalibrated"),
    ]  # fmt: skip


def test_bad_rows_are_reported_and_the_rest_scored(tmp_path):
    source = tmp_path / "in.csv"
    source.write_text(f"id,text\n1,{'a' * 200_001}\n2,stray, comma\n3\n4,\n5,{TEXTS[0]}\n")
    result = score(source, status=1)
    rows = rows_of(result.stdout)
    assert [row["flags"] for row in rows[:4]] == ["too_long", "unreadable", "unreadable", "blank"]
    assert [row["score"] for row in rows[:4]] == [""] * 4
    assert "line 3" in rows[1]["error"]
    assert float(rows[4]["raw"]) == RAWS[0]
    assert "3 essay(s) could not be read" in result.stderr


def test_bad_json_lines_mark_only_themselves():
    lines = ['{"text": "A park."}', "{oops", "[1]", '{"text": ["a"]}', '{"text": null}']
    rows = rows_of(score("-", stdin="\n".join(lines), status=1).stdout)
    assert [bool(row["error"]) for row in rows] == [False, True, True, True, False]


def test_an_unclosed_quote_swallows_no_row(tmp_path):
    (tmp_path / "in.tsv").write_text('id\ttext\n1\t"Open\n2\tShut"\n3\t"Yes" she said\n4\t"Open\n')
    assert [row["id"] for row in rows_of(score(tmp_path / "in.tsv").stdout)] == list("1234")
    (tmp_path / "in.csv").write_text('id,text\n1,"Open\n2,"Next essay"\n')
    assert "line 2: a double quote" in score(tmp_path / "in.csv", status=2).stderr


@settings(derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.text('ab ,;"\r\n', max_size=12), min_size=1, max_size=5), st.sampled_from(",;\t")
)
def test_whatever_the_csv_module_writes_is_read_back(texts, delimiter):
    file = io.StringIO(newline="")
    csv.writer(file, delimiter=delimiter).writerows([["id", "text"], *enumerate(texts)])
    file.seek(0)
    assert [
        record.cells["text"] for record in read_delimited(file, "t", False, TEXT, print).records
    ] == texts


def test_unknown_prompts_in_a_column_are_uncalibrated_with_one_warning(tmp_path):
    names = ["space", "mine", "", "other"] * 20
    source = essays.write_csv(tmp_path / "in.csv", [{"prompt": n, "text": TEXTS[0]} for n in names])
    result = score(source)
    rows = rows_of(result.stdout)
    assert [row["prompt"] for row in rows] == names
    assert [row["id"] for row in rows] == [str(number) for number in range(1, 81)]
    assert ["uncalibrated" in row["flags"] for row in rows] == [n != "space" for n in names]
    assert float(rows[1]["raw"]) == RAWS[0]
    assert result.stderr.count("Warning") == 1
    assert {row["prompt"] for row in rows_of(score(source, "--prompt", "food").stdout)} == {"food"}
    assert "'space'" in score(source, "--prompt", "spcae", status=2).stderr


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        (
            "in.csv",
            b"who,what\n1,2\n",
            [],
            "'who', 'what'. Name the essay column with --text-column",
        ),
        ("in.csv", b"text\nhi\n", ["--id-column", "no"], "no column 'no'"),
        ("in.csv", b"text,text\na,b\n", [], "two columns named"),
        ("in.csv", b"", [], "is empty"),
        ("in.csv", b"id,text\n", [], "no essays"),
        ("in.csv", b"PK\x03\x04", [], "not a text file"),
        ("in.txt", b"a\0b\0c\0", [], "binary"),
        ("in.csv.gz", FILES["packed.CSV.gz"][:-30], [], "damaged or cut off"),
        ("in.xlsx", b"x", [], "in.xlsx is damaged"),
        ("in.csv", b"text\nhi\n", ["--scale", "1-6"], "MIN:MAX"),
    ],
)
def test_unusable_input_is_named_and_the_old_output_kept(tmp_path, name, content, options, message):
    (tmp_path / name).write_bytes(content)
    (tmp_path / "out.csv").write_text("earlier")
    assert message in score(tmp_path / name, "-o", tmp_path / "out.csv", *options, status=2).stderr
    assert (tmp_path / "out.csv").read_text() == "earlier"
    assert len(list(tmp_path.iterdir())) == 2


def test_the_input_is_never_overwritten(tmp_path):
    source = essays.write_csv(tmp_path / "in.csv", ROWS)
    (tmp_path / "link.csv").symlink_to(source)
    assert "is the input" in score(source, "-o", tmp_path / "link.csv", status=2).stderr
    assert rows_of(source.read_text()) == ROWS


def test_ids_stay_text_in_a_spreadsheet_and_exact_in_json(tmp_path):
    ids = ["=1+1", "+1", "-2", "@x", "\t=1", "a\rb"]
    source = essays.write_csv(tmp_path / "in.csv", [{"id": i, "text": TEXTS[0]} for i in ids])
    rows = rows_of(score(source, "--scale", "-9:-1").stdout)
    assert [row["id"] for row in rows] == [f"'{id_}" for id_ in ids[:5]] + ["a\rb"]
    assert float(rows[0]["score"]) < 0
    score(source, "-o", tmp_path / "out.jsonl.gz")
    with gzip.open(tmp_path / "out.jsonl.gz") as lines:
        assert [json.loads(line)["id"] for line in lines] == ids


def test_the_table_lines_up():
    lines = run("score", EXAMPLES / "class", "--format", "table").stdout.splitlines()
    assert len(lines) == 6
    assert lines[0].index("flags") == lines[1].index("uncalibrated") == lines[4].index("repetitive")


@pytest.mark.parametrize(("model", "megabytes"), [("default", 25), ("fast", 8)])
def test_info_describes_the_model(model, megabytes):
    facts = json.loads(run("info", "--model", model, "--json").stdout)
    assert (facts["precision"], len(facts["prompts"])) == ("int8", 15)
    assert facts["megabytes"] < megabytes
    assert "Non-commercial" in facts["terms"]


@pytest.mark.parametrize(
    ("options", "kind"),
    [
        ({"path": "a"}, "csv"),
        ({"path": "a.NDJSON.gz"}, "jsonl"),
        ({"path": "a.txt", "format": "table"}, "table"),
        ({"path": "a.htm"}, "html"),
        ({"format": "html", "feedback": True}, "pages"),
        ({"path": "a.zip", "feedback": True}, "handouts"),
        ({"path": "a.zip", "format": "moodle", "feedback": True}, "moodle-feedback"),
        ({"path": "a.csv", "format": "moodle", "feedback": True}, "moodle"),
    ],
)
def test_the_kind_of_output_follows_the_format_and_the_ending(options, kind):
    path = options.get("path") and Path(options["path"])
    unset = dict.fromkeys(field.name for field in fields(Destination))
    destination = Destination(**unset | options | {"path": path})
    destination.check()
    assert destination.kind == kind


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("--format xlsx", "Name it with -o"),
        ("-o a.xlsx.gz", "without .gz"),
        ("-o a.zip.gz --feedback", "without .gz"),
        ("-o a.pdf", "Cannot write .pdf"),
        ("-o a.xlsx --format moodle", "writes CSV"),
        ("-o a.zip --format canvas-rubric", "writes CSV"),
        ("-o a.html --keep-columns", "--keep-columns is for"),
        ("-o a.zip --feedback --grade-flagged", "are for --format canvas or moodle"),
        ("-o a.zip --feedback --format moodle --overwrite-grades", "holds no grades"),
        ("--assessments a.csv", "is for --format canvas-rubric"),
        ("--format moodle --assignment Essay", "is for --format canvas"),
    ],
)
def test_options_that_do_not_go_together_are_refused(tmp_path, monkeypatch, options, said):
    monkeypatch.chdir(tmp_path)
    assert said in score("absent.csv", *options.split(), status=2).stderr


def test_suggest_picks_the_same_gradable_essays_each_time(tmp_path):
    rows = [{"id": row["id"], "text": row["text"]} for row in essays.graded("parks", 12)]
    unfit = {"copy": rows[0]["text"], "blank": "", "mash": "sdfgh jklqw zxcvb " * 9}
    rows += [{"id": key, "text": text} for key, text in unfit.items()]
    command = ["prompt", "suggest", essays.write_csv(tmp_path / "in.csv", rows), "--model", MODEL]
    first, again, every = (rows_of(run(*command, "-n", count).stdout) for count in (5, 5, 99))
    assert [row["id"] for row in every] == [row["id"] for row in rows[:12]]
    assert first == again == [row for row in every if row in first] != every[:5]
    assert len(first) == 5
