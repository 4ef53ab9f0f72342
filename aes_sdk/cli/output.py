"""Where results go, and in which format."""

import gzip
import io
import sys
import textwrap
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from itertools import chain
from pathlib import Path
from typing import IO, Any, TextIO

from aes_sdk.cli.terminal import aligned, column_widths, printable
from aes_sdk.core.errors import InputError
from aes_sdk.core.system.standard_streams import is_closed
from aes_sdk.formats.documents import format_suffix
from aes_sdk.formats.output.concerns import in_words, passages_of
from aes_sdk.formats.output.layout import Layout
from aes_sdk.formats.output.locks import check_not_open, replacing
from aes_sdk.formats.output.rows import Scored, terminal_cells
from aes_sdk.formats.records import Table

FORMATS = ("table", "csv", "jsonl", "xlsx", "html", "canvas", "moodle", "zip", "canvas-rubric")
_LMS_FORMATS = ("canvas", "moodle")
_BY_SUFFIX = {".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".xlsx": "xlsx"}
_BY_SUFFIX |= {".html": "html", ".htm": "html", ".zip": "zip"}
_COMMENT_WIDTH = 76


def choose_format(output: Path | None, asked: str | None) -> str:
    """The format that was asked for, or else the one that suits the output."""
    suffix = format_suffix(output.name) if output else ""
    if asked == "xlsx" and output is None:
        raise InputError("A workbook is written to a file. Name it with -o.")
    if output and output.suffix.lower() == ".gz" and (asked or _BY_SUFFIX.get(suffix)) == "xlsx":
        raise InputError("A workbook is packed already. End -o in .xlsx, without .gz.")
    if asked in _LMS_FORMATS and _BY_SUFFIX.get(suffix, "csv") not in ("csv", "zip"):
        raise InputError(f"--format {asked} writes CSV. End -o in .csv.")
    if asked == "canvas-rubric" and _BY_SUFFIX.get(suffix, "csv") != "csv":
        raise InputError("--format canvas-rubric writes CSV. End -o in .csv.")
    if asked:
        return asked
    if output is None:
        return "table" if sys.stdout.isatty() else "csv"
    if suffix and suffix not in _BY_SUFFIX:
        raise InputError(
            f"Cannot write {suffix} files. End -o in .csv, .jsonl, .xlsx or .html, or give "
            "--format as well."
        )
    return _BY_SUFFIX.get(suffix, "csv")


def is_feedback_zip(output: Path | None, format_name: str, feedback: bool) -> bool:
    """Whether a file for each student is wanted. What does not go with that is refused."""
    is_named_zip = output is not None and format_suffix(output.name) == ".zip"
    if not (format_name == "zip" or (is_named_zip and format_name in _LMS_FORMATS)):
        if feedback and format_name.startswith("canvas"):
            raise InputError(
                "Canvas's files of grades have no place for comments. Write the grades without "
                "--feedback, and the comments with --feedback and -o feedback.zip."
            )
        return False
    if not feedback:
        raise InputError("A zip holds each student's feedback. Add --feedback, or end -o in .csv.")
    if output is None or output.suffix.lower() == ".gz":
        raise InputError("A zip is written to a file. Name it with -o, ending in .zip.")
    return True


def check_output(output: Path, *inputs: Path | str | None) -> None:
    """Refuse a place that cannot be written, or that is one of the inputs."""
    if output.is_dir() or not output.parent.is_dir():
        raise InputError(f"Cannot write {output}. Name a file in a folder that exists.")
    for given in filter(None, inputs if output.is_file() else ()):
        origin = Path("/dev/stdin" if given == "-" else given)
        if origin.exists() and output.samefile(origin):
            raise InputError(f"{output} is the input and would be overwritten. Name another file.")
    check_not_open(output)


def check_not_read(output: Path | None, table: Table) -> None:
    """A folder's files and a worksheet's zip are known only once the input is open."""
    if output:
        check_output(output, *table.origins)


def is_device(output: Path) -> bool:
    """Such as /dev/null."""
    return output.exists() and not output.is_file()


@contextmanager
def open_binary(output: Path) -> Iterator[IO[bytes]]:
    """A file appears whole when the block ends, or not at all."""
    with (
        nullcontext(output) if is_device(output) else replacing(output) as path,
        path.open("wb") as file,
    ):
        yield file


@contextmanager
def open_output(output: Path | None) -> Iterator[TextIO]:
    """A UTF-8 file, packed if it ends in .gz, or with None standard output."""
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


def write_table(file: TextIO, chunks: Iterable[Scored], layout: Layout) -> None:
    """Results in columns, for a person to read. Essays with a concern come first."""
    outcomes = sorted(chain.from_iterable(chunks), key=lambda own: not own.result.concerns)
    ((_, criteria),) = layout.with_criteria([outcomes])
    header = list(terminal_cells(outcomes[0], criteria))
    rows = [list(terminal_cells(outcome, criteria).values()) for outcome in outcomes]
    widths = column_widths([header, *rows])
    file.write(aligned(header, widths) + "\n")
    for row, outcome in zip(rows, outcomes, strict=True):
        file.write(aligned(row, widths) + "\n")
        # On a terminal, standard error has just shown the passages.
        notes = [] if file.isatty() else [f"! {in_words(own)}" for own in passages_of(outcome)]
        if outcome.feedback and outcome.feedback.comment:
            notes.append(textwrap.fill(printable(outcome.feedback.comment), _COMMENT_WIDTH))
        if notes:
            lines = map(printable, "\n".join(notes).split("\n"))
            file.write("".join(f"    {line}\n" for line in lines) + "\n")
