"""What a student is given: a web page with their essay marked up, or a letter in another format."""

import ctypes
import html
import io
import re
import textwrap
import unicodedata
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence

from aes_sdk.core.feedback.criteria import share_of
from aes_sdk.core.feedback.language_remarks import as_shown
from aes_sdk.core.feedback.sentences import quoted
from aes_sdk.core.feedback.types import OVERALL, Feedback, KeyPoint
from aes_sdk.formats.output.rows import shown_score
from aes_sdk.formats.pages import render
from aes_sdk.formats.pages.marks import paragraphs_of

_CONTEXT = 40  # Characters on each side of a mistake.
_MOST_LISTED = 40
_OOXML = "http://schemas.openxmlformats.org"
_ODF, _ODT = "urn:oasis:names:tc:opendocument:xmlns", "application/vnd.oasis.opendocument.text"
# In points. The width suits both A4 and US Letter.
_PAGE, _MARGIN, _FONT_SIZE, _LEADING, _PDF_COLUMNS = (595, 792), 60, 11, 16, 80


def student_page(name: str, feedback: Feedback, *, with_score: bool) -> bytes:
    """A document for one student."""
    return student_pages([(name, feedback)], with_score=with_score).encode(errors="replace")


def student_pages(named: Iterable[tuple[str, Feedback]], *, with_score: bool) -> str:
    """A sheet for each name and feedback. Even `with_score`, only a ready score is shown."""
    helpers = {"marked_up": marked_up, "what_changed": _what_changed, "shown_points": shown_points}
    return render("student_pages.html", named=named, with_score=with_score, **helpers)


def marked_up(feedback: Feedback) -> str:
    """The essay as HTML, with its marks, their explanations and the teacher's notes beside it.

    All text is escaped. Its styles are in student_pages.css. With a concern, it is empty.
    """
    if feedback.result.concerns:
        return ""
    return render("essay.html", paragraphs=paragraphs_of(feedback))


def _what_changed(feedback: Feedback, with_score: bool) -> list[str]:
    from aes_sdk.core.feedback.revision import changes  # Scoring must not wait for it.

    if not (earlier := feedback.earlier):
        return []
    comparison, noticed = changes(earlier, feedback)
    if not (noticed and with_score and earlier.result.ready):
        return noticed
    old, new = earlier.result, feedback.result
    for name, change in comparison.moved.items():
        if name == OVERALL or (name in feedback.criteria and feedback.criteria[name].distinct):
            what = "Your mark" if name == OVERALL else f"Your mark for “{name}”"
            was, now = (shown_score(each.criteria.get(name, each)) for each in (old, new))
            noticed.append(f"{what} has gone {'up' if change > 0 else 'down'} from {was} to {now}.")
    return noticed


def shown_points(feedback: Feedback) -> Sequence[KeyPoint]:
    """None while the work is in review. With full marks, no point is left to check."""
    if feedback.result.needs_review:
        return ()
    return [point for point in feedback.points if point.made or share_of(feedback.result) < 1]


def letter(feedback: Feedback, suffix: str) -> bytes:
    """The feedback as a .docx, .odt, .pdf or .rtf file, or for any other suffix as plain text."""
    spaced = (re.sub(r"\s", " ", text) for text in _paragraphs(feedback))  # A tab is unprintable.
    paragraphs = ["".join(filter(str.isprintable, text)) for text in spaced]
    return _WRITERS.get(suffix, _text)(paragraphs)


def _paragraphs(feedback: Feedback) -> Iterator[str]:
    yield "Feedback on your essay"
    if feedback.result.concerns:  # Only the teacher's comment, if there is one.
        yield from feedback.comment.splitlines()
        return
    if noticed := _what_changed(feedback, with_score=False):
        yield from ("Since your last draft:", *noticed)
    if feedback.strengths:
        yield from ("What works:", *feedback.strengths, "Next steps:", *feedback.next_steps)
        if feedback.weaker_criterion:
            yield f"On the rubric, “{feedback.weaker_criterion}” is where you have most to gain."
    else:
        yield from feedback.comment.splitlines()
    if points := shown_points(feedback):
        yield "Key points:"
        yield from (f"{'You made this' if p.made else 'Not clear yet'}: {p.text}" for p in points)
    for start, end, note in feedback.notes:
        yield f"Your teacher, on {quoted(feedback.text[start:end])}: {note}"
    if mistakes := feedback.mistakes[:_MOST_LISTED]:
        yield "Places to check:" if mistakes == feedback.mistakes else "The first places to check:"
        for number, mistake in enumerate(mistakes, 1):
            written, right = as_shown(feedback.text, mistake)
            change = f" Try “{right}”." if right else ""
            place = _in_context(feedback.text, mistake.end - len(written), mistake.end)
            yield f"{number}. {mistake.kind.title()}: “{place}”{change} {mistake.explanation}"
    # A teacher's comment comes without next steps.
    did = "wrote this feedback" if feedback.next_steps else "checked your text"
    yield f"A computer program {did}. It can be wrong: ask your teacher if in doubt."


def _in_context(text: str, start: int, end: int) -> str:
    """The mistake in brackets, between a few whole words."""
    before = text[max(start - _CONTEXT, 0) : start].rpartition("\n")[2]
    after = text[end : end + _CONTEXT].partition("\n")[0]
    if len(before) == _CONTEXT:
        before = "…" + before.partition(" ")[2]
    if len(after) == _CONTEXT:
        after = after.rpartition(" ")[0] + "…"
    return " ".join(f"{before}[{text[start:end]}]{after}".split())


def zipped(files: dict[str, bytes], packing: int = zipfile.ZIP_DEFLATED) -> bytes:
    """A zip of the files. It has no dates, so the same files give the same bytes."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, packing)
    return buffer.getvalue()


def _text(paragraphs: list[str]) -> bytes:
    return ("\n\n".join(paragraphs) + "\n").encode("utf-8-sig")


def _rtf(paragraphs: list[str]) -> bytes:
    def escaped(character: str) -> str:
        if character.isascii() and character not in "\\{}":
            return character
        units = memoryview(character.encode("utf-16-le")).cast("h")
        return "".join(f"\\u{unit}?" for unit in units)

    body = "".join("".join(map(escaped, text)) + "\\par\n" for text in paragraphs)
    return ("{\\rtf1\\ansi\\sa160 " + body + "}").encode()


def _docx(paragraphs: list[str]) -> bytes:
    spaced = '<w:pPr><w:spacing w:after="160"/></w:pPr>'
    body = "".join(f"<w:p>{spaced}<w:r><w:t>{html.escape(p)}</w:t></w:r></w:p>" for p in paragraphs)
    parts = {
        "[Content_Types].xml": f'<Types xmlns="{_OOXML}/package/2006/content-types">'
        '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.'
        'relationships+xml"/><Override PartName="/word/document.xml" ContentType="application/vnd.'
        'openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>',
        "_rels/.rels": f'<Relationships xmlns="{_OOXML}/package/2006/relationships"><Relationship '
        f'Id="main" Type="{_OOXML}/officeDocument/2006/relationships/officeDocument" '
        'Target="word/document.xml"/></Relationships>',
        "word/document.xml": f'<w:document xmlns:w="{_OOXML}/wordprocessingml/2006/main">'
        f"<w:body>{body}</w:body></w:document>",
    }
    return zipped({name: xml.encode() for name, xml in parts.items()})


def _odt(paragraphs: list[str]) -> bytes:
    body = "<text:p/>".join(f"<text:p>{html.escape(text)}</text:p>" for text in paragraphs)
    parts = {
        "mimetype": _ODT,
        "META-INF/manifest.xml": f'<manifest:manifest xmlns:manifest="{_ODF}:manifest:1.0">'
        f'<manifest:file-entry manifest:full-path="/" manifest:media-type="{_ODT}"/>'
        '<manifest:file-entry manifest:full-path="content.xml" manifest:media-type="text/xml"/>'
        "</manifest:manifest>",
        "content.xml": f'<office:document-content xmlns:office="{_ODF}:office:1.0" '
        f'xmlns:text="{_ODF}:text:1.0"><office:body><office:text>{body}</office:text></office:body>'
        "</office:document-content>",
    }
    # The format wants its first entry unpacked.
    return zipped({name: xml.encode() for name, xml in parts.items()}, zipfile.ZIP_STORED)


def _pdf(paragraphs: list[str]) -> bytes:
    import pypdfium2
    from pypdfium2 import raw

    lines = [line for text in paragraphs for line in (*textwrap.wrap(text, _PDF_COLUMNS), "")]
    document, on_a_page = pypdfium2.PdfDocument.new(), (_PAGE[1] - 2 * _MARGIN) // _LEADING
    for first in range(0, len(lines) - 1, on_a_page):
        page = document.new_page(*_PAGE)
        for row, line in enumerate(lines[first : first + on_a_page]):
            if line:
                # The standard font has only Western European letters.
                western = unicodedata.normalize("NFC", line).encode("cp1252", "replace") + b"\0"
                wide = ctypes.create_string_buffer(western.decode("cp1252").encode("utf-16-le"))
                run = raw.FPDFPageObj_NewTextObj(document, b"Helvetica", _FONT_SIZE)
                raw.FPDFText_SetText(run, ctypes.cast(wide, raw.FPDF_WIDESTRING))
                height = _PAGE[1] - _MARGIN - row * _LEADING
                raw.FPDFPageObj_Transform(run, 1, 0, 0, 1, _MARGIN, height)
                raw.FPDFPage_InsertObject(page, run)
        page.gen_content()
    document.save(buffer := io.BytesIO())
    document.close()
    return buffer.getvalue()


_WRITERS: dict[str, Callable[[list[str]], bytes]] = {
    ".docx": _docx,
    ".odt": _odt,
    ".pdf": _pdf,
    ".rtf": _rtf,
    ".doc": _rtf,  # Word opens RTF under that name.
}
