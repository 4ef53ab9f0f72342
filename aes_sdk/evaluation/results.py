"""What an evaluation returns. evaluation.md defines each figure; an undefined one is NaN."""

import json
import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from aes_sdk.core.scale import Scale

Interval = tuple[float, float]
VerdictOutcome = Literal["pass", "fail", "inconclusive"]


@dataclass(frozen=True)
class _Part:
    def to_dict(self) -> dict[str, Any]:
        """The same names in plain JSON types, with None for an undefined figure."""
        return dict(json.loads(json.dumps(asdict(self)), parse_constant=lambda _: None))


@dataclass(frozen=True, kw_only=True)
class Agreement(_Part):
    """The system against the human, on `n` essays."""

    n: int
    qwk: float = math.nan
    qwk_raw: float = math.nan
    exact: float = math.nan
    adjacent: float = math.nan
    r: float = math.nan
    rmse: float = math.nan
    smd: float = math.nan
    human_mean: float = math.nan
    human_sd: float = math.nan
    system_mean: float = math.nan
    system_sd: float = math.nan


@dataclass(frozen=True, kw_only=True)
class RaterAgreement(_Part):
    """The second rater against the first, on the `n` essays that both scored."""

    n: int
    qwk: float
    exact: float
    adjacent: float
    r: float
    smd: float


@dataclass(frozen=True, kw_only=True)
class Figures(Agreement):
    """The figures of one prompt's essays, or of all."""

    scale: Scale | None = None  # None where the essays do not share one.
    qwk_interval: Interval = (math.nan, math.nan)
    prmse: float = math.nan
    human_human: RaterAgreement | None = None
    degradation: float = math.nan
    degradation_raw: float = math.nan
    word_count_qwk: float = math.nan
    interval_coverage: float = math.nan
    needs_review: float = math.nan


@dataclass(frozen=True, kw_only=True)
class OverallFigures(Figures):
    """The figures of all essays, with the mean of the prompts' QWK."""

    qwk_prompt_mean: float = math.nan


@dataclass(frozen=True, kw_only=True)
class GroupFigures(Agreement):
    """One group of students. With `dsm` below 0, the system places it lower than the human does."""

    dsm: float
    dsm_interval: Interval


@dataclass(frozen=True, kw_only=True)
class Check(_Part):
    """One figure against its threshold. `passed` is None if it could not be judged."""

    name: str
    scope: str
    value: float
    threshold: str
    n: int
    passed: bool | None


@dataclass(frozen=True, kw_only=True)
class Verdict(_Part):
    """Whether the scores meet the usual thresholds, and what that leaves open."""

    outcome: VerdictOutcome
    summary: str
    checks: tuple[Check, ...]
    cautions: tuple[str, ...]


@dataclass(frozen=True)
class LeftOut(_Part):
    """A row that is in no figure."""

    id: str
    reason: str


@dataclass(frozen=True, kw_only=True)
class Seen(_Part):
    """How many essays were left out because the system had learned from them."""

    graded: int  # The prompt's graded essays.
    training: int | None  # The model's. None without a model to ask.
    warnings: tuple[str, ...]  # The same in words. They also lead the evaluation's `notes`.
    caveat: str | None  # Which such essays could not be recognised.


@dataclass(frozen=True, kw_only=True)
class Evaluation(_Part):
    """Agreement with human scores. `to_dict()` is what `aes evaluate --json` prints."""

    system: str
    verdict: Verdict
    overall: OverallFigures
    prompts: Mapping[str, Figures]
    groups: Mapping[str, Mapping[str, GroupFigures]]  # By what they are grouped, then by group.
    left_out: tuple[LeftOut, ...]
    notes: tuple[str, ...]
    seen: Seen
    criteria: Mapping[str, Figures] = field(default_factory=dict)
