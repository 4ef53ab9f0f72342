"""The tables in ../shared/cases, which the first release misread, through the commands."""

import csv
import json

import pytest
from conftest import DATA, rows_of, run

from aes_sdk import Scorer, read_essays
from aes_sdk.formats.tables.columns import Columns
from aes_sdk.lms.graded.reading import read_graded

CASES = DATA.parent / "cases" / "tables"
pytestmark = pytest.mark.skipif(not CASES.is_dir(), reason="../shared/cases is absent")


def scored(name, *options):
    return rows_of(run("score", CASES / name, "--model=fast", *options).stdout)


def column(name, position):
    with (CASES / name).open(newline="", encoding="utf-8") as file:
        return [row[position] for row in csv.reader(file)][1:]


def test_a_form_of_twenty():
    assert [row["id"] for row in scored("forms-20-rows.csv") if row["score"]] == column(
        "forms-20-rows.csv", 1
    )


@pytest.mark.parametrize("options", [[], ["--text-column", "Argue the other side."]])
def test_microsoft_forms_keeps_its_names(options):
    students = [row["student"] for row in scored("microsoft-forms.xlsx", *options)]
    assert students == ["Nia Okafor", "Tomas Brandt", "Wren Castellan"]


@pytest.mark.parametrize("options", [[], ["--text-column", "Q2"]])
def test_qualtrics_has_three_students(options):
    ids = [row["id"] for row in scored("qualtrics.csv", *options)]
    assert ids == ["R_1aBcD", "R_2aBcD", "R_3aBcD"]


def test_open_edx_gives_the_essays_own_scores():
    *written, empty = scored("open-edx.csv")
    texts = [json.loads(cell)["parts"][0]["text"] for cell in column("open-edx.csv", 6)[:3]]
    assert [float(row["raw"]) for row in written] == pytest.approx(
        [result.raw for result in Scorer("fast").score_batch(texts)]
    )
    assert (empty["score"], empty["flags"]) == ("", "blank")


def test_joined_names_are_found():
    first = read_essays(CASES / "joined-column-names.tsv")[0]
    assert (first.text, first.prompt) == (first.cells["EssayText"], first.cells["EssaySet"])


@pytest.mark.parametrize(
    ("name", "text", "score"),
    [
        ("grade-is-the-school-year.csv", 2, 3),
        ("content-is-a-criterion.csv", 2, 3),
        ("canvas-quiz.csv", 10, 11),
        ("bands.csv", 1, 3),
    ],
)
def test_the_right_columns_are_learned(name, text, score):
    rows = zip(column(name, text), column(name, score), strict=True)
    expected = [(essay, float(mark)) for essay, mark in rows if mark.strip() != "<4"]
    assert [(e.text, e.score) for e in read_graded(str(CASES / name), Columns(), print)] == expected


def test_a_condition_code_leaves_its_row_out():
    options = ["--predicted-column=sys", "--json"]
    found = json.loads(run("evaluate", CASES / "condition-codes.csv", *options).stdout)
    assert found["overall"]["n"] == 40
    coded = [row for row in found["left_out"] if "in place of the human score" in row["reason"]]
    assert len(coded) == len(column("condition-codes.csv", 0)) - 40 > 0


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("two-raters.csv", ["--score-column=Score 1", "--score-column=Score 2", "--scale=1:6"]),
        ("letters.csv", ["--scale=F,D,C,B-,B,B+,A-,A"]),
        ("cefr.csv", ["--scale=A1,A2,B1,B2,C1,C2"]),
    ],
)
def test_raters_and_levels_are_learned(name, options):
    report = json.loads(run("prompt", "add", "p", CASES / name, *options, "--json").stdout)
    assert report["essays"] == len(column(name, 0)) and report["qwk"] > 0.7
