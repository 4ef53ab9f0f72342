"""An essay's sentences as a comment needs them, and how to quote them.

Positions are in `feedback.text`. The scorer's own sentences will not do, as they end at "Mrs.".
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from aes_sdk.core.feedback import cues
from aes_sdk.core.feedback.mistakes import Quotations
from aes_sdk.core.feedback.types import Feedback, Span
from aes_sdk.core.text.document import blanked
from aes_sdk.core.text.prepared import Range
from aes_sdk.core.text.terms import stem
from aes_sdk.core.text.words import FUNCTION_WORDS, has_words, with_plain_punctuation, words

RUN_ON, MOST_QUOTED, _GIST, _CLAUSE = 50, 40, 24, 6  # Words.
_LONGEST_QUOTE = 300  # Characters.
_WORDS_TO_A_MISTAKE, _WEIGHTS = 10, {"grammar": 1, "spelling": 0.6}
_OF_A_QUOTATION = 28  # Words.
_OF_A_PART = 12  # Characters that a sentence must share with a part.
_WRAPPED = 55  # A line of this many characters and no stop was broken by a margin.
_STOP = re.compile(r"""[.!?]++(?:["')]|\s"(?=\s))*+(?=\s|[A-Z][a-z])""")
_ABBREVIATION = re.compile(
    r"(?:\b(?:(?i:mrs?|ms|dr|st|mt|jr|sr|prof|vs|pg|pp|par|approx|fig|ex)|[A-HJ-Z]|p)|\b\w\.\w)\.$"
)
_LINE_BREAK = re.compile(r"\n\s*")
_CLAUSE_END = re.compile(r"[,;:] | (?:because|but|so|when|while|which|since|if|and (?:i|they)) ")
# What stands before one of these can be quoted without what follows.
_NEXT_THOUGHT = re.compile(
    r"(?<! just)(?<! not)(?<! is)(?<! that)(?<!also)(?<!only) ?,? "
    r"(?=(?:because|which|(?:so|and) (?:i|we|they|you|it|that)) )"
    r"|; | ?, (?=(?:it|they|i|you|we|this|so) )",
    re.IGNORECASE,
)
_PAIR = re.compile(r' ?" ?([^"]*?) ?"')
_PHRASE_END = re.compile(r" (?:and|that|to|in|on|at|for|with|from|by|is|are|was|were) ")
_SMALL_WORDS = "a an the and but of to is are was were not that they he she we i need want going"
_UNFINISHED = [[word] for word in _SMALL_WORDS.split()]
_GREETING = re.compile(r"\s*Dear [^,:\n.]{1,40}[,:]|\s*Dear [^\n.]{1,30}?(?= [Ii] |$)")
_ODD = re.compile(r"[\ufffd\x80-\x9f]|https?:")  # Garbled text, or an address.
# These interrupt the student's sentences. All else that is left out stands between them.
_WITHIN_PROSE = ("repeat", "padding", "source")


class Gaps:
    """The passages of a document that were left out."""

    def __init__(self, text: str, ignored: Iterable[Span]) -> None:
        self._text = text
        self._gaps = sorted((span.start, span.end) for span in ignored if span.start < span.end)
        self._ends = [end for _, end in self._gaps]

    def within(self, start: int, end: int) -> list[Range]:
        """The gaps that overlap the range."""
        first = bisect_right(self._ends, start)
        return self._gaps[first : bisect_left(self._gaps, (end,), lo=first)]

    def pieces(self, start: int, end: int) -> Iterator[Range]:
        """The parts of the range outside the gaps, without white space at their ends."""
        for gap, after in [*self.within(start, end), (end, end)]:
            piece = self._text[start:gap]
            if has_words(piece):
                yield gap - len(piece.lstrip()), start + len(piece.rstrip())
            start = after


@dataclass(frozen=True, eq=False)
class Sentence:
    """One sentence, and what was found in it."""

    text: str  # As typed.
    start: int
    index: int
    paragraph: int
    parts: tuple[str, ...] = ()  # The kinds of the argument's parts that are in it.
    mistakes: float = 0  # Each counts by how much its kind hides the meaning.
    counts: bool = True  # Whether all of it was scored.
    respelled: str = ""  # With its spelling corrected, so that a poor speller's moves are seen.

    @property
    def end(self) -> int:
        """Where it ends in the text."""
        return self.start + len(self.text)

    @cached_property
    def plain(self) -> str:
        """On one line, with plain punctuation and the spelling corrected."""
        text = with_plain_punctuation(self.respelled or self.text)
        text = " ".join(text.replace("''", '"').replace("¨", '"').split())
        is_unpaired = text.count('"') % 2 or text.startswith('" ')
        return text if is_unpaired else _PAIR.sub(r' "\1"', text).strip()

    @cached_property
    def words(self) -> list[str]:
        """In lower case."""
        return words(self.plain)

    @cached_property
    def stems(self) -> set[str]:
        """Of the words that carry meaning."""
        return {stem(word) for word in self.words if word not in FUNCTION_WORDS}

    def has(self, cue: re.Pattern[str]) -> bool:
        """Whether the cue is found in it."""
        return bool(cue.search(self.plain))

    @property
    def is_whole(self) -> bool:
        """Whether it is one sentence that can be quoted."""
        is_short = len(self.text.split()) < RUN_ON and len(self.text) <= _LONGEST_QUOTE
        return is_short and self.counts and not _ODD.search(self.text)

    @property
    def is_clear(self) -> bool:
        """Whether it is whole and correct enough to be held up as good."""
        is_paired = self.plain.count('"') % 2 == 0 and not self.has(cues.BREAKS_OFF)
        is_paired &= self.plain.count("(") <= self.plain.count(")")
        blemishes = self.mistakes + self.plain.count("@") / 2  # As for a name that was removed.
        return self.is_whole and is_paired and blemishes * _WORDS_TO_A_MISTAKE <= len(self.words)

    @property
    def quote(self) -> str:
        """In quotation marks. A long one breaks off."""
        return quoted(self.text)


def sentences_in(text: str) -> list[Sentence]:
    """The sentences of any text, such as the teacher's."""
    return [Sentence(text[a:b], a, i, number) for i, (a, b, number) in enumerate(_split(text))]


def sentences_of(feedback: Feedback) -> list[Sentence]:
    """The sentences of the student's prose."""
    between = [span for span in feedback.ignored if span.kind not in _WITHIN_PROSE]
    gaps, found = Gaps(feedback.text, feedback.ignored), list[Sentence]()
    marks = [mistake.start for mistake in feedback.mistakes]
    for start, end, paragraph in _split(blanked(feedback.text, between)):
        if _GREETING.fullmatch(feedback.text[start:end]):
            continue
        parts = [
            p.kind for p in feedback.parts if min(end, p.end) - max(start, p.start) >= _OF_A_PART
        ]
        mistakes = feedback.mistakes[bisect_left(marks, start) : bisect_left(marks, end)]
        text, counts = feedback.text[start:end], not gaps.within(start, end)
        respelled = text
        for kind, first, last, suggestion in reversed(mistakes):
            if kind == "spelling" and suggestion:
                respelled = respelled[: first - start] + suggestion + respelled[last - start :]
        slips = sum(_WEIGHTS.get(mistake.kind, 0) for mistake in mistakes)
        facts = paragraph, tuple(parts), slips, counts, respelled
        found.append(Sentence(text, start, len(found), *facts))
    return found


def _split(text: str) -> Iterator[tuple[int, int, int]]:
    """Each sentence's start and end, and the number of its paragraph."""
    text = with_plain_punctuation(text)
    for number, (first, last) in enumerate(pairwise([0, *paragraph_breaks(text), len(text)])):
        paragraph = text[first:last]
        for start, end in pairwise([0, *_sentence_ends(paragraph), len(paragraph)]):
            if has_words(piece := paragraph[start:end]):
                yield first + end - len(piece.lstrip()), first + start + len(piece.rstrip()), number


def paragraph_breaks(text: str) -> Iterator[int]:
    """Where paragraphs begin. A line break in mid-sentence begins none."""
    line_start = 0
    for found in _LINE_BREAK.finditer(text):
        line, line_start = text[line_start : found.start()].strip(), found.end()
        is_wrapped = len(line) >= _WRAPPED and found[0].count("\n") == 1
        is_wrapped |= line.lower().split()[-1:] in _UNFINISHED
        goes_on = is_wrapped or text[line_start : line_start + 1].islower()
        if line.endswith((".", "!", "?", '"', ")")) or not goes_on:
            yield line_start


def _sentence_ends(paragraph: str) -> Iterator[int]:
    quotations = Quotations(paragraph)
    greeting = _GREETING.match(paragraph)
    if greeting:
        yield greeting.end()
    for stop in _STOP.finditer(paragraph, greeting.end() if greeting else 0):
        end = stop.end()
        # A letter on its own is an answer, as in "C. It is darkest."
        is_short_form = end > 2 and _ABBREVIATION.search(paragraph, max(end - 8, 0), end)
        following = paragraph[end : end + 4].lstrip()[:1]
        goes_on = stop[0] not in (".", "!", "?") and (following.islower() or following == "(")
        if not (is_short_form or goes_on or end in quotations):
            yield end


def quote_first(sentences: Iterable[Sentence], cue: re.Pattern[str] | None = None) -> str | None:
    """Quote the first that is clear, or else the first that is whole. See `gist` for the cue."""
    whole = [each for each in sentences if each.is_whole and len(each.words) > 1]
    first = min(whole, key=lambda each: not each.is_clear, default=None)
    return gist(first, cue) if first else None


def gist(sentence: Sentence, cue: re.Pattern[str] | None = None) -> str:
    """Quote a short sentence whole, and of a long one the first thoughts, or those with the cue."""
    text = " ".join(sentence.text.split())
    if len(text.split()) <= _GIST or '"' in sentence.plain:
        return closed(quoted(text))
    found = (cue and cue.search(text)) or cues.TURNS.search(text)  # A turn is never cut off.
    first, last = found.span() if found else (0, 0)
    starts = [m.end() for m in _CLAUSE_END.finditer(text, 0, first) if m[0][0] in ",;:"]
    start = starts[-1] if starts and text[:last].count(" ") > _GIST else 0
    cuts = [text[start : m.start()] for m in _NEXT_THOUGHT.finditer(text, last)]
    cuts = [
        f"{cut}…"
        for cut in cuts
        if cut.count(" ") >= _CLAUSE * (1 if found else 2) and "(" not in cut
    ] + [text[start:]]
    short = [cut for cut in cuts if cut.count(" ") < _GIST]
    return closed(quoted(short[-1] if short else cuts[0]))


def quotation_in(sentence: Sentence) -> str:
    """Enough of its last quotation for the student to find it."""
    as_typed = replace(sentence, respelled="").plain
    found = cues.QUOTATION.findall(as_typed) or cues.QUOTATION.findall(sentence.plain)
    return closed(quoted(found[-1].strip('" ,'), _OF_A_QUOTATION))


def quoted(passage: str, most_words: int = MOST_QUOTED) -> str:
    """Put in quotation marks, on one line, shortened, and without unprintable characters."""
    written = passage.split(maxsplit=most_words)
    shown = " ".join(written[:most_words])
    if len(written) > most_words or len(shown) > _LONGEST_QUOTE:
        shown = _first_phrases(shown[:_LONGEST_QUOTE]).rstrip() + "…"
    return f"“{''.join(filter(str.isprintable, shown))}”"


def _first_phrases(text: str) -> str:
    """Up to where its last clause ends, or else its last phrase."""
    for boundary in (_CLAUSE_END, _PHRASE_END):
        cuts = [text[: found.start()] for found in boundary.finditer(text)]
        cuts = [cut for cut in cuts if cut.count(" ") >= 3 and words(cut)[-1:] not in _UNFINISHED]
        if cuts:
            return cuts[-1]
    return text.rstrip(",;: ")


def closed(quote: str) -> str:
    """A quotation that can end a sentence: with a stop after it, unless it has its own."""
    return (
        quote
        if with_plain_punctuation(quote).rstrip("\"') ").endswith((".", "!", "?", "…"))
        else f"{quote}."
    )


def listed(items: Sequence[str]) -> str:
    """Join as in a sentence: a, b and c."""
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
