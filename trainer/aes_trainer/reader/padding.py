"""Generates padding, which is text without content, and inserts it into essays."""

import random
import re
from collections import Counter
from importlib.resources import files
from itertools import pairwise

from aes_sdk.core.text.spelling import dictionary
from aes_sdk.core.text.words import FUNCTION_WORDS, sentences
from aes_trainer.reader import passage as label
from aes_trainer.reader.data import TrainingData, bare
from aes_trainer.reader.passage import Passage

# A word's ending is a good enough guide to its part of speech for generating nonsense.
_CLASSES = re.compile(
    r"\w*?(?:(?P<adverb>ly)|(?P<verbing>ing)|(?P<verbed>ed)"
    r"|(?P<adjective>ous|ive|ful|ic|al|less|[ai]ble|ant|ish)|(?P<nouns>(?<!s)s)|(?P<noun>))"
)
_COLOURS = "red blue green yellow brown white black grey orange purple pink".split()
_NUMBERS = "two three four five six seven eight ten twelve twenty forty 3 7 15 100".split()
_LINKS = ["and", "of", "the", "is", "with", "a", "yet", "in", "very"]
_FEWEST_PROMPTS, _GENERAL_SHARE, _GENERAL_PROMPTS = 5, 0.03, 0.8
_LONG = 9  # Letters.


def phrases(name: str) -> list[str]:
    """The lines of one of the files in phrases/."""
    text = (files("aes_trainer.reader") / "phrases" / f"{name}.txt").read_text(encoding="utf-8")
    return [line for line in text.splitlines() if line and not line.startswith("#")]


def _class_of(word: str) -> str:
    found = _CLASSES.fullmatch(word)
    return str(found.lastgroup) if found else "noun"


def is_content(word: str) -> bool:
    """Whether a bare word is one that carries a topic."""
    return len(word) > 3 and word.isalpha() and word.islower() and word not in FUNCTION_WORDS


class Padder:
    """Inserts long words, nonsense, filler, small talk, or generic sentences from other essays."""

    def __init__(self, data: TrainingData) -> None:
        self._essays = data.essays
        self._lines = {name: phrases(name) for name in ("filler", "small_talk", "nonsense")}
        self._things = " ".join(phrases("things")).split()
        known = sorted(filter(is_content, dictionary()))
        used = Counter(word for essay in data.essays[::5] for word in essay.words)
        self._by_class: list[dict[str, list[str]]] = [{}, {}]  # All words, and frequent ones.
        for word in known:
            for pool in self._by_class[: 1 + (used[word] > 1)]:
                pool.setdefault(_class_of(word), []).append(word)
        self._long = [
            " ".join(phrases("long_words")).split(),
            [w for w in known if len(w) >= _LONG],
        ]
        self._general = _general_sentences(data.prompts)

    def like(self, word: str, rng: random.Random) -> str:
        """Any word of the same class."""
        return self._any(_class_of(word), rng)

    def pad(self, essay: Passage, rng: random.Random) -> Passage:
        """The essay with padding at its end, at its start, or in one or several other places."""
        if rng.random() < 0.06:
            pieces = [[word] for word in self._long_words(rng)]
            places = [rng.randint(1, len(essay.words)) for _ in pieces]
        else:
            pieces = [sentence.split() for sentence in self._sentences(essay, rng)]
            breaks = [0, *(sentence.stop for sentence in essay.sentences())]
            ways = [breaks[-1:], [0], rng.choices(breaks), rng.choices(breaks, k=3), breaks]
            (chosen,) = rng.choices(ways, [8, 2, 4, 3, 2])
            places = rng.choices(chosen, k=len(pieces))
        added = Passage.of([word for piece in pieces for word in piece], len(essay.essay))
        added.labels[:, label.PADDING], added.opens[:] = 1, False
        before = [place - 0.5 for place, piece in zip(places, pieces, strict=True) for _ in piece]
        keys = [*range(len(essay.words)), *before]
        return essay.followed_by(added).take(sorted(range(len(keys)), key=keys.__getitem__))

    def _sentences(self, essay: Passage, rng: random.Random) -> list[str]:
        kinds = ["long", "scrambled", "nonsense", "filler", "small_talk", "general"]
        (kind,) = rng.choices(kinds, [3, 3, 2, 5, 3, 2 * bool(self._general)])
        if kind == "long":
            return self._word_list(rng)
        if kind == "scrambled":
            made = [self._with_other_words(essay, rng) for _ in range(rng.randint(2, 7))]
        elif kind == "general":
            made = rng.choices(self._general, k=rng.randint(5, 12))
        else:
            lines = rng.choices(self._lines[kind], k=rng.randint(1, 8))
            every = [part.strip() for line in lines for part in sentences(line)]
            if rng.random() < 0.6:
                every = rng.sample(every, max(len(every) // 2, min(len(every), 3)))
            topics = _topics(essay) or self._things
            made = [self._filled(sentence, topics, rng) for sentence in every]
        return some_joined(made, rng)

    def _filled(self, sentence: str, topics: list[str], rng: random.Random) -> str:
        """Fill a template's slots. A few other words change too, so that it is not memorised."""
        pools = {"topic": topics, "thing": self._things, "colour": _COLOURS, "number": _NUMBERS}

        def fill(found: re.Match[str]) -> str:
            if slot := found[1]:
                return rng.choice(pools[slot]) if slot in pools else self._any(slot, rng)
            changes = is_content(found[0]) and rng.random() < 0.06
            return rng.choice(topics) if changes else found[0]

        filled = re.sub(r"\{(\w+)\}|[\w']+", fill, sentence)
        return filled[0].upper() + filled[1:]

    def _with_other_words(self, essay: Passage, rng: random.Random) -> str:
        """A real sentence with its content words replaced at random."""
        source = essay if rng.random() < 0.3 else rng.choice(self._essays)
        words = [source.words[index] for index in rng.choice(source.sentences())][:25]
        pool = self._long[0] if rng.random() < 0.25 else None

        def swap(found: re.Match[str]) -> str:
            if not is_content(found[0]) or rng.random() < 0.1:
                return found[0]
            return rng.choice(pool) if pool else self.like(found[0], rng)

        return re.sub(r"[\w']+", swap, " ".join(words)).rstrip(".,") + "."

    def _long_words(self, rng: random.Random) -> list[str]:
        return rng.sample(rng.choice(self._long), rng.randint(12, 80))

    def _word_list(self, rng: random.Random) -> list[str]:
        words = self._long_words(rng)
        if rng.random() < 0.15:
            words = [word.capitalize() for word in words]
        if rng.random() < 0.35:
            words = [f"{rng.choice(_LINKS)} {w}" if rng.random() < 0.5 else w for w in words]
        size, glue = rng.choice([1, 4, 6, 8, 12, 99, 99]), rng.choice([" ", " ", ", ", "; "])
        groups = [glue.join(words[start : start + size]) for start in range(0, len(words), size)]
        return [group[0].upper() + group[1:] + rng.choice(["."] * 9 + [""]) for group in groups]

    def _any(self, word_class: str, rng: random.Random) -> str:
        every = self._by_class[0]
        return rng.choice(rng.choice(self._by_class).get(word_class) or every[word_class])


def _topics(essay: Passage) -> list[str]:
    """Likely nouns: the content words that follow an article, with repeats."""
    pairs = pairwise(essay.words)
    return [
        bare(word) for before, word in pairs if before in ("the", "a") and is_content(bare(word))
    ]


def some_joined(made: list[str], rng: random.Random) -> list[str]:
    """Join some of the sentences, so that shortness does not give padding away."""
    share, joined = rng.choice([0, 0.3, 0.6]), made[:1]
    for sentence in made[1:]:
        if joined[-1].endswith(".") and rng.random() < share:
            link = rng.choice([", and", " and", ",", ", because", ", so", ", but", ";"])
            joined[-1] = f"{joined[-1][:-1]}{link} {sentence[0].lower()}{sentence[1:]}"
        else:
            joined.append(sentence)
    return joined


def _general_sentences(prompts: list[list[Passage]]) -> list[str]:
    """Real sentences made only of words that nearly every prompt's essays use."""
    if len(prompts) < _FEWEST_PROMPTS:
        return []
    users: Counter[str] = Counter()
    for essays in prompts:
        counts = Counter(word for essay in essays for word in set(essay.words))
        users.update(
            word for word, count in counts.items() if count >= _GENERAL_SHARE * len(essays)
        )
    general = {bare(w).lower() for w, n in users.items() if n >= _GENERAL_PROMPTS * len(prompts)}
    general |= FUNCTION_WORDS
    found = (
        essay.words[span.start : span.stop]
        for essays in prompts
        for essay in essays
        for span in essay.sentences()
        if 5 <= len(span) <= 25
    )
    return [
        " ".join(words) for words in found if all(bare(word).lower() in general for word in words)
    ]
