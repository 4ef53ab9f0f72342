"""Tells a label from a sentence: a date, a class, a form's field, a section's name, a word count.

Every text here is normalised.
"""

import re

from aes_sdk.core.text.prose.lines import clause_words, is_title_case, running_words, written_words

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
_INNER_STOP = re.compile(r"[a-z]{4}[.!?] ")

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
        not _INNER_STOP.search(value) if field["topic"] else reads_as_label(value)
        for field, value in zip(fields, values, strict=True)
    )


def is_detail(line: str) -> bool:
    """A date, a teacher, a class or a school, with nothing beside it but names."""
    if line.isdigit() or _DECLARATION.fullmatch(line) or is_word_count(line):
        return True
    has_detail = _DETAIL.search(line) or (_SCHOOL.search(line) and line.istitle())
    return bool(has_detail) and reads_as_label(line) and line[-1] not in "?!"


def reads_as_label(text: str) -> bool:
    """Whether it only names something. "Will" and "I" may be a name and a numeral."""
    words = written_words(_DETAIL.sub(" ", text))
    if len(words) > 2 and is_title_case(words) and not (text.isupper() or text.endswith(".")):
        return not clause_words(running_words(words))
    said = clause_words([word for word in words if word not in ("I", "IT", "US", "Will", "Do")])
    has_stop = re.search(r"\w\w\.\s*$", text)
    return not said and len(running_words(words)) <= (0 if has_stop else 3)
