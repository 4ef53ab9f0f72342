"""Tells the program's own grades from the teacher's, in an export from an LMS.

No export says who gave a grade. So its grades are compared with those in the upload log, and with
those that the stored prompts give. A teacher often agrees with the model too, so equal grades count
as the program's only if an upload explains them better than chance does.
"""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from aes_sdk.io.lms.points import as_points
from aes_sdk.io.lms.upload_log import UploadLog, chance_of_same, essay_key
from aes_sdk.prompts import keeping
from aes_sdk.prompts.definition import Definition, Entry
from aes_sdk.prompts.stores.memory import MemoryStore
from aes_sdk.prompts.stores.prompt_file import prompt_bytes
from aes_sdk.result import Result
from aes_sdk.scale import Scale, as_number, format_number, snap_one, span, to_unit
from aes_sdk.scoring.engine import Engine

# The share of an upload's grades that the teacher is taken to keep, and the likelihood ratio that
# is needed. A logged file was probably imported, while a prompt may never have been used.
_LOGGED_KEPT, _LOGGED_RATIO = 0.5, 0.01
_GUESSED_KEPT, _GUESSED_RATIO = 0.75, 5
_EARLIER_STATES = 3
_DECIMALS = re.compile(r"[.,](\d+)")


class Entered(NamedTuple):
    """One student's grade as an export shows it."""

    text: str
    cell: str
    maximum: float | None = None  # What the cell is out of, if it is in points.
    level: str | None = None  # The level that it was read as.


class _Compared(NamedTuple):
    at: int
    is_same: bool
    chance: float  # That the teacher's own grade would be the same.


@dataclass(frozen=True)
class ReturnedGrades:
    """`prompt` is the one that the grades are for. It need not exist yet."""

    engine: Engine
    log: UploadLog
    prompt: str | None

    def among(self, grades: Sequence[Entered]) -> set[int]:
        """The positions of the grades that the program gave."""
        export, found, logged = _Export(grades), set[int](), set[int]()
        keys = [essay_key(own.text) for own in grades]
        for upload in self.log.uploads():
            sent = [(at, upload[key]) for at, key in enumerate(keys) if key in upload]
            compared = [_Compared(at, export.shows(at, own.cell), own.chance) for at, own in sent]
            if same := _explained(compared, _LOGGED_KEPT, _LOGGED_RATIO):
                found |= same
                logged |= {own.at for own in compared}
        texts, confirmed = [own.text for own in grades], set[int]()
        for name, states in self._prompts(texts):
            best = set[int]()
            for age, engine in enumerate(states):
                results = engine.score(texts, name)
                if age == 0:
                    confirmed |= export.confirmed(results)
                guessed = export.guessed(results, logged | confirmed, _GUESSED_RATIO * 2**age)
                best = max(best, guessed, key=len)
                if len(best | logged | confirmed) == len(grades):
                    break
            found |= best
        return found - confirmed

    def _prompts(self, texts: list[str]) -> Iterator[tuple[str | None, Iterator[Engine]]]:
        """Those that may have scored this class: the one named, and any that holds its essays."""
        digests, library = {Entry(text, ()).digest for text in texts}, self.engine.library
        is_stored = False
        for prompt in keeping.read_all(library.store, lambda _: None):
            is_stored |= prompt.name == self.prompt
            if prompt.name == self.prompt or any(own.digest in digests for own in prompt.entries):
                yield prompt.name, self._states(prompt, digests)
        if self.prompt and not is_stored and self.prompt in library:
            yield self.prompt, iter([self.engine])

    def _states(self, prompt: Definition, digests: set[str]) -> Iterator[Engine]:
        """The prompt as it is, and as it was before its latest groups of grades were added."""
        yield self.engine
        kinds = [(own.digest in digests, own.is_correction) for own in prompt.entries]
        ends = [at for at in range(1, len(kinds)) if kinds[at] != kinds[at - 1]]
        key = self.engine.learner.key
        cache = self.engine.library.store.read_cache(prompt.name, key)  # Spares the encoding.
        for end in reversed(ends[-_EARLIER_STATES:]):
            content, store = (
                prompt_bytes(replace(prompt, entries=prompt.entries[:end])),
                MemoryStore(),
            )
            store.write(prompt.name, content, None, {key: cache} if cache else {})
            yield self.engine.with_store(store)


class _Export:
    """Compares an export's grades with what an upload would have written."""

    def __init__(self, grades: Sequence[Entered]) -> None:
        self._grades = grades
        decimals = [len(match[1]) for own in grades if (match := _DECIMALS.search(own.cell))]
        self._unit = 10.0 ** -max(decimals, default=0)  # Moodle may show grades rounded.

    def shows(self, at: int, written: str) -> bool:
        """Whether the grade is the one that was written."""
        own = self._grades[at]
        shown, sent = as_number(own.cell), as_number(written)
        if shown is not None and sent is not None:
            return abs(shown - sent) <= self._unit / 2 + 1e-9
        return written.casefold() in (own.cell.casefold(), (own.level or "").casefold())

    def confirmed(self, results: Sequence[Result]) -> set[int]:
        """The grades that the prompt already holds as the teacher's."""
        return {at for at, r in enumerate(results) if r.graded and self._compare(at, r).is_same}

    def guessed(self, results: Sequence[Result], skipped: set[int], ratio: float) -> set[int]:
        """The grades that seem to be these results, with or without `--scale 0:maximum`."""
        scored = {
            at: own
            for at, own in enumerate(results)
            if own.score is not None and not own.graded and at not in skipped
        }
        spread = {at: _spread(own, self._grades[at].maximum) for at, own in scored.items()}
        return self._uploaded(scored, ratio) or self._uploaded(spread, 2 * ratio)

    def _uploaded(self, results: dict[int, Result], ratio: float) -> set[int]:
        """Flagged essays are sent only on request, so they must not dilute the evidence."""
        every = [self._compare(at, own) for at, own in results.items()]
        ready = [own for own in every if results[own.at].ready]
        flagged = [own for own in every if not results[own.at].ready]

        def same_in(group: list[_Compared]) -> set[int]:
            same = _explained(group, _GUESSED_KEPT, ratio)
            return same if len(same) > 1 else set()

        were_all_sent = same_in(flagged) or all(own.is_same for own in flagged)
        return (same_in(every) if were_all_sent else set()) or same_in(ready)

    def _compare(self, at: int, result: Result) -> _Compared:
        assert result.score is not None
        chance, maximum = chance_of_same(result), self._grades[at].maximum
        if result.label:
            cells = [result.label, *([format_number(result.points)] if result.points else [])]
        else:
            cells = [format_number(as_points(result.score, result.scale, maximum))]
            step = result.scale.step * (maximum / span(result.scale) if maximum else 1)
            chance = 1 - (1 - chance) ** max(self._unit / step, 1)
        # Confidence is cautious, and a predictable teacher must not be taken for the program.
        chance += (1 - chance) * chance**2
        return _Compared(at, any(self.shows(at, cell) for cell in cells), chance)


def _spread(result: Result, maximum: float | None) -> Result:
    """The result as `--scale 0:maximum` reports it."""
    if not maximum or result.label or result.raw is None:
        return result
    scale = Scale(0, maximum)
    score = snap_one(to_unit(result.raw, result.scale) * maximum, scale)
    return replace(result, score=score, scale=scale)


def _explained(compared: Sequence[_Compared], kept: float, ratio: float) -> set[int]:
    """The equal grades, if an upload is at least `ratio` times as likely as chance agreement."""
    evidence = sum(
        math.log(1 - kept + (kept / max(own.chance, 0.01) if own.is_same else 0))
        for own in compared
    )
    return {own.at for own in compared if own.is_same} if evidence >= math.log(ratio) else set()
