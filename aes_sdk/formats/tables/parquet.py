"""Parquet, through pyarrow, which is too heavy for the bare install."""

import math
from collections.abc import Iterator
from typing import IO

from aes_sdk.core.errors import InputError
from aes_sdk.formats import limits
from aes_sdk.formats.records import Record, Table

_ROWS_AT_ONCE = 64
_ROW_GROUP = 8 * limits.WHOLE_TABLE  # It is read page by page, so it may be larger.


def read_parquet(stream: IO[bytes], name: str) -> Table:
    """A Parquet file as a table of text. It needs the extra."""
    try:
        import pyarrow
        from pyarrow.parquet import ParquetFile
    except ImportError as error:
        raise InputError(
            f"{name} is Parquet, which needs the extra aes-sdk[parquet]. In a clone, run pip "
            'install ".[parquet]"'
        ) from error
    faults = pyarrow.ArrowException, OSError, ValueError, OverflowError

    def damaged(error: Exception) -> InputError:
        return InputError(f"{name} is damaged, or not Parquet ({error}). Export it again.")

    try:
        file = ParquetFile(stream, buffer_size=limits.MB, pre_buffer=False)
        groups = [file.metadata.row_group(index) for index in range(file.num_row_groups)]
        columns = [f.name for f in file.schema_arrow if not pyarrow.types.is_nested(f.type)]
    except faults as error:
        raise damaged(error) from error
    if any(group.total_byte_size > _ROW_GROUP for group in groups):
        raise InputError(
            f"{name} has a row group of over {limits.in_words(_ROW_GROUP)}, the limit. Write it "
            "with a smaller row_group_size."
        )
    done = 0

    def records() -> Iterator[Record]:
        nonlocal done
        try:
            for batch in file.iter_batches(_ROWS_AT_ONCE, columns=columns, use_threads=False):
                for row in batch.to_pylist():
                    done += 1
                    yield Record(f"{name}, row {done}", {k: as_cell(v) for k, v in row.items()})
        except faults as error:
            raise damaged(error) from error

    return Table(name, columns, records(), lambda: done / max(file.metadata.num_rows, 1))


def as_cell(value: object) -> str:
    """A typed value as a CSV would spell it."""
    if isinstance(value, float):  # pandas turns whole numbers into these if one is missing.
        return "" if math.isnan(value) else f"{value:.15g}"
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return "" if value is None else str(value)
