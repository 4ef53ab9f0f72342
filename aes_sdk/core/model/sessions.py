"""Moved."""

from aes_sdk.core.model.runtime import Session  # noqa: F401  # MOVED
from aes_sdk.core.model.runtime import onnxruntime  # noqa: F401  # MOVED
from aes_sdk.core.model.cuda import installed_runtimes  # noqa: F401  # MOVED
