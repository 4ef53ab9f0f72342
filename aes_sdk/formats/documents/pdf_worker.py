"""A PDF's pages as words with their places and looks. A PDF can hang its reader, so it is isolated.

A PDF does not say what lies under or over its text, so each page is drawn twice, with and without
the text, and the two are compared.
"""

import ctypes
import math
import sys
from typing import Any, NamedTuple

from pypdfium2 import PdfDocument, PdfiumError, raw

Box = tuple[float, float, float, float]  # Left, bottom, right, top.

_PAGE_CHARACTERS = 50_000
_LONGEST_SIDE = 1000  # Pixels.
_THICKEST_STRIKE = 3.0  # Points.
_STRIKE_HEIGHTS = (0.3, 0.7)  # Within a line's box. An underline lies lower.
_BROKEN_WORD = (0x2, 0xFFFE)  # PDFium's marks for a hyphen at the end of a line.


class _Pen(NamedTuple):
    points: float
    ink: tuple[float, ...] | None
    opacity: float
    is_invisible: bool  # The mode in which OCR lays its text over a scan.


def read(content: bytes, most_pages: int, most_letters: int) -> list[dict[str, Any]]:
    """The pages, until they hold more letters than an essay may."""
    try:
        document = PdfDocument(content)
    except PdfiumError as error:
        sys.exit("locked" if "password" in str(error).lower() else "damaged")
    if len(document) > most_pages:
        sys.exit("long")
    pages = []
    for page in document:
        pages.append(_page(page))
        if (most_letters := most_letters - sum(len(w["text"]) for w in pages[-1]["words"])) < 0:
            break
    return pages


def _page(page: Any) -> dict[str, Any]:
    notes, struck_out = _annotations(page)
    words, unmapped, struck = _words(page, _thin_lines(page) + struck_out)
    pictures = [picture.get_bounds() for picture in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])]
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in pictures)
    size, shown, rotation = page.get_size(), page.get_bbox(), page.get_rotation()
    for word in words:
        word["box"] = _upright(word["box"], shown, rotation)
    if words:
        _note_what_shows(words, page)
    covered, notes = area / max(math.prod(size), 1), [struck, *notes]
    return {"words": words, "unmapped": unmapped, "covered": covered, "size": size, "notes": notes}


def _thin_lines(page: Any) -> list[Box]:
    """Drawn lines that could strike words out. One from edge to edge is lined paper."""
    boxes = [shape.get_bounds() for shape in page.get_objects([raw.FPDF_PAGEOBJ_PATH], max_depth=1)]
    longest = 0.92 * page.get_width()
    return [box for box in boxes if box[3] - box[1] <= _THICKEST_STRIKE < box[2] - box[0] < longest]


def _annotations(page: Any) -> tuple[list[str], list[Box]]:
    """The text of comments and of boxes typed over the page, and the lines of strike-outs."""
    texts, strikes = [], []
    buffer, quad = (raw.FPDF_WCHAR * _PAGE_CHARACTERS)(), raw.FS_QUADPOINTSF()
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        note = raw.FPDFPage_GetAnnot(page, index)
        for key in (b"Contents", b"V"):  # The second is what a form's field holds.
            size = raw.FPDFAnnot_GetStringValue(note, key, buffer, ctypes.sizeof(buffer))
            if 2 < size <= ctypes.sizeof(buffer):
                text = ctypes.string_at(buffer, size - 2).decode("utf-16-le", "replace")
                texts.append(text.replace("\r", "\n"))
        if raw.FPDFAnnot_GetSubtype(note) == raw.FPDF_ANNOT_STRIKEOUT:
            for part in range(raw.FPDFAnnot_CountAttachmentPoints(note)):
                raw.FPDFAnnot_GetAttachmentPoints(note, part, quad)
                xs, middle = (quad.x1, quad.x2, quad.x3), (quad.y1 + quad.y3) / 2
                strikes.append((min(xs), middle, max(xs), middle))
        raw.FPDFPage_CloseAnnot(note)
    return list(dict.fromkeys(texts)), strikes


def _is_struck(letter: Box, strikes: list[Box]) -> bool:
    left, bottom, right, top = letter
    low, high = (bottom + share * (top - bottom) for share in _STRIKE_HEIGHTS)
    return any(s[0] < (left + right) / 2 < s[2] and low < (s[1] + s[3]) / 2 < high for s in strikes)


def _pen(text: Any, index: int, run: Any) -> _Pen:
    matrix, channels = raw.FS_MATRIX(), [ctypes.c_uint() for _ in range(4)]
    raw.FPDFText_GetMatrix(text, index, matrix)
    scale = min(math.hypot(matrix.c, matrix.d), 2 * math.hypot(matrix.a, matrix.b))
    points = abs(raw.FPDFText_GetFontSize(text, index)) * scale
    # A font of drawn glyphs (Type 3) may be of any size, whatever is asked of it.
    _, bottom, _, top = text.get_charbox(index)
    mode = raw.FPDFTextObj_GetTextRenderMode(run)
    is_outlined = mode in (raw.FPDF_TEXTRENDERMODE_STROKE, raw.FPDF_TEXTRENDERMODE_FILL_STROKE)
    colour_of = raw.FPDFText_GetStrokeColor if is_outlined else raw.FPDFText_GetFillColor
    is_known = colour_of(text, index, *channels)
    *ink, opacity = (channel.value / 255 for channel in channels)
    return _Pen(
        points if points > 1.01 else max(points, top - bottom),
        tuple(ink) if is_known else None,
        opacity if is_known else 1.0,
        mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE,
    )


def _words(page: Any, strikes: list[Box]) -> tuple[list[dict[str, Any]], int, str]:
    """The words in the order of drawing, how many letters no font names, and the struck text.

    A word ends where its pen changes, too. Its `after` is " ", "\\n" or nothing.
    """
    text = page.get_textpage()
    words: list[dict[str, Any]] = []
    pens: dict[int | None, _Pen] = {}
    unmapped, struck = 0, []
    for index in range(min(text.count_chars(), _PAGE_CHARACTERS)):
        code = raw.FPDFText_GetUnicode(text, index)
        letter = "\xad" if code in _BROKEN_WORD else chr(code) if code < 0x110000 else ""
        unmapped += raw.FPDFText_HasUnicodeMapError(text, index) == 1
        last = words[-1] if words else None
        if letter.isspace():
            struck.append(" ")
            if last and last["after"] != "\n":
                last["after"] = "\n" if letter in "\r\n" else " "
            if last and not raw.FPDFText_IsGenerated(text, index):
                last["typed_space"] = True
            continue
        box = text.get_charbox(index, True)
        if strikes and _is_struck(box, strikes):
            struck.append(letter)
            continue
        run = raw.FPDFText_GetTextObject(text, index)
        if (address := ctypes.cast(run, ctypes.c_void_p).value) not in pens:
            pens[address] = _pen(text, index, run)
        pen = pens[address]
        if last and not last["after"] and last["pen"] == pen and _runs_on(last["box"], box, pen):
            last["text"] += letter
            last["box"] = (*map(min, last["box"][:2], box[:2]), *map(max, last["box"][2:], box[2:]))
        else:
            words.append(
                {"text": letter, "after": "", "typed_space": False, "box": box, "pen": pen}
            )
        if letter == "\xad":
            words[-1]["after"] = "\n"
    return words, unmapped, " ".join("".join(struck).split())


def _runs_on(word: Box, letter: Box, pen: _Pen) -> bool:
    apart = max(letter[0] - word[2], word[0] - letter[2], letter[1] - word[3], word[1] - letter[3])
    return apart < max(pen.points, 4)


def _upright(box: Box, page: Box, rotation: int) -> Box:
    """The box as the page is shown, from its lower left corner."""
    left, bottom, right, top = (edge - page[side % 2] for side, edge in enumerate(box))
    width, height = page[2] - page[0], page[3] - page[1]
    for _ in range(rotation // 90):
        left, bottom, right, top = bottom, width - right, top, width - left
        width, height = height, width
    return left, bottom, right, top


def _note_what_shows(words: list[dict[str, Any]], page: Any) -> None:
    """Give each word the colour of its `ground`, and whether it `is_drawn` on the page.

    On a plain ground, `change` is the most that drawing it alters a colour channel.
    """
    scale = min(_LONGEST_SIDE / max(*page.get_size(), 1), 1.5)
    options = {"rev_byteorder": True, "prefer_bgrx": True, "may_draw_forms": False}
    with_text = bytes(page.render(scale, draw_annots=False, **options).buffer)
    for run in page.get_objects([raw.FPDF_PAGEOBJ_TEXT]):
        raw.FPDFTextObj_SetTextRenderMode(run, raw.FPDF_TEXTRENDERMODE_INVISIBLE)
    bitmap = page.render(scale, draw_annots=False, **options)
    bare, height = bytes(bitmap.buffer), page.get_height()
    for word in words:
        left, bottom, right, top = word["box"]
        first, last = max(int(left * scale), 0), min(math.ceil(right * scale), bitmap.width)
        lines = range(
            max(int((height - top) * scale), 0),
            min(math.ceil((height - bottom) * scale), bitmap.height) if first < last else 0,
        )
        rows = [slice(y * bitmap.stride + 4 * first, y * bitmap.stride + 4 * last) for y in lines]
        word["is_drawn"] = any(with_text[row] != bare[row] for row in rows)
        pixels = b"".join(bare[row] for row in rows[len(rows) // 4 :: len(rows) // 4 + 1])
        channels = (sorted(pixels[channel::4]) for channel in range(3))
        word["ground"] = [levels[len(levels) // 2] / 255 for levels in channels] if pixels else None
        before, after = (b"".join(image[row] for row in rows) for image in (bare, with_text))
        word["change"] = _change(before, after)


def _change(bare: bytes, with_text: bytes) -> float | None:
    if not bare or bare != bare[:4] * (len(bare) // 4):
        return None
    return max(abs(level - bare[c]) for c in range(3) for level in set(with_text[c::4])) / 255
