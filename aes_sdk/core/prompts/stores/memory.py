"""Moved."""

from aes_sdk.core.prompts.stores import MemoryStore as MemoryStore  # noqa: F401  # MOVED
