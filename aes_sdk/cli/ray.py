"""aes ray"""

from pathlib import Path

import click

from aes_sdk.classroom.batch import unknown_prompts
from aes_sdk.cli import options
from aes_sdk.cli.terminal import note, warn
from aes_sdk.core.errors import InputError
from aes_sdk.core.flags import Flag
from aes_sdk.core.grading import Grading
from aes_sdk.core.prompts.stores import PromptStore
from aes_sdk.core.system.files import staging_folder
from aes_sdk.formats.output.findings import Findings
from aes_sdk.formats.output.rows import Scored
from aes_sdk.formats.tables.columns import Columns
from aes_sdk.ray.cluster import ray_cluster
from aes_sdk.ray.dataset import actor_device, need_ray
from aes_sdk.ray.job import DataFiles, score_files, write_parquet


@click.command("ray")
@click.argument("source", metavar="INPUT", type=click.Path(path_type=Path, exists=True))
@click.option("-o", "--output", type=options.PATH, required=True, help="A new folder.")
@options.model
@options.prompt
@options.scale("Report on this scale instead of the prompt's.")
@options.store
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
    model: options.Model,
    prompt: str | None,
    scale: Grading | None,
    store: PromptStore,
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
    files = DataFiles(source, columns, warn)
    engine = model._replace(device=actor_device(model.device)).open(store)
    engine.score([], prompt, scale)  # A wrong one is refused before Ray takes its time to start.
    findings, prompts = Findings(), set[str]()
    counts = findings.counts

    def noted(scored: Scored) -> Scored:
        prompts.update(result.prompt for _, result, _ in scored if result.prompt)
        return findings.add(scored)

    output.parent.mkdir(parents=True, exist_ok=True)
    with staging_folder(output) as draft, ray_cluster(address):
        write_parquet(draft, map(noted, score_files(files, engine, prompt, scale, actors)))
        if not counts["essays"]:
            raise InputError(f"{source} has column names but no essays. Add a row for each.")
        draft.rename(output)

    if concerns := findings.flags[Flag.CONCERN]:
        warn(
            f"{concerns:,} essay(s) may tell of someone at risk, or be abusive. Have a person read "
            "their column concern_passages today."
        )
    essays, review = counts["essays"], counts["review"]
    note(f"{essays:,} essay(s), of which {review:,} need review. Written to {output}.")
    if copies := findings.flags[Flag.DUPLICATE]:
        note(f"{copies:,} essay(s) are much like another student's. See their column copies.")
    if unknown := prompts - engine.library.infos().keys():
        warn(unknown_prompts(sorted(unknown)))
    if errors := counts["errors"]:
        warn(f"{errors:,} essay(s) could not be read and have no score. See their error column.")
        raise SystemExit(1)
