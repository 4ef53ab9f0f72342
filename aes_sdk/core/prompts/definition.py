"""A user's prompt as it was given: checked, but not yet embedded."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from aes_sdk.core.errors import InputError
from aes_sdk.core.rubric import Grade, Rubric
from aes_sdk.core.system.threads import lazy
from aes_sdk.core.text.markup import as_source

_LONGEST_NAME = 1000
# Tenants share fitted prompts by revision, so it must be long enough to resist forged collisions.
REVISION_DIGITS = 24

WordLimits = tuple[int | None, int | None]
Answer = str | tuple[str, ...]  # A model answer, or key points.


@dataclass(frozen=True)
class Entry:
    """One essay of a prompt. Without any score, it is one of the ungraded class."""

    text: str
    grade: Grade
    id: str | None = None
    is_correction: bool = False
    digest: str = field(default="", compare=False)  # The text's hash. It outlives the text.

    def __post_init__(self) -> None:
        if not self.digest:
            source = as_source(self.text).encode(errors="surrogatepass")
            object.__setattr__(self, "digest", hashlib.sha256(source).hexdigest()[:32])

    @property
    def is_graded(self) -> bool:
        """Whether it has a score on any criterion."""
        return any(self.grade)

    @property
    def known_as(self) -> str:
        """Its id, or for an essay that was given none, one made from its text."""
        return f"#{self.digest[:10]}" if self.id is None else self.id


@dataclass(frozen=True)
class Definition:
    """All that a prompt's file holds."""

    name: str
    rubric: Rubric
    entries: tuple[Entry, ...] = ()
    assignment: str | None = None
    template: str | None = None
    typical: tuple[float, float] | None = None  # The teacher's usual mean and spread.
    words: WordLimits | None = None
    # These two hold plain text, as Documents: any markup has been parsed.
    answer: Answer | None = None
    source: tuple[str, ...] = ()  # The texts that the students read.

    def __post_init__(self) -> None:
        name = self.name
        if not (isinstance(name, str) and 0 < len(name) <= _LONGEST_NAME):
            raise InputError(f"A prompt's name must be text of 1 to {_LONGEST_NAME} characters.")
        if name != name.strip() or any(c < " " or "\ud800" <= c <= "\udfff" for c in name):
            raise InputError(
                f"The prompt name {name!r} has control characters, or spaces at an end. Remove "
                "them."
            )

    @lazy
    def revision(self) -> str:
        """A hash of everything but the name. It is the same in every store and every release."""
        entries = [(e.digest, e.grade, e.id, e.is_correction) for e in self.entries]
        settings = self.assignment, self.template, self.typical, self.words
        # Hashed only if set, so that the prompts of file versions 1 and 2 keep their revisions.
        later = [self.answer, self.source] if self.answer or self.source else []
        facts = json.dumps([self.rubric.to_json(), settings, entries, *later])
        canonical = json.dumps(json.loads(facts, parse_int=float))  # 1 and 1.0 are one score.
        return hashlib.sha256(canonical.encode()).hexdigest()[:REVISION_DIGITS]

    def with_entries(self, new: Sequence[Entry]) -> "Definition":
        """Add entries. Each replaces those with its id or, if either lacks an id, with its text.

        An entry without text grades the essay that has its id. If the text is unchanged, criteria
        that the new grade leaves out keep their scores.
        """
        entries = dict(enumerate(old := self.entries))
        by_id: dict[str | None, list[int]] = defaultdict(list)
        by_text: dict[str, list[int]] = defaultdict(list)
        for index, entry in entries.items():
            by_id[entry.known_as].append(index)
            by_text[entry.digest].append(index)
        for end, entry in enumerate(new, len(old)):
            places = by_id.pop(entry.id, [])
            if not entry.text and len(places) != 1:
                raise InputError(
                    f"The prompt holds {len(places) or 'no'} essays with the id {entry.id!r}. "
                    "Check the id, or give the essay with its grade."
                )
            if places:
                places = [i for i in places if old[i].digest == entry.digest] or places
            else:
                unchanged = [i for i in by_text[entry.digest] if entries.get(i) is old[i]]
                same = [i for i in unchanged if entry.id is None or old[i].id in (None, entry.id)]
                places = same[:1]
            for index in places[1:]:
                entries.pop(index, None)
            if places:
                entries[places[0]] = _merged(old[places[0]], entry)
            else:
                entries[end] = entry
        return replace(self, entries=tuple(entries[index] for index in sorted(entries)))

    def without(self, ids: Iterable[str]) -> "Definition":
        """Remove the essays that have these ids."""
        gone = set(ids)
        return replace(self, entries=tuple(e for e in self.entries if e.known_as not in gone))


def _merged(old: Entry, new: Entry) -> Entry:
    if new.text and new.digest != old.digest:
        return new
    grade = tuple(now or before for now, before in zip(new.grade, old.grade, strict=True))
    # Changing a grade that was part of the unbiased sample does not make it a correction.
    is_unbiased = old.is_graded and not old.is_correction
    is_correction = new.is_correction and not is_unbiased if new.is_graded else old.is_correction
    identity = old.id if new.id in (None, old.known_as) else new.id
    return Entry(new.text or old.text, grade, identity, is_correction, old.digest)
