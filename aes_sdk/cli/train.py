"""aes train, export, compare and experiment. The trainer is imported only when one of them runs."""

from pathlib import Path
from typing import Any

import click

from aes_sdk.cli import options
from aes_sdk.cli.terminal import warn
from aes_sdk.core.grading import Grading
from aes_sdk.core.model.bundle import METHODS
from aes_sdk.core.system.extras import need_optimum, need_training
from aes_sdk.formats.tables.columns import Columns

_EXPERIMENTS = (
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
_prompts = click.option("--prompts", metavar="FILE", help="A table of prompt, min, max and step.")
_scale = options.scale("The scale of all prompts. By default taken from the scores.")
_bundle = click.option(
    "-o", "--output", type=options.PATH, required=True, help="The bundle's folder."
)
_precision = click.option(
    "--precision",
    type=click.Choice(["int8", "fp32", "fp16"]),
    help="Of the encoder. Default: int8, and fp32 for the papers' own models.",
)
_scoring = click.option(
    "--scoring",
    type=click.Choice(["fit", "vote"]),
    help="A closed-form fit to each prompt's references (the default), or the paper's plain vote.",
)


@click.command()
@click.argument("data", nargs=-1, required=True)
@_bundle
@click.option(
    "--validation", metavar="FILE", help="Essays that choose the epoch. By default a sixth of DATA."
)
@click.option(
    "--test",
    metavar="FILE",
    help="Essays for the held-out QWK alone. By default half of --validation, or a sixth of DATA.",
)
@_prompts
@click.option(
    "--rubrics", metavar="FILE", help="More essays, with a score column for each criterion."
)
@_scale
@options.rubric
@click.option(
    "--recipe",
    metavar="NAME|FILE",
    help="Settings: a TOML file, or a name such as best, bexte or mayfield-1-cycle. Options win.",
)
@click.option("--method", type=click.Choice(list(METHODS)), help="Default: similarity.")
@click.option("--encoder", metavar="NAME|FOLDER", help="Default: 3 layers of all-MiniLM-L6-v2.")
@click.option("--layers", type=int, help="Keep the encoder's first layers; 0 keeps all.")
@click.option("--window", type=int, help="Tokens that the encoder reads at once. Default: 128.")
@click.option(
    "--pooling",
    type=click.Choice(["mean", "pooled"]),
    help="The mean of all windows with surface features, or the papers' output for the first.",
)
@click.option("--feed-forward", type=int, help="For reader: prune each layer to so many neurons.")
@click.option("--fine-tune/--frozen", default=None, help="Whether scores train the encoder too.")
@click.option(
    "--pairing",
    type=click.Choice(["standard", "generalize"]),
    help="Pair essays of the same prompt, or of different prompts (the default).",
)
@click.option("--pairs", type=int, help="Train on so many fixed pairs, not all within each batch.")
@click.option(
    "--transfer/--no-transfer", default=None, help="Train a head meant for other prompts too."
)
@click.option("--epochs", type=int, help="Default: 40 frozen, 3 fine-tuned, 10 for instance.")
@click.option("--batch-size", type=int, help="Essays in a step, or pairs with --pairs.")
@click.option("--learning-rate", type=float, help="When fine-tuning, the encoder's.")
@click.option(
    "--schedule",
    type=click.Choice(["linear", "constant", "cyclical", "two-rate", "1-cycle"]),
    help="Of the learning rate. Default: linear.",
)
@click.option("--voters", type=int, help="References that take part in a vote. Default: all.")
@click.option("--bins", type=int, help="Classify into so many equal bins, not into every score.")
@click.option("--tags/--no-tags", default=None, help="Add part-of-speech n-grams. Needs spaCy.")
@click.option("--vectors", metavar="FILE", help="For glove: word vectors in GloVe's text format.")
@click.option("--reading-steps", type=int, help="For reader. Default: 1000.")
@click.option(
    "--tutor", metavar="NAME|FOLDER", help="For reader: a larger encoder that teaches it."
)
@click.option("--tutor-steps", type=int, help="With --tutor. Default: 1000.")
@click.option("--convolutions/--transformer", default=None, help="For reader: what reads windows.")
@click.option("--unscored", metavar="FILE", help="For reader: more essays, with no scores.")
@click.option("--parts", metavar="FILE", help="For reader: a table of id, start, end and type.")
@click.option("--corrections", metavar="FILE", help="For reader: sentences and their corrections.")
@click.option("--seed", type=int, help="Default: 0.")
@_scoring
@_precision
@options.device
@click.option(
    "--checkpoint", type=options.PATH, help="Where work is kept. Default: OUTPUT.checkpoint."
)
@options.columns("text", "score", "id", "prompt", grades=True)
def train(
    data: tuple[str, ...],
    output: Path,
    validation: str | None,
    test: str | None,
    prompts: str | None,
    rubrics: str | None,
    scale: Grading | None,
    rubric_file: options.RubricFile | None,
    recipe: str | None,
    precision: str | None,
    device: str,
    checkpoint: Path | None,
    columns: Columns,
    **settings: Any,
) -> None:
    """Train a model on graded essays and export it.

    After a kill, the same command goes on where it stopped.
    """
    need_training()
    from aes_trainer.corpus import Sources, read_corpus

    rubric = options.rubric_from(scale, rubric_file, columns)
    # Before PyTorch loads, so that a fault in the files is told at once.
    corpus = read_corpus(Sources(data, validation, prompts, rubric, columns, test, rubrics), warn)
    from aes_trainer import commands
    from aes_trainer.configure import make_settings

    commands.train(corpus, make_settings(recipe, settings), output, checkpoint, precision, device)


@click.command()
@click.argument("checkpoint", type=options.PATH)
@_bundle
@_precision
@_scoring
@click.option(
    "--exporter",
    type=click.Choice(["torch", "optimum"]),
    default="torch",
    show_default=True,
    help="What traces the encoder. optimum needs an environment with its own extra.",
)
def export(
    checkpoint: Path, output: Path, precision: str | None, scoring: str | None, exporter: str
) -> None:
    """Export a finished training's checkpoint as a bundle."""
    if exporter == "optimum":
        need_optimum()
    else:
        need_training()
    from aes_trainer import commands

    commands.export(checkpoint, output, precision, scoring, exporter)


@click.command()
@click.argument("name", type=click.Choice(_EXPERIMENTS), metavar="NAME")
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
@_prompts
@_scale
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
