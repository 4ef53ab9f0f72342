"""A folder or zip of essay files as a table, with the student's id and name if an LMS made it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from aes_sdk.core.errors import InputError
from aes_sdk.core.text.markup import as_document
from aes_sdk.formats.documents import (
    HTML_SUFFIXES,
    SAVE_AS,
    EssayFile,
    format_suffix,
    is_handed_in,
    mark_name,
    read_essay_file,
    refusal,
)
from aes_sdk.formats.essays import Essay
from aes_sdk.formats.records import (
    FILES,
    FileEntry,
    Record,
    SubmissionInfo,
    Table,
    Warn,
    with_share_read,
)
from aes_sdk.lms.folders import (
    GRADESCOPE,
    gradescope_items,
    one_teams_assignment,
    student_folder_items,
)
from aes_sdk.lms.layouts import ANONYMOUS_CANVAS, CANVAS, LAYOUTS, Item
from aes_sdk.lms.protocol import Origin

_PAGE_PICTURE = re.compile(r"(.*/)?images/image\d+\.(?:png|jpe?g|gif)")


def read_download(
    name: str, entries: list[FileEntry], warn: Warn, teams_assignment: str | None = None
) -> Table:
    """A record for each essay. The table's platform is the one whose names most files have."""
    files = one_teams_assignment(name, _without_page_pictures(entries), teams_assignment, warn)
    platform, items = _items(name, files, warn)
    if not items or not (platform or any(is_handed_in(entry.name) for entry in entries)):
        first = entries[0].name if entries else ""
        found = first and f" It holds {first}: {refusal(first) or 'a receipt.'}"
        raise InputError(f"{name} holds no essay files.{found} {SAVE_AS} Or name a table's file.")

    def owner(item: Item) -> str:
        return (platform == FILES and item.group) or item.id

    counts = Counter(map(owner, items))
    unread, progress = with_share_read(items)
    records = (read_item(item, name, platform, counts[owner(item)] > 1, warn) for item in unread)
    return Table(name, ["id", "text"], records, progress, platform or FILES)


def _items(name: str, files: list[FileEntry], warn: Warn) -> tuple[str, list[Item]]:
    """The platform and its essays. It is FILES for students' folders, and empty for loose files."""
    if items := gradescope_items(name, files, warn):
        return GRADESCOPE, items
    if layout := next((layout for layout in LAYOUTS.values() if layout.fits(files)), None):
        return layout.platform, layout.items(files, warn)
    if items := student_folder_items(files):
        return FILES, items
    return "", [Item(file.name, "", file) for file in files]


def _without_page_pictures(entries: list[FileEntry]) -> list[FileEntry]:
    """Google Docs saves a web page with its pictures in a folder beside it. They are no essays."""
    pages = (entry.name for entry in entries if format_suffix(entry.name) in HTML_SUFFIXES)
    folders = {name[: name.rfind("/") + 1] for name in pages}
    return [
        entry
        for entry in entries
        if not ((picture := _PAGE_PICTURE.fullmatch(entry.name)) and (picture[1] or "") in folders)
    ]


def read_item(item: Item, download: str, platform: str, several: bool, warn: Warn) -> Record:
    """The item's essay, or the reason why it cannot be read."""
    entry, student = item.entry, item.student
    file = EssayFile(as_document(item.typed)) if item.typed else read_essay_file(entry, warn)
    if platform == CANVAS.platform and student and file.heading:
        # "Essay 1: Ada Lovelace", where the file's name has only "lovelaceada".
        student = file.heading.rpartition(": ")[2]
    text = file.document if file.error else mark_name(file.document, student)
    cells = {"id": item.id, "text": text.with_note(as_document(item.comment))}
    submission = SubmissionInfo(student, entry.name, several, item.group) if platform else None
    return Record(f"{download}/{entry.name}", cells, file.error, submission)


def origins_of(platform: str | None, essays: Sequence[Essay]) -> list[Origin]:
    """For each essay of one download or table, its student and its attempt."""
    origins, layout = [], LAYOUTS.get(platform or "")
    for essay in essays:
        info = essay.handed_in
        key = essay.id.strip() if essay.has_id else ""
        attempt = layout.attempt(info.file) if layout else None
        origins.append(Origin(platform or "", key, info.student, info.file, info.group, attempt))
    if layout not in (CANVAS, ANONYMOUS_CANVAS):
        return origins
    # Canvas numbers each file, but a download holds only the latest attempt of each student.
    latest = {o.id: o.attempt for o in sorted(origins, key=lambda origin: origin.attempt or 0)}
    return [replace(origin, attempt=latest[origin.id]) for origin in origins]
