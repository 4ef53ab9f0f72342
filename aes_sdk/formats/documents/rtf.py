"""The body of an RTF file, with tracked changes accepted.

striprtf supplies the format's tables. Its reader knows nothing of colours, sizes or text boxes.
"""

import codecs
import re
from dataclasses import dataclass, replace
from functools import cached_property

from striprtf.striprtf import charset_map, destinations, specialchars

from aes_sdk.core.errors import InputError
from aes_sdk.core.flags import MAX_CHARACTERS
from aes_sdk.core.text.document import Document
from aes_sdk.core.text.visibility import WHITE, Colour, Look, Transcript
from aes_sdk.formats import limits
from aes_sdk.formats.streams import encoding_of

_TOKEN = re.compile(
    r"\\(?P<word>[a-zA-Z]{1,32})(?P<number>-?[0-9]{1,10})? ?|(?P<bytes>(?:\\'[0-9a-fA-F]{2})++)"
    r"|\\(?P<symbol>.)|(?P<brace>[{}])|(?P<text>[^\\{}]+)",
    re.DOTALL,
)
_SHOWN = {"shptxt", "dptxbxtext", "ud"}  # Text boxes, and the Unicode half of a pair.
_WORDS_OF_A_SHAPE = "gtextUNICODE"  # As WordArt has them, and a shape from LibreOffice.
_WRAPPERS = {"shp", "shpgrp", "shpinst", "do", "upr", "background", "sp"}  # Around such groups.
_TABLES = {"colortbl", "fonttbl", "sn", "sv"}
_NOTES = {"annotation", "footnote"} | {
    edge + pages for edge in ("header", "footer") for pages in ("", "f", "l", "r")
}
_NO_TEXT = destinations | {"NeXTGraphic", "listtext"}
_STYLES = ("cs", "ds", "ts", "s")  # They follow "\*", but do not begin a destination.
_LINE_ENDS = {"par", "sect", "page", "cell", "nestcell", "row", "nestrow", "\n", "\r"}
_SWITCHES = {"strike", "striked", "deleted", "v"}
_OF_LETTERS = {"cf", "fs", "charscalex", "highlight", "chcbpat", "cb", "f"} | _SWITCHES
_OF_PARAGRAPHS = {"cbpat", "dropcapli", "intbl", "ls", "outlinelevel"}
_FILLS = ("cbpat", "cb", "chcbpat", "highlight")  # From the bottom layer up.
_CHANNELS = ("red", "green", "blue")
_MOST_TOKENS = 10 * MAX_CHARACTERS
_DAMAGED = "It is damaged or cut off. Ask for the file again."


def read_rtf(content: bytes) -> Document:
    """What a reader sees. Page headers, footnotes and comments go into its `hidden`."""
    limits.check_size(len(content), limits.MARKUP)
    has_picture = b"\\pict" in content or b"\\NeXTGraphic" in content
    transcript = _Reader(content).read()
    return transcript.document(has_picture=has_picture, has_link=b"HYPERLINK" in content)


@dataclass
class _Group:
    """The settings in force between a pair of braces."""

    settings: dict[str, int]  # By control word. Shared with the outer group, so never changed.
    destination: str = "body"  # Or "skipped", "wrapper", "note", or one of the tables.
    ground: Colour | None = WHITE
    in_background: bool = False
    note: list[str] | None = None  # The text so far of the comment or the like that it is in.


class _Reader:
    def __init__(self, content: bytes) -> None:
        self._content = content
        self._transcript = Transcript()
        self._groups = [_Group({})]
        self._code_page = "cp1252"
        self._fonts: dict[int, str] = {}
        self._usual_font = 0
        self._colours: list[Colour | None] = []
        self._channels: dict[str, float] = {}
        self._cell_fills, self._cell = [0], 0
        self._shape: dict[str, str] = {}
        self._shape_key = ""
        self._is_starred = False
        self._to_skip = 0  # Characters that repeat a \u for older readers.
        self._high_surrogate = ""  # A character beyond 65,535 is written as two.
        self._line_has_begun = False

    def read(self) -> Transcript:
        source = self._content.decode("latin-1")
        position = source.index("{")
        for _ in range(_MOST_TOKENS):
            token = _TOKEN.match(source, position)
            if not token or len(self._groups) > limits.XML_DEPTH:
                break
            position, group = token.end(), self._groups[-1]
            if token["brace"]:
                self._to_skip, self._is_starred = 0, False
                if token["brace"] == "{":
                    self._groups.append(replace(group))
                    continue
                self._close()
                if len(self._groups) == 1:
                    return self._transcript
            elif token["word"] == "bin":
                position += max(int(token["number"] or 0), 0)
            elif group.destination == "skipped":
                continue
            elif token["symbol"] == "*":
                self._is_starred = True
            elif word := token["word"] or token["symbol"]:
                self._to_skip = 0
                self._control(word, int(token["number"]) if token["number"] else None)
            elif token["bytes"]:
                self._bytes(bytes.fromhex(token["bytes"].replace("\\'", "")), self._font_encoding())
            else:
                raw = token["text"].replace("\r", "").replace("\n", "").encode("latin-1")
                self._bytes(raw, "ascii" if raw.isascii() else self._raw_encoding)
        raise InputError(_DAMAGED)

    @cached_property
    def _raw_encoding(self) -> str:
        """Bytes beyond ASCII have no place in RTF, but some programs write them."""
        return encoding_of(b" ".join(re.findall(rb"[\x80-\xff]+", self._content)))

    def _font_encoding(self) -> str:
        font = self._groups[-1].settings.get("f", self._usual_font)
        return self._fonts.get(font, self._code_page)

    def _close(self) -> None:
        closed, outer = self._groups.pop(), self._groups[-1]
        if closed.destination == "body" != outer.destination:  # A text box ends.
            self._transcript.end_line()
        if closed.note and closed.note is not outer.note:
            self._transcript.set_aside("".join(closed.note))
        if closed.in_background and not outer.in_background:
            outer.ground = self._shape_fill(outer.ground)

    def _control(self, word: str, number: int | None) -> None:
        group = self._groups[-1]
        is_starred, self._is_starred = self._is_starred and word not in _STYLES, False
        is_shown = word in _SHOWN or (word == "sv" and self._shape_key == _WORDS_OF_A_SHAPE)
        if word in _NOTES:
            group.destination, group.note = "note", []
        elif group.note is not None and (is_shown or word in _WRAPPERS):
            group.destination = "note" if is_shown else "wrapper"
        elif is_shown:
            group.destination = "body"
            if word != "ud":
                group.settings, group.ground = {}, self._shape_fill(group.ground)
                self._transcript.end_line()
        elif word in _WRAPPERS:
            group.destination = "wrapper"
            group.in_background |= word == "background"
            if word in ("shp", "do"):
                self._shape = {"fillType": "unknown"} if word == "do" else {}
        elif word in _TABLES:
            group.destination = word
        elif is_starred or word in _NO_TEXT:
            if word in ("listtext", "pntext") and group.destination == "body":
                self._begin_line(is_item=True)
            group.destination = "skipped"
        elif word in _OF_LETTERS or word in _OF_PARAGRAPHS or word == "uc":
            group.settings = group.settings | {word: 1 if number is None else number}
        elif word in ("plain", "pard"):
            reset = _OF_LETTERS if word == "plain" else _OF_PARAGRAPHS
            group.settings = {key: group.settings[key] for key in group.settings.keys() - reset}
        elif word in _LINE_ENDS:
            self._end_line(word)
        elif word == "u" and number is not None:
            self._unicode(chr(number % 0x10000) if number < 0x10000 else chr(min(number, 0x10FFFF)))
            self._to_skip = max(group.settings.get("uc", 1), 0)
        elif word in specialchars:
            self._text(specialchars[word])
        else:
            self._define(word, number or 0)

    def _define(self, word: str, number: int) -> None:
        """Record a control word of the font table, the colour table or a table row."""
        if word in _CHANNELS:
            self._channels[word] = min(max(number, 0), 255) / 255
        elif word == "fcharset" and (encoding := _codec(charset_map.get(number, ""))):
            self._fonts[self._groups[-1].settings.get("f", 0)] = encoding
        elif word == "ansicpg":
            self._code_page = _codec(f"cp{number}") or "utf-8"
        elif word == "deff":
            self._usual_font = number
        elif word == "trowd":
            self._cell_fills = [0]
        elif word == "clcbpat":
            self._cell_fills[-1] = number
        elif word == "cellx":
            self._cell_fills.append(0)

    def _bytes(self, raw: bytes, encoding: str) -> None:
        kept, self._to_skip = raw[self._to_skip :], max(self._to_skip - len(raw), 0)
        self._text(kept.decode(encoding, "replace"))

    def _unicode(self, character: str) -> None:
        if "\ud800" <= character < "\udc00":
            self._high_surrogate = character
            return
        pair, self._high_surrogate = self._high_surrogate + character, ""
        self._text(pair.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))

    def _text(self, text: str) -> None:
        destination = self._groups[-1].destination
        if destination == "body" and text:
            self._begin_line(is_item="ls" in self._groups[-1].settings)
            self._transcript.write(text, self._look())
        elif destination == "note" and (note := self._groups[-1].note) is not None:
            note.append(text)
        elif destination == "colortbl":
            for _ in range(text.count(";")):
                red, green, blue = (self._channels.get(name, 0) for name in _CHANNELS)
                self._colours.append((red, green, blue) if self._channels else None)
                self._channels = {}
        elif destination == "sn":
            self._shape_key = text.strip()
        elif destination == "sv" and text.strip():
            self._shape[self._shape_key] = text.strip()

    def _begin_line(self, *, is_item: bool) -> None:
        is_heading = self._groups[-1].settings.get("outlinelevel", 9) < 9
        if is_item and not (is_heading or self._line_has_begun):
            self._transcript.begin_item()
        self._line_has_begun = True

    def _end_line(self, word: str) -> None:
        if self._groups[-1].destination == "note":
            self._text("\n")
        if self._groups[-1].destination != "body":
            return
        if word == "par" and self._groups[-1].settings.get("dropcapli"):
            self._transcript.end_drop_cap()
        else:
            self._transcript.end_item()
        self._cell = 0 if word == "row" else self._cell + (word == "cell")
        self._line_has_begun = False

    def _look(self) -> Look:
        group = self._groups[-1]
        settings, ground = group.settings, group.ground
        in_cell = settings.get("intbl") and self._cell < len(self._cell_fills)
        fills = [self._cell_fills[self._cell] if in_cell else 0]
        for fill in fills + [settings.get(name, 0) for name in _FILLS]:
            ground = self._colour(fill) or ground
        width = settings.get("charscalex") or 100  # Letters squeezed to a sliver are tiny.
        return Look(
            ink=self._colour(settings.get("cf", 0)),
            ground=ground,
            points=(settings.get("fs") or 24) / 2 * min(width / 50, 1),
            concealed=bool(settings.get("v")),
            struck=any(settings.get(name) for name in ("strike", "striked", "deleted")),
        )

    def _colour(self, index: int) -> Colour | None:
        """The colour table's entry. Index 0 means automatic, and gives None."""
        return self._colours[index] if 0 < index < len(self._colours) else None

    def _shape_fill(self, below: Colour | None) -> Colour | None:
        if self._shape.get("fFilled") == "0":
            return below
        colour = self._shape.get("fillColor", str(0xFFFFFF))
        if self._shape.get("fillType", "0") != "0" or not re.fullmatch("[0-9]{1,8}", colour):
            return None
        red, green, blue = int(colour).to_bytes(4, "little")[:3]
        return red / 255, green / 255, blue / 255


def _codec(encoding: str) -> str | None:
    try:
        return codecs.lookup(encoding).name
    except LookupError:
        return None
