"""Whether a text is writing at all: no keyboard mash, other language, or words in no order."""

import numpy as np

from aes_sdk.core.flags import Flag
from aes_sdk.core.model.encoder import Embeddings
from aes_sdk.core.model.manifest import Manifest
from aes_sdk.core.text.english import is_english
from aes_sdk.core.text.features import SURFACE_SIZE
from aes_sdk.core.text.prepared import Prepared

_MASHED_SHARE = 0.25
# The share of words out of order. A reader suspects fewer, in honest and in shuffled essays.
_DISORDER, _READERS_DISORDER, _WORDS_FOR_ORDER = 0.25, 0.15, 12


def garbled(essay: Prepared, embedding: Embeddings, manifest: Manifest) -> bool:
    """Whether it would be flagged as gibberish or as not English."""
    return bool(garbled_words(essay, manifest)) or disordered(essay, embedding, manifest)


def garbled_words(essay: Prepared, manifest: Manifest) -> Flag | None:
    """Mash is not English either, so it comes first."""
    facts = essay.facts
    mashed = sum(facts.lengths[facts.is_mash].tolist())
    if mashed >= _MASHED_SHARE * int(np.add.reduce(facts.lengths)):
        return Flag.GIBBERISH
    if manifest.language == "en" and not is_english(essay.words, facts.is_function):
        return Flag.NOT_ENGLISH
    return None


def disordered(essay: Prepared, embedding: Embeddings, manifest: Manifest) -> bool:
    """Whether the encoder finds its words shuffled."""
    if "order" not in manifest.signals or len(essay.words) < _WORDS_FOR_ORDER:
        return False
    least = _READERS_DISORDER if manifest.method == "reader" else _DISORDER
    return bool(embedding[SURFACE_SIZE + manifest.signals.index("order")] >= least)
