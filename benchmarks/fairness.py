"""Subgroup differences among ELLIPSE's English learners, over many draws, and their causes."""

import csv
import gzip
from collections import Counter
from statistics import fmean

import click
import numpy as np

from aes_sdk import evaluate
from aes_sdk.core.scale import Floats
from aes_sdk.evaluation.assess import MAX_DSM, MIN_ESSAYS
from benchmarks import common
from benchmarks.criteria import traits

_COLUMNS = ("gender", "grade", "race_ethnicity", "ses")
_GRADED, _SHUFFLES = 100, 2000


def _z_scores(values: Floats) -> Floats:
    return np.asarray((values - values.mean()) / values.std())


def _beside(gaps: Floats, members: Floats, *causes: Floats) -> float:
    """The group's DSM among essays that are alike in the causes."""
    known = np.column_stack([members, np.ones(len(gaps)), *causes])
    return float(np.linalg.lstsq(known, gaps)[0][0] * (1 - members.mean()))


@click.command(help=__doc__)
@click.option("--draws", default=10, show_default=True, help="Of the graded essays.")
def main(draws: int) -> None:
    """Measure, and print the figures as docs/benchmarks.md has them."""
    scorer, essays = common.remembering_scorer(), common.everyone(common.load("ellipse", "sample"))
    with gzip.open(common.DATA / "ellipse" / "sample.csv.gz", "rt", encoding="utf-8") as file:
        rows = {row["id"]: row for row in csv.DictReader(file)}
    evaluations = []
    gaps_of: dict[str, list[float]] = {essay.id: [] for essay in essays}
    for seed in range(draws):
        graded, rest = common.draw(essays, _GRADED, seed)
        common.teach(scorer, "ellipse", graded, common.ELLIPSE_SCALE)
        results = scorer.score_batch(common.texts(rest), "ellipse")
        labels = {column: [rows[essay.id][column] for essay in rest] for column in _COLUMNS}
        evaluations.append(evaluate(common.human(rest), results, groups=labels))
        gaps = _z_scores(common.raws(results)) - _z_scores(common.human(rest))
        for essay, gap in zip(rest, gaps, strict=True):
            gaps_of[essay.id].append(gap)
    qwks = np.array([evaluation.overall.qwk for evaluation in evaluations])
    outcomes = Counter(evaluation.verdict.outcome for evaluation in evaluations)
    print(f"{dict(outcomes)}: QWK {qwks.mean():.3f}, from {qwks.min():.3f} to {qwks.max():.3f}\n")

    essays = [essay for essay in essays if gaps_of[essay.id]]
    gaps, level = np.array([np.mean(gaps_of[e.id]) for e in essays]), common.human(essays)
    prompts = np.unique([str(essay.prompt) for essay in essays], return_inverse=True)[1]
    on_prompt, length = np.eye(prompts.max() + 1)[prompts], np.log(common.word_counts(essays))
    by_raters = np.array([fmean(traits("ELLIPSE")[essay.id].values()) for essay in essays])
    raters_gaps = _z_scores(by_raters) - _z_scores(level)
    # What a scorer with these errors shows if they have nothing to do with anyone's group.
    rng = np.random.default_rng(0)
    shuffled = np.array([rng.permutation(gaps) for _ in range(_SHUFFLES)])
    table, any_beyond = [], np.zeros(_SHUFFLES, bool)
    for column in _COLUMNS:
        labelled = np.array([rows[essay.id][column] for essay in essays])
        for name in np.unique(labelled).tolist():
            if (members := (labelled == name).astype(float)).sum() < MIN_ESSAYS:
                continue
            dsms = np.array([evaluation.groups[column][name].dsm for evaluation in evaluations])
            by_chance = np.abs(shuffled @ members / members.sum())
            any_beyond |= by_chance > MAX_DSM
            causes = (length,), (on_prompt,), (level,)
            table.append(
                [
                    name if column != "grade" else f"Grade {name}",
                    int(members.sum()),
                    f"{dsms.mean():+z.2f} ({dsms.std():.2f})",
                    f"{np.mean(by_chance >= abs(dsms.mean())):.0%}",
                    *(f"{_beside(gaps, members, *some):+z.2f}" for some in causes),
                    f"{raters_gaps @ members / members.sum():+z.2f}",
                ]
            )
    header = ["Group", "Essays", "DSM (SD over draws)", "As large by chance"]
    common.print_table(
        [*header, "Same length", "Same prompt", "Same score", "Raters' traits"], table
    )
    print(f"With groups assigned at random, {any_beyond.mean():.0%} of samples fail on DSM.")


if __name__ == "__main__":
    main()
