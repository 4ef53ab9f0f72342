"""All prompts that one Scorer knows: the bundle's, and the user's in a store."""

import difflib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial, reduce

from aes_sdk.core.errors import (
    PromptError,
    PromptExistsError,
    ReadOnlyPromptError,
    UnknownEssayError,
    UnknownPromptError,
)
from aes_sdk.core.prompts import keeping
from aes_sdk.core.prompts.cautions import (
    check_enough,
    concerns_among,
    lost_by_grading,
    lost_by_replacing,
)
from aes_sdk.core.prompts.definition import Definition, Entry
from aes_sdk.core.prompts.fits import Fits
from aes_sdk.core.prompts.fitted import FittedPrompt, bundled_revision
from aes_sdk.core.prompts.identities import PROMPT, Mention, Person, Place, identify
from aes_sdk.core.prompts.learning import LearnedPrompt, Learner
from aes_sdk.core.prompts.report import PromptInfo, PromptReport, info_of, rubric_fields
from aes_sdk.core.prompts.stores import PromptStore
from aes_sdk.core.prompts.stores.memory import MemoryStore
from aes_sdk.core.rubric import Rubric

_MOST_TO_SEARCH = 100  # Names, for the nearest to an unknown one.


class NotEncoded(Exception):
    """The named prompt's essays would have to be encoded first, which may take seconds."""


class PromptLibrary:
    """Threads may share it. Without `encodes`, scoring raises NotEncoded rather than wait."""

    def __init__(
        self, fits: Fits, learner: Learner, store: PromptStore, encodes: bool = True
    ) -> None:
        self._fits, self._learner, self.store, self._encodes = fits, learner, store, encodes
        self._own = object()  # Another store may have the same name under the same stamp.

    def __contains__(self, name: str) -> bool:
        return name in self._fits.positions or self.store.stamp(name) is not None

    def infos(self, warn: Callable[[str], None] = lambda _: None) -> dict[str, PromptInfo]:
        """By name. `warn` is told of each prompt that cannot be read."""
        users = {own.name: info_of(own) for own in keeping.read_all(self.store, warn)}
        return self.bundled_infos() | users

    def bundled_infos(self) -> dict[str, PromptInfo]:
        """The model's own prompts, by name."""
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

    def fitted(self, name: str | None) -> FittedPrompt:
        """With None, the general references. A user's prompt hides a bundled one of its name."""
        if name is not None and (users := self._users(name)):
            return users
        if name is not None and name not in self._fits.positions:
            raise self._unknown(name)
        return self._fits.bundled(name)

    def add(self, prompt: Definition, replace: bool, screen: bool = True) -> PromptReport:
        """Learn the prompt and keep it. With `screen`, warn of the concerns in its essays."""
        while True:
            previous = self.store.read(prompt.name)
            if not replace and (previous is not None or prompt.name in self._fits.positions):
                raise PromptExistsError(
                    f"The prompt {prompt.name!r} already exists. Choose another name, or replace "
                    "it with replace=True (--replace)."
                )
            check_enough(prompt)
            if learned := self._save(prompt, previous):
                break
        lost = None
        if previous is not None:
            with suppress(PromptError):  # A damaged prompt can be replaced.
                old = keeping.parse_stored(self.store, prompt.name, previous)
                lost = lost_by_replacing(old, prompt)
        if lost:
            self.erase_deleted()
        return _with_warnings(learned.report, prompt.entries if screen else (), lost)

    def definition(self, name: str) -> Definition:
        """A user's prompt as it was given."""
        return self._stored(name).prompt

    def change(self, name: str, edit: Callable[[Definition], Definition]) -> PromptReport:
        """Learning takes time, so nothing is locked: if another writer is quicker, edit again."""
        while True:
            old, content = self._stored(name)
            if learned := self._save(edit(old), content):
                return learned.report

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
            lost = lost_by_grading(old, new)
            return new

        report = self.change(name, edit)
        return _with_warnings(report, [entry for group in groups for entry in group], lost)

    def remove_entries(self, name: str, ids: Sequence[str]) -> PromptReport:
        """Delete the essays that have these ids. If any id is unknown, nothing is deleted."""

        def edit(old: Definition) -> Definition:
            if unknown := set(ids) - {entry.known_as for entry in old.entries}:
                raise UnknownEssayError(
                    f"The prompt {name!r} holds no essay with the id {min(unknown)!r}, so nothing "
                    "was removed. Its ids are in its report (aes prompt show --json)."
                )
            return old.without(ids)

        report = self.change(name, edit)
        self.erase_deleted()
        return report

    def mentions(self) -> list[Mention]:
        """Of every id in the user's prompts. One that cannot be read raises."""

        def refuse(problem: str) -> None:
            raise PromptError(f"{problem} Until then, it cannot be searched for a student.")

        return [
            Mention(Place(PROMPT, prompt.name, self._own), key)
            for prompt in keeping.read_all(self.store, refuse)
            for key in {entry.known_as for entry in prompt.entries}
        ]

    def holding(self, person: Person) -> list[tuple[PromptInfo, set[str]]]:
        """The prompts that have an essay of theirs, each with the ids that it has them under."""
        keys = person.keys(PROMPT, self._own)
        return [(info_of(self.definition(name)), ids) for name, ids in keys.items()]

    def remove_person(self, person: Person) -> list[str]:
        """Delete their essays, and return those prompts' names. `erase_deleted` should follow."""
        keys = person.keys(PROMPT, self._own)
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
        """For a store that may keep traces of what was deleted until it is told, as SQLite does."""
        if erase := getattr(self.store, "erase_deleted", None):
            erase()

    def remove(self, name: str) -> None:
        """Delete a user's prompt."""
        existed = self.store.stamp(name) is not None
        self.store.delete(name)  # An add that was killed may have left essays, and no prompt.
        self._forget(name)
        if not existed:
            raise self._not_the_users(name)
        self.erase_deleted()

    def describe(self, name: str) -> PromptInfo:
        """For a user's prompt, its report under this model."""
        if stored := keeping.read_stored(self.store, name):
            return self._learned(stored).report
        if name not in self._fits.positions:
            raise self._unknown(name)
        return self.bundled_infos()[name]

    def _stored(self, name: str) -> keeping.Stored:
        if (stored := keeping.read_stored(self.store, name)) is None:
            raise self._not_the_users(name)
        return stored

    def _learned(self, stored: keeping.Stored) -> LearnedPrompt:
        if self._encodes:
            return keeping.load(self.store, stored, self._learner)
        if (learned := keeping.cached(self.store, stored.prompt, self._learner)) is None:
            raise NotEncoded(stored.prompt.name)
        return learned

    def _save(self, prompt: Definition, previous: bytes | None) -> LearnedPrompt | None:
        if learned := keeping.save(self.store, prompt, previous, self._learner):
            self._forget(prompt.name)
            self._fits.add(learned)
        return learned

    def _users(self, name: str) -> FittedPrompt | None:
        # Asked on every call, so that what another process adds or removes shows at once.
        stamp, seen = self.store.stamp(name), self._fits.stamps.get((self._own, name))
        if seen and seen[0] == stamp and (fitted := self._fits.users.get(seen[1])):
            return fitted
        if stamp is None or (stored := keeping.read_stored(self.store, name)) is None:
            self._forget(name)
            return None
        is_current = self.store.stamp(name) == stamp
        revision = stored.prompt.revision
        fitted = self._fits.users.get(revision) or self._fits.add(self._learned(stored))
        if is_current:
            self._fits.stamps.put((self._own, name), (stamp, revision))
        return fitted

    def _forget(self, name: str) -> None:
        if seen := self._fits.stamps.get((self._own, name)):
            self._fits.stamps.forget((self._own, name))
            self._fits.users.forget(seen[1])

    def _not_the_users(self, name: str) -> PromptError:
        if name in self._fits.positions:
            return ReadOnlyPromptError(
                f"{name!r} is part of the model. Only added prompts can change or go."
            )
        return self._unknown(name)

    def _unknown(self, name: str) -> PromptError:
        """A folder or a database is not searched: it may be large, and hold other people's."""
        own = self.store.names() if isinstance(self.store, MemoryStore) else []
        known = [*self._fits.positions, *(own if len(own) <= _MOST_TO_SEARCH else ())]
        error = UnknownPromptError(
            f"Unknown prompt {name!r:.1100}.{nearest(name, known)} Use a known one, or add yours "
            "with add_prompt (aes prompt add)."
        )
        error.name = name
        return error


def nearest(name: str, known: Sequence[str], lead: str = "The nearest are") -> str:
    """A sentence to follow another, if any of the known names is like this one."""
    close = difflib.get_close_matches(name[:200], known)
    return f" {lead} {', '.join(map(repr, close))}." if close else ""


def _with_warnings(report: PromptReport, added: Sequence[Entry], lost: str | None) -> PromptReport:
    """These are about one change, and so are not stored with the report."""
    concerns = dict.fromkeys(concerns_among(added))
    return replace(report, warnings=(*concerns, *report.warnings, *filter(None, [lost])))
