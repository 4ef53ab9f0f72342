"""Trains the proofreader's tagger, and writes it to a folder. A killed run resumes."""

import random
from collections.abc import Iterator
from pathlib import Path

import click
import torch
from transformers import AutoModel

from aes_sdk.core.model.proofreader import Proofreader
from aes_trainer.proofreader import data as corpora
from aes_trainer.proofreader.alignment import Pair
from aes_trainer.proofreader.export import write_graph
from aes_trainer.proofreader.planting import Planter
from aes_trainer.proofreader.tables import ENCODER, write_rare_words, write_tags, write_tokenizer
from aes_trainer.proofreader.tagger import Tagger, example_of, train

_FOLDER = click.Path(file_okay=False, path_type=Path)
_RATES = ((1.0, 1.0), (1.0, 0.55), (0.55, 0.0))  # At the start and the end of each stage.
_SHORT, _PRACTISED = 16, 2200  # Words, and sentences.


def _stages(data: Path, model: Proofreader) -> Iterator[list[Pair]]:
    """Planted mistakes first, and then two passes over real ones, among edited prose."""
    rng = random.Random(0)
    real, written, web = (
        corpora.with_classes(pairs)
        for pairs in (corpora.labelled(data), corpora.examples(), corpora.cweb(data))
    )
    planter, essays = Planter(real, model), corpora.well_written(data)

    def with_mistakes(pairs: list[Pair]) -> list[Pair]:
        return [planter.plant(pair, rng) for pair in pairs]

    yield [
        *corpora.planted(essays, 6000, planter, rng),
        *corpora.confused(essays, 14, planter, rng),
        *corpora.with_classes(corpora.jfleg(data)),
        *with_mistakes(written * 2 + web[::4]),
    ]
    for half in (web[::2], web[1::2]):
        practice = corpora.confused(essays, 3, planter, rng) + with_mistakes(written)
        yield real + written + half + practice
        # In the second pass, real mistakes are no longer new, and so more are planted.
        short = [pair for pair in real if len(pair.classes) <= _SHORT]
        real = real + with_mistakes(rng.sample(short, _PRACTISED) + written) + written


@click.command(help=__doc__)
@click.argument("data", type=_FOLDER)
@click.option("--checkpoint", type=_FOLDER, required=True)
@click.option("--word-lists", type=_FOLDER, default="/usr/share/dict", help="Where SCOWL is.")
@click.option("-o", "--output", type=_FOLDER, required=True)
def main(data: Path, checkpoint: Path, word_lists: Path, output: Path) -> None:
    """DATA is the folder of the corpora."""
    for folder in (checkpoint, output):
        folder.mkdir(parents=True, exist_ok=True)
    write_rare_words(word_lists, corpora.mended_words(data), output)
    write_tags(output)
    kept = write_tokenizer(corpora.training_texts(data), output)
    model = Proofreader(output)

    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    encoder = AutoModel.from_pretrained(
        ENCODER, attention_probs_dropout_prob=0.0, hidden_dropout_prob=0.0
    )
    tagger = Tagger(encoder, kept, model)
    for number, (pairs, rates) in enumerate(zip(_stages(data, model), _RATES, strict=True), 1):
        examples = [example_of(pair, model) for pair in pairs]
        train(tagger, examples, rates, checkpoint / f"stage-{number}.pt")
    write_graph(tagger, output)


if __name__ == "__main__":
    main()
