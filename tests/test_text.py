import random
import unicodedata

import numpy as np
import pytest
from conftest import example
from hypothesis import given, settings
from hypothesis import strategies as st

from aes_sdk.core.model.features import SURFACE_SIZE, surface_features
from aes_sdk.core.model.runtime import Windowing
from aes_sdk.core.text.admission import Refusal, admit, normalise, prepare
from aes_sdk.core.text.prose.template import Template
from aes_sdk.core.text.words import sentences

seeded = settings(derandomize=True, deadline=None, max_examples=300, database=None)
any_text = st.text(st.characters() | st.sampled_from(" \n.!?'\"aA1\u200b\u0430\u0301\xb4\ud800"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("One.\r\n\r\nTwo\xa0 three. \t", "One. Two three."),
        ("\u201cIt\u2019s\u201d \u2014 so\u2026", '"It\'s" - so...'),
        ("don\xb4t \x93go\x94", 'don\'t "go"'),
        ("The end.Next up", "The end. Next up"),
        ('He said "no."Then left', 'He said "no." Then left'),
        ("My TitleThe first", "My Title The first"),
        ("The U.S.A. has 3.5", "The U.S.A. has 3.5"),
        ("s\u200bch\xadool\ufeff\ud800", "school"),
        ("\u0430 g\u043e\u043ed d\u0430y", "a good day"),
        ("x < y and <3", "x < y and <3"),
        ("Это хорошая школа, а не office", "Это хорошая школа, а не office"),
    ],
)
def test_normalise(text, expected):
    assert normalise(text) == expected


@seeded
@given(any_text, st.sampled_from(["NFC", "NFD", "NFKC", "NFKD"]))
def test_unicode_form_changes_nothing(text, form):
    assert normalise(unicodedata.normalize(form, text)) == normalise(text)


@pytest.mark.slow
@seeded
@given(any_text)
def test_any_text_gives_finite_features(text):
    essay = prepare(text)
    features = surface_features(essay, len(essay.words))
    assert features.shape == (SURFACE_SIZE,)
    assert np.isfinite(features).all()
    assert 0 <= essay.repeated_share < 1
    assert isinstance(admit(text), Refusal) == (not essay.words)


@seeded
@given(any_text)
def test_sentences_join_up_to_the_text(text):
    assert "".join(sentences(text)) == text


@pytest.mark.slow
@seeded
@given(st.integers(0, 3000), st.integers(4, 200))
def test_windows_cover_every_token_once(length, size):
    windows = Windowing(size, (-1,), (-2,)).split(list(range(length)))
    assert [id_ for window in windows for id_ in window[1:-1]] == list(range(length))
    assert all(len(w) <= size and (w[0], w[-1]) == (-1, -2) for w in windows)


def test_an_honest_essay_loses_nothing():
    text = normalise(example("amara"))
    assert prepare(text).text == text


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("stops", [True, False])
def test_an_edited_copy_is_dropped(seed, stops):
    rng = random.Random(seed)
    text = normalise(example("amara") if stops else example("amara").replace(".", ""))
    copy = " ".join("thing" if rng.random() < 0.1 else word for word in text.split())
    assert len(prepare(f"{text} {copy}").text) == pytest.approx(len(text), rel=0.08)


def test_one_word_over_and_over_is_dropped():
    assert len(prepare("Yes. " * 500).words) < 10
    assert len(prepare("good " * 500).words) <= 20


PIECES = [
    *"\n\n\r\t  .,:;!?()[]\"'-_*=1aA\u2022\u0301\u0316\u200b\ufb01\u0430\ud800\u0130\xdf",
    *("Name: ", "Works Cited", "2019", "Okafor, N.", "http://", "word count ", "<p>", "</p>"),
    *("&#", "&amp;", "Dear ", "Mr. Tran", "Period 4", "____", "Say why.", "school is good "),
]
pages = st.lists(st.sampled_from(PIECES), max_size=60).map("".join)


@pytest.mark.slow
@seeded
@given(pages, pages)
def test_every_scored_letter_leads_back_to_its_place(text, teachers):
    essay = prepare(text, Template(teachers, teachers[::2]))
    document, left_out = essay.prose.document, essay.ignored()
    assert all(0 <= span.start <= span.end <= len(document) for span in left_out)
    for index, letter in enumerate(essay.text):
        if letter.isascii() and letter.isalnum():
            start, end = essay.in_document(index, index + 1)
            assert not any(span.start <= start < span.end for span in left_out)
            assert end == start + 1
            assert document[start] == letter or not document[start].isascii()


def test_a_pile_of_marks_is_cut_to_what_a_language_could_have():
    assert len(normalise("a" + "\u0316\u0301" * 99_990)) <= 31
