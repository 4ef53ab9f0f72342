"""Reads the files that a teacher drops in. What a class makes of them is in students.py."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import PurePath
from typing import IO

from aes_sdk.classroom.cells import kept_cells
from aes_sdk.classroom.model import StudentList, Submission, new_id
from aes_sdk.core.errors import InputError, Problem, Remark
from aes_sdk.core.flags import MAX_CHARACTERS
from aes_sdk.core.text.admission import Refusal, admit
from aes_sdk.core.text.document import Document
from aes_sdk.formats import limits
from aes_sdk.formats.documents import format_suffix
from aes_sdk.formats.essays import Essay, read_essays
from aes_sdk.formats.records import FILES, FileEntry, Table
from aes_sdk.formats.sources import holds_many, is_system, read_limited
from aes_sdk.formats.tables.choosing import choose_columns
from aes_sdk.formats.tables.columns import Columns
from aes_sdk.lms.downloads import origins_of, read_download
from aes_sdk.lms.folders import CHOOSE_TEAMS_ASSIGNMENT, common_folder, teams_assignment
from aes_sdk.lms.inputs import read_input
from aes_sdk.lms.platforms import read_roster
from aes_sdk.lms.protocol import Origin

_LARGEST_LIST = 30 * limits.MB
_MOST_PROBLEMS = 10

Limited = Callable[[Iterator[Essay]], Iterator[Essay]]
Reader = Callable[[Columns, "Drop", Limited], list[Submission]]


@dataclass
class Drop:
    """What some files hold. Each source is one zip, one table, or all the loose files."""

    sources: list[list[Submission]] = field(default_factory=list)
    lists: dict[str, StudentList] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)  # One for each file that could not be read.
    notes: list[str] = field(default_factory=list)
    is_one_document: bool = False  # Dropped alone, it comes back even if it was removed.

    @property
    def essays(self) -> list[Submission]:
        """The essays of all sources. They belong to no student yet."""
        return [essay for source in self.sources for essay in source]

    def note(self, message: str) -> None:
        """Keep a reader's warning."""
        if not isinstance(message, Remark):
            self.notes.append(message)


def read_drop(
    files: Sequence[tuple[str, IO[bytes]]], columns: Columns, limited: Limited = iter
) -> Drop:
    """Read each file from its path and content. Raise InputError if none can be read."""
    drop, readers, loose = Drop(), list[Reader](), list[FileEntry]()
    for path, stream in files:
        *folders, name = parts = path.split("/")
        if folders and any(map(is_system, parts)):
            continue
        if holds_many(name) and len(folders) < 2:  # Any deeper, a sheet or zip is a student's file.
            readers.append(partial(_read_file, name, stream))
        else:
            loose.append(FileEntry(path, partial(_content, stream)))
    if loose:
        readers.append(partial(_read_loose, sorted(loose, key=lambda entry: entry.name)))
    drop.is_one_document = len(files) == len(loose) == 1
    for read in readers:
        wanted = columns.teams_assignment or teams_assignment_in(drop.essays)
        try:
            drop.sources.append(read(replace(columns, teams_assignment=wanted), drop, limited))
        except InputError as error:
            if getattr(error.message, "code", "") == CHOOSE_TEAMS_ASSIGNMENT:
                raise
            drop.problems.append(error.message)
    if not (drop.essays or drop.lists):
        raise InputError(_as_one(drop.problems or ["Add at least one file."]))
    return drop


def teams_assignment_in(essays: Iterable[Submission]) -> str | None:
    """The assignment in Teams that these essays were handed in for, if any."""
    return next(filter(None, (teams_assignment(essay.origin.file) for essay in essays)), None)


def _as_one(problems: Sequence[str]) -> str:
    """Give every cause. A message has room for one coded remedy, so that problem goes last."""
    *others, last = sorted(problems[:_MOST_PROBLEMS], key=lambda each: isinstance(each, Problem))
    causes = [problem.cause if isinstance(problem, Problem) else problem for problem in others]
    if unnamed := len(problems[_MOST_PROBLEMS:]):
        causes.insert(0, f"{unnamed:,} more file(s) than these could not be read.")
    if not isinstance(last, Problem):
        return " ".join([*causes, last])
    return Problem(last.code, " ".join([*causes, last.cause]), last.remedy, **last.facts)


def submission_of(origin: Origin, text: Document, error: str | None = None) -> Submission:
    """Make a submission, with an error if its text cannot be scored, as a bare link cannot."""
    if is_refused := isinstance(admitted := admit(text), Refusal):
        error = error or admitted.error
    received = datetime.now(UTC).isoformat(timespec="microseconds")
    essay = Submission(new_id(), origin, text, not (is_refused or error), error, received=received)
    is_kept = len(text) <= MAX_CHARACTERS or essay.concerns
    return essay if is_kept else replace(essay, text=Document())


def _content(stream: IO[bytes]) -> bytes:
    stream.seek(0)  # A group's file is read for each member.
    return read_limited(stream)


def _read_loose(
    entries: list[FileEntry], columns: Columns, drop: Drop, limited: Limited
) -> list[Submission]:
    table = read_download("The upload", entries, drop.note, columns.teams_assignment)
    essays = _submissions(table, Columns(), drop, limited)
    # A file has the same name whether it is dropped alone or in its folder.
    root = common_folder([entry.name for entry in entries]) if entries[1:] else ""
    return [
        replace(e, origin=replace(e.origin, id=e.origin.id.removeprefix(root)))
        if e.origin.platform == FILES
        else e
        for e in essays
    ]


def _read_file(
    name: str, stream: IO[bytes], columns: Columns, drop: Drop, limited: Limited
) -> list[Submission]:
    if format_suffix(name) == ".zip":  # The teacher's choice of columns is for a sheet.
        return _submissions(read_input(name, stream, columns, drop.note), Columns(), drop, limited)
    if (roster := read_roster(name, content := stream.read())) is None:
        return _submissions(read_input(name, content, columns, drop.note), columns, drop, limited)
    if len(content) > _LARGEST_LIST:
        raise InputError(f"{name} is over {limits.in_words(_LARGEST_LIST)}. Export less.")
    if roster.kind in drop.lists:
        raise InputError(f"{name} is a second {roster.kind}, and was left out. A class has one.")
    drop.lists[roster.kind] = StudentList(name, content, roster)
    return [
        submission_of(Origin(roster.platform, row.key, row.name, group=row.group), row.text)
        for row in roster.students.values()
        if row.online_text.strip()
    ]


def _submissions(table: Table, columns: Columns, drop: Drop, limited: Limited) -> list[Submission]:
    table, columns = choose_columns(table, columns, drop.note)
    essays, submissions = list(limited(read_essays(table, columns, drop.note))), list[Submission]()
    kept = kept_cells(table, columns.text.find(table.columns), [essay.record for essay in essays])
    sheet = PurePath(table.name).stem
    for essay, origin, cells in zip(essays, origins_of(table.platform, essays), kept, strict=True):
        # Where no id is known, the name is only a label: it may be another student's too.
        is_name = origin.id == origin.name.strip() and not re.search(r"[\d@]", origin.id)
        if not essay.has_id or (is_name and not origin.file):
            label = origin.name.strip() or f"{sheet} {essay.id.strip() or len(submissions) + 1}"
            origin = replace(origin, platform=FILES, id=label)
        elif origin.platform == FILES and origin.group:  # A student's folder is like a table's id.
            origin = Origin("", origin.group, origin.name, origin.file)
        elif origin.file and not origin.ids:
            origin = replace(origin, platform=FILES)
        submission = submission_of(origin, essay.text, essay.record.error)
        submissions.append(replace(submission, cells=cells))
    return submissions
