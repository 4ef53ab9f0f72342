"""What a model has learned of a prompt, as the bytes that a store keeps to save time."""

import hashlib
import io

import numpy as np

from aes_sdk.core.prompts.learning import LearnedPrompt
from aes_sdk.core.prompts.references import Arrays


def cache_bytes(learned: LearnedPrompt) -> bytes:
    """With a checksum, and no pickle."""
    arrays, file = learned.to_arrays(), io.BytesIO()
    np.savez(file, allow_pickle=False, checksum=_checksum(arrays), **arrays)
    return file.getvalue()


def parse_cache(cache: bytes | None) -> LearnedPrompt | None:
    """None if it is missing or damaged, which costs only time."""
    if cache is None:
        return None
    try:
        with np.load(io.BytesIO(cache)) as stored:
            arrays = dict(stored)
        intact = str(arrays.pop("checksum")) == _checksum(arrays)
        return LearnedPrompt.from_arrays(arrays) if intact else None
    except Exception:  # zipfile and numpy raise whatever a damaged byte causes.
        return None


def _checksum(arrays: Arrays) -> str:
    digest = hashlib.sha256()
    for name, array in sorted(arrays.items()):
        digest.update(repr((name, array.dtype.str, array.shape)).encode() + array.tobytes())
    return digest.hexdigest()
