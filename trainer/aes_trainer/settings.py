"""What a training run is told, from options or from a recipe file."""

import tomllib
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any, get_type_hints

from aes_sdk.errors import InputError
from aes_sdk.model.methods import METHODS

DEFAULT_ENCODER, DEFAULT_LAYERS = "sentence-transformers/all-MiniLM-L6-v2", 3
_PACKAGE = Path(__file__).resolve().parent
_FROZEN = {"epochs": 40, "batch_size": 32, "learning_rate": 1e-2}
_FINE_TUNED = {"epochs": 3, "batch_size": 8, "learning_rate": 5e-5}
_INSTANCE = {"epochs": 10, "batch_size": 2, "learning_rate": 1e-5}
# A convolution's cost is linear, so one window can hold all but the longest essays.
_STUDENT = {"window": 2048, "distil_steps": 4000}
_METHOD_DEFAULTS: dict[str, dict[str, Any]] = {
    "instance": {"pooling": "pooled", "fine_tune": True},
    "bert-features": {"pooling": "cls", "encoder": "google-bert/bert-base-uncased"},
}
_CHOICES = {
    "method": tuple(METHODS),
    "pooling": ("mean", "pooled"),
    "pairing": ("standard", "generalize"),
    "schedule": ("linear", "constant", "cyclical", "two-rate", "1-cycle"),
    "scoring": ("fit", "vote"),
}
# Any other count may be 0.
_LEAST = {"window": 16, "epochs": 1, "batch_size": 2, "distil_steps": 1}
_CARD = ("data", "credit", "terms", "limits")
_FOR_ALL = ("method", "seed", *_CARD)
_ENCODER = ("encoder", "layers", "window")
_LOOP = ("pooling", "fine_tune", "epochs", "batch_size", "learning_rate", "schedule")
_DISTILLING = ("teacher", "distil_steps")
_NOT_FOR_STUDENTS = ("layers", "pooling", "language_steps", "feed_forward")
_USED_BY = {
    "similarity": (
        *_ENCODER, *_LOOP, "language_steps", "feed_forward", "pairing", "pairs", "transfer",
        "scoring", "voters", *_DISTILLING,
    ),
    "instance": (*_ENCODER, *_LOOP, "bins"),
    "ngram": ("tags", "bins"),
    "glove": ("vectors", "bins"),
    "bert-features": (*_ENCODER, "bins"),
}  # fmt: skip


@dataclass(frozen=True)
class Settings:
    """docs/training.md explains each. Defaults are those of a frozen default encoder."""

    method: str = "similarity"
    encoder: str = DEFAULT_ENCODER
    layers: int = 0  # 0 keeps them all.
    window: int = 128  # 0 is as much as the encoder reads, up to 512.
    pooling: str = "mean"
    language_steps: int = 0
    feed_forward: int = 0  # 0 keeps every neuron.
    teacher: str = ""  # A bundle to distil into convolutions, which then are the encoder.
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
    seed: int = 0
    # For the model card.
    data: str = ""
    credit: str = ""
    terms: str = ""
    limits: str = ""

    @property
    def has_encoder(self) -> bool:
        return "encoder" in _USED_BY[self.method]

    @property
    def is_classical(self) -> bool:
        """Whether scikit-learn fits it."""
        return "epochs" not in _USED_BY[self.method]

    @property
    def truncates(self) -> bool:
        """The papers' models read one window. Ours average all of an essay's."""
        return self.pooling != "mean"

    def used(self) -> dict[str, Any]:
        """The settings that mean something for this method."""
        names = ("method", *_USED_BY[self.method], "seed", *_CARD)
        idle = _NOT_FOR_STUDENTS if self.teacher else _DISTILLING
        return {name: getattr(self, name) for name in names if name not in idle}

    def to_json(self) -> dict[str, Any]:
        """Only a student has the distilling settings: others' saved work keeps its fingerprint."""
        return {
            n: value for n, value in asdict(self).items() if self.teacher or n not in _DISTILLING
        }

    def without_card(self) -> "Settings":
        """What decides the weights."""
        return replace(self, scoring="", voters=0, data="", credit="", terms="", limits="")


def make_settings(recipe: Path | str | None, options: dict[str, Any]) -> Settings:
    """Options win over the recipe, and the recipe over the defaults."""
    given = (_read_recipe(Path(recipe)) if recipe else {}) | {
        name: value for name, value in options.items() if value is not None
    }
    for name, value in given.items():
        _check(name, value)
    method = given.get("method", "similarity")
    chosen = _METHOD_DEFAULTS.get(method, {}) | given
    defaults: dict[str, Any] = dict(_FROZEN)
    if chosen.get("fine_tune"):
        defaults = dict(_INSTANCE if method == "instance" else _FINE_TUNED)
    if "encoder" not in chosen:
        defaults["layers"] = DEFAULT_LAYERS
    if chosen.get("pooling", "mean") != "mean":
        defaults["window"] = 0
    if chosen.get("teacher"):
        defaults |= _STUDENT
    if method != "similarity":
        defaults["scoring"] = "class"
    settings = replace(Settings(), **defaults | chosen)
    _check_together(settings, given)
    return settings


def recipes() -> dict[str, Path]:
    in_wheel = _PACKAGE / "recipes"
    folder = in_wheel if in_wheel.is_dir() else _PACKAGE.parents[1] / "recipes"
    return {path.stem: path for path in sorted(folder.glob("*.toml"))}


def _read_recipe(path: Path) -> dict[str, Any]:
    try:
        file = path if path.is_file() else recipes().get(str(path), path)
        return tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot read the recipe {path}: {error}. Give a TOML file, or one of these names: "
            f"{', '.join(recipes())}."
        ) from error


def _check(name: str, value: Any) -> None:
    kind = get_type_hints(Settings).get(name)
    if kind is None:
        known = ", ".join(field.name for field in fields(Settings))
        raise InputError(f"The recipe has an unknown setting {name!r}. Use one of: {known}.")
    if type(value) is not kind:
        raise InputError(f"The setting {name} is {value!r}. Give a {kind.__name__}.")
    if name in _CHOICES and value not in _CHOICES[name]:
        raise InputError(f"The setting {name} is {value!r}. Use {' or '.join(_CHOICES[name])}.")
    if kind is int and value < _LEAST.get(name, 0):
        raise InputError(f"The setting {name} is {value}. Give at least {_LEAST.get(name, 0)}.")
    if name == "learning_rate" and not 0 < value <= 1:
        raise InputError(f"The setting {name} is {value}. Give a rate above 0 and at most 1.")


def _check_together(settings: Settings, given: dict[str, Any]) -> None:
    if unused := [name for name in given if name not in _USED_BY[settings.method] + _FOR_ALL]:
        users = [method for method, names in _USED_BY.items() if unused[0] in names]
        raise InputError(
            f"The method {settings.method} has no use for {unused[0]}. Leave it out, or give "
            f"--method {' or '.join(users)}."
        )
    if settings.distil_steps and not settings.teacher:
        raise InputError("distil_steps needs a model to distil. Give --teacher as well.")
    if settings.teacher and (idle := [name for name in _NOT_FOR_STUDENTS if name in given]):
        raise InputError(f"A distilled model has no use for {idle[0]}. Leave that out.")
    if settings.feed_forward and not settings.language_steps:
        raise InputError("feed_forward needs the language stage. Set language_steps as well.")
    if settings.language_steps and settings.truncates:
        raise InputError("The language stage needs --pooling mean. Set it, or leave the stage out.")
    if settings.bins == 1:
        raise InputError("One bin leaves nothing to tell apart. Give at least 2, or 0 for none.")
    if settings.method == "glove" and not settings.vectors:
        raise InputError(
            "The method glove needs word vectors. Give --vectors a file in GloVe's text format, "
            "such as glove.6B.300d.txt from nlp.stanford.edu/projects/glove."
        )
