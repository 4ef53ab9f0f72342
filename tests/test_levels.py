"""Scales of named levels, their points, and percentages."""

import json
import random

import essays
import pytest
from conftest import rows_of, run
from test_prompts import SMALL, small_scorer

import aes_sdk
from aes_sdk import InputError, PromptWarning
from aes_sdk.core.grading import as_grading, parse_grading

LETTERS = ["F", "D", "C", "B", "A"]
POINTS = dict(zip(LETTERS, (50, 65, 75, 85, 95), strict=True))
ROWS = essays.graded("space", 28, seed=1)
PLACES = [min(round(row["score"] * 4 / 3), 4) for row in ROWS]
TEXTS = [row["text"] for row in ROWS]
FRESH = [row["text"] for row in essays.graded("space", 14, seed=5)]


def taught(scale, scores):
    scorer = small_scorer()
    scorer.add_prompt("p", scale=scale, essays=TEXTS, scores=scores)
    return scorer


def table(tmp_path, marks):
    rows = [{"id": 100 + i, "text": TEXTS[i], "grade": mark} for i, mark in enumerate(marks)]
    return essays.write_csv(tmp_path / "graded.csv", rows)


def test_levels_score_as_their_places_do_and_points_change_no_level():
    numbers = taught((1, 5), [place + 1 for place in PLACES]).score_batch(FRESH, "p")
    marks = [f" {LETTERS[place].lower()} " for place in PLACES]
    plain, worth = (taught(scale, marks).score_batch(FRESH, "p") for scale in (LETTERS, POINTS))
    assert len({result.label for result in plain}) >= 4
    for number, level, with_points in zip(numbers, plain, worth, strict=True):
        assert (level.score, level.raw, level.points) == (number.score, number.raw, None)
        assert level.label == with_points.label == LETTERS[int(number.score) - 1]
        assert with_points.score == with_points.points == POINTS[level.label]
        assert with_points.confidence == number.confidence
    assert numbers[0].label is None


@pytest.mark.parametrize(
    ("typed", "levels"),
    [
        ("A,B,C,D,F", LETTERS),
        ("c2, c1, b2", ["b2", "c1", "c2"]),
        ("Not yet,Nearly,There", ["Not yet", "Nearly", "There"]),
        ("A=4,B=3,F=0", ["F", "B", "A"]),
    ],
)
def test_levels_stand_from_the_lowest(typed, levels):
    grading = parse_grading(typed)
    assert list(grading.levels) == levels
    assert (
        parse_grading(str(grading)) == as_grading(json.loads(json.dumps(grading.plain))) == grading
    )


@pytest.mark.parametrize("mark", ["b-", "B −", " B–"])
def test_a_level_is_found_however_its_minus_is_typed(mark):
    assert parse_grading("C,B-,B").read(mark, "Here") == 2


@pytest.mark.parametrize("typed", ["A,a,B", "A,,B", "F=50,D", "F=50,D=50", "F=1,D=9,C=5", "1,6"])
def test_a_scale_that_is_unclear_is_refused(typed):
    with pytest.raises(InputError):
        parse_grading(typed)


@pytest.mark.parametrize("mark", ["B+", 4, "Bee"])
def test_a_mark_that_is_no_level_is_refused(mark):
    with pytest.raises(InputError, match=r"Essay 1.*not one of the levels F, D, C, B, A"):
        taught(LETTERS, [mark] + ["B"] * 27)


def test_any_points_round_to_their_own_level():
    rng = random.Random(0)
    for _ in range(200):
        values = sorted(quarters / 4 for quarters in rng.sample(range(400), rng.randint(2, 13)))
        grading = as_grading({f"level {i}": value for i, value in enumerate(values)})
        for name, value in zip(grading.levels, values, strict=True):
            assert grading.label(grading.from_unit(grading.to_unit(value))) == name
        assert grading.nearest(grading.from_unit(rng.uniform(-0.2, 1.2))) in values


def test_words_that_are_listed_best_first_are_not_uploaded_upside_down():
    words = ["Superb", "Good", "Fair", "Weak", "Poor"]
    with pytest.warns(PromptWarning, match="upside down"):
        scorer = taught(words, [words[4 - place] for place in PLACES])
    assert scorer.score(FRESH[0], "p").needs_review


def test_a_percentage_is_that_share_of_the_maximum():
    assert [as_grading(s).read("90%", "Here") for s in ((0, 100), (0, 20))] == [90, 18]


def test_percentages_need_no_scale(tmp_path):
    graded = table(tmp_path, [f"{40 + 15 * place}%" for place in PLACES])
    report = json.loads(run("prompt", "add", "p", graded, "--model", SMALL, "--json").stdout)
    assert (report["scale"], report["essays"]) == ([0, 100, 1], 28)


@pytest.mark.parametrize(
    ("marks", "scale"),
    [
        (LETTERS, "F,D,C,B,A"),
        (["a1", "a2", "b1", "b2", "b2"], "A1,A2,B1,B2,C1,C2"),
        (["F", "C-", "C+", "B", "A"], "F,D-,D,D+,C-,C,C+,B-,B,B+,A-,A,A+"),
        (["1/6", "2/6", "3/6", "4/6", "5/6"], "1:6"),
    ],
)
def test_without_a_scale_the_message_shows_one_that_works(tmp_path, marks, scale):
    add = ["prompt", "add", "p", table(tmp_path, [marks[p] for p in PLACES]), "--model", SMALL]
    assert run(*add, status=2).stderr.rstrip().endswith(f"--scale {scale}")
    run(*add, "--scale", scale)


def test_a_letter_that_the_scale_lacks_stops_the_run_and_a_code_does_not(tmp_path):
    marks = [LETTERS[place] for place in PLACES]
    options = ["--scale", "F,D,C,B,A", "--model", SMALL]
    failed = run("prompt", "add", "p", table(tmp_path, ["B+", *marks[1:]]), *options, status=2)
    assert "line 2: 'B+' is not one of the levels" in failed.stderr
    done = run("prompt", "add", "p", table(tmp_path, ["absent", *marks[1:]]), *options)
    assert "marked 'absent' in place of a score (id 100)" in done.stderr


def test_a_level_uploads_as_its_points_or_else_by_name(tmp_path):
    graded = table(tmp_path, [LETTERS[place] for place in PLACES])
    run("prompt", "add", "p", graded, "--scale", "F,D,C,B,A", "--model", SMALL)
    upload = ["score", graded, "--prompt", "p", "--model", SMALL, "--format", "canvas"]
    upload.append("--overwrite-grades")
    by_name, by_points = run(*upload), run(*upload, "--scale", "F=50,D=65,C=75,B=85,A=95")
    assert "have no points" in by_name.stderr
    names, points = ([r["Essay score"] for r in rows_of(o.stdout)] for o in (by_name, by_points))
    assert names == [LETTERS[place] for place in PLACES]
    assert points == [str(POINTS[name]) for name in names]


def test_an_lti_score_has_the_levels_points():
    result = taught(POINTS, [LETTERS[place] for place in PLACES]).score(TEXTS[0], "p")
    payload = result.to_lti_score("7", maximum=100)
    assert (payload["scoreGiven"], payload["scoreMaximum"]) == (POINTS[LETTERS[PLACES[0]]], 100)


@pytest.mark.parametrize("scale", [LETTERS, POINTS])
def test_agreement_on_levels_is_that_on_their_places(tmp_path, scale):
    system = [max(place - i % 2, 0) for i, place in enumerate(PLACES)]
    expected = aes_sdk.evaluate(PLACES, system, (0, 4)).overall.qwk
    human, predicted = ([LETTERS[place] for place in side] for side in (PLACES, system))
    assert aes_sdk.evaluate(human, predicted, scale).overall.qwk == pytest.approx(expected)
    rows = [{"score": a, "ours": b} for a, b in zip(human, predicted, strict=True)]
    saved = essays.write_csv(tmp_path / "saved.csv", rows)
    said = run("evaluate", saved, "--predicted-column=ours", "--scale", as_grading(scale), "--json")
    assert json.loads(said.stdout)["overall"]["qwk"] == pytest.approx(expected)
