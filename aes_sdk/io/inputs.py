"""What every command opens: any source of essays, with an LMS's layout made plain."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from aes_sdk.errors import InputError
from aes_sdk.io.lms.moodle.grading_sheet import Worksheet, as_worksheet, moodle_items, zip_beside
from aes_sdk.io.records import Table, Warn
from aes_sdk.io.sources import open_entries, open_table
from aes_sdk.io.tables.columns import Columns
from aes_sdk.io.tables.forms import as_form


class Input(NamedTuple):
    table: Table
    worksheet: Worksheet | None = None


@contextmanager
def open_input(
    source: str, columns: Columns, warn: Warn, ignore: Path | None = None
) -> Iterator[Input]:
    with open_table(source, warn, columns, ignore) as opened, ExitStack() as stack:
        table, worksheet = as_worksheet(opened)
        if worksheet is None:
            if columns.submissions:
                raise InputError(
                    f"{table.name} is not a Moodle grading worksheet. Leave out --submissions."
                )
            yield Input(table if table.platform else as_form(table, columns.text, warn))
            return
        items, packed = [], columns.submissions
        if packed is None and table.origins and (packed := zip_beside(table.origins[0], worksheet)):
            warn(f"Essays are taken from {packed} too. --submissions names another.")
        origins = table.origins
        if packed:
            entries, files = stack.enter_context(open_entries(packed, ignore))
            entries = [entry for entry in entries if entry.name != Path(source).name]
            items, origins = moodle_items(entries, str(packed), warn), origins and origins + files
            if worksheet.participants.isdisjoint(item.id for item in items):
                raise InputError(
                    f"{packed} holds none of the participants of {table.name}. Download both from "
                    "the same assignment."
                )
        essays = worksheet.essays(columns.text, items, str(packed), warn)
        yield Input(replace(essays, origins=origins), worksheet)


def worksheet_beside(packed: Path, output: Path | None) -> Path:
    """The one worksheet beside a Moodle zip or folder that has its participants."""
    with open_entries(packed) as (entries, _):
        wanted = {item.id for item in moodle_items(entries, str(packed), lambda _: None)}
    found = []
    for path in sorted(packed.absolute().parent.glob("*.[cC][sS][vV]")):
        if output and path.resolve() == output.resolve():
            continue
        try:
            with open_table(str(path), lambda _: None) as table:
                if (worksheet := as_worksheet(table)[1]) and worksheet.participants & wanted:
                    found.append(path)
        except InputError:
            continue
    if len(found) != 1:
        raise InputError(
            f"--format moodle fills a grading worksheet, and {len(found)} beside {packed} match "
            f"it. Name the worksheet as INPUT, and give --submissions {packed}."
        )
    return found[0]
