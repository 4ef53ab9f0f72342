"""How far scores move between two versions of an essay that differ in only one thing."""

import random
import warnings
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import click
import numpy as np

from aes_sdk import PromptWarning, Scale, Scorer
from aes_sdk.core.scale import Floats
from aes_trainer import variants
from benchmarks import common
from benchmarks.criteria import traits

_SCALE, _SIZES = Scale(1, 6), (10, 25)
_CRITERIA = ("content", "organization", "conventions")
_COLUMNS = ("Ideas", "Organisation", "Conventions", "A single scale", "No prompt")
_ESSAYS, _MISTAKES = 6, 30  # Of each prompt, and in each essay.
_ASAP_DRAWS = 5
_SAME_MARK = 0.7  # How often a simulated mark is the essay's overall score.
_FIRST = "African American"
_MISSPELLED = f"{_MISTAKES} misspellings"

Pairs = dict[str, list[tuple[str, str]]]


@cache
def _written() -> Pairs:
    pairs: Pairs = defaultdict(list)
    for dialect, *both in variants.read_pairs(Path(__file__).with_name("dialect_essays.toml")):
        name = "African American English" if dialect == _FIRST else "Other dialects"
        pairs[name].append((both[0], both[1]))
    return dict(pairs)


def _planted(texts: list[str]) -> Pairs:
    rng = random.Random(0)
    pairs = {
        "African American English, by rules": [
            (text, variants.in_dialect(text, _FIRST, rng)) for text in texts
        ],
        _MISSPELLED: [(text, variants.misspelled(text, _MISTAKES, rng)) for text in texts],
        "Half of the capitals and commas": [
            (t, variants.mispunctuated(t, 0.5, rng)) for t in texts
        ],
        "No paragraph breaks": [(t, " ".join(t.split())) for t in texts if t.count("\n\n") > 1],
    }
    return {name: some for name, some in pairs.items() if some}


def _classes(corpus: str, split: str) -> Iterator[tuple[list[str], Floats, list[str]]]:
    """Graded essays, their marks, and others. PERSUADE has paragraphs, and ASAP real marks."""
    rng = np.random.default_rng(0)
    if corpus == "PERSUADE":
        for index, essays in enumerate(common.load("persuade", split).values()):
            graded, rest = common.draw(essays, _SIZES[index % 2], index)
            apart = (1 - _SAME_MARK) / 2
            noise = rng.choice((-1, 0, 1), (len(graded), 3), p=(apart, _SAME_MARK, apart))
            marks = (common.human(graded)[:, None] + noise).clip(_SCALE.min, _SCALE.max)
            yield common.texts(graded), marks, common.texts(rest[:_ESSAYS])
        return
    for name in ("asap-1", "asap-2"):
        others = common.texts(common.load("asap", split)[name][: _ASAP_DRAWS * _ESSAYS])
        for seed in range(2 * _ASAP_DRAWS):
            graded = common.draw(common.load("asap", "train")[name], _SIZES[seed % 2], seed)[0]
            marks = np.array([[traits("ASAP")[e.id][c] for c in _CRITERIA] for e in graded])
            yield common.texts(graded), marks, others[seed // 2 :: _ASAP_DRAWS]


def _raws(scorer: Scorer, texts: list[str]) -> Floats:
    """A column for each of `_COLUMNS`, and one for the criteria's total."""
    results = scorer.score_batch(texts, "each")
    each = [[criterion.raw for criterion in result.criteria.values()] for result in results]
    others = scorer.score_batch(texts, "one"), scorer.score_batch(texts), results
    return np.column_stack([each, *map(common.raws, others)])


@click.command(help=__doc__)
@click.option("--development", is_flag=True, help="Validation essays, and no held-out pairs.")
def main(development: bool) -> None:
    """Measure, and print the figures as docs/benchmarks.md has them."""
    scorer = common.remembering_scorer()
    for corpus in ("PERSUADE", "ASAP"):
        moves = defaultdict(list)
        for graded, marks, others in _classes(corpus, "validation" if development else "test"):
            given: dict[str, Any] = {"scale": _SCALE, "essays": graded, "replace": True}
            by_name = [dict(zip(_CRITERIA, row, strict=True)) for row in marks.tolist()]
            with warnings.catch_warnings(action="ignore", category=PromptWarning):
                scorer.add_prompt("each", criteria=_CRITERIA, scores=by_name, **given)
                scorer.add_prompt("one", scores=marks.mean(axis=1).round(), **given)
            for name, pairs in (({} if development else _written()) | _planted(others)).items():
                before, after = (_raws(scorer, list(side)) for side in zip(*pairs, strict=True))
                moves[name].append(after - before)
        every = {name: np.vstack(some) for name, some in moves.items()}
        common.print_table(
            [f"{corpus}: mean change on 1-6 (mean size)", *_COLUMNS],
            [
                [name, *(f"{c.mean():+z.2f} ({np.abs(c).mean():.2f})" for c in changes.T[:-1])]
                for name, changes in every.items()
            ],
        )
        single, none, total = (every[_MISSPELLED] > 0).mean(axis=0)[-3:]
        print(
            f"Mending the misspellings lowers the criteria's total in {total:.0%} of essays, "
            f"a single scale in {single:.0%}, and the score with no prompt in {none:.0%}.\n"
        )


if __name__ == "__main__":
    main()
