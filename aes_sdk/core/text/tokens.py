"""Moved."""

from aes_sdk.core.model.runtime import Windowing  # noqa: F401  # MOVED
from aes_sdk.core.model.runtime import load_tokenizer  # noqa: F401  # MOVED
from aes_sdk.core.text.prepared import Ids  # noqa: F401  # MOVED
from aes_sdk.core.text.prepared import Tokenize  # noqa: F401  # MOVED
