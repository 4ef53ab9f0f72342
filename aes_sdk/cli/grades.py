"""Reads the files of `aes prompt add` and `add-grades`."""

from collections.abc import Mapping, Sequence

from aes_sdk.cli import options
from aes_sdk.cli.terminal import warn
from aes_sdk.core.errors import InputError
from aes_sdk.core.prompts.arguments import LONGEST_ID
from aes_sdk.core.prompts.definition import Definition, Entry
from aes_sdk.core.result import Result
from aes_sdk.core.rubric import Rubric
from aes_sdk.core.scale import as_number, span
from aes_sdk.core.scoring.engine import Engine
from aes_sdk.formats.essays import some_of
from aes_sdk.formats.tables.columns import Columns, listed
from aes_sdk.lms.graded.marking import are_raters
from aes_sdk.lms.graded.reading import Graded, GradeReader, Grades, objection
from aes_sdk.lms.graded.returned import ReturnedGrades
from aes_sdk.lms.graded.roster import Roster, read_class

_SAME_LENGTH = 0.05  # More grades may show that a few more words are the teacher's.
_SAME_RAW = 0.02  # Of the range. A spreadsheet rounds, and so does another processor.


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


def read_new_prompt(
    engine: Engine,
    name: str,
    graded: str | None,
    ungraded: str | None,
    columns: Columns,
    rubric: Rubric | None,
    all_rows: bool,
) -> tuple[Rubric | None, list[Entry], list[Entry]]:
    """The rubric, the ungraded essays and the graded ones."""
    members, roster = class_of(ungraded, columns, rubric) if ungraded else ([], None)
    if not graded:
        return rubric, members, []
    returned = ReturnedGrades(engine, options.upload_log(), name)
    read = GradeReader(columns, warn, rubric, True, roster, all_rows, returned).read(graded)
    if len(named := list({own.prompt: None for own in read.essays if own.prompt})) > 1:
        listed = some_of([str(other) for other in named], 4)
        warn(f"{graded} names several prompts ({listed}). All its essays go into {name!r}.")
    return read.rubric, members, entries_of(read.essays, graded)


def read_added_grades(
    engine: Engine,
    name: str,
    graded: str | None,
    ungraded: str | None,
    columns: Columns,
    all_rows: bool,
    corrections: bool | None,
) -> tuple[Rubric, list[Entry], list[Entry], bool | None]:
    """The rubric, the ungraded essays, the graded ones, and whether those are corrections."""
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
    return rubric, members, grades, corrections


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
