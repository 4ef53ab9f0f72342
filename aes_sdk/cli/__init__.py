"""The `aes` command, and what holds for all its subcommands."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from typing import Any

import click
from click.exceptions import Exit

from aes_sdk.cli.bench import bench
from aes_sdk.cli.drafts import compare_drafts
from aes_sdk.cli.evaluate import evaluate
from aes_sdk.cli.info import info
from aes_sdk.cli.lti import lti
from aes_sdk.cli.prompt import prompt
from aes_sdk.cli.ray import ray_job
from aes_sdk.cli.score import score
from aes_sdk.cli.serve import desk, key, serve
from aes_sdk.cli.terminal import printable, warn, worded
from aes_sdk.cli.train import compare, experiment, export, train
from aes_sdk.core.errors import AesError, InputError
from aes_sdk.core.system.standard_streams import guarded_streams
from aes_sdk.version import __version__

_INTERRUPTED, _PIPE_CLOSED = 130, 141
# Repeating one of these is an error, because the user probably wants both values. For any other
# option the last value wins, as when a script adds to a shell alias.
_NAME_DATA = (
    "-column", "--sheet", "--submissions", "--gradebook", "--assignment", "--template",
    "--validation", "--test", "--prompts", "--methods", "--rubric", "--ungraded", "--answer",
    "--teams-assignment",
)  # fmt: skip
_INSTEAD_OF_REPEATING = {
    "--score-column": "`aes evaluate` takes a second rater with --second-score-column, and finds "
    "the columns of a prompt's criteria by their names.",
    "--text-column": "Run the command once for each essay question.",
    "--sheet": "Run the command once for each sheet, or copy their rows into one.",
    "--methods": "Join them with commas.",
}


class _Failure(click.ClickException):
    exit_code = 2


@contextmanager
def _as_messages() -> Iterator[None]:
    """The one place where errors become messages and exit statuses."""
    try:
        yield
    except AesError as error:
        raise _Failure(printable(worded(error))) from error
    except BrokenPipeError as error:  # The reader has left, as `head` does.
        raise Exit(_PIPE_CLOSED) from error
    except OSError as error:
        where = f" ({error.filename})" if error.filename else ""
        remedy = "Check the path, its permissions and the free disk space."
        raise _Failure(printable(f"{error.strerror or error}{where}. {remedy}")) from error
    except KeyboardInterrupt as error:
        click.echo("\nInterrupted.", err=True)
        raise Exit(_INTERRUPTED) from error


def check_repeats(command: click.Command, arguments: list[str]) -> None:
    """Refuse or warn of an option that is given twice. Click would drop the first in silence."""
    while isinstance(command, click.Group) and arguments and arguments[0] in command.commands:
        command, arguments = command.commands[arguments[0]], arguments[1:]
    options = [copy(option) for option in command.params if isinstance(option, click.Option)]
    single = [option for option in options if not option.multiple]
    for option in single:
        option.multiple = True  # The parser then keeps every value.
    lenient = click.Command(None, params=[*options])
    parser = lenient.make_parser(click.Context(lenient, resilient_parsing=True))
    given, _, _ = parser.parse_args(list(arguments))
    for option in single:
        name, values = max(option.opts, key=len), given.get(option.name or "", [])
        if len(set(values)) < 2:
            continue
        if option.is_flag:
            warn(f"{name} and {option.secondary_opts[0]} are both given. The last of them is used.")
        elif name.endswith(_NAME_DATA):
            raise InputError(
                f"{name} is given more than once ({', '.join(map(repr, values))}), and takes only "
                f"one value. {_INSTEAD_OF_REPEATING.get(name, 'Leave out all but one.')}"
            )
        else:
            dropped = ", ".join(repr(value) for value in values if value != values[-1])
            warn(f"{name} is given more than once. {values[-1]!r} is used, and not {dropped}.")


class _Commands(click.Group):
    def main(self, *arguments: Any, **settings: Any) -> Any:
        """Run with the standard streams guarded."""
        with guarded_streams():
            return super().main(*arguments, **settings)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """--help and --version print from here."""
        with _as_messages():
            if not ctx.resilient_parsing:
                check_repeats(self, args)
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        """Run the command."""
        with _as_messages():
            return super().invoke(ctx)


@click.group(
    cls=_Commands,
    commands=[
        score, prompt, compare_drafts, evaluate, desk, serve, key, lti, train, export, compare,
        experiment, bench, ray_job, info,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)  # fmt: skip
@click.version_option(__version__, prog_name="aes-sdk")
def main() -> None:
    """Score essays offline, on your own scale."""
