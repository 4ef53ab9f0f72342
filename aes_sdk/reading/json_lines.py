"""JSON Lines: one object a line."""

import json
from collections.abc import Iterator
from itertools import chain, islice

from aes_sdk.errors import InputError
from aes_sdk.reading.records import Record, Table

_LINES_FOR_COLUMNS = 1000


def read_json_lines(lines: Iterator[str], name: str) -> Table:
    records = (
        _record(line, f"{name}, line {number}")
        for number, line in enumerate(lines, 1)
        if line.strip()
    )
    first = list(islice(records, _LINES_FOR_COLUMNS))
    columns = list(dict.fromkeys(key for record in first for key in record.cells))
    if not columns:
        raise InputError(
            f'{name} holds no JSON Lines. Write one object a line: {{"id": "1", "text": "..."}}'
        )
    return Table(name, columns, chain(first, records))


def _record(line: str, where: str) -> Record:
    try:
        # Numbers stay as they were typed, so that the id 1.50 is not turned into 1.5.
        value = json.loads(line, parse_int=str, parse_float=str, parse_constant=lambda _: None)
    except (ValueError, RecursionError) as error:
        return Record(where, error=f"It is not valid JSON ({error}). Write one object a line.")
    if not isinstance(value, dict):
        return Record(where, error="It is not a JSON object. Write one object a line.")
    # Lists and objects are no cell: a column that needs one reports it as missing.
    cells = {
        key: "" if cell is None else json.dumps(cell) if isinstance(cell, bool) else cell
        for key, cell in value.items()
        if not isinstance(cell, list | dict)
    }
    return Record(where, cells)
