"""A log of the machine's grades that went into files for an LMS, so that they are known again.

Each upload is one JSON file. It holds a hash of each essay's prose, and no id, name or text.
"""

import hashlib
import json
import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from aes_sdk.core.errors import Problem
from aes_sdk.core.result import Result
from aes_sdk.core.scale import span
from aes_sdk.core.system.files import atomic_path
from aes_sdk.core.text.admission import admit
from aes_sdk.core.text.prepared import Prose
from aes_sdk.formats.output.rows import Outcome
from aes_sdk.formats.records import Warn

_VERSION = 1
_NEAR_ENOUGH = 0.05  # `Result.confidence` is for a score within this share of the scale.


class Sent(NamedTuple):
    """One grade as it was written, and the chance that the teacher would give the same."""

    cell: str
    chance: float


@dataclass(frozen=True)
class UploadLog:
    """Kept apart from the prompts, so that it outlasts one that is replaced or removed."""

    folder: Path

    def add(self, written: Iterable[tuple[Outcome, str]], warn: Warn) -> None:
        """Log one upload's essays and cells. A folder that cannot be written stops no upload."""
        self.record(((o.essay.text, o.result, cell) for o, cell in written), warn)

    def record(self, written: Iterable[tuple[str, Result, str]], warn: Warn) -> None:
        """Log one upload: each essay's text, its result and the grade as it was written."""
        grades = {
            key: Sent(grade, chance_of_same(result))
            for text, result, grade in written
            if not result.graded and (key := essay_key(text))
        }
        self.add_keys(grades, warn)

    def add_keys(self, grades: dict[str, Sent], warn: Warn) -> None:
        """Log grades by `essay_key`. A folder that cannot be written stops no upload."""
        if not grades:
            return
        content = json.dumps({"format_version": _VERSION, "grades": grades}).encode()
        path = self.folder / f"{hashlib.sha256(content).hexdigest()[:16]}.json"
        try:
            for folder in (self.folder.parent, self.folder):
                folder.mkdir(0o700, parents=True, exist_ok=True)
            with atomic_path(path, private=True) as scratch:
                scratch.write_bytes(content)
        except OSError as error:
            cause = f"These grades were not logged as the program's: {error}."
            warn(Problem("upload_not_logged", cause, "Check {prompts_dir}."))

    def uploads(self) -> Iterator[dict[str, Sent]]:
        """Each upload's grades by `essay_key`. A damaged file hides no other."""
        for path in sorted(self.folder.glob("*.json")):
            with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
                grades = json.loads(path.read_bytes())["grades"].items()
                yield {key: Sent(str(cell), float(chance)) for key, (cell, chance) in grades}


def essay_key(text: str) -> str | None:
    """The same however the essay was saved. None if it has no prose."""
    prose = admit(text)
    return prose.fingerprint if isinstance(prose, Prose) else None


def chance_of_same(result: Result) -> float:
    """That the teacher would give exactly this score."""
    scale, confidence = result.scale, result.confidence or 0.5
    if result.label or result.score in (scale.min, scale.max):  # Teachers favour the ends.
        return confidence
    return confidence / (2 * math.floor(_NEAR_ENOUGH * span(scale) / scale.step + 1e-9) + 1)
