"""aes evaluate"""

import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import click

from aes_sdk.classroom.batch import score_stream
from aes_sdk.cli import options
from aes_sdk.cli.output import check_output, open_output, remind_of_concerns, tell_concerns
from aes_sdk.cli.progress import with_progress
from aes_sdk.cli.terminal import note, print_json, print_table, printable, warn, worded
from aes_sdk.core.errors import InputError
from aes_sdk.core.grading import Grading
from aes_sdk.core.prompts.stores import PromptStore
from aes_sdk.evaluation import tables
from aes_sdk.evaluation.files import (
    GROUP,
    PREDICTED,
    SECOND_SCORE,
    Ratings,
    Scoring,
    evaluate_table,
)
from aes_sdk.evaluation.report import render_report
from aes_sdk.evaluation.results import Evaluation
from aes_sdk.evaluation.sample import Cause
from aes_sdk.formats.essays import Essay
from aes_sdk.formats.output.findings import Findings
from aes_sdk.formats.output.rows import Outcome
from aes_sdk.formats.records import Table
from aes_sdk.formats.tables.columns import Columns
from aes_sdk.lms.graded.returned import ReturnedGrades
from aes_sdk.lms.inputs import open_input


@click.command()
@click.argument("source", metavar="INPUT")
@options.model
@click.option("--predicted-column", metavar="NAME", help="Judge these scores instead of a model.")
@click.option(
    "--second-score-column", "second", metavar="NAME", help="A second rater; cells may be empty."
)
@click.option("--group-by", metavar="NAME", multiple=True, help="Compare groups. May be repeated.")
@options.prompt
@options.scale("The scale of the human scores. By default the prompt's.")
@options.all_rows
@options.store
@options.as_json
@click.option("--report", type=options.PATH, help="Write this HTML page too.")
@options.columns("text", "score", "id", "prompt")
def evaluate(
    source: str,
    model: options.Model,
    predicted_column: str | None,
    second: str | None,
    group_by: tuple[str, ...],
    prompt: str | None,
    scale: Grading | None,
    all_rows: bool,
    store: PromptStore,
    as_json: bool,
    report: Path | None,
    columns: Columns,
) -> None:
    """Can the scores be trusted on your students? Compare them with human scores in INPUT.

    Essays that the prompt or the model has learned from are left out, and so are the program's
    own grades in a Moodle worksheet or a Canvas gradebook.
    """
    if predicted_column and (prompt or options.is_typed("model")):
        raise InputError("--predicted-column uses no model. Leave out --model and --prompt.")
    check_output(report, source)
    groups = tuple(map(GROUP.named, dict.fromkeys(group_by)))
    ratings = Ratings(SECOND_SCORE.named(second), PREDICTED.named(predicted_column), groups, scale)
    findings, scoring = Findings(), None
    if not predicted_column:
        engine = model.open(store)

        def score(essays: Iterator[Essay], table: Table) -> Iterator[Outcome]:
            chunks = map(findings.add, score_stream(engine, essays, prompt, scale, warn))
            yield from chain.from_iterable(with_progress(chunks, table.progress))
            tell_concerns(findings)

        returned = None if all_rows else ReturnedGrades(engine, options.upload_log(), prompt)
        scoring = Scoring(engine, prompt, score, returned)
    with open_input(source, columns, warn, any_submissions=True) as opened:
        check_output(report, *opened.table.paths)
        evaluation, sample = evaluate_table(opened, columns, ratings, scoring, warn, worded)
    if report:
        with open_output(report) as file:
            file.write(render_report(evaluation, sample, opened.table.name))
        note(f"Wrote {report}")
    if as_json:
        print_json(evaluation.to_dict())
        for remark in tables.remarks(evaluation):
            note(remark)
    else:
        _print(evaluation)
    if as_json or not sys.stdout.isatty():  # Or they are on the screen already.
        for warning in evaluation.seen.warnings:
            warn(warning)
    remind_of_concerns(findings)
    if unreadable := sample.omitted_for(Cause.UNREADABLE):
        warn(f"{len(unreadable)} row(s) could not be read. The first: {unreadable[0].reason}")
        raise SystemExit(1)


def _print(evaluation: Evaluation) -> None:
    verdict = evaluation.verdict
    click.echo(f"Verdict: {verdict.summary}")
    for warning in evaluation.seen.warnings:
        click.echo(f"Warning: {printable(warning)}")
    if evaluation.overall.n:
        groups = [tables.group_table(*item) for item in evaluation.groups.items()]
        for table in [tables.checks_table(evaluation), *tables.figure_tables(evaluation), *groups]:
            click.echo(f"\n{printable(table.title)}")
            print_table([table.header, *table.rows])
        click.echo()
    for remark in [*verdict.cautions, *tables.remarks(evaluation)]:
        click.echo(f"- {printable(remark)}")
