"""Finds lists of sources. Each entry is judged by its form, so prose among them stays."""

import re
import string

from aes_sdk.core.text.document import Ignored, Span
from aes_sdk.core.text.prose import lines as form
from aes_sdk.core.text.prose.lines import CLOSING, Line, clause_words, is_title_case, written_words
from aes_sdk.core.text.words import normalise_plain

_LONGEST_HEADING = 50  # Characters.
_SHORTEST_WRAPPED, _LONGEST_WRAPPED = 45, 135  # Characters in a line.
_MOST_WRAPPED = 6  # Lines in an entry.
_DENSE = 0.08  # A citation's least share of capitals, digits and signs. Prose has about half.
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
    r"(?:(?: that)?(?: i| we)? (?:used|read|consulted|looked index))?(?: page| list)?\W*",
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

# The forms of a citation, in normalised text.
_LONGEST_ENTRY = 700  # Characters.
_MOST_LOWER_CASE, _MOST_CLAUSE_WORDS = 24, 6  # What a long title in sentence case may hold.
_LONGEST_FRAGMENT, _SHORTEST_INFORMAL = 14, 4  # Words.

_YEAR = r"(?:(?:1[5-9]|20)\d\d[a-z]?\b|n\. ?d\b|no date)"
_NAME = (
    r"(?:(?:de|del|van|von|der|al|el|la|le|da|di|bin|St\.)[ -]){0,3}"
    r"[^\W\da-z_][^\W\d_]*+(?:['-][^\W\d_]++)*"
)
_AUTHOR = re.compile(
    rf"{_NAME}(?: {_NAME}){{0,2}} ?, {_NAME}(?: {_NAME}){{0,2}}"
    r"(?:[.,]| \(| and | et al| &| \d{4})"
    rf"|(?:[A-Z]\.[ -]?){{1,3}}{_NAME}(?:[.,]| and | et al)"  # IEEE
    rf"|(?:{_NAME} ){{1,3}}[A-Z]{{1,3}}[.,] "  # Vancouver
)
_NUMBERED = re.compile(r"\[\^?\d{1,3}\]:? ?|\^?\d{1,2} ?(?=[A-Z\"])|(?:Source|Link) ?#?\w?[:.] ")
_DATED = re.compile(
    rf"(?P<lead>[^!?]{{2,300}}?)(?: ?\({_YEAR}[^()]{{0,25}}\)[.,:]?|[.,]? {_YEAR}[.,]) +(?![a-z])"
)
_HAS_YEAR = re.compile(rf"\b{_YEAR}")
# Some exports put a space after each dot of an address.
_ADDRESS = re.compile(
    r"(?:https?://|www\.|(?i:doi): ?|(?<![\w-])[\w-]++(?:\. ?(?=(?:com|org|gov|edu|net)\b)"
    r"|\.(?=(?:ac|co)\.[a-z]{2}\b|[a-z]{2,4}/\w)))(?:\S*\. (?=[a-z]))*\S*"
)
# Every address has one of these, which are ten times quicker to look for.
_ADDRESS_SIGN = re.compile(r"[/:]|\.(?:(?<=www.)| ?(?:co|org|gov|edu|net|ac))")
_LOCATOR = re.compile(
    r"\b(?:(?:vol|no|pp?|ch|chap)\. ?\d|\d+ ?\(\d+\)|\d+ ?[:,] ?\d+-\d+|eds?\.|et al\b|ISBN|Ibid"
    r"|Press|Publish\w+|Books|Journal|Review|Quarterly|Times|Magazine|Encyclopa?edia|Wikipedia"
    r"|YouTube|[Aa]ccessed|[Rr]etrieved|Available|Print\.|Web\.|[Ii]nterview|[Ee]dition"
    r"|[Ii]bid\b|op\. cit|[Vv]iewed|[Dd]irected by|Podcast|Lecture|Britannica|Dictionary|News\b"
    r"|ChatGPT|JSTOR|[Pp]ersonal communication|\d+ U\.S\. \d|\[[A-Za-z][\w ]{2,40}\])"
)
_QUOTED_TITLE = re.compile(r"\"[^\"]{2,220}\"|(?<!\w)'[^\"]{2,220}?'(?!\w)")
_TITLE_BY_NAME = re.compile(rf"\"[^\"]{{2,220}}\",? by {_NAME}(?:\.? {_NAME}){{1,3}}\.?")
_JARGON = frozenset(
    "vol no pp p ed eds edn n d edited translated directed uploaded accessed retrieved available "
    "viewed online last modified updated published doi page pages chapter edition "
    "cited ibid op cit v pg para trans rev access date web print video internet".split()
)
_TITLE_END = re.compile(r"(?:(?<=\w\w)|(?<=[\])]))[.!?]+ ")
_PARTED = re.compile(r"[,:] | [-|/] | by | \(|\w\w\. ")
_ON_A_SITE = re.compile(r"[\w?] [-|](?: \w*[A-Z]\w*){1,4}$")  # As a browser names a page.
_FROM_CLASS = re.compile(r"\b(?:that )?(?:we|[Ii]) (?:read|watched|used|did|took|had|got|saw)\b")


def find_bibliography(lines: list[Line]) -> list[Span]:
    """Entries under a heading, and without one those that end the essay or stand together."""
    lines = _with_headings_apart(lines)
    spans: list[Span] = []
    headed, index = False, 0
    while index < len(lines):
        heading = _heading(lines[index])
        if not (heading or _may_open_a_list(lines, index)):
            index += 1
            continue
        headed = headed or bool(heading and heading["plain"])
        end, sure = _list_from(lines, index + bool(heading), under_heading=bool(heading))
        is_last = end == len(lines) or bool(_heading(lines[end]))
        is_informal_list = heading and end > index + 1 and (headed or is_last)
        if sure > 1 or (sure and (headed or is_last or heading)) or is_informal_list:
            first = index - (index > 0 and _announces(lines[index - 1].text))
            spans.append(Span(Ignored.REFERENCES, lines[first].start, lines[end - 1].end))
        elif heading and heading["plain"]:
            spans.append(lines[index].span(Ignored.HEADING))
        index = max(end, index + 1)
    return spans


def _may_open_a_list(lines: list[Line], index: int) -> bool:
    """A cheap check, which few lines of prose pass. A title or a signature is no source."""
    line = lines[index].text
    if len(line) > _LONGEST_ENTRY:
        return line.startswith(("http", "www."))
    if "/" in line and ("://" in line or len(line) < _LONGEST_WRAPPED):
        return True
    if index + 1 < len(lines) and lines[index + 1].text.startswith(("http", "www.")):
        return True
    signs = len(line.encode(errors="ignore").translate(None, _SMALL_LETTERS))
    if signs < _DENSE * len(line):
        return len(line) < _LONGEST_WRAPPED and any(map(line.__contains__, _ADDRESS_HINTS))
    if len(line) > _LONGEST_WRAPPED and signs < 2 * _DENSE * len(line):
        return bool(_DATE_OR_ADDRESS.search(line))
    is_signature = (
        index > 0 and len(lines[index - 1].text) < 20 and CLOSING.match(lines[index - 1].text)
    )
    if is_signature or index == 0 or len(line) < 20:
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
    if _is_run_of_entries(text):
        return True
    is_short = 0 < len(text) <= _LONGEST_ENTRY
    return is_short and (_is_entry(text) or (heading.endswith(":") and _is_fragment(text)))


def _list_from(lines: list[Line], start: int, under_heading: bool) -> tuple[int, int]:
    """Where the entries from this line on end, and how many of them can be nothing else."""
    index, sure = start, 0
    while index < len(lines) and not _heading(lines[index]):
        forms, within = _unwrapped(lines, index), bool(sure or under_heading)
        if taken := next((count for count in forms if _is_entry(forms[count])), 0):
            sure += 1
        elif forms and _belongs(forms[1], lines[index + 1 : index + 2], within):
            taken = 1
        elif (within or _ADDRESS.search(lines[index].text[:12])) and _is_run_of_entries(
            normalise_plain(lines[index].text)
        ):
            taken, sure = 1, sure + 1
        else:
            break
        index += taken
    return index, sure


def _belongs(text: str, following: list[Line], within_a_list: bool) -> bool:
    """Whether it is an informal entry within a list, or names the link under it."""
    if within_a_list and _is_fragment(text):
        return True
    if not (following and _ADDRESS.fullmatch(following[0].text)):
        return False
    if len(text.split()) > _LONGEST_FRAGMENT or text[-1] in ".!," or CLOSING.match(text):
        return False
    words = written_words(text)
    return within_a_list or (len(words) > 2 and is_title_case(words))


def _unwrapped(lines: list[Line], start: int) -> dict[int, str]:
    """The line with those that may continue it, by their number, the most first."""
    forms, text, last = {}, "", ""
    for count, line in enumerate(lines[start : start + _MOST_WRAPPED], 1):
        if len(text) + len(line.text) > _LONGEST_ENTRY or not (plain := normalise_plain(line.text)):
            break
        if text and not _continues(last, plain, hangs=line.indent > lines[start].indent):
            break
        text = forms[count] = f"{text} {plain}".lstrip()
        last = plain
    return dict(reversed(forms.items()))


def _continues(last: str, line: str, hangs: bool) -> bool:
    """A line that is an entry by itself, or a whole paragraph, continues no other."""
    if len(line) > _LONGEST_WRAPPED or CLOSING.match(line):
        return False
    if hangs:
        return True
    if len(last) < _SHORTEST_WRAPPED or _AUTHOR.match(line) or _ADDRESS.match(last.split()[-1]):
        return False
    # After a stop, only an entry that has just begun goes on, and only with its details.
    has_begun = _AUTHOR.match(form.without_marker(last)) or last.endswith(("].", '."'))
    return last[-1] not in '.!?"' or (bool(has_begun) and _is_fragment(line))


def _is_entry(text: str) -> bool:
    """Whether it has the form of a citation in any usual style."""
    marker = form.LIST_MARKER.match(text) or _NUMBERED.match(text)
    text = text[marker.end() :] if marker else text
    if _TITLE_BY_NAME.fullmatch(text):
        return True
    if CLOSING.match(text) or not _says_no_more_than_a_title(text):
        return False
    has_address, has_year = bool(_ADDRESS.search(text)), bool(_HAS_YEAR.search(text))
    has_locator = has_address or bool(_LOCATOR.search(text))
    if not (has_year or has_locator):
        return _is_informal(text)
    if _is_title_among_details(text):
        return True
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
            or text.lower().startswith("ibid")
            or _is_informal(text)
        )
    # The title is in sentence case, so the rest has to be beyond doubt.
    opens = author and (
        author[0].rstrip()[-1] == "." or re.search(r"\b[A-Z]{1,2}\b[.,]", author[0])
    )
    if opens and (has_locator or re.search(rf"[,;] {_YEAR}\.?$", text)):
        return True
    return has_address and _is_title_and_address(text)


def _is_informal(text: str) -> bool:
    """Such as "Ilse Brandt, The Early Bell": capitals throughout, and two parts or more."""
    words = written_words(text)
    return (
        _SHORTEST_INFORMAL <= len(words) <= 2 * _LONGEST_FRAGMENT
        and bool(_PARTED.search(text))
        and is_title_case(words)
        and not (text.isupper() or text.endswith(("!", "?", ",")) or "@" in text or "_" in text)
        and not (clause_words(words) and (text[-1] == "." or _TITLE_END.search(text)))
    )


def _is_title_among_details(text: str) -> bool:
    """One part may read as a sentence, if the others only name, date and locate it."""
    parts = _TITLE_END.split(_ADDRESS.sub(" Available ", _QUOTED_TITLE.sub("Title. ", text)))
    labels = [not form.lower_case_words(_content_words(part)) for part in parts]
    details = ". ".join(part for part, is_label in zip(parts, labels, strict=True) if is_label)
    signs = bool(_HAS_YEAR.search(details)) + bool(_LOCATOR.search(details)) + labels[0]
    return signs > 1 and sum(labels) > 1 and len(parts) - sum(labels) <= 1 + ("? " in text)


def _is_title_and_address(text: str) -> bool:
    """Such as "Why we sleep - example.org". An address within a sentence is not set apart."""
    address = _ADDRESS.search(text)
    before, after = (text[: address.start()], text[address.end() :]) if address else ("", "")
    if after.strip() and not _is_label(after):
        return False
    words = _content_words(before)
    return (
        bool(re.search(r"(?:[:|(<]| -|\.) ?$", before))
        and len(words) <= _LONGEST_FRAGMENT
        and not {"i", "my", "me"}.intersection(map(str.lower, words))
        and (not before.endswith(". ") or bool(_HAS_YEAR.search(text)) or not clause_words(words))
    )


def _is_fragment(text: str) -> bool:
    """Whether a line within a list is an informal entry, or the rest of one. A sentence is not."""
    if CLOSING.match(text) or not _says_no_more_than_a_title(text):
        return False
    words = _content_words(_FROM_CLASS.sub("", text))
    is_short, said = len(words) <= _LONGEST_FRAGMENT, clause_words(words)
    if _ADDRESS.search(text) or (_LOCATOR.search(text) and _HAS_YEAR.search(text)):
        return said <= 2 or _is_label(text)
    if is_short and is_title_case(words) and not (said and (text.isupper() or text[-1] in ".!")):
        return True
    if is_short and _ON_A_SITE.search(text):
        return True
    if _AUTHOR.match(text) or _HAS_YEAR.search(text) or " by " in text:
        return _is_label(text) or (is_short and not said)
    most = 1 if text.endswith((".", "!", "?")) else 6
    return is_short and len(form.lower_case_words(words)) <= most and not said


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
        and sum(len(form.lower_case_words(piece)) > 3 for piece in pieces) <= 2 * sources
        and len(words) <= 50 * sources
    )


def _without_address_and_title(text: str) -> str:
    text = _ADDRESS.sub(" ", text) if _ADDRESS_SIGN.search(text) else text
    return _QUOTED_TITLE.sub(" ", text, count=1)


def _content_words(text: str) -> list[str]:
    """Without the addresses, the quoted title and the words that any citation has."""
    words = written_words(_without_address_and_title(text))
    return [word for word in words if word not in _JARGON]


def _is_label(text: str) -> bool:
    words = _content_words(text)
    lower_case = form.lower_case_words(words)
    if len(lower_case) <= 1 and not clause_words(lower_case):
        return True
    return is_title_case(words) and all(len(word) < 5 for word in lower_case) and len(words) > 4


def _says_no_more_than_a_title(text: str) -> bool:
    """A title may read as a sentence. Two such sentences are prose."""
    words = _content_words(text)
    if (
        len(form.lower_case_words(words)) > _MOST_LOWER_CASE
        or clause_words(words) > _MOST_CLAUSE_WORDS
    ):
        return False
    pieces = _TITLE_END.split(_without_address_and_title(text))
    stated = [
        words for words in map(written_words, pieces) if clause_words(form.lower_case_words(words))
    ]
    return len(stated) <= 1 + ("? " in text)
