"""Flags an essay that the teacher graded, where it stands under more than one name."""

import pickle
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain
from tempfile import SpooledTemporaryFile

from aes_sdk.flags import Flag
from aes_sdk.io import limits
from aes_sdk.io.essays import Essay
from aes_sdk.io.output.rows import Scored
from aes_sdk.result import Result
from aes_sdk.scoring.engine import Engine

_HELD_IN_MEMORY = 16 * limits.MB
_Prose = tuple[str | None, str | None]  # The prompt, and the fingerprint.


def flag_duplicates(
    chunks: Iterator[Scored],
    engine: Engine,
    while_held: Callable[[Iterator[Scored]], Iterator[Scored]] = iter,
) -> Iterator[Scored]:
    """The same results, with all its copies flagged, as their order does not tell who wrote it.

    A copy may be the last row, so from the first graded essay on, the results wait in a temporary
    file until all are known. They pass through `while_held` on their way there.
    """
    for scored in chunks:
        if any(own.result.graded for own in scored):
            yield from _held_back(while_held(chain([scored], chunks)), engine)
            return
        yield scored


def _held_back(chunks: Iterator[Scored], engine: Engine) -> Iterator[Scored]:
    # These hold at most one entry for each of the prompts' graded essays.
    first_author: dict[_Prose, tuple[str, str]] = {}
    copied: set[_Prose] = set()
    with SpooledTemporaryFile(_HELD_IN_MEMORY) as held:
        count = 0
        for scored in chunks:
            graded = {
                at: (result.prompt, engine.fingerprint(essay.text, result.prompt))
                for at, (essay, result, _) in enumerate(scored)
                if result.graded
            }
            for at, prose in graded.items():
                author = _author(scored[at].essay)
                if first_author.setdefault(prose, author) != author:
                    copied.add(prose)
            pickle.dump((scored, graded), held)
            count += 1
        held.seek(0)
        for _ in range(count):
            scored, graded = pickle.load(held)
            yield [
                own.changed(_flagged(own.result)) if graded.get(at) in copied else own
                for at, own in enumerate(scored)
            ]


def _author(essay: Essay) -> tuple[str, str]:
    """A group's members count as one."""
    handed_in = essay.record.submission
    if handed_in and handed_in.group:
        return "group", handed_in.group
    return "student", essay.id.strip()


def _flagged(result: Result) -> Result:
    return replace(result, flags=(*result.flags, Flag.DUPLICATE))
