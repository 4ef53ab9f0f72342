"""Comparing two drafts. The feedback is made by hand, so that no model decides a test."""

import dataclasses
import json
import re
from dataclasses import replace

import pytest
from test_remarks import ARGUMENT, BARE, CASE, at, marked, scored, slip, told

from aes_sdk import Feedback, Flag
from aes_sdk.core.feedback.amend import with_concerns, without_praise
from aes_sdk.core.feedback.revision import compare
from aes_sdk.core.feedback.types import KeyPoint
from aes_sdk.core.flags import Concern, Passage

ROUGH = ARGUMENT.replace("believe", "beleive").replace("trees clean", "trees cleans")
SLIPS = slip(ROUGH, "beleive", "believe"), slip(ROUGH, "cleans", "clean", "subject_verb")
DETAIL = "For example, a survey in 2019 measured 30 percent less soot beside the oaks."
FILLER = "This is a very important issue for many reasons, and people should think about it."
FLOWERY = "Parks are wonderful places that provide countless benefits. Society cherishes nature."
ELSEWHERE = "\n\nThe Eiffel Tower was built in 1889 and is 330 metres tall."
PRAISE = re.compile("You have added|You now|corrected")


def rough(**changes):
    return told(ROUGH, mistakes=SLIPS, **changes)


def test_mended_mistakes_are_noticed_and_the_next_step_follows():
    comparison = compare(rough(), after := told(ARGUMENT))
    assert (comparison.mended, comparison.new_mistakes, comparison.added) == (SLIPS, (), ())
    assert "corrected 2 mistakes, such as “beleive”" in comparison.comment
    assert comparison.comment.endswith(after.next_steps[0])
    assert json.loads(json.dumps(comparison.to_dict()))["mended"][0]["rule"] == "spelling"
    with pytest.raises(dataclasses.FrozenInstanceError):
        comparison.comment = ""


def test_a_mistake_that_is_deleted_or_made_anew_is_not_mended():
    cut = ROUGH.replace(BARE.replace("clean", "cleans"), "").replace("beleive", "beleeve")
    comparison = compare(rough(), told(cut, mistakes=(slip(cut, "beleeve", "believe"),)))
    assert (comparison.mended, comparison.new_mistakes) == ((), ())


def test_a_mark_that_comes_or_goes_on_unchanged_words_is_neither_mended_nor_new():
    later = ROUGH.replace("One reason", "The first reason") + " It is realy so."
    flicker, new = slip(later, "exercise", "exercises", "tense"), slip(later, "realy", "really")
    comparison = compare(rough(), told(later, mistakes=(flicker, new)))
    assert (comparison.mended, comparison.new_mistakes) == ((), (new,))


def test_moving_a_paragraph_mends_and_adds_nothing():
    moved = "\n\n".join(ROUGH.split("\n\n")[i] for i in (0, 2, 1, 3))
    mistakes = slip(moved, "beleive", "believe"), slip(moved, "cleans", "clean", "subject_verb")
    comparison = compare(rough(), told(moved, mistakes=mistakes))
    assert (comparison.mended, comparison.new_mistakes, comparison.added) == ((), (), ())


@pytest.mark.parametrize("graded", [False, True])
def test_mending_never_lowers_the_score(graded):
    before = rough(result=marked(3, 3, graded=graded))
    comparison = compare(before, told(ARGUMENT, result=marked(2, 3, graded=False)))
    after = comparison.after.result
    assert (after.score, after.raw, after.criteria["Evidence"].score) == (6, 6, 3)
    assert not (after.graded or after.criteria["Evidence"].graded or comparison.moved)


def test_mending_lowers_no_criterion_even_if_the_total_holds():
    before = rough(result=marked(3, 2, graded=False))
    after = compare(before, told(ARGUMENT, result=marked(2, 3, graded=False))).after.result
    assert [mark.score for mark in after.criteria.values()] == [3, 2]


def test_another_essay_corrects_nothing():
    other = "The town should sell it. Shops need the rent. A new road cleans up the traffic."
    comparison = compare(rough(), told(other))
    assert not (comparison.mended or comparison.added)
    assert comparison.comment.startswith("This draft is mostly new writing.")


def test_an_answered_objection_is_noticed_though_the_model_misses_it():
    objection = "Builders argue that we need homes."
    added = f"{objection} However, the yard on Mill Street has been vacant since 2019."
    text = ARGUMENT.replace(BARE, f"{BARE}\n\n{added} The park need not go.")
    comparison = compare(told(ARGUMENT), told(text))
    assert comparison.added == (at(text, objection, "counterclaim"),)
    assert f"the other side: “{objection}”" in comparison.comment


def test_the_next_step_quotes_its_sentence_where_no_praise_does():
    point = "We sat by the old stove and folded sheets until midnight."
    draft = told(f"Hello there. {point} Bye now.", "Write a story.")
    assert point not in draft.next_steps[0] and point in compare(draft, draft).comment


def test_a_teachers_lower_mark_and_a_real_cut_do_lower_it():
    assert compare(rough(result=marked(3, 3)), told(ARGUMENT, result=marked(2, 3))).moved == {
        "overall": -1,
        "Evidence": -1,
    }
    cut = compare(rough(), told(ARGUMENT.replace(CASE, ""), result=scored(2)))
    assert cut.moved == {"overall": -1}


def test_a_step_over_a_rounding_border_is_noise():
    before = told(ARGUMENT, result=replace(scored(2), raw=2.48))
    after = told(ARGUMENT.replace(BARE, f"{BARE} {DETAIL}"), result=replace(scored(3), raw=2.52))
    assert compare(before, after).moved == {}


def test_new_evidence_and_a_new_key_point_are_noticed():
    text = ARGUMENT.replace(BARE, f"{BARE} {DETAIL}")
    evidence = at(text, DETAIL, "evidence")
    comparison = compare(told(ARGUMENT), told(text, result=scored(4), parts=(evidence,)))
    assert (comparison.added, comparison.moved) == ((evidence,), {"overall": 1})
    assert f"added a specific detail: “{DETAIL}”" in comparison.comment
    point = KeyPoint("Trees reduce soot", True, evidence._replace(kind="point"))
    before = told(ARGUMENT, points=(KeyPoint(point.text, False),))
    assert compare(before, told(text, points=(point,))).added == (point.span,)


@pytest.mark.parametrize("padding", [FILLER, CASE, FLOWERY, f"{FILLER} {BARE} {FILLER}", ELSEWHERE])
def test_a_revision_that_only_pads_is_not_praised(padding):
    text = f"{ARGUMENT} {padding}"
    part = at(text, text[len(ARGUMENT) :], "evidence")
    comparison = compare(told(ARGUMENT), told(text, result=scored(4), parts=(part,)))
    assert not (comparison.added or comparison.moved or PRAISE.search(comparison.comment))


def test_the_same_draft_is_called_so():
    comparison = compare(rough(), rough())
    assert not (comparison.mended or comparison.added or comparison.moved)
    assert comparison.comment.startswith("This draft has the same words")


def test_a_refused_draft_or_a_concern_leaves_nothing_to_compare():
    blank = without_praise(Feedback(result=scored(None, Flag.BLANK), text=""))
    assert compare(rough(), blank).comment == blank.comment
    assert compare(blank, rough()).comment == rough().comment
    worrying = with_concerns(rough(), [Passage(Concern.HARMED, *at(ROUGH, CASE, "")[1:], CASE)])
    for drafts in ((worrying, told(ARGUMENT)), (told(ARGUMENT), worrying), (blank, worrying)):
        comparison = compare(*drafts)
        assert not (comparison.comment or comparison.mended or comparison.added or comparison.moved)
