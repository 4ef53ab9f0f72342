"""Moved."""

from aes_sdk.evaluation.assess import Training as Training  # MOVED
