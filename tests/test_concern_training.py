"""The concern screen's trainer, on a tiny encoder."""

import random

import numpy as np
import pytest
import torch
from transformers import BertConfig, BertModel

from aes_sdk.core.model import concerns
from aes_sdk.core.model.bundle import SHIPPED
from aes_trainer.concerns import classifier, data, export
from aes_trainer.concerns import filter as first_stage

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("shared_traces")]


def test_no_example_is_among_those_that_it_is_judged_on():
    trained_on = {example.text.lower() for example in data.read_examples()}
    for part in ("development", "held_out"):
        unseen = data.read_examples(SHIPPED.parent / "benchmarks" / "concern_examples" / part)
        assert unseen and trained_on.isdisjoint(example.text.lower() for example in unseen)


def test_the_exported_graphs_give_what_was_trained(tmp_path, monkeypatch):
    monkeypatch.setattr(first_stage, "_STEPS", 20)
    monkeypatch.setattr(classifier, "_SHARES", (1.0, 0.5))
    monkeypatch.setattr(classifier, "_EARLY_LAYER", 1)
    monkeypatch.setattr(classifier, "_EXITS", (1, 2))
    for module in (concerns, export):
        monkeypatch.setattr(module, "STAGES", concerns.STAGES[:3])
    (tmp_path / concerns.TOKENIZER).write_bytes((SHIPPED / "fast/tokenizer.json").read_bytes())
    screen, examples = concerns.Screen(tmp_path), random.Random(0).sample(data.read_examples(), 64)
    ordinary = data.sentences_of("The bus comes early. We are tired! Why is that? " * 9, screen)
    torch.manual_seed(0)
    cheap = first_stage.Filter(torch.randn(30522, 8))
    first_stage.train_filter(cheap, examples, ordinary, screen)
    cheap.freeze()
    sizes = BertConfig(
        hidden_size=24, num_hidden_layers=3, num_attention_heads=2, intermediate_size=32
    )
    arguments = examples, ordinary, screen, cheap
    model = classifier.train_classifier(*arguments, BertModel(sizes), tmp_path / "run.pt")
    resumed = classifier.train_classifier(*arguments, BertModel(sizes), tmp_path / "run.pt")
    export.write_filter(cheap, tmp_path)
    export.write_classifier(model, tmp_path)

    ids = np.concatenate(ordinary[:3])
    wanted = resumed([ids, np.tile(ids, 2)])[1][0].softmax(-1).detach().numpy()
    assert screen.probabilities(ids) == pytest.approx(wanted[1:], abs=0.01)
    logits = screen._filter.rate(ids, screen.sentence_edges(ids))
    assert logits == pytest.approx(cheap.rate(ordinary[:3]).numpy(), abs=1e-4)

    # Each exit predicts the last head, in the graphs as in PyTorch.
    states, means = ids[None], model.mean_states([ids])
    for stage, head, mean in zip(screen._stages, model.exits, means, strict=False):
        states, logit = stage.run(inputs=states)
        assert logit.item() == pytest.approx(head(mean).item(), abs=0.02)
        assert head(mean).sigmoid().item() == pytest.approx(1 - wanted[0], abs=0.02)
    assert not screen.probabilities(ids, filter_logit=-20).any()
