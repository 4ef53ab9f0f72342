"""What scoring one essay returns."""

from dataclasses import dataclass
from typing import Any

from aes_sdk.flags import Flag
from aes_sdk.scale import Scale


@dataclass(frozen=True, kw_only=True)
class Result:
    """`score`, `raw` and `interval` are None when there was nothing to score."""

    score: float | None = None
    raw: float | None = None
    interval: tuple[float, float] | None = None
    scale: Scale
    prompt: str | None
    flags: tuple[Flag, ...] = ()
    model: str
    error: str | None = None

    @property
    def needs_review(self) -> bool:
        """Whether a person should read the essay before its score counts."""
        return any(flag is not Flag.UNCALIBRATED for flag in self.flags)

    @property
    def reasons(self) -> tuple[str, ...]:
        """A sentence for each flag."""
        return tuple(flag.reason for flag in self.flags)

    def to_dict(self) -> dict[str, Any]:
        """The result in plain JSON types."""
        return {
            "score": self.score,
            "raw": self.raw,
            "interval": list(self.interval) if self.interval else None,
            "scale": list(self.scale),
            "prompt": self.prompt,
            "flags": [flag.value for flag in self.flags],
            "reasons": list(self.reasons),
            "needs_review": self.needs_review,
            "model": self.model,
            "error": self.error,
        }
