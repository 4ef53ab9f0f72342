"""A class's scores as one self-contained page: any concerns, how far to trust it, the essays."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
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
from aes_sdk.core.text.normalise import normalise_plain
from aes_sdk.formats.essays import Essay
from aes_sdk.formats.output.concerns import ADVICE, HIDDEN, Findings, is_hidden, name_of
from aes_sdk.formats.output.rows import Scored
from aes_sdk.formats.pages import charts
from aes_sdk.formats.pages.page import render

_OPENING = 140
_LEAST_SURE_ONE_IN, _MOST_LISTED = 5, 60
_TOLD_ELSEWHERE = (Flag.UNCALIBRATED, Flag.UNREADABLE, Flag.TOO_LONG)  # In the summary or error.
PASSAGES: dict[str, str] = {
    Ignored.HEADING: "heading",
    Ignored.REFERENCES: "reference list",
    Ignored.TEMPLATE: "the template or assignment",
    Ignored.DECORATION: "rules or blanks",
    Ignored.HIDDEN: "hidden text",
    Ignored.COMMENT: "comments",
    Ignored.REPEAT: "repeated sentences",
    Ignored.PADDING: "padding",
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
    outcomes = [own[:2] for scored in findings.gather(chunks) for own in scored]
    results = [result for _, result in outcomes]
    prompts = _prompts(library, results)

    def grading(result: Result) -> Grading:
        info = prompts.get(result.prompt)
        return scale or (rubric_of(info).total if info else Grading(result.scale))

    alike: dict[str | None, list[Result]] = {}
    for result in (own for own in results if own.score is not None):
        alike.setdefault(result.prompt, []).append(result)
    gradings = {name: grading(own[0]) for name, own in alike.items()}
    rows = [_row(at, *pair, gradings.get(pair[1].prompt)) for at, pair in enumerate(outcomes, 1)]
    review = [row for row in rows if row.result.needs_review]
    rest = [row for row in rows if not row.result.needs_review]
    page = render(
        "class_report.html",
        source=Path(source).name,
        results=results,
        reports=[own for own in prompts.values() if isinstance(own, PromptReport)],
        revisions=dict.fromkeys((own.prompt, own.revision) for own in results if own.revision),
        concerns=list(zip((r for r in rows if r.result.concerns), findings.concerns, strict=True)),
        review=sorted(review, key=lambda r: (not r.result.concerns, r.result.score is not None)),
        rest=rest,
        least_sure=_least_sure(rest),
        distributions=[charts.distribution(own, gradings[name]) for name, own in alike.items()],
        flags=Counter(flag for result in results for flag in result.flags),
        several_prompts=len({result.prompt for result in results}) > 1,
        Flag=Flag,
        advice=ADVICE,
        hidden=HIDDEN,
        is_hidden=is_hidden,
        students=findings.students,
    )
    file.write(page)


def _prompts(library: PromptLibrary, results: list[Result]) -> dict[str | None, PromptInfo]:
    prompts: dict[str | None, PromptInfo] = {}
    for name in filter(None, dict.fromkeys(result.prompt for result in results)):
        with suppress(UnknownPromptError):
            prompts[name] = library.describe(name)
    return prompts


def _least_sure(rows: list[_Row]) -> list[_Row]:
    ours = [row for row in rows if not (row.result.graded or row.result.flags)]
    ours.sort(key=lambda row: row.result.confidence or 0)
    return ours[: min(len(ours) // _LEAST_SURE_ONE_IN, _MOST_LISTED)]


def _row(number: int, essay: Essay, result: Result, grading: Grading | None) -> _Row:
    handed_in = essay.record.submission
    reasons = [flag.reason for flag in result.flags if flag not in _TOLD_ELSEWHERE]
    if result.error:  # The row itself says where.
        reasons.insert(0, result.error.removeprefix(f"{essay.record.where}: "))
    ends = [(grading and grading.label(end)) or f"{end:.1f}" for end in result.interval or ()]
    return _Row(
        number=number,
        id=essay.id,
        student=name_of(essay),
        file=handed_in.file.rpartition("/")[2] if handed_in else "",
        opening=_opening(essay),
        text="" if result.error else essay.text.strip(),
        interval=" to ".join(dict.fromkeys(ends)),
        reasons=reasons,
        left_out=[PASSAGES.get(kind, kind) for kind in result.ignored if not result.error],
        result=result,
    )


def _opening(essay: Essay) -> str:
    """The first words of the prose, as a heading would make every essay begin alike."""
    prose = admit(essay.text)
    text = (
        normalise_plain(essay.text[:MAX_CHARACTERS]) if isinstance(prose, Refusal) else prose.text
    )
    return shorten(text[:1000], _OPENING, placeholder="…")
