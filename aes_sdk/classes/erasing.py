"""Where a tenant's classes name students, and taking one student out of them."""

import re
from collections.abc import Iterator, Set
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePath

from aes_sdk.classes import rosters
from aes_sdk.classes.intake import GRADEBOOK, WORKSHEET
from aes_sdk.classes.records import Author
from aes_sdk.classes.storage import Classes, Editing
from aes_sdk.core.errors import UnknownClassError
from aes_sdk.core.prompts.identities import (
    MOODLE,
    Id,
    Mention,
    Person,
    Place,
    id_of,
    moodle_ids,
    name_key,
)
from aes_sdk.formats.records import FILES

ESSAYS = "essays"
PARTS = (ESSAYS, GRADEBOOK, WORKSHEET)


def mentions_in(classes: Classes) -> list[Mention]:
    """Of every essay, and every row of a gradebook or worksheet."""
    rooms = classes.all()
    rows = [
        mention
        for room in rooms
        for kind, companion in room.companions().items()
        for mention in rosters.mentions_in(companion, Place(kind, room.id))
    ]
    names = {own.value: row.name for row in rows for own in row.ids if own.kind == MOODLE}
    essays = (
        Mention(Place(ESSAYS, room.id), author.id, _ids_of(author, names), author.name)
        for room in rooms
        for author in room.authors()
    )
    return [*rows, *essays]


def erase(classes: Classes, person: Person, given: str) -> None:
    """Each class changes in one transaction. Everyone else's rows, marks and undo steps stay.

    The store's `erase_deleted` should follow, once for all classes.
    """
    keys = {part: person.keys(part) for part in PARTS}
    last = {own.place.name for own in person.mentions if any(given == id.value for id in own.ids)}
    listing = {*keys[GRADEBOOK], *keys[WORKSHEET]}
    # What links the ids goes last, so that a deletion that was cut short can be repeated.
    for room in sorted(classes.all(), key=lambda own: (own.id in listing, own.id in last)):
        holds = room.id in listing or room.id in keys[ESSAYS]
        sources = (room.id, *room.settings.learns_from)
        named = {key for own in sources for key in keys[ESSAYS].get(own, ())}
        if holds or named:
            with suppress(UnknownClassError), classes.editing(room.id, erase=False) as editing:
                if holds:
                    _take_out(editing, person)
                _unname(editing, named - {own.id for own in editing.authors()})


def _ids_of(author: Author, participants: dict[str, str]) -> frozenset[Id]:
    """No id, where the essay came in a table or as a file, and so its kind is not known."""
    if author.platform in ("", FILES):
        return frozenset()
    kind, numbers = author.platform.lower().replace(" ", "-"), re.findall("[0-9]+", author.id)
    if kind != MOODLE or len(numbers) != 1:
        return frozenset([id_of(kind, author.id)])
    # A group's folder in the zip has a number too, which may be an unrelated participant's.
    listed = name_key(participants.get(author.id, "")) if author.id.isdecimal() else ""
    if listed and name_key(author.name) not in (listed, name_key("Participant")):
        return frozenset([Id("group", author.id)])
    return moodle_ids(numbers[0], author.id)


def _take_out(room: Editing, person: Person) -> None:
    keys = {part: person.keys(part).get(room.id, set()) for part in PARTS}
    papers = [own for own in room.papers() if own.author.id in keys[ESSAYS]]
    room.remove(own.number for own in papers)
    for kind, companion in room.companions().items():
        if keys[kind]:
            room.keep(kind, rosters.without(companion, Place(kind, room.id), keys[kind]))
    files = {PurePath(own.author.file or own.author.id) for own in papers}
    naming = re.compile("|".join(_patterns(person, files)), re.IGNORECASE)
    room.update(notes=[own for own in room.notes if not naming.search(own)])
    if room.settings.title in {own.stem[:200] for own in files}:  # It was made of their one file.
        room.update(settings=replace(room.settings, title="Class").to_json())


def _patterns(person: Person, files: Set[PurePath]) -> Iterator[str]:
    words = {own.value for own in person.ids} | set(map(str, files))
    for word in words.union(*((own.key, own.name) for own in person.mentions)) - {""}:
        yield rf"(?<![^\W_]){re.escape(word)}(?![^\W_])"


def _unname(room: Editing, ids: Set[str]) -> None:
    """Others' drafts name the student as a copy, and the findings quote their mistakes.

    No draft with a flag is ever kept with a decision, so no decision or undo step names a copy.
    """
    if ids:
        room.draft({own.number: None for own in room.papers() if ids & set(own.copies)})
        room.update(findings=None, teaches=True)
