"""The `aes` command."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click
from click.exceptions import Exit

from aes_sdk.cli.bench import bench
from aes_sdk.cli.evaluate import evaluate
from aes_sdk.cli.experiment import compare, experiment
from aes_sdk.cli.info import info
from aes_sdk.cli.keys import key
from aes_sdk.cli.prompt import prompt
from aes_sdk.cli.ray import ray_job
from aes_sdk.cli.repeats import check_repeats
from aes_sdk.cli.score import score
from aes_sdk.cli.serve import desk, serve
from aes_sdk.cli.terminal import printable, worded
from aes_sdk.cli.train import export, train
from aes_sdk.core.errors import AesError
from aes_sdk.core.system.standard_streams import guarded_streams
from aes_sdk.version import __version__

_INTERRUPTED, _PIPE_CLOSED = 130, 141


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
        raise _Failure(
            printable(
                f"{error.strerror or error}{where}. Check the path, its permissions and the free "
                "disk space."
            )
        ) from error
    except KeyboardInterrupt as error:
        click.echo("\nInterrupted.", err=True)
        raise Exit(_INTERRUPTED) from error


class _Commands(click.Group):
    """What holds for every command."""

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
        score, prompt, evaluate, desk, serve, key, train, export, compare, experiment, bench,
        ray_job, info,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)  # fmt: skip
@click.version_option(__version__, prog_name="aes-sdk")
def main() -> None:
    """Score essays offline, on your own scale."""
