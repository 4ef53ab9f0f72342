"""Finds what labels an essay: its heading, title or title page, section labels and a word count."""

import re
from enum import Enum, auto
from itertools import takewhile

from aes_sdk.core.text.document import Ignored, Span
from aes_sdk.core.text.english import FUNCTION_WORDS
from aes_sdk.core.text.normalise import normalise_plain
from aes_sdk.core.text.prose.labels import is_detail, is_fields, is_label_anywhere, is_word_count
from aes_sdk.core.text.prose.lines import (
    CLOSING,
    LIST_MARKER,
    MINOR_WORDS,
    SALUTATION,
    Line,
    clause_words,
    is_courtesy,
    is_title_case,
    running_words,
    written_words,
)

_MOST_LINES, _LONGEST_LINE, _MOST_WORDS = 32, 200, 32
_MOST_TITLES = 5  # A title page may have a subtitle, and the names of the course and the school.
_MOST_ALONE, _MOST_AT_THE_END = 3, 5  # Lines: with no detail among them, and under the essay.
_LONGEST_LABEL = 80  # Characters.
_LONGEST_NAME, _LONGEST_PLAIN_TITLE, _LONGEST_TITLE = 4, 10, 20  # Words.

_BYLINE = re.compile(r"(?:written |an essay |prepared )?by\b:? ?(.*)", re.IGNORECASE)
_NAME_AND_MORE = re.compile(r"(?:[A-Z][\w'.-]* ){2,4}[-|/\u00b7\u2022] ")
_PAGE_HEAD = re.compile(r"([^\W\d]+(?:[ '-][^\W\d]+)*) +\d{1,2}")
_INNER_STOP = re.compile(r"[a-z]{4}[.!?] ")
_LAST_WORDS = re.compile(r"(?<=[.!?\"\u201d])\s++|(?<![\w,] )(?=[(\[])| (?=[(\[]|W|TOTAL|Total)")


class _Role(Enum):
    """What a line of a heading is."""

    DETAIL = auto()  # A date, a class, "Name: ..." or "by ...", which show that there is a heading.
    NAME = auto()  # Or a short title.
    TITLE = auto()
    PLAIN_TITLE = auto()  # Nothing but a heading tells it from a sentence that lacks its stop.


def find_headings(lines: list[Line]) -> list[Span]:
    """The lines at the top that name the essay and its writer, and labels wherever they stand."""
    top = _heading_length(lines)
    names = {word for line in lines[:top] for word in written_words(line.text)}
    spans = [line.span(Ignored.HEADING) for line in lines[:top]]
    for at, line in enumerate(lines[top:], top):
        if len(line.text) <= _LONGEST_LABEL and len(lines) > 1 and _is_label(line.text, names):
            spans.append(line.span(Ignored.HEADING))
        elif "word" in (end := line.text[-_LONGEST_LABEL:].lower()) or "wc" in end or "wds" in end:
            spans += _word_count(line, lines[at + 1 : at + 2])
    return spans


def find_signature(lines: list[Line]) -> list[Span]:
    """A name, class and date under the essay. The name under a letter's closing is the letter's."""
    first = len(lines)
    roles = []
    while first > max(len(lines) - _MOST_AT_THE_END, 1) and _may_sign(lines, first - 1):
        role = _role(lines, first - 1)
        if role not in (_Role.DETAIL, _Role.NAME):
            break
        roles.append(role)
        first -= 1
    return [line.span(Ignored.HEADING) for line in lines[first:]] if _Role.DETAIL in roles else []


def _may_sign(lines: list[Line], at: int) -> bool:
    above, line = lines[at - 1].text, lines[at].text
    if len(line) > _LONGEST_LABEL or is_courtesy(line):
        return False
    return len(above) > _LONGEST_LABEL or not (above.endswith(",") or CLOSING.match(above))


def _is_label(line: str, names: set[str]) -> bool:
    if line.endswith(","):
        return False
    line = normalise_plain(line)
    if names and (head := _PAGE_HEAD.fullmatch(line)) and names.issuperset(written_words(head[1])):
        return True  # "Okafor 2", at the top of each page.
    return is_label_anywhere(line)


def _word_count(line: Line, following: list[Line]) -> list[Span]:
    """As a line, as a line's last words, or with its number on the next line."""
    if following and following[0].text.isdigit() and is_word_count(f"{line.text} 0"):
        return [Span(Ignored.HEADING, line.start, following[0].end)]
    earliest = max(len(line.text) - _LONGEST_LABEL, 0)
    starts = [found.end() for found in _LAST_WORDS.finditer(line.text, earliest)]
    for start in starts if earliest else [0, *starts]:
        if is_word_count(line.text[start:]):
            return [Span(Ignored.HEADING, line.start + start, line.end)]
    return []


def _heading_length(lines: list[Line]) -> int:
    if not lines or len(lines[0].text) > _LONGEST_LINE:
        return 0
    roles = _roles(lines)
    details = roles.count(_Role.DETAIL)
    # With nothing after it, a date or a name may be the answer to a short question.
    if len(roles) == len(lines) and details < 2 and not any(is_fields(own.text) for own in lines):
        return 0
    if not details:
        roles = list(takewhile(lambda role: role is not _Role.PLAIN_TITLE, roles[:_MOST_ALONE]))
    end = len(roles)
    while end and roles[end - 1] is _Role.PLAIN_TITLE:
        end -= 1
    # A heading has one title, which a title page gives again above the text.
    if details and end < len(roles):
        above = {line.text.casefold() for line in lines[:end]}
        *others, last = roles[:end]
        has_title = last is _Role.TITLE or (last is _Role.NAME and _Role.NAME in others)
        # Under a form or a single line, a question is more likely the essay's first sentence.
        is_form = not others or any(":" in line for line in above)
        is_opening = (
            has_title or _Role.PLAIN_TITLE in others or (is_form and "?" in lines[end].text)
        )
        end += not is_opening or lines[end].text.casefold() in above
    return end


def _roles(lines: list[Line]) -> list[_Role]:
    """Of the lines before the first that can only be prose."""
    roles: list[_Role] = []
    titles = 0
    for at in range(min(len(lines), _MOST_LINES)):
        role = _role(lines, at)
        titles += role in (_Role.TITLE, _Role.PLAIN_TITLE)
        if role is None or titles > _MOST_TITLES:
            break
        roles.append(role)
    return roles


def _role(lines: list[Line], at: int) -> _Role | None:
    if len(lines[at].text) > _LONGEST_LINE or SALUTATION.match(lines[at].text):
        return None
    line = normalise_plain(lines[at].text).strip("#*_ ")
    words = written_words(line)
    if not words or len(words) > _MOST_WORDS:
        return None
    if is_fields(line):
        return _Role.DETAIL
    if line.endswith((",", ";")):
        return None
    if (byline := _BYLINE.fullmatch(line)) and _reads_as_name(written_words(byline[1])):
        return _Role.DETAIL
    following = lines[at + 1].text if at + 1 < len(lines) else ""
    if line.endswith(":"):
        return _Role.PLAIN_TITLE if _reads_as_name(words) and len(following) < 40 else None
    if is_detail(line):
        return _Role.DETAIL
    if LIST_MARKER.match(line) and clause_words(words):
        return None
    return _title_role(line, words, following)


def _title_role(line: str, words: list[str], following: str) -> _Role | None:
    if len(words) > _LONGEST_TITLE or (_INNER_STOP.search(line) and not line.istitle()):
        return None
    has_stop = bool(re.search(r"\w\w[.!]+\"?$", line))
    runs_on = following[:1].islower() and len(following) > _LONGEST_LABEL / 2
    if _reads_as_name(words) and not has_stop:
        return _Role.NAME
    if is_title_case(words) and not line.isupper() and not (runs_on and running_words(words)):
        is_sentence = has_stop and (len(words) <= 2 or running_words(words))
        return None if is_sentence else _Role.TITLE
    if _NAME_AND_MORE.match(line) and not (has_stop or runs_on or clause_words(words)):
        return _Role.TITLE
    # Without capitals to show it, it has to be short and to stand apart from the next line.
    if has_stop or len(words) > _LONGEST_PLAIN_TITLE or words[-1].lower() in MINOR_WORDS:
        return None
    if len(words) <= _LONGEST_NAME and line[-1] != "?" and not (runs_on or clause_words(words)):
        return _Role.TITLE if line[0].isupper() else _Role.NAME
    return None if runs_on else _Role.PLAIN_TITLE


def _reads_as_name(words: list[str]) -> bool:
    return (
        len(words) <= _LONGEST_NAME
        and not running_words(words)
        and FUNCTION_WORDS.isdisjoint(word.lower() for word in words if len(word) > 1)
    )
