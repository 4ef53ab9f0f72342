"""How many mistakes `Scorer.explain` finds, how many it invents, and how often it corrects them."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import click
import harper

from aes_sdk.core.feedback.mistakes import find_mistakes
from aes_sdk.core.model.proofreader import WORD
from aes_sdk.core.text.admission import prepare
from aes_sdk.core.text.prepared import Range
from aes_sdk.core.text.words import normalise_plain
from aes_trainer.proofreader.alignment import align
from aes_trainer.proofreader.data import labelled, rows_of
from benchmarks import common

Found = list[list[Range]]  # For each sentence.

_FIGURES = ["Precision", "Recall", "F0.5"]
_EDITED_PROSE = Path(__file__).with_name("edited_prose.txt")  # Model-written. A paragraph a line.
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


def realec(split: str) -> list[Sentence]:
    """The sentences of one part."""
    rows = rows_of(common.DATA, "mistakes/realec")
    return [typed(row["tokens"], row["labels"]) for row in rows if row["split"] == split]


def corrected(written: str, *corrections: str) -> Sentence:
    """A token is wrong if any correction changes it, or puts something before it, as in REALEC."""
    words, wrong = list(WORD.finditer(written)), set[int]()
    tokens = [word[0] for word in words]
    for right in map(WORD.findall, corrections):
        for old, new in align(tokens, right):
            if [tokens[index] for index in old] != [right[index] for index in new]:
                wrong.update(old or [old.start])
    return Sentence(written, [Token(*word.span(), i in wrong) for i, word in enumerate(words)])


def cweb(split: str) -> list[Sentence]:
    """CWEB's test set is called validation here. One half of it chose thresholds."""
    rows = [row for row in rows_of(common.DATA, "mistakes/cweb") if row["split"] == "validation"]
    columns = ("source", "correction1", "correction2")
    return [
        corrected(*(normalise_plain(row[column]) for column in columns))
        for row in rows[split == "test" :: 2]
    ]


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


def marks(text: str) -> list[tuple[int, int, str | None]]:
    """Those of `explain`, which are the same with any bundle, each with its suggestion."""
    essay = prepare(text)
    return [(*essay.in_document(m.start, m.end), m.suggestion) for m in find_mistakes(essay)]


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


def _in_1000_words(texts: Sequence[str], count: int) -> list[object]:
    words = sum(len(text.split()) for text in texts)
    return [words, 1000 * count / words]


@click.command(help=__doc__)
@click.option("--split", type=click.Choice(["validation", "test"]), default="test")
def main(split: str) -> None:
    """Print the tables."""
    students = [corrected(pair.written, pair.right) for pair in labelled(common.DATA, True)]
    corpora = {"REALEC": realec(split), "CWEB": cweb(split), "Model-labelled": students}
    rows, found = list[list[object]](), {}
    for name, sentences in corpora.items():
        marked = [marks(sentence.text) for sentence in sentences]
        found[name] = [[(start, end) for start, end, _ in some] for some in marked]
        offered = [bool(suggestion) for some in marked for _, _, suggestion in some]
        rows.append([name, *measure(sentences, found[name]), sum(offered) / len(offered)])
    for name, spans in _by_harper(corpora["REALEC"]).items():
        rows.append([f"REALEC, by {name}", *measure(corpora["REALEC"], spans), ""])
    common.print_table([split.title(), *_FIGURES, "With a correction"], rows)

    both = zip(corpora["CWEB"], found["CWEB"], strict=True)
    right = [(s.text, len(spans)) for s, spans in both if not any(t.wrong for t in s.tokens)]
    texts, counts = zip(*right, strict=True)
    prose = _EDITED_PROSE.read_text(encoding="utf-8").splitlines()
    rows = [
        ["CWEB's unchanged sentences", *_in_1000_words(texts, sum(counts))],
        ["Edited prose", *_in_1000_words(prose, sum(len(marks(text)) for text in prose))],
    ]
    common.print_table(["Right text", "Words", "Marks in 1,000"], rows)


if __name__ == "__main__":
    main()
