"""A class's scores as one self-contained page: the distribution, then the essays to read first."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from textwrap import shorten
from typing import NamedTuple, TextIO

from aes_sdk.flags import MAX_CHARACTERS, Flag
from aes_sdk.io.essays import Essay
from aes_sdk.io.output.rows import Scored
from aes_sdk.reports import charts
from aes_sdk.reports.page import render
from aes_sdk.result import Result
from aes_sdk.scale import Scale
from aes_sdk.text.admission import Refusal, admit
from aes_sdk.text.document import Ignored
from aes_sdk.text.normalise import normalise_plain

_OPENING = 140
_TOLD_ELSEWHERE = (Flag.UNCALIBRATED, Flag.UNREADABLE, Flag.TOO_LONG)  # In the summary or error.
PASSAGES: dict[str, str] = {
    Ignored.HEADING: "heading",
    Ignored.REFERENCES: "reference list",
    Ignored.TEMPLATE: "the template or assignment",
    Ignored.DECORATION: "rules or blanks",
    Ignored.HIDDEN: "hidden text",
    Ignored.REPEAT: "repeated sentences",
    Ignored.PADDING: "padding",
}


class _Row(NamedTuple):
    id: str
    student: str
    file: str
    opening: str
    reasons: list[str]
    left_out: list[str]
    result: Result


def write_class_report(file: TextIO, chunks: Iterable[Scored], source: str) -> None:
    """Write the page of the essays that were read from `source`."""
    rows = [_row(essay, result) for scored in chunks for essay, result, _ in scored]
    results = [row.result for row in rows]
    review = [row for row in rows if row.result.needs_review]
    scored_alike: dict[tuple[str | None, Scale], list[Result]] = {}
    for result in results:
        if result.score is not None:
            scored_alike.setdefault((result.prompt, result.scale), []).append(result)
    page = render(
        "class_report.html",
        source=Path(source).name,
        results=results,
        review=sorted(review, key=lambda row: row.result.score is not None),
        rest=[row for row in rows if not row.result.needs_review],
        distributions=[charts.distribution(alike) for alike in scored_alike.values()],
        flags=Counter(flag for result in results for flag in result.flags),
        several_prompts=len({result.prompt for result in results}) > 1,
        Flag=Flag,
    )
    file.write(page)


def _row(essay: Essay, result: Result) -> _Row:
    handed_in = essay.record.submission
    reasons = [flag.reason for flag in result.flags if flag not in _TOLD_ELSEWHERE]
    if result.error:  # The row itself says where.
        reasons.insert(0, result.error.removeprefix(f"{essay.record.where}: "))
    return _Row(
        id=essay.id,
        student=handed_in.student if handed_in else essay.name,
        file=handed_in.file.rpartition("/")[2] if handed_in else "",
        opening=_opening(essay),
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
