"""Moved."""

from aes_sdk.core.text.prepared import Phrases  # noqa: F401  # MOVED
from aes_sdk.core.text.prepared import Range  # noqa: F401  # MOVED
from aes_sdk.core.text.prepared import echoed_words  # noqa: F401  # MOVED
