"""A prompt and its report, on a terminal."""

import json
import textwrap

import click

from aes_sdk.cli.terminal import note, print_table, printable, warn
from aes_sdk.core.prompts.agreement import CriterionReport
from aes_sdk.core.prompts.report import GOOD_START, PromptInfo, PromptReport, rubric_of
from aes_sdk.core.scale import format_number

_WIDTH = 90


def print_prompt(info: PromptInfo, as_json: bool) -> None:
    """With its warnings on standard error."""
    report = info if isinstance(info, PromptReport) else None
    for message in report.warnings if report else ():
        warn(message)
    if as_json:
        click.echo(json.dumps(info.to_dict(), indent=2))
        return
    print_table([*_facts(info), *(_findings(report) if report else ())])
    if info.criteria:
        click.echo()
        print_table(_criteria(info, report))
    if report:
        click.echo("\n" + textwrap.fill(printable(report.summary), _WIDTH))
    if 0 < info.essays < GOOD_START:
        note(f"More graded essays would help: {GOOD_START} is a good start.")


def _facts(info: PromptInfo) -> list[list[str]]:
    fewest, most = info.words or (None, None)
    limits = [f"at {end} {count}" for end, count in (("least", fewest), ("most", most)) if count]
    facts = {
        "prompt": info.name,
        "total" if info.criteria else "scale": str(rubric_of(info).total),
        "graded essays": str(info.essays),
        "ungraded essays": str(info.ungraded or ""),
        "typical mean and SD": " and ".join(map(format_number, info.typical or ())),
        "words": ", ".join(limits),
        "title": info.title,
        "assignment": info.assignment,
    }
    return [[label, " ".join(text.split())] for label, text in facts.items() if text]


def _findings(report: PromptReport) -> list[list[str]]:
    rows = [["template", " ".join(report.template.split())]] if report.template else []
    rows += [["shared, so not scored", line] for line in report.shared_lines]
    if report.corrections:
        rows.append(["corrections", f"{report.corrections} of the graded essays"])
    if report.lowest_is_best:
        best = rubric_of(report).total.show(report.scale.min)
        rows.append(["best score", f"{best}, going by these essays"])
    if report.rater_qwk is not None:
        rows.append(["between your raters", f"QWK {report.rater_qwk:z.2f}"])
    if report.qwk is None or report.qwk_interval is None:
        return [*rows, ["agreement", "undefined: too few scores, or they do not vary"]]
    low, high = report.qwk_interval
    figure = f"QWK {report.qwk:z.2f}, cross-validated (95% interval {low:z.2f} to {high:z.2f})"
    return [*rows, ["agreement", figure]]


def _criteria(info: PromptInfo, report: PromptReport | None) -> list[list[str]]:
    rubric = rubric_of(info)
    rows = [["criterion", "scale", "weight"]]
    for name, grading, weight in zip(rubric.names, rubric.gradings, rubric.weights, strict=True):
        rows.append([name, str(grading), format_number(weight)])
    if report is None:
        return rows
    found = [["graded", "QWK", "told from the others"], *map(_measured, report.by_criterion)]
    return [row + more for row, more in zip(rows, found, strict=True)]


def _measured(own: CriterionReport) -> list[str]:
    qwk = "-" if own.qwk is None else f"{own.qwk:z.2f}"
    return [str(own.essays), qwk, "yes" if own.distinct else "no"]
