"""Works out which stored rows and essays are one student's, under all the ids that they have.

Each system numbers people on its own, so an id is a kind and a value: Canvas's user 500 need not
be Moodle's participant 500, nor the student whose SIS id is 500.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from aes_sdk.core.errors import ConflictError

PROMPT = "prompt"
MOODLE, EMAIL, PLAIN = "moodle", "email", "id"
# An LMS keeps these about a student, but does not name their essays by them.
SIS, LOGIN, INTEGRATION, ID_NUMBER, USERNAME = "sis", "login", "integration", "idnumber", "username"
_SECONDARY = {EMAIL, SIS, LOGIN, INTEGRATION, ID_NUMBER, USERNAME}
_PARTICIPANT = re.compile(
    r"(?:participante?|partecipante|teilnehmer\S{0,3}?|deelnemer|deltagare|peserta|dalyvis)"
    r"[\s_]?([0-9]+)",
    re.IGNORECASE,
)
_SHORT_NUMBER = re.compile("[0-9]{1,4}")  # Two systems often have these in common by chance.


class Id(NamedTuple):
    """A student's id in one system. Users write it as kind:value if the value is ambiguous."""

    kind: str
    value: str


class Place(NamedTuple):
    """A prompt, or one part of a class: its essays, its gradebook or its worksheet."""

    kind: str
    name: str  # The prompt's, or the class's id.
    store: Hashable = None  # Two stores may each have a prompt of one name.


@dataclass(frozen=True)
class Mention:
    """A row or an essay, stored under `key`. Without `ids`, the key's kind is not known."""

    place: Place
    key: str
    ids: frozenset[Id] = frozenset()
    name: str = ""


@dataclass(eq=False)
class Person:
    """All that is stored of one student."""

    mentions: list[Mention] = field(default_factory=list)
    ids: set[Id] = field(default_factory=set)

    @property
    def prompts(self) -> list[str]:
        """The names of the prompts that hold this student."""
        return sorted({m.place.name for m in self.mentions if m.place.kind == PROMPT})

    @property
    def classes(self) -> list[str]:
        """The ids of the classes that hold this student."""
        return list(dict.fromkeys(m.place.name for m in self.mentions if m.place.kind != PROMPT))

    def keys(self, kind: str, store: Hashable = None) -> dict[str, set[str]]:
        """The keys that this student is stored under, by the name of each place of this kind."""
        found = defaultdict(set)
        for mention in self.mentions:
            if (mention.place.kind, mention.place.store) == (kind, store):
                found[mention.place.name].add(mention.key)
        return dict(found)


def id_of(kind: str, value: str) -> Id:
    """A value with an @ is an email address, whatever column it came from."""
    return Id(EMAIL, value.casefold()) if "@" in value else Id(kind, value)


def moodle_ids(number: str, *identifiers: str) -> frozenset[Id]:
    """A participant's ids: the zip has the bare number, and the worksheet "Participant N"."""
    return frozenset(Id(MOODLE, value) for value in (number, f"Participant {number}", *identifiers))


def participant_number(key: str) -> str | None:
    """The N of "Participant N", in the languages whose word is known."""
    return match[1] if (match := _PARTICIPANT.fullmatch(key)) else None


def name_key(name: str) -> str:
    """A key that is equal for "Ada Lovelace", "Lovelace, Ada" and "lovelaceada"."""
    return "".join(sorted(filter(str.isalnum, name.casefold())))


def identify(given: str, mentions: Iterable[Mention]) -> Person:
    """The student with this id, who may have no mentions. Raise ConflictError if several fit."""
    people = _people(list(map(_with_evident_kind, mentions)))
    value = _plain(given)
    found = [person for person in people if any(value == id.value for id in person.ids)]
    if not found:
        kind, _, value = given.partition(":")
        found = [person for person in people if Id(kind.lower(), _plain(value)) in person.ids]
    if len(found) > 1:
        choices = ", ".join(sorted(_choice(person, _plain(value), found) for person in found))
        raise ConflictError(
            f"The id {given!r} fits {len(found)} different students, so nothing was done. Give "
            f"one of these in its place: {choices}."
        )
    return found[0] if found else Person()


def _plain(value: str) -> str:
    number = participant_number(value)
    return f"Participant {number}" if number else id_of(PLAIN, value).value


def _with_evident_kind(mention: Mention) -> Mention:
    number = None if mention.ids else participant_number(mention.key)
    return Mention(mention.place, mention.key, moodle_ids(number)) if number else mention


def _people(mentions: Sequence[Mention]) -> list[Person]:
    people = _linked([mention for mention in mentions if mention.ids])
    holders: dict[str, list[tuple[str, Person]]] = defaultdict(list)
    for person in people:
        for kind, value in person.ids:
            holders[value].append((kind, person))
    places: dict[Place, list[Mention]] = defaultdict(list)
    for mention in mentions:
        if not mention.ids:
            places[mention.place].append(mention)
    others: dict[str, Person] = defaultdict(Person)
    for together in places.values():
        kinds = _usual_kinds({_plain(mention.key) for mention in together}, holders)
        for mention in together:
            value = _plain(mention.key)
            if (owner := _owner(value, mention.name, kinds, holders.get(value, []))) is None:
                owner = others[value]
                owner.ids.add(Id(PLAIN, value))
            owner.mentions.append(mention)
    return [*people, *others.values()]


def _linked(mentions: Sequence[Mention]) -> list[Person]:
    """Group mentions by person (union-find). They join on an id, or a name and an id's value."""
    parents = list(range(len(mentions)))

    def root(index: int) -> int:
        while parents[index] != index:
            parents[index] = parents[parents[index]]
            index = parents[index]
        return index

    keys: dict[tuple[Place, Id], set[str]] = defaultdict(set)
    for mention in mentions:
        for id in mention.ids:
            keys[mention.place, id].add(mention.key)
    # What two rows of one list have in common, such as a parent's address, identifies nobody.
    shared = {id for (_, id), rows in keys.items() if len(rows) > 1 and id.kind in _SECONDARY}
    first: dict[Hashable, int] = {}
    for index, mention in enumerate(mentions):
        links: list[Hashable] = list(ids := mention.ids - shared)
        if name := name_key(mention.name):
            links += [("name", name, id.value) for id in ids]
        for link in links:
            parents[root(index)] = root(first.setdefault(link, index))
    people: dict[int, Person] = defaultdict(Person)
    for index, mention in enumerate(mentions):
        people[root(index)].mentions.append(mention)
        people[root(index)].ids |= mention.ids
    return list(people.values())


def _usual_kinds(values: set[str], holders: Mapping[str, list[tuple[str, Person]]]) -> set[str]:
    """The kind of id that a prompt or table uses, if most of its ids are known to be of it."""
    counts = Counter(kind for value in values for kind in {k for k, _ in holders.get(value, [])})
    most = max(counts.values(), default=0)
    is_evident = most > 1 and 2 * most > len(values)
    return {kind for kind, count in counts.items() if count == most and is_evident}


def _owner(
    value: str, name: str, kinds: set[str], holders: list[tuple[str, Person]]
) -> Person | None:
    """The owner of an id of unknown kind. None if in doubt: it then counts as a new person."""
    usual = {person for kind, person in holders if kind in kinds}
    primary = {person for kind, person in holders if kind not in _SECONDARY}
    if _SHORT_NUMBER.fullmatch(value):
        fitting = {p for p in (usual if kinds else primary) if _may_be_called(p, name)}
    else:
        fitting = usual or primary or {person for _, person in holders}
    return next(iter(fitting)) if len(fitting) == 1 else None


def _may_be_called(person: Person, name: str) -> bool:
    names = {name_key(mention.name) for mention in person.mentions} - {""}
    return not (name and names) or name_key(name) in names


def _choice(person: Person, value: str, rivals: Sequence[Person]) -> str:
    """For the error message: an id that only this person has, and their name or location."""
    taken = {id for rival in rivals if rival is not person for id in rival.ids}
    kind, value = min(person.ids, key=lambda id: (id in taken, id.value != value, id))
    name = max((mention.name for mention in person.mentions), key=len)
    place = person.mentions[0].place
    where = f"the prompt {place.name!r}" if place.kind == PROMPT else f"a class's {place.kind}"
    return f"{kind}:{value} ({name or f'in {where}'})"
