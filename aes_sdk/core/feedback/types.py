"""What explaining one essay returns."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from aes_sdk.core.feedback.mistake_types import Mistake as Mistake
from aes_sdk.core.result import FrozenDict, Result


class Span(NamedTuple):
    """The passage `feedback.text[start:end]`."""

    kind: str
    start: int
    end: int


class Factors(FrozenDict[float]):
    """Points by name."""


@dataclass(frozen=True, kw_only=True)
class Feedback:
    """A result, why it is what it is, and what to tell the student.

    Spans count code points in `text`, and each kind of list is in the order of the text.
    `factors` add up to `result.raw - mean`, and are empty where there is no score.
    """

    result: Result
    text: str  # A plain essay exactly as given, and any other as a reader sees it.
    ignored: tuple[Span, ...] = ()
    parts: tuple[Span, ...] = ()
    mistakes: tuple[Mistake, ...] = ()
    factors: dict[str, float] = field(default_factory=Factors, hash=False)
    mean: float | None = None  # Of the graded essays' scores, on the result's scale.
    strengths: tuple[str, ...] = ()
    next_steps: tuple[str, ...] = ()
    comment: str = ""
    lacks: tuple[str, ...] = ()  # What this model cannot give.
    weaker_criterion: str | None = None  # Only where the prompt can tell it from the others.
    concerns: tuple[Span, ...] = ()  # For the teacher alone. In hidden text, the span is empty.
    concern_passages: tuple[str, ...] = ()  # The words of each, hidden or not.

    def to_dict(self) -> dict[str, Any]:
        """The feedback in plain JSON types."""
        return {
            "result": self.result.to_dict(),
            "text": self.text,
            "ignored": [span._asdict() for span in self.ignored],
            "parts": [span._asdict() for span in self.parts],
            "mistakes": [mistake._asdict() for mistake in self.mistakes],
            "factors": dict(self.factors),
            "mean": self.mean,
            "strengths": list(self.strengths),
            "next_steps": list(self.next_steps),
            "comment": self.comment,
            "lacks": list(self.lacks),
            "weaker_criterion": self.weaker_criterion,
            "concerns": [span._asdict() for span in self.concerns],
            "concern_passages": list(self.concern_passages),
        }
