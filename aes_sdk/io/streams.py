"""Bytes to lines of text: gzip and encodings."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator

from aes_sdk.errors import InputError
from aes_sdk.io.limits import LINE_OR_CELL, in_words
from aes_sdk.io.records import Warn

OLD_OFFICE = b"\xd0\xcf\x11\xe0"  # Also how a locked .docx or .xlsx begins.
_NOT_TEXT = (b"PK\x03\x04", b"%PDF", b"{\\rtf", OLD_OFFICE, b"PAR1", b"\x89PNG")
_UNDECODED = re.compile("[\udc80-\udcff]+")
_SUPPORTED = (
    "Give it the ending of its real format, such as .xlsx, .docx or .zip, or save it as UTF-8."
)


def text_lines(stream: io.BufferedReader, name: str, warn: Warn) -> Iterator[str]:
    """Yield lines with their ends: UTF-8, UTF-16 with a BOM, or, with a warning, Windows-1252."""
    try:
        source = gzip.GzipFile(fileobj=stream) if stream.peek(2)[:2] == b"\x1f\x8b" else stream
        start = source.peek(8)
        if start.startswith(_NOT_TEXT):
            raise InputError(f"{name} is not a text file. {_SUPPORTED}")
        wide = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        encoding, errors = ("utf-16", "strict") if wide else ("utf-8-sig", "surrogateescape")
        warned = False
        text = io.TextIOWrapper(source, encoding, errors, newline="")
        for number, line in enumerate(iter(lambda: text.readline(LINE_OR_CELL + 1), "")):
            if len(line) > LINE_OR_CELL:
                raise InputError(
                    f"{name} has a line of over {in_words(LINE_OR_CELL)}, the limit. Write each "
                    "essay on a line or in a file of its own."
                )
            if "\0" in line and (number == 0 or line.count("\0") > len(line) / 4):
                raise InputError(f"{name} holds binary data, not UTF-8 text. {_SUPPORTED}")
            if not line.isascii() and _UNDECODED.search(line):
                if not warned:
                    warn(f"{name} is not UTF-8 and was read as Windows-1252.")
                    warned = True
                line = _UNDECODED.sub(_as_windows_1252, line)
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


def _as_windows_1252(match: re.Match[str]) -> str:
    return match[0].encode(errors="surrogateescape").decode("cp1252", "replace")
