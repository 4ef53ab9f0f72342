"""Moved."""

from aes_sdk.lms.layouts import MOODLE  # noqa: F401  # MOVED
