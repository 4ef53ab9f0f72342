"""The tuned text steps against their plain definitions, on which every bundle's weights rest."""

import random
import re
import unicodedata
from collections import Counter
from math import log, log1p, sqrt

import numpy as np
import pytest
import tokenizers
from hypothesis import given, settings
from hypothesis import strategies as st

from aes_sdk.core.estimators.vote import Voters, difference
from aes_sdk.core.model.bundle import locate
from aes_sdk.core.model.features import surface_features
from aes_sdk.core.model.runtime import load_tokenizer
from aes_sdk.core.text import words as steps
from aes_sdk.core.text.document import Document
from aes_sdk.core.text.lookalikes import fold_lookalikes
from aes_sdk.core.text.prepared import Prepared, Prose, _echoed_by_piece
from aes_sdk.core.text.words import trigrams, words, words_by_line

seeded = settings(derandomize=True, deadline=None, max_examples=150, database=None)
_ASCII = [
    *"      .!?,'\"()-_\n\t\x1c\x00\x7f",
    "the ",
    "cat ",
    "it's ",
    "I",
    "i",
    "On",
    "3.5",
    "[SEP]",
]
_ASCII += ["the cat sat on it. ", "remarkable ", "incomprehensibilities "]
_OTHER = [*"\xa0\u2019\u201c\u2014\x92\u200b\u0301\xe9\u0130\u0430\u03a3\u4e2d\ufb01"]
# Drawn from a seed, since Hypothesis takes longer to draw 400 pieces than the test takes to run.
texts = st.builds(
    lambda bits, count, seed: "".join(random.Random(seed).choices(bits, k=count)),
    st.sampled_from([_ASCII, _ASCII + _OTHER]),
    st.integers(0, 12) | st.integers(0, 400),
    st.integers(),
)
normalised = texts.map(steps.normalise_plain)
DEFINITION = (locate("fast") / "tokenizer.json").read_text(encoding="utf-8")
TOKENIZE, PLAIN_TOKENIZER = load_tokenizer(DEFINITION), tokenizers.Tokenizer.from_str(DEFINITION)
PLAIN_TOKENIZER.no_truncation(), PLAIN_TOKENIZER.no_padding()
PLAIN_TOKENIZER.encode_special_tokens = True


@pytest.mark.slow
@seeded
@given(texts)
def test_normalising(text):
    plain = steps._INVISIBLE.sub("", text.translate(str.maketrans(steps._MISREAD_PUNCTUATION)))
    plain = unicodedata.normalize("NFKC", plain).replace(" \u0301", "'")
    plain = fold_lookalikes(plain.translate(str.maketrans(steps._PLAIN_PUNCTUATION)))
    lost = r"(?:(?<=[a-z0-9)\"'][.!?,:;])|(?<=[.!?][\"')])|(?<=[a-z]{2}))(?=[A-Z])"
    plain = re.sub(lost, " ", re.sub("--+", "-", plain))
    assert steps.normalise_plain(text) == " ".join(plain.split())


@pytest.mark.slow
@seeded
@given(normalised)
def test_words_and_tokens(text):
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text.lower()))
    assert words(text) == re.findall(r"[^\W_]+(?:'[^\W_]+)*", bare)
    pieces = steps.sentences(text)
    assert words_by_line(pieces) == list(map(words, pieces))
    assert TOKENIZE(text).tolist() == PLAIN_TOKENIZER.encode(text, add_special_tokens=False).ids


@pytest.mark.slow
@seeded
@given(normalised)
def test_echoes(text):
    essay, seen, lead_in, expected = Prepared.of(Prose(Document(), text)), set(), [], Counter()
    for index, written in enumerate(map(words, essay.sentences)):
        phrases = trigrams(lead_in + written)
        echoed = {n + step for n, known in enumerate(phrases) if known in seen for step in range(3)}
        expected[index] = sum(position >= len(lead_in) for position in echoed)
        seen.update(phrases)
        lead_in = (lead_in + written)[-2:]
    counts = list(map(len, words_by_line(essay.sentences)))
    assert _echoed_by_piece(counts, essay.repeated_phrases) == list(expected.values())


@pytest.mark.slow
@seeded
@given(normalised)
def test_surface_features(text):
    essay = Prepared.of(Prose(Document(), text))
    written, count, phrases = essay.words, max(len(essay.words), 1), trigrams(essay.words)
    lengths = np.array([min(len(word), 15) for word in written] or [0])
    parts = [part for part in essay.sentences if re.search(r"[^\W\d_]", part)] or [text]
    sizes = np.array([max(len(part.split()), 1) for part in parts])
    spans = [written[start : start + 50] for start in range(0, max(count - 50, 0) + 1, 25)]
    expected = {
        2: log1p(lengths.sum()),
        3: log(max(len(set(written)), 1)),
        5: sqrt(sum(len(word) >= 7 for word in set(written))),
        9: np.mean([len(set(span)) / max(len(span), 1) for span in spans]),
        10: 1 - len(set(phrases)) / len(phrases) if phrases else 0,
        11: lengths.mean(),
        12: lengths.std(),
        14: (lengths >= 10).mean(),
        16: np.log(sizes).mean(),
        17: np.log(sizes).std(),
        18: sizes[sizes > 40].sum() / sizes.sum(),
        20: sqrt(len(re.findall(r"\bi\b", text)) / count),
        21: sqrt(max(len(re.findall(r"\b[A-Z][a-z]", text)) - len(parts), 0) / count),
    }
    found = surface_features(essay, 1)
    assert {index: found[index] for index in expected} == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("spread", [0, 1e-9, 0.3, 2, 10])
def test_a_few_voters_stand_in_for_any_number(spread):
    merits = np.random.default_rng(0).normal(1, spread, 5000)
    voters = Voters.of(merits)
    assert len(voters.merits) <= 30 + 50 * spread
    for merit in np.linspace(-40, 40, 81):
        expected = difference(merit, merits).mean()
        assert voters.mean_difference(merit) == pytest.approx(expected, abs=1e-12)
