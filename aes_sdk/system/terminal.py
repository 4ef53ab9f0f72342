"""Text for a person at a terminal."""

import re
from collections.abc import Iterable, Sequence

import click

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Users' text must not steer the terminal."""
    return _CONTROL.sub(" ", text)


def warn(message: str) -> None:
    note(f"Warning: {message}")


def note(message: str) -> None:
    click.echo(printable(message), err=True)


def aligned(row: Sequence[str], widths: Sequence[int]) -> str:
    cells = (printable(cell).ljust(width) for cell, width in zip(row, widths, strict=True))
    return "  ".join(cells).rstrip()


def column_widths(rows: Iterable[Sequence[str]]) -> list[int]:
    return [max(map(len, column)) for column in zip(*rows, strict=True)]


def print_table(rows: Sequence[Sequence[str]]) -> None:
    widths = column_widths(rows)
    for row in rows:
        click.echo(aligned(row, widths))
