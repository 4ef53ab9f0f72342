"""What can be told of a word without its neighbours. It is worked out once, and remembered."""

import re
from dataclasses import dataclass
from functools import lru_cache

from aes_sdk.core.feedback.mistakes.rules import RULES_FOR, STOP, Rules
from aes_sdk.core.feedback.mistakes.words import Fix, fix_for
from aes_sdk.core.text.english import FUNCTION_WORDS
from aes_sdk.core.text.spelling import dictionary

_LONGEST = 40
_REMEMBERED = 20_000
# Not a web address, a number, a formula or the first half of a word that a line's end has cut.
_PLAIN = re.compile(r"""(["'(\[]*)([A-Za-z]+(?:['-][A-Za-z]+)*)([.,;:!?"')\]]*)""")
_CRAMPED = re.compile(r"[a-z]{2,},[a-z]{2,}(?=[.,!?]?$)")
_ABBREVIATIONS = frozenset(
    "al approx apr aug ave co corp dec dept dr eg esp est etc ect ex feb fig ft gov hr hrs ie inc"
    " jan jr lb lbs ltd max min mr mrs ms mt nov oct oz par para pg pp prof sec sept sr st vol"
    " vs".split()
)


@dataclass(slots=True)
class Token:
    """What stands between two spaces."""

    word: str = ""  # As written, without the punctuation around it. Empty, if it is no plain word.
    lower: str = ""
    offset: int = 0  # Of the word in the token.
    as_previous: str = STOP  # How the rules see it from the next word, ...
    as_following: str = STOP  # ... and from the one before.
    ends_sentence: bool = False
    fix: Fix | None = None  # If it is wrong wherever it stands, unless it is a name.
    rules: Rules | None = None


EDGE = Token(ends_sentence=True)  # Before the first word, and after the last.
_OTHER = "?"  # A neighbour that no rule names.
_NO_WORD = Token(as_previous=_OTHER, as_following=_OTHER)


def tokens_of(pieces: list[str]) -> list[Token]:
    """One for each piece of a text that was split at its spaces."""
    if max(map(len, pieces)) > _LONGEST:  # No word, and too long to remember.
        pieces = [piece if len(piece) <= _LONGEST else "" for piece in pieces]
    return list(map(_token, pieces))


@lru_cache(_REMEMBERED)
def _token(piece: str) -> Token:
    if cramped := _CRAMPED.match(piece):
        word = cramped[0]
        return Token(word, word, 0, _OTHER, _OTHER, fix=("punctuation", word.replace(",", ", ")))
    if not (plain := _PLAIN.fullmatch(piece)):
        return _NO_WORD
    before, word, after = plain.groups()
    lower = word.lower()
    is_name = word != lower and (lower not in FUNCTION_WORDS or lower in ("may", "will"))
    is_short = after.startswith(".") and (len(word) == 1 or lower in _ABBREVIATIONS)
    is_item = after.startswith(")") and len(word) == 1
    may_own = after.startswith("'")  # "a students' union"
    return Token(
        word,
        lower,
        len(before),
        STOP if after else _OTHER if is_name and lower in FUNCTION_WORDS else lower,
        STOP if before else _OTHER if is_name else lower,
        after in (".", "?", "!") and not is_short and (word == lower or lower in dictionary()),
        None if is_short or is_item or "[" in before else fix_for(lower),
        None if may_own else RULES_FOR.get(lower),
    )
