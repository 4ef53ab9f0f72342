"""Where results go, and in which format."""

import csv
import gzip
import json
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TextIO

from aes_sdk.cli.batches import Scored
from aes_sdk.cli.terminal import aligned, column_widths
from aes_sdk.errors import InputError
from aes_sdk.files import atomic_path
from aes_sdk.reading.sources import ESSAY_SUFFIXES, format_suffix
from aes_sdk.result import Result
from aes_sdk.scale import format_number

COLUMNS = ("id", "prompt", "score", "raw", "low", "high", "flags", "needs_review", "error")
_FORMATS = {".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl"}
_FORMULA_STARTS = ("=", "+", "-", "@")

Writer = Callable[[Scored], None]


def choose_format(output: Path | None, asked: str | None) -> str:
    if asked:
        return asked
    if output is None:
        return "table" if sys.stdout.isatty() else "csv"
    suffix = format_suffix(output)
    if suffix and suffix not in _FORMATS:
        raise InputError(
            f"Cannot write {suffix} files. End -o in .csv or .jsonl, or give --format as well."
        )
    return _FORMATS.get(suffix, "csv")


def check_output(output: Path, source: str) -> None:
    if output.is_dir() or not output.parent.is_dir():
        raise InputError(f"Cannot write {output}. Name a file in a folder that exists.")
    origin = Path("/dev/stdin" if source == "-" else source)
    is_input = output.is_file() and origin.exists() and output.samefile(origin)
    among_essays = output.resolve().is_relative_to(origin.resolve()) and output.exists()
    if is_input or (among_essays and format_suffix(output) in ESSAY_SUFFIXES):
        raise InputError(f"{output} is the input and would be overwritten. Name another file.")


@contextmanager
def open_output(output: Path | None) -> Iterator[TextIO]:
    """A file appears whole when the block ends, or not at all."""
    if output is None:
        yield sys.stdout
        sys.stdout.flush()
        return
    opener = gzip.open if output.suffix.lower() == ".gz" else open
    is_device = output.exists() and not output.is_file()  # Such as /dev/null.
    with (
        nullcontext(output) if is_device else atomic_path(output.resolve()) as path,
        opener(path, "wt", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        yield file


def as_text_cell(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula."""
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text


def csv_rows(file: TextIO) -> Callable[[Sequence[str]], None]:
    plain = csv.writer(file, lineterminator="\n")
    # With this line end, the csv module would leave a carriage return unquoted.
    quoted = csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_ALL)

    def write(row: Sequence[str]) -> None:
        (quoted if any("\r" in cell for cell in row) else plain).writerow(row)

    return write


def make_writer(file: TextIO, name: str) -> Writer:
    return {"csv": _csv, "jsonl": _json_lines, "table": _table}[name](file)


def _numbers(result: Result) -> list[float | None]:
    return [result.score, result.raw, *(result.interval or (None, None))]


def _csv(file: TextIO) -> Writer:
    write_row = csv_rows(file)
    started = False

    def write(scored: Scored) -> None:
        nonlocal started
        if not started:
            write_row(COLUMNS)
            started = True
        for essay, result in scored:
            numbers = ("" if n is None else format_number(n) for n in _numbers(result))
            write_row(
                [as_text_cell(essay.id), as_text_cell(result.prompt or ""), *numbers,
                 ";".join(result.flags), str(result.needs_review).lower(),
                 as_text_cell(result.error or "")]
            )  # fmt: skip

    return write


def _json_lines(file: TextIO) -> Writer:
    def write(scored: Scored) -> None:
        for essay, result in scored:
            low, high = _numbers(result)[2:]
            row = {"id": essay.id, **result.to_dict(), "low": low, "high": high}
            file.write(json.dumps(row, ensure_ascii=False) + "\n")

    return write


def _table(file: TextIO) -> Writer:
    widths: list[int] = []

    def write(scored: Scored) -> None:
        rows = [_table_row(essay.id, result) for essay, result in scored]
        if not widths:  # The first essays set the widths, so that rows can be shown as they come.
            rows.insert(0, ["id", "prompt", "score", "raw", "80% interval", "review", "flags"])
            widths.extend(column_widths(rows))
        file.writelines(aligned(row, widths) + "\n" for row in rows)

    return write


def _table_row(essay_id: str, result: Result) -> list[str]:
    numbers = ["-"] * 3
    if result.score is not None and result.interval:
        low, high = result.interval
        numbers = [format_number(result.score), f"{result.raw:.2f}", f"{low:.1f} to {high:.1f}"]
    remarks = ", ".join(result.flags) + (f": {result.error}" if result.error else "")
    return [
        essay_id,
        result.prompt or "-",
        *numbers,
        "yes" if result.needs_review else "no",
        remarks,
    ]
