"""Moved."""

from aes_sdk.core.prompts.analysis import digest_of as digest_of  # noqa: F401  # MOVED
from aes_sdk.core.prompts.analysis import template_of as teachers_words  # noqa: F401  # MOVED
