"""Opens a path, a folder or standard input as a table, whatever its format."""

import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import cast

from aes_sdk.core.errors import InputError
from aes_sdk.core.flags import MAX_CHARACTERS
from aes_sdk.core.system.standard_streams import is_closed
from aes_sdk.core.text.markup import as_document
from aes_sdk.formats.documents import (
    PLAIN_SUFFIXES,
    SAVE_AS,
    format_suffix,
    is_handed_in,
    read_document,
    refusal,
)
from aes_sdk.formats.entries import (
    Entry,
    Item,
    folder_entries,
    folder_files,
    read_file,
    zip_entries,
)
from aes_sdk.formats.records import FILES, Record, Table, Warn
from aes_sdk.formats.streams import text_lines, text_up_to
from aes_sdk.formats.tables.columns import TEXT, Columns, Role
from aes_sdk.formats.tables.delimited import (
    SEPARATOR_LINE,
    is_empty_row,
    read_delimited,
    split_header,
)
from aes_sdk.formats.tables.json_tables import read_json
from aes_sdk.formats.tables.parquet import read_parquet
from aes_sdk.formats.tables.spreadsheets import is_workbook, read_workbook
from aes_sdk.lms.submissions import item_record, mark_name, read_entries

_JSON, _TABS = (".jsonl", ".ndjson", ".json"), (".tsv", ".tab")
_WORKBOOKS, _PARQUET = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), (".parquet", ".pq")
_OTHER_TABLES = (".numbers", ".gsheet")
_TABLES = (".csv", *_TABS, *_JSON, *_WORKBOOKS, *_PARQUET, *_OTHER_TABLES)
_COLUMN_NAME = re.compile(r"(\w[\w -]{0,40})?")
_USUAL = Columns()


def holds_many(name: str) -> bool:
    """Whether a file of this name is a table or a zip, and not one essay."""
    return format_suffix(name) in (*_TABLES, ".zip")


@contextmanager
def open_table(
    source: str, warn: Warn, columns: Columns = _USUAL, ignore: Path | None = None
) -> Iterator[Table]:
    """`source` is a file, a folder or "-". In a folder, the file `ignore` is no essay."""
    path = Path(source)
    with ExitStack() as stack:
        if source == "-":
            lines = text_lines(_standard_input(), "standard input", warn)
            yield _sniffed(lines, "standard input", "stdin", columns.text, warn)
        elif path.is_dir() or format_suffix(source) == ".zip":
            entries, origins = stack.enter_context(open_entries(path, ignore))
            yield replace(_packed(entries, path, columns, warn), origins=origins)
        else:
            stream = stack.enter_context(_open(path))
            size = os.fstat(stream.fileno()).st_size
            table = _file(stream, source, columns, warn)
            if size and not table.progress:
                table = replace(
                    table, progress=lambda: 1 if stream.closed else stream.tell() / size
                )
            yield replace(table, origins=(path,))


@contextmanager
def open_entries(
    path: Path, ignore: Path | None = None
) -> Iterator[tuple[list[Entry], tuple[Path, ...]]]:
    """The entries of a folder or zip, and the files on disk that they come from."""
    if path.is_dir():
        files = folder_files(path, ignore)
        yield folder_entries(path, files), tuple(files)
    else:
        with _open(path) as stream:
            yield zip_entries(stream, str(path)), (path,)


@contextmanager
def open_lines(path: Path, warn: Warn) -> Iterator[Iterator[str]]:
    """The lines of a text file, which may be gzipped."""
    with _open(path) as stream:
        yield text_lines(stream, str(path), warn)


def read_text(path: Path, warn: Warn) -> str:
    """A document's text, or that of any other text file."""
    with _open(path) as stream:
        if refusal(path.name) or not path.is_file():
            return "".join(text_lines(stream, str(path), warn))
    try:
        return read_document(read_file(path), path.name, warn).document
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _standard_input() -> io.BufferedReader:
    if is_closed(sys.stdin) or not hasattr(sys.stdin, "buffer"):
        raise InputError("Standard input is closed. Pipe the essays in, or name their file.")
    stream = cast(io.BufferedReader, sys.stdin.buffer)
    return stream if hasattr(stream, "peek") else io.BufferedReader(stream)


def _open(path: Path) -> io.BufferedReader:
    try:
        return path.open("rb")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


def _packed(entries: list[Entry], path: Path, columns: Columns, warn: Warn) -> Table:
    # Google Forms hands over its CSV in a zip.
    if not path.is_dir() and len(entries) == 1 and format_suffix(entries[0].name) == ".csv":
        name = f"{path}/{entries[0].name}"
        try:
            content = entries[0].read()
        except InputError as error:
            raise InputError(f"{name}: {error}") from error
        return _file(io.BufferedReader(io.BytesIO(content)), name, columns, warn)
    return read_entries(entries, str(path), warn)


def _file(stream: io.BufferedReader, name: str, columns: Columns, warn: Warn) -> Table:
    suffix, file_name = format_suffix(name), Path(name).name
    # Some platforms give tab-separated text the ending .xls, so that Excel opens it.
    is_text = suffix == ".xls" and not is_workbook(stream.peek(4)) and b"\t" in stream.peek()
    if suffix in _WORKBOOKS and not is_text:
        return read_workbook(stream, name, columns.sheet, columns.text, warn)
    if suffix in _PARQUET:
        return read_parquet(stream, name)
    if suffix in _OTHER_TABLES:
        raise InputError(f"{name}: {suffix} files cannot be read. Save it as .xlsx or .csv.")
    if suffix in _JSON:
        return read_json(text_lines(stream, name, warn), name)
    if suffix in _TABLES:
        return read_delimited(
            text_lines(stream, name, warn), name, suffix in _TABS or is_text, columns.text, warn
        )
    if suffix in PLAIN_SUFFIXES:
        return _sniffed(text_lines(stream, name, warn), name, file_name, columns.text, warn)
    if not is_handed_in(name):
        raise InputError(
            f"{name}: {suffix} files cannot be read. {SAVE_AS} Save a table as .xlsx or .csv."
        )
    entry = Entry(file_name, lambda: read_file(Path(name)))
    record = replace(item_record(Item(file_name, "", entry), name, warn), submission=None)
    return Table(name, ["id", "text"], iter([record]), platform=FILES)


def _sniffed(lines: Iterator[str], name: str, essay_id: str, text: Role, warn: Warn) -> Table:
    """With no suffix to go by, the first line tells a table from an essay."""
    start = []
    for line in lines:
        start.append(line)
        if not is_empty_row(line):
            break
    first = start[-1].strip("\r\n") if start else ""
    lines = chain(start, lines)
    if re.match(r'\s*(\[\s*)?\{\s*"', first) or first.strip() in ("[", "{", "[{"):
        return read_json(lines, name)
    surely = essay_id.lower().endswith(".txt")
    if SEPARATOR_LINE.fullmatch(first) or _is_header(split_header(first)[1], surely):
        return read_delimited(lines, name, False, text, warn)
    record = Record(
        name,
        {"id": essay_id, "text": mark_name(as_document(text_up_to(lines, MAX_CHARACTERS)), "")},
    )
    return Table(name, ["id", "text"], iter([record]), platform=FILES)


def _is_header(cells: list[str], surely: bool) -> bool:
    """With `surely`, only if one of the cells is a usual name for the essay column."""
    if len(cells) == 1:
        return cells[0] in TEXT.usual_names
    short = all(len(cell) <= 40 for cell in cells)
    if short and sum(map(bool, cells)) > 1 and any(map(TEXT.matches, cells)):
        return True
    # Prose has a space after its commas, so "Dear Sam, hello" does not pass for column names.
    return not surely and sum(map(bool, cells)) > 1 and all(map(_COLUMN_NAME.fullmatch, cells))
