"""Results as they are made, kept beside the output so that a stopped run can go on."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from aes_sdk.core.errors import InputError
from aes_sdk.core.feedback.types import Feedback
from aes_sdk.core.flags import Concern, Flag, Passage
from aes_sdk.core.result import CriterionResult, FrozenDict, Result
from aes_sdk.core.scale import Scale
from aes_sdk.core.system.files import create_private
from aes_sdk.formats.essays import Essay
from aes_sdk.formats.output.rows import Outcome, Scored
from aes_sdk.version import __version__

_VERSION = "aes-sdk's version"


class Journal:
    """A line of conditions, then a line of JSON for each chunk of results.

    It holds no essay, but it does hold what comments and concerns quote. `conditions` are all that
    the results depend on. Their keys name them in the error if they have changed.
    """

    def __init__(self, output: Path, conditions: dict[str, str]) -> None:
        self.path = output.with_name(f".{output.name[:200]}.resume")
        self.count = 0  # Of the results in it.
        self._conditions = conditions | {_VERSION: __version__}

    def start(self) -> None:
        """Start a new journal, replacing any earlier one."""
        create_private(self.path)
        self.path.write_bytes(json.dumps(self._conditions).encode() + b"\n")

    def resume(self) -> None:
        """Continue the earlier journal, or refuse if the conditions have changed."""
        with self.path.open("rb+") as file:
            try:
                earlier = dict(json.loads(file.readline()))
            except (ValueError, TypeError):  # It was stopped before its first result.
                self.start()
                return
            self._check(earlier)
            end = file.tell()
            while results := _parse_line(file.readline()):
                self.count, end = self.count + len(results), file.tell()
            file.truncate(end)

    def _check(self, earlier: dict[str, str]) -> None:
        if earlier.get(_VERSION) != __version__:  # The others cannot be compared then.
            raise InputError.coded(
                "cannot_resume",
                f"Cannot resume: the run was begun by aes-sdk {earlier.get(_VERSION)}, and "
                f"{__version__} may score differently.",
                "Leave out {resume} to start again.",
            )
        if changed := [name for name, now in self._conditions.items() if earlier.get(name) != now]:
            raise InputError.coded(
                "cannot_resume",
                f"Cannot resume: {' and '.join(changed)} changed since the run that was stopped.",
                "Undo that, or leave out {resume} to start again.",
            )

    def replay(self, essays: Iterator[Essay]) -> Iterator[Scored]:
        """Yield the earlier results, taking one essay from `essays` for each."""
        with self.path.open("rb") as file:
            for line in islice(file, 1, None):
                yield list(map(_outcome, _parse_line(line), essays))

    def add(self, scored: Scored) -> None:
        """Append a chunk of results."""
        with self.path.open("ab") as file:
            file.write(json.dumps(list(map(to_stored, scored))).encode() + b"\n")
        self.count += len(scored)

    def remove(self) -> None:
        """Delete the journal, if it can be."""
        with suppress(OSError):
            self.path.unlink()


def _parse_line(line: bytes) -> list[Result | Feedback]:
    """One line's results, or none if a kill or a full disk cut the line off."""
    try:
        return list(map(from_stored, json.loads(line))) if line.endswith(b"\n") else []
    except (ValueError, TypeError, KeyError):
        return []


def _outcome(stored: Result | Feedback, essay: Essay) -> Outcome:
    if isinstance(stored, Result):
        return Outcome(essay, stored)
    text = "" if essay.error else str(essay.text)
    return Outcome(essay, stored.result, replace(stored, text=text))


def to_stored(outcome: Outcome) -> dict[str, Any]:
    """The outcome's feedback, or else its result, in JSON types and without the essay's text."""
    result = outcome.result.to_dict() | {"passages": outcome.result.passages}
    if not outcome.feedback:
        return result
    mistakes = [[*m, m.rule, m.explanation, m.sure] for m in outcome.feedback.mistakes]
    changed = {"result": result, "text": "", "mistakes": mistakes, "earlier": None}
    return vars(outcome.feedback) | changed


def from_stored(fields: dict[str, Any]) -> Result | Feedback:
    """The reverse of `to_stored`. The desk's databases hold this form, without the newer fields."""
    if "result" not in fields:
        return _result(fields)
    return Feedback.from_stored(fields, _result(fields["result"]))


def _result(fields: dict[str, Any]) -> Result:
    criteria = {name: CriterionResult(**_typed(part)) for name, part in fields["criteria"].items()}
    passages = fields.get("passages", ())
    typed: dict[str, Any] = {
        "flags": tuple(map(Flag, fields["flags"])),
        "ignored": tuple(fields["ignored"]),
        "concerns": tuple(map(Concern, fields.get("concerns", ()))),
        "passages": tuple(Passage(Concern(kind), *rest) for kind, *rest in passages),
        "copies": tuple(fields.get("copies", ())),
        "criteria": FrozenDict(criteria),
    }
    derived = ("reasons", "needs_review", "ready")
    stored = {name: value for name, value in _typed(fields).items() if name not in derived}
    return Result(**stored | typed)


def _typed(fields: dict[str, Any]) -> dict[str, Any]:
    interval = fields["interval"] and tuple(fields["interval"])
    return fields | {"interval": interval, "scale": Scale(*fields["scale"])}
