"""Finds what an essay takes from the texts that its writer read, and tells quoting from copying."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, groupby, product
from typing import NamedTuple

import numpy as np

from aes_sdk.core.text.overlap import hash_runs
from aes_sdk.core.text.prepared import Range
from aes_sdk.core.text.words import FUNCTION_WORDS, Hashes, hashes_of, normalise_plain, sentences

_STEM_LETTERS = 6  # Words are compared by their start, so a new ending does not hide a copy.
_MOST_PLACES = 4  # In the source, that are tried for one pair of words.
# How many words may be passed over in the essay and in the source, between two that match.
_SKIPS = sorted(product(range(4), repeat=2), key=lambda skip: (max(skip), abs(skip[0] - skip[1])))
_FEWEST_MATCHES, _FEWEST_TERMS, _LEAST_DENSITY = 6, 3, 0.6  # Of a passage from the source.
_LONGEST_PHRASE, _LONGEST_QUOTATION = 19, 80  # Words.
_SHORT_ANSWER = 15  # Words. So few may be the right answer in the only words that there are for it.
_REMNANT = 2  # Words. So few at an end of a copied sentence go with it.
_ALLOWANCE = 20  # Words that may be quoted beyond as many as the student wrote.
_COPIED_SHARE, _BORROWED_SHARE = 0.5, 0.8  # Without quotations, and with them.

_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*")
_IN_MARKS = re.compile(r""""[^"]{1,1500}+"|(?<!\w)'(?=\w)(?:[^']|'(?=\w)){1,600}+'""")
_ATTRIBUTION = re.compile(
    r"\b(?:according|author|writer|article|passage|paragraph|text|source|quot\w+|says?|said"
    r"|stat(?:es|ed|ing)|writes|wrote|explains|mentions|argues|claims)\b",
    re.IGNORECASE,
)


class Borrowed(NamedTuple):
    """What a text takes from the source, as ranges of its characters."""

    copied: Sequence[Range] = ()  # Not the student's writing.
    quoted: Sequence[Range] = ()  # Quotations, and phrases within the student's own sentences.
    is_most: bool = False  # Whether the text is largely copied.


class _Words:
    """A normalised text's words."""

    def __init__(self, text: str) -> None:
        found = list(_WORD.finditer(text))
        self.starts, self.ends = [w.start() for w in found], [w.end() for w in found]
        lower = [word[0].lower() for word in found]
        self.stems = hashes_of(word.removesuffix("s")[:_STEM_LETTERS] for word in lower)
        self.is_term = np.array([word not in FUNCTION_WORDS for word in lower], bool)
        self.stops = [0, *accumulate(map(len, sentences(text)))]

    def pairs(self) -> tuple[Hashes, list[int]]:
        """The hashes and places of two words in a row, of which one is no function word."""
        places = np.flatnonzero(self.is_term[:-1] | self.is_term[1:])
        return hash_runs(self.stems, 2)[places], places.tolist()

    def count(self, start: int, end: int) -> int:
        """How many start within these characters."""
        return bisect_left(self.starts, end) - bisect_left(self.starts, start)

    def without_strays(self, matches: list[int]) -> list[int]:
        """Drop the few matches that chance adds in the sentences before and after a passage."""
        grouped = groupby(matches, lambda word: bisect_right(self.stops, self.starts[word]))
        by_sentence = [(number, list(some)) for number, some in grouped]
        for end in (0, -1) if len(by_sentence) > 1 else ():
            number, some = by_sentence[end]
            length = self.count(self.stops[number - 1], self.stops[number])
            if len(some) < min(_FEWEST_MATCHES, length / 2):
                by_sentence.pop(end)
        return [word for _, some in by_sentence for word in some]


class Source:
    """An index of the texts that students read. It never changes, so threads may share it."""

    def __init__(self, texts: Sequence[str]) -> None:
        words = _Words(" ".join(map(normalise_plain, texts)))
        pairs, places = words.pairs()
        order = pairs.argsort(kind="stable")
        self._stems, self._pairs = words.stems, pairs[order]
        self._places = np.array(places, np.int32)[order]

    def find(self, text: str) -> Borrowed:
        """Sort the passages that a normalised text has from the source, also with words swapped.

        A quotation stays, and so does a phrase in a sentence of the student's, which raters credit.
        Once those outweigh the student's own words, the rest are copies too.
        """
        words = _Words(text)
        if not (passages := [*self._passages(words)]):
            return Borrowed()
        if (total := len(words.starts)) <= _SHORT_ANSWER:
            return Borrowed(quoted=passages)
        stops, in_marks = words.stops, np.zeros(len(text), bool)
        for found in _IN_MARKS.finditer(text):
            in_marks[found.start() : found.end()] = True
        borrowed = sum(words.count(*passage) for passage in passages)
        copied, quoted, uncited, room = [], [], 0, total - borrowed + _ALLOWANCE
        neighbours = [(0, 0), *passages, (len(text), len(text))]
        for (_, before), (start, end), (after, _) in zip(
            neighbours, passages, neighbours[2:], strict=False
        ):
            # The student's words around the passage, as far as its sentences go.
            opening = max(stops[bisect_right(stops, start) - 1], before)
            close = min(stops[bisect_left(stops, end)], after)
            count = words.count(start, end)
            is_cited = count <= _LONGEST_QUOTATION and bool(
                in_marks[start:end].mean() > 0.5
                or _ATTRIBUTION.search(f"{text[opening:start]} {text[end:close]}")
            )
            is_phrase = count <= _LONGEST_PHRASE and count < words.count(opening, close)
            if (is_cited or is_phrase) and count <= room:
                room, uncited = room - count, uncited + (0 if is_cited else count)
                quoted.append((start, end))
                continue
            if words.count(opening, start) <= _REMNANT:
                start = opening + text.startswith(" ", opening)
            copied.append((start, close if words.count(end, close) <= _REMNANT else end))
            uncited += count
        is_most = uncited >= _COPIED_SHARE * total or borrowed >= _BORROWED_SHARE * total
        return Borrowed(copied, quoted, is_most)

    def _passages(self, words: _Words) -> Iterator[Range]:
        """Start at each pair of words that the source has too, and follow both texts from there."""
        pairs, places = words.pairs()
        firsts = self._pairs.searchsorted(pairs)
        afters = np.minimum(self._pairs.searchsorted(pairs, "right"), firsts + _MOST_PLACES)
        own, theirs, is_term = words.stems.tolist(), self._stems.data, words.is_term.tolist()
        taken = 0  # The words before this one are in a passage already.
        for pair in np.flatnonzero(firsts < afters).tolist():
            if (here := places[pair]) < taken:
                continue
            for there in self._places[firsts[pair] : afters[pair]].tolist():
                behind = _follow(own, theirs, is_term, here - 1, there - 1, taken - 1)
                matches = behind[::-1] + _follow(own, theirs, is_term, here, there, len(own))
                matches = words.without_strays(matches) if len(matches) >= _FEWEST_MATCHES else []
                if _is_passage(matches, is_term):
                    yield words.starts[matches[0]], words.ends[matches[-1]]
                    taken = matches[-1] + 1
                    break


@lru_cache(maxsize=4)  # A prompt's template is built again after every grade.
def source_of(texts: tuple[str, ...]) -> Source | None:
    """The index of these plain texts, if there are any."""
    return Source(texts) if texts else None


def _follow(
    own: list[int], theirs: Sequence[int], is_term: list[bool], here: int, there: int, end: int
) -> list[int]:
    """The essay's words that match the source's in order, from `here` towards `end`."""
    step, matches = 1 if end > here else -1, list[int]()

    def match(i: int, j: int) -> bool:
        return (end - i) * step > 0 and 0 <= j < len(theirs) and own[i] == theirs[j]

    # Matches that are too sparse end the search, which keeps it linear.
    while not matches or abs(matches[-1] - matches[0]) * _LEAST_DENSITY < len(matches) + 2:
        for skipped, passed in _SKIPS:
            i, j = here + skipped * step, there + passed * step
            # After words that differ, a lone "the" is chance, unless it stands in the same place.
            if match(i, j) and (is_term[i] or skipped == passed < 2 or match(i + step, j + step)):
                break
        else:
            break
        matches.append(i)
        here, there = i + step, j + step
    return matches


def _is_passage(matches: list[int], is_term: list[bool]) -> bool:
    """Whether the matches are too many and too close together for chance."""
    if len(matches) < _FEWEST_MATCHES:
        return False
    density = len(matches) / (matches[-1] - matches[0] + 1)
    terms = sum(is_term[word] for word in matches)
    return density >= _LEAST_DENSITY and terms >= _FEWEST_TERMS - (density == 1)
