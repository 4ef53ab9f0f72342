"""A user's prompt as it was given: checked, but not yet embedded."""

from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from aes_sdk.errors import InputError
from aes_sdk.flags import MAX_CHARACTERS
from aes_sdk.scale import Scale, ScaleLike, as_scale, check_score, is_number
from aes_sdk.text.admission import normalise
from aes_sdk.text.document import Document
from aes_sdk.text.markup import as_document, as_source
from aes_sdk.text.words import has_words

MIN_ESSAYS = 3
_LONGEST_NAME = 1000


@dataclass(frozen=True)
class Definition:
    """All that a prompt's file holds."""

    name: str
    scale: Scale
    essays: tuple[Document, ...]
    scores: tuple[float, ...]
    assignment: str | None
    template: str | None = None


def define(
    name: str,
    scale: ScaleLike,
    essays: Iterable[str],
    scores: Iterable[float],
    assignment: str | None,
    template: str | None = None,
) -> Definition:
    """Raise InputError for the first thing that is wrong with them."""
    _check_name(name)
    checked = as_scale(scale)
    texts, marks = as_list(essays, "essays"), as_list(scores, "scores")
    marks = [float(mark) if isinstance(mark, Decimal) else mark for mark in marks]
    if len(texts) != len(marks):
        raise InputError(
            f"There are {len(texts)} essays but {len(marks)} scores. Give one score for each essay."
        )
    if len(texts) < MIN_ESSAYS:
        raise InputError(
            f"A prompt needs at least {MIN_ESSAYS} graded essays, and {len(texts)} were given. "
            "Grade more: 25 is a good start."
        )
    documents = []
    for number, (text, mark) in enumerate(zip(texts, marks, strict=True), 1):
        where = f"Essay {number}"
        documents.append(_document(text, where))
        if not has_words(normalise(documents[-1])):
            raise InputError(f"{where} is blank. Leave it out: nothing can be learned from it.")
        if not is_number(mark):
            raise InputError(f"{where}: the score {mark!r} is not a number. Give one, such as 3.5.")
        check_score(float(mark), checked, where)
    return Definition(
        name,
        checked,
        tuple(documents),
        tuple(map(float, marks)),
        _teachers_words(assignment, "The assignment"),
        _teachers_words(template, "The template"),
    )


def as_list(items: Iterable[Any], name: str) -> list[Any]:
    """Refuse what would be misread: a string by letter, a dict by key, a set in no order."""
    if hasattr(items, "columns") or hasattr(items, "column_names") or getattr(items, "ndim", 1) > 1:
        raise InputError(
            f"`{name}` is a whole table (a {type(items).__name__}). Give one of its columns, "
            'such as table["essay"].'
        )
    if isinstance(items, str | bytes | Mapping | Set) or not isinstance(items, Iterable):
        raise InputError(f"`{name}` is a {type(items).__name__}. Give a list, one item an essay.")
    return list(items)


def _check_name(name: str) -> None:
    if not (isinstance(name, str) and 0 < len(name) <= _LONGEST_NAME):
        raise InputError(f"A prompt's name must be text of 1 to {_LONGEST_NAME} characters.")
    if name != name.strip() or any(c < " " or "\ud800" <= c <= "\udfff" for c in name):
        raise InputError(
            f"The prompt name {name!r} has control characters, or spaces at an end. Remove them."
        )


def _teachers_words(text: str | None, where: str) -> str | None:
    if text is None or not has_words(normalise(_document(text, where))):
        return None
    return as_source(text)


def _document(text: str, where: str) -> Document:
    if not isinstance(text, str):
        raise InputError(f"{where} is a {type(text).__name__}, not text. Give a str.")
    if len(document := as_document(text)) > MAX_CHARACTERS:
        raise InputError(f"{where} is over {MAX_CHARACTERS:,} characters long. Leave it out.")
    return document
