"""Finds a table's column names below its title rows, and its records below them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from aes_sdk.formats.records import Record, Table, Warn
from aes_sdk.formats.tables.columns import ID, NUMBERED_QUESTION, PROMPT, SCORE, TEXT, Role

MOST_TITLE_ROWS = 15
_LONGEST_NAME = 2000
RESPONSE_ID = Role("id", "", ("response_id",))


def _filled(row: Sequence[str]) -> list[str]:
    return [cell for cell in row if cell.strip()]


def header_position(rows: Sequence[Sequence[str]], name: str, text: Role, warn: Warn) -> int:
    """Among a table's first rows, none of them empty. Most titles are narrower than that."""
    rows = [[cell[:_LONGEST_NAME] for cell in row] for row in rows]
    widths = [len(_filled(row)) for row in rows]
    wide, alone = [], []  # Rows that could be the header of several columns, or of one.
    for index, (row, width) in enumerate(zip(rows, widths, strict=True)):
        roles = sum(bool(role.find(row)) for role in (text, ID, PROMPT, SCORE))
        if width > 1 and (roles > 1 or width > max(widths[:index], default=0)):
            wide.append(index)
        if max(widths[: index + 1]) == 1:
            alone.append(index)

    def naming(positions: list[int], *roles: Role) -> list[int]:
        return [index for index in positions if any(role.find(rows[index]) for role in roles)]

    # Qualtrics repeats its column names in words, a row further down.
    repeated = [index for index, pair in enumerate(pairwise(rows)) if is_wording(*pair)]
    named = naming(wide, text) or naming(wide, TEXT, ID, PROMPT, SCORE) or naming(alone, text)
    position = (repeated or named or wide or [0])[0]
    if position:
        title = _filled(rows[0])[0][:60]
        warn(f"{name}: skipped {position} title row(s) above the column names, from {title!r}.")
    return position


def is_wording(columns: Sequence[str], row: Sequence[str]) -> bool:
    """Whether the row is Qualtrics's second, which spells out the column names above it."""
    return any(
        (name == "V1" or RESPONSE_ID.matches(name)) and RESPONSE_ID.matches(cell)
        for name, cell in zip(columns, row, strict=False)
        if len(cell) < _LONGEST_NAME
    )


def table_of(name: str, rows: Iterator[tuple[str, list[str], str | None]]) -> Table:
    """From each row's place, its cells, and what is wrong with it. The first row is the header."""
    columns = [cell.strip() for cell in next(rows)[1]]
    counts = Counter(columns)
    for index, column in enumerate(columns[1:], 1):
        # Canvas heads each question's marks by its points, so like ones get the question's number.
        question = NUMBERED_QUESTION.fullmatch(columns[index - 1])
        if question and counts[column] > 1 and column.replace(".", "", 1).isdigit():
            columns[index] = f"{column} ({question[1]})"

    def records() -> Iterator[Record]:
        for place, row, error in rows:
            # A quoted empty cell, alone in its table, is a blank essay rather than an empty row.
            if not row or (len(columns) > 1 and not "".join(row).strip()):
                continue
            if "".join(row[len(columns) :]).strip():
                error = (
                    f"It has {len(row)} cells under {len(columns)} column names. Put double quotes "
                    "around any cell that holds the delimiter."
                )
            yield Record(f"{name}, {place}", dict(zip(columns, row, strict=False)), error, row=row)

    return Table(name, columns, records())
