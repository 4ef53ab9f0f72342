"""A text's lines, and how to tell a label from a sentence.

A label is a date, a class, a form's field, a section's name or a word count. The functions that
look for one take normalised text.
"""

import re
from typing import NamedTuple

from aes_sdk.core.text.document import Ignored, Span

# They stay in lower case in a name or a title.
MINOR_WORDS = frozenset(
    "a an and as at by for from in into of on or the to via vs with about "
    "al bin da de del der di du el et la le van von y".split()
)
# Almost every sentence has one of these, and almost no label does.
CLAUSE_WORDS = frozenset(
    "i i'm im we you they he she it it's its me us them is are was were be been has have had do "
    "does did don't dont can can't cant could should would will won't must not because but if so "
    "that this there think".split()
)
SALUTATION = re.compile(
    r"\W*(d[ea]{1,2}re?|hello|hi|hey|greetings|good (morning|afternoon|evening|day)"
    r"|to (whom?|the|my|our))\b",
    re.IGNORECASE,
)
CLOSING = re.compile(
    r"\W*(s[ie]nc\w+ly|yours|your (\w+ )?(student|friend)|respectfully|cordially|thanks?|love|"
    r"(best|kind|warm) (regards|wishes)|regards|(best|from)(?=\W*$)|signed)\b",
    re.IGNORECASE,
)
LIST_MARKER = re.compile(
    r"(?P<bullet>[•‣\u2043∙·\u2190-\u21ff\u25a0-\u27bf\u2b00-\u2bff\uf020-\uf0ff"
    r"\U0001f300-\U0001faff]\ufe0f?|[-=]{1,2}>|\[[ xX✓✔]?\])\s*"
    r"|(?P<dash>(?:--?|[*+~>»\u203a\u2013\u2014])(?:\s+|(?=[^\W\d_]))|o\t\s*|[o§Ø] +(?=[A-Z]))"
    r"|(?P<number>[(#]?\d{1,2}(?:\.\d)?(?:\.\)|[.)]|:| ?[-\u2013])(?:\s+|(?=[A-Z\"\u201c]))"
    r"|(?:#\d\d?|\d\.\d|\[\d\d?\]) +(?=[A-Z])|\d\d?(?:\.\d)?\t\s*"
    r"|\(?(?:[a-hA-H]|[ivx]{1,4}|[IVX]{1,4})(?:\.?\)|\.)\s+)"
)
# A row of dots that follows a word leaves it one, as its stop.
BLANK = re.compile(r"[_\uff3f](?: ?[_\uff3f])++|(?<![^\W_])(?:\.(?: ?\.){7,}+|\u2026{3,}+\.*+)")
INNER_STOP = re.compile(r"[a-z]{4}[.!?] ")
_WORD = re.compile(r"[^\W_]+(?:['\u2019][^\W_]+)*")
_EDGE = " \t\xa0\ufeff\u200b"

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:r?uary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_DATE = (
    r"(?:(?:mon|tues?|wed(?:nes)?|thur?s?|fri|sat(?:ur)?|sun)(?:day)?\b[., ]+)?"
    rf"(?:{_MONTH}[ ,]*(?:the )?{_DAY}(?:[ ,]+'?\d{{2,4}})?"
    rf"|(?:{_DAY}[ -]?(?:of )?)?{_MONTH}[ ,-]*\d{{4}}"
    rf"|{_DAY}[ -](?:of )?{_MONTH}|\d{{1,4}}[/.-]\d{{1,2}}[/.-]\d{{1,4}}|\d\d?/\d\d?(?= ?$| ?[,|])"
    r"|(?:fall|autumn|winter|spring|summer)(?: semester| term)?,? \d{4})"
)
_SUBJECT = (
    r"(?:english|ela|esl|eld|eng|engl|language arts|lang|literature|lit|writing|composition|comp"
    r"|rhetoric|reading|history|social studies|civics|government|humanities|science|biology"
    r"|geography|economics|psychology|sociology|philosophy|chemistry|physics|seminar)"
)
_UNIT = (
    r"(?:period|per|pd|block|hour|hr|section|sec|class|grade|gr|year|yr|room|rm|homeroom|semester"
    r"|term|form|core|set|group|level|unit|week|quarter|std|paper|draft|assignment|lesson|module)"
)
_LEVEL = r"(?:honou?rs|hn|ap|ib|advanced|i?gcse|a[ -]level)"
_DETAIL = re.compile(
    rf"\b(?:{_DATE}"
    r"|(?:mr|mrs|ms|mx|miss|dr|prof|professor|coach|instructor|sra?|mme)(?:\. ?| )[^\W\d]+"
    rf"|(?:{_LEVEL} )?{_SUBJECT}[ .-]*(?:\d+\w{{0,2}}|[iv]{{1,3}}|{_LEVEL}|class)"
    rf"|{_LEVEL} {_SUBJECT}|^{_SUBJECT}$|{_UNIT}[ .:#-]*(?:\d+[a-z]?|[a-h]\d?|[ivx]{{1,4}})"
    rf"|(?:\d+(?:st|nd|rd|th)|first|second|third|fourth|fifth|sixth|seventh) {_UNIT}|p\.? ?\d"
    r"|(?-i:[A-Z]{2,5}[ -]?\d{3,5}[A-Z]?|[A-Z]{2},? \d{5}|\d\d?[A-Z]\d?)|[a-z]?\d{5,10}"
    r"|20\d\d[/-](?:20)?\d\d|\d\d?:\d\d ?[ap]m"
    r"|(?:department|faculty|university) of|[\w.+-]+@[\w-]+(?:\.\w+)+"
    r"|submitted (?:to|by)|(?:first|second|rough|final) draft"
    r")\b",
    re.IGNORECASE,
)
_SCHOOL = re.compile(r"\w (?:School|College|University|Academy|Institute)\b")
_WHOSE = (
    r"(?:(?:student|pupil|learner|candidate|teacher|tutor|parent|guardian|cent(?:re|er)|course"
    r"|module|unit|class|school|exam|full|first|last|family|given|your|due|submission|final)"
    r"(?:'?s)?[ /]){0,2}"
)
_TOPIC = (
    r"(?:essay |assignment )?(?:title|topic|prompt|question)|assignment|subject|re|running head"
    r"|task|unit|key ?words"
)
_OTHER = (
    r"name(?: of \w+)?|surname|forenames?|student|pupil|learner|candidate|author|writer|date"
    r"(?: due| submitted| of \w+)?|due|deadline|class|period|per|block|hour|section|grade|year"
    r"|course|code|teacher|instructor|professor|lecturer|supervisor|tutor|school|module|e-?mail"
    r"|(?:roll |index |seat |registration )?(?:number|no\.?)|id|homeroom|group|semester|term"
    r"|submitted(?: to| by| on)?|(?:graded|marked|checked|reviewed) by|signed|signature|initials"
    r"|score|marks?|comments?|feedback"
    r"|nombre|fecha|clase|nom|pr[eé]nom|classe|datum|klasse|nome|nama|kelas"
)
_FIELD = re.compile(
    rf"\b{_WHOSE}(?:(?P<topic>{_TOPIC})|{_OTHER}|^from|^to) ?(?:#? ?:|#|- |=)", re.IGNORECASE
)
_EMPTY_FIELDS = re.compile(rf"(?:\W*+{_WHOSE}(?:name|date|signature|initials)\b)+\W*", re.I)
_DECLARATION = re.compile(
    r"(?:\w+: )?(?:by \w+ing [^.]{1,40})?(?:I|We) (?:hereby )?(?:declare|certify|confirm|pledge)"
    r"[^.]{0,80}(?:own (?:original )?work|(?:is|are) my own|plagiari|nor received)[^.]{0,90}\.?"
    r"|(?:an? \w+(?: \w+)? )?(?:(?:submitted|presented) )?in partial fulfil+ment of[^.]{0,120}\.?"
    r"|(?:an? \w+(?: \w+)? )?(?:submitted|presented|prepared) (?:to|by|for)"
    r"|correspondence concerning this .{0,140}|.{0,30} no (?:known )?conflicts? of interest.{0,20}",
    re.IGNORECASE,
)
_SECTION = re.compile(
    r"\W*(?-i:(?=[A-Z\d]))(?:[\divx]{1,3}[.)] ?)?(?:(?:first|second|third|final|main) )?"
    r"(?:intro(?:duction)?|introductory|body|conclusion|concluding|abstract|paragraph"
    r"|counter[ -]?(?:argument|claim)|rebuttal|thesis(?: statement)?"
    r"|(?:my |your |student )?(?:answer|response|essay)|(?:question|part|section|task) \w\w?"
    r"|(?:the )?end(?: of (?:essay|paper|exam|test|answer|response|document))?)"
    r"(?: paragraphs?)?(?: #?(?:\d|one|two|three))?(?: [(\[]\d+ \w+[)\]])?\W*"
    r"|\W*(?:do not write (?:below|above|in) this \w+|sent from my \w+)\W*"
    r"|\W*(?:page (?:\d+(?: ?(?:of|/) ?\d+)?|break)|\d+ \| p ?a ?g ?e)\W*|- ?\d{1,3} ?-",
    re.IGNORECASE,
)

_COUNTED = frozenset("word words wordcount wc wds wrds".split())
_AROUND_A_COUNT = _COUNTED | frozenset(
    "count counts total final essay paper text body main response answer number no nr of in all "
    "the my this is has contains approx approximately about around roughly exactly ca c circa "
    "length long used written actual w limit max maximum min minimum out page pages character "
    "characters chars paragraphs and end i wrote".split()
)
_OPENS_A_COUNT = re.compile(r"\W*(?:word ?count(?::|\W+\d)|\d{2,5} ?w\W*$)")
_LONGEST_COUNT = 10  # Words.
_PROVISO = re.compile(r"\b(?:excl|incl|not (?:incl|count)|without|with\b|minus|w/o)[a-z .,&-]*")


class Line(NamedTuple):
    """A line that is not empty, without the space around it."""

    start: int
    end: int
    text: str
    indent: int = 0

    def span(self, kind: Ignored) -> Span:
        """The whole line, as a passage to leave out."""
        return Span(kind, self.start, self.end)


def lines_of(text: str) -> list[Line]:
    """In order, whichever way they end."""
    lines, position = [], 0
    for whole in text.splitlines(keepends=True):
        if line := whole.strip().strip(_EDGE):
            indent = whole.index(line[0])
            lines.append(Line(position + indent, position + indent + len(line), line, indent))
        position += len(whole)
    return lines


def written_words(text: str) -> list[str]:
    """The words, with their capitals."""
    return _WORD.findall(text.replace("\u2019", "'"))


def lower_case_words(words: list[str]) -> list[str]:
    """Those in lower case that a name or a title would have capitalised."""
    return [word for word in words if word[0].islower() and word not in MINOR_WORDS]


def clause_words(words: list[str]) -> int:
    """How many of them are signs of a clause, such as pronouns and auxiliaries."""
    return sum(word.lower() in CLAUSE_WORDS for word in words)


def is_title_case(words: list[str]) -> bool:
    """Many writers leave a title's short words, such as "is", in lower case."""
    capitalised = sum(word[0].isupper() for word in words)
    weight = sum(1 if len(word) < 5 else 2 for word in lower_case_words(words))
    return capitalised > 0 and weight <= capitalised / 2


def is_courtesy(line: str) -> bool:
    """Whether it opens as a letter's greeting or closing does."""
    return bool(SALUTATION.match(line) or CLOSING.match(line))


def without_marker(line: str) -> str:
    """A list's item without its bullet or number."""
    marker = LIST_MARKER.match(line)
    return line[marker.end() :] if marker else line


def is_word_count(text: str) -> bool:
    """A number of words, however it is put, and nothing else."""
    text = _PROVISO.sub(" ", text.lower().replace("w/c", "wc").replace("w.c", "wc"))
    words = re.findall(r"[^\W\d_]+", text)
    if _OPENS_A_COUNT.match(text):
        return len(words) <= _LONGEST_COUNT and not clause_words(words)
    return (
        any(map(str.isdigit, text))
        and not _COUNTED.isdisjoint(words)
        and _AROUND_A_COUNT.issuperset(words)
    )


def is_label_anywhere(line: str) -> bool:
    """A section's name, a page number or a form's field, which need no heading around them."""
    if _SECTION.fullmatch(line) or _EMPTY_FIELDS.fullmatch(line):
        return True
    field = ":" in line and _FIELD.match(line)
    if not field or field["topic"] or field[0].lower().startswith("from"):
        return False
    return is_fields(line)


def is_fields(line: str) -> bool:
    """Such as "Name: Nia Okafor   Period: 4". A sentence after a label is prose."""
    fields = list(_FIELD.finditer(line)) if re.search("[:#=-]", line) else []
    if not fields or not reads_as_label(line[: fields[0].start()]):
        return False
    ends = [*(field.start() for field in fields[1:]), len(line)]
    values = [line[field.end() : end] for field, end in zip(fields, ends, strict=True)]
    return all(
        not INNER_STOP.search(value) if field["topic"] else reads_as_label(value)
        for field, value in zip(fields, values, strict=True)
    )


def is_detail(line: str) -> bool:
    """A date, a teacher, a class or a school, with nothing beside it but names."""
    if line.isdigit() or _DECLARATION.fullmatch(line) or is_word_count(line):
        return True
    # Most lines that come this far are sentences, and are spared the slow search.
    if line[-1] in "?!" or sum(word in CLAUSE_WORDS for word in line.split() if word != "i") > 2:
        return False
    has_detail = _DETAIL.search(line) or (_SCHOOL.search(line) and line.istitle())
    return bool(has_detail) and reads_as_label(line)


def reads_as_label(text: str) -> bool:
    """Whether it only names something. "Will" and "I" may be a name and a numeral."""
    words = written_words(_DETAIL.sub(" ", text))
    if len(words) > 2 and is_title_case(words) and not (text.isupper() or text.endswith(".")):
        return not clause_words(lower_case_words(words))
    said = clause_words([word for word in words if word not in ("I", "IT", "US", "Will", "Do")])
    has_stop = re.search(r"\w\w\.\s*$", text)
    return not said and len(lower_case_words(words)) <= (0 if has_stop else 3)
