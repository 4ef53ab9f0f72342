"""Opens zips within the limits. Entries are read in memory, and never written to disk."""

import io
import unicodedata
import zipfile
import zlib
from collections.abc import Iterable
from typing import IO, Any

from aes_sdk.core.errors import InputError
from aes_sdk.formats import limits

# What zipfile raises on a damaged zip.
DAMAGED = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    ValueError,
    RuntimeError,
    OverflowError,
)
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_SPLIT = "Split it, or unpack it and name the folder."


class _ShortReads(io.BufferedIOBase):
    """zipfile reads the list of entries in one piece, so a limit on reads is one on that list."""

    def __init__(self, stream: IO[bytes], name: str) -> None:
        self._stream, self._name = stream, name
        self.guarding = True

    def read(self, size: int | None = -1) -> bytes:
        if self.guarding and size is not None and size > limits.ZIP_INDEX:
            raise _too_many(self._name)
        return self._stream.read(-1 if size is None else size)

    def seek(self, offset: int, whence: int = 0) -> int:
        return self._stream.seek(offset, whence)

    def tell(self) -> int:
        return self._stream.tell()

    def seekable(self) -> bool:
        return True


def _too_many(name: str) -> InputError:
    return InputError(f"{name} has over {limits.ZIP_ENTRIES:,} entries, the limit. {_SPLIT}")


def open_zip(stream: IO[bytes], name: str) -> zipfile.ZipFile:
    """Refuse a zip that is damaged or has too many entries."""
    guarded: Any = _ShortReads(stream, name)
    try:
        archive = zipfile.ZipFile(guarded)
    except InputError:
        raise
    except DAMAGED as error:
        raise InputError(f"{name} is damaged or cut off ({error}). Get it again.") from error
    guarded.guarding = False
    if len(archive.infolist()) > limits.ZIP_ENTRIES:
        raise _too_many(name)
    return archive


def check_unpacked(entries: Iterable[zipfile.ZipInfo], most: int, name: str) -> None:
    """zipfile never reads past the size that an entry declares, so that size can be trusted."""
    sizes = [(entry.file_size, entry.compress_size) for entry in entries]
    unpacked, packed = (sum(size[side] for size in sizes) for side in (0, 1))
    if unpacked > most:
        raise InputError(f"{name} unpacks to over {limits.in_words(most)}, the limit. Split it.")
    if explodes(unpacked, packed):
        raise _exploding(name)


def explodes(unpacked: int, packed: int) -> bool:
    """Whether it shrank more than any essay does."""
    return unpacked > max(limits.ZIP_RATIO_FROM, limits.ZIP_RATIO * packed)


def _exploding(name: str) -> InputError:
    return InputError(
        f"{name} unpacks to over {limits.ZIP_RATIO} times its size, the limit. Essays do not "
        "shrink so far: check where it came from."
    )


def check_entry(entry: zipfile.ZipInfo) -> None:
    """Refuse an entry that cannot be unpacked, or not within a bound."""
    if entry.flag_bits & _ENCRYPTED:
        raise InputError("It is locked with a password. Unpack it, and name the folder.")
    # Python unpacks the other methods without a bound on memory.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError("It is packed in an unusual way. Unpack it, and name the folder.")


def read_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, most: int) -> bytes:
    """The entry's bytes, if they are at most `most`."""
    check_entry(entry)
    if entry.file_size > most:
        raise too_large(most)
    if explodes(entry.file_size, entry.compress_size):
        raise _exploding("It")
    try:
        with archive.open(entry) as content:
            return content.read(entry.file_size + 1)
    except DAMAGED as error:
        raise InputError(f"It is damaged ({error}). Get it again.") from error


def too_large(most: int) -> InputError:
    """The error for an essay file of over `most` bytes."""
    return InputError(
        f"It is too large: the limit is {limits.in_words(most)}. Save the essay without pictures."
    )


def entry_name(entry: zipfile.ZipInfo) -> str:
    """Its path with slashes, in composed letters."""
    name = entry.filename
    if not entry.flag_bits & _UTF8_NAME:  # macOS and many servers write UTF-8 without saying so.
        try:
            name = name.encode("cp437").decode()
        except UnicodeError:
            name = entry.filename
    return unicodedata.normalize("NFC", name.replace("\\", "/"))
