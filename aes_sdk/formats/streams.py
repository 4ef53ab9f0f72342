"""Bytes to lines of text: gzip and encodings."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from typing import IO, Any

from aes_sdk.core.errors import InputError
from aes_sdk.formats.limits import LINE_OR_CELL, in_words
from aes_sdk.formats.records import Warn

OLD_OFFICE = b"\xd0\xcf\x11\xe0"  # Also how a locked .docx or .xlsx begins.
_NOT_TEXT = (b"PK\x03\x04", b"%PDF", b"{\\rtf", OLD_OFFICE, b"PAR1", b"\x89PNG")
# English with a few accents is too little to tell other code pages apart by.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_SUPPORTED = (
    "Give it the ending of its real format, such as .xlsx, .docx or .zip, or save it as UTF-8."
)


def buffered(content: bytes | IO[bytes]) -> io.BufferedReader:
    """A stream that can be peeked at."""
    stream: Any = io.BytesIO(content) if isinstance(content, bytes) else content
    return stream if isinstance(stream, io.BufferedReader) else io.BufferedReader(stream)


def encoding_of(content: bytes) -> str:
    """The name of the codec that reads these bytes."""
    import chardet

    found = chardet.detect(content, include_encodings=_ENCODINGS, max_bytes=len(content) + 1)
    return codecs.lookup(found["encoding"] or "cp1252").name


def text_lines(stream: io.BufferedReader, name: str, warn: Warn) -> Iterator[str]:
    """Yield lines with their ends, as they arrive. Warn once if they are not Unicode."""
    try:
        source = gzip.GzipFile(fileobj=stream) if stream.peek(2)[:2] == b"\x1f\x8b" else stream
        if source.peek(8).startswith(_NOT_TEXT):
            raise InputError(f"{name} is not a text file. {_SUPPORTED}")
        for number, line in enumerate(_decoded(source, name, warn)):
            if "\0" in line and (number == 0 or line.count("\0") > len(line) / 4):
                raise InputError(f"{name} holds binary data, not UTF-8 text. {_SUPPORTED}")
            yield line
    except (EOFError, zlib.error, gzip.BadGzipFile, UnicodeError) as error:
        raise InputError(f"{name} is damaged or cut off ({error}). Copy it again.") from error


def text_up_to(lines: Iterator[str], most: int) -> str:
    """Stops after the line that passes `most` characters, so the text shows that it is too long."""
    kept, length = [], 0
    for line in lines:
        kept.append(line)
        if (length := length + len(line)) > most:
            break
    return "".join(kept)


def _decoded(source: io.BufferedReader | gzip.GzipFile, name: str, warn: Warn) -> Iterator[str]:
    """Line by line: a table's first accent may be in its last row, and rows have many origins."""
    whole = encoding_of(source.peek(1))
    is_wide, warned = whole.startswith(("utf-16", "utf-32")), False  # No byte ends their lines.
    with io.TextIOWrapper(source, whole if is_wide else "latin-1", newline="") as text:
        while line := text.readline(LINE_OR_CELL + 1):
            if len(line) > LINE_OR_CELL:
                raise InputError(
                    f"{name} has a line of over {in_words(LINE_OR_CELL)}, the limit. Write each "
                    "essay on a line or in a file of its own."
                )
            if not (is_wide or line.isascii()):
                content = line.encode("latin-1")
                line = content.decode(encoding := encoding_of(content), "replace")
                if encoding == "cp1252" and not warned:
                    warn(f"{name} is not UTF-8 and was read as Windows-1252.")
                    warned = True
            yield line
