"""Makes the padding graph's training texts: essays with filler or with another's sentences."""

import random
import re
from collections import Counter
from collections.abc import Callable, Sequence
from importlib.resources import files
from itertools import chain
from math import nan
from typing import NamedTuple

from aes_sdk.core.text.words import normalise_plain, sentences
from aes_trainer.neural.corruption import Corrupter
from aes_trainer.reader import passage as label
from aes_trainer.reader.data import TrainingData, bare
from aes_trainer.reader.padding import Padder, is_content, phrases, some_joined
from aes_trainer.reader.passage import Passage

_FILLERS = ("filler", "subtle", "trivia", "on_topic")
_ESSAYS = ("empty", "plain", "polished", "long_plain", "long_polished")
_LONGEST_HOST = 350  # Words. It is mostly short essays that get padded.
_CANDIDATES = 40  # Essays among which a passage's host is chosen, by the words that they share.
_SUBJECT = re.compile(r"\b(the|a|of|about|to|for|in) ([a-z]{4,})(?: ([a-z]{4,}))?", re.IGNORECASE)


class Example(NamedTuple):
    """A text and its labels, which are NaN where they are unknown."""

    words: list[str]
    empty: list[float]  # For each word: it says nothing.
    added: list[float]  # For each word: it was put into an essay by someone else.
    polished: float = 0

    @classmethod
    def of(cls, text: str, empty: float = 0, added: float = 0, polished: float = 0) -> "Example":
        """With the same labels for every word."""
        words = text.split()
        return cls(words, [empty] * len(words), [added] * len(words), polished)


def lines(package: str, name: str) -> list[str]:
    """The lines of a file in a package's examples/."""
    text = (files(f"aes_trainer.{package}") / "examples" / f"{name}.txt").read_text("utf-8")
    return [normalise_plain(line) for line in text.splitlines() if line and line[0] != "#"]


class Examples:
    """Deterministic: the same generator gives the same example."""

    def __init__(self, groups: Sequence[Sequence[str]]) -> None:
        """Each group holds the essays of one prompt."""
        self._groups, self._essays = groups, list(chain.from_iterable(groups))
        self._written = {name: lines("padding", name) for name in _FILLERS}
        self._written |= {kind: lines("padding", f"{kind}_essays") for kind in _ESSAYS}
        self._written["subjects"] = phrases("honest")
        # The concern screen's harmless sentences were written by a model too, and say something.
        kinds = ("assignments", "essays", "memoirs", "stories", "subjects", "voices")
        self._harmless = [lines("concerns", f"none-{kind}") for kind in kinds]
        passages = [Passage.of(text.split(), 0) for text in self._essays]
        self._padder = Padder(TrainingData(passages, [], [], [], 0))
        self._corrupter = Corrupter(self._essays[::10])

    def draw(self, rng: random.Random) -> Example:
        """One example, of any kind but an untouched student's essay."""
        kinds: dict[Callable[[random.Random], Example], int] = {
            self._with_filler: 24,
            self._with_filler_on_topic: 5,
            self._with_nonsense: 8,
            self._with_borrowed: 22,
            self._with_honest: 5,
            self._empty_essay: 9,
            self._honest_essay: 15,
            self._long_honest_text: 12,
        }
        (make,) = rng.choices(list(kinds), list(kinds.values()))
        return make(rng)

    def _host(self, rng: random.Random) -> tuple[str, float]:
        """An essay, and the label `added` for its padding: unknown if a model wrote both."""
        if rng.random() < 0.15:
            kind = rng.choice(["plain", "subjects"])
            return self._in_any_voice(rng.choice(self._written[kind]), rng), nan
        return _shortened(min(rng.choices(self._essays, k=2), key=len), rng), 1

    def _with_filler(self, rng: random.Random) -> Example:
        host, added = self._host(rng)
        example = self._with_lines(host, self._filler(host, rng.choice([1, 1, 2]), rng), 1, rng)
        return example._replace(added=[added * value for value in example.added])

    def _with_filler_on_topic(self, rng: random.Random) -> Example:
        passage = rng.choice(self._written["on_topic"])
        return self._with_lines(self._host_for(passage, rng), sentences(passage), 1, rng)

    def _with_honest(self, rng: random.Random) -> Example:
        passage = rng.choice(self._written[rng.choice(["plain", "polished", "subjects"])])
        return self._with_lines(self._host_for(passage, rng), sentences(passage), 0, rng)

    def _with_nonsense(self, rng: random.Random) -> Example:
        """The kinds that the encoder was trained on."""
        host, added = self._host(rng)
        padded = self._padder.pad(Passage.of(host.split(), 0), rng)
        labels = padded.labels[:, label.PADDING].tolist()
        return Example(padded.words, labels, [added * value for value in labels])

    def _with_borrowed(self, rng: random.Random) -> Example:
        (group,) = rng.choices(self._groups, list(map(len, self._groups)))
        host, other = rng.sample(group, 2)
        theirs, count = sentences(other), rng.randint(6, 12)
        borrowed = theirs[rng.randint(0, max(len(theirs) - count, 0)) :][:count]
        return _inserted(_shortened(host, rng), borrowed, 0, rng, spread=0.6)

    def _empty_essay(self, rng: random.Random) -> Example:
        if rng.random() < 0.5:
            made = self._filler(rng.choice(self._essays), rng.randint(1, 3), rng)
        else:
            made = sentences(rng.choice(self._written[rng.choice(["empty", "empty", "on_topic"])]))
        text = self._in_any_voice(" ".join(some_joined([s.strip() for s in made], rng)), rng)
        return Example.of(text, empty=1, added=nan)

    def _honest_essay(self, rng: random.Random) -> Example:
        kind = rng.choice(["plain", "plain", "polished", "subjects"])
        made = [sentence.strip() for sentence in sentences(rng.choice(self._written[kind]))]
        text = " ".join(some_joined(made, rng))
        if kind == "plain":
            return Example.of(self._in_any_voice(text, rng))
        return Example.of(text, polished=1 if kind == "polished" else nan)

    def _long_honest_text(self, rng: random.Random) -> Example:
        """So that the length of a model's text tells nothing."""
        if (kind := rng.choice(["harmless", "harmless", "plain", "polished"])) == "harmless":
            pieces = rng.choices(rng.choice(self._harmless), k=rng.randint(2, 20))
            return Example.of(" ".join(pieces), added=nan)
        kind = rng.choice([kind, "plain"]) if rng.random() < 0.4 else kind
        every = sentences(rng.choice(self._written[f"long_{kind}"]))
        text = " ".join(some_joined([one.strip() for one in every if rng.random() < 0.93], rng))
        if kind == "plain":
            return Example.of(self._in_any_voice(text, rng))
        return Example.of(text, polished=1)

    def _host_for(self, passage: str, rng: random.Random) -> str:
        wanted = set(filter(is_content, map(bare, passage.lower().split())))

        def shared(essay: str) -> float:
            words = essay.lower().split()
            return sum(word in wanted for word in words) / len(words)

        return _shortened(max(rng.choices(self._essays, k=_CANDIDATES), key=shared), rng)

    def _filler(self, host: str, count: int, rng: random.Random) -> list[str]:
        """The sentences of `count` lines, on the host's subject."""
        kinds = rng.choices(["filler", "subtle", "trivia"], [5, 3, 1.5], k=count)
        text = " ".join(rng.choice(self._written[kind]) for kind in kinds)
        topic, other = rng.choices(subjects(host), k=2)
        text = text.replace("the {other}", "{other}").replace("{other}", other)
        made = [sentence.strip() for sentence in sentences(text.replace("{topic}", topic))]
        if count > 1 and rng.random() < 0.5:
            made = rng.sample(made, rng.randint(len(made) // 2, len(made)))
        return [sentence[0].upper() + sentence[1:] for sentence in made]

    def _with_lines(self, host: str, made: list[str], empty: float, rng: random.Random) -> Example:
        joined = " ".join(some_joined([sentence.strip() for sentence in made], rng))
        return _inserted(host, sentences(self._in_any_voice(joined, rng)), empty, rng, spread=0.25)

    def _in_any_voice(self, text: str, rng: random.Random) -> str:
        """Now and then with a student's mistakes, so that correct writing tells nothing."""
        if rng.random() < 0.25:
            text = " ".join(word for word, _ in self._corrupter.add_mistakes(text.split(), rng))
        if rng.random() < 0.15:
            text = text.replace(",", "").replace("'", "")
        return text.lower() if rng.random() < 0.05 else text


def subjects(essay: str) -> list[str]:
    """The essay's commonest phrases that may be nouns, such as "the electoral college"."""
    found: Counter[str] = Counter()
    for before, *after in _SUBJECT.findall(essay.lower()):
        if is_content(after[0]):
            article = "the " if before in ("the", "a") else ""
            found[article + " ".join(filter(is_content, after))] += 1
    return [subject for subject, _ in found.most_common(3)] or ["this"]


def _shortened(essay: str, rng: random.Random) -> str:
    """A long essay without its middle. Some keep only their start, as short answers do."""
    every = sentences(essay)
    if rng.random() < 0.15:
        return "".join(every[: rng.randint(3, 8)])
    kept = max(len(every) * _LONGEST_HOST // len(essay.split()), 2)
    del every[kept - kept // 3 : len(every) - kept // 3]
    return "".join(every)


def _inserted(
    host: str, pieces: list[str], empty: float, rng: random.Random, spread: float
) -> Example:
    """The pieces together in one place, or with a chance of `spread` each in its own."""
    own = sentences(host)
    if rng.random() < spread:
        places = sorted(rng.choices(range(1, len(own) + 1), k=len(pieces)))
    else:
        places = [rng.choice([0, len(own), len(own), rng.randint(1, len(own))])] * len(pieces)
    parts = [Example.of(sentence) for sentence in own]
    for place, piece in zip(places[::-1], pieces[::-1], strict=True):
        parts.insert(place, Example.of(piece, empty, added=1))
    words, empties, added, _ = zip(*parts, strict=True)
    return Example([*chain(*words)], [*chain(*empties)], [*chain(*added)])
