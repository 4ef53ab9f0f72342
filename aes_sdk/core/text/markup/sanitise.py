"""Rewrites markup so that the HTML5 parser loses no words in it, and takes linear time."""

import re
from collections import Counter

from aes_sdk.core.text.markup.tags import BLOCKS, VOID, tag_names

_MOST_ATTRIBUTES = 50
_PIECE = re.compile(
    r"""<(?:(?P<comment>!--)|(?P<raw>script|style)(?=[\s>])(?P<options>[^<>]*+)(?<!/)>"""
    r"""|(?P<slash>/?)(?P<name>[a-z][^\s/<>]*+)"""
    r"""(?P<rest>(?:[^<>=]++|=\s*+(?:"[^"]*+"|'[^']*+')?+)*+)>"""
    r"""|(?P<other>[!?][^<>]*+>))?""",
    re.IGNORECASE | re.ASCII,
)
_ATTRIBUTE = re.compile(r"""[^\s/=]++(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|\S*+))?""", re.ASCII)
_ENDS = {
    "!--": re.compile("--!?>"),
    "script": re.compile(r"</script\s*+>", re.IGNORECASE),
    "style": re.compile(r"</style\s*+>", re.IGNORECASE),
}
# The standard has these opened again in each later paragraph, for as long as they are unclosed.
_REOPENED = tag_names("a b big code em font i nobr s small strike strong tt u")
_END_IS_OPTIONAL = tag_names("dd dt li option p td th tr")
_FEW_TAGS = 300  # So few cannot be slow, however they nest.
_DEEPEST, _MOST_REOPENED = 100, 8


def sanitised(source: str) -> tuple[str, list[str]]:
    """The page without comments and scripts, and its comments. A stray "<" becomes text."""
    nesting = _Nesting(is_bounded=source.count("<") > _FEW_TAGS)
    pieces, position, never_ended = [], 0, set()
    comments = []
    while piece := _PIECE.search(source, position):
        pieces.append(source[position : piece.start()])
        position = piece.end()
        if kind := (piece["comment"] or piece["raw"] or "").lower():
            # "<!-->" is a whole comment.
            start = position - 2 if piece["comment"] else position
            if kind in never_ended or not (end := _ENDS[kind].search(source, start)):
                never_ended.add(kind)
                pieces.append(f"&lt;{piece[0][1:]}")
                continue
            if kind == "style" and "print" not in piece["options"]:
                sheet = source[position : end.start()].replace("<!--", "").replace("<", " ")
                pieces.append(f"<style>{sheet}</style>")
            elif piece["comment"]:
                comments.append(source[position : end.start()])
            position = end.end()
        elif name := piece["name"]:
            name = name.lower()
            pieces.append(
                nesting.end(name) if piece["slash"] else nesting.start(name, piece["rest"])
            )
        elif not piece["other"]:
            pieces.append("&lt;")
    return "".join([*pieces, source[position:]]), comments


class _Nesting:
    """The open elements. The parser looks through them at every tag, so they must stay few."""

    def __init__(self, is_bounded: bool) -> None:
        self._is_bounded = is_bounded
        self._open: list[str] = []
        self._counts: Counter[str] = Counter()
        self._reopened = 0
        self._roots: set[str] = set()

    def start(self, name: str, rest: str) -> str:
        attributes = " ".join(_ATTRIBUTE.findall(rest)[:_MOST_ATTRIBUTES]).replace("<", "&lt;")
        tag = f"<{name} {attributes}>"
        if name in ("html", "body", "frameset"):  # A second one only piles up attributes.
            is_first = name not in self._roots and name != "frameset"
            self._roots.add(name)
            return tag if is_first else " "
        if name in VOID:
            return tag
        if rest.endswith("/") and rest[-2:-1] in " \"'":  # XHTML's empty element.
            return f"{tag}</{name}>"
        before = " " if name in ("td", "th", "tr", "caption") else ""  # Ignored outside a table.
        if name in _END_IS_OPTIONAL and self._open and self._open[-1] == name:
            before += self._close_innermost()
        if len(self._open) >= _DEEPEST:
            before += self._close_innermost()
        if name in _REOPENED and self._reopened >= _MOST_REOPENED and self._is_bounded:
            innermost = next(tag for tag in reversed(self._open) if tag in _REOPENED)
            before += self.end(innermost)
        self._open.append(name)
        self._counts[name] += 1
        self._reopened += name in _REOPENED
        return before + tag

    def end(self, name: str) -> str:
        if not self._counts[name]:
            return f" </{name}>" if name in BLOCKS else f"</{name}>"
        inner = ""
        while self._open[-1] != name:
            inner += self._close_innermost()
        self._close_innermost()
        return f"{inner}</{name}>"

    def _close_innermost(self) -> str:
        name = self._open.pop()
        self._counts[name] -= 1
        self._reopened -= name in _REOPENED
        return f"</{name}>" if self._is_bounded else ""
