"""The body of a .docx or .odt, with tracked changes accepted and struck or hidden text left out.

Page headers, footnotes and comments are not part of it. python-docx would drop tracked insertions
and keep struck text, so the XML is read here.
"""

import io
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from aes_sdk.errors import InputError
from aes_sdk.io import limits
from aes_sdk.io.archives import open_zip, read_entry
from aes_sdk.io.documents.trees import parse_xml
from aes_sdk.text.document import Document

_OFF = ("0", "false", "off")
_WORD_SKIPPED = {"del", "moveFrom", "Fallback", "pPr", "rPr", "rt"}
_WORD_MARKS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_WORD_EFFECTS = ("strike", "dstrike", "vanish")
_ODT_SKIPPED = {"tracked-changes", "annotation", "note", "title", "desc", "binary-data", "number"}
_ODT_MARKS = {"s": " ", "tab": "\t", "line-break": "\n"}
_MOST_ANCESTORS = 20  # Of a style. Also ends a loop among them.

Effects = dict[str, bool]  # Ways of not being read, and whether each is switched on.
Styles = dict[str | None, tuple[str | None, Effects]]  # By name: the parent, and its own effects.


def read_office(content: bytes) -> Document:
    archive = open_zip(io.BytesIO(content), "It")
    entries = {entry.filename: entry for entry in archive.infolist()}

    def part(name: str) -> Element:
        if name not in entries:
            return Element("none")
        return parse_xml(read_entry(archive, entries[name], limits.MARKUP))

    if main := next(
        (name for name in entries if re.fullmatch(r"word/document\d*\.xml", name)), None
    ):
        return _word(part(main), part("word/styles.xml"))
    if next(part("META-INF/manifest.xml").iter("encryption-data"), None) is not None:
        raise InputError("It is locked with a password. Ask for a copy without one.")
    document = part("content.xml")
    if (body := document.find("body/text")) is None:
        raise InputError("It is not a text document. Save the essay as .docx or .odt.")
    styles = _odt_styles(part("styles.xml")) | _odt_styles(document)
    return Document(
        "".join(_odt_text(body, styles, {})),
        has_picture=_has(body, "image"),
        has_link=_has(body, "a"),
    )


def _has(tree: Element, *tags: str) -> bool:
    return any(element.tag in tags for element in tree.iter())


def _inherited(styles: Styles, name: str | None) -> Effects:
    effects: Effects = {}
    for _ in range(_MOST_ANCESTORS):
        if name is None or name not in styles:
            break
        name, own = styles[name]
        effects = own | effects
    return effects


def _value(element: Element, path: str) -> str | None:
    found = element.find(path)
    return None if found is None else found.get("val", "")


def _word_effects(element: Element) -> Effects:
    values = {effect: _value(element, f"rPr/{effect}") for effect in _WORD_EFFECTS}
    return {effect: value not in _OFF for effect, value in values.items() if value is not None}


def _word(document: Element, sheet: Element) -> Document:
    if _has(document, "altChunk"):
        raise InputError("It embeds its text as another file. Open it in Word and save it again.")
    styles: Styles = {
        style.get("styleId"): (_value(style, "basedOn"), _word_effects(style))
        for style in sheet.iter("style")
    }

    def text(element: Element, effects: Effects) -> Iterator[str]:
        tag = element.tag
        if tag in _WORD_SKIPPED or (
            tag == "sdt" and element.find("sdtPr/showingPlcHdr") is not None
        ):
            return
        if tag == "p":
            effects = _inherited(styles, _value(element, "pPr/pStyle"))
            yield "\n"
        elif tag == "r":
            style = _inherited(styles, _value(element, "rPr/rStyle"))
            if any((effects | style | _word_effects(element)).values()):
                return
        yield (element.text or "") if tag == "t" else _WORD_MARKS.get(tag, "")
        for child in element:
            yield from text(child, effects)
        yield "\n" * (tag == "p")

    pictures = _has(document, "blip", "imagedata", "drawing", "pict")
    return Document(
        "".join(text(document, {})), has_picture=pictures, has_link=_has(document, "hyperlink")
    )


def _odt_styles(tree: Element) -> Styles:
    styles: Styles = {}
    for style in tree.iter("style"):
        effects: Effects = {}
        for own in style.findall("text-properties"):
            if line := own.get("text-line-through-style"):
                effects["strike"] = line != "none"
            if display := own.get("display"):
                effects["hidden"] = display == "none"
        styles[style.get("name")] = style.get("parent-style-name"), effects
    return styles


def _odt_text(element: Element, styles: Styles, effects: Effects) -> Iterator[str]:
    if element.tag in _ODT_SKIPPED:
        return
    effects = effects | _inherited(styles, element.get("style-name"))
    read, edge = not any(effects.values()), "\n" * (element.tag in ("p", "h"))
    yield edge + (_ODT_MARKS.get(element.tag, "") + (element.text or "")) * read
    for child in element:
        yield from _odt_text(child, styles, effects)
        yield (child.tail or "") * read
    yield edge
