"""An evaluation as rows of text, shared by the terminal summary and the HTML report."""

import math
from dataclasses import dataclass
from typing import Any

from aes_sdk.evaluation.figures import Figures

_CHECK_NAMES = {
    "qwk": "Agreement with the human (QWK)",
    "smd": "Harsher or kinder on average (SMD)",
    "degradation": "Against a second rater (degradation)",
    "subgroup": "Fairness to a group (DSM)",
}
_OUTCOMES = {True: "met", False: "NOT MET", None: "not judged"}


@dataclass(frozen=True)
class TextTable:
    title: str
    header: list[str]
    rows: list[list[str]]


def show(value: float, pattern: str = ".3f") -> str:
    return "undefined" if math.isnan(value) else format(value, "z" + pattern)


def as_json(value: Any) -> Any:
    """Replace NaN, which JSON lacks, by null."""
    if isinstance(value, dict):
        return {key: as_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return [as_json(item) for item in value]
    return None if isinstance(value, float) and math.isnan(value) else value


def checks_table(evaluation: Figures) -> TextTable:
    """The overall checks, and any other that failed."""
    checks = evaluation["verdict"]["checks"]
    rows = [
        [_CHECK_NAMES[c["name"]], c["scope"], str(c["n"]), show(c["value"]), c["threshold"],
         _OUTCOMES[c["passed"]]]
        for c in checks
        if c["scope"] == "overall" or c["passed"] is False
    ]  # fmt: skip
    if others := sum(c["scope"] != "overall" and c["passed"] is True for c in checks):
        rows.append([f"{others} other check(s)", "prompts and groups", "", "", "", "met"])
    return TextTable("Checks", ["Check", "Of", "Essays", "Value", "Threshold", "Outcome"], rows)


def figure_tables(evaluation: Figures) -> list[TextTable]:
    scopes = [("overall", evaluation["overall"])]
    if len(evaluation["prompts"]) > 1:
        scopes += evaluation["prompts"].items()
    tables = [
        TextTable(
            "Agreement with the human scores",
            ["Prompt", "Essays", "QWK", "95% interval", "Word count QWK", "Exact", "Adjacent", "r",
             "RMSE", "SMD"],
            [
                [name, str(f["n"]), show(f["qwk"]), _between(f["qwk_interval"]),
                 show(f["word_count_qwk"]), *_shares(f), show(f["r"]), show(f["rmse"]),
                 show(f["smd"])]
                for name, f in scopes
            ],
        )
    ]  # fmt: skip
    if evaluation["overall"]["human_human"]:
        header = ["Prompt", "Essays", "Raters' QWK", "Exact", "Adjacent", "Degradation", "PRMSE"]
        rows = [
            [name, str(raters["n"]), show(raters["qwk"]), *_shares(raters), show(f["degradation"]),
             show(f["prmse"])]
            for name, f in scopes
            if (raters := f["human_human"])
        ]  # fmt: skip
        tables.append(TextTable("Against a second rater", header, rows))
    return tables


def group_table(column: str, groups: Figures) -> TextTable:
    header = ["Group", "Essays", "Human mean", "System mean", "QWK", "DSM", "95% interval"]
    rows = [
        [name, str(g["n"]), show(g["human_mean"], ".2f"), show(g["system_mean"], ".2f"),
         show(g["qwk"]), show(g["dsm"]), _between(g["dsm_interval"])]
        for name, g in groups.items()
    ]  # fmt: skip
    return TextTable(f"Groups by {column}", header, rows)


def _shares(figures: Figures) -> list[str]:
    return [show(figures["exact"], ".1%"), show(figures["adjacent"], ".1%")]


def _between(interval: list[float]) -> str:
    low, high = interval
    return "undefined" if math.isnan(low) else f"{low:z.2f} to {high:z.2f}"
