"""Moved."""

from aes_sdk.core.model.predictions import MISTAKES  # noqa: F401  # MOVED
from aes_sdk.core.model.predictions import PARTS  # noqa: F401  # MOVED
from aes_sdk.core.model.predictions import Prediction as Mark  # noqa: F401  # MOVED
from aes_sdk.core.model.predictions import Predictions as Marks  # noqa: F401  # MOVED
