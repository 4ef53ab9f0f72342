"""What is kept of a class. formats.md describes the JSON that these are stored as."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import Any

from aes_sdk.classes.concerns import concerns_in, teachers_part, with_concerns
from aes_sdk.core.feedback.types import Feedback
from aes_sdk.core.model.concerns import Passage
from aes_sdk.core.prompts.definition import WordLimits
from aes_sdk.core.rubric import Rubric
from aes_sdk.core.text.document import Document, Ignored, Span
from aes_sdk.formats.essays import Essay
from aes_sdk.formats.output.journal import noted_from
from aes_sdk.formats.records import Record, Submission

Mark = float | str | None  # A number, a level's name, or not yet given.
Draft = dict[str, Any]  # A Feedback in JSON types, without its text.


@dataclass(frozen=True)
class Settings:
    """The task and its rubric. `learns_from` names earlier classes that had the same."""

    title: str
    rubric: Rubric | None = None
    assignment: str | None = None
    template: str | None = None
    words: WordLimits | None = None
    learns_from: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        """In JSON types."""
        return vars(self) | {"rubric": self.rubric and self.rubric.to_json()}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Settings":
        """The reverse of `to_json`."""
        typed: dict[str, Any] = {
            "rubric": stored["rubric"] and Rubric.from_json(stored["rubric"]),
            "words": stored["words"] and tuple(stored["words"]),
            "learns_from": tuple(stored["learns_from"]),
        }
        return cls(**stored | typed)


@dataclass(frozen=True)
class Author:
    """Who handed an essay in, and how."""

    id: str
    name: str = ""
    file: str = ""
    group: str = ""
    platform: str = ""  # The LMS whose id that is.
    error: str | None = None  # Why it could not be read.
    digest: str = ""  # Of its letters and digits, however it was saved. Empty if it has none.


class How(StrEnum):
    """How a teacher came to the marks."""

    GRADED = "graded"  # Without seeing a draft, so that they are a fair sample.
    CHANGED = "changed"
    ACCEPTED = "accepted"


@dataclass(frozen=True)
class Decision:
    """What the teacher has settled of one essay. No later draft moves it."""

    marks: Sequence[Mark] = ()  # One for each criterion.
    how: str | None = None
    teaches: bool = False  # A draft that is merely accepted would teach the model its own opinion.
    kept: Draft | None = None  # The draft as the teacher saw it.
    comment: str | None = None  # In place of the draft's.
    dismissed: Sequence[int] = ()  # Where the mistakes begin that are none.

    @property
    def is_marked(self) -> bool:
        """Whether every criterion has its mark."""
        return bool(self.marks) and None not in self.marks


@dataclass(frozen=True)
class Paper:
    """One essay of a class. `text`, and so `concerns`, is empty unless it was asked for."""

    number: int
    author: Author
    text: Document = field(default_factory=Document)
    decision: Decision = field(default_factory=Decision)
    draft: Draft | None = None
    version: int = 0  # How often its decision has changed.

    @cached_property
    def concerns(self) -> list[Passage]:
        """The passages that a person must read."""
        return concerns_in(self.text)

    @property
    def copies(self) -> tuple[str, ...]:
        """The ids of the students with much the same essay, by the newest draft."""
        return tuple(self.draft["result"].get("copies", ())) if self.draft else ()

    @property
    def is_decided(self) -> bool:
        """Whether its marks count. A concern or a copy may turn up after a draft was accepted.

        Marks that teach nothing may be from accepting all drafts, so nobody need have looked.
        """
        decision = self.decision
        return decision.is_marked and (decision.teaches or not (self.concerns or self.copies))

    def comment(self) -> str | None:
        """The teacher's, in place of the draft's."""
        comment = self.decision.comment
        if not (comment and self.concerns):
            return comment
        drafts = filter(None, (self.decision.kept, self.draft))
        remarks = (r for d in drafts for r in (d["comment"], *d["strengths"], *d["next_steps"]))
        return teachers_part(comment, remarks, self.concerns)

    def as_essay(self, several: bool = False) -> Essay:
        """As the SDK's readers would have given it."""
        author = self.author
        handed_in = Submission(author.name, author.file, several, author.group)
        return Essay(author.id, None, self.text, Record("", submission=handed_in), author.error)

    def feedback(self) -> Feedback | None:
        """The draft that the teacher has settled on. Until it has marks, its score still moves."""
        if (draft := self.decision.kept or self.draft) is None:
            return None
        if self.draft and not self.is_decided:
            draft = draft | {name: self.draft[name] for name in ("result", "factors", "mean")}
        feedback = noted_from(draft)
        assert isinstance(feedback, Feedback)
        feedback = replace(feedback, text=str(self.text))
        return with_concerns(feedback, self.concerns) if self.concerns else feedback


def document_to_json(text: Document) -> list[Any]:
    """With all that its file told beside the words."""
    return [str(text), text.spans, text.has_picture, text.has_link, *text.hidden]


def document_from_json(stored: list[Any]) -> Document:
    """The reverse of `document_to_json`."""
    text, spans, has_picture, has_link, *hidden = stored
    marked = (Span(Ignored(kind), start, end) for kind, start, end in spans)
    words = ((place, own) for place, own in hidden)
    return Document(text, marked, has_picture=has_picture, has_link=has_link, hidden=words)
