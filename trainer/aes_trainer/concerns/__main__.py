"""Trains the concern screen, and writes it to a folder. A killed run resumes."""

import shutil
from pathlib import Path

import click
import torch
from transformers import AutoModel

from aes_sdk.core.model.bundle import SHIPPED
from aes_sdk.core.model.concerns import TOKENIZER, Screen
from aes_trainer.concerns.classifier import train_classifier
from aes_trainer.concerns.data import corpus_texts, read_examples, sentences_of
from aes_trainer.concerns.export import write_classifier, write_filter
from aes_trainer.concerns.filter import Filter, train_filter

# Both have BERT's uncased vocabulary, as the shipped models do.
_ENCODER, _TOKEN_TABLE = "intfloat/e5-small-v2", "sentence-transformers/all-MiniLM-L6-v2"
_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command(help=__doc__)
@click.argument("data", type=_FOLDER)
@click.option("--checkpoint", type=_FOLDER, required=True)
@click.option("-o", "--output", type=_FOLDER, required=True)
def main(data: Path, checkpoint: Path, output: Path) -> None:
    """DATA is the folder of the corpora."""
    for folder in (checkpoint, output):
        folder.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(SHIPPED / "fast" / TOKENIZER, output / TOKENIZER)
    screen, examples = Screen(output), read_examples()
    ordinary = [sentence for text in corpus_texts(data) for sentence in sentences_of(text, screen)]

    torch.manual_seed(0)
    first_stage = Filter(AutoModel.from_pretrained(_TOKEN_TABLE).get_input_embeddings().weight.data)
    if (saved := checkpoint / "filter.pt").exists():
        first_stage.load_state_dict(torch.load(saved))
    else:
        train_filter(first_stage, examples, ordinary, screen)
        torch.save(first_stage.state_dict(), saved)
    first_stage.freeze()

    encoder = AutoModel.from_pretrained(_ENCODER, attention_probs_dropout_prob=0.0)
    classifier = train_classifier(
        examples, ordinary, screen, first_stage, encoder, checkpoint / "classifier.pt"
    )
    write_filter(first_stage, output)
    write_classifier(classifier, output)


if __name__ == "__main__":
    main()
