"""A worksheet's essays: those that it holds, and those of the download that goes with it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from aes_sdk.core.errors import InputError, Problem
from aes_sdk.core.text.markup import is_html
from aes_sdk.formats.records import (
    Folder,
    Record,
    SubmissionInfo,
    Table,
    Warn,
    quiet,
    with_share_read,
)
from aes_sdk.formats.tables.columns import Role
from aes_sdk.lms.downloads import read_item
from aes_sdk.lms.layouts import MOODLE, Item, is_online_text
from aes_sdk.lms.moodle.worksheet import Worksheet, is_same_folder
from aes_sdk.lms.protocol import ListedStudent, Origin

# Moodle ends the names of both downloads with the assignment's number. A browser may add " (1)".
_ASSIGNMENT_NUMBER = re.compile(r".+-.+-(\d+)(?: ?\(\d+\))?")
_ADD_ZIP = 'Put the zip from "Download all submissions" beside it, or name that with {submissions}.'


def are_named_apart(one: Path, other: Path) -> bool:
    """Whether the names of two downloads end in different assignment numbers."""
    first, second = (_ASSIGNMENT_NUMBER.fullmatch(path.stem) for path in (one, other))
    return bool(first and second and first[1] != second[1])


def belong_together(worksheet: Worksheet, download: Folder) -> bool:
    """Whether any file belongs to a row of the worksheet. Raise if the zip is not Moodle's."""
    origins = _origins(moodle_items(download, worksheet.name))
    return any(owners.keys or owners.problem for owners in worksheet.owners(origins))


def moodle_items(download: Folder, worksheet: str = "") -> list[Item]:
    """The essays of a download. A file with the name of the `worksheet` is skipped."""
    entries = [entry for entry in download.entries if entry.name != Path(worksheet).name]
    if not MOODLE.fits(entries):
        raise InputError.coded(
            "not_moodle_download",
            f'{download.name} is not from Moodle\'s "Download all submissions".',
            "Give {submissions} that zip, or the folder it unpacks to.",
        )
    return MOODLE.items(entries, quiet)


def _origins(items: list[Item]) -> list[Origin]:
    return [Origin(MOODLE.platform, item.id, item.student, item.entry.name) for item in items]


def worksheet_essays(
    worksheet: Worksheet, text: Role, download: Folder | None, warn: Warn
) -> Table:
    """A record for each essay, and a blank one for a participant with none."""
    table = worksheet.table
    column = text.column(table) if text.given else worksheet.headers.online_text
    _check(worksheet, column, download, warn)
    items = moodle_items(download, worksheet.name) if download else []
    origins = _origins(items)
    for remark in worksheet.remarks(origins):
        warn(remark)
    owned, strays = defaultdict[str, list[Item]](list), defaultdict[str, list[Item]](list)
    ambiguous = {}
    for item, owners in zip(items, worksheet.owners(origins), strict=True):
        for key in owners.keys:
            owned[key].append(item)
        if not owners.keys:
            strays[item.id].append(item)
        if owners.problem:
            ambiguous[owners.group] = owners.problem
    group_column = worksheet.group_column(origins)
    unread, progress = with_share_read(worksheet.rows)

    def read(files: list[Item], several: bool) -> list[Record]:
        name = download.name if download else ""
        return [read_item(item, name, MOODLE.platform, several, warn) for item in files]

    def of_row(row: Record) -> list[Record]:
        student = worksheet.student_in(row) or ListedStudent("", frozenset(), "", row)
        student = replace(student, online_text=row.cells.get(column or "", ""))
        files, group = owned[student.key], row.cell(group_column)
        has_page = any(is_online_text(item.entry.name) for item in files)
        is_in_cell = not files or (bool(student.online_text.strip()) and not has_page)
        several = len(files) + is_in_cell > 1
        records = read(files, several)
        if is_in_cell:
            errors = (e for name, e in ambiguous.items() if is_same_folder(name, group))
            error = None if files else next(errors, None)
            cells = {"text": student.text}
            records.insert(0, Record(row.where, cells, error, SubmissionInfo(several=several)))
        return [_with_row(record, worksheet, student, group) for record in records]

    of_strays = (read(files, len(files) > 1) for files in strays.values())
    records: Iterator[Record] = chain.from_iterable(chain(map(of_row, unread), of_strays))
    if column and text.given:  # The essay is then looked for under the name that was given.
        records = (replace(r, cells={**r.cells, column: r.cells["text"]}) for r in records)
    added = ["id", "text", "score"] if worksheet.headers.grade else ["id", "text"]
    return replace(
        table,
        columns=[*added, *(name for name in table.columns if name not in added)],
        records=records,
        progress=progress,
        platform=MOODLE.platform,
        paths=table.paths and table.paths + (download.paths if download else ()),
    )


def _check(worksheet: Worksheet, column: str | None, download: Folder | None, warn: Warn) -> None:
    name = worksheet.name
    if download and not belong_together(worksheet, download):
        raise InputError(
            f"{download.name} holds none of the participants or groups of {name}. Download both "
            "from the same assignment."
        )
    if not (download or column):
        cause = f"{name} is a Moodle worksheet without online text."
        raise InputError.coded("no_online_text", cause, _ADD_ZIP)
    typed = list(filter(None, (row.cell(worksheet.headers.online_text) for row in worksheet.rows)))
    if typed and not download and not any(map(is_html, typed)):
        cause = (
            f"Moodle has stripped the online text in {name} of its formatting, so hidden text is "
            "scored."
        )
        warn(Problem("online_text_stripped", cause, _ADD_ZIP))


def _with_row(file: Record, worksheet: Worksheet, student: ListedStudent, group: str) -> Record:
    row, cells = student.row, {**file.cells, "id": student.key}
    if worksheet.headers.grade:
        cells["score"] = row.cell(worksheet.headers.grade)
    # Our columns come first, so that they are found before a column such as "ID".
    cells |= {name: value for name, value in row.cells.items() if name not in cells}
    handed_in = file.submission or SubmissionInfo()
    submission = replace(handed_in, student=student.name or handed_in.student, group=group)
    return Record(file.where, cells, row.error or file.error, submission)
