"""One row for each essay: as CSV, JSON Lines or a table for the terminal."""

import csv
from collections.abc import Callable, Iterable, Sequence
from typing import IO, NamedTuple, TextIO

from aes_sdk.core.feedback.types import Feedback
from aes_sdk.core.result import CriterionResult, Result
from aes_sdk.core.scale import format_number
from aes_sdk.formats.essays import Essay


class Outcome(NamedTuple):
    """An essay, its result and, if that was asked for, its feedback."""

    essay: Essay
    result: Result
    feedback: Feedback | None = None

    def changed(self, result: Result) -> "Outcome":
        """With another result, and feedback that suits it."""
        if self.feedback is None:
            return self._replace(result=result)
        from aes_sdk.core.feedback.advice import with_result  # Scoring must not wait for it.

        return Outcome(self.essay, result, with_result(self.feedback, result))


Scored = list[Outcome]
WriteText = Callable[[TextIO, Iterable[Scored]], None]
WriteBytes = Callable[[IO[bytes], Iterable[Scored]], None]
Cell = str | float | bool | None

AUDIT = ("model", "revision", "sdk_version")
_FORMULA_STARTS = ("=", "+", "-", "@")


class Kept(str):
    """A cell of the input that goes into the output as it was."""


def is_formula(text: str) -> bool:
    """Whether a spreadsheet would run the text."""
    return text.lstrip().startswith(_FORMULA_STARTS)


def as_text_cell(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula."""
    return f"'{text}" if is_formula(text) else text


def csv_rows(file: TextIO, delimiter: str = ",") -> Callable[[Sequence[str]], None]:
    """A function that writes one row."""
    plain = csv.writer(file, delimiter=delimiter, lineterminator="\n")
    # With this line end, the csv module would leave a carriage return unquoted.
    quoted = csv.writer(file, delimiter=delimiter, lineterminator="\n", quoting=csv.QUOTE_ALL)

    def write(row: Sequence[str]) -> None:
        (quoted if any("\r" in cell for cell in row) else plain).writerow(row)

    return write


def cells_of(outcome: Outcome) -> dict[str, Cell]:
    """By column. A newer one comes after all older ones, so that those keep their places."""
    essay, result, feedback = outcome
    low, high = result.interval or (None, None)
    return {
        "id": essay.id,
        "prompt": result.prompt,
        "score": result.score,
        "raw": result.raw,
        "low": low,
        "high": high,
        "flags": ";".join(result.flags),
        "needs_review": result.needs_review,
        "error": result.error,
        **from_lms(essay),
        "words": result.words,
        "ignored": ";".join(result.ignored),
        "graded": result.graded,
        **(_from_feedback(feedback) if feedback else {}),
        "confidence": result.confidence,
        "label": result.label,
    }


def audit_of(result: Result) -> dict[str, Cell]:
    """All that decided a score beside the essay."""
    return {name: getattr(result, name) for name in AUDIT}


def _from_feedback(feedback: Feedback) -> dict[str, Cell]:
    factors = sorted(feedback.factors.items(), key=lambda factor: -abs(factor[1]))
    return {
        "comment": feedback.comment,
        "factors": "; ".join(f"{name} {points:+z.2f}" for name, points in factors),
        "mistakes": len(feedback.mistakes) if feedback.result.words else None,
    }


def from_lms(essay: Essay) -> dict[str, Cell]:
    """The student and the file, where an LMS tells them."""
    handed_in = essay.record.submission
    return {"student": handed_in.student, "file": handed_in.file} if handed_in else {}


def shown_score(result: Result | CriterionResult | None) -> str:
    """As the teacher would write it: the level's name, or else the number."""
    if result is None or result.score is None:
        return "-"
    return result.label or format_number(result.score)


def terminal_cells(outcome: Outcome, criteria: Iterable[str]) -> dict[str, str]:
    """By column, as a person reads them."""
    essay, result, _ = outcome
    numbers = ["-"] * 3
    if result.score is not None and result.interval:
        low, high = result.interval
        interval = "graded by you" if result.graded else f"{low:.1f} to {high:.1f}"
        numbers = [shown_score(result), f"{result.raw:.2f}", interval]
    handed_in = essay.record.submission
    return {
        "id": essay.id,
        **({"student": handed_in.student or "-"} if handed_in else {}),
        "prompt": result.prompt or "-",
        **dict(zip(("score", "raw", "80% interval"), numbers, strict=True)),
        **{f"{name} ": shown_score(result.criteria.get(name)) for name in criteria},
        "review": "yes" if result.needs_review else "no",
        "flags": ", ".join(result.flags) + (f": {result.error}" if result.error else ""),
    }
