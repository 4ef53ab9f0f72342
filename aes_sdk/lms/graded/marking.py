"""Which columns hold each criterion's marks, and what a row's cells in them mean."""

import difflib
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from aes_sdk.core.errors import InputError
from aes_sdk.core.grading import PERCENTAGES, Grading, usual_order
from aes_sdk.core.scale import OutOf, Percent, Scale, as_number, infer_scale, is_empty
from aes_sdk.formats.records import Record, Table
from aes_sdk.formats.tables.columns import (
    MAXIMUM_IN_NAME,
    Columns,
    RaterCode,
    Rating,
    Role,
    is_code,
    listed,
    read_score,
)
from aes_sdk.formats.tables.contents import look_into

OUR_COLUMNS = {"score", "raw", "needs_review"}
_RATERS = {"rater", "marker", "reader", "grader", "judge", "human", "teacher", "r", "h"}
_MARKS = {"score", "mark", "points", "grade", "rating"}
_WHICH = re.compile(r"\d\d?|[ab]|first|second")
_MOST_LEVELS_SHOWN = 20


def is_our_output(table: Table) -> bool:
    """Whether this program wrote it."""
    return set(table.columns) >= OUR_COLUMNS


def are_raters(columns: Sequence[str]) -> bool:
    """Whether columns such as "Score 1" and "Score 2" differ only in who gave the marks."""
    stems = {tuple(w for w in _words(name) if not _WHICH.fullmatch(w)) for name in columns}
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
        if found := [column for column in columns if wanted and _words(column) == wanted + ending]:
            return found[:1]

    def is_a_raters(column: str) -> bool:
        words = _words(column)
        starts = (i for i in range(len(words)) if words[i : i + len(wanted)] == wanted)
        rest = next((words[:i] + words[i + len(wanted) :] for i in starts), [])
        which = [word for word in rest if word not in _RATERS | _MARKS]
        return len(which) == 1 and bool(_WHICH.fullmatch(which[0]))

    return list(filter(is_a_raters, columns)) if wanted else []


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", MAXIMUM_IN_NAME.sub("", name).casefold())


def criterion_role(column: str) -> Role:
    """The role of a column that `criterion_columns` has found."""
    return Role(f"{column} score", "", given=column)


def read_mark(role: Role, record: Record, grading: Grading | None) -> Rating:
    """The score in a cell, checked against the scale if one is given."""
    cell = role.cell(record) or ""
    if grading and (score := grading.level(cell)) is not None:
        return score
    mark = read_score(role, record)
    if grading is None or mark is None:
        return mark
    if isinstance(mark, RaterCode) and not _is_meant_as_level(mark, grading):
        return mark
    is_criterion = not role.setting and role.given
    where = f"{record.where}, {role.given}" if is_criterion else record.where
    return grading.read(cell.strip() if grading.levels else mark, where)


def _is_meant_as_level(code: str, grading: Grading) -> bool:
    """Whether a code is really a level, such as a B+ that the scale lacks, or a typo."""
    names = [name.casefold() for name in grading.levels]
    is_usual = bool(names and usual_order([code]))
    return is_usual or bool(difflib.get_close_matches(code.casefold(), names, cutoff=0.75))


def with_level_column(
    table: Table, columns: Columns, grading: Grading | None
) -> tuple[Table, Columns]:
    """Unless the user named the scores, take the one column that mostly holds the levels."""
    if columns.scores or not (grading and grading.levels):
        return table, columns
    table, contents = look_into(table)
    found = []
    for column in table.columns:
        cells = contents.filled(column)
        if 2 * sum(grading.level(cell[:200]) is not None for cell in cells) > len(cells):
            found.append(column)
    return table, replace(columns, score=columns.score.named(found[0] if len(found) == 1 else None))


def scale_of_cells(cells: Sequence[str], table: str) -> Grading:
    """The scale of percentages. For other cells, raise InputError that suggests a scale."""
    filled = [" ".join(cell.split()) for cell in cells if not is_empty(cell)]
    numbers = [number for number in map(as_number, filled) if number is not None]
    if numbers and all(isinstance(number, Percent) for number in numbers):
        return Grading(PERCENTAGES)
    if 2 * len(numbers) < len(filled):
        raise levels_need_a_scale([cell for cell in filled if is_code(cell)] or filled, table)
    seen = infer_scale(np.array(numbers)) if numbers else Scale(1, 6)
    top = max((number.maximum for number in numbers if isinstance(number, OutOf)), default=seen.max)
    raise InputError.coded(
        "scale_needed",
        f"The scale that {table} was graded on is not known.",
        "Give {scale} its lowest and highest possible score. Its scores would fit {scale} "
        "{suggested}",
        suggested=str(seen._replace(max=top)),
    )


def levels_need_a_scale(
    cells: Sequence[str], table: str, setting: str = "score_column"
) -> InputError:
    """The error for a column of letters or words, which `setting` names."""
    names = list({cell.casefold(): cell[:40] for cell in reversed(cells)}.values())[::-1]
    usual = [name for name in names if usual_order([name])]
    if 2 * len(usual) > len(names) and (whole := usual_order(usual, whole=True)):
        cause = f"{table} holds letter grades or levels."
        remedy = "Give them from the lowest to the highest, as in {scale} {suggested}"
        return InputError.coded("scale_needed", cause, remedy, suggested=",".join(whole))
    remedy = "Name the right column with {" + setting + "}."
    if len(names) > _MOST_LEVELS_SHOWN:
        cause = f"{table} holds mostly words, not scores ({listed(names[:4])})."
        return InputError.coded("words_for_scores", cause, remedy)
    cause = f"{table} holds mostly words, not numbers."
    remedy += ' If they are your levels, put them in order from the lowest: {scale} "{suggested}"'
    return InputError.coded("words_for_scores", cause, remedy, suggested=",".join(names))
