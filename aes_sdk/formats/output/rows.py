"""One row for each essay: its columns, and their CSV and JSON Lines forms."""

import csv
import json
import pickle
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from tempfile import SpooledTemporaryFile
from typing import NamedTuple, TextIO, TypeVar

from aes_sdk.core.feedback.types import Feedback
from aes_sdk.core.result import CriterionResult, Result
from aes_sdk.core.rubric import Rubric
from aes_sdk.core.scale import format_number
from aes_sdk.formats import limits
from aes_sdk.formats.essays import Essay

_FORMULA_STARTS = ("=", "+", "-", "@")
_SIGNED_NUMBER = re.compile(r"[+-]\d+([.,]\d+)?%?|-")
_HELD_IN_MEMORY = 16 * limits.MB


class Outcome(NamedTuple):
    """An essay, its result and, if that was asked for, its feedback."""

    essay: Essay
    result: Result
    feedback: Feedback | None = None

    def changed(self, result: Result) -> "Outcome":
        """The outcome with another result, and its feedback adjusted to that result."""
        if self.feedback is None:
            return self._replace(result=result)
        from aes_sdk.core.feedback.amend import with_result  # Scoring must not wait for it.

        return Outcome(self.essay, result, with_result(self.feedback, result))


class InputCell(str):
    """A cell of the input that is copied to the output, where a number stays a number."""


Scored = list[Outcome]
Cell = str | float | bool | None
Criteria = dict[str, bool]  # Each one's name, and whether it has levels.
Item = TypeVar("Item")


def held_back(items: Iterable[Item]) -> Iterator[Item]:
    """Yield the items only after all have been produced. They wait in a temporary file."""
    with SpooledTemporaryFile(_HELD_IN_MEMORY) as file:
        for item in items:
            pickle.dump(item, file)
        end = file.tell()
        file.seek(0)
        while file.tell() < end:
            yield pickle.load(file)


def criteria_of(rubric: Rubric) -> Criteria:
    """The rubric's criteria. Empty for a plain scale."""
    pairs = zip(rubric.names, rubric.gradings, strict=False)
    return {name: bool(grading.levels) for name, grading in pairs}


@dataclass(frozen=True)
class ExtraColumns:
    """The columns beyond the usual ones: the criteria's, and those kept from the input."""

    criteria: Criteria | None  # None if the rows' prompts differ: the results then tell them.
    kept: Sequence[str] = ()

    def with_criteria(self, chunks: Iterable[Scored]) -> Iterator[tuple[Outcome, Criteria]]:
        """Yield each outcome, together with the criteria that occur in any of the outcomes."""
        criteria = dict(self.criteria or {})

        def note_criteria(scored: Scored) -> Scored:
            for outcome in scored:
                for name, criterion in outcome.result.criteria.items():
                    criteria[name] = criteria.get(name) or criterion.label is not None
            return scored

        if self.criteria is None:
            chunks = held_back(map(note_criteria, chunks))
        return ((outcome, criteria) for outcome in chain.from_iterable(chunks))

    def row(self, outcome: Outcome, criteria: Criteria) -> dict[str, Cell]:
        """An outcome's cells by column: the student, the grade, its flags, and then the details."""
        essay, result, feedback = outcome
        low, high = result.interval or (None, None)
        handed_in = essay.record.submission
        passages = (" ".join(passage.text.split()) for passage in result.passages)
        scores, raw_scores = _criteria_cells(result, criteria)
        cells: dict[str, Cell] = {
            "id": essay.id,
            **({"student": handed_in.student} if handed_in else {}),
            "prompt": result.prompt,
            "score": result.score,
            "label": result.label,
            **scores,
            "ready": result.ready,
            "needs_review": result.needs_review,
            "flags": ";".join(result.flags),
            "concerns": ";".join(result.concerns),
            "concern_passages": " | ".join(passages),
            "copies": ";".join(result.copies),
            "error": result.error,
            **(_feedback_cells(feedback) if feedback else {}),
            "graded": result.graded,
            "confidence": result.confidence,
            "raw": result.raw,
            "low": low,
            "high": high,
            **raw_scores,
            "words": result.words,
            "ignored": ";".join(result.ignored),
            **({"file": handed_in.file} if handed_in else {}),
            "model": result.model,
            "revision": result.revision,
            "sdk_version": result.sdk_version,
        }
        return cells | self.kept_cells(essay, cells)

    def kept_cells(self, essay: Essay, taken: Iterable[str]) -> dict[str, InputCell]:
        """The cells that are copied from the input. A name that is `taken` gets `input_`."""
        cells, used = {}, {name.casefold() for name in taken}
        for column in self.kept:
            name = column
            while name.casefold() in used or (name != column and name in self.kept):
                name = f"input_{name}"
            cells[name] = InputCell(essay.record.cells.get(column, ""))
        return cells


def _criteria_cells(result: Result, criteria: Criteria) -> tuple[dict[str, Cell], dict[str, Cell]]:
    scores: dict[str, Cell] = {}
    raw_scores: dict[str, Cell] = {}
    for name, has_levels in criteria.items():
        criterion = result.criteria.get(name)
        scores[f"{name}_score"] = criterion.score if criterion else None
        raw_scores[f"{name}_raw"] = criterion.raw if criterion else None
        if has_levels:
            scores[f"{name}_label"] = criterion.label if criterion else None
    return scores, raw_scores


def _feedback_cells(feedback: Feedback) -> dict[str, Cell]:
    factors = sorted(feedback.factors.items(), key=lambda factor: -abs(factor[1]))
    rules = Counter(mistake.rule for mistake in feedback.mistakes).most_common()
    reached = ((name, each.description) for name, each in feedback.criteria.items())
    return {
        "comment": feedback.comment,
        "factors": "; ".join(f"{name} {points:+z.2f}" for name, points in factors),
        "mistakes": len(feedback.mistakes) if feedback.result.words else None,
        "mistake_rules": "; ".join(f"{rule} {count}" for rule, count in rules),
        "missing_points": " | ".join(point.text for point in feedback.points if not point.made),
        "descriptions": " | ".join(f"{name}: {text}" for name, text in reached if text),
    }


def shown_score(result: Result | CriterionResult | None) -> str:
    """The score as the teacher would write it: the level's name, or else the number."""
    if result is None or result.score is None:
        return "-"
    return result.label or format_number(result.score)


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


def write_csv(file: TextIO, chunks: Iterable[Scored], layout: ExtraColumns) -> None:
    """Write a header, and a row for each essay."""
    write = csv_rows(file)
    for index, (outcome, criteria) in enumerate(layout.with_criteria(chunks)):
        row = layout.row(outcome, criteria)
        if index == 0:
            write(list(map(as_text_cell, row)))
        write(list(map(_csv_cell, row.values())))


def _csv_cell(cell: Cell) -> str:
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, InputCell) and _SIGNED_NUMBER.fullmatch(cell):
        return cell
    return format_number(cell) if isinstance(cell, int | float) else as_text_cell(cell or "")


def write_json_lines(file: TextIO, chunks: Iterable[Scored], layout: ExtraColumns) -> None:
    """Write an object for each essay, with every field of its result."""
    for outcome in chain.from_iterable(chunks):
        essay, result, feedback = outcome
        low, high = result.interval or (None, None)
        row: dict[str, object] = {"id": essay.id}
        if handed_in := essay.record.submission:
            row |= {"student": handed_in.student, "file": handed_in.file}
        row |= result.to_dict() | {"low": low, "high": high}
        row["concern_passages"] = [passage.text for passage in result.passages]
        if feedback:
            explained = feedback.to_dict()
            del explained["result"]
            row |= {"comment": feedback.comment, "feedback": explained}
        file.write(json.dumps(row | layout.kept_cells(essay, row), ensure_ascii=False) + "\n")
