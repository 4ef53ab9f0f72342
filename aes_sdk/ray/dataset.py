"""A Ray Dataset of essays to one of results, with one model in each actor."""

import logging
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cache, partial
from itertools import chain
from typing import Any

from aes_sdk.classroom.batch import score_stream
from aes_sdk.classroom.duplicates import flag_duplicates
from aes_sdk.core.errors import InputError
from aes_sdk.core.grading import Grading, GradingLike, as_grading
from aes_sdk.core.prompts.stores import MemoryStore
from aes_sdk.core.scoring.copies import Originals, originals_of
from aes_sdk.core.scoring.engine import Engine, EngineConfig
from aes_sdk.core.scoring.scorer import Scorer
from aes_sdk.core.system.extras import need_extra
from aes_sdk.formats.essays import as_essay
from aes_sdk.formats.output.rows import ExtraColumns, Outcome
from aes_sdk.formats.records import Record, Table, quiet
from aes_sdk.formats.tables.columns import ID, PROMPT, TEXT, Columns
from aes_sdk.formats.tables.parquet import as_cell

Rows = list[dict[str, Any]]
Work = Callable[[Engine, Rows], Any]  # An actor's job: a block's rows to a pyarrow.Table.

_ROWS_IN_A_BLOCK = 500
_COLUMNS = {
    "id": "string", "prompt": "string", "score": "float64", "label": "string", "ready": "bool",
    "needs_review": "bool", "flags": "string", "concerns": "string", "concern_passages": "string",
    "copies": "string", "error": "string", "graded": "bool", "confidence": "float64",
    "raw": "float64", "low": "float64", "high": "float64", "words": "int64", "ignored": "string",
    "model": "string", "revision": "string", "sdk_version": "string",
}  # fmt: skip
_OF_A_CRITERION = ("score", "raw", "low", "high", "label")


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
    if actors is not None and not (isinstance(actors, int) and actors >= 1):
        raise InputError(f"actors={actors!r} is no count. Give 1 or more, or None.")
    # Columns go by name alone: to look at the rows would run a lazy dataset twice. And Ray keeps no
    # order, so a row's number cannot stand in for its id.
    columns = Columns(TEXT.named(text_column), ID.named(id_column), PROMPT.named(prompt_column))
    table = Table("The dataset", dataset.columns() or (), iter(()))
    text, key = (role.column(table, required=True) for role in (columns.text, columns.id))
    taken = "Columns taken from the dataset: essay %r, prompt %r, id %r."
    logging.getLogger("aes_sdk").info(taken, text, columns.prompt.column(table), key)

    scorer.score_batch([], prompt, scale)  # A wrong prompt or scale fails here, not in an actor.
    # Prompts in memory travel without their essays' text, so those are hashed here.
    engine, store = scorer._engine, scorer._engine.library.store
    names = [] if not isinstance(store, MemoryStore) else [prompt] if prompt else store.names()
    originals = {name: originals_of(engine, name) for name in names}
    grading = None if scale is None else as_grading(scale)
    work = partial(_score_block, columns, prompt, grading, originals)
    return in_actors(dataset, engine.config(), work, actors)


def _score_block(
    columns: Columns,
    prompt: str | None,
    scale: Grading | None,
    known: Mapping[str, Originals],
    engine: Engine,
    rows: Rows,
) -> Any:
    records = (Record("", {name: as_cell(cell) for name, cell in row.items()}) for row in rows)
    essays = (as_essay(record, columns, 0) for record in records)
    originals = cache(lambda name: known.get(name) or originals_of(engine, name))
    # An actor would repeat each warning for every block, and the rows' flags tell the same.
    chunks = score_stream(engine, essays, prompt, scale, quiet)
    return as_table(chain(*flag_duplicates(chunks, engine, scale, originals=originals)))


def actor_device(device: str) -> str:
    """Actors use a GPU only if told to.

    Ray does not hide the GPUs from an actor that asks for none, so with "auto" all would crowd
    onto the first, and mix its float scores with the int8 ones of machines that have none.
    """
    return "cuda" if device == "cuda" else "cpu"


def in_actors(dataset: Any, config: EngineConfig, work: Work, actors: int | None) -> Any:
    """The lazy Dataset of what `work` makes of each block, in at most so many actors."""
    import ray.data

    config = replace(config, threads=1, device=actor_device(config.device))
    # Small blocks, or one large file would go to one actor.
    return dataset.repartition(target_num_rows_per_block=_ROWS_IN_A_BLOCK).map_batches(
        _Actor,
        batch_size=_ROWS_IN_A_BLOCK,  # With a GPU, Ray has no default.
        fn_constructor_args=(config, work),
        batch_format="pyarrow",
        compute=ray.data.ActorPoolStrategy(min_size=1, max_size=actors),
        num_cpus=1,
        num_gpus=int(config.device == "cuda"),
    )


class _Actor:
    def __init__(self, config: EngineConfig, work: Work) -> None:
        self._engine, self._work = config.open(), work

    def __call__(self, block: Any) -> Any:
        return self._work(self._engine, block.to_pylist())


def as_table(outcomes: Iterable[Outcome]) -> Any:
    """A pyarrow.Table with a row for each."""
    import pyarrow

    fields = [("name", "string"), *((name, _COLUMNS[name]) for name in _OF_A_CRITERION)]
    criteria = ("criteria", pyarrow.list_(pyarrow.struct(fields)))
    schema = pyarrow.schema([*_COLUMNS.items(), criteria])
    return pyarrow.Table.from_pylist(list(map(_row, outcomes)), schema)


def _row(outcome: Outcome) -> dict[str, object]:
    row: dict[str, object] = {
        # Arrow takes no lone surrogates.
        name: cell.encode(errors="ignore").decode() if isinstance(cell, str) else cell
        for name, cell in ExtraColumns({}).row(outcome, {}).items()
    }
    row["criteria"] = [
        (name, criterion.score, criterion.raw, *criterion.interval, criterion.label)
        for name, criterion in outcome.result.criteria.items()
    ]
    return row
