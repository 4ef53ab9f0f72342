"""For the old desk only. It goes with aes_sdk/classes."""

from collections import ChainMap
from collections.abc import Callable
from typing import Any

from aes_sdk.core.model.bundle import Bundle, Cache

Memory = Cache


def RememberingBundle(bundle: Bundle, memory: Cache, on_essay: Callable[[], None]) -> Any:
    """See `Engine.with_cache`."""
    used: Cache = {}
    cached = bundle.with_cache(ChainMap(used, memory), on_essay)
    vars(cached)["used"] = used
    return cached
