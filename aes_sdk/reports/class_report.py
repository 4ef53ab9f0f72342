"""A class's scores as one self-contained page: the distribution, then the essays to read first."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from html import escape
from pathlib import Path
from statistics import median
from textwrap import shorten
from typing import NamedTuple, TextIO

from aes_sdk.flags import MAX_CHARACTERS, Flag
from aes_sdk.io.output.rows import Scored
from aes_sdk.reports.page import html_page
from aes_sdk.result import Result
from aes_sdk.scale import Scale, format_number, span
from aes_sdk.text.normalise import normalise_plain

_MOST_BARS, _OPENING = 13, 140
_TOLD_ELSEWHERE = (Flag.UNCALIBRATED, Flag.UNREADABLE, Flag.TOO_LONG)  # In the summary or error.


class _Row(NamedTuple):
    id: str
    student: str
    file: str
    opening: str
    result: Result


def write_class_report(file: TextIO, chunks: Iterable[Scored], source: str) -> None:
    rows = []
    for essay, result in (pair for scored in chunks for pair in scored):
        handed_in = essay.record.submission
        names = (handed_in.student, handed_in.file) if handed_in else ("", "")
        opening = shorten(
            normalise_plain(essay.text[:MAX_CHARACTERS])[:1000], _OPENING, placeholder="…"
        )
        if result.error:  # The row itself says where.
            result = replace(result, error=result.error.removeprefix(f"{essay.record.where}: "))
        rows.append(_Row(essay.id, *names, opening, result))
    file.write(html_page("Class report", _sections(rows, Path(source).name)))


def _sections(rows: list[_Row], source: str) -> Iterator[str]:
    review = sorted(
        (row for row in rows if row.result.needs_review),
        key=lambda row: row.result.score is not None,
    )
    rest = [row for row in rows if not row.result.needs_review]
    unscored = sum(row.result.score is None for row in rows)
    yield "<h1>Class report</h1>"
    yield (
        f'<p class="quiet">{len(rows):,} essay(s) from {escape(source)}, scored by the model '
        f"{escape(rows[0].result.model)}.</p>"
    )
    summary = (
        f"{len(review):,} of {len(rows):,} need review" if review else "None is flagged for review"
    )
    remarks = [f"{unscored:,} of them have no score."] * bool(unscored)
    if any(Flag.UNCALIBRATED in row.result.flags for row in rows):
        remarks.append(f"<strong>Uncalibrated.</strong> {Flag.UNCALIBRATED.reason}")
    yield (
        f'<section id="summary" class="verdict {"inconclusive" if review or remarks else "pass"}">'
        f"<h2>{summary}</h2>{''.join(f'<p>{remark}</p>' for remark in remarks)}</section>"
    )
    groups: dict[tuple[str | None, Scale], list[Result]] = {}
    for row in rows:
        if row.result.score is not None:
            groups.setdefault((row.result.prompt, row.result.scale), []).append(row.result)
    if groups:
        charts = "".join(_distribution(*key, results) for key, results in groups.items())
        yield f'<h2>Distribution</h2><div class="charts">{charts}</div>'
    prompts = len({row.result.prompt for row in rows}) > 1
    if review:
        yield f"<h2>Read these first</h2>{_table('review', review, prompts)}"
    if rest:
        yield f"<h2>{'The others' if review else 'Essays'}</h2>{_table('rest', rest, prompts)}"
    yield (
        '<p class="quiet">The 80% interval should hold a human\'s score four times in five. A flag '
        "asks for a look and accuses no one. No score here should decide anything important alone. "
        "This page names and quotes students: share it as you would their grades.</p>"
    )


def _distribution(prompt: str | None, scale: Scale, results: list[Result]) -> str:
    levels = round(span(scale) / scale.step) + 1
    width = -(-levels // _MOST_BARS)
    scores = [result.score or 0.0 for result in results]
    bands = [round((score - scale.min) / scale.step) // width for score in scores]
    flagged = Counter(band for band, r in zip(bands, results, strict=True) if r.needs_review)
    counts, bars = Counter(bands), -(-levels // width)
    slot, unit = 440 / bars, 150 / max(counts.values())
    shapes = ['<line class="axis" x1="0" x2="440" y1="170" y2="170"/>']
    for band in range(bars):
        x, top = (band + 0.5) * slot, 170 - unit * counts[band]
        place = f'x="{x - 0.4 * slot:.1f}" width="{0.8 * slot:.1f}" y="{top:.1f}"'
        more = "+" if width > 1 and band * width + 1 < levels else ""
        label = format_number(scale.min + band * width * scale.step) + more
        shapes += [
            f'<rect class="human" {place} height="{unit * counts[band]:.1f}"/>',
            f'<rect class="system" {place} height="{unit * flagged[band]:.1f}"/>',
            f'<text class="total" x="{x:.1f}" y="{top - 5:.1f}">{counts[band] or ""}</text>',
            f'<text x="{x:.1f}" y="187">{label}</text>',
        ]
    return (
        f"<figure><figcaption>{escape(prompt or 'No prompt')}: median "
        f'{format_number(median(scores))}. <span class="key human"></span>not flagged '
        '<span class="key system"></span>needs review</figcaption><svg viewBox="0 0 440 194" '
        f'role="img" aria-label="Essays at each score">{"".join(shapes)}</svg></figure>'
    )


def _table(name: str, rows: list[_Row], prompts: bool) -> str:
    last = "Why, and how it begins" if name == "review" else "How it begins"
    header = "".join(
        f'<th scope="col">{title}</th>' for title in ("Essay", "Score", "80% interval", last)
    )
    body = "".join(f"<tr>{''.join(_cells(row, prompts))}</tr>" for row in rows)
    return f'<table id="{name}" class="essays"><tr>{header}</tr>{body}</table>'


def _cells(row: _Row, prompts: bool) -> Iterator[str]:
    result = row.result
    details = [
        row.id * bool(row.student),
        row.file.rpartition("/")[2],
        (result.prompt or "") * prompts,
    ]
    lines = "".join(f'<div class="quiet">{escape(detail)}</div>' for detail in details if detail)
    yield f"<td><strong>{escape(row.student or row.id)}</strong>{lines}</td>"
    if result.score is None or result.interval is None:
        yield "<td>none</td><td></td>"
    else:
        yield f"<td><strong>{format_number(result.score)}</strong></td>"
        yield "<td>{:.1f} to {:.1f}</td>".format(*result.interval)
    reasons = [flag.reason for flag in result.flags if flag not in _TOLD_ELSEWHERE]
    told = "".join(f"<div>{escape(text)}</div>" for text in (result.error, *reasons) if text)
    yield f'<td>{told}<div class="quiet">{escape(row.opening)}</div></td>'
