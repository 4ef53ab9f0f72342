"""Moved."""

from aes_sdk.formats.tables.columns import RaterCode as RaterCode  # MOVED
from aes_sdk.formats.tables.columns import is_code as is_code  # MOVED
from aes_sdk.formats.tables.columns import read_number as read_number  # MOVED
from aes_sdk.formats.tables.columns import read_score as read_score  # MOVED
