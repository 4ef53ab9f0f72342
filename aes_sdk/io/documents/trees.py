"""XML from a stranger's file, as a tree without namespaces and within the limits."""

from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from aes_sdk.errors import InputError
from aes_sdk.io import limits


def _local(name: str) -> str:
    return name.rpartition(":")[2]


def parse_xml(content: bytes) -> Element:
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
