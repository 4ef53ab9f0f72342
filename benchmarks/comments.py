"""Writes out essays of many ages, genres and scores with their comments, for a reader to judge.

The reader is asked of each: would you sign this comment as it is, and is anything in it false?
"""

import csv
import gzip
import warnings
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import click

from aes_sdk import Feedback, PromptWarning, Scorer
from benchmarks import common

Row = dict[str, str]

_GRADED = 25
# How many of 40 come from each corpus, and who wrote them.
_CORPORA = {
    "persuade": (14, "Grades 6-12"),
    "asap": (12, "Grades 7-10"),
    "ellipse": (3, "English learners, grades 8-12"),
    "summaries": (4, "Grades 3-12"),
    "scientsbank": (3, "Grades 3-6"),
    "saf": (2, "University"),
    "asap-sas": (2, "Grades 8-10"),
}


class Case(NamedTuple):
    """An essay, and its prompt as `add_prompt` takes it."""

    corpus: str
    row: Row
    prompt: dict[str, Any]


@cache
def rows(name: str) -> list[Row]:
    """One of the corpora's tables."""
    path = common.DATA / name
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def _essays(corpus: str, split: str) -> list[Row]:
    if corpus == "ellipse":  # It has no splits, so its prompts are halved.
        every = rows("ellipse/sample.csv.gz")
        names = sorted({row["prompt"] for row in every})[split == "test" :: 2]
        return [row for row in every if row["prompt"] in names]
    if corpus in ("persuade", "asap"):
        return rows(f"{corpus}/{split}.csv.gz")
    return [row for row in rows(f"answers/{corpus}.csv.gz") if row["split"] == split]


def _settings(corpus: str, name: str) -> dict[str, Any]:
    """The scale, and whichever of the assignment, model answer and source the corpus has."""
    if corpus == "ellipse":
        return {"scale": common.ELLIPSE_SCALE}
    folder = corpus if corpus in ("persuade", "asap") else "answers"
    row = next(row for row in rows(f"{folder}/prompts.csv") if row["prompt"] == name)
    texts = {key: row[key] for key in ("assignment", "answer", "source") if row.get(key)}
    if corpus == "persuade":
        texts |= next(row for row in rows("persuade/assignments.csv") if row["prompt"] == name)
        del texts["prompt"]
    return {"scale": tuple(float(row[key]) for key in ("min", "max", "step")), **texts}


def cases(split: str, seed: int) -> Iterator[Case]:
    """From each corpus, essays on different prompts and from all thirds of the scores."""
    rng = Random(seed)
    for corpus, (count, _) in _CORPORA.items():
        essays = _essays(corpus, split)
        names = sorted({row["prompt"] for row in essays})
        rng.shuffle(names)
        for number in range(count):
            name = names[number % len(names)]
            own = [row for row in essays if row["prompt"] == name]
            graded = Random(0).sample(own, min(_GRADED, len(own) * 2 // 3))
            others = sorted((r for r in own if r not in graded), key=lambda r: float(r["score"]))
            chosen = others[int((number % 3 + rng.random()) * len(others) / 3)]
            given = {"essays": [r["text"] for r in graded], "scores": [r["score"] for r in graded]}
            yield Case(corpus, chosen, _settings(corpus, name) | given)


def explained(scorer: Scorer, case: Case) -> Feedback:
    """On a prompt that is taught from 25 graded essays."""
    with warnings.catch_warnings(action="ignore", category=PromptWarning):
        scorer.add_prompt("taught", replace=True, **case.prompt)
    return scorer.explain(case.row["text"], "taught")


def shown(number: int, case: Case, feedback: Feedback) -> str:
    """As Markdown."""
    name, (low, high, _) = case.row["prompt"], feedback.result.scale
    fields = {
        "Writers": _CORPORA[case.corpus][1],
        "Task": case.prompt.get("assignment", "The corpus does not give it."),
        "Model answer": case.prompt.get("answer"),
        "Source": case.prompt.get("source"),
        "Score": f"{case.row['score']} from the rater, on {low:g} to {high:g}",
        "Essay": feedback.text.strip(),
        "Comment": feedback.comment or "None: it is held for the teacher.",
    }
    return f"## {number}. {name}\n\n" + "".join(f"**{k}:** {v}\n\n" for k, v in fields.items() if v)


@click.command(help=__doc__)
@click.option("--split", type=click.Choice(["validation", "test"]), default="test")
@click.option("--seed", default=0)
@click.option("-o", "output", type=Path, default=common.BUILD / "comments.md")
def main(split: str, seed: int, output: Path) -> None:
    """Write the file."""
    scorer = common.remembering_scorer()
    every = enumerate(cases(split, seed), 1)
    output.write_text("".join(shown(n, c, explained(scorer, c)) for n, c in every), "utf-8")
    print(output)


if __name__ == "__main__":
    main()
