"""Who handed in whose essay, and who keeps the teacher's grade. See docs/teachers/copies.md."""

import json
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

import numpy as np

from aes_sdk.core.errors import InputError
from aes_sdk.core.prompts.arguments import teachers_text
from aes_sdk.core.prompts.learning import Scores
from aes_sdk.core.prompts.studies import teachers_words
from aes_sdk.core.scoring.authors import Student, authors_named, foreign_ids
from aes_sdk.core.scoring.originals import GradedEssay, Hashed, Originals, given_words
from aes_sdk.core.text.overlap import TextIndex, sketch_of

if TYPE_CHECKING:
    import sqlite3

Id = TypeVar("Id", bound=Hashable)

MOST_NAMED = 30  # Of the others, for one essay.
_MOST_HOLDERS = 1000  # Of one graded essay, among whom its author is looked for.
_PROMPTS_REMEMBERED, _SEEN_SLOTS = 256, 2**20


@dataclass(frozen=True)
class Copy(Generic[Id]):
    """Two essays of which one is largely the other. Nothing in it says who copied from whom."""

    first: Id  # The one that was given first.
    second: Id
    share: float  # Of one's words that are also in the other, for whichever that is higher.


def find_copies(
    essays: Mapping[Id, str], *, template: str | None = None, assignment: str | None = None
) -> list[Copy[Id]]:
    """The pairs of essays that are largely the same, also lightly reworded, in the order given.

    Give one essay for each student, by id. Headings, the template, the assignment, quotations and
    passages that many share do not count. An essay that dozens share is not in every pair of them.
    """
    if not isinstance(essays, Mapping):
        raise InputError(f"`essays` is a {type(essays).__name__}. Give a dict of texts by id.")
    template = teachers_text(template, "The template")
    assignment = teachers_text(assignment, "The assignment")
    originals = Originals(teachers_words(template, assignment), given_words(template, assignment))
    ids, added, shares = list(essays), [], {}
    with comparing(lambda _: originals) as comparison:
        for at, (own, text) in enumerate(essays.items()):
            if not isinstance(text, str):
                raise InputError(f"Essay {own!r} is a {type(text).__name__}, not text. Give a str.")
            if hashed := originals.hashed(text):
                student = Student(str(at), str(at))
                added.append((comparison.add(None, student, hashed), student))
        comparison.finish()
        for number, student in added:
            for other, share in comparison.others(number, student).items():
                shares[tuple(sorted((int(student.id), int(other))))] = share
    return [Copy(ids[a], ids[b], round(share, 3)) for (a, b), share in sorted(shares.items())]


class Verdict(NamedTuple):
    """What the other essays change about one essay's result."""

    copies: tuple[str, ...]
    keeps_grade: bool  # Whether a grade that the teacher gave to this text is this student's.
    scores: Scores | None = None  # Their own, where the teacher graded the text more than once.


class _Claim(NamedTuple):
    essay: GradedEssay
    authors: set[str]  # Those of the run whom its id names.
    names_someone: bool


@contextmanager
def comparing(originals_of: Callable[[str | None], Originals]) -> Iterator["Comparison"]:
    """It keeps ids and hashes in a nameless database, which spills to disk and dies with it."""
    import sqlite3  # Scoring alone must not wait for it.

    try:
        with closing(sqlite3.connect("", check_same_thread=False)) as database:
            database.executescript("PRAGMA journal_mode = OFF; PRAGMA cache_size = -8000")
            yield Comparison(database, originals_of)
    except sqlite3.OperationalError as error:
        raise OSError(f"Cannot compare the essays in the temporary folder: {error}") from error


class Comparison:
    """Add every essay of a run, finish, and then ask about each. Prompts are kept apart."""

    def __init__(
        self, database: "sqlite3.Connection", originals_of: Callable[[str | None], Originals]
    ) -> None:
        self.originals_of = lru_cache(_PROMPTS_REMEMBERED)(originals_of)
        self._database, self._index = database, TextIndex(database)
        self._groups: dict[str | None, int] = {}
        self._claims: dict[int, list[_Claim]] = defaultdict(list)  # By the text's number.
        self._seen = np.zeros(_SEEN_SLOTS, bool)  # The sketches of the run's essays.
        database.executescript("""
            CREATE TABLE holders (
                text, in_run, author, id, student, PRIMARY KEY (text, in_run, author, id)
            ) WITHOUT ROWID;
            CREATE TABLE alike (text, other, share, PRIMARY KEY (text, other)) WITHOUT ROWID;
        """)

    def add(self, prompt: str | None, student: Student, hashed: Hashed) -> int:
        """Return the number of the text, to ask with."""
        number = self._index.add(self._groups.setdefault(prompt, len(self._groups)), *hashed)
        self._seen[sketch_of(hashed.shingles) % _SEEN_SLOTS] = True
        self._hold(number, student, in_run=True)
        return number

    def finish(self) -> None:
        """Compare the essays with each other, and with their prompts' graded ones."""
        sizes = {prompt: self._index.size(group) for prompt, group in self._groups.items()}
        graded = {prompt: self._add_graded(prompt) for prompt in self._groups}
        self._database.executemany(
            "INSERT INTO alike VALUES (?1, ?2, ?3), (?2, ?1, ?3) "
            "ON CONFLICT (text, other) DO UPDATE SET share = max(share, ?3)",
            self._index.overlaps(),
        )
        for prompt, numbered in graded.items():
            if numbered:
                self._find_authors(prompt, numbered, sizes[prompt])

    def others(self, number: int, student: Student) -> dict[str, float]:
        """The ids of other students who have much the same essay, with the share."""
        found = self._database.execute(
            "SELECT id, share FROM alike CROSS JOIN holders ON holders.text = other "
            "WHERE alike.text = ? AND author != ? AND (in_run OR ?) LIMIT ?",
            (number, json.dumps(student.author), student.has_id, MOST_NAMED),
        )
        return {json.loads(other): share for other, share in found}

    def verdict(self, number: int, student: Student) -> Verdict:
        """A grade stays with the student whom the graded essay's id names.

        If it names nobody, the grade stays only where no one else has the essay.
        """
        copies, claims = tuple(self.others(number, student)), self._claims.get(number, [])
        if theirs := [own.essay for own in claims if student.author in own.authors]:
            theirs = [own for own in theirs if own.id == student.id] or theirs
            is_one_of_several = len(theirs) == 1 and len(claims) > 1
            return Verdict(copies, True, theirs[0].scores if is_one_of_several else None)
        is_anothers = any(own.authors or (own.names_someone and student.has_id) for own in claims)
        return Verdict(copies, not (is_anothers or copies))

    def _add_graded(self, prompt: str | None) -> list[tuple[int, GradedEssay]]:
        """Only those that could be like an essay of the run, which in a small one are few."""
        numbered = []
        for essay in self.originals_of(prompt).graded:
            seen = self._seen[sketch_of(essay.hashed.shingles) % _SEEN_SLOTS]
            if seen.sum() >= min(2, len(seen)):
                numbered.append((self._index.add(self._groups[prompt], *essay.hashed), essay))
        return numbered

    def _find_authors(
        self, prompt: str | None, numbered: list[tuple[int, GradedEssay]], essays: int
    ) -> None:
        stored = [own.id for own in self.originals_of(prompt).graded if own.id is not None]
        same = {own.id: self._students([number], own.id) for number, own in numbered if own.id}
        foreign = foreign_ids(stored, same, essays)
        for number, essay in numbered:
            if essay.id is None or essay.id in foreign:
                self._claims[number].append(_Claim(essay, set(), False))
                continue
            # Its author may have handed in a new version.
            alike = self._database.execute("SELECT other FROM alike WHERE text = ?", (number,))
            students = self._students([number, *(other for (other,) in alike)], essay.id)
            authors = authors_named(essay.id, students)
            self._claims[number].append(_Claim(essay, authors, True))
            absent = [Student(essay.id, f"graded {essay.id}")]
            for student in [own for own in students if own.author in authors] or absent:
                self._hold(number, student, in_run=bool(authors))

    def _students(self, numbers: list[int], first: str) -> list[Student]:
        found = self._database.execute(
            f"SELECT student FROM holders WHERE in_run AND text IN ({','.join(map(str, numbers))}) "
            "ORDER BY id = ? DESC LIMIT ?",
            (json.dumps(first), _MOST_HOLDERS),
        )
        return [Student(*json.loads(student)) for (student,) in found]

    def _hold(self, number: int, student: Student, in_run: bool) -> None:
        # As JSON, because a file's name need not be valid Unicode.
        row = number, in_run, *map(json.dumps, (student.author, student.id, student))
        self._database.execute("INSERT OR IGNORE INTO holders VALUES (?, ?, ?, ?, ?)", row)
