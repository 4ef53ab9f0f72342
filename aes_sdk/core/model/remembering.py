"""A bundle that encodes each essay once, for a class that is scored again after every grade."""

import hashlib
from collections.abc import Callable, Sequence

import numpy as np

from aes_sdk.core.model.bundle import Bundle, Unpadded
from aes_sdk.core.model.encoder import Embeddings
from aes_sdk.core.model.marks import Marks
from aes_sdk.core.system.threads import ONE_THREAD, Workers
from aes_sdk.core.text.prepared import Prepared

Memory = dict[bytes, tuple[Embeddings, bool, Marks]]  # It holds no text.


class RememberingBundle(Bundle):
    """It shares the bundle's model. `used` is the part of `memory` that was needed again or new."""

    def __init__(self, bundle: Bundle, memory: Memory, on_essay: Callable[[], None]) -> None:
        vars(self).update(vars(bundle))
        self._memory, self._on_essay = memory, on_essay
        self.used: Memory = {}

    def marked(self, essay: Prepared, workers: Workers) -> tuple[Unpadded, Marks]:
        """One that loses its padding is rare, and is read anew each time."""
        self._on_essay()
        # The document too, as the parts depend on its paragraphs.
        both = f"{essay.text}\0{essay.prose.document}".encode(errors="surrogatepass")
        key = hashlib.sha256(both).digest()
        if (known := self.used.get(key) or self._memory.get(key)) is None:
            read, marks = super().marked(essay, workers)
            if read.essay is not essay:
                return read, marks
            known = read.embedding, read.had_padding, marks
        embedding, had_padding, marks = self.used[key] = known
        return Unpadded(essay, embedding, had_padding), marks

    def embed_all(self, essays: Sequence[Prepared], workers: Workers) -> Embeddings:
        """A row for each essay. Its marks are found too, since they will be asked for next."""
        read = workers.map(lambda essay: self.marked(essay, ONE_THREAD)[0], essays)
        return np.array([own.embedding for own in read])
