"""Finds a table's column names below its title rows, and its records below them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from aes_sdk.formats.records import Record, Warn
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
    possible = [at for at, width in enumerate(widths) if width > max(widths[:at], default=0)]
    roles = text, ID, PROMPT, SCORE
    unmistakable = [at for at, row in enumerate(rows) if sum(bool(r.find(row)) for r in roles) > 1]
    wide = sorted({at for at in possible + unmistakable if widths[at] > 1})

    def naming(positions: list[int], *roles: Role) -> list[int]:
        return [at for at in positions if any(role.find(rows[at]) for role in roles)]

    alone = [at for at in range(len(rows)) if max(widths[: at + 1]) == 1]
    likeliest_first = (
        # Qualtrics repeats its column names in words, a row further down.
        [at for at in range(len(rows) - 1) if is_wording(rows[at], rows[at + 1])],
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


def is_wording(columns: Sequence[str], row: Sequence[str]) -> bool:
    """Whether the row is Qualtrics's second, which spells out the column names above it."""
    return any(
        (name == "V1" or RESPONSE_ID.matches(name)) and RESPONSE_ID.matches(cell)
        for name, cell in zip(columns, row, strict=False)
        if len(cell) < _LONGEST_NAME
    )


def column_names(header: Sequence[str]) -> list[str]:
    """Canvas heads each question's marks by its points, so like ones get the question's number."""
    names = [cell.strip() for cell in header]
    counts = Counter(names)
    for at, name in enumerate(names[1:], 1):
        question = NUMBERED_QUESTION.fullmatch(names[at - 1])
        if question and counts[name] > 1 and name.replace(".", "", 1).isdigit():
            names[at] = f"{name} ({question[1]})"
    return names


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
        yield Record(where, dict(zip(columns, row, strict=False)), error, row=row)
