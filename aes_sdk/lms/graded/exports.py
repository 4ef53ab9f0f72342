"""Moved."""

from aes_sdk.lms.graded.reading import with_scores  # noqa: F401  # MOVED
from aes_sdk.lms.points import GradeColumn  # noqa: F401  # MOVED
