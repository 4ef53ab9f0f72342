"""One essay file to its text. Each format's library is imported when that format comes up."""

import html
import re
from itertools import islice
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any, NamedTuple

from aes_sdk.core.errors import InputError
from aes_sdk.core.flags import MAX_CHARACTERS
from aes_sdk.core.text.admission import stands_elsewhere
from aes_sdk.core.text.document import Document, Ignored, Span
from aes_sdk.core.text.markup import (
    LONGEST_MARKUP,
    MOST_TAGS,
    as_document,
    is_too_long,
    without_pictures,
)
from aes_sdk.core.text.words import words
from aes_sdk.formats import limits
from aes_sdk.formats.records import FileEntry, Warn
from aes_sdk.formats.streams import OLD_OFFICE, decode

if TYPE_CHECKING:
    from aes_sdk.core.text.markup.page import Page

PLAIN_SUFFIXES = (".txt", ".text", "")
_MARKDOWN, HTML_SUFFIXES = (".md", ".markdown"), (".html", ".htm", ".xhtml")
# A .doc is often RTF or .docx by another name.
_BINARY = (".docx", ".doc", ".odt", ".rtf", ".pdf")
ESSAY_SUFFIXES = (*PLAIN_SUFFIXES, *_MARKDOWN, *HTML_SUFFIXES, *_BINARY)
SAVE_AS = "Save the essay as .docx, .odt, .rtf, .pdf, .html, .md or .txt."
_PICTURE = "It is a picture, and has no text to score. Ask for the typed essay."
_LINK = "It is a link, not the essay. Follow the link, and save the essay as a file."
_PICTURES = (".jpg", ".jpeg", ".png", ".gif", ".heic", ".webp", ".tif", ".tiff", ".bmp")
_REFUSALS = {
    **dict.fromkeys(_PICTURES, _PICTURE),
    **dict.fromkeys((".url", ".webloc", ".gdoc", ".lnk"), _LINK),
    ".zip": "It is a nested zip, and those are not opened. Unpack it.",
}
_ENCRYPTED_WORD = "EncryptedPackage".encode("utf-16-le")
_CRITIC_COMMENT = re.compile(r"\{>>([^{}]*?)<<\}")  # CriticMarkup, which Markdown editors write.
_FRONT_MATTER = re.compile(r"\A---\r?\n(?:[\w -]+:.*\n)(?:.+\n)*?---\r?\n")
_HEADING_LINES, _HEADING_WORDS, _HEADING_CHARACTERS = 5, 10, 2000
_NAME_LINE = re.compile(r"\s*(student|(student )?name)\s*:", re.IGNORECASE)


class EssayFile(NamedTuple):
    """What one file holds."""

    document: Document
    heading: str | None = None  # Of a page that Canvas wrote: "assignment: student".
    error: str | None = None  # Why it has no essay to score. Its words may still be a concern.


def format_suffix(name: str) -> str:
    """The ending that tells a file's format, in lower case and without ".gz"."""
    return PurePosixPath(name.lower().removesuffix(".gz")).suffix


def is_handed_in(name: str) -> bool:
    """Whether a student could have meant a file of this name as an essay."""
    return refusal(name) in (None, _PICTURE, _LINK)


def refusal(name: str) -> str | None:
    """Why a file of this name is not opened, or None if it can hold an essay."""
    if (suffix := format_suffix(name)) in ESSAY_SUFFIXES:
        return None
    return _REFUSALS.get(suffix, f"{suffix} files cannot be read as essays. {SAVE_AS}")


def read_essay_file(entry: FileEntry, warn: Warn) -> EssayFile:
    """The file's essay, or the reason why it has none, with any words that it still shows."""
    if problem := refusal(entry.name):
        return EssayFile(Document(), error=problem)
    try:
        return _read(entry.read(), entry.name, warn)
    except InputError as error:
        return EssayFile(Document(), error=error.message)


def mark_name(text: Document, student: str = "") -> Document:
    """Mark short lines at the top that give the student's name. Sentences stay."""
    name, spans = "".join(words(student)), []
    lines = re.finditer(r"[^\r\n]*\S[^\r\n]*", text[:_HEADING_CHARACTERS])
    for line in islice(lines, _HEADING_LINES):
        line_words = words(line[0])
        if len(line_words) > _HEADING_WORDS or line.end() == _HEADING_CHARACTERS:
            break
        is_sentence = line[0].rstrip().endswith((".", "!", "?"))
        if not is_sentence and (_NAME_LINE.match(line[0]) or _has_name(line_words, name)):
            spans.append(Span(Ignored.HEADING, *line.span()))
    return text.marked(spans)


def _has_name(line: list[str], name: str) -> bool:
    """Whether two or more of the words in a row spell the name, surname first or last."""
    runs = (line[start:end] for end in range(len(line) + 1) for start in range(end - 1))
    return any("".join(run[cut:] + run[:cut]) == name for run in runs for cut in range(len(run)))


def read_document(content: bytes, name: str, warn: Warn, most: int = MAX_CHARACTERS) -> EssayFile:
    """Raise InputError if the file has no text to score, or only a part of the essay.

    A text of over `most` characters may be cut off, but never to fewer than that.
    """
    if (file := _read(content, name, warn, most)).error:
        raise InputError(file.error)
    return file


def _read(content: bytes, name: str, warn: Warn, most: int = MAX_CHARACTERS) -> EssayFile:
    suffix, heading = format_suffix(name), None
    seen = _by_content(content)
    if seen is None:
        if suffix in _BINARY:
            state = "damaged, or not what its name says" if content else "empty"
            raise InputError(f"It is {state}. Ask for the file again.")
        if suffix in HTML_SUFFIXES:
            seen, heading = _web_page(_markup(content, name, warn), name)
        elif suffix in _MARKDOWN:
            seen = _markdown(_markup(content, name, warn))
        else:
            return EssayFile(as_document(decode(content, name, warn, most)))
    problem = stands_elsewhere(seen)  # In a picture, or behind a link.
    return EssayFile(seen, error=problem) if problem else EssayFile(seen, heading)


def _by_content(content: bytes) -> Document | None:
    if content.startswith(b"PK\x03\x04"):
        from aes_sdk.formats.documents import docx, odt, office

        package = office.Package(content)
        main = package.part(r"word/document\d*\.xml")
        return odt.read_odt(package) if main == office.NO_PART else docx.read_docx(main, package)
    if content[:1024].lstrip().startswith(b"%PDF-"):
        from aes_sdk.formats.documents.pdf import read_pdf

        return read_pdf(content)
    if content[:1024].lstrip(b"\xef\xbb\xbf \r\n").startswith(b"{\\rtf"):
        from aes_sdk.formats.documents.rtf import read_rtf

        return read_rtf(content)
    if content.startswith(OLD_OFFICE):
        if _ENCRYPTED_WORD in content:
            raise InputError("It is locked with a password. Ask for a copy without one.")
        raise InputError(f"It is locked with a password, or in Word's old format. {SAVE_AS}")
    if content.startswith((b"\x89PNG", b"\xff\xd8\xff", b"GIF8")):
        raise InputError(_PICTURE)
    return None


def _markup(content: bytes, name: str, warn: Warn) -> str:
    source = decode(content, name, warn, limits.MARKUP)
    limits.check_size(len(source), limits.MARKUP)
    return source


def _web_page(source: str, name: str) -> tuple[Document, str | None]:
    page = _page(without_pictures(source))
    if page.redirects or re.search(r"_\w+_link\.html$", name):
        raise InputError(_LINK)
    heading = " ".join(page.heading.split())
    is_title = heading == " ".join(page.title.split())
    looks_like_canvas = is_title and re.search(r"</h1>\s*<div", source)
    if ": " in heading and (looks_like_canvas or name.endswith("_text.html")):
        return page.below_heading, heading
    return page.document, None


def _markdown(source: str) -> Document:
    from markdown_it import MarkdownIt

    if len(source := without_pictures(source)) > MAX_CHARACTERS:
        return Document(source)  # It will be refused as too long, so skip the slow parsing.
    # Students indent paragraphs, and mean no code by it.
    parser = MarkdownIt("commonmark").enable(["strikethrough", "table"]).disable("code")
    notes = [*_FRONT_MATTER.findall(source), *_CRITIC_COMMENT.findall(source)]
    found: dict[str, Any] = {}
    page = parser.render(_CRITIC_COMMENT.sub("", _FRONT_MATTER.sub("", source)), found)
    # A link's definition is never shown, so "[//]: # (words)" is a usual way to write a comment.
    links = [*found.get("references", {}).values(), *found.get("duplicate_refs", ())]
    notes += [link["title"] for link in links]
    comments = "".join(f"<!-- {html.escape(note)} -->" for note in notes if note)
    return _page(comments + page, names_tags=True).document


def _page(source: str, *, names_tags: bool = False) -> "Page":
    from aes_sdk.core.text.markup.page import Page

    if is_too_long(source):
        raise InputError(
            f"It has over {LONGEST_MARKUP:,} characters of markup or {MOST_TAGS:,} tags, the "
            f"limit. {SAVE_AS}"
        )
    return Page(source, names_tags=names_tags)
