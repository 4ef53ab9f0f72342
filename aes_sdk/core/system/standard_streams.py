"""Standard streams that are closed, full, or no longer read."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, TextIO

STANDARD_OUTPUT = "standard output"


class _Messages(io.FileIO):
    """A message that nobody can read must not stop the work."""

    def write(self, data: Any) -> int:
        """Write, or seem to."""
        try:
            return super().write(data)
        except OSError:
            return len(data)


class _Results(io.FileIO):
    """Fails once, by name. What is still in the buffer would fail again as Python exits."""

    failed = False

    def write(self, data: Any) -> int:
        """Write, or raise an OSError whose filename is STANDARD_OUTPUT."""
        try:
            return len(data) if self.failed else super().write(data)
        except OSError as error:
            self.failed, error.filename = True, STANDARD_OUTPUT
            raise


class Nowhere(io.TextIOBase):
    """Stands in for a closed stream, which libraries do not expect."""

    encoding = "utf-8"

    def write(self, text: str) -> int:
        """Drop the text."""
        return len(text + "")  # Bytes must fail, which is how click tells a text stream.

    def fileno(self) -> int:
        """A descriptor that takes anything, for libraries that write below Python."""
        return os.open(os.devnull, os.O_WRONLY)


def is_closed(stream: TextIO | None) -> bool:
    """Python gives None for a stream that was closed when it started."""
    return stream is None or isinstance(stream, Nowhere) or stream.closed


@contextmanager
def guarded_streams() -> Iterator[None]:
    """In this block, standard output is UTF-8, and is the only stream whose writes can fail."""
    _fill_closed_descriptors()
    before = sys.stdout, sys.stderr
    sys.stdout = _guarded(sys.stdout, sys.__stdout__, _Results)
    sys.stderr = _guarded(sys.stderr, sys.__stderr__, _Messages)
    if isinstance(sys.stdout, io.TextIOWrapper):
        encoding = sys.stdout.encoding if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    try:
        yield
    finally:
        for stream in (sys.stdout, sys.stderr):
            with suppress(OSError, ValueError):
                stream.flush()
        # A closed one keeps its stand-in: Python flushes both again as it exits.
        sys.stdout = sys.stdout if is_closed(before[0]) else before[0]
        sys.stderr = sys.stderr if is_closed(before[1]) else before[1]


def _fill_closed_descriptors() -> None:
    """Or the next file opened would get that number, and with it a native library's messages."""
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)


def _guarded(stream: Any, original: Any, kind: type[io.FileIO]) -> Any:
    if is_closed(stream):
        return Nowhere()
    if stream is not original or stream.isatty():  # A host's own, or a console.
        return stream
    with suppress(OSError):
        stream.flush()
    return io.TextIOWrapper(
        io.BufferedWriter(kind(stream.fileno(), "w", closefd=False)),
        stream.encoding,
        stream.errors,
        line_buffering=stream.line_buffering or stream.write_through,
    )
