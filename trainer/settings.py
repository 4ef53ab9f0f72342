"""What a training run is told, from options or from a recipe file."""

import tomllib
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, get_type_hints

from aes_sdk.errors import InputError

DEFAULT_ENCODER, DEFAULT_LAYERS = "sentence-transformers/all-MiniLM-L6-v2", 3
_FROZEN = {"epochs": 40, "batch_size": 32, "learning_rate": 1e-2}
_FINE_TUNED = {"epochs": 3, "batch_size": 8, "learning_rate": 5e-5}
_CHOICES = {
    "method": ("similarity",),
    "pairing": ("standard", "generalize"),
    "scoring": ("fit", "vote"),
}
_LEAST = {
    "layers": 0,
    "window": 16,
    "language_steps": 0,
    "feed_forward": 0,
    "epochs": 1,
    "batch_size": 2,
    "seed": 0,
}


@dataclass(frozen=True)
class Settings:
    """docs/training.md explains each. Defaults are those of a frozen default encoder."""

    method: str = "similarity"
    encoder: str = DEFAULT_ENCODER
    layers: int = 0  # 0 keeps them all.
    window: int = 128
    language_steps: int = 0
    feed_forward: int = 0  # 0 keeps every neuron.
    fine_tune: bool = False
    pairing: str = "generalize"
    epochs: int = 0
    batch_size: int = 0
    learning_rate: float = 0.0
    scoring: str = "fit"
    seed: int = 0
    # For the model card.
    data: str = ""
    credit: str = ""
    terms: str = ""
    limits: str = ""

    def without_card(self) -> "Settings":
        """What decides the weights."""
        return replace(self, scoring="", data="", credit="", terms="", limits="")


def make_settings(recipe: Path | None, options: dict[str, Any]) -> Settings:
    """Options win over the recipe, and the recipe over the defaults."""
    given = (_read_recipe(recipe) if recipe else {}) | {
        name: value for name, value in options.items() if value is not None
    }
    for name, value in given.items():
        _check(name, value)
    if given.get("feed_forward") and not given.get("language_steps"):
        raise InputError("feed_forward needs the language stage. Set language_steps as well.")
    defaults: dict[str, Any] = dict(_FINE_TUNED if given.get("fine_tune") else _FROZEN)
    if "encoder" not in given:
        defaults["layers"] = DEFAULT_LAYERS
    return replace(Settings(), **defaults | given)


def _read_recipe(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read the recipe {path}: {error}. Give a TOML file.") from error


def _check(name: str, value: Any) -> None:
    kind = get_type_hints(Settings).get(name)
    if kind is None:
        known = ", ".join(field.name for field in fields(Settings))
        raise InputError(f"The recipe has an unknown setting {name!r}. Use one of: {known}.")
    if type(value) is not kind:
        raise InputError(f"The setting {name} is {value!r}. Give a {kind.__name__}.")
    if name in _CHOICES and value not in _CHOICES[name]:
        raise InputError(f"The setting {name} is {value!r}. Use {' or '.join(_CHOICES[name])}.")
    if name in _LEAST and value < _LEAST[name]:
        raise InputError(f"The setting {name} is {value}. Give at least {_LEAST[name]}.")
    if name == "learning_rate" and not 0 < value <= 1:
        raise InputError(f"The setting {name} is {value}. Give a rate above 0 and at most 1.")
