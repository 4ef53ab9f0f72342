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

from aes_sdk.core.prompts import keeping
from aes_sdk.core.prompts.definition import Definition, Entry
from aes_sdk.core.prompts.stores.memory import MemoryStore
from aes_sdk.core.prompts.stores.prompt_file import prompt_bytes
from aes_sdk.core.result import Result
from aes_sdk.core.scale import Scale, as_number, format_number, snap_one, span, to_unit
from aes_sdk.core.scoring.engine import Engine
from aes_sdk.lms.points import Entered, as_points
from aes_sdk.lms.upload_log import Sent, UploadLog, chance_of_same, essay_key

# The share of an upload's grades that the teacher is taken to keep, and the likelihood ratio that
# is needed. A logged file was probably imported, while a prompt may never have been used.
_LOGGED_KEPT, _LOGGED_RATIO = 0.5, 0.01
_GUESSED_KEPT, _GUESSED_RATIO = 0.75, 5
_BLANKS_RATIO = 100  # Times as much, if most of the grades that an upload would fill are blank.
_CLEARED = 0.1  # Of an imported file's grades, the most that a teacher is taken to clear again.
_EARLIER_STATES = 3
_DECIMALS = re.compile(r"[.,](\d+)")


class _Compared(NamedTuple):
    at: int
    is_same: bool
    chance: float  # That the teacher's own grade would be the same.
    is_blank: bool


_Same = dict[int, float]  # The positions of equal grades, each with its chance.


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
            compared = [export.compare(at, [own.cell], own.chance) for at, own in sent]
            if sum(own.is_blank for own in compared) > max(1, _CLEARED * len(compared)):
                same = _explained(compared, _GUESSED_KEPT, _GUESSED_RATIO)  # Hardly imported.
            else:
                same = _explained(compared, _LOGGED_KEPT, _LOGGED_RATIO)
            if same:
                found.update(same)
                logged |= {own.at for own in compared}
        texts, confirmed = [own.text for own in grades], set[int]()
        entered = {at for at, own in enumerate(grades) if own.cell}
        for name, states in self._prompts(texts):
            best: _Same = {}
            for age, engine in enumerate(states):
                results = engine.score(texts, name)
                if age == 0:
                    confirmed |= export.confirmed(results)
                guessed = export.guessed(results, logged | confirmed, _GUESSED_RATIO * 2**age)
                best = max(best, guessed, key=len)
                if entered <= {*best, *logged, *confirmed}:
                    break
            found.update(best)
            # Once the teacher's grades are learned, the prompt no longer gives these scores.
            guesses = {key: Sent(grades[at].cell, best[at]) for at in best if (key := keys[at])}
            self.log.add_keys(guesses, lambda _: None)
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

    def compare(self, at: int, cells: Sequence[str], chance: float) -> _Compared:
        """A grade with the cells that may have been written for it."""
        is_blank = not self._grades[at].cell
        is_same = not is_blank and any(self._shows(at, cell) for cell in cells)
        return _Compared(at, is_same, chance, is_blank)

    def _shows(self, at: int, written: str) -> bool:
        own = self._grades[at]
        shown, sent = as_number(own.cell), as_number(written)
        if shown is not None and sent is not None:
            return abs(shown - sent) <= self._unit / 2 + 1e-9
        return written.casefold() in (own.cell.casefold(), (own.level or "").casefold())

    def confirmed(self, results: Sequence[Result]) -> set[int]:
        """The grades that the prompt already holds as the teacher's."""
        return {at for at, r in enumerate(results) if r.graded and self._compare(at, r).is_same}

    def guessed(self, results: Sequence[Result], skipped: set[int], ratio: float) -> _Same:
        """The grades that seem to be these results, with or without `--scale 0:maximum`."""
        scored = {
            at: own
            for at, own in enumerate(results)
            if own.score is not None and not own.graded and at not in skipped
        }
        spread = {at: _spread(own, self._grades[at].maximum) for at, own in scored.items()}
        return self._uploaded(scored, ratio) or self._uploaded(spread, 2 * ratio)

    def _uploaded(self, results: dict[int, Result], ratio: float) -> _Same:
        """Flagged essays are sent only on request, so they must not dilute the evidence."""
        every = [self._compare(at, own) for at, own in results.items()]
        ready = [own for own in every if results[own.at].ready]
        flagged = [own for own in every if not (results[own.at].ready or own.is_blank)]

        def same_in(group: list[_Compared]) -> _Same:
            same = _explained(group, _GUESSED_KEPT, ratio)
            return same if len(same) > 1 else {}

        were_all_sent = same_in(flagged) or all(own.is_same for own in flagged)
        return (same_in(ready + flagged) if were_all_sent else {}) or same_in(ready)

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
        return self.compare(at, cells, chance)


def _spread(result: Result, maximum: float | None) -> Result:
    """The result as `--scale 0:maximum` reports it."""
    if not maximum or result.label or result.raw is None:
        return result
    scale = Scale(0, maximum)
    score = snap_one(to_unit(result.raw, result.scale) * maximum, scale)
    return replace(result, score=score, scale=scale)


def _explained(compared: Sequence[_Compared], kept: float, ratio: float) -> _Same:
    """The equal grades, if an upload is at least `ratio` times as likely as chance agreement."""
    same = {own.at: own.chance for own in compared if own.is_same}
    if sum(own.is_blank for own in compared) > len(same):
        ratio *= _BLANKS_RATIO
    evidence = sum(
        math.log(1 - kept + (kept / max(own.chance, 0.01) if own.is_same else 0))
        for own in compared
        if not own.is_blank
    )
    return same if evidence >= math.log(ratio) else {}
