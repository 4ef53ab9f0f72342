"""The body of an .odt, with tracked changes accepted."""

import re
from collections.abc import Iterator
from functools import cache, partial
from xml.etree.ElementTree import Element

from aes_sdk.core.errors import InputError
from aes_sdk.core.text.document import Document
from aes_sdk.core.text.visibility import Look, Transcript, hex_colour
from aes_sdk.formats.documents import office
from aes_sdk.formats.documents.office import UNKNOWN, filled_with, holds, number, parse_xml

_NOTES = {"tracked-changes", "annotation", "note"}
_SKIPPED = {"title", "desc", "binary-data", "number"}
_ABOUT_A_NOTE = {"creator", "creator-initials", "sender-initials", "date", "note-citation"}
_MARKS = {"s": " ", "tab": "\t", "line-break": "\n"}
_OF_TEXT = (
    "color use-window-font-color font-size text-scale opacity display text-line-through-style"
).split()
_SHAPES = ("custom-shape", "rect", "ellipse", "polygon", "path", "frame")
_POINTS = {"pt": 1, "px": 0.75, "pc": 12, "in": 72, "cm": 28.35, "mm": 2.835}


def read_odt(package: office.Package) -> Document:
    """What a reader sees. Page headers, footnotes and comments go into its `hidden`."""
    if holds(parse_xml(package.part(r"META-INF/manifest\.xml")), "encryption-data"):
        raise InputError("It is locked with a password. Ask for a copy without one.")
    content, sheet = (parse_xml(package.part(rf"{name}\.xml")) for name in ("content", "styles"))
    if (body := content.find("body/text")) is None:
        raise InputError("It is not a text document. Save the essay as .docx or .odt.")
    transcript = _Reader(body, content, sheet).transcript
    for page in sheet.iter("master-page"):  # It holds the page's header and footer.
        transcript.set_aside("".join(_all_text(page)))
    return transcript.document(has_picture=holds(body, "image"), has_link=holds(body, "a"))


def _properties(style: Element) -> dict[str, str]:
    found: dict[str, str] = {}
    for group in style:
        fill = group.get("fill")
        ground = group.get("fill-color") if fill == "solid" else group.get("background-color")
        picture = group.find("background-image")
        has_picture = picture is not None and picture.get("href")
        if has_picture or fill not in (None, "none", "solid") or (fill == "solid" and not ground):
            ground = UNKNOWN
        name = "highlight" if group.tag == "text-properties" else "ground"
        if ground or fill == "none":
            found[name] = ground or "transparent"
        if group.tag == "text-properties":
            if "color" in group.attrib:
                found |= {"use-window-font-color": "false", "opacity": "100%"}
            found |= {name: group.attrib[name] for name in _OF_TEXT if name in group.attrib}
            if group.get("use-window-font-color") == "true":  # LibreOffice writes 0% beside it.
                found["opacity"] = "100%"
        elif group.get("run-through") == "background":
            found["behind"] = "true"
        elif "page" in (group.get("break-before"), group.get("break-after")):
            found["new-page"] = "true"
    return found


def _changed(look: Look, style: dict[str, str]) -> Look:
    """The look after a style with these properties is applied."""
    if "use-window-font-color" in style:
        is_automatic = style["use-window-font-color"] == "true"
        look = look._replace(ink=None if is_automatic else hex_colour(style.get("color")))
    fills = style.get("ground"), style.get("highlight")
    look = look._replace(ground=filled_with(look.ground, *fills))
    if (size := number(style.get("font-size"))) is not None:
        unit = _POINTS.get(style["font-size"][-2:], look.points / 100)
        look = look._replace(points=min(size * unit, 1000))
    if width := number(style.get("text-scale")):  # Letters squeezed to a sliver are tiny.
        look = look._replace(points=look.points * min(width / 50, 1))
    if (opacity := number(style.get("opacity"))) is not None:
        look = look._replace(opacity=opacity / 100)
    if "display" in style:
        look = look._replace(concealed=style["display"] == "none")
    if "text-line-through-style" in style:
        look = look._replace(struck=style["text-line-through-style"] != "none")
    return look


class _Reader:
    """Walks the body, and writes each run to its transcript."""

    def __init__(self, body: Element, content: Element, sheet: Element) -> None:
        self.transcript = Transcript()
        styles: office.Styles = {
            style.get("name"): (style.get("parent-style-name"), _properties(style))
            for tree in (sheet, content)
            for tag in ("page-layout", "style")
            for style in tree.iter(tag)
        }
        self._of_style = cache(partial(office.inherited, styles))
        self._is_over_art = False  # A picture or filled shape lies somewhere on this page.
        look = Look()
        for default in sheet.iterfind("styles/default-style[@family='paragraph']"):
            look = _changed(look, _properties(default))
        grounds = set()
        for page in sheet.iter("master-page"):
            laid_out = _changed(look, self._of_style(page.get("page-layout-name")))
            grounds.add(_changed(laid_out, self._of_style(page.get("style-name"))).ground)
        if grounds:  # With pages of several colours, the one behind a run is not known.
            look = look._replace(ground=grounds.pop() if len(grounds) == 1 else None)
        self._read(body, look)

    def _read(self, element: Element, look: Look) -> None:
        tag, transcript = element.tag, self.transcript
        if tag in _NOTES:
            transcript.set_aside("".join(_all_text(element)))
        if tag in _NOTES or tag in _SKIPPED:
            return
        style = self._of_style(element.get("style-name"))
        if tag in _SHAPES:  # Its text has the page's size and colour, not its anchor's.
            look = look._replace(ink=None, points=12)
        look = _changed(look, style)
        if element.get("display") == "none" or element.get("is-hidden") == "true":
            look = look._replace(concealed=True)
        if tag in ("p", "h"):
            transcript.end_line()
            self._is_over_art &= "new-page" not in style
        elif tag == "list-item" and element.find("h") is None:
            transcript.begin_item()
        self._is_over_art |= self._is_backdrop(element, style)
        if tag == "hidden-text":  # A field, whose words are an attribute.
            transcript.set_aside(element.get("string-value", ""))
        self._write(_MARKS.get(tag, "") + _one_line(element.text), look)
        for child in element:
            self._read(child, look)
            self._write(_one_line(child.tail), look)
        if tag in ("p", "h"):
            transcript.end_line()
        elif tag == "list-item":
            transcript.end_item()

    def _write(self, text: str, look: Look) -> None:
        self.transcript.write(text, look._replace(ground=None) if self._is_over_art else look)

    @staticmethod
    def _is_backdrop(element: Element, style: dict[str, str]) -> bool:
        """Whether other text may lie on top of this shape, as on a cover page."""
        if element.tag not in _SHAPES:
            return False
        if element.tag == "frame":
            return "behind" in style and element.find("image") is not None
        is_filled = style.get("ground") != "transparent"
        return is_filled and ("behind" in style or not any(map(str.strip, element.itertext())))


def _all_text(element: Element) -> Iterator[str]:
    if element.tag not in _SKIPPED and element.tag not in _ABOUT_A_NOTE:
        yield "\n" if element.tag in ("p", "h") else _MARKS.get(element.tag, "")
        yield _one_line(element.text)
        for child in element:
            yield from _all_text(child)
            yield _one_line(child.tail)


def _one_line(text: str | None) -> str:
    return re.sub(r"[ \t\r\n]+", " ", text) if text else ""
