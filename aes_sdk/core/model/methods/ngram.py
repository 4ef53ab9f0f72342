"""The method `ngram`: Naive Bayes on the n-grams that an essay has."""

from collections.abc import Sequence
from pathlib import Path

from aes_sdk.core.model.encoder import Embeddings
from aes_sdk.core.model.manifest import Manifest
from aes_sdk.core.model.methods.classifier import ClassifierModel, untokenized_surface
from aes_sdk.core.system.threads import Workers
from aes_sdk.core.text.ngrams import Tagger, ngram_hashes
from aes_sdk.core.text.prepared import Prepared


class NgramModel(ClassifierModel):
    """It needs spaCy only if it was trained with part-of-speech tags."""

    def __init__(self, folder: Path, manifest: Manifest, device: str, trust_pickle: bool) -> None:
        super().__init__(folder, manifest, device, trust_pickle)
        self._tagger = Tagger() if manifest.tags else None

    def embed_all(self, essays: Sequence[Prepared], workers: Workers) -> list[Embeddings]:
        """Classify each essay's n-grams."""
        return workers.map(self._embed, essays)

    def _embed(self, essay: Prepared) -> Embeddings:
        tags = self._tagger([essay.text])[0] if self._tagger else ()
        return self.embedding(untokenized_surface(essay), ngram_hashes(essay.text, tags))
