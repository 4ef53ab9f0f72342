"""Files that a teacher drops in, read as `aes score` reads them, and joined to the class."""

import hashlib
import re
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, count
from pathlib import Path

from aes_sdk.classes.concerns import concerns_in
from aes_sdk.classes.records import Author, Paper
from aes_sdk.classes.storage import Companion, Editing
from aes_sdk.core.errors import InputError, Remark
from aes_sdk.core.flags import MAX_CHARACTERS
from aes_sdk.core.text.admission import Refusal, admit
from aes_sdk.core.text.document import Document
from aes_sdk.formats import limits
from aes_sdk.formats.documents import format_suffix
from aes_sdk.formats.essays import Essay, read_essays
from aes_sdk.formats.records import FILES, Submission
from aes_sdk.formats.sources import holds_many, open_entries, open_table
from aes_sdk.formats.tables.choosing import choose_columns
from aes_sdk.formats.tables.columns import Columns
from aes_sdk.lms.canvas.gradebook import Gradebook, is_gradebook
from aes_sdk.lms.graded.roster import has_own_id
from aes_sdk.lms.inputs import open_input
from aes_sdk.lms.moodle.download import MOODLE
from aes_sdk.lms.moodle.worksheet import Worksheet, as_worksheet, cell

WORKSHEET, GRADEBOOK = "worksheet", "gradebook"
_LARGEST_COMPANION, _MOST_NOTES = 30 * limits.MB, 50

Limited = Callable[[Iterator[Essay]], Iterator[Essay]]


@dataclass
class Drop:
    """What some files hold. A file that cannot be read at all is one of the `problems`."""

    essays: list[tuple[Author, Document]] = field(default_factory=list)
    companions: dict[str, Companion] = field(default_factory=dict)
    worksheet: Worksheet | None = None
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def note(self, message: str) -> None:
        """Keep a reader's warning."""
        if not isinstance(message, Remark):
            self.notes.append(message)


def read_drop(
    paths: Sequence[Path], columns: Columns, kept: Companion | None, scratch: Path, limited: Limited
) -> Drop:
    """Each file lies in a folder of its own. `kept` is the class's worksheet, if it has one."""
    drop, sources, worksheet = Drop(), [], None
    for path in filter(lambda own: holds_many(own.name), paths):
        try:
            if not _take_companion(path, drop):
                sources.append(path)
            elif drop.companions.get(WORKSHEET, ("",))[0] == path.name:
                worksheet = path
        except InputError as error:
            drop.problems.append(str(error))
    if documents := [own for own in paths if not holds_many(own.name)]:
        sources.append(_gathered(documents, scratch / "loose" / "The upload"))
    from_moodle = list(filter(_is_moodles, sources))
    if worksheet is None and kept and from_moodle:
        worksheet = write_out(kept, scratch / "kept")
    readings = [(own, columns) for own in sources if not (worksheet and own in from_moodle)]
    if worksheet:
        readings += [(worksheet, Columns(submissions=own)) for own in from_moodle]
        if not from_moodle and drop.worksheet and drop.worksheet.online_text:
            readings.append((worksheet, Columns()))
    for source, own in readings:
        try:
            drop.essays += list(_read(source, own, drop, limited))
        except InputError as error:
            drop.problems.append(str(error))
    if not (drop.essays or drop.companions):
        raise InputError(" ".join(drop.problems))
    return drop


def write_out(companion: Companion, folder: Path) -> Path:
    """The readers take files."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / companion.name).write_bytes(companion.content)
    return folder / companion.name


def join(room: Editing, drop: Drop) -> int:
    """Add what the class lacks, and return how many essays that is. No essay is ever replaced."""
    papers = room.papers(with_text=True)
    if drop.worksheet:
        room.rename(renamed := _as_in_worksheet(papers, drop.worksheet))
        papers = [replace(own, author=renamed.get(own.number, own.author)) for own in papers]
    held: dict[str, list[Author]] = defaultdict(list)
    for paper in papers:
        held[paper.author.id].append(paper.author)
    new, seen = [], {(paper.author.id, own.text) for paper in papers for own in paper.concerns}
    for author, text in drop.essays:
        author = _apart_from_namesakes(author, held)
        # An essay that looks like a repeat may still tell of something new, as in hidden text.
        concerns = {(author.id, own.text) for own in concerns_in(text)}
        if concerns - seen or not _is_among(author, held[author.id]):
            new.append((author, text))
            held[author.id].append(author)
            seen |= concerns
    # A student who had handed in nothing, or nothing readable, now has.
    with_words = {author.id for author, _ in new if author.digest}
    stand_ins = [own for own in papers if own.author.id in with_words and not own.author.digest]
    room.remove(own.number for own in stand_ins if not (own.version or own.concerns))
    room.add(new)
    for kind, companion in drop.companions.items():
        room.keep(kind, companion)
    room.update(notes=list(dict.fromkeys([*drop.problems, *drop.notes]))[:_MOST_NOTES])
    return len(new)


def author_of(essay: Essay, platform: str = "") -> Author:
    """An essay that could not be scored, such as a bare link, says why at once."""
    handed_in = essay.record.submission or Submission(essay.name)
    admitted = admit(essay.text)
    error = essay.record.error or (admitted.error if isinstance(admitted, Refusal) else None)
    letters = "" if isinstance(admitted, Refusal) or error else _letters(essay.text)
    digest = letters and hashlib.sha256(letters.encode()).hexdigest()[:32]
    return Author(
        essay.id.strip(),
        handed_in.student,
        handed_in.file,
        handed_in.group,
        platform,
        error,
        digest,
    )


def _take_companion(path: Path, drop: Drop) -> bool:
    if format_suffix(path.name) == ".zip":
        return False
    try:
        with open_table(str(path), lambda _: None) as opened:
            table, worksheet = as_worksheet(opened)
            is_book = worksheet is None and is_gradebook(table.columns)
            rest = replace(table, records=iter(list(table.records))) if is_book else None
    except InputError:  # It is opened again with the teacher's options, and then says why.
        return False
    if not (worksheet or rest):
        return False
    if path.stat().st_size > _LARGEST_COMPANION:
        raise InputError(f"{path} is over {limits.in_words(_LARGEST_COMPANION)}. Export less.")
    kind = WORKSHEET if worksheet else GRADEBOOK
    if kind in drop.companions:
        raise InputError(f"{path} is a second {kind}, and was left out. A class has one.")
    if rest:
        Gradebook.of(rest)
    drop.companions[kind] = Companion(path.name, path.read_bytes())
    drop.worksheet = worksheet or drop.worksheet
    return True


def _gathered(documents: Sequence[Path], folder: Path) -> Path:
    """In one folder, so that an LMS's names are known again. Namesakes get folders of their own."""
    for number, path in enumerate(documents, 1):
        place = folder / str(number) if (folder / path.name).exists() else folder
        place.mkdir(parents=True, exist_ok=True)
        shutil.move(path, place)
    return folder


def _is_moodles(path: Path) -> bool:
    if path.is_dir() or format_suffix(path.name) == ".zip":
        with suppress(InputError), open_entries(path) as (entries, _):
            return MOODLE.fits(entries)
    return False


def _read(
    source: Path, columns: Columns, drop: Drop, limited: Limited
) -> Iterator[tuple[Author, Document]]:
    with open_input(str(source), columns, drop.note) as (opened, _):
        # The teacher's choice of a column is for a sheet, and not for files beside it.
        is_files = opened.platform == FILES or format_suffix(source.name) == ".zip"
        table, chosen = choose_columns(opened, Columns() if is_files else columns, drop.note)
        for essay in limited(read_essays(table, chosen, drop.note)):
            author = author_of(essay, table.platform or "")
            if not has_own_id(essay, chosen):  # In the next file, row 1 is another student.
                author = replace(author, id=author.name or f"{source.stem} {essay.id}")
            # What cannot be scored, such as a sentence beside a picture, may still be a concern.
            is_kept = len(essay.text) <= MAX_CHARACTERS or concerns_in(essay.text)
            yield author, essay.text if is_kept else Document()


def _apart_from_namesakes(author: Author, held: Mapping[str, list[Author]]) -> Author:
    """Where a file's name is all that is known, another essay.docx may be another student's."""
    if author.platform != FILES or not author.digest:
        return author
    ids = chain([author.id], (f"{author.id} ({number})" for number in count(2)))
    is_free = (key for key in ids if all(own.digest in ("", author.digest) for own in held[key]))
    return replace(author, id=next(is_free))


def _is_among(author: Author, held: Sequence[Author]) -> bool:
    if author.digest:
        return any(own.digest == author.digest for own in held)
    if author.error:
        return any(own.file == author.file for own in held)
    return bool(held)


def _as_in_worksheet(papers: Sequence[Paper], worksheet: Worksheet) -> dict[int, Author]:
    """Essays that came before their worksheet. A group's number is no student's, so names count."""
    rows = {worksheet.participant(row): row for row in worksheet.rows}
    renamed = {}
    for number, author in ((own.number, own.author) for own in papers):
        if author.platform == MOODLE.platform and (row := rows.get(author.id)):
            name, identifier = cell(row, worksheet.student), worksheet.identifier(row)
            if _letters(author.name) in (_letters(name), _letters(identifier).rstrip("0123456789")):
                renamed[number] = replace(author, id=identifier, name=name)
    return renamed


def _letters(text: str) -> str:
    return "".join(re.findall(r"[^\W_]+", text.casefold()))
