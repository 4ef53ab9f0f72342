"""Moved."""

from aes_sdk.core.prompts.validation import CriterionReport as CriterionReport  # noqa: F401  # MOVED
from aes_sdk.core.prompts.keeping import has_levelled_off as has_levelled_off  # noqa: F401  # MOVED
