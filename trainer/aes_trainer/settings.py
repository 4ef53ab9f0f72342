"""What a training run is told, and the recipes that ship with the package."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

DEFAULT_ENCODER, DEFAULT_LAYERS = "sentence-transformers/all-MiniLM-L6-v2", 3
# Groups of settings, from which a method lists those that it has a use for.
CARD = ("data", "credit", "terms", "limits")
ENCODER = ("encoder", "layers", "window")
LOOP = ("pooling", "fine_tune", "epochs", "batch_size", "learning_rate", "schedule")
# These shape the networks of older checkpoints, which can be exported but no longer trained.
DISTILLING = ("teacher", "distil_steps")
RETIRED = ("language_steps", *DISTILLING)
FILES = ("unscored", "parts", "corrections")
READING = ("reading_steps", "convolutions", "tutor", "tutor_steps", *FILES)

Given = dict[str, Any]  # Some settings, by name.

_PACKAGE = Path(__file__).resolve().parent


@dataclass(frozen=True)
class Settings:
    """training.md explains each. Defaults are those of a frozen default encoder."""

    method: str = "similarity"
    encoder: str = DEFAULT_ENCODER
    layers: int = 0  # 0 keeps them all.
    window: int = 128  # 0 is as much as the encoder reads, up to 512.
    pooling: str = "mean"
    language_steps: int = 0
    feed_forward: int = 0  # 0 keeps every neuron.
    teacher: str = ""
    distil_steps: int = 0
    fine_tune: bool = False
    pairing: str = "generalize"
    pairs: int = 0  # 0 uses every allowed pair of each batch.
    transfer: bool = False
    epochs: int = 0
    batch_size: int = 0
    learning_rate: float = 0.0
    schedule: str = "linear"
    scoring: str = "fit"
    voters: int = 0  # 0 lets every reference vote.
    bins: int = 0  # 0 makes each score a class.
    tags: bool = False
    vectors: str = ""
    reading_steps: int = 0
    convolutions: bool = False  # Convolutions replace the encoder's layers.
    tutor: str = ""  # A larger encoder that is trained first, and distilled into the reader.
    tutor_steps: int = 0
    unscored: str = ""
    parts: str = ""
    corrections: str = ""
    seed: int = 0
    # For the model card.
    data: str = ""
    credit: str = ""
    terms: str = ""
    limits: str = ""

    @property
    def truncates(self) -> bool:
        """The papers' models read one window. Ours average all of an essay's."""
        return self.pooling != "mean"

    def to_json(self) -> dict[str, Any]:
        """Unused groups of settings are left out, so that saved work keeps its fingerprint."""
        unused = (() if self.teacher else DISTILLING) + (() if self.reading_steps else READING)
        return {name: value for name, value in asdict(self).items() if name not in unused}

    def without_card(self) -> "Settings":
        """Only the settings that affect the weights."""
        return replace(self, scoring="", voters=0, data="", credit="", terms="", limits="")


def recipes() -> dict[str, Path]:
    """The shipped recipe files, by name."""
    in_wheel = _PACKAGE / "recipes"
    folder = in_wheel if in_wheel.is_dir() else _PACKAGE.parents[1] / "recipes"
    return {path.stem: path for path in sorted(folder.glob("*.toml"))}
