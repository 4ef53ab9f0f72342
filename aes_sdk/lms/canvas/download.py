"""Moved."""

from aes_sdk.lms.layouts import CANVAS  # noqa: F401  # MOVED
