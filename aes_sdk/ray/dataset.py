"""A Ray Dataset of essays to one of results, with one Scorer in each actor."""

import logging
from dataclasses import replace
from typing import Any

from aes_sdk.errors import InputError
from aes_sdk.grading import Grading, GradingLike, as_grading
from aes_sdk.io.batch import score_stream
from aes_sdk.io.essays import as_essay
from aes_sdk.io.output.rows import AUDIT, Outcome, audit_of, cells_of
from aes_sdk.io.records import Record, Table
from aes_sdk.io.tables.columns import ID, PROMPT, TEXT, Columns
from aes_sdk.io.tables.parquet import as_cell
from aes_sdk.scoring.engine import Blueprint
from aes_sdk.scoring.scorer import Scorer
from aes_sdk.system.extras import need_extra

READ_ERROR = "aes_read_error"  # A column that says why a row could not be read.
GRADED_AS = "aes_graded_as"  # A column that says which of the graded essays a row holds.
_ROWS_IN_A_BLOCK = 500
_TYPES = {
    "id": "string", "prompt": "string", "score": "float64", "raw": "float64", "low": "float64",
    "high": "float64", "flags": "string", "needs_review": "bool", "error": "string",
    "words": "int64", "ignored": "string", "graded": "bool", "confidence": "float64",
    "label": "string",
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
    """
    need_ray()
    import ray.data

    if not (isinstance(dataset, ray.data.Dataset) and isinstance(scorer, Scorer)):
        raise InputError("score_dataset takes a ray.data.Dataset, and then a Scorer. Give both.")
    columns = Columns(TEXT.named(text_column), ID.named(id_column), PROMPT.named(prompt_column))
    _check_columns(Table("The dataset", dataset.columns() or (), iter(())), columns)
    scorer.score_batch([], prompt, scale)  # A wrong prompt or scale fails here, not in an actor.
    results = score_rows(dataset, scorer.__getstate__(), columns, prompt, scale, actors)
    return results.select_columns([*_TYPES, "criteria", *AUDIT])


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
) -> Any:
    """Like `score_dataset`, once the arguments are checked, and with the column GRADED_AS."""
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
        ),
        batch_format="pyarrow",
        compute=ray.data.ActorPoolStrategy(min_size=1, max_size=actors),
        num_cpus=1,
        num_gpus=int(device == "cuda"),
    )


class _Actor:
    def __init__(
        self, blueprint: Blueprint, columns: Columns, prompt: str | None, scale: Grading | None
    ) -> None:
        self._engine = blueprint.open()
        self._columns, self._prompt, self._scale = columns, prompt, scale

    def __call__(self, batch: Any) -> Any:
        import pyarrow

        criteria = pyarrow.list_(pyarrow.struct(list(_CRITERION.items())))
        last = [(name, "string") for name in (*AUDIT, GRADED_AS)]
        schema = pyarrow.schema([*_TYPES.items(), ("criteria", criteria), *last])
        if not len(batch):
            return schema.empty_table()
        rows = batch.to_pylist()
        records = (Record("", {name: as_cell(cell) for name, cell in row.items()}) for row in rows)
        read = (as_essay(record, self._columns, 0) for record in records)
        essays = (replace(e, error=row.get(READ_ERROR)) for e, row in zip(read, rows, strict=True))
        chunks = score_stream(self._engine, essays, self._prompt, self._scale, _quiet)
        cells = [self._cells(outcome) for chunk in chunks for outcome in chunk]
        return pyarrow.Table.from_pylist(cells, schema)

    def _cells(self, outcome: Outcome) -> dict[str, object]:
        (essay, result, _), cells = outcome, dict[str, object](cells_of(outcome))
        cells["criteria"] = [
            dict(zip(_CRITERION, (name, own.score, own.raw, *own.interval, own.label), strict=True))
            for name, own in result.criteria.items()
        ]
        if result.graded:
            fingerprint = self._engine.fingerprint(essay.text, result.prompt)
            cells[GRADED_AS] = f"{result.prompt}/{fingerprint}"
        return cells | audit_of(result)


def _quiet(_: str) -> None:
    """An actor would repeat each warning for every block. The rows' flags tell the same."""
