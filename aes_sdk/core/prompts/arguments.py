"""Checks what a caller gives for a prompt. Each function raises InputError for the first fault."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace
from numbers import Integral
from typing import Any

from aes_sdk.core.errors import InputError
from aes_sdk.core.flags import MAX_CHARACTERS
from aes_sdk.core.prompts.definition import Answer, Definition, Entry, WordLimits
from aes_sdk.core.rubric import Rubric
from aes_sdk.core.scale import is_number, span
from aes_sdk.core.text.admission import normalise
from aes_sdk.core.text.document import Document, blanked
from aes_sdk.core.text.markup import as_document, as_source
from aes_sdk.core.text.words import has_words

LONGEST_ID = 1000
MOST_POINTS, LONGEST_POINT = 50, 1000
MOST_SOURCES, MOST_SOURCE_CHARACTERS = 50, 1_000_000  # Of all sources together: a long novel.


def as_list(items: Iterable[Any] | None, name: str) -> list[Any]:
    """Convert to a list. Refuse a table, string, dict or set, which would be misread."""
    if hasattr(items, "columns") or hasattr(items, "column_names") or getattr(items, "ndim", 1) > 1:
        fix = 'for criteria table.to_dict("records")' if name == "scores" else 'table["essay"]'
        raise InputError(
            f"`{name}` is a whole table (a {type(items).__name__}). Give one of its columns, "
            f"{'or' if name == 'scores' else 'such as'} {fix}."
        )
    if isinstance(items, str | bytes | Mapping | Set) or not isinstance(items, Iterable):
        raise InputError(f"`{name}` is a {type(items).__name__}. Give a list, one item an essay.")
    return list(items)


def as_id(given: object) -> str:
    """An id is text. A whole number stands for its digits."""
    if isinstance(given, Integral) and not isinstance(given, bool):
        return str(given)
    if not (isinstance(given, str) and 0 < len(given.strip()) <= LONGEST_ID):
        raise InputError(
            f"{given!r:.60} is not an id. Give a whole number, or text of 1 to {LONGEST_ID} "
            "characters."
        )
    return given.strip()


def graded_entries(
    rubric: Rubric,
    essays: Iterable[str] | None,
    scores: Iterable[object] | None,
    ids: Iterable[str | int] | None,
    corrections: bool = False,
) -> list[Entry]:
    """Build entries from parallel lists. Without `essays`, they grade stored essays by id."""
    if essays is None and ids is None:
        raise InputError.coded(
            "no_essays", "The scores belong to no essays.", "Give {essays} or {ids}."
        )
    grades = as_list(scores, "scores")
    texts = [None] * len(grades) if essays is None else as_list(essays, "essays")
    names = [None] * len(grades) if ids is None else _distinct(as_list(ids, "ids"))
    for listed, name in ((texts, "essays"), (names, "ids")):
        if len(listed) != len(grades):
            raise InputError(
                f"There are {len(listed)} {name} but {len(grades)} scores. Give one score for each "
                "essay."
            )
    entries = []
    for number, (text, given, essay_id) in enumerate(zip(texts, grades, names, strict=True), 1):
        where = f"Essay {essay_id or number!r}"
        document = "" if essays is None else _with_words(text, where)
        grade = rubric.read(given, where)
        entries.append(Entry(document, grade, essay_id, corrections and any(grade)))
    return entries


def mixed_entries(
    rubric: Rubric, essays: Sequence[tuple[object, str | None, object]], corrections: bool
) -> list[Entry]:
    """Build entries from (id, text, score). Any one may be None: no score means ungraded."""
    ids = iter(_distinct([given for given, _, _ in essays if given is not None]))
    entries = []
    for number, (given, text, score) in enumerate(essays, 1):
        essay_id = None if given is None else next(ids)
        where = f"Essay {essay_id or number!r}"
        if text is None and (essay_id is None or score is None):
            raise InputError(f"{where} has no text. Give it, or else both an id and a score.")
        text = "" if text is None else _with_words(text, where)
        grade = rubric.no_grade if score is None else rubric.read(score, where)
        entries.append(Entry(text, grade, essay_id, corrections and any(grade)))
    return entries


def class_entries(rubric: Rubric, ungraded: Iterable[Any]) -> list[Entry]:
    """Build ungraded entries from texts, a dict by id, or `read_essays`. Skip blank ones."""
    pairs: list[tuple[str | None, Any]]
    if isinstance(ungraded, Mapping):
        pairs = list(zip(_distinct(list(ungraded)), ungraded.values(), strict=True))
    else:
        pairs = [
            (as_id(item.id), item.text) if hasattr(item, "several_files") else (None, item)
            for item in as_list(ungraded, "ungraded")
        ]
    entries = [
        Entry(_document(text, f"Ungraded essay {number}"), rubric.no_grade, essay_id)
        for number, (essay_id, text) in enumerate(pairs, 1)
    ]
    return [entry for entry in entries if has_words(entry.text)]


def with_settings(prompt: Definition, given: Mapping[str, Any]) -> Definition:
    """Check and apply the settings that `given` has. None clears one. Other keys are ignored."""
    checked: dict[str, Any] = {
        "assignment": teachers_text(given.get("assignment"), "The assignment"),
        "template": teachers_text(given.get("template"), "The template"),
        "typical": as_typical(given.get("typical"), prompt.rubric),
        "words": as_word_limits(given.get("words")),
        "answer": as_answer(given.get("answer")),
        "source": as_sources(given.get("source")),
    }
    if "descriptions" in given:
        prompt = replace(prompt, rubric=prompt.rubric.described(given["descriptions"]))
    return replace(prompt, **{name: checked[name] for name in checked if name in given})


def as_typical(given: Any, rubric: Rubric) -> tuple[float, float] | None:
    """Check a (mean, standard deviation) in score units. The mean may be a level's name."""
    if given is None:
        return None
    total = rubric.total
    mean, spread = given if isinstance(given, tuple | list) and len(given) == 2 else (None, None)
    mean = total.level(mean) if isinstance(mean, str) else mean
    if not (is_number(mean) and is_number(spread)) or not (
        total.scale.min < mean < total.scale.max and 0 < spread <= span(total.scale) / 2
    ):
        raise InputError(
            f"The typical mean and spread {given!r:.60} do not suit the scale {total.scale}. Give "
            "a mean between its ends, and a standard deviation above 0 and within half its range."
        )
    return float(mean), float(spread)


def as_word_limits(given: Any) -> WordLimits | None:
    """Check a (fewest, most) pair of word counts. Either may be None."""
    if given is None:
        return None
    ends = given if isinstance(given, tuple | list) and len(given) == 2 else [-1]
    if all(end is None or (is_number(end) and end >= 0 and end == int(end)) for end in ends):
        low, high = (None if end is None else int(end) for end in ends)
        if high is None or (low or 1) <= high:
            return low, high
    raise InputError(
        f"The word limits {given!r:.60} are no range. Give the fewest and the most words, such as "
        "250 and 600. Either may be left open."
    )


def as_answer(given: object) -> Answer | None:
    """Check a model answer, or a list of key points. None if it has no words."""
    if given is None or isinstance(given, str):
        return _plain(given or "", "The model answer", MAX_CHARACTERS)
    listed = enumerate(_texts(given, "key points", MOST_POINTS), 1)
    points = (_plain(point, f"Key point {number}", LONGEST_POINT) for number, point in listed)
    return tuple(dict.fromkeys(Document(" ".join(p.split())) for p in points if p)) or None


def as_sources(given: object) -> tuple[str, ...]:
    """Check a source text, or a list of them. Those without words are dropped."""
    listed = [given or ""] if isinstance(given, str | None) else given
    sources, room = [], MOST_SOURCE_CHARACTERS
    for number, text in enumerate(_texts(listed, "sources", MOST_SOURCES), 1):
        sources.append(source := _plain(text, f"Source {number}", MOST_SOURCE_CHARACTERS))
        if (room := room - len(source or "")) < 0:
            raise InputError(
                f"The sources are over {MOST_SOURCE_CHARACTERS:,} characters long together. Give "
                "only the parts that the students read."
            )
    return tuple(dict.fromkeys(filter(None, sources)))


def teachers_text(text: str | None, where: str) -> str | None:
    """An assignment or a template, as it is stored. None if it has no words."""
    if text is None or not has_words(normalise(_document(text, where))):
        return None
    return as_source(text)


def _texts(given: object, name: str, most: int) -> list[object]:
    if isinstance(given, bytes | Mapping | Set) or not isinstance(given, Iterable):
        raise InputError(
            f"The {name} are a {type(given).__name__}. Give a text, or a list of them."
        )
    if len(listed := as_list(given, name)) > most:
        raise InputError(f"There are {len(listed):,} {name}. Give at most {most}.")
    return listed


def _plain(text: object, where: str, longest: int) -> Document | None:
    """What a reader sees of a teacher's text, or None if it has no words."""
    if not isinstance(text, str):
        raise InputError(f"{where} is a {type(text).__name__}, not text. Give a str.")
    if len(document := as_document(text)) > longest:
        raise InputError(f"{where} is over {longest:,} characters long. Shorten it.")
    plain = blanked(document, document.spans).strip()
    return Document(plain) if has_words(plain) else None


def _distinct(given: list[object]) -> list[Any]:
    ids = list(map(as_id, given))
    if twice := [essay_id for essay_id, count in Counter(ids).items() if count > 1]:
        raise InputError(
            f"The id {twice[0]!r} is given twice. Give each essay its own, and two raters' scores "
            "as a pair, such as (3, 4)."
        )
    return ids


def _with_words(text: object, where: str) -> Document:
    if not has_words(normalise(document := _document(text, where))):
        raise InputError(f"{where} is blank. Leave it out: nothing can be learned from it.")
    return document


def _document(text: object, where: str) -> Document:
    if not isinstance(text, str):
        raise InputError(f"{where} is a {type(text).__name__}, not text. Give a str.")
    if len(document := as_document(text)) > MAX_CHARACTERS:
        raise InputError(f"{where} is over {MAX_CHARACTERS:,} characters long. Leave it out.")
    return document
