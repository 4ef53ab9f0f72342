"""What every command opens: any source of essays, with an LMS's layout made plain."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from aes_sdk.core.errors import InputError
from aes_sdk.formats.records import Table, Warn
from aes_sdk.formats.sources import open_table
from aes_sdk.formats.tables.columns import Columns
from aes_sdk.formats.tables.forms import as_form
from aes_sdk.lms.moodle.essays import with_essays
from aes_sdk.lms.moodle.worksheet import Worksheet


class Input(NamedTuple):
    """A record for each essay, and the grading worksheet that they come from, if any."""

    table: Table
    worksheet: Worksheet | None = None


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

    Only with `any_submissions` may another table than a worksheet have --submissions.
    """
    with (
        open_table(source, warn, columns, ignore) as opened,
        with_essays(opened, columns, warn, ignore) as (table, worksheet),
    ):
        if columns.submissions and not (worksheet or any_submissions):
            raise InputError(
                f"{table.name} is not a Moodle grading worksheet. Leave out --submissions."
            )
        yield Input(table if table.platform else as_form(table, columns.text, warn), worksheet)
