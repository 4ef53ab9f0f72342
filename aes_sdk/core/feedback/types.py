"""What explaining one essay, or comparing two drafts, returns."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from aes_sdk.core.feedback.mistake_types import Mistake as Mistake
from aes_sdk.core.result import FrozenDict, Result

OVERALL = "overall"  # The name of a single scale, where criteria are listed by name.
START = "start"  # The topic of praise that is given only where there is no other.
LOW, HIGH = 0.35, 0.75  # A mark's share of its scale.


class Span(NamedTuple):
    """The passage `feedback.text[start:end]`."""

    kind: str
    start: int
    end: int


class KeyPoint(NamedTuple):
    """One of the teacher's key points, and where the answer makes it."""

    text: str
    made: bool
    span: Span | None = None

    def to_dict(self) -> dict[str, Any]:
        """In plain JSON types."""
        return self._asdict() | {"span": self.span and self.span._asdict()}


class Level(NamedTuple):
    """A level that the teacher has described."""

    score: float
    name: str  # As the teacher writes it: "3", or "Proficient".
    description: str


class CriterionFeedback(NamedTuple):
    """Where an essay stands on one criterion, in the teacher's words."""

    description: str | None = None  # Of the highest described level that the score reaches.
    next_level: str | None = None  # The description of the level above that.
    spans: tuple[Span, ...] = ()  # The passages that bear on the criterion.
    levels: tuple[Level, ...] = ()  # The lowest first.
    distinct: bool = False  # Whether its score is the teacher's, or can differ from the others'.

    def to_dict(self) -> dict[str, Any]:
        """In plain JSON types."""
        return self._asdict() | {"spans": _dicts(self.spans), "levels": _dicts(self.levels)}


class Remark(NamedTuple):
    """Something that could be said to the student. The marks decide whether it is."""

    topic: str  # What a criterion would have to be about to judge it, such as "evidence".
    text: str
    is_praise: bool = False
    lowest: float = 0.0  # It suits marks from this share of the scale,
    highest: float = 2.0  # and below this one.


class Note(NamedTuple):
    """A teacher's note on the passage `feedback.text[start:end]`."""

    start: int
    end: int
    text: str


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
    points: tuple[KeyPoint, ...] = ()  # In the teacher's order.
    criteria: Mapping[str, CriterionFeedback] = field(default_factory=FrozenDict, hash=False)
    # The rest is in no dict. `remarks` are kept so that the comment can follow a teacher's marks.
    remarks: tuple[Remark, ...] = field(default=(), repr=False, compare=False)
    empty: tuple[Span, ...] = field(default=(), repr=False, compare=False)  # May say nothing.
    # For the student's page: the teacher's notes, and the draft to say what has changed since.
    notes: tuple[Note, ...] = field(default=(), repr=False, compare=False)
    earlier: "Feedback | None" = field(default=None, repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        """The feedback in plain JSON types."""
        return {
            "result": self.result.to_dict(),
            "text": self.text,
            "ignored": _dicts(self.ignored),
            "parts": _dicts(self.parts),
            "mistakes": _dicts(self.mistakes),
            "factors": dict(self.factors),
            "mean": self.mean,
            "strengths": list(self.strengths),
            "next_steps": list(self.next_steps),
            "comment": self.comment,
            "lacks": list(self.lacks),
            "weaker_criterion": self.weaker_criterion,
            "concerns": _dicts(self.concerns),
            "concern_passages": list(self.concern_passages),
            "points": [point.to_dict() for point in self.points],
            "criteria": {name: each.to_dict() for name, each in self.criteria.items()},
        }

    @classmethod
    def from_stored(cls, fields: Mapping[str, Any], result: Result) -> "Feedback":
        """From its `vars` after a trip through JSON. Older releases stored fewer fields."""

        def each(kind: Callable[..., Any], rows: Iterable[Any]) -> tuple[Any, ...]:
            return tuple(kind(*row) for row in rows)

        typed: dict[str, Any] = {"result": result, "factors": Factors(fields["factors"])}
        kinds = {"ignored": Span, "parts": Span, "concerns": Span, "mistakes": Mistake}
        for name, kind in (kinds | {"empty": Span, "remarks": Remark, "notes": Note}).items():
            typed[name] = each(kind, fields.get(name, ()))
        for name in ("strengths", "next_steps", "lacks", "concern_passages"):
            typed[name] = tuple(fields.get(name, ()))
        typed["points"] = tuple(
            KeyPoint(text, made, span and Span(*span))
            for text, made, span in fields.get("points", ())
        )
        typed["criteria"] = FrozenDict(
            (name, CriterionFeedback(now, above, each(Span, spans), each(Level, levels), own))
            for name, (now, above, spans, levels, own) in fields.get("criteria", {}).items()
        )
        return cls(**{**fields, **typed})


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """What changed between two drafts of an essay."""

    before: Feedback
    after: Feedback  # If the student only mended mistakes, no score is lower than before.
    mended: tuple[Mistake, ...] = ()  # In `before.text`.
    new_mistakes: tuple[Mistake, ...] = ()  # In `after.text`.
    added: tuple[Span, ...] = ()  # In `after.text`: parts, and key points, whose kind is "point".
    # By criterion, or as "overall": the change in the score, where it is beyond noise.
    moved: Mapping[str, float] = field(default_factory=FrozenDict, hash=False)
    comment: str = ""

    def to_dict(self) -> dict[str, Any]:
        """The comparison in plain JSON types."""
        return {
            "before": self.before.to_dict(),
            "after": self.after.to_dict(),
            "mended": _dicts(self.mended),
            "new_mistakes": _dicts(self.new_mistakes),
            "added": _dicts(self.added),
            "moved": dict(self.moved),
            "comment": self.comment,
        }


def _dicts(records: Iterable[Span | Mistake | Level]) -> list[dict[str, Any]]:
    return [record._asdict() for record in records]
