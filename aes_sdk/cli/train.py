"""aes train and aes export. The trainer is imported only when one of them runs."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from aes_sdk.cli import options
from aes_sdk.errors import InputError, TrainingError
from aes_sdk.reading.essays import Columns
from aes_sdk.scale import Scale

_PATH = click.Path(path_type=Path)
_bundle = click.option("-o", "--output", type=_PATH, required=True, help="The bundle's folder.")
_precision = click.option(
    "--precision", type=click.Choice(["int8", "fp32", "fp16"]), default="int8", show_default=True
)
_scoring = click.option(
    "--scoring",
    type=click.Choice(["fit", "vote"]),
    help="A closed-form fit to each prompt's references (the default), or the paper's plain vote.",
)


def _need_extra() -> None:
    packages = "torch", "transformers", "onnx", "onnxscript"
    if missing := [name for name in packages if find_spec(name) is None]:
        raise TrainingError(
            f"Training needs {', '.join(missing)}. Install the extra aes-sdk[train]: in a clone, "
            'run pip install ".[train]"'
        )


@click.command()
@click.argument("data", nargs=-1, required=True)
@_bundle
@click.option("--validation", metavar="FILE", help="Held-out essays. By default a sixth of DATA.")
@click.option("--prompts", metavar="FILE", help="A table of prompt, min, max and step.")
@options.scale("The scale of all prompts. By default taken from the scores.")
@click.option("--recipe", type=_PATH, help="A TOML file of settings. Options override it.")
@click.option("--method", type=click.Choice(["similarity"]))
@click.option("--encoder", metavar="NAME|FOLDER", help="Default: 3 layers of all-MiniLM-L6-v2.")
@click.option("--layers", type=int, help="Keep the encoder's first layers; 0 keeps all.")
@click.option("--window", type=int, help="Tokens that the encoder reads at once. Default: 128.")
@click.option("--language-steps", type=int, help="First teach the encoder mistakes and word order.")
@click.option("--feed-forward", type=int, help="Then prune each layer to this many neurons.")
@click.option("--fine-tune/--frozen", default=None, help="Whether pairs train the encoder too.")
@click.option(
    "--pairing",
    type=click.Choice(["standard", "generalize"]),
    help="Pair essays of the same prompt, or of different prompts (the default).",
)
@click.option("--epochs", type=int, help="Default: 40 frozen, 3 fine-tuned.")
@click.option("--batch-size", type=int, help="Essays in a step. Default: 32 frozen, 8 fine-tuned.")
@click.option("--learning-rate", type=float, help="Default: 1e-2 frozen, 5e-5 fine-tuned.")
@click.option("--seed", type=int, help="Default: 0.")
@_scoring
@_precision
@options.device
@click.option("--checkpoint", type=_PATH, help="Where work is kept. Default: OUTPUT.checkpoint.")
@options.columns("text", "score", "id", "prompt")
def train(
    data: tuple[str, ...],
    output: Path,
    validation: str | None,
    prompts: str | None,
    scale: Scale | None,
    recipe: Path | None,
    precision: str,
    device: str,
    checkpoint: Path | None,
    columns: Columns,
    **settings: Any,
) -> None:
    """Train a model on graded essays and export it.

    After a kill, the same command goes on where it stopped.
    """
    if prompts and scale:
        raise InputError("Both --prompts and --scale were given. Give one of them.")
    _need_extra()
    from trainer import commands
    from trainer.corpus import Sources
    from trainer.settings import make_settings

    sources = Sources(data, validation, prompts, scale, columns)
    commands.train(sources, make_settings(recipe, settings), output, checkpoint, precision, device)


@click.command()
@click.argument("checkpoint", type=_PATH)
@_bundle
@_precision
@_scoring
def export(checkpoint: Path, output: Path, precision: str, scoring: str | None) -> None:
    """Export a finished training's checkpoint as a bundle."""
    _need_extra()
    from trainer import commands

    commands.export(checkpoint, output, precision, scoring)
