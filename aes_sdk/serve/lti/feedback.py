"""Makes feedback on drafts in the background, in the order in which they were handed in."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from markupsafe import Markup
from selectolax.lexbor import LexborHTMLParser

from aes_sdk.classroom.drafts import feedback_from, stored_feedback
from aes_sdk.classroom.hand_ins import draft_feedback, handed_in_by
from aes_sdk.classroom.model import Classroom, Json, Submission
from aes_sdk.core.errors import UnknownClassError
from aes_sdk.core.feedback.types import Feedback
from aes_sdk.core.scoring.engine import Engine
from aes_sdk.formats.pages.student_pages import student_pages
from aes_sdk.formats.pages.student_view import for_student
from aes_sdk.lms.lti import platform_name
from aes_sdk.serve.errors import log_fault
from aes_sdk.serve.fair import FairPool
from aes_sdk.serve.metrics import Metrics
from aes_sdk.sql.launches import Session
from aes_sdk.sql.linked_class import Link, OneClass, PageKind


@dataclass(frozen=True)
class Work:
    """One student's hand-ins, and the pages that have been made for them."""

    room: Classroom
    link: Link
    essays: list[Submission]
    pages: dict[tuple[int, str], Json]

    @classmethod
    def of(cls, classes: OneClass, session: Session) -> "Work":
        """As it stands."""
        room = classes.open(session.class_id)
        essays = handed_in_by(room, platform_name(session.platform), session.user)
        return cls(room, classes.link(), essays, classes.pages(essay.id for essay in essays))

    def having(self, *kinds: PageKind) -> list[tuple[Submission, Json]]:
        """The essays with such a page, and their pages, the oldest first."""
        keys = ((essay, (essay.id, kind)) for essay in self.essays for kind in kinds)
        return [(essay, self.pages[key]) for essay, key in keys if key in self.pages]

    @property
    def turns_left(self) -> int:
        """How many more hand-ins get feedback."""
        return max(self.link.drafts - len(self.having(PageKind.DRAFT)), 0)

    @property
    def is_waiting(self) -> bool:
        """Whether the newest hand-in should have feedback, and has none yet."""
        done = [essay.id for essay, _ in self.having(*PageKind)]
        return bool(self.essays and self.turns_left) and self.essays[-1].id not in done


def as_html(feedback: Feedback, with_score: bool) -> tuple[str, bool]:
    """The student's page without its surroundings, and whether it is held back for the teacher.

    Then it is one notice, which is the same for a concern as for any other cause.
    """
    if not (view := for_student(feedback, with_score))["html"] and not feedback.result.ready:
        return Markup('<p class="notice">{}</p>').format(view["comment"]), True
    page = student_pages([("", feedback)], with_score=with_score).encode(errors="replace")
    return LexborHTMLParser(page).css("article tbody td")[0].inner_html or "", False


class FeedbackQueue:
    """The database alone says who is waiting, so a restart or another instance loses nobody."""

    def __init__(self, engine: Engine, metrics: Metrics, give_way: Callable[[], None]) -> None:
        self._engine, self._metrics, self._lock = engine, metrics, threading.Lock()
        self._give_way = give_way
        self._pool = FairPool(engine.workers.threads, "feedback")
        self._queues: dict[str, list[tuple[str, str]]] = {}  # A tenant's classes and users.

    def place(self, classes: OneClass, session: Session) -> int:
        """The student's place in the queue, from 1. They join it if they are not in it."""
        with self._lock:
            queue = self._queues.setdefault(session.tenant, [])
            if (key := (session.class_id, session.user)) not in queue:
                queue.append(key)
                self._pool.submit(session.tenant, self._take_turn, classes, session)
            return queue.index(key) + 1

    def close(self) -> None:
        """Stop all work."""
        self._pool.close()

    def _take_turn(self, classes: OneClass, session: Session) -> None:
        self._give_way()  # Feedback can fill every core, and a hand-in must not wait for it.
        try:
            with suppress(UnknownClassError):
                if (work := Work.of(classes, session)).is_waiting:
                    classes.save_page(work.essays[-1].id, *self._page(work))
        except Exception as error:
            log_fault(error)
        finally:
            with self._lock:
                self._queues[session.tenant].remove((session.class_id, session.user))

    def _page(self, work: Work) -> tuple[PageKind, Json]:
        feedback = draft_feedback(self._engine, work.room, work.essays[-1])
        self._metrics.count_essay(feedback.result)
        stored = stored_feedback(feedback)
        for essay, page in work.having(PageKind.DRAFT)[-1:]:
            feedback = replace(feedback, earlier=feedback_from(page["feedback"], essay))
        html, is_held = as_html(feedback, with_score=False)
        if is_held:
            return PageKind.HELD, {"html": html}
        return PageKind.DRAFT, {"html": html, "feedback": stored}
