"""Tells a student's prose from all else on the page. docs/teachers/prose.md lists the rules.

Those for decoration and headings are here. They read only a Document's text, so an essay is judged
alike in every format.
"""

import re
from collections import Counter
from enum import Enum, auto
from itertools import pairwise, takewhile

from aes_sdk.core.text.document import Document, Ignored, Span, blanked
from aes_sdk.core.text.prepared import Prose
from aes_sdk.core.text.prose import lines as form
from aes_sdk.core.text.prose.bibliography import find_bibliography
from aes_sdk.core.text.prose.lines import Line, clause_words, lower_case_words, written_words
from aes_sdk.core.text.prose.template import Template
from aes_sdk.core.text.words import FUNCTION_WORDS, has_words, normalise_plain, sentences

_SYMBOLS = "=*~#+^<>|\\\\/\u00b7\u2022\u2190-\u21ff\u2500-\u27bf\u2b00-\u2bff\U0001f300-\U0001faff"
_DASHES = "\\-\u2010-\u2015"
# Between two letters, a run is part of the prose: a long dash, or a word that is starred out.
_RUN = re.compile(
    rf"{form.BLANK.pattern}|(?<![^\W_])(?<![{_SYMBOLS}{_DASHES}])"
    rf"(?:[{_SYMBOLS}]\ufe0f?(?: ?[{_SYMBOLS}{_DASHES}]\ufe0f?){{2,}}+|[{_DASHES}]{{4,}}+)"
)
_ASCII = bytes(range(128))
_SIGNS_ALIKE = bytes.maketrans(b"=*~+^<>|\\/-_.[]", b"#" * 15)
_SHORT_RUN = re.compile(r"[_=*~#+^<>|\\/\[] ?[_=*~#+^<>|\\/\]-]")
_RARE_SIGN = re.compile(rf"[\uff3f{_SYMBOLS}]|[\u2026{_DASHES}]{{2}}")
_DRAWN_IN_LETTERS = re.compile(r"[\W_]*(?:[xXoO0][\W_]*+){3,}+")
_BOX = re.compile(r"[☐☑☒□]|\[[ xX]?\]")
_STRAY_PUNCTUATION = re.compile(r"[.,;:!?\"'()\[\]\u2018-\u201f\u2026\s-]{1,4}")
_LABEL_WORDS = 6  # For each blank in a line.
_AFTER_A_BLANK = frozenset("out of points pts marks total percent words minutes".split())
_CLOSED = re.compile(r"[.!?:;,\u2026][\"')\]\u2019\u201d]*$")
_LONGEST_ITEM = 300  # Characters.

_MOST_LINES, _LONGEST_LINE, _MOST_WORDS = 32, 200, 32
_MOST_TITLES = 5  # A title page may have a subtitle, and the names of the course and the school.
_MOST_ALONE, _MOST_AT_THE_END = 3, 5  # Lines: with no detail among them, and under the essay.
_LONGEST_LABEL = 80  # Characters.
_LONGEST_NAME, _LONGEST_PLAIN_TITLE, _LONGEST_TITLE = 4, 10, 20  # Words.

_CITES = re.compile(r"(?im)^\W*(?:works? cited|references?|bibliography|sources?)\b|https?://")
_BYLINE = re.compile(r"(?:written |an essay |prepared )?by\b:? ?(.*)", re.IGNORECASE)
_NAME_AND_MORE = re.compile(r"(?:[A-Z][\w'.-]* ){2,4}[-|/\u00b7\u2022] ")
_PAGE_HEAD = re.compile(r"([^\W\d]+(?:[ '-][^\W\d]+)*) +\d{1,2}")
_LAST_WORDS = re.compile(r"(?<=[.!?\"\u201d])\s++|(?<![\w,] )(?=[(\[])| (?=[(\[]|W|TOTAL|Total)")


class _Role(Enum):
    """What a line of a heading is."""

    DETAIL = auto()  # A date, a class, "Name: ..." or "by ...", which show that there is a heading.
    NAME = auto()  # Or a short title.
    TITLE = auto()
    PLAIN_TITLE = auto()  # Nothing but a heading tells it from a sentence that lacks its stop.


class _Page:
    """A text from which passages are blanked out, so that each rule sees what the others left."""

    def __init__(self, document: Document) -> None:
        self.text = blanked(document, document.spans) if document.spans else document
        self.lines = form.lines_of(self.text)
        self.spans: list[Span] = []

    def leave_out(self, spans: list[Span]) -> None:
        if spans:
            self.spans += spans
            self.text = blanked(self.text, spans)
            self.lines = form.lines_of(self.text)

    def prose(self, document: Document, stops: list[int]) -> Prose:
        """What is left, with a full stop put in at each of `stops`."""
        edges = [0, *(stop for stop in stops if self.text[stop - 1] != " "), len(self.text)]
        text = ".".join(self.text[start:end] for start, end in pairwise(edges))
        marked = document.marked(_outermost(self.spans)) if self.spans else document
        return Prose(marked, normalise_plain(text))


def find_prose(document: Document, template: Template) -> Prose:
    """Mark all that is not the student's prose, and normalise the rest."""
    page, short = _Page(document), template.short_answers
    page.leave_out(_decoration(page.text, page.lines))
    # Both see the same text: either may need a line of which the other takes a part.
    teachers = template.find(page.text, page.lines)
    page.leave_out(_headings(page.lines, short) + teachers)
    if teachers:
        page.leave_out(_headings(page.lines, short))  # A heading may follow the template.
    # A short answer's list of terms or numbers can look like sources, or like a name and a date.
    if not short or _CITES.search(page.text):
        page.leave_out(find_bibliography(page.lines))
    if not short or _end_of_details(page.lines[-_MOST_AT_THE_END:]):
        page.leave_out(_signature(page.lines))
    markers, stops = _list_items(page.lines)
    page.leave_out(markers)
    prose = page.prose(document, stops)
    # The source is sought in the normalised text, where no disguise hides a word.
    if not (template.source and any(borrowed := template.source.find(prose.text))):
        return prose
    page.leave_out([Span(Ignored.SOURCE, *prose.in_document(*one)) for one in borrowed.copied])
    rest = page.prose(document.marked(()), stops)  # A copy, since the caller's must not change.
    rest.document.quotations = tuple(prose.in_document(*one) for one in borrowed.quoted)
    rest.document.copies_source = borrowed.is_most
    return rest


def _outermost(spans: list[Span]) -> list[Span]:
    """Each character in one span at most: the first that reaches it."""
    kept, reached = [], 0
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if span.end > reached:
            kept.append(span._replace(start=max(span.start, reached)))
            reached = span.end
    return kept


def _decoration(text: str, lines: list[Line]) -> list[Span]:
    """Lines without a word, the lines of a form, and runs of signs within a line."""
    may_have_runs = _may_have_runs(text)
    spans = []
    for line in lines:
        if not (line.text[0].isalnum() or has_words(line.text)):
            # A stop or a quote that slipped to the next line still belongs to its sentence.
            if not _STRAY_PUNCTUATION.fullmatch(line.text) or line.text.count("-") > 1:
                spans.append(line.span(Ignored.DECORATION))
        elif _DRAWN_IN_LETTERS.fullmatch(line.text):
            spans.append(line.span(Ignored.DECORATION))
        elif may_have_runs and _may_have_runs(line.text):
            if _is_form_line(line.text):
                spans.append(line.span(Ignored.DECORATION))
            else:
                runs = _RUN.finditer(text, line.start, line.end)
                spans += [Span(Ignored.DECORATION, *run.span()) for run in runs]
    return spans


def _may_have_runs(text: str) -> bool:
    """A cheap check, which most essays and lines fail."""
    encoded = text.encode(errors="ignore")
    close = encoded.translate(_SIGNS_ALIKE, b" ")
    if b"##" in close and (b"####" in close or _SHORT_RUN.search(text)):
        return True
    return not text.isascii() and bool(_RARE_SIGN.search(encoded.translate(None, _ASCII).decode()))


def _is_form_line(line: str) -> bool:
    """Such as "Teacher's comments: ______": labels, and blanks or boxes that were left empty."""
    if len(_BOX.findall(line)) > 1:
        line = _BOX.sub("__", line) + " __"
    line = form.without_marker(line)
    *labels, rest = map(written_words, form.BLANK.split(line))
    return (
        bool(labels)
        and (any(labels) or not rest or rest[0].isdigit())
        and all(word.isdigit() or word.lower() in _AFTER_A_BLANK for word in rest)
        and all(len(label) <= _LABEL_WORDS and not clause_words(label) for label in labels)
        and not (re.search(r"(?:\w{4}\.|[!?])\s*_|[!?]\s*\.{4}", line) or form.is_courtesy(line))
    )


def _list_items(lines: list[Line]) -> tuple[list[Span], list[int]]:
    """The markers, and where an item ends without a stop: it is a sentence all the same."""
    markers = [form.LIST_MARKER.match(line.text) for line in lines]
    if not any(markers):
        return [], []
    # One dash or number may open a sentence. It takes two to make a list.
    counts = Counter(marker.lastgroup for marker in markers if marker)
    spans, stops = [], []
    for index, (line, marker) in enumerate(zip(lines, markers, strict=True)):
        if marker and (marker.lastgroup == "bullet" or counts[marker.lastgroup] > 1):
            spans.append(Span(Ignored.DECORATION, line.start, line.start + marker.end()))
            end = index + 1  # An item may be wrapped into further lines.
            while end < len(lines) and not markers[end] and lines[end].text[0].islower():
                end += 1
            if _lacks_its_stop(" ".join(part.text for part in lines[index:end])[marker.end() :]):
                stops.append(lines[end - 1].end)
    return spans, stops


def _lacks_its_stop(item: str) -> bool:
    """A whole paragraph under a bullet is given no stop."""
    return (
        len(item) <= _LONGEST_ITEM
        and has_words(item)
        and not _CLOSED.search(item)
        and len(sentences(item)) == 1
    )


def _headings(lines: list[Line], short_answer: bool) -> list[Span]:
    """The lines at the top that name the essay and its writer, and labels wherever they stand."""
    top = _heading_length(lines)
    if short_answer:  # What looks like a title is the answer.
        top = _end_of_details(lines[:top])
    names = {word for line in lines[:top] for word in written_words(line.text)}
    spans = [line.span(Ignored.HEADING) for line in lines[:top]]
    for index, line in enumerate(lines[top:], top):
        if len(line.text) <= _LONGEST_LABEL and len(lines) > 1 and _is_label(line.text, names):
            spans.append(line.span(Ignored.HEADING))
        elif "word" in (end := line.text[-_LONGEST_LABEL:].lower()) or "wc" in end or "wds" in end:
            spans += _word_count(line, lines[index + 1 : index + 2])
    return spans


def _end_of_details(lines: list[Line]) -> int:
    """The position after the last line such as "Name: Ana" or "Period 3", or 0. A sum is none."""
    worded = (i for i, line in enumerate(lines) if line.text[0].isalpha() and "=" not in line.text)
    return max((index + 1 for index in worded if _role(lines, index) is _Role.DETAIL), default=0)


def _signature(lines: list[Line]) -> list[Span]:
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


def _may_sign(lines: list[Line], index: int) -> bool:
    above, line = lines[index - 1].text, lines[index].text
    if len(line) > _LONGEST_LABEL or form.is_courtesy(line):
        return False
    return len(above) > _LONGEST_LABEL or not (above.endswith(",") or form.CLOSING.match(above))


def _is_label(line: str, names: set[str]) -> bool:
    if line.endswith(","):
        return False
    line = normalise_plain(line)
    if names and (head := _PAGE_HEAD.fullmatch(line)) and names.issuperset(written_words(head[1])):
        return True  # "Okafor 2", at the top of each page.
    return form.is_label_anywhere(line)


def _word_count(line: Line, following: list[Line]) -> list[Span]:
    """As a line, as a line's last words, or with its number on the next line."""
    if following and following[0].text.isdigit() and form.is_word_count(f"{line.text} 0"):
        return [Span(Ignored.HEADING, line.start, following[0].end)]
    earliest = max(len(line.text) - _LONGEST_LABEL, 0)
    starts = [found.end() for found in _LAST_WORDS.finditer(line.text, earliest)]
    for start in starts if earliest else [0, *starts]:
        if form.is_word_count(line.text[start:]):
            return [Span(Ignored.HEADING, line.start + start, line.end)]
    return []


def _heading_length(lines: list[Line]) -> int:
    if not lines or len(lines[0].text) > _LONGEST_LINE:
        return 0
    roles = _roles(lines)
    details = roles.count(_Role.DETAIL)
    # With nothing after it, a date or a name may be the answer to a short question.
    if (
        len(roles) == len(lines)
        and details < 2
        and not any(form.is_fields(line.text) for line in lines)
    ):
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
    for index in range(min(len(lines), _MOST_LINES)):
        role = _role(lines, index)
        titles += role in (_Role.TITLE, _Role.PLAIN_TITLE)
        if role is None or titles > _MOST_TITLES:
            break
        roles.append(role)
    return roles


def _role(lines: list[Line], index: int) -> _Role | None:
    if len(lines[index].text) > _LONGEST_LINE or form.SALUTATION.match(lines[index].text):
        return None
    line = normalise_plain(lines[index].text).strip("#*_ ")
    words = written_words(line)
    if not words or len(words) > _MOST_WORDS:
        return None
    if form.is_fields(line):
        return _Role.DETAIL
    if line.endswith((",", ";")):
        return None
    if (byline := _BYLINE.fullmatch(line)) and _reads_as_name(written_words(byline[1])):
        return _Role.DETAIL
    following = lines[index + 1].text if index + 1 < len(lines) else ""
    if line.endswith(":"):
        return _Role.PLAIN_TITLE if _reads_as_name(words) and len(following) < 40 else None
    if form.is_detail(line):
        return _Role.DETAIL
    if form.LIST_MARKER.match(line) and clause_words(words):
        return None
    return _title_role(line, words, following)


def _title_role(line: str, words: list[str], following: str) -> _Role | None:
    if len(words) > _LONGEST_TITLE or (form.INNER_STOP.search(line) and not line.istitle()):
        return None
    has_stop = bool(re.search(r"\w\w[.!]+\"?$", line))
    runs_on = following[:1].islower() and len(following) > _LONGEST_LABEL / 2
    if _reads_as_name(words) and not has_stop:
        return _Role.NAME
    if (
        form.is_title_case(words)
        and not line.isupper()
        and not (runs_on and lower_case_words(words))
    ):
        is_sentence = has_stop and (len(words) <= 2 or lower_case_words(words))
        return None if is_sentence else _Role.TITLE
    if _NAME_AND_MORE.match(line) and not (has_stop or runs_on or clause_words(words)):
        return _Role.TITLE
    # Without capitals to show it, it has to be short and to stand apart from the next line.
    if has_stop or len(words) > _LONGEST_PLAIN_TITLE or words[-1].lower() in form.MINOR_WORDS:
        return None
    if len(words) <= _LONGEST_NAME and line[-1] != "?" and not (runs_on or clause_words(words)):
        return _Role.TITLE if line[0].isupper() else _Role.NAME
    return None if runs_on else _Role.PLAIN_TITLE


def _reads_as_name(words: list[str]) -> bool:
    return (
        len(words) <= _LONGEST_NAME
        and not lower_case_words(words)
        and FUNCTION_WORDS.isdisjoint(word.lower() for word in words if len(word) > 1)
    )
