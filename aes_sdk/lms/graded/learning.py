"""Files of essays and grades as the entries of a new prompt, or as additions to one."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from aes_sdk.core.errors import InputError
from aes_sdk.core.prompts.arguments import LONGEST_ID
from aes_sdk.core.prompts.definition import Entry
from aes_sdk.core.result import Result
from aes_sdk.core.rubric import Rubric
from aes_sdk.core.scale import as_number, span
from aes_sdk.core.scoring.engine import Engine
from aes_sdk.formats.essays import Essay, some_of
from aes_sdk.formats.records import Warn
from aes_sdk.formats.tables.columns import Columns, listed
from aes_sdk.lms.graded.marking import are_raters
from aes_sdk.lms.graded.reading import Graded, GradeReader, Grades, by_id, objection, read_class
from aes_sdk.lms.graded.returned import ReturnedGrades, UploadLog

_SAME_LENGTH = 0.05  # Word counts shift a little as more of the template is recognised.
_SAME_RAW = 0.02  # A share of the scale. Spreadsheets and other processors round differently.


class GradeFiles(NamedTuple):
    """The files that the user named, and how to read them."""

    graded: str | None
    ungraded: str | None
    columns: Columns
    all_rows: bool  # Whether the program's own scores in them count as the teacher's.
    log: UploadLog


def read_new_prompt(
    engine: Engine, name: str, files: GradeFiles, rubric: Rubric | None, warn: Warn
) -> tuple[Rubric | None, list[Entry], list[Entry]]:
    """The rubric, which the grades may tell, the ungraded entries and the graded ones."""
    members, known = _ungraded(files, rubric, warn)
    if not files.graded:
        return rubric, members, []
    returned = ReturnedGrades(engine, files.log, name)
    reader = GradeReader(files.columns, warn, rubric, True, known or None, files.all_rows, returned)
    read = reader.read(files.graded)
    if len(named := list({essay.prompt: None for essay in read.essays if essay.prompt})) > 1:
        others = some_of(named, 4)
        warn(f"{files.graded} names several prompts ({others}). All its essays go into {name!r}.")
    return read.rubric, members, _entries(read.essays, files.graded, False, warn)


def read_added_grades(
    engine: Engine, name: str, files: GradeFiles, corrections: bool | None, warn: Warn
) -> tuple[Rubric, list[Entry], list[Entry], bool]:
    """As `read_new_prompt`, for a stored prompt, and whether the grades are corrections.

    By default only the changes in an edited output are corrections.
    """
    prompt = engine.library.definition(name)
    rubric, held = prompt.rubric, {entry.known_as: entry.text for entry in prompt.entries}
    _check_columns(files.columns, rubric)
    members, in_class = _ungraded(files, rubric, warn)
    if not files.graded:
        return rubric, members, [], bool(corrections)
    known: dict[str, Essay | str] = {**held, **in_class}
    returned = ReturnedGrades(engine, files.log, name)
    reader = GradeReader(files.columns, warn, rubric, False, known, files.all_rows, returned)
    read = reader.read(files.graded)
    scored = [essay for essay in read.essays if essay.output]
    results = engine.score([essay.text or held[essay.id] for essay in scored], name)
    _check_output(read, list(zip(scored, results, strict=True)), rubric)
    if corrections is None:
        corrections = read.is_output and not files.all_rows
    return rubric, members, _entries(read.essays, files.graded, corrections, warn), corrections


def _ungraded(
    files: GradeFiles, rubric: Rubric | None, warn: Warn
) -> tuple[list[Entry], dict[str, Essay]]:
    """The essays that can be learned from, and all of them by id."""
    essays = read_class(files.ungraded, files.columns, warn) if files.ungraded else []
    entries, left_out = [], defaultdict(list)
    for essay in essays:
        if reason := objection(essay):
            left_out[reason].append(essay.id)
        else:
            entries.append(Entry(essay.text, rubric.no_grade if rubric else ((),), _id(essay)))
    for reason, ids in left_out.items():
        warn(f"{files.ungraded}: left out {len(ids)} essay(s) {reason} (id {some_of(ids)}).")
    return entries, by_id(essays)


def _id(essay: Essay | Graded) -> str | None:
    """The essay's id, or None if it is only a row number, which another file would reuse."""
    return essay.id.strip()[:LONGEST_ID] if essay.has_id else None


def _entries(essays: Sequence[Graded], source: str, corrections: bool, warn: Warn) -> list[Entry]:
    counts = Counter(essay.id for essay in essays if essay.has_id)
    if twice := [key for key, count in counts.items() if count > 1]:
        if any(counts[essay.id] > 1 and not essay.text for essay in essays):
            raise InputError(f"{source} has several grades for {some_of(twice)}. Keep one each.")
        warn(f"{source}: these ids stand on several rows, and all are kept: {some_of(twice)}.")
    return [Entry(essay.text, essay.grade, _id(essay), corrections) for essay in essays]


def _check_columns(columns: Columns, rubric: Rubric) -> None:
    if rubric.names and not set(columns.scores) <= set(rubric.names):
        cause = f"This prompt's columns are named after its criteria, {listed(rubric.names)}."
        raise InputError.coded("columns_are_criteria", cause, "Leave out {score_column}.")
    are_criteria = len(columns.scores) > 1 and not (columns.raters or are_raters(columns.scores))
    if are_criteria and not rubric.names:
        raise InputError.coded(
            "prompt_has_no_criteria",
            "This prompt has one scale, and no criteria.",
            "Give {score_column} once, and a second rater with {second_score_column}.",
        )


def _check_output(read: Grades, scored: list[tuple[Graded, Result]], rubric: Rubric) -> None:
    """Refuse an edited output that is for other essays with the same ids, or on another scale."""
    for essay, result in scored:
        words = round(as_number((essay.output or {}).get("words", "")) or 0)
        if words and abs(result.words - words) > _SAME_LENGTH * result.words:
            raise InputError.coded(
                "other_essays",
                f"{essay.where}: the essay that was scored had {words} words, and the one with "
                f"the id {essay.id!r} has {result.words}.",
                "Give {submissions} the essays that were scored.",
            )
    converted = sum(_is_converted(essay.output or {}, result) for essay, result in scored)
    if read.is_output and not rubric.names and 2 * converted > len(scored):
        raise InputError.coded(
            "output_on_other_scale",
            f"These scores are on another scale than the prompt's, {rubric.total}.",
            "Score again without {scale}, and make your changes in that file.",
        )


def _is_converted(row: Mapping[str, str], result: Result) -> bool:
    """Whether a row of our own output is on another scale than the prompt's result."""
    raw = as_number(row.get("raw", ""))
    if raw is None or result.raw is None:
        return False
    is_same_fit = (row.get("model"), row.get("revision")) == (result.model, result.revision)
    has_moved = is_same_fit and abs(raw - result.raw) > _SAME_RAW * span(result.scale)
    return has_moved or bool(row.get("label", "").strip() and not result.label)
