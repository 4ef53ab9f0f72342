"""Tells of concerns and copies on standard error, whatever is written and wherever it goes."""

import click

from aes_sdk.cli.terminal import note, printable
from aes_sdk.formats.output.concerns import ADVICE, Findings, in_words

_MOST_COPIES = 30


def tell_concerns(findings: Findings) -> None:
    """Every one, with its passages."""
    if not findings.concerns:
        return
    _alert(f"! READ FIRST: {len(findings.concerns):,} essay(s) with a concern")
    for student, file, passages in findings.concerns:
        note("!")
        _alert(f"! {student}, {file}" if file else f"! {student}")
        for passage in passages:
            note(f"!   {in_words(passage)}")
    note("!")
    note(f"! {ADVICE}")
    note("")


def remind_of_concerns(findings: Findings) -> None:
    """A long table or summary pushes them off the screen."""
    if findings.concerns:
        _alert(f"! {len(findings.concerns):,} essay(s) with a concern are listed above. Read them.")


def tell_copies(findings: Findings) -> None:
    """Two students who name only each other take one line."""
    lines: dict[frozenset[str], str] = {}
    for key, others in findings.copies.items():
        line = f"Copy: {findings.student(key)} has much the same essay as "
        lines.setdefault(frozenset((key, *others)), f"{line}{findings.students(others)}.")
    for line in list(lines.values())[:_MOST_COPIES]:
        note(line)
    if (more := len(lines) - _MOST_COPIES) > 0:
        note(f"Copy: and {more:,} more. A report, workbook or CSV lists them all.")


def _alert(line: str) -> None:
    click.secho(printable(line), fg="red", bold=True, err=True)
