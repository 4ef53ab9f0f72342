"""aes prompt: the commands that make and change one prompt."""

import dataclasses
import random
import sys
import textwrap
from itertools import chain
from pathlib import Path

import click

from aes_sdk.classroom.batch import score_stream
from aes_sdk.cli import options, prompt_stores
from aes_sdk.cli.output import check_output, open_binary, open_output, tell_concerns
from aes_sdk.cli.terminal import note, print_json, print_table, printable, warn
from aes_sdk.core.errors import InputError
from aes_sdk.core.flags import Flag
from aes_sdk.core.grading import Grading
from aes_sdk.core.prompts.arguments import as_id, with_settings
from aes_sdk.core.prompts.definition import Definition
from aes_sdk.core.prompts.report import GOOD_START, PromptInfo, PromptReport, rubric_of
from aes_sdk.core.rubric import Rubric
from aes_sdk.core.scale import as_number, format_number
from aes_sdk.core.scoring.engine import Engine
from aes_sdk.core.text.markup import as_source
from aes_sdk.formats.documents import format_suffix
from aes_sdk.formats.essays import Essay, read_essays, some_of
from aes_sdk.formats.grading_workbook import LONGEST_ESSAY, mark_columns, write_to_grade
from aes_sdk.formats.output.findings import Findings
from aes_sdk.formats.output.rows import as_text_cell, csv_rows
from aes_sdk.formats.sources import read_text
from aes_sdk.formats.tables.columns import Columns
from aes_sdk.lms.graded.learning import GradeFiles, read_added_grades, read_new_prompt
from aes_sdk.lms.inputs import open_input

_ESSAYS_WORTH_A_NOTE, _WIDTH, _OPENING = 300, 90, 70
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
@click.option("--assignment", type=options.PATH, help="A text file with the task.")
@click.option(
    "--template",
    type=options.PATH,
    help="The sheet that the students wrote into. Its words are not scored.",
)
@click.option("--words", metavar="MIN:MAX", help="Flag essays outside this. Either may be empty.")
@click.option("--typical", metavar="MEAN:SD", help="Your usual scores, until you have graded some.")
@click.option("--replace", is_flag=True, help="Replace a prompt of this name.")
@options.engine
@options.as_json
@_grade_files
def add(
    name: str,
    files: GradeFiles,
    scale: Grading | None,
    rubric_file: Path | None,
    assignment: Path | None,
    template: Path | None,
    words: str | None,
    typical: str | None,
    replace: bool,
    engine: Engine,
    as_json: bool,
) -> None:
    """Add the prompt NAME from GRADED, a table of three or more essays and their scores.

    GRADED may also be a sheet of ids and scores or a Canvas gradebook, beside --submissions or
    --ungraded. With --ungraded alone, the class is graded on a curve.
    """
    if not (files.graded or files.ungraded):
        raise InputError("Name a table of graded essays, or give the class with --ungraded.")
    rubric = options.rubric_from(scale, rubric_file, files.columns)
    rubric, members, grades = read_new_prompt(engine, name, files, rubric, warn)
    if rubric is None:
        raise InputError("Give --scale, such as --scale 1:6 or --scale F,D,C,B,A, or --rubric.")
    settings = {
        "assignment": _text_of(assignment, "assignment"),
        "template": _text_of(template, "template"),
        "typical": _pair(typical),
        "words": _pair(words),
    }
    ungraded = Definition(name, rubric, tuple(members))
    definition = with_settings(ungraded, settings).with_entries(grades)
    if len(definition.entries) >= _ESSAYS_WORTH_A_NOTE:
        note(f"Reading {len(definition.entries):,} essays. This is done once.")
    _print_prompt(engine.library.add(definition, replace), as_json)
    note(f"Saved in {engine.library.store}.")


def _text_of(path: Path | None, what: str) -> str | None:
    text = read_text(path, warn) if path else None
    if text is not None and not text.strip():
        raise InputError(f"The {what} {path} is empty. Write the {what} into it.")
    return text


def _pair(text: str | None) -> list[float | str | None] | None:
    """Each side of the colon as a number where it is one, and None where it is empty."""
    if text is None:
        return None
    sides = [(side, as_number(side)) for side in text.split(":")]
    return [(side or None) if number is None else number for side, number in sides]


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
    _print_prompt(engine.library.add_entries(name, rubric, members, grades), as_json)
    note(f"Took {len(grades):,} {'correction' if corrections else 'grade'}(s) into {name}.")


@prompt.command("remove-grades")
@click.argument("name")
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@options.engine
@options.as_json
def remove_grades(name: str, ids: tuple[str, ...], engine: Engine, as_json: bool) -> None:
    """Delete the essays with these ids from the prompt NAME, with their grades."""
    _print_prompt(engine.library.remove_entries(name, list(map(as_id, ids))), as_json)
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
    _print_prompt(engine.library.describe(name), as_json)


def _print_prompt(info: PromptInfo, as_json: bool) -> None:
    report = info if isinstance(info, PromptReport) else None
    for message in report.warnings if report else ():
        warn(message)
    if as_json:
        print_json(info.to_dict())
        return
    print_table([*_facts(info), *(_findings(report) if report else ())])
    if info.criteria:
        click.echo()
        print_table(_criteria(rubric_of(info), report))
    if report:
        click.echo("\n" + textwrap.fill(printable(report.summary), _WIDTH))
    if 0 < info.essays < GOOD_START:
        note(f"More graded essays would help: {GOOD_START} is a good start.")


def _facts(info: PromptInfo) -> list[list[str]]:
    fewest, most = info.words or (None, None)
    limits = [f"at {end} {count}" for end, count in (("least", fewest), ("most", most)) if count]
    facts = {
        "prompt": info.name,
        "total" if info.criteria else "scale": str(rubric_of(info).total),
        "graded essays": str(info.essays),
        "ungraded essays": str(info.ungraded or ""),
        "typical mean and SD": " and ".join(map(format_number, info.typical or ())),
        "words": ", ".join(limits),
        "title": info.title,
        "assignment": info.assignment,
    }
    return [[label, " ".join(text.split())] for label, text in facts.items() if text]


def _findings(report: PromptReport) -> list[list[str]]:
    rows = [["template", " ".join(report.template.split())]] if report.template else []
    rows += [["shared, so not scored", line] for line in report.shared_lines]
    if report.corrections:
        rows.append(["corrections", f"{report.corrections} of the graded essays"])
    if report.lowest_is_best:
        best = rubric_of(report).total.show(report.scale.min)
        rows.append(["best score", f"{best}, going by these essays"])
    if report.rater_qwk is not None:
        rows.append(["between your raters", f"QWK {report.rater_qwk:z.2f}"])
    if report.qwk is None or report.qwk_interval is None:
        return [*rows, ["agreement", "undefined: too few scores, or they do not vary"]]
    low, high = report.qwk_interval
    figure = f"QWK {report.qwk:z.2f}, cross-validated (95% interval {low:z.2f} to {high:z.2f})"
    return [*rows, ["agreement", figure]]


def _criteria(rubric: Rubric, report: PromptReport | None) -> list[list[str]]:
    rows = [["criterion", "scale", "weight"]]
    for name, grading, weight in zip(rubric.names, rubric.gradings, rubric.weights, strict=True):
        rows.append([name, str(grading), format_number(weight)])
    if report:
        rows[0] += ["graded", "QWK", "told from the others"]
        for row, criterion in zip(rows[1:], report.by_criterion, strict=True):
            qwk = "-" if criterion.qwk is None else f"{criterion.qwk:z.2f}"
            row += [str(criterion.essays), qwk, "yes" if criterion.distinct else "no"]
    return rows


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
    rubric_file: Path | None,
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
