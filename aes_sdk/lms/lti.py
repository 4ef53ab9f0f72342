"""A line item of LTI's Assignment and Grade Services, as a target whose entries are posted.

Canvas shows a comment again each time that it is posted, and Moodle erases one that a post lacks.
So each student has a record of what was posted, which is compared with what the platform shows.
"""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, NamedTuple

from aes_sdk.core.errors import InputError, Problem
from aes_sdk.core.feedback.types import Feedback
from aes_sdk.core.result import Result
from aes_sdk.core.scale import format_number, points_of
from aes_sdk.lms.points import GIVE_POINTS, points_remarks, written_grade
from aes_sdk.lms.protocol import Recipient, Target, UploadEntry

CANVAS, MOODLE, OTHER = KINDS = "canvas", "moodle", "other"
ALREADY_SENT = Problem("already_sent", "has been sent")
BEING_SENT = Problem("being_sent", "is being sent, and the platform has not confirmed it yet")
_NOT_LAUNCHED = Problem(
    "no_platform_id", "did not hand in from the course, so it would not know whose grade this is"
)
_OVERRIDDEN = Problem(
    "overridden",
    "Moodle keeps a grade that was typed into its gradebook, whatever is sent.",
    "To replace one, first untick “Overridden” on that grade there.",
)
_ROUNDED = 5e-5  # Of the maximum.


def platform_name(platform_id: str) -> str:
    """An Origin's platform. Two Moodles of one tenant number their users alike."""
    return f"LTI {platform_id}"


class Shown(NamedTuple):
    """A student's result, as the platform gives it."""

    score: float | None = None
    maximum: float = 1
    comment: str = ""

    def is_share(self, share: float | None) -> bool:
        """Whether the score is this share of the maximum. None stands for no grade."""
        if self.score is None or share is None:
            return self.score is None and share is None
        return abs(self.score / self.maximum - share) <= _ROUNDED


@dataclass(frozen=True)
class Posted:
    """What the tool has posted for one student. It is stored before each post."""

    share: float | None = None
    comments: tuple[str, ...] = ()  # Hashes.
    before: "Posted | None" = None  # Set until the last post is known to have arrived.
    until: int = 0  # When that post can no longer arrive, in seconds since 1970.

    @property
    def confirmed(self) -> "Posted":
        """Once the last post is known to have arrived."""
        return Posted(self.share, self.comments)

    def settled(self, shown: Shown, kind: str, now: float) -> "Posted":
        """After a post whose answer was lost, tell from the result whether it arrived."""
        if self.before is None:
            return self
        new = set(self.comments).difference(self.before.comments)
        # If the platform may keep comments out of its results, the grade alone must tell.
        is_told_by_grade = not new or (kind == OTHER and not shown.comment)
        if _hash(shown.comment) in new or (is_told_by_grade and shown.is_share(self.share)):
            return self.confirmed
        return self if now < self.until else self.before

    def to_json(self) -> dict[str, Any]:
        """In JSON types. It is empty if nothing was posted."""
        if self.share is None:
            return {}
        return vars(self) | {"before": self.before and self.before.to_json()}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Posted":
        """The reverse of `to_json`."""
        if not stored:
            return cls()
        before = None if stored["before"] is None else cls.from_json(stored["before"])
        return replace(cls(**stored), comments=tuple(stored["comments"]), before=before)


@dataclass(kw_only=True)
class LineItem(Target):
    """One assignment's column in the gradebook. `shown` and `posted` are by the user's id."""

    platform: str
    kind: str
    maximum: float | None  # None if the platform does not tell.
    shown: Mapping[str, Shown]
    posted: Mapping[str, Posted]
    comments: bool = True

    def check(self, results: Mapping[str, Result]) -> None:
        """A line item takes only numbers."""
        if any(result.label and result.points is None for result in results.values()):
            cause = "The gradebook takes points, and these levels have none."
            raise InputError.coded("levels_need_points", cause, GIVE_POINTS)

    def refusal(self, recipient: Recipient) -> Problem | None:
        """Nothing more is posted while a post may still arrive."""
        if recipient.id not in self.posted:
            return _NOT_LAUNCHED
        return BEING_SENT if self.posted[recipient.id].before else None

    def entered(self, recipient: Recipient) -> str:
        """The grade, if a person entered, changed or cleared it. The tool's own is none."""
        shown, posted = self._shown(recipient), self.posted.get(recipient.id, Posted())
        has_comment = self.kind == MOODLE and bool(shown.comment.strip())
        is_rewritten = has_comment and _hash(shown.comment) not in posted.comments
        if shown.is_share(posted.share) and not is_rewritten:
            return ""
        if shown.score is None:
            return "cleared there"
        return format_number(
            round(shown.score / shown.maximum * (self.maximum or shown.maximum), 2)
        )

    def entry(
        self,
        recipient: Recipient,
        result: Result,
        feedback: Feedback | None = None,
        *,
        confirmed: bool = False,
    ) -> UploadEntry | Problem:
        """What would be posted, unless the platform has it all."""
        if isinstance(grade := written_grade(result, self.maximum), Problem):
            return grade
        entry = UploadEntry(recipient, result, feedback, grade)
        is_there = self._shown(recipient).is_share(self._share(entry))
        return ALREADY_SENT if is_there and not self.new_comment(entry) else entry

    def remarks(self, entries: Sequence[UploadEntry]) -> list[str]:
        """How scores became points, and what keeps a grade from being replaced."""
        remarks = points_remarks((each.result for each in entries), self.maximum)
        is_kept = self.kind == MOODLE and any(self.entered(each.recipient) for each in entries)
        return [*dict.fromkeys(remarks), *[_OVERRIDDEN] * is_kept]

    def new_comment(self, entry: UploadEntry) -> str:
        """The entry's comment, unless the student has it already."""
        if not (self.comments and entry.feedback and (comment := entry.feedback.comment).strip()):
            return ""
        had = {*self.posted[entry.recipient.id].comments}
        if self.kind == MOODLE and _is_teachers(entry.feedback):  # It shows only the last.
            had = set()
        had.add(_hash(self._shown(entry.recipient).comment))
        return comment if had.isdisjoint(_hashes(entry.feedback)) else ""

    def out_of(self, entry: UploadEntry) -> float:
        """The maximum that the entry's grade is posted with."""
        return self.maximum or points_of(entry.result.scale.max, entry.result.scale)[1]

    def body(self, entry: UploadEntry, handed_in: datetime | None = None) -> dict[str, Any]:
        """The score to post. Build it just before sending."""
        shown, comment = self._shown(entry.recipient), self.new_comment(entry)
        body = entry.result.to_lti_score(
            entry.recipient.id,
            submitted_at=handed_in,
            overwrite=shown.score is not None,  # Else Canvas keeps a grade that came meanwhile.
            comment=comment or (shown.comment if self.kind == MOODLE else None),
        )
        return body | {"scoreGiven": float(entry.grade), "scoreMaximum": self.out_of(entry)}

    def record(self, entry: UploadEntry, until: int) -> Posted:
        """What to store before posting the entry."""
        old, feedback = self.posted[entry.recipient.id], entry.feedback
        new = _hashes(feedback) if feedback and self.new_comment(entry) else ()
        return Posted(self._share(entry), (*old.comments, *new), old, until)

    def write(self, entries: Sequence[UploadEntry]) -> bytes:
        """The entries' bodies, as a JSON array."""
        return json.dumps([self.body(entry) for entry in entries]).encode()

    def _shown(self, recipient: Recipient) -> Shown:
        return self.shown.get(recipient.id, Shown())

    def _share(self, entry: UploadEntry) -> float:
        return float(entry.grade) / self.out_of(entry)


def _hashes(feedback: Feedback) -> tuple[str, ...]:
    """The model rewords its comment as it learns, so for one essay all of those count as one."""
    said = _hash(feedback.comment)
    return (said,) if _is_teachers(feedback) else (said, _hash(f"on {feedback.text}"))


def _is_teachers(feedback: Feedback) -> bool:
    return not (feedback.strengths or feedback.next_steps)


def _hash(text: str) -> str:
    return hashlib.sha256(ascii(text.split()).encode()).hexdigest()[:16]
