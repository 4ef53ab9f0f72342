"""The files of a data set as rows for Ray, read exactly as `aes score` reads them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from aes_sdk.core.errors import InputError
from aes_sdk.formats.essays import read_essays
from aes_sdk.formats.records import Table, Warn
from aes_sdk.formats.sources import open_table
from aes_sdk.formats.tables.choosing import Chosen, choose_columns
from aes_sdk.formats.tables.columns import Columns
from aes_sdk.formats.tables.forms import Form, as_form
from aes_sdk.ray.dataset import READ_ERROR

_SUFFIXES = (".parquet", ".csv", ".tsv", ".csv.gz", ".tsv.gz")
_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def data_files(source: Path) -> list[Path]:
    """Names that start with _ or . are a writer's own notes, as in every Parquet data set."""
    if not source.is_dir():
        return [source]
    files = [
        path
        for path in sorted(source.rglob("*"))
        if path.is_file()
        and not any(p.startswith(("_", ".")) for p in path.relative_to(source).parts)
    ]
    if others := [path for path in files if not path.name.lower().endswith(_SUFFIXES)]:
        raise InputError(
            f"{others[0]} is neither Parquet nor CSV by its name. Rename it, or move it out. For a "
            "folder of essays, use `aes score`."
        )
    if not files:
        raise InputError(f"{source} holds no Parquet or CSV file. Name a file, or their folder.")
    return files


def check_files(files: list[Path], source: Path, columns: Columns, warn: Warn) -> None:
    """Choose every file's columns before Ray starts. What holds for many files is said once."""
    said: set[str] = set()

    def warn_once(path: Path, message: str) -> None:
        if (general := message.replace(str(path), "")) not in said:
            said.add(general)
            warn(message)

    for path in files:
        with _open_file(path, source, columns, partial(warn_once, path)):
            pass


def rows_of(item: dict[str, Any], source: Path, columns: Columns) -> Iterator[dict[str, str]]:
    """The essays of the file at item["path"], under the usual column names."""
    with _open_file(Path(item["path"]), source, columns, lambda _: None) as chosen:
        if chosen is None:
            return
        for essay in read_essays(chosen.table, chosen.columns, lambda _: None):
            text = chosen.columns.text.cell(essay.record) or ""  # Unparsed: the actor does that.
            cells = essay.id, essay.prompt or "", text, essay.error or ""
            names = "id", "prompt", "text", READ_ERROR
            # Arrow takes no lone surrogates.
            yield {n: c.encode(errors="ignore").decode() for n, c in zip(names, cells, strict=True)}


@contextmanager
def _open_file(path: Path, source: Path, columns: Columns, warn: Warn) -> Iterator[Chosen | None]:
    """None for a file with no rows, as writers leave them."""
    with open_table(str(path), warn, columns) as opened:
        if (first := next(opened.records, None)) is None:
            yield None
            return
        table = replace(opened, records=chain([first], opened.records))
        table = _with_partitions(table, path.relative_to(source))
        chosen = choose_columns(as_form(table, columns.text, warn), columns, warn)
        # Ray keeps no order, so a row's number cannot stand in for its id.
        if not (isinstance(chosen.table, Form) and chosen.table.ids):
            chosen.columns.id.column(chosen.table, required=True)
        yield chosen


def _with_partitions(table: Table, path: Path) -> Table:
    """A folder named like prompt=unit-4 gives its files that column."""
    extra = {
        name: unquote(value).replace(_NO_PARTITION, "")
        for name, equals, value in (part.partition("=") for part in path.parts[:-1])
        if equals and name not in table.columns
    }
    records = (replace(record, cells={**record.cells, **extra}) for record in table.records)
    return replace(table, columns=[*table.columns, *extra], records=records)
