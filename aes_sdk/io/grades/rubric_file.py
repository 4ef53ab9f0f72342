"""A rubric as a small table, with a row for each criterion."""

from pathlib import Path

from aes_sdk.errors import InputError
from aes_sdk.grading import GradingLike, parse_grading
from aes_sdk.io.records import Record, Warn
from aes_sdk.io.sources import open_table
from aes_sdk.io.tables.columns import Role
from aes_sdk.io.tables.scores import read_number
from aes_sdk.rubric import Criterion
from aes_sdk.scale import Percent, as_scale

_NAME = Role("criterion", "", ("criterion", "criteria", "name", "trait"))
_WRITTEN = Role("levels", "", ("levels",)), Role("scale", "", ("scale",))
_WEIGHT, _MIN, _MAX, _STEP = (Role(name, "", (name,)) for name in ("weight", "min", "max", "step"))


def read_rubric(path: Path, warn: Warn) -> list[Criterion]:
    """Its columns are criterion, then min and max or levels, and perhaps step and weight."""
    with open_table(str(path), warn) as table:
        _NAME.column(table, required=True)
        criteria = list(map(_criterion, table.records))
    if not criteria:
        raise InputError(f"{path} has no criteria. Add a row for each.")
    return criteria


def _criterion(record: Record) -> Criterion:
    weight, low, high, step = (read_number(own, record) for own in (_WEIGHT, _MIN, _MAX, _STEP))
    written = next(filter(None, ((own.cell(record) or "").strip() for own in _WRITTEN)), None)
    try:
        if record.error:
            raise InputError(record.error)
        if isinstance(weight, Percent):
            raise InputError(
                "A weight multiplies the criterion's score, and is no percentage. For one that "
                "counts double, write 2."
            )
        scale: GradingLike | None = parse_grading(written).plain if written else None
        if (low, high) != (None, None):
            if low is None or high is None or written:
                raise InputError("Give a criterion either its min and its max, or its levels.")
            scale = as_scale((low, high, 1 if step is None else step))
        return Criterion((_NAME.cell(record) or "").strip(), scale, 1 if weight is None else weight)
    except InputError as error:
        raise InputError(f"{record.where}: {error}") from error
