"""The report's pictures, as inline SVG and HTML."""

import math
from html import escape

import numpy as np
from numpy.typing import NDArray

from aes_sdk.evaluation.figures import Figures
from aes_sdk.evaluation.sample import Rated
from aes_sdk.evaluation.verdict import MAX_DSM, MIN_ESSAYS
from aes_sdk.scale import format_number, snap, span

_MOST_LEVELS = 13


def cross_table(rows: list[Rated]) -> tuple[list[str], NDArray[np.int64]]:
    """Counts of human by system score over every level, used or not. Fine scales are banded."""
    scale = rows[0].scale
    levels = round(span(scale) / scale.step) + 1
    width = -(-levels // _MOST_LEVELS)
    more = "+" if width > 1 else ""
    labels = [format_number(scale.min + at * scale.step) + more for at in range(0, levels, width)]
    scores = snap(np.array([(row.human, row.raw) for row in rows]), scale)
    bands = np.rint((scores - scale.min) / scale.step).astype(np.int64) // width
    counts = np.zeros((len(labels), len(labels)), dtype=np.int64)
    np.add.at(counts, (bands[:, 0], bands[:, 1]), 1)
    return labels, counts


def confusion_matrix(labels: list[str], counts: NDArray[np.int64]) -> str:
    def cell(human: int, system: int) -> str:
        count = counts[human, system]
        shade = f"background:rgba(37,99,180,{0.55 * math.sqrt(count / counts.max()):.2f})"
        mark = ' class="same"' if human == system else ""
        return f'<td{mark} style="{shade}">{count or ""}</td>'

    head = "".join(f'<th scope="col">{label}</th>' for label in labels)
    body = "".join(
        f'<tr><th scope="row">{label}</th>{"".join(cell(h, s) for s in range(len(labels)))}</tr>'
        for h, label in enumerate(labels)
    )
    return (
        '<figure class="scroll"><figcaption>Confusion matrix: human score (down) by system score '
        f'(across)</figcaption><table class="matrix"><tr><td></td>{head}</tr>{body}</table>'
        "</figure>"
    )


def distributions(labels: list[str], counts: NDArray[np.int64]) -> str:
    series = {"human": counts.sum(axis=1), "system": counts.sum(axis=0)}
    tallest = max(totals.max() for totals in series.values())
    slot = 440 / len(labels)
    shapes = ['<line class="axis" x1="0" x2="440" y1="190" y2="190"/>']
    for index, label in enumerate(labels):
        for side, (name, totals) in enumerate(series.items()):
            x, height = (index + 0.1 + 0.4 * side) * slot, 170 * totals[index] / tallest
            shapes.append(
                f'<rect class="{name}" x="{x:.1f}" y="{190 - height:.1f}" width="{0.4 * slot:.1f}" '
                f'height="{height:.1f}"/><text class="count" x="{x + 0.2 * slot:.1f}" '
                f'y="{186 - height:.1f}">{totals[index]}</text>'
            )
        shapes.append(f'<text x="{(index + 0.5) * slot:.1f}" y="206">{label}</text>')
    return (
        '<figure><figcaption>Score distributions: <span class="key human"></span>human '
        '<span class="key system"></span>system</figcaption><svg viewBox="0 0 440 212" role="img" '
        f'aria-label="Essays at each human and system score">{"".join(shapes)}</svg></figure>'
    )


def subgroup_plot(groups: Figures) -> str:
    known = {name: group for name, group in groups.items() if not math.isnan(group["dsm"])}
    reach = max([0.4, *(1.2 * abs(g["dsm"]) for g in known.values() if g["n"] >= MIN_ESSAYS)])
    bottom = 26 * len(known) + 10

    def x(value: float) -> float:
        return round(560 + 230 * min(max(value / reach, -1), 1), 1)

    shapes = [
        f'<rect class="band" x="{x(-MAX_DSM)}" width="{x(MAX_DSM) - x(-MAX_DSM):.1f}" y="0" '
        f'height="{bottom}"/><line class="axis" x1="560" x2="560" y1="0" y2="{bottom}"/>',
        f'<text x="400" y="{bottom + 34}">← scored lower than by people</text>'
        f'<text x="705" y="{bottom + 34}">scored higher than by people →</text>',
        *(
            f'<text x="{x(tick)}" y="{bottom + 15}">{tick:z.2f}</text>'
            for tick in (-reach, -MAX_DSM, MAX_DSM, reach)
        ),
    ]
    for row, (name, group) in enumerate(known.items()):
        y = 26 * row + 18
        kind = "few" if group["n"] < MIN_ESSAYS else "out" if abs(group["dsm"]) > MAX_DSM else "in"
        low, high = (group["dsm"] if math.isnan(end) else end for end in group["dsm_interval"])
        label = name if len(name) <= 36 else name[:35] + "…"
        shapes.append(
            f'<text class="label" x="315" y="{y + 4}">{escape(label)} ({group["n"]})</text>'
            f'<g class="{kind}"><line x1="{x(low)}" x2="{x(high)}" y1="{y}" y2="{y}"/>'
            f'<circle cx="{x(group["dsm"])}" cy="{y}" r="5"/></g>'
        )
    return (
        f'<figure><svg viewBox="0 0 820 {bottom + 42}" role="img" '
        f'aria-label="Difference of standardised means for each group">{"".join(shapes)}</svg>'
        "</figure>"
    )
