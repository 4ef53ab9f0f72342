"""aes score"""

from collections import Counter
from pathlib import Path

import click

from aes_sdk.cli import options
from aes_sdk.cli.batches import score_stream, with_progress
from aes_sdk.cli.output import check_output, choose_format, make_writer, open_output
from aes_sdk.cli.terminal import note, warn
from aes_sdk.flags import Flag
from aes_sdk.reading.essays import Columns, read_essays
from aes_sdk.reading.sources import open_table
from aes_sdk.scale import Scale
from aes_sdk.scorer import Scorer


@click.command()
@click.argument("source", metavar="INPUT")
@click.option(
    "-o", "--output", help="Write to this .csv or .jsonl file, gzipped if it ends in .gz."
)
@click.option(
    "--format",
    "format_name",
    type=click.Choice(["table", "csv", "jsonl"]),
    help="By default it follows -o; without -o, a table on a terminal and CSV in a pipe.",
)
@options.model
@options.prompt
@options.scale("Report on this scale instead of the prompt's.")
@options.prompts_dir
@options.device
@click.option("--threads", type=click.IntRange(min=1), help="Cores to use.")
@options.columns("text", "id", "prompt")
def score(
    source: str,
    output: str | None,
    format_name: str | None,
    model: str,
    trust_pickle: bool,
    prompt: str | None,
    scale: Scale | None,
    prompts_dir: Path,
    device: str,
    threads: int | None,
    columns: Columns,
) -> None:
    """Score essays.

    INPUT is a CSV, TSV or JSON Lines file (gzipped too), a text file, a folder of text files, or
    - for standard input.
    """
    path = None if output is None or output == "-" else Path(output)
    if path:
        check_output(path, source)
    format_name = choose_format(path, format_name)
    scorer = Scorer(
        model, device=device, threads=threads, prompts_dir=prompts_dir, trust_pickle=trust_pickle
    )
    flags: Counter[Flag] = Counter()
    essays = review = errors = 0
    first_error = None
    with open_table(source, warn, ignore=path) as table:
        chunks = score_stream(scorer, read_essays(table, columns, warn), prompt, scale)
        with open_output(path) as file:
            write = make_writer(file, format_name)
            # Rows on the screen are their own progress, and a bar would tear them.
            for scored in with_progress(chunks, table, hidden=file.isatty()):
                write(scored)
                for _, result in scored:
                    flags.update(result.flags)
                    essays, review = essays + 1, review + result.needs_review
                    errors, first_error = errors + bool(result.error), first_error or result.error
            on_screen = file.isatty()
    if path or on_screen:
        written = f" Written to {path}." if path else ""
        note("")
        note(f"{essays:,} essay(s), of which {review:,} need review.{written}")
    if on_screen:
        for flag in flags:
            note(f"  {flag}: {flag.reason}")
    if errors:
        warn(f"{errors:,} essay(s) could not be read and have no score. The first: {first_error}")
        raise SystemExit(1)
