"""Moved."""

from aes_sdk.core.feedback.assemble import ignored_spans as ignored_spans  # MOVED
