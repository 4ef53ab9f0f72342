"""Agreement on PERSUADE, with and without the prompt, and on foreign rubrics with no references."""

import re

import click
import numpy as np

from aes_sdk import Scale
from aes_sdk.core.metrics import fisher_mean, qwk, word_count_scores
from aes_sdk.lms.graded.reading import Graded
from benchmarks import common
from benchmarks.common import agreement, human, raws, texts, word_counts

_PERSUADE = Scale(1, 6)


def _counted(known: list[Graded], essays: list[Graded]) -> float:
    scores = word_count_scores(word_counts(known), human(known), word_counts(essays), _PERSUADE)
    return qwk(human(essays), scores)


@click.command(help=__doc__)
@click.option("--split", type=click.Choice(["test", "validation"]), default="test")
def main(split: str) -> None:
    """Measure, and print the figures as docs/benchmarks.md has them."""
    scorer = common.remembering_scorer()
    train, held_out = common.load("persuade", "train"), common.load("persuade", split)
    rows = []
    for label, given in (("given", True), ("not given", False)):
        figures, baseline, covered = [], [], []
        for name, essays in held_out.items():
            results = scorer.score_batch(texts(essays), name if given else None)
            figures.append(agreement(essays, results))
            baseline.append(_counted(train[name] if given else common.everyone(train), essays))
            covered += common.covered(essays, results)
        rows.append([label, fisher_mean(figures), fisher_mean(baseline), f"{np.mean(covered):.1%}"])
    common.print_table([f"PERSUADE {split}, prompt", "QWK", "Word count", "In interval"], rows)

    rows = []
    for label, joint in (("replaced by a space", " "), ("dropped", "")):
        moves = [
            raws(scorer.score_batch([re.sub(r"\s*\n\s*", joint, t) for t in texts(essays)], name))
            - raws(scorer.score_batch(texts(essays), name))
            for name, essays in held_out.items()
        ]
        rows.append([label, f"{np.abs(moves).mean():.4f}"])
    common.print_table(["Paragraph breaks", "Mean move in points"], rows)

    foreign = {"ASAP": (common.load("asap", "validation", split), common.scales("asap"))}
    if split == "test":
        ellipse = common.everyone(common.load("ellipse", "sample"))
        foreign["ELLIPSE"] = {"all": ellipse}, {"all": common.ELLIPSE_SCALE}
    rows = []
    for corpus, (prompts, scales) in foreign.items():
        scored = [(e, scorer.score_batch(texts(e), scale=scales[p])) for p, e in prompts.items()]
        covered = [hit for pair in scored for hit in common.covered(*pair)]
        rows.append([corpus, fisher_mean(agreement(*p) for p in scored), f"{np.mean(covered):.1%}"])
    common.print_table(["No graded essays", "QWK", "In interval"], rows)


if __name__ == "__main__":
    main()
