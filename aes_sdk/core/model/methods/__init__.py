"""Moved."""

from aes_sdk.core.model.bundle import METHODS  # noqa: F401  # MOVED
from aes_sdk.core.model.bundle import Model  # noqa: F401  # MOVED
from aes_sdk.core.model.bundle import file_names  # noqa: F401  # MOVED
from aes_sdk.core.model.bundle import open_model  # noqa: F401  # MOVED
