"""`Scorer.explain`: spans in the student's own text, factors that add up, and a fit comment."""

import dataclasses
import json
import pickle
import random
import re
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest
from conftest import FIXTURES, example, graded_examples

from aes_sdk import Flag, InputError, Scorer
from aes_sdk.core.feedback.amend import with_decision
from aes_sdk.core.model.parts import PARTS

CLASS = ("amara", "ben", "chloe", "dev", "eli")
HEADING = "Ben Okafor\r\nMs. Rivera\r\nEnglish 9\r\n4 March 2026\r\n\r\n"
STORY = (
    "Last winter my grandmother took me to the frozen lake behind her farm. We walked across the "
    "field before sunrise, and I carried the lantern. The ice was black and it groaned under our "
    'boots. "Listen to it," she said, and she knelt down and put her ear to it. I felt silly, '
    "but I did the same. Suddenly a long note ran from one shore to the other. I saw that she was "
    "laughing. We sat there until the sun came up and our tea went cold. She told me that her own "
    "father had brought her there, and I knew that I had been given something to keep."
)


def slices(feedback, spans):
    return [feedback.text[span.start : span.end] for span in spans]


def roughened(text, rng):
    """With what real files hold: odd spaces and quotes, emoji, invisible characters."""
    oddities = [
        "\u00a0",
        "  ",
        "\r\n",
        " \U0001f600 ",
        "\u200b ",
        " \u201c",
        "\u2026 ",
        "\n\n",
        " \ufb01ne ",
    ]
    return re.sub(" ", lambda _: rng.choice(oddities) if rng.random() < 0.08 else " ", text)


@pytest.mark.slow
@pytest.mark.parametrize("prompt", [None, "late-start", "persuade-3"])
def test_the_result_is_that_of_score_and_the_factors_add_up(scorer, prompt):
    for name in CLASS:
        feedback = scorer.explain(example(name), prompt, (0, 100))
        assert feedback.result == scorer.score(example(name), prompt, (0, 100))
        assert sum(feedback.factors.values()) == pytest.approx(feedback.result.raw - feedback.mean)
        assert len(feedback.factors) == 6


def test_the_mean_is_that_of_the_graded_essays(scorer):
    scores = graded_examples()["scores"]
    mean = scorer.explain(example("ben"), "late-start").mean
    assert mean == pytest.approx(sum(scores) / len(scores))


def test_where_length_did_it_the_factors_say_so(scorer):
    factors = scorer.explain(example("amara").split("\n\n")[0], "persuade-3").factors
    assert min(factors, key=factors.get) == "length"


def test_mistakes_stand_where_the_student_made_them(scorer):
    text = HEADING + "\U0001f600 " + example("chloe").replace(" ", "  ")
    feedback = scorer.explain(text, "late-start")
    assert feedback.text == text
    found = dict(zip(slices(feedback, feedback.mistakes), feedback.mistakes, strict=True))
    mended = {word: found[word].suggestion for word in ("shoud", "becaus", "dont", "woud")}
    assert mended == {"shoud": "should", "becaus": "because", "dont": "don't", "woud": "would"}
    assert "Okafor" in slices(feedback, feedback.ignored)[0]


def test_a_well_made_argument_has_its_parts_and_no_misspelling(scorer):
    feedback = scorer.explain(example("amara"), "late-start")
    kinds = {part.kind for part in feedback.parts}
    assert {"lead", "evidence"} <= kinds <= set(PARTS)
    assert "spelling" not in {mistake.kind for mistake in feedback.mistakes}
    assert feedback.lacks == ()


def test_a_signposted_ending_is_a_conclusion(scorer):
    ending = (
        "In conclusion, school should start later because students would be rested, kinder and "
        "readier to learn. That is why I ask the board to change the bell."
    )
    feedback = scorer.explain(f"{example('ben')}\n\n{ending}", "late-start")
    assert feedback.parts[-1].kind == "conclusion"
    assert slices(feedback, feedback.parts)[-1] in ending


@pytest.mark.slow
def test_spans_are_ordered_and_keep_out_of_what_was_ignored(scorer):
    rng = random.Random(0)
    for _ in range(12):
        text = HEADING + roughened(example(rng.choice(CLASS)), rng)
        feedback = scorer.explain(text, "late-start")
        assert feedback.text == text
        for spans in (feedback.parts, feedback.mistakes):
            both = sorted((span.start, span.end) for span in (*spans, *feedback.ignored))
            assert all(0 <= start < end <= len(text) for start, end in both)
            assert all(first[1] <= second[0] for first, second in pairwise(both))
            assert list(spans) == sorted(spans, key=lambda span: span.start)


def test_paragraph_breaks_move_no_score(scorer):
    text = example("amara")
    assert scorer.explain(" ".join(text.split())).result.raw == scorer.explain(text).result.raw


def test_a_comment_quotes_only_the_student_s_words(scorer):
    for text in map(example, ("amara", "ben", "chloe")):
        feedback = scorer.explain(text, "late-start")
        assert 1 <= len(feedback.strengths) <= 2
        assert 1 <= len(feedback.next_steps) <= 2
        assert all(
            remark in feedback.comment for remark in feedback.strengths + feedback.next_steps
        )
        quotes = re.findall(
            "(?<! to )“(.*?)…?”", " ".join(feedback.strengths + feedback.next_steps[:1])
        )
        assert quotes
        assert all(quote in text for quote in quotes)


def test_a_next_step_points_at_a_claim_that_has_no_support(scorer):
    bare = "Another reason is that students would be happier in the morning."
    text = (
        "Have you ever fallen asleep in class? Many students do it every week, and their teachers "
        "do not know what to do about it. I believe that school should start later.\n\n"
        "One reason is that students need more sleep. For example, my brother gets up at five to "
        "catch the bus, and last week he slept through a whole math test. Doctors say that "
        "teenagers need nine hours a night, but he only gets six.\n\n"
        f"{bare}\n\n"
        "In conclusion, school should start later because students would be rested and happy. "
        "I hope that the board will listen to us and change the start time next year."
    )
    assert bare in scorer.explain(text).next_steps[0]


@pytest.mark.parametrize("name", ["dev", "eli"])
def test_an_essay_that_needs_review_gets_no_praise(scorer, name):
    feedback = scorer.explain(example(name), "late-start")
    assert feedback.result.needs_review
    assert feedback.strengths == ()
    assert "your teacher" in feedback.comment


@pytest.mark.parametrize("text", [STORY, "The cyclist ran out of water because the town was shut."])
def test_a_story_or_short_answer_is_not_asked_for_an_argument(scorer, text):
    for prompt in (None, "late-start", "persuade-3"):
        comment = scorer.explain(text, prompt).comment
        assert not re.search("counterclaim|rebuttal|position|evidence", comment)


@pytest.mark.parametrize(
    ("text", "flag"),
    [(" ", Flag.BLANK), ("word " * 50_000, Flag.TOO_LONG)],
    ids=["blank", "too long"],
)
def test_an_essay_without_a_score_has_a_comment_and_no_factors(default, text, flag):
    feedback = default.explain(text)
    assert flag in feedback.result.flags
    assert (feedback.text, feedback.factors, feedback.strengths) == (text, {}, ())
    assert "hand it in again" in feedback.comment


def test_what_is_no_text_is_refused(default):
    with pytest.raises(InputError):
        default.explain(None)


def test_feedback_is_frozen_repeatable_and_travels(scorer):
    with ThreadPoolExecutor(4) as pool:
        feedback, *others = pool.map(scorer.explain, [example("ben")] * 4)
    assert others == [pickle.loads(pickle.dumps(feedback))] * 3
    assert json.loads(json.dumps(feedback.to_dict()))["comment"] == feedback.comment
    with pytest.raises(dataclasses.FrozenInstanceError):
        feedback.comment = ""
    with pytest.raises(TypeError):
        feedback.factors["length"] = 0


@pytest.mark.parametrize("bundle", ["bundle-v1", "bundle-v2/ngram", "bundle-v2/glove"])
def test_an_older_bundle_gives_what_it_can_and_says_what_it_lacks(bundle):
    feedback = Scorer(FIXTURES / bundle).explain(example("chloe"))
    assert feedback.lacks == ("parts", "organisation")
    assert feedback.parts == ()
    assert "shoud" in slices(feedback, feedback.mistakes)
    assert "organisation" not in feedback.factors
    assert sum(feedback.factors.values()) == pytest.approx(feedback.result.raw - feedback.mean)


def test_a_dismissed_mistake_leaves_the_comment(scorer):
    text = HEADING + example("chloe").replace(" ", "  ")
    drafted = scorer.explain(text, "late-start")
    assert with_decision(drafted, drafted.result) == drafted
    dismissed = set()
    for mistake, written in zip(drafted.mistakes, slices(drafted, drafted.mistakes), strict=True):
        dismissed.add(mistake.start)
        feedback = with_decision(drafted, drafted.result, dismissed)
        assert feedback.strengths == drafted.strengths
        assert all(step in feedback.comment for step in feedback.next_steps)
        if written not in slices(feedback, feedback.mistakes):
            assert f"“{written}” to" not in feedback.comment
    assert feedback.mistakes == () and feedback.next_steps[0] == drafted.next_steps[0]
    assert "hange “" not in feedback.comment


def test_a_decision_ends_the_request_for_review(scorer):
    drafted = scorer.explain(example("ben")[:80], "late-start")
    assert drafted.result.needs_review
    assert with_decision(drafted, drafted.result) == drafted
    decided = with_decision(drafted, dataclasses.replace(drafted.result, flags=(), graded=True))
    assert (decided.comment, decided.next_steps) == ("", ())
