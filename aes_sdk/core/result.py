"""What scoring one essay returns."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from typing import Any, NoReturn, TypeVar

from aes_sdk.core.errors import InputError
from aes_sdk.core.flags import Concern, Flag, Passage
from aes_sdk.core.scale import Scale, is_number, points_of
from aes_sdk.version import __version__

# Canvas's extension of an LTI score. Other platforms pass over it.
_CANVAS_SUBMISSION = "https://canvas.instructure.com/lti/submission"

Value = TypeVar("Value")


class FrozenDict(dict[str, Value]):
    """A read-only dict. Unlike a mappingproxy, it can be pickled and dumped as JSON."""

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise TypeError("This cannot be changed. Copy it with dict().")

    __setitem__ = __delitem__ = __ior__ = _refuse
    clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[type, tuple[dict[str, Value]]]:
        return type(self), (dict(self),)


@dataclass(frozen=True, slots=True)
class CriterionResult:
    """One criterion's score, on its own scale. The fields mean what they do in a Result."""

    score: float
    raw: float
    interval: tuple[float, float]
    scale: Scale
    label: str | None
    confidence: float
    graded: bool

    def to_dict(self) -> dict[str, Any]:
        """In plain JSON types."""
        return asdict(self) | {"interval": list(self.interval), "scale": list(self.scale)}


@dataclass(frozen=True, kw_only=True)
class Result:
    """An essay's score and flags. If it has no score, `score`, `raw` and `interval` are None."""

    score: float | None = None
    raw: float | None = None
    interval: tuple[float, float] | None = None
    scale: Scale
    prompt: str | None
    flags: tuple[Flag, ...] = ()
    model: str
    error: str | None = None
    words: int = 0  # How many were scored.
    ignored: tuple[str, ...] = ()  # The kinds of passage that were left out.
    graded: bool = False  # Whether `score` is the teacher's own.
    confidence: float | None = None  # The chance that the teacher would give this score.
    label: str | None = None  # The level's name, on a scale of levels.
    points: float | None = None  # What the level uploads as, if the levels were given points.
    criteria: Mapping[str, CriterionResult] = field(default_factory=FrozenDict, hash=False)
    revision: str | None = None  # The prompt's. It changes whenever the prompt does.
    sdk_version: str = __version__
    concerns: tuple[Concern, ...] = ()  # For the teacher alone, as are `copies`.
    copies: tuple[str, ...] = ()  # The ids of the students who handed in much the same essay.
    # The words behind `concerns`. They are the student's, so no repr or dict holds them.
    passages: tuple[Passage, ...] = field(default=(), repr=False, compare=False)

    @property
    def ready(self) -> bool:
        """Whether the score may become a grade: it is the teacher's own, or has no flag at all."""
        return self.score is not None and (self.graded or not self.flags)

    @property
    def needs_review(self) -> bool:
        """Whether a person should read the essay before its score counts."""
        return any(flag is not Flag.UNCALIBRATED for flag in self.flags)

    @property
    def reasons(self) -> tuple[str, ...]:
        """A sentence for each flag."""
        return tuple(flag.reason for flag in self.flags)

    def to_dict(self) -> dict[str, Any]:
        """The result in plain JSON types, without the passages that raised its concerns."""
        fields = vars(self) | {
            "interval": list(self.interval) if self.interval else None,
            "scale": list(self.scale),
            "flags": list(map(str, self.flags)),
            "ignored": list(self.ignored),
            "criteria": {name: result.to_dict() for name, result in self.criteria.items()},
            "concerns": list(map(str, self.concerns)),
            "copies": list(self.copies),
            "reasons": list(self.reasons),
            "needs_review": self.needs_review,
            "ready": self.ready,
        }
        del fields["passages"]
        return fields

    @property
    def safe_for_moodle(self) -> bool:
        """Whether its LTI score may be posted to Moodle, where an unready one erases the grade."""
        return self.ready

    def to_lti_score(
        self,
        user_id: str,
        platform: str | None = None,
        *,
        submitted_at: datetime | None = None,
        overwrite: bool = False,
        comment: str | None = None,
        maximum: float | None = None,
    ) -> dict[str, Any]:
        """The body to POST to an LTI 1.3 line item's /scores. Build it just before sending.

        Raises InputError unless the result is `ready`, because such a body erases the student's
        grade in Moodle. With `platform="canvas"` it is held for a grader, without its score.

        On Canvas it uses up no attempt, and leaves an existing grade alone unless `overwrite`.
        The student sees `comment`, which may be `Feedback.comment`. A level's points are out of
        `maximum`, and by default out of the highest level's.
        """
        if type(user_id) not in (str, int) or not str(user_id).strip():
            raise InputError(f"user_id={user_id!r} names no user. Give the launch's `sub` claim.")
        if not (platform is None or isinstance(platform, str)):
            raise InputError(f'platform={platform!r} is not a name. Give a str, such as "canvas".')
        if not self.ready and (platform or "").lower() != "canvas":
            raise InputError.coded(
                "not_ready",
                "This result is not ready to be a grade, and posting it would erase the student's "
                "grade and feedback in Moodle.",
                "Check `result.ready` first, and show the teacher `result.reasons`. On Canvas, "
                'platform="canvas" holds it for a grader.',
            )
        payload: dict[str, Any] = {
            "userId": str(user_id),
            "timestamp": _lti_time(datetime.now(UTC)),
            "activityProgress": "Completed" if self.ready else "Submitted",
            "gradingProgress": "Pending",
        }
        if self.score is not None:
            payload["gradingProgress"] = "FullyGraded" if self.ready else "PendingManual"
        if self.score is not None and self.ready:  # Canvas would show the student any other too.
            payload["scoreGiven"], payload["scoreMaximum"] = points_of(self.score, self.scale)
            if maximum is not None and self.points is not None:
                if not (is_number(maximum) and maximum >= self.scale.max):
                    raise InputError(f"maximum={maximum!r} is below the highest level's points.")
                payload["scoreMaximum"] = maximum
        if not (comment is None or isinstance(comment, str)):
            raise InputError("comment= takes a str. From a Feedback, give its `comment`.")
        if comment:
            payload["comment"] = comment
        if submitted_at is not None:
            payload["submission"] = {"submittedAt": _lti_time(submitted_at)}
        payload[_CANVAS_SUBMISSION] = {
            "new_submission": False,
            # With a score, true would stop Canvas from entering it.
            "preserve_score": "scoreGiven" not in payload,
            "prioritize_non_tool_grade": not (self.ready and overwrite),
        }
        return payload


def _lti_time(moment: datetime) -> str:
    if not isinstance(moment, datetime) or moment.utcoffset() is None:
        raise InputError(f"{moment!r} is no time with a zone. Give a datetime with a tzinfo.")
    return moment.isoformat(timespec="milliseconds")
