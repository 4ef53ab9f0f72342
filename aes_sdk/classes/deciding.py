"""What a teacher changes. A change to essays returns their numbers."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from aes_sdk.classes.records import Decision, How, Mark, Paper, Settings
from aes_sdk.classes.standing import Status, draft_marks, statuses
from aes_sdk.classes.storage import Editing
from aes_sdk.core.errors import ConflictError, InputError
from aes_sdk.core.grading import Grading
from aes_sdk.core.rubric import Rubric


class Change(NamedTuple):
    """None leaves that part as it is."""

    version: int  # The essay's, as the teacher saw it.
    marks: Sequence[Mark] | None = None
    how: How = How.CHANGED
    comment: str | None = None
    dismissed: Sequence[int] | None = None


def rubric_of(settings: Settings) -> Rubric:
    """Raise ConflictError if the class has none yet."""
    if settings.rubric is None:
        raise ConflictError("This class has no rubric yet. Say first how you grade.")
    return settings.rubric


def change_settings(room: Editing, settings: Settings, discard_grades: bool) -> None:
    """Marks stay if the new rubric has them too, as when levels are given points."""
    old, rubric = room.settings, rubric_of(settings)
    if rubric != old.rubric:
        papers = room.papers()
        unfit = [own for own in papers if not fits(own.decision.marks, rubric)]
        if unfit and not discard_grades:
            raise ConflictError(
                f"The marks of {len(unfit):,} essay(s) do not exist on the new rubric. Keep the "
                "old one, or confirm that those marks are deleted."
            )
        cleared = [replace(own.decision, marks=(), how=None, kept=None) for own in unfit]
        room.decide(list(zip(unfit, cleared, strict=True)), undoable=False)
        room.forget_steps()
        room.draft(dict.fromkeys(own.number for own in papers))
        room.update(findings=None)
    room.update(settings=settings.to_json(), teaches=replace(old, title=settings.title) != settings)


def fits(marks: Sequence[Mark], rubric: Rubric) -> bool:
    """Whether these marks can be given on the rubric."""
    try:
        return not any(own is not None for own in marks) or _checked(marks, rubric) == tuple(marks)
    except InputError:
        return False


def decide(room: Editing, number: int, change: Change) -> list[int]:
    """A change that is sent a second time does nothing. One that another has overtaken raises."""
    paper, rubric = room.paper(number), rubric_of(room.settings)
    marks = None if change.marks is None else _checked(change.marks, rubric)
    decision = _decided(paper, change._replace(marks=marks))
    if paper.version == change.version:
        room.decide([(paper, decision)])
    elif _said(decision) != _said(paper.decision):
        raise ConflictError(
            "This essay was changed in another window, so your last change to it was not saved. "
            "Look at it again."
        )
    return [number]


def accept_all(room: Editing) -> list[int]:
    """Settle every draft that needs no review, and every grade's comment.

    A student with a concern is passed over, with all their essays.
    """
    papers, changes = room.papers(with_text=True), []
    with_concern = {own.author.id for own in papers if own.concerns}
    for paper, status in zip(papers, statuses(papers), strict=True):
        if paper.author.id in with_concern:
            continue
        if status is Status.DRAFT:
            marks = draft_marks(paper)
            assert marks is not None
            if set(paper.decision.marks) <= {None}:  # Else the teacher has begun on it.
                changes.append((paper, _decided(paper, Change(0, marks, How.ACCEPTED))))
        elif paper.decision.is_marked and not paper.decision.kept and _is_settled(paper):
            changes.append((paper, replace(paper.decision, kept=paper.draft)))
    room.decide(changes)
    return [paper.number for paper, _ in changes]


def undo(room: Editing, step: int) -> list[int]:
    """Undo the last step, if it is still this one."""
    last, numbers = room.last_step()
    if not last or last != step:
        raise ConflictError("Something else has changed since. Look again, and then undo.")
    room.undo(step)
    return numbers


def _decided(paper: Paper, change: Change) -> Decision:
    old = new = paper.decision
    is_blind = change.how is How.GRADED and change.marks is not None
    if not is_blind and old.kept is None and _is_settled(paper):
        # What the teacher has seen and let stand is settled with the rest.
        stands = old.is_marked or change.marks is not None or change.comment is not None
        new = replace(new, kept=paper.draft if stands else None)
    is_held = old.is_marked and not paper.is_decided
    if change.marks is not None and (change.marks != old.marks or not old.how or is_held):
        # A grade that was part of the fair sample stays so when the teacher thinks again.
        how = How.GRADED if old.is_marked and old.how == How.GRADED else change.how
        teaches = how is not How.ACCEPTED or not _is_settled(paper)
        new = replace(new, marks=change.marks, how=how.value, teaches=teaches)
    if change.comment is not None:
        drafted = (new.kept or {}).get("comment")
        new = replace(new, comment=None if change.comment == drafted else change.comment)
    if change.dismissed is not None:
        new = replace(new, dismissed=tuple(sorted(set(change.dismissed))))
    return new


def _said(decision: Decision) -> object:
    return decision.marks, decision.comment, decision.dismissed


def _is_settled(paper: Paper) -> bool:
    """The comment on an essay in doubt only says so. It gets a real one once it has its marks."""
    if paper.draft is None or paper.concerns:
        return False
    return not paper.draft["result"]["flags"] and paper.draft["result"]["score"] is not None


def _checked(marks: Sequence[Mark], rubric: Rubric) -> tuple[Mark, ...]:
    if len(marks) != len(rubric.gradings):
        raise InputError(f"Give {len(rubric.gradings)} mark(s), one for each line of the rubric.")
    places = rubric.names or ["The mark"]
    return tuple(map(_mark, marks, rubric.gradings, places))


def _mark(given: Mark, grading: Grading, place: str) -> Mark:
    if given is None:
        return None
    score = grading.read(given, place)
    if abs(grading.nearest(score) - score) > 1e-6:
        raise InputError(f"{place}: {given} lies between two steps of the scale. Give one of them.")
    return grading.label(score) or grading.nearest(score)
