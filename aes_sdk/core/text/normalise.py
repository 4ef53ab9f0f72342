"""Removes every difference between two texts that says nothing about the writing."""

import re
import unicodedata

from aes_sdk.core.text.lookalikes import fold_lookalikes

# Control and format characters, variation selectors, fillers and lone surrogates.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u034f\u0600-\u0605\u061c\u115f\u1160\u17b4\u17b5"
    "\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3164\ud800-\udfff\ufe00-\ufe0f\ufeff"
    "\uffa0\ufff0-\ufffd\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)
# Windows-1252 quotes and dashes that were once read as Latin-1 control characters.
_MISREAD_PUNCTUATION = dict(zip("\x91\x92\x93\x94\x96\x97", "''\"\"--", strict=True))
_PLAIN_PUNCTUATION = (
    dict.fromkeys("\u2018\u2019\u201a\u201b\u2032\u02bc\u2039\u203a", "'")
    | dict.fromkeys("\u201c\u201d\u201e\u201f\xab\xbb", '"')
    | dict.fromkeys("\u2010\u2012\u2013\u2014\u2015\u2212", "-")
    | {"\u2800": " "}
)
# Unicode normalisation sorts a letter's marks in quadratic time, and no language has over 30.
_MARK = r"(?:[^\w\s\x00-\x7f]|[\uff9e\uff9f])"
_PILE_OF_MARKS = re.compile(f"({_MARK}{{30}}){_MARK}++")
_DASH_RUN = re.compile("--+")
# Where an export dropped a paragraph break: "end.Next", "Dear Sir,I" or "TitleFirst".
# It starts with the capital and looks back, because re finds a first letter far faster.
_LOST_BREAK = re.compile(r"[A-Z](?:(?<=[a-z0-9)\"'][.!?,:;].)|(?<=[.!?][\"')].)|(?<=[a-z]{2}.))")
_ASCII_INVISIBLE = bytes(code for code in range(128) if _INVISIBLE.match(chr(code)))


def normalise_plain(text: str) -> str:
    """Text whose markup is gone, as one line of plainly punctuated words.

    Paragraph breaks go too. LMS exports lose them, so no score may depend on them.
    """
    # Most essays are ASCII but for their quotes and spaces, and can take a short way.
    plain = with_plain_punctuation(text)
    if plain.isascii():
        text = plain.encode().translate(None, _ASCII_INVISIBLE).decode()
    else:
        text = _INVISIBLE.sub("", _replaced(text, _MISREAD_PUNCTUATION))
        text = unicodedata.normalize("NFKC", _PILE_OF_MARKS.sub(r"\1", text))
        # NFKC turns accent keys typed as quotes into a space and a combining mark.
        text = text.replace(" \u0301", "'").replace(" \u0308", '"')
        text = fold_lookalikes(_replaced(text, _PLAIN_PUNCTUATION))
    text = _LOST_BREAK.sub(lambda capital: " " + capital[0], _DASH_RUN.sub("-", text))
    return " ".join(text.split())


def with_plain_punctuation(text: str) -> str:
    """Quotes, dashes and no-break spaces in ASCII, each character in its place."""
    return text if text.isascii() else _replaced(text.replace("\xa0", " "), _PLAIN_PUNCTUATION)


def _replaced(text: str, plain: dict[str, str]) -> str:
    """What str.translate would do, in a tenth of its time."""
    for character in filter(text.__contains__, plain):
        text = text.replace(character, plain[character])
    return text
