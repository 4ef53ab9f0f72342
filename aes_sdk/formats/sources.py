"""Reads bytes, a path or standard input as a table or a folder of files, whatever the format."""

import io
import os
import re
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO

from aes_sdk.core.errors import InputError
from aes_sdk.core.flags import MAX_CHARACTERS
from aes_sdk.core.system.standard_streams import is_closed
from aes_sdk.core.text.markup import as_document
from aes_sdk.formats import limits
from aes_sdk.formats.archives import check_unpacked, entry_name, is_bomb, open_zip, read_entry
from aes_sdk.formats.documents import (
    PLAIN_SUFFIXES,
    SAVE_AS,
    EssayFile,
    format_suffix,
    is_handed_in,
    mark_name,
    read_document,
    read_essay_file,
    refusal,
)
from aes_sdk.formats.records import (
    FILES,
    GENERATOR,
    FileEntry,
    Folder,
    Record,
    Table,
    Warn,
    locating,
)
from aes_sdk.formats.streams import buffered, text_lines, text_up_to
from aes_sdk.formats.tables.columns import Columns, Role
from aes_sdk.formats.tables.delimited import is_empty_row, is_header, read_delimited
from aes_sdk.formats.tables.json_tables import read_json
from aes_sdk.formats.tables.parquet import read_parquet
from aes_sdk.formats.tables.spreadsheets import is_workbook, read_workbook

_JSON, _TABS = (".jsonl", ".ndjson", ".json"), (".tsv", ".tab")
_WORKBOOKS, _PARQUET = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), (".parquet", ".pq")
_OTHER_TABLES = (".numbers", ".gsheet")
_TABLES = (".csv", *_TABS, *_JSON, *_WORKBOOKS, *_PARQUET, *_OTHER_TABLES)
_SYSTEM_FILES = ("~$", "__MACOSX", "Thumbs.db", "desktop.ini", "Icon\r")
_USUAL = Columns()


def holds_many(name: str) -> bool:
    """Whether a file of this name is a table or a zip, and not one essay."""
    return format_suffix(name) in (*_TABLES, ".zip")


def read_source(
    content: bytes | IO[bytes], name: str, warn: Warn, columns: Columns = _USUAL
) -> Table | Folder:
    """A zip's files, a table, or one essay as a table of one record.

    `name` tells the format and stands in messages. A stream must be seekable and stay open while
    the result is read, which may close it.
    """
    stream = buffered(content)
    if format_suffix(name) != ".zip":
        return _file(stream, name, columns, warn)
    entries = zip_entries(stream, name)
    if len(entries) > 1 or not entries or format_suffix(entries[0].name) != ".csv":
        return Folder(name, entries)
    name = f"{name}/{entries[0].name}"  # Google Forms hands over its CSV in a zip.
    with locating(name):
        content = entries[0].read()
    return _file(buffered(content), name, columns, warn)


def read_table(
    content: bytes | IO[bytes], name: str, warn: Warn, columns: Columns = _USUAL
) -> Table:
    """Like `read_source`, but a zip of files is refused."""
    return _as_table(read_source(content, name, warn, columns))


@contextmanager
def open_source(
    source: str | Path, warn: Warn, columns: Columns = _USUAL, ignore: Path | None = None
) -> Iterator[Table | Folder]:
    """`read_source` for a file, a folder or "-". In a folder, the file `ignore` is no essay."""
    path = Path(source)
    if source == "-":
        lines = text_lines(_standard_input(), "standard input", warn)
        yield _sniffed(lines, "standard input", "stdin", columns.text, warn)
    elif path.is_dir():
        yield _folder(path, ignore)
    else:
        with _open(path) as stream:
            size = os.fstat(stream.fileno()).st_size
            found = read_source(stream, str(source), warn, columns)

            def progress() -> float:
                return 1 if stream.closed else stream.tell() / size

            if isinstance(found, Table) and size and format_suffix(path.name) != ".zip":
                found = replace(found, progress=found.progress or progress)
            yield replace(found, paths=(path,))


@contextmanager
def open_table(source: str | Path, warn: Warn, columns: Columns = _USUAL) -> Iterator[Table]:
    """Like `open_source`, but a folder or a zip of files is refused."""
    with open_source(source, warn, columns) as found:
        yield _as_table(found)


@contextmanager
def open_folder(path: Path, ignore: Path | None = None) -> Iterator[Folder]:
    """The files of a folder, or of a zip of any name."""
    if path.is_dir():
        yield _folder(path, ignore)
    else:
        with _open(path) as stream:
            yield Folder(str(path), zip_entries(stream, str(path)), (path,))


@contextmanager
def open_lines(path: Path, warn: Warn) -> Iterator[Iterator[str]]:
    """The lines of a text file, which may be gzipped."""
    with _open(path) as stream:
        yield text_lines(stream, str(path), warn)


def read_text(path: Path, warn: Warn, most: int = MAX_CHARACTERS) -> str:
    """A document's text, or that of any other text file. Some formats stop past `most`."""
    with _open(path) as stream:
        if refusal(path.name) or not path.is_file():
            return "".join(text_lines(stream, str(path), warn))
    with locating(str(path)):
        return read_document(read_file(path), path.name, warn, most).document


def _standard_input() -> io.BufferedReader:
    if is_closed(sys.stdin) or not hasattr(sys.stdin, "buffer"):
        raise InputError("Standard input is closed. Pipe the essays in, or name their file.")
    return buffered(sys.stdin.buffer)


def _open(path: Path) -> io.BufferedReader:
    try:
        return path.open("rb")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


def _as_table(found: Table | Folder) -> Table:
    if isinstance(found, Folder):
        raise InputError(f"{found.name} holds files, and is no table. Give one .csv or .xlsx file.")
    return found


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
    lines = text_lines(stream, name, warn)  # Nothing is read until a line is taken.
    if suffix in _JSON:
        return read_json(lines, name)
    if suffix in _TABLES:
        return read_delimited(lines, name, suffix in _TABS or is_text, columns.text, warn)
    if suffix in PLAIN_SUFFIXES:
        return _sniffed(lines, name, file_name, columns.text, warn)
    if not is_handed_in(name):
        raise InputError(
            f"{name}: {suffix} files cannot be read. {SAVE_AS} Save a table as .xlsx or .csv."
        )
    file = read_essay_file(FileEntry(file_name, partial(read_limited, stream)), warn)
    return _one_essay(name, file_name, file)


def _one_essay(name: str, essay_id: str, file: EssayFile) -> Table:
    cells = {"id": essay_id, "text": file.document if file.error else mark_name(file.document)}
    return Table(name, list(cells), iter([Record(name, cells, file.error)]), platform=FILES)


def _sniffed(lines: Iterator[str], name: str, essay_id: str, text: Role, warn: Warn) -> Table:
    """For input without a telling suffix, the first line decides between a table and an essay."""
    start = [next(lines, "")]
    while start[-1] and is_empty_row(start[-1]):
        start.append(next(lines, ""))
    first, lines = start[-1].strip("\r\n"), chain(start, lines)
    if re.match(r'\s*(\[\s*)?\{\s*"', first) or first.strip() in ("[", "{", "[{"):
        return read_json(lines, name)
    if is_header(first, surely=essay_id.lower().endswith(".txt")):
        return read_delimited(lines, name, False, text, warn)
    return _one_essay(name, essay_id, EssayFile(as_document(text_up_to(lines, MAX_CHARACTERS))))


def read_file(path: Path) -> bytes:
    """An essay file's bytes. An error's message is worded to follow the file's name."""
    try:
        if not path.is_file():
            raise InputError("It is not a file, or a link to one that is gone. Check it.")
        limits.check_size(path.stat().st_size, limits.ESSAY_FILE)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"It cannot be read: {error.strerror}. Check the file.") from error


def read_limited(stream: IO[bytes]) -> bytes:
    """Like `read_file`, for a stream."""
    content = stream.read(limits.ESSAY_FILE + 1)
    limits.check_size(len(content), limits.ESSAY_FILE)
    return content


def _folder(folder: Path, ignore: Path | None = None) -> Folder:
    """`ignore` is the output file. It is left out, unless it could be a student's essay."""
    if ignore and ignore.is_file() and not refusal(ignore.name) and not _is_our_page(ignore):
        ignore = None
    files = sorted(_walk(folder, ignore.resolve() if ignore else None, ()))
    names = (unicodedata.normalize("NFC", path.relative_to(folder).as_posix()) for path in files)
    entries = [FileEntry(n, partial(read_file, path)) for n, path in zip(names, files, strict=True)]
    return Folder(str(folder), entries, tuple(files))


def _is_our_page(path: Path) -> bool:
    with path.open("rb") as file:
        return GENERATOR.encode() in file.read(200)


def _walk(folder: Path, ignore: Path | None, parents: tuple[Path, ...]) -> Iterator[Path]:
    if len(parents) > limits.FOLDER_DEPTH:
        raise InputError(
            f"{folder} is nested over {limits.FOLDER_DEPTH} folders deep, the limit. Move it up."
        )
    parents += (folder.resolve(),)
    for path in folder.iterdir():
        if is_system(path.name) or Path(os.path.realpath(path)) in (ignore, *parents):
            continue
        if path.is_dir():
            yield from _walk(path, ignore, parents)
        elif not (path.suffix == ".html" and path.is_file() and _is_our_page(path)):
            yield path


def zip_entries(stream: IO[bytes], name: str) -> list[FileEntry]:
    """The zip's files, without system files. They can be read while `stream` is open."""
    archive = open_zip(stream, name)
    named = [(entry_name(info), info) for info in archive.infolist()]
    entries, to_unpack = [], []
    for label, info in sorted(named, key=lambda pair: pair[0].split("/")):  # As paths sort.
        if not label.rpartition("/")[2] or any(map(is_system, label.split("/"))):
            continue
        entries.append(FileEntry(label, partial(read_entry, archive, info, limits.ESSAY_FILE)))
        # One student's huge file gets an error in its row. It is not unpacked, so does not count.
        is_huge = info.file_size > limits.ESSAY_FILE or is_bomb(info.file_size, info.compress_size)
        if not (is_huge or refusal(label)):
            to_unpack.append(info)
    check_unpacked(to_unpack, limits.ZIP_UNPACKED, name)
    return entries


def is_system(part: str) -> bool:
    """Whether a file or folder of this name is hidden, or an operating system's own."""
    return part.startswith(_SYSTEM_FILES) or (part.startswith(".") and part not in (".", ".."))
