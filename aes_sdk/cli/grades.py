"""aes prompt add-grades|remove-grades|find-student|remove-student"""

from collections.abc import Mapping, Sequence

import click

from aes_sdk.cli import options, stores
from aes_sdk.cli.prompt_display import print_prompt
from aes_sdk.cli.terminal import note, warn
from aes_sdk.core.errors import InputError
from aes_sdk.core.prompts.arguments import LONGEST_ID, as_id
from aes_sdk.core.prompts.definition import Definition, Entry
from aes_sdk.core.prompts.stores import PromptStore
from aes_sdk.core.result import Result
from aes_sdk.core.rubric import Rubric
from aes_sdk.core.scale import as_number, span
from aes_sdk.core.scoring.engine import Engine, open_engine
from aes_sdk.formats.essays import some_of
from aes_sdk.formats.tables.columns import Columns, listed
from aes_sdk.lms.graded.marking import are_raters
from aes_sdk.lms.graded.reading import Graded, GradeReader, Grades, objection
from aes_sdk.lms.graded.returned import ReturnedGrades
from aes_sdk.lms.graded.roster import Roster, read_class

_SAME_LENGTH = 0.05  # More grades may show that a few more words are the teacher's.
_SAME_RAW = 0.02  # Of the range. A spreadsheet rounds, and so does another processor.

ungraded = click.option(
    "--ungraded", metavar="INPUT", help="The class's essays. They steady the scores, and can be "
    "graded later by id.",
)  # fmt: skip
all_rows = click.option(
    "--all-rows",
    is_flag=True,
    help="Take the program's own scores, in its output or in an LMS's export, as yours too.",
)


def entries_of(essays: Sequence[Graded], source: str, corrections: bool = False) -> list[Entry]:
    """A row's number is no id: in the next file it would stand for another student."""
    ids = [own.id for own in essays if own.has_id]
    if len(ids) > len(set(ids)):
        twice = list(dict.fromkeys(own for own in ids if ids.count(own) > 1))
        if any(own.id in twice and not own.text for own in essays):
            raise InputError(f"{source} has several grades for {some_of(twice)}. Keep one each.")
        warn(f"{source}: these ids stand on several rows, and all are kept: {some_of(twice)}.")
    return [
        Entry(own.text, own.grade, own.id[:LONGEST_ID] if own.has_id else None, corrections)
        for own in essays
    ]


def class_of(source: str, columns: Columns, rubric: Rubric | None) -> tuple[list[Entry], Roster]:
    """The essays that can be learned from, and all of them by id."""
    essays, entries = read_class(source, columns, warn), []
    left_out: dict[str, list[str]] = {}
    for essay, has_id in essays:
        if reason := objection(essay):
            left_out.setdefault(reason, []).append(essay.id)
        else:
            no_grade = rubric.no_grade if rubric else ((),)
            own = essay.id.strip()[:LONGEST_ID] if has_id else None
            entries.append(Entry(essay.text, no_grade, own))
    for reason, ids in left_out.items():
        warn(f"{source}: left out {len(ids)} essay(s) {reason} (id {some_of(ids)}).")
    return entries, Roster.of(essay for essay, _ in essays)


@click.command("add-grades")
@click.argument("name")
@click.argument("graded", required=False)
@click.option(
    "--corrections/--no-corrections",
    default=None,
    help="Whether you chose these essays because their scores looked wrong. By default only an "
    "edited output of `aes score` counts so.",
)
@all_rows
@ungraded
@options.model
@stores.store
@options.as_json
@options.columns("text", "score", "id", grades=True)
def add_grades(
    name: str,
    graded: str | None,
    corrections: bool | None,
    all_rows: bool,
    ungraded: str | None,
    model: str,
    trust_pickle: bool,
    store: PromptStore,
    as_json: bool,
    columns: Columns,
) -> None:
    """Add grades to the prompt NAME. A grade replaces an earlier one with its id.

    GRADED is a table of essays and scores. It may also be a sheet of ids and scores, an edited
    output of `aes score`, or a Canvas gradebook, for essays in the prompt or in --submissions.
    """
    if not (graded or ungraded):
        raise InputError("There is nothing to add. Name a file of grades, or give --ungraded.")
    engine = open_engine(model, store=store, trust_pickle=trust_pickle)
    prompt = engine.library.definition(name)
    rubric, roster = prompt.rubric, Roster(dict.fromkeys(own.known_as for own in prompt.entries))
    _check_columns(columns, rubric)
    members, grades = list[Entry](), list[Entry]()
    if ungraded:
        members, in_class = class_of(ungraded, columns, rubric)
        roster = in_class.over(roster)
    if graded:
        returned = ReturnedGrades(engine, options.upload_log(), name)
        held = {own.known_as: own.text for own in prompt.entries}
        reader = GradeReader(columns, warn, rubric, False, roster, all_rows, returned, held)
        read = reader.read(graded)
        _check_output(read, prompt, engine)
        corrections = read.are_edits if corrections is None else corrections
        grades = entries_of(read.essays, graded, corrections)
    report = engine.library.add_entries(name, rubric, members, grades)
    print_prompt(report, as_json)
    note(f"Took {len(grades):,} {'correction' if corrections else 'grade'}(s) into {name}.")


def _check_output(read: Grades, prompt: Definition, engine: Engine) -> None:
    """Our own output may be of another class with the same ids, or on another scale."""
    held = {own.known_as: own.text for own in prompt.entries}
    counted = [own for own in read.essays if own.output]
    results = engine.score([own.text or held[own.id] for own in counted], prompt.name)
    for own, result in zip(counted, results, strict=True):
        words = round(as_number((own.output or {}).get("words", "")) or 0)
        if words and abs(result.words - words) > _SAME_LENGTH * result.words:
            raise InputError(
                f"{own.where}: the essay that was scored had {words} words, and the one with "
                f"the id {own.id!r} has {result.words}. Give --submissions the essays that were "
                "scored."
            )
    pairs = zip(counted, results, strict=True)
    converted = sum(_is_converted(own.output or {}, result) for own, result in pairs)
    if read.is_output and not prompt.rubric.names and 2 * converted > len(counted):
        raise InputError(
            f"These scores are on another scale than the prompt's, {prompt.rubric.total}. Score "
            "again without --scale, and make your changes in that file."
        )


def _is_converted(row: Mapping[str, str], result: Result) -> bool:
    """Whether a row of our own output is on another scale than the prompt's result."""
    raw = as_number(row.get("raw", ""))
    if raw is None or result.raw is None:
        return False
    is_same_fit = (row.get("model"), row.get("revision")) == (result.model, result.revision)
    has_moved = is_same_fit and abs(raw - result.raw) > _SAME_RAW * span(result.scale)
    return has_moved or bool(row.get("label", "").strip() and not result.label)


def _check_columns(columns: Columns, rubric: Rubric) -> None:
    if rubric.names and not set(columns.scores) <= set(rubric.names):
        raise InputError(
            f"This prompt's columns are named after its criteria, {listed(rubric.names)}. Leave "
            "out --score-column."
        )
    if (
        not rubric.names
        and len(columns.scores) > 1
        and not (columns.raters or are_raters(columns.scores))
    ):
        raise InputError(
            "This prompt has one scale, and no criteria. Give --score-column once, and a second "
            "rater with --second-score-column."
        )


@click.command("remove-grades")
@click.argument("name")
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@options.model
@stores.store
@options.as_json
def remove_grades(
    name: str,
    ids: tuple[str, ...],
    model: str,
    trust_pickle: bool,
    store: PromptStore,
    as_json: bool,
) -> None:
    """Delete the essays with these ids from the prompt NAME, with their grades."""
    library = open_engine(model, store=store, trust_pickle=trust_pickle).library
    print_prompt(library.remove_entries(name, list(map(as_id, ids))), as_json)
    note(f"Removed {some_of(list(ids))} from {name}.")
