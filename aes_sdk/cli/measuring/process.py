"""Moved."""

from aes_sdk.cli.bench import new_process as new_process  # MOVED
from aes_sdk.cli.bench import peak_megabytes as peak_megabytes  # MOVED
