"""Results as they are made, kept beside the output so that a stopped run can go on."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from aes_sdk.core.errors import InputError
from aes_sdk.core.feedback.types import Factors, Feedback, Mistake, Span
from aes_sdk.core.flags import Concern, Flag
from aes_sdk.core.result import CriterionResult, FrozenDict, Result
from aes_sdk.core.scale import Scale
from aes_sdk.core.system.files import create_private
from aes_sdk.formats.essays import Essay
from aes_sdk.formats.output.rows import Outcome, Scored

# What a run's results depend on, each under the words that a refusal names it by.
Conditions = dict[str, str]
VERSION = "aes-sdk's version"
Noted = Result | Feedback  # The feedback lacks its text.


class Journal:
    """A line of conditions, then a line for each chunk of results. It holds no essay.

    With feedback it does hold the comments, and so the words that those quote.
    """

    def __init__(self, output: Path) -> None:
        self.path = output.with_name(f".{output.name[:200]}.resume")
        self.count = 0  # Of the results in it.
        self._kept_bytes = 0

    def start(self, conditions: Conditions) -> None:
        """Begin anew, over any earlier journal."""
        create_private(self.path)
        self.path.write_bytes(json.dumps(conditions).encode() + b"\n")

    def resume(self, conditions: Conditions) -> None:
        """Take up the earlier results, or refuse if the conditions have changed."""
        with self.path.open("rb+") as file:
            try:
                earlier = dict(json.loads(file.readline()))
            except (ValueError, TypeError):  # It was stopped before its first result.
                return self.start(conditions)
            if earlier.get(VERSION) != conditions[VERSION]:  # The others cannot be compared then.
                raise InputError(
                    f"Cannot resume: the run was begun by aes-sdk {earlier.get(VERSION)}, and "
                    f"{conditions[VERSION]} may score differently. Leave out --resume to start "
                    "again."
                )
            if changed := [name for name in conditions if earlier.get(name) != conditions[name]]:
                raise InputError(
                    f"Cannot resume: {' and '.join(changed)} changed since the run that was "
                    "stopped. Undo that, or leave out --resume to start again."
                )
            self._kept_bytes = file.tell()
            for line in file:
                if (results := _results(line)) is None:  # A kill or full disk cut this line off.
                    break
                self.count += len(results)
                self._kept_bytes += len(line)
            file.truncate(self._kept_bytes)
        return None

    def earlier(self) -> Iterator[Noted]:
        """What `resume` found, for `outcome_of`."""
        if self._kept_bytes:
            with self.path.open("rb") as file:
                file.readline()
                while file.tell() < self._kept_bytes:
                    yield from _results(file.readline()) or ()

    def add(self, scored: Scored) -> None:
        """Note the next chunk."""
        with self.path.open("ab") as file:
            file.write(json.dumps(list(map(fields_of, scored))).encode() + b"\n")
        self.count += len(scored)

    def remove(self) -> None:
        """Delete the journal, if it can be."""
        with suppress(OSError):
            self.path.unlink()


def outcome_of(essay: Essay, noted: Noted) -> Outcome:
    """From an essay that was read again, and what the journal has on it."""
    if isinstance(noted, Result):
        return Outcome(essay, noted)
    return Outcome(essay, noted.result, replace(noted, text="" if essay.error else str(essay.text)))


def fields_of(outcome: Outcome) -> dict[str, Any]:
    """Its result and any feedback in JSON types, without the essay."""
    if outcome.feedback is None:
        return outcome.result.to_dict()
    return vars(outcome.feedback) | {"result": outcome.result.to_dict(), "text": ""}


def _results(line: bytes) -> list[Noted] | None:
    try:
        return [noted_from(fields) for fields in json.loads(line)] if line.endswith(b"\n") else None
    except (ValueError, TypeError, KeyError):
        return None


def noted_from(fields: dict[str, Any]) -> Noted:
    """The reverse of `fields_of`."""
    if "result" not in fields:
        return _result(fields)
    typed: dict[str, Any] = {
        "result": _result(fields["result"]),
        "mistakes": tuple(Mistake(*own) for own in fields["mistakes"]),
        "factors": Factors(fields["factors"]),
    }
    for name in ("ignored", "parts", "concerns"):
        typed[name] = tuple(Span(*own) for own in fields.get(name, ()))
    for name in ("strengths", "next_steps", "lacks", "concern_passages"):
        typed[name] = tuple(fields.get(name, ()))
    return Feedback(**fields | typed)


def _result(fields: dict[str, Any]) -> Result:
    typed: dict[str, Any] = {
        "interval": fields["interval"] and tuple(fields["interval"]),
        "scale": Scale(*fields["scale"]),
        "flags": tuple(map(Flag, fields["flags"])),
        "ignored": tuple(fields["ignored"]),
        "concerns": tuple(map(Concern, fields.get("concerns", ()))),
        "copies": tuple(fields.get("copies", ())),
        "criteria": FrozenDict({name: _criterion(own) for name, own in fields["criteria"].items()}),
    }
    derived = ("reasons", "needs_review", "ready")
    stored = {name: own for name, own in fields.items() if name not in derived}
    return Result(**stored | typed)


def _criterion(fields: dict[str, Any]) -> CriterionResult:
    typed: dict[str, Any] = {
        "interval": tuple(fields["interval"]),
        "scale": Scale(*fields["scale"]),
    }
    return CriterionResult(**fields | typed)
