"""Text for a person at a terminal."""

import json
import re
from collections.abc import Sequence

import click

from aes_sdk.core.errors import Remark, Wording

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

worded = Wording(
    lambda setting: f"--{setting.replace('_', '-')}",
    {
        "add_prompt": "`aes prompt add`",
        "add_grades": "`aes prompt add-grades`",
        "list_keys": "`aes key list`",
        "list_platforms": "`aes lti list`",
        "criteria": "--rubric",
    },
    {
        "unknown_essay": "`aes prompt show NAME --json` lists its ids.",
        "not_english": "Check the essay column, or make a model for their language: `aes train`.",
        "training_essays_unknown": "If it is your own, leave those out yourself, or give the "
        "essays to `aes evaluate --model`.",
        "percentage": "Give --scale 0:100.",
        "unread_concern": "read what was handed in, and grade it yourself",
        "no_such_model": 'Give "default", "fast" or the folder that `aes train` wrote.',
        "not_a_bundle": "Name the folder that `aes train` or `aes export` wrote with -o.",
        "model_changed": "Install the release that had it, or give the folder of your copy. "
        "`aes prompt preview` shows what a change would move.",
    },
)


def printable(text: str) -> str:
    """Blank out control characters, so that users' text cannot control the terminal."""
    return _CONTROL.sub(" ", text)


def warn(message: str) -> None:
    """Print a warning on standard error."""
    note(message if isinstance(message, Remark) else f"Warning: {worded(message)}")


def note(message: str) -> None:
    """Print a line on standard error."""
    click.echo(printable(worded(message)), err=True)


def table_lines(rows: Sequence[Sequence[str]]) -> list[str]:
    """A line for each row, with every cell padded to its column's width."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [printable("  ".join(map(str.ljust, row, widths))).rstrip() + "\n" for row in rows]


def print_table(rows: Sequence[Sequence[str]]) -> None:
    """Print the rows in columns on standard output."""
    # In one write, so that a reader that leaves early, as `grep -q` does, breaks no pipe.
    click.echo("".join(table_lines(rows)), nl=False)


def print_json(value: object) -> None:
    """What --json prints."""
    click.echo(json.dumps(value, indent=2))
