"""Moved."""

from aes_sdk.core.model.cuda import float_graph  # noqa: F401  # MOVED
