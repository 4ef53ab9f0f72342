"""Recognises HTML as an LMS hands it over, and takes from it the text that a reader would see."""

import html
import re
from collections import Counter
from html.parser import HTMLParser

from aes_sdk.flags import MAX_CHARACTERS
from aes_sdk.text.document import Document, blanked


def _names(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


_BLOCKS = _names(
    "address article aside blockquote body br caption center dd div dl dt figcaption figure footer "
    "h1 h2 h3 h4 h5 h6 header hr html li main ol p pre section table tbody td th thead tr ul"
)
_INLINE = _names("a abbr b big cite code em font i ins mark o:p q small span strong sub sup u")
_STRUCK = _names("del s strike")
_UNSEEN = _names("head iframe noscript object script style svg template title video audio")
_VOID = _names("area base br col embed hr img input link meta source track wbr")
_PICTURES = _names("audio canvas embed iframe img object svg video")
_KNOWN = _BLOCKS | _INLINE | _STRUCK | _UNSEEN | _VOID
# Only attributes with values: "a<b and c>d" is algebra.
_TAG = re.compile(
    r"""<(/?)([a-z][a-z0-9:]*+)"""
    r"""(?:\s++(?:[\w:-]++\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s"'<>]++)|hidden|async|defer))*+\s*+/?>""",
    re.IGNORECASE,
)
_OPENING = re.compile(r"[\s\ufeff]*(<!doctype\s+html|<\?xml|<!--)", re.IGNORECASE)
_UNSEEN_STYLE = re.compile(r"line-through|display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_CLASS_SELECTOR = re.compile(r"\s*\w*\.([\w-]+)\s*")
_LESS_THAN = re.compile(r'<(?!!--|[^<>]*+>|(?:[^<>"]++|"[^"]*+")*+>)')  # As in "<p>x<y</p>".
_NAMED_HIDER = re.compile(rf"(?<= )<(?=(?:{'|'.join(_UNSEEN | _STRUCK)})>[ ,.])", re.IGNORECASE)
_PASTED_PICTURE = re.compile(r"data:[\w/+.-]{1,50};base64,[\w+/=\s]*+")
_MOST_UNCLOSED = 50
LONGEST_MARKUP = 10 * MAX_CHARACTERS  # Without its pasted pictures.


def is_html(text: str) -> bool:
    """Whether tags shape the text. Merely naming one, as in "the <p> tag", does not."""
    if "<" not in text:
        return False
    opened, start = set(), len(text) - len(text.lstrip().lstrip("\ufeff"))
    for tag in _TAG.finditer(text):
        name = tag[2].lower()
        if name not in _KNOWN:
            continue
        before, after = text[tag.start() - 1 : tag.start()], text[tag.end() : tag.end() + 1]
        if tag[1]:
            if name in opened or not before.isspace():
                return True
            continue
        named = after in " ,." and not (tag[0].endswith("/>") or "=" in tag[0])
        leads = tag.start() == start
        if leads or not (named and before == " "):
            opened.add(name)
        if leads and not named and name not in _INLINE | _STRUCK:
            return True
        if (name == "br" and name in opened) or (name in _VOID and "=" in tag[0]):
            return True
    return bool(opened and _OPENING.match(text))


def as_document(text: str) -> Document:
    """What a reader sees. Plain text keeps every character, as does markup too long to parse."""
    if isinstance(text, Document):
        return text
    source = without_pictures(text) if len(text) > MAX_CHARACTERS else text
    if len(source) > LONGEST_MARKUP or not is_html(source):
        return Document(text)
    if not source.lstrip().startswith("<"):  # It may be an essay about HTML.
        source = _NAMED_HIDER.sub("&lt;", source)
    return Page(source).document


def as_source(text: str) -> str:
    """A plain str, for a file or a cell, in which `as_document` finds the same prose again."""
    if not isinstance(text, Document):
        return text
    plain = blanked(text, text.spans)
    return f"<pre>{html.escape(plain, quote=False)}</pre>" if is_html(plain) else plain


def without_pictures(source: str) -> str:
    return _PASTED_PICTURE.sub("data:,", source)


class Page(HTMLParser):
    """With `skip_heading`, the first <h1> is left out of the text."""

    def __init__(self, source: str, skip_heading: bool = False) -> None:
        super().__init__()
        self.title, self.heading, self.redirects = "", "", False
        self._skip_heading, self._headings = skip_heading, 0
        self._parts: list[str] = []
        self._open: list[tuple[str, bool]] = []  # Each with whether its content is unseen.
        self._counts: Counter[str] = Counter()
        self._unseen_classes: set[str] = set()
        self._picture = self._link = False
        # A browser ends any "<![" at the next ">". Python's parser fails on unknown ones.
        self.feed(_LESS_THAN.sub("&lt;", source).replace("<![", "<!x["))
        if self.rawdata.count("<") > _MOST_UNCLOSED:  # Closing would scan the rest for each.
            self.rawdata = self.rawdata.replace("<", "&lt;")
        self.close()
        text = "".join(self._parts).strip()
        self.document = Document(text, has_picture=self._picture, has_link=self._link)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        if tag in _BLOCKS:
            self._parts.append("\n")
            if (
                tag != "br"
                and self._open
                and self._open[-1][0] in ("p", "head", tag == "li" and tag)
            ):
                self.handle_endtag(self._open[-1][0])  # These need no end tag.
        self._picture |= tag in _PICTURES
        self._link |= tag == "a" and "href" in given
        self.redirects |= tag == "meta" and given.get("http-equiv", "").lower() == "refresh"
        self._headings += tag == "h1"
        if tag in _VOID:
            return
        unseen = (
            self._is_unseen()
            or tag in _UNSEEN | _STRUCK
            or "hidden" in given
            or (tag == "div" and given.get("title") in ("header", "footer"))  # LibreOffice's.
            or bool(_UNSEEN_STYLE.search(given.get("style", "")))
            or not self._unseen_classes.isdisjoint(given.get("class", "").split())
        )
        self._open.append((tag, unseen))
        self._counts[tag] += 1

    def handle_endtag(self, tag: str) -> None:
        if tag in _BLOCKS:
            self._parts.append("\n")
        remaining = self._counts[tag] - 1
        while self._counts[tag] > max(remaining, 0):
            self._counts[self._open.pop()[0]] -= 1

    def handle_data(self, data: str) -> None:
        if self._counts["title"]:
            self.title += data
        elif self._counts["style"]:
            self._note_styles(data)
        elif not self._is_unseen():
            in_heading = self._counts["h1"] and self._headings == 1
            if in_heading:
                self.heading += data
            if not (in_heading and self._skip_heading):
                self._parts.append(data)

    def _is_unseen(self) -> bool:
        return bool(self._open) and self._open[-1][1]

    def _note_styles(self, sheet: str) -> None:
        """Google Docs and Word strike text out through a class. Rules under @media are skipped."""
        depth = 0
        for rule in sheet.replace("<!--", "").split("}"):
            selectors, _, declarations = rule.rpartition("{")
            depth = max(depth + rule.count("{") - 1, 0)
            if not depth and _UNSEEN_STYLE.search(declarations):
                matches = map(_CLASS_SELECTOR.fullmatch, selectors.rpartition(";")[2].split(","))
                self._unseen_classes.update(match[1] for match in matches if match)
