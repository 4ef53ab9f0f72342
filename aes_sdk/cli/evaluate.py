"""aes evaluate"""

import json
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import click
from click.core import ParameterSource

from aes_sdk.cli import options
from aes_sdk.cli.output import check_not_read, check_output, open_output
from aes_sdk.errors import InputError
from aes_sdk.evaluation import tables
from aes_sdk.evaluation.figures import Figures, measure
from aes_sdk.evaluation.notes import notes_on
from aes_sdk.evaluation.sample import GROUP, PREDICTED, SECOND_SCORE, Ratings, collect
from aes_sdk.evaluation.verdict import judge
from aes_sdk.io.batch import score_stream
from aes_sdk.io.essays import Essay, read_essays
from aes_sdk.io.inputs import open_input
from aes_sdk.io.records import Table
from aes_sdk.io.tables.columns import Columns
from aes_sdk.reports.evaluation_report import render_report
from aes_sdk.result import Result
from aes_sdk.scale import Scale
from aes_sdk.scoring.engine import open_engine
from aes_sdk.system.progress import with_progress
from aes_sdk.system.terminal import note, print_table, printable, warn


@click.command()
@click.argument("source", metavar="INPUT")
@options.model
@click.option("--predicted-column", metavar="NAME", help="Judge these scores instead of a model.")
@click.option("--second-score-column", metavar="NAME", help="A second rater; cells may be empty.")
@click.option("--group-by", metavar="NAME", multiple=True, help="Compare groups. May be repeated.")
@options.prompt
@options.scale("The scale of the human scores. By default the prompt's.")
@options.prompts_dir
@options.as_json
@click.option("--report", type=click.Path(path_type=Path), help="Write this HTML page too.")
@options.columns("text", "score", "id", "prompt")
def evaluate(
    source: str,
    model: str,
    trust_pickle: bool,
    predicted_column: str | None,
    second_score_column: str | None,
    group_by: tuple[str, ...],
    prompt: str | None,
    scale: Scale | None,
    prompts_dir: Path,
    as_json: bool,
    report: Path | None,
    columns: Columns,
) -> None:
    """Can the scores be trusted on your students? Compare them with human scores in INPUT."""
    chose_model = click.get_current_context().get_parameter_source("model")
    if predicted_column and (prompt or chose_model is not ParameterSource.DEFAULT):
        raise InputError("--predicted-column uses no model. Leave out --model and --prompt.")
    if report:
        check_output(report, source)
    ratings = Ratings(
        columns.score,
        SECOND_SCORE.named(second_score_column),
        PREDICTED.named(predicted_column),
        tuple(map(GROUP.named, dict.fromkeys(group_by))),
    )
    with open_input(source, columns, warn) as (table, _):
        check_not_read(report, table)
        _check_columns(ratings, table)
        essays = read_essays(table, columns, warn, need_text=not predicted_column)
        scored: Iterable[tuple[Essay, Result | None]] = ((essay, None) for essay in essays)
        if not predicted_column:
            chunks = score_stream(
                open_engine(model, prompts_dir=prompts_dir, trust_pickle=trust_pickle),
                essays,
                prompt,
                scale,
                warn,
            )
            scored = chain.from_iterable(with_progress(chunks, table.progress, hidden=False))
        sample = collect(table.name, scored, ratings, scale)

    figures, first = measure(sample), sample.rows[0].result
    evaluation = {
        "system": f"the model {first.model}" if first else f"the column {predicted_column!r}",
        "verdict": judge(figures),
        **figures,
        "left_out": sample.left_out,
        "notes": list(notes_on(sample)),
    }
    if report:
        with open_output(report) as file:
            file.write(render_report(evaluation, sample))
        note(f"Wrote {report}")
    if as_json:
        click.echo(json.dumps(tables.as_json(evaluation), indent=2))
        for remark in evaluation["notes"]:
            note(remark)
    else:
        _print(evaluation)
    if sample.unreadable:
        warn(
            f"{len(sample.unreadable)} row(s) could not be read. The first: {sample.unreadable[0]}"
        )
        raise SystemExit(1)


def _check_columns(ratings: Ratings, table: Table) -> None:
    names = [
        ratings.human.choose(table, warn),
        ratings.second.column(table),
        ratings.predicted.column(table),
    ]
    if twice := [name for name in names if name and names.count(name) > 1]:
        raise InputError(
            f"The column {twice[0]!r} would be compared with itself. Name the human scores with "
            "--score-column."
        )
    for role in ratings.groups:
        role.column(table)


def _print(evaluation: Figures) -> None:
    verdict = evaluation["verdict"]
    click.echo(f"Verdict: {verdict['summary']}")
    groups = [tables.group_table(*item) for item in evaluation["groups"].items()]
    for table in [tables.checks_table(evaluation), *tables.figure_tables(evaluation), *groups]:
        click.echo(f"\n{printable(table.title)}")
        print_table([table.header, *table.rows])
    click.echo()
    for remark in [*verdict["cautions"], *evaluation["notes"]]:
        click.echo(f"- {printable(remark)}")
