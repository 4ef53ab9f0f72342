"""Loads a Hugging Face encoder, whole or cut to its first layers."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
import transformers

from aes_sdk.core.errors import TrainingError
from aes_sdk.core.model.runtime import Windowing, load_tokenizer
from aes_sdk.core.text.prepared import Tokenize
from aes_trainer.settings import Settings

_USUAL_LIMIT = 512


@dataclass(frozen=True)
class Backbone:
    """A pretrained transformer, its tokenizer, and how an essay is cut up for it."""

    model: Any
    tokenizer: Any
    windowing: Windowing

    @property
    def tokenizer_json(self) -> str:
        """As a bundle holds it."""
        return str(self.tokenizer.backend_tokenizer.to_str())

    @cached_property
    def tokenize(self) -> Tokenize:
        """The runtime's tokenizer, so that training sees the same ids as scoring."""
        return load_tokenizer(self.tokenizer_json)

    @cached_property
    def weights_hash(self) -> str:
        """A hash of the weights at first use, which is before any training."""
        digest = hashlib.sha256()
        for weights in self.model.state_dict().values():
            digest.update(weights.cpu().numpy().tobytes())
        return digest.hexdigest()

    def save(self, folder: Path) -> None:
        """In a form that `load_backbone` opens."""
        self.model.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)


def load_backbone(
    name: str, layers: int | None, window: int, truncate: bool = False, seed: int = 0
) -> Backbone:
    """Load an encoder by hub name or folder. A smaller encoder than `layers` is kept whole."""
    torch.manual_seed(seed)  # Loading draws any weights that the files lack.
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    if (name.startswith((".", "~")) or Path(name).is_absolute()) and not Path(name).is_dir():
        raise TrainingError(f"The encoder folder {name} does not exist. Check --encoder.")
    try:
        config = transformers.AutoConfig.from_pretrained(name)
        if layers and layers < config.num_hidden_layers:
            _cut(config, layers)
        model = transformers.AutoModel.from_pretrained(name, config=config, dtype="float32")
        tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    except (OSError, ValueError) as error:
        raise TrainingError(
            f"Cannot load the encoder {name!r}: {str(error).splitlines()[0]} Give --encoder a "
            "Hugging Face model name that this machine can download, or a folder that holds one."
        ) from error
    if config.is_encoder_decoder or not hasattr(tokenizer, "backend_tokenizer"):
        raise TrainingError(
            f"{name!r} is not a text encoder with a tokenizer.json. Choose a BERT-like --encoder."
        )
    longest = min(tokenizer.model_max_length, _positions(model) or window or _USUAL_LIMIT)
    if window > longest:
        raise TrainingError(f"{name!r} reads at most {longest} tokens at once. Lower --window.")
    size = window or min(longest, _USUAL_LIMIT)
    return Backbone(model.eval(), tokenizer, _windowing(tokenizer, size, truncate))


def backbone_of(settings: Settings, name: str, layers: int | None) -> Backbone:
    """Convolutions use only the token table, so their window may be longer than the encoder's."""
    if not (settings.teacher or settings.convolutions):
        return load_backbone(name, layers, settings.window, settings.truncates, settings.seed)
    backbone = load_backbone(name, 1, 0, seed=settings.seed)
    return replace(backbone, windowing=replace(backbone.windowing, size=settings.window))


def _positions(model: Any) -> int | None:
    """RoBERTa and related models number their positions from just after the padding token."""
    count = getattr(model.config, "max_position_embeddings", None)
    table = getattr(getattr(model, "embeddings", None), "position_embeddings", None)
    padding = getattr(table, "padding_idx", None)
    return count if count is None or padding is None else int(count - padding - 1)


def _cut(config: Any, layers: int) -> None:
    config.num_hidden_layers = layers
    for per_layer in ("attention_window", "layer_types"):
        if isinstance(values := getattr(config, per_layer, None), list):
            setattr(config, per_layer, values[:layers])


def _windowing(tokenizer: Any, size: int, truncate: bool) -> Windowing:
    bare = tokenizer("a", add_special_tokens=False)["input_ids"]
    wrapped = tokenizer("a")["input_ids"]
    start = wrapped.index(bare[0])
    return Windowing(size, tuple(wrapped[:start]), tuple(wrapped[start + len(bare) :]), truncate)
