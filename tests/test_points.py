"""Key points and the rubric's descriptions in feedback. The cases are model-written."""

import csv
from pathlib import Path

import pytest
from conftest import example, graded_examples

from aes_sdk import Scorer
from aes_sdk.core.feedback.points import match_points
from aes_sdk.core.feedback.sentences import sentences_in

with (Path(__file__).parent / "cases" / "key-points.csv").open(encoding="utf-8") as file:
    CASES = list(csv.DictReader(file))
POINTS = ["Teenagers need nine hours of sleep", "The cafeteria would serve breakfast"]
LEVELS = {1: "Takes no side", 3: "Takes a side", 5: "Convinces a doubter"}


def is_made(case):
    return match_points([case["point"]], sentences_in(case["answer"]), "")[0].is_made


def test_a_point_is_found_in_any_spelling_or_form_and_never_when_denied_or_reversed():
    cases = [case for case in CASES if case["how"] != "paraphrased"]
    assert [case for case in cases if is_made(case) != (case["made"] == "1")] == []


def test_most_paraphrases_are_found():
    found = [is_made(case) for case in CASES if case["how"] == "paraphrased"]
    assert sum(found) >= 0.7 * len(found)


def test_the_questions_own_words_make_no_point():
    question = "Why does ice float on the water of a lake?"
    answer = sentences_in("Ice floats on the water of a lake.")
    assert not match_points(["Ice floats as it is less dense than water"], answer, question)[
        0
    ].is_made


@pytest.fixture(scope="module")
def taught():
    scorer = Scorer("fast")
    scorer.add_prompt("points", **graded_examples(), answer=POINTS, descriptions=LEVELS)
    scorer.add_prompt("model", **graded_examples(), answer=". ".join(POINTS))
    return scorer


@pytest.mark.slow
def test_feedback_says_which_points_were_made_and_where(taught):
    feedback = taught.explain(example("amara"), "points")
    made, missed = feedback.points
    assert "nine hours of sleep" in feedback.text[made.span.start : made.span.end]
    assert (made.made, tuple(missed)) == (True, (POINTS[1], False, None))
    assert feedback.to_dict()["points"][0]["span"]["kind"] == "point"
    assert taught.explain(example("amara"), "model").points == ()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["amara", "chloe"])
def test_one_scale_has_its_descriptions_on_any_scale_that_is_asked_for(taught, name):
    feedback = taught.explain(example(name), "points")
    reached = max(level for level in LEVELS if level <= feedback.result.score)
    overall = feedback.criteria["overall"]
    assert (overall.description, overall.next_level) == (LEVELS[reached], LEVELS.get(reached + 2))
    assert taught.explain(example(name), "points", (0, 100)).criteria == feedback.criteria
    assert taught.explain(example(name), "model").criteria == {}
