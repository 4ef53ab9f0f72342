"""Which files of a download belong to each row of a worksheet: by participant, or by group."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from aes_sdk.formats.entries import Item
from aes_sdk.formats.records import Record
from aes_sdk.lms.moodle import words
from aes_sdk.lms.moodle.worksheet import Worksheet, cell

# What Moodle takes out of a name, or changes in it, to make a folder's name.
_NOT_IN_FOLDERS = re.compile(r"""&?(?:amp|lt|gt);|[&<>"`|':\\/_\s]""")


class Share(NamedTuple):
    """What one row of the worksheet has in the download."""

    row: Record
    items: list[Item]
    group: str = ""
    error: str | None = None


def share_out(worksheet: Worksheet, items: list[Item]) -> list[Share]:
    """A share for each row."""
    by_number = _by(items, (item.id for item in items))
    rows = [(row, by_number.get(worksheet.participant(row) or "", [])) for row in worksheet.rows]
    if not (column := _group_column(worksheet, items)):
        return [Share(row, own) for row, own in rows]
    by_name = _by(items, (_as_folder(item.student) for item in items))
    namesakes = _namesakes(worksheet, column)
    active = {cell(row, column) for row in worksheet.rows if _has_submitted(worksheet, row)}
    shares = []
    for row, numbered in rows:
        group = cell(row, column)
        folder = _as_folder(group)
        # A group's number is no participant's, so here the name must agree as well.
        own = [item for item in numbered if _is_members_own(item, worksheet, row, folder)]
        # Members share one submission. A row without it is in another group of the same name.
        is_outsider = group in active and not _has_submitted(worksheet, row)
        common = by_name.get(folder, []) if folder and not own and not is_outsider else []
        if len({item.id for item in common}) > 1 or (common and folder in namesakes):
            error = (
                f"Several groups have a name like {group!r}, so their files cannot be told apart. "
                "Give them different names in Moodle, and download both files again."
            )
            shares.append(Share(row, [], group, error))
        else:
            shares.append(Share(row, own or common, group))
    return shares


def names_agree(worksheet: Worksheet, shares: list[Share]) -> bool:
    """Whether any file that went to a row by its number bears that row's name, if both have one."""
    pairs = [
        (_as_folder(item.student), _as_folder(cell(share.row, worksheet.student)), share)
        for share in shares
        for item in share.items
    ]
    return not pairs or any(
        share.group or name in folder or folder in _as_folder(worksheet.identifier(share.row))
        for folder, name, share in pairs
    )


def _by(items: list[Item], keys: Iterable[str]) -> dict[str, list[Item]]:
    sorted_out: dict[str, list[Item]] = {}
    for key, item in zip(keys, items, strict=True):
        sorted_out.setdefault(key, []).append(item)
    return sorted_out


def _as_folder(name: str) -> str:
    return _NOT_IN_FOLDERS.sub("", name)


def _group_column(worksheet: Worksheet, items: list[Item]) -> str | None:
    """By its header, or in a language that is not known, as it holds the folders' names."""
    columns = worksheet.possible_groups
    students = {_as_folder(cell(row, worksheet.student)) for row in worksheet.rows}
    folders = {_as_folder(item.student) for item in items} - students - {""}
    named = [column for column in columns if words.GROUP.match(column)]
    holding = [
        column
        for column in columns
        if any(_as_folder(cell(row, column)) in folders for row in worksheet.rows)
    ]
    return next(iter(named or holding[::-1]), None)


def _namesakes(worksheet: Worksheet, column: str) -> set[str]:
    """The folder names that several groups would have."""
    folders = [_as_folder(group) for group in {cell(row, column) for row in worksheet.rows}]
    return {folder for folder in folders if folders.count(folder) > 1}


def _has_submitted(worksheet: Worksheet, row: Record) -> bool:
    return cell(row, worksheet.submitted_at) != "-"


def _is_members_own(item: Item, worksheet: Worksheet, row: Record, group: str) -> bool:
    """Older releases give each member a copy, as "Red-Ada Lovelace" with Ada's number."""
    folder = _as_folder(item.student)
    name = _as_folder(cell(row, worksheet.student))
    anonymous = _as_folder(worksheet.identifier(row)).rstrip("0123456789")
    return any(folder in (own, f"{group}-{own}") for own in (name, anonymous) if own)
