"""Prompts that last as long as their Scorer. Only numbers are kept, and no essay's text."""

import secrets
from collections.abc import Callable

from aes_sdk.prompts.definition import Definition
from aes_sdk.prompts.learning import LearnedPrompt, Learner
from aes_sdk.prompts.report import PromptInfo, plain_info


class MemoryStore:
    """A PromptStore. Each change is one operation on a dict, so it needs no lock."""

    def __init__(self) -> None:
        self._prompts: dict[str, tuple[LearnedPrompt, str]] = {}

    def __getstate__(self) -> dict[str, object]:
        return {"_prompts": self._prompts.copy()}  # Another thread may be adding one.

    def stamp(self, name: str) -> str | None:
        """A random token, drawn when the prompt was added."""
        entry = self._prompts.get(name)
        return entry[1] if entry else None

    def infos(self, warn: Callable[[str], None]) -> list[PromptInfo]:
        """In the order in which they were added."""
        return [plain_info(learned.report) for learned, _ in self._prompts.copy().values()]

    def load(self, name: str, learner: Learner) -> LearnedPrompt | None:
        """As it was learned: a Scorer keeps its model."""
        entry = self._prompts.get(name)
        return entry[0] if entry else None

    def add(self, prompt: Definition, learner: Learner, replace: bool) -> tuple[LearnedPrompt, str]:
        """Learn the prompt, and keep the outcome."""
        earlier = self.load(prompt.name, learner)
        learned = learner.learn(prompt, earlier.embeddings if earlier else {})
        entry = learned, secrets.token_hex(8)
        if replace:
            self._prompts[prompt.name] = entry
        elif self._prompts.setdefault(prompt.name, entry) is not entry:
            raise FileExistsError(prompt.name)
        return entry

    def remove(self, name: str) -> None:
        """Forget the prompt."""
        self._prompts.pop(name, None)
