"""Offsets as JavaScript, Java and C# count them: in UTF-16 units, of which an emoji has two."""

import re
from bisect import bisect_left
from collections.abc import Callable, Mapping
from typing import Any

from aes_sdk.core.errors import InputError

Convert = Callable[[int], int]

_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")


def in_utf16(fields: Mapping[str, Any]) -> dict[str, Any]:
    """The dict of feedback or of a comparison, with every `start` and `end` in UTF-16 units."""
    if not (isinstance(fields, Mapping) and {"text", "before"} & fields.keys()):
        raise InputError("Give the `to_dict()` or `for_student()` of a Feedback or a Comparison.")
    if "text" in fields:
        return dict(converted(fields, to_utf16(fields["text"])))
    before, after = (to_utf16(fields[draft]["text"]) for draft in ("before", "after"))
    return {
        name: converted(value, before if name in ("before", "mended") else after)
        for name, value in fields.items()
    }


def to_utf16(text: str) -> Convert:
    """From code points of this text."""
    wide = [found.start() for found in _TWO_UNITS.finditer(text)]
    return lambda offset: offset + bisect_left(wide, offset)


def from_utf16(text: str) -> Convert:
    """To code points of this text."""
    wide = [found.start() + count for count, found in enumerate(_TWO_UNITS.finditer(text))]
    return lambda offset: offset - bisect_left(wide, offset)


def converted(value: Any, convert: Convert) -> Any:
    """A value in JSON types, with every `start` and `end` in it converted."""
    if isinstance(value, list):
        return [converted(item, convert) for item in value]
    if not isinstance(value, Mapping):
        return value
    return {
        name: convert(item)
        if name in ("start", "end") and type(item) is int  # A criterion may have such a name.
        else converted(item, convert)
        for name, item in value.items()
    }
