"""What a student may see of a result, feedback or a comparison, for a host with its own screens.

Every field is named here, so that one which is added for teachers never reaches a student.
"""

from collections.abc import Iterable
from typing import Any

from aes_sdk.core.errors import InputError
from aes_sdk.core.feedback import wording
from aes_sdk.core.feedback.criteria import shown_parts
from aes_sdk.core.feedback.types import Comparison, Feedback, Mistake
from aes_sdk.core.flags import Flag
from aes_sdk.core.result import CriterionResult, Result
from aes_sdk.formats.pages.student_pages import marked_up, shown_points

# These put only the score in doubt. Under any other flag, the feedback would tell which it is.
_ABOUT_THE_SCORE = {
    Flag.UNCALIBRATED,
    Flag.LOW_CONFIDENCE,
    Flag.UNUSUAL_LENGTH,
    Flag.WORD_LIMIT,
    Flag.TRUNCATED,
}


def for_student(found: Result | Feedback | Comparison, with_score: bool = True) -> dict[str, Any]:
    """In JSON types, without flags or concerns. Scores and levels are there only if `ready`.

    Work that a teacher must see first gets one short comment, which is the same for every cause.
    """
    if isinstance(found, Result):
        return _result(found, with_score)
    if isinstance(found, Feedback):
        return _feedback(found, with_score)
    if isinstance(found, Comparison):
        return _comparison(found, with_score)
    raise InputError(f"This is a {type(found).__name__}. Give a Result, Feedback or Comparison.")


def _result(result: Result, with_score: bool) -> dict[str, Any]:
    if not (with_score and result.ready):
        result = Result(scale=result.scale, prompt=None, model="")
    criteria = {name: _mark(mark) for name, mark in result.criteria.items()}
    return _mark(result) | {"points": result.points, "criteria": criteria}


def _mark(mark: Result | CriterionResult) -> dict[str, Any]:
    return {"score": mark.score, "scale": list(mark.scale), "label": mark.label}


def _is_held(result: Result) -> bool:
    is_doubtful = not (result.ready or _ABOUT_THE_SCORE.issuperset(result.flags))
    return bool(result.concerns) or is_doubtful


def _notice(feedback: Feedback) -> str:
    """A student must hear that nothing could be read, and may hear what their teacher wrote."""
    result = feedback.result
    is_unread = set(result.flags) - _ABOUT_THE_SCORE <= wording.UNSCORED.keys()
    is_teachers = not (feedback.strengths or feedback.next_steps)
    said = feedback.comment if is_unread or is_teachers else ""
    return said or ("" if result.ready else wording.FOR_REVIEW)


def _feedback(feedback: Feedback, with_score: bool) -> dict[str, Any]:
    result = feedback.result
    if _is_held(result):
        feedback = Feedback(result=result, text="", comment=_notice(feedback))
    levels = feedback.criteria if with_score and result.ready else {}
    return {
        "result": _result(result, with_score),
        "text": feedback.text,
        "html": marked_up(feedback) if feedback.text else "",
        "comment": feedback.comment,
        "strengths": list(feedback.strengths),
        "next_steps": list(feedback.next_steps),
        "mistakes": _mistakes(feedback.mistakes),
        "parts": [part._asdict() for part in shown_parts(feedback)],
        "points": [point.to_dict() for point in shown_points(feedback)],
        "notes": [note._asdict() for note in feedback.notes],
        "criteria": {
            name: {"description": level.description, "next_level": level.next_level}
            for name, level in levels.items()
        },
    }


def _comparison(comparison: Comparison, with_score: bool) -> dict[str, Any]:
    drafts = comparison.before, comparison.after
    before, after = (_feedback(draft, with_score) for draft in drafts)
    if any(_is_held(draft.result) for draft in drafts):
        comparison = Comparison(before=drafts[0], after=drafts[1], comment=after["comment"])
    has_scores = with_score and all(draft.result.ready for draft in drafts)
    return {
        "before": before,
        "after": after,
        "mended": _mistakes(comparison.mended),
        "new_mistakes": _mistakes(comparison.new_mistakes),
        "added": [span._asdict() for span in comparison.added],
        "moved": dict(comparison.moved) if has_scores else {},
        "comment": comparison.comment,
    }


def _mistakes(mistakes: Iterable[Mistake]) -> list[dict[str, Any]]:
    names = ("kind", "start", "end", "suggestion", "rule", "explanation")
    return [{name: getattr(mistake, name) for name in names} for mistake in mistakes]
