"""An evaluation as rows of text, shared by the terminal summary and the HTML report."""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from aes_sdk.evaluation.results import Evaluation, GroupFigures, Interval

_CHECK_NAMES = {
    "qwk": "Agreement with the human (QWK)",
    "smd": "Harsher or kinder on average (SMD)",
    "degradation": "Against a second rater (degradation)",
    "subgroup": "Fairness to a group (DSM)",
}
_OUTCOMES = {True: "met", False: "NOT MET", None: "not judged"}

_Columns = dict[str, Callable[[Any], str]]  # Each heading, and its cell from a row's figures.
_AGREEMENT: _Columns = {
    "Essays": lambda figures: str(figures.n),
    "QWK": lambda figures: show(figures.qwk),
    "95% interval": lambda figures: _between(figures.qwk_interval),
    "Word count QWK": lambda figures: show(figures.word_count_qwk),
    "Exact": lambda figures: show(figures.exact, ".1%"),
    "Adjacent": lambda figures: show(figures.adjacent, ".1%"),
    "r": lambda figures: show(figures.r),
    "RMSE": lambda figures: show(figures.rmse),
    "SMD": lambda figures: show(figures.smd),
}
_RATERS: _Columns = {
    "Essays": lambda figures: str(figures.human_human.n),
    "Raters' QWK": lambda figures: show(figures.human_human.qwk),
    "Exact": lambda figures: show(figures.human_human.exact, ".1%"),
    "Adjacent": lambda figures: show(figures.human_human.adjacent, ".1%"),
    "Degradation": lambda figures: show(figures.degradation),
    "PRMSE": lambda figures: show(figures.prmse),
}
_GROUPS: _Columns = {
    "Essays": lambda group: str(group.n),
    "Human mean": lambda group: show(group.human_mean, ".2f"),
    "System mean": lambda group: show(group.system_mean, ".2f"),
    "QWK": lambda group: show(group.qwk),
    "DSM": lambda group: show(group.dsm),
    "95% interval": lambda group: _between(group.dsm_interval),
}


class TextTable(NamedTuple):
    """A table whose cells are already formatted."""

    title: str
    header: list[str]
    rows: list[list[str]]


def show(value: float, pattern: str = ".3f") -> str:
    """A figure for people to read: never "nan" or "-0"."""
    return "undefined" if math.isnan(value) else format(value, "z" + pattern)


def remarks(evaluation: Evaluation) -> list[str]:
    """The notes and the caveat, without the warnings, which are shown apart."""
    seen = evaluation.seen
    notes = [note for note in evaluation.notes if note not in seen.warnings]
    return [*notes, seen.caveat] if seen.caveat and evaluation.overall.n else notes


def checks_table(evaluation: Evaluation) -> TextTable:
    """The overall checks, and any other that failed."""
    checks = evaluation.verdict.checks
    rows = [
        [_CHECK_NAMES[c.name], c.scope, str(c.n), show(c.value), c.threshold, _OUTCOMES[c.passed]]
        for c in checks
        if c.scope == "overall" or c.passed is False
    ]
    if others := sum(c.scope != "overall" and c.passed is True for c in checks):
        rows.append([f"{others} other check(s)", "prompts and groups", "", "", "", "met"])
    return TextTable("Checks", ["Check", "Of", "Essays", "Value", "Threshold", "Outcome"], rows)


def figure_tables(evaluation: Evaluation) -> list[TextTable]:
    """The system against the human, and against a second rater if there is one."""
    prompts = evaluation.prompts.items() if len(evaluation.prompts) > 1 else ()
    scopes = [("overall", evaluation.overall), *prompts]
    criteria = list(evaluation.criteria.items())
    with_raters = [(name, figures) for name, figures in scopes if figures.human_human]
    tables = [
        _table("Agreement with the human scores", "Prompt", _AGREEMENT, scopes),
        _table("Agreement on each criterion", "Criterion", _AGREEMENT, criteria),
        _table("Against a second rater", "Prompt", _RATERS, with_raters),
    ]
    return [table for table in tables if table.rows]


def group_table(column: str, groups: Mapping[str, GroupFigures]) -> TextTable:
    """A row for each group that `column` names."""
    return _table(f"Groups by {column}", "Group", _GROUPS, groups.items())


def _table(title: str, first: str, columns: _Columns, rows: Iterable[tuple[str, Any]]) -> TextTable:
    cells = [[name, *(cell(figures) for cell in columns.values())] for name, figures in rows]
    return TextTable(title, [first, *columns], cells)


def _between(interval: Interval) -> str:
    low, high = interval
    return "undefined" if math.isnan(low) else f"{low:z.2f} to {high:z.2f}"
