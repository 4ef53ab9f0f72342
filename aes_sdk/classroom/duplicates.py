"""Flags the copies in a stream of results, and takes the teacher's grade from them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from itertools import count

from aes_sdk.classroom.batch import as_read
from aes_sdk.classroom.model import author_of
from aes_sdk.core.flags import Flag
from aes_sdk.core.grading import Grading
from aes_sdk.core.result import Result
from aes_sdk.core.scoring.copies import (
    CopyVerdict,
    Hashed,
    Originals,
    comparing,
    originals_of,
)
from aes_sdk.core.scoring.engine import Engine
from aes_sdk.core.scoring.writers import Writer, without_ending
from aes_sdk.formats.essays import Essay
from aes_sdk.formats.output.rows import Outcome, Scored, held_back
from aes_sdk.formats.tables.columns import Role

OriginalsOf = Callable[[str | None], Originals]
WithHashes = list[tuple[Outcome, Hashed | None]]

# If a table's ids are per essay or per row, this column shows which rows are one student's.
AUTHOR = Role("student", "", ("student_id", "user_id", "username", "email", "email_address"))


def flag_duplicates(
    chunks: Iterable[Scored],
    engine: Engine,
    scale: Grading | None = None,
    originals: OriginalsOf | None = None,
) -> Iterator[Scored]:
    """The same results, with both sides of each copy flagged.

    `scale` is what they were scored on. `originals` stands in for the engine's prompts.
    """
    originals = lru_cache(originals or partial(originals_of, engine))
    hashed = (with_hashes(scored, originals) for scored in chunks)
    return flag_hashed(hashed, engine, scale, originals)


def with_hashes(scored: Scored, originals: OriginalsOf) -> WithHashes:
    """Each outcome with its essay's hashes, if it has a score."""
    return [
        (
            each,
            None
            if each.result.score is None
            else originals(each.result.prompt).hashed(each.essay.text),
        )
        for each in scored
    ]


def flag_hashed(
    chunks: Iterable[WithHashes],
    engine: Engine,
    scale: Grading | None = None,
    originals: OriginalsOf | None = None,
) -> Iterator[Scored]:
    """Flag copies from hashes. Results are held until the end, as a copy may be the last row."""
    rows = count(1)
    with comparing(originals or partial(originals_of, engine)) as comparison:

        def add(outcome: Outcome, hashed: Hashed | None) -> tuple[int, Writer] | None:
            student = student_of(outcome.essay, next(rows))
            return hashed and (comparison.add(outcome.result.prompt, student, hashed), student)

        def added() -> Iterator[list[tuple[Outcome, tuple[int, Writer] | None]]]:
            yield from ([(pair[0], add(*pair)) for pair in chunk] for chunk in chunks)
            comparison.finish()

        for chunk in held_back(added()):
            yield [
                with_verdict(outcome, comparison.verdict(*key), engine, scale) if key else outcome
                for outcome, key in chunk
            ]


def student_of(essay: Essay, row: int) -> Writer:
    """The essay's author. Each row without an id counts as a separate one."""
    told, shown = essay.record.submission, essay.id.strip() or f"row {row}"
    person = (AUTHOR.cell(essay.record) or "").strip()
    known_as = person or (without_ending(shown) if essay.has_id else f"in row {row}")
    aliases = filter(None, (person, told.student if told else essay.name))
    return Writer(shown, author_of(told.group if told else "", known_as), (*aliases,), essay.has_id)


def has_grade(result: Result) -> bool:
    """Whether it holds a score of the teacher's, if only on one criterion."""
    return result.graded or any(criterion.graded for criterion in result.criteria.values())


def with_verdict(
    outcome: Outcome, verdict: CopyVerdict, engine: Engine, scale: Grading | None
) -> Outcome:
    """An essay that was given another student's grade is scored again, as one that has none."""
    essay, result, _ = outcome
    if has_grade(result) and (verdict.scores or not verdict.keeps_grade):
        again = engine.score_as_graded(essay.text, result.prompt, scale, verdict.scores)
        result = as_read(again, essay)
    if verdict.copies:
        result = replace(result, flags=(*result.flags, Flag.DUPLICATE), copies=verdict.copies)
    return outcome if result is outcome.result else outcome.changed(result)
