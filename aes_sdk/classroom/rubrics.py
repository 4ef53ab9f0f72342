"""A class's rubric, whose criteria and levels keep their ids through edits."""

import hashlib
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from typing import Any, NamedTuple

from aes_sdk.core.errors import InputError
from aes_sdk.core.grading import Grading, conversion
from aes_sdk.core.rubric import Grade, Rubric
from aes_sdk.core.scale import format_number, points_of

Mark = float | str  # A teacher's mark on one criterion: a number, or a level's id.
Marks = Mapping[str, Mark]  # By criterion id. A criterion that is not marked yet is absent.
WrittenMark = float | str | None  # As clients give and show it: a number or a level's name.
# The ids that an edit keeps, by (criterion name, "") and (criterion name, level name).
KeptIds = Mapping[tuple[str, str], str]

# How alike two spellings must be to count as a typo. A level must also keep its position.
_LEVEL_TYPO, _CRITERION_TYPO = 0.72, 0.88


class ClassCriterion(NamedTuple):
    """One criterion with its ids. A plain scale is a single criterion without a name."""

    id: str
    name: str
    grading: Grading
    levels: tuple[str, ...]  # The ids of `grading.levels`.

    def written(self, mark: Mark | None) -> WrittenMark:
        """The number, or the level's name."""
        return self.grading.levels[self.levels.index(mark)] if isinstance(mark, str) else mark

    def score(self, mark: Mark) -> float:
        """The mark as a number on this criterion's scale."""
        return self.grading.read(self.written(mark), "A mark")

    def nearest(self, score: float) -> Mark:
        """The mark that is nearest to a score."""
        if label := self.grading.label(score):
            return self.levels[self.grading.levels.index(label)]
        return self.grading.nearest(score)

    def worth(self, mark: Mark) -> str:
        """The points that the mark gives in a gradebook, such as "3 of 4"."""
        return " of ".join(map(format_number, points_of(self.score(mark), self.grading.scale)))

    def carried(self, mark: Mark, earlier: "ClassCriterion") -> tuple[Mark, bool]:
        """Convert a mark from before an edit, and say whether it still means the same."""
        if isinstance(mark, str) and mark in self.levels:
            # New points are what the teacher asked for. But adding, removing or moving a level
            # changes what the others are worth, which the teacher may not expect.
            return mark, self.levels == earlier.levels or self.worth(mark) == earlier.worth(mark)
        score, before, now = earlier.score(mark), earlier.grading, self.grading
        converted = self.nearest(conversion(before, now).score(score))
        return converted, converted == mark and before.scale[:2] == now.scale[:2]


@dataclass(frozen=True)
class ClassRubric:
    """A rubric with an id for each criterion and level, in the rubric's order."""

    rubric: Rubric
    criterion_ids: tuple[str, ...]
    level_ids: tuple[tuple[str, ...], ...]

    @classmethod
    def of(
        cls, rubric: Rubric, earlier: "ClassRubric | None" = None, ids: KeptIds | None = None
    ) -> "ClassRubric":
        """Criteria and levels keep their `earlier` ids: as `ids` says, or else by their names."""
        before = {criterion.id: criterion for criterion in earlier.criteria} if earlier else {}
        names, ids = rubric.names or ("",), ids or {}
        given = [ids.get((name, "")) for name in names]
        criterion_ids = _matched(names, given, {key: old.name for key, old in before.items()})
        level_ids = []
        for key, name, grading in zip(criterion_ids, names, rubric.gradings, strict=True):
            old = before.get(key)
            levels = dict(zip(old.levels, old.grading.levels, strict=True)) if old else {}
            given = [ids.get((name, level)) for level in grading.levels]
            level_ids.append(_matched(grading.levels, given, levels, are_levels=True))
        return cls(rubric, criterion_ids, tuple(level_ids))

    @cached_property
    def criteria(self) -> tuple[ClassCriterion, ...]:
        """In the rubric's order."""
        names, gradings = self.rubric.names or ("",), self.rubric.gradings
        return tuple(map(ClassCriterion, self.criterion_ids, names, gradings, self.level_ids))

    def aligned_with(self, other: "ClassRubric | None") -> "ClassRubric":
        """This rubric with another class's ids, for the criteria and levels that both have."""
        ids = {(line.name, ""): line.id for line in self.criteria}
        for line in self.criteria:
            names = ((line.name, level) for level in line.grading.levels)
            ids.update(zip(names, line.levels, strict=True))
        return ClassRubric.of(self.rubric, other, ids)

    @property
    def scales(self) -> set[tuple[str, object]]:
        """Each criterion's id, with the ids of its levels or the ends of its scale."""
        return {(line.id, line.levels or line.grading.scale[:2]) for line in self.criteria}

    def read(self, given: Sequence[WrittenMark]) -> Marks:
        """Read a mark or None for each criterion, in order. Raise InputError for an invalid one."""
        if len(given) != len(self.criteria):
            raise InputError(f"Give {len(self.criteria)} mark(s), one for each line of the rubric.")
        marks = {}
        for criterion, written in zip(self.criteria, given, strict=True):
            if written is None:
                continue
            place = criterion.name or "The mark"
            score = criterion.grading.read(written, place)
            if abs(criterion.grading.nearest(score) - score) > 1e-6:
                raise InputError(
                    f"{place}: {written} lies between two steps of the scale. Give one of them."
                )
            marks[criterion.id] = criterion.nearest(score)
        return marks

    def written(self, marks: Marks) -> list[WrittenMark]:
        """The reverse of `read`. Empty if there are no marks."""
        return [line.written(marks.get(line.id)) for line in self.criteria] if marks else []

    def is_complete(self, marks: Marks) -> bool:
        """Whether every criterion has its mark."""
        return all(key in marks for key in self.criterion_ids)

    def scores(self, marks: Marks) -> list[float]:
        """A score for each criterion, from complete marks."""
        return [criterion.score(marks[criterion.id]) for criterion in self.criteria]

    def grade(self, marks: Marks) -> Grade:
        """The marks as a prompt learns from them. Some may be missing."""
        return tuple((c.score(marks[c.id]),) if c.id in marks else () for c in self.criteria)

    def carry(
        self, marks: Marks, earlier: "ClassRubric"
    ) -> Iterator[tuple[ClassCriterion, Mark | None, bool]]:
        """For each mark on `earlier`, yield its criterion and the result of `carried`."""
        current = {criterion.id: criterion for criterion in self.criteria}
        for old in earlier.criteria:
            if old.id in marks and old.id in current:
                yield old, *current[old.id].carried(marks[old.id], old)
            elif old.id in marks:
                yield old, None, False

    def to_json(self) -> dict[str, Any]:
        """In JSON types."""
        return {
            "rubric": self.rubric.to_json(),
            "criterion_ids": self.criterion_ids,
            "level_ids": self.level_ids,
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "ClassRubric":
        """The reverse of `to_json`."""
        levels = tuple(map(tuple, stored["level_ids"]))
        return cls(Rubric.from_json(stored["rubric"]), tuple(stored["criterion_ids"]), levels)


def _matched(
    names: Sequence[str],
    given: Sequence[str | None],
    earlier: Mapping[str, str],
    are_levels: bool = False,
) -> tuple[str, ...]:
    """An id for each name: the given one, the same name's, a misspelt one's, or else a new one."""
    free, ids = dict(earlier), dict[int, str]()

    def is_meant(index: int, key: str, attempt: str) -> bool:
        name, old = names[index].casefold().split(), earlier[key].casefold().split()
        if attempt == "id":
            return key == given[index]
        if attempt == "name":
            return name == old
        if are_levels and (len(names), index) != (len(earlier), list(earlier).index(key)):
            return False
        return _is_typo(name, old, _LEVEL_TYPO if are_levels else _CRITERION_TYPO)

    for attempt in ("id", "name", "typo"):
        open_names = [index for index in range(len(names)) if index not in ids]
        pairs = [(i, key) for i in open_names for key in free if is_meant(i, key, attempt)]
        for index, key in pairs:
            if sum(index == other or key == rival for other, rival in pairs) == 1:
                ids[index] = key
                del free[key]
    for index, name in enumerate(names):
        ids[index] = ids.get(index) or _new_id(name, {*earlier, *ids.values()})
    return tuple(ids[index] for index in range(len(names)))


def _new_id(name: str, taken: Container[str]) -> str:
    """Made from the name, so that two classes with one rubric share ids, also after a renaming."""
    key = hashlib.sha256(ascii(name.casefold().split()).encode()).hexdigest()[:8]
    return _new_id(key, taken) if key in taken else key


def _is_typo(words: list[str], others: list[str], likeness: float) -> bool:
    """False for "Part A" and "Part B", "Level 1" and "Level 2", or "Clear" and "Unclear"."""
    return len(words) == len(others) and all(
        a == b
        or (a[0] == b[0] and (a + b).isalpha() and SequenceMatcher(None, a, b).ratio() >= likeness)
        for a, b in zip(words, others, strict=True)
    )
