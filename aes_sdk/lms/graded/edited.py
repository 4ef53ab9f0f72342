"""The teacher's changes in a copy of what `aes score` wrote. The other scores are the model's."""

from dataclasses import dataclass

from aes_sdk.core.errors import InputError
from aes_sdk.core.grading import Grading
from aes_sdk.core.rubric import Grade, Rubric
from aes_sdk.formats.records import Record, Table
from aes_sdk.formats.tables.columns import Role
from aes_sdk.formats.tables.scores import RaterCode, read_number
from aes_sdk.lms.graded.marking import read_mark

OUR_COLUMNS = {"score", "raw", "needs_review"}
_SHOWN_ROUNDED = 0.0051  # A spreadsheet may save `raw` as it shows it, to two decimal places.


def is_our_output(table: Table) -> bool:
    """Whether `aes score` wrote it."""
    return set(table.columns) >= OUR_COLUMNS


@dataclass(frozen=True)
class Edits:
    """With `all_rows`, the teacher has checked every score, and so an unchanged one is theirs."""

    rubric: Rubric
    all_rows: bool

    def check(self, table: Table) -> None:
        """Refuse an output that was made on another rubric."""
        if lacking := [own for own in self._prefixes if f"{own}raw" not in table.columns]:
            raise InputError(
                f"{table.name} lacks the column {lacking[0]}raw, so it was not scored on this "
                "prompt, or your changes cannot be told from the model's scores. Edit a CSV or "
                "workbook that `aes score` wrote with this --prompt, and keep its columns."
            )

    def grade(self, record: Record) -> Grade | RaterCode:
        """Only what was changed, but all of a row whose `graded` is true."""
        is_own = self.all_rows or _is_confirmed(record)
        pairs = zip(self._prefixes, self.rubric.gradings, strict=True)
        marks = [_mark(record, prefix, grading) for prefix, grading in pairs]
        if code := next((mark for mark, _ in marks if isinstance(mark, RaterCode)), None):
            return code
        scores = [mark if isinstance(mark, float) else None for mark, _ in marks]
        if self.rubric.names and not any(is_changed for _, is_changed in marks):
            self._check_total(record, scores)
        return tuple(
            (score,) if score is not None and (is_own or is_changed) else ()
            for score, (_, is_changed) in zip(scores, marks, strict=True)
        )

    @property
    def _prefixes(self) -> list[str]:
        return [f"{name}_" for name in self.rubric.names] or [""]

    def _check_total(self, record: Record, scores: list[float | None]) -> None:
        total = read_number(_role("score"), record)
        known = [score for score in scores if score is not None]
        is_whole = total is not None and len(known) == len(scores)
        is_own = _is_confirmed(record)
        if is_whole and not is_own and abs((total or 0) - self.rubric.total_of(known)) > 1e-6:
            raise InputError(
                f"{record.where}: the total is not the sum of the criteria. Change the criteria's "
                "scores instead: the total follows from them."
            )


def _is_confirmed(record: Record) -> bool:
    return record.cells.get("graded", "").strip().lower() == "true"


def _role(column: str) -> Role:
    return Role(column, "--score-column", given=column)


def _mark(record: Record, prefix: str, grading: Grading) -> tuple[float | RaterCode | None, bool]:
    """A criterion's mark, and whether it differs from the model's. A level has two cells."""
    raw = read_number(_role(f"{prefix}raw"), record)
    ranked = Grading(grading.scale, grading.levels, grading.points or _places(grading))
    columns = [f"{prefix}score", *([f"{prefix}label"] if grading.levels else [])]
    marks = [own for c in columns if (own := read_mark(_role(c), record, ranked)) is not None]
    ours = [
        grading.nearest(raw + off) for off in (-_SHOWN_ROUNDED, _SHOWN_ROUNDED) if raw is not None
    ]
    changed = list(dict.fromkeys(mark for mark in marks if mark not in ours))
    if len(changed) > 1:
        raise InputError(
            f"{record.where}: {' and '.join(columns)} name different levels. Make them agree, or "
            "empty one."
        )
    return next(iter(changed or marks), None), bool(changed)


def _places(grading: Grading) -> tuple[float, ...]:
    """In our own output, a level's number can only be its place."""
    return tuple(map(float, range(1, len(grading.levels) + 1)))
