"""JSON: one object a line, or a whole document that holds a list of objects."""

import json
from collections.abc import Iterator
from itertools import chain, islice, tee
from typing import Any

from aes_sdk.core.errors import InputError
from aes_sdk.formats import limits
from aes_sdk.formats.records import Record, Table
from aes_sdk.formats.streams import text_up_to
from aes_sdk.formats.tables.columns import TEXT

_LINES_FOR_COLUMNS = 1000
_SHAPE = 'Write a list of objects, or one a line: {"id": "1", "text": "..."}'


def _parse(text: str) -> Any:
    # Numbers stay as they were typed, so that the id 1.50 is not turned into 1.5.
    return json.loads(text, parse_int=str, parse_float=str, parse_constant=lambda _: None)


def read_json(lines: Iterator[str], name: str) -> Table:
    """JSON Lines, or one JSON document that holds the rows."""
    lines, ahead = tee(lines)
    filled = list(islice(filter(None, map(str.strip, ahead)), 2))
    records: Iterator[Record]
    opens_list = filled and (filled[0].endswith("[") or filled[0].startswith("[{"))
    if len(filled) == 2 and not opens_list and not all(_line(line, "").error for line in filled):
        numbered = enumerate(lines, 1)
        records = (_line(line, f"{name}, line {n}") for n, line in numbered if line.strip())
    else:
        rows = _rows(_document(lines, name), name) if filled else []
        records = (_record(row, f"{name}, item {number}") for number, row in enumerate(rows, 1))
    first = list(islice(records, _LINES_FOR_COLUMNS))
    columns = list(dict.fromkeys(key for record in first for key in record.cells))
    if not columns:
        raise InputError(f"{name} holds no essays. {_SHAPE}")
    return Table(name, columns, chain(first, records))


def _document(lines: Iterator[str], name: str) -> Any:
    if len(text := text_up_to(lines, limits.WHOLE_TABLE)) > limits.WHOLE_TABLE:
        raise InputError(
            f"{name} is over {limits.in_words(limits.WHOLE_TABLE)}, the limit for one JSON "
            "document. Write one object a line, which has none."
        )
    try:
        return _parse(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not valid JSON ({error}). {_SHAPE}") from error


def _rows(document: Any, name: str) -> list[Any]:
    if not isinstance(document, dict):
        return document if isinstance(document, list) else []
    values = list(document.values())
    if any(TEXT.matches(key) and isinstance(value, str) for key, value in document.items()):
        return [document]
    lists = [k for k, v in document.items() if isinstance(v, list) and v and isinstance(v[0], dict)]
    if len(lists) > 1:
        raise InputError(f"{name} holds several lists ({', '.join(lists[:5])}). Keep only one.")
    if lists:
        return list(document[lists[0]])
    if any(map(TEXT.matches, document)) and all(isinstance(value, dict) for value in values):
        # By column, as pandas writes it.
        index = dict.fromkeys(key for column in values for key in column)
        return [{column: cells.get(key) for column, cells in document.items()} for key in index]
    return [document]


def _line(line: str, where: str) -> Record:
    try:
        return _record(_parse(line), where)
    except (ValueError, RecursionError) as error:
        return Record(where, error=f"It is not valid JSON ({error}). Write one object a line.")


def _record(value: Any, where: str) -> Record:
    if not isinstance(value, dict):
        return Record(where, error=f"It is not a JSON object. {_SHAPE}")
    # Lists and objects are dropped, so a column that holds one is reported as missing.
    cells = {
        key: "" if cell is None else json.dumps(cell) if isinstance(cell, bool) else cell
        for key, cell in value.items()
        if not isinstance(cell, list | dict)
    }
    return Record(where, cells)
