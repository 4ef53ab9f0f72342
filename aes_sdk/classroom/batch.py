"""Scores a stream of essays in bounded memory, each on its own row's prompt."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from aes_sdk.core.errors import UnknownPromptError
from aes_sdk.core.flags import Flag
from aes_sdk.core.grading import Grading
from aes_sdk.core.model.concerns import find_concerns, kinds_of
from aes_sdk.core.result import Result
from aes_sdk.core.scoring.engine import Engine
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

    def outcomes(essays: list[Essay], name: str | None) -> Scored:
        texts = ["" if essay.error else essay.text for essay in essays]
        if not explain:
            return list(map(Outcome, essays, engine.score(texts, name, scale)))
        explained = engine.explain(texts, name, scale)
        return list(map(Outcome, essays, [own.result for own in explained], explained))

    unknown: dict[str, None] = {}
    for chunk in in_chunks(essays):
        by_prompt: dict[str | None, list[int]] = {}
        for position, essay in enumerate(chunk):
            name = essay.prompt if prompt is None else prompt
            by_prompt.setdefault(name, []).append(position)
        found: dict[int, Outcome] = {}
        for name, positions in by_prompt.items():
            alike = [chunk[at] for at in positions]
            if prompt is None and name is not None and not is_known(name):
                if len(unknown) < _NAMES_REMEMBERED:
                    unknown[name] = None
                scored = [o.changed(_uncalibrated(o.result, name)) for o in outcomes(alike, None)]
            else:
                scored = outcomes(alike, name)
            found.update(zip(positions, scored, strict=True))
        yield [_with_files_flags(own) for _, own in sorted(found.items())]
    if unknown:
        warn(unknown_prompts(list(unknown)))


def unknown_prompts(names: list[str]) -> str:
    """The warning for names in a prompt column that no prompt has."""
    return (
        f"Unknown prompt(s): {some_of(names)}. Their essays were scored on the general "
        "references and flagged uncalibrated. Add graded essays with `aes prompt add`."
    )


def in_chunks(essays: Iterator[Essay]) -> Iterator[list[Essay]]:
    """As many essays as are scored together. The same essays always fall alike."""
    chunk: list[Essay] = []
    for essay in essays:
        chunk.append(essay)
        if len(chunk) == _ESSAYS_AT_ONCE or sum(len(e.text) for e in chunk) > _CHARACTERS_AT_ONCE:
            yield chunk
            chunk = []
    if chunk:
        yield chunk


def _uncalibrated(result: Result, name: str) -> Result:
    if result.score is None or Flag.UNCALIBRATED in result.flags:
        return replace(result, prompt=name)
    return replace(result, prompt=name, flags=(*result.flags, Flag.UNCALIBRATED))


def _with_files_flags(outcome: Outcome) -> Outcome:
    result = as_read(outcome.result, outcome.essay)
    if outcome.feedback and outcome.essay.error and result.concerns:  # No comment, as with any.
        return Outcome(
            outcome.essay,
            result,
            replace(outcome.feedback, result=result, comment="", next_steps=()),
        )
    return outcome.changed(result)


def as_read(result: Result, essay: Essay) -> Result:
    """With the flags that only the essay's file can tell."""
    if essay.error:
        # It was not scored, but the few words that could be read may be a disclosure.
        concerns = kinds_of(find_concerns(essay.text))
        flags = (Flag.CONCERN, Flag.UNREADABLE) if concerns else (Flag.UNREADABLE,)
        result = replace(result, flags=flags, error=essay.error, concerns=concerns)
    several = essay.record.submission and essay.record.submission.several
    return replace(result, flags=(*result.flags, Flag.SEVERAL_FILES)) if several else result
