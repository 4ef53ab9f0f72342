"""Moved."""

from aes_sdk.core.prompts.library import FitCache as Fits  # noqa: F401  # MOVED
from aes_sdk.core.prompts.library import LruCache as Recent  # noqa: F401  # MOVED
