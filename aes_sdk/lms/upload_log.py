"""Moved."""

from aes_sdk.lms.graded.returned import UploadLog as UploadLog  # MOVED
from aes_sdk.lms.graded.returned import essay_key as essay_key  # MOVED
