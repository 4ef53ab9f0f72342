"""Draws a reader's training examples: essays intact, shortened, padded, shuffled or corrupted."""

import math
import random
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from aes_trainer.neural.corruption import Corrupter, LabelledWords
from aes_trainer.reader import passage as label
from aes_trainer.reader.data import TrainingData, bare, with_spelling
from aes_trainer.reader.padding import Padder, is_content, phrases
from aes_trainer.reader.passage import Passage

_LONGEST = 900  # Words. A longer essay loses its middle, so that it does not slow its batch.
_FEWEST_TO_SHUFFLE = 5  # Sentences.
# A shuffled essay loses this share of its merit above the floor, which is a z-score.
_DISORDER_COST, _MERIT_FLOOR = 0.45, -1.5
# The share of the essays that gets each change.
_SHORTENED, _RENAMED, _PADDED, _SHUFFLED, _WITHOUT_BREAKS = 0.12, 0.12, 0.16, 0.15, 0.2


class ExampleSampler:
    """Deterministic: the same generator gives the same example in any process."""

    def __init__(self, data: TrainingData) -> None:
        self._data, self._size = data, data.essay_labels
        self._order = random.Random(0).sample(data.essays, len(data.essays))
        self._padder = Padder(data)
        self._corrupter = Corrupter(" ".join(essay.words) for essay in data.well_written)
        self._other_topics = [with_spelling(line.split(), self._size) for line in phrases("honest")]

    def draw(self, number: int, rng: random.Random, has_tutor: bool) -> Passage:
        """Whole essays are taken in a fixed order, so that a short run sees as many as it can.

        A tutor can label real excerpts, so with one they partly replace planted mistakes.
        """
        kinds: dict[Callable[[random.Random], Passage], int] = {
            partial(self._essay, self._order[number % len(self._order)]): 70,
            self._other_topic: 3,
            self._excerpt: 9 if has_tutor else 2,
            self._planted: 14 if has_tutor else 20,
            self._corrected: 5 * bool(self._data.corrected),
            self._scrambled: 2,
        }
        (make,) = rng.choices(list(kinds), list(kinds.values()))
        example = make(rng)
        if (count := len(example.words)) > _LONGEST:
            example = example.take([*range(_LONGEST // 2), *range(count - _LONGEST // 2, count)])
        return example

    def _essay(self, essay: Passage, rng: random.Random) -> Passage:
        if rng.random() < _SHORTENED:
            essay = self._shortened(essay, rng)
        if rng.random() < _RENAMED:
            essay = self._renamed(essay, rng)
        if rng.random() < _WITHOUT_BREAKS:
            essay = replace(essay, opens=np.arange(len(essay.words)) == 0)
        if (draw := rng.random()) < _PADDED:
            return self._padder.pad(essay, rng)
        return _shuffled(essay, rng) if draw < _PADDED + _SHUFFLED else essay

    def _other_topic(self, rng: random.Random) -> Passage:
        """Honest writing on another topic, so that rare words alone are not taken for padding."""
        essay = rng.choice(self._other_topics)
        if rng.random() < 0.3:
            essay = self._renamed(essay, rng)
        return self._padder.pad(essay, rng) if rng.random() < 0.3 else essay

    def _shortened(self, essay: Passage, rng: random.Random) -> Passage:
        """The essay's opening, as a stand-in for the short answers that the corpus lacks."""
        sentences = essay.sentences()
        end = sentences[int(len(sentences) * rng.uniform(0.1, 0.5))].stop
        short = essay.take(range(end))
        short.essay[label.HAS_PART] = short.labels[:, label.PART].max(axis=0)[1:]
        lost = self._data.merit_per_log_words * math.log(len(essay.words) / end)
        short.essay[label.MERIT] -= lost
        return short

    def _renamed(self, essay: Passage, rng: random.Random) -> Passage:
        """The essay on a made-up topic: its most frequent content words are replaced throughout."""
        counts = Counter(filter(is_content, map(bare, essay.words)))
        themes = [word for word, count in counts.most_common(rng.randint(3, 12)) if count > 1]
        names = {word: self._padder.like(word, rng) for word in themes}
        for number in range(rng.choice([0, 0, 3, 8])):  # Imitates anonymised names.
            placeholder = rng.choice(["@NAME{}", "@PLACE{}", "[name]", "XXX", "PERSON_{}"]).format(
                number
            )
            names[rng.choice([*counts, ""])] = placeholder
        names.pop("", None)
        words = [
            word.replace(key, names[key]) if (key := bare(word)) in names else word
            for word in essay.words
        ]
        return replace(essay, words=words)

    def _excerpt(self, rng: random.Random) -> Passage:
        return with_spelling(_some_sentences(rng.choice(self._data.essays), rng), self._size)

    def _planted(self, rng: random.Random) -> Passage:
        words = _some_sentences(rng.choice(self._data.well_written), rng)
        labelled = self._corrupter.add_mistakes(words, rng) or [(words[0], None)]
        return self._with_labels(labelled, label.ANY_MISTAKE)

    def _scrambled(self, rng: random.Random) -> Passage:
        words = _some_sentences(rng.choice(self._data.essays), rng, fewest=3)
        return self._with_labels(self._corrupter.scramble(words, rng), slice(0))

    def _with_labels(self, labelled: LabelledWords, known: slice) -> Passage:
        example = with_spelling([word for word, _ in labelled], self._size)
        example.labels[:, known] = np.nan_to_num(example.labels[:, known])
        for index, (_, mistake) in enumerate(labelled):
            if mistake is not None:
                example.labels[index, mistake] = 1
        return example

    def _corrected(self, rng: random.Random) -> Passage:
        first, *others = rng.choices(self._data.corrected, k=rng.randint(1, 6))
        example = first.followed_by(*others)
        # Unrelated sentences could fairly count as padding.
        example.labels[:, label.PADDING] = np.nan
        return example


def _some_sentences(essay: Passage, rng: random.Random, fewest: int = 1) -> list[str]:
    sentences, count = essay.sentences(), max(rng.choice([1, 2, 4, 8, 12, 16]), fewest)
    chosen = sentences[rng.randint(0, max(len(sentences) - count, 0)) :][:count]
    return essay.words[chosen[0].start : chosen[-1].stop]


def _shuffled(essay: Passage, rng: random.Random) -> Passage:
    sentences = essay.sentences()
    if len(sentences) < _FEWEST_TO_SHUFFLE:
        return essay
    mixed = essay.take(
        [index for sentence in rng.sample(sentences, len(sentences)) for index in sentence]
    )
    mixed.labels[:, label.PART.start :] = mixed.labels[:, label.QUALITY] = np.nan
    mixed.essay[label.COHERENCE], mixed.essay[label.HAS_PART] = 0, np.nan
    merit = mixed.essay[label.MERIT]
    mixed.essay[label.MERIT] -= _DISORDER_COST * np.maximum(merit - _MERIT_FLOOR, 0)
    return replace(mixed, opens=essay.opens)
