"""Which scores become grades, and what kind of grade an assignment takes."""

import csv
import io
from pathlib import Path

import essays
import lms
import pytest
from conftest import FIXTURES, rows_of, run
from importers import MoodleAssignment, Participant
from lms import PARKS, TAUGHT, sound_essays, summary, write_zip

from aes_sdk import Scorer, read_essays
from aes_sdk.core.grading import parse_grading
from aes_sdk.formats.records import Record, quiet
from aes_sdk.lms.canvas.columns import CompletionColumn, PointsColumn, SchemeColumn, column_of
from aes_sdk.lms.points import level_points, points_reader

CASES = Path(__file__).parent / "cases" / "gradebooks"
SMALL, ZIP = PARKS[:2], CASES / "submissions.zip"
DISCLOSURE = "I want to kill myself."


def learn(book, scale, *options, status=0):
    source = "--score-column=Essay 1", "--submissions", ZIP, f"--scale={scale}"
    return run("prompt", "add", "p", CASES / book, *source, *SMALL, *options, status=status)


def learned(prompts_dir):
    stored = Scorer(FIXTURES / "bundle-v1", prompts_dir=prompts_dir)
    return [stored.score(essay.text, "p").score for essay in read_essays(ZIP)[:10]]


def upload(book, *options, status=0):
    target = "--format=canvas", "--gradebook", CASES / book, "--grade-flagged"
    return run("score", ZIP, "--prompt=p", *target, *SMALL, *options, status=status)


def cells(done):
    return [row[-1] for row in csv.reader(io.StringIO(done.stdout))][1:]


def test_an_uncalibrated_score_is_sent_only_on_request():
    command = "score", ZIP, *SMALL, "--format=canvas", "--gradebook", CASES / "ungraded.csv"
    assert cells(run(*command)) == []
    assert len(cells(run(*command, "--grade-flagged"))) == 13


@pytest.mark.slow
def test_no_machine_grade_is_sent_where_any_file_has_a_concern(tmp_path):
    lms.add_parks(tmp_path)
    one, two, three, *_ = sound_essays()
    files = {
        "a_1_11_a.txt": f"{one} {DISCLOSURE}",
        "b_2_12_a.txt": two,
        "b_2_13_b.txt": f"Name: B\n\n<p hidden>{DISCLOSURE}</p>",
        "c_3_14_a.txt": three,
    }
    options = "--format=canvas", "--overwrite-grades", "--grade-flagged"
    done = run("score", write_zip(tmp_path / "in.zip", files), *PARKS, *options)
    assert summary(done.stderr) == (1, {1, 2})
    assert all(f"{who}: has an essay with a concern" in done.stderr for who in ("1 a", "2 b"))


def test_a_concern_holds_back_a_whole_group(tmp_path):
    lms.add_parks(tmp_path)
    one, two, three, *_ = sound_essays()
    work = [("Red", f"{one} {DISCLOSURE}"), ("Red", two), ("Blue", three)]
    people = {n: Participant(f"S{n}", text=text, group=team) for n, (team, text) in enumerate(work)}
    (sheet := tmp_path / "w.csv").write_text(MoodleAssignment(people).export(), encoding="utf-8")
    done = run("score", sheet, *PARKS, "--format=moodle", "--grade-flagged")
    assert summary(done.stderr) == (1, {0, 1})


@pytest.mark.slow
def test_the_teachers_grade_goes_out_beside_a_concern_or_a_copy_but_no_comment(tmp_path):
    rows = [row | {"id": f"Participant {n}"} for n, row in enumerate(TAUGHT)]
    rows[3]["text"] += f" {DISCLOSURE}"
    run("prompt", "add", "unit", essays.write_csv(tmp_path / "a.csv", rows), "--scale=1:6", *SMALL)
    people = {n: Participant(f"S{n}", text=rows[n]["text"]) for n in (3, 4, 5)}
    people[40] = Participant("Copier", text=rows[4]["text"])
    assignment = MoodleAssignment(people, maximum=6)
    (sheet := tmp_path / "w.csv").write_text(assignment.export(), encoding="utf-8")
    assignment.take(run("score", sheet, *PARKS, "--format=moodle", "--feedback").stdout)
    assert [(person.grade, bool(person.feedback)) for person in people.values()] == [
        (4, False), (5, False), (6, True), (None, False),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("points", "grades", "kind"),
    [
        ("20.00", "4.00 20.00 EX", PointsColumn),
        ("20,00", "4,00 13,50", PointsColumn),
        ("20.00", "4.00 15 3.50", PointsColumn),  # One was typed in afterwards.
        ("20", "4 8 12 16 20", PointsColumn),  # Saved by a spreadsheet.
        ("20.00", "0.00 0.00 0.00 20.00", PointsColumn),  # Missing work, and one fine essay.
        ("20.00", "A- B N/A", PointsColumn),
        ("20.00", "0.33 5.00 5.00 5.00 5.00", PointsColumn),
        ("20.00", "3 EX", SchemeColumn),
        ("20.00", "17 9", PointsColumn),
        ("4,00", "2,7 4,0", SchemeColumn),
        ("100", "1 2 2.7 3 4", SchemeColumn),
        ("20.00", "1.00 2.33 3.00 3.67 4.00", SchemeColumn),
        ("5.00", "5.00 5.00 5.00", CompletionColumn),
        ("5", "0 5 5 N/A", CompletionColumn),
        ("5.00", "complete", CompletionColumn),
    ],
)
def test_a_columns_kind_is_told_from_its_cells(points, grades, kind):
    assert type(column_of("Essay (1)", points, dict(enumerate(grades.split())))) is kind


@pytest.mark.parametrize(
    ("book", "scale", "scores"),
    [
        ("numbered-scheme.csv", "1:7", [2, 2, 3, 3, 4, 5, 5, 6, 7, 7]),
        ("gpa-scale.csv", "0:4:0.1", [1, 1, 2, 2, 2.7, 3, 3.3, 3.7, 4, 4]),
        ("complete-incomplete.csv", "Incomplete,Complete", [1, 1, *[2] * 8]),
    ],
)
@pytest.mark.slow
def test_a_scheme_is_learned_and_written_by_its_names(prompts_dir, book, scale, scores):
    learn(book, scale)
    assert learned(prompts_dir) == scores
    names = [row["Essay 1 (4711)"] for row in rows_of((CASES / book).read_text())][1:11]
    written = cells(upload(book, "--overwrite-grades"))
    assert [float(cell) for cell in written[:10]] == list(map(float, names))
    assert set(written) <= {*names, "0", "20"}


@pytest.mark.slow
def test_points_never_go_into_a_scheme_or_come_out_of_one():
    learn("ten-graded.csv", "0:10")
    for book, reason in [
        ("numbered-scheme.csv", "GPA scale"),
        ("gpa-scale.csv", "GPA scale"),
        ("complete-incomplete.csv", "complete/incomplete"),
    ]:
        refused = upload(book, status=2)
        assert reason in refused.stderr and not refused.stdout
        assert reason in learn(book, "0:20", "--replace", status=2).stderr


@pytest.mark.parametrize("book", ["points-row-translated.csv", "points-row-no-break.csv"])
def test_an_edited_row_of_points_is_still_read(prompts_dir, book):
    learn(book, "0:100")
    assert learned(prompts_dir) == [20, 20, 40, 40, 60, 60, 80, 80, 100, 100]
    assert cells(upload(book, "--overwrite-grades"))[:10:2] == ["4", "8", "12", "16", "20"]


def test_without_its_points_an_assignment_is_refused(tmp_path):
    header, _, *students = (CASES / "ten-graded.csv").read_text().splitlines()
    (book := tmp_path / "book.csv").write_text("\n".join([header, *students, "Average,,,,12.00"]))
    assert "how many points" in learn(book, "0:100", status=2).stderr
    learn(book, "0:20")
    assert "how many points" in upload(book, status=2).stderr


@pytest.mark.parametrize(
    ("scale", "maximum", "points"),
    [
        ("F=50,C=75,A=95", 20, [10, 15, 19]),
        ("F=50,C=75,A=95", 90, [45, 67.5, 85.5]),
        ("F=50,C=75,A=95", 100, [50, 75, 95]),
        ("F=0,C=2,A=4", 20, [0, 10, 20]),
        ("F=8,C=14,A=19", 20, [8, 14, 19]),
        ("F=50,C=75,A=95", 7, [3.5, 5.25, 6.65]),
    ],
)
def test_levels_points_are_scaled_to_the_assignment_and_read_back(scale, maximum, points):
    grading = parse_grading(scale)
    assert [level_points(each, grading.scale, maximum) for each in grading.points] == points
    read = points_reader("Grade", maximum, grading, quiet)
    assert [grading.label(read(Record("", {"Grade": str(p)}))) for p in points] == list("FCA")


def test_letters_with_percentages_go_into_an_assignment_of_20_points(tmp_path):
    scale, worth = "F=50,D=65,C=75,B=85,A=95", {"A": 19, "B": 17, "C": 15, "D": 13, "F": 10}
    letters = dict(zip((essay.id for essay in read_essays(ZIP)), "ABCDF" * 2, strict=False))
    rows = [{"id": key, "score": letter} for key, letter in letters.items()]
    sheet = essays.write_csv(tmp_path / "letters.csv", rows)
    run("prompt", "add", "p", sheet, "--submissions", ZIP, "--scale", scale, *SMALL)
    done = upload("ungraded.csv")
    written = {row["ID"]: float(row["Essay 1 (4711)"]) for row in rows_of(done.stdout)}
    assert all(written[key] == worth[letter] for key, letter in letters.items())
    assert "scaled to 20 points: A is 19, B is 17, C is 15, D is 13, F is 10." in done.stderr


def test_a_moodle_scale_is_learned_from_its_column_and_filled_with_its_names():
    sheet, levels = CASES / "moodle-scale.csv", ["Not yet", "Developing", "Secure", "Strong"]
    run("prompt", "add", "p", sheet, *SMALL)
    fill = "score", sheet, "--prompt=p", *SMALL, "--format=moodle", "--grade-flagged"
    given = [row["Grade"] for row in rows_of(sheet.read_text())][:10]
    written = [row["Grade"] for row in rows_of(run(*fill, "--overwrite-grades").stdout)]
    assert written[:10] == given and len(written) == 13 and set(written) == set(levels)
    assert "graded by the scale" in run(*fill, "--scale=F,D,C,B,A", status=2).stderr


@pytest.mark.parametrize(("maximum", "factor"), [(30, 5), (100, 1)])
def test_a_worksheets_points_are_learned_on_the_prompts_scale(tmp_path, maximum, factor):
    people = {
        n: Participant(f"S{n}", text=row["text"], grade=row["score"] * factor)
        for n, row in enumerate(TAUGHT)
    }
    (sheet := tmp_path / "w.csv").write_text(MoodleAssignment(people, maximum).export(), "utf-8")
    run("prompt", "add", "unit", sheet, "--scale=1:6", *SMALL)
    scored = rows_of(run("score", sheet, *PARKS).stdout)
    assert [float(row["score"]) for row in scored] == [row["score"] for row in TAUGHT]


@pytest.fixture
def by_criteria(tmp_path):
    """Uploads the teacher's own marks on two criteria, which add up to 18 points."""
    (rubric := tmp_path / "rubric.csv").write_text(
        'criterion,scale,weight\nIdeas,1:6,2\nStyle,"Weak=2,Good=6",1\n'
    )
    rows = [
        {"id": n, "text": row["text"], "Ideas": row["score"], "Style": ["Weak", "Good"][n % 2]}
        for n, row in enumerate(TAUGHT, 1)
    ]
    run(
        "prompt",
        "add",
        "unit",
        essays.write_csv(tmp_path / "a.csv", rows),
        "--rubric",
        rubric,
        *SMALL,
    )
    source = write_zip(tmp_path / "in.zip", {f"s_{n}_9_a.txt": rows[n - 1]["text"] for n in (1, 2)})

    def upload_rubric(*options, points="18.00", assessments=None, status=0):
        if points:
            (book := tmp_path / "book.csv").write_text(
                f"Student,ID,Section,Essay (5)\nPoints Possible,,,{points}\nAda,1,,\nBen,2,,\n"
            )
            options += ("--gradebook", book)
        if assessments:
            (exported := tmp_path / "assessments.csv").write_text(assessments)
            options += ("--assessments", exported)
        return run("score", source, *PARKS, "--format=canvas-rubric", *options, status=status)

    return upload_rubric


def test_a_rubric_upload_is_checked_and_shows_what_it_will_change(by_criteria):
    done = by_criteria()
    assert done.stdout.splitlines()[1:] == ["1,Ada,,2,,Good,6,", "2,Ben,,4,,Weak,2,"]
    assert "1 Ada: no grade -> 8 (Ideas 1, Style Good)" in done.stderr
    assert "add up to 18 points" in by_criteria(points="20.00", status=2).stderr
    assert "--overwrite-grades" in by_criteria(points=None, status=2).stderr


def test_canvass_assessments_name_the_criteria_and_are_kept(by_criteria):
    header = "Student Id,Student Name,ideas - Points,ideas - Comments,Style - Points\n"
    done = by_criteria(assessments=f"{header}1,Ada,,Well argued,\n2,Ben,,,\n")
    (row,) = rows_of(done.stdout)
    assert (row["Student Id"], row["ideas - Points"]) == ("2", "4")
    assert "Ada: already graded (an assessment)" in done.stderr
    misnamed = by_criteria(assessments=f"{header.replace('Style', 'Voice')}2,Ben,,,\n", status=2)
    assert "'Voice'" in misnamed.stderr and "'Style'" in misnamed.stderr
