"""aes prompt suggest"""

import sys
from pathlib import Path

import click

from aes_sdk.cli import options, stores
from aes_sdk.cli.notices import tell_concerns
from aes_sdk.cli.output import check_output, open_binary, open_output
from aes_sdk.cli.terminal import note, print_table, warn
from aes_sdk.core.errors import InputError
from aes_sdk.core.grading import Grading
from aes_sdk.core.prompts.stores import PromptStore
from aes_sdk.core.rubric import Rubric
from aes_sdk.core.scoring.engine import open_engine
from aes_sdk.core.scoring.suggest import suggest_essays
from aes_sdk.core.text.markup import as_source
from aes_sdk.formats.documents import format_suffix
from aes_sdk.formats.essays import Essay, read_essays, some_of
from aes_sdk.formats.grading_workbook import LONGEST_ESSAY, mark_columns, write_to_grade
from aes_sdk.formats.output.concerns import Findings
from aes_sdk.formats.output.rows import as_text_cell, csv_rows
from aes_sdk.formats.tables.columns import Columns
from aes_sdk.lms.inputs import open_input

_OPENING = 70


@click.command()
@click.argument("source", metavar="INPUT")
@click.option("-n", "--count", type=click.IntRange(min=1), default=25, show_default=True)
@click.option("-o", "--output", type=click.Path(path_type=Path), help="Write this .xlsx or .csv.")
@click.option("--prompt", metavar="NAME", help="Take its rubric, and pass over its graded essays.")
@options.scale("The marks that the workbook offers.")
@options.rubric
@options.model
@stores.store
@options.columns("text", "id")
def suggest(
    source: str,
    count: int,
    output: Path | None,
    prompt: str | None,
    scale: Grading | None,
    rubric_file: Path | None,
    model: str,
    trust_pickle: bool,
    store: PromptStore,
    columns: Columns,
) -> None:
    """Pick the essays of an ungraded class that are most worth grading first.

    The file has empty columns for your marks. Fill them in, and hand it to `aes prompt add`.
    """
    is_workbook = output is not None and output.suffix.lower() == ".xlsx"
    if output:
        check_output(output, source)
        if not is_workbook and format_suffix(output.name) != ".csv":
            raise InputError(f"{output} does not end in .xlsx or .csv. Name one of those.")
        if output.exists():
            raise InputError(f"{output} exists and may hold your grades. Name a new file.")
    if prompt and (scale or rubric_file):
        raise InputError("The prompt has its rubric. Leave out --scale and --rubric.")
    engine = open_engine(model, store=store, trust_pickle=trust_pickle)
    fitted = engine.library.fitted(prompt) if prompt else None
    rubric = fitted.rubric if fitted else options.rubric_from(scale, rubric_file, columns)
    with open_input(source, columns, warn) as (table, _):
        essays = list(read_essays(table, columns, warn))
    (findings := Findings()).screen(essays)
    tell_concerns(findings)
    if broken := [essay for essay in essays if essay.error]:
        warn(f"Could not read {some_of([e.id for e in broken])}. The first: {broken[0].error}")
    open_to_grade = [
        essay
        for essay in essays
        if not (essay.error or (is_workbook and len(as_source(essay.text)) > LONGEST_ESSAY))
        and not (fitted and engine.fingerprint(essay.text, prompt) in fitted.grades)
    ]
    texts = [essay.text for essay in open_to_grade]
    picked = [
        open_to_grade[at] for at in suggest_essays(texts, count, engine.bundle, engine.workers)
    ]
    if not picked:
        raise InputError(f"{table.name} has no essay worth grading. Check it with `aes score`.")
    if len(picked) < count:
        warn(
            f"Only {len(picked)} essay(s) qualify: blank, repeated, garbled and graded ones do "
            "not, nor any too long for a cell."
        )
    if output and is_workbook:
        with open_binary(output) as file:
            write_to_grade(file, [(essay.id, as_source(essay.text)) for essay in picked], rubric)
    else:
        _write_plainly(picked, output, rubric)
    if output:
        then = f"aes prompt add-grades {prompt}" if prompt else "aes prompt add NAME"
        note(f"Wrote {len(picked)} essays to {output}. Fill in your marks, then: {then} {output}")
    if broken:
        raise SystemExit(1)


def _write_plainly(picked: list[Essay], output: Path | None, rubric: Rubric | None) -> None:
    if output is None and sys.stdout.isatty():
        openings = ([essay.id, " ".join(essay.text.split())[:_OPENING]] for essay in picked)
        print_table([["id", "begins"], *openings])
        return
    with open_output(output) as file:
        write, marks = csv_rows(file), mark_columns(rubric)
        write(["id", *map(as_text_cell, marks), "text"])
        for essay in picked:
            write([as_text_cell(essay.id), *[""] * len(marks), as_text_cell(as_source(essay.text))])
