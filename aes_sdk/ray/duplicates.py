"""Flags a graded essay under several ids, which no actor can see from its own share of rows."""

from collections import defaultdict
from pathlib import Path

from aes_sdk.flags import Flag
from aes_sdk.ray.dataset import GRADED_AS


def flag_duplicates(folder: Path) -> None:
    """Write a job's Parquet files again, one at a time, with the flag in place of GRADED_AS."""
    import pyarrow
    import pyarrow.parquet

    parts = sorted(folder.iterdir())
    authors: dict[str, set[str]] = defaultdict(set)
    for part in parts:
        graded = pyarrow.parquet.read_table(part, columns=["id", GRADED_AS]).drop_null()
        for row in graded.to_pylist():
            authors[row[GRADED_AS]].add(row["id"].strip())
    copied = {essay for essay, ids in authors.items() if len(ids) > 1}
    for part in parts:
        table = pyarrow.parquet.read_table(part, partitioning=None)
        if copied:
            rows = table.to_pylist()
            for row in rows:
                if row[GRADED_AS] in copied:
                    row["flags"] = f"{row['flags']};{Flag.DUPLICATE}".lstrip(";")
                    row["needs_review"] = True
            table = pyarrow.Table.from_pylist(rows, table.schema)
        pyarrow.parquet.write_table(table.drop_columns(GRADED_AS), part)
