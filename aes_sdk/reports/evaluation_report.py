"""The evaluation as one self-contained HTML page."""

from collections.abc import Callable, Iterable, Iterator
from html import escape
from pathlib import Path

from aes_sdk.evaluation.figures import Figures, mixed_scales
from aes_sdk.evaluation.sample import Rated, Sample
from aes_sdk.evaluation.tables import TextTable, checks_table, figure_tables, group_table, show
from aes_sdk.evaluation.verdict import MIN_ESSAYS
from aes_sdk.reports import charts
from aes_sdk.reports.page import html_page
from aes_sdk.scale import format_number, snap, span

_DISAGREEMENTS = 10
_GLOSSARY = {
    "QWK": "Agreement beyond chance, where big misses count most: 1 is perfect, 0 is guessing.",
    "Word count QWK": "The agreement reached by counting words and reading none of them.",
    "Exact, adjacent": "How often the scores are the same, or at most one step apart.",
    "r, RMSE": "How closely the scores move together, and the size of a typical miss in points.",
    "SMD": "The system's average minus the human's, in standard deviations. Above 0 is kinder.",
    "Degradation": "The system's QWK minus that of two people. Below 0, people agree better.",
    "PRMSE": "How well the system predicts the average that many raters would give: 1 is perfect.",
    "DSM": "How much higher or lower a group stands under the system than under the human.",
}


def render_report(evaluation: Figures, sample: Sample) -> str:
    return html_page("Essay scoring evaluation", _sections(evaluation, sample))


def _sections(evaluation: Figures, sample: Sample) -> Iterator[str]:
    overall, verdict = evaluation["overall"], evaluation["verdict"]
    yield "<h1>Can these essay scores be trusted?</h1>"
    yield (
        f'<p class="quiet">{overall["n"]:,} essays from {escape(Path(sample.source).name)}, scored '
        f"by {escape(evaluation['system'])}.</p>"
    )
    yield (
        f'<section id="verdict" class="verdict {verdict["outcome"]}">'
        f"<h2>Verdict: {verdict['summary']}</h2><p>The system gave the same score as the human on "
        f"{show(overall['exact'], '.0%')} of the essays, and was at most one step away on "
        f"{show(overall['adjacent'], '.0%')}.</p></section>"
    )
    yield _table(checks_table(evaluation))
    yield _list([*verdict["cautions"], *evaluation["notes"]])

    yield "<h2>Where the scores agree and differ</h2>"
    parts = sample.by_prompt() if mixed_scales(sample.rows) else {"": sample.rows}
    for name, rows in parts.items():
        crossed = charts.cross_table(rows)
        yield f"<h3>{escape(name)}</h3>" if name else ""
        pictures = charts.confusion_matrix(*crossed) + charts.distributions(*crossed)
        yield f'<div class="pair">{pictures}</div>'

    for column, groups in evaluation["groups"].items():
        table = group_table(column, groups)
        yield (
            f'<h2>{escape(table.title)}</h2><p class="quiet">Each dot is a group, with its 95% '
            "interval and its size in brackets. The green band is the usual limit. Hollow dots are "
            f"groups of under {MIN_ESSAYS}, too small to judge.</p>"
        )
        yield charts.subgroup_plot(groups) + _table(table)

    for table in [_disagreements(sample.rows), *figure_tables(evaluation)]:
        yield f"<h2>{table.title}</h2>{_table(table) if table.rows else '<p>None.</p>'}"
    terms = "".join(f"<dt>{term}</dt><dd>{meaning}</dd>" for term, meaning in _GLOSSARY.items())
    yield (
        f'<h2>What the figures mean</h2><dl>{terms}</dl><p class="quiet">The thresholds are those '
        "of Williamson, Xi and Breyer (2012). Meeting them shows agreement with these raters on "
        "essays like these. It does not make a score fit to decide anything important alone. This "
        "page can name and quote students: share it as you would their grades.</p>"
    )


def _disagreements(rows: list[Rated]) -> TextTable:
    widest = sorted(rows, key=lambda row: -abs(row.raw - row.human) / span(row.scale))
    columns: dict[str, Callable[[Rated], str]] = {
        "Id": lambda row: row.id,
        "Prompt": lambda row: row.prompt or "",
        "Human": lambda row: format_number(row.human),
        "System": lambda row: format_number(float(snap(row.raw, row.scale))),
        "Flags": lambda row: ", ".join(row.result.flags) if row.result else "",
        "How the essay begins": lambda row: row.excerpt,
    }
    shown = [row for row in widest[:_DISAGREEMENTS] if snap(row.raw, row.scale) != row.human]
    used = {name: cell for name, cell in columns.items() if any(map(cell, shown))}
    cells = [[cell(row) for cell in used.values()] for row in shown]
    return TextTable("Largest disagreements", list(used), cells)


def _table(table: TextTable) -> str:
    def cell(text: str) -> str:
        kind = ' class="failed"' if text == "NOT MET" else ' class="long"' if len(text) > 40 else ""
        return f"<td{kind}>{escape(text)}</td>"

    head = "".join(f'<th scope="col">{escape(name)}</th>' for name in table.header)
    body = "".join(f"<tr>{''.join(map(cell, row))}</tr>" for row in table.rows)
    return f'<div class="scroll"><table><tr>{head}</tr>{body}</table></div>'


def _list(items: Iterable[str]) -> str:
    return f"<ul>{''.join(f'<li>{escape(item)}</li>' for item in items)}</ul>"
