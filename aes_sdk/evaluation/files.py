"""Evaluates a table of human scores, against a model or against a column of a system's scores."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from typing import NamedTuple

from aes_sdk.core.errors import InputError, UnknownPromptError, Wording
from aes_sdk.core.grading import Grading, conversion
from aes_sdk.core.result import Result
from aes_sdk.core.rubric import Rubric
from aes_sdk.core.scoring.engine import Engine
from aes_sdk.core.text.admission import Refusal, admit, normalise
from aes_sdk.core.text.words import words
from aes_sdk.evaluation.assess import Training, assess
from aes_sdk.evaluation.results import Evaluation
from aes_sdk.evaluation.sample import NO_GROUP, Row, Sample, collect, mostly_codes, on_even_steps
from aes_sdk.formats.essays import Essay, read_essays
from aes_sdk.formats.output.rows import Outcome
from aes_sdk.formats.records import Record, Table, Warn
from aes_sdk.formats.tables.choosing import choose_columns
from aes_sdk.formats.tables.columns import SCORE, Columns, RaterCode, Role, called, read_score
from aes_sdk.lms.canvas.gradebook import Gradebook, is_gradebook
from aes_sdk.lms.graded import marking
from aes_sdk.lms.graded.marks import worksheet_column
from aes_sdk.lms.graded.reading import EssayIndex, by_id, read_class
from aes_sdk.lms.graded.returned import ReturnedGrades
from aes_sdk.lms.inputs import Input
from aes_sdk.lms.points import GradeColumn

SECOND_SCORE = Role("second score", "second_score_column")
PREDICTED = Role("predicted score", "predicted_column")
GROUP = Role("group", "group_by")
_GRADED = called("graded")  # As it stands in this program's output.
_EXCERPT = 400
_NAME_THE_HUMANS = "Name the human scores with {score_column}."


@dataclass(frozen=True)
class Ratings:
    """The columns that hold scores and groups, and the scale that the user gave."""

    second: Role
    predicted: Role
    groups: tuple[Role, ...]
    scale: Grading | None
    human: Role | None = None  # None where the human's score is the total of the criteria's.


class Scoring(NamedTuple):
    """The model to evaluate."""

    engine: Engine
    prompt: str | None
    score: Callable[[Iterator[Essay], Table], Iterable[Outcome]]
    returned: ReturnedGrades | None  # Without it, grades that this program uploaded count too.


def evaluate_table(
    opened: Input,
    columns: Columns,
    ratings: Ratings,
    scoring: Scoring | None,
    warn: Warn,
    wording: Wording,
) -> tuple[Evaluation, Sample]:
    """Without `scoring`, the system's scores are in the column `ratings.predicted`."""
    grading = ratings.scale
    if scoring and not grading:
        grading = scoring.engine.library.fitted(scoring.prompt).rubric.total
    table, exported = _export(opened, columns, grading, warn)
    if exported:
        table = replace(table, records=(_with_score(row, exported) for row in table.records))
        columns = replace(columns, score=columns.score.named("score"), scores=("score",))
    table, columns = marking.with_level_column(table, columns, grading)
    table, columns, ratings = _choose(table, columns, ratings, scoring, warn)
    essays = read_essays(table, columns, warn, need_text=bool(scoring))
    criteria: dict[str, list[Row]] = {}
    if scoring is None:
        system, training = f"the column {ratings.predicted.given!r}", None
        rows = _saved_rows(essays, ratings)
    else:
        system, training = f"the model {scoring.engine.bundle.model_id}", Training(scoring.engine)
        rows, criteria = _scored_rows(essays, table, ratings, scoring, exported)
    for role, field in ((SCORE, "human"), (SECOND_SCORE, "second"), (PREDICTED, "predicted")):
        if codes := mostly_codes(getattr(row, field) for row in rows):
            raise marking.levels_need_a_scale(codes, table.name, role.setting)
    group_names = tuple(str(role.given) for role in ratings.groups)
    sample = collect(rows, group_names, ratings.scale.grid if ratings.scale else None)
    sample.check_comparable(table.name, "Check the file and {score_column}.")
    samples = {name: collect(parts, (), None) for name, parts in criteria.items()}
    return assess(sample, system, training, samples, wording), sample


def _export(
    opened: Input, columns: Columns, grading: Grading | None, warn: Warn
) -> tuple[Table, GradeColumn | None]:
    """The table of essays, and its column of grades if it is an LMS's export."""
    table, worksheet = opened
    if worksheet or not columns.submissions:
        return table, worksheet_column(worksheet, columns, grading, warn) if grading else None
    if not is_gradebook(table.columns):
        cause = f"{table.name} is not a Moodle grading worksheet or a Canvas gradebook."
        raise InputError.coded("submissions_unused", cause, "Leave out {submissions}.")
    book, essays = Gradebook.of(table), read_class(str(columns.submissions), columns, warn)
    # If a student handed in several files, none is known to have earned the grade.
    index = EssayIndex(by_id(essay for essay in essays if not essay.handed_in.several))
    records = (
        replace(student.row, cells={"id": user, "text": index.text(user), **student.row.cells})
        for user, student in book.students.items()
    )
    table = replace(table, columns=["id", "text", "score", *table.columns], records=records)
    return table, book.grade_column(columns.score.given, grading, warn)


def _with_score(record: Record, exported: GradeColumn) -> Record:
    """The record with its grade, converted to the scale, in the column `score`."""
    rating = exported.read(record)
    shown = exported.grading.show(rating) if isinstance(rating, float) else rating or ""
    return replace(record, cells={**record.cells, "score": shown})


def _choose(
    table: Table, columns: Columns, ratings: Ratings, scoring: Scoring | None, warn: Warn
) -> tuple[Table, Columns, Ratings]:
    """Choose the columns. Refuse any that are missing, or that compare the system with itself."""
    names, criteria = table.columns, list[str]()
    if scoring and scoring.prompt is None and columns.prompt.find(names):  # Rows name prompts.
        infos = scoring.engine.library.infos().values()
        criteria = [criterion.name for info in infos for criterion in info.criteria]
    elif scoring:
        criteria = list(scoring.engine.library.fitted(scoring.prompt).rubric.names)
    of_criteria = {column for name in criteria for column in marking.criterion_columns(name, names)}
    need_score = bool(columns.scores or not of_criteria)
    others = replace(
        table, columns=[c for c in names if c not in of_criteria or c in columns.scores]
    )
    beside = ratings.second, ratings.predicted
    table, columns = choose_columns(
        others, columns, warn, need_text=bool(scoring), need_score=need_score, beside=beside
    )
    table = replace(table, columns=names)
    human = columns.score.column(table, required=True) if need_score else None
    compared = [human, *(role.column(table) for role in beside)]
    if twice := [name for name in compared if name and compared.count(name) > 1]:
        cause = f"The column {twice[0]!r} would be compared with itself."
        raise InputError.coded("same_column_twice", cause, _NAME_THE_HUMANS)
    is_guessed = human is None or (human == "score" and not columns.score.given)
    if is_guessed and marking.is_our_output(table):
        cause = f"{table.name} is this program's output, so its column 'score' is the model's."
        raise InputError.coded("model_score_as_human", cause, _NAME_THE_HUMANS)
    for role in ratings.groups:
        role.column(table)
    return table, columns, replace(ratings, human=columns.score if need_score else None)


def _rubric_of(engine: Engine, prompt: str | None) -> Rubric:
    try:
        return engine.library.fitted(prompt).rubric
    except UnknownPromptError:
        return engine.library.fitted(None).rubric


def _scored_rows(
    essays: Iterator[Essay],
    table: Table,
    ratings: Ratings,
    scoring: Scoring,
    exported: GradeColumn | None,
) -> tuple[list[Row], dict[str, list[Row]]]:
    """Score the essays, and give their rows on the total and on each criterion."""
    rows, criteria, entered = list[Row](), dict[str, list[Row]](), {}
    rubric_of = cache(partial(_rubric_of, scoring.engine))
    for essay, result, _ in scoring.score(essays, table):
        row, parts = _scored_row(essay, result, rubric_of(result.prompt), ratings, table)
        seen = result.raw is not None and scoring.engine.trained_on(essay.text)
        if exported and not isinstance(row.human, RaterCode):
            entered[len(rows)] = exported.entered(essay.record, essay.text)
        rows.append(replace(row, trained_on=seen))
        for name, part in parts.items():
            criteria.setdefault(name, []).append(replace(part, trained_on=seen))
    if scoring.returned and entered:
        places = list(entered)
        for index in scoring.returned.among(list(entered.values())):
            rows[places[index]] = replace(rows[places[index]], returned=True)
    return rows, criteria


def _scored_row(
    essay: Essay, result: Result, rubric: Rubric, ratings: Ratings, table: Table
) -> tuple[Row, dict[str, Row]]:
    grading = ratings.scale or rubric.total
    row = _row(essay, ratings, essay.error or result.error, grading).with_result(result)
    graded = row.graded or any(part.graded for part in result.criteria.values())
    parts, scores = {}, []
    criteria = () if row.error else result.criteria.items()
    for (name, part), part_grading in zip(criteria, rubric.gradings, strict=False):
        roles = _criterion_roles(name, tuple(table.columns))
        marks = [marking.read_mark(role, essay.record, part_grading) for role in roles]
        human, second, *_ = *marks, None, None
        alone = replace(result, raw=part.raw, interval=part.interval, scale=part.scale)
        rated = replace(row.with_result(alone), human=human, second=second, graded=graded)
        parts[name] = on_even_steps(rated, part_grading)
        scores += [human] if isinstance(human, float) else []
    if ratings.human is None and len(scores) == len(parts) > 0:
        row = replace(row, human=_on_grading(rubric.total_of(scores), rubric.total, grading))
    return on_even_steps(row, grading), parts


@lru_cache(maxsize=256)
def _criterion_roles(name: str, columns: tuple[str, ...]) -> list[Role]:
    return list(map(marking.criterion_role, marking.criterion_columns(name, columns)))


def _on_grading(score: float, given: Grading, wanted: Grading) -> float:
    if wanted == given:
        return score
    convert = conversion(given, wanted)
    return convert.score(score) if convert.cutoffs else convert.raw(given.to_unit(score))


def _saved_rows(essays: Iterable[Essay], ratings: Ratings) -> list[Row]:
    """The rows of a table that holds the system's scores. It need not hold the essays."""
    rows = []
    for essay in essays:
        admitted = admit(essay.text) if essay.text.strip() else None
        refused = isinstance(admitted, Refusal) and (admitted.error or "The essay is blank.")
        graded = (_GRADED.cell(essay.record) or "").strip().lower() == "true"
        row = _row(essay, ratings, essay.error, ratings.scale)
        row = replace(row, refusal=refused or None, graded=graded)
        rows.append(on_even_steps(row, ratings.scale) if ratings.scale else row)
    if sum(bool(row.refusal) for row in rows) > sum(bool(row.words) for row in rows) / 2:
        # The column probably holds links to the essays, so the scores beside it still count.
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
        human=marking.read_mark(ratings.human, record, levels) if ratings.human else None,
        second=marking.read_mark(ratings.second, record, levels),
        predicted=read_score(ratings.predicted, record) if level is None else level,
        prompt=essay.prompt,
        groups=tuple((role.cell(record) or "").strip() or NO_GROUP for role in ratings.groups),
        words=len(words(text)),
        excerpt=text[:_EXCERPT] + ("…" if len(text) > _EXCERPT else ""),
    )
