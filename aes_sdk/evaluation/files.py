"""A table's rows as `aes evaluate` compares them, scored by a model or in a column."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from aes_sdk.errors import InputError
from aes_sdk.evaluation.sample import NO_GROUP, Mark, Row
from aes_sdk.evaluation.training import Training
from aes_sdk.io.essays import Essay
from aes_sdk.io.output.rows import Outcome
from aes_sdk.io.records import Table
from aes_sdk.io.tables.columns import Role
from aes_sdk.io.tables.scores import check_mostly_numbers, read_score
from aes_sdk.text.admission import Refusal, admit, normalise
from aes_sdk.text.words import words

SECOND_SCORE = Role("second score", "--second-score-column")
PREDICTED = Role("predicted score", "--predicted-column")
GROUP = Role("group", "--group-by")
_GRADED = Role("graded", "", ("graded",))  # As `aes score` writes it.
_OUR_OWN_OUTPUT = {"score", "raw", "needs_review"}
_EXCERPT = 400


@dataclass(frozen=True)
class Ratings:
    """The columns that hold scores and groups."""

    human: Role
    second: Role
    predicted: Role
    groups: tuple[Role, ...]

    def check(self, table: Table) -> None:
        """Refuse columns that are missing, or that would set the system against itself."""
        human = self.human.column(table, required=True)
        names = [human, self.second.column(table), self.predicted.column(table)]
        if twice := [name for name in names if name and names.count(name) > 1]:
            raise InputError(
                f"The column {twice[0]!r} would be compared with itself. Name the human scores "
                "with --score-column."
            )
        if human == "score" and not self.human.given and set(table.columns) >= _OUR_OWN_OUTPUT:
            raise InputError(
                f"{table.name} was written by `aes score`, so its column 'score' holds the model's "
                "scores. Name the human scores with --score-column."
            )
        for role in self.groups:
            role.column(table)


def scored_rows(
    scored: Iterable[Outcome], ratings: Ratings, training: Training, source: str
) -> list[Row]:
    """The rows of essays that a model has just scored."""
    rows = [
        replace(
            _row(essay, ratings, essay.error or result.error),
            predicted=result.raw,
            result=result,
            prompt=result.prompt,
            words=result.words,
            graded=result.graded,
            trained_on=result.raw is not None and training.holds(essay.text),
        )
        for essay, result, _ in scored
    ]
    _check_columns(rows, ratings, source)
    return rows


def saved_rows(essays: Iterable[Essay], ratings: Ratings, source: str) -> list[Row]:
    """The rows of a table that holds the system's scores. It need not hold the essays."""
    rows = list(_saved_rows(essays, ratings))
    _check_columns(rows, ratings, source)
    if sum(bool(row.refusal) for row in rows) > sum(bool(row.words) for row in rows) / 2:
        # A column of links to the essays says nothing against the scores beside it.
        return [replace(row, refusal=None) for row in rows]
    return rows


def _saved_rows(essays: Iterable[Essay], ratings: Ratings) -> Iterator[Row]:
    for essay in essays:
        admitted = admit(essay.text) if essay.text.strip() else None
        refused = isinstance(admitted, Refusal) and (admitted.error or "The essay is blank.")
        yield replace(
            _row(essay, ratings, essay.error),
            refusal=refused or None,
            graded=(_GRADED.cell(essay.record) or "").strip().lower() == "true",
        )


def _row(essay: Essay, ratings: Ratings, error: str | None) -> Row:
    record = essay.record
    if error:
        return Row(id=essay.id, where=record.where, error=error)
    text = normalise(essay.text)
    return Row(
        id=essay.id,
        where=record.where,
        human=read_score(ratings.human, record),
        second=read_score(ratings.second, record),
        predicted=read_score(ratings.predicted, record),
        prompt=essay.prompt,
        groups=tuple((role.cell(record) or "").strip() or NO_GROUP for role in ratings.groups),
        words=len(words(text)),
        excerpt=text[:_EXCERPT] + ("…" if len(text) > _EXCERPT else ""),
    )


def _check_columns(rows: list[Row], ratings: Ratings, source: str) -> None:
    columns: dict[Role, list[Mark]] = {
        ratings.human: [row.human for row in rows],
        ratings.second: [row.second for row in rows],
        ratings.predicted: [row.predicted for row in rows],
    }
    for role, marks in columns.items():
        codes = [mark for mark in marks if isinstance(mark, str)]
        check_mostly_numbers(role, source, codes, sum(isinstance(mark, float) for mark in marks))
