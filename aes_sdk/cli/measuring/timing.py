"""Moved."""

from aes_sdk.cli.bench import milliseconds as milliseconds  # MOVED
from aes_sdk.cli.bench import throughput as throughput  # MOVED
