"""Which column holds the teacher's scores."""

import re
from collections.abc import Sequence

from aes_sdk.core.errors import InputError
from aes_sdk.formats.records import Warn
from aes_sdk.formats.tables.columns import Role, is_question, listed, name_words, shown
from aes_sdk.formats.tables.contents import Contents
from aes_sdk.formats.tables.forms import Form

_SCORE_WORDS = {
    "score", "scores", "mark", "marks", "points", "grade", "band", "rating", "total", "holistic",
    "overall", "result",
}  # fmt: skip
# With nothing but these beside it, a score is for the whole essay, and not one criterion's.
_WHOLE_ESSAY = _SCORE_WORDS | {
    "essay", "writing", "rubric", "final", "resolved", "teacher", "human", "earned", "awarded", "s",
}  # fmt: skip
_SOMETHING_ELSE = {
    "possible", "max", "maximum", "min", "minimum", "available", "level", "year", "class", "id",
    "word", "words", "count", "time", "predicted", "model", "system", "machine", "auto", "ai",
    "self", "target", "previous", "prior", "similarity", "plagiarism", "recaptcha",
}  # fmt: skip
_OUT_OF = re.compile(r"\(.*\)|\[.*\]|(/|out of)\s*\d.*", re.IGNORECASE)
_SCHOOL_YEARS = range(14)
# Raters' scores go with the essays' length, at an r of about 0.75. Within a class, years do not.
_FOLLOWS_LENGTH, _SAME_THING = 0.4, 0.85


def score_column(
    form: Form,
    role: Role,
    contents: Contents,
    essay: str | None,
    taken: Sequence[str | None],
    warn: Warn,
) -> str:
    """The likeliest name whose column holds scores. `taken` are columns of other roles."""
    if role.given is not None:
        return role.column(form, required=True) or role.given
    own_marks = form.marks.get(essay or "")
    quiz = {*form.totals, *form.marks.values()}
    usual = [column for column in role.usual_among(form.columns) if column not in quiz]
    if own_marks:
        usual.insert(sum(not _is_grade(column) for column in usual[:1]), own_marks)
    others = [c for c in form.columns if _names_a_score(c) and c not in (*usual, *quiz, *taken)]
    named = list(dict.fromkeys(column for column in (*usual, *others) if column != essay))
    if not named:
        raise role.missing(form)
    named = [column for column in named if column not in taken] or named

    candidates = _holding_scores(named, usual, contents)
    best = _best(candidates, usual)
    doubted = [column for column in best if _could_be_year(column, contents)]
    if len(best) == 1 and doubted:
        rivals = [column for column in candidates if column not in best]
        best = _grade_or_rival(best[0], _best(rivals, usual), contents, essay)
        if best == doubted and _is_surely_year(best[0], contents, essay):
            # Beside an empty or lettered score column, that one is meant: reading it says why not.
            best = [column for column in named if column not in doubted][:1] or best
    if len(best) > 1:
        year = " A grade may be the school year." if doubted else ""
        raise InputError(
            f"{form.name} has several columns that could hold the score: {listed(best)}.{year} "
            f"Choose one with {role.option}."
        )
    chosen = best[0] if best else named[0]
    rivals = [c for c in named if c != chosen and (c in usual or _is_whole(c))]
    if _could_be_year(chosen, contents) and _is_surely_year(chosen, contents, essay):
        numbers = [c for c in form.columns if contents.numbers(c) and c not in (chosen, *taken)]
        warn(
            f"{form.name}: the score is read from {shown(chosen)}, which may be the school year: "
            f"it does not rise with the essays' length. {role.option} names another column"
            + (f", such as {listed(numbers[:5])}." if numbers else ".")
        )
    elif rivals and chosen.casefold() != role.usual_names[0]:
        warn(
            f"{form.name}: the score is read from {shown(chosen)}, not {shown(rivals[0])}. "
            f"{role.option} changes that."
        )
    return chosen


def _names_a_score(column: str) -> bool:
    words = name_words(_OUT_OF.sub("", column))
    asks = is_question(_OUT_OF.sub("", column).strip())
    return not (asks or _SCORE_WORDS.isdisjoint(words)) and _SOMETHING_ELSE.isdisjoint(words)


def _is_whole(column: str) -> bool:
    return _WHOLE_ESSAY.issuperset(name_words(_OUT_OF.sub("", column)))


def _is_grade(column: str) -> bool:
    """Whether it is named as a school year might be, unlike "Essay grade" or "Grade (1-6)"."""
    words = name_words(column)
    return "grade" in words and set(words) <= {"grade", "your", "student", "current", "school"}


def _holding_scores(named: list[str], usual: list[str], contents: Contents) -> list[str]:
    """Not words, nor the points possible. Scores may begin below the rows that were looked at."""
    unseen = [] if contents.whole else [column for column in usual if not contents.filled(column)]
    numeric = [column for column in named if column in unseen or contents.numbers(column)]
    varied = [c for c in numeric if not contents.is_constant(c) or "score" in name_words(c)]
    return varied or numeric


def _best(candidates: list[str], usual: list[str]) -> list[str]:
    """The first of a usual name, or else all that stand equal."""
    first = [column for column in candidates if column in usual][:1]
    return first or list(filter(_is_whole, candidates)) or candidates


def _could_be_year(column: str, contents: Contents) -> bool:
    numbers = contents.numbers(column)
    plain = not any("/" in cell for cell in contents.filled(column))
    return _is_grade(column) and bool(numbers) and plain and set(numbers) <= set(_SCHOOL_YEARS)


def _follows_length(column: str, contents: Contents, essay: str | None) -> bool | None:
    """None if too few rows tell. On some scales 1 is best, so either direction counts."""
    r = contents.correlation(column, essay, length=True)
    return None if r is None else abs(r) >= _FOLLOWS_LENGTH


def _is_surely_year(column: str, contents: Contents, essay: str | None) -> bool:
    return contents.is_constant(column) or _follows_length(column, contents, essay) is False


def _grade_or_rival(
    grade: str, rivals: list[str], contents: Contents, essay: str | None
) -> list[str]:
    """One column if the figures tell which is the score, and else all that could be."""
    if not rivals or any(abs(contents.correlation(grade, r) or 0) >= _SAME_THING for r in rivals):
        return [grade]
    plausible = [rival for rival in rivals if _follows_length(rival, contents, essay) is not False]
    if _is_surely_year(grade, contents, essay):
        return plausible or [grade, *rivals]
    if _follows_length(grade, contents, essay):
        return [grade, *filter(_is_whole, plausible)]
    return [grade, *filter(_is_whole, rivals)]
