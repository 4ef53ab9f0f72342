"""Blackboard's attempts: a receipt for each, which may hold a typed essay, and any files."""

import io
import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from aes_sdk.core.errors import InputError
from aes_sdk.formats import limits
from aes_sdk.formats.entries import Entry, Item
from aes_sdk.formats.records import Warn
from aes_sdk.formats.streams import text_lines, text_up_to
from aes_sdk.lms.layout import Layout

# The id here is still the assignment's title and the username. The receipt names the student.
_NAME = re.compile(
    r"(?P<student>)(?P<attempt>(?P<id>.+?)_attempt_\d{4}(?:-\d\d){5})"
    r"(?:(?P<receipt>\.txt)|_.+)",
    re.DOTALL,
)
_STUDENT = re.compile(r"[^:\r\n]{1,20}:[ \t]*([^\r\n]*?)(?:[ \t]*\(([^()\r\n]+)\))?[ \t]*[\r\n]")
_FIELD = re.compile(r"^Submission Field:", re.M)
_AFTER_FIELD = re.compile(r"^Comments:", re.M), re.compile(r"^Files:", re.M)
_COMMENT = re.compile(r"Comments:(.*?)(?:^Files:|\Z)", re.M | re.DOTALL)
_NOTHING_TYPED = "There is no student submission text data for this assignment."


class _Receipt(NamedTuple):
    student: str = ""
    username: str | None = None
    typed: str | None = None  # None if the receipt cannot be made out.
    comment: str = ""


def _receipt(entry: Entry, warn: Warn) -> _Receipt:
    try:
        # Not as a document: the essay's markup is parsed once, without the receipt around it.
        lines = text_lines(io.BufferedReader(io.BytesIO(entry.read())), entry.name, warn)
        text = text_up_to(lines, limits.MARKUP)
    except InputError:
        return _Receipt()
    named = _STUDENT.match(text[:500])
    student, username = named.groups() if named else ("", None)
    if not (field := _FIELD.search(text)):
        return _Receipt(student, username)
    typed = text[field.end() :]
    # The last heading of its kind: the essay may have a line that begins the same.
    ends = next(filter(None, (list(heading.finditer(typed)) for heading in _AFTER_FIELD)), None)
    end = ends[-1].start() if ends else len(typed)
    typed, comment = typed[:end].strip(), _COMMENT.match(typed, end)
    typed = "" if typed == _NOTHING_TYPED else typed
    return _Receipt(student, username, typed, comment[1].strip() if comment else "")


def _with_receipts(items: list[Item], warn: Warn) -> Iterator[Item]:
    named = [(item.entry, BLACKBOARD.match(item.entry)) for item in items]
    receipts = {e.name: _receipt(e, warn) for e, name in named if name and name["receipt"]}
    people = {name["id"]: receipts[e.name] for e, name in named if name and name["receipt"]}
    owners = list({name["id"]: None for _, name in named if name})
    with_files = {name["id"] for _, name in named if name and not name["receipt"]}
    # Both the assignment's title and a username may hold underscores.
    columns = zip(*(owner.split("_")[:-1] for owner in owners), strict=False)
    shared = sum(len(parts[0]) + 1 for parts in takewhile(lambda own: len(set(own)) == 1, columns))

    for entry, name in named:
        if not name:
            yield Item(entry.name, "", entry)
            continue
        owner = name["id"]
        person = people.get(owner, _Receipt())
        confirmed = person.username and owner.endswith(f"_{person.username}")
        username = str(person.username) if confirmed else owner[shared:]
        attempt = receipts.get(f"{entry.name[: entry.name.rfind('/') + 1]}{name['attempt']}.txt")
        comment = attempt.comment if attempt else ""
        if not name["receipt"]:
            yield Item(username, person.student, entry, comment=comment)
        elif typed := receipts[entry.name].typed:
            yield Item(username, person.student, entry, typed, comment=comment)
        elif owner not in with_files:
            warn(
                f"{entry.name} is a receipt with no file, and no text under 'Submission Field:'. "
                f"{username} gets no row for it."
            )


BLACKBOARD: Layout = Layout("Blackboard", _NAME, finish=_with_receipts)
