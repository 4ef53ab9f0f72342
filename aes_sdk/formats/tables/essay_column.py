"""Which column holds the essays."""

import re

from aes_sdk.core.errors import InputError
from aes_sdk.formats.records import Warn
from aes_sdk.formats.tables.columns import (
    ID,
    SCORE,
    STUDENT,
    Role,
    is_question,
    listed,
    name_words,
    shown,
)
from aes_sdk.formats.tables.contents import ESSAY_WORDS, SENTENCE_WORDS, Contents
from aes_sdk.formats.tables.forms import Form

# Prose, but not the student's: what was said about the essay, and what was set.
_RESPONSE_TO_IT = {
    "feedback", "comment", "comments", "remark", "remarks", "note", "notes", "evaluation",
    "assessment", "rationale", "rubric", "teacher", "corrected", "corrections",
}  # fmt: skip
_SET_FOR_IT = {
    "prompt", "question", "assignment", "task", "instructions", "topic", "source", "passage",
    "description", "right", "correct", "model", "reference",
}  # fmt: skip
_STUDENTS_OWN = {"essay", "response", "writing", "student"}
_FEEDBACK_ON_A_QUESTION = re.compile(r"Feedback - .*|.* \[Feedback\]", re.DOTALL)
_FAR_MORE = 6  # Times the words of any other column: an essay beside an outline or a reflection.


def essay_column(
    form: Form, role: Role, contents: Contents, warn: Warn, *, required: bool
) -> str | None:
    """A usual name counts unless the column plainly holds no essays. Then the contents decide."""
    named = role.find(form.columns)
    if role.given is not None:
        if named and _only_numbers(named, contents):
            warn(f"{form.name}: {shown(named)} holds numbers, not essays. Check {role.option}.")
        return named
    prose = _prose(form, contents)
    usual = [c for c in role.usual_among(form.columns) if _may_be_essays(c, prose, contents)]
    best = usual[:1] or _likeliest(form, prose, contents)
    if not required and len(best) != 1:
        return None
    if len(best) > 1:
        raise InputError(
            f"{form.name} has several columns of essays: {listed(best)}. Choose one with "
            f"{role.option}."
        )
    if not best and named:
        raise InputError(
            f"{form.name}: {shown(named)} holds numbers, and no other column holds essays. Its "
            f"columns are: {listed(form.columns)}. Name the essay column with {role.option}."
        )
    if not best:
        raise role.missing(form)
    chosen = best[0]
    if required:
        _check_it_is_a_name(form, chosen, role)
    rivals = [column for column in (named, *prose) if column not in (chosen, None)]
    if rivals and required and (chosen != named or chosen.casefold() != role.usual_names[0]):
        warn(
            f"{form.name}: the essay is read from {shown(chosen)}, not {shown(rivals[0] or '')}. "
            f"{role.option} changes that."
        )
    return chosen


def _only_numbers(column: str, contents: Contents) -> bool:
    return len(contents.numbers(column)) == len(contents.filled(column)) >= 3


def _prose(form: Form, contents: Contents) -> list[str]:
    """The columns that could hold students' writing."""
    long = [
        column
        for column in dict.fromkeys(form.columns)
        if contents.writing(column).usual_words >= ESSAY_WORDS and not _is_teachers(column, form)
    ]
    return [column for column in long if not contents.writing(column).repeats] or long


def _is_teachers(column: str, form: Form) -> bool:
    if _FEEDBACK_ON_A_QUESTION.fullmatch(column):
        return True
    words = name_words(column)
    if is_question(column) or not words:
        return False
    # On a form, "Task 2" is the name of a question, and holds the answers to it.
    is_set = column not in form.questions and words[-1] not in _STUDENTS_OWN
    return not _RESPONSE_TO_IT.isdisjoint(words) or (is_set and not _SET_FOR_IT.isdisjoint(words))


def _may_be_essays(column: str, prose: list[str], contents: Contents) -> bool:
    """Short answers and blanks pass, where the table has nothing better."""
    if column in prose:
        return True
    own = contents.writing(column)
    if not prose:
        return not _only_numbers(column, contents)
    if not contents.filled(column):
        return not contents.whole
    if all(contents.writing(other).repeats for other in prose):
        return own.words > 0
    return own.usual_words >= SENTENCE_WORDS and not own.repeats


def _likeliest(form: Form, prose: list[str], contents: Contents) -> list[str]:
    """Of the columns with no usual name. More than one means that only the user can tell."""
    if form.essay:
        return [form.essay]
    if not prose:  # Young pupils write less, and a form's one question may be called "Comments".
        return [c for c in form.questions if contents.writing(c).usual_words >= SENTENCE_WORDS]
    most = max(contents.writing(column).words for column in prose)
    large = [column for column in prose if _FAR_MORE * contents.writing(column).words > most]
    return [column for column in large if column in form.questions] or large


def _check_it_is_a_name(form: Form, column: str, role: Role) -> None:
    """In a table with no header, the first student's essay would pass for the question."""
    has_names = any(other.find(form.columns) for other in (ID, STUDENT, SCORE))
    is_export = form.platform not in (None, "a form") or form.marks or form.ids
    if len(column.split()) >= ESSAY_WORDS and not (column.endswith("?") or has_names or is_export):
        raise InputError(
            f"{form.name} seems to begin with an essay, {shown(column)}, and not with column "
            f"names. Add a row of names, such as id and text. If that is the question, give its "
            f"first words to {role.option}."
        )
