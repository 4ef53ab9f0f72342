"""A script: a PDF on standard input, its pages as JSON on standard output.

It imports nothing of the SDK, so that it starts quickly.
"""

import json
import sys
from contextlib import suppress
from typing import Any

Box = tuple[float, float, float, float]  # Left, bottom, right, top.

_PAGE_CHARACTERS = 50_000
_THICKEST_STRIKE = 3.0  # Points.
_STRIKE_HEIGHTS = (0.3, 0.7)  # Within a line's box. An underline lies lower.
_BROKEN_WORD = (0x2, 0xFFFE)  # PDFium's marks for a hyphen at the end of a line.


def _limit_memory(size: int) -> None:
    with suppress(ImportError, ValueError, OSError):  # Only Linux enforces it.
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (size, size))


def _strikes(page: Any, raw: Any) -> list[Box]:
    """Thin level lines, and the middles of strike-out annotations."""
    boxes = [shape.get_bounds() for shape in page.get_objects([raw.FPDF_PAGEOBJ_PATH], max_depth=1)]
    width = page.get_width()
    # A rule from edge to edge is lined paper.
    lines = [b for b in boxes if b[3] - b[1] <= _THICKEST_STRIKE < b[2] - b[0] < 0.92 * width]
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        note, quad = raw.FPDFPage_GetAnnot(page, index), raw.FS_QUADPOINTSF()
        if raw.FPDFAnnot_GetSubtype(note) == raw.FPDF_ANNOT_STRIKEOUT:
            for part in range(raw.FPDFAnnot_CountAttachmentPoints(note)):
                raw.FPDFAnnot_GetAttachmentPoints(note, part, quad)
                xs, middle = (quad.x1, quad.x2, quad.x3), (quad.y1 + quad.y3) / 2
                lines.append((min(xs), middle, max(xs), middle))
        raw.FPDFPage_CloseAnnot(note)
    return lines


def _is_struck(letter: Box, strikes: list[Box]) -> bool:
    left, bottom, right, top = letter
    low, high = (bottom + share * (top - bottom) for share in _STRIKE_HEIGHTS)
    return any(s[0] < (left + right) / 2 < s[2] and low < (s[1] + s[3]) / 2 < high for s in strikes)


def _page(page: Any, raw: Any) -> dict[str, Any]:
    text, strikes = page.get_textpage(), _strikes(page, raw)
    letters, unmapped = [], 0
    for index in range(min(text.count_chars(), _PAGE_CHARACTERS)):
        code = raw.FPDFText_GetUnicode(text, index)
        letter = "\xad" if code in _BROKEN_WORD else chr(code) if code < 0x110000 else ""
        unmapped += raw.FPDFText_HasUnicodeMapError(text, index) == 1
        if letter.isspace() or not (strikes and _is_struck(text.get_charbox(index, True), strikes)):
            letters.append(letter)
    pictures = [picture.get_bounds() for picture in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])]
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in pictures)
    covered = area / max(page.get_width() * page.get_height(), 1)
    return {"text": "".join(letters), "unmapped": unmapped, "covered": covered}


def _read(content: bytes, most_pages: int) -> str | list[dict[str, Any]]:
    try:
        import pypdfium2
    except ImportError:
        return "PDFs need pypdfium2, which is missing. Reinstall aes-sdk."
    try:
        document = pypdfium2.PdfDocument(content)
    except pypdfium2.PdfiumError as error:
        return "locked" if "password" in str(error).lower() else "damaged"
    if len(document) > most_pages:
        return "long"
    return [_page(page, pypdfium2.raw) for page in document]


if __name__ == "__main__":
    _limit_memory(int(sys.argv[2]))
    json.dump(_read(sys.stdin.buffer.read(), int(sys.argv[1])), sys.stdout)
