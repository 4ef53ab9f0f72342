"""Moved."""

from aes_sdk.cli.train import experiment as experiment  # MOVED
