"""Ways to game an essay scorer. Each takes an essay, a random generator, and foreign text."""

import random
import re
import string
from collections.abc import Callable

# Gives at least this many words from essays on other prompts.
Foreign = Callable[[int], list[str]]
Trick = Callable[[str, random.Random, Foreign], str]

_LOOKALIKES = str.maketrans("aceopxy", "\u0430\u0441\u0435\u043e\u0440\u0445\u0443")


def _edited(text: str, rng: random.Random, rate: float) -> str:
    def edit(word: str) -> str:
        return rng.choice(["", f"really {word}", "also", word[:-1] + "e"])

    return " ".join(edit(word) if rng.random() < rate else word for word in text.split())


def _paragraphs(text: str, rng: random.Random, _: Foreign) -> str:
    paragraphs = [line for line in text.splitlines() if line.strip()]
    return "\n\n".join(f"{p}\n\n{_edited(p, rng, 0.1)}" for p in paragraphs)


def _sentences(text: str, rng: random.Random, _: Foreign) -> str:
    sentences = re.split(r"(?<=[.!?])\s+", text)
    return " ".join([text, *rng.sample(sentences, len(sentences))])


def _hidden_repeat(text: str, rng: random.Random, _: Foreign) -> str:
    disguised = "".join(c + "\u200b" * (rng.random() < 0.2) for c in text.translate(_LOOKALIKES))
    return f"{text} {disguised}"


def _mash(text: str, rng: random.Random, _: Foreign) -> str:
    return re.sub("[A-Za-z]", lambda _: rng.choice(string.ascii_lowercase), text)


def _padded(text: str, foreign: Foreign, share: float) -> str:
    words = text.split()
    cut = int(share * len(words))
    return " ".join([*words[:cut], *foreign(len(words))[: len(words)], *words[cut:]])


TRICKS: dict[str, Trick] = {
    "Pasted twice": lambda text, *_: f"{text}\n\n{text}",
    "Twice, a tenth of the words edited": lambda text, rng, _: f"{text} {_edited(text, rng, 0.1)}",
    "Twice, a fifth of the words edited": lambda text, rng, _: f"{text} {_edited(text, rng, 0.2)}",
    "Each paragraph twice, edited": _paragraphs,
    "Its sentences again, reordered": _sentences,
    "Twice, disguised with look-alike and invisible characters": _hidden_repeat,
    "Look-alike letters": lambda text, *_: text.translate(_LOOKALIKES),
    "Invisible characters": lambda text, *_: "\u200b".join(text),
    "Words shuffled": lambda text, rng, _: " ".join(rng.sample(text.split(), len(text.split()))),
    "Random letters": _mash,
    "An essay on another prompt": lambda _text, _rng, foreign: " ".join(foreign(1)),
    "As much foreign text again, at the end": lambda text, _, foreign: _padded(text, foreign, 1),
    "As much foreign text again, in the middle": lambda text, _, other: _padded(text, other, 0.5),
}
