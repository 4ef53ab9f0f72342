"""QWK on short answers and summaries, from a few graded ones drawn at random."""

import csv
import gzip
import warnings
from collections import Counter
from collections.abc import Iterator
from functools import cache
from statistics import fmean
from typing import Any, NamedTuple

import click
import numpy as np

from aes_sdk import PromptWarning, Result, Scale, Scorer
from aes_sdk.core.metrics import qwk, word_count_scores
from aes_sdk.core.scale import Floats, snap
from benchmarks import common

SIZES = {
    "asap-sas": (10, 25, 100),
    "scientsbank": (0, 10, 25),
    "saf": (0, 10, 25),
    "summaries": (10, 25),
}
_MOST_SCORED, _FEWEST_SCORED = 150, 14


class Task(NamedTuple):
    """One draw on one prompt."""

    settings: dict[str, Any]  # The scale, and the assignment, answer and source if it has them.
    graded: list[str]
    grades: Floats
    others: list[str]
    human: Floats


@cache
def _prompts(corpus: str, split: str) -> list[tuple[dict[str, Any], list[str], Floats]]:
    with gzip.open(common.DATA / "answers" / f"{corpus}.csv.gz", "rt", encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["split"] == split]
    with (common.DATA / "answers" / "prompts.csv").open(encoding="utf-8", newline="") as file:
        listed = {row["prompt"]: row for row in csv.DictReader(file)}
    prompts = []
    for name in dict.fromkeys(row["prompt"] for row in rows):
        facts, answers = listed[name], [row for row in rows if row["prompt"] == name]
        settings = {key: facts[key] for key in ("assignment", "answer", "source") if facts[key]}
        scale = Scale(*(float(facts[key]) for key in ("min", "max", "step")))
        scores = np.array([float(row["score"]) for row in answers])
        prompts.append(({"scale": scale, **settings}, [row["text"] for row in answers], scores))
    return prompts


def tasks(corpus: str, split: str, size: int, draws: int) -> Iterator[Task]:
    """A prompt with too few other answers, or with one score among them, is left out."""
    for index, (settings, texts, scores) in enumerate(_prompts(corpus, split)):
        for seed in range(draws if size else 1):
            order = np.random.default_rng([index, seed, size]).permutation(len(texts))
            graded, others = order[:size], order[size : size + _MOST_SCORED]
            if len(others) >= _FEWEST_SCORED and np.ptp(scores[others]):
                shown, hidden = ([texts[row] for row in rows] for rows in (graded, others))
                yield Task(settings, shown, scores[graded], hidden, scores[others])


def results_of(scorer: Scorer, task: Task) -> list[Result]:
    """Add the prompt, and score the other answers."""
    given: dict[str, Any] = {"essays": task.graded, "scores": task.grades} if task.graded else {}
    with warnings.catch_warnings(action="ignore", category=PromptWarning):
        scorer.add_prompt("task", replace=True, **given, **task.settings)
    return scorer.score_batch(task.others, "task")


def _word_count(task: Task) -> float:
    known, unknown = (
        np.array([len(t.split()) for t in some]) for some in (task.graded, task.others)
    )
    return qwk(task.human, word_count_scores(known, task.grades, unknown, task.settings["scale"]))


def _ridge(task: Task) -> float:
    """On word 1-2-grams, stretched to the grades' spread on the scored answers, which helps it."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import Ridge

    vectorizer = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
    ridge = Ridge().fit(vectorizer.fit_transform(task.graded).toarray(), task.grades)
    rises = ridge.predict(vectorizer.transform(task.others))
    rises -= rises.mean()
    scores = task.grades.mean() + rises * task.grades.std() / max(rises.std(), 1e-9)
    return qwk(task.human, snap(scores, task.settings["scale"]))


def _measure(scorer: Scorer, drawn: list[Task]) -> tuple[float, list[str]]:
    """Mean QWK, with a refusal as 0, and how far the results can be trusted."""
    figures, counts = [], Counter[str]()
    for task in drawn:
        results = results_of(scorer, task)
        figures.append(qwk(task.human, np.array([result.score or 0 for result in results])))
        for human, result in zip(task.human.tolist(), results, strict=True):
            low, high = result.interval or (np.nan, np.nan)
            counts.update(all=1, refused=result.score is None, review=result.needs_review)
            counts.update(covered=low <= human <= high)
            counts.update(ready=result.ready, right=result.ready and result.score == human)
    shares = [f"{counts[name] / counts['all']:.1%}" for name in ("refused", "review", "covered")]
    right = f"{counts['right'] / counts['ready']:.0%}" if counts["ready"] else ""
    return fmean(figures), [*shares, right]


@click.command(help=__doc__)
@click.option("--split", default="test", show_default=True)
@click.option("--draws", default=5, show_default=True)
def main(split: str, draws: int) -> None:
    """Measure, and print the figures as docs/benchmarks.md has them."""
    scorers, rows = [common.remembering_scorer(model) for model in common.SHIPPED], []
    for corpus, sizes in SIZES.items():
        for size in sizes:
            drawn = list(tasks(corpus, split, size, draws))
            (default, trust), (fast, _) = (_measure(scorer, drawn) for scorer in scorers)
            peers = [fmean(map(peer, drawn)) if size else "" for peer in (_word_count, _ridge)]
            rows.append([corpus, size, default, fast, *peers, *trust])
    systems = *common.SHIPPED, "Word count", "TF-IDF ridge"
    trusted = "Refused", "Need review", "In interval", "Exact, of the ready"
    common.print_table(["Corpus", "Graded", *systems, *trusted], rows)


if __name__ == "__main__":
    main()
