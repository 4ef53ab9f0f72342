"""Whose a graded essay is, when the id that it was stored under may have another form."""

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


class Student(NamedTuple):
    """Who handed an essay in."""

    id: str  # As the teacher is told it.
    author: str  # The same for all files of one student, and for all members of a group.
    aliases: tuple[str, ...] = ()  # What else a graded essay may know them by, such as a name.
    has_id: bool = True  # If not, `id` only says where the essay stands.


def without_ending(name: str) -> str:
    """An essay may be saved in two formats, and a teacher may type its name with neither."""
    return _ENDING.sub("", name)


def authors_named(stored: str, students: Sequence[Student]) -> set[str]:
    """Those of the students who have this id, or else the only one who has it in another form."""
    if same := {own.author for own in students if own.has_id and own.id == stored}:
        return same
    wanted = _forms(stored)
    alike = {
        own.author
        for own in students
        for name in ((own.id, *own.aliases) if own.has_id else own.aliases)
        if wanted & _forms(name)
    }
    return alike if len(alike) == 1 else set()


def foreign_ids(
    stored: Sequence[str], holders: Mapping[str, Sequence[Student]], essays: int
) -> set[str]:
    """The stored ids that are from another system than this run's, and so name nobody in it.

    `holders` has, by stored id, those who handed in that very text, of `essays` in all. One graded
    essay under a new id is a copy. Most of them under new ids are a class with other ids.
    """
    totals = Counter(map(_kind, stored))
    balance: dict[str, list[int]] = {kind: [0, 0, 0] for kind in totals}
    for own, students in holders.items():
        if students:
            counts = balance[_kind(own)]
            is_renamed = not authors_named(own, students)
            counts[is_renamed] += 1
            counts[2] += is_renamed and all(_kind(one.id) != _kind(own) for one in students)
    enough = max(_FEWEST_IN_A_SECTION, _SHARE_OF_A_SECTION * essays)
    foreign = {
        kind
        for kind, (kept, renamed, in_another_kind) in balance.items()
        if renamed >= max(_FEWEST_RENAMED, kept + 1)
        and (2 * renamed > totals[kind] or in_another_kind >= enough)
    }
    return {own for own in stored if _kind(own) in foreign}


def _kind(stored: str) -> str:
    return next((kind for kind, form in _KINDS.items() if form.match(stored)), "other")


def _forms(name: str) -> set[str]:
    """A spreadsheet drops leading zeros. A name may stand as "Lovelace, Ada" or "lovelaceada"."""
    name = without_ending(name.strip().removeprefix("'")).casefold()
    if number := _NUMBER.fullmatch(name):
        return {number[1]}
    parts = re.split(r"[\s,_]+", name)
    letters = [re.sub("['-]", "", own) for own in parts]
    if not all(map(str.isalpha, letters)):
        return {" ".join(parts)}
    return {"".join(letters[at:] + letters[:at]) for at in range(len(letters))}
