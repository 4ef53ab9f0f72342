"""Moved."""

from aes_sdk.formats.records import GENERATOR as GENERATOR  # MOVED
from aes_sdk.formats.records import Entry as Entry  # MOVED
from aes_sdk.formats.sources import read_file as read_file  # MOVED
from aes_sdk.formats.sources import read_limited as read_limited  # MOVED
from aes_sdk.formats.sources import zip_entries as zip_entries  # MOVED
