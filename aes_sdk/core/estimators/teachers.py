"""Moved."""

from aes_sdk.core.estimators.fitting import FEWEST_TO_FIT as FEWEST_TO_FIT  # noqa: F401  # MOVED
