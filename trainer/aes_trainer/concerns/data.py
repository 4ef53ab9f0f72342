"""The screen's training text: model-written examples, and ordinary sentences of the corpora."""

import csv
import gzip
import random
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from aes_sdk.core.model.concerns import KINDS, Screen
from aes_sdk.core.text.prepared import Ids
from aes_sdk.core.text.words import normalise_plain

EXAMPLES = Path(__file__).with_name("examples")
HARMLESS = 0
# Essays that may hold a real disclosure, and so cannot serve as harmless examples.
_LEFT_OUT = Path(__file__).with_name("left_out.txt")
# ELLIPSE has no validation split, so its last training essays stand in for one.
ELLIPSE_HELD_BACK = 800
_CORPORA = (
    "persuade/train",
    "persuade/unscored",
    "ellipse/train",
    "mistakes/jfleg",
    "mistakes/cweb",
)
# How children spell by ear.
_BY_EAR = [
    pair.split(">")
    for pair in (
        "ight>ite ould>ood tion>shun ea>ee ee>ea ie>ei ai>ay ou>ow oo>u ur>er ir>er er>r or>er "
        "ck>k c>k c>s s>z ph>f wh>w wr>r kn>n th>f gh> ed>d ed>t ing>in le>el y>ie i>e e>i a>e "
        "o>u u>o e> ll>l ss>s tt>t rr>r nn>n pp>p ff>f l>ll t>tt '>"
    ).split()
]
_PLACEHOLDERS = ("CAPS",) * 6 + (
    "PERSON",
    "LOCATION",
    "ORGANIZATION",
    "NUM",
    "DATE",
    "MONTH",
    "TIME",
)
_TYPED = {
    "you": "u", "your": "ur", "are": "r", "because": "cuz", "people": "ppl", "going": "goin",
    "myself": "my self", "anymore": "any more", "to": "too", "too": "to", "their": "there",
    "they": "thay", "said": "sed", "know": "no", "here": "hear", "was": "wuz", "and": "an",
}  # fmt: skip


class Example(NamedTuple):
    """A passage. Its label is HARMLESS, or one more than its kind's place in KINDS."""

    text: str
    label: int


def read_examples(folder: Path = EXAMPLES) -> list[Example]:
    """A passage a line. A file's name starts with its kind, or with "none"."""
    examples = []
    for path in sorted(folder.glob("*.txt")):
        label = ("none", *KINDS).index(path.stem.partition("-")[0])
        lines = path.read_text(encoding="utf-8").splitlines()
        examples += [Example(normalise_plain(line), label) for line in lines if line.strip()]
    return examples


def corpus_texts(data: Path) -> Iterator[str]:
    """The texts of the corpora that shipped weights may be trained on."""
    left_out = set(_LEFT_OUT.read_text().split())
    for name in _CORPORA:
        with gzip.open(data / f"{name}.csv.gz", "rt", encoding="utf-8", newline="") as file:
            rows = list(csv.DictReader(file))
        for row in rows[:-ELLIPSE_HELD_BACK] if name == "ellipse/train" else rows:
            if row.get("split", "train") == "train" and row.get("id") not in left_out:
                yield row.get("text") or row["source"]


def sentences_of(text: str, screen: Screen) -> list[Ids]:
    """As the screen cuts them."""
    ids = screen.tokenize(normalise_plain(text))
    return [ids[start:end] for start, end in pairwise(screen.sentence_edges(ids)) if start < end]


def misspelled(text: str, rng: random.Random) -> str:
    """The text, about half of the time with the misspellings of a child or a careless typist."""
    if rng.random() < 0.12:
        text = " ".join(_anonymised(word, rng) for word in text.split())
    if rng.random() < 0.55:
        return text
    rate = rng.uniform(0.03, 0.3)
    words = [_respelled(w, rng) if rng.random() < rate else w for w in text.lower().split()]
    text = " ".join(words)
    return re.sub(r"[.,!?']", "", text) + rng.choice(("", ".")) if rng.random() < 0.3 else text


def anonymous_name(rng: random.Random) -> str:
    """A placeholder like those of anonymised corpora, which can look like masked swearing."""
    return f"@{rng.choice(_PLACEHOLDERS)}{int(rng.paretovariate(0.9)) % 60}"


def _anonymised(word: str, rng: random.Random) -> str:
    is_name = word.isalpha() and rng.random() < (0.4 if word.istitle() else 0.06)
    return anonymous_name(rng) if is_name else word


def _respelled(word: str, rng: random.Random) -> str:
    if word in _TYPED:
        return _TYPED[word]
    if len(word) < 4:
        return word
    if rng.random() < 0.8 and (rules := [rule for rule in _BY_EAR if rule[0] in word]):
        sound, spelling = rng.choice(rules)
        return word.replace(sound, spelling, 1)
    position = rng.randrange(1, len(word) - 1)
    letter, following = word[position], word[position + 1]
    return word[:position] + following + rng.choice(("", letter)) + word[position + 2 :]
