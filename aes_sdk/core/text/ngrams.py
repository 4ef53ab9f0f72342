"""The n-grams of Mayfield and Black (2020), section 3.1, and the tagger behind some of them."""

import re
import threading
from collections.abc import Sequence

import numpy as np

from aes_sdk.core.errors import BundleError
from aes_sdk.core.text.words import Hashes, hashes_of

_TOKEN = re.compile(r"\w+(?:'\w+)*|\S")


def ngram_hashes(text: str, tags: Sequence[str] = ()) -> Hashes:
    """Which word 1-2, tag 2-3 and character 3-4 grams a normalised text has, each once."""
    text = text.lower()
    kinds = (
        ("word", _TOKEN.findall(text), " ", (1, 2)),
        ("tag", tags, " ", (2, 3)),
        ("character", text, "", (3, 4)),
    )
    grams = {
        f"{kind}:{glue.join(units[start : start + size])}"
        for kind, units, glue, sizes in kinds
        for size in sizes
        for start in range(len(units) - size + 1)
    }
    return np.unique(hashes_of(grams))


PIPELINE = "en_core_web_sm"
_UNUSED = ["parser", "senter", "ner", "attribute_ruler", "lemmatizer"]


class Tagger:
    """spaCy's part-of-speech tagger, which threads may share."""

    def __init__(self) -> None:
        try:
            import spacy

            self._pipeline = spacy.load(PIPELINE, exclude=_UNUSED)
        except (ImportError, OSError) as error:
            raise BundleError.coded(
                "no_tagger",
                f"Part-of-speech tags need spaCy and its {PIPELINE}.",
                'Install the extra aes-sdk[spacy] (in a clone: pip install ".[spacy]") and run '
                "`python -m spacy download {pipeline}`, or train the model without {tags}.",
                pipeline=PIPELINE,
            ) from error
        self.version = str(self._pipeline.meta["version"])
        self._lock = threading.Lock()

    def __call__(self, texts: Sequence[str]) -> list[list[str]]:
        """The tags of each text's tokens."""
        # The zone frees the words that spaCy would keep forever. Threads cannot share one.
        with self._lock, self._pipeline.memory_zone():
            return [[token.tag_ for token in self._pipeline(text)] for text in texts]
