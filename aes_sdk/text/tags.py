"""Part-of-speech tags from spaCy, which only n-gram models trained with --tags need."""

import threading
from collections.abc import Sequence

from aes_sdk.errors import BundleError

PIPELINE = "en_core_web_sm"
_UNUSED = ["parser", "senter", "ner", "attribute_ruler", "lemmatizer"]


class Tagger:
    def __init__(self) -> None:
        try:
            import spacy

            self._pipeline = spacy.load(PIPELINE, exclude=_UNUSED)
        except (ImportError, OSError) as error:
            raise BundleError(
                f"Part-of-speech tags need spaCy and its {PIPELINE}. Install the extra "
                'aes-sdk[spacy] (in a clone: pip install ".[spacy]") and run `python -m spacy '
                f"download {PIPELINE}`, or train the model without --tags."
            ) from error
        self.version = str(self._pipeline.meta["version"])
        self._lock = threading.Lock()

    def __call__(self, texts: Sequence[str]) -> list[list[str]]:
        # The zone frees the words that spaCy would keep forever. Threads cannot share one.
        with self._lock, self._pipeline.memory_zone():
            return [[token.tag_ for token in self._pipeline(text)] for text in texts]
