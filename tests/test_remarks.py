"""The comment: what it says of each kind of writing, and how it follows a teacher's decision.

The feedback here is made by hand, so that no model decides a test. All texts are model-written.
"""

import json
import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aes_sdk import Criterion, Feedback, Flag, Result, Scale
from aes_sdk.core.feedback.amend import with_decision, with_result
from aes_sdk.core.feedback.analysis import Analysis
from aes_sdk.core.feedback.comment import remarks_on, with_comment
from aes_sdk.core.feedback.criteria import criteria_of, described
from aes_sdk.core.feedback.mistake_types import Mistake
from aes_sdk.core.feedback.sentences import quoted, sentences_in
from aes_sdk.core.feedback.task import Genre, Task
from aes_sdk.core.feedback.types import Span
from aes_sdk.core.result import CriterionResult
from aes_sdk.core.rubric import Rubric

POSITION = "I believe that the town should keep the park."
CASE = "Last summer my grandmother walked around its pond every morning after her operation."
BARE = "Another reason is that the trees clean the air."
ARGUMENT = (
    f"The council has a buyer for our park. {POSITION}\n\n"
    f"One reason is that old people exercise there. {CASE}\n\n{BARE}\n\n"
    "In conclusion, the park is worth more to us than the money."
)
ASKED = "Should the town sell the park?"
STORY = (
    'The last bus had gone. "Come in and wait," said Mrs. Okoye from the doorway of her laundry. '
    "Inside, the warm air smelled of cotton and soap. We folded sheets until midnight. "
    "When my father came, I was nervous. I picked up my bag and went out to the car."
)
SOURCE = (
    "Beavers build dams across streams. The dam makes a pond, and the pond hides the lodge. "
    "In winter the lodge stays warm under a roof of mud. Wolves cannot reach the lodge."
)
LEVELS = {1: "Gives no reasons", 2: "Reasons are only named", 4: "Every reason has a detail"}
RUBRIC = Rubric.of((1, 4), [Criterion("Evidence", descriptions=LEVELS), "Conventions"])


def scored(score, *flags):
    fields = {"scale": Scale(1, 4), "prompt": "p", "model": "", "words": 60}
    return Result(score=score, raw=score, flags=flags, **fields)


def marked(*scores, graded=True):
    criteria = {
        name: CriterionResult(score, score, (1, 4), Scale(1, 4), None, 1, graded)
        for name, score in zip(RUBRIC.names, scores, strict=True)
    }
    return replace(scored(sum(scores)), scale=Scale(2, 8), criteria=criteria, graded=graded)


def at(text, words, kind):
    return Span(kind, text.index(words), text.index(words) + len(words))


def slip(text, words, suggestion, rule="spelling", sure=True):
    return Mistake(*at(text, words, "spelling"), suggestion, rule, sure=sure)


def told(text, assignment=ASKED, result=None, answer=None, sources=(), rubric=None, **found):
    feedback = Feedback(result=result or scored(3), text=text, **found)
    task = Task(assignment, answer, sources, usual_words=max(len(text.split()), 80))
    feedback = replace(feedback, remarks=remarks_on(Analysis(feedback, task)))
    if rubric:
        feedback = replace(feedback, criteria=described(rubric))
        feedback = replace(feedback, criteria=criteria_of(feedback, feedback.result.score))
    return with_comment(feedback)


@pytest.mark.parametrize(
    "sentences",
    [
        ["Mrs. Diaz met Dr. J. Cole in the U.S. Senate.", "It cost $3.50."],
        ['"Stop. Come back!" she said.', "He did."],
        ["Dear Sir,", "I write to you.", "Please reply."],
        ["This line of a printed page is broken by its margin just before\nLondon is named."],
    ],
)
def test_a_sentence_does_not_end_at_a_title_or_inside_speech(sentences):
    assert [sentence.text for sentence in sentences_in(" ".join(sentences))] == sentences


def test_a_long_quotation_ends_with_a_clause():
    text = "We waited at the station for an hour, and then we walked all the way to the old mill"
    assert quoted(text, 14) == "“We waited at the station for an hour…”"


def test_an_argument_is_told_its_position_its_best_evidence_and_its_bare_claim():
    feedback = told(ARGUMENT)
    assert [POSITION in feedback.strengths[0], CASE in feedback.strengths[1]] == [True, True]
    assert BARE in feedback.next_steps[0]


@pytest.mark.parametrize(
    "opening",
    [
        "Why I think we should keep the park\n\n",
        "I would like to tell you about the park. ",
        "Some people say that the town should sell the park. ",
    ],
    ids=["title", "announcement", "other side"],
)
def test_what_only_looks_like_the_position_is_not_quoted_as_it(opening):
    text = opening + ARGUMENT
    assert POSITION in told(text, parts=(at(text, opening.strip(), "position"),)).strengths[0]


def test_the_position_after_an_objection_is_quoted_without_it():
    text = ARGUMENT.replace(POSITION, "Many people say it is idle, but the park should stay open.")
    assert told(text).strengths[0].endswith("“the park should stay open.”")


@pytest.mark.parametrize(
    "support",
    ["We tested the air there in science class.", "For example, oaks trap soot.", CASE],
)
def test_no_example_is_asked_for_where_there_is_one(support):
    assert "more support" not in told(ARGUMENT.replace(BARE, f"{BARE} {support}")).comment


def test_only_a_real_figure_needs_a_source():
    real, idle = (
        told(ARGUMENT.replace(f"{CASE}\n\n{BARE}", figure)).comment
        for figure in ("Walking cuts falls by 30 percent.", "Walking takes 100% of their effort.")
    )
    assert "Say where this comes from" in real and "Say where" not in idle


def test_a_quotation_needs_a_word_on_it_only_where_none_follows():
    quoting = 'Beavers are safe. The text says "wolves cannot reach the lodge in the pond."'
    task = "Explain from the text how beavers survive."
    assert "straight after this quotation" in told(quoting, task).comment
    assert "straight after" not in told(f"{quoting} This keeps the kits alive.", task).comment
    titled = 'I read "Life in the pond: Why beavers are building their dams" by Jo Hart.'
    assert "this quotation" not in told(f"Beavers are safe. {titled}", task).comment


def test_one_who_quotes_without_marks_is_not_told_to_find_a_quotation():
    text = "Beavers are safe. It says that wolves cannot reach the lodge."
    (step,) = told(text, "Explain from the text how beavers survive.").next_steps
    assert step.startswith("After “It says”, give the text's exact words in quotation marks.")


def test_a_long_sentence_is_quoted_by_its_telling_part():
    tail = (
        ", and I know that my neighbours and the people who work in the shops by it agree with me."
    )
    text = ARGUMENT.replace(POSITION, POSITION[:-1] + tail)
    feedback = told(text, result=marked(3, 3), rubric=RUBRIC)
    assert feedback.strengths[0].endswith(f"“{POSITION[:-1]}…”")


def test_no_support_is_asked_for_a_point_that_the_essay_comes_back_to():
    later = "\n\nThe air is clean under those trees. We breathe it daily."
    assert "more support" in told(ARGUMENT).comment
    assert "more support" not in told(ARGUMENT.replace(BARE, BARE + later)).comment


def test_a_quotation_with_spaces_inside_its_marks_is_praised():
    text = 'Beavers are safe. The text says, " wolves cannot reach the lodge ". So the kits live.'
    strengths = told(text, "Explain from the text how beavers survive.").strengths
    assert any("“wolves cannot reach the lodge”" in each for each in strengths)


def test_a_run_on_is_mended_by_saying_where_the_new_sentence_starts():
    text = ARGUMENT.replace("park. I", "park I")
    step = told(text, mistakes=(slip(text, "park I", "park. I", "run_on"),)).next_steps[1]
    assert step.endswith("End one at “park”, and start the next at “I believe”.")
    ending = f"{ARGUMENT[:-1]},"
    stop = Mistake("punctuation", len(ending) - 1, len(ending), ".", "run_on", sure=True)
    assert "run together" not in told(ending, mistakes=(stop,)).comment


@pytest.mark.parametrize(
    ("answer", "given"),
    [
        (
            "The cart slows down, because the rough carpet rubs its wheels.",
            "“the rough carpet rubs",
        ),
        ("Its wheels are gripped by the rough carpet.", "does not mention “the rough carpet”"),
    ],
)
def test_a_short_answer_is_given_one_missing_part_of_the_model_answer(answer, given):
    comment = told("The cart slows down.", "What happens?", scored(2), answer).comment
    assert given in comment and answer not in comment


def test_a_report_is_asked_for_what_it_lacks():
    text, task = "We heated the water to 40 and then 70 degrees.", "Write a lab report."
    assert "exact measurements" in told(text, task).strengths[0]
    explained = f"{text} The sugar vanished sooner because hot particles move faster."
    assert "less reliable" in told(explained, task).next_steps[0]
    assert "less reliable" not in told(f"{explained} Our stirring was an error.", task).comment


def test_nobody_is_asked_to_dwell_on_a_loss():
    text = (
        "The phone rang at six. My aunt told me that Grandpa had died. We drove to her farm. Bye."
    )
    assert "died" not in told(text, "Write a story.").comment


def test_a_missing_comma_is_put_after_a_word_of_its_own_sentence():
    text = ARGUMENT.replace("In conclusion,", "Finally")
    comma = slip(text, " the park is worth", ", the", "comma")
    comma = comma.at(comma.start, comma.start + len(" the"))
    other = comma.at(text.index(" my grand"), text.index(" grand"))._replace(sure=False)
    assert "put a comma after “Finally”," in told(text, mistakes=(other, comma)).comment


def test_a_criterion_has_the_praised_passage_even_without_parts():
    criteria = told(ARGUMENT, result=marked(3, 3), rubric=RUBRIC).criteria
    assert criteria["Evidence"].spans == (at(ARGUMENT, CASE, "passage"),)


def test_praise_is_in_proportion_to_the_mark():
    (weak,) = told(ARGUMENT, result=scored(1)).strengths
    assert POSITION in weak and "clear" not in weak


@pytest.mark.parametrize(
    "fault",
    [
        {"empty": (at(ARGUMENT, CASE, "empty"),)},
        {"ignored": (at(ARGUMENT, CASE, "source"),)},
        {"sources": (CASE,)},
        {"mistakes": tuple(slip(ARGUMENT, word, "x") for word in ("summer", "walked", "pond"))},
    ],
    ids=["filler", "copied", "borrowed", "garbled"],
)
def test_a_sentence_that_has_not_earned_it_is_not_praised(fault):
    assert not any("grandmother" in remark for remark in told(ARGUMENT, **fault).strengths)


def test_the_other_side_is_asked_for_only_where_there_is_no_trace_of_it():
    task = f"{ASKED} Answer one opposing argument."
    assert "opposing view" in told(ARGUMENT, task).next_steps[0]
    answered = ARGUMENT.replace(
        BARE, "Builders answer that we need homes, but there is other land."
    )
    assert "opposing view" not in told(answered, task).comment


@pytest.mark.parametrize(
    ("text", "assignment", "genre"),
    [
        (STORY, "", Genre.STORY),
        (STORY, "Write about a time when you were helped.", Genre.STORY),
        (ARGUMENT, ASKED, Genre.ARGUMENT),
        (ARGUMENT, "Should the start of the school day move?", Genre.ARGUMENT),
        (STORY, "Write an essay on the story, and explain its end.", Genre.EXPLANATION),
        (ARGUMENT, "Summarize the article.", Genre.SUMMARY),
        (STORY, "Write a lab report on your experiment.", Genre.REPORT),
        (ARGUMENT, "Analyse how the writer should be read?", Genre.EXPLANATION),
        ("Dear Kofi,\nI live by the sea with my aunt. Do you swim?", "", Genre.DESCRIPTION),
        (
            "We did an experiment. We measured 10 grams. The results were odd.",
            "",
            Genre.EXPLANATION,
        ),
    ],
)
def test_the_kind_of_writing_is_read_from_the_task_or_the_text(text, assignment, genre):
    task = Task(assignment, usual_words=200)
    assert Analysis(Feedback(result=scored(3), text=text), task).genre is genre


def test_a_story_gets_a_storys_advice():
    feedback = told(STORY, "Write a story.")
    assert "smelled of cotton" in feedback.strengths[0]
    assert "said Mrs. Okoye from the doorway of her laundry.”" in feedback.strengths[1]
    assert "Show this feeling" in feedback.comment and "I was nervous" in feedback.next_steps[0]


def test_a_summary_is_sent_back_to_what_it_leaves_out():
    source = (
        f"{SOURCE} Kits are born in the lodge. The pond is their food store, and the pond is safe."
    )
    feedback = told(
        "Beavers block streams with sticks.", "Summarize it.", scored(2), sources=(source,)
    )
    assert "“The dam makes a pond, and the pond hides the lodge.”" in feedback.next_steps[0]


def test_copied_words_come_first():
    text = f"Beavers are clever. {SOURCE}"
    feedback = told(text, "Summarize it.", sources=(SOURCE,), ignored=(at(text, SOURCE, "source"),))
    assert "taken from the text" in feedback.next_steps[0]
    assert not any("dam" in remark for remark in feedback.strengths)


def test_a_short_answer_is_told_one_key_point_that_it_lacks():
    points = ("Plants take in carbon dioxide", "Sunlight gives the energy", "Oxygen is released")
    feedback = told("It uses energy from the sun.", "How does a plant feed?", answer=points)
    assert "It uses energy from the sun." in feedback.strengths[0]
    assert [point in feedback.comment for point in points] == [True, False, False]


@pytest.mark.parametrize("answer", ["Friction slows it.", ("Friction slows it.",), "Friction."])
def test_a_comment_never_gives_the_model_answer_away(answer):
    feedback = told("It gets tired.", "Why does the cart stop?", scored(1), answer)
    assert feedback.next_steps and not feedback.strengths
    assert not re.search("friction slows|“friction.?”.*slows", feedback.comment, re.IGNORECASE)


@pytest.mark.parametrize("flags", [(), (Flag.HIDDEN_TEXT,)])
def test_a_full_answer_gets_either_praise_or_a_step(flags):
    text, answer = "It stops because friction slows the cart.", "Friction slows the cart."
    feedback = told(text, "What happens?", scored(4, *flags), answer)
    assert (bool(feedback.strengths), bool(feedback.next_steps)) == (not flags, bool(flags))


def test_an_answer_that_denies_the_point_is_not_praised():
    text, answer = "The bulb will not light.", "The bulb will light."
    feedback = told(text, "What happens to it?", scored(2), answer)
    assert not feedback.strengths and "Think again" in feedback.comment


def test_the_most_frequent_mistake_is_taught_with_its_rule_and_follows_dismissals():
    text = f"{ARGUMENT} My mom walk there. She like it. It is luvly, and so is the fountan."
    slips = ("mom walk", "She like")
    agreement = [slip(text, words, f"{words}s", "subject_verb") for words in slips]
    spelling = slip(text, "luvly", "lovely")
    unsure = slip(text, "fountan", "fontal", sure=False)
    drafted = told(text, mistakes=(*agreement, spelling, unsure))
    step = drafted.next_steps[1]
    assert "In “My mom walk there”, change “mom walk” to “mom walks”." in step
    assert agreement[1].explanation in step
    assert with_decision(drafted, drafted.result) == drafted
    amended = with_decision(drafted, drafted.result, [mistake.start for mistake in agreement])
    assert amended.next_steps[1] == "Check your spelling: change “luvly” to “lovely”."


def test_the_comment_and_the_criteria_speak_in_the_teachers_words_and_follow_the_marks():
    drafted = told(ARGUMENT, result=marked(3, 3, graded=False), rubric=RUBRIC)
    assert drafted.criteria["Evidence"][:2] == (LEVELS[2], LEVELS[4])
    assert drafted.criteria["Conventions"][:2] == (None, None)
    assert LEVELS[4] in drafted.next_steps[0] and not drafted.criteria["Evidence"].distinct
    lowered, full = (with_decision(drafted, marked(mark, 3)) for mark in (1, 4))
    assert lowered.criteria["Evidence"][:2] == (LEVELS[1], LEVELS[2])
    assert CASE in drafted.comment and CASE not in lowered.comment
    assert full.criteria["Evidence"][:2] == (LEVELS[4], None)
    assert "more support" in drafted.comment and "more support" not in full.comment


def test_the_step_on_the_teachers_lowest_mark_comes_first():
    text = ARGUMENT.replace("buyer", "byer")
    drafted = told(text, result=marked(3, 3), mistakes=(slip(text, "byer", "buyer"),))
    assert "spelling" in drafted.next_steps[1]
    assert "spelling" in with_decision(drafted, marked(3, 1)).next_steps[0]


def test_a_weaker_criterion_is_named_only_while_it_is_the_lowest():
    drafted = told(ARGUMENT, result=marked(2, 4, graded=False), weaker_criterion="Evidence")
    assert "most to gain in “Evidence”" in with_decision(drafted, marked(3, 4)).comment
    assert "most to gain" not in with_decision(drafted, marked(4, 3)).comment


def test_work_under_review_is_praised_only_once_the_teacher_has_decided():
    drafted = told(ARGUMENT, result=scored(3, Flag.HIDDEN_TEXT))
    assert drafted.next_steps and not drafted.strengths
    assert with_decision(drafted, scored(3)).strengths == told(ARGUMENT).strengths
    copy = with_result(told(ARGUMENT), scored(3, Flag.DUPLICATE))
    assert not copy.strengths and not with_decision(copy, scored(3)).comment


def test_stored_feedback_still_follows_the_marks():
    drafted = told(ARGUMENT, result=marked(3, 3, graded=False), rubric=RUBRIC)
    stored = json.loads(json.dumps(vars(drafted) | {"result": None}))
    opened = Feedback.from_stored(stored, drafted.result)
    assert opened == drafted
    assert with_decision(opened, marked(1, 3)) == with_decision(drafted, marked(1, 3))


PIECES = [
    *ARGUMENT.split(" "),
    *STORY.split(" "),
    *SOURCE.split(" "),
    "\n\n",
    '"',
    "?",
    "Dear",
    "…",
]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(PIECES), min_size=1, max_size=120).map(" ".join),
    st.sampled_from(["", ASKED, "Write a story.", "Summarize it.", "Describe a place."]),
    st.sampled_from([None, "The dam makes a pond.", ("A dam", "No")]),
)
def test_any_text_gets_a_comment_whose_praise_quotes_only_that_text(text, assignment, answer):
    feedback = told(text, assignment, answer=answer, sources=(SOURCE,) * ("Sum" in assignment))
    assert len(feedback.strengths) <= 2 and len(feedback.next_steps) <= 2
    for quote in re.findall("“(.*?)”", " ".join(feedback.strengths)):
        assert quote.rstrip("…") in " ".join(text.split()) or "…" in text
