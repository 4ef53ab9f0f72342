"""Finds texts that are largely the same, without comparing every pair. See copies.md."""

import json
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from aes_sdk.core.text.words import Hashes, hashes_of, words

if TYPE_CHECKING:
    import sqlite3

Mask = NDArray[np.bool_]
Counts = NDArray[np.int64]

NO_SHINGLES: Hashes = np.zeros(0, np.uint32)

_WORDS_IN_A_SHINGLE = 4
_FEWEST_WORDS, _SHORT, _LONG = 20, 40, 100
_LEAST_SHARE, _LEAST_SHARE_IF_SHORT = 0.5, 0.75  # Of a text's original words, in the other.
_SKETCH = 48  # A text is indexed by so many of its shingles: those with the lowest hashes.
_NEIGHBOURS, _LIKELIEST = 40, 4
_MANY, _MANY_IF_SHORT = 6, 4  # A passage that so many different texts have is not original.
_PASSAGE = 12  # Words in a row. Fewer that differ are only rewording.
_STRAY = 0.1  # Of a version's words, that may be in such passages.
_VERSION_LENGTH = 0.6  # Of a text, that an earlier version of it has at least.
_QUOTATION = re.compile(r'(?<!\w)"(?=\S)[^"]{30,1500}"(?!\w)')
_MIXER = np.uint32(0x9E3779B1)


def shingles_of(text: str, given: Hashes) -> tuple[Hashes, Hashes]:
    """A hash for every four words in a row: outside quotations and the `given`, and quoted."""
    unquoted, quotations = words(_QUOTATION.sub(" ", text)), _QUOTATION.findall(text)
    if len(unquoted) < _FEWEST_WORDS:
        unquoted, quotations = words(text), []
    shingles = hash_runs(hashes := hashes_of(unquoted))
    if len(given) and (is_given := _among(shingles, given)).any():
        shingles = hash_runs(hashes[~_covered(is_given)])
    return shingles, given_shingles(*quotations) if quotations else NO_SHINGLES


def given_shingles(*texts: str) -> Hashes:
    """The sorted shingles of words that no student wrote."""
    return np.unique(hash_runs(hashes_of(words(" ".join(texts)))))


def sketch_of(shingles: Hashes) -> Hashes:
    """Texts that share many shingles share some of these."""
    lowest = np.sort(shingles)  # Several times quicker than np.unique.
    return np.concatenate([lowest[:1], lowest[1:][lowest[1:] != lowest[:-1]]])[:_SKETCH]


def hash_runs(hashes: Hashes, length: int = _WORDS_IN_A_SHINGLE) -> Hashes:
    """From words' hashes, one for every `length` words in a row."""
    count = max(len(hashes) - length + 1, 0)
    shingles = np.zeros(count, np.uint32)
    for start in range(length):
        shingles = (shingles + hashes[start : start + count]) * _MIXER
    return shingles


def _among(shingles: Hashes, ordered: Hashes) -> Mask:
    return np.asarray(ordered.take(ordered.searchsorted(shingles), mode="clip") == shingles)


def _covered(shingles: Mask) -> Mask:
    """The words that are in any of these shingles."""
    return _spread(shingles, _WORDS_IN_A_SHINGLE)


def _spread(starts: Mask, width: int) -> Mask:
    """Dilate each True to `width` places along the last axis, which grows to hold them."""
    count = starts.shape[-1]
    spread = np.zeros((*starts.shape[:-1], count + width - 1), bool)
    for offset in range(width):
        spread[..., offset : offset + count] |= starts
    return spread


class TextIndex:
    """Texts as hashes in a database. Only those of one group are compared."""

    def __init__(self, database: "sqlite3.Connection") -> None:
        self._database, self._sizes = database, dict[int, int]()
        database.executescript("""
            CREATE TABLE texts (
                number INTEGER PRIMARY KEY, grp, key, shingles, repeated, UNIQUE (grp, key));
            CREATE TABLE sketches (hash, text);
            CREATE TABLE quoted (hash INTEGER PRIMARY KEY);
            CREATE TABLE postings (hash INTEGER PRIMARY KEY, count, texts);
        """)

    def add(self, group: int, key: str, shingles: Hashes, quoted: Hashes) -> int:
        """Return the text's number. Texts with one key are the same, and have one number."""
        run = self._database.execute
        known = run("SELECT number FROM texts WHERE grp = ? AND key = ?", (group, key)).fetchone()
        if known:
            run("UPDATE texts SET repeated = 1 WHERE number = ?", known)
            return int(known[0])
        row = group, key, shingles.tobytes()
        number = run("INSERT INTO texts VALUES (NULL, ?, ?, ?, 0)", row).lastrowid or 0
        self._sizes[group] = self._sizes.get(group, 0) + 1
        if len(quoted):
            keys = json.dumps(_keys(group, quoted))
            run("INSERT OR IGNORE INTO quoted SELECT value FROM json_each(?)", (keys,))
        if _is_long_enough(shingles):
            rows = [(hashed, number) for hashed in _keys(group, sketch_of(shingles))]
            self._database.executemany("INSERT INTO sketches VALUES (?, ?)", rows)
        return number

    def size(self, group: int) -> int:
        """How many different texts it has."""
        return self._sizes[group]

    def overlaps(self) -> Iterator[tuple[int, int, float]]:
        """Two texts' numbers, and the share of the first that is in the second.

        Call it once all are added. A text that was added twice overlaps itself, unless by chance.
        """
        run = self._database.execute
        # For each shingle, the first few texts that have it, in ten characters each.
        run(
            "INSERT INTO postings "
            "SELECT hash, count(*), substr(group_concat(printf('%10d', text), ''), 1, ?) "
            "FROM sketches GROUP BY hash HAVING count(*) > 1",
            (10 * _NEIGHBOURS,),
        )
        for number, group, blob, repeated in run(
            "SELECT number, grp, shingles, repeated FROM texts"
        ):
            if not _is_long_enough(shingles := np.frombuffer(blob, np.uint32)):
                continue
            near = self._neighbours(number, _keys(group, sketch_of(shingles)))
            if repeated or any(
                _covered(_among(shingles, np.sort(self._shingles(other)))).mean() >= _LEAST_SHARE
                for other in near[:_LIKELIEST]
            ):
                others, is_quoted = list(map(self._shingles, near)), self._quoted(group, shingles)
                shares = _shares(shingles, is_quoted, others, self._sizes[group])
                for other, share in zip([number, *near], shares, strict=True):
                    if share and (repeated or other != number):
                        yield number, other, share

    def _neighbours(self, number: int, keys: list[int]) -> list[int]:
        """The texts that share most of its sketch. A rare shingle counts for more."""
        marks = ",".join("?" * len(keys))
        query = f"SELECT count, texts FROM postings WHERE hash IN ({marks})"
        if not (found := self._database.execute(query, keys).fetchall()):
            return []
        texts = np.fromstring("".join(numbers for _, numbers in found), np.int64, sep=" ")
        counts = np.array([count for count, _ in found])
        others, places = np.unique(texts, return_inverse=True)
        weights = np.bincount(places, np.repeat(1 / counts, counts.clip(max=_NEIGHBOURS)))
        ranked = others[np.argsort(-weights, kind="stable")]
        return list(ranked[ranked != number][:_NEIGHBOURS].tolist())

    def _quoted(self, group: int, shingles: Hashes) -> Mask:
        """What any text has in quotation marks is from a source, also where it has none."""
        query = "SELECT key FROM json_each(?) WHERE value IN quoted"
        found = self._database.execute(query, (json.dumps(_keys(group, shingles)),))
        is_quoted = np.zeros(len(shingles), bool)
        is_quoted[[index for (index,) in found]] = True
        return is_quoted

    def _shingles(self, number: int) -> Hashes:
        found = self._database.execute("SELECT shingles FROM texts WHERE number = ?", (number,))
        return np.frombuffer(found.fetchone()[0], np.uint32)


def _keys(group: int, shingles: Hashes) -> list[int]:
    return list((shingles.astype(np.int64) | group << 32).tolist())


def _is_long_enough(shingles: Hashes) -> bool:
    return len(shingles) + _WORDS_IN_A_SHINGLE - 1 >= _FEWEST_WORDS


def _shares(text: Hashes, is_quoted: Mask, others: list[Hashes], group_size: int) -> list[float]:
    """The share of the text's original words in itself and in each other; 0 if chance explains it.

    Words are original if nobody quotes them and few texts have them. Versions of this text do not
    count among those, or an essay that a whole class handed in would pass for a quotation.
    """
    lengths = np.array([len(shingles) for shingles in (text, *others)])
    held, returned = _matches(text, np.concatenate([text, *others]), lengths)
    is_version = _versions(_covered(held), _covered(returned), lengths, group_size)
    many = _MANY if len(text) >= _LONG else _MANY_IF_SHORT
    many = min(many, max(3, (group_size - int(is_version.sum()) + 1) // 2 + 1))
    is_original = (1 + held[~is_version].sum(axis=0) < many) & ~is_quoted
    counts = _covered(held & is_original).sum(axis=1)
    shares = counts / max(counts[0], 1)
    # Short answers are alike more easily, and a sentence or two may come from a source.
    is_alike = shares >= np.interp(
        counts[0], (_SHORT, _LONG), (_LEAST_SHARE_IF_SHORT, _LEAST_SHARE)
    )
    is_whole = (counts >= _FEWEST_WORDS) & (2 * counts >= np.maximum(lengths, len(text)))
    return list(np.where(is_alike & ((counts >= _SHORT) | is_whole), shares, 0.0).tolist())


def _matches(text: Hashes, joined: Hashes, lengths: Counts) -> tuple[Mask, Mask]:
    """A row for each of the joined texts: this text's shingles that it has, and the reverse."""
    distinct, places = np.unique(text, return_inverse=True)
    found = distinct.searchsorted(joined).clip(max=len(distinct) - 1)
    is_shared = distinct[found] == joined
    held = np.zeros((len(lengths), len(distinct)), bool)
    held[np.repeat(np.arange(len(lengths)), lengths)[is_shared], found[is_shared]] = True
    returned = np.ones((len(lengths), lengths.max()), bool)
    returned[np.arange(lengths.max()) < lengths[:, None]] = is_shared
    return held[:, places], returned


def _versions(covered: Mask, returned: Mask, lengths: Counts, group_size: int) -> Mask:
    """Which texts are the first one reworded, and perhaps with a passage added or left out."""
    has_all = _passage_words(covered) < _STRAY * lengths[0]
    adds_nothing = _passage_words(returned) < _STRAY * lengths
    is_as_long = np.minimum(lengths, lengths[0]) >= _VERSION_LENGTH * np.maximum(
        lengths, lengths[0]
    )
    extends = has_all & ~adds_nothing & (is_as_long | (lengths[0] >= _LONG))
    if extends.sum() >= max(_MANY, min(group_size, _NEIGHBOURS) / 2):  # It is their blank sheet.
        extends[:] = False
    return np.asarray(extends | (adds_nothing & is_as_long))


def _passage_words(covered: Mask) -> Counts:
    """For each row, how many of its words are in long stretches that are not covered."""
    in_stretch = _spread(~_spread(covered, _PASSAGE)[:, _PASSAGE - 1 : 1 - _PASSAGE], _PASSAGE)
    return np.asarray(in_stretch.sum(axis=1))
