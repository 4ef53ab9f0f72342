"""How many of learners' mistakes `Scorer.explain` finds, and how good its suggestions are."""

import csv
import gzip
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from typing import NamedTuple
from unittest.mock import patch

import click
import harper

from aes_sdk import Scorer
from aes_sdk.core.feedback.mistakes import find_mistakes
from aes_sdk.core.system.threads import Workers
from aes_sdk.core.text.admission import prepare
from aes_sdk.core.text.prepared import Range
from benchmarks import common

Found = list[list[Range]]  # For each sentence.

_THRESHOLDS = (0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
_FIGURES = ["Precision", "Recall", "F0.5"]
_HEADER = [*_FIGURES, *(f"{name}, ungarbled" for name in _FIGURES)]
# Some of REALEC's sentences have every word twice, and none labelled as a mistake.
_GARBLED = re.compile(r"\b(\w+) \1 (\w+) \2\b")
_ENDING = re.compile(r"(?<=\w{3})(?:ies|ied|es|ed|ing|e|s|y)$")
_HARPERS_ADVICE = {"Enhancement", "Formatting", "Readability", "Redundancy", "Style"}
_HARPERS_BEST = {"Agreement", "Capitalization", "Grammar", "Spelling", "Typo"}  # On validation.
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
    for index, token in enumerate(spaced.split(" ")):
        quoting ^= token == '"'
        closes = token == '"' and not quoting
        if not (joins or closes or token == "-" or _JOINS_LEFT.fullmatch(token)):
            text += " "
        tokens.append(Token(len(text), len(text) + len(token), labels[index : index + 1] == "i"))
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


def _figures(sentences: Sequence[Sentence], found: Found) -> list[float]:
    """On all sentences, then on those that are not garbled."""
    kept = [i for i, sentence in enumerate(sentences) if not _GARBLED.search(sentence.text)]
    ungarbled = measure([sentences[i] for i in kept], [found[i] for i in kept])
    return [*measure(sentences, found), *ungarbled]


def _by_explain(model: str, sentences: Sequence[Sentence]) -> Found:
    scorer = Scorer(model, device="cpu")
    explained = (scorer.explain(sentence.text) for sentence in sentences)
    return [[(m.start, m.end) for m in feedback.mistakes] for feedback in explained]


def _by_rules(sentences: Sequence[Sentence]) -> Found:
    essays = (prepare(sentence.text) for sentence in sentences)
    return [[e.in_document(m.start, m.end) for m in find_mistakes(e)] for e in essays]


def _by_harper(sentences: Sequence[Sentence]) -> dict[str, Found]:
    """With all its checks for mistakes, and with only those that serve it best."""
    with _silenced():
        linter = harper.Linter(harper.Dialect.BRITISH)
        lints = [linter.lint(s.text, language=harper.Language.PLAINTEXT) for s in sentences]
    mistakes = {lint.lint_kind for some in lints for lint in some} - _HARPERS_ADVICE
    return {
        name: [[(x.span.start, x.span.end) for x in some if x.lint_kind in kinds] for some in lints]
        for name, kinds in (("Harper", mistakes), ("Harper, its best checks", _HARPERS_BEST))
    }


@contextmanager
def _silenced() -> Iterator[None]:
    """Harper prints from compiled code, which `redirect_stdout` would not catch."""
    kept, nowhere = os.dup(1), os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    try:
        yield
    finally:
        os.dup2(kept, 1)
        os.close(kept)
        os.close(nowhere)


def _sweep(name: str, sentences: Sequence[Sentence]) -> Iterator[list[object]]:
    """A row for each threshold, from one pass of the model."""
    model = Scorer(name, device="cpu")._engine.bundle.reader
    if model is None:
        raise click.ClickException(f"The model {name} marks no mistakes. Set AES_MODEL to another.")
    essays, workers = [prepare(sentence.text) for sentence in sentences], Workers(1)
    predicted = [
        model.encode([essay], workers, True)[0].predictions.mistakes if essay.words else []
        for essay in essays
    ]
    for threshold in _THRESHOLDS:
        with patch("aes_sdk.core.feedback.mistakes.THRESHOLD", threshold):
            found = [
                [essay.in_document(m.start, m.end) for m in find_mistakes(essay, mistakes)]
                for essay, mistakes in zip(essays, predicted, strict=True)
            ]
        yield [name, threshold, *_figures(sentences, found)]


def _suggestions(split: str) -> list[object]:
    """A suggestion is right if one of JFLEG's four corrections has it.

    The correctors mend grammar too, so the last figure overlooks endings, and counts only the
    misspellings that they replaced by a like word.
    """
    misspelled = suggested = right = mended = right_stem = 0
    for row in _rows("jfleg.csv.gz")[split == "test" :: 2]:
        essay = prepare(typed(row.pop("source")).text)
        corrected = prepare(" ".join(typed(text).text for text in row.values())).words
        for kind, start, end, suggestion in find_mistakes(essay):
            misspelled += kind == "spelling"
            if kind == "spelling" and suggestion:
                wanted, written = prepare(suggestion).words, essay.text[start:end].lower()
                suggested += 1
                right += f" {' '.join(wanted)} " in f" {' '.join(corrected)} "
                has_stem = _stems(wanted) <= _stems(corrected)
                right_stem += has_stem
                new = set(corrected) - set(essay.words)
                mended += has_stem or bool(get_close_matches(written, new))
    return [misspelled, suggested / misspelled, right / suggested, right_stem / mended]


def _stems(words: list[str]) -> set[str]:
    return {_ENDING.sub("", word) for word in words}


@click.command(help=__doc__)
@click.option("--split", type=click.Choice(["validation", "test"]), default="test")
@click.option("--thresholds", is_flag=True, help="Sweep the marks' threshold, on validation.")
def main(split: str, thresholds: bool) -> None:
    """Print the tables."""
    models = [common.MODEL] if "AES_MODEL" in os.environ else common.SHIPPED
    if thresholds:
        rows = [row for model in models for row in _sweep(model, realec("validation"))]
        common.print_table(["Model", "Threshold", *_HEADER], rows)
        return
    sentences = realec(split)
    found = {f"`{model}`": _by_explain(model, sentences) for model in models}
    found["Dictionary and rules alone"] = _by_rules(sentences)
    found |= _by_harper(sentences)
    rows = [[name, *_figures(sentences, spans)] for name, spans in found.items()]
    common.print_table([f"REALEC, {split}", *_HEADER], rows)
    header = ["JFLEG's misspellings", "With a suggestion", "Right", "Right but for the ending"]
    common.print_table(header, [_suggestions(split)])


if __name__ == "__main__":
    main()
