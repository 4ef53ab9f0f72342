from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from random import Random

import pytest

from aes_sdk.core.feedback.mistakes import _token, find_mistakes
from aes_sdk.core.model.predictions import MISTAKES, Prediction
from aes_sdk.core.text.admission import prepare
from aes_sdk.core.text.spelling import correction, dictionary, is_misspelled


def found(text, marked=(), known=()):
    """`marked` are words with the kind and confidence that a model gave them."""
    essay = prepare(text)
    marks = [
        Prediction(kind, start := essay.text.rindex(word), start + len(word), confidence)
        for word, kind, confidence in marked
    ]
    mistakes = find_mistakes(essay, marks, set(known).__contains__)
    return [(kind, essay.text[start:end], better) for kind, start, end, better in mistakes]


@pytest.mark.parametrize(
    "word",
    "colour color favourite favorite analyse analyze mum mom texting Okonkwo NASA 3rd 1990s dog's"
    " should've don't well-known co-op nonvoter café".split(),
)
def test_no_misspelling(word):
    assert not is_misspelled(word)


@pytest.mark.parametrize("word", "recieve dont does'nt well-knwon freind's".split())
def test_misspelling(word):
    assert is_misspelled(word)


def test_the_dictionary_is_whole_and_in_lower_case():
    assert len(dictionary()) > 150_000
    assert all(word == word.lower() for word in dictionary())


@pytest.mark.parametrize(
    ("word", "meant"),
    [
        ("becuase", "because"),
        ("enviroment", "environment"),
        ("oppertunaty", "opportunity"),
        ("familys", "families"),
        ("well-knwon", "well-known"),
        ("aboutthe", "about the"),
        ("zqxjkv", None),
        ("fukcing", None),
        ("bitchs", None),
    ],
)
def test_correction(word, meant):
    assert correction(word) == meant


def test_the_essays_own_words_settle_a_doubt():
    assert correction("ther") is None
    assert correction("plannet", {"planet"}) == "planet"
    assert correction("plannet", {"planned", "planner"}) != "planet"


@pytest.mark.parametrize(
    ("text", "kind", "wrong", "better"),
    [
        ("We beleive it.", "spelling", "beleive", "believe"),
        ("Becuase it rained, we left.", "spelling", "Becuase", "Because"),
        ("We left. becuase it rained.", "spelling", "becuase", "Because"),
        ("It helps alot.", "spelling", "alot", "a lot"),
        ("Alot of it is old.", "spelling", "Alot", "A lot"),
        ("Then i left.", "punctuation", "i", "I"),
        ("Then im late.", "punctuation", "im", "I'm"),
        ("We left. then it rained.", "punctuation", "then", "Then"),
        ("We dont know.", "punctuation", "dont", "don't"),
        ("It does'nt work.", "punctuation", "does'nt", "doesn't"),
        ("We speak english.", "punctuation", "english", "English"),
        ("We walk,swim and run.", "punctuation", "walk,swim", "walk, swim"),
        ("The NHTSA is big, and the nhtsa knows.", "punctuation", "nhtsa", "NHTSA"),
        ("We know its a trap.", "punctuation", "its", "it's"),
        ("It has it's own door.", "punctuation", "it's", "its"),
        ("We ate a apple.", "grammar", "a", "an"),
        ("A hour passed.", "grammar", "A", "An"),
        ("It is an useful tool.", "grammar", "an", "a"),
        ("The the dog ran.", "grammar", "The the", "The"),
        ("We could of won.", "grammar", "of", "have"),
        ("She have a dog.", "grammar", "have", "has"),
        ("We stay when it look safe.", "grammar", "look", "looks"),
        ("They was late.", "grammar", "was", "were"),
        ("People says so.", "grammar", "says", "say"),
        ("I goes home.", "grammar", "goes", "go"),
        ("It can helps us.", "grammar", "helps", "help"),
        ("We did not went.", "grammar", "went", "go"),
        ("We want to studied.", "grammar", "studied", "study"),
        ("We have went home.", "grammar", "went", "gone"),
        ("We buyed it.", "grammar", "buyed", "bought"),
        ("I am agree.", "grammar", "agree", None),
        ("There is many ways.", "grammar", "is", "are"),
        ("We like this things.", "grammar", "this", "these"),
        ("We have many reason to go.", "grammar", "reason", "reasons"),
        ("We go every days.", "grammar", "days", "day"),
        ("We saw too much people.", "grammar", "much", "many"),
        ("It is more easier.", "grammar", "easier", None),
        ("It is the most biggest town.", "grammar", "biggest", None),
        ("We need informations.", "grammar", "informations", "information"),
        ("We are suppose to go.", "grammar", "suppose", "supposed"),
        ("Tea is better then milk.", "spelling", "then", "than"),
        ("Their are two.", "spelling", "Their", "There"),
        ("They have there own.", "spelling", "there", "their"),
        ("They talk on there phones.", "spelling", "there", "their"),
        ("We know your a friend.", "spelling", "your", "you're"),
        ("It is to late.", "spelling", "to", "too"),
        ("We will loose it.", "spelling", "loose", "lose"),
        ("It can effect us.", "spelling", "effect", "affect"),
        ("It has an affect on us.", "spelling", "affect", "effect"),
    ],
)
def test_a_mistake_and_its_correction(text, kind, wrong, better):
    assert found(text) == [(kind, wrong, better)]


@pytest.mark.parametrize(
    "text",
    [
        "Okonkwo met Priyanka and Leonardo da Vinci at UNESCO. Darrin did not come.",
        "My neighbour realised that her favourite programme was cancelled.",
        'He wrote, "i dont beleive it. we was there," and left.',
        "She wrote \u2018i don\u2019t beleive it\u2019 and \u201cthe the end\u201d on it.",
        "An hour, a university, a one-way street, a European, an MP and an honest man.",
        "Plan A is old, and a or b will do. Vitamin A activates it.",
        "Mr. Li came at 5 p.m. and brought figs, nuts, etc. for us, i.e. a snack... and tea.",
        "We asked (i) who and (ii) why. See www.exampel.org/pgae or write to jdoe@exampel.org now.",
        "She had had enough, and said that that was very very odd.",
        "Does he have one? Let it go. It is vital that she go. One of these cars is red.",
        "The will was read, and Will said so. Their free will helps. We could of course go.",
        "It was better then. We had less then, and it can effect change.",
        "In doing this students learn. It is a students' union.",
        "We value edu- cation and know- ledge.",
        "We saw saw the the big big dog dog there.",
    ],
)
def test_no_mistake(text):
    assert found(text) == []


@pytest.mark.parametrize(
    "text",
    [
        'A 12" ruler is wierd, and a 6" one is not.',
        'He said "stop and it was wierd. Then he said "go" to us.',
        "The boys' dog is wierd, and the girls' dog isn't.",
        'He said "stop" in a wierd way and "go" too.',
    ],
)
def test_stray_quotation_marks_hide_nothing(text):
    assert found(text) == [("spelling", "wierd", "weird")]


def test_the_assignments_words_are_no_misspellings():
    text = "The orbicularis moves, and i see it."
    assert [wrong for _, wrong, _ in found(text)] == ["orbicularis", "i"]
    marked = [("orbicularis", "spelling", 0.9), ("moves", "spelling", 0.9)]
    assert found(text, marked, ["orbicularis", "moves", "i"]) == [("punctuation", "i", "I")]


def test_sure_marks_count_and_rules_keep_their_suggestions():
    marked = [("dog", "grammar", 0.99), ("with", "grammar", 0.2), ("freind", "grammar", 0.99)]
    assert found("Both dog play with a freind.", marked) == [
        ("grammar", "dog", None),
        ("spelling", "freind", "friend"),
    ]


@pytest.mark.parametrize("kind", MISTAKES)
def test_marks_on_names_quotations_and_british_forms_are_dropped(kind):
    text = 'John and Xiu of NASA travelled by the grey centre to analyse colour and "ate good".'
    words = "John Xiu NASA travelled grey centre analyse colour good".split()
    assert found(text, [(word, kind, 0.99) for word in words]) == []


def test_a_stop_can_be_missing_within_a_line_but_not_after_a_title():
    marked = [("The", "punctuation", 0.99)]
    assert found("We went home The dog slept.", marked) == [("punctuation", "The", None)]
    assert found("Why we went home\n\nThe dog slept.", marked) == []


def test_any_text_gives_ordered_spans_whatever_the_thread_or_memory():
    rng = Random(0)
    pieces = (
        "a an the the i of could dont teh apple Becuase it's own \" ' . , - ( é 3 x,y \n".split(" ")
    )
    essays = [
        prepare("".join(rng.choice(pieces) + rng.choice(("", " ", " ", " ")) for _ in range(size)))
        for size in range(150)
    ]
    results = list(map(find_mistakes, essays))
    assert any(results)
    for essay, mistakes in zip(essays, results, strict=True):
        assert all(one.end <= other.start for one, other in pairwise(mistakes))
        for kind, start, end, better in mistakes:
            assert kind in MISTAKES
            assert 0 <= start < end <= len(essay.text)
            assert better != essay.text[start:end] == essay.text[start:end].strip()
    _token.cache_clear()
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(find_mistakes, essays)) == results
