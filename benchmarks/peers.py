"""The systems that the shipped models are timed against, each at its best on this machine."""

import hashlib
from collections.abc import Callable
from functools import cache

import numpy as np
import tokenizers
import torch
import transformers
from huggingface_hub import hf_hub_download
from model2vec import StaticModel

from aes_sdk import Scorer
from aes_sdk.core.estimators.vote import difference
from aes_sdk.core.model.bundle import Bundle
from aes_sdk.core.model.features import MERIT, Embeddings
from aes_sdk.core.model.runtime import Windowing, onnxruntime
from aes_sdk.core.scale import Scale, from_unit, to_unit
from aes_sdk.core.system.threads import Workers, available_cpus
from aes_sdk.core.text.admission import prepare
from aes_sdk.core.text.prepared import Ids
from aes_sdk.lms.graded.reading import Graded
from aes_trainer import commands
from aes_trainer.configure import make_settings
from aes_trainer.corpus import Sources, read_corpus
from benchmarks import common

Embed = Callable[[str], Embeddings]

PAIRS = 25
_DISTILBERT, _MINILM = "distilbert/distilbert-base-uncased", "Xenova/all-MiniLM-L6-v2"
_WINDOWS = Windowing(128, (101,), (102,))  # Longer windows would make it slower.
_STATIC_SIZE, _SMOOTHING = 256, 1e-4  # model2vec's own defaults.


def distilbert() -> Callable[[str], object]:
    """Its encoder in PyTorch, cut at 512 tokens."""
    transformers.logging.set_verbosity_error()
    torch.set_num_threads(available_cpus())
    tokenizer = transformers.AutoTokenizer.from_pretrained(_DISTILBERT)
    model = transformers.AutoModel.from_pretrained(_DISTILBERT).eval()

    @torch.inference_mode()
    def run(text: str) -> object:
        return model(**tokenizer(text, truncation=True, max_length=512, return_tensors="pt"))

    return run


class MiniLM:
    """All six layers in fp32 on plain onnxruntime, with an essay's windows in one batch."""

    def __init__(self, threads: int | None = None) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads or available_cpus()
        graph = hf_hub_download(_MINILM, "onnx/model.onnx")
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        self.tokenizer = tokenizers.Tokenizer.from_file(hf_hub_download(_MINILM, "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()

    def __call__(self, text: str) -> Embeddings:
        """The mean of the essay's windows."""
        ids = np.array(self.tokenizer.encode(text, add_special_tokens=False).ids)
        return np.asarray(self.means(_WINDOWS.split(ids)).mean(axis=0))

    def means(self, windows: list[Ids]) -> Embeddings:
        """The mean of each window's token vectors."""
        ids = np.zeros((len(windows), max(map(len, windows))), np.int64)
        for row, window in zip(ids, windows, strict=True):
            row[: len(window)] = window
        mask = np.sign(ids)
        feed = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}
        sums = (self._session.run(None, feed)[0] * mask[..., None]).sum(axis=1)
        return np.asarray(sums / mask.sum(axis=1, keepdims=True), np.float32)


def model2vec(minilm: MiniLM) -> Embed:
    """Distilled as model2vec does it: every token alone through MiniLM, PCA, Zipf's weights."""
    path = common.BUILD / "static-vectors.npy"
    if not path.exists():
        tokens = [_WINDOWS.wrap([id_]) for id_ in range(minilm.tokenizer.get_vocab_size())]
        wide = np.vstack([minilm.means(tokens[i : i + 512]) for i in range(0, len(tokens), 512)])
        wide -= wide.mean(axis=0)
        narrow = wide @ np.linalg.svd(wide, full_matrices=False).Vh[:_STATIC_SIZE].T
        zipf = 1 / np.arange(2, len(narrow) + 2)
        weights = _SMOOTHING / (_SMOOTHING + zipf / zipf.sum())
        np.save(path, (narrow * weights[:, None]).astype(np.float32))
    model = StaticModel(np.load(path), minilm.tokenizer, normalize=True, max_length=None)
    return lambda text: np.asarray(model.encode(text))


@cache
def ngrams() -> Scorer:
    """A bundle of the n-gram method, trained on first use."""
    folder, data = common.BUILD / "ngram", common.DATA / "persuade"
    if not folder.exists():
        train, *rest = (str(data / f) for f in ("train.csv.gz", "validation.csv.gz", "prompts.csv"))
        settings = make_settings(None, {"method": "ngram"})
        corpus = read_corpus(Sources([train], rest[0], rest[1]), print)
        commands.train(corpus, settings, folder, None, None, "cpu")
    return Scorer(folder)


def paired_score(bundle: Bundle, text: str, references: list[Graded], scale: Scale) -> float:
    """As the paper's code scores: both essays of every pair go through the encoder."""
    sides = [prepare(side) for reference in references for side in (text, reference.text)]
    merits = bundle.model.judge(bundle.embed_all(sides, Workers()))[:, MERIT]
    votes = to_unit(common.human(references), scale) + difference(merits[::2], merits[1::2])
    return from_unit(float(votes.mean()), scale)


def remembered(name: str, embed: Embed, texts: list[str]) -> Embeddings:
    """Kept on disk, so that a stopped run goes on."""
    digest = hashlib.sha256("".join(texts).encode()).hexdigest()[:16]
    path = common.BUILD / "peers" / f"{name}-{digest}.npy"
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        np.save(path, np.array(list(map(embed, texts))))
    return np.asarray(np.load(path))
