"""From plain text to normalised text, its sentences and its words.

These steps run on every essay, so ASCII takes shorter ways than their definitions do.
tests/test_shortcuts.py holds each against its plain definition.
"""

import re
import struct
import unicodedata
import zlib
from collections.abc import Callable, Iterable
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aes_sdk.core.text.lookalikes import fold_lookalikes

Hashes = NDArray[np.uint32]
Positions = NDArray[np.int64]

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
# Where an export dropped a paragraph break: "end.Next", "Dear Sir,I" or "TitleFirst".
# It starts with the capital and looks back, because re finds a first letter far faster.
_LOST_BREAK = re.compile(r"[A-Z](?:(?<=[a-z0-9)\"'][.!?,:;].)|(?<=[.!?][\"')].)|(?<=[a-z]{2}.))")
_SPACES, _DASHES = re.compile("  +"), re.compile("--+")
_ASCII_INVISIBLE = bytes(code for code in range(128) if _INVISIBLE.match(chr(code)))
_ASCII_SPACES = bytes(32 if chr(code).isspace() else code for code in range(256))

_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*")
# The same words from ASCII, several times faster: blank out all else, and split.
_ONLY_WORDS = bytes(
    ord(letter.lower() if letter.isascii() and (letter.isalnum() or letter in "'\n") else " ")
    for letter in map(chr, range(256))
)
_QUOTE = re.compile(r"'(?:(?![a-z0-9])|(?<![a-z0-9]'))")
# A stop after a lone letter is an initial; one between digits is a decimal point.
_SENTENCE_END = re.compile(r"[.!?](?<!\b[A-Za-z]\.)(?!(?<=\d\.)\d)[.!?\"')]*")
_ACCENT = re.compile("[\u0300-\u036f]")

# The small words of English. They mark a text as English, and say nothing about its topic.
_LISTED = """
a about after again against all almost also although always am an and another any anyone anything
are aren't around as at away back be because been before being between both but by can can't cannot
could couldn't did didn't do does doesn't doing don't done down during each either else even ever
every everyone everything few for from get gets getting go goes going got had has have haven't
having he he's her here him his how however i i'm i've if in into is isn't it it's its just let like
lot made make makes many may me might more most much must my never no not nothing now of off on once
one only or other others our out over own really said same say says she should shouldn't since so
some someone something still such than that that's the their them then there there's these they
they're thing things this those though through to too under until up us very was wasn't way we well
were what when where whether which while who why will with without won't would wouldn't yet you
you're your cant didnt doesnt dont im thats wont
"""
FUNCTION_WORDS = frozenset(_LISTED.split())
# They make up about half of English prose, and under a tenth of other languages'.
_ENGLISH_SHARE = 0.2
_WORDS_TO_TELL, _PASSAGE_WORDS, _FOREIGN_PASSAGES = 12, 40, 0.3

_STEM_LETTERS = 6
_CONSONANT = "[bcdfghjklmnpqrstvwxz]"
_MASH = re.compile(
    rf"^{_CONSONANT}{{4}}|{_CONSONANT}{{6}}|^{_CONSONANT}{{3}}$|([a-z])\1\1|[a-z]{{30}}"
    r"|asd|sdf|dfg|fgh|ghj|hjk|jkl|lkj|kjh|dsa|qwe|uiop|zxc|xcv|cvb|vbn"
)
# A word's identity is Python's hash of it, so it holds only within one process.
_FACTS = np.dtype(
    [("identity", "<i8"), ("length", "<i4"), ("stem", "<u4")]
    + [(name, "?") for name in ("is_term", "is_function", "is_mash")],
    align=True,
)
_PACK = struct.Struct("<qiI???5x").pack
_MEMO_BUDGET = 400_000  # Characters: about 20,000 ordinary words, or 4 MB.
_ENTRY_COST = 12


def normalise_plain(text: str) -> str:
    """One line of plainly punctuated words, without differences that say nothing of the writing.

    Paragraph breaks go too. LMS exports lose them, so no embedding may depend on them.
    """
    plain = with_plain_punctuation(text)
    if plain.isascii():
        text = plain.encode().translate(_ASCII_SPACES, _ASCII_INVISIBLE).decode()
    else:
        text = _INVISIBLE.sub("", _replaced(text, _MISREAD_PUNCTUATION))
        text = unicodedata.normalize("NFKC", _PILE_OF_MARKS.sub(r"\1", text))
        # NFKC turns accent keys typed as quotes into a space and a combining mark.
        text = text.replace(" \u0301", "'").replace(" \u0308", '"')
        text = " ".join(fold_lookalikes(_replaced(text, _PLAIN_PUNCTUATION)).split())
    text = _LOST_BREAK.sub(lambda capital: " " + capital[0], text)
    return _DASHES.sub("-", _SPACES.sub(" ", text)).strip()


def with_plain_punctuation(text: str) -> str:
    """Quotes, dashes and no-break spaces in ASCII, each character in its place."""
    return text if text.isascii() else _replaced(text.replace("\xa0", " "), _PLAIN_PUNCTUATION)


def _replaced(text: str, plain: dict[str, str]) -> str:
    """What str.translate would do, in a tenth of its time."""
    for character in filter(text.__contains__, plain):
        text = text.replace(character, plain[character])
    return text


def words(text: str) -> list[str]:
    """Lower-case words without accents, so that an added accent makes no new word."""
    if text.isascii():
        return _only_words(text).split()
    return _WORD.findall(_ACCENT.sub("", unicodedata.normalize("NFD", text.lower())))


def has_words(text: str) -> bool:
    """Whether `words` would find any, without finding them all."""
    return bool(_WORD.search(text))


def words_by_line(lines: list[str]) -> list[list[str]]:
    """The `words` of each line."""
    if lines and (text := "\n".join(lines)).isascii():
        return list(map(str.split, _only_words(text).split("\n")))
    return list(map(words, lines))


def _only_words(text: str) -> str:
    plain = text.encode().translate(_ONLY_WORDS).decode()
    return _QUOTE.sub(" ", plain) if "'" in plain else plain


def sentences(text: str) -> list[str]:
    """Cut after each closing stop. The pieces join up to the text again."""
    ends = [match.end() for match in _SENTENCE_END.finditer(text)]
    return [text[start:end] for start, end in pairwise([0, *ends, len(text)]) if start < end]


def trigrams(sequence: list[str]) -> list[tuple[str, str, str]]:
    """Every three words in a row."""
    return list(zip(sequence, sequence[1:], sequence[2:], strict=False))


def hashes_of(strings: Iterable[str]) -> Hashes:
    """The CRC-32 of each."""
    return np.array([zlib.crc32(string.encode()) for string in strings], dtype=np.uint32)


def positions_in(known: Hashes, wanted: Hashes) -> NDArray[np.intp]:
    """Where the wanted hashes stand among the sorted known ones. Unknown ones are left out."""
    positions = np.searchsorted(known, wanted).clip(max=len(known) - 1)
    return np.asarray(positions[known[positions] == wanted])


def is_english(words: list[str], is_function: NDArray[np.bool_]) -> bool:
    """Whether most passages are English. A few words get the benefit of the doubt."""
    if len(words) < _WORDS_TO_TELL:
        letters = "".join(words)
        return sum(map(str.isascii, letters)) >= len(letters) / 2
    count = max(1, len(words) // _PASSAGE_WORDS)
    edges = [len(words) * index // count for index in range(count + 1)]
    mask = is_function.tobytes()
    foreign = sum(
        mask.count(1, start, end) < _ENGLISH_SHARE * (end - start) for start, end in pairwise(edges)
    )
    return foreign < _FOREIGN_PASSAGES * count


class Memo(dict[str, bytes]):
    """A bounded cache by word. Its values are bytes, so that one join makes an array of them."""

    def __init__(self, compute: Callable[[str], bytes]) -> None:
        self._compute, self._spent = compute, 0

    def __missing__(self, word: str) -> bytes:
        self._spent += len(word) + _ENTRY_COST
        if self._spent > _MEMO_BUDGET:
            self._spent = len(word)
            self.clear()
        value = self[word] = self._compute(word)
        return value

    def joined(self, words: list[str]) -> bytes:
        """The values of these words, one after another."""
        # One call for all is quicker, but gives a tuple only for two or more.
        return b"".join(
            itemgetter(*words)(self) if len(words) > 1 else map(self.__getitem__, words)
        )


def _facts_of(word: str) -> bytes:
    stem = zlib.crc32(word.removesuffix("'s").removesuffix("s")[:_STEM_LETTERS].encode())
    is_function = word in FUNCTION_WORDS
    is_term = not is_function and word.replace("'", "").isalpha()
    return _PACK(hash(word), len(word), stem, is_term, is_function, _MASH.search(word))


_MEMO = Memo(_facts_of)


class WordFacts(NamedTuple):
    """An essay's words as one array, made once for the repeats, the features and the flags."""

    words: list[str]
    identities: Positions  # This and the next three have a value for each word.
    lengths: NDArray[np.int32]
    is_function: NDArray[np.bool_]
    is_mash: NDArray[np.bool_]
    terms: Hashes  # The stems of the words that carry a topic. Hashes, so a bundle holds no words.

    @classmethod
    def of(cls, words: list[str]) -> "WordFacts":
        """From words as `words` gives them."""
        facts = np.frombuffer(_MEMO.joined(words), _FACTS)
        columns = facts["identity"], facts["length"], facts["is_function"], facts["is_mash"]
        return cls(words, *columns, facts["stem"][facts["is_term"]])
