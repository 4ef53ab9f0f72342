"""A worksheet's essays: those that it holds, and those of the download that goes with it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from aes_sdk.core.errors import InputError, Problem
from aes_sdk.core.text.markup import is_html
from aes_sdk.formats.records import Folder, Record, SubmissionInfo, Table, Warn, quiet
from aes_sdk.formats.tables.columns import Role
from aes_sdk.lms.downloads import read_item
from aes_sdk.lms.layouts import MOODLE, Item, is_online_text
from aes_sdk.lms.moodle.worksheet import Worksheet, is_same_folder
from aes_sdk.lms.protocol import ListedStudent, Origin, cell

# Moodle ends the names of both downloads with the assignment's number. A browser may add " (1)".
_ASSIGNMENT_NUMBER = re.compile(r".+-.+-(\d+)(?: ?\(\d+\))?")
_ADD_ZIP = 'Put the zip from "Download all submissions" beside it, or name that with {submissions}.'


def are_named_apart(one: Path, other: Path) -> bool:
    """Whether two downloads are named as of different assignments, which groups would not tell."""
    first, second = (_ASSIGNMENT_NUMBER.fullmatch(path.stem) for path in (one, other))
    return bool(first and second and first[1] != second[1])


def belong_together(worksheet: Worksheet, download: Folder) -> bool:
    """Whether any file is of a participant or group. Raise InputError if it is not Moodle's."""
    origins = _origins(moodle_items(download, worksheet.name))
    return any(owners.keys or owners.problem for owners in worksheet.owners(origins))


def moodle_items(download: Folder, worksheet: str = "") -> list[Item]:
    """The essays of a download, among which the worksheet of this name may lie."""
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
    group_column, done = worksheet.group_column(origins), 0

    def read(files: list[Item]) -> list[Record]:
        return [read_item(item, download.name, warn) for item in files] if download else []

    def of_row(row: Record) -> list[Record]:
        student = worksheet.student_in(row) or ListedStudent("", frozenset(), "", row)
        student = replace(student, online_text=row.cells.get(column or "", ""))
        files, group = owned[student.key], cell(row, group_column)
        records = read(files)
        has_page = any(is_online_text(item.entry.name) for item in files)
        if not files or (student.online_text.strip() and not has_page):
            errors = (e for name, e in ambiguous.items() if is_same_folder(name, group))
            error = None if files else next(errors, None)
            records.insert(0, Record(row.where, {"text": student.text}, error))
        return [_with_row(record, worksheet, student, group) for record in records]

    def finished(records: list[Record]) -> Iterator[Record]:
        for record in records:
            submission = replace(record.submission or SubmissionInfo(), several=len(records) > 1)
            named = {column: record.cells["text"]} if column and text.given else {}
            yield replace(record, cells={**record.cells, **named}, submission=submission)

    def every_record() -> Iterator[Record]:
        nonlocal done
        for row in worksheet.rows:
            done += 1
            yield from finished(of_row(row))
        for files in strays.values():
            yield from finished(read(files))

    added = ["id", "text", "score"] if worksheet.headers.grade else ["id", "text"]
    return replace(
        table,
        columns=[*added, *(name for name in table.columns if name not in added)],
        records=every_record(),
        progress=lambda: done / max(len(worksheet.rows), 1),
        platform=MOODLE.platform,
        origins=table.origins and table.origins + (download.origins if download else ()),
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
    typed = list(filter(None, (cell(row, worksheet.headers.online_text) for row in worksheet.rows)))
    if typed and not download and not any(map(is_html, typed)):
        cause = (
            f"Moodle has stripped the online text in {name} of its formatting, so hidden text is "
            "scored."
        )
        warn(Problem("online_text_stripped", cause, _ADD_ZIP))


def _with_row(file: Record, worksheet: Worksheet, student: ListedStudent, group: str) -> Record:
    row, cells = student.row, {**file.cells, "id": student.key}
    if worksheet.headers.grade:
        cells["score"] = cell(row, worksheet.headers.grade)
    # Those come first, so that they are found before a column such as "ID".
    cells |= {name: value for name, value in row.cells.items() if name not in cells}
    told = file.submission or SubmissionInfo()
    submission = replace(told, student=student.name or told.student, group=group)
    return Record(file.where, cells, row.error or file.error, submission)
