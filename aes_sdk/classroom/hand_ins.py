"""Work that a student hands in themselves, and the feedback that a draft gets before any grade."""

from dataclasses import replace
from functools import lru_cache

from aes_sdk.classroom.model import Classroom, Submission
from aes_sdk.classroom.register import Register
from aes_sdk.core.errors import ConflictError
from aes_sdk.core.feedback.amend import with_decision
from aes_sdk.core.feedback.types import Feedback
from aes_sdk.core.prompts.analysis import template_of
from aes_sdk.core.prompts.definition import WordLimits
from aes_sdk.core.scoring.engine import Engine
from aes_sdk.core.scoring.pipeline import Task, explain_essays
from aes_sdk.core.text.markup import as_document

MOST_HAND_INS = 20


def handed_in_by(room: Classroom, platform: str, user: str) -> list[Submission]:
    """The oldest first. It goes by who sent each, whoever the teacher has given it to since."""
    essays = room.submissions.values()
    theirs = [e for e in essays if (e.origin.platform, e.origin.id) == (platform, user)]
    return sorted(theirs, key=lambda essay: essay.received)


def hand_in(room: Classroom, essay: Submission) -> Classroom:
    """Add it as its student's newest version. Sending the same text again does nothing."""
    earlier = handed_in_by(room, essay.origin.platform, essay.origin.id)
    if earlier and earlier[-1].text == essay.text:
        return room
    if len(earlier) >= MOST_HAND_INS:
        cause = f"You have handed in {MOST_HAND_INS} times, which is the most."
        raise ConflictError.coded("too_many_hand_ins", cause, "Talk to your teacher.")
    register = Register(room, room.lists)
    student = register.student_for(essay.origin)
    register.work[student] = [*register.work[student], [essay]]
    return register.classroom()


def draft_feedback(engine: Engine, room: Classroom, essay: Submission) -> Feedback:
    """Feedback from the task alone.

    The rubric's levels would tell a score, key points would give the answer away, and a fit to
    the class would make one student's feedback depend on what others wrote.
    """
    settings = room.settings
    task = _task(engine, settings.assignment, settings.template, settings.source, settings.words)
    (feedback,) = explain_essays([essay.text], task, engine.on_one_thread.workers)
    off = [mistake.start for mistake in feedback.mistakes if mistake.rule in room.rules_off]
    return with_decision(feedback, feedback.result, off) if off else feedback


@lru_cache(maxsize=64)  # A prompt's norms take longer than an essay's feedback.
def _task(
    engine: Engine,
    assignment: str | None,
    sheet: str | None,
    source: tuple[str, ...],
    words: WordLimits | None,
) -> Task:
    general, template = engine.library.fitted(None), template_of(sheet, assignment, source=source)
    task = as_document(assignment or "")
    prompt = replace(general, template=template, task=task, source=source, words=words)
    return Task(engine.bundle, prompt, None, prompt.rubric.total, False)
