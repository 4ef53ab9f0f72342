"""Finds lists of sources. Each entry is judged by its own form, so prose among them stays."""

import re

from aes_sdk.text.document import Ignored, Span
from aes_sdk.text.normalise import normalise_plain
from aes_sdk.text.prose.lines import (
    CLOSING,
    LIST_MARKER,
    Line,
    clause_words,
    running_words,
    written_words,
)

_LONGEST_ENTRY, _LONGEST_HEADING = 700, 50  # Characters.
_SHORTEST_WRAPPED, _MOST_WRAPPED = 45, 6  # Characters in a line, and lines in an entry.
_MOST_RUNNING, _MOST_CLAUSE_WORDS = 24, 6  # What a long title in sentence case may hold.
_LONGEST_FRAGMENT = 14  # Words.

_PLAIN_HEADING = (
    r"(?:works?|sources?|literature|references?)[ -](?:[cs]ited|consulted|referenced)"
    r"|(?:annotated |selected )?bibliography|references|reference list"
    r"|list of (?:references|sources)"
)
_HEADING = re.compile(
    rf"[\W\d]*(?:(?P<plain>{_PLAIN_HEADING})|(?:my )?(?:reference|(?:re)?sources?|citations?|links"
    r"|(?:foot|end)?notes|further reading|websites)(?: (?:i )?used)?)(?: page| list)?\W*",
    re.IGNORECASE,
)
# Where an export has lost the line breaks, or the first entry follows on the heading's line.
_RUN_IN_HEADING = re.compile(
    r"(?:^|(?<=[.!?\"\u201d)])\s*)"
    r"((?:Works? [Cc]ited|WORKS? CITED|References|Bibliography):?|(?:Source|Citation)s?:)\s*(?=\S)"
)
_RUN_IN_HINTS = ("ited", "CITED", "References", "Bibliography", "Source", "Citation")

_YEAR = r"(?:(?:1[5-9]|20)\d\d[a-z]?\b|n\. ?d\b|no date)"
_NAME = (
    r"(?:(?:de|del|van|von|der|al|el|la|le|da|di|bin)[ -])*[^\W\da-z_][^\W\d_]*(?:['-][^\W\d_]+)*"
)
_AUTHOR = re.compile(
    rf"{_NAME}(?: {_NAME}){{0,2}} ?, {_NAME}(?: {_NAME}){{0,2}}"
    r"(?:[.,]| \(| and | et al| &| \d{4})"
    rf"|(?:[A-Z]\.[ -]?){{1,3}}{_NAME}(?:[.,]| and | et al)"  # IEEE
    rf"|{_NAME} [A-Z]{{1,3}}[.,] "  # Vancouver
)
_NUMBERED = re.compile(r"\[\d{1,3}\] ?|\d{1,2} (?=[A-Z\"])")
_DATED = re.compile(
    rf"(?P<lead>[^!?]{{2,300}}?)(?: ?\({_YEAR}[^()]{{0,25}}\)[.,:]?|[.,] {_YEAR}[.,]) +(?![a-z])"
)
_HAS_YEAR = re.compile(rf"\b{_YEAR}")
# Some exports put a space after each dot of an address.
_ADDRESS = re.compile(
    r"(?:https?://|www\.|doi: ?|\b[\w-]+\. ?(?=(?:com|org|gov|edu|net)\b))(?:\S*\. (?=[a-z]))*\S*"
)
_LOCATOR = re.compile(
    r"\b(?:(?:vol|no|pp?|ch|chap)\. ?\d|\d+ ?\(\d+\)|\d+ ?[:,] ?\d+-\d+|eds?\.|et al\b|ISBN|Ibid"
    r"|Press|Publish\w+|Books|Journal|Review|Quarterly|Times|Magazine|Encyclopa?edia|Wikipedia"
    r"|YouTube|[Aa]ccessed|[Rr]etrieved|Available|Print\.|Web\.|[Ii]nterview|[Ee]dition)"
)
_QUOTED_TITLE = re.compile(r"\"[^\"]{2,220}\"|(?<!\w)'[^\"]{2,220}?'(?!\w)")
_TITLE_BY_NAME = re.compile(rf"\"[^\"]{{2,220}}\",? by {_NAME}(?:\.? {_NAME}){{1,3}}\.?")
_JARGON = frozenset(
    "vol no pp p ed eds edn n d edited translated directed uploaded accessed retrieved available "
    "viewed online last modified updated published doi page pages chapter edition".split()
)
_TITLE_END = re.compile(r"(?<=\w\w)[.!?]+ ")
_BEGINS_AN_ENTRY = re.compile(r"[\[\d\"\u201c\u2022*-]|\S+ ?, [A-Z]|[A-Z]\. |http|www")
_ENDS_AN_ENTRY = re.compile(
    r"[12]\d\d\d|n\. ?d\.|http|www\.|\.(?:com|org|gov|edu)|[\"\u201d],? by "
)


def find_bibliography(lines: list[Line]) -> list[Span]:
    """Entries under a heading, and without one those that end the essay or stand together."""
    lines = _with_headings_apart(lines)
    if not _may_have_one(lines):
        return []
    spans: list[Span] = []
    headed, at = False, 0
    while at < len(lines):
        heading = _heading(lines[at])
        headed = headed or bool(heading and heading["plain"])
        end, sure = _list_from(lines, at + bool(heading), under_heading=bool(heading))
        if sure > 1 or (sure and (headed or end == len(lines))):
            is_list = True
        else:
            is_list = bool(heading) and end > at + 1 and (headed or end == len(lines))
        if is_list:
            spans.append(Span(Ignored.REFERENCES, lines[at].start, lines[end - 1].end))
        elif heading and heading["plain"]:
            spans.append(lines[at].span(Ignored.HEADING))
        at = max(end, at + 1)
    return spans


def _may_have_one(lines: list[Line]) -> bool:
    """A quick look, which most essays do not pass."""
    if any(_ENDS_AN_ENTRY.search(line.text[-_LONGEST_ENTRY:]) for line in lines[-2:]):
        return True
    openings = sum(bool(_BEGINS_AN_ENTRY.match(line.text)) for line in lines)
    return openings > 1 or any(map(_heading, lines))


def _heading(line: Line) -> re.Match[str] | None:
    if len(line.text) > _LONGEST_HEADING:
        return None
    return _HEADING.fullmatch(" ".join(line.text.split()))


def _with_headings_apart(lines: list[Line]) -> list[Line]:
    """Break a line around a heading within it, if sources follow."""
    apart = []
    for line in lines:
        found = any(hint in line.text for hint in _RUN_IN_HINTS) and _RUN_IN_HEADING.search(
            line.text
        )
        if not found or not _is_run_of_entries(normalise_plain(line.text[found.end() :])):
            apart.append(line)
            continue
        cuts = [(0, found.start()), found.span(1), (found.end(), len(line.text))]
        apart += [
            Line(line.start + start, line.start + end, line.text[start:end])
            for start, end in cuts
            if start < end
        ]
    return apart


def _list_from(lines: list[Line], start: int, under_heading: bool) -> tuple[int, int]:
    """Where the entries from this line on end, and how many of them can be nothing else."""
    at, sure = start, 0
    while at < len(lines) and not _heading(lines[at]):
        forms = _unwrapped(lines, at)
        if taken := next((count for count in forms if _is_entry(forms[count])), 0):
            sure += 1
        elif forms and (sure or under_heading) and _is_fragment(forms[1]):
            taken = 1
        elif (under_heading or sure or _ADDRESS.search(lines[at].text[:12])) and _is_run_of_entries(
            normalise_plain(lines[at].text)
        ):
            taken, sure = 1, sure + 1
        else:
            break
        at += taken
    return at, sure


def _unwrapped(lines: list[Line], start: int) -> dict[int, str]:
    """The line with those that may continue it, by their number, the most first."""
    forms, text = {}, ""
    for count, line in enumerate(lines[start : start + _MOST_WRAPPED], 1):
        if len(text) + len(line.text) > _LONGEST_ENTRY:
            break
        own = normalise_plain(line.text)
        # A line that is an entry by itself, or a whole paragraph, continues no other.
        if text and (len(own) > 3 * _SHORTEST_WRAPPED or _AUTHOR.match(own) or not own):
            break
        text = forms[count] = f"{text} {own}".lstrip()
        if len(own) < _SHORTEST_WRAPPED or own[-1] in ".!?" or _ADDRESS.match(own.split()[-1]):
            break
    return dict(reversed(forms.items()))


def _is_entry(text: str) -> bool:
    """Whether it has the form of a citation in any usual style."""
    marker = LIST_MARKER.match(text) or _NUMBERED.match(text)
    text = text[marker.end() :] if marker else text
    has_address, has_year = bool(_ADDRESS.search(text)), bool(_HAS_YEAR.search(text))
    has_locator = has_address or bool(_LOCATOR.search(text))
    if _TITLE_BY_NAME.fullmatch(text):
        return True
    if not (has_year or has_locator) or CLOSING.match(text) or not _says_no_more_than_a_title(text):
        return False
    author, dated = _AUTHOR.match(text), _DATED.match(text)
    if dated and _is_label(dated["lead"]) and (author or has_locator or ")." in dated[0][-4:]):
        return True
    # With no author, a title stands before the date.
    if dated and ")." in dated[0][-4:] and has_address and _is_label(text[dated.end() :]):
        return True
    if _is_label(text):
        quoted = _QUOTED_TITLE.search(text)
        signs = (author, has_year, has_locator, marker, quoted and quoted[0] != text.rstrip(".,"))
        return (
            has_address
            or sum(map(bool, signs)) > 1
            or bool(re.search(rf"\w\. .*, {_YEAR}\.$", text))
        )
    # The title is in sentence case, so the rest has to be beyond doubt.
    opens = author and (
        author[0].rstrip()[-1] == "." or re.search(r"\b[A-Z]{1,2}\b[.,]", author[0])
    )
    if opens and (has_locator or re.search(rf"[,;] {_YEAR}\.?$", text)):
        return True
    first = _TITLE_END.split(text, maxsplit=1)
    return len(first) > 1 and _is_label(first[0]) and has_address and has_year


def _is_fragment(text: str) -> bool:
    """Whether a line within a list is an informal entry, or the rest of one. A sentence is not."""
    if CLOSING.match(text) or not _says_no_more_than_a_title(text):
        return False
    words = _own_words(text)
    if _ADDRESS.search(text) or (_LOCATOR.search(text) and _HAS_YEAR.search(text)):
        return clause_words(words) <= 2
    if _AUTHOR.match(text) or _HAS_YEAR.search(text) or " by " in text:
        return _is_label(text) or (len(words) <= _LONGEST_FRAGMENT and not clause_words(words))
    most_running = 1 if text.endswith((".", "!", "?")) else 4
    is_short = len(words) <= _LONGEST_FRAGMENT and len(running_words(words)) <= most_running
    return is_short and not clause_words(words)


def _is_run_of_entries(text: str) -> bool:
    """Whether it is a whole list on one line."""
    if len(text) > 20 * _LONGEST_ENTRY:
        return False
    words = written_words(_ADDRESS.sub(" ", _QUOTED_TITLE.sub(" ", text)))
    sources = max(len(_HAS_YEAR.findall(text)), len(_ADDRESS.findall(text)))
    pieces = [written_words(piece) for piece in _TITLE_END.split(_QUOTED_TITLE.sub(" ", text))]
    return (
        sources > 0
        and _is_label(_TITLE_END.split(text, maxsplit=1)[0])
        and clause_words(words) <= sources
        and sum(len(running_words(piece)) > 3 for piece in pieces) <= 2 * sources
        and len(words) <= 50 * sources
    )


def _own_words(text: str) -> list[str]:
    """Without the addresses, the quoted title and the words that any citation has."""
    words = written_words(_QUOTED_TITLE.sub(" ", _ADDRESS.sub(" ", text), count=1))
    return [word for word in words if word not in _JARGON]


def _is_label(text: str) -> bool:
    running = running_words(_own_words(text))
    return len(running) <= 1 and not clause_words(running)


def _says_no_more_than_a_title(text: str) -> bool:
    """A title may read as a sentence. Two such sentences are prose."""
    words = _own_words(text)
    if len(running_words(words)) > _MOST_RUNNING or clause_words(words) > _MOST_CLAUSE_WORDS:
        return False
    pieces = _TITLE_END.split(_QUOTED_TITLE.sub(" ", _ADDRESS.sub(" ", text), count=1))
    stated = [words for words in map(written_words, pieces) if clause_words(running_words(words))]
    return len(stated) <= 1 + ("? " in text)
