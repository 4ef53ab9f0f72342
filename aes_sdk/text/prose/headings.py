"""Finds what labels an essay: its heading or title page, section labels and a word count.

A title with no heading around it is the student's own writing, and stays.
"""

import re
from enum import Enum, auto

from aes_sdk.text.document import Ignored, Span
from aes_sdk.text.english import FUNCTION_WORDS
from aes_sdk.text.normalise import normalise_plain
from aes_sdk.text.prose.lines import (
    MINOR_WORDS,
    SALUTATION,
    Line,
    clause_words,
    running_words,
    written_words,
)

_MOST_LINES, _LONGEST_LINE, _MOST_WORDS = 24, 160, 20
_MOST_TITLES = 3  # A title page may have a subtitle, and the name of the assignment.
_LONGEST_LABEL, _LONGEST_PLAIN_TITLE = 60, 10  # Characters, and words.

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:r?uary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_DATE = (
    r"(?:(?:mon|tues?|wed(?:nes)?|thur?s?|fri|sat(?:ur)?|sun)(?:day)?\b[., ]+)?"
    rf"(?:{_MONTH}[ ,]*(?:the )?{_DAY}(?:[ ,]+'?\d{{2,4}})?"
    rf"|(?:{_DAY}[ -]?(?:of )?)?{_MONTH}[ ,-]*\d{{4}}"
    rf"|{_DAY}[ -](?:of )?{_MONTH}|\d{{1,4}}[/.-]\d{{1,2}}[/.-]\d{{1,4}}|^\d\d?/\d\d?$"
    r"|(?:fall|autumn|winter|spring|summer)(?: semester| term)?,? \d{4})"
)
_SUBJECT = (
    r"(?:english|ela|esl|eng|engl|language arts|lang|literature|lit|writing|composition|comp"
    r"|rhetoric|reading|history|social studies|civics|government|humanities|science|biology)"
)
_UNIT = r"(?:period|per|pd|block|hour|section|class|grade|year|room|semester|term|form|core|set)"
_LEVEL = r"(?:honou?rs|hn|ap|ib|advanced|gcse)"
_DETAIL = re.compile(
    rf"\b(?:{_DATE}"
    r"|(?:mr|mrs|ms|mx|miss|dr|prof|professor|coach|instructor)(?:\. ?| )[^\W\d]+"
    rf"|(?:{_LEVEL} )?{_SUBJECT}[ .-]*(?:\d+\w{{0,2}}|[iv]{{1,3}}|{_LEVEL}|class)"
    rf"|{_LEVEL} {_SUBJECT}"
    rf"|^{_SUBJECT}$|{_UNIT}[ .:#]*(?:\d+[a-z]?|[a-h]\d?)|\d+(?:st|nd|rd|th) {_UNIT}|p\.? ?\d"
    r"|(?-i:[A-Z]{2,5}[ -]?\d{3,4}[A-Z]?|[A-Z]{2},? \d{5})|\d{5,10}"
    r"|(?:department|faculty|university) of|[\w.+-]+@[\w-]+(?:\.\w+)+"
    r"|in partial fulfil+ment of the requirements|submitted (?:to|by)"
    r"|(?:first|second|rough|final) draft"
    r")\b",
    re.IGNORECASE,
)
_SCHOOL = re.compile(r"\w (?:School|College|University|Academy|Institute)\b")
_PERSON = r"(?:(?:student|full|first|last|your|teacher|candidate)(?:'s)? )?name|student|author"
_TOPIC = r"(?:essay )?(?:title|topic|prompt|question)|assignment|subject|re|running head|task|unit"
_OTHER = (
    r"(?:due |submission )?date(?: due| submitted)?|due|class|period|per|block|hour|section|grade"
    r"|course(?: code| name| title)?|teacher|instructor|professor|tutor|school|module|e-?mail"
    r"|(?:student|candidate) (?:id|number|no\.?)|id|homeroom|submitted (?:to|by|on)|word count"
    r"|signed|signature"
)
_FIELD = re.compile(
    rf"\b(?:(?P<person>{_PERSON}|^from)|(?P<topic>{_TOPIC})|{_OTHER}|^to) ?(?:#? ?:|#|- )", re.I
)
_BYLINE = re.compile(r"(?:written |an essay |prepared )?by\b:? ?(.*)", re.IGNORECASE)
_WORD_COUNT = (
    r"[(\[]?(?:(?:(?:total|final|essay|approx\w*\.?) )?"
    r"(?:word ?count|words|wc|number of words|length)(?: total)?(?: \([\w ]{1,40}\))?"
    r"(?: is)?[ :=~-]*(?:about |approx\w*\.? )?\d[\d,]*(?: ?/ ?\d+)?(?: words)?"
    r"|(?:total:? |about |approx\w*\.? |~ ?)?\d[\d,]+ words(?: total| in total| long)?)"
    r"(?:,? \(?(?:excl|incl|not |without)[\w .]{1,40}\)?)?[)\]]?\.?"
)
_SECTION = (
    r"(?:[\divx]{1,3}[.)] ?)?(?:(?:first|second|third|final|main) )?"
    r"(?:intro(?:duction)?|introductory|body|conclusion|concluding|abstract|paragraph"
    r"|counter[ -]?(?:argument|claim)|rebuttal|thesis(?: statement)?"
    r"|(?:my |your )?(?:answer|response))"
    r"(?: paragraphs?)?(?: #?(?:\d|one|two|three))?[:.]?"
)
_LABEL = re.compile(
    rf"[#* ]*(?:{_WORD_COUNT}|\[?(?-i:(?=[A-Z\d])){_SECTION}\]?|page \d+(?: of \d+)?)[* ]*"
    r"|- ?\d{1,3} ?-",
    re.IGNORECASE,
)
_COUNT_AFTER_A_SENTENCE = re.compile(rf"(?<=[.!?\"\u201d])\s+(?=[(\[w])({_WORD_COUNT})$", re.I)
_PAGE_HEAD = re.compile(r"(?:([^\W\d]+(?:[ '-][^\W\d]+)*) +)?\d{1,2}")
_INNER_STOP = re.compile(r"[a-z]{4}[.!?] ")


class _Role(Enum):
    """What a line of a heading is. Only the first three show that there is a heading."""

    DETAIL = auto()
    NAMED = auto()  # "Name: ..." or "by ..."
    TITLED = auto()  # "Title: ..."
    NAME = auto()
    TITLE = auto()


_SURE = (_Role.DETAIL, _Role.NAMED, _Role.TITLED)


def find_headings(lines: list[Line]) -> list[Span]:
    """The lines at the top that say whose essay it is, and labels wherever they stand."""
    top = _heading_length(lines)
    names = {word for line in lines[:top] for word in written_words(line.text)}
    spans = [line.span(Ignored.HEADING) for line in lines[:top]]
    for line in lines[top:]:
        if len(line.text) <= _LONGEST_LABEL and len(lines) > 1 and _is_label(line.text, names):
            spans.append(line.span(Ignored.HEADING))
    if lines and "word" in (end := lines[-1].text[-_LONGEST_LABEL:]).lower():
        count = _COUNT_AFTER_A_SENTENCE.search(end)
        if count:
            spans.append(Span(Ignored.HEADING, lines[-1].end - len(count[1]), lines[-1].end))
    return spans


def _is_label(line: str, names: set[str]) -> bool:
    line = " ".join(line.split())
    if _LABEL.fullmatch(line):
        return True
    if names and (head := _PAGE_HEAD.fullmatch(line)):  # "Okafor 2", at the top of each page.
        return bool(head[1]) and names.issuperset(written_words(head[1]))
    field = ":" in line and _FIELD.match(line)
    if not field or field["topic"] or field[0].lower().startswith("from"):
        return False
    return _field_role(line) is not None


def _heading_length(lines: list[Line]) -> int:
    roles = _roles(lines)
    sure = [at for at, role in enumerate(roles) if role in _SURE]
    if not sure and _Role.NAME not in roles[:2]:
        return 0
    end = sure[-1] + 1 if sure else roles.index(_Role.NAME) + 1
    has_name = _Role.NAME in roles[:end] or _Role.NAMED in roles[:end]
    has_title = _Role.TITLE in roles[:end] or _Role.TITLED in roles[:end]
    above = {line.text.casefold() for line in lines[:end]}
    # One name and one title belong to it. A title page's title stands again above the text.
    for line, role in zip(lines[end:], roles[end:], strict=False):
        if role is _Role.NAME and not has_name:
            has_name = True
        elif not has_title or line.text.casefold() in above:
            has_title = True
        else:
            break
        end += 1
    # With nothing after it, a date or a name may be the answer to a short question.
    is_all = end == len(lines) and len(sure) < 2 and _Role.NAMED not in roles
    return 0 if is_all else end


def _roles(lines: list[Line]) -> list[_Role]:
    """Of the lines before the first that can only be prose."""
    roles: list[_Role] = []
    for at, line in enumerate(lines[:_MOST_LINES]):
        role = _role(lines, at) if len(line.text) <= _LONGEST_LINE else None
        if role is None or (role is _Role.TITLE and roles.count(role) == _MOST_TITLES):
            break
        roles.append(role)
    return roles


def _role(lines: list[Line], at: int) -> _Role | None:
    line = normalise_plain(lines[at].text).strip("#* ")
    words = written_words(line)
    if not words or len(words) > _MOST_WORDS:
        return None
    if SALUTATION.match(line):
        return None
    if role := _field_role(line):
        return role
    if line.endswith((",", ";", ":")):
        return None
    if (byline := _BYLINE.fullmatch(line)) and _reads_as_name(written_words(byline[1])):
        return _Role.NAMED
    if _is_detail(line) or re.fullmatch(_WORD_COUNT, line, re.IGNORECASE):
        return _Role.DETAIL
    if _reads_as_name(words) and line[-1] not in "?!" and not _is_spoken_of(line, lines[at + 1 :]):
        if _SCHOOL.search(line):
            return _Role.DETAIL
        return _Role.NAME if len(words) > 1 and line[-1] != "." else _Role.TITLE
    following = lines[at + 1].text if at + 1 < len(lines) else ""
    return _Role.TITLE if _reads_as_title(line, words, following) else None


def _field_role(line: str) -> _Role | None:
    """For a line such as "Name: Nia Okafor   Period: 4". A sentence after a label is prose."""
    fields = list(_FIELD.finditer(line))
    if not fields or not _reads_as_label(line[: fields[0].start()]):
        return None
    ends = [*(field.start() for field in fields[1:]), len(line)]
    for field, end in zip(fields, ends, strict=True):
        value = line[field.end() : end]
        if _INNER_STOP.search(value) if field["topic"] else not _reads_as_label(value):
            return None
    if any(field["person"] for field in fields):
        return _Role.NAMED
    return _Role.TITLED if "title" in line.lower() else _Role.DETAIL


def _is_detail(line: str) -> bool:
    """A date, a teacher, a class or a school, with nothing beside it but names."""
    if line.isdigit() or re.fullmatch(r"[A-Z][a-z]+ 1", line):  # The first page's number.
        return not line.startswith(("Policy", "Part", "Option", "Source", "Question"))
    rest, found = _DETAIL.subn(" ", line)
    if not found and "," in line:
        found = len(_SCHOOL.findall(line))
    return bool(found) and _reads_as_label(rest) and line[-1] not in "?!"


def _reads_as_label(text: str) -> bool:
    words = written_words(_DETAIL.sub(" ", text))
    running = running_words(words)
    said = clause_words([word for word in words if word not in ("I", "IT", "US", "Will", "Do")])
    return not said and len(running) <= (0 if text.rstrip().endswith(".") else 2)


def _reads_as_name(words: list[str]) -> bool:
    return (
        len(words) <= 4
        and not running_words(words)
        and not any(map(str.isdigit, words))
        and FUNCTION_WORDS.isdisjoint(word.lower() for word in words if len(word) > 1)
    )


def _is_spoken_of(line: str, after: list[Line]) -> bool:
    """A short title's words come again in the essay. Its writer's name does so only as a whole."""
    stems = "|".join(re.escape(word[:5]) for word in written_words(line) if len(word) > 2)
    again = re.compile(rf"\b(?:{stems})", re.IGNORECASE)
    prose = (own.text for own in after if len(own.text) > _LONGEST_LABEL)
    return not stems or any(map(again.search, prose))


def _reads_as_title(line: str, words: list[str], following: str) -> bool:
    if _INNER_STOP.search(line) and not line.istitle():
        return False
    running, major = running_words(words), [word for word in words if word not in MINOR_WORDS]
    if len(running) <= len(major) / 4 and not line.isupper():
        return len(major) > 2 or line[-1] not in ".!"
    # Without capitals to show it, it has to be short and to stand apart from the next line.
    return (
        len(words) <= _LONGEST_PLAIN_TITLE
        and line[-1].isalnum()
        and words[-1].lower() not in MINOR_WORDS
        and not (following[:1].islower() and len(following) > _LONGEST_LABEL)
    )
