"""Moved."""

from aes_sdk.core.estimators.fitting import for_prompt as for_prompt  # noqa: F401  # MOVED
from aes_sdk.core.estimators.fitting import for_no_prompt as for_no_prompt  # noqa: F401  # MOVED
