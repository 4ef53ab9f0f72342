"""Embeds a user's prompt, and keeps the outcome on disk for this model and these texts."""

import hashlib
import json
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np

from aes_sdk.files import atomic_path
from aes_sdk.model.bundle import Bundle
from aes_sdk.model.workers import Workers
from aes_sdk.prompts.definition import Definition
from aes_sdk.prompts.references import Arrays, References, make_references
from aes_sdk.scale import to_unit
from aes_sdk.text.prepared import prepare
from aes_sdk.version import __version__


def embed_prompt(
    prompt: Definition, bundle: Bundle, workers: Workers, cache_folder: Path | None
) -> References:
    """The cache is a convenience: one that is missing, stale, damaged or unwritable costs time."""
    model = _digest([__version__, bundle.model_id, bundle.model.provider])
    path = cache_folder / f"{model[:16]}.npz" if cache_folder else None
    content = _digest(vars(prompt))
    cached = _read(path) if path else {}
    if str(cached.get("content")) == content:
        return References.from_arrays(cached)

    essays = [prepare(text) for text in prompt.essays]
    keys = [_digest(essay.text) for essay in essays]
    known = dict(zip(cached["keys"].tolist(), cached["embeddings"], strict=True)) if cached else {}
    new = {key: essay for key, essay in zip(keys, essays, strict=True) if key not in known}
    known.update(zip(new, bundle.embed_all(list(new.values()), workers), strict=True))
    references, firsts = make_references(
        essays,
        np.array([known[key] for key in keys]),
        to_unit(np.array(prompt.scores), prompt.scale),
        prompt.assignment,
        bundle.background,
    )
    if path:
        labels = {"content": np.array(content), "keys": np.array(keys)[firsts]}
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            with atomic_path(path) as scratch, scratch.open("wb") as file:
                np.savez(file, allow_pickle=False, **references.to_arrays(), **labels)
    return references


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]


def _read(path: Path) -> Arrays:
    try:
        with path.open("rb") as file, np.load(file) as stored:
            arrays = dict(stored)
        References.from_arrays(arrays)
        return arrays if len(arrays["keys"]) == len(arrays["embeddings"]) else {}
    except (OSError, ValueError, KeyError, EOFError, TypeError, RuntimeError, zipfile.BadZipFile):
        return {}
