"""Words that a reader finds to say nothing earn nothing."""

import random

import essays
import numpy as np
import pytest
from conftest import FIXTURES

from aes_sdk import Flag, Scorer
from aes_sdk.model.marking import Words
from aes_sdk.model.padding import padding_ranges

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
        logits = rng.normal(rng.normal(0, 4), 4, count).astype(np.float32)
        ranges = padding_ranges(Words.of(written, np.ones(count, np.int32), count), logits)
        edges = [edge for own in ranges for edge in own]
        assert edges == sorted(set(edges))
        assert all(f" {text[start:end]} " in f" {text} " for start, end in ranges)
        found += bool(ranges)
    assert found > 20
