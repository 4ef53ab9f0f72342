"""What a criterion is about, from its name."""

import pytest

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


def aspect_of(name):
    return aspects_of(Rubric.of((1, 2), [name]))[0]


@pytest.mark.parametrize("aspect", NAMES)
def test_names_that_teachers_use(aspect):
    names = [name.strip() for name in NAMES[aspect].split(";")]
    assert {name: aspect_of(name) for name in names} == dict.fromkeys(names, aspect)


def test_a_single_scale_is_about_everything():
    assert aspects_of(Rubric.of((1, 6))) == [Aspect.OTHER]
