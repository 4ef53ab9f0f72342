"""How each platform names the files of its download. The names give the student and attempt."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from itertools import takewhile
from typing import NamedTuple

from aes_sdk.core.errors import InputError
from aes_sdk.formats import limits
from aes_sdk.formats.documents import refusal
from aes_sdk.formats.records import FileEntry, Warn
from aes_sdk.formats.streams import decode

_LONGEST_NAME = 1000


class Item(NamedTuple):
    """A file that is an essay, and whose it is."""

    id: str  # The platform's id for the student, or else the file's path.
    student: str
    entry: FileEntry
    typed: str | None = None  # The essay, if it stood in a receipt and not in a file of its own.
    comment: str = ""  # What the student wrote to the teacher when handing it in.
    group: str = ""  # The same for items that have one author under several ids.


def _digits(text: str) -> int:
    return int(re.sub(r"\D", "", text))


class Layout(NamedTuple):
    """One platform's way to name files."""

    platform: str
    # With the groups `student`, `id` and perhaps `attempt`. Without an id, the name is the id.
    pattern: re.Pattern[str]
    in_folders: bool = False  # Whether the pattern is for the whole path, or the file's name.
    # Drops the files that the platform adds itself, or reads them.
    finish: Callable[[list[Item], Warn], Iterable[Item]] = lambda items, _: items
    read_attempt: Callable[[str], int | None] = _digits

    def match(self, path: str) -> re.Match[str] | None:
        """Match a path against the pattern. None if the platform would not have used this name."""
        name = path if self.in_folders else path.rpartition("/")[2]
        return self.pattern.fullmatch(name) if len(path) < _LONGEST_NAME else None

    def fits(self, entries: Sequence[FileEntry]) -> bool:
        """Whether at least half of the files have this platform's names."""
        matching = sum(bool(self.match(entry.name)) for entry in entries)
        return matching > 0 and 2 * matching >= len(entries)

    def items(self, entries: Sequence[FileEntry], warn: Warn) -> list[Item]:
        """An item for each essay. A file of another name has its path as its id."""
        return list(self.finish(list(map(self._item, entries)), warn))

    def attempt(self, path: str) -> int | None:
        """A number that is larger for a file that was handed in later, if the name tells."""
        match = self.match(path)
        attempt = match.groupdict().get("attempt") if match else None
        return self.read_attempt(attempt) if attempt else None

    def _item(self, entry: FileEntry) -> Item:
        if not (match := self.match(entry.name)):
            return Item(entry.name, "", entry)
        student = match["student"].strip()
        return Item((match["id"] or "").strip() or student, student, entry)


# Canvas numbers attachments in the order in which they were uploaded.
CANVAS = Layout(
    "Canvas",
    re.compile(
        r"(?P<student>[^\sA-Z.-]*?)(?:_LATE|_late)?_(?P<id>[1-9]\d*)"
        r"_(?:(?P<attempt>[1-9]\d*)_.+|text\.html|link\.html)"
    ),
)
ANONYMOUS_CANVAS = Layout(
    "anonymous Canvas",
    re.compile(r"(?:LATE_|late_)?anon_(?P<student>)(?P<id>[A-Za-z0-9]+)_(?:(?P<attempt>\d+)_)?.+"),
)


def participant_number(identifier: str) -> str | None:
    """The N of "Participant N", in any language."""
    numbers = re.findall("[0-9]+", identifier)
    return str(numbers[0]) if len(numbers) == 1 else None


def is_online_text(path: str) -> bool:
    """Whether a file was typed into Moodle, or put into what was typed."""
    return "_assignsubmission_onlinetext" in path


def _without_embedded(items: list[Item], _: Warn) -> list[Item]:
    """Drop pictures and recordings in online text, which are not separate submissions."""
    online = [item for item in items if is_online_text(item.entry.name)]
    with_page = {item.id for item in online if not refusal(item.entry.name)}
    embedded = {item for item in online if item.id in with_page and refusal(item.entry.name)}
    return [item for item in items if item not in embedded]


# A group's name and number stand in place of a student's. The default group has no number.
MOODLE = Layout(
    "Moodle",
    re.compile(
        r"(?:.*/)?(?P<student>[^/]*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+[/_].*", re.DOTALL
    ),
    in_folders=True,
    finish=_without_embedded,
)

# The id is the school's, which a student need not have.
SCHOOLOGY = Layout(
    "Schoology",
    re.compile(
        r"(?:.*/)?(?P<student>[^/]+?)(?: -(?P<id>| [^/]*))?/Revision (?P<attempt>\d+) - [^/]+/.+",
        re.DOTALL | re.IGNORECASE,
    ),
    in_folders=True,
)

# It has no ids. lms/folders.py chooses the assignment, and leaves out the working files.
TEAMS = Layout(
    "Teams",
    re.compile(
        r"(?:.*?/)??(?:(?P<submitted>Submitted)|Working) files/(?P<student>[^/]+)(?P<id>)"
        r"/(?P<assignment>[^/]+)/(?:Version (?P<attempt>\d+)/)?.+",
        re.DOTALL | re.IGNORECASE,
    ),
    in_folders=True,
)


def _without_index(items: list[Item], _: Warn) -> list[Item]:
    return [item for item in items if item.student or item.entry.base_name.lower() != "index.html"]


def _brightspace_time(text: str) -> int | None:
    """A sortable number from "Oct 10, 2026 905 PM". None for a date in another language."""
    try:
        day, clock, half = text.strip().rsplit(" ", 2)
        moment = datetime.strptime(f"{day} {clock:0>4} {half[:2]}", "%b %d, %Y %I%M %p")
    except ValueError:
        return None
    return int(f"{moment:%Y%m%d%H%M}")


BRIGHTSPACE = Layout(
    "Brightspace",
    re.compile(
        r"(?:.*/)?(?P<id>\d+)-\d+ - (?P<student>[^/]+?) ?- (?P<attempt>[^/]*\d{4}[^/]*)(/.+)?",
        re.DOTALL,
    ),
    in_folders=True,
    finish=_without_index,
    read_attempt=_brightspace_time,
)

# Blackboard adds a receipt to each attempt. It names the student, and may hold a typed essay.
_STUDENT = re.compile(r"[^:\r\n]{1,20}:[ \t]*([^\r\n]*?)(?:[ \t]*\(([^()\r\n]+)\))?[ \t]*[\r\n]")
_FIELD = re.compile(r"^Submission Field:", re.M)
_AFTER_FIELD = re.compile(r"^Comments:", re.M), re.compile(r"^Files:", re.M)
_COMMENT = re.compile(r"Comments:(.*?)(?:^Files:|\Z)", re.M | re.DOTALL)
_NOTHING_TYPED = "There is no student submission text data for this assignment."


class _Receipt(NamedTuple):
    student: str = ""
    username: str | None = None
    typed: str = ""
    comment: str = ""


def _receipt(entry: FileEntry, warn: Warn) -> _Receipt:
    try:
        # Not as a document: the essay's markup is parsed once, without the receipt around it.
        text = decode(entry.read(), entry.name, warn, limits.MARKUP)
    except InputError:
        return _Receipt()
    named = _STUDENT.match(text[:500])
    student, username = named.groups() if named else ("", None)
    if not (field := _FIELD.search(text)):
        return _Receipt(student, username)
    typed = text[field.end() :]
    # Take the last such heading, because a line of the essay may begin with the same word.
    ends = next(filter(None, (list(heading.finditer(typed)) for heading in _AFTER_FIELD)), None)
    end = ends[-1].start() if ends else len(typed)
    typed, comment = typed[:end].strip(), _COMMENT.match(typed, end)
    typed = "" if typed == _NOTHING_TYPED else typed
    return _Receipt(student, username, typed, comment[1].strip() if comment else "")


def _with_receipts(items: list[Item], warn: Warn) -> Iterator[Item]:
    """Take names and typed essays from the receipts, and cut "title_username" ids to usernames."""
    named = [(item.entry, BLACKBOARD.match(item.entry.name)) for item in items]
    receipts = {e.name: _receipt(e, warn) for e, name in named if name and name["receipt"]}
    people = {name["id"]: receipts[e.name] for e, name in named if name and name["receipt"]}
    with_files = {name["id"] for _, name in named if name and not name["receipt"]}
    # Both the title and a username may hold underscores. The title is what all ids begin with.
    parts = zip(*(owner.split("_")[:-1] for owner in {*people, *with_files}), strict=False)
    title_length = sum(len(part[0]) + 1 for part in takewhile(lambda p: len(set(p)) == 1, parts))

    for entry, name in named:
        if not name:
            yield Item(entry.name, "", entry)
            continue
        owner = name["id"]
        person = people.get(owner, _Receipt())
        is_confirmed = person.username and owner.endswith(f"_{person.username}")
        username = str(person.username) if is_confirmed else owner[title_length:]
        folder = entry.name.removesuffix(entry.base_name)
        receipt = receipts.get(f"{folder}{owner}_attempt_{name['attempt']}.txt", _Receipt())
        if not name["receipt"]:
            yield Item(username, person.student, entry, comment=receipt.comment)
        elif receipt.typed:
            yield Item(username, person.student, entry, receipt.typed, receipt.comment)
        elif owner not in with_files:
            warn(
                f"{entry.name} is a receipt with no file, and no text under 'Submission Field:'. "
                f"{username} gets no row for it."
            )


BLACKBOARD: Layout = Layout(
    "Blackboard",
    re.compile(
        r"(?P<student>)(?P<id>.+?)_attempt_(?P<attempt>\d{4}(?:-\d\d){5})"
        r"(?:(?P<receipt>\.txt)|_.+)",
        re.DOTALL,
    ),
    finish=_with_receipts,
)

# Tried in this order, from the most specific pattern to the least.
LAYOUTS = {
    layout.platform: layout
    for layout in (TEAMS, MOODLE, SCHOOLOGY, BLACKBOARD, BRIGHTSPACE, ANONYMOUS_CANVAS, CANVAS)
}
