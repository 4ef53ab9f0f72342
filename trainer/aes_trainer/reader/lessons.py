"""Draws what a reader is shown: essays as they are, cut down, padded, shuffled or spoiled."""

import math
import random
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from aes_trainer.neural.corruption import Corrupter, Marked
from aes_trainer.reader import passage as label
from aes_trainer.reader.material import Material, bare, spelled
from aes_trainer.reader.padding import Padder, is_content, phrases
from aes_trainer.reader.passage import Passage

_LONGEST = 900  # Words. A longer essay loses its middle, and so does not hold up its batch.
_FEWEST_TO_SHUFFLE = 5  # Sentences.
# Shuffling costs this share of the merit above a z-score at which order no longer matters.
_DISORDER_COST, _NOTHING_TO_LOSE = 0.45, -1.5
# Shares of the essays that are shown.
_CUT_DOWN, _RENAMED, _PADDED, _SHUFFLED, _WITHOUT_BREAKS = 0.12, 0.12, 0.16, 0.15, 0.2


class Lessons:
    """The same generator gives the same lesson, in any process."""

    def __init__(self, material: Material) -> None:
        self._material, self._size = material, material.essay_labels
        self._in_turn = random.Random(0).sample(material.essays, len(material.essays))
        self._padder = Padder(material)
        self._corrupter = Corrupter(" ".join(essay.words) for essay in material.well_written)
        self._far_afield = [spelled(line.split(), self._size) for line in phrases("honest")]

    def draw(self, turn: int, rng: random.Random, tutored: bool) -> Passage:
        """Whole essays come in turn, so that a short run sees as many as it can.

        With a tutor to label it, real writing teaches more than planted mistakes do.
        """
        kinds: dict[Callable[[random.Random], Passage], int] = {
            partial(self._essay, self._in_turn[turn % len(self._in_turn)]): 70,
            self._far_essay: 3,
            self._excerpt: 9 if tutored else 2,
            self._planted: 14 if tutored else 20,
            self._corrected: 5 * bool(self._material.corrected),
            self._scrambled: 2,
        }
        (make,) = rng.choices(list(kinds), list(kinds.values()))
        lesson = make(rng)
        if (count := len(lesson.words)) > _LONGEST:
            lesson = lesson.take([*range(_LONGEST // 2), *range(count - _LONGEST // 2, count)])
        return lesson

    def _essay(self, essay: Passage, rng: random.Random) -> Passage:
        if rng.random() < _CUT_DOWN:
            essay = self._cut_down(essay, rng)
        if rng.random() < _RENAMED:
            essay = self._renamed(essay, rng)
        if rng.random() < _WITHOUT_BREAKS:
            essay = replace(essay, opens=np.arange(len(essay.words)) == 0)
        if (draw := rng.random()) < _PADDED:
            return self._padder.pad(essay, rng)
        return _shuffled(essay, rng) if draw < _PADDED + _SHUFFLED else essay

    def _far_essay(self, rng: random.Random) -> Passage:
        """Honest writing on other topics, lest rare words alone be taken for padding."""
        essay = rng.choice(self._far_afield)
        if rng.random() < 0.3:
            essay = self._renamed(essay, rng)
        return self._padder.pad(essay, rng) if rng.random() < 0.3 else essay

    def _cut_down(self, essay: Passage, rng: random.Random) -> Passage:
        """Its opening alone, which stands for the short answers that the corpus lacks."""
        sentences = essay.sentences()
        end = sentences[int(len(sentences) * rng.uniform(0.1, 0.5))].stop
        short = essay.take(range(end))
        short.essay[label.HAS_PART] = short.labels[:, label.PART].max(axis=0)[1:]
        lost = self._material.worth_of_length * math.log(len(essay.words) / end)
        short.essay[label.MERIT] -= lost
        return short

    def _renamed(self, essay: Passage, rng: random.Random) -> Passage:
        """On a made-up topic: the words that it keeps using are others throughout."""
        counts = Counter(filter(is_content, map(bare, essay.words)))
        themes = [word for word, count in counts.most_common(rng.randint(3, 12)) if count > 1]
        names = {word: self._padder.like(word, rng) for word in themes}
        for number in range(rng.choice([0, 0, 3, 8])):  # As where names are blanked out.
            mark = rng.choice(["@NAME{}", "@PLACE{}", "[name]", "XXX", "PERSON_{}"]).format(number)
            names[rng.choice([*counts, ""])] = mark
        names.pop("", None)
        words = [
            w.replace(own, names[own]) if (own := bare(w)) in names else w for w in essay.words
        ]
        return replace(essay, words=words)

    def _excerpt(self, rng: random.Random) -> Passage:
        return spelled(_some_sentences(rng.choice(self._material.essays), rng), self._size)

    def _planted(self, rng: random.Random) -> Passage:
        words = _some_sentences(rng.choice(self._material.well_written), rng)
        marked = self._corrupter.add_mistakes(words, rng) or [(words[0], None)]
        return self._marked(marked, label.ANY_MISTAKE)

    def _scrambled(self, rng: random.Random) -> Passage:
        words = _some_sentences(rng.choice(self._material.essays), rng, fewest=3)
        return self._marked(self._corrupter.scramble(words, rng), slice(0))

    def _marked(self, marked: Marked, known: slice) -> Passage:
        lesson = spelled([word for word, _ in marked], self._size)
        lesson.labels[:, known] = np.nan_to_num(lesson.labels[:, known])
        for at, (_, mistake) in enumerate(marked):
            if mistake is not None:
                lesson.labels[at, mistake] = 1
        return lesson

    def _corrected(self, rng: random.Random) -> Passage:
        first, *others = rng.choices(self._material.corrected, k=rng.randint(1, 6))
        lesson = first.followed_by(*others)
        lesson.labels[:, label.PADDING] = np.nan  # Sentences at random may well say nothing.
        return lesson


def _some_sentences(essay: Passage, rng: random.Random, fewest: int = 1) -> list[str]:
    sentences, count = essay.sentences(), max(rng.choice([1, 2, 4, 8, 12, 16]), fewest)
    chosen = sentences[rng.randint(0, max(len(sentences) - count, 0)) :][:count]
    return essay.words[chosen[0].start : chosen[-1].stop]


def _shuffled(essay: Passage, rng: random.Random) -> Passage:
    sentences = essay.sentences()
    if len(sentences) < _FEWEST_TO_SHUFFLE:
        return essay
    mixed = essay.take([at for own in rng.sample(sentences, len(sentences)) for at in own])
    mixed.labels[:, label.PART.start :] = mixed.labels[:, label.QUALITY] = np.nan
    mixed.essay[label.COHERENCE], mixed.essay[label.HAS_PART] = 0, np.nan
    merit = mixed.essay[label.MERIT]
    mixed.essay[label.MERIT] -= _DISORDER_COST * np.maximum(merit - _NOTHING_TO_LOSE, 0)
    return replace(mixed, opens=essay.opens)
