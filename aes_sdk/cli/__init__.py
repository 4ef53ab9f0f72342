"""The `aes` command."""

import io
import os
import sys
from typing import Any

import click

from aes_sdk.cli.bench import bench
from aes_sdk.cli.evaluate import evaluate
from aes_sdk.cli.experiment import compare, experiment
from aes_sdk.cli.info import info
from aes_sdk.cli.prompt import prompt
from aes_sdk.cli.ray import ray_job
from aes_sdk.cli.score import score
from aes_sdk.cli.train import export, train
from aes_sdk.errors import AesError
from aes_sdk.system.terminal import printable
from aes_sdk.version import __version__

_INTERRUPTED, _PIPE_CLOSED = 130, 141


class _Failure(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    """The one place where errors become messages and exit statuses."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except AesError as error:
            raise _Failure(printable(str(error))) from error
        except BrokenPipeError:
            # The reader has left, as `head` does. Python would complain once more on exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(_PIPE_CLOSED)
        except OSError as error:
            where = f" ({error.filename})" if error.filename else ""
            raise _Failure(
                f"{error.strerror or error}{where}. Check the path, its permissions and the free "
                "disk space."
            ) from error
        except KeyboardInterrupt:
            click.echo("\nInterrupted.", err=True)
            ctx.exit(_INTERRUPTED)


@click.group(
    cls=_Commands,
    commands=[score, prompt, evaluate, train, export, compare, experiment, bench, ray_job, info],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="aes-sdk")
def main() -> None:
    """Score essays offline, on your own scale."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        encoding = sys.stdout.encoding if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
