"""Grading as you go: an ungraded class, corrections, confidence, and rereading the least sure."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from aes_sdk import PromptWarning, Result, Scale, Scorer
from aes_sdk.core.metrics import fisher_mean, qwk
from aes_sdk.core.scale import Floats, span
from aes_sdk.lms.graded.reading import Graded
from benchmarks import common
from benchmarks.common import human, texts
from benchmarks.own_prompts import tasks

_DRAWS, _CLASS = 10, 120
_BEFORE_CORRECTIONS, _CORRECTIONS = 20, 9
_BINS = np.array([0, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 1.01])
_FEWEST_IN_A_BIN = 200
_CORPORA = ("ASAP", "ELLIPSE")

Scored = tuple[Sequence[Graded], Sequence[Result]]


class _Class(NamedTuple):
    """The teacher grades from `others`, which are none of the class."""

    essays: list[Graded]
    others: list[Graded]
    scale: Scale


def _classes(corpus: str, seed: int) -> Iterator[_Class]:
    for others, essays, scale in tasks(corpus, 100, seed):
        yield _Class(common.draw(essays, _CLASS, seed)[0], others, scale)


def _teach(scorer: Scorer, room: _Class, count: int, **more: Any) -> None:
    graded = room.others[:count]
    scorer.add_prompt(
        "unit", scale=room.scale, essays=texts(graded), scores=human(graded), replace=True, **more
    )


def _agreement(scorer: Scorer, essays: Sequence[Graded]) -> float:
    return common.agreement(essays, scorer.score_batch(texts(essays), "unit"))


def _means(corpus: str, trial: Callable[[_Class], Sequence[float]]) -> list[float]:
    """Each of the trial's figures, as a mean over the prompts and then over the draws."""
    draws = [list(map(trial, _classes(corpus, seed))) for seed in range(_DRAWS)]
    by_draw = [list(map(fisher_mean, zip(*draw, strict=True))) for draw in draws]
    return list(map(fmean, zip(*by_draw, strict=True)))


def _with_a_class(scorer: Scorer, room: _Class) -> list[float]:
    truth, figures = human(room.essays), []
    for count, more in (
        (0, {"ungraded": texts(room.essays)}),
        (0, {"ungraded": texts(room.essays), "typical": (truth.mean(), truth.std())}),
        (5, {}),
        (5, {"ungraded": texts(room.essays)}),
        (10, {}),
        (10, {"ungraded": texts(room.essays)}),
    ):
        _teach(scorer, room, count, **more)
        figures.append(_agreement(scorer, room.essays))
    return figures


def _corrected(scorer: Scorer, room: _Class) -> list[float]:
    """On essays outside the class, which the choice of corrections cannot flatter."""
    unseen = room.others[_BEFORE_CORRECTIONS:]
    _teach(scorer, room, _BEFORE_CORRECTIONS)
    misses = common.raws(scorer.score_batch(texts(room.essays), "unit")) - human(room.essays)
    figures = [_agreement(scorer, unseen)]
    for badness in (np.abs(misses), misses):
        chosen = [room.essays[index] for index in badness.argsort()[-_CORRECTIONS:]]
        for corrections in (False, True):
            _teach(scorer, room, _BEFORE_CORRECTIONS)
            scorer.add_grades(
                "unit", essays=texts(chosen), scores=human(chosen), corrections=corrections
            )
            figures.append(_agreement(scorer, unseen))
    return figures


def _hits(essays: Sequence[Graded], results: Sequence[Result]) -> Floats:
    """Whether the rater gave each score, or on a fine scale, one within 5% of its range."""
    scores = np.array([result.score for result in results], np.float64)
    return np.asarray(np.abs(scores - human(essays)) <= 0.05 * span(results[0].scale) + 1e-9, float)


def _reread(classes: Sequence[Scored], orders: Sequence[Floats]) -> str:
    """QWK and the share right, once the fifth that is lowest in `orders` has the rater's score."""
    figures, right = [], []
    for (essays, results), order in zip(classes, orders, strict=True):
        scores, truth = np.array([result.score for result in results], np.float64), human(essays)
        chosen, hits = order.argsort()[: len(essays) // 5], _hits(essays, results)
        scores[chosen], hits[chosen] = truth[chosen], 1
        figures.append(qwk(truth, scores))
        right.append(hits.mean())
    return f"{fisher_mean(figures):.3f}, {fmean(right):.1%}"


def _confidence_row(classes: Sequence[Scored]) -> list[object]:
    rng = np.random.default_rng(0)
    chances = [np.array([r.confidence for r in results], np.float64) for _, results in classes]
    said, hits = np.concatenate(chances), np.concatenate([_hits(*pair) for pair in classes])
    bins = _BINS.searchsorted(said, "right")
    counts = np.bincount(bins)
    gaps = np.abs(np.bincount(bins, said - hits)) / counts.clip(1)
    return [
        float(said.mean()),
        float(hits.mean()),
        float(gaps @ counts / counts.sum()),
        float(gaps[counts >= _FEWEST_IN_A_BIN].max()),
        fisher_mean(common.agreement(*pair) for pair in classes),
        _reread(classes, [rng.random(len(each)) for each in chances]),
        _reread(classes, chances),
    ]


def _print_confidence(scorer: Scorer) -> None:
    test = common.load("persuade", "test")
    shipped = [(some, scorer.score_batch(texts(some), name)) for name, some in test.items()]
    rows = [["PERSUADE, shipped prompts", *_confidence_row(shipped)]]
    for corpus in _CORPORA:
        for count in (10, 25, 100):
            classes = []
            for room in (room for seed in range(_DRAWS) for room in _classes(corpus, seed)):
                _teach(scorer, room, count)
                classes.append((room.essays, scorer.score_batch(texts(room.essays), "unit")))
            rows.append([f"{corpus}, {count} graded", *_confidence_row(classes)])
    header = ["Mean confidence", "Right", "Mean gap", "Largest gap", "QWK"]
    common.print_table(["Essays", *header, "A random fifth reread", "The least sure fifth"], rows)


def main() -> None:
    """Measure, and print the figures as docs/benchmarks.md has them."""
    warnings.simplefilter("ignore", PromptWarning)
    scorer = common.remembering_scorer()
    header = ["No grades", "And the true mean and SD", "5 grades", "And the class", "10 grades"]
    rows = [[c, *_means(c, lambda room: _with_a_class(scorer, room))] for c in _CORPORA]
    common.print_table(["A class of 120", *header, "And the class"], rows)
    header = ["The 9 worst, as grades", "As corrections", "The 9 most overrated, as grades"]
    rows = [[c, *_means(c, lambda room: _corrected(scorer, room))] for c in _CORPORA]
    common.print_table(["20 graded", "Before", *header, "As corrections"], rows)
    _print_confidence(scorer)


if __name__ == "__main__":
    main()
