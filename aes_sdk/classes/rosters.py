"""The gradebook and the worksheet that a class keeps: whom their rows name, and taking rows out."""

import csv
import io
import re
from collections.abc import Iterator, Sequence, Set
from contextlib import contextmanager
from dataclasses import replace
from pathlib import PurePath

from aes_sdk.classes.intake import GRADEBOOK, write_out
from aes_sdk.classes.storage import Companion
from aes_sdk.core.prompts import identities
from aes_sdk.core.prompts.identities import Id, Mention, Place, id_of, moodle_ids
from aes_sdk.core.system.scratch import scratch_folder
from aes_sdk.formats.records import Record, Table
from aes_sdk.formats.sources import open_table
from aes_sdk.formats.tables.columns import Role
from aes_sdk.lms.canvas.download import CANVAS
from aes_sdk.lms.moodle.worksheet import as_worksheet, cell

_ID_COLUMNS = {
    identities.SIS: ("sis_user_id",),
    identities.LOGIN: ("sis_login_id",),
    identities.INTEGRATION: ("integration_id",),
    identities.ID_NUMBER: ("id_number", "id-nummer", "matrikelnummer", "número_de_id"),
    identities.USERNAME: ("username", "anmeldename", "nombre_de_usuario", "gebruikersnaam"),
}
_EMAIL = re.compile(r"[^\s@<>]+@[^\s@<>]+")
_LINE = re.compile(r", line (\d+)$")


@contextmanager
def opened(companion: Companion) -> Iterator[Table]:
    """Its table, under its own name and not the scratch file's path."""
    with scratch_folder() as folder:
        path = write_out(companion, folder)
        with open_table(str(path), lambda _: None) as table:
            rows = (replace(r, where=r.where.replace(str(path), path.name)) for r in table.records)
            yield replace(table, name=path.name, records=rows)


def mentions_in(companion: Companion, place: Place) -> list[Mention]:
    """One for each student's row. The place's kind says which of the two files it is."""
    return [own for _, own in _read(companion, place)[1] if own]


def without(companion: Companion, place: Place, keys: Set[str]) -> Companion | None:
    """The file without the rows of these keys. None if no student is left in it."""
    table, rows = _read(companion, place)
    stays = [not (mention and mention.key in keys) for _, mention in rows]
    kept = [row for row, own in zip(rows, stays, strict=True) if own]
    if not any(mention for _, mention in kept):
        return None
    content, starts = companion.content, [_LINE.search(record.where) for record, _ in rows]
    if all(starts) and b"\0" not in content and not content.startswith(b"\x1f\x8b"):
        lines = content.splitlines(keepends=True)
        bounds = [*(int(own[1]) - 1 for own in starts if own), len(lines)]
        for at in reversed(range(len(rows))):
            if not stays[at]:
                del lines[bounds[at] : bounds[at + 1]]
        return companion._replace(content=b"".join(lines))
    # A workbook, or packed or UTF-16 text, has no lines to cut out. Its cells are kept, as CSV.
    file = io.StringIO()
    cells = ([record.cells.get(name, "") for name in table.columns] for record, _ in kept)
    csv.writer(file, delimiter=table.delimiter).writerows([table.columns, *cells])
    name = PurePath(companion.name.removesuffix(".gz")).with_suffix(".csv").name
    return Companion(name, file.getvalue().encode("utf-8-sig", "replace"))


def _read(companion: Companion, place: Place) -> tuple[Table, list[tuple[Record, Mention | None]]]:
    with opened(companion) as table:
        records = list(table.records)
    read = _gradebook_rows if place.kind == GRADEBOOK else _worksheet_rows
    return table, list(zip(records, read(table, records, place), strict=True))


def _gradebook_rows(table: Table, rows: list[Record], place: Place) -> Iterator[Mention | None]:
    """Without Gradebook's checks: a file that it would refuse today may still be stored."""
    columns = list(table.columns)
    id_column = _column(columns, "id")
    names = [_column(columns, own) for own in ("student", "firstname", "lastname")]
    for row, ids in zip(rows, _further_ids(columns, rows), strict=True):
        key, name = cell(row, id_column), " ".join(cell(row, own) for own in names).strip()
        yield Mention(place, key, ids | {Id(CANVAS.platform.lower(), key)}, name) if key else None


def _worksheet_rows(table: Table, rows: list[Record], place: Place) -> Iterator[Mention | None]:
    sheet = as_worksheet(replace(table, records=iter(rows)))[1]
    columns, names = list(table.columns), sheet.student if sheet else None
    # The student's profile comes before these. Later columns may hold a marker's address.
    later = sheet and (sheet.status or sheet.grade or sheet.submitted_at)
    profile = columns[: columns.index(later)] if later else columns
    for row, ids in zip(rows, _further_ids(profile, rows), strict=True):
        key = cell(row, columns[0])
        numbers = re.findall("[0-9]+", key)
        ids |= moodle_ids(numbers[0], key) if len(numbers) == 1 else {Id(identities.MOODLE, key)}
        ids |= {id_of("", cell(row, own)) for own in profile if _EMAIL.fullmatch(cell(row, own))}
        yield Mention(place, key, ids, cell(row, names)) if key else None


def _further_ids(columns: Sequence[str], rows: list[Record]) -> Iterator[frozenset[Id]]:
    found = {kind: _column(columns, *names) for kind, names in _ID_COLUMNS.items()}
    for row in rows:
        values = {kind: cell(row, column) for kind, column in found.items()}
        yield frozenset(id_of(*own) for own in values.items() if re.search(r"\w", own[1]))


def _column(columns: Sequence[str], *names: str) -> str | None:
    return Role("", "", names).find(columns)
