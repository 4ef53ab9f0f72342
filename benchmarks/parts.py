"""How well `Scorer.explain` finds the parts of an argument."""

import csv
import gzip
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean

import click

from aes_sdk import Feedback, Scorer
from aes_sdk.core.feedback.types import Span
from aes_sdk.core.model.parts import PARTS
from benchmarks import common

Found = tuple[Feedback, list[Span]]  # With the annotators' parts.

_WORD = re.compile(r"\S+")


def annotated(split: str) -> dict[str, list[Span]]:
    """The annotators' parts, by the essay's id."""
    parts = defaultdict(list)
    path = common.DATA / "persuade" / "parts.csv.gz"
    with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
        for row in (row for row in csv.DictReader(file) if row["split"] == split):
            kind = row["type"].lower().replace("concluding statement", "conclusion")
            parts[row["id"]].append(Span(kind, int(row["start"]), int(row["end"])))
    return parts


def matches(text: str, found: Iterable[Span], wanted: Iterable[Span]) -> Counter[str]:
    """By kind: the pairs that each cover half of the other's words. A span is in one at most."""
    middles = [(word.start() + word.end()) // 2 for word in _WORD.finditer(text)]

    def words(span: Span) -> set[int]:
        return {middle for middle in middles if span.start <= middle < span.end}

    free, matched = [(span.kind, words(span)) for span in wanted], Counter[str]()
    for kind, covered in ((span.kind, words(span)) for span in found):
        for other in (pair for pair in free if pair[0] == kind):
            if 2 * len(covered & other[1]) >= max(len(covered), len(other[1]), 1):
                free.remove(other)
                matched[kind] += 1
                break
    return matched


def _f1s(essays: Sequence[Found]) -> list[float]:
    hits, spans = Counter[str](), Counter[str]()
    for feedback, wanted in essays:
        hits += matches(feedback.text, feedback.parts, wanted)
        spans.update(span.kind for span in (*feedback.parts, *wanted))
    each = [2 * hits[kind] / spans[kind] for kind in PARTS]
    return [*each, fmean(each)]


def _explained(model: str, split: str) -> list[Found]:
    engine, parts = Scorer(model, device="cpu")._engine, annotated(split)
    prompts, found = common.load("persuade", split), list[Found]()
    uses = Counter(essay.id for essay in common.everyone(prompts))  # A spreadsheet spoiled some.
    for name, every in prompts.items():
        essays = [essay for essay in every if essay.id in parts and uses[essay.id] == 1]
        explained = engine.explain(common.texts(essays), name)
        found += zip(explained, (parts[essay.id] for essay in essays), strict=True)
    return found


@click.command(help=__doc__)
@click.option("--split", type=click.Choice(["validation", "test"]), default="test")
def main(split: str) -> None:
    """Print the table."""
    models = [common.MODEL] if "AES_MODEL" in os.environ else common.SHIPPED
    found = {f"`{model}`": _explained(model, split) for model in models}
    rows = [[name, len(essays), *_f1s(essays)] for name, essays in found.items()]
    common.print_table([f"F1, {split}", "Essays", *PARTS, "Mean"], rows)


if __name__ == "__main__":
    main()
