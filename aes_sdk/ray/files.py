"""The files of a data set as rows for Ray, read exactly as `aes score` reads them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from aes_sdk.errors import InputError
from aes_sdk.io.essays import read_essays
from aes_sdk.io.records import Table, Warn
from aes_sdk.io.sources import open_table
from aes_sdk.io.tables.columns import Columns
from aes_sdk.ray.dataset import READ_ERROR, check_columns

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


@contextmanager
def open_file(path: Path, source: Path, columns: Columns, warn: Warn) -> Iterator[Table]:
    """A folder named like prompt=unit-4 gives its files that column."""
    folders = (part.partition("=") for part in path.relative_to(source).parts[:-1])
    with open_table(str(path), warn, columns) as table:
        extra = {
            name: unquote(value).replace(_NO_PARTITION, "")
            for name, equals, value in folders
            if equals and name not in table.columns
        }
        records = (replace(record, cells={**record.cells, **extra}) for record in table.records)
        whole = replace(table, columns=[*table.columns, *extra], records=records)
        check_columns(whole, columns)
        yield whole


def rows_of(item: dict[str, Any], source: Path, columns: Columns) -> Iterator[dict[str, str]]:
    with open_file(Path(item["path"]), source, columns, lambda _: None) as table:
        first = next(table.records, None)
        if first is None:  # Writers leave empty parts.
            return
        whole = replace(table, records=chain([first], table.records))
        for essay in read_essays(whole, columns, lambda _: None):
            text = columns.text.cell(essay.record) or ""  # As it stands: the actor parses it.
            cells = essay.id, essay.prompt or "", text, essay.error or ""
            names = "id", "prompt", "text", READ_ERROR
            # Arrow takes no lone surrogates.
            yield {n: c.encode(errors="ignore").decode() for n, c in zip(names, cells, strict=True)}
