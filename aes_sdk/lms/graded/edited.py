"""Moved."""

from aes_sdk.lms.graded.marking import is_our_output  # noqa: F401  # MOVED
