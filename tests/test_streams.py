"""Bytes to lines of text."""

import gzip
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aes_sdk import InputError
from aes_sdk.formats.streams import text_lines

LINES = ["id,text\r\n", "1,“Zoë’s café” – €5…\n", "2,plain\r", "3,naïve"]


def read(content):
    warnings = []
    stream = io.BufferedReader(io.BytesIO(content))
    return list(text_lines(stream, "a.csv", warnings.append)), warnings


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_unicode_is_read_without_a_warning(encoding, pack):
    assert read(pack("".join(LINES).encode(encoding))) == (LINES, [])


def test_windows_rows_are_read_wherever_they_stand():
    plain = ["0,no accent here\n"] * 20_000
    content = "".join([*plain, LINES[1]]).encode() + "".join(LINES).encode("cp1252")
    warning = "a.csv is not UTF-8 and was read as Windows-1252."
    assert read(content) == ([*plain, LINES[1], *LINES], [warning])


@settings(derandomize=True, deadline=None, database=None)
@given(st.text(st.characters(exclude_categories=["Cs", "Cc"], exclude_characters="\ufeff")))
def test_any_utf_8_is_read_as_written(text):
    assert read(f"An essay: {text}".encode()) == ([f"An essay: {text}"], [])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (bytes(range(256)), "binary"),
        (b"%PDF-1.7", "not a text file"),
        (gzip.compress(b"text " * 99)[:-9], "cut off"),
    ],
)
def test_what_is_no_text_is_refused(content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)
