"""A bundle's scikit-learn models. Loading a pickle runs its code, so only on the user's word."""

import hashlib
import io
from pathlib import Path
from typing import Any

from aes_sdk.core.errors import BundleError
from aes_sdk.core.model.manifest import PICKLE, RESTORE, Manifest

_WITHOUT = "leave out trust_pickle (--trust-pickle): the pickle-free copy gives the same scores."


def load_estimators(folder: Path, manifest: Manifest) -> list[Any]:
    """One for each prompt, in the manifest's order."""
    path, written_by = folder / PICKLE, manifest.provenance["versions"]["scikit-learn"]
    try:
        import joblib
        import sklearn
    except ImportError as error:
        raise BundleError(
            f"{path} needs scikit-learn {written_by}. Install it, or {_WITHOUT}"
        ) from error
    if sklearn.__version__ != written_by:
        raise BundleError(
            f"{path} is a pickle of scikit-learn {written_by}, and this is {sklearn.__version__}. "
            f"Install that version, or {_WITHOUT}"
        )
    # The very bytes that are loaded are checked: the file may have changed since it was verified.
    content = path.read_bytes()
    if hashlib.sha256(content).hexdigest() != manifest.files[PICKLE]:
        raise BundleError(f"{path} does not match its SHA-256. {RESTORE}")
    try:
        estimators = joblib.load(io.BytesIO(content))
        return [estimators[prompt.name] for prompt in manifest.prompts]
    except Exception as error:  # A pickle can raise anything.
        raise BundleError(f"Cannot load {path} ({error!r}). To do without, {_WITHOUT}") from error
