"""Moved."""

from aes_sdk.core.text.words import _MEMO  # noqa: F401  # MOVED
from aes_sdk.core.text.words import WordFacts  # noqa: F401  # MOVED
