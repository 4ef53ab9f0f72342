"""Classes and their essays in JSON types, as `bodies` describes them."""

from dataclasses import replace
from typing import Any

from aes_sdk.classes.concerns import with_concerns
from aes_sdk.classes.downloads import offered
from aes_sdk.classes.records import Paper, Settings
from aes_sdk.classes.standing import Status, draft_marks, outcome_of, scores_of, statuses
from aes_sdk.classes.storage import Classroom
from aes_sdk.core.feedback.spans import ignored_spans
from aes_sdk.core.feedback.types import Feedback
from aes_sdk.core.flags import Flag
from aes_sdk.core.model.concerns import Passage
from aes_sdk.core.prompts.studies import teachers_words
from aes_sdk.core.result import Result
from aes_sdk.core.rubric import Rubric
from aes_sdk.core.text.admission import admit
from aes_sdk.formats.output.concerns import is_hidden
from aes_sdk.formats.pages.charts import distribution
from aes_sdk.formats.pages.student_pages import Piece, pieces_of
from aes_sdk.serve.errors import for_clients

_UNSETTLED = (Status.DRAFT, Status.REVIEW)
_TOLD_ELSEWHERE = (Flag.CONCERN, Flag.UNCALIBRATED)
_ANY_SCALE = Rubric.of((0, 1))  # For a class that has no rubric yet.


def summary_of(room: Classroom) -> dict[str, Any]:
    """A ClassSummary."""
    agreement = room.findings and room.findings["agreement"]
    if agreement:
        agreement = agreement | {"warnings": list(map(for_clients, agreement["warnings"]))}
    return {
        "id": room.id,
        "created": room.created,
        "settings": _settings(room.settings),
        "essay_count": room.count(),
        "agreement": agreement,
    }


def class_of(room: Classroom, progress: dict[str, Any]) -> dict[str, Any]:
    """A Class."""
    papers = room.papers(with_text=True)
    rubric, companions = room.settings.rubric, room.companions()
    pairs = list(zip(papers, statuses(papers), strict=True))
    rows = [_row(paper, status, rubric) for paper, status in pairs]
    scored = [paper for paper, row in zip(papers, rows, strict=True) if row["score"] is not None]
    results = [outcome_of(paper, rubric).result for paper in scored] if rubric else []
    # The teacher's grade of an essay with a concern keeps its flag, and needs no more review.
    results = [replace(own, flags=()) if own.concerns else own for own in results]
    bars = distribution(results, rubric.total).bars if rubric and results else []
    return summary_of(room) | {
        "essays": rows,
        "notes": room.notes,
        "progress": progress,
        "distribution": [own._asdict() for own in bars],
        "faults": room.findings and room.findings["faults"],
        "downloads": offered(papers, companions, rubric) if rubric else [],
        "files": {kind: own.name for kind, own in companions.items()},
        "step": room.last_step()[0],
    }


def essay_of(room: Classroom, paper: Paper, status: Status, blind: bool) -> dict[str, Any]:
    """An Essay."""
    settings, decision = room.settings, paper.decision
    row, shown = _row(paper, status, settings.rubric), None if blind else paper.feedback()
    if blind and not decision.is_marked:
        row |= {"score": None, "confidence": None, "reasons": []}
        row["status"] = Status.WAITING if status in _UNSETTLED else status
    has_draft = shown is not None and Flag.UNCALIBRATED not in shown.result.flags
    handed_back = outcome_of(paper, settings.rubric or _ANY_SCALE).feedback
    feedback = shown or _unread(paper, settings)
    return row | {
        "pieces": list(map(_piece, pieces_of(feedback))),
        "draft_marks": None if blind else draft_marks(paper),
        "comment": handed_back.comment if handed_back and not blind else paper.comment() or "",
        "comment_is_settled": decision.kept is not None or decision.comment is not None,
        "dismissed": decision.dismissed,
        "words": feedback.result.words,
        "ignored": feedback.result.ignored,
        "mean": feedback.mean if has_draft else None,
        "factors": feedback.factors if has_draft else {},
    }


def _settings(settings: Settings) -> dict[str, Any]:
    rubric, lines = settings.rubric, []
    if rubric:
        every = zip(rubric.names or [""], rubric.weights, rubric.gradings, strict=True)
        lines = [
            {"name": name, "weight": weight, "scale": str(own), "levels": own.levels}
            | own.scale._asdict()
            for name, weight, own in every
        ]
    return settings.to_json() | {"rubric": lines}


def _row(paper: Paper, status: Status, rubric: Rubric | None) -> dict[str, Any]:
    author, decision = paper.author, paper.decision
    drafted = paper.draft["result"] if paper.draft else {}
    marks = decision.marks if paper.is_decided else None
    if status in _UNSETTLED:
        marks = draft_marks(paper)
    score = rubric and marks and rubric.total.show(rubric.total_of(scores_of(marks, rubric)))
    reasons = drafted["reasons"] if status is Status.REVIEW else []
    if status is Status.UNREADABLE:
        reasons = [author.error or drafted["error"]]
    elif status is Status.CONCERN:
        flags = [own for own in map(Flag, drafted.get("flags", ())) if own not in _TOLD_ELSEWHERE]
        reasons = [author.error] if author.error else [own.reason for own in flags]
    return {
        "number": paper.number,
        "version": paper.version,
        "id": author.id,
        "name": author.name,
        "file": author.file,
        "status": status,
        "marks": decision.marks,
        "score": score or None,
        "confidence": drafted["confidence"] if status in _UNSETTLED else None,
        "reasons": reasons,
        "concerns": list(map(_concern, paper.concerns)),
        "copies": paper.copies,
    }


def _concern(passage: Passage) -> dict[str, Any]:
    kind, hidden = passage.kind, is_hidden(passage)
    return {"kind": kind, "reason": kind.reason, "text": passage.text, "hidden": hidden}


def _unread(paper: Paper, settings: Settings) -> Feedback:
    """What needs no model: which of the text is the student's prose."""
    document = admit(paper.text, teachers_words(settings.template, settings.assignment)).document
    ignored, words = ignored_spans(paper.text, document.spans), len(paper.text.split())
    kinds = tuple(dict.fromkeys(span.kind for span in ignored))
    words -= sum(len(paper.text[span.start : span.end].split()) for span in ignored)
    result = Result(scale=_ANY_SCALE.total.scale, prompt=None, model="", words=words, ignored=kinds)
    feedback = Feedback(result=result, text=str(paper.text), ignored=ignored)
    return with_concerns(feedback, paper.concerns) if paper.concerns else feedback


def _piece(piece: Piece) -> dict[str, Any]:
    mistake = piece.mistake
    return {
        "text": piece.text,
        "left_out": piece.left_out,
        "part": piece.part,
        "opens_part": piece.opens_part,
        "concern": piece.concern,
        "mistake": mistake and mistake.kind,
        "start": mistake and mistake.start,
        "suggestion": mistake.suggestion if mistake and piece.ends_mistake else None,
    }
