"""Columns are chosen by what they hold as well as by name, and the choice is always told."""

import csv
import json
import random

import pytest
from conftest import graded_examples

from aes_sdk import InputError
from aes_sdk.formats.tables.columns import SCORE, TEXT, Columns
from aes_sdk.lms.graded.reading import read_graded

ESSAYS, SCORES = (graded_examples()[key] for key in ("essays", "scores"))
COUNT = len(ESSAYS)
IDS = [f"s{index}" for index in range(COUNT)]
NAMES = [f"Pupil {chr(65 + index)}" for index in range(COUNT)]
YEARS = [(9, 10, 11)[index % 3] for index in range(COUNT)]
OTHER = [(2, 4, 1, 3)[index % 4] for index in range(COUNT)]  # Marks for something else.
TASK = "Should school start later? " + "Give your view, and the reasons and examples for it. " * 3
ASKED = "Should school start later?"
COMMENTS = [
    f"You make {index} points. " + "Work on your paragraphs and commas. " * 5 for index in IDS
]
CLEAN = list(zip(IDS, ESSAYS, SCORES, strict=True))


def same(value):
    return [value] * COUNT


def edx(text):
    return json.dumps({"parts": [{"text": text}]})


def write(tmp_path, columns, under_header=(), below=()):
    """`columns` is a dict, or pairs where names repeat."""
    names, cells = zip(*(columns.items() if isinstance(columns, dict) else columns), strict=True)
    with (tmp_path / "a.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([names, *under_header, *zip(*cells, strict=True), *below])
    return tmp_path / "a.csv"


def read(path, **roles):
    said = []
    essays = read_graded(str(path), Columns(**roles), said.append)
    return [(essay.id, essay.text, essay.score) for essay in essays], "\n".join(said)


PLAIN = {"id": IDS, "text": ESSAYS, "score": SCORES}
# Each layout, and the columns that must be named as the essay's and the score's.
LAYOUTS = {
    "joined names": (
        {"EssayID": IDS, "FullText": ESSAYS, "HumanScore": SCORES}, "FullText", "HumanScore"),
    "dotted names": (
        {"essay.id": IDS, "essay.text": ESSAYS, "Band": SCORES}, "essay.text", "Band"),
    "no usual names": (
        {"id": IDS, "Composition": ESSAYS, "Teacher rating": SCORES},
        "Composition", "Teacher rating"),
    "a criterion called Content": (
        {"id": IDS, "Content": OTHER, "Style": OTHER, "Work": ESSAYS, "Total": SCORES},
        "Work", "Total"),
    "a status called Submission": (
        {"id": IDS, "Submission": same("On time"), "Writing": ESSAYS, "Mark": SCORES},
        "Writing", "Mark"),
    "a title called Essay": (
        {"id": IDS, "Essay": [f"My view {i}" for i in IDS], "Draft": ESSAYS, "Mark": SCORES},
        "Draft", "Mark"),
    "a source called Text": (
        {"id": IDS, "Text": same(TASK), "Response": ESSAYS, "Score": SCORES}, "Response", "Score"),
    "comments beside the essay": (
        {"id": IDS, "Teacher comments": COMMENTS, "Work": ESSAYS, "Score": SCORES},
        "Work", "Score"),
    "the school year": (
        {"id": IDS, "Grade": YEARS, "Essay": ESSAYS, "Essay Score": SCORES},
        "Essay", "Essay Score"),
    "one school year": (
        {"id": IDS, "Grade": same(4), "Essay": ESSAYS, "Holistic": SCORES}, "Essay", "Holistic"),
    "the school year in words": (
        {"id": IDS, "Grade": same("9th"), "Essay": ESSAYS, "Result": SCORES}, "Essay", "Result"),
    "a grade that is one": (
        {"id": IDS, "Essay": ESSAYS, "Grade": SCORES, "Spelling score": OTHER}, "Essay", "Grade"),
    "points possible": (
        {"id": IDS, "Essay": ESSAYS, "Points": same(5), "Grade": SCORES}, "Essay", "Grade"),
    "a label that is a word": (
        {"id": IDS, "text": ESSAYS, "label": same("train"), "rating": SCORES}, "text", "rating"),
    "Google Forms": (
        {"Timestamp": same("10/14/2026 9:01:00"), "Email Address": IDS, "Score": SCORES,
         "Period": OTHER, "Surname": [name[-1] for name in NAMES], ASKED: ESSAYS},
        ASKED, "Score"),
    "a Google Forms quiz": (
        {"Timestamp": same("2026/10/14"), "Username": IDS, "Total score": same("9.00 / 10"),
         "Pick one": same("B"), "Pick one [Score]": same("1.00 / 1"), ASKED: ESSAYS,
         f"{ASKED} [Score]": [f"{s} / 5" for s in SCORES], f"{ASKED} [Feedback]": COMMENTS},
        ASKED, f"{ASKED} [Score]"),
    "a Microsoft Forms quiz": (
        {"ID": IDS, "Start time": same("9:00"), "Completion time": same("9:30"),
         "Email": same("anonymous"), "Name": NAMES, "Total points": OTHER,
         "Quiz feedback": COMMENTS, "Your essay": ESSAYS, "Points - Your essay": SCORES,
         "Feedback - Your essay": COMMENTS},
        "Your essay", "Points - Your essay"),
    "Open edX": (
        {"Submission ID": IDS, "Item ID": same(1), "Response": list(map(edx, ESSAYS)),
         "Assessment Details": COMMENTS, "Final Score Points Earned": SCORES,
         "Final Score Points Possible": same(5), "Feedback on Peer Assessments": COMMENTS},
        "Response", "Final Score Points Earned"),
    "Open edX in Python's spelling": (
        {"Submission ID": IDS, "Response": [repr({"parts": [{"text": e}]}) for e in ESSAYS],
         "Final Score Points Earned": SCORES},
        "Response", "Final Score Points Earned"),
    "a Canvas quiz": (
        [("name", NAMES), ("id", IDS), ("attempt", same(1)), ("71: Your class", same("9B")),
         ("5.0", OTHER), (f"72: {ASKED}", ESSAYS), ("5.0", SCORES), ("n correct", same(1)),
         ("score", [a + b for a, b in zip(OTHER, SCORES, strict=True)])],
        f"72: {ASKED}", "5.0 (72)"),
}  # fmt: skip


@pytest.mark.parametrize("kind", LAYOUTS)
def test_each_layout_gives_the_clean_files_essays_and_names_its_columns(tmp_path, kind):
    columns, essay, score = LAYOUTS[kind]
    essays, said = read(write(tmp_path, columns))
    assert essays == CLEAN
    assert f"essay {essay!r}, score {score!r}" in said


@pytest.mark.parametrize("kind", LAYOUTS)
def test_the_names_that_were_told_can_be_given_back(tmp_path, kind):
    columns, essay, score = LAYOUTS[kind]
    path = write(tmp_path, columns)
    assert read(path, text=TEXT.named(essay), score=SCORE.named(score))[0] == CLEAN


@pytest.mark.parametrize("kind", list(LAYOUTS)[:14])
def test_the_order_of_a_plain_tables_columns_changes_nothing(tmp_path, kind):
    columns, rng = list(LAYOUTS[kind][0].items()), random.Random(kind)
    for _ in range(3):
        rng.shuffle(columns)
        assert read(write(tmp_path, columns))[0] == CLEAN


@pytest.mark.parametrize("students", [1, 19, 20, 35, 450])
def test_a_form_reads_alike_for_a_class_of_any_size(tmp_path, students):
    columns = {name: (cells * 99)[:students] for name, cells in LAYOUTS["Google Forms"][0].items()}
    assert read(write(tmp_path, columns))[0] == (CLEAN * 99)[:students]


@pytest.mark.parametrize("import_ids", [True, False])
def test_qualtrics_spells_out_its_columns_in_rows_that_are_no_students(tmp_path, import_ids):
    columns = {"StartDate": same("2026"), "ResponseId": IDS, "Q1": NAMES, "Q10": ESSAYS}
    rows = [["Start Date", "Response ID", "Your name", TASK, "Score"]]
    rows += [['{"ImportId":"x"}'] * 5] if import_ids else []
    path = write(tmp_path, columns | {"Score": SCORES}, under_header=rows)
    assert read(path)[0] == read(path, text=TEXT.named("Q10"))[0] == CLEAN


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"id": IDS, "Draft A": ESSAYS, "Draft B": ESSAYS[::-1], "score": SCORES}, "`text_column`"),
        ({"id": IDS, "Content": OTHER, "score": SCORES}, "holds numbers"),
        ({"id": IDS, "text": ESSAYS, "Score 1": SCORES, "Score 2": SCORES}, "'Score 1', 'Score 2'"),
        ({"id": IDS, "text": ESSAYS, "Grade": YEARS, "Score": same("B")}, "letter grades"),
        ({"id": IDS, "text": ESSAYS, "Grade": YEARS, "Final score": same("")}, "Add scores"),
        ({"id": IDS, "text": ESSAYS, "Words": OTHER}, "no score column"),
    ],
)
def test_what_the_contents_cannot_settle_is_asked(tmp_path, columns, message):
    with pytest.raises(InputError, match=message):
        read(write(tmp_path, columns))


@pytest.mark.parametrize("years", [YEARS, same(5), [3, 4, 5, 4] * (COUNT // 4)])
def test_a_school_year_alone_is_not_learned_without_a_warning(tmp_path, years):
    columns = {"id": IDS, "text": ESSAYS, "Grade": years, "R1": SCORES}
    columns = {name: cells[: len(years)] for name, cells in columns.items()}
    said = read(write(tmp_path, columns))[1]
    assert "may be the school year" in said and "such as 'R1'" in said


@pytest.mark.parametrize(
    "row",
    [
        ["Total", "", 61],
        ["", "Class average:", "3,1"],
        ["9B average", "-", "62%"],
        ["Mean", "", "=AVERAGE(C2:C21)"],
        ["Total (20 students)", 20, 61],
        ["Durchschnitt", "", 3.1],
        ["Average", "n/a", 3.1],
        ["Total", "Class average", 3.1],
        ["", "", 3.05],
    ],
)
def test_a_row_of_totals_is_no_essay(tmp_path, row):
    for place in ("below", "under_header"):
        essays, said = read(write(tmp_path, PLAIN, **{place: [row]}))
        assert essays == CLEAN
        assert "left out 1 row(s) of totals" in said


@pytest.mark.parametrize("row", [["Max", "", 1], ["Sum", ESSAYS[0], 1], ["s99", "Average", 1]])
def test_a_student_is_not_taken_for_totals(tmp_path, row):
    assert "totals" not in read(write(tmp_path, PLAIN, below=[row]))[1]
