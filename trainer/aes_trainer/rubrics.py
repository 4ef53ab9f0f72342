"""Further rubrics: essays that are scored on several criteria, and are no prompt's references."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aes_sdk.core.errors import InputError
from aes_sdk.core.scale import Floats
from aes_sdk.core.text.admission import prepare
from aes_sdk.core.text.markup import as_source
from aes_sdk.core.text.prepared import Prepared
from aes_sdk.formats.essays import read_essays, some_of
from aes_sdk.formats.records import Warn
from aes_sdk.formats.sources import open_table
from aes_sdk.formats.tables.choosing import choose_columns
from aes_sdk.formats.tables.columns import Columns, Role, listed, read_score

FEWEST_SCORED = 20


@dataclass(frozen=True, eq=False)
class Rubrics:
    """By default there are none."""

    names: tuple[str, ...] = ()
    texts: tuple[str, ...] = ()
    # A row for each text, as z-scores within its prompt. NaN where it has none.
    scores: Floats = field(default_factory=lambda: np.zeros((0, 0)))

    @cached_property
    def essays(self) -> list[Prepared]:
        """Each text after all the text steps."""
        return list(map(prepare, self.texts))

    def to_json(self) -> list[Any]:
        """Its three fields, as lists."""
        return [self.names, self.texts, self.scores.tolist()]

    @classmethod
    def from_json(cls, stored: list[Any]) -> "Rubrics":
        """The reverse of `to_json`."""
        return cls(tuple(stored[0]), tuple(stored[1]), np.array(stored[2], np.float64))


def read_rubrics(path: str, warn: Warn) -> Rubrics:
    """Every column but the essay, its id and its prompt is a criterion."""
    with open_table(path, warn) as opened:
        table, columns = choose_columns(opened, Columns(), warn)
        others = {role.find(table.columns) for role in (columns.text, columns.id, columns.prompt)}
        roles = [Role(name, "", given=name) for name in table.columns if name not in others]
        rows = list(read_essays(table, columns, warn))
    if error := next((row.error for row in rows if row.error), None):
        raise InputError(error)
    essays = [prepare(row.text) for row in rows]
    if empty := [row.id for row, essay in zip(rows, essays, strict=True) if not essay.words]:
        warn(f"{path}: left out {len(empty)} row(s) with no prose to score (id {some_of(empty)}).")
    rows = [row for row, essay in zip(rows, essays, strict=True) if essay.words]
    cells = [[read_score(role, row.record) for role in roles] for row in rows]
    scores = np.array([[c if isinstance(c, float) else np.nan for c in row] for row in cells])
    scores, names = scores.reshape(len(rows), len(roles)), [role.label for role in roles]
    known = (~np.isnan(scores)).sum(axis=0)
    too_few = [name for name, count in zip(names, known, strict=True) if count < FEWEST_SCORED]
    if too_few or not names:
        raise InputError(
            f"In {path}, each column beside the essay, its id and its prompt must hold at least "
            f"{FEWEST_SCORED} scores on one criterion. Add scores, or delete: {listed(too_few)}."
        )
    scores = standardised(scores, np.array([row.prompt or "" for row in rows]))
    return Rubrics(tuple(names), tuple(as_source(row.text) for row in rows), scores)


def standardised(scores: Floats, prompts: NDArray[Any]) -> Floats:
    """Each column as z-scores within each prompt. NaN stays."""
    z_scores = scores.copy()
    for members in (prompts == name for name in np.unique(prompts)):
        masked = np.ma.masked_invalid(scores[members])
        z_scores[members] = ((masked - masked.mean(0)) / masked.std(0).clip(1e-6)).filled(np.nan)
    return z_scores
