"""Which columns an output has beyond the usual: the criteria's, and those kept from the input."""

import pickle
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from tempfile import SpooledTemporaryFile

from aes_sdk.core.result import Result
from aes_sdk.core.rubric import Rubric
from aes_sdk.formats import limits
from aes_sdk.formats.essays import Essay
from aes_sdk.formats.output.concerns import review_cells
from aes_sdk.formats.output.rows import Cell, Kept, Outcome, Scored, audit_of, cells_of

_HELD_IN_MEMORY = 16 * limits.MB

Criteria = dict[str, bool]  # Each one's name, and whether it has levels.


def criteria_of(rubric: Rubric) -> Criteria:
    """Empty for a plain scale."""
    return {
        name: bool(own.levels) for name, own in zip(rubric.names, rubric.gradings, strict=False)
    }


@dataclass(frozen=True)
class Layout:
    """With None for `criteria`, each row's prompt has its own, and all rows are awaited."""

    criteria: Criteria | None
    kept: Sequence[str] = ()

    def rows(self, chunks: Iterable[Scored]) -> Iterator[list[dict[str, Cell]]]:
        """Chunks of rows, which all have the same columns."""
        for scored, criteria in self.with_criteria(chunks):
            yield [self.row(outcome, criteria) for outcome in scored]

    def with_criteria(self, chunks: Iterable[Scored]) -> Iterator[tuple[Scored, Criteria]]:
        """Each chunk, with the criteria of all."""
        if self.criteria is not None:
            yield from ((scored, self.criteria) for scored in chunks)
            return
        criteria: Criteria = {}
        with SpooledTemporaryFile(_HELD_IN_MEMORY) as held:
            count = 0
            for scored in chunks:
                for name, own in chain.from_iterable(o.result.criteria.items() for o in scored):
                    criteria[name] = criteria.get(name, False) or own.label is not None
                pickle.dump(scored, held)
                count += 1
            held.seek(0)
            yield from ((pickle.load(held), criteria) for _ in range(count))

    def kept_cells(self, essay: Essay, taken: Iterable[str]) -> dict[str, Kept]:
        """A column that has the name of one of ours gets `input_` before it."""
        cells, used = {}, {name.casefold() for name in taken}
        for column in self.kept:
            name = column
            while name.casefold() in used or (name != column and name in self.kept):
                name = f"input_{name}"
            cells[name] = Kept(essay.record.cells.get(column, ""))
        return cells

    def row(self, outcome: Outcome, criteria: Criteria) -> dict[str, Cell]:
        """By column."""
        cells = cells_of(outcome) | _criteria_cells(outcome.result, criteria)
        last = audit_of(outcome.result) | review_cells(outcome)
        return cells | self.kept_cells(outcome.essay, cells | last) | last


def _criteria_cells(result: Result, criteria: Criteria) -> dict[str, Cell]:
    """The scores stand side by side, and the unrounded ones after them."""
    scores: dict[str, Cell] = {}
    raws: dict[str, Cell] = {}
    for name, has_levels in criteria.items():
        own = result.criteria.get(name)
        scores[f"{name}_score"], raws[f"{name}_raw"] = (own.score, own.raw) if own else (None, None)
        if has_levels:
            scores[f"{name}_label"] = own.label if own else None
    return scores | raws
