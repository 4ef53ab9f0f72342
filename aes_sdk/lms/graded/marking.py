"""Which columns hold each criterion's marks, and what a row's cells in them mean."""

import difflib
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from aes_sdk.core.errors import InputError
from aes_sdk.core.grading import PERCENTAGES, Grading, usual_order
from aes_sdk.core.rubric import Grade, Rubric
from aes_sdk.core.scale import OutOf, Percent, Scale, as_number, infer_scale, is_empty
from aes_sdk.formats.records import Record, Table
from aes_sdk.formats.tables.columns import Role, listed
from aes_sdk.formats.tables.contents import Contents
from aes_sdk.formats.tables.scores import RaterCode, is_code, read_score

_RATERS = {"rater", "marker", "reader", "grader", "judge", "human", "teacher", "r", "h"}
_MARKS = {"score", "mark", "points", "grade", "rating"}
_WHICH = re.compile(r"\d\d?|[ab]|first|second")
_OUT_OF = re.compile(r"\(.*\)|\[.*\]|(/|out of)\s*\d.*", re.IGNORECASE)
_MOST_LEVELS_SHOWN = 20


def are_raters(columns: Sequence[str]) -> bool:
    """Whether columns such as "Score 1" and "Score 2" differ only in who gave the marks."""
    stems = {tuple(w for w in _words(own) if not _WHICH.fullmatch(w)) for own in columns}
    if len(columns) < 2 or len(stems) > 1:
        return False
    stem = set(stems.pop())
    return bool(stem & _RATERS) or (bool(stem) and stem <= _MARKS)


def criterion_columns(name: str, columns: Sequence[str]) -> list[str]:
    """The column of a criterion, or one for each of its raters. Empty if there is none."""
    wanted = _words(name)
    if name in columns:
        return [name]
    for ending in ([], ["score"], ["points"], ["rating"]):
        if found := [own for own in columns if wanted and _words(own) == wanted + ending]:
            return found[:1]

    def is_a_raters(column: str) -> bool:
        words = _words(column)
        starts = (at for at in range(len(words)) if words[at : at + len(wanted)] == wanted)
        rest = next((words[:at] + words[at + len(wanted) :] for at in starts), [])
        which = [word for word in rest if word not in _RATERS | _MARKS]
        return len(which) == 1 and bool(_WHICH.fullmatch(which[0]))

    return list(filter(is_a_raters, columns)) if wanted else []


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", _OUT_OF.sub("", name).casefold())


@dataclass(frozen=True)
class Marking:
    """For each criterion, a column for each rater. With no rubric, any number is a score."""

    rubric: Rubric | None
    roles: tuple[tuple[Role, ...], ...]

    @classmethod
    def of_criteria(cls, rubric: Rubric, table: Table) -> "Marking":
        """A criterion that the table lacks has no column. Raise InputError if it lacks all."""
        found = [criterion_columns(name, table.columns) for name in rubric.names]
        if not any(found):
            raise InputError(
                f"{table.name} has no column for the criteria {listed(rubric.names)}. Its columns "
                f"are: {listed(table.columns)}. Name a column after each criterion."
            )
        roles = tuple(tuple(Role(f"{c} score", "", given=c) for c in own) for own in found)
        for role in (role for own in roles for role in own):
            role.column(table)
        return cls(rubric, roles)

    @property
    def columns(self) -> list[str]:
        """Those that it names."""
        return [role.given for own in self.roles for role in own if role.given]

    def grade(self, record: Record) -> Grade | RaterCode:
        """A code in place of one criterion's or rater's mark counts as a missing cell."""
        marks = self._marks(record)
        grade = tuple(tuple(mark for mark in own if isinstance(mark, float)) for own in marks)
        codes = (mark for own in marks for mark in own if isinstance(mark, RaterCode))
        return grade if any(grade) else next(codes, grade)

    def codes(self, record: Record) -> list[str]:
        """The cells that hold a code, each as "column: code"."""
        return [
            f"{role.given}: {mark}"
            for roles, marks in zip(self.roles, self._marks(record), strict=True)
            for role, mark in zip(roles, marks, strict=True)
            if isinstance(mark, RaterCode)
        ]

    def _marks(self, record: Record) -> list[list[float | RaterCode | None]]:
        gradings = self.rubric.gradings if self.rubric else [None]
        return [
            [read_mark(role, record, grading) for role in own]
            for own, grading in zip(self.roles, gradings, strict=True)
        ]


def read_mark(role: Role, record: Record, grading: Grading | None) -> float | RaterCode | None:
    """The score in a cell, checked against the scale if one is given."""
    cell = role.cell(record) or ""
    if grading and (score := grading.level(cell)) is not None:
        return score
    mark = read_score(role, record)
    if grading is None or mark is None:
        return mark
    if isinstance(mark, RaterCode) and not _is_meant_as_level(mark, grading):
        return mark
    is_criterion = role.option == "" and role.given
    where = f"{record.where}, {role.given}" if is_criterion else record.where
    return grading.read(cell.strip() if grading.levels else mark, where)


def _is_meant_as_level(code: str, grading: Grading) -> bool:
    """A B+ on a scale without one, or a slip in a level's name, must not pass for a code."""
    names = [name.casefold() for name in grading.levels]
    is_usual = bool(names and usual_order([code]))
    return is_usual or bool(difflib.get_close_matches(code.casefold(), names, cutoff=0.75))


def level_column(grading: Grading, table: Table, contents: Contents) -> str | None:
    """The one column that mostly holds the scale's levels."""

    def holds_levels(column: str) -> bool:
        cells = contents.filled(column)
        return 2 * sum(grading.level(cell[:200]) is not None for cell in cells) > len(cells)

    found = list(filter(holds_levels, table.columns))
    return found[0] if len(found) == 1 else None


def scale_of_cells(cells: Sequence[str], table: str) -> Grading:
    """Percentages need no --scale. For anything else, raise InputError with the one to type."""
    filled = [" ".join(cell.split()) for cell in cells if not is_empty(cell)]
    numbers = [number for number in map(as_number, filled) if number is not None]
    if numbers and all(isinstance(number, Percent) for number in numbers):
        return Grading(PERCENTAGES)
    if 2 * len(numbers) < len(filled):
        raise levels_need_a_scale([cell for cell in filled if is_code(cell)] or filled, table)
    seen = infer_scale(np.array(numbers)) if numbers else Scale(1, 6)
    top = max((own.maximum for own in numbers if isinstance(own, OutOf)), default=seen.max)
    raise InputError(
        f"Give --scale the scale that {table} was graded on, with its lowest and highest possible "
        f"score. Its scores would fit --scale {seen._replace(max=top)}"
    )


def levels_need_a_scale(
    cells: Sequence[str], table: str, option: str = "--score-column"
) -> InputError:
    """The error for a column of letters or words, which shows the option to type."""
    names = list({cell.casefold(): cell[:40] for cell in reversed(cells)}.values())[::-1]
    usual = [name for name in names if usual_order([name])]
    if 2 * len(usual) > len(names) and (whole := usual_order(usual, whole=True)):
        return InputError(
            f"{table} holds letter grades or levels. Give them from the lowest to the highest, as "
            f"in --scale {','.join(whole)}"
        )
    if len(names) > _MOST_LEVELS_SHOWN:
        return InputError(
            f"{table} holds mostly words, not scores ({listed(names[:4])}). Name the right column "
            f"with {option}."
        )
    return InputError(
        f"{table} holds mostly words, not numbers. Name the right column with {option}. If "
        f'they are your levels, put them in order from the lowest: --scale "{",".join(names)}"'
    )
