"""Reads a teacher's answer, and tells a list of key points from a model answer."""

import json
import re

from aes_sdk.core.errors import InputError
from aes_sdk.core.flags import MAX_CHARACTERS
from aes_sdk.core.prompts.arguments import as_answer
from aes_sdk.core.prompts.definition import Answer
from aes_sdk.core.scale import as_number
from aes_sdk.core.text.document import Document, blanked
from aes_sdk.core.text.markup import as_document
from aes_sdk.core.text.prose.lines import LIST_MARKER, without_marker
from aes_sdk.core.text.words import sentences
from aes_sdk.formats.documents import format_suffix, read_document
from aes_sdk.formats.grids import read_grids
from aes_sdk.formats.records import Warn, locating
from aes_sdk.formats.sources import holds_many
from aes_sdk.formats.streams import decode

_HEADING = re.compile(
    r"\W*(?:the |an? )?(?:key |main |model |expected )?(?:points?|ideas?|answers?|key|text)\W*",
    re.IGNORECASE,
)
_FULL_LINE = 55  # Characters. A shorter line was ended by the writer, and not by the margin.


def read_answer(content: bytes, name: str, warn: Warn) -> Answer:
    """A document's text or list, a table's rows, or a JSON list. `name` tells the format."""
    given: object
    if format_suffix(name) == ".json":
        try:
            given = json.loads(decode(content, name, warn, MAX_CHARACTERS))
        except (ValueError, RecursionError) as error:
            raise InputError(f"{name} is not valid JSON. Write a list of texts.") from error
    elif holds_many(name):
        given = _rows(content, name, warn)
    else:
        with locating(name):
            given = text_or_points(read_document(content, name, warn).document)
    with locating(name):
        if answer := as_answer(given):
            return answer
    raise InputError(f"The answer {name} is empty. Write the answer into it.")


def text_or_points(text: str) -> str | list[str]:
    """The items if the text is a list: bulleted, numbered, or one sentence to a line."""
    if len(document := as_document(text)) > MAX_CHARACTERS:
        return document  # It will be refused.
    lines = [line.strip() for line in blanked(document, document.spans).splitlines()]
    items: list[str] = []
    for above, line in zip(["", *lines], lines, strict=False):
        is_wrapped = len(above) >= _FULL_LINE and above[-1] not in ".!?:" and items[-1][0].isupper()
        runs_on = is_wrapped or (above and LIST_MARKER.match(items[-1]))
        if line and runs_on and not LIST_MARKER.match(line) and not line[0].isupper():
            items[-1] += f" {line}"
        elif line:
            items.append(line)
    marked = [bool(LIST_MARKER.match(item)) for item in items]
    if items[1:] and not marked[0] and (all(marked[1:]) or _is_heading(items[0])):
        items, marked = items[1:], marked[1:]  # A title, or "A full answer says that:".
    is_list = all(marked) or all(len(sentences(without_marker(item))) == 1 for item in items)
    if is_list and len(items) > 1:
        return [Document(without_marker(item)) for item in items]
    return document


def _is_heading(line: str) -> bool:
    return line.endswith(":") or bool(_HEADING.fullmatch(line))


def _rows(content: bytes, name: str, warn: Warn) -> list[str]:
    """Each row's text, without columns of numbers. So a point's commas need no quotes."""
    rows = [row.cells for row in next(iter(read_grids(content, name, warn).values()), [])]
    rows = rows[1:] if rows[1:] and any(map(_is_heading, rows[0])) else rows
    columns = [cells for cells in zip(*rows, strict=True) if None in map(as_number, cells)]
    return [", ".join(filter(None, cells)) for cells in zip(*columns, strict=True)]
