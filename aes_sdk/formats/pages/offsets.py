"""Offsets as JavaScript, Java and C# count them: in UTF-16 units, of which an emoji has two."""

import re
from bisect import bisect_left
from collections.abc import Mapping
from typing import Any

_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")


def in_utf16(fields: Mapping[str, Any]) -> dict[str, Any]:
    """The dict of feedback or of a comparison, with every `start` and `end` in UTF-16 units."""
    if "text" in fields:
        return dict(_moved(fields, _wide(fields["text"])))
    before, after = (_wide(fields[draft]["text"]) for draft in ("before", "after"))
    return {
        name: _moved(value, before if name in ("before", "mended") else after)
        for name, value in fields.items()
    }


def _wide(text: str) -> list[int]:
    return [found.start() for found in _TWO_UNITS.finditer(text)]


def _moved(value: Any, wide: list[int]) -> Any:
    if isinstance(value, list):
        return [_moved(item, wide) for item in value]
    if not isinstance(value, Mapping):
        return value
    return {
        name: item + bisect_left(wide, item)
        if name in ("start", "end") and type(item) is int  # A criterion may have such a name.
        else _moved(item, wide)
        for name, item in value.items()
    }
