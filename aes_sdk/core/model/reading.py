"""Moved."""

from aes_sdk.core.model.features import BASIS_SIZE as BENDS  # noqa: F401  # MOVED
from aes_sdk.core.model.features import CLIP  # noqa: F401  # MOVED
from aes_sdk.core.model.features import JUDGEMENTS  # noqa: F401  # MOVED
from aes_sdk.core.model.features import LANGUAGE  # noqa: F401  # MOVED
from aes_sdk.core.model.features import LENGTHS  # noqa: F401  # MOVED
from aes_sdk.core.model.features import MERIT  # noqa: F401  # MOVED
from aes_sdk.core.model.features import RATES  # noqa: F401  # MOVED
from aes_sdk.core.model.features import VOCABULARY  # noqa: F401  # MOVED
from aes_sdk.core.model.features import FeatureSpace  # noqa: F401  # MOVED
from aes_sdk.core.model.features import Reading  # noqa: F401  # MOVED
from aes_sdk.core.model.features import Readings  # noqa: F401  # MOVED
from aes_sdk.core.model.features import safe_spread  # noqa: F401  # MOVED
