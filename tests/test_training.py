"""Pairs, the corpus and the loop, on a tiny encoder."""

import random
from dataclasses import replace

import essays
import numpy as np
import pytest
import torch
from conftest import ROOT, run

from aes_sdk import InputError, Scale
from aes_sdk.core.estimators.vote import difference, vote_of
from aes_sdk.core.model.features import Reading
from aes_sdk.core.rubric import Rubric
from aes_trainer.checkpoint import Checkpoint
from aes_trainer.configure import make_settings
from aes_trainer.corpus import Sources, read_corpus
from aes_trainer.feature_cache import FeatureCache
from aes_trainer.methods.similarity import epoch_batches, pair_loss, validation_references
from aes_trainer.neural import loop
from aes_trainer.neural.backbone import load_backbone
from aes_trainer.neural.corruption import Corrupter
from aes_trainer.neural.pruning import narrow_feed_forward
from aes_trainer.splitting import divide
from aes_trainer.train import train

pytestmark = pytest.mark.slow

CPU = torch.device("cpu")


def corpus_of(folder, topics=tuple(essays.TOPICS)):
    rows = [row for topic in topics for row in essays.graded(topic, 30)]
    return divide(
        read_corpus(Sources([str(essays.write_csv(folder / "d.csv", rows))]), print), 0, print
    )


@pytest.mark.parametrize(("pairing", "pairs"), [("standard", [(0, 1)]), ("generalize", [(1, 2)])])
def test_pairs_follow_the_mode_and_drop_equal_scores(pairing, pairs):
    merits, scores, prompts = [0.3, -1.0, 2.0], [1.0, 0.2, 1.0], [0, 0, 1]
    errors = [
        1 / (1 + np.exp(merits[b] - merits[a])) - (scores[a] - scores[b] + 1) / 2 for a, b in pairs
    ]
    loss = pair_loss(torch.tensor(merits), np.array(scores), np.array(prompts), pairing)
    assert float(loss) == pytest.approx(np.mean(np.square(errors)), rel=1e-5)


def test_the_vote_is_the_papers():
    merits, scores = np.array([-1.0, 0.5, 2.0]), np.array([0.0, 0.6, 1.0])
    differences = 2 / (1 + np.exp(merits - 0.7)) - 1
    assert difference(0.7, merits) == pytest.approx(differences)
    vote = vote_of(merits, scores, stretched=False).estimate(Reading(None, 0.7, None))
    assert vote.score == pytest.approx(np.mean(scores + differences))


@pytest.mark.parametrize("pairing", ["standard", "generalize"])
def test_batches_and_validation_pairs_follow_the_mode(tmp_path, pairing):
    corpus = corpus_of(tmp_path)
    batches = epoch_batches(corpus.train, 8, pairing, random.Random(0))
    assert sorted(index for batch in batches for index in batch) == list(range(len(corpus.train)))
    mixed = any(len(set(corpus.train.prompts[batch])) > 1 for batch in batches)
    assert mixed == (pairing == "generalize")
    references = validation_references(corpus, pairing, 0)
    for prompt, chosen in zip(corpus.validation.prompts, references, strict=True):
        assert (corpus.train.prompts[chosen] == prompt).tolist() == [pairing == "standard"] * 15


def test_each_prompt_is_scaled_by_its_own_range(tmp_path):
    corpus = corpus_of(tmp_path)
    assert {prompt.name: prompt.scale for prompt in corpus.prompts} == essays.SCALES
    for index in range(3):
        scores = corpus.train.scores[corpus.train.of_prompt(index)]
        assert (scores.min(), scores.max()) == (0, 1)


def test_copies_of_an_essay_are_not_held_out_against_each_other(tmp_path):
    source = essays.write_csv(tmp_path / "d.csv", essays.graded("parks", 30) * 2)
    sources = Sources([str(source)], rubric=Rubric.of(Scale(1, 6)))
    corpus = divide(read_corpus(sources, print), 0, print)
    assert (len(corpus.train), len(corpus.validation)) == (50, 10)
    assert not set(corpus.train.texts) & set(corpus.validation.texts)


def test_one_prompt_pairs_the_standard_way(tmp_path, tiny_encoder):
    settings = make_settings(None, {"encoder": str(tiny_encoder), "layers": 1})
    trained = train(corpus_of(tmp_path, ["parks"]), settings, Checkpoint(tmp_path / "c"), CPU)
    assert (settings.pairing, trained.settings.pairing) == ("generalize", "standard")
    assert len(trained.backbone.model.encoder.layer) == 1
    assert max(trained.history) > 0.7


def test_the_best_epoch_is_kept(tmp_path):
    module, seen, figures = torch.nn.Linear(1, 1), [], iter([0.1, 0.8, 0.3])

    def validate():
        seen.append(module.bias.item())
        return next(figures)

    rates = [(list(module.parameters()), 0.1)]
    stage = loop.Stage("Test", module, rates, 6, lambda *_: module.bias.sum(), validate, 3)
    history = loop.run_stage(stage, tmp_path / "state.pt", 0, FeatureCache(tmp_path, CPU))
    assert history.figures == [0.1, 0.8, 0.3]
    assert module.bias.item() == seen[1] != seen[2]


@pytest.fixture(scope="module")
def fine_tuned(tmp_path_factory, tiny_encoder):
    """A corpus, settings, and the model that an unbroken run gives."""
    folder = tmp_path_factory.mktemp("unbroken")
    options = {"encoder": str(tiny_encoder), "layers": 1, "fine_tune": True, "epochs": 2}
    corpus, settings = corpus_of(folder), make_settings(None, options | {"batch_size": 16})
    return corpus, settings, train(corpus, settings, Checkpoint(folder / "c"), CPU)


@pytest.mark.parametrize("stop_at", [3, 7])  # In the first epoch, and in the second.
def test_a_stopped_run_resumes_to_the_same_weights(tmp_path, fine_tuned, monkeypatch, stop_at):
    corpus, settings, unbroken = fine_tuned
    steps, descend = [], loop._descend

    def counted(*arguments):
        steps.append(1)
        if len(steps) == stop_at:
            raise KeyboardInterrupt
        descend(*arguments)

    monkeypatch.setattr(loop, "_pause_after", lambda _: 0)
    monkeypatch.setattr(loop, "_descend", counted)
    checkpoint = Checkpoint(tmp_path / "b")
    with pytest.raises(KeyboardInterrupt):
        train(corpus, settings, checkpoint, CPU)
    assert "not finished" in run("export", tmp_path / "b", "-o", tmp_path / "m", status=2).stderr
    resumed = train(corpus, settings, checkpoint, CPU)
    assert len(steps) == 2 * 5 + 1
    assert resumed.history == unbroken.history
    for trained in (resumed, checkpoint.load()):
        torch.testing.assert_close(
            trained.network.state_dict(), unbroken.network.state_dict(), rtol=0, atol=0
        )
    reseeded = train(corpus, replace(settings, seed=1), checkpoint, CPU)
    assert not np.array_equal(reseeded.train_embeddings, unbroken.train_embeddings)


def test_pruning_loses_nothing_that_other_neurons_can_stand_in_for(tiny_encoder):
    model = load_backbone(str(tiny_encoder), None, 128).model.requires_grad_(False)
    for layer in model.encoder.layer:
        layer.intermediate.dense.weight[16:] = layer.intermediate.dense.weight[:16].mul_(30)
        layer.output.dense.weight.mul_(30)
    sample, unseen = torch.randint(5, 100, (2, 20, 30), generator=torch.Generator().manual_seed(0))
    before = model(unseen).last_hidden_state
    narrow_feed_forward(model, 16, [sample])
    assert model.encoder.layer[1].output.dense.weight.shape == (16, 16)
    torch.testing.assert_close(model(unseen).last_hidden_state, before, atol=0.02, rtol=0)


def test_only_labelled_words_are_wrong():
    text = essays.graded("parks", 6)[5]["text"]
    labelled = Corrupter([text] * 5).add_mistakes(text.split(), random.Random(0))
    known = {word.strip(".,") for word in text.split()}
    assert all(word.strip(".,") in known for word, mistake in labelled if mistake is None)
    assert 0 < sum(mistake is not None for _, mistake in labelled) < len(labelled) / 2


def test_recipes_are_checked_and_options_win(tmp_path):
    shipped = make_settings(ROOT / "recipes" / "bexte.toml", {"seed": 4, "epochs": None})
    assert (shipped.pairs, shipped.seed, shipped.epochs) == (1495, 4, 5)
    for line in ("epoch = 3", "epochs = 0", "epochs = '3'", "pairing = 'all'", "epochs ="):
        (tmp_path / "r.toml").write_text(line)
        with pytest.raises(InputError, match=r"epoch|pairing|TOML"):
            make_settings(tmp_path / "r.toml", {})


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({}, ["--scale", "1:5"], "line 7: the score 6 is outside the scale 1:5"),
        ({"score": 3}, [], "same score"),
        ({}, ["--score-column", "mark"], "no column 'mark'"),
        ({}, ["--prompt-column", "id"], "fewer than 3 different essays"),
        ({}, ["--encoder", "./missing"], "does not exist"),
        ({}, ["--feed-forward", 8], "--method reader"),
        ({}, ["--window", 999], "Lower --window"),
        pytest.param(
            {}, ["--device", "cuda"], "no CUDA",
            marks=pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU"),
        ),
    ],
)  # fmt: skip
def test_bad_input_is_named_before_any_work(tmp_path, tiny_encoder, change, options, message):
    source = essays.write_csv(tmp_path / "d.csv", [r | change for r in essays.graded("parks", 30)])
    arguments = [source, "-o", tmp_path / "m", "--encoder", tiny_encoder, *options]
    assert message in run("train", *arguments, status=2).stderr
    assert list(tmp_path.iterdir()) == [source]
