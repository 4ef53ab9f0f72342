"""The body of a .docx, with tracked changes accepted.

python-docx would drop tracked insertions and keep struck text, so the XML is read here.
"""

from collections.abc import Iterator
from functools import cache, lru_cache, partial
from xml.etree.ElementTree import Element

from aes_sdk.core.errors import InputError
from aes_sdk.core.text.document import Document
from aes_sdk.core.text.visibility import BLACK, WHITE, Colour, Look, Transcript, hex_colour, mixed
from aes_sdk.formats.documents import office
from aes_sdk.formats.documents.office import UNKNOWN, filled_with, holds, number, parse_xml

_OFF = ("0", "false", "off")
_SKIPPED = {"moveFrom", "Fallback", "pPr", "rPr", "rt"}
_MARKS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_PLAIN_VALUES = {"strike", "dstrike", "vanish", "sz", "w", "highlight"}
_UNEVEN_FILLS = ("gradFill", "blipFill", "pattFill")
_HIGHLIGHTS = {
    "black": "000000", "blue": "0000FF", "cyan": "00FFFF", "green": "00FF00", "magenta": "FF00FF",
    "red": "FF0000", "yellow": "FFFF00", "white": "FFFFFF", "darkBlue": "000080",
    "darkCyan": "008080", "darkGreen": "008000", "darkMagenta": "800080", "darkRed": "800000",
    "darkYellow": "808000", "darkGray": "808080", "lightGray": "C0C0C0",
}  # fmt: skip
_THEME_NAMES = {
    **dict.fromkeys(("background1", "bg1", "light1"), "lt1"),
    **dict.fromkeys(("background2", "bg2", "light2"), "lt2"),
    **dict.fromkeys(("text1", "tx1", "dark1"), "dk1"),
    **dict.fromkeys(("text2", "tx2", "dark2"), "dk2"),
}
_FORM_EDGES = ("z-TopofForm", "z-BottomofForm")  # Word's hidden styles, in text from a web page.
_LARGEST_CACHED = 1_000_000  # Bytes of styles and theme.


def read_docx(main: bytes, package: office.Package) -> Document:
    """What a reader sees. Page headers, footnotes and comments go into its `hidden`."""
    notes = package.parts(r"word/(?:comments|footnotes|endnotes|header|footer)\d*\.xml")
    sheet, theme = package.part(r"word/styles\d*\.xml"), package.part(r"word/theme/theme\d*\.xml")
    document = parse_xml(main)
    if holds(document, "altChunk"):
        raise InputError("It embeds its text as another file. Open it in Word and save it again.")
    formatting = _cached_formatting if len(sheet) + len(theme) <= _LARGEST_CACHED else _Formatting
    reader = _Reader(document, formatting(sheet, theme))
    for part in notes:
        reader.transcript.set_aside("".join(_all_text(parse_xml(part))))
    return reader.transcript.document(
        has_picture=holds(document, "blip", "imagedata", "drawing", "pict"),
        has_link=holds(document, "hyperlink"),
    )


def _all_text(tree: Element) -> Iterator[str]:
    for element in tree.iter():
        if element.tag in ("t", "delText"):
            yield element.text or ""
        else:
            yield "\n" if element.tag == "p" else _MARKS.get(element.tag, "")


def _value(element: Element, path: str) -> str | None:
    found = element.find(path)
    return None if found is None else found.get("val", "")


class _Formatting:
    """A document's styles and theme. Colours come out of it as RRGGBB."""

    def __init__(self, sheet_xml: bytes, theme_xml: bytes) -> None:
        sheet, theme = parse_xml(sheet_xml), parse_xml(theme_xml)
        self._theme = {"lt1": "FFFFFF", "dk1": "000000"} | {
            slot.tag: colour.get("lastClr", colour.get("val", ""))
            for slot in theme.iterfind("themeElements/clrScheme/*")
            for colour in slot
        }
        self.styles: office.Styles = {}
        self.usual_style: str | None = None
        for style in sheet.iter("style"):
            properties = self.of_paragraph(style) | self.of_run(style)
            fills = (hex_colour(self.shading(shade)) for shade in style.iter("shd"))
            if any(fill and min(fill) < 0.9 for fill in fills):
                properties["table"] = UNKNOWN
            self.styles[style.get("styleId")] = _value(style, "basedOn"), properties
            if style.get("type") == "paragraph" and style.get("default", "0") not in _OFF:
                self.usual_style = style.get("styleId")
        default = sheet.find("docDefaults/rPrDefault")
        self.defaults = {} if default is None else self.of_run(default)

    def of_paragraph(self, element: Element) -> dict[str, str]:
        found = {
            "ground": self.shading(element.find("pPr/shd")),
            "list": _value(element, "pPr/numPr/numId"),
            "outline": _value(element, "pPr/outlineLvl"),
        }
        return {name: value for name, value in found.items() if value is not None}

    def of_run(self, element: Element) -> dict[str, str]:
        found: dict[str, str] = {}
        for setting in element.findall("rPr/*"):
            if setting.tag in _PLAIN_VALUES:
                found[setting.tag] = setting.get("val", "")
            elif setting.tag == "color":
                found["color"] = self._themed(setting, "val", "themeColor", "theme")
            elif setting.tag == "shd":
                found["shd"] = self.shading(setting) or ""
            elif setting.tag == "textFill":  # Its "alpha" is transparency, unlike a shape's.
                clear = "100000" if holds(setting, "noFill") else _value(setting, ".//alpha")
                found["textFill"], found["clear"] = self.fill(setting) or "", clear or "0"
            elif setting.tag == "textOutline":
                found["textOutline"] = self.fill(setting) or ""
        return found

    def shading(self, shade: Element | None) -> str | None:
        if shade is None or (pattern := shade.get("val", "clear")) == "nil":
            return None
        if pattern == "solid":
            colour = self._themed(shade, "color", "themeColor", "theme")
            return colour if hex_colour(colour) else "000000"
        if pattern != "clear":
            return UNKNOWN
        return self._themed(shade, "fill", "themeFill", "themeFill")

    def page(self, background: Element | None) -> str | None:
        if background is None:
            return None
        is_picture = holds(background, "fill")
        return UNKNOWN if is_picture else self._themed(background, "color", "themeColor", "theme")

    def fill(self, properties: Element) -> str | None:
        """The fill of a drawn shape, or of letters."""
        if (colour := properties.find("solidFill/*")) is None:
            is_filled = any(child.tag in _UNEVEN_FILLS for child in properties)
            return UNKNOWN if is_filled else None
        if holds(colour, "lumMod", "lumOff", "shade", "tint"):
            return UNKNOWN
        name = colour.get("val", "")
        code = self._theme.get(_THEME_NAMES.get(name, name), _HIGHLIGHTS.get(name, name))
        return code if hex_colour(code) else UNKNOWN

    def _themed(self, element: Element, plain: str, themed: str, prefix: str) -> str:
        name = element.get(themed, "")
        if not (colour := hex_colour(self._theme.get(_THEME_NAMES.get(name, name)))):
            return element.get(plain, "")
        for change, towards in (("Tint", WHITE), ("Shade", BLACK)):
            if share := hex_colour(element.get(prefix + change, "") * 3):
                colour = mixed(colour, towards, share[0])
        return bytes(round(255 * channel) for channel in colour).hex()


# A class's files often come from one template, whose styles take longer to read than an essay.
_cached_formatting = lru_cache(maxsize=8)(_Formatting)


class _Reader:
    """Walks the body, and writes each run to its transcript."""

    def __init__(self, document: Element, formatting: _Formatting) -> None:
        self.transcript = Transcript()
        self._formatting = formatting
        self._of_style = cache(partial(office.inherited, formatting.styles))
        self._is_over_art = False  # A picture or filled shape floats somewhere on this page.
        page = filled_with(WHITE, formatting.page(document.find("background")))
        self._read(document, formatting.defaults, page)

    def _read(self, element: Element, properties: dict[str, str], ground: Colour | None) -> None:
        tag, formatting = element.tag, self._formatting
        if tag in _SKIPPED or (tag == "sdt" and element.find("sdtPr/showingPlcHdr") is not None):
            return
        if tag == "del":
            self.transcript.write("".join(_all_text(element)), Look(struck=True))
        elif tag == "p":
            self._paragraph(element, ground)
        elif tag == "r":
            self._run(element, properties, ground)
        else:
            if tag == "tbl":
                style = self._of_style(_value(element, "tblPr/tblStyle"))
                shading = formatting.shading(element.find("tblPr/shd"))
                ground = filled_with(ground, style.get("table"), shading)
            elif tag == "tc":
                ground = filled_with(ground, formatting.shading(element.find("tcPr/shd")))
            elif any(child.tag in ("txbx", "textbox") for child in element):  # A text box.
                ground = filled_with(ground, self._fill_of_shape(element))
            for child in element:
                self._read(child, properties, ground)

    def _paragraph(self, paragraph: Element, ground: Colour | None) -> None:
        formatting, transcript = self._formatting, self.transcript
        name = _value(paragraph, "pPr/pStyle") or formatting.usual_style
        if name in _FORM_EDGES:
            return
        properties = formatting.defaults | self._of_style(name)
        properties |= formatting.of_paragraph(paragraph)
        anchors = paragraph.findall("r/drawing/anchor") + paragraph.findall("r/*/*/drawing/anchor")
        self._is_over_art |= any(map(self._is_backdrop, anchors))
        is_item = properties.get("list", "0") != "0" and properties.get("outline", "9") == "9"
        transcript.end_line()
        if is_item:
            transcript.begin_item()
        for child in paragraph:
            self._read(child, properties, filled_with(ground, properties.get("ground")))
        frame = paragraph.find("pPr/framePr")
        if frame is not None and frame.get("dropCap", "none") != "none":
            transcript.end_drop_cap()
        elif is_item:
            transcript.end_item()
        else:
            transcript.end_line()
        self._is_over_art &= paragraph.find("pPr/sectPr") is None

    def _run(self, run: Element, outer: dict[str, str], ground: Colour | None) -> None:
        formatting = self._formatting
        properties = outer | self._of_style(_value(run, "rPr/rStyle")) | formatting.of_run(run)
        look = _look(properties, None if self._is_over_art else ground)
        for child in run:
            if child.tag == "t":
                self.transcript.write((child.text or "").replace("\n", " "), look)
            elif child.tag in _MARKS:
                self.transcript.write(_MARKS[child.tag], look)
                self._is_over_art &= child.get("type") != "page"
            elif not (look.struck or look.concealed):
                self._read(child, outer, ground)
            elif holds(child, "t"):  # A text box in a hidden run.
                self.transcript.set_aside("".join(_all_text(child)))

    def _fill_of_shape(self, shape: Element) -> str | None:
        if (properties := shape.find("spPr")) is None:  # The older kind of drawing.
            if shape.get("filled") in ("f", "false") or not (colour := shape.get("fillcolor")):
                return None
            return colour if hex_colour(colour) else _HIGHLIGHTS.get(colour.split(" ")[0], UNKNOWN)
        if properties.find("noFill") is not None:
            return None
        by_style = shape.find("style/fillRef")
        is_styled = by_style is not None and by_style.get("idx") != "0"
        return self._formatting.fill(properties) or (UNKNOWN if is_styled else None)

    def _is_backdrop(self, anchor: Element) -> bool:
        """Whether other text may lie on top of this drawing, as on a cover page."""
        shapes = [shape for shape in anchor.iter("wsp") if self._fill_of_shape(shape)]
        is_behind = anchor.get("behindDoc", "0") not in _OFF or holds(anchor, "wgp")
        if any(not holds(shape, "t") for shape in shapes):
            return True
        return is_behind and bool(shapes or holds(anchor, "blip"))


def _look(properties: dict[str, str], ground: Colour | None) -> Look:
    def is_on(name: str) -> bool:
        return properties.get(name, "0") not in _OFF

    highlight = _HIGHLIGHTS.get(properties.get("highlight", ""))
    outline = properties.get("textOutline")
    half_points, width = number(properties.get("sz")), number(properties.get("w"))
    points = 12 if half_points is None else half_points / 2
    return Look(
        ink=hex_colour(outline or properties.get("textFill") or properties.get("color")),
        ground=filled_with(ground, properties.get("shd"), highlight),
        points=points * min((width or 100) / 50, 1),  # Letters squeezed to a sliver are tiny.
        opacity=1 if outline else 1 - (number(properties.get("clear")) or 0) / 100_000,
        concealed=is_on("vanish"),
        struck=is_on("strike") or is_on("dstrike"),
    )
