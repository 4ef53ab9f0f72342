"""aes compare-drafts"""

import textwrap
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import click

from aes_sdk.cli import options
from aes_sdk.cli.output import tell_concerns
from aes_sdk.cli.terminal import print_json, print_table, printable, warn
from aes_sdk.core.errors import InputError
from aes_sdk.core.feedback.types import Comparison
from aes_sdk.core.grading import Grading
from aes_sdk.core.scoring.engine import Engine
from aes_sdk.formats.essays import Essay, read_essays
from aes_sdk.formats.output.findings import Findings
from aes_sdk.formats.output.rows import Outcome, shown_score
from aes_sdk.formats.records import FILES
from aes_sdk.formats.sources import open_table
from aes_sdk.formats.tables.columns import Columns

_WIDTH = 90


@click.command("compare-drafts")
@click.argument("earlier", type=options.PATH)
@click.argument("later", type=options.PATH)
@click.option("--prompt", metavar="NAME", help="The prompt that both drafts answer.")
@options.scale("Report on this scale instead of the prompt's.")
@options.engine
@options.as_json
def compare_drafts(
    earlier: Path,
    later: Path,
    prompt: str | None,
    scale: Grading | None,
    engine: Engine,
    as_json: bool,
) -> None:
    """Say what changed between two drafts of an essay, with a comment for the student.

    EARLIER and LATER are one essay each (.docx, .pdf, .odt, .rtf, .html, .md, .txt).
    """
    from aes_sdk.core.feedback.revision import compare  # Other commands start faster without it.

    drafts, findings = [_draft(earlier), _draft(later)], Findings()
    explained = engine.explain([draft.text for draft in drafts], prompt, scale)
    findings.add([Outcome(d, each.result) for d, each in zip(drafts, explained, strict=True)])
    tell_concerns(findings)
    comparison = compare(*explained)
    if as_json:
        print_json(comparison.to_dict())
    else:
        _print(comparison)
    if findings.first_error:
        warn(findings.first_error)
        raise SystemExit(1)


def _draft(path: Path) -> Essay:
    with open_table(path, warn) as table:
        if table.platform != FILES:
            raise InputError(f"{path} is a table. Give each draft in a file of its own.")
        (essay,) = read_essays(table, Columns(), warn)
    if essay.error:
        raise InputError(f"{path}: {essay.error}")
    return essay


def _print(comparison: Comparison) -> None:
    drafts = comparison.before, comparison.after
    results = [draft.result for draft in drafts]
    rows = [["", "earlier", "later"], ["score", *map(shown_score, results)]]
    for name in results[0].criteria or results[1].criteria:
        rows.append([name, *(shown_score(result.criteria.get(name)) for result in results)])
    if drafts[1].points:
        rows.append(["key points", *(str(sum(p.made for p in d.points)) for d in drafts)])
    rows.append(["words", *(str(result.words) for result in results)])
    rows.append(["mistakes", *(str(len(draft.mistakes)) for draft in drafts)])
    print_table([*rows, ["flags", *(", ".join(result.flags) or "-" for result in results)]])
    changes = {
        "Mended": _counted(mistake.rule for mistake in comparison.mended),
        "New mistakes": _counted(mistake.rule for mistake in comparison.new_mistakes),
        "Added": _counted(span.kind for span in comparison.added),
        "Moved": ", ".join(f"{name} {by:+.2g}" for name, by in comparison.moved.items()),
    }
    listed = " ".join(f"{label}: {text}." for label, text in changes.items() if text)
    for paragraph in filter(None, [listed, comparison.comment]):
        click.echo("\n" + textwrap.fill(printable(paragraph), _WIDTH))


def _counted(kinds: Iterable[str]) -> str:
    return ", ".join(f"{kind} {count}" for kind, count in Counter(kinds).most_common())
