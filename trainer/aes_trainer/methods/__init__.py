"""The methods that can be trained. A new one is a file here, and a line in METHODS.

What scores with its bundle is in `aes_sdk.core.model.methods`, under the same name.
"""

from pathlib import Path
from typing import Protocol

from aes_trainer.corpus import Corpus
from aes_trainer.feature_cache import FeatureCache
from aes_trainer.methods import bert_features, glove, instance, ngram, reader, similarity
from aes_trainer.model import Fitted, Model
from aes_trainer.settings import Given, Settings


class Method(Protocol):
    """What a method's module defines."""

    SUMMARY: str  # For the model card.
    SETTINGS: tuple[str, ...]  # Those that it has a use for. Any other is refused.

    def defaults(self, given: Given) -> Given:
        """The method's values for settings that were not given."""

    def fit(self, corpus: Corpus, settings: Settings, cache: FeatureCache, states: Path) -> Fitted:
        """Learn from the training essays. `states` is a folder for a stopped run's weights."""

    def restore(self, corpus: Corpus, settings: Settings, folder: Path) -> Model:
        """The model that `fit` gave, from the files that a checkpoint keeps of its parts."""


METHODS: dict[str, Method] = {
    "similarity": similarity,
    "instance": instance,
    "ngram": ngram,
    "glove": glove,
    "bert-features": bert_features,
    "reader": reader,
}
