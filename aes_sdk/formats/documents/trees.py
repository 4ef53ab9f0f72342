"""XML from a stranger's file, as a tree without namespaces and within the limits."""

import re
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from aes_sdk.core.errors import InputError
from aes_sdk.formats import limits

Properties = dict[str, str]
Styles = dict[str | None, tuple[str | None, Properties]]  # By name: the parent, and its own.

_MOST_ANCESTORS = 20  # Of a style. Also ends a loop among them.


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
    """A style's own properties, over those of its ancestors."""
    properties: Properties = {}
    for _ in range(_MOST_ANCESTORS):
        if name is None or name not in styles:
            break
        name, own = styles[name]
        properties = own | properties
    return properties


def number(text: str | None) -> float | None:
    """The number that a measure such as "12pt" or "50%" begins with."""
    found = re.match(r"\d{1,9}(?:\.\d{1,9})?", text or "")
    return float(found[0]) if found else None
