"""aes score"""

import hashlib
import textwrap
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

import click

from aes_sdk.classroom.batch import score_stream
from aes_sdk.classroom.duplicates import flag_duplicates
from aes_sdk.cli import options, output
from aes_sdk.cli.destination import Destination, destination
from aes_sdk.cli.progress import with_progress
from aes_sdk.cli.terminal import note, printable, table_lines, warn
from aes_sdk.core.errors import InputError, PromptError
from aes_sdk.core.grading import Grading
from aes_sdk.core.prompts.library import PromptLibrary
from aes_sdk.core.prompts.stores import PromptStore
from aes_sdk.core.rubric import Rubric
from aes_sdk.core.system.files import file_hash
from aes_sdk.formats.documents import format_suffix
from aes_sdk.formats.essays import Essay, read_essays
from aes_sdk.formats.output import rows
from aes_sdk.formats.output.findings import Findings, in_words, name_of
from aes_sdk.formats.output.journal import Journal
from aes_sdk.formats.output.rows import ExtraColumns, Outcome, Scored, shown_score
from aes_sdk.formats.output.xlsx import write_workbook
from aes_sdk.formats.pages.class_report import write_class_report
from aes_sdk.formats.records import SubmissionInfo, Table
from aes_sdk.formats.tables.choosing import Chosen, choose_columns
from aes_sdk.formats.tables.columns import Columns
from aes_sdk.lms.canvas.gradebook import check_ids
from aes_sdk.lms.inputs import open_gradebook, open_input, worksheet_beside
from aes_sdk.lms.protocol import Roster

if TYPE_CHECKING:
    from aes_sdk.cli.hand_back import HandBack

Write = Callable[..., None]  # It is given a file, and the chunks of results.

_COMMENT_WIDTH = 76


@click.command()
@click.argument("source", metavar="INPUT")
@destination
@options.prompt
@options.scale(
    "Report on this scale instead of the prompt's. On a prompt in points or percent, levels' "
    "points are cut-offs."
)
@click.option("--resume", is_flag=True, help="Go on with a run to this -o that was stopped.")
@options.model
@options.store
@options.device
@options.threads
@options.columns("text", "id", "prompt")
def score(
    source: str,
    destination: Destination,
    prompt: str | None,
    scale: Grading | None,
    resume: bool,
    model: options.Model,
    store: PromptStore,
    columns: Columns,
) -> None:
    """Score essays.

    INPUT is an LMS's zip or grading worksheet, a folder of essays, one essay (.docx, .pdf, .odt,
    .rtf, .html, .md, .txt), a table (.csv, .xlsx, .json, .jsonl, .parquet), or - for standard
    input.
    """
    path, kind, feedback = destination.path, destination.kind, destination.feedback
    output.check_output(path, source, destination.gradebook, destination.assessments)
    destination.check()
    gradebook = open_gradebook(destination.gradebook, warn) if destination.gradebook else None
    if kind == "moodle" and (Path(source).is_dir() or format_suffix(source) == ".zip"):
        columns = replace(columns, submissions=Path(source))
        source = str(worksheet_beside(Path(source), path))
        note(f"Filling {source}.")
    engine, findings = model.open(store), Findings()

    with open_input(source, columns, warn, ignore=path) as opened:
        table = opened.table
        output.check_output(path, *table.paths)  # Such as a folder's files.
        by_row = prompt is None and columns.prompt.column(table)
        rubric = None if by_row else engine.library.fitted(prompt).rubric
        keep = destination.keep_columns
        chosen = choose_columns(table, columns, warn) if keep else Chosen(table, columns)
        hand_back = None
        if kind in _ROW_WRITERS:
            layout = _layout(chosen if keep else None, rubric, engine.library)
            write: Write = partial(_ROW_WRITERS[kind], layout=layout)
        elif kind == "html":
            library = engine.library
            write = partial(write_class_report, source=table.name, library=library, scale=scale)
        else:
            from aes_sdk.cli.hand_back import HandBack  # Plain rows start faster without it.

            hand_back = HandBack(destination, opened, columns, gradebook, rubric)
            write = hand_back.write
        if gradebook:
            check_ids(table, chosen.columns, "gradebook")

        def conditions() -> dict[str, str]:
            names = sorted(store.names()) if by_row else filter(None, [prompt])
            settings = prompt, scale, replace(columns, submissions=None), model.device, feedback
            return {
                "the input": _digest_of_files(table.paths),
                "the model": engine.bundle.model_id,
                "a prompt": _digest_of_prompts(store, names),
                "an option": repr(settings),
            }

        essays = read_essays(*chosen, warn)
        essays = (_named(essay, gradebook) for essay in essays) if gradebook else essays
        with _journal(path, table, resume, conditions) as journal:
            chunks = score_stream(engine, essays, prompt, scale, warn, explain=feedback)
            chunks = _journalled(journal, essays, chunks) if journal else chunks
            chunks = flag_duplicates(with_progress(chunks, table.progress), engine, scale)
            locked = _write(destination, write, map(findings.add, chunks), findings)
    upload = hand_back if hand_back and hand_back.platform else None
    _sum_up(findings, upload, locked.saved_as if locked else path, destination.on_screen)
    if locked:
        raise locked
    if findings.first_error:
        raise SystemExit(1)


def _named(essay: Essay, gradebook: Roster) -> Essay:
    """The essay with its student's name from the gradebook."""
    listed = gradebook.students.get(essay.id.strip())
    name = (listed.name if listed else "") or name_of(essay)
    handed_in = replace(essay.record.submission or SubmissionInfo(), student=name)
    return replace(essay, record=replace(essay.record, submission=handed_in))


def _layout(kept: Chosen | None, rubric: Rubric | None, library: PromptLibrary) -> ExtraColumns:
    """The output's columns. `rubric` is None if each row names its prompt."""
    others = []
    if kept:
        names, columns = kept.table.columns, kept.columns
        used = {role.find(names) for role in (columns.text, columns.id, columns.prompt)}
        others = [name for name in dict.fromkeys(names) if name and name not in used]
    if rubric:
        return ExtraColumns(rows.criteria_of(rubric), others)
    return ExtraColumns(
        None if any(info.criteria for info in library.infos().values()) else {}, others
    )


def _write_table(file: TextIO, chunks: Iterable[Scored], layout: ExtraColumns) -> None:
    """Results in columns, for a person to read. Essays with a concern come first."""
    pairs = sorted(layout.with_criteria(chunks), key=lambda pair: not pair[0].result.concerns)
    cells = [_table_cells(*pair) for pair in pairs]
    header, *lines = table_lines([list(cells[0]), *(list(row.values()) for row in cells)])
    file.write(header)
    for line, (outcome, _) in zip(lines, pairs, strict=True):
        # On a terminal, standard error has just shown the passages.
        passages = () if file.isatty() else outcome.result.passages
        notes = [printable(f"! {in_words(passage)}") for passage in passages]
        if outcome.feedback:
            notes += textwrap.wrap(printable(outcome.feedback.comment), _COMMENT_WIDTH)
            points = outcome.feedback.points
            notes += [printable(f"[{'x' if p.made else ' '}] {p.text}") for p in points]
        file.write(line + "".join(f"    {note}\n" for note in notes) + ("\n" if notes else ""))


def _table_cells(outcome: Outcome, criteria: Iterable[str]) -> dict[str, str]:
    essay, result, _ = outcome
    handed_in = essay.record.submission
    interval = "{:.1f} to {:.1f}".format(*result.interval) if result.interval else "-"
    return {
        "id": essay.id,
        **({"student": handed_in.student or "-"} if handed_in else {}),
        "prompt": result.prompt or "-",
        "score": shown_score(result),
        "raw": "-" if result.raw is None else f"{result.raw:.2f}",
        "80% interval": "graded by you" if result.graded else interval,
        # The space keeps a criterion apart from a column of the same name.
        **{f"{name} ": shown_score(result.criteria.get(name)) for name in criteria},
        "review": "yes" if result.needs_review else "no",
        "flags": ", ".join(result.flags) + (f": {result.error}" if result.error else ""),
    }


_ROW_WRITERS: dict[str, Write] = {
    "csv": rows.write_csv,
    "jsonl": rows.write_json_lines,
    "table": _write_table,
    "xlsx": write_workbook,
}


def _write(
    to: Destination, write: Write, chunks: Iterable[Scored], findings: Findings
) -> output.OutputLockedError | None:
    """Write the output, and print the concerns: before rows on screen, and even on failure.

    If the file was saved under another name, return the error to raise after the summary.
    """
    is_read = to.on_screen or to.kind == "table"
    opened = (
        output.open_binary(to.path) if to.path and to.is_binary else output.open_output(to.path)
    )
    try:
        with opened as file:
            if is_read:
                chunks = list(chunks)
                output.tell_concerns(findings)
            write(file, chunks)
    except output.OutputLockedError as error:
        if not error.saved_as:
            raise
        return error
    finally:
        if not is_read:
            output.tell_concerns(findings)
    return None


def _sum_up(
    findings: Findings, upload: "HandBack | None", path: Path | None, on_screen: bool
) -> None:
    written = f" Written to {path}." if path else ""
    if upload:
        upload.sum_up(written)
    elif path or on_screen:
        essays, review, graded = (findings.counts[key] for key in ("essays", "review", "graded"))
        yours = f" {graded:,} have the score that you gave them." if graded else ""
        note("")
        note(f"{essays:,} essay(s), of which {review:,} need review.{yours}{written}")
        for flag in findings.flags if on_screen else ():
            note(f"  {flag}: {flag.reason}")
        if kinds := [f"{kind} in {count:,}" for kind, count in findings.ignored.items()]:
            note(f"Left out of the scores: {', '.join(kinds)}.")
    output.tell_copies(findings)
    if first := findings.first_error:
        errors = findings.counts["errors"]
        warn(f"{errors:,} essay(s) could not be read and have no score. The first: {first}")
    if upload or on_screen:
        output.remind_of_concerns(findings)


@contextmanager
def _journal(
    path: Path | None, table: Table, resume: bool, conditions: Callable[[], dict[str, str]]
) -> Iterator[Journal | None]:
    """The journal for --resume, or None if the run reads from a pipe or writes to one."""
    from_pipe = not table.paths or table.paths[0].is_fifo() or table.paths[0].is_char_device()
    if path is None or output.is_device(path) or from_pipe:
        if resume:
            raise InputError("--resume needs files on both sides. Name the input, and give -o.")
        yield None
        return
    journal = Journal(path.resolve(), conditions())
    if resume and journal.path.exists():
        journal.resume()
        note(f"Resuming after {journal.count:,} essay(s).")
    else:
        if resume:
            note("There is no stopped run to resume, so this one starts from the first essay.")
        journal.start()
    try:
        yield journal
    except BaseException as error:
        # After an InputError the input must change, and then nothing in the journal holds.
        if journal.count and not isinstance(error, InputError):
            note(f"{journal.count:,} result(s) are kept. To go on, add --resume to the command.")
        else:
            journal.remove()
        raise
    journal.remove()


def _journalled(
    journal: Journal, essays: Iterator[Essay], new: Iterator[Scored]
) -> Iterator[Scored]:
    """The journal's results for the first essays. `new` then scores those that are left."""
    yield from journal.replay(essays)
    for scored in new:
        journal.add(scored)
        yield scored


def _digest_of_files(paths: tuple[Path, ...]) -> str:
    """A hash of the files' names and contents that is independent of the working directory."""
    digest = hashlib.sha256()
    for path in paths:
        digest.update(ascii(path.absolute().parts[-2:] if len(paths) > 1 else "").encode())
        with suppress(OSError):  # Its row says that it cannot be read.
            digest.update(file_hash(path).encode() if path.is_file() else b"")
    return digest.hexdigest()


def _digest_of_prompts(store: PromptStore, names: Iterable[str]) -> str:
    digest = hashlib.sha256()
    for name in names:
        with suppress(PromptError):  # It raises again if a row uses it.
            digest.update(store.read(name) or b"")
    return digest.hexdigest()
