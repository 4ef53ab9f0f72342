"""What a prompt is graded on: one scale, or several criteria and their weighted total."""

import math
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Any

import numpy as np

from aes_sdk.core.errors import InputError
from aes_sdk.core.grading import Grading, GradingLike, as_grading
from aes_sdk.core.scale import Floats, Scale, as_number, common_step, is_empty, is_number, span

# One essay's grade: for each criterion, every rater's score. Empty where there is none.
Grade = tuple[tuple[float, ...], ...]
# What each level asks for, by the level's number or name. Not every level needs one.
Descriptions = Mapping[Any, str]

MOST_CRITERIA, _LONGEST_NAME, _LONGEST_DESCRIPTION = 100, 200, 5000
_WEIGHTS = (0.001, 1_000_000)


@dataclass(frozen=True)
class Criterion:
    """One line of a rubric. It adds `weight` times its score to the total.

    `scale` takes the same forms as a prompt's, and by default is the prompt's. `descriptions`
    says what each level asks for, by its number or name. They word feedback, and move no score.
    """

    name: str
    scale: GradingLike | None = field(default=None, hash=False)
    weight: float = 1.0
    descriptions: Descriptions | None = field(default=None, hash=False)

    def __post_init__(self) -> None:
        name = self.name
        if not (isinstance(name, str) and 0 < len(name.strip()) <= _LONGEST_NAME):
            raise InputError(f"A criterion's name must be text of 1 to {_LONGEST_NAME} characters.")
        if not name.isprintable():
            raise InputError(f"The criterion {name!r} has control characters. Remove them.")
        if not (is_number(self.weight) and _WEIGHTS[0] <= self.weight <= _WEIGHTS[1]):
            raise InputError(
                f"The criterion {name!r} has the weight {self.weight!r}. Give a number above zero, "
                "such as 1 or 2."
            )
        if self.scale is not None:
            grading = as_grading(self.scale)
            described = _by_score(self.descriptions, grading, name)
            object.__setattr__(self, "scale", grading.plain)
            object.__setattr__(self, "descriptions", _by_level(described, grading))


@dataclass(frozen=True)
class Rubric:
    """Criteria and their total. A single scale has no names, and one grading: the total's.

    Rubrics that differ only in their descriptions are equal, because a mark means the same on both.
    """

    total: Grading
    gradings: tuple[Grading, ...]
    names: tuple[str, ...] = ()
    weights: tuple[float, ...] = (1.0,)
    # For each grading, the teacher's words by score, from the lowest.
    descriptions: tuple[Mapping[float, str], ...] = field(default=({},), compare=False)

    @classmethod
    def of(
        cls, scale: GradingLike | Grading | None, criteria: Iterable[Criterion | str] | None = None
    ) -> "Rubric":
        """Check and build one. With criteria, `scale` is the default for those that have none."""
        if criteria is None:
            if scale is None:
                remedy = "Give {scale}, such as 1 to 6, or {criteria}."
                raise InputError.coded("no_scale", "A prompt needs a scale or criteria.", remedy)
            return cls(grading := as_grading(scale), (grading,))
        listed = _listed(criteria)
        if scale is not None and all(criterion.scale is not None for criterion in listed):
            raise InputError(
                "Every criterion has a scale of its own, and the total is their weighted sum. "
                "Leave out the prompt's scale. To have the total on another, give it when scoring."
            )
        gradings = []
        for criterion in listed:
            if (given := scale if criterion.scale is None else criterion.scale) is None:
                raise InputError(
                    f"The criterion {criterion.name!r} has no scale. Give one, such as 1:4."
                )
            gradings.append(as_grading(given))
        weights = tuple(float(criterion.weight) for criterion in listed)
        lows, highs, steps = (np.array([g.scale for g in gradings]).T * weights).tolist()
        total = Scale(round(sum(lows), 9), round(sum(highs), 9), common_step(steps))
        names = tuple(criterion.name.strip() for criterion in listed)
        described = map(_by_score, (c.descriptions for c in listed), gradings, names)
        return cls(Grading(total), tuple(gradings), names, weights, tuple(described))

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Rubric":
        """The reverse of `to_json`."""
        if criteria := stored.get("criteria"):
            return cls.of(None, [Criterion(**fields) for fields in criteria])
        return cls.of(stored["scale"]).described(stored.get("descriptions"))

    def to_json(self) -> dict[str, Any]:
        """The field `scale` and, if it has any, `criteria` or `descriptions`."""
        criteria = [_as_json(vars(criterion)) for criterion in self.criteria]
        fields = {"scale": self.total.plain, "criteria": criteria}
        return _as_json(fields | {"descriptions": self.scale_descriptions})

    def described(self, given: Mapping[Any, Any] | None) -> "Rubric":
        """With other descriptions. None removes them all.

        With criteria, `given` has them by criterion, and those that it leaves out keep theirs.
        """
        if given is None:
            return replace(self, descriptions=tuple({} for _ in self.gradings))
        if not self.names:
            return replace(self, descriptions=(_by_score(given, self.total),))
        if not isinstance(given, Mapping) or any(isinstance(v, str) for v in given.values()):
            raise InputError("This prompt has criteria. Give each criterion its own descriptions.")
        described = list(self.descriptions)
        for name, texts in given.items():
            index = self.position(name, "The descriptions")
            described[index] = _by_score(texts, self.gradings[index], self.names[index])
        return replace(self, descriptions=tuple(described))

    def out_of(self, maximum: float) -> "Rubric":
        """With its weights scaled, so that its criteria's highest scores add up to `maximum`."""
        if not (self.names and is_number(maximum) and maximum > 0 < self.total.scale.max):
            raise InputError(
                f"The total {self.total} cannot be out of {maximum!r:.60}. That takes criteria, "
                "and a number above zero."
            )
        factor = maximum / self.total.scale.max
        return Rubric.of(None, [replace(c, weight=c.weight * factor) for c in self.criteria])

    @property
    def scale_descriptions(self) -> Descriptions | None:
        """A single scale's descriptions, by each level's number or name."""
        return None if self.names else _by_level(self.descriptions[0], self.total)

    @property
    def criteria(self) -> tuple[Criterion, ...]:
        """The criteria. A single scale has none."""
        scales = (grading.plain for grading in self.gradings)
        described = map(_by_level, self.descriptions, self.gradings)
        return tuple(map(Criterion, self.names, scales, self.weights, described))

    @property
    def is_plain(self) -> bool:
        """Whether it is one scale of numbers."""
        return not (self.names or self.total.levels)

    @property
    def shares(self) -> Floats:
        """How much of the total's range each criterion makes up."""
        ranges = np.array([span(grading.scale) for grading in self.gradings]) * self.weights
        return np.asarray(ranges / ranges.sum())

    @property
    def no_grade(self) -> Grade:
        """The grade of an ungraded essay."""
        return ((),) * len(self.gradings)

    def total_of(self, scores: Iterable[float]) -> float:
        """The weighted total of one score for each criterion."""
        return round(sum(w * score for w, score in zip(self.weights, scores, strict=True)), 9)

    def total_from_units(self, units: Iterable[float]) -> float:
        """The total of one value on 0-1 for each criterion, each rounded to its nearest step."""
        pairs = zip(self.gradings, units, strict=True)
        return self.total_of(grading.nearest(grading.from_unit(unit)) for grading, unit in pairs)

    def units(self, grade: Grade) -> list[float]:
        """The raters' mean on 0-1 for each criterion, or NaN."""
        pairs = zip(self.gradings, grade, strict=True)
        return [
            fmean(map(grading.to_unit, given)) if given else math.nan for grading, given in pairs
        ]

    def agreed(self, grade: Grade) -> list[float | None]:
        """For each criterion the raters' one score, or else the step nearest to their mean."""
        scores: list[float | None] = []
        for grading, given, unit in zip(self.gradings, grade, self.units(grade), strict=True):
            if len(set(given)) > 1 or (given and grading.levels):
                scores.append(grading.nearest(grading.from_unit(unit)))
            else:
                scores.append(given[0] if given else None)
        return scores

    def read(self, given: object, where: str) -> Grade:
        """Read a grade: one score, several raters' scores, or with criteria a dict of those."""
        if not self.names:
            if isinstance(given, Mapping):
                raise InputError(f"{where}: this prompt has no criteria. Give one score.")
            marks = _raters(given) or [given]
            return (tuple(self.total.read(mark, where) for mark in marks),)
        if not hasattr(given, "items"):
            raise InputError(
                f"{where}: this prompt has criteria. Give a dict with a score for each, such as "
                f"{{{self.names[0]!r}: ...}}."
            )
        grade = list(self.no_grade)
        for name, marks in given.items():
            index = self.position(name, where)
            grading, place = self.gradings[index], f"{where}, {self.names[index]}"
            grade[index] = tuple(grading.read(mark, place) for mark in _raters(marks))
        return tuple(grade)

    def written(self, grade: Grade) -> object:
        """The reverse of `read`, in JSON types."""
        cells = []
        for grading, scores in zip(self.gradings, grade, strict=True):
            marks = [grading.label(s) or s if grading.nearest(s) == s else s for s in scores]
            cells.append(marks if len(marks) > 1 else next(iter(marks), None))
        if not self.names:
            return cells[0]
        named = zip(self.names, cells, strict=True)
        return {name: cell for name, cell in named if cell is not None}

    def position(self, name: object, where: str) -> int:
        """The index of the criterion of this name, in any letter case."""
        keys = list(map(_key, self.names))
        if _key(str(name)) not in keys:
            raise InputError(
                f"{where}: there is no criterion {name!r:.60}. Use: {', '.join(self.names)}."
            )
        return keys.index(_key(str(name)))


def _listed(criteria: Iterable[Criterion | str]) -> list[Criterion]:
    is_list = isinstance(criteria, Iterable) and not isinstance(criteria, str | Mapping | Set)
    listed = [Criterion(c) if isinstance(c, str) else c for c in criteria] if is_list else []
    if not (0 < len(listed) <= MOST_CRITERIA and all(isinstance(c, Criterion) for c in listed)):
        raise InputError(
            f"`criteria` must be a list of 1 to {MOST_CRITERIA} criteria, such as "
            '[Criterion("ideas", scale=(1, 4))].'
        )
    keys = [_key(criterion.name) for criterion in listed]
    if twice := [criterion.name for criterion in listed if keys.count(_key(criterion.name)) > 1]:
        raise InputError(f"The criterion {twice[0]!r} is listed twice. Name each one once.")
    return listed


def _by_score(given: object, grading: Grading, criterion: str = "") -> dict[float, str]:
    """Check descriptions, and put them in order of their scores. Blank ones are dropped."""
    where = f"The descriptions of {criterion!r}" if criterion else "The descriptions"
    if not isinstance(given, Mapping | None):
        raise InputError(
            f"{where} are a {type(given).__name__}. Give a dict with a text for each level, such "
            'as {1: "Takes no side", 4: "Holds a clear position"}.'
        )
    described: dict[float, str] = {}
    for level, text in (given or {}).items():
        score = grading.level(str(level))
        score = as_number(str(level)) if score is None else score
        if score is None or abs(grading.nearest(score) - score) > 1e-6:
            raise InputError(
                f"{where}: {level!r:.60} is not a level of the scale {grading}. Use its levels, or "
                "give the scale that has this one."
            )
        if not (isinstance(text, str) and len(text) <= _LONGEST_DESCRIPTION):
            raise InputError(
                f"{where}: give {level!r:.60} a text of at most {_LONGEST_DESCRIPTION:,} "
                "characters."
            )
        if (score := grading.nearest(score)) in described:
            raise InputError(f"{where}: {level!r:.60} is described twice. Keep one of the texts.")
        described[score] = " ".join(text.split())
    return {score: text for score, text in sorted(described.items()) if text}


def _by_level(described: Mapping[float, str], grading: Grading) -> Descriptions | None:
    """Descriptions as a teacher keys them: by each level's name, or else its number."""
    return {
        grading.label(score) or (int(score) if score.is_integer() else score): text
        for score, text in described.items()
    } or None


def _as_json(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Without the empty fields, which would change the revisions of older prompts."""
    texts = {str(level): text for level, text in (fields["descriptions"] or {}).items()}
    return {name: value for name, value in {**fields, "descriptions": texts}.items() if value}


def _raters(given: object) -> list[object]:
    """The scores of one rater or of several, without the missing ones."""
    is_several = isinstance(given, Sequence) and not isinstance(given, str | bytes)
    return [mark for mark in (given if is_several else [given]) if not _is_missing(mark)]  # type: ignore[attr-defined]


def _is_missing(mark: object) -> bool:
    """Whether it is None, empty text, NaN or pandas' NA."""
    return mark is None or str(mark) == "<NA>" or is_empty(str(mark))


def _key(name: str) -> str:
    return " ".join(name.casefold().split())
