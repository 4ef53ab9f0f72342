"""A folder or zip of essay files as a table, with the student's id and name if an LMS made it."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from aes_sdk.core.errors import InputError
from aes_sdk.core.text.document import Document, Ignored, Span
from aes_sdk.core.text.markup import as_document
from aes_sdk.core.text.words import words
from aes_sdk.formats.documents import (
    HTML_SUFFIXES,
    SAVE_AS,
    EssayElsewhereError,
    EssayFile,
    format_suffix,
    is_handed_in,
    read_document,
    refusal,
)
from aes_sdk.formats.entries import Entry, Item
from aes_sdk.formats.records import FILES, Record, Submission, Table, Warn
from aes_sdk.lms.platforms import recognise

_HEADING_LINES, _HEADING_WORDS = 5, 10
_PAGE_PICTURE = re.compile(r"(.*/)?images/image\d+\.(?:png|jpe?g|gif)")
_NAME_LINE = re.compile(r"\s*(student|(student )?name)\s*:", re.IGNORECASE)


def read_entries(entries: list[Entry], name: str, warn: Warn) -> Table:
    """A record for each essay among the entries."""
    platform, items = recognise(_without_page_pictures(entries), warn)
    if not items or (platform == FILES and not any(is_handed_in(entry.name) for entry in entries)):
        found = (
            f" It holds {entries[0].name}: {refusal(entries[0].name) or 'a receipt.'}"
            if entries
            else ""
        )
        raise InputError(f"{name} holds no essay files.{found} {SAVE_AS} Or name a table's file.")
    counts, done = Counter(item.id for item in items), 0

    def records() -> Iterator[Record]:
        nonlocal done
        for item in items:
            done += 1
            record = item_record(item, f"{name}/{item.entry.name}", warn)
            assert record.submission is not None
            handed_in = replace(record.submission, several=counts[item.id] > 1)
            yield replace(record, submission=None if platform == FILES else handed_in)

    return Table(name, ["id", "text"], records(), lambda: done / len(items), platform)


def _without_page_pictures(entries: list[Entry]) -> list[Entry]:
    """Google Docs saves a web page with its pictures in a folder beside it. They are no essays."""
    pages = (entry.name for entry in entries if format_suffix(entry.name) in HTML_SUFFIXES)
    folders = {name[: name.rfind("/") + 1] for name in pages}
    return [
        entry
        for entry in entries
        if not ((picture := _PAGE_PICTURE.fullmatch(entry.name)) and (picture[1] or "") in folders)
    ]


def item_record(item: Item, where: str, warn: Warn) -> Record:
    """The item's essay, or the reason why it cannot be read."""
    entry, student = item.entry, item.student
    try:
        if problem := refusal(entry.name):
            raise InputError(problem)
        if item.typed:
            file = EssayFile(as_document(item.typed))
        else:
            file = read_document(entry.read(), entry.name, warn)
    except InputError as error:
        beside = error.document if isinstance(error, EssayElsewhereError) else Document()
        cells = {"id": item.id, "text": beside.with_note(as_document(item.comment))}
        return Record(where, cells, str(error), Submission(student, entry.name))
    if file.heading and item.student_in:
        student = item.student_in(file.heading)
    text = mark_name(file.document, student).with_note(as_document(item.comment))
    return Record(where, {"id": item.id, "text": text}, None, Submission(student, entry.name))


def mark_name(text: Document, student: str) -> Document:
    """Mark short lines at the top that give the student's name. Sentences stay."""
    name = "".join(words(student))
    spans = []
    for _, line in zip(
        range(_HEADING_LINES), re.finditer(r"[^\r\n]*\S[^\r\n]*", text[:2000]), strict=False
    ):
        own = words(line[0])
        if len(own) > _HEADING_WORDS or line.end() == 2000:
            break
        is_sentence = line[0].rstrip().endswith((".", "!", "?"))
        if not is_sentence and (_NAME_LINE.match(line[0]) or _has_name(own, name)):
            spans.append(Span(Ignored.HEADING, *line.span()))
    return text.marked(spans)


def _has_name(line: list[str], name: str) -> bool:
    """Whether two or more of the words in a row spell the name, surname first or last."""
    runs = (line[start:end] for end in range(len(line) + 1) for start in range(end - 1))
    return any("".join(run[at:] + run[:at]) == name for run in runs for at in range(len(run)))
