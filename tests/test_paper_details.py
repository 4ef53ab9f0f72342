"""The papers' pairs, votes, curricula, bins and features, each against its definition."""

import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from aes_sdk import InputError
from aes_sdk.core.estimators.vote import vote_of
from aes_sdk.core.model.classifiers import Linear
from aes_sdk.core.model.features import Reading
from aes_sdk.core.text.ngrams import ngram_hashes
from aes_sdk.core.text.words import hashes_of
from aes_trainer.configure import make_settings
from aes_trainer.corpus import Split
from aes_trainer.experiments.datasets import prompt_combinations
from aes_trainer.feature_cache import FeatureCache
from aes_trainer.methods.classes import binned
from aes_trainer.methods.classical import PromptData, logistic
from aes_trainer.methods.glove import read_vectors
from aes_trainer.methods.ngram import naive_bayes
from aes_trainer.methods.similarity import FIRST_ROWS, draw_pairs, listed_pair_loss
from aes_trainer.neural import loop
from aes_trainer.neural.heads import PaperHead
from aes_trainer.neural.loop import rate_factor
from aes_trainer.settings import recipes

pytestmark = pytest.mark.slow

SPLIT = Split([""] * 60, np.repeat([0, 1, 2], 20), np.tile(np.arange(4) / 3, 15))


def test_the_recipes_hold_the_papers_values():
    named = {name: make_settings(name, {}) for name in recipes()}
    rows = {n: (s.window, s.epochs, s.batch_size, s.learning_rate) for n, s in named.items()}
    assert rows["bexte"] == (1024, 5, 6, 1e-4)
    assert rows["bexte-instance"] == (1024, 10, 2, 1e-5)
    bexte = named["bexte"]
    assert (bexte.pairs, bexte.voters, bexte.scoring, bexte.fine_tune) == (1495, 25, "vote", True)
    assert {s.learning_rate for name, s in named.items() if "mayfield" in name} == {1e-5}
    default = make_settings(None, {"method": "instance"})
    assert (default.epochs, default.batch_size, default.learning_rate) == (10, 2, 1e-5)


@pytest.mark.parametrize("pairing", ["standard", "generalize"])
def test_listed_pairs_are_distinct_and_use_every_essay(pairing):
    pairs = draw_pairs(SPLIT, 110, pairing, random.Random(0))
    assert len({frozenset(pair) for pair in pairs}) == 110
    assert {essay for pair in pairs for essay in pair} == set(range(60))
    for a, b in pairs:
        assert SPLIT.scores[a] != SPLIT.scores[b]
        assert (SPLIT.prompts[a] == SPLIT.prompts[b]) == (pairing == "standard")
    assert min(Counter(SPLIT.prompts[a] for a, _ in pairs).values()) > 30


def test_more_pairs_than_exist_gives_all_of_them():
    assert len(draw_pairs(SPLIT, 10_000, "standard", random.Random(0))) == 3 * 20 * 15 // 2


def test_the_published_standard_pairs_come_from_one_prompt():
    pairs = draw_pairs(SPLIT, 110, FIRST_ROWS, random.Random(0))
    assert len(pairs) == 110
    assert {SPLIT.prompts[essay] for pair in pairs for essay in pair} == {0}


def test_the_papers_head_is_a_sigmoid_of_the_difference():
    torch.manual_seed(0)
    head, pair = PaperHead(26 + 8).eval(), torch.randn(2, 26 + 8)
    first, dropout, last = head.layers
    assert (dropout.p, last.bias) == (0.5, None)
    predicted = last(first(pair[0, 26:]) - first(pair[1, 26:])).sigmoid()
    loss = listed_pair_loss(head(pair)[:, 0], np.array([1.0, 0.4]))
    assert loss.item() == pytest.approx((predicted.item() - 0.8) ** 2, abs=1e-6)


def test_only_the_voters_vote():
    merits, scores = np.linspace(-2, 2, 100), np.linspace(0, 1, 100)
    vote = vote_of(merits, scores, stretched=False, voters=25).estimate(Reading(None, 0.3, None))
    votes = scores[::4] + 2 / (1 + np.exp(merits[::4] - 0.3)) - 1
    assert vote.score == pytest.approx(votes.mean())


def test_asap_bins():
    assert binned(np.arange(5) / 4, 4).tolist() == [0, 1, 2, 3, 3]
    assert binned(np.arange(4) / 3, 4).tolist() == [0, 1, 2, 3]
    assert binned(np.array([14, 15, 29, 30, 45, 60]) / 60, 4).tolist() == [0, 1, 1, 2, 3, 3]


def test_cycles_run_from_a_twenty_fifth_of_the_rate_to_all_of_it():
    cycle = [0.04, 0.52, 1, 0.52, 0.04]
    assert [rate_factor("cyclical", s, 10, 2) for s in range(10)] == pytest.approx(cycle * 2)
    assert [rate_factor("1-cycle", s, 5, 5) for s in range(5)] == pytest.approx(cycle)


@pytest.mark.parametrize(
    ("schedule", "epochs_run"), [("cyclical", 4), ("two-rate", 6), ("1-cycle", 7)]
)
def test_halting_rules(tmp_path, schedule, epochs_run):
    figures = iter([0.5, 0.7, 0.695, 0.6, 0.69, 0.65, 0.1])
    module, starts, ends = torch.nn.Linear(1, 1), [], []

    def loss(step, _):
        starts.extend([module.bias.item()] * (step % 3 == 0))
        return module.bias.sum()

    def validate():
        ends.append(module.bias.item())
        return next(figures)

    rates = [(list(module.parameters()), 0.1)]
    stage = loop.Stage("Test", module, rates, 21, loss, validate, 7, schedule)
    bench = FeatureCache(tmp_path, torch.device("cpu"))
    history = loop.run_stage(stage, tmp_path / "state.pt", 0, bench)
    assert len(history.figures) == len(history.seconds) == epochs_run
    assert module.bias.item() == ends[1]
    assert loop.run_stage(stage, tmp_path / "state.pt", 0, bench) == history
    if schedule == "two-rate":
        assert starts[4] == ends[2]
        assert ends[4] - starts[4] == pytest.approx((ends[2] - starts[2]) / 10, rel=0.05)


def test_the_ngrams_of_a_text():
    grams = [
        *(f"word:{gram}" for gram in ("go", "on", "!", "go on", "on !")),
        *(f"tag:{gram}" for gram in ("VB RP", "RP .", "VB RP .")),
        *(f"character:{gram}" for gram in ("go ", "o o", " on", "on!", "go o", "o on", " on!")),
    ]
    assert ngram_hashes("Go on!", ["VB", "RP", "."]).tolist() == sorted(hashes_of(grams))


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.integers(0, 1000), st.integers(2, 5))
def test_plain_arrays_give_scikit_learns_probabilities(seed, classes):
    rng, labels, scores = np.random.default_rng(seed), np.arange(30) % classes, np.zeros(classes)
    grams = [np.unique(rng.integers(80, size=20).astype(np.uint32)) for _ in labels]
    vectors = rng.normal(size=(30, 6))
    bayes = naive_bayes(PromptData(grams, labels, scores))
    counts = Counter(np.concatenate(grams).tolist())
    assert bayes.ngrams.tolist() == sorted(gram for gram, count in counts.items() if count >= 5)
    for linear, essays in (
        (bayes, grams),
        (logistic(PromptData(vectors, labels, scores)), vectors),
    ):
        plain: Linear = replace(linear, estimator=None)
        assert plain.probabilities(essays) == pytest.approx(linear.probabilities(essays))


@pytest.mark.parametrize(("count", "size"), [(n, k) for n in (7, 15) for k in range(2, n + 1)])
def test_at_most_ten_combinations_cover_every_prompt(count, size):
    names = [f"p{number}" for number in range(count)]
    chosen = prompt_combinations(names, size)
    assert len(chosen) == len({frozenset(combination) for combination in chosen}) <= 10
    assert {len(set(combination)) for combination in chosen} == {size}
    assert {name for combination in chosen for name in combination} == set(names)


def test_glove_files_as_they_come(tmp_path):
    path = tmp_path / "v.txt"
    lines = ["5 2", "The 9 9", "the 1 2 ", ". . . 7 7", "", "Mars 3 -4e0", "café 5 6"]
    path.write_text("\r\n".join(lines), encoding="utf-8-sig")
    vectors = read_vectors(str(path))
    assert vectors.mean(["the", "the", "mars", "cafe", "unknown"]).tolist() == [2.5, 1.5]
    assert vectors.mean(["unknown"]).tolist() == [0, 0]


@pytest.mark.parametrize("content", ["", "a 1 2\nb 1", "a 1 2\nb 1 x", "a 1 2\nb 1 2 3", "a nan 1"])
def test_a_bad_vector_file_is_named(tmp_path, content):
    (tmp_path / "v.txt").write_text(content)
    with pytest.raises(InputError, match=r"v\.txt.*a word and its numbers"):
        read_vectors(str(tmp_path / "v.txt"))
