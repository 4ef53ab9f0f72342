"""The workbook's sheet for a teacher, and reading back what was changed on either sheet."""

import csv

import essays
import lms
import openpyxl
import pytest
from conftest import rows_of, run
from lms import PARKS, TAUGHT

pytestmark = pytest.mark.slow
SMALL = PARKS[:2]


@pytest.fixture
def book(tmp_path):
    """Of four essays on a prompt with two criteria. Its `add` saves it, and adds its grades."""
    rubric = [
        {"criterion": "Ideas", "scale": "1:6"},
        {"criterion": "Grade", "scale": "Low=1,High=2"},
    ]
    graded = [
        {"text": row["text"], "Ideas": row["score"], "Grade": ["Low", "High"][row["score"] > 3]}
        for row in TAUGHT
    ]
    rows = [{"id": f"0{n}", "name": f"=P{n}", "text": lms.FRESH[n]} for n in range(3)]
    source = essays.write_csv(tmp_path / "in.csv", [*rows, {"id": "9", "name": "Z", "text": ""}])
    options = "--rubric", essays.write_csv(tmp_path / "rubric.csv", rubric), "--ungraded", source
    run("prompt", "add", "p", essays.write_csv(tmp_path / "graded.csv", graded), *options, *SMALL)
    score, path = ("score", source, "--prompt=p", *SMALL), tmp_path / "out.xlsx"
    run(*score, "--feedback", "-o", path)
    book = openpyxl.load_workbook(path)

    def add(status=0):
        book.save(path)
        return run("prompt", "add-grades", "p", path, *SMALL, status=status).stderr

    book.add, book.rescored = add, lambda: rows_of(run(*score).stdout)
    return book


def test_it_opens_on_the_teachers_sheet_and_takes_changes_from_both(book, tmp_path):
    sheet, scores = book.active, book["Scores"]
    header, first, *_, blank = sheet.values
    assert book.sheetnames == ["Scores", "Grades"] and sheet.title == "Grades"
    assert header[:6] == (
        "Student",
        "Grade",
        "Ideas",
        "Grade (criterion)",
        "Comment",
        "What to check",
    )
    all_columns = dict(zip(*list(scores.values)[:2], strict=True))
    assert first[1:5] == tuple(
        map(all_columns.get, ["score", "Ideas_score", "Grade_label", "comment"])
    )
    assert (first[0], sheet["A2"].data_type) == ("=P0", "s") and blank[1] is None and blank[5]
    assert "No score was changed" in book.add(status=2)

    with (saved := tmp_path / "sheet.csv").open("w", newline="") as file:
        csv.writer(file).writerows(sheet.values)
    assert "whole workbook" in run("prompt", "add-grades", "p", saved, *SMALL, status=2).stderr

    ideas = list(all_columns).index("Ideas_score") + 1
    sheet["D2"] = level = "Low" if first[3] == "High" else "High"
    scores.cell(3, ideas).value = mark = scores.cell(3, ideas).value % 6 + 1
    sheet["C3"] = mark % 6 + 1
    assert "Make them agree" in book.add(status=2)
    sheet["C3"] = mark
    sheet.move_range("A2:I2", rows=5)  # As sorting would.
    book.add()
    one, two, *_ = book.rescored()
    assert (one["Grade_label"], two["Ideas_score"]) == (level, str(mark))
