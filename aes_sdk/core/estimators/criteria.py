"""Moved."""

from aes_sdk.core.estimators.prior import expected_profile as expected_profile  # noqa: F401  # MOVED
from aes_sdk.core.estimators.regression import fit_linear as fit_criteria  # noqa: F401  # MOVED
from aes_sdk.core.estimators.regression import without_gaps as without_gaps  # noqa: F401  # MOVED
