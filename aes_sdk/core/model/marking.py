"""Moved."""

from aes_sdk.core.model.predictions import Words  # noqa: F401  # MOVED
