"""A class's scores as one self-contained page: any concerns, how far to trust it, the essays."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from pathlib import Path
from textwrap import shorten
from typing import NamedTuple, TextIO

from aes_sdk.core.errors import UnknownPromptError
from aes_sdk.core.flags import MAX_CHARACTERS, Flag
from aes_sdk.core.grading import Grading
from aes_sdk.core.prompts.library import PromptLibrary
from aes_sdk.core.prompts.report import PromptInfo, PromptReport, rubric_of
from aes_sdk.core.result import Result
from aes_sdk.core.text.admission import Refusal, admit
from aes_sdk.core.text.document import Ignored
from aes_sdk.core.text.words import normalise_plain
from aes_sdk.formats.output.findings import ADVICE, HIDDEN, Findings, file_of, is_hidden, name_of
from aes_sdk.formats.output.rows import Outcome, Scored
from aes_sdk.formats.pages import charts, render

_OPENING = 140
_LEAST_SURE_ONE_IN, _MOST_LISTED = 5, 60
_TOLD_ELSEWHERE = (Flag.UNCALIBRATED, Flag.UNREADABLE, Flag.TOO_LONG)  # In the summary or error.
_LEFT_OUT: dict[str, str] = {
    Ignored.REFERENCES: "reference list",
    Ignored.TEMPLATE: "the template or assignment",
    Ignored.DECORATION: "rules or blanks",
    Ignored.HIDDEN: "hidden text",
    Ignored.COMMENT: "comments",
    Ignored.SOURCE: "what is copied from the source",
    Ignored.REPEAT: "repeated sentences",
}


class _Row(NamedTuple):
    number: int
    id: str
    student: str
    file: str
    opening: str
    text: str
    interval: str
    reasons: list[str]
    left_out: list[str]
    result: Result


def write_class_report(
    file: TextIO,
    chunks: Iterable[Scored],
    source: str,
    library: PromptLibrary,
    scale: Grading | None,
) -> None:
    """Write the page of the essays that were read from `source`. `scale` is the one asked for."""
    findings = Findings()
    outcomes = list(chain.from_iterable(map(findings.add, chunks)))
    results = [outcome.result for outcome in outcomes]
    prompts: dict[str | None, PromptInfo] = {}
    for name in filter(None, dict.fromkeys(result.prompt for result in results)):
        with suppress(UnknownPromptError):
            prompts[name] = library.describe(name)

    def grading_of(result: Result) -> Grading:
        info = prompts.get(result.prompt)
        return scale or (rubric_of(info).total if info else Grading(result.scale))

    by_prompt: dict[str | None, list[Result]] = {}
    for result in results:
        if result.score is not None:
            by_prompt.setdefault(result.prompt, []).append(result)
    gradings = {name: grading_of(group[0]) for name, group in by_prompt.items()}
    rows = [
        _row(number, outcome, gradings.get(outcome.result.prompt))
        for number, outcome in enumerate(outcomes, 1)
    ]
    review = [row for row in rows if row.result.needs_review]
    review.sort(key=lambda row: (not row.result.concerns, row.result.score is not None))
    unflagged = [row for row in rows if not (row.result.graded or row.result.flags)]
    unflagged.sort(key=lambda row: row.result.confidence or 0)
    with_concerns = (row for row in rows if row.result.concerns)
    page = render(
        "class_report.html",
        source=Path(source).name,
        results=results,
        reports=[info for info in prompts.values() if isinstance(info, PromptReport)],
        revisions={result.prompt: result.revision for result in results if result.revision},
        concerns=list(zip(with_concerns, findings.concerns, strict=True)),
        review=review,
        rest=[row for row in rows if not row.result.needs_review],
        least_sure=unflagged[: min(len(unflagged) // _LEAST_SURE_ONE_IN, _MOST_LISTED)],
        distributions=[charts.distribution(by_prompt[name], gradings[name]) for name in by_prompt],
        flags=findings.flags,
        several_prompts=len({result.prompt for result in results}) > 1,
        Flag=Flag,
        advice=ADVICE,
        hidden=HIDDEN,
        is_hidden=is_hidden,
        students=findings.students,
    )
    file.write(page)


def _row(number: int, outcome: Outcome, grading: Grading | None) -> _Row:
    essay, result, _ = outcome
    reasons = [flag.reason for flag in result.flags if flag not in _TOLD_ELSEWHERE]
    if result.error:  # The row itself says where.
        reasons.insert(0, result.error.removeprefix(f"{essay.record.where}: "))
    ends = [(grading and grading.label(end)) or f"{end:.1f}" for end in result.interval or ()]
    return _Row(
        number=number,
        id=essay.id,
        student=name_of(essay),
        file=file_of(essay),
        opening=_opening(essay.text),
        text="" if result.error else essay.text.strip(),
        interval=" to ".join(dict.fromkeys(ends)),
        reasons=reasons,
        left_out=[_LEFT_OUT.get(kind, kind) for kind in result.ignored if not result.error],
        result=result,
    )


def _opening(text: str) -> str:
    """The first words of the prose. The heading is skipped, as it is alike in every essay."""
    prose = admit(text)
    text = normalise_plain(text[:MAX_CHARACTERS]) if isinstance(prose, Refusal) else prose.text
    return shorten(text[:1000], _OPENING, placeholder="…")
