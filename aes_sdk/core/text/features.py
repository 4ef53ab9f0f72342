"""Moved."""

from aes_sdk.core.model.features import LENGTH_FEATURES  # noqa: F401  # MOVED
from aes_sdk.core.model.features import LOG_WORDS  # noqa: F401  # MOVED
from aes_sdk.core.model.features import ROOT_LENGTHS  # noqa: F401  # MOVED
from aes_sdk.core.model.features import SURFACE_SIZE  # noqa: F401  # MOVED
from aes_sdk.core.model.features import Surface  # noqa: F401  # MOVED
from aes_sdk.core.model.features import surface_features  # noqa: F401  # MOVED
