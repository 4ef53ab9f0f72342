"""Options that several commands share."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from aes_sdk.cli.terminal import note, warn
from aes_sdk.core.errors import InputError
from aes_sdk.core.grading import Grading, parse_grading
from aes_sdk.core.rubric import Criterion, Rubric
from aes_sdk.formats.rubric_file import read_rubric
from aes_sdk.formats.tables.columns import Columns, listed
from aes_sdk.lms.graded.marking import are_raters
from aes_sdk.lms.upload_log import UploadLog

Command = Callable[..., Any]


def _scale(_context: click.Context, _option: click.Parameter, text: str | None) -> Grading | None:
    return None if text is None else parse_grading(text)


def scale(help: str) -> Callable[[Command], Command]:
    """Adds --scale."""
    forms = " Write MIN:MAX[:STEP], or levels from the lowest: F,D,C,B,A or F=50,D=65,..."
    return click.option("--scale", metavar="SCALE", callback=_scale, help=help + forms)


rubric = click.option(
    "--rubric",
    "rubric_file",
    type=click.Path(path_type=Path),
    help="A table of criteria: criterion, min and max or levels, step and weight. It may be a "
    "sheet beside the grades.",
)


def rubric_from(scale: Grading | None, file: Path | None, columns: Columns) -> Rubric | None:
    """What --scale, --rubric and the score columns say. None if they name no scale."""
    if file and columns.scores:
        raise InputError(
            "With --rubric, each criterion is read from the column of its name. Leave out "
            "--score-column."
        )
    if file:
        return Rubric.of(scale, read_rubric(file, warn, scale))
    if len(columns.scores) < 2 or columns.raters:
        return Rubric.of(scale) if scale else None
    if are_raters(columns.scores):
        note(f"{listed(columns.scores)} are taken as raters. To make them criteria, use --rubric.")
        return Rubric.of(scale) if scale else None
    if scale is None:
        raise InputError(
            f"The criteria {listed(columns.scores)} need a scale. Give --scale, such as 1:4, for "
            "all of them, or --rubric for one each."
        )
    return Rubric.of(scale, list(map(Criterion, columns.scores)))


_sheet = click.option("--sheet", metavar="NAME", help="The sheet of a workbook that has several.")
_OF_A_WORKSHEET = (
    "The zip or folder with an LMS export's essays. By default the zip beside a worksheet."
)
_OF_ANY_GRADES = "The essays, where the grades come apart from them: a zip, folder or table."
_second = click.option("--second-score-column", metavar="NAME", help="A second rater's scores.")
_scores = click.option(
    "--score-column",
    metavar="NAME",
    multiple=True,
    help="By default chosen by name and contents. Give it once for each of several criteria.",
)


def columns(
    *roles: str, plain_tables: bool = False, grades: bool = False
) -> Callable[[Command], Command]:
    """Add --ROLE-column for each role and the reader's options, as one `columns` argument.

    With `plain_tables`, the options for workbooks and worksheets are left out. With `grades`,
    there may be several score columns, and the essays may come apart from them.
    """

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_columns(**options: Any) -> Any:
            given = {role: options.pop(f"{role}_column") for role in roles}
            facts = {name: options.pop(name, None) for name in ("sheet", "submissions")}
            if grades:
                facts |= _score_columns(given["score"], options.pop("second_score_column"))
                given["score"] = next(iter(facts["scores"]), None)
            elif given.get("score"):
                facts["scores"] = (given["score"],)
            named = {role: vars(Columns())[role].named(name) for role, name in given.items()}
            return command(columns=Columns(**named, **facts), **options)

        decorated: Command = with_columns
        if not plain_tables:
            about = _OF_ANY_GRADES if grades else _OF_A_WORKSHEET
            submissions = click.option("--submissions", type=click.Path(path_type=Path), help=about)
            decorated = _sheet(submissions(decorated))
        for role in reversed(roles):
            if grades and role == "score":
                decorated = _scores(_second(decorated))
                continue
            label = vars(Columns())[role].label
            help_text = f"The {label} column. By default chosen by name and contents."
            decorated = click.option(f"--{role}-column", metavar="NAME", help=help_text)(decorated)
        return decorated

    return decorate


def _score_columns(given: tuple[str, ...], second: str | None) -> dict[str, Any]:
    names = tuple(dict.fromkeys(given))
    if second is None:
        return {"scores": names}
    if len(names) != 1 or second in names:
        raise InputError("--second-score-column needs one other --score-column: the first rater's.")
    return {"scores": (*names, second), "raters": True}


def model(command: Command) -> Command:
    """Adds --model and --trust-pickle."""
    trust = click.option(
        "--trust-pickle",
        is_flag=True,
        help="Use the bundle's scikit-learn pickle, which can run any code, not its safe copy.",
    )
    name = click.option(
        "--model", default="default", metavar="NAME|FOLDER", help="default, fast, or a bundle."
    )
    return name(trust(command))


prompt = click.option(
    "--prompt", metavar="NAME", help="Score every essay on this prompt, whatever a column says."
)
prompts_dir = click.option(
    "--prompts-dir",
    type=click.Path(path_type=Path),
    envvar="AES_PROMPTS_DIR",
    show_envvar=True,
    default=lambda: Path(click.get_app_dir("aes-sdk")) / "prompts",
    help="Where your own prompts are kept. `aes info` shows the default.",
)


def upload_log() -> UploadLog:
    """The running command's. It is in the prompts folder, also when they are in a database."""
    folder = Path(click.get_current_context().params["prompts_dir"])
    return UploadLog(folder.expanduser() / "uploads")


device = click.option(
    "--device", type=click.Choice(["auto", "cpu", "cuda"]), default="auto", show_default=True
)
threads = click.option("--threads", type=click.IntRange(min=1), help="Cores to use.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON instead of text.")
