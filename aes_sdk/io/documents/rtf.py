"""RTF through striprtf, after taking out the struck, deleted and hidden text that it would keep."""

import re
from collections.abc import Iterator

from striprtf.striprtf import rtf_to_text

from aes_sdk.errors import InputError
from aes_sdk.flags import MAX_CHARACTERS
from aes_sdk.io import limits
from aes_sdk.io.archives import too_large
from aes_sdk.text.document import Document

_TOKEN = re.compile(r"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|\\'[0-9a-fA-F]{2}|\\.|[{}]|[^\\{}]+", re.S)
_EFFECTS = {"strike", "striked", "deleted", "v"}
# Groups that hold no part of the essay. Pictures are most of a file's size.
_DROPPED = {"pict", "objdata", "fldinst", "listtext", "pntext", "NeXTGraphic", "stylesheet"}
_CHARACTERS = {"u", "emdash", "endash", "bullet", "lquote", "rquote", "ldblquote", "rdblquote"}
_MOST_TOKENS = 10 * MAX_CHARACTERS
_DAMAGED = "It is damaged or cut off. Ask for the file again."


def read_rtf(content: bytes) -> Document:
    if len(content) > limits.MARKUP:
        raise too_large(limits.MARKUP)
    # Raw bytes have no place in RTF, but some programs write them: in UTF-8 or in the code page.
    try:
        source = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        source = content.decode("cp1252", "replace")
    kept = "".join(_kept(source.lstrip()))
    if len(kept) > _MOST_TOKENS:
        return Document(kept)  # To be refused as too long, without the wait.
    try:
        text = rtf_to_text(kept, errors="replace")
    except Exception as error:  # striprtf raises whatever a bad number or code page causes.
        raise InputError(_DAMAGED) from error
    # A character beyond 65,535 is written as two halves.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return Document(
        text,
        has_picture="\\pict" in source or "\\NeXTGraphic" in source,
        has_link="HYPERLINK" in source,
    )


def _kept(source: str) -> Iterator[str]:
    groups: list[frozenset[str]] = []  # What hides the text in each open group.
    position = 0
    for _ in range(_MOST_TOKENS):
        if not (token := _TOKEN.match(source, position)):
            break
        position, word = token.end(), token[1]
        if token[0] == "{":
            groups.append(groups[-1] if groups else frozenset())
            if len(groups) > limits.XML_DEPTH:
                break
            yield "{"
        elif token[0] == "}":
            groups.pop()
            yield "}"
            if not groups:
                return
        elif word == "bin":
            position += max(int(token[2] or 0), 0)
        elif word in _EFFECTS:
            groups[-1] = groups[-1] - {word} if token[2] == "0" else groups[-1] | {word}
        elif word in _DROPPED:
            groups[-1] |= {word}
        elif word in ("cell", "row"):  # striprtf would draw the table with bars.
            yield "\\par "
        else:
            groups[-1] -= _EFFECTS if word == "plain" else set()
            is_text = word is None or word in _CHARACTERS
            if not (groups[-1] and (is_text or groups[-1] & _DROPPED)):
                # The space ends a control word, now that the next one may have gone.
                yield token[0].rstrip(" ") + " " if word else token[0]
    raise InputError(_DAMAGED)
