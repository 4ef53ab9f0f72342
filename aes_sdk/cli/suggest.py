"""aes prompt suggest"""

import sys
from pathlib import Path

import click

from aes_sdk.cli import options
from aes_sdk.cli.output import check_output, open_output
from aes_sdk.errors import InputError
from aes_sdk.io.documents import format_suffix
from aes_sdk.io.essays import read_essays, some_of
from aes_sdk.io.inputs import open_input
from aes_sdk.io.output.rows import as_text_cell, csv_rows
from aes_sdk.io.tables.columns import Columns
from aes_sdk.model.bundle import Bundle, locate
from aes_sdk.scoring.suggest import suggest_essays
from aes_sdk.system.terminal import note, print_table, warn
from aes_sdk.system.threads import Workers
from aes_sdk.text.markup import as_source

_OPENING = 70


@click.command()
@click.argument("source", metavar="INPUT")
@click.option("-n", "--count", type=click.IntRange(min=1), default=25, show_default=True)
@click.option("-o", "--output", type=click.Path(path_type=Path), help="Write this .csv file.")
@options.model
@options.columns("text", "id")
def suggest(
    source: str, count: int, output: Path | None, model: str, trust_pickle: bool, columns: Columns
) -> None:
    """Pick the essays of an ungraded class that are most worth grading first.

    The CSV has an empty score column. Fill it in and hand the file to `aes prompt add`.
    """
    if output:
        check_output(output, source)
        if format_suffix(output.name) != ".csv":
            raise InputError(f"{output} does not end in .csv. Suggestions are written as CSV.")
        if output.exists():
            raise InputError(f"{output} exists and may hold your grades. Name a new file.")
    with open_input(source, columns, warn) as (table, _):
        essays = list(read_essays(table, columns, warn))
    if broken := [essay for essay in essays if essay.error]:
        warn(f"Could not read {some_of([e.id for e in broken])}. The first: {broken[0].error}")
    readable = [essay for essay in essays if not essay.error]
    bundle = Bundle(locate(model), "auto", trust_pickle)
    picked = [
        readable[at] for at in suggest_essays([e.text for e in readable], count, bundle, Workers())
    ]
    if not picked:
        raise InputError(f"{table.name} has no essay worth grading. Check it with `aes score`.")
    if len(picked) < count:
        warn(f"Only {len(picked)} essay(s) qualify: blank, repeated and garbled ones do not.")

    if output is None and sys.stdout.isatty():
        print_table(
            [["id", "begins"], *([e.id, " ".join(e.text.split())[:_OPENING]] for e in picked)]
        )
    else:
        with open_output(output) as file:
            write = csv_rows(file)
            write(["id", "score", "text"])
            for essay in picked:
                write([as_text_cell(essay.id), "", as_text_cell(as_source(essay.text))])
    if output:
        note(f"Wrote {len(picked)} essays to {output}. Fill in the scores, then: aes prompt add")
    if broken:
        raise SystemExit(1)
