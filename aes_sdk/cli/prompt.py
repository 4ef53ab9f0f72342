"""aes prompt: the commands that make and change one prompt."""

import dataclasses
import random
import sys
from itertools import chain
from pathlib import Path

import click

from aes_sdk.classroom.batch import score_stream
from aes_sdk.cli import options, prompt_settings, prompt_stores
from aes_sdk.cli.output import check_output, open_binary, open_output, tell_concerns
from aes_sdk.cli.prompt_settings import print_prompt
from aes_sdk.cli.terminal import note, print_table, printable, warn
from aes_sdk.core.errors import InputError
from aes_sdk.core.flags import Flag
from aes_sdk.core.grading import Grading
from aes_sdk.core.prompts.arguments import as_id, with_settings
from aes_sdk.core.prompts.definition import Definition
from aes_sdk.core.scoring.engine import Engine
from aes_sdk.core.text.markup import as_source
from aes_sdk.formats.documents import format_suffix
from aes_sdk.formats.essays import Essay, read_essays, some_of
from aes_sdk.formats.grading_workbook import LONGEST_ESSAY, mark_columns, write_to_grade
from aes_sdk.formats.output.findings import Findings
from aes_sdk.formats.output.rows import as_text_cell, csv_rows
from aes_sdk.formats.tables.columns import Columns
from aes_sdk.lms.graded.learning import GradeFiles, read_added_grades, read_new_prompt
from aes_sdk.lms.inputs import open_input

_ESSAYS_WORTH_A_NOTE, _OPENING = 300, 70
_NOT_WORTH_GRADING = {Flag.REPETITIVE, Flag.GIBBERISH, Flag.NOT_ENGLISH}
_grade_files = options.group(
    "files",
    lambda graded, ungraded, columns, all_rows: GradeFiles(
        graded, ungraded, columns, all_rows, options.upload_log()
    ),
    click.argument("graded", required=False),
    click.option(
        "--ungraded",
        metavar="INPUT",
        help="The class's essays. They steady the scores, and can be graded later by id.",
    ),
    options.all_rows,
    options.columns("text", "score", "id", grades=True),
)


@click.group(commands=prompt_stores.group.commands)
def prompt() -> None:
    """Score on your own rubric, from essays that you have graded."""


@prompt.command()
@click.argument("name")
@options.scale("The scale that the essays were graded on.")
@options.rubric
@prompt_settings.settings
@click.option("--replace", is_flag=True, help="Replace a prompt of this name.")
@options.engine
@options.as_json
@_grade_files
def add(
    name: str,
    files: GradeFiles,
    scale: Grading | None,
    rubric_file: options.RubricFile | None,
    settings: dict[str, object],
    replace: bool,
    engine: Engine,
    as_json: bool,
) -> None:
    """Add the prompt NAME from GRADED, a table of three or more essays and their scores.

    GRADED may also be a sheet of ids and scores or a Canvas gradebook, beside --submissions or
    --ungraded. With --ungraded alone, the class is graded on a curve. With --answer, no essay is
    needed.
    """
    if not (files.graded or files.ungraded or "answer" in settings):
        raise InputError(
            "Name a table of graded essays, or give the class with --ungraded, or give --answer."
        )
    rubric = options.rubric_from(scale, rubric_file, files.columns)
    rubric, members, grades = read_new_prompt(engine, name, files, rubric, warn)
    if rubric is None:
        raise InputError("Give --scale, such as --scale 1:6 or --scale F,D,C,B,A, or --rubric.")
    ungraded = Definition(name, rubric, tuple(members))
    definition = with_settings(ungraded, settings).with_entries(grades)
    if len(definition.entries) >= _ESSAYS_WORTH_A_NOTE:
        note(f"Reading {len(definition.entries):,} essays. This is done once.")
    print_prompt(engine.library.add(definition, replace), as_json)
    note(f"Saved in {engine.library.store}.")


@prompt.command()
@click.argument("name")
@options.rubric
@prompt_settings.settings
@click.option(
    "--without",
    type=click.Choice(prompt_settings.NAMES),
    multiple=True,
    help="Remove this setting.",
)
@options.engine
@options.as_json
def edit(
    name: str,
    rubric_file: options.RubricFile | None,
    settings: dict[str, object],
    without: tuple[str, ...],
    engine: Engine,
    as_json: bool,
) -> None:
    """Change the settings of the prompt NAME. Its essays, grades and other settings stay.

    --rubric gives new descriptions, so the file must have the prompt's criteria and levels.
    """
    if not (settings or without or rubric_file):
        raise InputError("There is nothing to change. Give a setting, such as --source FILE.")
    given = {*settings, *(["descriptions"] if rubric_file else [])}
    if both := given.intersection(without):
        raise InputError(f"The {min(both)} cannot be both given and removed. Leave out either.")
    rubric = rubric_file and rubric_file.read()

    def changed(old: Definition) -> Definition:
        if rubric and rubric != old.rubric:
            raise InputError(
                "That rubric has other criteria, levels or weights than the prompt's. To grade on "
                "it, add the prompt again with --replace."
            )
        new = dataclasses.replace(old, rubric=rubric or old.rubric)
        return with_settings(new, dict.fromkeys(without) | settings)

    print_prompt(engine.library.change(name, changed), as_json)


@prompt.command("add-grades")
@click.argument("name")
@click.option(
    "--corrections/--no-corrections",
    default=None,
    help="Whether you chose these essays because their scores looked wrong. By default only an "
    "edited output of `aes score` counts so.",
)
@options.engine
@options.as_json
@_grade_files
def add_grades(
    name: str, files: GradeFiles, corrections: bool | None, engine: Engine, as_json: bool
) -> None:
    """Add grades to the prompt NAME. A grade replaces an earlier one with its id.

    GRADED is a table of essays and scores. It may also be a sheet of ids and scores, an edited
    output of `aes score`, or a Canvas gradebook, for essays in the prompt or in --submissions.
    """
    if not (files.graded or files.ungraded):
        raise InputError("There is nothing to add. Name a file of grades, or give --ungraded.")
    rubric, members, grades, corrections = read_added_grades(engine, name, files, corrections, warn)
    print_prompt(engine.library.add_entries(name, rubric, members, grades), as_json)
    note(f"Took {len(grades):,} {'correction' if corrections else 'grade'}(s) into {name}.")


@prompt.command("remove-grades")
@click.argument("name")
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@options.engine
@options.as_json
def remove_grades(name: str, ids: tuple[str, ...], engine: Engine, as_json: bool) -> None:
    """Delete the essays with these ids from the prompt NAME, with their grades."""
    print_prompt(engine.library.remove_entries(name, list(map(as_id, ids))), as_json)
    note(f"Removed {some_of(list(ids))} from {name}.")


@prompt.command()
@click.argument("name")
@options.engine
def remove(name: str, engine: Engine) -> None:
    """Delete one of your prompts, with its copies of the graded essays."""
    engine.library.remove(name)
    click.echo(printable(f"Removed {name}."))


@prompt.command()
@click.argument("name")
@options.engine
@options.as_json
def show(name: str, engine: Engine, as_json: bool) -> None:
    """Show a prompt, and how well the model agrees with its graded essays."""
    print_prompt(engine.library.describe(name), as_json)


@prompt.command()
@click.argument("source", metavar="INPUT")
@click.option("-n", "--count", type=click.IntRange(min=1), default=25, show_default=True)
@click.option("-o", "--output", type=options.PATH, help="Write this .xlsx or .csv.")
@click.option(
    "--prompt", "name", metavar="NAME", help="Take its rubric, and pass over its graded essays."
)
@options.scale("The marks that the workbook offers.")
@options.rubric
@options.engine
@options.columns("text", "id")
def suggest(
    source: str,
    count: int,
    output: Path | None,
    name: str | None,
    scale: Grading | None,
    rubric_file: options.RubricFile | None,
    engine: Engine,
    columns: Columns,
) -> None:
    """Pick essays of an ungraded class to grade first, at random but the same each time.

    The file has empty columns for your marks. Fill them in, and hand it to `aes prompt add`.
    """
    is_workbook = output is not None and output.suffix.lower() == ".xlsx"
    check_output(output, source)
    if output and not is_workbook and format_suffix(output.name) != ".csv":
        raise InputError(f"{output} does not end in .xlsx or .csv. Name one of those.")
    if output and output.exists():
        raise InputError(f"{output} exists and may hold your grades. Name a new file.")
    if name and (scale or rubric_file):
        raise InputError("The prompt has its rubric. Leave out --scale and --rubric.")
    fitted = engine.library.fitted(name)
    rubric = fitted.rubric if name else options.rubric_from(scale, rubric_file, columns)
    findings = Findings()
    with open_input(source, columns, warn) as (table, _):
        essays = (
            dataclasses.replace(essay, prompt=None) for essay in read_essays(table, columns, warn)
        )
        outcomes = list(chain(*map(findings.add, score_stream(engine, essays, name, None, warn))))
    tell_concerns(findings)
    if broken := [essay for essay, _, _ in outcomes if essay.error]:
        warn(f"Could not read {some_of([e.id for e in broken])}. The first: {broken[0].error}")

    gradable: dict[str | None, Essay] = {}  # One essay for each distinct text.
    for essay, result, _ in outcomes:
        fits = not is_workbook or len(as_source(essay.text)) <= LONGEST_ESSAY
        if fits and result.score is not None and _NOT_WORTH_GRADING.isdisjoint(result.flags):
            gradable.setdefault(engine.fingerprint(essay.text, name), essay)
    pool = [essay for fingerprint, essay in gradable.items() if fingerprint not in fitted.grades]
    if not pool:
        raise InputError(f"{table.name} has no essay worth grading. Check it with `aes score`.")
    if len(pool) < count:
        warn(
            f"Only {len(pool)} essay(s) qualify: blank, repeated, garbled and graded ones do not, "
            "nor any too long for a cell."
        )
    positions = sorted(random.Random(0).sample(range(len(pool)), min(count, len(pool))))
    picked = [(pool[index].id, as_source(pool[index].text)) for index in positions]

    if output and is_workbook:
        with open_binary(output) as workbook:
            write_to_grade(workbook, picked, rubric)
    elif output or not sys.stdout.isatty():
        with open_output(output) as file:
            write, marks = csv_rows(file), mark_columns(rubric)
            write(["id", *map(as_text_cell, marks), "text"])
            for key, text in picked:
                write([as_text_cell(key), *[""] * len(marks), as_text_cell(text)])
    else:
        openings = ([pool[n].id, " ".join(pool[n].text.split())[:_OPENING]] for n in positions)
        print_table([["id", "begins"], *openings])
    if output:
        then = f"aes prompt add-grades {name}" if name else "aes prompt add NAME"
        note(f"Wrote {len(picked)} essays to {output}. Fill in your marks, then: {then} {output}")
    if broken:
        raise SystemExit(1)
