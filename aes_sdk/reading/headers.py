"""Finds a table's column names below its title rows, and its records below them."""

from collections.abc import Iterable, Iterator, Sequence

from aes_sdk.reading.columns import ID, PROMPT, SCORE, TEXT
from aes_sdk.reading.records import Record, Warn

MOST_TITLE_ROWS = 15


def _filled(row: Sequence[str]) -> list[str]:
    return [cell for cell in row if cell.strip()]


def header_position(rows: Sequence[Sequence[str]], name: str, warn: Warn) -> int:
    """Among a table's first rows, none of them empty. A title is narrower than the header."""
    widths = [len(_filled(row)) for row in rows]
    possible = [at for at, width in enumerate(widths) if width > max(widths[:at], default=0)]
    wide = [at for at in possible if widths[at] > 1]

    def naming(positions: list[int], *roles: object) -> list[int]:
        known = [role for role in (TEXT, ID, PROMPT, SCORE) if not roles or role in roles]
        return [at for at in positions if any(r.matches(c) for r in known for c in rows[at])]

    alone = naming([at for at, width in enumerate(widths) if max(widths[: at + 1]) == 1], TEXT)
    position = (naming(wide, TEXT) or naming(wide) or alone or wide or [0])[0]
    if position:
        title = _filled(rows[0])[0][:60]
        warn(f"{name}: skipped {position} title row(s) above the column names, from {title!r}.")
    return position


def records_under(
    columns: Sequence[str], rows: Iterable[tuple[str, Sequence[str], str | None]]
) -> Iterator[Record]:
    """From each row's place, its cells, and what is wrong with it."""
    for where, row, error in rows:
        # A quoted empty cell, alone in its table, is a blank essay rather than an empty row.
        if not row or (len(columns) > 1 and not "".join(row).strip()):
            continue
        if "".join(row[len(columns) :]).strip():
            error = (
                f"It has {len(row)} cells under {len(columns)} column names. Put double quotes "
                "around any cell that holds the delimiter."
            )
        yield Record(where, dict(zip(columns, row, strict=False)), error)
