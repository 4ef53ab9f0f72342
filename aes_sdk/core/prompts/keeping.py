"""Between a store's bytes and prompts: reading, learning, and writing without losing a change."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from aes_sdk.core.errors import (
    InputError,
    PromptError,
    PromptExistsError,
    StoreError,
    UnknownPromptError,
)
from aes_sdk.core.prompts.arguments import as_list
from aes_sdk.core.prompts.definition import Definition
from aes_sdk.core.prompts.learning import LearnedPrompt, Learner
from aes_sdk.core.prompts.stores import PromptStore
from aes_sdk.core.prompts.stores.cache import cache_bytes, parse_cache
from aes_sdk.core.prompts.stores.folder import FolderStore
from aes_sdk.core.prompts.stores.memory import Snapshot
from aes_sdk.core.prompts.stores.prompt_file import parse_prompt, prompt_bytes
from aes_sdk.core.prompts.studies import NOTHING_STUDIED


class Stored(NamedTuple):
    """A prompt, and the bytes that it was read from."""

    prompt: Definition
    content: bytes


def checked_store(store: object) -> PromptStore:
    """Raise InputError for anything else, such as a path or a URL."""
    if isinstance(store, type) or not isinstance(store, PromptStore):
        raise InputError(
            f"A {type(store).__name__} is not a PromptStore. Give a MemoryStore(), a "
            "FolderStore(path), an aes_sdk.sql.SqlStore(url), or an object with their methods."
        )
    return store


def read_stored(store: PromptStore, name: str) -> Stored | None:
    """None if there is no such prompt."""
    content = store.read(name)
    return None if content is None else Stored(parse_stored(store, name, content), content)


def parse_stored(store: PromptStore, name: str, content: bytes) -> Definition:
    """Raise PromptError, saying where it is kept, if the content is damaged or another's."""
    path = store.path(name) if isinstance(store, FolderStore) else None
    place = f"The prompt file {path}" if path else f"The stored prompt {name!r}"
    prompt = parse_prompt(content, place, need_text=not isinstance(store, Snapshot))
    if prompt.name == name:
        return prompt
    if isinstance(store, FolderStore):
        raise PromptError(
            f"{path} holds the prompt {prompt.name!r}. Rename the file to "
            f"{store.path(prompt.name).name}."
        )
    raise PromptError(f"{place} holds another prompt. Add it again, and replace it.")


def read_all(store: PromptStore, warn: Callable[[str], None]) -> Iterator[Definition]:
    """One that is damaged is told to `warn`, and hides no other."""
    for name in list(store.names()):
        try:
            stored = read_stored(store, name)
        except PromptError as error:
            warn(str(error))
            continue
        if stored:
            yield stored.prompt


def cached(store: PromptStore, prompt: Definition, learner: Learner) -> LearnedPrompt | None:
    """What this learner has made of this very prompt before."""
    learned = parse_cache(store.read_cache(prompt.name, learner.key))
    return learned if learned and learned.report.revision == prompt.revision else None


def learn(store: PromptStore, prompt: Definition, learner: Learner) -> LearnedPrompt:
    """Only essays that the store's cache lacks are encoded. Nothing is written."""
    earlier = parse_cache(store.read_cache(prompt.name, learner.key))
    return learner.learn(prompt, earlier.studied if earlier else NOTHING_STUDIED)


def load(store: PromptStore, stored: Stored, learner: Learner) -> LearnedPrompt:
    """From the cache, or else learned and cached."""
    prompt, content = stored
    if (learned := cached(store, prompt, learner)) is None:
        learned = learn(store, prompt, learner)
        with suppress(StoreError):  # One that is read-only or full can still be scored from.
            store.write_cache(prompt.name, content, learner.key, cache_bytes(learned))
    return learned


def save(
    store: PromptStore, prompt: Definition, previous: bytes | None, learner: Learner
) -> LearnedPrompt | None:
    """Learn and keep the prompt. None if another writer has changed it since `previous`."""
    learned = learn(store, prompt, learner)
    caches = {learner.key: cache_bytes(learned)}
    return learned if store.write(prompt.name, prompt_bytes(prompt), previous, caches) else None


def snapshot(store: PromptStore, learner: Learner) -> Snapshot:
    """The prompts as they are now, without their essays' text."""
    copy = Snapshot()
    for name in store.names():
        if stored := read_stored(store, name):
            caches = {learner.key: cache_bytes(load(store, stored, learner))}
            entries = tuple(replace(entry, text="") for entry in stored.prompt.entries)
            copy.write(name, prompt_bytes(replace(stored.prompt, entries=entries)), None, caches)
    return copy


def copy_prompts(
    source: PromptStore,
    target: PromptStore,
    names: Iterable[str] | None = None,
    *,
    replace: bool = False,
) -> list[str]:
    """Copy all prompts, or those named, with their revisions, and return their names.

    Nothing is copied if one is unknown or damaged, or if the target has a different prompt of its
    name and `replace` is false. No model is needed: a prompt is learned again on its first use.
    """
    source, target = checked_store(source), checked_store(target)
    listed = list(source.names()) if names is None else list(map(str, as_list(names, "names")))
    for name in listed:
        _to_copy(source, target, name, replace)
    for name in listed:
        while contents := _to_copy(source, target, name, replace):
            if target.write(name, *contents, {}):
                break
    return listed


def _to_copy(
    source: PromptStore, target: PromptStore, name: str, replace: bool
) -> tuple[bytes, bytes | None] | None:
    """The content and the one that it replaces. None if they are the same."""
    if (stored := read_stored(source, name)) is None:
        raise UnknownPromptError(f"There is no prompt {name!r} to copy. Check the name.")
    previous = target.read(name)
    if previous == stored.content:
        return None
    if previous is not None and not replace:
        raise PromptExistsError(
            f"A different prompt {name!r} is there already. Leave it out, or replace it with "
            "replace=True (--replace)."
        )
    return stored.content, previous
