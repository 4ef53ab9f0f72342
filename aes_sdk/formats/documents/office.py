"""What .docx and .odt share: a zip of XML parts, read within the limits, and inherited styles."""

import io
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from aes_sdk.core.errors import InputError
from aes_sdk.core.text.visibility import Colour, hex_colour
from aes_sdk.formats import limits
from aes_sdk.formats.archives import check_unpacked, open_zip, read_entry

Properties = dict[str, str]
Styles = dict[str | None, tuple[str | None, Properties]]  # By name: the parent, and what it sets.

NO_PART = b"<none/>"
UNKNOWN = "unknown"  # As a fill: a picture, a gradient, or a table style's many colours.
_MOST_ANCESTORS = 20  # Of a style. Also ends a loop among them.


class Package:
    """The parts of a document, by patterns for their names."""

    def __init__(self, content: bytes) -> None:
        self._archive = open_zip(io.BytesIO(content), "It")

    def part(self, pattern: str) -> bytes:
        """The first part whose name matches, or NO_PART."""
        return next(self.parts(pattern), NO_PART)

    def parts(self, pattern: str) -> Iterator[bytes]:
        """Every part whose name matches."""
        found = [info for info in self._archive.infolist() if re.fullmatch(pattern, info.filename)]
        if len(found) > 1:
            check_unpacked(found, limits.MARKUP, "It")
        return (read_entry(self._archive, info, limits.MARKUP) for info in found)


def _local(name: str) -> str:
    return name.rpartition(":")[2]


def parse_xml(content: bytes) -> Element:
    """Raise InputError for XML that is damaged, too deep, too large or defines entities."""
    builder, parser = TreeBuilder(), expat.ParserCreate()
    depth = elements = 0

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal depth, elements
        depth, elements = depth + 1, elements + 1
        if depth > limits.XML_DEPTH or elements > limits.XML_ELEMENTS:
            raise InputError("Its markup is past the limits on size and nesting. Save it as .txt.")
        builder.start(_local(name), {_local(key): value for key, value in attributes.items()})

    def end(name: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(_local(name))

    def refuse_definitions(*_: object) -> None:
        raise InputError("It defines XML entities, as no word processor does. Save it again.")

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.EntityDeclHandler = builder.data, refuse_definitions
    try:
        parser.Parse(content, True)
    except InputError:
        raise
    except (expat.ExpatError, LookupError, ValueError) as error:
        raise InputError(f"It is damaged ({error}). Ask for the file again.") from error
    return builder.close()


def holds(tree: Element, *tags: str) -> bool:
    """Whether an element with one of these names is anywhere in the tree."""
    return any(next(tree.iter(tag), None) is not None for tag in tags)


def inherited(styles: Styles, name: str | None) -> Properties:
    """A style's properties, over those of its ancestors."""
    properties: Properties = {}
    for _ in range(_MOST_ANCESTORS):
        if name is None or name not in styles:
            break
        name, declared = styles[name]
        properties = declared | properties
    return properties


def number(text: str | None) -> float | None:
    """The number that a measure such as "12pt" or "50%" begins with."""
    found = re.match(r"\d{1,9}(?:\.\d{1,9})?", text or "")
    return float(found[0]) if found else None


def filled_with(ground: Colour | None, *fills: str | None) -> Colour | None:
    """The background colour after these fills are painted over it, in order."""
    for fill in fills:
        ground = None if fill == UNKNOWN else hex_colour(fill) or ground
    return ground
