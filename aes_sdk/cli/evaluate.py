"""aes evaluate"""

import sys
from collections.abc import Iterable
from dataclasses import replace
from functools import cache, partial
from itertools import chain
from pathlib import Path

import click

from aes_sdk.classroom.batch import score_stream
from aes_sdk.cli import options
from aes_sdk.cli.output import check_output, open_output, remind_of_concerns, tell_concerns
from aes_sdk.cli.progress import with_progress
from aes_sdk.cli.terminal import note, print_json, print_table, printable, warn
from aes_sdk.core.errors import InputError, UnknownPromptError
from aes_sdk.core.grading import Grading
from aes_sdk.core.prompts.library import PromptLibrary
from aes_sdk.core.prompts.stores import PromptStore
from aes_sdk.core.rubric import Rubric
from aes_sdk.evaluation import tables
from aes_sdk.evaluation.assess import assess
from aes_sdk.evaluation.files import (
    GROUP,
    PREDICTED,
    SECOND_SCORE,
    Ratings,
    saved_rows,
    scored_rows,
)
from aes_sdk.evaluation.report import render_report
from aes_sdk.evaluation.results import Evaluation
from aes_sdk.evaluation.sample import Cause, Row, check_comparable, collect
from aes_sdk.evaluation.training import Training
from aes_sdk.formats.essays import read_essays
from aes_sdk.formats.output.findings import Findings
from aes_sdk.formats.output.rows import Outcome
from aes_sdk.formats.records import Table
from aes_sdk.formats.tables.choosing import choose_columns
from aes_sdk.formats.tables.columns import Columns
from aes_sdk.formats.tables.contents import look_into
from aes_sdk.lms.graded.marking import criterion_columns, level_column
from aes_sdk.lms.graded.reading import with_scores
from aes_sdk.lms.graded.returned import ReturnedGrades
from aes_sdk.lms.inputs import open_input
from aes_sdk.lms.points import GradeColumn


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
    group_by = tuple(dict.fromkeys(group_by))
    ratings = Ratings(
        columns.score,
        SECOND_SCORE.named(second),
        PREDICTED.named(predicted_column),
        tuple(map(GROUP.named, group_by)),
        scale,
    )
    criteria, findings = dict[str, list[Row]](), Findings()
    engine = None if predicted_column else model.open(store)
    with open_input(source, columns, warn, any_submissions=True) as opened:
        check_output(report, *opened.table.origins)
        grading = scale or (engine.library.fitted(prompt).rubric.total if engine else None)
        table, columns, exported = with_scores(opened, columns, grading, warn)
        of_criteria = _criteria_columns(engine.library, prompt, table, columns) if engine else []
        need_score = bool(columns.scores or not of_criteria)
        table, columns = _with_level_column(table, columns, grading)
        names = table.columns
        table, columns = choose_columns(
            replace(
                table, columns=[c for c in names if c not in of_criteria or c in columns.scores]
            ),
            columns,
            warn,
            need_text=not predicted_column,
            need_score=need_score,
            beside=(ratings.second, ratings.predicted),
        )
        table = replace(table, columns=names)
        ratings = replace(ratings, human=columns.score if need_score else None)
        ratings.check(table)
        essays = read_essays(table, columns, warn, need_text=not predicted_column)
        if engine is None:
            system, training = f"the column {predicted_column!r}", None
            rows = saved_rows(essays, ratings, table.name)
        else:
            system, training = f"the model {engine.bundle.model_id}", Training(engine)
            chunks = map(findings.add, score_stream(engine, essays, prompt, scale, warn))
            scored: Iterable[Outcome] = chain.from_iterable(with_progress(chunks, table.progress))
            scored = list(scored) if exported else scored
            rubric_of = cache(partial(_rubric_of, engine.library))
            rows, criteria = scored_rows(scored, ratings, training, rubric_of, table)
            if exported and not all_rows:
                returned = ReturnedGrades(engine, options.upload_log(), prompt)
                rows = _with_returned(rows, scored, exported, returned)
    tell_concerns(findings)
    sample = collect(rows, group_by, scale.grid if scale else None)
    check_comparable(sample, table.name, "Check the file and --score-column.")
    samples = {name: collect(marks, (), None) for name, marks in criteria.items()}
    evaluation = assess(sample, system, training, samples)

    if report:
        with open_output(report) as file:
            file.write(render_report(evaluation, sample, table.name))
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


def _with_returned(
    rows: list[Row], scored: Iterable[Outcome], column: GradeColumn, returned: ReturnedGrades
) -> list[Row]:
    """The same rows, with those marked whose grade the program gave."""
    entered = {
        index: column.entered(essay.record, essay.text)
        for index, (essay, _, _) in enumerate(scored)
        if rows[index].human is None or isinstance(rows[index].human, float)
    }
    places = list(entered)
    found = {places[index] for index in returned.among(list(entered.values()))}
    return [replace(row, returned=index in found) for index, row in enumerate(rows)]


def _criteria_columns(
    library: PromptLibrary, prompt: str | None, table: Table, columns: Columns
) -> list[str]:
    """The table's columns for the criteria of any prompt that its essays may be scored on."""
    if prompt is None and columns.prompt.find(table.columns):
        names = [part.name for info in library.infos().values() for part in info.criteria]
    else:
        names = list(library.fitted(prompt).rubric.names)
    return [column for name in names for column in criterion_columns(name, table.columns)]


def _with_level_column(
    table: Table, columns: Columns, grading: Grading | None
) -> tuple[Table, Columns]:
    if columns.scores or not (grading and grading.levels):
        return table, columns
    table, contents = look_into(table)
    return table, replace(
        columns, score=columns.score.named(level_column(grading, table, contents))
    )


def _rubric_of(library: PromptLibrary, prompt: str | None) -> Rubric:
    try:
        return library.fitted(prompt).rubric
    except UnknownPromptError:
        return library.fitted(None).rubric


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
