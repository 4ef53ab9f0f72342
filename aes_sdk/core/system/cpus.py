"""Moved."""

from aes_sdk.core.system.threads import available_cpus  # noqa: F401  # MOVED
