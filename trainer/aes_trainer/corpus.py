"""Graded essays, split for training and validation, with each prompt's scale."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aes_sdk.errors import InputError
from aes_sdk.io.essays import Graded, read_graded, read_number, some_of
from aes_sdk.io.records import Warn
from aes_sdk.io.sources import open_table
from aes_sdk.io.tables.columns import PROMPT, Columns, Role
from aes_sdk.metrics import qwk
from aes_sdk.model.manifest import BundledPrompt
from aes_sdk.prompts.definition import MIN_ESSAYS
from aes_sdk.prompts.references import group_duplicates
from aes_sdk.scale import (
    Floats,
    Scale,
    as_scale,
    check_score,
    from_unit,
    infer_scale,
    snap,
    to_unit,
)
from aes_sdk.text.admission import prepare
from aes_sdk.text.prepared import Prepared

UNNAMED_PROMPT = "default"
_FEWEST_ESSAYS = 20
_HELD_OUT_ONE_IN = 6
_BOUNDS = [Role(name, "", (name,)) for name in ("min", "max", "step")]
# Experiments put the same essays into hundreds of splits.
_prepared = lru_cache(maxsize=30_000)(prepare)
_TITLE, _ASSIGNMENT = Role("title", "", ("title", "name")), Role("assignment", "", ("assignment",))


@dataclass(frozen=True, eq=False)
class Split:
    texts: list[str]
    prompts: NDArray[np.int64]  # Positions in the corpus's prompts.
    scores: Floats  # On 0-1.

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def essays(self) -> list[Prepared]:
        return [_prepared(text) for text in self.texts]

    def of_prompt(self, prompt: int) -> NDArray[np.int64]:
        return np.flatnonzero(self.prompts == prompt)

    def take(self, positions: NDArray[np.int64]) -> "Split":
        texts = [self.texts[at] for at in positions]
        return Split(texts, self.prompts[positions], self.scores[positions])

    def standing(self) -> Floats:
        """Each score as a z-score within its prompt."""
        standing = np.zeros(len(self))
        for prompt in np.unique(self.prompts):
            scores = self.scores[self.prompts == prompt]
            standing[self.prompts == prompt] = (scores - scores.mean()) / max(scores.std(), 1e-6)
        return standing

    def to_json(self) -> list[Any]:
        return [self.texts, self.prompts.tolist(), self.scores.tolist()]


@dataclass(frozen=True)
class Corpus:
    prompts: tuple[BundledPrompt, ...]
    train: Split
    validation: Split

    def to_json(self) -> dict[str, Any]:
        splits = {"train": self.train.to_json(), "validation": self.validation.to_json()}
        return {"prompts": [vars(prompt) for prompt in self.prompts], **splits}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Corpus":
        prompts = tuple(BundledPrompt.from_json(prompt) for prompt in stored["prompts"])
        train, validation = (
            Split(texts, np.array(positions), np.array(scores))
            for texts, positions, scores in (stored["train"], stored["validation"])
        )
        return cls(prompts, train, validation)


def prompt_qwks(
    prompts: Sequence[BundledPrompt], split: Split, predicted: Floats, *, rounded: bool = True
) -> dict[str, float]:
    """Each prompt's QWK, from predictions on 0-1 for the split's essays."""
    figures = {}
    for index, prompt in enumerate(prompts):
        if len(own := split.of_prompt(index)):
            human = from_unit(split.scores[own], prompt.scale)
            system = from_unit(predicted[own].clip(0, 1), prompt.scale)
            figures[prompt.name] = qwk(human, snap(system, prompt.scale) if rounded else system)
    return figures


@dataclass(frozen=True)
class Sources:
    data: Sequence[str]
    validation: str | None = None
    prompts: str | None = None
    scale: Scale | None = None
    columns: Columns = Columns()  # noqa: RUF009 - frozen

    def __post_init__(self) -> None:
        if self.prompts and self.scale:
            raise InputError("Both --prompts and --scale were given. Give one of them.")


def load_corpus(sources: Sources, seed: int, warn: Warn) -> Corpus:
    train = [essay for path in sources.data for essay in read_graded(path, sources.columns, warn)]
    if len(train) < _FEWEST_ESSAYS:
        raise InputError(
            f"Training needs at least {_FEWEST_ESSAYS} graded essays, and there are {len(train)}. "
            f"`aes prompt add` works from {MIN_ESSAYS}, with no training."
        )
    names = list(dict.fromkeys(map(_prompt_of, train)))
    if sources.validation:
        held_out = read_graded(sources.validation, sources.columns, warn)
        if shared := {e.text for e in train} & {e.text for e in held_out}:
            warn(f"{len(shared)} validation essay(s) are training essays too, which flatters QWK.")
    else:
        train, held_out = _hold_out(train, seed)
    _check_prompts(names, train, held_out)
    prompts = _describe(names, [*train, *held_out], sources, warn)
    corpus = Corpus(prompts, make_split(train, prompts), make_split(held_out, prompts))
    scores = corpus.train.scores
    if not any(np.ptp(scores[corpus.train.of_prompt(index)]) for index in range(len(prompts))):
        raise InputError(
            "All training essays of a prompt have the same score, so no pair shows a difference. "
            "Add weaker and stronger essays, or check --score-column."
        )
    return corpus


def hold_out(corpus: Corpus) -> Corpus:
    """The corpus's training essays, split again into training and validation."""
    split, prompts = corpus.train, corpus.prompts
    essays = [
        Graded("", prompts[at].name, text, round(from_unit(float(unit), prompts[at].scale), 9), "")
        for text, at, unit in zip(split.texts, split.prompts, split.scores, strict=True)
    ]
    train, held_out = _hold_out(essays, 0)
    _check_prompts([prompt.name for prompt in prompts], train, held_out)
    return Corpus(prompts, make_split(train, prompts), make_split(held_out, prompts))


def _prompt_of(essay: Graded) -> str:
    return essay.prompt or UNNAMED_PROMPT


def _hold_out(essays: list[Graded], seed: int) -> tuple[list[Graded], list[Graded]]:
    """Every sixth essay in order of prompt and score. Copies of an essay stay on one side."""
    groups = group_duplicates([prepare(essay.text) for essay in essays])
    random.Random(seed).shuffle(groups)
    groups.sort(key=lambda group: (_prompt_of(essays[group[0]]), essays[group[0]].score))
    held = {at for group in groups[_HELD_OUT_ONE_IN // 2 :: _HELD_OUT_ONE_IN] for at in group}
    return [e for at, e in enumerate(essays) if at not in held], [essays[at] for at in sorted(held)]


def _check_prompts(names: list[str], train: list[Graded], held_out: list[Graded]) -> None:
    texts: dict[str, set[str]] = {name: set() for name in names}
    for essay in train:
        texts[_prompt_of(essay)].add(essay.text)
    if thin := [name for name in names if len(texts[name]) < MIN_ESSAYS]:
        raise InputError(
            f"These prompts have fewer than {MIN_ESSAYS} different essays to train on: "
            f"{some_of(thin)}. Add essays, leave them out, or check --prompt-column."
        )
    if unseen := sorted(set(map(_prompt_of, held_out)) - set(names)):
        raise InputError(
            f"The validation essays have prompts that the training essays lack: {some_of(unseen)}. "
            "Validate on the training prompts, and measure transfer with `aes evaluate`."
        )
    if len(held_out) < 2:
        raise InputError("Fewer than 2 different essays are left for validation. Add more essays.")


def _describe(
    names: list[str], essays: list[Graded], sources: Sources, warn: Warn
) -> tuple[BundledPrompt, ...]:
    if sources.prompts:
        listed = read_prompts(sources.prompts, warn)
        if missing := [name for name in names if name not in listed]:
            raise InputError(f"{sources.prompts} has no row for {some_of(missing)}. Add one each.")
        return tuple(listed[name] for name in names)
    if sources.scale:
        return tuple(BundledPrompt(name, sources.scale) for name in names)
    prompts = tuple(
        BundledPrompt(
            name, infer_scale(np.array([e.score for e in essays if _prompt_of(e) == name]))
        )
        for name in names
    )
    found = some_of([f"{prompt.scale} for {prompt.name}" for prompt in prompts])
    warn(f"Scale taken from the scores: {found}. --scale or --prompts sets another.")
    return prompts


def read_prompts(path: str, warn: Warn) -> dict[str, BundledPrompt]:
    prompts = {}
    with open_table(path, warn) as table:
        for role in (Role("prompt", "", PROMPT.usual_names), *_BOUNDS[:2]):
            role.column(table, required=True)
        for record in table.records:
            low, high, step = (read_number(role, record) for role in _BOUNDS)
            name = (PROMPT.cell(record) or "").strip()
            if record.error or low is None or high is None or name in prompts:
                problem = record.error or "Give each prompt one row, with a min and a max."
                raise InputError(f"{record.where}: {problem}")
            scale = as_scale((low, high, 1 if step is None else step))
            title, assignment = _TITLE.cell(record) or None, _ASSIGNMENT.cell(record) or None
            prompts[name] = BundledPrompt(name, scale, title, assignment)
    return prompts


def make_split(essays: Sequence[Graded], prompts: Sequence[BundledPrompt]) -> Split:
    position = {prompt.name: index for index, prompt in enumerate(prompts)}
    positions = [position[_prompt_of(essay)] for essay in essays]
    scores = []
    for essay, index in zip(essays, positions, strict=True):
        check_score(essay.score, prompts[index].scale, essay.where)
        scores.append(to_unit(essay.score, prompts[index].scale))
    return Split([essay.text for essay in essays], np.array(positions), np.array(scores))
