"""Rubrics with criteria, beside one overall score that is rescaled to each criterion."""

import csv
import gzip
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from statistics import fmean

import numpy as np

from aes_sdk import PromptWarning, Scale, Scorer
from aes_sdk.core.metrics import correlation, fisher_mean, qwk
from aes_sdk.core.scale import Floats, snap
from aes_sdk.lms.graded.reading import Graded
from benchmarks import common
from benchmarks.own_prompts import tasks

_SIZES, _DRAWS = (25, 100, 500), 5
ELLIPSE_TRAITS = ("cohesion", "syntax", "vocabulary", "phraseology", "grammar", "conventions")
# By the number of the prompt.
_ASAP_SCALES = (
    [Scale(1, 6)] * 2 + [Scale(0, 3)] * 2 + [Scale(0, 4)] * 2 + [Scale(0, 6), Scale(2, 12)]
)


@dataclass(frozen=True)
class _Trial:
    qwk: float
    overall_qwk: float
    profile: float
    alike: float  # The mean correlation between two predicted criteria.
    raters_alike: float
    distinct: float  # The share of criteria that the report tells from the others.


@cache
def traits(corpus: str) -> dict[str, dict[str, float]]:
    """Each essay's scores by trait, under its id."""
    path = common.DATA / ("asap/traits.csv.gz" if corpus == "ASAP" else "ellipse/sample.csv.gz")
    with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    names = list(rows[0])[1:] if corpus == "ASAP" else ELLIPSE_TRAITS
    return {row["id"]: {name: float(row[name]) for name in names if row[name]} for row in rows}


def _alike(scores: Floats) -> float:
    return float(np.asarray(np.corrcoef(scores.T))[np.triu_indices(scores.shape[1], 1)].mean())


def _trial(
    scorer: Scorer, corpus: str, references: list[Graded], essays: list[Graded], scale: Scale
) -> _Trial:
    marks = traits(corpus)
    references, essays = ([e for e in side if e.id in marks] for side in (references, essays))
    names, texts = list(marks[references[0].id]), common.texts(references)
    known, human = (
        np.array([[marks[e.id][name] for name in names] for e in side])
        for side in (references, essays)
    )
    with warnings.catch_warnings(action="ignore", category=PromptWarning):
        scores = [marks[essay.id] for essay in references]
        report = scorer.add_prompt(
            "each", scale=scale, criteria=names, essays=texts, scores=scores, replace=True
        )
        scorer.add_prompt("one", scale=scale, essays=texts, scores=known.mean(axis=1), replace=True)
    results = scorer.score_batch(common.texts(essays), "each")
    raws = np.array([[c.raw for c in result.criteria.values()] for result in results])
    overall = common.raws(scorer.score_batch(common.texts(essays), "one"))
    z_scores = (overall - known.mean()) / known.mean(axis=1).std()
    rescaled = known.mean(axis=0) + np.outer(z_scores, known.std(axis=0))
    gaps = [side - side.mean(axis=1, keepdims=True) for side in (human, raws)]
    return _Trial(
        fmean(map(qwk, human.T, snap(raws, scale).T)),
        fmean(map(qwk, human.T, snap(rescaled, scale).T)),
        fmean(map(correlation, gaps[0].T, gaps[1].T)),
        _alike(raws),
        _alike(human),
        fmean(criterion.distinct for criterion in report.by_criterion),
    )


def _trials(scorer: Scorer, corpus: str, size: int) -> Iterator[list[_Trial]]:
    """For each draw, one for each prompt."""
    for seed in range(_DRAWS):
        drawn = list(tasks(corpus, size, seed))
        scales = [_scale(corpus, references[0]) for references, _, _ in drawn]
        yield [_trial(scorer, corpus, *task[:2], s) for task, s in zip(drawn, scales, strict=True)]


def _scale(corpus: str, essay: Graded) -> Scale:
    return (
        _ASAP_SCALES[int(str(essay.prompt)[-1]) - 1] if corpus == "ASAP" else common.ELLIPSE_SCALE
    )


def main() -> None:
    """Measure, and print the figures as docs/benchmarks.md has them."""
    scorer = common.remembering_scorer()
    labels = {
        "qwk": "Mean QWK of the criteria",
        "overall_qwk": "The same from one overall score",
        "profile": "Profile correlation",
        "alike": "Correlation between predicted criteria",
        "raters_alike": "The same between the raters' criteria",
    }
    for corpus in ("ASAP", "ELLIPSE"):
        by_size = [list(_trials(scorer, corpus, size)) for size in _SIZES]
        rows: list[list[object]] = [
            [
                label,
                *(fmean(fisher_mean(getattr(t, name) for t in d) for d in run) for run in by_size),
            ]
            for name, label in labels.items()
        ]
        shares = (fmean(trial.distinct for draw in run for trial in draw) for run in by_size)
        rows.append(["Criteria reported as told apart", *(f"{share:.0%}" for share in shares)])
        common.print_table([f"{corpus}'s traits, graded essays", *_SIZES], rows)


if __name__ == "__main__":
    main()
