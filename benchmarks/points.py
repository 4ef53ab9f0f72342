"""How often a key point is found in answers that make it, and in answers that do not."""

import csv
from collections import defaultdict
from statistics import fmean

import click

from aes_sdk.core.feedback.points import match_points
from aes_sdk.core.feedback.sentences import sentences_in
from benchmarks import common
from benchmarks.comments import rows


def _made(points: list[str], answer: str, question: str = "") -> float:
    return fmean(match.is_made for match in match_points(points, sentences_in(answer), question))


@click.command(help=__doc__)
@click.option("--split", type=click.Choice(["validation", "test"]), default="test")
def main(split: str) -> None:
    """A corpus's points are the sentences of its model answers."""
    found = defaultdict(list)
    with (common.ROOT / "tests" / "cases" / "key-points.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            found[f"Model-written, {row['how']}"].append(_made([row["point"]], row["answer"]))
    prompts = {row["prompt"]: row for row in rows("answers/prompts.csv")}
    for corpus in ("scientsbank", "saf"):
        for row in (row for row in rows(f"answers/{corpus}.csv.gz") if row["split"] == split):
            prompt = prompts[row["prompt"]]
            points = [sentence.text for sentence in sentences_in(prompt["answer"])]
            share = float(row["score"]) / float(prompt["max"])
            marks = "full marks" if share == 1 else "some marks" if share else "no marks"
            made = _made(points, row["text"], prompt["assignment"])
            found[f"{corpus}, {row.get('label', marks)}"].append(made)
    table = [[name, len(shares), fmean(shares)] for name, shares in sorted(found.items())]
    common.print_table([f"Answers, {split}", "Count", "Share of points found"], table)


if __name__ == "__main__":
    main()
