"""Removes every difference between two texts that says nothing about the writing."""

import re
import unicodedata

from aes_sdk.text.lookalikes import fold_lookalikes
from aes_sdk.text.markup import visible
from aes_sdk.text.words import words

# Control and format characters, variation selectors, fillers and lone surrogates.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u034f\u0600-\u0605\u061c\u115f\u1160\u17b4\u17b5"
    "\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3164\ud800-\udfff\ufe00-\ufe0f\ufeff"
    "\uffa0\ufff0-\ufffd\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)
# Windows-1252 quotes and dashes that were once read as Latin-1 control characters.
_MISREAD_PUNCTUATION = str.maketrans("\x91\x92\x93\x94\x96\x97", "''\"\"--")
_PLAIN_PUNCTUATION = str.maketrans(
    dict.fromkeys("\u2018\u2019\u201a\u201b\u2032\u02bc\u2039\u203a", "'")
    | dict.fromkeys("\u201c\u201d\u201e\u201f\xab\xbb", '"')
    | dict.fromkeys("\u2010\u2012\u2013\u2014\u2015\u2212", "-")
    | {"\u2800": " "}
)
_ASCII_LETTER = re.compile("[a-zA-Z]")
_DASH_RUN = re.compile("--+")
# Where an export dropped a paragraph break: "end.Next", "Dear Sir,I" or "TitleFirst".
_LOST_BREAK = re.compile(r"(?:(?<=[a-z0-9)\"'][.!?,:;])|(?<=[.!?][\"')])|(?<=[a-z]{2}))(?=[A-Z])")


def normalise(text: str) -> str:
    """Return the essay as one line of plainly punctuated words, without any HTML.

    Paragraph breaks go too. LMS exports lose them, so no score may depend on them.
    """
    text = visible(text).text
    if text.isascii():
        text = _INVISIBLE.sub("", text)
    else:
        text = _INVISIBLE.sub("", text.translate(_MISREAD_PUNCTUATION))
        text = unicodedata.normalize("NFKC", text)
        # NFKC turns accent keys typed as quotes into a space and a combining mark.
        text = text.replace(" \u0301", "'").replace(" \u0308", '"')
        text = fold_lookalikes(text.translate(_PLAIN_PUNCTUATION))
    text = _LOST_BREAK.sub(" ", _DASH_RUN.sub("-", text))
    return " ".join(text.split())


def is_blank(text: str) -> bool:
    """Whether the text has no words."""
    return not (("<" not in text and _ASCII_LETTER.search(text)) or words(normalise(text)))
