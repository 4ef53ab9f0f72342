"""Moved."""

from aes_sdk.core.prompts.diagnostics import FEWEST_TO_TRUST as FEWEST_TO_TRUST  # noqa: F401  # MOVED
from aes_sdk.core.prompts.diagnostics import for_a_log as for_a_log  # noqa: F401  # MOVED
