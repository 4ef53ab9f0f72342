"""The conformance test for a host's own PromptStore. It needs no test framework and no model."""

import secrets
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from aes_sdk.core.prompts.stores import PromptStore, checked_store
from aes_sdk.core.prompts.stores.prompt_file import FORMAT

__all__ = ["check_store"]

_WRITERS, _ROUNDS = 8, 5
_ODD_ENDINGS = ("a", "A", "a b", "a%", "a_", "../a", "\xe9", "e\u0301", "\U0001f4dd" * 900, "a';--")
_EVERY_BYTE = bytes(range(256))


def check_store(store: PromptStore, other_tenant: PromptStore | None = None) -> None:
    """Raise AssertionError, naming the rule, if the store breaks one.

    It works on prompts of its own, and deletes them. `other_tenant` is a store that must see none.
    """
    checked_store(store)
    prefix = f"check-{secrets.token_hex(6)}-"
    checks: list[Callable[[PromptStore, str], None]] = [_life, _caches, _races, _names]
    names = [prefix + ending for ending in ("", *_ODD_ENDINGS)]
    try:
        for check in checks:
            check(store, prefix)
            store.delete(prefix)
        if other_tenant is not None:
            _apart(store, checked_store(other_tenant), prefix)
    finally:
        for name in names:
            store.delete(name)
        if other_tenant is not None:
            other_tenant.delete(prefix)


def _require(holds: object, rule: str) -> None:
    if not holds:  # Not `assert`, which python -O drops.
        raise AssertionError(f"The store breaks this rule: {rule}.")


def _content(name: str, mark: object, size: int = 0) -> bytes:
    """Like a prompt file in that it is JSON, and tells its name."""
    text = f'{{"format": "{FORMAT}", "name": "{name}", "mark": "{mark}{"é" * size}"}}\n'
    return text.encode()


def _life(store: PromptStore, name: str) -> None:
    first, second, large = _content(name, 1), _content(name, 2), _content(name, 3, 1_000_000)
    for unknown in (name, f"{name}\0\ud800"):
        _require(store.read(unknown) is None, "read gives None for an unknown name")
        _require(store.stamp(unknown) is None, "stamp gives None for an unknown name")
        store.delete(unknown)
    _require(not store.write(name, first, second, {}), "write fails if `previous` is gone")
    _require(store.write(name, first, None, {}), "write adds a prompt, and returns True")
    _require(store.read(name) == first, "read gives the bytes that were written")
    stamp = store.stamp(name)
    _require(stamp is not None and stamp == store.stamp(name), "a stamp stays until a write")
    _require(not store.write(name, second, None, {}), "write adds no name twice")
    _require(not store.write(name, second, large, {}), "write fails if `previous` is out of date")
    _require(store.read(name) == first, "a write that fails changes nothing")
    _require(store.write(name, second, first, {}), "write replaces `previous`")
    _require(store.stamp(name) not in (None, stamp), "a write changes the stamp, however soon")
    _require(store.write(name, large, second, {}), "write takes 2 MB")
    _require(store.read(name) == large, "read gives 2 MB whole")
    store.delete(name)
    _require(store.read(name) is None and store.stamp(name) is None, "delete deletes")
    _require(name not in list(store.names()), "names lacks a deleted prompt")
    store.write(name, second, None, {})
    _require(store.stamp(name) != stamp, "a name that is used again gets no earlier stamp")


def _caches(store: PromptStore, name: str) -> None:
    first, second = _content(name, 1), _content(name, 2)
    store.write(name, first, None, {"a1": _EVERY_BYTE})
    store.write_cache(name, first, "b2", b"other")
    _require(store.read_cache(name, "a1") in (None, _EVERY_BYTE), "a cache comes back unchanged")
    _require(store.read_cache(name, "b2") in (None, b"other"), "each key has its own cache")
    _require(store.read_cache(name, "c3") is None, "read_cache gives None for an unknown key")
    store.write_cache(name, first, "b2", b"mended")
    _require(store.read_cache(name, "b2") in (None, b"mended"), "write_cache replaces a cache")
    store.write(name, second, first, {"a1": b"new"})
    _require(store.read_cache(name, "a1") in (None, b"new"), "write replaces the caches")
    _require(store.read_cache(name, "b2") is None, "write deletes the other caches")
    store.write_cache(name, first, "b2", b"late")
    _require(store.read_cache(name, "b2") is None, "write_cache keeps none for an old content")
    store.delete(name)
    store.write_cache(name, second, "b2", b"late")
    gone = [store.read_cache(name, key) for key in ("a1", "b2")]
    _require(gone == [None, None], "a deleted prompt has no caches")


def _races(store: PromptStore, name: str) -> None:
    start = threading.Barrier(_WRITERS)

    def write(content: bytes, previous: bytes | None) -> bool:
        start.wait()
        return store.write(name, content, previous, {})

    with ThreadPoolExecutor(_WRITERS) as pool:
        for turn in range(_ROUNDS):
            contents = [_content(name, (turn, writer)) for writer in range(_WRITERS)]
            won = list(pool.map(write, contents, [store.read(name)] * _WRITERS))
            _require(sum(won) == 1, "of several writers with one `previous`, exactly one succeeds")
            _require(store.read(name) == contents[won.index(True)], "the winner's content is kept")


def _names(store: PromptStore, prefix: str) -> None:
    contents = {prefix + ending: _content(prefix + ending, 1) for ending in _ODD_ENDINGS}
    for name, content in contents.items():
        _require(store.write(name, content, None, {}), "names that differ at all are two prompts")
    listed = sorted(name for name in store.names() if name.startswith(prefix))
    _require(listed == sorted(contents), "names gives each name once, exactly as it was written")
    _require(
        {name: store.read(name) for name in contents} == contents, "a name has its own content"
    )


def _apart(store: PromptStore, other: PromptStore, name: str) -> None:
    ours, theirs = _content(name, "ours"), _content(name, "theirs")
    store.write(name, ours, None, {"a1": b"ours"})
    seen = other.read(name), other.stamp(name), other.read_cache(name, "a1")
    _require(seen == (None, None, None), "a tenant reads nothing of another's")
    _require(name not in list(other.names()), "a tenant lists none of another's names")
    _require(not other.write(name, theirs, ours, {}), "a tenant changes nothing of another's")
    _require(other.write(name, theirs, None, {"a1": b"theirs"}), "tenants may use the same name")
    _require(store.read_cache(name, "a1") in (None, b"ours"), "tenants have their own caches")
    other.delete(name)
    _require(store.read(name) == ours, "a tenant deletes nothing of another's")
