"""Moved."""

from aes_sdk.core.model.predictions import padding_ranges  # noqa: F401  # MOVED
