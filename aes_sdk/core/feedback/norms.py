"""What a prompt's graded essays are like, worked out when its first essay is explained."""

import math
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from aes_sdk.core.feedback.factors import Attribution, attribute
from aes_sdk.core.feedback.genre import Genre, prompts_genre
from aes_sdk.core.model.bundle import Bundle
from aes_sdk.core.model.encoder import Embeddings
from aes_sdk.core.model.marks import PARTS
from aes_sdk.core.model.reading import MERIT
from aes_sdk.core.prompts.fitted import FittedPrompt, Sample, bundled_sample
from aes_sdk.core.scale import Floats
from aes_sdk.core.system.forks import no_fork
from aes_sdk.core.text.features import Surface
from aes_sdk.core.text.repeats import Phrases
from aes_sdk.core.text.word_facts import WordFacts

_STEADYING_ESSAYS = 450  # From all of the bundle's prompts together.
_FEWEST_BETTER = 3
_SHARED = 0.02


@dataclass(frozen=True)
class Norms:
    """What an essay on one prompt is held against."""

    mean: float  # Of the unit scores.
    attribution: Attribution
    columns: dict[str, int]  # Where each surface feature and signal stands in an embedding.
    usual: dict[str, float]  # The median of each.
    genre: Genre | None  # None with no prompt.
    expected: frozenset[str]  # The parts that most of the better essays have.
    given_phrases: Phrases  # The assignment's, and its words.
    given_words: frozenset[str]
    shared_terms: frozenset[int]  # Those that many references use, as from a source.

    def is_shared(self, word: str) -> bool:
        """Whether the assignment or a source has put a word in the students' way."""
        terms = WordFacts.of([word]).terms.tolist()
        return word in self.given_words or not self.shared_terms.isdisjoint(terms)


# No lock is needed: a race at worst works the same norms out twice.
_KNOWN: WeakKeyDictionary[FittedPrompt, Norms] = WeakKeyDictionary()


def norms_of(bundle: Bundle, prompt: FittedPrompt) -> Norms:
    """They are kept for as long as the fitted prompt is."""
    if prompt not in _KNOWN:
        _KNOWN[prompt] = _work_out(bundle, prompt)
    return _KNOWN[prompt]


def _work_out(bundle: Bundle, prompt: FittedPrompt) -> Norms:
    def estimated(embeddings: Embeddings) -> tuple[Embeddings, Floats]:
        readings = map(bundle.read(embeddings).of_essay, range(len(embeddings)))
        return embeddings, np.array([prompt.estimator.estimate(own).score for own in readings])

    columns = {name: at for at, name in enumerate((*Surface._fields, *bundle.manifest.signals))}
    sample, count = prompt.sample(), len(bundle.manifest.prompts)
    each = max(_STEADYING_ESSAYS // count, 2)
    others = [estimated(bundled_sample(bundle, [at], each).embeddings) for at in range(count)]
    own = estimated(sample.embeddings)
    merits = bundle.model.judge(sample.embeddings)[:, MERIT]
    with no_fork:
        attribution = attribute(columns, own, others)
        lowest_is_best = bool(np.vecdot(merits - merits.mean(), own[1]) < 0)
    terms = prompt.terms
    genre = prompts_genre(terms, math.exp(prompt.lengths.median)) if terms else None
    usual = np.median(sample.embeddings[:, : len(columns)], axis=0).tolist()
    return Norms(
        mean=sample.mean,
        attribution=attribution,
        columns=columns,
        usual=dict(zip(columns, usual, strict=True)),
        genre=genre,
        expected=_expected(sample, columns, lowest_is_best)
        if genre is Genre.ARGUMENT
        else frozenset(),
        given_phrases=prompt.assignment or set(),
        given_words=frozenset(word for phrase in prompt.assignment or () for word in phrase),
        shared_terms=frozenset(terms.terms[terms.values >= _SHARED].tolist() if terms else ()),
    )


def _expected(sample: Sample, columns: dict[str, int], lowest_is_best: bool) -> frozenset[str]:
    """The better essays are the best third, and those that tie with them."""
    scores = -sample.scores if lowest_is_best else sample.scores
    count = min(max(len(scores) // 3, _FEWEST_BETTER), len(scores))
    better = sample.embeddings[scores >= np.sort(scores)[-count]]
    kinds = {k for k in PARTS if k in columns and np.mean(better[:, columns[k]] > 0.5) > 0.5}
    # Where they take no position, the prompt asks for no argument.
    return frozenset(kinds if "position" in kinds else ())
