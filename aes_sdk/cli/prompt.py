"""aes prompt add|list|show|remove|suggest"""

import json
from dataclasses import asdict
from pathlib import Path

import click

from aes_sdk.cli import options
from aes_sdk.cli.suggest import suggest
from aes_sdk.errors import InputError
from aes_sdk.io.essays import read_graded, some_of
from aes_sdk.io.sources import read_text
from aes_sdk.io.tables.columns import Columns
from aes_sdk.prompts.definition import define
from aes_sdk.prompts.report import PromptInfo, PromptReport
from aes_sdk.scale import Scale, check_score, format_number
from aes_sdk.scoring.engine import open_engine
from aes_sdk.system.terminal import note, print_table, printable, warn

_ESSAYS_WORTH_A_NOTE = 300
_GOOD_START = 25


@click.group(commands=[suggest])
def prompt() -> None:
    """Score on your own rubric, from essays that you have graded."""


@prompt.command()
@click.argument("name")
@click.argument("graded")
@options.scale("The scale that the essays were graded on.", required=True)
@click.option("--assignment", type=click.Path(path_type=Path), help="A text file with the task.")
@click.option(
    "--template",
    type=click.Path(path_type=Path),
    help="The sheet that the students wrote into. Its words are not scored.",
)
@click.option("--replace", is_flag=True, help="Replace a prompt of this name.")
@options.model
@options.prompts_dir
@options.as_json
@options.columns("text", "score", "id")
def add(
    name: str,
    graded: str,
    scale: Scale,
    assignment: Path | None,
    template: Path | None,
    replace: bool,
    model: str,
    trust_pickle: bool,
    prompts_dir: Path,
    as_json: bool,
    columns: Columns,
) -> None:
    """Add the prompt NAME from GRADED, a table of three or more essays and their scores."""
    essays = read_graded(graded, columns, warn)
    for essay in essays:
        check_score(essay.score, scale, essay.where)
    if len(named := list({essay.prompt: None for essay in essays if essay.prompt})) > 1:
        listed = some_of([str(other) for other in named], 4)
        warn(f"{graded} names several prompts ({listed}). All its essays go into {name!r}.")
    definition = define(
        name,
        scale,
        [essay.text for essay in essays],
        [essay.score for essay in essays],
        _text_of(assignment, "assignment"),
        _text_of(template, "template"),
    )
    library = open_engine(model, prompts_dir=prompts_dir, trust_pickle=trust_pickle).library
    if len(essays) >= _ESSAYS_WORTH_A_NOTE:
        note(f"Reading {len(essays):,} essays. This is done once.")
    _print(library.add(definition, replace), as_json)
    note(f"Saved in {prompts_dir}.")


@prompt.command("list")
@options.model
@options.prompts_dir
@options.as_json
def list_prompts(model: str, trust_pickle: bool, prompts_dir: Path, as_json: bool) -> None:
    """List your prompts and the model's."""
    engine = open_engine(model, prompts_dir=prompts_dir, trust_pickle=trust_pickle)
    infos = engine.library.infos(warn).values()
    ordered = sorted(infos, key=lambda info: info.bundled)
    if as_json:
        click.echo(json.dumps([asdict(info) for info in ordered], indent=2))
        return
    rows = [
        [i.name, str(i.scale), str(i.essays), "model" if i.bundled else "yours", i.title or ""]
        for i in ordered
    ]
    print_table([["prompt", "scale", "essays", "from", "title"], *rows])


@prompt.command()
@click.argument("name")
@options.model
@options.prompts_dir
@options.as_json
def show(name: str, model: str, trust_pickle: bool, prompts_dir: Path, as_json: bool) -> None:
    """Show a prompt, and how well the model agrees with its graded essays."""
    engine = open_engine(model, prompts_dir=prompts_dir, trust_pickle=trust_pickle)
    _print(engine.library.describe(name), as_json)


@prompt.command()
@click.argument("name")
@options.model
@options.prompts_dir
def remove(name: str, model: str, trust_pickle: bool, prompts_dir: Path) -> None:
    """Delete one of your prompts, with its copies of the graded essays."""
    open_engine(model, prompts_dir=prompts_dir, trust_pickle=trust_pickle).library.remove(name)
    click.echo(printable(f"Removed {name}."))


def _text_of(path: Path | None, what: str) -> str | None:
    text = read_text(path, warn) if path else None
    if text is not None and not text.strip():
        raise InputError(f"The {what} {path} is empty. Write the {what} into it.")
    return text


def _print(info: PromptInfo, as_json: bool) -> None:
    rows = [["prompt", info.name], ["scale", str(info.scale)], ["graded essays", str(info.essays)]]
    for label, text in (("title", info.title), ("assignment", info.assignment)):
        if text:
            rows.append([label, " ".join(text.split())])
    if isinstance(info, PromptReport):
        if info.template:
            rows.append(["template", " ".join(info.template.split())])
        rows += [["shared, so not scored", line] for line in info.shared_lines]
        if info.lowest_is_best:
            rows.append(["best score", f"{format_number(info.scale.min)}, going by these essays"])
        rows.append(["agreement", _agreement(info)])
        for message in info.warnings:
            warn(message)
    if as_json:
        click.echo(json.dumps(asdict(info), indent=2))
        return
    print_table(rows)
    if info.essays < _GOOD_START:
        note(f"More graded essays would help: {_GOOD_START} is a good start.")


def _agreement(report: PromptReport) -> str:
    if report.qwk is None or report.qwk_interval is None:
        return "undefined: the scores do not vary"
    low, high = report.qwk_interval
    return f"QWK {report.qwk:z.2f}, cross-validated (95% interval {low:z.2f} to {high:z.2f})"
