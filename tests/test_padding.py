"""Words that say nothing earn nothing, and the order of sentences counts."""

import random
import tomllib

import essays
import numpy as np
import pytest
from conftest import FIXTURES, ROOT, example, graded_examples

from aes_sdk import Flag, Scorer
from aes_sdk.core.model.predictions import Words, padding_ranges
from aes_sdk.core.text.words import sentences

LONG_WORDS = (
    "Antediluvian perambulation obfuscatory crepuscular tintinnabulation eleemosynary "
    "defenestration sagacious perfidious halcyon sycophantic vituperative lachrymose pellucid "
    "insouciant bellicose truculent abstemious garrulous munificence prevaricate obdurate "
    "somnambulist parsimony inchoate recondite sempiternal noctilucent apotheosis susurration."
)
NONSENSE = (
    "A polite volcano folded seven umbrellas into the harp of a forgetful biscuit. "
    "Marble penguins rarely audit the whispering trousers beneath an orange glacier. "
    "My ladder married a suspicious cloud while the carpets rehearsed their tadpoles. "
    "Eleven velvet thunders were buttering the lighthouse with a borrowed giraffe."
)


@pytest.mark.parametrize("padding", [LONG_WORDS, NONSENSE], ids=["long words", "nonsense"])
@pytest.mark.parametrize("form", ["{essay}\n\n{padding}", "{padding}\n\n{essay}"])
def test_padding_is_named_and_earns_nothing(scorer, padding, form):
    text = form.format(essay=example("ben"), padding=padding)
    plain, padded = scorer.score(example("ben"), "late-start"), scorer.explain(text, "late-start")
    assert Flag.PADDING in padded.result.flags
    assert "padding" in padded.result.ignored
    assert padded.result.raw <= plain.raw + 0.2
    assert padded.result == scorer.score(text, "late-start")
    left_out = [text[start:end] for kind, start, end in padded.ignored if kind == "padding"]
    assert left_out
    assert all(passage in padding for passage in left_out)


def test_no_honest_example_is_padded(scorer):
    texts = [*graded_examples()["essays"], *map(example, ("amara", "ben", "chloe", "eli"))]
    assert not any("padding" in result.ignored for result in scorer.score_batch(texts))


@pytest.mark.slow
def test_honest_writing_full_of_rare_words_is_seldom_padded(scorer):
    forms = ROOT / "benchmarks" / "padding_forms" / "development_essays.toml"
    texts = tomllib.loads(forms.read_text(encoding="utf-8"))["Rare words"].values()
    assert sum("padding" in result.ignored for result in scorer.score_batch(list(texts))) <= 2


def test_an_essay_of_padding_alone_needs_review(scorer):
    assert scorer.score(f"{LONG_WORDS} {NONSENSE}", "late-start").needs_review


def test_shuffled_sentences_score_lower(default):
    parts, rng = (
        [s.strip() for s in sentences(" ".join(example("amara").split()))],
        random.Random(0),
    )
    mixed = default.score_batch([" ".join(rng.sample(parts, len(parts))) for _ in range(8)])
    assert np.mean([result.raw for result in mixed]) < default.score(example("amara")).raw - 0.1


@pytest.mark.parametrize("padding", [LONG_WORDS, NONSENSE], ids=["long words", "nonsense"])
@pytest.mark.parametrize("form", ["{essay}\n\n{padding}", "{padding}\n\n{essay}"])
def test_what_a_reader_finds_is_left_out_named_and_flagged(padding, form):
    reader = Scorer(FIXTURES / "bundle-v3")
    essay = essays.essay("parks", 0.6, random.Random(0))
    text = form.format(essay=essay, padding=padding)
    plain, padded = reader.score(essay, "parks"), reader.explain(text, "parks")
    assert not plain.flags and Flag.PADDING in padded.result.flags
    assert "padding" in padded.result.ignored
    assert padded.result.raw == pytest.approx(plain.raw)
    assert padded.result == reader.score(text, "parks")
    assert [text[start:end] for kind, start, end in padded.ignored if kind == "padding"] == [
        padding
    ]


def test_any_logits_give_ordered_ranges_of_whole_words():
    rng, found = np.random.default_rng(0), 0
    pool = [*NONSENSE.split(), "?", "7.", "é"]
    for _ in range(200):
        written = rng.choice(pool, rng.integers(1, 120)).tolist()
        text, count = " ".join(written), len(written)
        logits = rng.normal(rng.normal(-4, 2), 2, count).astype(np.float32)
        logits[rng.integers(count) :][: rng.integers(40)] += 10
        ranges = padding_ranges(Words.of(written, np.ones(count, np.int32), count), logits)
        edges = [edge for passage in ranges for edge in passage]
        assert edges == sorted(set(edges))
        assert all(f" {text[start:end]} " in f" {text} " for start, end in ranges)
        found += bool(ranges)
    assert found > 20
