"""Graded essays with each prompt's scale, and how they are read from a user's files."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aes_sdk.core.errors import InputError
from aes_sdk.core.estimators.fitting import FEWEST_TO_FIT
from aes_sdk.core.estimators.regression import without_gaps
from aes_sdk.core.model.manifest import BundledPrompt
from aes_sdk.core.rubric import Rubric
from aes_sdk.core.scale import (
    Floats,
    as_scale,
    check_score,
    infer_scale,
    to_unit,
)
from aes_sdk.core.text.admission import prepare
from aes_sdk.core.text.markup import as_source
from aes_sdk.core.text.prepared import Prepared
from aes_sdk.formats.essays import some_of
from aes_sdk.formats.records import Warn
from aes_sdk.formats.sources import open_table
from aes_sdk.formats.tables.columns import PROMPT, Columns, Role, read_number
from aes_sdk.lms.graded.reading import Graded, GradeReader
from aes_trainer.rubrics import Rubrics, read_rubrics

UNNAMED_PROMPT = "default"
_FEWEST_ESSAYS = 20
_BOUNDS = [Role(name, "", (name,)) for name in ("min", "max", "step")]
# Experiments put the same essays into hundreds of splits.
_prepared = lru_cache(maxsize=30_000)(prepare)
_TITLE, _ASSIGNMENT = Role("title", "", ("title", "name")), Role("assignment", "", ("assignment",))


@dataclass(frozen=True, eq=False)
class Split:
    """Some graded essays, in order."""

    texts: list[str]  # As `as_source` gives them, so that a checkpoint's copy reads the same.
    prompts: NDArray[np.int64]  # Positions in the corpus's prompts.
    scores: Floats  # On 0-1.
    ids: Sequence[str] = ()  # From the user's file. A checkpoint does not keep them.
    criteria: Floats | None = None  # A column for each, on 0-1 or NaN. `scores` are their totals.

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def essays(self) -> list[Prepared]:
        """Each text after all the text steps."""
        return [_prepared(text) for text in self.texts]

    def of_prompt(self, prompt: int) -> NDArray[np.int64]:
        """The positions of this prompt's essays."""
        return np.flatnonzero(self.prompts == prompt)

    def take(self, positions: NDArray[np.int64]) -> "Split":
        """The essays at these positions."""
        texts = [self.texts[index] for index in positions]
        ids = [self.ids[index] for index in positions] if self.ids else ()
        criteria = None if self.criteria is None else self.criteria[positions]
        return Split(texts, self.prompts[positions], self.scores[positions], ids, criteria)

    def without(self, positions: NDArray[np.int64]) -> "Split":
        """All the other essays."""
        return self.take(np.setdiff1d(np.arange(len(self)), positions))

    def z_scores(self) -> Floats:
        """Each score as a z-score within its prompt."""
        z_scores = np.zeros(len(self))
        for prompt in np.unique(self.prompts):
            scores = self.scores[self.prompts == prompt]
            z_scores[self.prompts == prompt] = (scores - scores.mean()) / max(scores.std(), 1e-6)
        return z_scores

    def to_json(self) -> list[Any]:
        """Its three columns as lists, and the criteria if it has any."""
        criteria = [] if self.criteria is None else [self.criteria.tolist()]
        return [self.texts, self.prompts.tolist(), self.scores.tolist(), *criteria]

    @classmethod
    def from_json(cls, stored: Sequence[Any] = ((), (), ())) -> "Split":
        """The reverse of `to_json`. By default it has no essays."""
        texts, prompts, scores, *more = stored
        criteria = np.array(more[0], np.float64) if more and texts else None
        columns = np.array(prompts, np.int64), np.array(scores, np.float64)
        return cls(list(texts), *columns, criteria=criteria)


@dataclass(frozen=True)
class Corpus:
    """The weights learn from `train`. `validation` chooses the epoch and the intervals' width."""

    prompts: tuple[BundledPrompt, ...]
    train: Split
    validation: Split
    test: Split = field(default_factory=Split.from_json)  # Used only for the reported figure.
    rubrics: Rubrics = field(default_factory=Rubrics)

    def to_json(self) -> dict[str, Any]:
        """Everything that affects the model, which leaves out the test essays."""
        splits = {"train": self.train.to_json(), "validation": self.validation.to_json()}
        further = {"rubrics": self.rubrics.to_json()} if self.rubrics.names else {}
        return {"prompts": [prompt.to_json() for prompt in self.prompts], **splits, **further}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Corpus":
        """From a checkpoint. Older ones have no test essays."""
        prompts = tuple(BundledPrompt.from_json(prompt) for prompt in stored["prompts"])
        splits = (stored[name] for name in ("train", "validation", "test") if name in stored)
        corpus = cls(prompts, *map(Split.from_json, splits))  # type: ignore[arg-type]
        if "rubrics" in stored:
            return replace(corpus, rubrics=Rubrics.from_json(stored["rubrics"]))
        return corpus


@dataclass(frozen=True)
class Sources:
    """The user's files, and how to read them."""

    data: Sequence[str]
    validation: str | None = None
    prompts: str | None = None
    rubric: Rubric | None = None
    columns: Columns = Columns()  # noqa: RUF009 - frozen
    test: str | None = None
    rubrics: str | None = None

    def __post_init__(self) -> None:
        if self.prompts and self.rubric:
            raise InputError("Both --prompts and --scale or --rubric were given. Give one of them.")

    def read(self, path: str, warn: Warn) -> list[Graded]:
        """The graded essays of one file."""
        return GradeReader(self.columns, warn, self.rubric).read(path).essays


def read_corpus(sources: Sources, warn: Warn) -> Corpus:
    """The essays as the files divide them. A split that has no file is empty."""
    train = [essay for path in sources.data for essay in sources.read(path, warn)]
    if len(train) < _FEWEST_ESSAYS:
        raise InputError(
            f"Training needs at least {_FEWEST_ESSAYS} graded essays, and there are {len(train)}. "
            f"`aes prompt add` works from {FEWEST_TO_FIT}, with no training."
        )
    names = list(dict.fromkeys(map(_prompt_of, train)))
    check_enough([(_prompt_of(essay), essay.text) for essay in train], names)
    validation, test = (
        _read_held_out(path, names, sources, warn) if path else []
        for path in (sources.validation, sources.test)
    )
    prompts = _describe(names, [*train, *validation, *test], sources, warn)
    rubrics = read_rubrics(sources.rubrics, warn) if sources.rubrics else Rubrics()
    splits = [make_split(essays, prompts) for essays in (train, validation, test)]
    return Corpus(prompts, splits[0], splits[1], splits[2], rubrics)


def check_enough(essays: Sequence[tuple[str, str]], prompts: Sequence[str]) -> None:
    """Refuse prompts with too few distinct essays. Each essay is a prompt's name and a text."""
    counts = Counter(prompt for prompt, _ in set(essays))
    if too_small := [name for name in prompts if counts[name] < FEWEST_TO_FIT]:
        raise InputError(
            f"These prompts have fewer than {FEWEST_TO_FIT} different essays to train on: "
            f"{some_of(too_small)}. Add essays, leave them out, or check --prompt-column."
        )


def _read_held_out(path: str, names: list[str], sources: Sources, warn: Warn) -> list[Graded]:
    essays = sources.read(path, warn)
    if unseen := sorted(set(map(_prompt_of, essays)) - set(names)):
        raise InputError(
            f"{path} has prompts that the training essays lack: {some_of(unseen)}. Hold out "
            "essays of the training prompts, and measure transfer with `aes evaluate`."
        )
    return essays


def _prompt_of(essay: Graded) -> str:
    return essay.prompt or UNNAMED_PROMPT


def _describe(
    names: list[str], essays: list[Graded], sources: Sources, warn: Warn
) -> tuple[BundledPrompt, ...]:
    if sources.prompts:
        listed = read_prompts(sources.prompts, warn)
        if missing := [name for name in names if name not in listed]:
            raise InputError(f"{sources.prompts} has no row for {some_of(missing)}. Add one each.")
        return tuple(listed[name] for name in names)
    if rubric := sources.rubric:
        graded_on = None if rubric.is_plain else rubric
        return tuple(BundledPrompt(name, rubric.total.grid, graded_on=graded_on) for name in names)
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
    """From a table of prompt, min and max, and perhaps step, title and assignment."""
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
    """Refuse a score that is not on its prompt's scale."""
    position = {prompt.name: index for index, prompt in enumerate(prompts)}
    positions = [position[_prompt_of(essay)] for essay in essays]
    criteria = None
    if essays and (rubric := prompts[0].graded_on):  # Then all prompts have that one.
        units = np.array([rubric.units(essay.grade) for essay in essays])
        scores, criteria = (
            (without_gaps(units) @ rubric.shares).tolist(),
            units if rubric.names else None,
        )
    else:
        scores = []
        for essay, index in zip(essays, positions, strict=True):
            check_score(essay.score, prompts[index].scale, essay.where)
            scores.append(to_unit(essay.score, prompts[index].scale))
    split = Split.from_json(([as_source(essay.text) for essay in essays], positions, scores))
    return replace(split, ids=[essay.id for essay in essays], criteria=criteria)
