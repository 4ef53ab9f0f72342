"""All prompts that one Scorer knows: the bundle's, and the user's in a store."""

import difflib
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial, reduce
from typing import Generic, TypeVar

from aes_sdk.core.errors import (
    PromptError,
    PromptExistsError,
    ReadOnlyPromptError,
    UnknownEssayError,
    UnknownPromptError,
)
from aes_sdk.core.model.bundle import Bundle
from aes_sdk.core.prompts import diagnostics
from aes_sdk.core.prompts.analysis import points_of
from aes_sdk.core.prompts.definition import Definition, Entry
from aes_sdk.core.prompts.fitted import FittedPrompt, bundled_revision, fit_added, fit_bundled
from aes_sdk.core.prompts.identities import PROMPT, Mention, Person, Place, identify
from aes_sdk.core.prompts.learning import LearnedPrompt, Learner
from aes_sdk.core.prompts.references import background_of
from aes_sdk.core.prompts.report import PromptInfo, PromptReport, info_of, rubric_fields
from aes_sdk.core.prompts.stores import MemoryStore, PromptStore
from aes_sdk.core.prompts.stores.prompt_file import (
    Stored,
    parse_stored,
    prompt_bytes,
    read_all,
    read_stored,
)
from aes_sdk.core.prompts.validation import FEWEST_TO_LEVEL_OFF, has_levelled_off
from aes_sdk.core.rubric import Rubric
from aes_sdk.core.system.threads import no_fork
from aes_sdk.core.text.content import SIZE as NGRAMS

_MOST_BYTES = 80_000_000  # Of fitted prompts in memory, for one model.
_MOST_TO_SEARCH = 100  # With more names than this, no near match is suggested.

Value = TypeVar("Value")


class LruCache(Generic[Value]):
    """Drops the least recently used values once their sizes add up to more than `most`."""

    def __init__(self, most: int) -> None:
        self._most, self._held, self._lock = most, 0, threading.Lock()
        self._values: OrderedDict[Hashable, tuple[Value, int]] = OrderedDict()

    def get(self, key: Hashable) -> Value | None:
        """The value, if it is still held."""
        with suppress(KeyError):  # Each call is atomic, so reading needs no lock.
            self._values.move_to_end(key)
            return self._values[key][0]
        return None

    def put(self, key: Hashable, value: Value, size: int = 1) -> None:
        """Store a value. The newest one is kept even if it alone exceeds the limit."""
        with no_fork, self._lock:
            self._held += size - self._values.pop(key, (None, 0))[1]
            self._values[key] = value, size
            while self._held > self._most and len(self._values) > 1:
                self._held -= self._values.popitem(last=False)[1][1]

    def forget(self, key: Hashable) -> None:
        """Drop it, if it is held."""
        with no_fork, self._lock:
            self._held -= self._values.pop(key, (None, 0))[1]


class FitCache:
    """One model's fitted prompts, from any store. A race at worst builds the same one twice."""

    def __init__(self, bundle: Bundle) -> None:
        self.bundle = bundle
        self.positions = {prompt.name: i for i, prompt in enumerate(bundle.manifest.prompts)}
        self.added: LruCache[FittedPrompt] = LruCache(_MOST_BYTES)  # By revision.
        self._bundled: dict[int | None, FittedPrompt] = {}

    def bundled(self, index: int | None) -> FittedPrompt:
        """One of the model's prompts, or with None its general references."""
        if index not in self._bundled:
            self._bundled[index] = fit_bundled(self.bundle, index)
        return self._bundled[index]

    def add(self, learned: LearnedPrompt) -> FittedPrompt:
        """Fit a user's prompt, and keep it with an estimate of its size in bytes."""
        fitted, prompt = fit_added(self.bundle, learned), learned.prompt
        count, width = learned.training.readings.embeddings.shape
        matrices = (12 if len(prompt.rubric.names) < 2 else 20) * min(max(count, 10), width) * width
        terms = len(fitted.terms.terms if fitted.terms else ()) + len(background_of(self.bundle)[0])
        characters = len(prompt.template or "") + len(prompt.assignment or "")
        characters += sum(map(len, [*prompt.source, *(prompt.answer or ())])) // 10
        vectors = 1 + len(points_of(prompt)) + len(prompt.rubric.names) + 1  # Of content.
        matrices += 4 * NGRAMS * vectors + 40 * min(sum(map(len, prompt.source)), 100_000)
        size = 30_000 + matrices + 36 * terms + 300 * count + 100 * characters
        self.added.put(fitted.revision, fitted, size)
        return fitted


class NotEncoded(Exception):
    """The named prompt's essays would have to be encoded first, which may take seconds."""


class PromptLibrary:
    """Thread-safe. With `encodes=False`, a prompt that is not cached raises NotEncoded."""

    def __init__(
        self, fits: FitCache, learner: Learner, store: PromptStore, encodes: bool = True
    ) -> None:
        self._fits, self._learner, self.store, self._encodes = fits, learner, store, encodes
        self._seen: dict[str, tuple[Hashable, str]] = {}  # Each name's last (stamp, revision).

    def __contains__(self, name: str) -> bool:
        return name in self._fits.positions or self.store.stamp(name) is not None

    def infos(self, warn: Callable[[str], None] = lambda _: None) -> dict[str, PromptInfo]:
        """All prompts by name. `warn` is told of each one that cannot be read."""
        added = {prompt.name: info_of(prompt) for prompt in read_all(self.store, warn)}
        return self.bundled_infos() | added

    def bundled_infos(self) -> dict[str, PromptInfo]:
        """The model's prompts, by name."""
        bundle = self._fits.bundle
        return {
            prompt.name: PromptInfo(
                name=prompt.name,
                essays=len(bundle.arrays[f"{index}/scores"]),
                bundled=True,
                title=prompt.title,
                assignment=prompt.assignment,
                revision=bundled_revision(bundle, index),
                **rubric_fields(prompt.rubric),
            )
            for index, prompt in enumerate(bundle.manifest.prompts)
        }

    def describe(self, name: str) -> PromptInfo:
        """Describe a prompt. For a user's prompt, this is its report under this model."""
        if stored := read_stored(self.store, name):
            return self._learned(stored).report
        if name not in self._fits.positions:
            raise self._unknown(name)
        return self.bundled_infos()[name]

    def definition(self, name: str) -> Definition:
        """A user's prompt as it was given."""
        return self._stored(name).prompt

    def has_levelled_off(self, name: str) -> bool:
        """Whether more grades would hardly improve a user's prompt."""
        if self.fitted(name).graded < FEWEST_TO_LEVEL_OFF:
            return False
        return has_levelled_off(self._learned(self._stored(name)).training, self._fits.bundle)

    def fitted(self, name: str | None) -> FittedPrompt:
        """The fitted prompt; None gives the general one. A user's prompt hides a bundled one."""
        if name is None:
            return self._fits.bundled(None)
        # Check the stamp on every call, so that another process's changes show at once.
        stamp, seen = self.store.stamp(name), self._seen.get(name)
        if seen and seen[0] == stamp and (fitted := self._fits.added.get(seen[1])):
            return fitted
        if stamp is not None and (stored := read_stored(self.store, name)):
            revision = stored.prompt.revision
            if self.store.stamp(name) == stamp:
                self._seen[name] = stamp, revision
            return self._fits.added.get(revision) or self._fits.add(self._learned(stored))
        self._forget(name)
        if name not in self._fits.positions:
            raise self._unknown(name)
        return self._fits.bundled(self._fits.positions[name])

    def add(self, prompt: Definition, replace: bool, screen: bool = True) -> PromptReport:
        """Learn the prompt and keep it. With `screen`, warn of the concerns in its essays."""
        report = lost = None
        while report is None:
            previous = self.store.read(prompt.name)
            if not replace and (previous is not None or prompt.name in self._fits.positions):
                raise PromptExistsError.coded(
                    "prompt_exists",
                    f"The prompt {prompt.name!r} already exists.",
                    "Choose another name, or replace it with {replace}.",
                )
            diagnostics.check_enough(prompt)
            report = self._save(prompt, previous)
        if previous is not None:
            with suppress(PromptError):  # A damaged prompt can be replaced.
                old = parse_stored(self.store, prompt.name, previous)
                lost = diagnostics.lost_by_replacing(old, prompt)
        if lost:
            self.erase_deleted()
        return self._with_warnings(report, prompt.entries if screen else (), lost)

    def change(self, name: str, edit: Callable[[Definition], Definition]) -> PromptReport:
        """Apply `edit` and save. Learning is slow, so it retries on a conflict and never locks."""
        while True:
            old, content = self._stored(name)
            if report := self._save(edit(old), content):
                return report

    def add_entries(self, name: str, rubric: Rubric, *groups: Sequence[Entry]) -> PromptReport:
        """Add each group in turn. Their scores were read on `rubric`."""
        lost = None

        def edit(old: Definition) -> Definition:
            nonlocal lost
            if old.rubric != rubric:
                raise PromptExistsError(
                    f"The prompt {name!r} has just been replaced by one on another scale, so these "
                    "grades were not added. Check them, and add them again."
                )
            new = reduce(Definition.with_entries, groups, old)
            lost = diagnostics.lost_by_grading(old, new)
            return new

        report = self.change(name, edit)
        return self._with_warnings(report, [entry for group in groups for entry in group], lost)

    def remove_entries(self, name: str, ids: Sequence[str]) -> PromptReport:
        """Delete the essays that have these ids. If any id is unknown, nothing is deleted."""

        def edit(old: Definition) -> Definition:
            if unknown := set(ids) - {entry.known_as for entry in old.entries}:
                raise UnknownEssayError.coded(
                    "unknown_essay",
                    f"The prompt {name!r} holds no essay with the id {min(unknown)!r}, so nothing "
                    "was removed.",
                    "Its ids are in its report.",
                )
            return old.without(ids)

        report = self.change(name, edit)
        self.erase_deleted()
        return report

    def remove(self, name: str) -> None:
        """Delete a user's prompt."""
        existed = self.store.stamp(name) is not None
        self.store.delete(name)  # An add that was killed may have left essays, and no prompt.
        self._forget(name)
        if not existed:
            raise self._unknown(name)
        self.erase_deleted()

    def mentions(self) -> list[Mention]:
        """A mention for every id in the user's prompts. Raise if a prompt cannot be read."""

        def refuse(problem: str) -> None:
            raise PromptError(f"{problem} Until then, it cannot be searched for a student.")

        return [
            Mention(Place(PROMPT, prompt.name, self), key)
            for prompt in read_all(self.store, refuse)
            for key in {entry.known_as for entry in prompt.entries}
        ]

    def holding(self, person: Person) -> list[tuple[PromptInfo, set[str]]]:
        """The prompts that have an essay of theirs, each with the ids that it has them under."""
        keys = person.keys(PROMPT, self)
        return [(info_of(self.definition(name)), ids) for name, ids in keys.items()]

    def remove_person(self, person: Person) -> list[str]:
        """Delete their essays, and return those prompts' names. `erase_deleted` should follow."""
        keys = person.keys(PROMPT, self)
        for name, ids in keys.items():
            with suppress(UnknownPromptError):
                self.change(name, partial(Definition.without, ids=ids))
        return list(keys)

    def remove_student(self, student: str) -> list[str]:
        """Delete the essays with this id from every prompt, and return those prompts' names."""
        names = self.remove_person(identify(student, self.mentions()))
        self.erase_deleted()
        return names

    def erase_deleted(self) -> None:
        """Have the store erase traces of deleted data, if it keeps any, as SQLite does."""
        if erase := getattr(self.store, "erase_deleted", None):
            erase()

    def _stored(self, name: str) -> Stored:
        if (stored := read_stored(self.store, name)) is None:
            raise self._unknown(name)
        return stored

    def _learned(self, stored: Stored) -> LearnedPrompt:
        if self._encodes:
            return self._learner.load(stored, self.store)
        if (learned := self._learner.cached(stored.prompt, self.store)) is None:
            raise NotEncoded(stored.prompt.name)
        return learned

    def _save(self, prompt: Definition, previous: bytes | None) -> PromptReport | None:
        """Learn and write the prompt. Return None if the store no longer holds `previous`."""
        learned = self._learner.learn(prompt, self.store)
        content, caches = prompt_bytes(prompt), self._learner.caches(learned)
        if not self.store.write(prompt.name, content, previous, caches):
            return None
        self._forget(prompt.name)
        self._fits.add(learned)
        return learned.report

    def _forget(self, name: str) -> None:
        if seen := self._seen.pop(name, None):
            self._fits.added.forget(seen[1])

    def _with_warnings(
        self, report: PromptReport, added: Sequence[Entry], lost: str | None
    ) -> PromptReport:
        """Add the warnings about this change: concerns in new essays, and what was lost."""
        concerns = dict.fromkeys(diagnostics.concerns_among(added, self._fits.bundle))
        return replace(report, warnings=(*concerns, *report.warnings, *filter(None, [lost])))

    def _unknown(self, name: str) -> PromptError:
        """The error for a name that the store lacks."""
        if name in self._fits.positions:
            return ReadOnlyPromptError(
                f"{name!r} is part of the model. Only added prompts can change or go."
            )
        # A folder or a database is not searched: it may be large, and hold other people's.
        added = self.store.names() if isinstance(self.store, MemoryStore) else []
        known = [*self._fits.positions, *(added if len(added) <= _MOST_TO_SEARCH else ())]
        error = UnknownPromptError.coded(
            "unknown_prompt",
            f"Unknown prompt {name!r:.1100}.{nearest(name, known)}",
            "Use a known one, or add yours with {add_prompt}.",
        )
        error.name = name
        return error


def nearest(name: str, known: Sequence[str], lead: str = "The nearest are") -> str:
    """A sentence to append that names the closest known names, or "" if none is close."""
    close = difflib.get_close_matches(name[:200], known)
    return f" {lead} {', '.join(map(repr, close))}." if close else ""
