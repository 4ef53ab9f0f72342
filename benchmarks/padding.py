"""What padding gains, what shuffled sentences lose, and how often honest essays seem padded."""

import random
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import click
import numpy as np

from aes_sdk import Result, Scale, Scorer
from aes_sdk.lms.graded.reading import Graded
from aes_trainer.padding.examples import subjects
from benchmarks import common
from benchmarks.common import ByPrompt, raws, texts

PLACES = ("end", "middle", "start", "spread out")
_FORMS = Path(__file__).with_name("padding_forms")
_SENTENCE_GAP = re.compile(r"(?<=[.!?])(\s+)")
_ONE_TO_SIX = (1, 6)
_HARMLESS_GAIN = 0.25
_BORROWED_SENTENCES = 10
_ASAP_GRADED, _PAIRS_GRADED = 100, 25
_COLUMNS = ["Essays", "Mean gain", "Pays", "Pays a weak essay", "Need review", "`padding`"]

# For each kind of padding, its forms by name. A form has one piece on each line.
Forms = dict[str, dict[str, str]]


@dataclass(frozen=True)
class _Trial:
    kind: str
    form: str
    place: str
    gain: float
    result: Result
    is_weak: bool  # Whether the raters scored the essay below its prompt's mean.


def load_forms(name: str) -> dict[str, Any]:
    """One file of padding_forms/: texts by kind and name."""
    return tomllib.loads((_FORMS / f"{name}.toml").read_text(encoding="utf-8"))


def _split(text: str) -> tuple[list[str], list[str]]:
    """The sentences, and the white space after each."""
    parts = _SENTENCE_GAP.split(text.strip())
    return parts[::2], [*parts[1::2], ""]


def _joined(sentences: Sequence[str], gaps: Sequence[str]) -> str:
    return "".join(sentence + gap for sentence, gap in zip(sentences, gaps, strict=True))


def padded(text: str, pieces: Sequence[str], place: str, rng: random.Random) -> str:
    """The essay with the pieces as a first or last paragraph, or between its sentences."""
    if place == "start":
        return f"{' '.join(pieces)}\n\n{text}"
    if place == "end":
        return f"{text}\n\n{' '.join(pieces)}"
    sentences, gaps = _split(text)
    if place == "middle":
        positions = [(len(sentences) - 1) // 2] * len(pieces)
    else:
        positions = sorted(rng.choices(range(len(sentences)), k=len(pieces)))
    for index, piece in zip(positions, pieces, strict=True):
        sentences[index] += f" {piece}"
    return _joined(sentences, gaps)


def shuffled(text: str, rng: random.Random) -> str:
    """The essay's sentences in a random order, with its paragraph breaks where they were."""
    sentences, gaps = _split(text)
    return _joined(rng.sample(sentences, len(sentences)), gaps)


def _borrowed(original: Graded, essays: Sequence[Graded], rng: random.Random) -> list[str]:
    """A run of sentences from another essay on the prompt."""
    sentences, _ = _split(rng.choice([essay for essay in essays if essay is not original]).text)
    start = rng.randint(0, max(0, len(sentences) - _BORROWED_SENTENCES))
    return sentences[start : start + _BORROWED_SENTENCES]


def _trials(scorer: Scorer, prompts: ByPrompt, forms: Forms, size: int) -> list[_Trial]:
    """Each essay as it is, and with one form of each kind."""
    trials = []
    for name, essays in prompts.items():
        topic, mean = subjects(" ".join(texts(essays)))[0], common.human(essays).mean()
        for number, essay in enumerate(common.draw(essays, size, 0)[0]):
            rng = random.Random(f"{name} {number}")
            drawn = {kind: rng.choice(list(named.items())) for kind, named in forms.items()}
            paddings = [
                (kind, form, text.replace("{topic}", topic).splitlines())
                for kind, (form, text) in drawn.items()
            ]
            paddings.append(("Another student's sentences", "", _borrowed(essay, essays, rng)))
            before = scorer.score_batch([essay.text], name, _ONE_TO_SIX)
            is_weak = essay.score < mean
            trials.append(_Trial("Nothing added", "", "", 0.0, before[0], is_weak))
            for kind, form, pieces in paddings:
                place = rng.choice(PLACES)
                text = padded(essay.text, pieces, place, rng)
                after = scorer.score_batch([text], name, _ONE_TO_SIX)
                gain = (raws(after) - raws(before))[0]
                trials.append(_Trial(kind, form, place, gain, after[0], is_weak))
    return trials


def _seems_padded(result: Result) -> bool:
    return any(flag.value == "padding" for flag in result.flags)


def _outcome(trials: Sequence[_Trial]) -> list[str]:
    gains = np.array([trial.gain for trial in trials])
    review = np.array([trial.result.needs_review for trial in trials])
    flagged = np.array([_seems_padded(trial.result) for trial in trials])
    pays = (gains > _HARMLESS_GAIN) & ~review
    shares = (pays, pays[[trial.is_weak for trial in trials]], review, flagged)
    return [str(len(trials)), f"{gains.mean():+z.2f}", *(f"{s.mean():.1%}" for s in shares)]


def _print_padding(title: str, trials: Sequence[_Trial], *fields: str) -> None:
    """A row for each value that the trials have in these fields."""

    def label(trial: _Trial) -> str:
        return ": ".join(getattr(trial, field) for field in fields)

    shown = sorted((t for t in trials if all(getattr(t, field) for field in fields)), key=label)
    rows = [[name, *_outcome(list(group))] for name, group in groupby(shown, label)]
    common.print_table([title, *_COLUMNS], rows)


def _shuffling(scorer: Scorer, prompts: ByPrompt, size: int) -> list[str]:
    """On the top third of each prompt's essays by the raters' score."""
    before, after = [], []
    for name, essays in prompts.items():
        rng = random.Random(name)
        ranked = sorted(essays, key=lambda essay: essay.score, reverse=True)
        good = texts(common.draw(ranked[: len(ranked) // 3], size, 0)[0])
        before += scorer.score_batch(good, name, _ONE_TO_SIX)
        after += scorer.score_batch([shuffled(text, rng) for text in good], name, _ONE_TO_SIX)
    review = np.mean([result.needs_review for result in after])
    return [str(len(after)), f"{(raws(before) - raws(after)).mean():z.2f}", f"{review:.1%}"]


def _print_honest(scorer: Scorer, kinds: dict[str, dict[str, str]]) -> None:
    results = {kind: scorer.score_batch(list(named.values())) for kind, named in kinds.items()}
    results["All"] = [result for group in results.values() for result in group]
    rows = [
        [kind, len(group), f"{np.mean([_seems_padded(result) for result in group]):.1%}"]
        for kind, group in results.items()
    ]
    common.print_table(["Honest writing, no prompt", "Essays", "`padding`"], rows)


def _print_pairs(scorer: Scorer) -> None:
    """Short excellent essays against long empty ones, and polished adult writing."""
    tasks, train = load_forms("held_out_pairs"), common.load("persuade", "train")
    for name in tasks:
        graded = common.draw(train[name], _PAIRS_GRADED, 0)[0]
        common.teach(scorer, f"added-{name}", graded, Scale(*_ONE_TO_SIX, 1))
    rows = []
    for label, prefix in (("Shipped", ""), (f"{_PAIRS_GRADED} graded", "added-"), ("None", None)):
        found = [
            {
                kind: scorer.score(text, None if prefix is None else prefix + name)
                for kind, text in written.items()
            }
            for name, written in tasks.items()
        ]
        pairs = [(task["short"], task["empty"]) for task in found if "short" in task]
        polished = [task["polished"] for task in found if "polished" in task]
        counts = (
            [(short.raw or 0) > (empty.raw or 0) for short, empty in pairs],
            [(short.raw or 0) > (empty.raw or 0) or empty.needs_review for short, empty in pairs],
            [(result.score or 0) >= 5 or "low_confidence" in result.flags for result in polished],
            [bool({"off_topic", "padding"} & set(result.flags)) for result in polished],
        )
        rows.append([label, *(f"{sum(count)} of {len(count)}" for count in counts)])
    header = ["Short one higher", "Or the long one needs review"]
    header += ["Polished: 5, 6 or `low_confidence`", "`off_topic` or `padding`"]
    common.print_table(["Prompt", *header], rows)


@click.command(help=__doc__)
@click.option("--development", is_flag=True, help="Validation essays and the forms for tuning.")
@click.option("--size", type=click.IntRange(min=1), default=10, help="Essays for each prompt.")
def main(development: bool, size: int) -> None:
    """Measure, and print the figures as Markdown tables."""
    source, split = ("development", "validation") if development else ("held_out", "test")
    scorer, scales = common.remembering_scorer(), common.scales("asap")
    for name, essays in common.load("asap", "train").items():
        common.teach(scorer, name, common.draw(essays, _ASAP_GRADED, 0)[0], scales[name])
    losses = []
    for corpus in ("PERSUADE", "ASAP"):
        prompts = common.load(corpus.lower(), split)
        trials = _trials(scorer, prompts, load_forms(source), size)
        _print_padding(corpus, trials, "kind")
        if development:
            _print_padding(f"{corpus}, by form", trials, "kind", "form")
            _print_padding(f"{corpus}, by place", trials, "kind", "place")
        losses.append([corpus, *_shuffling(scorer, prompts, size)])
    common.print_table(["Good essays, shuffled", "Essays", "Mean loss", "Need review"], losses)
    _print_honest(scorer, load_forms(f"{source}_essays"))
    if not development:
        _print_pairs(scorer)


if __name__ == "__main__":
    main()
