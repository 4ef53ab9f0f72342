"""Offline essay scoring. The names here are the public interface; submodules are internal."""

from importlib import import_module
from typing import TYPE_CHECKING

from aes_sdk.core.errors import (
    AesError,
    BundleError,
    DeviceError,
    InputError,
    PromptError,
    PromptWarning,
    StoreError,
    UnknownPromptError,
)
from aes_sdk.core.feedback.types import Comparison, Feedback
from aes_sdk.core.flags import Concern, Flag
from aes_sdk.core.prompts.report import PromptInfo, PromptReport
from aes_sdk.core.prompts.stores import MemoryStore, PromptStore
from aes_sdk.core.prompts.stores.folder import FolderStore
from aes_sdk.core.prompts.stores.prompt_file import copy_prompts
from aes_sdk.core.prompts.validation import CriterionReport
from aes_sdk.core.result import CriterionResult, Result
from aes_sdk.core.rubric import Criterion
from aes_sdk.core.scale import Scale
from aes_sdk.core.scoring.copies import Copy, find_copies
from aes_sdk.core.scoring.scorer import Scorer
from aes_sdk.version import __version__

if TYPE_CHECKING:
    from aes_sdk.evaluation.api import evaluate
    from aes_sdk.evaluation.results import Evaluation, Figures, Verdict
    from aes_sdk.formats.pages.offsets import in_utf16
    from aes_sdk.formats.pages.student_pages import marked_up
    from aes_sdk.formats.pages.student_view import for_student
    from aes_sdk.lms.api import Essay, read_essays

__all__ = [
    "AesError",
    "BundleError",
    "Comparison",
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
    "for_student",
    "in_utf16",
    "marked_up",
    "read_essays",
]

# Imported on first use, since scoring needs none of the code that reads files.
_LAZY = {
    "Essay": "aes_sdk.lms.api",
    "read_essays": "aes_sdk.lms.api",
    "for_student": "aes_sdk.formats.pages.student_view",
    "in_utf16": "aes_sdk.formats.pages.offsets",
    "marked_up": "aes_sdk.formats.pages.student_pages",
    "evaluate": "aes_sdk.evaluation.api",
    "Evaluation": "aes_sdk.evaluation.results",
    "Figures": "aes_sdk.evaluation.results",
    "Verdict": "aes_sdk.evaluation.results",
}


def __getattr__(name: str) -> object:
    if name not in _LAZY:
        raise AttributeError(f"module 'aes_sdk' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)


def __dir__() -> list[str]:
    return __all__
