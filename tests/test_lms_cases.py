"""Downloads that once put a wrong grade on a student, with the default model."""

from pathlib import Path

import pytest
from conftest import rows_of, run

CASES = Path(__file__).parent / "cases"
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def score(tmp_path_factory):
    store = ["--prompts-dir", tmp_path_factory.mktemp("prompts")]
    task = ["--scale=1:5:0.5", "--assignment", CASES / "lms" / "task.txt"]
    run("prompt", "add", "lot", CASES / "copies" / "graded.csv", *task, *store)
    return lambda name, *options: run(
        "score", CASES / "lms" / name, "--prompt=lot", *store, *options
    )


@pytest.mark.parametrize("given", ["worksheet.csv", "submissions.zip"])
@pytest.mark.parametrize(
    ("case", "grades"), [("groups", ["18", "18", "6", "6"]), ("drafts", ["", "", "18"])]
)
def test_moodle(score, case, grades, given):
    filled = score(f"moodle-{case}/{given}", "--format=moodle").stdout
    assert [row["Grade"] for row in rows_of(filled)] == grades


def canvas(score, gradebook, *options):
    book = CASES / "lms" / "canvas" / gradebook
    return score("canvas/submissions.zip", "--format=canvas", "--gradebook", book, *options)


@pytest.fixture(scope="module")
def points(score):
    """The two students' scores, out of 20."""
    rows = rows_of(score("canvas/submissions.zip").stdout)
    first, second = (f"{4 * float(row['score']):g}" for row in rows)
    assert first != second
    return [first, second]


def test_canvas_with_split_names(score, points):
    rows = canvas(score, "split-names.csv").stdout.splitlines()
    assert rows[1:] == [f'"A, Student",101,S,{points[0]}', f'"B, Student",102,S,{points[1]}']


def test_canvass_special_cells(score, points):
    done = canvas(score, "special-cells.csv", "--assignment=Essay 1", "--overwrite-grades")
    assert rows_of(done.stdout) == []
    assert "A, Student: has N/A" in done.stderr and "B, Student: is excused" in done.stderr
    done = canvas(score, "special-cells.csv", "--assignment=Essay Final Grade")
    assert [row["Essay final grade (4712)"] for row in rows_of(done.stdout)] == points


def test_schoology(score):
    rows = rows_of(score("schoology.zip").stdout)
    assert [(row["id"], row["student"], row["flags"]) for row in rows] == [
        ("s1003", "Castellan, Wren", ""), *[("s1001", "Okafor, Nia", "several_files")] * 2,
    ]  # fmt: skip
