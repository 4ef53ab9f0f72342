"""A regression on a frozen [CLS] vector: Mayfield and Black (2020), section 3.4."""

from pathlib import Path

from torch import nn

from aes_sdk.core.model.classifiers import Linear
from aes_sdk.core.model.features import SURFACE_SIZE
from aes_trainer.corpus import Corpus
from aes_trainer.feature_cache import FeatureCache
from aes_trainer.methods.classical import PromptData, fit_classical, logistic, restore_classical
from aes_trainer.model import Fitted, Model
from aes_trainer.neural.backbone import Backbone
from aes_trainer.neural.network import Network, new_encoder
from aes_trainer.neural.run import NeuralRun, restore_network
from aes_trainer.settings import ENCODER, Given, Settings

SUMMARY = "It classifies an essay by a frozen [CLS] vector (Mayfield and Black 2020)."
SETTINGS: tuple[str, ...] = (*ENCODER, "bins")


def defaults(given: Given) -> Given:
    """The paper's encoder."""
    return {"pooling": "cls", "encoder": "google-bert/bert-base-uncased", "scoring": "class"}


def fit(corpus: Corpus, settings: Settings, cache: FeatureCache, states: Path) -> Fitted:
    """Embed each essay once, and fit each prompt's regression."""
    frozen = NeuralRun(_network, corpus, settings, cache, states).fitted()
    return fit_classical(frozen.model, frozen.key, _regression, cache)


def restore(corpus: Corpus, settings: Settings, folder: Path) -> Model:
    """From the saved encoder and vectors."""
    model = restore_network(_network, corpus, settings, folder)
    return restore_classical(model, _regression, folder)


def _network(backbone: Backbone, settings: Settings, corpus: Corpus) -> Network:
    return Network(new_encoder(backbone, settings, global_first=True), nn.Identity()).eval()


def _regression(data: PromptData) -> Linear:
    """The paper has no surface features."""
    return logistic(data._replace(features=[vector[SURFACE_SIZE:] for vector in data.features]))
