import pickle
import re
from collections import ChainMap
from itertools import pairwise
from pathlib import Path
from random import Random

import pytest

from aes_sdk.core.feedback.mistake_types import RULES, Mistake
from aes_sdk.core.feedback.mistakes import MOST_READ, find_mistakes
from aes_sdk.core.model.proofreader import Proofreader, shipped_proofreader
from aes_sdk.core.system.threads import Workers
from aes_sdk.core.text.admission import prepare
from aes_sdk.core.text.spelling import correction, dictionary, is_misspelled

# By rule: sentences with one mistake as {written>suggestion}, and then right ones that are alike.
EXAMPLES = {
    "spelling": [
        "We {beleive>believe} it.",
        "{Becuase>Because} it rained, we left.",
        "Smoke is {harmfull>harmful} to us.",
        "The {enviroment>environment} needs our help.",
        "Okonkwo met Priyanka and Leonardo da Vinci at UNESCO. Darrin did not come.",
        "My neighbour realised that her favourite programme was cancelled.",
    ],
    "confused_words": [
        "They talk on {there>their} phones.",
        "We know {your>you're} a friend.",
        "It is {to>too} late to go out.",
        "Tea is better {then>than} milk.",
        "We should {of>have} asked first.",
        "It was better then. We could of course go there too.",
    ],
    "word_break": ["It helps {alot>a lot}.", "We cannot win {with out>without} him.", "I got out."],
    "informal": ["We are {gonna>going to} win.", "It {ain't>} fair.", "We are going to win."],
    "subject_verb": [
        "She {have>has} a dog.",
        "They {was>were} late.",
        "My sister {get>gets} mad a lot.",
        "Every day my uncle {drive>drives} to the airport.",
        "Does he have one? It is vital that she go. One of these cars is red.",
    ],
    "verb_form": ["It can {helps>help} us.", "We have {went>gone} home.", "Let it go."],
    "irregular_verb": [
        "We {buyed>bought} a new car.",
        "He {throwed>threw} it.",
        "It was {throwed>thrown} away.",
        "We tried a new car.",
    ],
    "tense": ["Last week we {visit>visited} the zoo and saw a lion.", "We visit the zoo often."],
    "plural": ["There are three {reason>reasons} for this.", "It is a students' union."],
    "uncountable": ["We need {informations>information}.", "We need information."],
    "a_an": [
        "We ate {a>an} apple.",
        "{A>An} hour passed.",
        "It is {an>a} useful tool.",
        "It took an hour to find a university, a one-way street and an honest man.",
        "Plan A always fails, and vitamin A activates it.",
    ],
    "article": ["I think that it is {good>a good} idea for us.", "My mother is at school."],
    "preposition": ["It depends {of>on} the weather.", "It consists of two parts."],
    "pronoun": ["He hurt {hisself>himself}.", "He hurt himself."],
    "word_form": ["It is {real>really} important to sleep.", "You should be careful."],
    "missing_word": ["I want {go>to go} home now.", "I must go home now."],
    "extra_word": ["We must {to>} leave early.", "We have to leave early."],
    "repeated_word": [
        "{The the>The} dog ran.",
        "She had had enough, and said that that was very odd.",
    ],
    "run_on": [
        "The store was {closed we>closed. We} went back home.",
        "The movie was long{, it>. It} lasted three hours.",
        "When the store closed, we went back home.",
    ],
    "comma": ["For example{ we>, we} could plant trees.", "Today we could plant trees."],
    "extra_comma": ["I think{,>} that it is a good plan.", "It is, I think, a good plan."],
    "spacing": ["We {walk,swim>walk, swim} and run.", "We raised 1,000 dollars."],
    "apostrophe": [
        "We {dont>don't} know.",
        "It {does'nt>doesn't} work.",
        "I rode in my {uncles>uncle's} truck.",
        "The {childs>child's} mother came.",
        "Both of my uncles drive trucks.",
    ],
    "capital": [
        "Then {i>I} left.",
        "We left. {then>Then} it rained.",
        "We speak {english>English}.",
        "Mr. Li came at 5 p.m. and brought figs, nuts, etc. for us.",
        "We asked (i) who and (ii) why. See www.exampel.org/pgae or write to jdoe@exampel.org now.",
    ],
}
MARKED = re.compile(r"\{(.*)>(.*)\}")


def found(text, given=()):
    essay = prepare(text)
    mistakes = find_mistakes(essay, given)
    return [(m.rule, essay.text[m.start : m.end], m.suggestion) for m in mistakes]


@pytest.mark.parametrize(
    ("rule", "example"), [(rule, text) for rule, texts in EXAMPLES.items() for text in texts]
)
def test_a_rules_examples(rule, example):
    expected = [(rule, written, right or None) for written, right in MARKED.findall(example)]
    assert found(MARKED.sub(r"\1", example)) == expected


def test_every_rule_has_examples_and_is_in_the_manual():
    manual = (Path(__file__).parents[1] / "docs/teachers/mistakes.md").read_text(encoding="utf-8")
    assert RULES.keys() - EXAMPLES.keys() == {"wording", "punctuation"}  # These name no mistake.
    assert set(re.findall(r"`(\w+)`", manual)) == RULES.keys()


def test_a_mistake_unpacks_into_four_values_and_keeps_its_rule():
    (mistake,) = find_mistakes(prepare("They talk on there phones."))
    kind, start, end, suggestion = mistake
    assert (kind, start, end, suggestion) == ("spelling", 13, 18, "their")
    assert mistake.explanation.startswith("“Their” means “belonging to them”, but “there”")
    for copy in (pickle.loads(pickle.dumps(mistake)), mistake.at(13, 18)):
        assert copy._asdict() == mistake._asdict()
    assert Mistake("grammar", 0, 1).rule == "wording"  # As an earlier release stored it.


@pytest.mark.parametrize(
    "text", ["He don't know it.", "We finna leave.", "They was at home.", "That ain't right."]
)
def test_a_dialect_is_explained_as_a_difference(text):
    (mistake,) = find_mistakes(prepare(text))
    assert mistake.kind == "grammar"
    assert "formal written English" in mistake.explanation


@pytest.mark.parametrize(
    "text",
    [
        "The thylakoids inside a chloroplast absorb light.",
        "Many influencers are paid to promote products on their livestreams.",
        "My abuela makes pozole for every birthday.",
        "The dirigible was moored to a mast above the airfield.",
        "We value edu- cation and know- ledge.",
        'He wrote, "i dont beleive it. we was there," and left.',
        "She wrote ‘i don’t beleive it’ and then wrote “the the end”.",
        "Why we went home\n\nThe dog slept all day.",
        "Dear Ms. Ortiz,\nThank you for your letter.",
        "The bus that takes us to school every morning is late because\nthe bridge is closed.",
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
    assert "wierd" in [written for _, written, _ in found(text)]


def test_the_teachers_words_are_right_in_any_inflection():
    text = "The two marketts were busy, and many familys came."
    assert [written for _, written, _ in found(text)] == ["marketts", "familys"]
    assert [written for _, written, _ in found(text, {"markett", "family"})] == ["familys"]


def test_a_guess_must_fit_its_sentence():
    assert correction("happend") == "happened"
    assert found("It will never happend again.")[0][2] in ("happen", None)


def test_a_cache_spares_the_tagger(monkeypatch):
    essay, cache, used = prepare("She have a dog."), {}, {}
    first = find_mistakes(essay, cache=cache)
    monkeypatch.delattr(Proofreader, "tag")
    assert find_mistakes(essay, cache=ChainMap(used, cache)) == first != []
    assert used == cache


def test_only_the_start_of_a_very_long_essay_is_read(monkeypatch):
    assert MOST_READ == 30_000
    monkeypatch.setattr("aes_sdk.core.feedback.mistakes.MOST_READ", 30)
    assert found("She have a dog. It is brown. They was late.") == [("subject_verb", "have", "has")]


@pytest.mark.slow
def test_any_text_gives_ordered_spans_whatever_the_threads_or_memory():
    rng = Random(0)
    pieces = "a an the i of could dont teh apple Becuase it's own \" ' . , - ( é 3 x,y \n".split(
        " "
    )
    essays = [
        prepare("".join(rng.choice(pieces) + rng.choice(("", " ", " ", " ")) for _ in range(size)))
        for size in range(50)
    ] + [prepare("x" * 900), prepare("and so on " * 60)]
    results = [[m._asdict() for m in find_mistakes(essay)] for essay in essays]
    assert any(results)
    for essay, mistakes in zip(essays, results, strict=True):
        assert all(one["end"] <= other["start"] for one, other in pairwise(mistakes))
        for mistake in mistakes:
            assert mistake["kind"] == RULES[mistake["rule"]].kind
            written = essay.text[mistake["start"] : mistake["end"]]
            assert "" != mistake["suggestion"] != written == written.rstrip() != ""
    shipped_proofreader()._remembered.clear()
    again = [find_mistakes(essay, workers=Workers(3)) for essay in reversed(essays)]
    assert [[m._asdict() for m in mistakes] for mistakes in reversed(again)] == results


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
