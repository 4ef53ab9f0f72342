"""Opens any source of essays, and recognises the downloads of LMSs and the exports of forms."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import IO, NamedTuple

from aes_sdk.core.errors import InputError, Problem
from aes_sdk.formats.records import Folder, Table, Warn, quiet
from aes_sdk.formats.sources import open_folder, open_source, open_table, read_source, zip_entries
from aes_sdk.formats.tables.columns import Columns
from aes_sdk.formats.tables.forms import as_form
from aes_sdk.lms.canvas.gradebook import Gradebook
from aes_sdk.lms.downloads import read_download
from aes_sdk.lms.moodle.essays import (
    are_named_apart,
    belong_together,
    moodle_items,
    worksheet_essays,
)
from aes_sdk.lms.moodle.worksheet import Worksheet, as_worksheet


class Input(NamedTuple):
    """A record for each essay, and the grading worksheet that they come from, if any."""

    table: Table
    worksheet: Worksheet | None = None


def read_input(
    name: str,
    content: bytes | IO[bytes],
    columns: Columns,
    warn: Warn,
    submissions: tuple[str, IO[bytes]] | None = None,
) -> Table:
    """The essays of a zip, table or document. `submissions` names a worksheet's zip."""
    table, worksheet = _recognise(read_source(content, name, warn, columns), columns, warn)
    if worksheet:
        folder = submissions and Folder(submissions[0], zip_entries(submissions[1], submissions[0]))
        return worksheet_essays(worksheet, columns.text, folder, warn)
    if submissions:
        raise _no_worksheet(table)
    return table


@contextmanager
def open_input(
    source: str,
    columns: Columns,
    warn: Warn,
    ignore: Path | None = None,
    *,
    any_submissions: bool = False,
) -> Iterator[Input]:
    """`source` is a file, a folder or "-". In a folder, the file `ignore` is no essay.

    A worksheet is joined to `columns.submissions`, or else to the zip beside it. Any other table
    may have submissions only with `any_submissions`, and they are then the caller's to read.
    """
    with open_source(source, warn, columns, ignore) as found:
        table, worksheet = _recognise(found, columns, warn)
        if worksheet is None:
            if columns.submissions and not any_submissions:
                raise _no_worksheet(table)
            yield Input(table)
            return
        download = columns.submissions or _zip_beside(worksheet, warn)
        with open_folder(download, ignore) if download else nullcontext() as folder:
            yield Input(worksheet_essays(worksheet, columns.text, folder, warn), worksheet)


def open_gradebook(path: Path, warn: Warn) -> Gradebook:
    """Raise InputError if the file is no Canvas gradebook."""
    with open_table(path, warn) as table:
        return Gradebook.of(table)


def worksheet_beside(download: Path, output: Path | None) -> Path:
    """The one worksheet beside a zip or folder that has its participants, and is not `output`."""
    found = []
    with open_folder(download) as folder:
        moodle_items(folder)  # Refuses another platform's download.
        for path in sorted(download.absolute().parent.glob("*.[cC][sS][vV]")):
            if (output and path.resolve() == output.resolve()) or are_named_apart(path, download):
                continue
            with suppress(InputError), open_table(path, quiet) as table:
                if (worksheet := as_worksheet(table)[1]) and belong_together(worksheet, folder):
                    found.append(path)
    if len(found) != 1:
        raise InputError.coded(
            "no_worksheet_beside",
            f"Moodle takes grades in its grading worksheet, and {len(found)} beside {download} "
            "match it.",
            'Name the worksheet as the input, and the zip from "Download all submissions" with '
            "{submissions}.",
        )
    return found[0]


def _zip_beside(worksheet: Worksheet, warn: Warn) -> Path | None:
    found = []
    for path in worksheet.table.paths:  # None for standard input.
        for other in sorted(path.parent.glob("*.[zZ][iI][pP]")):
            with suppress(InputError, OSError), open_folder(other) as folder:
                if not are_named_apart(path, other) and belong_together(worksheet, folder):
                    found.append(other)
    if len(found) > 1:
        names = ", ".join(other.name for other in found)
        cause = f"Several zips beside {worksheet.name} hold its participants: {names}."
        raise InputError.coded("several_zips", cause, "Choose one with {submissions}.")
    if found:
        cause = f"Essays are taken from {found[0]} too."
        warn(Problem("zip_taken", cause, "{submissions} names another."))
    return found[0] if found else None


def _recognise(found: Table | Folder, columns: Columns, warn: Warn) -> Input:
    """Tell a download, a worksheet and a form apart. A worksheet is not yet joined to its zip."""
    if isinstance(found, Folder):
        table = read_download(found.name, found.entries, warn, columns.teams_assignment)
        return Input(replace(table, paths=found.paths))
    table, worksheet = as_worksheet(found)
    if worksheet or table.platform:
        return Input(table, worksheet)
    return Input(as_form(table, columns.text))


def _no_worksheet(table: Table) -> InputError:
    cause = f"{table.name} is not a Moodle grading worksheet."
    return InputError.coded("submissions_unused", cause, "Leave out {submissions}.")
