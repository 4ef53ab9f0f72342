"""A table's rows as `aes evaluate` compares them, scored by a model or in a column."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache

from aes_sdk.core.errors import InputError
from aes_sdk.core.grading import Grading, conversion
from aes_sdk.core.result import Result
from aes_sdk.core.rubric import Rubric
from aes_sdk.core.text.admission import Refusal, admit, normalise
from aes_sdk.core.text.words import words
from aes_sdk.evaluation.assess import Training
from aes_sdk.evaluation.sample import NO_GROUP, Row, mostly_codes, on_even_steps
from aes_sdk.formats.essays import Essay
from aes_sdk.formats.output.rows import Outcome
from aes_sdk.formats.records import Table
from aes_sdk.formats.tables.columns import SCORE, Role, called, read_score
from aes_sdk.lms.graded.marking import (
    criterion_columns,
    is_our_output,
    levels_need_a_scale,
    read_mark,
)

SECOND_SCORE = Role("second score", "second_score_column")
PREDICTED = Role("predicted score", "predicted_column")
GROUP = Role("group", "group_by")
_GRADED = called("graded")  # As `aes score` writes it.
_EXCERPT = 400
_NAME_THE_HUMANS = "Name the human scores with {score_column}."


@dataclass(frozen=True)
class Ratings:
    """The columns that hold scores and groups, and the scale that the user gave."""

    human: Role | None  # None where the human's score is the total of the criteria's columns.
    second: Role
    predicted: Role
    groups: tuple[Role, ...]
    scale: Grading | None

    def check(self, table: Table) -> None:
        """Refuse columns that are missing, or that would set the system against itself."""
        human = self.human and self.human.column(table, required=True)
        names = [human, self.second.column(table), self.predicted.column(table)]
        if twice := [name for name in names if name and names.count(name) > 1]:
            cause = f"The column {twice[0]!r} would be compared with itself."
            raise InputError.coded("same_column_twice", cause, _NAME_THE_HUMANS)
        is_guessed = self.human is None or (human == "score" and not self.human.given)
        if is_guessed and is_our_output(table):
            cause = f"{table.name} is this program's output, so its column 'score' is the model's."
            raise InputError.coded("model_score_as_human", cause, _NAME_THE_HUMANS)
        for role in self.groups:
            role.column(table)


def scored_rows(
    scored: Iterable[Outcome],
    ratings: Ratings,
    training: Training,
    rubric_of: Callable[[str | None], Rubric],
    table: Table,
) -> tuple[list[Row], dict[str, list[Row]]]:
    """The rows of essays that a model has just scored: on the total, and on each criterion."""
    rows, by_criterion = [], dict[str, list[Row]]()

    @cache
    def roles_of(name: str) -> list[Role]:
        return [Role(f"{c} score", "", given=c) for c in criterion_columns(name, table.columns)]

    for essay, result, _ in scored:
        rubric = rubric_of(result.prompt)
        grading = ratings.scale or rubric.total
        row = _row(essay, ratings, essay.error or result.error, grading).with_result(result)
        row = replace(row, trained_on=result.raw is not None and training.holds(essay.text))
        criteria = {} if row.error else dict(_criteria(row, result, essay, rubric, roles_of))
        if ratings.human is None and criteria:
            row = replace(row, human=_total(list(criteria.values()), rubric, grading))
        for (name, part), part_grading in zip(criteria.items(), rubric.gradings, strict=False):
            by_criterion.setdefault(name, []).append(on_even_steps(part, part_grading))
        rows.append(on_even_steps(row, grading))
    _check_columns(rows, table.name)
    return rows, by_criterion


def _criteria(
    row: Row, result: Result, essay: Essay, rubric: Rubric, roles_of: Callable[[str], list[Role]]
) -> Iterator[tuple[str, Row]]:
    graded = row.graded or any(part.graded for part in result.criteria.values())
    for (name, part), grading in zip(result.criteria.items(), rubric.gradings, strict=False):
        marks = [read_mark(role, essay.record, grading) for role in roles_of(name)]
        human, second, *_ = *marks, None, None
        alone = replace(
            result, raw=part.raw, interval=part.interval, scale=part.scale, graded=graded
        )
        yield name, replace(row, human=human, second=second).with_result(alone)


def _total(criteria: list[Row], rubric: Rubric, wanted: Grading) -> float | None:
    scores = [row.human for row in criteria if isinstance(row.human, float)]
    if len(scores) < len(criteria):
        return None
    total = rubric.total_of(scores)
    if wanted == rubric.total:
        return total
    convert = conversion(rubric.total, wanted)
    return convert.score(total) if convert.cutoffs else convert.raw(rubric.total.to_unit(total))


def saved_rows(essays: Iterable[Essay], ratings: Ratings, source: str) -> list[Row]:
    """The rows of a table that holds the system's scores. It need not hold the essays."""
    rows = []
    for essay in essays:
        admitted = admit(essay.text) if essay.text.strip() else None
        refused = isinstance(admitted, Refusal) and (admitted.error or "The essay is blank.")
        graded = (_GRADED.cell(essay.record) or "").strip().lower() == "true"
        row = _row(essay, ratings, essay.error, ratings.scale)
        row = replace(row, refusal=refused or None, graded=graded)
        rows.append(on_even_steps(row, ratings.scale) if ratings.scale else row)
    _check_columns(rows, source)
    if sum(bool(row.refusal) for row in rows) > sum(bool(row.words) for row in rows) / 2:
        # A column of links to the essays says nothing against the scores beside it.
        return [replace(row, refusal=None) for row in rows]
    return rows


def _row(essay: Essay, ratings: Ratings, error: str | None, grading: Grading | None) -> Row:
    record = essay.record
    if error:
        return Row(id=essay.id, where=record.where, error=error)
    # Numbers are checked later, and only in the rows that count.
    levels = grading if grading and grading.levels else None
    # A system's unrounded score lies between the levels.
    level = levels.level(ratings.predicted.cell(record) or "") if levels else None
    text = normalise(essay.text)
    return Row(
        id=essay.id,
        where=record.where,
        human=read_mark(ratings.human, record, levels) if ratings.human else None,
        second=read_mark(ratings.second, record, levels),
        predicted=read_score(ratings.predicted, record) if level is None else level,
        prompt=essay.prompt,
        groups=tuple((role.cell(record) or "").strip() or NO_GROUP for role in ratings.groups),
        words=len(words(text)),
        excerpt=text[:_EXCERPT] + ("…" if len(text) > _EXCERPT else ""),
    )


def _check_columns(rows: list[Row], source: str) -> None:
    """Refuse a column with more codes than scores: it holds something else."""
    for role, field in ((SCORE, "human"), (SECOND_SCORE, "second"), (PREDICTED, "predicted")):
        if codes := mostly_codes(getattr(row, field) for row in rows):
            raise levels_need_a_scale(codes, source, role.setting)
