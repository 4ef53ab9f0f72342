"""Moved."""

from aes_sdk.core.model.classifiers import WordVectors  # noqa: F401  # MOVED
