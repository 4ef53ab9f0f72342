"""Where an essay stands on each criterion, in the teacher's words."""

import re
from collections.abc import Collection, Mapping

from aes_sdk.core.feedback.types import OVERALL, CriterionFeedback, Feedback, Level, Remark, Span
from aes_sdk.core.result import CriterionResult, FrozenDict, Result
from aes_sdk.core.rubric import Rubric

# Words in a criterion's name, and the topics of the remarks that it judges. The first line that
# matches decides.
_TOPICS = {
    "counter|rebuttal|opposing": ("other side",),
    "convention|grammar|mechanic|spelling|punctuat|usage|proofread|editing": (
        "conventions",
        "sentences",
    ),
    "evidence|support|elaborat|example|source|detail": (
        "evidence",
        "detail",
        "speech",
        "own words",
    ),
    "thesis|position|claim|focus|opinion": ("position", "main idea"),
    "organi[sz]|structure|cohe|paragraph|intro|conclusion": ("organisation",),
    "sentence|syntax|fluency": ("sentences",),
    "language": ("conventions", "sentences"),
    "idea|content|argument|develop|reason|analysis|understanding|knowledge": (
        *("ideas", "main idea", "position", "points", "evidence", "detail", "other side"),
    ),
}
# The parts of an argument that bear on a topic.
_PARTS = {
    "position": ("position",),
    "ideas": ("claim",),
    "evidence": ("evidence",),
    "other side": ("counterclaim", "rebuttal"),
    "organisation": ("lead", "conclusion"),
}


def topics_of(name: str) -> tuple[str, ...]:
    """What a criterion judges, going by its name. Nothing, if the name is unknown."""
    matching = (topics for words, topics in _TOPICS.items() if re.search(words, name.lower()))
    return next(matching, ())


def marks_of(result: Result) -> Mapping[str, Result | CriterionResult]:
    """Each criterion's result, or the one score's as "overall"."""
    return result.criteria or {OVERALL: result}


def share_of(mark: Result | CriterionResult) -> float:
    """How far up its scale a score is."""
    low, high, _ = mark.scale
    return 0 if mark.score is None else (mark.score - low) / (high - low)


def described(rubric: Rubric, distinct: Collection[int] = ()) -> dict[str, CriterionFeedback]:
    """The rubric's levels, before any is reached. `distinct` are indices of criteria."""
    names = rubric.names or ((OVERALL,) if rubric.descriptions[0] else ())
    return {
        name: CriterionFeedback(
            levels=tuple(Level(score, grading.show(score), text) for score, text in texts.items()),
            distinct=index in distinct or not rubric.names,
        )
        for index, (name, grading, texts) in enumerate(
            zip(names, rubric.gradings, rubric.descriptions, strict=False)
        )
    }


def criteria_of(feedback: Feedback, overall: float | None) -> Mapping[str, CriterionFeedback]:
    """Place the essay among the levels. `overall` is the total on the rubric's own scale."""
    placed = {}
    for name, criterion in feedback.criteria.items():
        mark = feedback.result.criteria.get(name)
        if (score := mark.score if mark else overall) is None:
            continue
        reached = [level for level in criterion.levels if level.score <= score]
        above = criterion.levels[len(reached) :]
        placed[name] = criterion._replace(
            description=reached[-1].description if reached else None,
            next_level=above[0].description if above else None,
            spans=_spans(feedback, name),
            distinct=criterion.distinct or bool(mark and mark.graded),
        )
    return FrozenDict(placed)


def _spans(feedback: Feedback, name: str) -> tuple[Span, ...]:
    topics = topics_of(name if feedback.result.criteria else "content")
    kinds = {kind for topic in topics for kind in _PARTS.get(topic, ())}
    spans = [part for part in shown_parts(feedback) if part.kind in kinds]
    if "points" in topics:
        spans += {point.span for point in feedback.points if point.span}
    for remark in (each for each in feedback.remarks if each.is_praise and each.topic in topics):
        found = _quoted(feedback.text, remark)
        if found and not any(a < found.end and found.start < b for _, a, b in spans):
            spans.append(found)
    if "conventions" in topics:
        spans += [Span(mistake.kind, mistake.start, mistake.end) for mistake in feedback.mistakes]
    return tuple(sorted(spans, key=lambda span: (span.start, span.end)))


def _quoted(text: str, remark: Remark) -> Span | None:
    """The student's sentence that a remark ends with. Few parts are found outside arguments."""
    written = remark.text.partition(": “")[2].rpartition("”")[0].rstrip("…").split()
    found = written and re.search(r"\s+".join(map(re.escape, written)), text)
    return Span("passage", *found.span()) if found else None


def shown_parts(feedback: Feedback) -> tuple[Span, ...]:
    """The parts, if this is an argument. In other writing, a label such as "claim" misleads."""
    argues = any(remark.topic in ("position", "other side") for remark in feedback.remarks)
    return feedback.parts if argues else ()
