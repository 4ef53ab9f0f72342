"""Flags the copies of a whole job, which no actor can see from its own share of the rows."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from aes_sdk.classroom.duplicates import student_of, with_verdict
from aes_sdk.core.flags import Flag
from aes_sdk.core.grading import Grading
from aes_sdk.core.scoring.copies import Verdict, comparing
from aes_sdk.core.scoring.engine import Engine
from aes_sdk.core.scoring.originals import Hashed, originals_of
from aes_sdk.core.text.markup import as_document
from aes_sdk.formats.essays import Essay
from aes_sdk.formats.output.rows import Outcome
from aes_sdk.formats.records import Record
from aes_sdk.ray.dataset import FINGERPRINT, GRADED_TEXT, SHINGLES, row_of

_ROWS_AT_ONCE = 5000


def flag_duplicates(folder: Path, engine: Engine, scale: Grading | None) -> None:
    """Write a job's Parquet files again, with the flags in place of the columns of hashes."""
    import pyarrow
    from pyarrow.parquet import ParquetFile, read_table, write_table

    parts, added = sorted(folder.iterdir()), dict[Path, list[int]]()
    with comparing(partial(originals_of, engine)) as comparison:
        count = 0
        for part in parts:
            numbers = []
            with ParquetFile(part) as file:
                names = ["id", "prompt", FINGERPRINT, *SHINGLES]
                for batch in file.iter_batches(_ROWS_AT_ONCE, columns=names):
                    for row in batch.to_pylist():
                        student = student_of(_essay(row), count := count + 1)
                        hashed = _hashed(row)
                        numbers.append(
                            comparison.add(row["prompt"], student, hashed) if hashed else 0
                        )
            added[part] = numbers
        comparison.finish()
        count = 0
        for part in parts:
            with ParquetFile(part) as file:
                names = [n for n in file.schema_arrow.names if n not in (FINGERPRINT, *SHINGLES)]
            table = read_table(part, columns=names, partitioning=None)
            rows = table.to_pylist()
            for row, number in zip(rows, added.pop(part), strict=True):
                student = student_of(_essay(row), count := count + 1)
                if number:
                    row.update(_changes(row, comparison.verdict(number, student), engine, scale))
            write_table(
                pyarrow.Table.from_pylist(rows, table.drop_columns(GRADED_TEXT).schema), part
            )


def _essay(row: dict[str, Any]) -> Essay:
    text = as_document(row.get(GRADED_TEXT) or "")
    return Essay(row["id"], row["prompt"], text, Record(""), has_id=bool(row["id"].strip()))


def _hashed(row: dict[str, Any]) -> Hashed | None:
    if row[FINGERPRINT] is None:
        return None
    return Hashed(row[FINGERPRINT], *(np.frombuffer(row[own], np.uint32) for own in SHINGLES))


def _changes(
    row: dict[str, Any], verdict: Verdict, engine: Engine, scale: Grading | None
) -> dict[str, object]:
    if row[GRADED_TEXT] and verdict != Verdict((), keeps_grade=True):
        essay = _essay(row)
        (result,) = engine.score([essay.text], essay.prompt, scale)
        return row_of(with_verdict(Outcome(essay, result), verdict, engine, scale))
    if not verdict.copies:
        return {}
    flags = f"{row['flags']};{Flag.DUPLICATE}".lstrip(";")
    return {
        "flags": flags,
        "needs_review": True,
        "ready": False,
        "copies": ";".join(verdict.copies),
    }
