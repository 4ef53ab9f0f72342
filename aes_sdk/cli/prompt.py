"""aes prompt add|list|show|remove"""

import json
from pathlib import Path

import click

from aes_sdk.cli import grades, options, stores, students
from aes_sdk.cli.preview import preview_model
from aes_sdk.cli.prompt_display import print_prompt
from aes_sdk.cli.suggest import suggest
from aes_sdk.cli.terminal import note, print_table, printable, warn
from aes_sdk.cli.transfer import export_prompts, import_prompts
from aes_sdk.core.errors import InputError
from aes_sdk.core.grading import Grading
from aes_sdk.core.prompts.arguments import as_typical, as_word_limits, teachers_text
from aes_sdk.core.prompts.definition import Definition, Entry
from aes_sdk.core.prompts.report import rubric_of
from aes_sdk.core.prompts.stores import PromptStore
from aes_sdk.core.scale import as_number
from aes_sdk.core.scoring.engine import open_engine
from aes_sdk.formats.essays import some_of
from aes_sdk.formats.sources import read_text
from aes_sdk.formats.tables.columns import Columns
from aes_sdk.lms.graded.reading import GradeReader
from aes_sdk.lms.graded.returned import ReturnedGrades

_ESSAYS_WORTH_A_NOTE = 300


@click.group(
    commands=[
        suggest, grades.add_grades, grades.remove_grades, students.find_student,
        students.remove_student, export_prompts, import_prompts, preview_model,
    ]
)  # fmt: skip
def prompt() -> None:
    """Score on your own rubric, from essays that you have graded."""


@prompt.command()
@click.argument("name")
@click.argument("graded", required=False)
@options.scale("The scale that the essays were graded on.")
@options.rubric
@click.option("--assignment", type=click.Path(path_type=Path), help="A text file with the task.")
@click.option(
    "--template",
    type=click.Path(path_type=Path),
    help="The sheet that the students wrote into. Its words are not scored.",
)
@click.option("--words", metavar="MIN:MAX", help="Flag essays outside this. Either may be empty.")
@grades.ungraded
@click.option("--typical", metavar="MEAN:SD", help="Your usual scores, until you have graded some.")
@grades.all_rows
@click.option("--replace", is_flag=True, help="Replace a prompt of this name.")
@options.model
@stores.store
@options.as_json
@options.columns("text", "score", "id", grades=True)
def add(
    name: str,
    graded: str | None,
    scale: Grading | None,
    rubric_file: Path | None,
    assignment: Path | None,
    template: Path | None,
    words: str | None,
    ungraded: str | None,
    typical: str | None,
    all_rows: bool,
    replace: bool,
    model: str,
    trust_pickle: bool,
    store: PromptStore,
    as_json: bool,
    columns: Columns,
) -> None:
    """Add the prompt NAME from GRADED, a table of three or more essays and their scores.

    GRADED may also be a sheet of ids and scores or a Canvas gradebook, beside --submissions or
    --ungraded. With --ungraded alone, the class is graded on a curve.
    """
    if not (graded or ungraded):
        raise InputError("Name a table of graded essays, or give the class with --ungraded.")
    rubric = options.rubric_from(scale, rubric_file, columns)
    members, roster = grades.class_of(ungraded, columns, rubric) if ungraded else ([], None)
    entries: list[Entry] = []
    engine = open_engine(model, store=store, trust_pickle=trust_pickle)
    if graded:
        returned = ReturnedGrades(engine, options.upload_log(), name)
        read = GradeReader(columns, warn, rubric, True, roster, all_rows, returned).read(graded)
        rubric, entries = read.rubric, grades.entries_of(read.essays, graded)
        if len(named := list({own.prompt: None for own in read.essays if own.prompt})) > 1:
            listed = some_of([str(other) for other in named], 4)
            warn(f"{graded} names several prompts ({listed}). All its essays go into {name!r}.")
    if rubric is None:
        raise InputError("Give --scale, such as --scale 1:6 or --scale F,D,C,B,A, or --rubric.")
    definition = Definition(
        name,
        rubric,
        tuple(members),
        _text_of(assignment, "assignment"),
        _text_of(template, "template"),
        as_typical(_pair(typical), rubric),
        as_word_limits(_pair(words)),
    ).with_entries(entries)
    if len(definition.entries) >= _ESSAYS_WORTH_A_NOTE:
        note(f"Reading {len(definition.entries):,} essays. This is done once.")
    print_prompt(engine.library.add(definition, replace), as_json)
    note(f"Saved in {store}.")


@prompt.command("list")
@options.model
@stores.store
@options.as_json
def list_prompts(model: str, trust_pickle: bool, store: PromptStore, as_json: bool) -> None:
    """List your prompts and the model's."""
    engine = open_engine(model, store=store, trust_pickle=trust_pickle)
    infos = engine.library.infos(warn).values()
    ordered = sorted(infos, key=lambda info: info.bundled)
    if as_json:
        click.echo(json.dumps([info.to_dict() for info in ordered], indent=2))
        return
    rows = [
        [
            i.name,
            str(rubric_of(i).total),
            str(i.essays),
            "model" if i.bundled else "yours",
            i.title or "",
        ]
        for i in ordered
    ]
    print_table([["prompt", "scale", "essays", "from", "title"], *rows])


@prompt.command()
@click.argument("name")
@options.model
@stores.store
@options.as_json
def show(name: str, model: str, trust_pickle: bool, store: PromptStore, as_json: bool) -> None:
    """Show a prompt, and how well the model agrees with its graded essays."""
    engine = open_engine(model, store=store, trust_pickle=trust_pickle)
    print_prompt(engine.library.describe(name), as_json)


@prompt.command()
@click.argument("name")
@options.model
@stores.store
def remove(name: str, model: str, trust_pickle: bool, store: PromptStore) -> None:
    """Delete one of your prompts, with its copies of the graded essays."""
    open_engine(model, store=store, trust_pickle=trust_pickle).library.remove(name)
    click.echo(printable(f"Removed {name}."))


def _text_of(path: Path | None, what: str) -> str | None:
    text = read_text(path, warn) if path else None
    if text is not None and not text.strip():
        raise InputError(f"The {what} {path} is empty. Write the {what} into it.")
    return teachers_text(text, f"The {what}")


def _pair(text: str | None) -> list[float | str | None] | None:
    """Each side of the colon as a number where it is one, and None where it is empty."""
    if text is None:
        return None
    return [(side or None) if (own := as_number(side)) is None else own for side in text.split(":")]
