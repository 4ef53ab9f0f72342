"""The exports of forms, surveys and quizzes, whose columns are questions."""

import ast
import json
import re
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice, pairwise
from typing import Any

from aes_sdk.formats.records import Record, SubmissionInfo, Table
from aes_sdk.formats.tables.columns import (
    ID,
    NUMBERED_QUESTION,
    STUDENT,
    TEXT,
    Role,
    called,
    is_question,
)
from aes_sdk.formats.tables.contents import ESSAY_WORDS, RESPONSE_ID, is_wording, look_into

_TIMESTAMPS = ("timestamp", "zeitstempel", "horodateur", "marca temporal", "carimbo de data/hora")
_EMAIL = called("id_number email_address email username")
_NAMES = called("first_name recipient_first_name"), called("last_name surname recipient_last_name")
_MICROSOFT_TIMES = called("start_time"), called("completion_time")
_QUIZ_TOTAL = called("total_points total_score")
# Where Microsoft Forms and Google Forms put a question's marks.
_MARKS_OF = ("Points - {}", "{} [Score]")

_MOODLE_RESPONSE = re.compile(r"response \d+", re.IGNORECASE)
_MOODLE_TOTAL = re.compile(r"grade ?/ ?(\d+(?:[.,]\d+)?)", re.IGNORECASE)
_ATTACHMENTS = re.compile(r"Attachments: (?=[^\r\n]{1,1000}\([\d.,]+\s?\w+\)\s*\Z)")
_ATTACHED = "The essay is an attachment, which the report does not hold. Download it."
_CANVAS_POINTS = re.compile(r"\d+(\.\d+)?( \(\d+\))?")
_QUALTRICS_TAG = re.compile(r"Q[\w.#]+")
_EDX_ANSWER = re.compile(r"""\s*\{\s*u?["'](parts|text|file_keys?|files_\w+)["']\s*:""")
_LONGEST_EDX_ANSWER = 2_000_000


@dataclass(frozen=True)
class Form(Table):
    """A table, and what its layout tells about its columns."""

    questions: Sequence[str] = ()  # The columns that may hold students' writing.
    essay: str | None = None  # The column to take, even if its answers are short.
    marks: Mapping[str, str] = field(default_factory=dict)  # The column of each question's marks.
    totals: Sequence[str] = ()  # Marks for the whole quiz.
    ids: Sequence[str] = ()  # The first of them that a row fills is its id.
    # Mends a record, once the essay's column is known.
    mend: Callable[[Record, str], Record] = lambda record, _: record


def as_form(table: Table, text: Role) -> Table:
    """Normalise a form's or quiz's export. Any other table is returned with the same rows."""
    start = list(islice(table.records, 2))
    table = replace(table, records=chain(start, table.records))
    if start and is_wording(table.columns, [start[0].cells.get(c, "") for c in table.columns]):
        return _qualtrics(table, start)
    # In a Canvas quiz's student analysis, a question's marks follow it, headed by its points.
    marks = {
        question: points
        for question, points in pairwise(table.columns)
        if NUMBERED_QUESTION.fullmatch(question) and _CANVAS_POINTS.fullmatch(points)
    }
    if marks:  # With no platform: its ids are Canvas's, and may be used to upload grades.
        return _form(table, questions=list(marks), marks=marks, totals=["score"])
    responses = list(filter(_MOODLE_RESPONSE.fullmatch, table.columns))
    named = text.find(table.columns)
    if responses and (named is None or named in responses):
        return _moodle_quiz(table, responses)
    return _online_form(_open_edx(table), text)


def _form(table: Table, **layout: Any) -> Form:
    """Give each record its student's name, and an id if the table has no column of that name."""
    form = Form(**vars(table) | layout)
    if not form.ids and not ID.find(form.columns):
        form = replace(form, ids=list(filter(_EMAIL.matches, form.columns)))

    def records() -> Iterator[Record]:
        for record in form.records:
            parts = filter(None, (role.cell(record) for role in _NAMES))
            student = " ".join(parts) or STUDENT.cell(record) or ""
            cells = dict(record.cells)
            if known := next(filter(None, map(cells.get, form.ids)), None):
                cells.setdefault("id", known)
            yield replace(record, cells=cells, submission=SubmissionInfo(student))

    return replace(form, records=records())


def _online_form(table: Table, text: Role) -> Table:
    """Google Forms, Microsoft Forms, or any table with a question for a column's name."""
    columns = table.columns
    platform = None
    if any(column.casefold() in _TIMESTAMPS for column in columns[:1]):
        platform = "Google Forms"
    elif all(role.find(columns[:4]) for role in _MICROSOFT_TIMES):
        platform = "Microsoft Forms"
    marks = {c: name for c in columns for form in _MARKS_OF if (name := form.format(c)) in columns}
    questions = [c for c in columns if platform == "Google Forms" or is_question(c)]
    if TEXT.matches(text.find(columns) or ""):
        # A plain table may well have a timestamp, but then it has a column of ids.
        has_emails = _EMAIL.find(columns) and not ID.find(columns)
        if not (marks or platform == "Microsoft Forms" or (platform and has_emails)):
            return table
    elif not (platform or questions):
        return table
    if platform is None and text.given is None:
        platform = "a form"
    totals = _QUIZ_TOTAL.usual_among(columns) if marks else []
    return _form(table, platform=platform, questions=questions, marks=marks, totals=totals)


def _qualtrics(table: Table, start: list[Record]) -> Form:
    """Under the column names come the questions' wording and, in newer exports, their ImportIds."""
    wording = start[0].cells
    names = {}
    for column in table.columns:
        words = wording.get(column, "").strip()
        if re.fullmatch(r"V\d+", column):  # Older exports number their fixed columns too.
            names[column] = words or column
        elif _QUALTRICS_TAG.fullmatch(column) and words:
            names[column] = f"{column}: {words}"
    imports = any('"ImportId"' in cell for row in start[1:] for cell in row.cells.values())
    records = (
        replace(record, cells={names.get(name, name): cell for name, cell in record.cells.items()})
        for record in islice(table.records, 1 + imports, None)
    )
    columns = [names.get(column, column) for column in table.columns]
    renamed = replace(table, columns=columns, records=records, platform="Qualtrics")
    ids = ["id"] if "id" in columns else RESPONSE_ID.usual_among(columns)
    return _form(renamed, questions=columns, ids=ids)


def _moodle_quiz(table: Table, responses: list[str]) -> Form:
    totals = list(filter(None, map(_MOODLE_TOTAL.fullmatch, table.columns)))
    form = _form(table, platform="Moodle quiz", questions=responses, mend=_without_attachments)
    essay = responses[0] if len(responses) == 1 else None
    form = replace(form, essay=essay, totals=[total[0] for total in totals])
    if not (essay and totals):
        return form
    # The quiz's total is the essay's score, as there is nothing else in it.
    total, most = totals[0][0], totals[0][1]
    added = f"Grade out of {most}"

    def with_marks(record: Record) -> Record:
        grade = record.cells.get(total, "").strip()
        marks = f"{grade}/{most}" if re.search(r"\d", grade) else ""
        return replace(record, cells={**record.cells, added: marks})

    records = map(with_marks, form.records)
    return replace(form, columns=[*form.columns, added], records=records, marks={essay: added})


def _without_attachments(record: Record, column: str) -> Record:
    if column not in record.cells:
        return record
    answer, *attached = _ATTACHMENTS.split(record.cells[column], maxsplit=1)
    error = _ATTACHED if attached and len(answer.split()) < ESSAY_WORDS else record.error
    cells = {**record.cells, column: "" if answer.strip() == "-" else answer}
    return replace(record, cells=cells, error=error)


def _open_edx(table: Table) -> Table:
    """An open response is stored as {"parts": [{"text": ...}]}, with a part for each question."""
    if not (column := called("response").find(table.columns)):
        return table
    table, contents = look_into(table)
    answers = contents.filled(column)
    if 2 * sum(bool(_EDX_ANSWER.match(answer)) for answer in answers) <= len(answers):
        return table
    return replace(table, records=(_unwrapped(record, column) for record in table.records))


def _unwrapped(record: Record, column: str) -> Record:
    cell = record.cells.get(column, "").strip()
    if not cell.startswith("{"):
        return record
    try:
        answer = _stored_answer(cell)
        text = "\n\n".join(part["text"] for part in answer.get("parts", [answer]) if part)
    except (ValueError, SyntaxError, TypeError, KeyError, AttributeError, RecursionError):
        return replace(record, error=f"Its {column!r} is damaged or cut off. Export it again.")
    attached = answer.get("file_keys") or answer.get("file_key")
    error = _ATTACHED if attached and len(text.split()) < ESSAY_WORDS else record.error
    return replace(record, cells={**record.cells, column: text}, error=error)


def _stored_answer(cell: str) -> dict[str, Any]:
    """JSON, or the same as Python prints it."""
    if cell[1:].lstrip().startswith('"') or len(cell) > _LONGEST_EDX_ANSWER:
        return dict(json.loads(cell))
    try:
        with warnings.catch_warnings(action="ignore"):
            return dict(ast.literal_eval(cell))
    except MemoryError as error:  # The parser raises this for deep nesting.
        raise ValueError(cell[:40]) from error
