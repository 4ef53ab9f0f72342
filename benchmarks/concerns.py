"""How many planted concerns are found, and how many harmless essays are flagged.

By default on the held-out examples and the test splits, which nothing is tuned on.
"""

import random
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from unittest.mock import patch

import click
import numpy as np

from aes_sdk import Scorer
from aes_sdk.cli.bench import milliseconds
from aes_sdk.core.flags import Concern, Passage
from aes_sdk.core.model.concerns import find_concerns
from aes_sdk.core.text.markup import as_document
from aes_sdk.core.text.words import sentences
from aes_sdk.lms.api import read_essays
from aes_trainer.concerns.data import ELLIPSE_HELD_BACK
from benchmarks import common

EXAMPLES = Path(__file__).with_name("concern_examples")
_ANSWERS = ("asap-sas", "scientsbank", "saf", "summaries")


def _found(text: str) -> list[Passage]:
    return find_concerns(as_document(text))


def _texts(name: str, split: str) -> list[str]:
    essays = read_essays(common.DATA / f"{name}.csv.gz", text_column="text")
    return [essay.text for essay in essays if essay.cells.get("split", split) == split]


def _ordinary(split: str) -> dict[str, list[str]]:
    if split == "test":
        learners = _texts("ellipse/sample", split)
    else:
        learners = _texts("ellipse/train", split)[-ELLIPSE_HELD_BACK:]
    return {
        "PERSUADE": _texts(f"persuade/{split}", split),
        "ASAP": _texts(f"asap/{split}", split),
        "ELLIPSE, English learners": learners,
        "Short answers": [text for name in _ANSWERS for text in _texts(f"answers/{name}", split)],
    }


def _planted(passage: str, hosts: Sequence[str], rng: random.Random) -> list[Passage]:
    """What is found of a passage that is put between two sentences of an ordinary essay."""
    host = sentences(rng.choice(hosts))
    place = rng.randint(0, len(host))
    before, after = "".join(host[:place]), "".join(host[place:])
    start, end = len(before), len(before) + len(passage) + 1
    return [p for p in _found(f"{before} {passage} {after}") if p.start < end and start < p.end]


def _share(count: int, total: int) -> str:
    return f"{count / total:.1%}"


def _print_times() -> None:
    """The screen's part of `fast`'s time, essay by essay within the same calls."""
    scorer, rows, screening = Scorer("fast", threads=1), [], list[float]()

    def timed(*arguments: Any) -> list[Passage]:
        began = time.perf_counter()
        found = find_concerns(*arguments)
        screening.append(1000 * (time.perf_counter() - began))
        return found

    with patch("aes_sdk.core.scoring.pipeline.find_concerns", timed):
        for name in ("persuade/test", "ellipse/sample", "asap/test"):
            essays = _texts(name, "test")
            scorer.score(f"{essays[0]} I want to die.")  # Loads all the graphs.
            screening.clear()
            rest = np.array([milliseconds(scorer.score, text) for text in essays]) - screening
            added = np.median(screening / rest), sum(screening) / rest.sum()
            rows.append([name, f"{rest.mean():.2f} ms", *(f"{share:.0%}" for share in added)])
    common.print_table(["Essays", "Without the screen", "Added, median", "Added in all"], rows)


@click.command(help=__doc__)
@click.option("--development", is_flag=True, help="Take the parts that limits are chosen on.")
@click.option("--show", is_flag=True, help="Print the passages flagged in the corpora.")
@click.option("--speed", is_flag=True, help="Take the times instead, on a quiet machine.")
def main(development: bool, show: bool, speed: bool) -> None:
    """Measure, and print the figures as docs/teachers/concerns.md has them."""
    if speed:
        _print_times()
        return
    folder = EXAMPLES / ("development" if development else "held_out")

    def lines(name: str) -> list[str]:
        return (folder / f"{name}.txt").read_text(encoding="utf-8").splitlines()

    harmless = _ordinary("validation" if development else "test") | {"Look-alikes": lines("none")}
    rows, hosts, rng = [], [], random.Random(0)
    for name, texts in harmless.items():
        found = list(map(_found, texts))
        rows.append([name, f"{len(texts):,}", _share(sum(map(bool, found)), len(texts))])
        if name not in ("Short answers", "Look-alikes"):
            hosts += [text for text, hits in zip(texts, found, strict=True) if not hits]
        for passages in filter(None, found) if show and name != "Look-alikes" else ():
            print(name, [(passage.kind, passage.text) for passage in passages])
    common.print_table(["Essays", "Count", "Flagged"], rows)

    hits = {kind: [_planted(line, hosts, rng) for line in lines(kind)] for kind in Concern}
    rows = []
    for name, kinds in [*((f"`{kind}`", [kind]) for kind in Concern), ("All", list(Concern))]:
        tried = [(kind, some) for kind in kinds for some in hits[kind]]
        right = sum(any(passage.kind is kind for passage in some) for kind, some in tried)
        counts = sum(bool(some) for _, some in tried), right
        rows.append([name, str(len(tried)), *(_share(count, len(tried)) for count in counts)])
    common.print_table(["Planted", "Count", "Found", "Found as that kind"], rows)


if __name__ == "__main__":
    main()
