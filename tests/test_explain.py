"""`Scorer.explain`: spans in the student's own text, factors that add up, and a fit comment."""

import dataclasses
import json
import pickle
import random
import re
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from types import SimpleNamespace

import pytest
from conftest import FIXTURES, example, graded_examples

from aes_sdk import Feedback, Flag, InputError, Result, Scale, Scorer
from aes_sdk.core.feedback.amend import with_decision
from aes_sdk.core.feedback.analysis import Quoter
from aes_sdk.core.feedback.next_steps import _claims, correction_step
from aes_sdk.core.feedback.wording import CORRECTIONS, LANGUAGE_PRAISE, WORDING, key_of
from aes_sdk.core.model.predictions import PARTS, Prediction
from aes_sdk.core.result import CriterionResult

CLASS = ("amara", "ben", "chloe", "dev", "eli")
HEADING = "Ben Okafor\r\nMs. Rivera\r\nEnglish 9\r\n4 March 2026\r\n\r\n"
PARKS = (
    "Parks give a town a place to breathe. Families meet there after work, and children learn to "
    "share the swings. A council that sells its parks saves money once, but it loses that meeting "
    "place for ever."
)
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
        suggestions = {mistake.suggestion for mistake in feedback.mistakes}
        quotes = re.findall("“(.*?)…?”", feedback.comment)
        assert quotes
        assert all(quote in text or quote in suggestions for quote in quotes)


def test_a_sentence_that_breaks_off_is_not_praised(default):
    opening = "I walk to school with my brother every day, and we talk about the start time. "
    sentence = "Another reason that we need a later start to the school day is {}."
    whole, broken = (default.explain(opening + sentence.format(end)) for end in ("rest", "because"))
    assert any(sentence.format("rest") in remark for remark in whole.strengths)
    assert not any("is because." in remark for remark in broken.strengths)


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


def test_a_claim_that_ends_the_essay_can_be_pointed_at():
    parts = [
        Prediction("claim", 0, 40, 0.9),
        Prediction("evidence", 41, 200, 0.9),
        Prediction("claim", 201, 240, 0.9),
    ]
    assert _claims(SimpleNamespace(parts=parts, fills_sentence=lambda *_: True)) == [201, 0]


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
    ("text", "quoted"),
    [
        (
            f"{PARKS} My street had a small park and we played there every day after school and "
            "then the council sold it to a builder so we had nowhere to go and we stayed at home "
            "because the road was too busy and then our parents complained but nobody at the town "
            "hall would listen to them.",
            "that begins “My street had a small park and we…”",
        ),
        (
            "I like the park near my house in the spring. I walk there with my brother on most "
            "mornings. I feed the ducks when the pond is not frozen. I meet my friends beside the "
            "old stone bridge. I hope the council keeps it open for many years.",
            "with “I”",
        ),
        (
            f"{PARKS} The pond is small. Ducks live there. We feed them daily.",
            "“The pond is small.”",
        ),
        (
            f"{PARKS} Their is a pond where the ducks live. Their are benches beside it.",
            "change “Their” to “There”",
        ),
    ],
    ids=["run-on", "openings", "choppy", "wrong word"],
)
def test_the_last_step_shows_the_fault_in_the_language(scorer, text, quoted):
    assert quoted in scorer.explain(text).next_steps[-1]


def test_no_wording_advises_length():
    every = " ".join(text for texts in WORDING.values() for text in texts)
    assert not re.search(r"longer|length|write more|more words|too short|expand", every, re.I)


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
    assert feedback.lacks == ("parts", "grammar", "organisation")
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
    assert (feedback.mistakes, feedback.next_steps) == ((), drafted.next_steps[:1])
    assert "two" not in feedback.comment.removeprefix(" ".join(feedback.strengths)).split(".")[0]


def test_the_comment_follows_the_teachers_marks():
    def result(ideas, language):
        criteria = {
            name: CriterionResult(score, score, (1, 4), Scale(1, 4), None, 1, True)
            for name, score in (("ideas", ideas), ("language", language))
        }
        total = ideas + language
        return Result(score=total, scale=Scale(2, 8), prompt=None, model="", criteria=criteria)

    praise, step = WORDING["careful spelling"][0], WORDING["no lead"][0]
    drafted = Feedback(
        result=result(2, 4),
        text=STORY,
        strengths=(praise,),
        next_steps=(step,),
        weaker_criterion="ideas",
        comment=f"{praise} {step} On the rubric, “ideas” is where you have most to gain.",
    )
    assert with_decision(drafted, result(3, 4)).comment == drafted.comment
    level = with_decision(drafted, result(4, 4))
    assert level.weaker_criterion is None
    assert "ideas”" not in level.comment
    assert praise in level.comment
    lowered = with_decision(drafted, result(4, 1))
    assert (lowered.strengths, lowered.weaker_criterion) == ((), None)
    assert praise not in lowered.comment
    assert lowered.comment.endswith(step)
    regraded = dict(lowered.result.criteria)
    regraded["language"] = dataclasses.replace(regraded["language"], raw=3.8)
    final = dataclasses.replace(lowered.result, criteria=regraded)
    assert with_decision(dataclasses.replace(drafted, result=final), final).strengths == ()


def test_no_remark_contradicts_the_mark_on_the_criterion_that_it_is_about():
    def result(*scores):
        criteria = {
            name: CriterionResult(score, score, (1, 4), Scale(1, 4), None, 1, True)
            for name, score in zip(("Use of evidence", "Counterargument"), scores, strict=True)
        }
        return Result(
            score=sum(scores), scale=Scale(2, 8), prompt=None, model="", criteria=criteria
        )

    praise = WORDING["evidence"][0].format(quote="“It was cold.”")
    step = WORDING["no counterclaim"][0]
    remarks = {"strengths": (praise,), "next_steps": (step,), "comment": f"{praise} {step}"}
    drafted = Feedback(result=result(3, 2), text=STORY, **remarks)
    assert with_decision(drafted, result(4, 1)).comment == drafted.comment
    assert with_decision(drafted, result(3, 4)).comment == praise
    lowered = with_decision(drafted, result(1, 2)).comment
    assert lowered.endswith(step) and praise not in lowered


def test_a_decision_ends_the_request_for_review(scorer):
    drafted = scorer.explain(example("ben")[:80], "late-start")
    assert drafted.result.needs_review
    assert with_decision(drafted, drafted.result) == drafted
    decided = with_decision(drafted, dataclasses.replace(drafted.result, flags=(), graded=True))
    assert (decided.comment, decided.next_steps) == ("", ())


def test_every_remark_is_known_again_by_its_opening():
    slots = dict.fromkeys(("quote", "phrase", "words", "changes", "word", "name"), "“x”")
    for key in (*CORRECTIONS, *LANGUAGE_PRAISE):
        assert {key_of(text.format(**slots)) for text in WORDING[key]} == {key}


def test_a_correction_can_be_worded_again_from_the_feedback_alone(scorer):
    rng, checked = random.Random(0), 0
    for text in (HEADING + roughened(example("chloe"), rng) for _ in range(8)):
        feedback = scorer.explain(text)
        if key_of(feedback.next_steps[-1]) in CORRECTIONS:
            assert correction_step(Quoter.of_feedback(feedback)) == feedback.next_steps[-1]
            checked += 1
    assert checked > 3
