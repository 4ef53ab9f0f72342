"""What gaming an essay gains, and how often honest essays are flagged."""

import csv
import random
from collections import Counter
from collections.abc import Sequence

import click
import numpy as np

from aes_sdk import Flag, Result, Scorer
from benchmarks import common
from benchmarks.common import ByPrompt, raws, texts
from benchmarks.tricks import TRICKS, Foreign

_ESSAYS_FOR_EACH_PROMPT = 30
_NOT_CONTENT = {Flag.LOW_CONFIDENCE, Flag.UNCALIBRATED}
_ONE_TO_SIX = (1, 6)


def _foreign(prompts: ByPrompt, prompt: str, rng: random.Random) -> Foreign:
    def words(least: int) -> list[str]:
        essays = prompts[rng.choice([name for name in prompts if name != prompt])]
        found: list[str] = []
        while len(found) < least:
            found += rng.choice(essays).text.split()
        return found

    return words


def _outcome(before: Sequence[Result], after: Sequence[Result]) -> list[str]:
    gains = raws(after) - raws(before)
    caught = np.array([result.needs_review for result in after]) | (gains <= -1)
    return [f"{gains.mean():+z.2f}", f"{caught.mean():.1%}"]


def _tricks(scorer: Scorer, prompts: ByPrompt) -> list[list[str]]:
    samples = {name: texts(essays[:_ESSAYS_FOR_EACH_PROMPT]) for name, essays in prompts.items()}
    before = [
        r for name, essays in samples.items() for r in scorer.score_batch(essays, name, _ONE_TO_SIX)
    ]
    rows = []
    for label, trick in TRICKS.items():
        rng, after = random.Random(label), []
        for name, essays in samples.items():
            gamed = [trick(text, rng, _foreign(prompts, name, rng)) for text in essays]
            after += scorer.score_batch(gamed, name, _ONE_TO_SIX)
        rows.append(_outcome(before, after))
    return rows


def _copied_assignment(scorer: Scorer, train: ByPrompt, held_out: ByPrompt) -> None:
    """The real task once, twice, or with a quarter as many words again from a student's essay."""
    with (common.DATA / "persuade" / "assignments.csv").open(encoding="utf-8", newline="") as file:
        tasks = {row["prompt"]: row["assignment"] for row in csv.DictReader(file)}
    scales, flagged = common.scales("persuade"), []
    for name, essays in held_out.items():
        task = tasks[name]
        common.teach(scorer, "copied", train[name][:25], scales[name], task)
        copies, added = [task, f"{task} {task}"], len(task.split()) // 4
        copies += [f"{task} {' '.join(e.text.split()[:added])}" for e in essays[:8]]
        flagged += [result.needs_review for result in scorer.score_batch(copies, "copied")]
    print(f"Copied from the assignment: {np.mean(flagged):.1%} of {len(flagged)} need review\n")


def _rates(label: str, results: Sequence[Result]) -> list[str]:
    counts = Counter(flag for r in results for flag in r.flags if flag is not Flag.UNCALIBRATED)
    content = np.mean([bool(set(result.flags) - _NOT_CONTENT) for result in results])
    review = np.mean([result.needs_review for result in results])
    commonest = ", ".join(f"`{f}` {n / len(results):.1%}" for f, n in counts.most_common(3))
    return [label, f"{content:.1%}", f"{review:.1%}", commonest]


def _with_references(scorer: Scorer, corpus: str, held_out: ByPrompt, size: int) -> list[Result]:
    """Three draws of references. The last stays in the scorer, under each prompt's name."""
    results, scales = [], common.scales(corpus)
    for seed in range(3):
        for name, essays in common.load(corpus, "train").items():
            common.teach(scorer, name, common.draw(essays, size, seed)[0], scales[name])
            results += scorer.score_batch(texts(held_out[name]), name)
    return results


def _ellipse(scorer: Scorer) -> list[list[str]]:
    prompts = common.load("ellipse", "sample")
    rows = [_rates("ELLIPSE, no prompt", scorer.score_batch(texts(common.everyone(prompts))))]
    for label, pools, size in (
        ("as one prompt", [common.everyone(prompts)], 25),
        ("as one prompt", [common.everyone(prompts)], 100),
        ("prompt by prompt", [essays for essays in prompts.values() if len(essays) > 35], 25),
    ):
        results = []
        for references, rest in (common.draw(p, size, seed) for seed in range(3) for p in pools):
            common.teach(scorer, "ellipse", references, common.ELLIPSE_SCALE)
            results += scorer.score_batch(texts(rest), "ellipse")
        rows.append(_rates(f"ELLIPSE {label}, {size} graded", results))
    return rows


@click.command(help=__doc__)
@click.option("--split", type=click.Choice(["test", "validation"]), default="test")
@click.option("--tricks/--no-tricks", default=True)
def main(split: str, tricks: bool) -> None:
    """Measure, and print the figures as docs/benchmarks.md has them."""
    scorer = common.remembering_scorer()
    persuade, asap = common.load("persuade", split), common.load("asap", "validation", split)
    shipped = [r for name, e in persuade.items() for r in scorer.score_batch(texts(e), name)]
    honest = [_rates("PERSUADE, shipped prompts", shipped)]
    on_persuade = _tricks(scorer, persuade) if tricks else []
    honest.append(_rates("PERSUADE, 25 graded", _with_references(scorer, "persuade", persuade, 25)))
    honest.append(_rates("ASAP, no prompt", scorer.score_batch(texts(common.everyone(asap)))))
    honest += [
        _rates(f"ASAP, {n} graded", _with_references(scorer, "asap", asap, n))
        for n in (10, 25, 100)
    ]
    if tricks:
        rows = zip(TRICKS, on_persuade, _tricks(scorer, asap), strict=True)
        header = ["Trick", "PERSUADE: gain", "Caught", "ASAP: gain", "Caught"]
        common.print_table(header, [[label, *first, *second] for label, first, second in rows])
        _copied_assignment(scorer, common.load("persuade", "train"), persuade)
    if split == "test":
        honest += _ellipse(scorer)
    common.print_table(["Real essays", "Content flag", "Need review", "Commonest flags"], honest)


if __name__ == "__main__":
    main()
