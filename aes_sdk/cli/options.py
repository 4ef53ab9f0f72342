"""Options that several commands share."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from aes_sdk.io.tables.columns import Columns
from aes_sdk.scale import Scale, parse_scale

Command = Callable[..., Any]


def _scale(_context: click.Context, _option: click.Parameter, text: str | None) -> Scale | None:
    return None if text is None else parse_scale(text)


def scale(help: str, required: bool = False) -> Callable[[Command], Command]:
    """Adds --scale."""
    return click.option(
        "--scale", metavar="MIN:MAX[:STEP]", callback=_scale, required=required, help=help
    )


_sheet = click.option("--sheet", metavar="NAME", help="The sheet of a workbook that has several.")
_submissions = click.option(
    "--submissions",
    type=click.Path(path_type=Path),
    help="The zip or folder with a Moodle worksheet's essays. By default the zip beside it.",
)


def columns(*roles: str, plain_tables: bool = False) -> Callable[[Command], Command]:
    """Add --ROLE-column for each role and the reader's options, as one `columns` argument.

    With `plain_tables`, the options for workbooks and worksheets are left out.
    """

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_columns(**options: Any) -> Any:
            usual = vars(Columns())
            named = {role: usual[role].named(options.pop(f"{role}_column")) for role in roles}
            places = {name: options.pop(name, None) for name in ("sheet", "submissions")}
            return command(columns=Columns(**named, **places), **options)

        decorated: Command = with_columns if plain_tables else _sheet(_submissions(with_columns))
        for role in reversed(roles):
            label = vars(Columns())[role].label
            help_text = f"The {label} column. By default chosen by name and contents."
            decorated = click.option(f"--{role}-column", metavar="NAME", help=help_text)(decorated)
        return decorated

    return decorate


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
device = click.option(
    "--device", type=click.Choice(["auto", "cpu", "cuda"]), default="auto", show_default=True
)
threads = click.option("--threads", type=click.IntRange(min=1), help="Cores to use.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON instead of text.")
