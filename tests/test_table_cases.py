"""Tables as forms, quizzes and teachers lay them out. Their essays and scores are model-written."""

import csv
import json
from pathlib import Path

import pytest
from conftest import run

from aes_sdk import read_essays
from aes_sdk.formats.tables.columns import Columns
from aes_sdk.lms.graded.reading import read_graded

CASES = Path(__file__).parent / "cases" / "tables"


def column(name, position):
    with (CASES / name).open(newline="", encoding="utf-8") as file:
        return [row[position] for row in csv.reader(file)][1:]


def test_a_form_of_twenty():
    essays = read_essays(CASES / "forms-20-rows.csv")
    assert [essay.id for essay in essays] == column("forms-20-rows.csv", 1)
    assert [essay.text for essay in essays] == column("forms-20-rows.csv", -1)


@pytest.mark.filterwarnings("ignore:.*the essay is read from")
@pytest.mark.parametrize("text_column", [None, "Argue the other side."])
def test_microsoft_forms_keeps_its_names(text_column):
    essays = read_essays(CASES / "microsoft-forms.xlsx", text_column=text_column)
    assert [essay.student for essay in essays] == ["Nia Okafor", "Tomas Brandt", "Wren Castellan"]


@pytest.mark.parametrize("text_column", [None, "Q2"])
def test_qualtrics_has_three_students(text_column):
    essays = read_essays(CASES / "qualtrics.csv", text_column=text_column)
    assert [essay.id for essay in essays] == ["R_1aBcD", "R_2aBcD", "R_3aBcD"]


def test_open_edx_gives_the_text_inside_its_json():
    texts = [json.loads(cell)["parts"][0]["text"] for cell in column("open-edx.csv", 6)[:3]]
    found = [(essay.text, essay.error) for essay in read_essays(CASES / "open-edx.csv")]
    assert found == [(text, None) for text in [*texts, ""]]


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
@pytest.mark.slow
def test_raters_and_levels_are_learned(name, options):
    report = json.loads(
        run("prompt", "add", "p", CASES / name, *options, "--model=fast", "--json").stdout
    )
    assert report["essays"] == len(column(name, 0)) and report["qwk"] > 0.7
