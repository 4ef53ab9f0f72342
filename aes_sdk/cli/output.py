"""The files that commands write, and what they tell of concerns and copies beside them."""

import gzip
import io
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import IO, Any, TextIO

import click

from aes_sdk.cli.terminal import note, printable
from aes_sdk.core.errors import AesError, InputError
from aes_sdk.core.system.files import atomic_path, staging_folder
from aes_sdk.core.system.standard_streams import is_closed
from aes_sdk.formats.output.findings import ADVICE, Findings, in_words

_MOST_COPIES = 30


class OutputLockedError(AesError):
    """On Windows, a file that Excel has open cannot be replaced."""

    def __init__(self, output: Path, saved_as: Path | None = None) -> None:
        fix = f"The results are in {saved_as} instead." if saved_as else "Close it, and try again."
        super().__init__(
            f"{output} is open in another program, such as Excel, or may not be changed. {fix}"
        )
        self.saved_as = saved_as


def check_output(output: Path | None, *inputs: Path | str | None) -> None:
    """Refuse a file that cannot be written, or that is one of the inputs, before any work."""
    if output and (output.is_dir() or not output.parent.is_dir()):
        raise InputError(f"Cannot write {output}. Name a file in a folder that exists.")
    if not (output and output.is_file()):
        return
    for given in filter(None, inputs):
        origin = Path("/dev/stdin" if given == "-" else given)
        if origin.exists() and output.samefile(origin):
            raise InputError(f"{output} is the input and would be overwritten. Name another file.")
    if os.access(output, os.W_OK):  # A locked file looks writable, but cannot be opened to write.
        try:
            output.open("rb+").close()
        except PermissionError as error:
            raise OutputLockedError(output) from error


def is_device(output: Path) -> bool:
    """Whether it exists and is no regular file, such as /dev/null or a pipe."""
    return output.exists() and not output.is_file()


@contextmanager
def open_binary(output: Path) -> Iterator[IO[bytes]]:
    """Write a file atomically. If the target is locked, save under a free name and raise."""
    if is_device(output):
        with output.open("wb") as file:
            yield file
        return
    target = output.resolve()
    with staging_folder(target) as folder:
        draft = folder / output.name
        try:
            with atomic_path(draft) as part, part.open("wb") as file:
                yield file
            with suppress(FileNotFoundError):
                shutil.copymode(target, draft)
            draft.replace(target)
        except PermissionError as error:
            if not target.exists():
                raise
            saved_as = draft.rename(_free_name(target)) if draft.exists() else None
            raise OutputLockedError(output, saved_as) from error


def _free_name(path: Path) -> Path:
    """An unused name beside the path, such as "scores (2).csv"."""
    ending = "".join(path.suffixes[-2:]) if path.suffix.lower() == ".gz" else path.suffix
    stem = path.name.removesuffix(ending)
    names = (path.with_name(f"{stem} ({number}){ending}") for number in count(2))
    return next(name for name in names if not name.exists())


@contextmanager
def open_output(output: Path | None) -> Iterator[TextIO]:
    """A UTF-8 file, compressed if it ends in .gz, or with None standard output."""
    if output is None:
        if is_closed(sys.stdout):
            raise InputError("Standard output is closed. Name a file with -o.")
        yield sys.stdout
        sys.stdout.flush()
        return
    with ExitStack() as stack:
        file: Any = stack.enter_context(open_binary(output))
        if output.suffix.lower() == ".gz":  # Without a name or time, so that reruns are equal.
            file = stack.enter_context(gzip.GzipFile("", "wb", fileobj=file, mtime=0))
        yield stack.enter_context(io.TextIOWrapper(file, "utf-8", "backslashreplace", newline=""))


def tell_concerns(findings: Findings) -> None:
    """Print every concern with its passages on standard error, whatever the output is."""
    if not findings.concerns:
        return
    _alert(f"! READ FIRST: {len(findings.concerns):,} essay(s) with a concern")
    for student, file, passages in findings.concerns:
        note("!")
        _alert(f"! {student}, {file}" if file else f"! {student}")
        for passage in passages:
            note(f"!   {in_words(passage)}")
    note("!")
    note(f"! {ADVICE}")
    note("")


def remind_of_concerns(findings: Findings) -> None:
    """Point to the concerns again, since a long table or summary pushes them off the screen."""
    if findings.concerns:
        _alert(f"! {len(findings.concerns):,} essay(s) with a concern are listed above. Read them.")


def tell_copies(findings: Findings) -> None:
    """List the copies. Two students who match only each other share one line."""
    lines: dict[frozenset[str], str] = {}
    for key, others in findings.copies.items():
        line = f"Copy: {findings.students([key])} has much the same essay as "
        lines.setdefault(frozenset((key, *others)), f"{line}{findings.students(others)}.")
    for line in list(lines.values())[:_MOST_COPIES]:
        note(line)
    if (more := len(lines) - _MOST_COPIES) > 0:
        note(f"Copy: and {more:,} more. A report, workbook or CSV lists them all.")


def _alert(line: str) -> None:
    click.secho(printable(line), fg="red", bold=True, err=True)
