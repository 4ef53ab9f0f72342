"""What a teacher is told of concerns and copies, in the same words in every output."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from aes_sdk.core.flags import Flag, Passage
from aes_sdk.formats.essays import Essay
from aes_sdk.formats.output.rows import Scored

ADVICE = (
    "The program can be wrong, and it misses some. If this may be real, follow your school's "
    "safeguarding procedure today. The student is told nothing of this."
)
HIDDEN = "It is hidden, struck out or in a note of the file:"


class Notice(NamedTuple):
    """An essay with a concern."""

    student: str
    file: str
    passages: Sequence[Passage]


def is_hidden(passage: Passage) -> bool:
    """Whether the passage is in the file's hidden text or notes, and not in the essay."""
    return passage.start == passage.end


def in_words(passage: Passage) -> str:
    """The passage's kind, the meaning of that kind, and its text, on one line."""
    return f"{passage.kind}: {in_plain_words(passage)}"


def in_plain_words(passage: Passage) -> str:
    """The same without the kind's code."""
    hidden = f" {HIDDEN}" if is_hidden(passage) else ""
    return f"{passage.kind.reason}{hidden} “{' '.join(passage.text.split())}”"


def name_of(essay: Essay) -> str:
    """The student's name, or "" if the input has none."""
    return essay.handed_in.student


def file_of(essay: Essay) -> str:
    """The name of the file that was handed in through an LMS, or ""."""
    return essay.handed_in.file.rpartition("/")[2]


class Findings:
    """Collects a run's summary. It is shown at the end, as a copy may name a later student."""

    def __init__(self) -> None:
        self.concerns: list[Notice] = []
        self.copies: dict[str, tuple[str, ...]] = {}  # By id.
        self.counts = Counter[str]()  # Of essays, and of those in review, graded or with errors.
        self.flags, self.ignored = Counter[Flag](), Counter[str]()
        self.first_error: str | None = None
        self._names: dict[str, str] = {}

    def add(self, scored: Scored) -> Scored:
        """Count a chunk of results, and return it unchanged."""
        for essay, result, _ in scored:
            self.counts.update(essays=1, review=result.needs_review, graded=result.graded)
            self.counts.update(errors=bool(result.error))
            self.flags.update(result.flags)
            self.ignored.update(result.ignored)
            self.first_error = self.first_error or result.error
            if (name := name_of(essay)) and name != essay.id:
                self._names[essay.id.strip()] = name
            if result.copies:
                self.copies[essay.id] = result.copies
            if result.concerns:
                student = self.students([essay.id])
                self.concerns.append(Notice(student, file_of(essay), result.passages))
        return scored

    def students(self, ids: Iterable[str]) -> str:
        """The students with these ids, as "name (id)" or the id alone, joined by semicolons."""
        named = ((self._names.get(key.strip()), key) for key in ids)
        return "; ".join(f"{name} ({key})" if name else key for name, key in named)
