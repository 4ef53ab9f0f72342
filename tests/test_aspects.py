"""What a criterion is about, from the teacher's words for it."""

import pytest

from aes_sdk import Criterion
from aes_sdk.core.estimators.aspects import Aspect, aspects_of
from aes_sdk.core.rubric import Rubric

NAMES = {
    Aspect.IDEAS: """Ideas & Content; Thesis; Claim(s); Evidence/Elaboration; Use of Sources
        ; Critical Thinking; Task Response; prompt_adherence; Historical Accuracy; Counterargument
        ; Analysis of language and structure; Evidence and Commentary; Reading Comprehension
        ; Content and style; Development of Ideas (10 pts); Factual errors""",
    Aspect.ORGANISATION: """Organization; ORGANISATION; Purpose/Organization; Structure; Transitions
        ; Coherence and Cohesion; Paragraphing; Introduction; Focus & Structure; Topic sentences""",
    Aspect.CONVENTIONS: """Conventions; Grammar & Spelling; Mechanics; SPaG; Technical Accuracy
        ; Grammatical Range and Accuracy; Control of Syntax and Mechanics; Language Conventions
        ; Style and Conventions; Standard English; Proofreading; Usage; grammar_score""",
    Aspect.LANGUAGE: """WordChoice; Sentence Structure; sentence_fluency; Voice; Lexical Resource
        ; Style; Language Use""",
    Aspect.OTHER: "Effort; Criterion B; MLA format; Genre conventions; Organization and Mechanics",
}


def aspect_of(name, descriptions=None):
    return aspects_of(Rubric.of((1, 2), [Criterion(name, descriptions=descriptions)]))[0]


@pytest.mark.parametrize("aspect", NAMES)
def test_names_that_teachers_use(aspect):
    names = [name.strip() for name in NAMES[aspect].split(";")]
    assert {name: aspect_of(name) for name in names} == dict.fromkeys(names, aspect)


@pytest.mark.parametrize(
    ("name", "low", "high", "aspect"),
    [
        ("Row 1", "No clear claim.", "A precise claim, with evidence.", Aspect.IDEAS),
        ("Row 2", "Hard to follow.", "Paragraphs and transitions guide us.", Aspect.ORGANISATION),
        ("Row 3", "Errors in spelling obscure the meaning.", "Few errors.", Aspect.CONVENTIONS),
        ("Language", "Many errors in grammar.", "Correct punctuation.", Aspect.CONVENTIONS),
        ("Language", "Plain.", "Vivid word choice.", Aspect.LANGUAGE),
        ("Overall", "No claim, and many errors.", "Good evidence and spelling.", Aspect.OTHER),
        ("Ideas", "Errors in grammar and spelling get in the way.", "Few errors.", Aspect.IDEAS),
    ],
)
def test_descriptions_decide_only_where_the_name_does_not(name, low, high, aspect):
    assert aspect_of(name, {1: low, 2: high}) == aspect


def test_a_single_scale_is_about_everything():
    assert aspects_of(Rubric.of((1, 6))) == [Aspect.OTHER]
