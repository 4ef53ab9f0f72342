"""aes ray"""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from aes_sdk.classroom.batch import unknown_prompts
from aes_sdk.cli import options, stores
from aes_sdk.cli.terminal import note, warn
from aes_sdk.core.errors import AesError, InputError
from aes_sdk.core.flags import Flag
from aes_sdk.core.grading import Grading
from aes_sdk.core.prompts.stores import PromptStore
from aes_sdk.core.scoring.engine import open_engine
from aes_sdk.core.system.files import staging_folder
from aes_sdk.formats.tables.columns import Columns
from aes_sdk.ray.cluster import ray_cluster
from aes_sdk.ray.dataset import actor_device, need_ray, score_rows
from aes_sdk.ray.duplicates import flag_duplicates
from aes_sdk.ray.files import check_files, data_files, rows_of

_ROWS_IN_A_FILE = 100_000


@click.command("ray")
@click.argument("source", metavar="INPUT", type=click.Path(path_type=Path, exists=True))
@click.option(
    "-o", "--output", type=click.Path(path_type=Path), required=True, help="A new folder."
)
@options.model
@options.prompt
@options.scale("Report on this scale instead of the prompt's.")
@stores.store
@options.device
@click.option(
    "--address",
    envvar="RAY_ADDRESS",
    show_envvar=True,
    help="The cluster. By default one is started on this machine, on loopback.",
)
@click.option("--actors", type=click.IntRange(min=1), help="At most so many, each on one core.")
@options.columns("text", "id", "prompt", plain_tables=True)
def ray_job(
    source: Path,
    output: Path,
    model: str,
    trust_pickle: bool,
    prompt: str | None,
    scale: Grading | None,
    store: PromptStore,
    device: str,
    address: str | None,
    actors: int | None,
    columns: Columns,
) -> None:
    """Score a large data set with Ray Data, and write Parquet.

    INPUT is a Parquet or CSV file with an id column, or a folder of them.
    """
    need_ray()
    source, output = source.resolve(), output.resolve()
    if output.exists() or output.is_relative_to(source):
        raise InputError(f"{output} exists, or lies inside INPUT. Give -o a new folder.")
    files = data_files(source)
    check_files(files, source, columns, warn)
    device = actor_device(device)
    engine = open_engine(model, device=device, store=store, trust_pickle=trust_pickle)
    engine.score([], prompt, scale)  # Before Ray takes its time to start.

    output.parent.mkdir(parents=True, exist_ok=True)
    with staging_folder(output) as scratch, ray_cluster(address), _as_our_errors():
        import ray.data

        _hush(ray.data.DataContext.get_current())
        paths = ray.data.from_items(
            [{"path": str(p)} for p in files], override_num_blocks=len(files)
        )
        rows = paths.flat_map(rows_of, fn_args=(source, columns))
        results = score_rows(rows, engine.blueprint(), Columns(), prompt, scale, actors)
        results.write_parquet(str(scratch), min_rows_per_file=_ROWS_IN_A_FILE)
        if not any(scratch.iterdir()):
            raise InputError(f"{source} has column names but no essays. Add a row for each.")
        flag_duplicates(scratch, engine, scale)
        scratch.rename(output)
    if not _sum_up(output):
        raise SystemExit(1)


def _hush(context: Any) -> None:
    """Ray reports every plan and repeats every error with its traceback. Its bar stays."""
    context.enable_progress_bars = sys.stderr.isatty()
    context.print_on_execution_start = False
    logging.getLogger("ray.data").setLevel(logging.CRITICAL)


@contextmanager
def _as_our_errors() -> Iterator[None]:
    from ray.exceptions import RayError

    try:
        yield
    except RayError as error:
        cause: BaseException = error
        while deeper := getattr(cause, "cause", None) or cause.__cause__:
            cause = deeper
            if isinstance(cause, AesError) and not isinstance(cause, RayError):
                raise type(cause)(*cause.args) from error
        raise InputError(
            f"The Ray job failed: {str(cause).strip().splitlines()[-1]} Check that every node has "
            "aes-sdk, and sees the input, output, model and prompts at the same paths."
        ) from error


def _sum_up(output: Path) -> bool:
    """Return whether every essay could be read."""
    import pyarrow.dataset

    essays = review = errors = concerns = copies = 0
    unknown: set[str] = set()
    names = ["prompt", "flags", "needs_review", "error"]
    for batch in pyarrow.dataset.dataset(output).to_batches(columns=names):
        for prompt, flags, needs_review, error in zip(*batch.to_pydict().values(), strict=True):
            essays, review, errors = essays + 1, review + needs_review, errors + bool(error)
            concerns, copies = (
                concerns + (Flag.CONCERN in flags),
                copies + (Flag.DUPLICATE in flags),
            )
            if prompt and Flag.UNCALIBRATED in flags:
                unknown.add(prompt)
    if concerns:
        warn(
            f"{concerns:,} essay(s) may tell of someone at risk, or be abusive. Have a person read "
            "their column concern_passages today."
        )
    note(f"{essays:,} essay(s), of which {review:,} need review. Written to {output}.")
    if copies:
        note(f"{copies:,} essay(s) are much like another student's. See their column copies.")
    if unknown:
        warn(unknown_prompts(sorted(unknown)))
    if errors:
        warn(f"{errors:,} essay(s) could not be read and have no score. See their error column.")
    return not errors
