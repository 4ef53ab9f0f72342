"""Grades on the command line: apart from their essays, edited, from Canvas, and in a workbook."""

import json

import essays
import openpyxl
import pytest
from conftest import FIXTURES, rows_of, run
from documents import zipped

from aes_sdk import Scorer

pytestmark = pytest.mark.slow
SMALL = FIXTURES / "bundle-v1"
ROWS = [row | {"id": str(100 + n)} for n, row in enumerate(essays.graded("space", 28, seed=1))]
SCALE = ["--scale", "0:3:0.5"]


def aes(*arguments, status=0):
    return run(*arguments, "--model", SMALL, status=status)


def report_of(*arguments):
    return json.loads(aes("prompt", *arguments, "--json").stdout)


@pytest.fixture
def download(tmp_path):
    files = {f"student_{row['id']}_9_essay.txt": row["text"] for row in ROWS}
    (path := tmp_path / "submissions.zip").write_bytes(zipped(files))
    return path


@pytest.fixture
def sheet(tmp_path):
    def write(rows, *names):
        return essays.write_csv(
            tmp_path / "sheet.csv", [{n: row[n] for n in names} for row in rows]
        )

    return write


@pytest.fixture
def own_scores(prompts_dir):
    def scores():
        results = Scorer(SMALL, prompts_dir=prompts_dir).score_batch([r["text"] for r in ROWS], "p")
        return {row["id"]: r.score for row, r in zip(ROWS, results, strict=True) if r.graded}

    return scores


def scores_of(rows):
    return {row["id"]: row["score"] for row in rows}


def test_a_sheet_of_ids_finds_its_essays(download, sheet, own_scores):
    grades = sheet([*ROWS[:14], {"id": "999", "score": 1}], "id", "score")
    assert "add --submissions" in aes("prompt", "add", "p", grades, *SCALE, status=2).stderr
    said = aes("prompt", "add", "p", grades, *SCALE, "--submissions", download).stderr
    assert "no essay" in said and "(id 999)" in said
    assert own_scores() == scores_of(ROWS[:14])


def test_a_file_is_found_without_its_ending(tmp_path, sheet, own_scores):
    (folder := tmp_path / "class").mkdir()
    for row in ROWS:
        (folder / f"Kid{row['id']}.txt").write_text(row["text"])
    grades = sheet([row | {"id": f"kid{row['id']}"} for row in ROWS[:14]], "id", "score")
    assert report_of("add", "p", grades, *SCALE, "--submissions", folder)["ids"][0] == "Kid100.txt"
    assert own_scores() == scores_of(ROWS[:14])


def test_from_no_grades_to_a_student_who_leaves(download, sheet, own_scores):
    first = report_of("add", "p", "--ungraded", download, *SCALE, "--typical=1.5:0.7", "--words=9:")
    assert (first["ungraded"], first["typical"], first["words"]) == (28, [1.5, 0.7], [9, None])
    assert "curve" in first["summary"]
    assert report_of("add-grades", "p", sheet(ROWS[:14], "id", "score"))["ungraded"] == 14
    aes("prompt", "remove-grades", "p", "100", "101")
    assert aes("prompt", "find-student", "120").stdout.split()[2:] == ["p", "ungraded"]
    aes("prompt", "remove-student", "102")
    assert own_scores() == scores_of(ROWS[3:14])
    assert "nothing was removed" in aes("prompt", "remove-student", "102", status=2).stderr


def test_a_rows_number_replaces_no_other_files_row(sheet, own_scores):
    aes("prompt", "add", "p", sheet(ROWS[:14], "text", "score"), *SCALE)
    aes("prompt", "add-grades", "p", sheet(ROWS[14:], "text", "score"))
    assert own_scores() == scores_of(ROWS)


@pytest.mark.parametrize("name", ["scores.csv", "scores.xlsx"])
def test_of_our_own_output_only_the_changes_are_learned(
    tmp_path, download, sheet, own_scores, name
):
    aes("prompt", "add", "p", sheet(ROWS[:14], "id", "score"), *SCALE, "--ungraded", download)
    aes("score", download, "--prompt", "p", "-o", output := tmp_path / name)
    if output.suffix == ".csv":
        rows = rows_of(output.read_text())
        rows[20]["score"], rows[21]["graded"], confirmed = "0.5", "TRUE", float(rows[21]["score"])
        essays.write_csv(output, rows)
    else:
        cells = (book := openpyxl.load_workbook(output))["Scores"]
        column = {cell.value: cell.column for cell in cells[1]}
        cells.cell(22, column["score"], 0.5), cells.cell(23, column["graded"], True)
        confirmed = cells.cell(23, column["score"]).value
        book.save(output)
    assert report_of("add-grades", "p", output)["corrections"] == 2
    assert report_of("add-grades", "p", output, "--score-column=score")["corrections"] == 2
    assert own_scores() == scores_of(ROWS[:14]) | {"120": 0.5, "121": confirmed}
    assert report_of("add-grades", "p", output, "--all-rows")["essays"] == 28


@pytest.mark.parametrize("scale", ["0:1.5:0.5", "Low=0,Fair=1.5,High=2.5"])
def test_our_output_on_another_scale_changes_no_grade(tmp_path, download, sheet, own_scores, scale):
    aes("prompt", "add", "p", sheet(ROWS[:14], "id", "score"), *SCALE, "--ungraded", download)
    aes("score", download, "--prompt", "p", "--scale", scale, "-o", output := tmp_path / "out.csv")
    assert "another scale" in aes("prompt", "add-grades", "p", output, status=2).stderr
    assert own_scores() == scores_of(ROWS[:14])


def test_one_changed_criterion_is_the_only_one_learned(tmp_path, download, sheet, prompts_dir):
    rows = [row | {"a": row["score"], "b": "ok" if row["score"] > 1 else "poor"} for row in ROWS]
    (rubric := tmp_path / "rubric.csv").write_text('criterion,scale\na,0:3:0.5\nb,"poor,ok"')
    grades = sheet(rows[:14], "id", "a", "b")
    aes("prompt", "add", "p", grades, "--rubric", rubric, "--ungraded", download)
    scored = rows_of(aes("score", download, "--prompt", "p").stdout)
    scored[20]["score"] = "1"
    edited = essays.write_csv(tmp_path / "edited.csv", scored)
    assert "not the sum" in aes("prompt", "add-grades", "p", edited, status=2).stderr
    scored[20]["b_label"] = "Poor"
    aes("prompt", "add-grades", "p", essays.write_csv(edited, scored))
    a, b = Scorer(SMALL, prompts_dir=prompts_dir).score(ROWS[20]["text"], "p").criteria.values()
    assert (a.graded, b.graded, b.label) == (False, True, "poor")


def test_a_gradebooks_points_become_the_same_share_of_the_scale(tmp_path, download, own_scores):
    cells = [f"{row['score'] / 3 * 20:.2f}" for row in ROWS[:14]] + ["EX", ""]
    lines = ["Student,ID,Section,Quiz (6),Space essay (7),Final Score", "  Points Possible,,,5,20,"]
    lines += [f'"Kid, A",{100 + n},9B,3,{cell},80' for n, cell in enumerate(cells)]
    (book := tmp_path / "book.csv").write_text("\n".join(lines))
    add = ["prompt", "add", "p", book, "--submissions", download]
    assert "with --score-column" in aes(*add, *SCALE, status=2).stderr
    assert "--scale 0:20" in aes(*add, "--score-column", "Space essay", status=2).stderr
    assert "marked 'EX'" in aes(*add, *SCALE, "--score-column", "space essay").stderr
    assert own_scores() == scores_of(ROWS[:14])


@pytest.mark.parametrize(
    ("names", "option"),
    [(("Score 1", "Score 2"), "--score-column"), (("Ann", "Bo"), "--second-score-column")],
)
def test_two_raters_columns_are_given_together(sheet, names, option):
    rows = [
        row | dict(zip(names, (row["score"], 1 + row["score"] // 2), strict=True)) for row in ROWS
    ]
    grades = sheet(rows, "text", *names)
    report = report_of("add", "p", grades, *SCALE, "--score-column", names[0], option, names[1])
    assert report["criteria"] == [] and 0.4 < report["rater_qwk"] < 0.9


def test_the_workbook_holds_each_essay_as_text_and_is_read_back(tmp_path, sheet, own_scores):
    rows = [row | {"id": f"={row['id']}"} for row in ROWS]
    picks = tmp_path / "to-grade.xlsx"
    aes("prompt", "suggest", sheet(rows, "id", "text"), "-n", 9, "-o", picks, "--scale", "poor,ok")
    cells = (book := openpyxl.load_workbook(picks)).active
    assert cells.data_validations.dataValidation[0].formula1 == '"ok,poor"'
    texts, given = {row["id"]: row["text"] for row in rows}, {}
    for key, text, mark in (row for row in cells.iter_rows(min_row=2) if row[0].value):
        assert (key.data_type, text.value) == ("s", texts[key.value])
        given[key.value[1:]] = 1 + (ROWS[int(key.value[1:]) - 100]["score"] > 1)
        mark.value = ["poor", "ok"][given[key.value[1:]] - 1]
    book.save(picks)
    aes("prompt", "add", "p", picks, "--scale", "poor,ok")
    assert own_scores() == given and len(given) == 9
    more = rows_of(aes("prompt", "suggest", sheet(ROWS, "id", "text"), "--prompt", "p").stdout)
    assert {row["id"] for row in more} == scores_of(ROWS).keys() - given.keys()


def test_the_inputs_other_columns_are_kept_and_stay_text(tmp_path, sheet):
    rows = [row | {"class": "007", "=note": "=1+1", "change": -2} for row in ROWS[:2]]
    source = sheet(rows, "id", "class", "text", "score", "=note", "change")
    plain, kept = (
        rows_of(aes("score", source, *options).stdout)[0] for options in ([], ["--keep-columns"])
    )
    more = {"class": "007", "input_score": "0.0", "'=note": "'=1+1", "change": "-2"}
    assert (kept, list(kept)) == (plain | more, [*plain, *more])
    aes("score", source, "--keep-columns", "-o", tmp_path / "out.xlsx")
    last = openpyxl.load_workbook(tmp_path / "out.xlsx")["Scores"][2][-4:]
    assert [(cell.value, cell.data_type) for cell in last[::2]] == [("007", "s"), ("=1+1", "s")]
    line = aes("score", source, "--keep-columns", "--format=jsonl").stdout.splitlines()[0]
    assert json.loads(line)["=note"] == "=1+1"


def test_the_class_report_leads_with_agreement_and_opens_each_essay(tmp_path, sheet):
    aes("prompt", "add", "p", sheet(ROWS[:14], "id", "text", "score"), *SCALE)
    rows = [*ROWS, {"id": "x", "text": ROWS[20]["text"] + " It ends in <b & so on."}]
    page = aes("score", sheet(rows, "id", "text"), "--prompt", "p", "--format=html").stdout
    assert page.index("How well it agrees with you") < page.index('id="summary"')
    assert report_of("show", "p")["summary"] in page
    assert page.count("<details>") == 29 and "ends in &lt;b &amp; so on." in page
    assert page.count('<a href="#essay-') >= 2


def test_edits_are_not_given_to_another_class_with_the_same_ids(tmp_path, sheet):
    aes("prompt", "add", "p", sheet(ROWS[:14], "id", "text", "score"), *SCALE)
    others = [row | {"id": str(100 + n)} for n, row in enumerate(ROWS[17:])]
    scored = rows_of(aes("score", sheet(others, "id", "text"), "--prompt", "p").stdout)
    scored[0]["score"] = "3"
    edited = essays.write_csv(tmp_path / "edited.csv", scored)
    assert "Give --submissions" in aes("prompt", "add-grades", "p", edited, status=2).stderr
