"""How many of learners' mistakes `Scorer.explain` finds, and how often its suggestions are right."""

import csv
import gzip
import re
from collections.abc import Sequence
from typing import NamedTuple

from aes_sdk.text.repeats import Range
from benchmarks import common

_JOINS_LEFT = re.compile(r"[.,;:!?%)\]]+|n't|'(?:s|re|ve|ll|d|m)?")


class Token(NamedTuple):
    """A word or a punctuation mark, and whether the annotators found it wrong."""

    start: int
    end: int
    wrong: bool


class Sentence(NamedTuple):
    """As people type it."""

    text: str
    tokens: list[Token]


class Figures(NamedTuple):
    """Over tokens."""

    precision: float
    recall: float
    f_half: float


def typed(spaced: str, labels: str = "") -> Sentence:
    """A sentence that was split at spaces, with its punctuation joined up again."""
    text, tokens, joins, quoting = "", [], True, False
    for at, token in enumerate(spaced.split(" ")):
        quoting ^= token == '"'
        closes = token == '"' and not quoting
        if not (joins or closes or token == "-" or _JOINS_LEFT.fullmatch(token)):
            text += " "
        tokens.append(Token(len(text), len(text) + len(token), labels[at : at + 1] == "i"))
        text += token
        joins = token in ("(", "[", "$", "-") or (token == '"' and quoting)
    return Sentence(text, tokens)


def _rows(name: str) -> list[dict[str, str]]:
    with gzip.open(common.DATA / "mistakes" / name, "rt", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def realec(split: str) -> list[Sentence]:
    """The sentences of one part."""
    rows = _rows("realec.csv.gz")
    return [typed(row["tokens"], row["labels"]) for row in rows if row["split"] == split]


def measure(sentences: Sequence[Sentence], found: Sequence[Sequence[Range]]) -> Figures:
    """A token counts as marked if any span touches it."""
    hits = marked = wrong = 0
    for sentence, spans in zip(sentences, found, strict=True):
        for token in sentence.tokens:
            is_marked = any(start < token.end and token.start < end for start, end in spans)
            hits += is_marked and token.wrong
            marked += is_marked
            wrong += token.wrong
    return Figures(hits / max(marked, 1), hits / wrong, 1.25 * hits / (marked + 0.25 * wrong))
