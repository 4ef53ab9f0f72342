"""Offline essay scoring. The names here are the public interface; submodules are internal."""

from aes_sdk.errors import (
    AesError,
    BundleError,
    DeviceError,
    InputError,
    PromptError,
    PromptWarning,
    StoreError,
    UnknownPromptError,
)
from aes_sdk.evaluation.api import evaluate
from aes_sdk.evaluation.results import Evaluation, Figures, Verdict
from aes_sdk.feedback.types import Feedback
from aes_sdk.flags import Concern, Flag
from aes_sdk.io.api import Essay, read_essays
from aes_sdk.prompts.agreement import CriterionReport
from aes_sdk.prompts.keeping import copy_prompts
from aes_sdk.prompts.report import PromptInfo, PromptReport
from aes_sdk.prompts.stores import PromptStore
from aes_sdk.prompts.stores.folder import FolderStore
from aes_sdk.prompts.stores.memory import MemoryStore
from aes_sdk.result import CriterionResult, Result
from aes_sdk.rubric import Criterion
from aes_sdk.scale import Scale
from aes_sdk.scoring.copies import Copy, find_copies
from aes_sdk.scoring.scorer import Scorer
from aes_sdk.version import __version__

__all__ = [
    "AesError",
    "BundleError",
    "Concern",
    "Copy",
    "Criterion",
    "CriterionReport",
    "CriterionResult",
    "DeviceError",
    "Essay",
    "Evaluation",
    "Feedback",
    "Figures",
    "Flag",
    "FolderStore",
    "InputError",
    "MemoryStore",
    "PromptError",
    "PromptInfo",
    "PromptReport",
    "PromptStore",
    "PromptWarning",
    "Result",
    "Scale",
    "Scorer",
    "StoreError",
    "UnknownPromptError",
    "Verdict",
    "__version__",
    "copy_prompts",
    "evaluate",
    "find_copies",
    "read_essays",
]
