"""Classes, essays and plans in JSON types, as `bodies` describes them, in the desk's words."""

from dataclasses import replace

from aes_sdk.classroom import downloads
from aes_sdk.classroom.drafts import NO_DRAFTS, Drafts
from aes_sdk.classroom.model import Classroom, Json
from aes_sdk.classroom.plan import Plan, PlanLine
from aes_sdk.classroom.review import (
    Review,
    Status,
    blind_feedback,
    feedback_of,
    name_order,
    review_class,
)
from aes_sdk.core.flags import Passage
from aes_sdk.formats.output.findings import is_hidden
from aes_sdk.formats.pages.charts import distribution
from aes_sdk.formats.pages.marks import Piece, pieces_of
from aes_sdk.serve.errors import DESK
from aes_sdk.sql.classes import Header


def summary_view(header: Header, agreement: Json | None) -> Json:
    """A ClassSummary."""
    room, settings = header.room, header.room.settings
    criteria = settings.rubric.criteria if settings.rubric else ()
    weights = settings.rubric.rubric.weights if settings.rubric else ()
    rubric = [
        {"id": key, "name": name, "weight": weight, "scale": str(grading)}
        | {"levels": list(grading.levels), "level_ids": list(level_ids), **grading.scale._asdict()}
        for (key, name, grading, level_ids), weight in zip(criteria, weights, strict=True)
    ]
    lists = {
        "rubric": rubric,
        "words": settings.words and list(settings.words),
        "learns_from": list(settings.learns_from),
    }
    return {
        "id": room.id,
        "created": header.created,
        "settings": vars(settings) | lists | {"version": room.settings_version},
        "essay_count": header.essays,
        "agreement": agreement and agreement | {"warnings": list(map(DESK, agreement["warnings"]))},
    }


def class_view(room: Classroom, created: str, drafts: Drafts) -> Json:
    """A Class, but for its progress."""
    drafts = drafts if drafts.rubric == room.settings.rubric else NO_DRAFTS
    reviews = review_class(room, drafts)
    # The teacher's grade of an essay with a concern keeps its flag, and needs no more review.
    results = [
        replace(review.result, flags=()) if review.concerns else review.result
        for review in reviews
        if review.score is not None
    ]
    bars = distribution(results, room.rubric.rubric.total).bars if results else []
    students = sorted(room.students.values(), key=name_order)
    return summary_view(Header(room, created, len(reviews)), drafts.agreement) | {
        "version": room.version,
        "students": [{"number": each.id, "id": each.label, "name": each.name} for each in students],
        "essays": list(map(_row, reviews)),
        "notes": list(map(DESK, room.notes)),
        "notices": list(map(DESK, drafts.notices)),
        "distribution": [bar._asdict() for bar in bars],
        "faults": drafts.faults,
        "downloads": downloads.offered(room),
        "files": {kind: listed.name for kind, listed in room.lists.items()},
        "assignments": downloads.assignments_in(room),
        "step": room.last_step,
    }


def essay_view(review: Review, blind: bool) -> Json:
    """An Essay."""
    row, decision = _row(review), review.decision
    feedback = blind_feedback(review.room, review.submission)
    comment, draft_marks = review.comment or "", None
    if not blind:
        (final,) = feedback_of([review], review.drafts, dismiss=False)
        feedback = final if review.draft or review.kept else feedback
        comment, draft_marks = final.comment, review.draft_marks
    elif not review.room.is_marked(review.submission.id):
        is_drafted = review.status in (Status.DRAFT, Status.REVIEW)
        row |= {"score": None, "confidence": None, "reasons": []}
        row["status"] = Status.WAITING if is_drafted else review.status
    return row | {
        "pieces": list(map(_piece, pieces_of(feedback))),
        "draft_marks": draft_marks,
        "comment": comment,
        "comment_is_settled": decision.kept is not None or decision.comment is not None,
        "dismissed": list(decision.dismissed),
        "words": feedback.result.words,
        "ignored": list(feedback.result.ignored),
        "mean": feedback.mean if draft_marks else None,
        "factors": dict(feedback.factors) if draft_marks else {},
    }


def plan_view(plan: Plan) -> Json:
    """The part of a DownloadCheck that says who gets what."""

    def who(line: PlanLine) -> Json:
        essay = line.review and line.review.submission.id
        return {"id": line.student.label, "name": line.student.name, "essay": essay}

    sent = [who(line) | {"grade": line.entry.grade} for line in plan.lines if line.entry]
    left = [
        who(line) | {"reason": DESK(line.reason), "code": line.reason.code}
        for line in plan.lines
        if line.reason
    ]
    remarks = list(map(DESK, plan.remarks))
    return {"students": len(sent), "sent": sent, "left": left, "remarks": remarks}


def _row(review: Review) -> Json:
    room, essay, marks = review.room, review.submission, review.decision.marks
    return {
        "number": essay.id,
        "version": room.essay_version(essay.id),
        "student": essay.student,
        "hand_in": essay.version,
        "id": review.student.label,
        "name": review.student.name,
        "file": essay.origin.file,
        "status": review.status,
        "note": review.note and DESK(review.note),
        "marks": room.rubric.written(marks) if marks else [],
        "score": review.score,
        "confidence": review.confidence,
        "reasons": list(map(DESK, review.reasons)),
        "concerns": list(map(_concern, review.concerns)),
        "copies": list(review.copies),
    }


def _concern(passage: Passage) -> Json:
    kind, hidden = passage.kind, is_hidden(passage)
    return {"kind": kind, "reason": kind.reason, "text": passage.text, "hidden": hidden}


def _piece(piece: Piece) -> Json:
    fields, mistake = piece._asdict(), piece.mistake
    suggestion = mistake.suggestion if fields.pop("ends_mistake") and mistake else None
    kind, start = (mistake.kind, mistake.start) if mistake else (None, None)
    return fields | {"mistake": kind, "start": start, "suggestion": suggestion}
