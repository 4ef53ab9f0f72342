"""Tells a citation from a sentence by its form. Every text here is normalised."""

import re

from aes_sdk.core.text.prose.lines import (
    CLOSING,
    LIST_MARKER,
    clause_words,
    is_title_case,
    running_words,
    written_words,
)

LONGEST_ENTRY = 700  # Characters.
_MOST_RUNNING, _MOST_CLAUSE_WORDS = 24, 6  # What a long title in sentence case may hold.
_LONGEST_FRAGMENT, _SHORTEST_INFORMAL = 14, 4  # Words.

_YEAR = r"(?:(?:1[5-9]|20)\d\d[a-z]?\b|n\. ?d\b|no date)"
_NAME = (
    r"(?:(?:de|del|van|von|der|al|el|la|le|da|di|bin|St\.)[ -]){0,3}"
    r"[^\W\da-z_][^\W\d_]*+(?:['-][^\W\d_]++)*"
)
AUTHOR = re.compile(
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
ADDRESS = re.compile(
    r"(?:https?://|www\.|(?i:doi): ?|(?<![\w-])[\w-]++(?:\. ?(?=(?:com|org|gov|edu|net)\b)"
    r"|\.(?=(?:ac|co)\.[a-z]{2}\b|[a-z]{2,4}/\w)))(?:\S*\. (?=[a-z]))*\S*"
)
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


def is_entry(text: str) -> bool:
    """Whether it has the form of a citation in any usual style."""
    marker = LIST_MARKER.match(text) or _NUMBERED.match(text)
    text = text[marker.end() :] if marker else text
    has_address, has_year = bool(ADDRESS.search(text)), bool(_HAS_YEAR.search(text))
    has_locator = has_address or bool(_LOCATOR.search(text))
    if _TITLE_BY_NAME.fullmatch(text):
        return True
    if CLOSING.match(text) or not _says_no_more_than_a_title(text):
        return False
    if not (has_year or has_locator):
        return _is_informal(text)
    if _is_title_among_details(text):
        return True
    author, dated = AUTHOR.match(text), _DATED.match(text)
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
    parts = _TITLE_END.split(ADDRESS.sub(" Available ", _QUOTED_TITLE.sub("Title. ", text)))
    labels = [not running_words(_own_words(part)) for part in parts]
    details = ". ".join(part for part, is_label in zip(parts, labels, strict=True) if is_label)
    signs = bool(_HAS_YEAR.search(details)) + bool(_LOCATOR.search(details)) + labels[0]
    return signs > 1 and sum(labels) > 1 and len(parts) - sum(labels) <= 1 + ("? " in text)


def _is_title_and_address(text: str) -> bool:
    """Such as "Why we sleep - example.org". An address within a sentence is not set apart."""
    address = ADDRESS.search(text)
    before, after = (text[: address.start()], text[address.end() :]) if address else ("", "")
    if after.strip() and not _is_label(after):
        return False
    words = _own_words(before)
    return (
        bool(re.search(r"(?:[:|(<]| -|\.) ?$", before))
        and len(words) <= _LONGEST_FRAGMENT
        and not {"i", "my", "me"}.intersection(map(str.lower, words))
        and (not before.endswith(". ") or bool(_HAS_YEAR.search(text)) or not clause_words(words))
    )


def is_fragment(text: str) -> bool:
    """Whether a line within a list is an informal entry, or the rest of one. A sentence is not."""
    if CLOSING.match(text) or not _says_no_more_than_a_title(text):
        return False
    words = _own_words(_FROM_CLASS.sub("", text))
    is_short, said = len(words) <= _LONGEST_FRAGMENT, clause_words(words)
    if ADDRESS.search(text) or (_LOCATOR.search(text) and _HAS_YEAR.search(text)):
        return said <= 2 or _is_label(text)
    if is_short and is_title_case(words) and not (said and (text.isupper() or text[-1] in ".!")):
        return True
    if is_short and _ON_A_SITE.search(text):
        return True
    if AUTHOR.match(text) or _HAS_YEAR.search(text) or " by " in text:
        return _is_label(text) or (is_short and not said)
    most_running = 1 if text.endswith((".", "!", "?")) else 6
    return is_short and len(running_words(words)) <= most_running and not said


def is_title_of_link(text: str) -> bool:
    """Whether a line above a bare address may name it."""
    return len(text.split()) <= _LONGEST_FRAGMENT and not (text[-1] in ".!," or CLOSING.match(text))


def is_run_of_entries(text: str) -> bool:
    """Whether it is a whole list on one line."""
    if len(text) > 20 * LONGEST_ENTRY:
        return False
    words = written_words(ADDRESS.sub(" ", _QUOTED_TITLE.sub(" ", text)))
    sources = max(len(_HAS_YEAR.findall(text)), len(ADDRESS.findall(text)))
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
    words = written_words(_QUOTED_TITLE.sub(" ", ADDRESS.sub(" ", text), count=1))
    return [word for word in words if word not in _JARGON]


def _is_label(text: str) -> bool:
    words = _own_words(text)
    running = running_words(words)
    if len(running) <= 1 and not clause_words(running):
        return True
    return is_title_case(words) and all(len(word) < 5 for word in running) and len(words) > 4


def _says_no_more_than_a_title(text: str) -> bool:
    """A title may read as a sentence. Two such sentences are prose."""
    words = _own_words(text)
    if len(running_words(words)) > _MOST_RUNNING or clause_words(words) > _MOST_CLAUSE_WORDS:
        return False
    pieces = _TITLE_END.split(_QUOTED_TITLE.sub(" ", ADDRESS.sub(" ", text), count=1))
    stated = [words for words in map(written_words, pieces) if clause_words(running_words(words))]
    return len(stated) <= 1 + ("? " in text)
