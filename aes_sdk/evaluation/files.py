"""A table's rows as `aes evaluate` compares them, scored by a model or in a column."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from aes_sdk.core.errors import InputError
from aes_sdk.core.grading import Grading, conversion
from aes_sdk.core.rubric import Rubric
from aes_sdk.core.text.admission import Refusal, admit, normalise
from aes_sdk.core.text.words import words
from aes_sdk.evaluation.sample import NO_GROUP, Mark, Row, on_even_steps
from aes_sdk.evaluation.training import Training
from aes_sdk.formats.essays import Essay
from aes_sdk.formats.output.rows import Outcome
from aes_sdk.formats.records import Table
from aes_sdk.formats.tables.columns import Role
from aes_sdk.formats.tables.scores import read_score
from aes_sdk.lms.graded.edited import is_our_output
from aes_sdk.lms.graded.marking import criterion_columns, levels_need_a_scale, read_mark

SECOND_SCORE = Role("second score", "--second-score-column")
PREDICTED = Role("predicted score", "--predicted-column")
GROUP = Role("group", "--group-by")
_GRADED = Role("graded", "", ("graded",))  # As `aes score` writes it.
_EXCERPT = 400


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
            raise InputError(
                f"The column {twice[0]!r} would be compared with itself. Name the human scores "
                "with --score-column."
            )
        is_guessed = self.human is None or (human == "score" and not self.human.given)
        if is_guessed and is_our_output(table):
            raise InputError(
                f"{table.name} was written by `aes score`, so its column 'score' holds the model's "
                "scores. Name the human scores with --score-column."
            )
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
        row = replace(
            _row(essay, ratings, essay.error or result.error, grading),
            predicted=result.raw,
            result=result,
            prompt=result.prompt,
            words=result.words,
            graded=result.graded,
            trained_on=result.raw is not None and training.holds(essay.text),
        )
        criteria = [] if row.error else list(_criteria(row, essay, rubric, roles_of))
        if ratings.human is None and criteria:
            row = replace(row, human=_total([own for _, own in criteria], rubric, grading))
        for (name, own), its_grading in zip(criteria, rubric.gradings, strict=False):
            by_criterion.setdefault(name, []).append(on_even_steps(own, its_grading))
        rows.append(on_even_steps(row, grading))
    _check_columns(rows, table.name)
    return rows, by_criterion


def _criteria(
    row: Row, essay: Essay, rubric: Rubric, roles_of: Callable[[str], Sequence[Role]]
) -> Iterator[tuple[str, Row]]:
    assert row.result is not None
    for (name, own), grading in zip(row.result.criteria.items(), rubric.gradings, strict=False):
        marks = [read_mark(role, essay.record, grading) for role in roles_of(name)]
        human, second, *_ = *marks, None, None
        result = replace(row.result, raw=own.raw, interval=own.interval, scale=own.scale)
        graded = row.graded or any(other.graded for other in row.result.criteria.values())
        yield (
            name,
            replace(
                row, human=human, second=second, predicted=own.raw, result=result, graded=graded
            ),
        )


def _total(criteria: list[Row], rubric: Rubric, wanted: Grading) -> float | None:
    scores = [own.human for own in criteria if isinstance(own.human, float)]
    if len(scores) < len(criteria):
        return None
    total = rubric.total_of(scores)
    if wanted == rubric.total:
        return total
    convert = conversion(rubric.total, wanted)
    return convert.score(total) if convert.cutoffs else convert.raw(rubric.total.to_unit(total))


def saved_rows(essays: Iterable[Essay], ratings: Ratings, source: str) -> list[Row]:
    """The rows of a table that holds the system's scores. It need not hold the essays."""
    rows = list(_saved_rows(essays, ratings))
    _check_columns(rows, source)
    if sum(bool(row.refusal) for row in rows) > sum(bool(row.words) for row in rows) / 2:
        # A column of links to the essays says nothing against the scores beside it.
        return [replace(row, refusal=None) for row in rows]
    return rows


def _saved_rows(essays: Iterable[Essay], ratings: Ratings) -> Iterator[Row]:
    for essay in essays:
        admitted = admit(essay.text) if essay.text.strip() else None
        refused = isinstance(admitted, Refusal) and (admitted.error or "The essay is blank.")
        row = replace(
            _row(essay, ratings, essay.error, ratings.scale),
            refusal=refused or None,
            graded=(_GRADED.cell(essay.record) or "").strip().lower() == "true",
        )
        yield on_even_steps(row, ratings.scale) if ratings.scale else row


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
    columns: dict[str, list[Mark]] = {
        "--score-column": [row.human for row in rows],
        SECOND_SCORE.option: [row.second for row in rows],
        PREDICTED.option: [row.predicted for row in rows],
    }
    for option, marks in columns.items():
        codes = [mark for mark in marks if isinstance(mark, str)]
        if len(codes) > sum(isinstance(mark, float) for mark in marks):
            raise levels_need_a_scale(codes, source, option)
