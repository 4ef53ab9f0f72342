"""Moved."""

from aes_sdk.core.scoring.copies import Hashed as Hashed  # noqa: F401  # MOVED
from aes_sdk.core.scoring.copies import Originals as Originals  # noqa: F401  # MOVED
from aes_sdk.core.scoring.copies import originals_of as originals_of  # noqa: F401  # MOVED
