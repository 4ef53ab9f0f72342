"""All prompts that one Scorer knows: the bundle's, and the user's in memory or in a folder."""

import difflib
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from aes_sdk.errors import InputError, PromptError, UnknownPromptError
from aes_sdk.model.bundle import Bundle, locate
from aes_sdk.model.workers import Workers
from aes_sdk.prompts.cache import embed_prompt
from aes_sdk.prompts.definition import Definition
from aes_sdk.prompts.references import References
from aes_sdk.prompts.report import PromptInfo, PromptReport, info_of, report_on
from aes_sdk.prompts.rubric import Rubric
from aes_sdk.prompts.store import PromptStore, Stamp


@dataclass(frozen=True)
class _Added:
    info: PromptInfo
    references: References
    rubric: Rubric
    stamp: Stamp | None


# Prompts that no file holds, as numbers and without their essays' text.
InMemory = tuple[tuple[PromptInfo, References], ...]


def open_library(
    model: str | os.PathLike[str],
    device: str = "auto",
    threads: int | None = None,
    prompts_dir: str | os.PathLike[str] | None = None,
    trust_pickle: bool = False,
) -> "PromptLibrary":
    store = None
    if prompts_dir is not None:
        if not isinstance(prompts_dir, str | os.PathLike) or not os.fspath(prompts_dir):
            raise InputError(f"prompts_dir={prompts_dir!r} is not a path. Give a folder, or None.")
        store = PromptStore(Path(prompts_dir).expanduser().absolute())
    workers = Workers(threads)
    return PromptLibrary(Bundle(locate(model), device, trust_pickle), workers, store)


class PromptLibrary:
    """Needs no lock: entries are immutable, and a race at worst builds the same one twice."""

    def __init__(
        self, bundle: Bundle, workers: Workers, store: PromptStore | None, known: InMemory = ()
    ) -> None:
        self.bundle, self.workers, self._store = bundle, workers, store
        self._positions = {p.name: index for index, p in enumerate(bundle.manifest.prompts)}
        self._bundled: dict[str | None, Rubric] = {}
        self._added = {info.name: self._entry(info, references, None) for info, references in known}

    @property
    def folder(self) -> Path | None:
        return self._store.folder if self._store else None

    def in_memory(self) -> InMemory:
        added = () if self._store else self._added.copy().values()
        return tuple((prompt.info, prompt.references) for prompt in added)

    def __contains__(self, name: str) -> bool:
        return name in self._positions or self._is_users(name)

    def infos(self, warn: Callable[[str], None] | None = None) -> dict[str, PromptInfo]:
        infos = {
            prompt.name: PromptInfo(
                **vars(prompt), essays=self.bundle.reference_count(index), bundled=True
            )
            for index, prompt in enumerate(self.bundle.manifest.prompts)
        }
        if self._store:
            return infos | {prompt.name: info_of(prompt) for prompt in self._store.readable(warn)}
        return infos | {name: added.info for name, added in self._added.copy().items()}

    def rubric(self, name: str | None) -> Rubric:
        """A user's prompt hides a bundled one of the same name."""
        if name is not None and (added := self._users(name)):
            return added.rubric
        if name not in self._bundled:
            if name is None:
                self._bundled[name] = self.bundle.general_rubric()
            elif name in self._positions:
                self._bundled[name] = self.bundle.bundled_rubric(self._positions[name])
            else:
                raise self.unknown(name)
        return self._bundled[name]

    def add(self, prompt: Definition, replace: bool) -> PromptReport:
        exists = PromptError(
            f"The prompt {prompt.name!r} already exists. Choose another name, or replace it with "
            "replace=True (--replace)."
        )
        if not replace and prompt.name in self:
            raise exists
        references = self._embed(prompt)
        report = report_on(prompt, references, self.bundle)
        try:
            stamp = self._store.write(prompt, replace) if self._store else None
        except FileExistsError:
            raise exists from None
        added = self._entry(info_of(prompt), references, stamp)
        if replace or self._store:
            self._added[prompt.name] = added
        elif self._added.setdefault(prompt.name, added) is not added:
            raise exists
        return report

    def remove(self, name: str) -> None:
        if not self._is_users(name):
            if name in self._positions:
                raise PromptError(f"{name!r} is part of the model. Only added prompts can go.")
            raise self.unknown(name)
        if self._store:
            self._store.remove(name)
        self._added.pop(name, None)

    def describe(self, name: str) -> PromptInfo:
        """For a stored prompt, its report under this model."""
        if self._store and self._is_users(name):
            prompt = self._store.read(self._store.path(name))
            return report_on(prompt, self._embed(prompt), self.bundle)
        if name not in self:
            raise self.unknown(name)
        return self.infos()[name]

    def unknown(self, name: str) -> PromptError:
        nearest = difflib.get_close_matches(name, self.infos(), n=3, cutoff=0)
        return UnknownPromptError(
            f"Unknown prompt {name!r}. The nearest are {', '.join(map(repr, nearest))}. Use a "
            "known one, or add yours with add_prompt (aes prompt add)."
        )

    def _is_users(self, name: str) -> bool:
        return self._store.stamp(name) is not None if self._store else name in self._added

    def _users(self, name: str) -> _Added | None:
        added = self._added.get(name)
        if not self._store:
            return added
        # Checked on every call, so that what another process adds or removes shows at once.
        stamp = self._store.stamp(name)
        if stamp is None:
            self._added.pop(name, None)
            return None
        if added is None or added.stamp != stamp:
            prompt = self._store.read(self._store.path(name))
            added = self._added[name] = self._entry(info_of(prompt), self._embed(prompt), stamp)
        return added

    def _embed(self, prompt: Definition) -> References:
        cache = self._store.cache_folder(prompt.name) if self._store else None
        return embed_prompt(prompt, self.bundle, self.workers, cache)

    def _entry(self, info: PromptInfo, references: References, stamp: Stamp | None) -> _Added:
        rubric = self.bundle.rubric(references, info.scale, info.assignment)
        return _Added(info, references, rubric, stamp)
