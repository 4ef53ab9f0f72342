"""Tells HTML, as an LMS hands it over, from plain text. The parser loads only when it is needed."""

import html
import re

from aes_sdk.core.flags import MAX_CHARACTERS
from aes_sdk.core.text.comments import without_comments
from aes_sdk.core.text.document import Document, blanked
from aes_sdk.core.text.markup.tags import Tags

LONGEST_MARKUP = 10 * MAX_CHARACTERS  # Without its pasted pictures.
MOST_TAGS = MAX_CHARACTERS // 2
_PASTED_PICTURE = re.compile(r"data:[\w/+.-]{1,50};base64,[\w+/=\s]*+")


def is_html(text: str) -> bool:
    """Whether tags shape the text. Merely naming one, as in "the <p> tag", does not."""
    return "<" in text and Tags(text).shape_the_text


def as_document(text: str) -> Document:
    """What a reader sees. Plain text, and markup too long to parse, lose only exported comments."""
    if isinstance(text, Document):
        return text
    if "<" in text:
        source = without_pictures(text) if len(text) > MAX_CHARACTERS else text
        if not is_too_long(source) and (tags := Tags(source)).shape_the_text:
            from aes_sdk.core.text.markup.page import Page

            is_typed = not tags.begin_the_text
            return Page(source, names_tags=is_typed, keeps_lines=is_typed).document
    return without_comments(Document(text)) if "[a]" in text else Document(text)


def as_source(text: str) -> str:
    """A plain str, for a file or a cell, in which `as_document` finds the same prose again."""
    if not isinstance(text, Document):
        return text
    plain = blanked(text, text.spans)
    return f"<pre>{html.escape(plain, quote=False)}</pre>" if is_html(plain) else plain


def is_too_long(source: str) -> bool:
    """Whether markup is past the limits, so that no essay short enough to score can be in it."""
    return len(source) > LONGEST_MARKUP or (
        len(source) > MAX_CHARACTERS and source.count("<") > MOST_TAGS
    )


def without_pictures(source: str) -> str:
    """The markup without the data of its pasted pictures, which is most of its length."""
    return _PASTED_PICTURE.sub("data:,", source)
