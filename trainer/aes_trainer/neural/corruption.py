"""Puts known mistakes into well-written passages, so an encoder can learn to find them."""

import random
import re
from collections import Counter
from collections.abc import Iterable
from enum import IntEnum


class Mistake(IntEnum):
    """The kinds that are planted, in the order of the probe's outputs."""

    GRAMMAR = 0
    SPELLING = 1
    PUNCTUATION = 2
    ORDER = 3


LabelledWords = list[tuple[str, Mistake | None]]

_CONFUSION_SETS = [
    group.split()
    for group in (
        "a an the", "in on at to for of with by from about", "is are was were be been being",
        "have has had having", "do does did doing", "don't doesn't didn't not no",
        "this these that those", "they them their there", "he she it they him his", "i me my",
        "you your you're", "it's its is", "we us our", "to too", "then than", "much many more",
        "who which that what", "will would can could", "other others another", "good well better",
        "go goes went gone going", "get gets got getting", "make makes made do",
        "take takes took taken", "say said tell told", "think thought thinking", "know knew now",
        "people person peoples persons", "child children childs", "life live lives", "were where",
        "and but so because", "if when while", "see saw seen", "give gave given", "feel felt fell",
    )
]  # fmt: skip
_CONFUSED_WITH = {
    word: [other for group in _CONFUSION_SETS if word in group for other in group if other != word]
    for words in _CONFUSION_SETS
    for word in words
}
_SMALL_WORDS = "the a to is are of it that be in for they have will and with you do".split()
_ENDINGS = ("", "s", "es", "e", "ed", "ing", "ly", "y", "ies", "ion", "ful", "er", "ment", "al")
_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm", "abcdefghijklmnopqrstuvwxyz")
_WORD_PARTS = re.compile(r"(\W*)(.*?)(\W*)", re.DOTALL)
_SENTENCE_END = (".", "!", "?")


def _parts(chunk: str) -> tuple[str, str, str]:
    """Split a chunk into leading punctuation, word and trailing punctuation."""
    match = _WORD_PARTS.fullmatch(chunk)
    assert match is not None
    return match[1], match[2], match[3]


class Corrupter:
    """Wrong word forms are drawn from the corpus itself, so they are real words."""

    def __init__(self, texts: Iterable[str]) -> None:
        counts = Counter(word for text in texts for word in re.findall(r"[^\W\d_]+", text.lower()))
        self._known = {word for word, count in counts.items() if count >= 5}

    def add_mistakes(self, words: list[str], rng: random.Random) -> LabelledWords:
        """Return the passage with learner-like mistakes, and each word's label."""
        rate, stop_rate = rng.uniform(0.02, 0.22), rng.choice((0.0, 0.1, 0.4))
        labelled: LabelledWords = []
        carried: Mistake | None = None  # A missing word or stop is labelled on the next word.
        for chunk in words:
            mistake, carried = carried, None
            before, word, after = _parts(chunk)
            if after in (".", ",") and rng.random() < stop_rate:
                after = "," if after == "." and rng.random() < 0.3 else ""
                carried = Mistake.PUNCTUATION
            if word and rng.random() < rate:
                draw, lower = rng.random(), word.lower()
                if draw < 0.15:
                    if len(word) > 3:
                        word, mistake = self._misspell(word, rng), Mistake.SPELLING
                elif draw < 0.23:
                    labelled.append((rng.choice(_SMALL_WORDS), Mistake.GRAMMAR))
                elif draw < 0.28 and labelled and not after:
                    labelled[-1:] = [(chunk, Mistake.GRAMMAR), (labelled[-1][0], Mistake.GRAMMAR)]
                    continue
                elif draw < 0.55 and lower in _CONFUSED_WITH and not (before or after):
                    carried = Mistake.GRAMMAR
                    continue
                elif forms := _CONFUSED_WITH.get(lower) or self._other_forms(lower):
                    wrong = rng.choice(forms)
                    word = wrong.capitalize() if word[0].isupper() else wrong
                    mistake = Mistake.GRAMMAR
            labelled.append((before + word + after, mistake))
        return labelled

    def scramble(self, words: list[str], rng: random.Random) -> LabelledWords:
        """Return the passage shuffled as a whole, shuffled by sentence, or as keyboard mash."""
        draw = rng.random()
        if draw < 0.5:
            mixed = rng.sample(words, len(words))
        elif draw < 0.9:
            mixed, sentence = [], []
            for position, chunk in enumerate(words, 1):
                sentence.append(chunk.rstrip(".!?"))
                if chunk.endswith(_SENTENCE_END) or position == len(words):
                    rng.shuffle(sentence)
                    mixed += [*sentence[:-1], sentence[-1] + "."]
                    sentence = []
        else:
            keys = rng.choice(_KEY_ROWS)
            mixed = ["".join(rng.choices(keys, k=len(chunk))) for chunk in words]
        return [(chunk, Mistake.ORDER) for chunk in mixed]

    def _other_forms(self, word: str) -> list[str]:
        stems = {word.removesuffix(ending) for ending in _ENDINGS}
        forms = {stem + ending for stem in stems if len(stem) > 2 for ending in _ENDINGS}
        return sorted((forms & self._known) - {word})

    @staticmethod
    def _misspell(word: str, rng: random.Random) -> str:
        if "'" in word:
            return word.replace("'", "")
        position = rng.randrange(1, len(word) - 1)
        head, letter, tail = word[:position], word[position], word[position + 1 :]
        spellings = [head + tail, head + letter * 2 + tail, head + tail[0] + letter + tail[1:]]
        if letter in "aeiou":
            spellings += [head + vowel + tail for vowel in "aeiou"]
        return rng.choice([spelling for spelling in spellings if spelling != word])
