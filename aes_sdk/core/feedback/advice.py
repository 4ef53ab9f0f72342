"""Moved."""

from aes_sdk.core.feedback.amend import with_result as with_result  # MOVED
