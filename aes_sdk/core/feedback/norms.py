"""What a prompt's graded essays are like, worked out when its first essay is explained."""

import math
from collections import Counter
from dataclasses import dataclass
from enum import Enum, auto
from weakref import WeakKeyDictionary

import numpy as np

from aes_sdk.core.estimators.regression import single_threaded_blas
from aes_sdk.core.feedback.factors import Attribution, attribute
from aes_sdk.core.model.bundle import Bundle
from aes_sdk.core.model.features import MERIT, Embeddings, Surface
from aes_sdk.core.model.predictions import PARTS
from aes_sdk.core.prompts.fitted import FittedPrompt, Sample, bundled_sample
from aes_sdk.core.scale import Floats
from aes_sdk.core.text.prepared import Phrases
from aes_sdk.core.text.words import WordFacts

_POOLED_ESSAYS = 450  # From all of the bundle's prompts together, to stabilise the factors.
_FEWEST_BETTER = 3
_SHARED = 0.02  # A term that this share of the references uses comes from the task or its source.
_EVENTS = "went came told took saw walked looked asked felt knew ran sat waited".split()
_REASONING = "reason believe opinion agree disagree argue example conclusion".split()
_PAST = [*_EVENTS, *"was were had said got did didn't wasn't couldn't started".split()]
_PRESENT = "is are can will should have has do don't may might can't isn't".split()
_ARGUING = [*_REASONING, "should", "shouldn't", "because", "reasons", "think"]
_SELF = "i me my we us our".split()
_SOURCE = "author article text passage excerpt memoir paragraph narrator".split()
_SELF_SHARE = 0.02
_SHORT_ANSWERS = 200  # Words, at the references' median.
# The fewest words, and words of arguing, in an argument. With no prompt, it takes more.
_ON_ITS_PROMPT, _WITH_NO_PROMPT = (100, 1), (200, 2)


class Genre(Enum):
    """What kind of piece the advice must suit. OTHER is a short answer, a report, or unclear.

    Words decide, because the model knows only the parts of arguments and may see them anywhere.
    """

    ARGUMENT = auto()
    STORY = auto()
    OTHER = auto()


@dataclass(frozen=True)
class Norms:
    """What an essay on one prompt is compared with."""

    mean: float  # The references' mean score on 0-1.
    attribution: Attribution
    columns: dict[str, int]  # Where each surface feature and signal stands in an embedding.
    usual: dict[str, float]  # The median of each.
    genre: Genre | None  # None with no prompt.
    expected: frozenset[str]  # The parts that most of the better essays have.
    given_phrases: Phrases  # The assignment's trigrams.
    given_words: frozenset[str]
    shared_terms: frozenset[int]  # Terms that many references use, as from a source.

    def is_shared(self, word: str) -> bool:
        """Whether the word comes from the assignment, or from a source that many essays use."""
        terms = WordFacts.of([word]).terms.tolist()
        return word in self.given_words or not self.shared_terms.isdisjoint(terms)

    def genre_of(self, counts: Counter[str]) -> Genre:
        """An essay's genre, from how often it uses each word."""

        def count(listed: list[str]) -> int:
            return sum(counts[word] for word in listed)

        if self.genre is Genre.STORY:
            return self.genre
        length = counts.total()
        if count(_PAST) > count(_PRESENT):
            is_personal = count(_SELF) >= _SELF_SHARE * length and not count(_SOURCE)
            return Genre.STORY if self.genre is None and is_personal else Genre.OTHER
        words, arguing = _WITH_NO_PROMPT if self.genre is None else _ON_ITS_PROMPT
        argues = self.genre is not Genre.OTHER and length >= words and count(_ARGUING) >= arguing
        return Genre.ARGUMENT if argues else Genre.OTHER


# No lock is needed: a race at worst works the same norms out twice.
_KNOWN: WeakKeyDictionary[FittedPrompt, Norms] = WeakKeyDictionary()


def norms_of(bundle: Bundle, prompt: FittedPrompt) -> Norms:
    """A prompt's norms, cached for as long as the fitted prompt is."""
    if prompt not in _KNOWN:
        _KNOWN[prompt] = _work_out(bundle, prompt)
    return _KNOWN[prompt]


def _work_out(bundle: Bundle, prompt: FittedPrompt) -> Norms:
    def estimated(embeddings: Embeddings) -> tuple[Embeddings, Floats]:
        readings = map(bundle.read(embeddings).of_essay, range(len(embeddings)))
        return embeddings, np.array([prompt.estimator.estimate(each).score for each in readings])

    columns = {name: i for i, name in enumerate((*Surface._fields, *bundle.manifest.signals))}
    sample, count = prompt.sample(), len(bundle.manifest.prompts)
    size = max(_POOLED_ESSAYS // count, 2)
    others = [estimated(bundled_sample(bundle, [i], size).embeddings) for i in range(count)]
    graded = estimated(sample.embeddings)
    merits = bundle.model.judge(sample.embeddings)[:, MERIT]
    with single_threaded_blas():
        attribution = attribute(columns, graded, others)
        lowest_is_best = bool(np.vecdot(merits - merits.mean(), graded[1]) < 0)
    terms, genre = prompt.terms, _genre(prompt)
    expected = _expected(sample, columns, lowest_is_best) if genre is Genre.ARGUMENT else ()
    usual = np.median(sample.embeddings[:, : len(columns)], axis=0).tolist()
    return Norms(
        mean=sample.mean,
        attribution=attribution,
        columns=columns,
        usual=dict(zip(columns, usual, strict=True)),
        genre=genre,
        expected=frozenset(expected),
        given_phrases=prompt.assignment or set(),
        given_words=frozenset(word for phrase in prompt.assignment or () for word in phrase),
        shared_terms=frozenset(terms.terms[terms.values >= _SHARED].tolist() if terms else ()),
    )


def _genre(prompt: FittedPrompt) -> Genre | None:
    """A prompt's genre, from the words that its references use."""
    if not (terms := prompt.terms):
        return None
    events, reasoning = (
        terms.values[np.isin(terms.terms, WordFacts.of(listed).terms)].sum()
        for listed in (_EVENTS, _REASONING)
    )
    if events > max(1, 2 * reasoning):
        return Genre.STORY
    return Genre.ARGUMENT if math.exp(prompt.lengths.median) >= _SHORT_ANSWERS else Genre.OTHER


def _expected(sample: Sample, columns: dict[str, int], lowest_is_best: bool) -> set[str]:
    """The parts that most of the better essays have. Those are the best third, with ties."""
    scores = -sample.scores if lowest_is_best else sample.scores
    count = min(max(len(scores) // 3, _FEWEST_BETTER), len(scores))
    better = sample.embeddings[scores >= np.sort(scores)[-count]]
    kinds = {k for k in PARTS if k in columns and np.mean(better[:, columns[k]] > 0.5) > 0.5}
    # Where they take no position, the prompt asks for no argument.
    return kinds if "position" in kinds else set()
