"""Opens zips within the limits. Entries are read in memory, and never written to disk."""

import io
import unicodedata
import zlib
from collections.abc import Sequence
from contextlib import suppress
from typing import IO, Any, cast
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from aes_sdk.core.errors import InputError
from aes_sdk.formats import limits

# What zipfile raises on a damaged zip.
_DAMAGED = (BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError, OverflowError)
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800


class _LimitedReads(io.BufferedReader):
    """Limits the size of a zip's index, which zipfile reads in a single call."""

    is_limited = True

    def read(self, size: int | None = -1) -> bytes:
        if self.is_limited and (size or 0) > limits.ZIP_INDEX:
            raise MemoryError
        return super().read(size)


def open_zip(stream: IO[bytes], name: str) -> ZipFile:
    """Open a zip, unless it is damaged or has too many entries. The zip closes the stream."""
    reader = _LimitedReads(cast(Any, stream))
    try:
        archive = ZipFile(reader)
    except MemoryError:
        archive = None
    except _DAMAGED as error:
        raise InputError(f"{name} is damaged or cut off ({error}). Get it again.") from error
    if archive is None or len(archive.infolist()) > limits.ZIP_ENTRIES:
        raise InputError(
            f"{name} has over {limits.ZIP_ENTRIES:,} entries, the limit. Split it, or unpack it "
            "and name the folder."
        )
    reader.is_limited = False
    return archive


def check_unpacked(entries: Sequence[ZipInfo], most: int, name: str) -> None:
    """Refuse entries that unpack to too much. zipfile never reads past their declared sizes."""
    unpacked = sum(entry.file_size for entry in entries)
    if unpacked > most:
        raise InputError(f"{name} unpacks to over {limits.in_words(most)}, the limit. Split it.")
    if is_bomb(unpacked, sum(entry.compress_size for entry in entries)):
        raise InputError(
            f"{name} unpacks to over {limits.ZIP_RATIO} times its size, the limit. Essays do not "
            "shrink so far: check where it came from."
        )


def is_bomb(unpacked: int, packed: int) -> bool:
    """Whether the compression ratio is higher than that of any real essay."""
    return unpacked > max(limits.ZIP_RATIO_FROM, limits.ZIP_RATIO * packed)


def why_not_unpacked(entry: ZipInfo) -> str | None:
    """Why an entry cannot be unpacked in bounded memory, or None if it can."""
    if entry.flag_bits & _ENCRYPTED:
        return "It is locked with a password."
    is_usual = entry.compress_type in (ZIP_STORED, ZIP_DEFLATED)
    return None if is_usual else "It is packed in an unusual way."


def read_entry(archive: ZipFile, entry: ZipInfo, most: int) -> bytes:
    """The entry's bytes. Raise InputError if it has more than `most`."""
    if problem := why_not_unpacked(entry):
        raise InputError(f"{problem} Unpack it, and name the folder.")
    limits.check_size(entry.file_size, most)
    check_unpacked([entry], most, "It")
    try:
        with archive.open(entry) as content:
            return content.read(entry.file_size + 1)
    except _DAMAGED as error:
        raise InputError(f"It is damaged ({error}). Get it again.") from error


def entry_name(entry: ZipInfo) -> str:
    """The entry's path, with forward slashes and in Unicode form NFC."""
    name = entry.filename
    if not entry.flag_bits & _UTF8_NAME:  # macOS and many servers write UTF-8 without saying so.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return unicodedata.normalize("NFC", name.replace("\\", "/"))
