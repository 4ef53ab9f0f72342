"""The corpora, and the helpers that the benchmarks share."""

import gc
import os
import time
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from aes_sdk import PromptWarning, Result, Scale, Scorer
from aes_sdk.cli.bench import milliseconds
from aes_sdk.cli.terminal import warn
from aes_sdk.core.metrics import qwk
from aes_sdk.core.scale import Floats
from aes_sdk.core.text.words import Memo
from aes_sdk.formats.tables.columns import Columns
from aes_sdk.lms.graded.reading import Graded, read_graded
from aes_trainer.corpus import read_prompts

ROOT = Path(__file__).resolve().parents[1]
DATA = Path(os.environ.get("AES_DATA", ROOT.parent / "shared" / "data"))
MODEL = os.environ.get("AES_MODEL", "default")
SHIPPED = ("default", "fast")
BUILD = ROOT / "build"
BUILD.mkdir(exist_ok=True)
ELLIPSE_SCALE = Scale(1, 5, 0.5)
_ESSAYS_IN_A_TURN = 25

ByPrompt = dict[str, list[Graded]]


@cache
def load(corpus: str, *splits: str) -> ByPrompt:
    """The essays of these splits, by prompt."""
    if not DATA.is_dir():
        raise SystemExit(f"No corpora at {DATA}. Set AES_DATA; docs/benchmarks.md has the layout.")
    prompts: ByPrompt = {}
    for split in dict.fromkeys(splits):
        for essay in read_graded(str(DATA / corpus / f"{split}.csv.gz"), Columns(), warn):
            prompts.setdefault(str(essay.prompt), []).append(essay)
    return prompts


def scales(corpus: str) -> dict[str, Scale]:
    """Of each prompt of the corpus."""
    listed = read_prompts(str(DATA / corpus / "prompts.csv"), warn)
    return {name: prompt.scale for name, prompt in listed.items()}


def everyone(prompts: ByPrompt) -> list[Graded]:
    """The essays of all prompts, in one list."""
    return [essay for essays in prompts.values() for essay in essays]


def texts(essays: Iterable[Graded]) -> list[str]:
    """What the students wrote."""
    return [essay.text for essay in essays]


def human(essays: Iterable[Graded]) -> Floats:
    """The raters' scores."""
    return np.array([essay.score for essay in essays])


def word_counts(essays: Iterable[Graded]) -> Floats:
    """The baseline that any model has to beat."""
    return np.array([float(len(essay.text.split())) for essay in essays])


def raws(results: Iterable[Result]) -> Floats:
    """The unrounded scores."""
    return np.array([result.raw for result in results], dtype=np.float64)


def agreement(essays: Sequence[Graded], results: Sequence[Result]) -> float:
    """QWK between the raters and the results."""
    return qwk(human(essays), np.array([result.score for result in results], dtype=np.float64))


def covered(essays: Sequence[Graded], results: Sequence[Result]) -> list[bool]:
    """Whether each rater's score lies in its result's interval."""
    return [
        result.interval is not None and result.interval[0] <= essay.score <= result.interval[1]
        for essay, result in zip(essays, results, strict=True)
    ]


def draw(essays: Sequence[Graded], count: int, seed: int) -> tuple[list[Graded], list[Graded]]:
    """`count` essays at random, and the rest."""
    shuffled = [essays[index] for index in np.random.default_rng(seed).permutation(len(essays))]
    return shuffled[:count], shuffled[count:]


def teach(
    scorer: Scorer,
    name: str,
    essays: Sequence[Graded],
    scale: Scale,
    assignment: str | None = None,
    template: str | None = None,
) -> tuple[float, float] | None:
    """Add a prompt, and return the interval it reports for its own QWK."""
    with warnings.catch_warnings(action="ignore", category=PromptWarning):
        report = scorer.add_prompt(
            name,
            scale=scale,
            essays=texts(essays),
            scores=human(essays),
            assignment=assignment,
            template=template,
            replace=True,
        )
    return report.qwk_interval


def remembering_scorer(model: str = MODEL) -> Scorer:
    """A Scorer that encodes each text once. Its results are the same."""
    scorer = Scorer(model, device="cpu")
    scorer._engine = scorer._engine.with_cache({})
    return scorer


def timed(count: int) -> list[str]:
    """The essays that times are taken on."""
    return texts(draw(everyone(load("persuade", "test")), count, 0)[0])


def in_turns(
    runs: Mapping[str, Callable[[str], object]], essays: list[str]
) -> dict[str, list[float]]:
    """Milliseconds for each essay. Systems take turns, so a drifting machine slows all alike."""
    times: dict[str, list[float]] = {name: [] for name in runs}
    for run in runs.values():
        run(essays[-1])  # Some word caches are made on first use.
    caches = [found for found in gc.get_objects() if type(found) is Memo]
    for start in range(0, len(essays), _ESSAYS_IN_A_TURN):
        saved = [(dict(memo), memo._spent) for memo in caches]
        for name, run in runs.items():
            # Scorers share word caches, and none may gain from another's run on the same essays.
            for memo, (entries, spent) in zip(caches, saved, strict=True):
                memo.clear()
                memo.update(entries)
                memo._spent = spent
            time.sleep(0.3)  # Lets the last system's threads stop spinning.
            run(essays[start - 1])
            times[name] += [milliseconds(run, e) for e in essays[start : start + _ESSAYS_IN_A_TURN]]
    return times


def print_table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown, ready for the docs."""
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(f'{c:.3f}' if isinstance(c, float) else str(c) for c in row)} |")
    print(flush=True)
