"""Moved."""

from aes_sdk.core.estimators.estimate import Estimate as Estimate  # noqa: F401  # MOVED
from aes_sdk.core.estimators.estimate import Estimator as Estimator  # noqa: F401  # MOVED
