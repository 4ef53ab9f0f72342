"""Tells which student a graded essay's stored id names, in whatever form it was written."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

_ENDING = re.compile(r"\.(?:docx?|pdf|odt|rtf|html?|md|txt)$", re.IGNORECASE)
_NUMBER = re.compile(r"(?:participant )?0*(\d+)(?:\.0)?")
_KINDS = {
    "row": re.compile(r"\d{1,3}$"),
    "number": re.compile(r"\d+$"),
    "file": re.compile(f".*{_ENDING.pattern}", re.IGNORECASE),
    "address": re.compile(r"\S+@"),
    "name": re.compile(r"\D+[ ,]\D+$"),
}
_FEWEST_RENAMED = 3
_FEWEST_IN_A_SECTION, _SHARE_OF_A_SECTION = 5, 0.2  # Where several sections were graded together.


class Writer(NamedTuple):
    """Who handed an essay in."""

    id: str  # As shown to the teacher.
    author: str  # The same for all files of one student, and for all members of a group.
    aliases: tuple[str, ...] = ()  # Other names that a graded essay may be stored under.
    has_id: bool = True  # If not, `id` is only the essay's position.


def without_ending(name: str) -> str:
    """Drop a file ending: one essay may be saved in two formats, or be named without either."""
    return _ENDING.sub("", name)


def authors_named(stored: str, students: Sequence[Writer]) -> set[str]:
    """The authors who have exactly this id, or else the only one who has it in another form."""
    if same := {student.author for student in students if student.has_id and student.id == stored}:
        return same
    wanted = _forms(stored)
    alike = {
        student.author
        for student in students
        for name in ((student.id, *student.aliases) if student.has_id else student.aliases)
        if wanted & _forms(name)
    }
    return alike if len(alike) == 1 else set()


def foreign_ids(
    stored: Sequence[str], holders: Mapping[str, Sequence[Writer]], essays: int
) -> set[str]:
    """The stored ids that are from another system than this run's, and so name nobody in it.

    `holders` maps each stored id to the students who handed in that text; the run has `essays`.
    One graded essay under a new id is a copy. If most are, the class simply has other ids.
    """
    totals = Counter(map(_kind, stored))
    kept, renamed, in_another_kind = Counter[str](), Counter[str](), Counter[str]()
    for stored_id, students in holders.items():
        kind = _kind(stored_id)
        if authors_named(stored_id, students):
            kept[kind] += 1
        elif students:
            renamed[kind] += 1
            in_another_kind[kind] += all(_kind(student.id) != kind for student in students)
    enough = max(_FEWEST_IN_A_SECTION, _SHARE_OF_A_SECTION * essays)
    foreign = {
        kind
        for kind, count in renamed.items()
        if count >= max(_FEWEST_RENAMED, kept[kind] + 1)
        and (2 * count > totals[kind] or in_another_kind[kind] >= enough)
    }
    return {stored_id for stored_id in stored if _kind(stored_id) in foreign}


def _kind(stored: str) -> str:
    return next((kind for kind, form in _KINDS.items() if form.match(stored)), "other")


def _forms(name: str) -> set[str]:
    """An id's equivalent forms: without leading zeros, or as "Lovelace, Ada" or "lovelaceada"."""
    name = without_ending(name.strip().removeprefix("'")).casefold()
    if number := _NUMBER.fullmatch(name):
        return {number[1]}
    parts = re.split(r"[\s,_]+", name)
    letters = [re.sub("['-]", "", part) for part in parts]
    if not all(map(str.isalpha, letters)):
        return {" ".join(parts)}
    return {"".join(letters[index:] + letters[:index]) for index in range(len(letters))}
