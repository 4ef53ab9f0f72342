"""Finds a table's column names below its title rows, and its records below them."""

from collections.abc import Iterable, Iterator, Sequence

from aes_sdk.io.records import Record, Warn
from aes_sdk.io.tables.columns import ID, PROMPT, SCORE, TEXT, Role

MOST_TITLE_ROWS = 15
_LONGEST_NAME = 2000


def _filled(row: Sequence[str]) -> list[str]:
    return [cell for cell in row if cell.strip()]


def header_position(rows: Sequence[Sequence[str]], name: str, text: Role, warn: Warn) -> int:
    """Among a table's first rows, none of them empty. Most titles are narrower than that."""
    rows = [[cell[:_LONGEST_NAME] for cell in row] for row in rows]
    widths = [len(_filled(row)) for row in rows]
    possible = [at for at, width in enumerate(widths) if width > max(widths[:at], default=0)]
    roles = text, ID, PROMPT, SCORE
    unmistakable = [at for at, row in enumerate(rows) if sum(bool(r.find(row)) for r in roles) > 1]
    wide = sorted({at for at in possible + unmistakable if widths[at] > 1})

    def naming(positions: list[int], *roles: Role) -> list[int]:
        return [at for at in positions if any(role.find(rows[at]) for role in roles)]

    alone = [at for at in range(len(rows)) if max(widths[: at + 1]) == 1]
    likeliest_first = (
        naming(wide, text),
        naming(wide, TEXT, ID, PROMPT, SCORE),
        naming(alone, text),
        wide,
    )
    position = next(filter(None, likeliest_first), [0])[0]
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
