"""Moved."""

from aes_sdk.formats.output.findings import is_hidden as is_hidden  # MOVED
