"""Bytes to lines of text."""

import gzip
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aes_sdk import InputError
from aes_sdk.formats import streams
from aes_sdk.formats.streams import buffered, text_lines

LINES = ["id,text\r\n", "1,“Zoë’s café” – €5…\n", "2,plain\r", "3,naïve"]


class Pipe(io.BytesIO):
    def seekable(self):
        return False


def read(content, kind=io.BytesIO):
    warnings = []
    return list(text_lines(buffered(kind(content)), "a.csv", warnings.append)), warnings


@pytest.mark.parametrize("kind", [io.BytesIO, Pipe])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_unicode_is_read_without_a_warning(encoding, pack, kind):
    assert read(pack("".join(LINES).encode(encoding)), kind) == (LINES, [])


@pytest.mark.parametrize("kind", [io.BytesIO, Pipe])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_be_far_down(encoding, kind):
    lines = ["0,no accent here\n"] * 20_000 + LINES
    found, warnings = read("".join(lines).encode(encoding), kind)
    assert found == lines
    assert ["read as Windows-1252" in said for said in warnings] == [True] * (encoding == "cp1252")


def test_a_stray_byte_past_the_sample_is_named(monkeypatch):
    monkeypatch.setattr(streams, "_SAMPLE", 16)
    found, warnings = read("".join(LINES[:2]).encode() + b"2,caf\xe9\n3,\xe9")
    assert found == [*LINES[:2], "2,caf\ufffd\n", "3,\ufffd"]
    assert warnings == ["a.csv has unreadable characters, first in line 3. Save it as UTF-8."]


@settings(derandomize=True, deadline=None, database=None)
@given(st.text(st.characters(exclude_categories=["Cs", "Cc"], exclude_characters="\ufeff\ufffd")))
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
