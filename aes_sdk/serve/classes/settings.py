"""Turns a request for a class's settings into the classroom's command."""

from collections.abc import Sequence
from dataclasses import replace

from aes_sdk.classroom.decisions import change_settings
from aes_sdk.classroom.model import Classroom
from aes_sdk.classroom.rubrics import ClassRubric, KeptIds
from aes_sdk.core.grading import Grading, GradingLike, as_grading, parse_grading
from aes_sdk.core.levels import is_best_first
from aes_sdk.core.prompts import arguments
from aes_sdk.core.rubric import Criterion, Rubric
from aes_sdk.serve.classes.bodies import SettingsRequest
from aes_sdk.serve.models import Body


def changed(room: Classroom, body: SettingsRequest, earlier: Sequence[Classroom]) -> Classroom:
    """The class with these settings."""
    lines, old, given = body.criteria or [], room.settings, body.model_fields_set
    criteria = [Criterion(c.name, _grading(c.scale).plain, c.weight, c.descriptions) for c in lines]
    rubric = Rubric.of(None if body.scale is None else _grading(body.scale), criteria or None)
    if body.descriptions:
        rubric = rubric.described(body.descriptions)
    if body.out_of is not None:
        rubric = rubric.out_of(body.out_of)
    ids = {("", level): key for level, key in body.level_ids.items()}
    for name, line in zip(rubric.names, lines, strict=True):
        ids |= {(name, level): key for level, key in {**line.level_ids, "": line.id}.items() if key}
    if old.rubric:
        described: Sequence[Body] = [*lines] if lines else [body]
        are_left_out = ["descriptions" not in each.model_fields_set for each in described]
        rubric = _with_old_descriptions(rubric, old.rubric, ids, are_left_out)
    return change_settings(
        room,
        " ".join(body.title.split()) or "Class",
        rubric,
        assignment=arguments.teachers_text(body.assignment, "The task"),
        template=arguments.teachers_text(body.template, "The template"),
        words=arguments.as_word_limits(body.words),
        answer=arguments.as_answer(body.answer) if "answer" in given else old.answer,
        source=arguments.as_sources(body.source) if "source" in given else old.source,
        learns_from=earlier,
        ids=ids,
        version=body.version,
        changed_marks="discard" if body.discard_grades else body.changed_marks,
    )


def _grading(scale: str | GradingLike) -> Grading:
    if isinstance(scale, str):
        return parse_grading(scale)
    if isinstance(scale, dict):  # JavaScript puts keys such as "1" first.
        scale = dict(sorted(scale.items(), key=lambda level: level[1]))
    grading = as_grading(scale)
    is_reversed = grading.levels and not grading.points and is_best_first(list(grading.levels))
    return as_grading(grading.levels[::-1]) if is_reversed else grading


def _with_old_descriptions(
    rubric: Rubric, old: ClassRubric, ids: KeptIds, are_left_out: Sequence[bool]
) -> Rubric:
    """Where a request has none, each level that is still there keeps its description."""
    before = {
        c.id: (c, texts) for c, texts in zip(old.criteria, old.rubric.descriptions, strict=True)
    }
    described = list(rubric.descriptions)
    for index, line in enumerate(ClassRubric.of(rubric, old, ids).criteria):
        if are_left_out[index] and line.id in before:
            earlier, texts = before[line.id]
            marks = {earlier.nearest(score): text for score, text in texts.items()}
            described[index] = {
                line.score(mark): text
                for mark, text in marks.items()
                if mark in line.levels or line.carried(mark, earlier) == (mark, True)
            }
    return replace(rubric, descriptions=tuple(described))
