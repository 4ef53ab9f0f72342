"""aes prompt: a prompt's settings as options, and a prompt as it is shown."""

import textwrap
from pathlib import Path

import click

from aes_sdk.cli import options
from aes_sdk.cli.terminal import note, print_json, print_table, printable, warn
from aes_sdk.core.errors import InputError
from aes_sdk.core.flags import MAX_CHARACTERS
from aes_sdk.core.prompts.arguments import MOST_SOURCE_CHARACTERS
from aes_sdk.core.prompts.report import GOOD_START, PromptInfo, PromptReport, rubric_of
from aes_sdk.core.rubric import Rubric
from aes_sdk.core.scale import as_number, format_number
from aes_sdk.formats.answer_file import read_answer
from aes_sdk.formats.sources import read_text

NAMES = ("assignment", "template", "answer", "source", "descriptions", "words", "typical")
_WIDTH = 90


def _given(
    assignment: Path | None,
    template: Path | None,
    answer: Path | None,
    source: tuple[Path, ...],
    words: str | None,
    typical: str | None,
) -> dict[str, object]:
    """The settings that were given, as `with_settings` takes them."""
    given = {
        "assignment": _text_of(assignment, "assignment"),
        "template": _text_of(template, "template"),
        "answer": answer and read_answer(options.content_of(answer), str(answer), warn),
        "source": [_text_of(path, "source", MOST_SOURCE_CHARACTERS) for path in source],
        "typical": _pair(typical),
        "words": _pair(words),
    }
    return {name: value for name, value in given.items() if value}


settings = options.group(
    "settings",
    _given,
    click.option("--assignment", type=options.PATH, help="A text file with the task."),
    click.option(
        "--template",
        type=options.PATH,
        help="The sheet that the students wrote into. Its words are not scored.",
    ),
    click.option("--answer", type=options.PATH, help="A model answer, or a list of key points."),
    click.option(
        "--source",
        type=options.PATH,
        multiple=True,
        help="A text that the students read. What they copy is not scored. Give it once for each.",
    ),
    click.option(
        "--words", metavar="MIN:MAX", help="Flag essays outside this. Either may be empty."
    ),
    click.option(
        "--typical", metavar="MEAN:SD", help="Your usual scores, until you have graded some."
    ),
)


def _text_of(path: Path | None, what: str, most: int = MAX_CHARACTERS) -> str | None:
    text = read_text(path, warn, most) if path else None
    if text is not None and not text.strip():
        raise InputError(f"The {what} {path} is empty. Write the {what} into it.")
    return text


def _pair(text: str | None) -> list[float | str | None] | None:
    """Each side of the colon as a number where it is one, and None where it is empty."""
    if text is None:
        return None
    sides = [(side, as_number(side)) for side in text.split(":")]
    return [(side or None) if number is None else number for side, number in sides]


def print_prompt(info: PromptInfo, as_json: bool) -> None:
    """With its warnings, and for a user's prompt its agreement."""
    report = info if isinstance(info, PromptReport) else None
    for message in report.warnings if report else ():
        warn(message)
    if as_json:
        print_json(info.to_dict())
        return
    print_table([*_facts(info), *(_findings(report) if report else ())])
    if info.criteria:
        click.echo()
        print_table(_criteria(rubric_of(info), report))
    if described := _descriptions(rubric_of(info)):
        click.echo()
        print_table(described)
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
    if isinstance(info.answer, tuple):
        facts |= {f"key point {n}": point for n, point in enumerate(info.answer, 1)}
    else:
        facts["model answer"] = info.answer
    for number, text in enumerate(info.source, 1):
        opening = textwrap.shorten(text[: 2 * _WIDTH], _WIDTH // 2, placeholder="...")
        facts[f"source {number}"] = f"{opening} ({len(text.split()):,} words)"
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


def _criteria(rubric: Rubric, report: PromptReport | None) -> list[list[str]]:
    rows = [["criterion", "scale", "weight"]]
    for name, grading, weight in zip(rubric.names, rubric.gradings, rubric.weights, strict=True):
        rows.append([name, str(grading), format_number(weight)])
    if report:
        rows[0] += ["graded", "QWK", "told from the others"]
        for row, criterion in zip(rows[1:], report.by_criterion, strict=True):
            qwk = "-" if criterion.qwk is None else f"{criterion.qwk:z.2f}"
            row += [str(criterion.essays), qwk, "yes" if criterion.distinct else "no"]
    return rows


def _descriptions(rubric: Rubric) -> list[list[str]]:
    """The best level first, as in a grid."""
    every = zip(rubric.names or ["level"], rubric.gradings, rubric.descriptions, strict=True)
    return [
        [name, grading.show(score), text]
        for name, grading, described in every
        for score, text in reversed(list(described.items()))
    ]
