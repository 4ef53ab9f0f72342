"""The one rule that admits an essay, for scoring, prompts, training and evaluating alike."""

import re
from typing import NamedTuple

from aes_sdk.core.flags import MAX_CHARACTERS, Flag
from aes_sdk.core.text.document import Document, Ignored, blanked
from aes_sdk.core.text.markup import as_document
from aes_sdk.core.text.prepared import Prepared, Prose, without_repeats
from aes_sdk.core.text.prose import find_prose
from aes_sdk.core.text.prose.template import NO_TEMPLATE, Template
from aes_sdk.core.text.words import has_words, normalise_plain

_LINK = re.compile(r"\b(?:https?://|www\.|(?:docs|drive)\.google\.com/)\S+", re.IGNORECASE)
_FEWEST_WORDS = 20  # Beside a picture or link, fewer are a caption and not the essay.
_TOO_LONG = (
    f"The essay is too long: over {MAX_CHARACTERS:,} characters. "
    "Check that it is one essay, and shorten or split it."
)


class Refusal(NamedTuple):
    """Why there is nothing to score. A blank essay is no error."""

    flag: Flag
    error: str | None = None
    document: Document = Document()


def admit(essay: object, template: Template = NO_TEMPLATE) -> Prose | Refusal:
    """The student's prose, or why a score would be meaningless or unjust.

    A caller that could not read an essay's file gives its Refusal in place of the text.
    """
    if isinstance(essay, Refusal):
        return essay
    if not isinstance(essay, str):
        return Refusal(Flag.UNREADABLE, not_text(essay))
    document = as_document(essay)
    if len(document) > MAX_CHARACTERS:
        return Refusal(Flag.TOO_LONG, _TOO_LONG, document)
    prose = find_prose(document, template)
    if problem := stands_elsewhere(prose.document):
        return Refusal(Flag.UNREADABLE, problem, document)
    return prose if has_words(prose.text) else Refusal(Flag.BLANK, None, prose.document)


def not_text(value: object) -> str:
    """The error for an essay that is no str."""
    return f"The essay is a {type(value).__name__}, not text. Give a str."


def stands_elsewhere(document: Document) -> str | None:
    """What to do, if the essay is in a picture or behind a link and not in this text."""
    # A link on a line of its own reads as a source, so sources count here.
    text = blanked(document, (s for s in document.spans if s.kind is not Ignored.REFERENCES))
    if len(text.split(maxsplit=_FEWEST_WORDS)) >= _FEWEST_WORDS:
        return None
    if document.has_picture:
        return "It holds a picture or scan, and next to no text. Ask for the typed essay."
    if document.has_link or _LINK.search(text):
        return "It holds a link, not the essay. Follow the link, and save the essay as a file."
    return None


def prepare(essay: str, template: Template = NO_TEMPLATE) -> Prepared:
    """All the text steps. An essay that is not admitted comes out without a word."""
    admitted = admit(essay, template)
    return without_repeats(Prose(Document(), "") if isinstance(admitted, Refusal) else admitted)


def normalise(text: str) -> str:
    """All that a reader sees of any text, prose or not, as one plainly punctuated line."""
    return normalise_plain(as_document(text))
