"""Moved."""

from aes_sdk.core.system.threads import import_before_forks  # noqa: F401  # MOVED
from aes_sdk.core.system.threads import lazy  # noqa: F401  # MOVED
from aes_sdk.core.system.threads import no_fork  # noqa: F401  # MOVED
