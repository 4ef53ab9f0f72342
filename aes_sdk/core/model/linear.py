"""Moved."""

from aes_sdk.core.model.classifiers import Classes  # noqa: F401  # MOVED
from aes_sdk.core.model.classifiers import Features  # noqa: F401  # MOVED
from aes_sdk.core.model.classifiers import Linear  # noqa: F401  # MOVED
from aes_sdk.core.model.classifiers import load_classifiers  # noqa: F401  # MOVED
from aes_sdk.core.model.classifiers import ngram_matrix  # noqa: F401  # MOVED
from aes_sdk.core.model.classifiers import save_classifiers  # noqa: F401  # MOVED
