"""The tags in a text: which of them shape it, and which its writer only mentions."""

import re
from collections import defaultdict
from typing import NamedTuple


def tag_names(listed: str) -> frozenset[str]:
    """The set of the names listed with spaces between them."""
    return frozenset(listed.split())


BLOCKS = tag_names(
    "address article aside blockquote body br caption center dd details div dl dt fieldset "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr html legend li main nav ol p pre "
    "section summary table tbody td tfoot th thead tr ul"
)
STRUCK = tag_names("del s strike")
UNSEEN = tag_names(
    "audio datalist head iframe noembed noframes noscript object script style svg template title "
    "video"
)
VOID = tag_names("area base br col embed hr img input link meta source track wbr")
PICTURES = tag_names("audio canvas embed iframe img object svg video")
_INLINE = tag_names("a abbr b big cite code em font i ins mark o:p q small span strong sub sup u")
_SWALLOWING = UNSEEN | STRUCK | tag_names("frameset plaintext select textarea xmp")
_KNOWN = BLOCKS | _INLINE | _SWALLOWING | VOID

# Only attributes with values: "a<b and c>d" is algebra.
_TAG = re.compile(
    r"""<(/?)([a-z][a-z0-9:]*+)"""
    r"""((?:\s++(?:[\w:-]++\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s"'<>]++)|hidden|async|defer))*+)"""
    r"""\s*+/?>""",
    re.IGNORECASE,
)
_PROLOGUE = re.compile(r"<!doctype\s+html|<\?xml|<!--", re.IGNORECASE)
_SENTENCE_GOES_ON = re.compile(r"[,.]| [a-z]")
_BEFORE_A_WORD, _AFTER_A_WORD = " \n\t\xa0(\"'`\u201c\u2018", " \xa0,.;:?!)\"'`\u201d\u2019"
_SUBJECT = re.compile(r"\b(?:html5?|css|markup|javascript|tags)\b(?![:/])", re.IGNORECASE)
_SUBJECT_NEARBY = re.compile(
    r"\b(?:tag|elements?|browsers?|web(?:site|page)?s?|code|coding|typed)\b", re.IGNORECASE
)
_WORD_BEFORE = re.compile(r"[a-z] \Z")
_SENTENCE_BEFORE = re.compile(r"[.!?]\s*\Z")
_NEARBY = 100  # Characters.
_SHORT_EXAMPLE = 20  # Characters, as in "Hello, world!"
_LONGEST_EXAMPLES = 200  # Characters inside paragraphs and styled elements, all told.


class _Tag(NamedTuple):
    name: str
    start: int
    end: int
    closes: bool
    has_attributes: bool
    like_a_word: bool  # It is set off as a word of a sentence would be.


class Tags:
    """A text's known tags. Those that stand as words, and enclose nothing, are only named."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._start = len(text) - len(text.lstrip().lstrip("\ufeff").lstrip())
        self._all = [_tag(found) for found in _TAG.finditer(text) if found[2].lower() in _KNOWN]
        # Such as a template's bare "<title>", which would swallow all that follows it.
        ended = {"head", *STRUCK, *(tag.name for tag in self._all if tag.closes)}
        self._endless = _SWALLOWING - ended
        self._pairs: list[tuple[_Tag, _Tag]] = []
        unclosed: dict[str, list[_Tag]] = defaultdict(list)
        for tag in self._all:
            same = unclosed[tag.name]
            if not tag.closes:
                same.append(tag)
            elif same:
                # A named <script> must not take the end tag of a real one, nor the reverse.
                while len(same) > 1 and same[-1].like_a_word and not tag.like_a_word:
                    same.pop()
                if not tag.like_a_word or same[-1].like_a_word or not self._is_mentioned(tag):
                    opening = same.pop()
                    if not (opening.like_a_word and tag.like_a_word):
                        self._pairs.append((opening, tag))
        paired = {tag for pair in self._pairs for tag in pair}
        self._named = [
            tag
            for tag in self._all
            if (tag.like_a_word and tag not in paired) or self._never_ends(tag)
        ]

    @property
    def begin_the_text(self) -> bool:
        """Whether the text opens as a page or an editor's fragment does, and not with prose."""
        text = self._text
        if prologue := _PROLOGUE.match(text, self._start):
            end = text.find(">", prologue.end()) + 1
            return bool(self._all) and not _SENTENCE_GOES_ON.match(text, end)
        if not self._all or (first := self._all[0]).start != self._start:
            return False
        if self._all[-1].closes and self._all[-1].end >= len(text.rstrip()):
            return True
        if first in self._named and not first.has_attributes:
            return False
        if first.name in _INLINE | STRUCK:  # As a title in bold, with a line break after it.
            ends = [closing.end for opening, closing in self._pairs if opening is first]
            return any(tag.start in ends and tag.name in BLOCKS for tag in self._all)
        return not self._are_quoted_at_the_top()

    @property
    def shape_the_text(self) -> bool:
        """Whether the text is HTML, and not plain text that mentions tags or shows examples."""
        if self.begin_the_text:
            return True
        named = set(self._named)
        breaks = [tag for tag in self._all if tag.name == "br" and tag not in named]
        loaded = [tag for tag in self._all if tag.name in VOID and tag.has_attributes]
        strays = [tag for tag in self._all if tag.closes and tag not in named]
        if not (self._pairs or breaks or loaded or strays):
            return False
        if not self._are_the_subject() or any(
            self._styles_sentences(*pair) for pair in self._pairs
        ):
            return True
        ends_sentences = sum(self._text[tag.start - 1] in ".!?>" for tag in breaks) > 1
        return ends_sentences or self._enclosed() > _LONGEST_EXAMPLES

    def with_names_escaped(self, *, every: bool) -> str:
        """The text with named tags made into text: all, or those that would swallow words."""
        pieces, position = [], 0
        for tag in self._named:
            is_mentioned = self._is_mentioned(tag) and not (tag.name in VOID and tag.has_attributes)
            if is_mentioned and (every or tag.name in _SWALLOWING):
                pieces += [self._text[position : tag.start], "&lt;"]
                position = tag.start + 1
        return "".join([*pieces, self._text[position:]])

    def _is_mentioned(self, tag: _Tag) -> bool:
        """Whether words or punctuation follow it, and not the next tag."""
        following = self._text[tag.end : tag.end + 20].lstrip(" ")
        return self._never_ends(tag) or (bool(following) and following[0] not in "<\r\n")

    def _never_ends(self, tag: _Tag) -> bool:
        is_bare = not tag.has_attributes and self._text[tag.end - 2] != "/"
        return is_bare and tag.name in self._endless

    def _follows(self, pattern: re.Pattern[str], tag: _Tag) -> bool:
        return bool(pattern.search(self._text, max(tag.start - 20, 0), tag.start))

    def _styles_sentences(self, opening: _Tag, closing: _Tag) -> bool:
        """An example has an introduction. A styled sentence without one is markup."""
        is_whole = all(self._follows(_SENTENCE_BEFORE, tag) for tag in (opening, closing))
        return is_whole and opening.has_attributes and closing.start - opening.end > _SHORT_EXAMPLE

    def _is_within_a_sentence(self, opening: _Tag, closing: _Tag) -> bool:
        goes_on = _SENTENCE_GOES_ON.match(self._text, closing.end)
        return bool(goes_on) and self._follows(_WORD_BEFORE, opening)

    def _are_quoted_at_the_top(self) -> bool:
        """As in a plain essay that opens with a line of code, and goes on to explain it."""
        tail = self._text[self._all[-1].end :]
        explains = len(tail) > _LONGEST_EXAMPLES and self._are_the_subject()
        return explains and bool(self._pairs) and self._enclosed() <= _LONGEST_EXAMPLES

    def _are_the_subject(self) -> bool:
        if any(tag.name not in VOID and self._is_mentioned(tag) for tag in self._named):
            return True
        # No editor puts a heading or a script in the middle of a sentence.
        misplaced = (p for p in self._pairs if p[0].name not in _INLINE | STRUCK | PICTURES)
        if any(self._is_within_a_sentence(*pair) for pair in misplaced):
            return True
        edges = [0, *(edge for tag in self._all for edge in (tag.start, tag.end)), len(self._text)]
        between = [
            self._text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)
        ]
        nearby = [text[-_NEARBY:] for text in between[:-1]] + [t[:_NEARBY] for t in between[1:]]
        return bool(_SUBJECT.search(" ".join(between)) or _SUBJECT_NEARBY.search(" ".join(nearby)))

    def _enclosed(self) -> int:
        """How many characters of text stand in paragraphs and in elements that may be styled."""
        steps = {}
        for opening, closing in self._pairs:
            if opening.name in ("p", "div") or opening.has_attributes:
                steps[opening], steps[closing] = 1, -1
        total = depth = position = 0
        for tag in self._all:
            if depth:
                total += len(self._text[position : tag.start].strip())
            depth, position = depth + steps.get(tag, 0), tag.end
        return total


def _tag(found: re.Match[str]) -> _Tag:
    start, end = found.span()
    before, after = found.string[max(start - 20, 0) : start], found.string[end : end + 1]
    set_off = not before or before[-1] in _BEFORE_A_WORD or before.endswith(("<p>", "&quot;"))
    if found[1]:  # After a full stop or a line's end, it closes what was said.
        like_a_word = set_off and not before.rstrip(" \t").endswith((".", "!", "?", "\n", ">"))
    else:
        is_written_out = found[0].endswith("/>") and found[2].lower() not in VOID
        like_a_word = set_off and after in _AFTER_A_WORD + "&" and not is_written_out
    return _Tag(found[2].lower(), start, end, bool(found[1]), bool(found[3]), like_a_word)
