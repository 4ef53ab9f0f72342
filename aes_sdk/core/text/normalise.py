"""Moved."""

from aes_sdk.core.text.words import normalise_plain  # noqa: F401  # MOVED
from aes_sdk.core.text.words import with_plain_punctuation  # noqa: F401  # MOVED
