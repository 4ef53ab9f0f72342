"""Moved."""

from aes_sdk.core.model.encoder import PROBES  # noqa: F401  # MOVED
