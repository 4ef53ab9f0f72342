"""Our gradebook imports against a model of Canvas's importer."""

import random
from copy import deepcopy

import lms
import pytest
from conftest import rows_of, run
from importers import Assignment, CanvasCourse
from lms import FRESH, PARKS, TAUGHT, parks_results, sound_essays, summary, write_zip

NAMES = [
    ("Lovelace", "Ada"), ("Ñúñez", "Ben"), ("=Sum", "A1"), ('O"Neil', "Jo; Jr"),
    ("Points Possible", "Max"), ("王", "芳"), ("Cher", ""), ("Lovelace", "Ada"),
]  # fmt: skip
TITLES = ["Essay 1", "Essay Final Grade", "=Essay (2)", "Current Points, Override Status", "ID"]


@pytest.fixture(autouse=True)
def parks(tmp_path):
    lms.add_parks(tmp_path)


def score(tmp_path, course, texts, *options, status=0, **layout):
    (tmp_path / "book.csv").write_text(course.export(**layout), encoding="utf-8", newline="")
    files = {f"student_{user}_9{user}_essay.txt": text for user, text in texts.items()}
    source = write_zip(tmp_path / "in.zip", files)
    return run(
        "score", source, *PARKS, "--gradebook", tmp_path / "book.csv", *options, status=status
    )


@pytest.mark.parametrize("seed", lms.seeds(25))
def test_an_import_changes_only_the_grades_that_it_lists(tmp_path, seed):
    rng = random.Random(seed)
    users, points = range(101, 131), rng.choice([6, 7.5, 20, 100, 1000])
    essay = Assignment(rng.choice(TITLES), points, not_assigned=set(rng.sample(users, 3)))
    for user in set(rng.sample(users, 10)) - essay.not_assigned:
        essay.grades[user] = rng.choice(["EX", 0.0, 1 / 3, 5.0])
    course = CanvasCourse(
        {user: rng.choice(NAMES) for user in users},
        {7: Assignment("Quiz", 10, dict.fromkeys(users, 4.0)), 55: essay},
    )
    pool = [*FRESH, "", "Too short.", *(row["text"] for row in TAUGHT)]
    texts = dict(zip([*rng.sample(users, 26), 999], rng.sample(pool, 27), strict=True))
    overwrite, flagged, split, european = (rng.random() < 0.5 for _ in range(4))
    options = ["--format=canvas", "--assignment", rng.choice(["55", essay.title])]
    options += ["--overwrite-grades"] if overwrite else []
    options += ["--grade-flagged"] if flagged else []
    done = score(tmp_path, course, texts, *options, split_names=split, european=european)

    expected, graded = deepcopy(course), set()
    for user in set(texts) & set(users) - essay.not_assigned:
        result, entered = parks_results()[texts[user]], essay.grades.get(user)
        is_free = entered is None or (overwrite and entered != "EX")
        if is_free and result.score is not None and (flagged or not result.needs_review):
            expected.assignments[55].grades[user] = round(result.score / 6 * points, 2)
            graded.add(user)
    course.take(done.stdout)
    assert course == expected
    assert graded and summary(done.stderr) == (len(graded), set(texts) - graded)


@pytest.fixture
def course():
    essay = Assignment("Essay", 12, {2: "EX"}, not_assigned={3})
    names = [("Lovelace", "Ada"), ("Bo", "Ben"), ("Cy", "Chloe"), ("Do", "Dev"), ("Ei", "Eli")]
    return CanvasCourse(dict(enumerate(names, 1)), {55: essay})


@pytest.mark.parametrize("split_names", [False, True])
def test_each_student_who_is_left_is_told_by_name_and_cause(tmp_path, course, split_names):
    texts = dict(zip((1, 2, 3), sound_essays(), strict=False)) | {4: "Too short."}
    options = "--format=canvas", "--overwrite-grades"
    done = score(tmp_path, course, texts, *options, split_names=split_names)
    assert [row["Student"] for row in rows_of(done.stdout)] == ["Lovelace, Ada"]
    for told in (
        "2 Bo, Ben: is excused (EX)",
        "3 Cy, Chloe: has N/A",
        "4 Do, Dev: needs review: too_short",
        "neither a grade nor an essay here: 'Ei, Eli'",
    ):
        assert told in done.stderr


@pytest.mark.parametrize("format_name", ["csv", "jsonl", "table", "html"])
def test_a_gradebook_names_the_students_in_every_format(tmp_path, course, format_name):
    shown = score(tmp_path, course, {1: FRESH[3], 9: FRESH[4]}, "--format", format_name).stdout
    assert "Lovelace, Ada" in shown and "Bo, Ben" not in shown


def test_a_title_that_canvas_would_drop_is_told(tmp_path, course):
    course.assignments[55].title = "Essay Final Grade"
    done = score(tmp_path, course, {1: sound_essays()[0]}, "--format=canvas")
    assert done.stdout.startswith("Student,ID,Section,Essay final grade (55)\n")
    assert "drops a column with 'Final Grade'" in done.stderr


@pytest.mark.parametrize("title", ["Essay Final Grade", "Unposted Current Score", "ID", "Student"])
def test_a_new_assignment_cannot_have_one_of_canvass_own_titles(tmp_path, title):
    source = write_zip(tmp_path / "in.zip", {"ada_1_9_a.txt": FRESH[0]})
    refused = run("score", source, *PARKS, "--format=canvas", "--assignment", title, status=2)
    assert "another title" in refused.stderr


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Name,Mark\nAda,4\n", "not a Canvas gradebook"),
        ("Student,ID,Section,Essay (55)\nAda,1\n", "lacks cells"),
        ("Student,ID,Section,Final Score (2026)\nAda,1,9B,\n", "It has: none"),
    ],
)
def test_an_unusable_gradebook_is_named(tmp_path, content, message):
    (tmp_path / "book.csv").write_text(content)
    source = write_zip(tmp_path / "in.zip", {"ada_1_9_a.txt": FRESH[0]})
    options = "--format=canvas", "--gradebook", tmp_path / "book.csv"
    assert message in run("score", source, *PARKS, *options, status=2).stderr
