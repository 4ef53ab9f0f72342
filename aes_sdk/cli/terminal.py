"""Text for a person at a terminal."""

import re
from collections.abc import Iterable, Sequence

import click

from aes_sdk.core.errors import Remark, Wording

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


worded = Wording(
    lambda setting: f"--{setting.replace('_', '-')}",
    {"add_prompt": "`aes prompt add`", "add_grades": "`aes prompt add-grades`"},
)


def printable(text: str) -> str:
    """Users' text must not steer the terminal."""
    return _CONTROL.sub(" ", text)


def warn(message: str) -> None:
    """Print a warning on standard error."""
    note(message if isinstance(message, Remark) else f"Warning: {worded(message)}")


def note(message: str) -> None:
    """Print a line on standard error."""
    click.echo(printable(worded(message)), err=True)


def aligned(row: Sequence[str], widths: Sequence[int]) -> str:
    """A row as one line, each cell padded to its column's width."""
    cells = (printable(cell).ljust(width) for cell, width in zip(row, widths, strict=True))
    return "  ".join(cells).rstrip()


def column_widths(rows: Iterable[Sequence[str]]) -> list[int]:
    """The length of each column's longest cell."""
    return [max(map(len, column)) for column in zip(*rows, strict=True)]


def print_table(rows: Sequence[Sequence[str]]) -> None:
    """Print the rows in columns on standard output."""
    widths = column_widths(rows)
    # In one write, so that a reader that leaves early, as `grep -q` does, breaks no pipe.
    click.echo("".join(aligned(row, widths) + "\n" for row in rows), nl=False)
