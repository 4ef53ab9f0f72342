"""Moved."""

from aes_sdk.core.scoring.pipeline import admit  # noqa: F401  # MOVED
