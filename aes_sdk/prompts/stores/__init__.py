"""Where users' prompts are kept. A new store is a file here that meets `PromptStore`."""

from collections.abc import Callable, Hashable, Iterable
from typing import Protocol

from aes_sdk.prompts.definition import Definition
from aes_sdk.prompts.learning import LearnedPrompt, Learner
from aes_sdk.prompts.report import PromptInfo


class PromptStore(Protocol):
    """Any number of threads may share a store. It travels with a pickled Scorer."""

    def stamp(self, name: str) -> Hashable | None:
        """A value that changes whenever the prompt does, or None if there is no such prompt.

        It is asked before every score, so it must be quick.
        """

    def infos(self, warn: Callable[[str], None]) -> Iterable[PromptInfo]:
        """Every prompt. One that is damaged is told to `warn`, and hides no other."""

    def read(self, name: str) -> Definition | None:
        """The prompt as it was given, or None if there is no such prompt."""

    def load(self, name: str, learner: Learner) -> LearnedPrompt | None:
        """The prompt as this learner learns it, or None if there is no such prompt."""

    def add(
        self, prompt: Definition, learner: Learner, replace: bool
    ) -> tuple[LearnedPrompt, Hashable]:
        """Learn and keep the prompt, and return it with its stamp.

        Without `replace`, raise FileExistsError if the name is taken, however close the race.
        """

    def change(
        self, name: str, edit: Callable[[Definition], Definition], learner: Learner
    ) -> tuple[LearnedPrompt, Hashable] | None:
        """Learn and keep the edited prompt, or return None if there is no such prompt.

        No change that another writer makes meanwhile is lost, so `edit` may be called again.
        """

    def remove(self, name: str) -> None:
        """Delete whatever is kept under this name, caches too."""
