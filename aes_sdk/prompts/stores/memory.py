"""Prompts that last as long as their Scorer."""

import secrets
import threading
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from aes_sdk.prompts.definition import Definition
from aes_sdk.prompts.learning import LearnedPrompt, Learner
from aes_sdk.prompts.report import PromptInfo, info_of
from aes_sdk.prompts.studies import NOTHING_STUDIED
from aes_sdk.system.forks import no_fork

_SWAPPING = threading.Lock()


class _Kept(NamedTuple):
    prompt: Definition
    learned: LearnedPrompt
    stamp: str


class MemoryStore:
    """A PromptStore. A pickle of it holds the essays' numbers, and not their text."""

    def __init__(self) -> None:
        self._prompts: dict[str, _Kept] = {}

    def __getstate__(self) -> dict[str, object]:
        kept = self._prompts.copy()  # Another thread may be adding one.
        return {"_prompts": {name: _without_text(own) for name, own in kept.items()}}

    def stamp(self, name: str) -> str | None:
        """A random token, drawn when the prompt last changed."""
        kept = self._prompts.get(name)
        return kept.stamp if kept else None

    def infos(self, warn: Callable[[str], None]) -> list[PromptInfo]:
        """In the order in which they were added."""
        return [info_of(kept.prompt) for kept in self._prompts.copy().values()]

    def read(self, name: str) -> Definition | None:
        """As it was given."""
        kept = self._prompts.get(name)
        return kept.prompt if kept else None

    def load(self, name: str, learner: Learner) -> LearnedPrompt | None:
        """As it was learned: a Scorer keeps its model."""
        kept = self._prompts.get(name)
        return kept.learned if kept else None

    def add(self, prompt: Definition, learner: Learner, replace: bool) -> tuple[LearnedPrompt, str]:
        """Learn the prompt, and keep the outcome."""
        kept = _learned(prompt, self._prompts.get(prompt.name), learner)
        with no_fork, _SWAPPING:
            if not replace and prompt.name in self._prompts:
                raise FileExistsError(prompt.name)
            self._prompts[prompt.name] = kept
        return kept.learned, kept.stamp

    def change(
        self, name: str, edit: Callable[[Definition], Definition], learner: Learner
    ) -> tuple[LearnedPrompt, str] | None:
        """Start again whenever another thread was quicker."""
        while before := self._prompts.get(name):
            kept = _learned(edit(before.prompt), before, learner)
            with no_fork, _SWAPPING:
                if self._prompts.get(name) is before:
                    self._prompts[name] = kept
                    return kept.learned, kept.stamp
        return None

    def remove(self, name: str) -> None:
        """Forget the prompt."""
        with no_fork, _SWAPPING:
            self._prompts.pop(name, None)


def _learned(prompt: Definition, earlier: _Kept | None, learner: Learner) -> _Kept:
    learned = learner.learn(prompt, earlier.learned.studied if earlier else NOTHING_STUDIED)
    return _Kept(prompt, learned, secrets.token_hex(8))


def _without_text(kept: _Kept) -> _Kept:
    entries = tuple(replace(entry, text="") for entry in kept.prompt.entries)
    return kept._replace(prompt=replace(kept.prompt, entries=entries))
