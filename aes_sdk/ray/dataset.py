"""A Ray Dataset of essays to one of results, with one Scorer in each actor."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from itertools import chain
from typing import Any

from aes_sdk.classroom.batch import score_stream
from aes_sdk.classroom.duplicates import flag_duplicates, has_grade
from aes_sdk.core.errors import InputError
from aes_sdk.core.grading import Grading, GradingLike, as_grading
from aes_sdk.core.prompts.stores.memory import MemoryStore
from aes_sdk.core.scoring.engine import Blueprint
from aes_sdk.core.scoring.originals import Originals, originals_of
from aes_sdk.core.scoring.scorer import Scorer
from aes_sdk.core.system.extras import need_extra
from aes_sdk.formats.essays import as_essay
from aes_sdk.formats.output.concerns import review_cells
from aes_sdk.formats.output.rows import AUDIT, Outcome, audit_of, cells_of
from aes_sdk.formats.records import Record, Table
from aes_sdk.formats.tables.columns import ID, PROMPT, TEXT, Columns
from aes_sdk.formats.tables.parquet import as_cell

READ_ERROR = "aes_read_error"  # A column that says why a row could not be read.
# Columns with which the driver compares all rows. A row with a grade may have to be scored again.
FINGERPRINT, GRADED_TEXT = "aes_fingerprint", "aes_graded_text"
SHINGLES = ("aes_shingles", "aes_quoted")
_FOR_THE_DRIVER = {FINGERPRINT: "string", GRADED_TEXT: "string"} | dict.fromkeys(SHINGLES, "binary")
_ROWS_IN_A_BLOCK = 500
_TYPES = {
    "id": "string", "prompt": "string", "score": "float64", "raw": "float64", "low": "float64",
    "high": "float64", "flags": "string", "needs_review": "bool", "error": "string",
    "words": "int64", "ignored": "string", "graded": "bool", "confidence": "float64",
    "label": "string",
}  # fmt: skip
_LAST = dict.fromkeys(AUDIT, "string") | {
    "ready": "bool", "concerns": "string", "concern_passages": "string", "copies": "string",
}  # fmt: skip
_CRITERION = {
    "name": "string", "score": "float64", "raw": "float64", "low": "float64", "high": "float64",
    "label": "string",
}  # fmt: skip


def need_ray() -> None:
    """Raise InputError if the extra is not installed."""
    need_extra("ray", "This", "ray", "pandas", "pyarrow")


def score_dataset(
    dataset: Any,
    scorer: Scorer,
    *,
    prompt: str | None = None,
    scale: GradingLike | None = None,
    text_column: str | None = None,
    id_column: str | None = None,
    prompt_column: str | None = None,
    actors: int | None = None,
) -> Any:
    """A lazy Dataset with the columns of `aes score`: one row for each essay, in any order.

    Each actor opens its own copy of `scorer` on one core. By default Ray adds actors as it can.
    Copies are found among the graded essays, and among the rows that an actor scores together.
    """
    need_ray()
    import ray.data

    if not (isinstance(dataset, ray.data.Dataset) and isinstance(scorer, Scorer)):
        raise InputError("score_dataset takes a ray.data.Dataset, and then a Scorer. Give both.")
    columns = Columns(TEXT.named(text_column), ID.named(id_column), PROMPT.named(prompt_column))
    _check_columns(Table("The dataset", dataset.columns() or (), iter(())), columns)
    scorer.score_batch([], prompt, scale)  # A wrong prompt or scale fails here, not in an actor.
    # Prompts in memory travel without their essays' text, so those are hashed here.
    store = scorer._engine.library.store
    names = [] if not isinstance(store, MemoryStore) else [prompt] if prompt else store.names()
    originals: dict[str | None, Originals] = {n: originals_of(scorer._engine, n) for n in names}
    results = score_rows(dataset, scorer.__getstate__(), columns, prompt, scale, actors, originals)
    return results.select_columns([*_TYPES, "criteria", *_LAST])


def _check_columns(table: Table, columns: Columns) -> None:
    """By name alone: to look at the rows would run a lazy dataset twice."""
    # Ray keeps no order, so a row's number cannot stand in for its id.
    text, key = (role.column(table, required=True) for role in (columns.text, columns.id))
    taken = "Columns taken from the dataset: essay %r, prompt %r, id %r."
    logging.getLogger("aes_sdk").info(taken, text, columns.prompt.column(table), key)


def actor_device(device: str) -> str:
    """Actors use a GPU only if told to.

    Ray does not hide the GPUs from an actor that asks for none, so with "auto" all would crowd
    onto the first, and mix its float scores with the int8 ones of machines that have none.
    """
    return "cuda" if device == "cuda" else "cpu"


def score_rows(
    dataset: Any,
    blueprint: Blueprint,
    columns: Columns,
    prompt: str | None,
    scale: GradingLike | Grading | None,
    actors: int | None,
    originals: Mapping[str | None, Originals] | None = None,
) -> Any:
    """Like `score_dataset`, once the arguments are checked.

    Without `originals`, copies are left for the caller to flag, from three more columns.
    """
    import ray.data

    if actors is not None and not (isinstance(actors, int) and actors >= 1):
        raise InputError(f"actors={actors!r} is no count. Give 1 or more, or None.")
    device = actor_device(blueprint.device)
    blueprint = replace(blueprint, threads=1, device=device)
    # Small blocks, or one large file would go to one actor.
    return dataset.repartition(target_num_rows_per_block=_ROWS_IN_A_BLOCK).map_batches(
        _Actor,
        batch_size=_ROWS_IN_A_BLOCK,  # With a GPU, Ray has no default.
        fn_constructor_args=(
            blueprint,
            columns,
            prompt,
            None if scale is None else as_grading(scale),
            originals,
        ),
        batch_format="pyarrow",
        compute=ray.data.ActorPoolStrategy(min_size=1, max_size=actors),
        num_cpus=1,
        num_gpus=int(device == "cuda"),
    )


class _Actor:
    def __init__(
        self,
        blueprint: Blueprint,
        columns: Columns,
        prompt: str | None,
        scale: Grading | None,
        originals: Mapping[str | None, Originals] | None,
    ) -> None:
        self._engine = blueprint.open()
        self._columns, self._prompt, self._scale = columns, prompt, scale
        self._originals = originals

    def __call__(self, batch: Any) -> Any:
        import pyarrow

        criteria = pyarrow.list_(pyarrow.struct(list(_CRITERION.items())))
        hashes = _FOR_THE_DRIVER if self._originals is None else {}
        schema = pyarrow.schema(
            [*_TYPES.items(), ("criteria", criteria), *(_LAST | hashes).items()]
        )
        if not len(batch):
            return schema.empty_table()
        rows = batch.to_pylist()
        records = (Record("", {name: as_cell(cell) for name, cell in row.items()}) for row in rows)
        read = (as_essay(record, self._columns, 0) for record in records)
        essays = (replace(e, error=row.get(READ_ERROR)) for e, row in zip(read, rows, strict=True))
        chunks = score_stream(self._engine, essays, self._prompt, self._scale, _quiet)
        originals = cache(self._originals_of)
        if hashes:
            cells = [row_of(own) | self._hashes(own, originals) for own in chain(*chunks)]
        else:
            chunks = flag_duplicates(chunks, self._engine, self._scale, originals=originals)
            cells = list(map(row_of, chain(*chunks)))
        return pyarrow.Table.from_pylist(cells, schema)

    def _originals_of(self, prompt: str | None) -> Originals:
        return (self._originals or {}).get(prompt) or originals_of(self._engine, prompt)

    def _hashes(
        self, outcome: Outcome, originals: Callable[[str | None], Originals]
    ) -> dict[str, object]:
        essay, result, _ = outcome
        if result.score is None or not (hashed := originals(result.prompt).hashed(essay.text)):
            return {}
        text = self._columns.text.cell(essay.record) if has_grade(result) else None
        shingles = zip(SHINGLES, (hashed.shingles.tobytes(), hashed.quoted.tobytes()), strict=True)
        return {FINGERPRINT: hashed.fingerprint, GRADED_TEXT: text, **dict(shingles)}


def row_of(outcome: Outcome) -> dict[str, object]:
    """An essay's row of the output."""
    criteria = [
        dict(zip(_CRITERION, (name, own.score, own.raw, *own.interval, own.label), strict=True))
        for name, own in outcome.result.criteria.items()
    ]
    cells = cells_of(outcome) | audit_of(outcome.result) | review_cells(outcome)
    return {**cells, "criteria": criteria}


def _quiet(_: str) -> None:
    """An actor would repeat each warning for every block. The rows' flags tell the same."""
