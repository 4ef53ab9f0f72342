"""What a teacher is told of concerns and copies, in the same words in every output."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from aes_sdk.core.flags import Concern
from aes_sdk.core.model.concerns import Passage, find_concerns
from aes_sdk.formats.essays import Essay
from aes_sdk.formats.output.rows import Cell, Outcome, Scored

ADVICE = (
    "The program can be wrong, and it misses some. If this may be real, follow your school's "
    "safeguarding procedure today. The student is told nothing of this."
)
HIDDEN = "It is hidden, struck out or in a note of the file:"


class Notice(NamedTuple):
    """An essay with a concern."""

    student: str
    file: str
    passages: list[Passage]


def passages_of(outcome: Outcome) -> list[Passage]:
    """Those that its result was flagged for."""
    essay, result, feedback = outcome
    if feedback and feedback.concerns:
        pairs = zip(feedback.concerns, feedback.concern_passages, strict=True)
        return [Passage(Concern(span.kind), span.start, span.end, text) for span, text in pairs]
    return find_concerns(essay.text) if result.concerns else []


def is_hidden(passage: Passage) -> bool:
    """Whether it is in the file, and not in the essay's text."""
    return passage.start == passage.end


def in_words(passage: Passage) -> str:
    """Its kind, what that means, and its text, on one line."""
    hidden = f" {HIDDEN}" if is_hidden(passage) else ""
    return f"{passage.kind}: {passage.kind.reason}{hidden} “{' '.join(passage.text.split())}”"


def review_cells(outcome: Outcome) -> dict[str, Cell]:
    """The last columns of a table."""
    result = outcome.result
    return {
        "ready": result.ready,
        "concerns": ";".join(result.concerns),
        "concern_passages": " | ".join(" ".join(own.text.split()) for own in passages_of(outcome)),
        "copies": ";".join(result.copies),
    }


def name_of(essay: Essay) -> str:
    """The student's, or "" if the input has none."""
    handed_in = essay.record.submission
    return handed_in.student if handed_in else essay.name


@dataclass
class Findings:
    """Gathered while the results pass, as a copy may name a student who comes later."""

    concerns: list[Notice] = field(default_factory=list)
    copies: dict[str, tuple[str, ...]] = field(default_factory=dict)  # By id.
    _names: dict[str, str] = field(default_factory=dict)

    def gather(self, chunks: Iterable[Scored]) -> Iterator[Scored]:
        """The same chunks."""
        for scored in chunks:
            for outcome in scored:
                self._add(outcome)
            yield scored

    def screen(self, essays: Iterable[Essay]) -> None:
        """For essays that are not scored."""
        for essay in essays:
            self._note(essay, find_concerns(essay.text) or None)

    def student(self, key: str) -> str:
        """By name and id, or by id alone."""
        name = self._names.get(key.strip())
        return f"{name} ({key})" if name else key

    def students(self, keys: Iterable[str]) -> str:
        """As a list in a sentence or a cell."""
        return "; ".join(map(self.student, keys))

    def _add(self, outcome: Outcome) -> None:
        essay, result, _ = outcome
        if result.copies:
            self.copies[essay.id] = result.copies
        self._note(essay, passages_of(outcome) if result.concerns else None)

    def _note(self, essay: Essay, passages: list[Passage] | None) -> None:
        if (name := name_of(essay)) and name != essay.id:
            self._names[essay.id.strip()] = name
        if passages is not None:
            handed_in = essay.record.submission
            file = handed_in.file.rpartition("/")[2] if handed_in else ""
            self.concerns.append(Notice(self.student(essay.id), file, passages))
