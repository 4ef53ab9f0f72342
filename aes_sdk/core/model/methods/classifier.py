"""Moved."""

from aes_sdk.core.model.classifiers import class_probabilities  # noqa: F401  # MOVED
from aes_sdk.core.model.classifiers import judge_classes  # noqa: F401  # MOVED
from aes_sdk.core.model.classifiers import untokenized_surface  # noqa: F401  # MOVED
