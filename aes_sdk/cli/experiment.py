"""aes experiment and aes compare. The trainer is imported only when one of them runs."""

from pathlib import Path

import click

from aes_sdk.cli import options
from aes_sdk.cli.terminal import warn
from aes_sdk.core.grading import Grading
from aes_sdk.core.system.extras import need_training
from aes_sdk.formats.tables.columns import Columns

_NAMES = (
    "single-prompt", "mixed-prompts", "embedding-space", "leave-one-out", "five-fold", "mayfield"
)  # fmt: skip
_FOLDER = click.Path(path_type=Path, file_okay=False)
_ALSO_NEEDED = ("sklearn", "joblib", "matplotlib")
_encoder = click.option(
    "--encoder", metavar="NAME|FOLDER", help="Use this encoder in every system that has one."
)
_vectors = click.option(
    "--vectors",
    type=click.Path(exists=True, dir_okay=False),
    help="Word vectors in GloVe's text format. Without them that method is not run.",
)


@click.command()
@click.argument("name", type=click.Choice(_NAMES), metavar="NAME")
@click.option(
    "--data",
    type=_FOLDER,
    required=True,
    envvar="AES_DATA",
    show_envvar=True,
    help="The folder that holds persuade/ and asap/.",
)
@click.option("-o", "--output", type=_FOLDER, default="aes-experiments", show_default=True)
@click.option("--full", is_flag=True, help="The papers' own models and sizes. Needs a GPU.")
@click.option("--only", multiple=True, metavar="PATTERN", help="Run just these cells: 'ngram/*'.")
@click.option("--report-only", is_flag=True, help="Train nothing, and report what has run.")
@_encoder
@_vectors
@options.device
def experiment(
    name: str,
    data: Path,
    output: Path,
    full: bool,
    only: tuple[str, ...],
    report_only: bool,
    encoder: str | None,
    vectors: str | None,
    device: str,
) -> None:
    """Run an experiment of either paper, and write its tables and plot.

    After a kill, the same command goes on where it stopped. NAME is one of:

    \b
    single-prompt    Bexte et al., Tables 2 and 3: within a prompt, and across
    mixed-prompts    their Figure 3: standard against generalize pairs
    embedding-space  their Figure 4: t-SNE, and how far prompts separate
    leave-one-out    seven ASAP prompts to the eighth
    five-fold        our best recipe on all of ASAP
    mayfield         Mayfield and Black, Tables 1 and 2 and Figure 2
    """
    need_training(*_ALSO_NEEDED)
    from aes_trainer.experiments.plan import Plan
    from aes_trainer.experiments.run import run_experiment

    plan = Plan(data, full, encoder, vectors)
    if not run_experiment(name, plan, output, only, not report_only, device):
        raise SystemExit(1)


@click.command()
@click.argument("data", nargs=-1, required=True)
@click.option("-o", "--output", type=_FOLDER, default="aes-comparison", show_default=True)
@click.option(
    "--methods",
    metavar="A,B,...",
    help="Methods or recipes of `aes train`, and `shipped`. Default: shipped and every method.",
)
@click.option("--test", metavar="FILE", help="The essays to judge on. By default a sixth of DATA.")
@click.option("--prompts", metavar="FILE", help="A table of prompt, min, max and step.")
@options.scale("The scale of all prompts. By default taken from the scores.")
@_encoder
@_vectors
@options.device
@options.as_json
@options.columns("text", "score", "id", "prompt")
def compare(
    data: tuple[str, ...],
    output: Path,
    methods: str | None,
    test: str | None,
    prompts: str | None,
    scale: Grading | None,
    encoder: str | None,
    vectors: str | None,
    device: str,
    as_json: bool,
    columns: Columns,
) -> None:
    """Compare the methods on your own graded essays: QWK against training time and latency.

    Each method's bundle is kept in the output folder. After a kill, the same command goes on
    where it stopped.
    """
    need_training(*_ALSO_NEEDED)
    from aes_trainer.corpus import Sources, read_corpus

    rubric = options.rubric_from(scale, None, columns)
    corpus = read_corpus(Sources(data, None, prompts, rubric, columns, test), warn)
    from aes_trainer.experiments.compare import choose_systems, run_comparison

    systems = choose_systems(methods, encoder, vectors)
    if not run_comparison(corpus, systems, output, device, as_json):
        raise SystemExit(1)
