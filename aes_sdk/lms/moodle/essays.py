"""A worksheet's essays: those that it holds, and those of the download that goes with it."""

import html
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from aes_sdk.core.errors import InputError
from aes_sdk.core.text.document import Document
from aes_sdk.core.text.markup import is_html
from aes_sdk.formats.entries import Entry, Item
from aes_sdk.formats.records import Record, Submission, Table, Warn
from aes_sdk.formats.sources import open_entries, open_table
from aes_sdk.formats.tables.columns import Columns, Role
from aes_sdk.lms.moodle.download import MOODLE, is_online_text
from aes_sdk.lms.moodle.owners import Share, names_agree, share_out
from aes_sdk.lms.moodle.worksheet import Worksheet, as_worksheet, cell
from aes_sdk.lms.submissions import item_record, mark_name

# Moodle ends the names of both downloads with the assignment's number. A browser may add " (1)".
_ASSIGNMENT_NUMBER = re.compile(r".+-.+-(\d+)(?: ?\(\d+\))?")


@contextmanager
def with_essays(
    opened: Table, columns: Columns, warn: Warn, ignore: Path | None
) -> Iterator[tuple[Table, Worksheet | None]]:
    """If the table is a worksheet, a record for each essay. Any other comes back as it is."""
    table, worksheet = as_worksheet(opened)
    packed = columns.submissions
    if worksheet is None:
        yield table, None
        return
    if packed is None and table.origins and (packed := _zip_beside(table.origins[0], worksheet)):
        warn(f"Essays are taken from {packed} too. --submissions names another.")
    if packed is None:
        yield _essays(worksheet, columns.text, [], "", warn), worksheet
        return
    with open_entries(packed, ignore) as (entries, files):
        entries = [entry for entry in entries if entry.name != Path(table.name).name]
        items = _items(entries, packed, warn)
        if not _belong_together(worksheet, items):
            raise InputError(
                f"{packed} holds none of the participants or groups of {table.name}. Download both "
                "from the same assignment."
            )
        essays = _essays(worksheet, columns.text, items, str(packed), warn)
        yield replace(essays, origins=table.origins and table.origins + files), worksheet


def worksheet_beside(packed: Path, output: Path | None) -> Path:
    """The one worksheet beside a zip or folder that has its participants."""
    with open_entries(packed) as (entries, _):
        items = _items(entries, packed, _quiet)
    found = []
    for path in sorted(packed.absolute().parent.glob("*.[cC][sS][vV]")):
        if (output and path.resolve() == output.resolve()) or _are_named_apart(path, packed):
            continue
        with suppress(InputError), open_table(str(path), _quiet) as table:
            if (worksheet := as_worksheet(table)[1]) and _belong_together(worksheet, items):
                found.append(path)
    if len(found) != 1:
        raise InputError(
            f"--format moodle fills a grading worksheet, and {len(found)} beside {packed} match "
            f"it. Name the worksheet as INPUT, and give --submissions {packed}."
        )
    return found[0]


def _zip_beside(path: Path, worksheet: Worksheet) -> Path | None:
    found = []
    for other in sorted(path.parent.glob("*.[zZ][iI][pP]")):
        if _are_named_apart(path, other):
            continue
        with suppress(InputError, OSError), open_entries(other) as (entries, _):
            if _belong_together(worksheet, _items(entries, other, _quiet)):
                found.append(other)
    if len(found) > 1:
        raise InputError(
            f"Several zips beside {path} hold its participants: "
            f"{', '.join(other.name for other in found)}. Choose one with --submissions."
        )
    return found[0] if found else None


def _are_named_apart(one: Path, other: Path) -> bool:
    """Participant numbers differ from one assignment to the next, but groups do not."""
    first, second = (_ASSIGNMENT_NUMBER.fullmatch(path.stem) for path in (one, other))
    return bool(first and second and first[1] != second[1])


def _belong_together(worksheet: Worksheet, items: list[Item]) -> bool:
    return any(share.items or share.error for share in share_out(worksheet, items))


def _quiet(_: str) -> None:
    """Files that are only looked at give no warnings."""


def _items(entries: list[Entry], packed: Path, warn: Warn) -> list[Item]:
    if not MOODLE.fits(entries):
        raise InputError(
            f'{packed} is not from Moodle\'s "Download all submissions". Give --submissions that '
            "zip, or the folder it unpacks to."
        )
    return MOODLE.items(entries, warn)


def _essays(worksheet: Worksheet, text: Role, items: list[Item], packed: str, warn: Warn) -> Table:
    """A record for each essay, and a blank one for a participant with none."""
    table = worksheet.table
    column = text.column(table) if text.given else worksheet.online_text
    if column is None and not items:
        raise InputError(
            f"{table.name} is a Moodle worksheet without online text. Put the zip from "
            '"Download all submissions" beside it, or name that with --submissions.'
        )
    shares = share_out(worksheet, items)
    _warn_of_doubts(worksheet, shares, packed, warn)
    typed = [own for row in worksheet.rows if (own := cell(row, worksheet.online_text))]
    if typed and not items and not any(map(is_html, typed)):
        warn(
            f"Moodle has stripped the online text in {table.name} of its formatting, so hidden "
            'text is scored. Put the zip from "Download all submissions" beside it.'
        )
    done = 0

    def read(own: list[Item]) -> list[Record]:
        return [item_record(item, f"{packed}/{item.entry.name}", warn) for item in own]

    def records() -> Iterator[Record]:
        nonlocal done
        for share in shares:
            done += 1
            yield from _marked(_of_row(worksheet, share, column, read(share.items)))
        for strays in _unclaimed(items, shares):
            yield from _marked(read(strays))

    def under_given_name(record: Record) -> Record:
        named = {column: record.cells.get("text", "")} if column and text.given else {}
        return replace(record, cells={**record.cells, **named})

    added = ["id", "text", "score"] if worksheet.grade else ["id", "text"]
    return replace(
        table,
        columns=[*added, *(own for own in table.columns if own not in added)],
        records=map(under_given_name, records()),
        progress=lambda: done / max(len(shares), 1),
        platform=MOODLE.platform,
    )


def _warn_of_doubts(worksheet: Worksheet, shares: list[Share], packed: str, warn: Warn) -> None:
    name = worksheet.table.name
    if not names_agree(worksheet, shares):
        warn(f"No name in {packed} is as in {name}. Check that both are of the same assignment.")
    if unfinished := [row for row in worksheet.rows if worksheet.unfinished(row)]:
        warn(
            f"{name}: {len(unfinished):,} row(s) are drafts or reopened, and not submitted for "
            f"grading. The first: {worksheet.identifier(unfinished[0])}."
        )


def _unclaimed(items: list[Item], shares: list[Share]) -> list[list[Item]]:
    """The files that are no row's, by their owner."""
    claimed = {item.entry.name for share in shares for item in share.items}
    owners: dict[str, list[Item]] = {}
    for item in items:
        if item.entry.name not in claimed:
            owners.setdefault(item.id, []).append(item)
    return list(owners.values())


def _of_row(
    worksheet: Worksheet, share: Share, column: str | None, files: list[Record]
) -> list[Record]:
    row, student = share.row, cell(share.row, worksheet.student)
    typed = row.cells.get(column, "") if column else ""
    if not files or (typed.strip() and not any(map(is_online_text, share.items))):
        # Newer releases strip the tags, and leave the entities.
        essay = typed if is_html(typed) else mark_name(Document(html.unescape(typed)), student)
        files = [Record(row.where, {"text": essay}, share.error), *files]
    records = []
    for file in files:
        cells = {**file.cells, "id": worksheet.identifier(row)}
        if worksheet.grade:
            cells["score"] = cell(row, worksheet.grade)
        # These come first, so that they are found before a column such as "ID".
        cells |= {name: own for name, own in row.cells.items() if name not in cells}
        handed_in = file.submission or Submission()
        handed_in = replace(handed_in, student=student or handed_in.student, group=share.group)
        records.append(Record(file.where, cells, row.error or file.error, handed_in))
    return records


def _marked(records: list[Record]) -> list[Record]:
    several = len(records) > 1
    return [
        replace(own, submission=replace(own.submission or Submission(), several=several))
        for own in records
    ]
