"""Scores a stream of essays in bounded memory, each on its own row's prompt."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from aes_sdk.core.errors import Problem, UnknownPromptError
from aes_sdk.core.flags import Flag
from aes_sdk.core.grading import Grading
from aes_sdk.core.result import Result
from aes_sdk.core.scoring.engine import Engine
from aes_sdk.core.text.admission import Refusal
from aes_sdk.formats.essays import Essay, some_of
from aes_sdk.formats.output.rows import Outcome, Scored
from aes_sdk.formats.records import Warn

_ESSAYS_AT_ONCE, _CHARACTERS_AT_ONCE = 32, 1_000_000
_NAMES_REMEMBERED = 1000


def score_stream(
    engine: Engine,
    essays: Iterator[Essay],
    prompt: str | None,
    scale: Grading | None,
    warn: Warn,
    explain: bool = False,
) -> Iterator[Scored]:
    """Chunks of essays with their results, in order. `prompt` overrides each row's own."""

    @lru_cache(maxsize=_NAMES_REMEMBERED)
    def is_known(name: str) -> bool:
        try:
            engine.score([], name)
        except UnknownPromptError:  # A damaged prompt file is not unknown: that error stands.
            return False
        return True

    unknown: dict[str, None] = {}
    for chunk in in_chunks(essays):
        by_prompt: dict[str | None, list[int]] = {}
        for position, essay in enumerate(chunk):
            by_prompt.setdefault(essay.prompt if prompt is None else prompt, []).append(position)
        found: dict[int, Outcome] = {}
        for name, positions in by_prompt.items():
            is_unknown = prompt is None and name is not None and not is_known(name)
            if name and is_unknown and len(unknown) < _NAMES_REMEMBERED:
                unknown[name] = None
            alike = [chunk[position] for position in positions]
            scored = outcomes_of(engine, alike, name, scale, explain, general=is_unknown)
            found.update(zip(positions, scored, strict=True))
        yield [found[position] for position in range(len(chunk))]
    if unknown:
        warn(unknown_prompts(list(unknown)))


def outcomes_of(
    engine: Engine,
    essays: Sequence[Essay],
    prompt: str | None,
    scale: Grading | None,
    explain: bool,
    general: bool = False,
) -> Scored:
    """Score or explain on one prompt. With `general`, the general references stand in for it."""
    texts = [Refusal(Flag.UNREADABLE, e.error, e.text) if e.error else e.text for e in essays]
    if explain:
        explained = engine.explain(texts, prompt, scale, general)
        outcomes = map(Outcome, essays, [feedback.result for feedback in explained], explained)
    else:
        outcomes = map(Outcome, essays, engine.score(texts, prompt, scale, general))
    return [outcome.changed(as_read(outcome.result, outcome.essay)) for outcome in outcomes]


def as_read(result: Result, essay: Essay) -> Result:
    """The result, flagged if its student handed in several files."""
    several = essay.record.submission and essay.record.submission.several
    return replace(result, flags=(*result.flags, Flag.SEVERAL_FILES)) if several else result


def unknown_prompts(names: list[str]) -> Problem:
    """The warning for names in a prompt column that no prompt has."""
    return Problem(
        "unknown_prompts",
        f"Unknown prompt(s): {some_of(names)}. Their essays were scored on the general "
        "references and flagged uncalibrated.",
        "Add graded essays with {add_prompt}.",
    )


def in_chunks(essays: Iterator[Essay]) -> Iterator[list[Essay]]:
    """Split essays into the chunks that are scored together. The split is deterministic."""
    chunk: list[Essay] = []
    for essay in essays:
        chunk.append(essay)
        if len(chunk) == _ESSAYS_AT_ONCE or sum(len(e.text) for e in chunk) > _CHARACTERS_AT_ONCE:
            yield chunk
            chunk = []
    if chunk:
        yield chunk
