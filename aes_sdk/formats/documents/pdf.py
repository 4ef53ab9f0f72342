"""The text of a PDF that a reader sees, a paragraph to a line."""

import re
from itertools import pairwise
from pathlib import Path
from typing import Any

from aes_sdk.core.errors import InputError
from aes_sdk.core.flags import MAX_CHARACTERS
from aes_sdk.core.text.document import Document, Ignored
from aes_sdk.core.text.visibility import Look, Sight, Transcript, sight
from aes_sdk.formats import limits
from aes_sdk.formats.documents.pdf_layout import BULLETS, PageLines, Word, paragraphs
from aes_sdk.formats.isolation import run_reader

_BROKEN = re.compile(r"\b(\w++)[\xad-]$")
# "Commented [JD1]:" in any language. Without the initials, only the word tells it from a citation.
_BALLOON = re.compile(r"(?:[A-Z]\w+ \[[^\W\d]|Commented \[)\w{0,9}\d\]:.*")
_SCAN_WORDS, _SCAN_COVER, _SCANNED_PAGES = 20, 0.4, 0.3
_UNMAPPED_SHARE, _MOST_LETTERS = 0.05, 2 * MAX_CHARACTERS
_FAINTEST = 0.12  # A share of the ink's contrast. Thin strokes cover only a part of each pixel.
_PROBLEMS = {
    "locked": "It is locked with a password. Ask for a copy without one.",
    "long": f"It has over {limits.PDF_PAGES} pages, the limit. Check that it is one essay.",
    "damaged": "It is damaged, or past the limits on time and memory. Ask for the file again.",
    "missing": "PDFs need pypdfium2, which is missing. Reinstall aes-sdk.",
}

Page = dict[str, Any]  # As pdf_worker.py writes it.


def read_pdf(content: bytes) -> Document:
    """Raise InputError for a scan without a text layer, and for a locked or damaged file."""
    worker, bounds = Path(__file__).with_name("pdf_worker.py"), (limits.PDF_PAGES, _MOST_LETTERS)
    pages = run_reader(
        worker, content, *bounds, seconds=limits.PDF_SECONDS, memory=limits.PDF_MEMORY
    )
    if isinstance(pages, str):
        raise InputError(_PROBLEMS[pages])
    scans = [len(page["words"]) < _SCAN_WORDS and page["covered"] > _SCAN_COVER for page in pages]
    if any(scans) and sum(scans) >= _SCANNED_PAGES * len(pages):
        raise InputError("It is a scan, with no text layer to score. Ask for the typed essay.")
    any_is_typed = any(map(_is_typed, pages))
    laid_out, comments = [], []
    for page in pages:
        words = _words(page, any_is_typed)
        comments.append(_balloons(words, page["size"][0]))
        laid_out.append(PageLines.of(_apart_from(words, comments[-1]), *page["size"]))
    drawn = [word for page in laid_out for line in page.lines for word in line.words]
    found = [[word for line in lines for word in line.words] for lines in paragraphs(laid_out)]
    body = [word for words in found for word in words]
    if not found:
        raise InputError(
            "It has no text layer: it is a scan, a drawing or empty. Ask for the typed essay."
        )
    length = sum(len(word.text) + 1 for word in body)
    if sum(page["unmapped"] for page in pages) > _UNMAPPED_SHARE * length:
        raise InputError("Its fonts do not say which letters they draw. Ask for it as .docx.")
    _mend_hyphens(body)
    transcript = _transcript(found)
    transcript.set_aside("".join(word.text + word.after for word in _apart_from(drawn, body)))
    for note in (note for page in pages for note in page["notes"]):
        transcript.set_aside(note)
    for balloons in filter(None, comments):
        transcript.set_aside("".join(w.text + (w.after and " ") for w in balloons), Ignored.COMMENT)
    return transcript.document(has_picture=any(page["covered"] for page in pages))


def _balloons(words: list[Word], width: float) -> list[Word]:
    """The words of Word's comments, which it prints under labels in the right margin."""
    for label, mark in pairwise(words):
        if label.left > width / 2 and _BALLOON.fullmatch(f"{label.text} {mark.text}"):
            edge = label.left - label.look.points / 2
            if not any(word.left < edge < word.right for word in words):
                return [word for word in words if word.left >= edge]
    return []


def _apart_from(words: list[Word], others: list[Word]) -> list[Word]:
    taken = set(map(id, others))
    return [word for word in words if id(word) not in taken]


def _is_typed(page: Page) -> bool:
    """Whether the page is real text, and not a scan with a layer of OCR text."""
    drawn = sum(word["is_drawn"] for word in page["words"])
    return page["covered"] <= _SCAN_COVER or drawn >= _SCAN_WORDS


def _words(page: Page, any_is_typed: bool) -> list[Word]:
    words, is_scan = [], not _is_typed(page)
    for word in page["words"]:
        look = _look(word, is_scan=is_scan, any_is_typed=any_is_typed)
        words.append(Word(word["text"], word["after"], word["typed_space"], look, *word["box"]))
    return words


def _look(word: dict[str, Any], *, is_scan: bool, any_is_typed: bool) -> Look:
    points, ink, opacity, is_invisible = word["pen"]
    ground = word["ground"] and tuple(word["ground"])
    look = Look(ink and tuple(ink), ground, points, opacity)
    # OCR lays its text unseen over the scan, or under it.
    if is_scan and ground and (is_invisible or not opacity or not any_is_typed):
        return Look(points=max(points, 6))
    if not any(map(str.isalnum, word["text"])):  # A dot may be too small to alter a pixel.
        is_unseen = is_invisible or not ground
    elif word["is_drawn"]:
        is_unseen = _is_faded(word["change"], look)
    else:
        is_unseen = not ground or sight(look) is not Sight.BLENDS_IN
    return look._replace(opacity=0.0) if is_unseen else look


def _is_faded(change: float | None, look: Look) -> bool:
    """Whether a word is drawn far fainter than its ink, as when a browser fades a group."""
    if not (change and look.ink and look.ground):
        return False
    full = max(abs(ink - ground) for ink, ground in zip(look.ink, look.ground, strict=True))
    return change < _FAINTEST * full


def _mend_hyphens(words: list[Word]) -> None:
    """Join words that break at a line's end. The hyphen stays unless the PDF hyphenates."""
    whole = {part for word in words for part in re.findall(r"[\w-]+", word.text.lower())}
    breaks = [
        (word, first[1].lower(), second[0].lower())
        for word, following in pairwise(words)
        if word.after == "\n"
        and (first := _BROKEN.search(word.text))
        and (second := re.match(r"\w+", following.text))
    ]
    breaks_words = any(start + end in whole for _, start, end in breaks)
    for word, start, end in breaks:
        is_writers = not breaks_words or f"{start}-{end}" in whole
        word.text, word.after = word.text[:-1] + ("-" if is_writers else ""), ""


def _transcript(found: list[list[Word]]) -> Transcript:
    transcript = Transcript()
    for words in found:
        if words[0].text[:1] in tuple(BULLETS):
            transcript.begin_item()
            words[0].text = words[0].text[1:]
        for word in words:
            space = " " if word.after and word is not words[-1] else ""
            transcript.write(word.text + space, word.look)
        if words[-1].after:  # Else a broken word goes on in the next line.
            transcript.end_item()
    return transcript
