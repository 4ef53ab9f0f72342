"""Moved."""

from aes_sdk.core.prompts.topic import garbled as garbled  # noqa: F401  # MOVED
from aes_sdk.core.prompts.topic import garbled_words as garbled_words  # noqa: F401  # MOVED
from aes_sdk.core.prompts.topic import disordered as disordered  # noqa: F401  # MOVED
