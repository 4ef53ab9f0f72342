"""Moved."""

from aes_sdk.cli.bench import made_up as made_up  # MOVED
