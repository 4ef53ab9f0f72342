"""aes score"""

from dataclasses import replace
from functools import partial
from pathlib import Path

import click

from aes_sdk.classroom.batch import score_stream
from aes_sdk.classroom.duplicates import flag_duplicates
from aes_sdk.cli import options, stores
from aes_sdk.cli.destination import Destination, Scoring
from aes_sdk.cli.output import FORMATS, check_not_read, check_output, choose_format
from aes_sdk.cli.progress import with_progress
from aes_sdk.cli.resume import digest_of, digest_of_prompts, open_journal, through_journal
from aes_sdk.cli.terminal import warn
from aes_sdk.core.grading import Grading
from aes_sdk.core.prompts.stores import PromptStore
from aes_sdk.core.scoring.engine import open_engine
from aes_sdk.formats.essays import read_essays
from aes_sdk.formats.output.journal import VERSION, Conditions
from aes_sdk.formats.records import Table
from aes_sdk.formats.tables.choosing import Chosen, choose_columns
from aes_sdk.formats.tables.columns import Columns
from aes_sdk.lms.grades import Grader
from aes_sdk.lms.inputs import open_input
from aes_sdk.version import __version__


@click.command()
@click.argument("source", metavar="INPUT")
@click.option("-o", "--output", help="Write to this .csv, .jsonl, .xlsx, .html or .zip file.")
@click.option(
    "--format",
    "format_name",
    type=click.Choice(FORMATS),
    help="By default it follows -o; without -o, a table on a terminal and CSV in a pipe.",
)
@options.model
@options.prompt
@options.scale(
    "Report on this scale instead of the prompt's. On a prompt in points or percent, levels' "
    "points are cut-offs."
)
@stores.store
@options.device
@options.threads
@options.columns("text", "id", "prompt")
@click.option("--resume", is_flag=True, help="Go on with a run to this -o that was stopped.")
@click.option("--assignment", metavar="TITLE", help="For canvas: the assignment's column.")
@click.option(
    "--gradebook",
    type=click.Path(path_type=Path),
    help="Canvas's export: the students' names, the points, and the grades already entered.",
)
@click.option(
    "--assessments",
    type=click.Path(path_type=Path),
    help="For canvas-rubric: Canvas's export of the rubric assessments, with the criteria's names.",
)
@click.option(
    "--grade-flagged",
    is_flag=True,
    help="For an LMS: also send scores that need review or are uncalibrated. Never a concern's.",
)
@click.option(
    "--overwrite-grades",
    is_flag=True,
    help="For an LMS: replace entered grades. Canvas needs either this or --gradebook.",
)
@click.option(
    "--feedback",
    is_flag=True,
    help="Add a comment for each student. To .html or .zip, write their marked-up pages.",
)
@click.option("--keep-columns", is_flag=True, help="Add the input's other columns to the output.")
def score(
    source: str,
    output: str | None,
    format_name: str | None,
    model: str,
    trust_pickle: bool,
    prompt: str | None,
    scale: Grading | None,
    store: PromptStore,
    device: str,
    threads: int | None,
    columns: Columns,
    resume: bool,
    assignment: str | None,
    gradebook: Path | None,
    assessments: Path | None,
    grade_flagged: bool,
    overwrite_grades: bool,
    feedback: bool,
    keep_columns: bool,
) -> None:
    """Score essays.

    INPUT is an LMS's zip or grading worksheet, a folder of essays, one essay (.docx, .pdf, .odt,
    .rtf, .html, .md, .txt), a table (.csv, .xlsx, .json, .jsonl, .parquet), or - for standard
    input.
    """
    path = None if output is None or output == "-" else Path(output)
    if path:
        check_output(path, source, gradebook, assessments)
    grader = Grader(grade_flagged, overwrite_grades)
    format_name = choose_format(path, format_name)
    destination = Destination(
        path, format_name, feedback, grader, assignment, gradebook, keep_columns, assessments
    )
    source, columns = destination.locate(source, columns)
    engine = open_engine(
        model, device=device, threads=threads, store=store, trust_pickle=trust_pickle
    )

    def conditions(table: Table) -> Conditions:
        used = [prompt] if prompt else []
        if not prompt and columns.prompt.column(table):
            used = sorted(store.names())
        return {
            "the input": digest_of(list(table.origins)),
            "the model": engine.bundle.model_id,
            "a prompt": digest_of_prompts(store, used),
            "an option": repr(
                (prompt, scale, replace(columns, submissions=None), device, feedback)
            ),
            VERSION: __version__,
        }

    with open_input(source, columns, warn, ignore=path) as opened:
        table = opened.table
        check_not_read(path, table)
        by_row = prompt is None and columns.prompt.column(table)
        rubric = None if by_row else engine.library.fitted(prompt).rubric
        chosen = choose_columns(table, columns, warn) if keep_columns else Chosen(table, columns)
        write = destination.prepare(opened, chosen.columns, Scoring(engine.library, rubric, scale))
        essays = read_essays(*chosen, warn)
        with open_journal(path, table, resume, partial(conditions, table)) as journal:
            score_new = partial(
                score_stream, engine, prompt=prompt, scale=scale, warn=warn, explain=feedback
            )
            chunks = through_journal(journal, essays, score_new)
            bar = partial(with_progress, share_read=table.progress, hidden=False)
            if destination.on_screen:  # Rows are their own progress, and a bar would tear them.
                write(flag_duplicates(chunks, engine, scale, while_held=bar))
            else:
                write(flag_duplicates(bar(chunks), engine, scale))
    options.upload_log().add(grader.written, warn)
    if not destination.sum_up():
        raise SystemExit(1)
