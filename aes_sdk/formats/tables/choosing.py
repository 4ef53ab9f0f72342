"""Chooses a table's columns by their names and by what they hold, and says which it took."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from aes_sdk.core.errors import InputError, Problem, Remark
from aes_sdk.formats.records import Table, Warn
from aes_sdk.formats.tables.columns import (
    ID,
    MAXIMUM_IN_NAME,
    SCORE,
    STUDENT,
    Columns,
    Role,
    is_question,
    listed,
    name_words,
    shown,
)
from aes_sdk.formats.tables.contents import ESSAY_WORDS, Contents, look_into, totals_label
from aes_sdk.formats.tables.forms import Form

# Words in the names of columns whose prose is not the student's: feedback, and the task.
_FEEDBACK_WORDS = frozenset(
    "feedback comment comments remark remarks note notes evaluation assessment rationale rubric "
    "teacher corrected corrections".split()
)
_TASK_WORDS = frozenset(
    "prompt question assignment task instructions topic source passage description right correct "
    "model reference".split()
)
_STUDENT_WORDS = {"essay", "response", "writing", "student"}
_FEEDBACK_ON_A_QUESTION = re.compile(r"Feedback - .*|.* \[Feedback\]", re.DOTALL)
_SENTENCE_WORDS = 8
_FAR_MORE = 6  # An essay has this many times the words of an outline or reflection beside it.

_SCORE_WORDS = frozenset(
    "score scores mark marks points grade band rating total holistic overall result".split()
)
# A column named with only these words scores the whole essay, and not one criterion.
_WHOLE_ESSAY = _SCORE_WORDS.union(
    "essay writing rubric final resolved teacher human earned awarded s".split()
)
_NOT_A_HUMAN_SCORE = frozenset(
    "possible max maximum min minimum available level year class id word words count time "
    "predicted model system machine auto ai self target previous prior similarity plagiarism "
    "recaptcha".split()
)
_SCHOOL_YEARS = range(14)
# Scores correlate with essay length at about r = 0.75. Within a class, school years do not.
_FOLLOWS_LENGTH, _SAME_THING = 0.4, 0.85


class Chosen(NamedTuple):
    """Use this table from now on: the first rows of the original have been consumed."""

    table: Table
    columns: Columns


def choose_columns(
    table: Table,
    columns: Columns,
    warn: Warn,
    *,
    need_text: bool = True,
    need_score: bool = False,
    beside: Sequence[Role] = (),
) -> Chosen:
    """Settle each role on its column, or raise InputError if that is missing or unclear.

    `beside` are the other columns that the user named, such as a second rater's.
    """
    for role in (columns.text, columns.id, columns.prompt, columns.score, *beside):
        if role.given is not None:
            role.column(table)
    if table.platform and not isinstance(table, Form):  # Files: we named the columns.
        columns.text.column(table, required=need_text)
        columns.score.column(table, required=need_score)
        return Chosen(table, replace(columns, chosen=True))

    form, contents = look_into(table if isinstance(table, Form) else Form(**vars(table)))
    essay = _essay_column(form, columns.text, contents, warn, required=need_text)
    columns = replace(columns, text=_settled(columns.text, essay, form), chosen=True)
    if not form.ids and columns.id.given is None:
        # A column that is empty, or the same in every row, tells no student from another.
        usual = columns.id.usual_among(form.columns)
        telling = [
            name for name in usual if contents.filled(name) and not contents.is_constant(name)
        ]
        columns = replace(columns, id=_settled(columns.id, [*telling, *usual, None][0], form))
    if need_score and columns.score.given is None:
        rows = [row for row in contents.records if not totals_label(row, columns)]
        taken = [role.find(form.columns) for role in (columns.id, columns.prompt, *beside)]
        score = _score_column(
            form, columns.score, Contents(rows, contents.whole), essay, taken, warn
        )
        columns = replace(columns, score=_settled(columns.score, score, form))
    warn(_summary(form, columns, [*([columns.score] if need_score else []), *beside]))
    if essay is None:
        return Chosen(form, columns)
    return Chosen(replace(form, records=(form.mend(row, essay) for row in form.records)), columns)


def _settled(role: Role, column: str | None, table: Table) -> Role:
    """The role, fixed on `column`. If its usual names find that, they stay, for JSON Lines."""
    if column is None:
        return replace(role, usual_names=())
    role = role if role.find(table.columns) == column else role.named(column)
    role.column(table)  # Refuses two columns of that name.
    return role


def _summary(form: Form, columns: Columns, scores: Sequence[Role]) -> Remark:
    found = [(role.label, role.column(form)) for role in (columns.text, *scores, columns.prompt)]
    parts = [f"{label} {shown(column)}" for label, column in found if column is not None]
    named = columns.id.find(form.columns)
    ids = form.ids if form.ids and columns.id.given is None else [named] if named else []
    parts.append("id " + (" or ".join(map(shown, ids)) or "by row number"))
    return Remark(f"Columns taken from {form.name}: {', '.join(parts)}.")


def _essay_column(
    form: Form, role: Role, contents: Contents, warn: Warn, *, required: bool
) -> str | None:
    """Prefer a usual name, unless that column clearly holds no essays. Then the contents decide."""
    named = role.find(form.columns)
    if role.given is not None:
        if named and _only_numbers(named, contents):
            cause = f"{form.name}: {shown(named)} holds numbers, not essays."
            warn(Problem("numbers_as_essays", cause, "Check {text_column}."))
        return named
    columns = (name for name in dict.fromkeys(form.columns) if not _is_teachers(name, form))
    long = [name for name in columns if contents.writing(name).usual_words >= ESSAY_WORDS]
    prose = [name for name in long if not contents.writing(name).repeats] or long
    usual = [c for c in role.usual_among(form.columns) if _may_be_essays(c, prose, contents)]
    best = usual[:1] or _likeliest_essays(form, prose, contents)
    if not required:
        return best[0] if len(best) == 1 else None
    if len(best) > 1:
        cause = f"{form.name} has several columns of essays: {listed(best)}."
        remedy = "Choose one with {text_column}."
        raise InputError.coded("unclear_essay_column", cause, remedy, columns=best)
    if not best and named:
        raise InputError.coded(
            "numbers_as_essays",
            f"{form.name}: {shown(named)} holds numbers, and no other column holds essays. Its "
            f"columns are: {listed(form.columns)}.",
            "Name the essay column with {text_column}.",
        )
    if not best:
        raise role.missing(form)
    chosen = best[0]
    _check_has_header(form, chosen)
    rivals = [name for name in (named, *prose) if name is not None and name != chosen]
    if rivals and (chosen != named or chosen.casefold() != role.usual_names[0]):
        cause = f"{form.name}: the essay is read from {shown(chosen)}, not {shown(rivals[0])}."
        warn(Problem("essay_column_chosen", cause, "{text_column} changes that."))
    return chosen


def _only_numbers(column: str, contents: Contents) -> bool:
    return len(contents.numbers(column)) == len(contents.filled(column)) >= 3


def _is_teachers(column: str, form: Form) -> bool:
    if _FEEDBACK_ON_A_QUESTION.fullmatch(column):
        return True
    words = name_words(column)
    if is_question(column) or not words:
        return False
    # On a form, "Task 2" is the name of a question, and holds the answers to it.
    may_be_task = column not in form.questions and words[-1] not in _STUDENT_WORDS
    return any(word in _FEEDBACK_WORDS or (may_be_task and word in _TASK_WORDS) for word in words)


def _may_be_essays(column: str, prose: list[str], contents: Contents) -> bool:
    """A column of short answers or blanks is accepted if the table has nothing better."""
    if column in prose or not prose:
        return column in prose or not _only_numbers(column, contents)
    if not contents.filled(column):
        return not contents.whole
    writing = contents.writing(column)
    if all(contents.writing(other).repeats for other in prose):
        return writing.words > 0
    return writing.usual_words >= _SENTENCE_WORDS and not writing.repeats


def _likeliest_essays(form: Form, prose: list[str], contents: Contents) -> list[str]:
    """The best columns without a usual name. If there are several, the user must choose."""
    if form.essay:
        return [form.essay]
    if not prose:  # Young pupils write less, and a form's one question may be called "Comments".
        return [c for c in form.questions if contents.writing(c).usual_words >= _SENTENCE_WORDS]
    most = max(contents.writing(column).words for column in prose)
    large = [column for column in prose if _FAR_MORE * contents.writing(column).words > most]
    return [column for column in large if column in form.questions] or large


def _check_has_header(form: Form, column: str) -> None:
    """Refuse a table without a header, whose first essay would be taken for a question."""
    has_names = any(other.find(form.columns) for other in (ID, STUDENT, SCORE))
    is_export = form.platform not in (None, "a form") or form.marks or form.ids
    if len(column.split()) >= ESSAY_WORDS and not (column.endswith("?") or has_names or is_export):
        raise InputError.coded(
            "no_header",
            f"{form.name} seems to begin with an essay, {shown(column)}, not with column names.",
            "Add a row of names, such as id and text. If that is the question, give its first "
            "words to {text_column}.",
        )


def _score_column(
    form: Form,
    role: Role,
    contents: Contents,
    essay: str | None,
    taken: Sequence[str | None],
    warn: Warn,
) -> str:
    """The best-named column that holds scores. `taken` are the columns of other roles."""
    quiz = {*form.totals, *form.marks.values()}
    usual = [column for column in role.usual_among(form.columns) if column not in quiz]
    if essay_marks := form.marks.get(essay or ""):
        usual.insert(sum(not _is_grade(column) for column in usual[:1]), essay_marks)
    others = [c for c in form.columns if _names_a_score(c) and c not in (*usual, *quiz, *taken)]
    named = list(dict.fromkeys(column for column in (*usual, *others) if column != essay))
    if not named:
        raise role.missing(form)
    named = [column for column in named if column not in taken] or named

    # Drop columns of words and of constants. Scores may begin below the rows that were sampled.
    unseen = [] if contents.whole else [column for column in usual if not contents.filled(column)]
    numeric = [column for column in named if column in unseen or contents.numbers(column)]
    varied = [c for c in numeric if not contents.is_constant(c) or "score" in name_words(c)]
    best = _likeliest_scores(varied or numeric, usual)
    years = [column for column in best if _could_be_year(column, contents)]
    if len(best) == 1 and years:
        rivals = _likeliest_scores([c for c in varied or numeric if c not in best], usual)
        best = _grade_or_rival(best[0], rivals, contents, essay)
        if best == years and _is_surely_year(best[0], contents, essay):
            # Prefer an empty or lettered score column, so that the error is about that column.
            best = [column for column in named if column not in years][:1] or best
    if len(best) > 1:
        cause = f"{form.name} has several columns that could hold the score: {listed(best)}."
        cause += " A grade may be the school year." if years else ""
        remedy = "Choose one with {score_column}."
        raise InputError.coded("unclear_score_column", cause, remedy, columns=best)
    chosen = (best or named)[0]
    rivals = [c for c in named if c != chosen and (c in usual or _is_whole(c))]
    cause = f"{form.name}: the score is read from {shown(chosen)}"
    if _could_be_year(chosen, contents) and _is_surely_year(chosen, contents, essay):
        cause += ", which may be the school year: it does not rise with the essays' length."
        numbers = [c for c in form.columns if contents.numbers(c) and c not in (chosen, *taken)]
        cause += (
            f" Other columns hold numbers too, such as {listed(numbers[:5])}." if numbers else ""
        )
        warn(Problem("school_year_as_score", cause, "{score_column} names another column."))
    elif rivals and chosen.casefold() != role.usual_names[0]:
        cause += f", not {shown(rivals[0])}."
        warn(Problem("score_column_chosen", cause, "{score_column} changes that."))
    return chosen


def _names_a_score(column: str) -> bool:
    name = MAXIMUM_IN_NAME.sub("", column).strip()
    words = set(name_words(name))
    return bool(words & _SCORE_WORDS) and not (words & _NOT_A_HUMAN_SCORE or is_question(name))


def _is_whole(column: str) -> bool:
    return _WHOLE_ESSAY.issuperset(name_words(MAXIMUM_IN_NAME.sub("", column)))


def _is_grade(column: str) -> bool:
    """Whether it is named as a school year might be, unlike "Essay grade" or "Grade (1-6)"."""
    words = name_words(column)
    return "grade" in words and set(words) <= {"grade", "your", "student", "current", "school"}


def _likeliest_scores(candidates: list[str], usual: list[str]) -> list[str]:
    """The first candidate with a usual name, or else all that are equally likely."""
    first = [column for column in candidates if column in usual][:1]
    return first or list(filter(_is_whole, candidates)) or candidates


def _could_be_year(column: str, contents: Contents) -> bool:
    numbers = contents.numbers(column)
    plain = not any("/" in cell for cell in contents.filled(column))
    return _is_grade(column) and bool(numbers) and plain and set(numbers) <= set(_SCHOOL_YEARS)


def _follows_length(column: str, contents: Contents, essay: str | None) -> bool | None:
    """Whether scores correlate with length, either way (1 may be best). None if rows are few."""
    r = contents.correlation(column, essay, length=True)
    return None if r is None else abs(r) >= _FOLLOWS_LENGTH


def _is_surely_year(column: str, contents: Contents, essay: str | None) -> bool:
    return contents.is_constant(column) or _follows_length(column, contents, essay) is False


def _grade_or_rival(
    grade: str, rivals: list[str], contents: Contents, essay: str | None
) -> list[str]:
    """The one column that the numbers show to be the score, or else all that could be."""
    if not rivals or any(abs(contents.correlation(grade, r) or 0) >= _SAME_THING for r in rivals):
        return [grade]
    plausible = [rival for rival in rivals if _follows_length(rival, contents, essay) is not False]
    if _is_surely_year(grade, contents, essay):
        return plausible or [grade, *rivals]
    others = plausible if _follows_length(grade, contents, essay) else rivals
    return [grade, *filter(_is_whole, others)]
