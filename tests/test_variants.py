"""The rewritten essays from which a reader learns what dialect and mistakes do to its features."""

import random

import numpy as np
import pytest
from conftest import graded_examples

from aes_sdk import Scorer
from aes_sdk.core.estimators.prior import prior_of
from aes_sdk.core.system.threads import ONE_THREAD
from aes_sdk.core.text.admission import normalise
from aes_sdk.core.text.document import Document
from aes_sdk.core.text.prepared import Prepared, Prose
from aes_trainer import variants
from aes_trainer.fairness import learn_fairness

TEXT = "There are people who do not have any yard. My mother's friend says that they are right."


@pytest.mark.parametrize("dialect", variants.DIALECTS)
def test_a_dialect_changes_the_grammar_and_keeps_the_topic(dialect):
    versions = {variants.in_dialect(TEXT, dialect, random.Random(seed)) for seed in range(10)}
    assert len(versions - {TEXT}) > 1
    assert all(word in text for text in versions for word in ("yard", "mother", "friend", "right"))


@pytest.mark.parametrize("seed", range(10))
def test_as_many_words_are_misspelled_as_were_asked_for(seed):
    wrong = variants.misspelled(TEXT, 5, random.Random(seed))
    assert sum(a != b for a, b in zip(TEXT.split(), wrong.split(), strict=True)) == 5


@pytest.mark.slow
def test_what_is_learned_takes_a_dialect_out_of_a_fit():
    bundle, texts = Scorer("fast")._engine.bundle, graded_examples()["essays"]

    def prepared(texts):
        return [Prepared.of(Prose(Document(), normalise(text))) for text in texts]

    def read(essays):
        return bundle.read(bundle.embed_all(essays, ONE_THREAD)).features

    essays, language = prepared(texts), prior_of(bundle).kinds[3]
    signals = bundle.manifest.signals
    arrays = learn_fairness(essays, read(essays), read, language, bundle.space, signals)
    rng = random.Random(1)
    rewritten = [variants.in_dialect(text, "African American", rng) for text in texts]
    moves = read(prepared(rewritten)) - read(essays)
    before, after = moves @ language, moves @ (language - arrays["fair_form"] @ language)
    assert before.mean() < 0 and np.abs(after.mean()) < -before.mean() / 3
