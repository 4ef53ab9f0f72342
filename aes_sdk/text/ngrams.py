"""The n-grams of Mayfield and Black (2020), section 3.1."""

import re
from collections.abc import Sequence

import numpy as np

from aes_sdk.text.hashes import Hashes, hashes_of

_TOKEN = re.compile(r"\w+(?:'\w+)*|\S")


def ngram_hashes(text: str, tags: Sequence[str] = ()) -> Hashes:
    """Which word 1-2, tag 2-3 and character 3-4 grams a normalised text has, each once."""
    text = text.lower()
    kinds = (
        ("word", _TOKEN.findall(text), " ", (1, 2)),
        ("tag", tags, " ", (2, 3)),
        ("character", text, "", (3, 4)),
    )
    grams = {
        f"{kind}:{glue.join(units[start : start + size])}"
        for kind, units, glue, sizes in kinds
        for size in sizes
        for start in range(len(units) - size + 1)
    }
    return np.unique(hashes_of(grams))
