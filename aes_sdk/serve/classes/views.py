"""Classes, essays and plans in JSON types, as `bodies` describes them, in the desk's words."""

from collections.abc import Set
from dataclasses import replace

from aes_sdk.classroom import downloads
from aes_sdk.classroom.drafts import NO_DRAFTS, Drafts
from aes_sdk.classroom.model import WORKSHEET, Classroom, Json
from aes_sdk.classroom.plan import Plan, PlanLine
from aes_sdk.classroom.review import (
    Review,
    Status,
    blind_feedback,
    feedback_of,
    name_order,
    review_class,
)
from aes_sdk.classroom.rubrics import ClassRubric
from aes_sdk.core.feedback.language_remarks import as_shown
from aes_sdk.core.feedback.mistake_types import RULES
from aes_sdk.core.feedback.revision import changes
from aes_sdk.core.feedback.types import Feedback, Span
from aes_sdk.core.flags import Passage
from aes_sdk.core.prompts.definition import Answer
from aes_sdk.formats.output.findings import is_hidden
from aes_sdk.formats.pages.charts import distribution
from aes_sdk.formats.pages.marks import Piece, pieces_of
from aes_sdk.formats.records import FILES
from aes_sdk.serve.errors import DESK
from aes_sdk.sql.classes import Header

_FINE_SCALE = 10  # Steps. With so many, no exact mark is likely.
_MOST_PASSAGES = 3


def rubric_view(rubric: ClassRubric) -> list[Json]:
    """Its Lines."""
    lines = zip(rubric.criteria, rubric.rubric.weights, rubric.rubric.descriptions, strict=True)
    return [
        {"id": key, "name": name, "weight": weight, "scale": str(grading)}
        | {"levels": list(grading.levels), "level_ids": list(level_ids), **grading.scale._asdict()}
        | {"points": list(grading.points)}
        | {"descriptions": {grading.show(score): text for score, text in texts.items()}}
        for (key, name, grading, level_ids), weight, texts in lines
    ]


def answer_view(answer: Answer | None) -> str | list[str] | None:
    """A ModelAnswer."""
    return list(answer) if isinstance(answer, tuple) else answer


def summary_view(header: Header, agreement: Json | None) -> Json:
    """A ClassSummary."""
    room, settings = header.room, header.room.settings
    lists = {
        "rubric": rubric_view(settings.rubric) if settings.rubric else [],
        "words": settings.words and list(settings.words),
        "learns_from": list(settings.learns_from),
        "answer": answer_view(settings.answer),
        "source": list(settings.source),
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
    return summary_view(Header(room, created, len(reviews)), drafts.agreement) | {
        "version": room.version,
        "students": _students(room),
        "essays": list(map(_row, reviews)),
        "notes": list(map(DESK, room.notes)),
        "notices": list(map(DESK, drafts.notices)),
        "distribution": [bar._asdict() for bar in bars],
        "faults": drafts.faults and _faults(drafts.faults, room.rules_off),
        "rule_names": {key: rule.name for key, rule in RULES.items()},
        "rules_off": sorted(room.rules_off),
        "downloads": downloads.offered(room),
        "files": {kind: listed.name for kind, listed in room.lists.items()},
        "assignments": downloads.assignments_in(room),
        "levels": list(worksheet.levels) if (worksheet := room.roster(WORKSHEET)) else [],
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
        row |= {"score": None, "confidence": None, "likely": None, "reasons": []}
        row["status"] = Status.WAITING if is_drafted else review.status
    return row | {
        "pieces": [_piece(piece, feedback.text) for piece in pieces_of(feedback)],
        "draft_marks": draft_marks,
        "comment": comment,
        "comment_is_settled": decision.kept is not None or decision.comment is not None,
        "dismissed": list(decision.dismissed),
        "notes": [note._asdict() for note in decision.notes],
        "hidden": [words for _, words in review.submission.text.hidden],
        **_on_the_task(feedback, bool(draft_marks) or review.is_decided),
        "revision": _revision(review, feedback),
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


def _students(room: Classroom) -> list[Json]:
    rosters = [each.roster for each in room.lists.values() if each.roster]
    students = sorted(room.students.values(), key=name_order)
    known = {(roster.platform, key) for roster in rosters for key in roster.students}
    known = known or {key for student in students for key in student.keys if key[0]}
    return [
        {"number": each.id, "id": each.label, "name": each.name}
        | {"unmatched": bool(known) and known.isdisjoint(each.keys)}
        for each in students
    ]


def _faults(faults: Json, off: Set[str]) -> Json:
    """Without the rules that are off. Drafts that an older release stored have no rules."""
    words = [{"rule": "spelling"} | word for word in faults["words"]]
    return faults | {
        "rules": [each for each in faults.get("rules", ()) if each["kind"] not in off],
        "words": [word for word in words if word["rule"] not in off],
    }


def _on_the_task(feedback: Feedback, has_marks: bool) -> Json:
    mistakes = {(m.start, m.end): as_shown(feedback.text, m)[0] for m in feedback.mistakes}

    def quoted(span: Span) -> str:
        return mistakes.get((span.start, span.end), feedback.text[span.start : span.end])

    points = [
        {"text": text, "made": made, "passage": span and quoted(span)}
        for text, made, span in feedback.points
    ]
    criteria = {
        name: {"description": each.description, "next_level": each.next_level}
        | {"passages": list(map(quoted, each.spans[:_MOST_PASSAGES]))}
        for name, each in feedback.criteria.items()
    }
    return {"points": points, "criteria": criteria if has_marks else {}}


def _revision(review: Review, feedback: Feedback) -> Json | None:
    if not (feedback.earlier and (before := review.room.version_before(review.submission))):
        return None
    mistakes = (m for m in feedback.mistakes if m.start not in review.decision.dismissed)
    comparison, noticed = changes(feedback.earlier, replace(feedback, mistakes=tuple(mistakes)))
    return {
        "earlier": before.id,
        "noticed": noticed,
        "mended": len(comparison.mended),
        "new_mistakes": len(comparison.new_mistakes),
        "moved": dict(comparison.moved) if review.score is not None else {},
    }


def _likely(review: Review) -> list[str] | None:
    if review.confidence is None or not (review.draft and review.draft.interval):
        return None
    total = review.room.rubric.rubric.total
    ends = [total.show(total.nearest(end)) for end in review.draft.interval]
    return ends if total.steps >= _FINE_SCALE else None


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
        "came_as": essay.origin.file or (essay.origin.id if essay.origin.platform == FILES else ""),
        "status": review.status,
        "note": review.note and DESK(review.note),
        "marks": room.rubric.written(marks) if marks else [],
        "score": review.score,
        "confidence": review.confidence,
        "likely": _likely(review),
        "reasons": list(map(DESK, review.reasons)),
        "concerns": list(map(_concern, review.concerns)),
        "copies": list(review.copies),
    }


def _concern(passage: Passage) -> Json:
    kind, hidden = passage.kind, is_hidden(passage)
    return {"kind": kind, "reason": kind.reason, "text": passage.text, "hidden": hidden}


def _piece(piece: Piece, text: str) -> Json:
    fields, mistake = piece._asdict(), piece.mistake
    ended = mistake if fields.pop("ends_mistake") else None
    fix = {"suggestion": ended and ended.suggestion, "shown": ended and [*as_shown(text, ended)]}
    kind, start = (mistake.kind, mistake.start) if mistake else (None, None)
    rule = {"rule": mistake and mistake.rule, "explanation": mistake and mistake.explanation}
    return fields | rule | fix | {"mistake": kind, "start": start}
