"""The evaluation as one self-contained HTML page."""

from collections.abc import Callable
from pathlib import Path

from aes_sdk.core.scale import format_number, snap, span
from aes_sdk.evaluation import tables
from aes_sdk.evaluation.results import Evaluation
from aes_sdk.evaluation.sample import Rated, Sample
from aes_sdk.evaluation.verdict import MIN_ESSAYS
from aes_sdk.formats.pages import charts
from aes_sdk.formats.pages.page import render

_DISAGREEMENTS = 10


def render_report(evaluation: Evaluation, sample: Sample, source: str) -> str:
    """The page of the `evaluation` of this `sample`, which was read from `source`."""
    parts = sample.by_prompt() if sample.mixed_scales else {"": sample.rows}
    return render(
        "evaluation_report.html",
        evaluation=evaluation,
        source=Path(source).name,
        checks=tables.checks_table(evaluation),
        remarks=[*evaluation.verdict.cautions, *tables.remarks(evaluation)],
        crossed={name: charts.cross_table(rows) for name, rows in parts.items() if rows},
        groups=[
            (tables.group_table(column, groups), charts.group_plot(groups))
            for column, groups in evaluation.groups.items()
        ],
        tables=[_disagreements(sample.rows), *tables.figure_tables(evaluation)],
        fewest=MIN_ESSAYS,
        show=tables.show,
    )


def _disagreements(rows: list[Rated]) -> tables.TextTable:
    widest = sorted(rows, key=lambda row: -abs(row.raw - row.human) / span(row.scale))
    columns: dict[str, Callable[[Rated], str]] = {
        "Id": lambda row: row.given.id,
        "Prompt": lambda row: row.given.prompt or "",
        "Human": lambda row: format_number(row.human),
        "System": lambda row: format_number(float(snap(row.raw, row.scale))),
        "Flags": lambda row: ", ".join(row.given.result.flags) if row.given.result else "",
        "How the essay begins": lambda row: row.given.excerpt,
    }
    shown = [row for row in widest[:_DISAGREEMENTS] if snap(row.raw, row.scale) != row.human]
    used = {name: cell for name, cell in columns.items() if any(map(cell, shown))}
    cells = [[cell(row) for cell in used.values()] for row in shown]
    return tables.TextTable("Largest disagreements", list(used), cells)
