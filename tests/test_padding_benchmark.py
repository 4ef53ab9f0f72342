"""The padding benchmark changes an essay only as it says, and keeps its two sets apart."""

import random
from collections import Counter

import pytest

pytest.importorskip("aes_trainer.corpus")

from benchmarks.padding import PLACES, load_forms, padded, shuffled

ESSAY = "Bees dance. Others watch!\n\nWhy do they? It points to food. Then all fly off."
PIECES = ["Alpha beta.", "Gamma delta.", "Epsilon."]


@pytest.mark.parametrize("place", PLACES)
def test_padding_adds_each_piece_and_keeps_the_essay(place):
    added = " ".join(PIECES).split()
    for seed in range(20):
        words = padded(ESSAY, PIECES, place, random.Random(seed)).split()
        assert [word for word in words if word in added] == added
        assert [word for word in words if word not in added] == ESSAY.split()


def test_shuffling_changes_only_the_order():
    text = shuffled(ESSAY, random.Random(0))
    assert text != ESSAY
    assert Counter(text) == Counter(ESSAY)


@pytest.mark.parametrize("suffix", ["", "_essays"])
def test_the_held_out_set_shares_no_line_with_the_development_set(suffix):
    def lines(name):
        texts = [text for named in load_forms(name + suffix).values() for text in named.values()]
        return {line for text in texts for line in text.splitlines() if line}

    assert len(lines("development") & lines("held_out")) == 0
