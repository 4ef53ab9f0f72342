"""Finds copied essays, and decides who keeps the teacher's grade. See docs/teachers/copies.md."""

import json
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from aes_sdk.core.errors import InputError, UnknownPromptError
from aes_sdk.core.prompts.analysis import template_of
from aes_sdk.core.prompts.arguments import as_answer, as_sources, teachers_text
from aes_sdk.core.prompts.definition import Answer, Definition
from aes_sdk.core.prompts.fitted import FittedPrompt
from aes_sdk.core.prompts.learning import Scores
from aes_sdk.core.prompts.stores.prompt_file import read_stored
from aes_sdk.core.scoring.engine import Engine
from aes_sdk.core.scoring.writers import Writer, authors_named, foreign_ids
from aes_sdk.core.text.admission import admit, normalise
from aes_sdk.core.text.overlap import NO_SHINGLES, TextIndex, given_shingles, shingles_of, sketch_of
from aes_sdk.core.text.prepared import Prose
from aes_sdk.core.text.prose.template import NO_TEMPLATE, Template
from aes_sdk.core.text.words import Hashes

if TYPE_CHECKING:
    import sqlite3

Id = TypeVar("Id", bound=Hashable)

MOST_NAMED = 30  # The most copies that are listed for one essay.
_MOST_HOLDERS = 1000  # The most students with one graded text who are searched for its author.
_SHORT_ANSWER = 100  # Words. Two students may both give it, but a longer one has been passed on.
_PROMPTS_REMEMBERED, _SEEN_SLOTS = 256, 2**20


class Hashed(NamedTuple):
    """An essay's prose, as hashes only."""

    fingerprint: str
    shingles: Hashes = NO_SHINGLES
    quoted: Hashes = NO_SHINGLES


class GradedEssay(NamedTuple):
    """An essay that the teacher has graded, with the id that it was stored under."""

    id: str | None
    hashed: Hashed
    scores: Scores


class Originals(NamedTuple):
    """What a prompt holds that an essay may repeat: the teacher's words, and the graded essays."""

    template: Template  # What scoring leaves out.
    given: Hashes = NO_SHINGLES  # The teacher's phrases, also where a student only echoes them.
    graded: tuple[GradedEssay, ...] = ()

    @classmethod
    def of(cls, prompt: Definition, template: Template) -> "Originals":
        """Hash a prompt's graded essays. `template` is what scoring leaves out on this prompt."""
        given = _given(prompt.template, prompt.assignment, *prompt.source, answer=prompt.answer)
        bare = cls(template, given)
        hashes = (bare.hashed(entry.text) if entry.is_graded else None for entry in prompt.entries)
        return bare._replace(graded=_graded(prompt, hashes))

    def hashed(self, text: str) -> Hashed | None:
        """Hash an essay's prose. Return None if it has none."""
        if not isinstance(prose := admit(text, self.template), Prose):
            return None
        return Hashed(prose.fingerprint, *shingles_of(prose.text, self.given))


# No lock is needed: a race at worst hashes the same essays twice.
_ORIGINALS: WeakKeyDictionary[FittedPrompt, Originals] = WeakKeyDictionary()


def originals_of(engine: Engine, prompt: str | None) -> Originals:
    """A prompt's originals, cached as long as its fit is. An unknown prompt has none."""
    library = engine.library
    try:
        fitted = library.fitted(prompt)
    except UnknownPromptError:
        return Originals(NO_TEMPLATE)
    if known := _ORIGINALS.get(fitted):
        return known
    if prompt is None or (stored := read_stored(library.store, prompt)) is None:
        bundled = library.bundled_infos().get(prompt or "")
        return Originals(fitted.template, _given(bundled.assignment if bundled else None))
    originals = Originals.of(definition := stored.prompt, fitted.template)
    if not all(entry.text for entry in definition.entries):
        # A pickled prompt has no essay text, so only exact copies can be recognised.
        essays = engine.learner.load(stored, library.store).analysis.essays
        exact = {digest: Hashed(essay.fingerprint) for digest, essay in essays.items()}
        hashes = (exact.get(entry.digest) for entry in definition.entries)
        return originals._replace(graded=_graded(definition, hashes))
    if definition.revision == fitted.revision:
        _ORIGINALS[fitted] = originals
    return originals


def _given(*texts: str | None, answer: Answer | None = None) -> Hashes:
    right = [answer] if isinstance(answer, str) else answer or ()
    short = (text for text in right if len(text.split()) <= _SHORT_ANSWER)
    return given_shingles(*map(normalise, filter(None, [*texts, *short])))


def _graded(prompt: Definition, hashes: Iterable[Hashed | None]) -> tuple[GradedEssay, ...]:
    return tuple(
        GradedEssay(entry.id, hashed, prompt.rubric.agreed(entry.grade))
        for entry, hashed in zip(prompt.entries, hashes, strict=True)
        if hashed and entry.is_graded
    )


@dataclass(frozen=True)
class Copy(Generic[Id]):
    """Two essays of which one is largely the other. Nothing in it says who copied from whom."""

    first: Id  # The one that was given first.
    second: Id
    share: float  # The share of one essay's words that are in the other: the higher of the two.


def find_copies(
    essays: Mapping[Id, str],
    *,
    template: str | None = None,
    assignment: str | None = None,
    source: str | Iterable[str] | None = None,
    answer: str | Iterable[str] | None = None,
) -> list[Copy[Id]]:
    """The pairs of essays that are largely the same, also lightly reworded, in the order given.

    Give one essay for each student, by id. Headings, quotations, passages that many share and the
    texts that `add_prompt` takes do not count. An essay that dozens share is not in every pair.
    """
    if not isinstance(essays, Mapping):
        raise InputError(f"`essays` is a {type(essays).__name__}. Give a dict of texts by id.")
    template = teachers_text(template, "The template")
    assignment = teachers_text(assignment, "The assignment")
    sources = as_sources(source)
    given = _given(template, assignment, *sources, answer=as_answer(answer))
    originals = Originals(template_of(template, assignment, source=sources), given)
    ids, added, shares = list(essays), [], {}
    with comparing(lambda _: originals) as comparison:
        for position, (essay_id, text) in enumerate(essays.items()):
            if not isinstance(text, str):
                kind = type(text).__name__
                raise InputError(f"Essay {essay_id!r} is a {kind}, not text. Give a str.")
            if hashed := originals.hashed(text):
                student = Writer(str(position), str(position))
                added.append((comparison.add(None, student, hashed), student))
        comparison.finish()
        for number, student in added:
            for other, share in comparison.others(number, student).items():
                shares[tuple(sorted((int(student.id), int(other))))] = share
    return [Copy(ids[a], ids[b], round(share, 3)) for (a, b), share in sorted(shares.items())]


class CopyVerdict(NamedTuple):
    """What the other essays change about one essay's result."""

    copies: tuple[str, ...]
    keeps_grade: bool  # Whether a grade that the teacher gave to this text is this student's.
    scores: Scores | None = None  # This student's grade, if the text was graded more than once.


class _Claim(NamedTuple):
    """A graded essay's id, as evidence of who wrote a text."""

    essay: GradedEssay
    authors: set[str]  # The authors in this run that its id matches.
    names_someone: bool


@contextmanager
def comparing(originals_of: Callable[[str | None], Originals]) -> Iterator["Comparison"]:
    """Open a Comparison on a temporary database, which spills to disk and is deleted on close."""
    import sqlite3  # Imported here, to keep it out of plain scoring.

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

    def add(self, prompt: str | None, student: Writer, hashed: Hashed) -> int:
        """Add an essay. Return its text's number, for `others` and `verdict`."""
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

    def others(self, number: int, student: Writer) -> dict[str, float]:
        """The ids of other students who have much the same essay, with the share."""
        found = self._database.execute(
            "SELECT id, share FROM alike CROSS JOIN holders ON holders.text = other "
            "WHERE alike.text = ? AND author != ? AND (in_run OR ?) LIMIT ?",
            (number, json.dumps(student.author), student.has_id, MOST_NAMED),
        )
        return {json.loads(other): share for other, share in found}

    def verdict(self, number: int, student: Writer) -> CopyVerdict:
        """A grade stays with the student whom the graded essay's id names.

        If it names nobody, the grade stays only where no one else has the essay.
        """
        copies, claims = tuple(self.others(number, student)), self._claims.get(number, [])
        if theirs := [claim.essay for claim in claims if student.author in claim.authors]:
            theirs = [essay for essay in theirs if essay.id == student.id] or theirs
            is_one_of_several = len(theirs) == 1 and len(claims) > 1
            return CopyVerdict(copies, True, theirs[0].scores if is_one_of_several else None)
        is_anothers = any(c.authors or (c.names_someone and student.has_id) for c in claims)
        return CopyVerdict(copies, not (is_anothers or copies))

    def _add_graded(self, prompt: str | None) -> list[tuple[int, GradedEssay]]:
        """Index only the graded essays that may resemble one of the run, so small runs are fast."""
        numbered = []
        for essay in self.originals_of(prompt).graded:
            seen = self._seen[sketch_of(essay.hashed.shingles) % _SEEN_SLOTS]
            if seen.sum() >= min(2, len(seen)):
                numbered.append((self._index.add(self._groups[prompt], *essay.hashed), essay))
        return numbered

    def _find_authors(
        self, prompt: str | None, numbered: list[tuple[int, GradedEssay]], essays: int
    ) -> None:
        stored = [essay.id for essay in self.originals_of(prompt).graded if essay.id is not None]
        same = {essay.id: self._students([n], essay.id) for n, essay in numbered if essay.id}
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
            absent = [Writer(essay.id, f"graded {essay.id}")]
            for student in [s for s in students if s.author in authors] or absent:
                self._hold(number, student, in_run=bool(authors))

    def _students(self, numbers: list[int], first: str) -> list[Writer]:
        found = self._database.execute(
            f"SELECT student FROM holders WHERE in_run AND text IN ({','.join(map(str, numbers))}) "
            "ORDER BY id = ? DESC LIMIT ?",
            (json.dumps(first), _MOST_HOLDERS),
        )
        return [Writer(*json.loads(student)) for (student,) in found]

    def _hold(self, number: int, student: Writer, in_run: bool) -> None:
        # As JSON, because a file's name need not be valid Unicode.
        row = number, in_run, *map(json.dumps, (student.author, student.id, student))
        self._database.execute("INSERT OR IGNORE INTO holders VALUES (?, ?, ?, ?, ?)", row)
