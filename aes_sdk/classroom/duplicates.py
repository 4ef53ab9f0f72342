"""Flags the copies in a stream of results, and takes the teacher's grade from them."""

import pickle
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from tempfile import SpooledTemporaryFile

from aes_sdk.classroom.batch import as_read
from aes_sdk.core.flags import Flag
from aes_sdk.core.grading import Grading
from aes_sdk.core.result import Result
from aes_sdk.core.scoring.authors import Student, without_ending
from aes_sdk.core.scoring.copies import Comparison, Verdict, comparing
from aes_sdk.core.scoring.engine import Engine
from aes_sdk.core.scoring.originals import Originals, originals_of
from aes_sdk.formats import limits
from aes_sdk.formats.essays import Essay
from aes_sdk.formats.output.rows import Outcome, Scored
from aes_sdk.formats.tables.columns import Role

_HELD_IN_MEMORY = 16 * limits.MB
# Where a table's ids are its essays' or its rows', this tells that two are one student's.
_AUTHOR = Role("student", "", ("student_id", "user_id", "username", "email", "email_address"))


def flag_duplicates(
    chunks: Iterator[Scored],
    engine: Engine,
    scale: Grading | None = None,
    while_held: Callable[[Iterator[Scored]], Iterator[Scored]] = iter,
    originals: Callable[[str | None], Originals] | None = None,
) -> Iterator[Scored]:
    """The same results, with both sides of each copy flagged. `scale` is what they were scored on.

    A copy may be the last row, so the results wait in a temporary file until all are known. They
    pass through `while_held` on their way there. `originals` stands in for the engine's prompts.
    """
    with (
        comparing(originals or partial(originals_of, engine)) as comparison,
        SpooledTemporaryFile(_HELD_IN_MEMORY) as held,
    ):
        count = rows = 0
        for scored in while_held(chunks):
            added = [_add(comparison, own, row) for row, own in enumerate(scored, rows + 1)]
            pickle.dump((scored, added), held)
            count, rows = count + 1, rows + len(scored)
        comparison.finish()
        held.seek(0)
        for _ in range(count):
            yield [
                with_verdict(own, comparison.verdict(*added), engine, scale) if added else own
                for own, added in zip(*pickle.load(held), strict=True)
            ]


def _add(comparison: Comparison, outcome: Outcome, row: int) -> tuple[int, Student] | None:
    essay, result, _ = outcome
    if result.score is None:
        return None
    student = student_of(essay, row)
    hashed = comparison.originals_of(result.prompt).hashed(essay.text)
    return hashed and (comparison.add(result.prompt, student, hashed), student)


def student_of(essay: Essay, row: int) -> Student:
    """A group's members count as one author, and each row without an id as another."""
    handed_in, shown = essay.record.submission, essay.id.strip() or f"row {row}"
    person = (_AUTHOR.cell(essay.record) or "").strip()
    if handed_in and handed_in.group:
        author = f"group {handed_in.group}"
    elif person or essay.has_id:
        author = f"student {person or without_ending(shown)}"
    else:
        author = f"row {row}"
    aliases = person, handed_in.student if handed_in else essay.name
    return Student(shown, author, tuple(filter(None, aliases)), essay.has_id)


def has_grade(result: Result) -> bool:
    """Whether it holds a score of the teacher's, if only on one criterion."""
    return result.graded or any(own.graded for own in result.criteria.values())


def with_verdict(
    outcome: Outcome, verdict: Verdict, engine: Engine, scale: Grading | None
) -> Outcome:
    """An essay that was given another student's grade is scored again, as one that has none."""
    essay, result, _ = outcome
    if has_grade(result) and (verdict.scores or not verdict.keeps_grade):
        again = engine.score_as_graded(essay.text, result.prompt, scale, verdict.scores)
        result = as_read(again, essay)
    if verdict.copies:
        result = replace(result, flags=(*result.flags, Flag.DUPLICATE), copies=verdict.copies)
    return outcome if result is outcome.result else outcome.changed(result)
