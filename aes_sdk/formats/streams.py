"""Bytes to lines of text: gzip and encodings."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from typing import IO, Any

from aes_sdk.core.errors import InputError
from aes_sdk.formats.limits import LINE_OR_CELL, MB, in_words
from aes_sdk.formats.records import Warn

OLD_OFFICE = b"\xd0\xcf\x11\xe0"  # Also how a locked .docx or .xlsx begins.
_NOT_TEXT = (b"PK\x03\x04", b"%PDF", b"{\\rtf", OLD_OFFICE, b"PAR1", b"\x89PNG")
# Other code pages are not tried: English with a few accents cannot tell them apart.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_SAMPLE = 16 * MB  # A table's first accent may be in its last row.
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

    found = chardet.detect(content, include_encodings=_ENCODINGS, max_bytes=_SAMPLE)
    return codecs.lookup(found["encoding"] or "utf-8").name.replace("ascii", "utf-8")


def text_lines(stream: io.BufferedReader, name: str, warn: Warn) -> Iterator[str]:
    """Yield lines with their line ends. Warn once if the text is not valid Unicode."""
    try:
        source: Any = gzip.GzipFile(fileobj=stream) if stream.peek(2)[:2] == b"\x1f\x8b" else stream
        if stream.seekable():  # Seek back, because the stream's position measures progress.
            position, start = source.tell(), source.read(_SAMPLE)
            source.seek(position)
        else:
            source = io.BufferedReader(source, _SAMPLE)
            start = source.peek()
        if start.startswith(_NOT_TEXT):
            raise InputError(f"{name} is not a text file. {_SUPPORTED}")
        with io.TextIOWrapper(source, encoding_of(start), "replace", newline="") as text:
            del start
            yield from _checked_lines(text, name, warn)
    except (EOFError, zlib.error, gzip.BadGzipFile, UnicodeError) as error:
        raise InputError(f"{name} is damaged or cut off ({error}). Copy it again.") from error


def _checked_lines(text: io.TextIOWrapper, name: str, warn: Warn) -> Iterator[str]:
    warned = False
    for number, line in enumerate(iter(lambda: text.readline(LINE_OR_CELL + 1), ""), 1):
        if len(line) > LINE_OR_CELL:
            raise InputError(
                f"{name} has a line of over {in_words(LINE_OR_CELL)}, the limit. Write each essay "
                "on a line or in a separate file."
            )
        if "\0" in line and (number == 1 or line.count("\0") > len(line) / 4):
            raise InputError(f"{name} holds binary data, not UTF-8 text. {_SUPPORTED}")
        if not warned and (warned := text.encoding == "cp1252" and not line.isascii()):
            warn(f"{name} is not UTF-8 and was read as Windows-1252. Check its accents and quotes.")
        if not warned and (warned := "\ufffd" in line):
            warn(f"{name} has unreadable characters, first in line {number}. Save it as UTF-8.")
        yield line


def text_up_to(lines: Iterator[str], most: int) -> str:
    """Join lines until they exceed `most` characters, so the caller can see that it is too long."""
    kept, length = [], 0
    while length <= most and (line := next(lines, "")):
        kept.append(line)
        length += len(line)
    return "".join(kept)


def decode(content: bytes, name: str, warn: Warn, most: int) -> str:
    """A text file's text, cut off as by `text_up_to`."""
    return text_up_to(text_lines(buffered(content), name, warn), most)
