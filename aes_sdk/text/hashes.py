"""Strings as CRC-32 values, so that a bundle can know words without holding any."""

import zlib
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.uint32]


def hashes_of(strings: Iterable[str]) -> Hashes:
    return np.array([zlib.crc32(string.encode()) for string in strings], dtype=np.uint32)


def positions_in(known: Hashes, wanted: Hashes) -> NDArray[np.intp]:
    """Where the wanted hashes stand among the sorted known ones. Unknown ones are left out."""
    positions = np.searchsorted(known, wanted).clip(max=len(known) - 1)
    return np.asarray(positions[known[positions] == wanted])
