"""All prompts that one Scorer knows: the bundle's, and the user's in a store."""

import difflib
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import reduce

from aes_sdk.errors import InputError, PromptError, UnknownPromptError
from aes_sdk.prompts.cautions import check_enough, lost_by_grading, lost_by_replacing
from aes_sdk.prompts.definition import Definition, Entry
from aes_sdk.prompts.fitted import FittedPrompt, fit_bundled, fit_general, fit_users
from aes_sdk.prompts.learning import LearnedPrompt, Learner
from aes_sdk.prompts.report import PromptInfo, PromptReport, rubric_fields
from aes_sdk.prompts.stores import PromptStore
from aes_sdk.rubric import Rubric

_MOST_FITTED = 80  # Of the user's prompts. Each takes up to 1.6 MB.


class PromptLibrary:
    """Needs no lock: entries are immutable, and a race at worst builds the same one twice."""

    def __init__(self, learner: Learner, store: PromptStore) -> None:
        self._bundle, self._learner, self._store = learner.bundle, learner, store
        self._positions = {p.name: index for index, p in enumerate(self._bundle.manifest.prompts)}
        self._bundled: dict[str | None, FittedPrompt] = {}
        self._recent: OrderedDict[str, tuple[Hashable, FittedPrompt]] = OrderedDict()

    def __contains__(self, name: str) -> bool:
        return name in self._positions or self._store.stamp(name) is not None

    def infos(self, warn: Callable[[str], None] = lambda _: None) -> dict[str, PromptInfo]:
        """By name. `warn` is told of each prompt that cannot be read."""
        bundled = {name: self._bundled_info(index) for name, index in self._positions.items()}
        return bundled | {info.name: info for info in self._store.infos(warn)}

    def fitted(self, name: str | None) -> FittedPrompt:
        """With None, the general references. A user's prompt hides a bundled one of its name."""
        if name is not None and (users := self._users(name)):
            return users
        if name not in self._bundled:
            if name is None:
                self._bundled[name] = fit_general(self._bundle)
            elif name in self._positions:
                self._bundled[name] = fit_bundled(self._bundle, self._positions[name])
            else:
                raise self._unknown(name)
        return self._bundled[name]

    def add(self, prompt: Definition, replace: bool) -> PromptReport:
        """Learn the prompt and keep it."""
        exists = PromptError(
            f"The prompt {prompt.name!r} already exists. Choose another name, or replace it with "
            "replace=True (--replace)."
        )
        if not replace and prompt.name in self:
            raise exists
        check_enough(prompt)
        old = None
        with suppress(PromptError):  # A damaged prompt can be replaced.
            old = self._store.read(prompt.name)
        try:
            learned, stamp = self._store.add(prompt, self._learner, replace)
        except FileExistsError:
            raise exists from None
        self._fit(learned, stamp)
        return _warning_too(learned.report, lost_by_replacing(old, prompt) if old else None)

    def definition(self, name: str) -> Definition:
        """A user's prompt as it was given."""
        if (prompt := self._store.read(name)) is None:
            raise self._not_the_users(name)
        return prompt

    def add_entries(self, name: str, rubric: Rubric, *groups: Sequence[Entry]) -> PromptReport:
        """Add each group in turn. Their scores were read on `rubric`."""
        lost = None

        def edit(old: Definition) -> Definition:
            nonlocal lost
            if old.rubric != rubric:
                raise PromptError(
                    f"The prompt {name!r} has just been replaced by one on another scale, so these "
                    "grades were not added. Check them, and add them again."
                )
            new = reduce(Definition.with_entries, groups, old)
            lost = lost_by_grading(old, new)
            return new

        return _warning_too(self._change(name, edit), lost)

    def remove_entries(self, name: str, ids: Sequence[str]) -> PromptReport:
        """Delete the essays that have these ids. If any id is unknown, nothing is deleted."""

        def edit(old: Definition) -> Definition:
            if unknown := set(ids) - {entry.known_as for entry in old.entries}:
                raise InputError(
                    f"The prompt {name!r} holds no essay with the id {min(unknown)!r}, so nothing "
                    "was removed. Its ids are in its report (aes prompt show --json)."
                )
            return old.without(ids)

        return self._change(name, edit)

    def holding(self, student: str) -> list[PromptInfo]:
        """The prompts that have an essay with this id. One that cannot be read raises."""

        def refuse(problem: str) -> None:
            raise PromptError(f"{problem} Until then, it cannot be searched for {student!r}.")

        return [own for own in self._store.infos(refuse) if student in own.ids + own.ungraded_ids]

    def remove_student(self, student: str) -> list[str]:
        """Delete the essays with this id from every prompt, and return those prompts' names."""
        names = [own.name for own in self.holding(student)]
        for name in names:
            with suppress(UnknownPromptError):
                self._change(name, lambda old: old.without([student]))
        return names

    def remove(self, name: str) -> None:
        """Delete a user's prompt."""
        existed = self._store.stamp(name) is not None
        self._store.remove(name)  # An add that was killed may have left essays, and no prompt.
        self._recent.pop(name, None)
        if not existed:
            raise self._not_the_users(name)

    def describe(self, name: str) -> PromptInfo:
        """For a user's prompt, its report under this model."""
        if learned := self._store.load(name, self._learner):
            return learned.report
        if name not in self._positions:
            raise self._unknown(name)
        return self._bundled_info(self._positions[name])

    def _bundled_info(self, index: int) -> PromptInfo:
        essays = len(self._bundle.arrays[f"{index}/scores"])
        prompt = self._bundle.manifest.prompts[index]
        return PromptInfo(
            name=prompt.name,
            essays=essays,
            bundled=True,
            title=prompt.title,
            assignment=prompt.assignment,
            **rubric_fields(prompt.rubric),
        )

    def _change(self, name: str, edit: Callable[[Definition], Definition]) -> PromptReport:
        if (changed := self._store.change(name, edit, self._learner)) is None:
            raise self._not_the_users(name)
        self._fit(*changed)
        return changed[0].report

    def _not_the_users(self, name: str) -> PromptError:
        if name in self._positions:
            return PromptError(
                f"{name!r} is part of the model. Only added prompts can change or go."
            )
        return self._unknown(name)

    def _unknown(self, name: str) -> PromptError:
        nearest = difflib.get_close_matches(name, self.infos(), n=3, cutoff=0)
        return UnknownPromptError(
            f"Unknown prompt {name!r}. The nearest are {', '.join(map(repr, nearest))}. Use a "
            "known one, or add yours with add_prompt (aes prompt add)."
        )

    def _users(self, name: str) -> FittedPrompt | None:
        # Asked on every call, so that what another process adds or removes shows at once.
        stamp, recent = self._store.stamp(name), self._recent.get(name)
        if recent and recent[0] == stamp:
            with suppress(KeyError):
                self._recent.move_to_end(name)
            return recent[1]
        self._recent.pop(name, None)
        learned = None if stamp is None else self._store.load(name, self._learner)
        return self._fit(learned, stamp) if learned else None

    def _fit(self, learned: LearnedPrompt, stamp: Hashable) -> FittedPrompt:
        fitted = fit_users(self._bundle, learned)
        self._recent[learned.report.name] = stamp, fitted
        with suppress(KeyError):
            while len(self._recent) > _MOST_FITTED:
                self._recent.popitem(last=False)
        return fitted


def _warning_too(report: PromptReport, warning: str | None) -> PromptReport:
    return replace(report, warnings=(*report.warnings, warning)) if warning else report
