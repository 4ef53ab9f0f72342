"""Tells the program's own grades from the teacher's, in an export from an LMS.

No export says who gave a grade. So its grades are compared with those in the upload log, and with
those that the stored prompts give. A teacher often agrees with the model too, so equal grades count
as the program's only if an upload explains them better than chance does.
"""

import hashlib
import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from aes_sdk.core.errors import Problem
from aes_sdk.core.grading import Grading
from aes_sdk.core.prompts.definition import Definition, Entry
from aes_sdk.core.prompts.stores import MemoryStore
from aes_sdk.core.prompts.stores.prompt_file import prompt_bytes, read_all
from aes_sdk.core.result import Result
from aes_sdk.core.scale import Scale, as_number, format_number, span, to_unit
from aes_sdk.core.scoring.engine import Engine
from aes_sdk.core.system.files import atomic_path
from aes_sdk.core.text.admission import admit
from aes_sdk.core.text.prepared import Prose
from aes_sdk.formats.records import Warn, quiet
from aes_sdk.lms.points import Entered, as_points, level_points

# The share of an upload's grades that the teacher is taken to keep, and the likelihood ratio that
# is needed. A logged file was probably imported, while a prompt may never have been used.
_LOGGED_KEPT, _LOGGED_RATIO = 0.5, 0.01
_GUESSED_KEPT, _GUESSED_RATIO = 0.75, 5
_BLANKS_RATIO = 100  # A further factor, if most grades that an upload would fill are blank.
_CLEARED = 0.1  # Of an imported file's grades, the most that a teacher is taken to clear again.
_EARLIER_REVISIONS = 3
_LOG_VERSION = 1
_NEAR_ENOUGH = 0.05  # `Result.confidence` is for a score within this share of the scale.
_DECIMALS = re.compile(r"[.,](\d+)")


class Sent(NamedTuple):
    """One grade as it was written, and the chance that the teacher would give the same."""

    cell: str
    chance: float


@dataclass(frozen=True)
class UploadLog:
    """A JSON file for each upload, with a hash of each essay's prose, and no id, name or text.

    It is kept apart from the prompts, so that it outlasts one that is replaced or removed.
    """

    folder: Path

    def record(self, written: Iterable[tuple[str, Result, str]], warn: Warn) -> None:
        """Log one upload: each essay's text, its result and the grade as it was written."""
        grades = {
            key: Sent(grade, chance_of_same(result))
            for text, result, grade in written
            if not result.graded and (key := essay_key(text))
        }
        self.add_keys(grades, warn)

    def add_keys(self, grades: dict[str, Sent], warn: Warn) -> None:
        """Log grades by `essay_key`. A folder that cannot be written stops no upload."""
        if not grades:
            return
        content = json.dumps({"format_version": _LOG_VERSION, "grades": grades}).encode()
        path = self.folder / f"{hashlib.sha256(content).hexdigest()[:16]}.json"
        try:
            for folder in (self.folder.parent, self.folder):
                folder.mkdir(0o700, parents=True, exist_ok=True)
            with atomic_path(path, private=True) as scratch:
                scratch.write_bytes(content)
        except OSError as error:
            cause = f"These grades were not logged as the program's: {error}."
            warn(Problem("upload_not_logged", cause, "Check {prompts_dir}."))

    def uploads(self) -> Iterator[dict[str, Sent]]:
        """Each upload's grades by `essay_key`. A damaged file hides no other."""
        for path in sorted(self.folder.glob("*.json")):
            with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
                grades = json.loads(path.read_bytes())["grades"].items()
                yield {key: Sent(str(cell), float(chance)) for key, (cell, chance) in grades}


def essay_key(text: str) -> str | None:
    """A hash of the essay's prose, the same in any file format. None if it has no prose."""
    prose = admit(text)
    return prose.fingerprint if isinstance(prose, Prose) else None


def chance_of_same(result: Result) -> float:
    """The probability that the teacher would give exactly this score."""
    scale, confidence = result.scale, result.confidence or 0.5
    if result.label or result.score in (scale.min, scale.max):  # Teachers favour the ends.
        return confidence
    return confidence / (2 * math.floor(_NEAR_ENOUGH * span(scale) / scale.step + 1e-9) + 1)


class _Compared(NamedTuple):
    """One entered grade beside the one that an upload had for that essay."""

    position: int
    is_same: bool
    chance: float  # That the teacher's grade would be the same by itself.
    is_blank: bool


_Same = dict[int, float]  # The positions of equal grades, each with its chance.


@dataclass(frozen=True)
class ReturnedGrades:
    """Finds the program's grades in an export. They are for `prompt`, which may not exist yet."""

    engine: Engine
    log: UploadLog
    prompt: str | None

    def among(self, grades: Sequence[Entered]) -> set[int]:
        """The positions of the grades that the program gave."""
        export, texts = _Export(grades), [grade.text for grade in grades]
        keys, confirmed = list(map(essay_key, texts)), set[int]()
        found, logged = self._in_log(export, keys)
        entered = {position for position, grade in enumerate(grades) if grade.cell}
        for name, revisions in self._prompts(texts):
            best: _Same = {}
            for age, engine in enumerate(revisions):
                results = engine.score(texts, name)
                if age == 0:
                    confirmed |= export.confirmed(results)
                guessed = export.guessed(results, logged | confirmed, _GUESSED_RATIO * 2**age)
                best = max(best, guessed, key=len)
                if entered <= {*best, *logged, *confirmed}:
                    break
            found.update(best)
            # Once the teacher's grades are learned, the prompt no longer gives these scores.
            guesses = {key: Sent(grades[i].cell, best[i]) for i in best if (key := keys[i])}
            self.log.add_keys(guesses, quiet)
        return found - confirmed

    def _in_log(self, export: "_Export", keys: list[str | None]) -> tuple[set[int], set[int]]:
        """The grades that logged uploads explain, and all the essays of those uploads."""
        found, logged = set[int](), set[int]()
        for upload in self.log.uploads():
            sent = {position: upload[key] for position, key in enumerate(keys) if key in upload}
            compared = [export.compare(i, [cell], chance) for i, (cell, chance) in sent.items()]
            if sum(grade.is_blank for grade in compared) > max(1, _CLEARED * len(compared)):
                same = _explained(compared, _GUESSED_KEPT, _GUESSED_RATIO)  # Likely not imported.
            else:
                same = _explained(compared, _LOGGED_KEPT, _LOGGED_RATIO)
            if same:
                found.update(same)
                logged.update(sent)
        return found, logged

    def _prompts(self, texts: list[str]) -> Iterator[tuple[str | None, Iterator[Engine]]]:
        """The prompts that may have scored this class: the named one, and any with its essays."""
        digests, library = {Entry(text, ()).digest for text in texts}, self.engine.library
        is_stored = False
        for prompt in read_all(library.store, quiet):
            is_stored |= prompt.name == self.prompt
            if prompt.name == self.prompt or any(e.digest in digests for e in prompt.entries):
                yield prompt.name, self._revisions(prompt, digests)
        if self.prompt and not is_stored and self.prompt in library:
            yield self.prompt, iter([self.engine])

    def _revisions(self, prompt: Definition, digests: set[str]) -> Iterator[Engine]:
        """The prompt as it is, and as it was before its latest groups of grades were added."""
        yield self.engine
        kinds = [(entry.digest in digests, entry.is_correction) for entry in prompt.entries]
        ends = [end for end in range(1, len(kinds)) if kinds[end] != kinds[end - 1]]
        key = self.engine.learner.key
        cache = self.engine.library.store.read_cache(prompt.name, key)  # Spares the encoding.
        for end in reversed(ends[-_EARLIER_REVISIONS:]):
            store, earlier = MemoryStore(), replace(prompt, entries=prompt.entries[:end])
            store.write(prompt.name, prompt_bytes(earlier), None, {key: cache} if cache else {})
            yield self.engine.with_store(store)


class _Export:
    """Compares an export's grades with what an upload would have written."""

    def __init__(self, grades: Sequence[Entered]) -> None:
        self._grades = grades
        decimals = [len(match[1]) for grade in grades if (match := _DECIMALS.search(grade.cell))]
        self._unit = 10.0 ** -max(decimals, default=0)  # Moodle may show grades rounded.

    def compare(self, position: int, cells: Sequence[str], chance: float) -> _Compared:
        """Compare an entered grade with the cells that an upload may have had for it."""
        grade = self._grades[position]
        is_same = bool(grade.cell) and any(self._shows(grade, cell) for cell in cells)
        return _Compared(position, is_same, chance, not grade.cell)

    def _shows(self, grade: Entered, written: str) -> bool:
        shown, sent = as_number(grade.cell), as_number(written)
        if shown is not None and sent is not None:
            return abs(shown - sent) <= self._unit / 2 + 1e-9
        return written.casefold() in (grade.cell.casefold(), (grade.level or "").casefold())

    def confirmed(self, results: Sequence[Result]) -> set[int]:
        """The grades that the prompt already holds as the teacher's."""
        return {i for i, r in enumerate(results) if r.graded and self._with_result(i, r).is_same}

    def guessed(self, results: Sequence[Result], skipped: set[int], ratio: float) -> _Same:
        """The grades that match these results, as they are or stretched from 0 to the maximum."""
        scored = {
            position: result
            for position, result in enumerate(results)
            if result.score is not None and not result.graded and position not in skipped
        }
        spread = {i: _spread(result, self._grades[i].maximum) for i, result in scored.items()}
        return self._uploaded(scored, ratio) or self._uploaded(spread, 2 * ratio)

    def _uploaded(self, results: dict[int, Result], ratio: float) -> _Same:
        """The grades that an upload explains. Flagged essays count only if they seem sent too."""
        every = [self._with_result(*pair) for pair in results.items()]
        ready = [grade for grade in every if results[grade.position].ready]
        flagged = [
            grade for grade in every if not (results[grade.position].ready or grade.is_blank)
        ]

        def same_in(group: list[_Compared]) -> _Same:
            same = _explained(group, _GUESSED_KEPT, ratio)
            return same if len(same) > 1 else {}

        were_all_sent = same_in(flagged) or all(grade.is_same for grade in flagged)
        return (same_in(ready + flagged) if were_all_sent else {}) or same_in(ready)

    def _with_result(self, position: int, result: Result) -> _Compared:
        assert result.score is not None
        chance, maximum = chance_of_same(result), self._grades[position].maximum
        if result.label:
            points = result.points and level_points(result.points, result.scale, maximum)
            cells = [result.label, *([format_number(points)] if points else [])]
        else:
            cells = [format_number(as_points(result.score, result.scale, maximum))]
            step = result.scale.step * (maximum / span(result.scale) if maximum else 1)
            chance = 1 - (1 - chance) ** max(self._unit / step, 1)
        # Confidence is cautious, and a predictable teacher must not be taken for the program.
        chance += (1 - chance) * chance**2
        return self.compare(position, cells, chance)


def _spread(result: Result, maximum: float | None) -> Result:
    """The result on the scale from 0 to `maximum`."""
    if not maximum or result.label or result.raw is None:
        return result
    scale = Scale(0, maximum)
    score = Grading(scale).nearest(to_unit(result.raw, result.scale) * maximum)
    return replace(result, score=score, scale=scale)


def _explained(compared: Sequence[_Compared], kept: float, ratio: float) -> _Same:
    """The equal grades, if an upload is at least `ratio` times as likely as chance agreement."""
    same = {grade.position: grade.chance for grade in compared if grade.is_same}
    if sum(grade.is_blank for grade in compared) > len(same):
        ratio *= _BLANKS_RATIO
    evidence = sum(
        math.log(1 - kept + (kept / max(grade.chance, 0.01) if grade.is_same else 0))
        for grade in compared
        if not grade.is_blank
    )
    return same if evidence >= math.log(ratio) else {}
