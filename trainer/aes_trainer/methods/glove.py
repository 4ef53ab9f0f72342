"""A regression on the mean word vector: Mayfield and Black (2020), section 3.2."""

import hashlib
from itertools import chain
from pathlib import Path

import numpy as np

from aes_sdk.cli.terminal import note, warn
from aes_sdk.core.errors import InputError
from aes_sdk.core.model.classifiers import WordVectors
from aes_sdk.core.model.manifest import VECTORS
from aes_sdk.core.text.words import hashes_of, words
from aes_sdk.formats.sources import open_lines
from aes_trainer.corpus import Corpus
from aes_trainer.feature_cache import FeatureCache
from aes_trainer.methods.classical import fit_classical, logistic, restore_classical
from aes_trainer.model import Fitted, Model
from aes_trainer.settings import Given, Settings

SUMMARY = "It classifies an essay by its mean word vector (Mayfield and Black 2020)."
SETTINGS: tuple[str, ...] = ("vectors", "bins")

_MOST_WORDS = 400_000  # All of glove.6B. The files list the commonest words first.
_FORMAT = "Give --vectors an unzipped text file with a word and its numbers on each line."


def defaults(given: Given) -> Given:
    """No vectors can be assumed."""
    if not given.get("vectors"):
        raise InputError(
            "The method glove needs word vectors. Give --vectors a file in GloVe's text format, "
            "such as glove.6B.300d.txt from nlp.stanford.edu/projects/glove."
        )
    return {"scoring": "class"}


def fit(corpus: Corpus, settings: Settings, cache: FeatureCache, states: Path) -> Fitted:
    """Read the vectors, and fit each prompt's regression."""
    vectors, key = cache.load_once(_vectors_and_key, settings.vectors)
    if not any(vectors.mean(essay.words).any() for essay in corpus.train.essays):
        raise InputError(
            f"{settings.vectors} has no word of these essays. Give vectors of their language."
        )
    return fit_classical(_model(corpus, settings, vectors), key, logistic, cache)


def restore(corpus: Corpus, settings: Settings, folder: Path) -> Model:
    """The checkpoint has its own copy of the vectors."""
    model = _model(corpus, settings, WordVectors.load(folder / VECTORS))
    return restore_classical(model, logistic, folder)


def _model(corpus: Corpus, settings: Settings, vectors: WordVectors) -> Model:
    return Model(
        settings=settings,
        corpus=corpus,
        extract=lambda essays: [vectors.mean(essay.words) for essay in essays],
        files={VECTORS: vectors.save},
        facts={"Word vectors": f"{Path(settings.vectors).name}, {len(vectors.words):,} words"},
    )


def _vectors_and_key(path: str) -> tuple[WordVectors, str]:
    vectors = read_vectors(path)
    digest = hashlib.sha256(vectors.words.tobytes() + vectors.vectors.tobytes())
    return vectors, digest.hexdigest()[:16]


def read_vectors(path: str) -> WordVectors:
    """From GloVe's text format: a word and its numbers on each line.

    Only lower-case single words are kept, as no other is ever looked up. Of "the" and "The", the
    lower-case one wins. A word2vec header line is skipped.
    """
    table: dict[str, np.ndarray] = {}
    capitalised: set[str] = set()
    with open_lines(Path(path), warn) as text:
        lines = ((number, line.rstrip()) for number, line in enumerate(text, 1) if line.strip())
        first = next(lines, (1, ""))
        if len(header := first[1].split()) == 2 and all(map(str.isdigit, header)):
            first = next(lines, (2, ""))
        width = len(first[1].split(" ")) - 1
        if width < 2:
            raise InputError(f"{path} holds no word vectors. {_FORMAT}")
        for number, line in chain([first], lines):
            written, vector = _entry(line, width, f"{path}, line {number}")
            found = words(written)
            if len(found) != 1 or len(found[0]) != len(written):
                continue
            word = found[0]
            if word not in table or (word in capitalised and word == written):
                table[word] = vector
                (capitalised.discard if word == written else capitalised.add)(word)
            if len(table) > _MOST_WORDS:
                table.popitem()
                note(f"Keeping the first {_MOST_WORDS:,} words of {path}.")
                break
    if not table:
        raise InputError(f"{path} holds no vector of a plain word. {_FORMAT}")
    hashes, firsts = np.unique(hashes_of(table), return_index=True)
    return WordVectors(hashes, np.array(list(table.values()))[firsts])


def _entry(line: str, width: int, where: str) -> tuple[str, np.ndarray]:
    written, *numbers = line.rsplit(" ", width)  # A few of glove.840B's entries hold spaces.
    try:
        with np.errstate(over="ignore"):
            vector = np.array(numbers, dtype=np.float32).astype(np.float16)
    except ValueError:
        vector = np.empty(0, np.float16)
    surplus = " " in written and written.rsplit(" ", 1)[1].lstrip("-").replace(".", "").isdigit()
    if len(vector) != width or surplus or not np.isfinite(vector).all():
        raise InputError(f"{where} is not a word and {width} numbers, as the first is. {_FORMAT}")
    return written, vector
