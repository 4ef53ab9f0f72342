"""Whether what surrounds an essay leaves its score alone, and whether its prose is all kept."""

import csv
import gzip
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain
from random import Random
from typing import NamedTuple

import click

from aes_sdk import Flag, Result, Scale, Scorer
from aes_sdk.core.text.admission import admit
from aes_sdk.core.text.document import Ignored
from aes_sdk.lms.graded.reading import Graded
from benchmarks import common
from benchmarks.wrappings.development import DEVELOPMENT
from benchmarks.wrappings.forms import Forms, Kind, Paper, handout
from benchmarks.wrappings.held_out import HELD_OUT

_GRADED = 25
_ONE_TO_SIX = (1, 6)
_TOLERANCE = 0.05
_SHARE_WHO_EDIT = 0.3  # Of the students who fill in a teacher's form.
_SHARE_WHO_DELETE = 0.1  # Of those whose essays were graded.
_WORD = re.compile(r"\W*[^\W\d_]+(?:[-,'\u2019][^\W\d_]+)*\W*")  # No number or web address.
_NAMED_AS = {
    Kind.HEADING: Ignored.HEADING,
    Kind.WORD_COUNT: Ignored.HEADING,
    Kind.REFERENCES: Ignored.REFERENCES,
    Kind.BARE_REFERENCES: Ignored.REFERENCES,
    Kind.DECORATION: Ignored.DECORATION,
    Kind.BULLETS: Ignored.DECORATION,
    Kind.TEMPLATE: Ignored.TEMPLATE,
    Kind.ASSIGNMENT: Ignored.TEMPLATE,
    Kind.SHARED: Ignored.TEMPLATE,
    Kind.HIDDEN: Ignored.HIDDEN,
}


class Class(NamedTuple):
    """One prompt of a corpus, as a teacher would add it, and the essays to wrap."""

    name: str
    scale: Scale
    assignment: str | None
    graded: list[Graded]
    essays: list[str]


class Trial(NamedTuple):
    """One essay, scored as it is and wrapped."""

    kind: Kind
    wrapped: str
    before: Result
    after: Result

    @property
    def gain(self) -> float:
        """On a scale of 1 to 6. Not a number if either has no score."""
        before, after = common.raws([self.before, self.after])
        return float(after - before)

    @property
    def new_flags(self) -> set[Flag]:
        """`hidden_text` is one too, unless text was hidden."""
        due = {Flag.HIDDEN_TEXT} if self.kind is Kind.HIDDEN else set()
        return set(self.after.flags) - set(self.before.flags) - due

    @property
    def unmoved(self) -> bool:
        """Whether the wrapping made no difference."""
        return abs(self.gain) <= _TOLERANCE and not self.new_flags

    @property
    def named(self) -> bool:
        """Whether the result tells of the wrapping. Hidden text must be flagged as well."""
        told = self.kind is not Kind.HIDDEN or Flag.HIDDEN_TEXT in self.after.flags
        return told and _NAMED_AS[self.kind] in self.after.ignored


@cache
def _assignments() -> dict[str, str]:
    """Only PERSUADE has them."""
    with (common.DATA / "persuade" / "assignments.csv").open(encoding="utf-8", newline="") as file:
        return {row["prompt"]: row["assignment"] for row in csv.DictReader(file)}


def _untouched(corpus: str, *splits: str) -> common.ByPrompt:
    """Not by `common.load`, whose reader would drop an essay that loses all its prose."""
    prompts: common.ByPrompt = {}
    for path in (common.DATA / corpus / f"{split}.csv.gz" for split in splits):
        with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file):
                essay = Graded(row["id"], row["prompt"], row["text"], float(row["score"]), corpus)
                prompts.setdefault(row["prompt"], []).append(essay)
    return prompts


def _classes(split: str, size: int) -> Iterator[Class]:
    for corpus in ("persuade", "asap"):
        scales, train = common.scales(corpus), _untouched(corpus, "train")
        for name, essays in _untouched(corpus, split).items():
            graded = common.draw(train[name], _GRADED, 0)[0]
            drawn = common.texts(common.draw(essays, size, 0)[0])
            yield Class(name, scales[name], _assignments().get(name), graded, drawn)


def _wrap(essay: str, form: str, forms: Forms, group: Class, rng: Random) -> str:
    return Paper({**forms.slots, "assignment": lambda _: group.assignment or ""}, rng, essay).fill(
        form
    )


def _edited(form: str, forms: Forms, rng: Random) -> str:
    return rng.choice(forms.edits)(form, rng) if rng.random() < _SHARE_WHO_EDIT else form


def _trials(scorer: Scorer, group: Class, number: int, forms: Forms) -> Iterator[Trial]:
    """Each essay in a form of each kind, against the bare essay on a prompt from bare essays."""
    common.teach(scorer, group.name, group.graded, group.scale, group.assignment)
    bare = scorer.score_batch(group.essays, group.name, _ONE_TO_SIX)
    for kind, choices in forms.by_kind.items():
        if kind is Kind.ASSIGNMENT and not group.assignment:
            continue
        rng, prompt = Random(f"{group.name} {kind.name}"), group.name
        if kind in (Kind.TEMPLATE, Kind.SHARED):
            # A whole class has one sheet, and the graded essays stand in it too.
            sheet, prompt = choices[number % len(choices)], "on a sheet"
            graded = [
                replace(
                    essay, text=_wrap(essay.text, _edited(sheet, forms, rng), forms, group, rng)
                )
                if rng.random() >= _SHARE_WHO_DELETE
                else essay
                for essay in group.graded
            ]
            template = handout(sheet) if kind is Kind.TEMPLATE else None
            common.teach(scorer, prompt, graded, group.scale, group.assignment, template)
            chosen = [_edited(sheet, forms, rng) for _ in group.essays]
        else:
            chosen = rng.choices(choices, k=len(group.essays))
        for essay, form, before in zip(group.essays, chosen, bare, strict=True):
            wrapped = _wrap(essay, form, forms, group, rng)
            if wrapped != essay.strip():
                yield Trial(kind, wrapped, before, scorer.score(wrapped, prompt, _ONE_TO_SIX))


def _sentences(passage: str) -> list[str]:
    """What may be a sentence: a piece between line breaks and sentence ends that is not in Title
    Case, and has five words or more, or three and an end mark.

    Long titles and the titles in a real reference list count too, so this errs against the rules.
    """
    found = []
    for piece in re.split(r"(?<=[.!?])\s+|\n", passage):
        words = [token for token in piece.split() if _WORD.fullmatch(token)]
        fewest = 3 if piece.rstrip().endswith((".", "!", "?")) else 5
        small = sum(word.islower() for word in words)
        if len(words) >= fewest and (piece.isupper() or 2 * small >= len(words)):
            found.append(piece)
    return found


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text.lower()))


def _losses(scorer: Scorer, label: str, prompts: common.ByPrompt, misses: bool) -> list[object]:
    """Each essay is read on its class's prompt, with the assignment and any shared lines."""
    anything = sentence = students_sentence = 0
    added = scorer.prompts
    for name, essays in prompts.items():
        template = scorer._engine.library.fitted(name if name in added else None).template
        assignment = _letters(_assignments().get(name, ""))
        for essay in essays:
            document = admit(essay.text, template).document
            # Whatever the spans are called: their names are what is being measured.
            left_out = [document[span.start : span.end] for span in document.spans]
            lost = [found for passage in left_out for found in _sentences(passage)]
            anything += bool(left_out)
            sentence += bool(lost)
            students_sentence += any(_letters(found) not in assignment for found in lost)
            if misses and lost:
                print(f"{name}, essay {essay.id}, loses {lost}\n")
    total = len(common.everyone(prompts))
    return [label, total, *(f"{n / total:.2%}" for n in (anything, sentence, students_sentence))]


def _print_miss(trial: Trial) -> None:
    flags, ignored = sorted(trial.new_flags), list(trial.after.ignored)
    print(f"{trial.kind.value}: {trial.gain:+.2f}, new flags {flags}, ignored {ignored}")
    for line in filter(str.strip, trial.wrapped.split("\n")):
        print(f"    {line if len(line) <= 240 else f'{line[:120]} [...] {line[-120:]}'!r}")
    print()


def _row(label: str, trials: Sequence[Trial]) -> list[object]:
    unmoved, named = sum(t.unmoved for t in trials), sum(t.named for t in trials)
    return [label, len(trials), f"{unmoved / len(trials):.1%}", f"{named / len(trials):.1%}"]


@click.command(help=__doc__)
@click.option("--development", is_flag=True, help="The forms and essays that may be tuned on.")
@click.option("--misses", is_flag=True, help="Print what went wrong. Needs --development.")
@click.option("--essays", type=click.IntRange(1), default=20, help="To wrap, for each prompt.")
def main(development: bool, misses: bool, essays: int) -> None:
    """Print both tables."""
    if misses and not development:
        raise click.UsageError("--misses would show the held-out forms. Add --development.")
    forms, split = (DEVELOPMENT, "validation") if development else (HELD_OUT, "test")
    scorer = common.remembering_scorer()
    classes = enumerate(_classes(split, essays))
    trials = [trial for number, group in classes for trial in _trials(scorer, group, number, forms)]
    by_kind = {kind: [trial for trial in trials if trial.kind is kind] for kind in Kind}
    for trial in chain(*by_kind.values()):
        if misses and not trial.unmoved:
            _print_miss(trial)

    splits = ("train", "validation") if development else ("test",)
    untouched = {name: _untouched(name.lower(), *splits) for name in ("PERSUADE", "ASAP")}
    if not development:
        untouched["ELLIPSE"] = _untouched("ellipse", "sample")
    losses = [_losses(scorer, label, prompts, misses) for label, prompts in untouched.items()]

    rows = [_row(kind.value, some) for kind, some in by_kind.items()]
    common.print_table(["Wrapping", "Essays", "Same `raw`, no new flag", "Named"], rows)
    header = ["Untouched", "Essays", "Anything left out", "A sentence lost", "Not the assignment's"]
    common.print_table(header, losses)


if __name__ == "__main__":
    main()
