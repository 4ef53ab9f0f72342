"""Finds lists of sources. Each entry is judged by its own form, so prose among them stays."""

import re
import string

from aes_sdk.core.text.document import Ignored, Span
from aes_sdk.core.text.normalise import normalise_plain
from aes_sdk.core.text.prose.citations import (
    ADDRESS,
    AUTHOR,
    LONGEST_ENTRY,
    is_entry,
    is_fragment,
    is_run_of_entries,
    is_title_of_link,
)
from aes_sdk.core.text.prose.lines import (
    CLOSING,
    Line,
    is_title_case,
    without_marker,
    written_words,
)

_LONGEST_HEADING = 50  # Characters.
_SHORTEST_WRAPPED, _LONGEST_WRAPPED = 45, 135  # Characters in a line.
_MOST_WRAPPED = 6  # Lines in an entry.
_DENSE = (
    0.08  # Capitals, digits and signs are more of a citation than this, and half that of prose.
)
_SMALL_LETTERS = (string.ascii_lowercase + " '").encode() + bytes(range(128, 256))

_PLAIN_HEADING = (
    r"(?:works?|sources?|literature|references?)[ -](?:[cs]ited|consulted|referenced)"
    r"|cited (?:works?|sources)|(?:annotated |selected )?(?:biblio|web|sito)gra(?:ph|f)\w+"
    r"|references|referencias|reference list|list of (?:references|sources)"
)
_HEADING = re.compile(
    r"[\W\d]*(?:(?:my|the|list of|primary|secondary|online|web|research|other|mla|apa) ){0,2}"
    rf"(?:(?P<plain>{_PLAIN_HEADING})|reference|(?:re)?source|citation|link|(?:foot|end)?note"
    r"|(?:further )?reading|(?:web ?)?site|credit|book|article|text|research"
    r"|where i (?:got|found) (?:\w+ ?){1,3})(?:s|\(s\))?"
    r"(?: (?:and|&|/) \w+(?: \w+)?| of information| \(\w+(?: \w+)?\))?"
    r"(?:(?: that)?(?: i| we)? (?:used|read|consulted|looked at))?(?: page| list)?\W*",
    re.IGNORECASE,
)
# Where an export has lost the line breaks, or the first entry follows on the heading's line.
_RUN_IN_HEADING = re.compile(
    r"(?:^|(?<=[.!?\"\u201d)])\s*+)((?:Works? [Cc]ited|WORKS? CITED|References|Bibliography):?"
    r"|(?:Source|Citation|Reference)s?:)\s*(?=\S)"
)
_RUN_IN_HINTS = ("Work", "WORK", "Reference", "Bibliography", "Source:", "Sources:", "Citation")
_DATE_OR_ADDRESS = re.compile(r"[\d/]|n\. ?d\b")
_ADDRESS_HINTS = ("www.", ".com", ".org", ".gov", ".edu", ".net")


def find_bibliography(lines: list[Line]) -> list[Span]:
    """Entries under a heading, and without one those that end the essay or stand together."""
    lines = _with_headings_apart(lines)
    spans: list[Span] = []
    headed, at = False, 0
    while at < len(lines):
        heading = _heading(lines[at])
        if not (heading or _may_open_a_list(lines, at)):
            at += 1
            continue
        headed = headed or bool(heading and heading["plain"])
        end, sure = _list_from(lines, at + bool(heading), under_heading=bool(heading))
        is_last = end == len(lines) or bool(_heading(lines[end]))
        if sure > 1 or (sure and (headed or is_last or heading)):
            is_list = True
        else:
            is_list = bool(heading) and end > at + 1 and (headed or is_last)
        if is_list:
            first = at - (at > 0 and _announces(lines[at - 1].text))
            spans.append(Span(Ignored.REFERENCES, lines[first].start, lines[end - 1].end))
        elif heading and heading["plain"]:
            spans.append(lines[at].span(Ignored.HEADING))
        at = max(end, at + 1)
    return spans


def _may_open_a_list(lines: list[Line], at: int) -> bool:
    """A quick look, which few lines of prose pass. A title or a signature is no source."""
    line = lines[at].text
    if len(line) > LONGEST_ENTRY:
        return line.startswith(("http", "www."))
    if "/" in line and ("://" in line or len(line) < _LONGEST_WRAPPED):
        return True
    if at + 1 < len(lines) and lines[at + 1].text.startswith(("http", "www.")):
        return True
    signs = len(line.encode(errors="ignore").translate(None, _SMALL_LETTERS))
    if signs < _DENSE * len(line):
        return len(line) < _LONGEST_WRAPPED and any(map(line.__contains__, _ADDRESS_HINTS))
    if len(line) > _LONGEST_WRAPPED and signs < 2 * _DENSE * len(line):
        return bool(_DATE_OR_ADDRESS.search(line))
    is_signature = at > 0 and len(lines[at - 1].text) < 20 and CLOSING.match(lines[at - 1].text)
    if is_signature or at == 0 or len(line) < 20:
        return "." in line[:-1] or " by " in line or any(map(str.isdigit, line))
    return not CLOSING.match(line)


def _announces(line: str) -> bool:
    """Whether the line above a list is its heading, in words that no pattern foresees."""
    return line.endswith(":") and len(line.split()) <= 4 and not CLOSING.match(line)


def _heading(line: Line) -> re.Match[str] | None:
    if len(line.text) > _LONGEST_HEADING:
        return None
    return _HEADING.fullmatch(" ".join(line.text.split()))


def _with_headings_apart(lines: list[Line]) -> list[Line]:
    """Break a line around a heading within it, if sources follow."""
    apart = []
    for line in lines:
        text = line.text
        # A colon, an address or a year, which are far quicker to look for than words.
        has_hint = (":" in text or "/" in text or "0" in text or "9" in text) and any(
            map(text.__contains__, _RUN_IN_HINTS)
        )
        found = has_hint and not _heading(line) and _RUN_IN_HEADING.search(text)
        if not found or not _lists_sources(normalise_plain(line.text[found.end() :]), found[1]):
            apart.append(line)
            continue
        cuts = [(0, found.start()), found.span(1), (found.end(), len(line.text))]
        apart += [
            Line(line.start + start, line.start + end, line.text[start:end])
            for start, end in cuts
            if start < end
        ]
    return apart


def _lists_sources(text: str, heading: str) -> bool:
    if is_run_of_entries(text):
        return True
    is_short = 0 < len(text) <= LONGEST_ENTRY
    return is_short and (is_entry(text) or (heading.endswith(":") and is_fragment(text)))


def _list_from(lines: list[Line], start: int, under_heading: bool) -> tuple[int, int]:
    """Where the entries from this line on end, and how many of them can be nothing else."""
    at, sure = start, 0
    while at < len(lines) and not _heading(lines[at]):
        forms, within = _unwrapped(lines, at), bool(sure or under_heading)
        if taken := next((count for count in forms if is_entry(forms[count])), 0):
            sure += 1
        elif forms and _belongs(forms[1], lines[at + 1 : at + 2], within):
            taken = 1
        elif (within or ADDRESS.search(lines[at].text[:12])) and is_run_of_entries(
            normalise_plain(lines[at].text)
        ):
            taken, sure = 1, sure + 1
        else:
            break
        at += taken
    return at, sure


def _belongs(text: str, following: list[Line], within_a_list: bool) -> bool:
    """Whether it is an informal entry within a list, or names the link under it."""
    if within_a_list and is_fragment(text):
        return True
    if not (following and ADDRESS.fullmatch(following[0].text) and is_title_of_link(text)):
        return False
    words = written_words(text)
    return within_a_list or (len(words) > 2 and is_title_case(words))


def _unwrapped(lines: list[Line], start: int) -> dict[int, str]:
    """The line with those that may continue it, by their number, the most first."""
    forms, text, last = {}, "", ""
    for count, line in enumerate(lines[start : start + _MOST_WRAPPED], 1):
        if len(text) + len(line.text) > LONGEST_ENTRY or not (own := normalise_plain(line.text)):
            break
        if text and not _continues(last, own, hangs=line.indent > lines[start].indent):
            break
        text = forms[count] = f"{text} {own}".lstrip()
        last = own
    return dict(reversed(forms.items()))


def _continues(last: str, line: str, hangs: bool) -> bool:
    """A line that is an entry by itself, or a whole paragraph, continues no other."""
    if len(line) > _LONGEST_WRAPPED or CLOSING.match(line):
        return False
    if hangs:
        return True
    if len(last) < _SHORTEST_WRAPPED or AUTHOR.match(line) or ADDRESS.match(last.split()[-1]):
        return False
    # After a stop, only an entry that has just begun goes on, and only with its details.
    has_begun = AUTHOR.match(without_marker(last)) or last.endswith(("].", '."'))
    return last[-1] not in '.!?"' or (bool(has_begun) and is_fragment(line))
