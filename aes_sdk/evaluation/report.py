"""The evaluation as one self-contained HTML page."""

import math
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from aes_sdk.core.scale import format_number, snap, span
from aes_sdk.evaluation import tables
from aes_sdk.evaluation.assess import MAX_DSM, MIN_ESSAYS
from aes_sdk.evaluation.results import Evaluation, GroupFigures
from aes_sdk.evaluation.sample import Rated, Sample
from aes_sdk.formats.pages import render
from aes_sdk.formats.pages.charts import Bands

_DISAGREEMENTS = 10
_LEAST_REACH = 0.4  # Of the groups' axis, to either side of zero.


def render_report(evaluation: Evaluation, sample: Sample, source: str) -> str:
    """The page of the `evaluation` of this `sample`, which was read from `source`."""
    parts = sample.by_prompt() if sample.mixed_scales else {"": sample.rows}
    return render(
        "evaluation_report.html",
        evaluation=evaluation,
        source=Path(source).name,
        checks=tables.checks_table(evaluation),
        remarks=[*evaluation.verdict.cautions, *tables.remarks(evaluation)],
        crossed={name: _confusion_matrix(rows) for name, rows in parts.items() if rows},
        groups=[
            (tables.group_table(column, groups), _group_plot(groups))
            for column, groups in evaluation.groups.items()
        ],
        tables=[_disagreements(sample.rows), *tables.figure_tables(evaluation)],
        fewest=MIN_ESSAYS,
        show=tables.show,
    )


def _disagreements(rows: list[Rated]) -> tables.TextTable:
    widest = sorted(rows, key=lambda row: -abs(row.predicted - row.human) / span(row.scale))
    columns: dict[str, Callable[[Rated], str]] = {
        "Id": lambda row: row.id,
        "Prompt": lambda row: row.prompt or "",
        "Human": lambda row: format_number(row.human),
        "System": lambda row: format_number(float(snap(row.predicted, row.scale))),
        "Flags": lambda row: ", ".join(row.result.flags) if row.result else "",
        "How the essay begins": lambda row: row.excerpt,
    }
    shown = [row for row in widest[:_DISAGREEMENTS] if snap(row.predicted, row.scale) != row.human]
    used = {name: cell for name, cell in columns.items() if any(map(cell, shown))}
    cells = [[cell(row) for cell in used.values()] for row in shown]
    return tables.TextTable("Largest disagreements", list(used), cells)


def _confusion_matrix(rows: list[Rated]) -> dict[str, Any]:
    """How many essays of one scale got each human score (a row) and system score (a column)."""
    bands = Bands(rows[0].scale)
    pairs = Counter((bands.of(row.human), bands.of(row.predicted)) for row in rows)
    every = range(len(bands.labels))
    counts = [[pairs[human, system] for system in every] for human in every]
    totals = {"human": list(map(sum, counts)), "system": list(map(sum, zip(*counts, strict=True)))}
    return {"labels": bands.labels, "counts": counts, "totals": totals}


def _group_plot(groups: Mapping[str, GroupFigures]) -> dict[str, Any]:
    """Each group's DSM and its interval. Small groups do not stretch the axis, but are cut off."""
    known = {name: group for name, group in groups.items() if not math.isnan(group.dsm)}
    reach = max([_LEAST_REACH, *(1.2 * abs(g.dsm) for g in known.values() if g.n >= MIN_ESSAYS)])
    dots = []
    for name, group in known.items():
        kind = "few" if group.n < MIN_ESSAYS else "out" if abs(group.dsm) > MAX_DSM else "in"
        ends = (group.dsm if math.isnan(end) else end for end in group.dsm_interval)
        dsm, low, high = (min(max(value, -reach), reach) for value in (group.dsm, *ends))
        dots.append({"name": name, "kind": kind, "n": group.n, "dsm": dsm, "ends": (low, high)})
    return {"dots": dots, "reach": reach, "limit": MAX_DSM}
