"""Opens the zip that a .docx or .odt is, and tells which of the two it is."""

import io
import re

from aes_sdk.core.errors import InputError
from aes_sdk.core.text.document import Document
from aes_sdk.formats import limits
from aes_sdk.formats.archives import check_unpacked, open_zip, read_entry
from aes_sdk.formats.documents.docx import read_docx
from aes_sdk.formats.documents.odt import read_odt
from aes_sdk.formats.documents.trees import holds, parse_xml

_NO_PART = b"<none/>"
_NOTES = re.compile(r"word/(?:comments|footnotes|endnotes|header|footer)\d*\.xml")


def read_office(content: bytes) -> Document:
    """The document's body. Page headers, footnotes and comments go into its `hidden`."""
    archive = open_zip(io.BytesIO(content), "It")
    entries = {entry.filename: entry for entry in archive.infolist()}

    def part(pattern: str) -> bytes:
        name = next((name for name in entries if re.fullmatch(pattern, name)), None)
        return read_entry(archive, entries[name], limits.MARKUP) if name else _NO_PART

    if (main := part(r"word/document\d*\.xml")) != _NO_PART:
        parts = [entry for name, entry in entries.items() if _NOTES.fullmatch(name)]
        check_unpacked(parts, limits.MARKUP, "It")
        notes = (read_entry(archive, entry, limits.MARKUP) for entry in parts)
        sheet, theme = part(r"word/styles\d*\.xml"), part(r"word/theme/theme\d*\.xml")
        return read_docx(main, sheet, theme, notes)
    if holds(parse_xml(part(r"META-INF/manifest\.xml")), "encryption-data"):
        raise InputError("It is locked with a password. Ask for a copy without one.")
    return read_odt(parse_xml(part(r"content\.xml")), parse_xml(part(r"styles\.xml")))
