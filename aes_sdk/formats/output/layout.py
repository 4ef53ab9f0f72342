"""Moved."""

from aes_sdk.formats.output.rows import Layout as Layout  # MOVED
from aes_sdk.formats.output.rows import criteria_of as criteria_of  # MOVED
