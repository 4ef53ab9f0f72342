"""Moodle's grading worksheet, with the essays that it holds or those of the zip beside it."""

import html
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

from aes_sdk.errors import InputError
from aes_sdk.io.entries import Entry, Item, zip_entries
from aes_sdk.io.lms.platforms import MOODLE, recognise
from aes_sdk.io.records import Record, Submission, Table, Warn
from aes_sdk.io.submissions import item_record, mark_name
from aes_sdk.io.tables.columns import Role
from aes_sdk.text.document import Document
from aes_sdk.text.markup import is_html

_MODIFIED = re.compile(r"(.{3,}?) ?[(\uff08].+[)\uff09]")
_IDENTIFIER = re.compile(r"[^\W\d_][^\d_]{2,30}[0-9]+")
_FEWEST_COLUMNS_BEFORE_DATES = 5
_AMOUNT = re.compile(r"\d+([.,]\d+)?")


def _english(columns: Sequence[str], *names: str) -> str | None:
    return Role("", "", names).find(columns)


def participant(identifier: str) -> str | None:
    """The N of "Participant N", in any language."""
    numbers = re.findall(r"[0-9]+", identifier)
    return str(numbers[0]) if len(numbers) == 1 else None


def _dates(columns: Sequence[str]) -> list[int]:
    """Where "Last modified (submission)" and "Last modified (grade)" stand, in any language."""
    stems = [(match := _MODIFIED.fullmatch(column)) and match[1].casefold() for column in columns]
    return [at for at, stem in enumerate(stems) if stem and stems.count(stem) == 2]


def as_worksheet(table: Table) -> tuple[Table, "Worksheet | None"]:
    """The table again, as telling may have read a row of it, and the worksheet if it is one."""
    columns, dates = table.columns, _dates(table.columns)
    if _english(columns[:1], "identifier"):
        fits = bool(_english(columns, "maximum_grade", "grade_can_be_changed") or dates)
    elif fits := len(dates) == 2 and dates[0] >= _FEWEST_COLUMNS_BEFORE_DATES:
        first = list(islice(table.records, 1))
        table = replace(table, records=chain(first, table.records))
        fits = any(_IDENTIFIER.fullmatch(row.cells.get(columns[0], "")) for row in first)
        fits &= not _english(columns, "text", "essay", "full_text")
    return table, Worksheet.of(table) if fits else None


@dataclass(frozen=True)
class Worksheet:
    table: Table
    rows: list[Record]
    student: str | None
    grade: str | None
    maximum: str | None
    changeable: str | None
    online_text: str | None

    @classmethod
    def of(cls, table: Table) -> "Worksheet":
        """Headers are in the teacher's language. Beyond English, columns are told by place."""
        columns, rows = table.columns, list(table.records)
        if _english(columns, "grade") and _english(columns[:1], "identifier"):
            names = "full_name", "grade", "maximum_grade", "grade_can_be_changed", "online_text"
            return cls(table, rows, *(_english(columns, name) for name in names))
        first, last = (_dates(columns) or [0, 0])[:2]

        def cells(at: int) -> list[str]:
            return [row.cells.get(columns[at], "").strip() for row in rows]

        same = [at for at in range(2, first) if len(set(cells(at))) == 1]
        top = max((at for at in same if _AMOUNT.fullmatch(cells(at)[0])), default=None)
        typed = max(range(first + 1, last), key=lambda at: len("".join(cells(at))), default=None)
        named = top is not None and top > 3  # Blind marking leaves only a status before the grade.
        places = 1 if named else None, top and top - 1, top, None, typed
        return cls(table, rows, *(None if at is None else columns[at] for at in places))

    def identifier(self, row: Record) -> str:
        return row.cells.get(self.table.columns[0], "")

    @property
    def participants(self) -> set[str | None]:
        return {participant(self.identifier(row)) for row in self.rows}

    def essays(self, text: Role, items: list[Item], zip_name: str, warn: Warn) -> Table:
        """A record for each essay, and a blank one for a participant with none."""
        column = text.find(self.table.columns) if text.given else self.online_text
        if text.given:
            text.column(self.table)
        if column is None and not items:
            raise InputError(
                f"{self.table.name} is a Moodle worksheet without online text. Put the zip from "
                '"Download all submissions" beside it, or name that with --submissions.'
            )
        files: dict[str | None, list[Item]] = {}
        for item in items:
            files.setdefault(item.id, []).append(item)
        done = 0

        def records() -> Iterator[Record]:
            nonlocal done
            for row in self.rows:
                done += 1
                own = files.pop(participant(self.identifier(row)), [])
                yield from self._of_row(row, column, own, zip_name, warn)
            for own in files.values():
                yield from _marked(
                    [item_record(i, f"{zip_name}/{i.entry.name}", warn) for i in own]
                )

        def under_given_name(record: Record) -> Record:
            named = {column: record.cells.get("text", "")} if column and text.given else {}
            return replace(record, cells={**record.cells, **named})

        added = ["id", "text", *["score"] * bool(self.grade)]
        columns = [*added, *(own for own in self.table.columns if own not in added)]
        return replace(
            self.table,
            columns=columns,
            records=map(under_given_name, records()),
            progress=lambda: done / max(len(self.rows), 1),
            platform=MOODLE,
        )

    def _of_row(
        self, row: Record, column: str | None, items: list[Item], zip_name: str, warn: Warn
    ) -> list[Record]:
        student, typed = (row.cells.get(own or "", "") for own in (self.student, column))
        shared = {"id": self.identifier(row)}
        if self.grade:
            shared["score"] = row.cells.get(self.grade, "")
        records = [item_record(item, f"{zip_name}/{item.entry.name}", warn) for item in items]
        in_zip = any("_assignsubmission_onlinetext" in item.entry.name for item in items)
        if not records or (typed.strip() and not in_zip):
            # Newer releases strip the tags, and leave the entities.
            plain = typed if is_html(typed) else mark_name(Document(html.unescape(typed)), student)
            records.insert(0, Record(row.where, {"text": plain}, None, Submission()))
        merged = []
        for record in records:
            assert record.submission is not None
            added = {**record.cells, **shared}
            cells = {**added, **row.cells, **added}
            handed_in = replace(record.submission, student=student or record.submission.student)
            merged.append(Record(record.where, cells, row.error or record.error, handed_in))
        return _marked(merged)


def _marked(records: list[Record]) -> list[Record]:
    several = len(records) > 1
    return [
        replace(r, submission=replace(r.submission or Submission(), several=several))
        for r in records
    ]


def moodle_items(entries: list[Entry], name: str, warn: Warn) -> list[Item]:
    platform, items = recognise(entries, warn)
    if platform != MOODLE:
        raise InputError(
            f'{name} is not from Moodle\'s "Download all submissions". Give --submissions that '
            "zip, or the folder it unpacks to."
        )
    return items


def zip_beside(path: Path, worksheet: Worksheet) -> Path | None:
    """Participant numbers differ from one assignment to the next, so they tell the zip."""
    wanted, found = worksheet.participants, []
    for other in sorted(path.parent.glob("*.[zZ][iI][pP]")):
        with suppress(InputError, OSError), other.open("rb") as stream:
            items = moodle_items(zip_entries(stream, other.name), other.name, lambda _: None)
            found += [other] * any(item.id in wanted for item in items)
    if len(found) > 1:
        raise InputError(
            f"Several zips beside {path} hold its participants: "
            f"{', '.join(other.name for other in found)}. Choose one with --submissions."
        )
    return found[0] if found else None
