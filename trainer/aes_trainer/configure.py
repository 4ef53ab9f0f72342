"""From options and a recipe file to checked settings."""

import tomllib
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, get_type_hints

from aes_sdk.core.errors import InputError
from aes_trainer.methods import METHODS
from aes_trainer.settings import CARD, DEFAULT_LAYERS, RETIRED, Given, Settings, recipes

_FROZEN = {"epochs": 40, "batch_size": 32, "learning_rate": 1e-2}
_CHOICES = {
    "method": tuple(METHODS),
    "pooling": ("mean", "pooled"),
    "pairing": ("standard", "generalize"),
    "schedule": ("linear", "constant", "cyclical", "two-rate", "1-cycle"),
    "scoring": ("fit", "vote"),
}
# Any other count may be 0.
_LEAST = {"window": 16, "epochs": 1, "batch_size": 2, "reading_steps": 1, "tutor_steps": 1}
_FOR_ALL = ("method", "seed", *CARD)
_NOT_FOR_CONVOLUTIONS = ("layers", "pooling", "feed_forward")


def make_settings(recipe: Path | str | None, options: Given) -> Settings:
    """Options win over the recipe, and the recipe over the defaults."""
    written = _read_recipe(Path(recipe)) if recipe else {}
    if str(recipe) == "best" and options.get("encoder"):
        written.pop(
            "window", None
        )  # That window suits the recipe's encoder. Another may read less.
    given = written | {name: value for name, value in options.items() if value is not None}
    for name, value in given.items():
        _check(name, value)
    chosen = METHODS[given.get("method", Settings.method)].defaults(given) | given
    defaults: Given = dict(_FROZEN)
    if "encoder" not in chosen:
        defaults["layers"] = DEFAULT_LAYERS
    if chosen.get("pooling", "mean") != "mean":
        defaults["window"] = 0
    settings = replace(Settings(), **defaults | chosen)
    _check_together(settings, given)
    return settings


def uses(settings: Settings, name: str) -> bool:
    """Whether the method has a use for this setting."""
    return name in (*METHODS[settings.method].SETTINGS, *_FOR_ALL)


def used(settings: Settings) -> Given:
    """The settings that mean something for this run."""
    names = ("method", *METHODS[settings.method].SETTINGS, "seed", *CARD)
    unused = _NOT_FOR_CONVOLUTIONS if settings.teacher or settings.convolutions else ()
    legacy = [name for name in (*RETIRED, "feed_forward") if getattr(settings, name)]
    return {name: getattr(settings, name) for name in (*names, *legacy) if name not in unused}


def _read_recipe(path: Path) -> Given:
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
    if kind is None or name in RETIRED:
        known = ", ".join(field.name for field in fields(Settings) if field.name not in RETIRED)
        raise InputError(f"The recipe has an unknown setting {name!r}. Use one of: {known}.")
    if type(value) is not kind:
        raise InputError(f"The setting {name} is {value!r}. Give a {kind.__name__}.")
    if name in _CHOICES and value not in _CHOICES[name]:
        raise InputError(f"The setting {name} is {value!r}. Use {' or '.join(_CHOICES[name])}.")
    if kind is int and value < _LEAST.get(name, 0):
        raise InputError(f"The setting {name} is {value}. Give at least {_LEAST.get(name, 0)}.")
    if name == "learning_rate" and not 0 < value <= 1:
        raise InputError(f"The setting {name} is {value}. Give a rate above 0 and at most 1.")


def _check_together(settings: Settings, given: Given) -> None:
    if unused := [name for name in given if not uses(settings, name)]:
        users = [name for name, method in METHODS.items() if unused[0] in method.SETTINGS]
        raise InputError(
            f"The method {settings.method} has no use for {unused[0]}. Leave it out, or give "
            f"--method {' or '.join(users)}."
        )
    if settings.tutor_steps and not settings.tutor:
        raise InputError("tutor_steps needs an encoder to train. Give --tutor as well.")
    if settings.convolutions and (unused := [n for n in _NOT_FOR_CONVOLUTIONS if n in given]):
        raise InputError(f"Convolutions have no use for {unused[0]}. Leave that out.")
    if settings.bins == 1:
        raise InputError("One bin leaves nothing to tell apart. Give at least 2, or 0 for none.")
