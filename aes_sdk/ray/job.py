"""Scores files on a cluster: tasks read them, actors score, and the driver finds the copies."""

import logging
import pickle
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from itertools import chain, count, islice
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from aes_sdk.classroom.batch import score_stream
from aes_sdk.classroom.duplicates import flag_hashed, has_grade, with_hashes
from aes_sdk.core.errors import AesError, InputError
from aes_sdk.core.grading import Grading
from aes_sdk.core.scoring.copies import originals_of
from aes_sdk.core.scoring.engine import Engine
from aes_sdk.core.text.document import Document
from aes_sdk.formats.essays import read_essays
from aes_sdk.formats.output.rows import Outcome, Scored
from aes_sdk.formats.records import Record, Table, Warn, quiet
from aes_sdk.formats.sources import open_table
from aes_sdk.formats.tables.choosing import Chosen, choose_columns
from aes_sdk.formats.tables.columns import Columns
from aes_sdk.formats.tables.forms import Form, as_form
from aes_sdk.ray.dataset import Rows, as_table, in_actors

_SUFFIXES = (".parquet", ".csv", ".tsv", ".csv.gz", ".tsv.gz")
_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"
_ROWS_IN_A_FILE = 50_000


class DataFiles:
    """A file or a folder of them. Each one's columns are checked here, before Ray starts."""

    def __init__(self, source: Path, columns: Columns, warn: Warn) -> None:
        self._source, self._columns = source, columns
        self.paths = _files_in(source) if source.is_dir() else [source]
        said: set[str] = set()

        def warn_once(path: Path, message: str) -> None:
            if (for_any_file := message.replace(str(path), "")) not in said:
                said.add(for_any_file)
                warn(message)

        for path in self.paths:
            with self._open(path, partial(warn_once, path)):
                pass

    def read(self, item: dict[str, str]) -> Iterator[dict[str, bytes]]:
        """A row for each essay of the file at item["path"], without the file's other columns."""
        with self._open(Path(item["path"]), quiet) as chosen:
            for essay in read_essays(*chosen, quiet) if chosen else ():
                yield {"essay": pickle.dumps(replace(essay, record=Record("")))}

    @contextmanager
    def _open(self, path: Path, warn: Warn) -> Iterator[Chosen | None]:
        """Open a file and choose its columns. Yield None if it has no rows, as some parts do."""
        with open_table(str(path), warn, self._columns) as opened:
            if (first := next(opened.records, None)) is None:
                yield None
                return
            table = replace(opened, records=chain([first], opened.records))
            table = _with_partitions(table, path.relative_to(self._source))
            chosen = choose_columns(as_form(table, self._columns.text), self._columns, warn)
            # Ray keeps no order, so a row's number cannot stand in for its id.
            if not (isinstance(chosen.table, Form) and chosen.table.ids):
                chosen.columns.id.column(chosen.table, required=True)
            yield chosen


def _files_in(folder: Path) -> list[Path]:
    """The data files. Names that start with _ or . are metadata, by Parquet's convention."""
    files = [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file()
        and not any(part.startswith(("_", ".")) for part in path.relative_to(folder).parts)
    ]
    if others := [path for path in files if not path.name.lower().endswith(_SUFFIXES)]:
        raise InputError(
            f"{others[0]} is neither Parquet nor CSV by its name. Rename it, or move it out. For a "
            "folder of essays, use `aes score`."
        )
    if not files:
        raise InputError(f"{folder} holds no Parquet or CSV file. Name a file, or their folder.")
    return files


def _with_partitions(table: Table, path: Path) -> Table:
    """A folder named like prompt=unit-4 gives its files that column."""
    extra = {
        name: unquote(value).replace(_NO_PARTITION, "")
        for name, equals, value in (part.partition("=") for part in path.parts[:-1])
        if equals and name not in table.columns
    }
    records = (replace(record, cells={**record.cells, **extra}) for record in table.records)
    return replace(table, columns=[*table.columns, *extra], records=records)


def score_files(
    files: DataFiles, engine: Engine, prompt: str | None, scale: Grading | None, actors: int | None
) -> Iterator[Scored]:
    """Chunks of results in any order, with the copies of the whole job flagged."""
    import ray.data
    from ray.exceptions import RayError

    # Ray reports every plan, and repeats every error with its traceback. Only its bar stays.
    context = ray.data.DataContext.get_current()
    context.enable_progress_bars, context.print_on_execution_start = sys.stderr.isatty(), False
    logging.getLogger("ray.data").setLevel(logging.CRITICAL)
    try:
        items = [{"path": str(path)} for path in files.paths]
        essays = ray.data.from_items(items, override_num_blocks=len(items)).flat_map(files.read)
        blocks = in_actors(essays, engine.config(), partial(_score_block, prompt, scale), actors)
        chunks = (pickle.loads(row["chunk"]) for row in blocks.iter_rows())
        yield from flag_hashed(chunks, engine, scale)
    except RayError as error:
        cause: BaseException = error
        while deeper := getattr(cause, "cause", None) or cause.__cause__:
            cause = deeper
            if isinstance(cause, AesError) and not isinstance(cause, RayError):
                raise type(cause)(*cause.args) from error
        raise InputError(
            f"The Ray job failed: {str(cause).strip().splitlines()[-1]} Check that every node has "
            "aes-sdk, and sees the input, model and prompts at the same paths."
        ) from error


def _score_block(prompt: str | None, scale: Grading | None, engine: Engine, rows: Rows) -> Any:
    """Score a block. The driver gets hashes, and a text only if it may be scored again."""
    import pyarrow

    def without_text(outcome: Outcome) -> Outcome:
        essay, result, _ = outcome
        return outcome if has_grade(result) else Outcome(replace(essay, text=Document("")), result)

    essays = (pickle.loads(row["essay"]) for row in rows)
    originals, chunks = cache(partial(originals_of, engine)), []
    for scored in score_stream(engine, essays, prompt, scale, quiet):
        pairs = with_hashes(scored, originals)
        chunks.append(pickle.dumps([(without_text(outcome), hashed) for outcome, hashed in pairs]))
    return pyarrow.table({"chunk": pyarrow.array(chunks, "binary")})


def write_parquet(folder: Path, chunks: Iterable[Scored]) -> None:
    """Write the results to as many Parquet files as they need."""
    from pyarrow.parquet import write_table

    outcomes = chain.from_iterable(chunks)
    for number in count():
        if not len(table := as_table(islice(outcomes, _ROWS_IN_A_FILE))):
            return
        write_table(table, folder / f"part-{number:05}.parquet")
