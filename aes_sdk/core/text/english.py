"""Moved."""

from aes_sdk.core.text.words import FUNCTION_WORDS  # noqa: F401  # MOVED
from aes_sdk.core.text.words import is_english  # noqa: F401  # MOVED
