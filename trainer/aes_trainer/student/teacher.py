"""What a bundle makes of each token and each window of the training essays."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import onnx
from numpy.typing import NDArray

from aes_sdk.core.errors import TrainingError
from aes_sdk.core.model.bundle import Bundle, locate
from aes_sdk.core.model.manifest import ENCODER, TOKENIZER
from aes_sdk.core.model.methods.reader import PROBES
from aes_sdk.core.model.reading import JUDGEMENTS, MERIT
from aes_sdk.core.model.sessions import Session
from aes_sdk.core.system.threads import Workers
from aes_sdk.core.text.features import SURFACE_SIZE
from aes_sdk.core.text.prepared import Prepared
from aes_sdk.core.text.tokens import Ids, load_tokenizer
from aes_trainer.feature_cache import Extractor, FeatureCache, fingerprint
from aes_trainer.neural.windows import SIGNALS

Halves = NDArray[np.float16]


@dataclass(frozen=True)
class ReadWindow:
    """The teacher on one window."""

    ids: Ids
    probed: Halves  # For each token, a logit for each mistake and then its quality.
    vector: Halves


class Teacher:
    """A transformer bundle, opened so that its probe's output on each token can be read."""

    def __init__(self, model: str) -> None:
        self._bundle = Bundle(locate(model), "cpu")
        manifest, folder = self._bundle.manifest, self._bundle.folder
        if not (manifest.signals and manifest.windowing):
            raise TrainingError(
                f"The model {model} has had no language stage, so it cannot teach. Give --teacher "
                "default, or a bundle that was trained with --language-steps."
            )
        graph = onnx.load(folder / ENCODER)
        self._is_reader = self._bundle.marker is not None  # Its graph gives the probes already.
        probed = _probe_output(graph.graph)
        if not (probed or self._is_reader) or manifest.is_convolutional:
            raise TrainingError(
                f"The model {model} is no transformer with a probe, so it cannot teach. Give "
                "--teacher default, or the model that this one was distilled from."
            )
        if not self._is_reader:
            graph.graph.output.append(onnx.ValueInfoProto(name=probed))
        self._session = Session(graph.SerializeToString())
        self._windowing = manifest.windowing
        hidden = len(self._bundle.space.mean) - JUDGEMENTS - SURFACE_SIZE - len(manifest.signals)
        self._size = len(SIGNALS) + hidden
        self.model_id, self.terms = self._bundle.model_id, str(manifest.provenance["terms"])
        self.tokenize = load_tokenizer((folder / TOKENIZER).read_text(encoding="utf-8"))

    def read(self, essays: Sequence[Prepared], cache: FeatureCache) -> list[ReadWindow]:
        """Every window of these essays, in order."""
        workers = Workers()
        extractor = Extractor(
            fingerprint("teacher", self.model_id), lambda some: workers.map(self._run, some)
        )
        readings = []
        for essay, packed in zip(essays, cache.features(extractor, essays), strict=True):
            rest = np.asarray(packed, np.float16)
            for ids in self._windows(essay):
                cuts = np.cumsum([len(ids) * len(SIGNALS), self._size])
                probed, vector, rest = np.split(rest, cuts)
                readings.append(ReadWindow(ids, probed.reshape(len(ids), -1), vector))
        return readings

    def merits(self, vectors: NDArray[np.float32]) -> NDArray[np.float64]:
        """What each window would be worth in an essay with the usual surface."""
        if self._is_reader:  # Its merit needs the whole essay, so the window's quality stands in.
            return vectors[:, SIGNALS.index("quality")].astype(np.float64)
        usual = self._bundle.space.mean[JUDGEMENTS : JUDGEMENTS + SURFACE_SIZE]
        embeddings = np.hstack([np.tile(usual, (len(vectors), 1)), vectors], dtype=np.float32)
        return self._bundle.model.judge(embeddings)[:, MERIT]

    def _windows(self, essay: Prepared) -> list[Ids]:
        return self._windowing.split(self.tokenize(essay.text))

    def _run(self, essay: Prepared) -> Halves:
        parts = []
        for ids in self._windows(essay):
            mask = np.ones_like(ids)[None]
            vector, probed = self._session.run(input_ids=ids[None], attention_mask=mask)
            if self._is_reader:
                probed = probed[..., [PROBES.index(name) - len(PROBES) for name in SIGNALS]]
                vector = np.hstack([probed.mean(axis=1), vector])
            parts += [probed.ravel(), vector.ravel()]
        return np.concatenate(parts).astype(np.float16)


def _probe_output(graph: onnx.GraphProto) -> str | None:
    """The graph's last sigmoid takes a slice of the probe's output."""
    makers = {name: node for node in graph.node for name in node.output}
    sigmoids = [node for node in graph.node if node.op_type == "Sigmoid"]
    before = makers.get(sigmoids[-1].input[0]) if sigmoids else None
    return str(before.input[0]) if before and before.op_type == "Slice" else None
