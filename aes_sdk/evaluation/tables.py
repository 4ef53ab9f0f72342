"""An evaluation as rows of text, shared by the terminal summary and the HTML report."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from aes_sdk.evaluation.results import (
    Agreement,
    Evaluation,
    Figures,
    GroupFigures,
    Interval,
    RaterAgreement,
)

_CHECK_NAMES = {
    "qwk": "Agreement with the human (QWK)",
    "smd": "Harsher or kinder on average (SMD)",
    "degradation": "Against a second rater (degradation)",
    "subgroup": "Fairness to a group (DSM)",
}
_OUTCOMES = {True: "met", False: "NOT MET", None: "not judged"}


@dataclass(frozen=True)
class TextTable:
    """Every cell is ready to be shown."""

    title: str
    header: list[str]
    rows: list[list[str]]


def show(value: float, pattern: str = ".3f") -> str:
    """A figure for people to read: never "nan" or "-0"."""
    return "undefined" if math.isnan(value) else format(value, "z" + pattern)


def remarks(evaluation: Evaluation) -> list[str]:
    """The notes and the caveat, without the warnings, which are shown more loudly."""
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
    scopes: list[tuple[str, Figures]] = [("overall", evaluation.overall)]
    if len(evaluation.prompts) > 1:
        scopes += evaluation.prompts.items()
    tables = [_agreement_table("Agreement with the human scores", "Prompt", scopes)]
    if criteria := list(evaluation.criteria.items()):
        tables.append(_agreement_table("Agreement on each criterion", "Criterion", criteria))
    if evaluation.overall.human_human:
        header = ["Prompt", "Essays", "Raters' QWK", "Exact", "Adjacent", "Degradation", "PRMSE"]
        rows = [
            [name, str(raters.n), show(raters.qwk), *_shares(raters), show(f.degradation),
             show(f.prmse)]
            for name, f in scopes
            if (raters := f.human_human)
        ]  # fmt: skip
        tables.append(TextTable("Against a second rater", header, rows))
    return tables


def _agreement_table(title: str, kind: str, scopes: list[tuple[str, Figures]]) -> TextTable:
    return TextTable(
        title,
        [kind, "Essays", "QWK", "95% interval", "Word count QWK", "Exact", "Adjacent", "r", "RMSE",
         "SMD"],
        [
            [name, str(f.n), show(f.qwk), _between(f.qwk_interval), show(f.word_count_qwk),
             *_shares(f), show(f.r), show(f.rmse), show(f.smd)]
            for name, f in scopes
        ],
    )  # fmt: skip


def group_table(column: str, groups: Mapping[str, GroupFigures]) -> TextTable:
    """A row for each group that `column` names."""
    header = ["Group", "Essays", "Human mean", "System mean", "QWK", "DSM", "95% interval"]
    rows = [
        [name, str(g.n), show(g.human_mean, ".2f"), show(g.system_mean, ".2f"), show(g.qwk),
         show(g.dsm), _between(g.dsm_interval)]
        for name, g in groups.items()
    ]  # fmt: skip
    return TextTable(f"Groups by {column}", header, rows)


def _shares(figures: Agreement | RaterAgreement) -> list[str]:
    return [show(figures.exact, ".1%"), show(figures.adjacent, ".1%")]


def _between(interval: Interval) -> str:
    low, high = interval
    return "undefined" if math.isnan(low) else f"{low:z.2f} to {high:z.2f}"
