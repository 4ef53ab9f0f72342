"""The files of a folder or a zip, listed alike."""

import os
import unicodedata
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import IO

from aes_sdk.core.errors import InputError
from aes_sdk.formats import limits
from aes_sdk.formats.archives import check_unpacked, entry_name, is_bomb, open_zip, read_entry
from aes_sdk.formats.documents import refusal
from aes_sdk.formats.records import Entry, Folder

GENERATOR = '<meta name="generator" content="aes-sdk">'  # So that a report is not read as an essay.
_SYSTEM_FILES = ("~$", "__MACOSX", "Thumbs.db", "desktop.ini", "Icon\r")


def _is_system(part: str) -> bool:
    return part.startswith(_SYSTEM_FILES) or (part.startswith(".") and part not in (".", ".."))


def read_file(path: Path) -> bytes:
    """An essay file's bytes. The InputError is written to follow the file's name."""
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


def read_folder(folder: Path, ignore: Path | None = None) -> Folder:
    """`ignore` is where the scores go. It is left out, unless it could be someone's essay."""
    if ignore and ignore.is_file() and not refusal(ignore.name) and not _is_our_page(ignore):
        ignore = None
    files = sorted(_walk(folder, ignore.resolve() if ignore else None, ()))
    names = (unicodedata.normalize("NFC", path.relative_to(folder).as_posix()) for path in files)
    entries = [Entry(n, partial(read_file, path)) for n, path in zip(names, files, strict=True)]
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
        if _is_system(path.name) or Path(os.path.realpath(path)) in (ignore, *parents):
            continue
        if path.is_dir():
            yield from _walk(path, ignore, parents)
        elif not (path.suffix == ".html" and path.is_file() and _is_our_page(path)):
            yield path


def zip_entries(stream: IO[bytes], name: str) -> list[Entry]:
    """The zip's files, without those that systems add. They are read while `stream` is open."""
    archive = open_zip(stream, name)
    named = [(entry_name(info), info) for info in archive.infolist()]
    entries, to_unpack = [], []
    for label, info in sorted(named, key=lambda pair: pair[0].split("/")):  # As paths sort.
        if not label.rpartition("/")[2] or any(map(_is_system, label.split("/"))):
            continue
        entries.append(Entry(label, partial(read_entry, archive, info, limits.ESSAY_FILE)))
        # One student's huge file gets an error in its row. It is not unpacked, so does not count.
        is_huge = info.file_size > limits.ESSAY_FILE or is_bomb(info.file_size, info.compress_size)
        if not (is_huge or refusal(label)):
            to_unpack.append(info)
    check_unpacked(to_unpack, limits.ZIP_UNPACKED, name)
    return entries
