"""Moved."""

from aes_sdk.core.scoring.copies import Student as Student  # noqa: F401  # MOVED
from aes_sdk.core.scoring.copies import without_ending as without_ending  # noqa: F401  # MOVED
