"""Opens a path, a folder or standard input as a table, whatever its format."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from io import BufferedReader
from itertools import chain
from pathlib import Path
from typing import cast

from aes_sdk.errors import InputError
from aes_sdk.flags import MAX_CHARACTERS
from aes_sdk.reading.columns import TEXT
from aes_sdk.reading.delimited import is_empty_row, read_delimited, split_header
from aes_sdk.reading.json_lines import read_json_lines
from aes_sdk.reading.records import Record, Table, Warn
from aes_sdk.reading.streams import SUPPORTED, text_lines

ESSAY_SUFFIXES = (".txt", ".text", ".md", "")
JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_TAB_SUFFIXES = (".tsv", ".tab")
_SYSTEM_FILES = (".", "~$", "__MACOSX", "Thumbs.db", "desktop.ini")
_COLUMN_NAME = re.compile(r"(\w[\w -]{0,40})?")


def format_suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def open_table(source: str, warn: Warn, ignore: Path | None = None) -> Iterator[Table]:
    """`source` is a file, a folder or "-". In a folder, the file `ignore` is no essay."""
    path = Path(source)
    if source == "-":
        stream = cast(BufferedReader, sys.stdin.buffer)
        stream = stream if hasattr(stream, "peek") else BufferedReader(stream)
        yield _sniffed(text_lines(stream, "standard input", warn), "standard input", "stdin")
    elif path.is_dir():
        yield _folder(path, warn, ignore)
    else:
        with _open(path) as stream:
            size = os.fstat(stream.fileno()).st_size
            table = _file(path, text_lines(stream, source, warn))
            if size:
                table = replace(
                    table, progress=lambda: 1 if stream.closed else stream.tell() / size
                )
            yield table


@contextmanager
def open_lines(path: Path, warn: Warn) -> Iterator[Iterator[str]]:
    with _open(path) as stream:
        yield text_lines(stream, str(path), warn)


def read_text(path: Path, warn: Warn) -> str:
    """A plain text file, whole."""
    with open_lines(path, warn) as lines:
        return "".join(lines)


def _open(path: Path) -> BufferedReader:
    try:
        return path.open("rb")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


def _file(path: Path, lines: Iterator[str]) -> Table:
    suffix = format_suffix(path)
    if suffix in JSON_SUFFIXES:
        return read_json_lines(lines, str(path))
    if suffix == ".csv" or suffix in _TAB_SUFFIXES:
        return read_delimited(lines, str(path), tabs=suffix in _TAB_SUFFIXES)
    if suffix in ESSAY_SUFFIXES:
        return _sniffed(lines, str(path), path.name)
    raise InputError(f"{path}: {suffix} files cannot be read. {SUPPORTED}")


def _sniffed(lines: Iterator[str], name: str, essay_id: str) -> Table:
    """With no suffix to go by, the first line tells a table from an essay."""
    start = []
    for line in lines:
        start.append(line)
        if not is_empty_row(line):
            break
    first = start[-1].strip("\r\n") if start else ""
    lines = chain(start, lines)
    if re.match(r'\s*\{\s*"', first):
        return read_json_lines(lines, name)
    if _is_header(split_header(first)[1], surely=essay_id.lower().endswith((".txt", ".md"))):
        return read_delimited(lines, name, tabs=False)
    record = Record(name, {"id": essay_id, "text": _essay(lines)})
    return Table(name, ["id", "text"], iter([record]))


def _is_header(cells: list[str], surely: bool) -> bool:
    """With `surely`, only if one of the cells is a usual name for the essay column."""
    if len(cells) == 1:
        return cells[0] in TEXT.usual_names
    short = all(len(cell) <= 40 for cell in cells)
    if short and sum(map(bool, cells)) > 1 and any(map(TEXT.matches, cells)):
        return True
    # Prose has a space after its commas, so "Dear Sam, hello" does not pass for column names.
    return not surely and sum(map(bool, cells)) > 1 and all(map(_COLUMN_NAME.fullmatch, cells))


def _essay(lines: Iterator[str]) -> str:
    """Stop reading once the essay is sure to be refused as too long."""
    kept, length = [], 0
    for line in lines:
        kept.append(line)
        length += len(line)
        if length > MAX_CHARACTERS:
            break
    return "".join(kept)


def _folder(folder: Path, warn: Warn, ignore: Path | None) -> Table:
    paths = sorted(_files(folder, ignore.resolve() if ignore else None, frozenset()))
    if not any(format_suffix(path) in ESSAY_SUFFIXES for path in paths):
        raise InputError(
            f"The folder {folder} holds no .txt or .md files. Save each essay as plain text, or "
            "name a CSV, TSV or JSON Lines file."
        )
    done = 0

    def records() -> Iterator[Record]:
        nonlocal done
        for path in paths:
            done += 1
            yield _essay_file(path, path.relative_to(folder).as_posix(), warn)

    return Table(str(folder), ["id", "text"], records(), lambda: done / len(paths))


def _files(folder: Path, ignore: Path | None, parents: frozenset[Path]) -> Iterator[Path]:
    for path in folder.iterdir():
        if path.name.startswith(_SYSTEM_FILES) or path.resolve() in (ignore, *parents):
            continue
        if path.is_dir():
            yield from _files(path, ignore, parents | {folder.resolve()})
        else:
            yield path


def _essay_file(path: Path, essay_id: str, warn: Warn) -> Record:
    try:
        if format_suffix(path) not in ESSAY_SUFFIXES or not path.is_file():
            raise InputError("It is not a .txt or .md file. Save the essay as plain text.")
        with _open(path) as stream:
            text = _essay(text_lines(stream, essay_id, warn))
    except InputError as error:
        return Record(str(path), {"id": essay_id}, str(error))
    return Record(str(path), {"id": essay_id, "text": text})
