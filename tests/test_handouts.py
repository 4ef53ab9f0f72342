"""`aes score --feedback`: comments in every output, students' pages, and the platforms' zips."""

import html
import json
import re
import zipfile

import essays
import lms
import openpyxl
import pytest
from conftest import EXAMPLES, FIXTURES, example, rows_of, run
from documents import open_document, pdf, plain_word, rich_text, web_page
from importers import (
    MOODLE_WORDS,
    MoodleAssignment,
    Participant,
    canvas_attaches,
    moodle_attaches,
)
from lms import FRESH, PARKS, sound_essays, text_entry, write_zip
from selectolax.lexbor import LexborHTMLParser

from aes_sdk import Scorer
from aes_sdk.formats.documents import read_document
from aes_sdk.formats.output.journal import Journal

pytestmark = pytest.mark.slow
SMALL = ["--model", FIXTURES / "bundle-v1", "--feedback"]
SLIP = " We all recieve a seperate bench becuase it is fair."


@pytest.fixture
def parks(tmp_path):
    lms.add_parks(tmp_path)


def longest():
    """They stay on their topic when a sentence is added."""
    return sorted(sound_essays(), key=len, reverse=True)


def files_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_every_table_has_the_comment_of_explain_in_its_place(tmp_path):
    feedback = Scorer(FIXTURES / "bundle-v1").explain(example("chloe"))
    source = EXAMPLES / "class" / "chloe.txt"
    (plain,), (row,) = (
        rows_of(run("score", source, *options).stdout) for options in (SMALL[:2], SMALL)
    )
    assert plain.items() < row.items()
    added = "comment factors mistakes mistake_rules missing_points descriptions".split()
    assert [name for name in row if name not in plain] == added
    assert (row["comment"], int(row["mistakes"])) == (feedback.comment, len(feedback.mistakes))
    shown = dict(factor.split() for factor in row["factors"].split("; "))
    assert {k: float(v) for k, v in shown.items()} == pytest.approx(feedback.factors, abs=0.006)

    line = json.loads(run("score", source, *SMALL, "--format=jsonl").stdout)
    assert line["comment"] == feedback.comment
    assert line["feedback"] | {"result": feedback.result.to_dict()} == feedback.to_dict()

    run("score", source, *SMALL, "-o", tmp_path / "a.xlsx")
    header, cells = openpyxl.load_workbook(tmp_path / "a.xlsx")["Scores"].values
    assert cells[header.index("comment")] == feedback.comment
    on_screen = run("score", source, *SMALL, "--format=table").stdout
    assert "".join(feedback.comment.split()) in "".join(on_screen.split())


def test_a_page_holds_the_whole_essay_as_text(tmp_path):
    attack = "<script>alert(1)</script>"
    text = f"I wrote {attack} & <b> in my notes. {example('amara')}{SLIP}"
    rows = [{"id": 1, "name": f"<img src=x>{attack}", "text": f"<p>{html.escape(text)}</p>"}]
    rows.append({"id": 2, "name": "Ben", "text": ""})
    run("score", essays.write_csv(tmp_path / "in.csv", rows), *SMALL, "-o", tmp_path / "a.html")
    page = LexborHTMLParser((tmp_path / "a.html").read_text(encoding="utf-8"))
    first, second = page.css("article")
    assert not page.css("script, img, b") and attack in first.css_first("h1").text()
    assert "receive" in [node.text() for node in first.css(".essay ins")]
    for added in first.css(".margin, sup, .tag"):
        added.decompose()
    assert first.css_first(".essay").text().split() == text.split()
    assert not page.css(".score")  # It is uncalibrated.
    assert "No answer could be found" in second.text() and not second.css(".essay")


def test_a_zip_has_a_page_for_each_essay_even_of_namesakes(tmp_path, parks):
    rows = [{"id": n, "name": "../Al Bo", "text": text} for n, text in enumerate(sound_essays())]
    source = essays.write_csv(tmp_path / "in.csv", rows)
    run("score", source, *PARKS, "--feedback", "-o", tmp_path / "a.zip")
    files = files_of(tmp_path / "a.zip")
    assert list(files) == [f"{n + 1:03}-Al-Bo.html" for n in range(len(rows))]
    assert all(b'class="score"' in page for page in files.values())


def test_an_essay_that_is_flagged_later_loses_its_praise(tmp_path, parks):
    files = {f"ada_1_{n}_a.txt": text for n, text in enumerate(sound_essays()[:2], 1)}
    done = run(
        "score", write_zip(tmp_path / "in.zip", files), *PARKS, "--feedback", "--format=jsonl"
    )
    for line in map(json.loads, done.stdout.splitlines()):
        assert line["flags"] == ["several_files"] and line["feedback"]["strengths"] == []


def test_a_resumed_run_writes_the_same_feedback(tmp_path, monkeypatch):
    rows = [{"text": f"Name: Al\n\n{text}{SLIP}"} for text in FRESH] + [{"text": " "}]
    source = essays.write_csv(tmp_path / "in.csv", rows[::-1])
    command = ["score", source, *SMALL, "-o", tmp_path / "a.jsonl"]
    run(*command)
    whole, add = (tmp_path / "a.jsonl").read_bytes(), Journal.add

    def add_once(journal, scored):
        if journal.count:
            raise KeyboardInterrupt
        add(journal, scored)

    with monkeypatch.context() as patch:
        patch.setattr(Journal, "add", add_once)
        run(*command, status=130)
    assert "Resuming after 32" in run(*command, "--resume").stderr
    assert (tmp_path / "a.jsonl").read_bytes() == whole


def test_canvas_gets_a_file_of_each_upload_s_own_name_and_format(tmp_path, parks):
    makers = {
        "docx": plain_word,
        "odt": open_document,
        "rtf": rich_text,
        "pdf": pdf,
        "html": web_page,
    }
    texts = iter(longest())
    uploads = {
        f"ñu_LATE_{user}_9{user}_my_2_essay.{kind}": make(next(texts) + SLIP)
        for user, (kind, make) in enumerate([*makers.items(), ("txt", str)], 101)
    }
    others = {"bo_201_text.html": text_entry("Bo", next(texts)), "cy_202_7_a.txt": "Too short."}
    source = write_zip(tmp_path / "in.zip", uploads | others)
    done = run("score", source, *PARKS, "--feedback", "--format=canvas", "-o", tmp_path / "a.zip")
    files = files_of(tmp_path / "a.zip")
    assert sorted(files) == sorted(uploads), done.stderr
    assert sorted(map(canvas_attaches, files)) == [(n, 9000 + n) for n in range(101, 107)]
    for name, content in files.items():
        text = read_document(content, name, pytest.fail).document
        assert "recieve" in text and "receive" in text and "“" in text, name
    assert "6 feedback file(s) written, and 2 left" in done.stderr
    assert "201 Bo: has no uploaded file" in done.stderr and "202 cy: needs review" in done.stderr


def moodle_class(tmp_path, language="en"):
    texts = [text + r' He said "a\" <or> not.' + SLIP for text in longest()]
    people = {
        11: Participant("Ada O_Neil", text=texts[0]),
        12: Participant("Ben", text=texts[1], feedback="<p>See <b>me</b></p>"),
        13: Participant("Cy", text=texts[2], grade=3.333),
        14: Participant("Di", text=texts[3], status="draft"),
        15: Participant("Ed", text="Too short.", feedback="<p>Redo</p>"),
    }
    assignment = MoodleAssignment(people, language=language)
    (tmp_path / "sheet.csv").write_text(assignment.export(), encoding="utf-8", newline="")
    return assignment, ["score", tmp_path / "sheet.csv", *PARKS, "--format=moodle", "--feedback"]


@pytest.mark.parametrize("language", MOODLE_WORDS)
@pytest.mark.parametrize("options", [[], ["--overwrite-grades", "--grade-flagged"]])
def test_a_worksheet_s_comments_never_replace_the_teacher_s(tmp_path, parks, language, options):
    assignment, command = moodle_class(tmp_path, language)
    before = {
        number: (person.grade, person.feedback) for number, person in assignment.people.items()
    }
    done = run(*command, *options)
    assignment.take(done.stdout, allow_stale=True)
    changed = [n for n, p in assignment.people.items() if (p.grade, p.feedback) != before[n]]
    assert changed == ([11, 13] if options else [11])
    assert re.fullmatch(r'<p>[^<>"\\]{40,}</p>', assignment.people[11].feedback)
    assert re.search("12 Ben: has your own comment", done.stderr)


def test_moodle_s_zip_goes_by_participant_and_passes_over_drafts(tmp_path, parks):
    _, command = moodle_class(tmp_path)
    run(*command, "-o", tmp_path / "a.zip")
    files = files_of(tmp_path / "a.zip")
    assert [moodle_attaches(path)[0] for path in files] == [11, 12, 13]
    assert not any(b'class="score"' in page for page in files.values())


@pytest.mark.parametrize("with_worksheet", [True, False])
def test_a_group_s_feedback_goes_by_the_group_s_number(tmp_path, parks, with_worksheet):
    people = {number: Participant(f"P{number}", group="Red") for number in (11, 12)}
    sheet = MoodleAssignment(people, online_text=False).export()
    (tmp_path / "sheet.csv").write_text(sheet, encoding="utf-8", newline="")
    write_zip(tmp_path / "all.zip", {"Red_7_assignsubmission_file/a.txt": sound_essays()[0]})
    source = tmp_path / ("sheet.csv" if with_worksheet else "all.zip")
    run("score", source, *PARKS, "--format=moodle", "--feedback", "-o", tmp_path / "a.zip")
    ((path, page),) = files_of(tmp_path / "a.zip").items()
    assert moodle_attaches(path)[0] == 7 and b"Feedback for Red" in page


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-o", "a.zip"], "Add --feedback"),
        (["--feedback", "--format=zip"], "Name it with -o"),
        (["--feedback", "--format=canvas"], "no place for comments"),
        (["--feedback", "--format=canvas", "-o", "a.zip"], "its own download"),
        (["--feedback", "--format=moodle", "-o", "a.zip"], "its own download"),
        (["--feedback", "--overwrite-grades", "-o", "a.zip"], "holds no grades"),
    ],
)
def test_what_cannot_be_written_is_refused_with_its_fix(tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    assert message in run("score", EXAMPLES / "class", *SMALL[:2], *options, status=2).stderr
    assert not list(tmp_path.iterdir())
