"""Takes from HTML the text that a reader would see."""

import html
import math
import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode, SelectolaxError

from aes_sdk.core.text.document import Document, Ignored
from aes_sdk.core.text.markup import css
from aes_sdk.core.text.markup.sanitise import sanitised
from aes_sdk.core.text.markup.tags import BLOCKS, PICTURES, STRUCK, UNSEEN, Tags
from aes_sdk.core.text.visibility import Transcript

_SPACES = re.compile(r"[ \t\r\n\f]+")
_FOR_SCREEN_READERS = re.compile(
    r"(?:screen-?reader(?:-?only|-?text)?|(?<!not-)sr-only|visually-?hidden|accesshide|a11y-hidden"
    r"|assistive[-_](?:text|mathml)|katex-mathml)(?!\S)",
    re.IGNORECASE,
)
_LONGEST_LABEL = 200  # Characters. More than this "for screen readers" is hidden text.
_TAG = re.compile(r"<[^<>]*+>")
_CODE = ("head", "script", "style")
_DROP_CAP = re.compile(r"\W?[^\W\d]")
_LINK_BLUE = "#0000ee"
# Selectors whose cost is known beforehand: no sibling's or descendant's match is asked for.
_PLAIN_SELECTOR = re.compile(
    r"(?:[\w\s>.#*-]|\[[^\]]*+\]|:(?:root|link|(?:first|last|only)-child|not\([\w.#-]++\))){1,200}+"
)
_MOST_MATCHING = 30_000_000  # Visits to elements, for all selectors together.
_LONGEST_SHEETS = 500_000  # Characters.


class Page:
    """A parsed page: its `document`, `title` and first `heading`, and whether it `redirects`.

    Two options suit text that a person typed with some tags in it. With `names_tags`, a tag that
    stands as a word is text. With `keeps_lines`, line ends outside a <p> count.
    """

    def __init__(self, source: str, *, names_tags: bool = False, keeps_lines: bool = False) -> None:
        source, self._comments = sanitised(Tags(source).with_names_escaped(every=names_tags))
        self._tree = tree = LexborHTMLParser(
            source.lstrip("\ufeff"), options=LexborDocumentOptions.WO_EVENTS, scripting=True
        )
        title, self._heading = tree.css_first("title"), tree.css_first("h1")
        self.title = title.text() if title else ""
        self.heading = self._heading.text() if self._heading else ""
        self.redirects = bool(tree.css_first('meta[http-equiv="refresh" i]'))
        self._keeps_lines = keeps_lines
        self._variables: css.Declarations = {}
        self._from_sheets = self._cascade()
        self._styles: dict[tuple[object, ...], css.Style] = {}

    @property
    def document(self) -> Document:
        """All that is seen of the page."""
        return self._read(None)

    @property
    def below_heading(self) -> Document:
        """The same without the first <h1>."""
        return self._read(self._heading.mem_id if self._heading else None)

    def _read(self, left_out: int | None) -> Document:
        transcript = Transcript()
        for comment in self._comments:
            transcript.set_aside(_words_in(comment))
        comments, markers = _google_comments(self._tree)
        for node in comments:
            lines = (line.text() for line in node.iter(include_text=True))
            transcript.set_aside("\n".join(lines).partition("]")[2], Ignored.COMMENT)
        skipped = {left_out, *(node.mem_id for node in comments + markers)}
        # What is still to do: a node under its parent's style, or the end of an element.
        pending: list[tuple[LexborNode, css.Style] | Callable[[], None]] = []
        if self._tree.root:
            pending.append((self._tree.root, css.Style(keeps_lines=self._keeps_lines)))
        while pending:
            if callable(step := pending.pop()):
                step()
                continue
            node, style = step
            if following := node.next:
                pending.append((following, style))
            if node.is_text_node:
                _write(node, style, transcript)
            elif node.tag in UNSEEN:
                if node.tag not in _CODE:
                    transcript.set_aside(_words_in(node.html or ""))
            elif node.is_element_node and node.mem_id not in skipped:
                style, end = self._open(node, style, transcript)
                if end:
                    pending.append(end)
                if child := node.first_child:
                    pending.append((child, style))
        return transcript.document(
            has_picture=bool(self._tree.css_first(",".join(PICTURES))),
            has_link=bool(self._tree.css_first("a[href]")),
        )

    def _open(
        self, node: LexborNode, parent: css.Style, transcript: Transcript
    ) -> tuple[css.Style, Callable[[], None] | None]:
        """The element's style, and what to do at its end."""
        tag, given = node.tag or "", {name: text or "" for name, text in node.attributes.items()}
        declared = _implied(tag, given) | self._from_sheets.get(node.mem_id, {})
        if "style" in given:
            declared |= css.declarations(given["style"])
        if self._keeps_lines and tag == "p":
            declared.setdefault("white-space", "normal")
        style = parent
        if declared:
            declared = css.resolved(declared, self._variables)
            if (key := (parent, *declared.items())) not in self._styles:
                self._styles[key] = css.styled(parent, declared)
            style = self._styles[key]
        if _is_outside_the_body(node, given):
            style = style._replace(look=style.look._replace(struck=True))
        elif _FOR_SCREEN_READERS.search(given.get("class", "")) and not parent.look.concealed:
            is_label = style.look.struck or len(node.text()) <= _LONGEST_LABEL
            style = style._replace(look=style.look._replace(struck=is_label, concealed=True))
        if tag == "br":
            transcript.write("\n", style.of_text._replace(struck=False, concealed=False))
            return style, None
        if declared.get("mso-list") == "ignore":  # Word's drawing of an item's bullet or number.
            transcript.begin_item()
            return style._replace(look=style.look._replace(struck=True)), None
        if tag not in BLOCKS:
            return style, None
        transcript.end_line()
        if tag == "li":
            transcript.begin_item()
            return style, transcript.end_item
        is_drop_cap = declared.get("float") == "left" and _DROP_CAP.fullmatch(_first_text(node))
        return style, transcript.end_drop_cap if is_drop_cap else transcript.end_line

    def _cascade(self) -> dict[int, css.Declarations]:
        """What the style sheets declare for each element."""
        sheets = "\n".join(sheet.text() for sheet in self._tree.css("style"))
        if not sheets:
            return {}
        elements, depth, names = _survey(self._tree)
        chosen, budget = [], _MOST_MATCHING
        for selectors, declared in css.rules(sheets[:_LONGEST_SHEETS]):
            variables = {name: value for name, value in declared.items() if name[:2] == "--"}
            self._variables |= variables
            declared = {name: declared[name] for name in declared.keys() - variables.keys()}
            for selector in map(str.strip, selectors.split(",")):
                bare = re.sub(r"\[[^\]]*\]|\([^)]*\)", "*", selector[:200])
                if _PLAIN_SELECTOR.fullmatch(selector) and names.issuperset(
                    re.findall(r"[.#][\w-]+", bare.lower())
                ):
                    chosen.append((_specificity(selector), selector, declared, bare))
        found: dict[int, css.Declarations] = defaultdict(dict)
        for _, selector, declared, bare in sorted(chosen, key=lambda rule: rule[0]):
            ancestors = len(re.sub(r"\s*>\s*", ">", bare).split()) - 1
            if (cost := elements * math.comb(depth + ancestors, ancestors) + 100) > budget:
                continue
            with suppress(SelectolaxError):
                matches = self._tree.css(selector)
                budget -= cost + 20 * len(matches)
                for node in matches:
                    found[node.mem_id] |= declared
        return found


def _write(node: LexborNode, style: css.Style, transcript: Transcript) -> None:
    text = node.text_content or ""
    if not style.keeps_lines:
        text = _SPACES.sub(" ", text)
        if (before := node.prev) and before.tag in BLOCKS:
            text = text.lstrip(" ")
    transcript.write(text, style.of_text)


def _words_in(markup: str) -> str:
    return _SPACES.sub(" ", _TAG.sub(" ", html.unescape(markup)))


def _google_comments(tree: LexborHTMLParser) -> tuple[list[LexborNode], list[LexborNode]]:
    """Google Docs's comments, each a <div> that opens with a link back, and their markers."""
    links = tree.css('a[href*="#cmnt"]')
    comments = []
    for link in links:
        if "#cmnt_ref" in (link.attributes["href"] or ""):
            node = link
            while node.tag != "div" and node.parent and _opens_its_parent(node):
                node = node.parent
            if node.tag == "div":
                comments.append(node)
    # Where an editor has stripped the <div>s, the markers stay for the rule on plain text.
    return comments, links if comments else []


def _opens_its_parent(node: LexborNode) -> bool:
    before = node.prev
    return not before or (before.is_text_node and not before.prev and not before.text().strip())


def _implied(tag: str, given: dict[str, str]) -> css.Declarations:
    """What a tag and its older attributes mean, in CSS."""
    declared = {}
    if tag in STRUCK:
        declared["text-decoration"] = "line-through"
    elif tag in ("pre", "textarea"):
        declared["white-space"] = "pre"
    elif tag == "mark":
        declared |= {"background": "yellow", "color": "black"}
    elif tag == "small":
        declared["font-size"] = "83%"
    elif tag == "a" and "href" in given:
        declared["color"] = _LINK_BLUE
    elif tag == "font" and "size" in given:
        declared["font-size"] = "medium"  # Even its smallest can be read.
    if "hidden" in given or (tag == "dialog" and "open" not in given):
        declared["display"] = "none"
    if colour := given.get("color" if tag == "font" else "text" if tag == "body" else ""):
        declared["color"] = colour[:100].strip().lower()
    if tag in ("body", "table", "thead", "tbody", "tr", "td", "th"):
        if "bgcolor" in given:
            declared["background"] = given["bgcolor"][:100].strip().lower()
        if given.get("background"):
            declared["background"] = "url()"
    return declared


def _is_outside_the_body(node: LexborNode, given: dict[str, str]) -> bool:
    """LibreOffice's page header and footer, and Word's comments."""
    is_margin = node.tag == "div" and given.get("title") in ("header", "footer")
    is_comment = "mso-element:comment" in given.get("style", "")
    return is_margin or is_comment or given.get("class") == "MsoCommentReference"


def _first_text(node: LexborNode) -> str:
    """The text of an element that holds nothing else but inline wrappers."""
    while (child := node.first_child) and not child.next:
        node = child
    return (node.text_content or "").strip() if node.is_text_node else ""


def _survey(tree: LexborHTMLParser) -> tuple[int, int, set[str]]:
    """How many elements there are, how deep they nest, and their classes and ids as selectors."""
    depths: dict[int, int] = {}
    names: set[str] = set()
    for node in tree.css("*"):
        depths[node.mem_id] = depths.get(node.parent.mem_id, 0) + 1 if node.parent else 0
        given = node.attributes
        names.update(f".{name}" for name in (given.get("class") or "").lower().split())
        names.add(f"#{given.get('id')}".lower())
    return len(depths), max(depths.values(), default=0), names


def _specificity(selector: str) -> tuple[int, int, int]:
    classes = len(re.findall(r"[.\[]|:(?!not)", selector))
    return selector.count("#"), classes, len(re.findall(r"(?:^|[\s>])[a-zA-Z]", selector))
