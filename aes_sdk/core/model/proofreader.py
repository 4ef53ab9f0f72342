"""Tags each word of a sentence with the edit that it needs. It needs no bundle and no prompt.

A fine-tuned transformer gives, for each word, the chance that the word is wrong and the chance
that something is missing before it, and for each of the two the likely edits.
"""

import gzip
import json
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aes_sdk.core.model.bundle import SHIPPED, cache_key
from aes_sdk.core.model.runtime import Session, load_tokenizer
from aes_sdk.core.system.threads import lazy
from aes_sdk.core.text.prepared import Ids

GRAPH, TOKENIZER, TAGS, RARE = "tagger.onnx.gz", "tokenizer.json", "tags.json", "rare-words.txt.gz"
WORD = re.compile(r"\w+(?:'\w+)*(?:(?<=s)'(?!\w))?|\S")  # Or a punctuation mark.
OPEN, CLOSE = 0, 2  # RoBERTa's <s> and </s>.
# A tag in lower case is the word to write. These name an edit, as do the inflections.
OTHER, SPELLING, DELETE, JOIN = "OTHER", "SPELLING", "DELETE", "JOIN"
INFLECTIONS = ("NN", "NNS", "VB", "VBP", "VBZ", "VBD", "VBN", "VBG", "JJ", "RB")  # As in Penn's.
REWRITES: dict[str, Callable[[str], str]] = {
    "CAPITAL": lambda word: word[0].upper() + word[1:],
    "LOWER": str.lower,
    "NO_APOSTROPHE": lambda word: word.replace("'", ""),
    "OWNER": lambda word: re.sub("(?:'s|s'|s)?$", "'s", word, count=1),
    "OWNERS": lambda word: re.sub("(?:'s|s)$", "s'", word),
}
_MOST_PIECES = 6  # Of one word. It bounds the time that gibberish takes.
_LEAST_CHANCE = 0.1  # No edit is kept for a word that is less likely than this to need one.
_MOST_TAGS = 4
_MOST_REMEMBERED = 3000  # Sentences.


class Edit(NamedTuple):
    """How likely an edit is needed, and if it is, the chance of each of the likeliest tags."""

    chance: float
    tags: dict[str, float]


_NO_EDIT = Edit(0.0, {})


class Tagged(NamedTuple):
    """A word or a punctuation mark, by its place in the sentence."""

    start: int
    end: int
    change: Edit
    insertion: Edit  # Before the word.


class Proofreader:
    """The tagger, its tokenizer and its tags."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._tokenize = load_tokenizer((folder / TOKENIZER).read_text(encoding="utf-8"))
        tables = json.loads((folder / TAGS).read_text(encoding="utf-8"))
        self.changes: list[str] = tables["changes"]
        self.insertions: list[str] = tables["insertions"]
        self._forms: dict[tuple[str, str], str] = {}
        for tags, rows in tables["forms"].items():
            for row in map(str.split, rows):
                for word in row:
                    for tag, form in zip(tags.split(), row, strict=True):
                        self._forms.setdefault((word, tag), form)
        # A second draft, and a class that is explained again, have mostly the same sentences.
        self._remembered: dict[bytes, list[Tagged]] = {}  # By hash, so that no text is kept.

    @lazy
    def _session(self) -> Session:
        return Session(gzip.decompress((self._folder / GRAPH).read_bytes()))

    @lazy
    def _rare_words(self) -> str:
        return gzip.decompress((self._folder / RARE).read_bytes()).decode()

    def is_rare_word(self, word: str) -> bool:
        """Whether a large dictionary has it. Few are looked up, so a set would waste memory."""
        return f"\n{word}\n" in self._rare_words

    def knows(self, word: str) -> bool:
        """Whether the word is one token of its vocabulary."""
        return len(self._tokenize(f" {word}")) == 1

    def inputs(self, sentence: str) -> dict[str, Ids]:
        """The sentence's tokens, and where each word's first and last stand among them."""
        ids, edges = [OPEN], [1]
        for word in WORD.finditer(sentence):
            space = " " if not word.start() or sentence[word.start() - 1] == " " else ""
            ids += self._tokenize(space + word[0])[:_MOST_PIECES].tolist()
            edges.append(len(ids))
        first, after = np.array([edges[:-1], edges[1:]], np.int64)
        return {"ids": np.array([*ids, CLOSE], np.int64), "first": first, "last": after - 1}

    def edited(self, word: str, tag: str) -> str | None:
        """What a tag makes of a word, if that is known."""
        if tag in REWRITES:
            return REWRITES[tag](word)
        if tag == DELETE:
            return ""
        form = self._forms.get((word.lower(), tag), None if tag.isupper() else tag)
        if form and word.istitle() and word != "I":
            return form[0].upper() + form[1:]
        return form and re.sub(r"^i\b", "I", form)

    def tag(self, sentence: str) -> list[Tagged]:
        """Each of its words, in order."""
        if (tagged := self._remembered.get(key := cache_key(sentence))) is None:
            if len(self._remembered) >= _MOST_REMEMBERED:
                self._remembered.clear()
            tagged = self._remembered[key] = self._tag(sentence)
        return tagged

    def _tag(self, sentence: str) -> list[Tagged]:
        """A sentence runs alone, as a window does, so that no other can change its result."""
        inputs = {name: array[None] for name, array in self.inputs(sentence).items()}
        chances, changes, insertions = (output[0] for output in self._session.run(**inputs))
        return [
            Tagged(
                *word.span(),
                _edit(float(chances[index, 0]), changes[index], self.changes),
                _edit(float(chances[index, 1]), insertions[index], self.insertions),
            )
            for index, word in enumerate(WORD.finditer(sentence))
        ]


def _edit(chance: float, by_tag: NDArray[np.float32], tags: list[str]) -> Edit:
    if chance < _LEAST_CHANCE:
        return _NO_EDIT
    likeliest = np.argsort(-by_tag)[:_MOST_TAGS]
    return Edit(chance, {tags[index]: float(by_tag[index]) for index in likeliest})


@cache
def shipped_proofreader() -> Proofreader:
    """One for the process, whatever models it scores with."""
    return Proofreader(SHIPPED / "proofreader")
