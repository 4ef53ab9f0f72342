"""A Ray Dataset of essays to one of results, with one Scorer in each actor."""

from dataclasses import replace
from importlib.util import find_spec
from typing import Any

from aes_sdk.errors import InputError
from aes_sdk.io.batch import score_stream
from aes_sdk.io.essays import as_essay
from aes_sdk.io.output.rows import cells_of
from aes_sdk.io.records import Record, Table
from aes_sdk.io.tables.columns import ID, PROMPT, TEXT, Columns
from aes_sdk.io.tables.parquet import as_cell
from aes_sdk.scale import Scale, ScaleLike, as_scale
from aes_sdk.scoring.engine import Blueprint
from aes_sdk.scoring.scorer import Scorer

READ_ERROR = "aes_read_error"  # A column that says why a row could not be read.
_ROWS_IN_A_BLOCK = 500
_TYPES = {
    "id": "string", "prompt": "string", "score": "float64", "raw": "float64", "low": "float64",
    "high": "float64", "flags": "string", "needs_review": "bool", "error": "string",
    "words": "int64", "ignored": "string", "graded": "bool",
}  # fmt: skip


def need_ray() -> None:
    if not all(map(find_spec, ("ray", "pandas", "pyarrow"))):
        raise InputError('This needs the extra aes-sdk[ray]. In a clone, run pip install ".[ray]"')


def score_dataset(
    dataset: Any,
    scorer: Scorer,
    *,
    prompt: str | None = None,
    scale: ScaleLike | None = None,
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
    check_columns(Table("The dataset", dataset.columns() or (), iter(())), columns)
    scorer.score_batch([], prompt, scale)  # A wrong prompt or scale fails here, not in an actor.
    return score_rows(dataset, scorer.__getstate__(), columns, prompt, scale, actors)


def check_columns(table: Table, columns: Columns) -> None:
    """Ray keeps no order, so a row's number cannot stand in for its id."""
    for role in (columns.text, columns.id):
        role.column(table, required=True)
    columns.prompt.column(table)


def score_rows(
    dataset: Any,
    blueprint: Blueprint,
    columns: Columns,
    prompt: str | None,
    scale: ScaleLike | None,
    actors: int | None,
) -> Any:
    import ray.data

    if actors is not None and not (isinstance(actors, int) and actors >= 1):
        raise InputError(f"actors={actors!r} is no count. Give 1 or more, or None.")
    # Ray does not hide the GPUs from an actor that asks for none, so "auto" would have all actors
    # crowd onto the first, and mix its scores with those of machines that have none.
    device = "cuda" if blueprint.device == "cuda" else "cpu"
    blueprint = replace(blueprint, threads=1, device=device)
    # Small blocks, or one large file would go to one actor.
    return dataset.repartition(target_num_rows_per_block=_ROWS_IN_A_BLOCK).map_batches(
        _Actor,
        fn_constructor_args=(blueprint, columns, prompt, scale and as_scale(scale)),
        batch_format="pyarrow",
        compute=ray.data.ActorPoolStrategy(min_size=1, max_size=actors),
        num_cpus=1,
        num_gpus=int(device == "cuda"),
    )


class _Actor:
    def __init__(
        self, blueprint: Blueprint, columns: Columns, prompt: str | None, scale: Scale | None
    ) -> None:
        self._engine = blueprint.open()
        self._columns, self._prompt, self._scale = columns, prompt, scale

    def __call__(self, batch: Any) -> Any:
        import pyarrow

        schema = pyarrow.schema(_TYPES.items())
        if not len(batch):
            return schema.empty_table()
        rows = batch.to_pylist()
        records = (Record("", {name: as_cell(cell) for name, cell in row.items()}) for row in rows)
        read = (as_essay(record, self._columns, 0) for record in records)
        essays = (replace(e, error=row.get(READ_ERROR)) for e, row in zip(read, rows, strict=True))
        chunks = score_stream(self._engine, essays, self._prompt, self._scale, _quiet)
        return pyarrow.Table.from_pylist([cells_of(*p) for chunk in chunks for p in chunk], schema)


def _quiet(_: str) -> None:
    """An actor would repeat each warning for every block. The rows' flags tell the same."""
