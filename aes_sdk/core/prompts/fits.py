"""The fitted prompts that are kept in memory for one model, whichever stores they came from."""

import threading
from collections import OrderedDict
from collections.abc import Hashable
from typing import Generic, TypeVar

from aes_sdk.core.model.bundle import Bundle
from aes_sdk.core.prompts.fitted import FittedPrompt, fit_bundled, fit_general, fit_users
from aes_sdk.core.prompts.learning import LearnedPrompt
from aes_sdk.core.prompts.references import background_of
from aes_sdk.core.system.forks import no_fork

_MOST_BYTES, _MOST_STAMPS = 80_000_000, 5000

Value = TypeVar("Value")


class Recent(Generic[Value]):
    """Forgets what was used longest ago, once the sizes add up to more than `most`."""

    def __init__(self, most: int) -> None:
        self._most, self._held, self._lock = most, 0, threading.Lock()
        self._values: OrderedDict[Hashable, tuple[Value, int]] = OrderedDict()

    def __len__(self) -> int:
        return len(self._values)

    def get(self, key: Hashable) -> Value | None:
        """The value, if it is still held."""
        with no_fork, self._lock:
            if key not in self._values:
                return None
            self._values.move_to_end(key)
            return self._values[key][0]

    def put(self, key: Hashable, value: Value, size: int = 1) -> None:
        """The newest value stays, however large."""
        with no_fork, self._lock:
            self._held += size - self._values.pop(key, (None, 0))[1]
            self._values[key] = value, size
            while self._held > self._most and len(self._values) > 1:
                self._held -= self._values.popitem(last=False)[1][1]

    def forget(self, key: Hashable) -> None:
        """Whether or not it is held."""
        with no_fork, self._lock:
            self._held -= self._values.pop(key, (None, 0))[1]


class Fits:
    """A fit never changes, so a race at worst builds the same one twice."""

    def __init__(self, bundle: Bundle) -> None:
        self.bundle = bundle
        self.positions = {own.name: at for at, own in enumerate(bundle.manifest.prompts)}
        self.users: Recent[FittedPrompt] = Recent(_MOST_BYTES)  # By revision.
        # By library and name: the store's stamp, and the revision that it stood for.
        self.stamps: Recent[tuple[Hashable, str]] = Recent(_MOST_STAMPS)
        self._bundled: dict[str | None, FittedPrompt] = {}

    def bundled(self, name: str | None) -> FittedPrompt:
        """One of the model's own prompts, or with None its general references."""
        if name not in self._bundled:
            self._bundled[name] = (
                fit_general(self.bundle)
                if name is None
                else fit_bundled(self.bundle, self.positions[name])
            )
        return self._bundled[name]

    def add(self, learned: LearnedPrompt) -> FittedPrompt:
        """Fit a user's prompt, and keep it for a while."""
        fitted = fit_users(self.bundle, learned)
        self.users.put(fitted.revision, fitted, self._size(learned))
        return fitted

    def _size(self, learned: LearnedPrompt) -> int:
        """About what its fit takes, in bytes."""
        references, report = learned.references, learned.report
        count, width = map(int, references.embeddings.shape)
        matrices = (12 if len(report.criteria) < 2 else 20) * min(max(count, 10), width) * width
        terms = len(references.topic.shares.terms) + len(background_of(self.bundle).terms)
        teachers_words = len(report.template or "") + len(report.assignment or "")
        return 30_000 + matrices + 36 * terms + 300 * count + 100 * teachers_words
