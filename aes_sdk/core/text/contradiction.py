"""Finds a clause that has the words of a true one and says the opposite.

It knows only negation and common opposites. That is enough to ask a person to read an answer, and
too little to take marks away.
"""

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain

import numpy as np

from aes_sdk.core.text.content import with_negation
from aes_sdk.core.text.terms import is_lesser, meaning, opposite
from aes_sdk.core.text.words import FUNCTION_WORDS, Hashes

_CLAUSE_END = re.compile(r"[.!?;,:] | (?:because|but|so|while|whereas|although) ")
_FEWEST_SHARED = 2  # Words, for two clauses to be about the same thing.
_FEWEST_OPPOSED, _OPPOSED_SHARE = 2, 0.3  # Of the clauses that are about something stated.
_MOST_CHARACTERS = 100_000  # Of the statements. It bounds the time.
_USUAL_SHARE, _FEWEST_USUAL = 0.3, 2  # Of the better answers, for a claim to be a key one.

# A claim is the hash of a meaning, with the lowest bit set if it is denied or is the lesser of two
# opposites. So `claim ^ 1` is its opposite, and `claim >> 1` what both are about.
Claims = set[int]


def claims_of(text: str) -> Hashes:
    """All that a normalised text claims."""
    return np.array(sorted(set().union(*_clauses_of(text))), np.uint32)


def wrong_claims(answer: Hashes, better: Sequence[Hashes], assignment: Hashes) -> frozenset[int]:
    """The opposites of the key claims, unless the teacher or a better answer makes those too."""
    counts = Counter(chain.from_iterable(claims.tolist() for claims in better))
    least = max(_FEWEST_USUAL, _USUAL_SHARE * len(better))
    key = {*answer.tolist(), *(claim for claim, count in counts.items() if count >= least)}
    return frozenset(claim ^ 1 for claim in key) - {*counts, *key, *assignment.tolist()}


def makes_any(text: str, wrong: frozenset[int]) -> bool:
    """Whether it makes one of these claims, and nowhere its opposite."""
    claims = set(claims_of(text).tolist())
    return any(claim ^ 1 not in claims for claim in claims & wrong)


class Statements:
    """The clauses of normalised texts that are true, for a longer answer to be held against."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._clauses = _clauses_of(". ".join(texts)[:_MOST_CHARACTERS])
        self._places: dict[int, list[int]] = {}
        for place, clause in enumerate(self._clauses):
            for subject in {claim >> 1 for claim in clause}:
                self._places.setdefault(subject, []).append(place)

    def contradicted_by(self, text: str) -> bool:
        """Whether several of its clauses oppose the statements that are most like them."""
        verdicts = [v for v in map(self._is_opposed, _clauses_of(text)) if v is not None]
        return sum(verdicts) >= max(_FEWEST_OPPOSED, _OPPOSED_SHARE * len(verdicts))

    def _is_opposed(self, clause: Claims) -> bool | None:
        """Whether it opposes all the nearest statements. None if none is near."""
        subjects = {claim >> 1 for claim in clause}
        shared = Counter(chain(*(self._places.get(subject, ()) for subject in subjects)))
        if (most := max(shared.values(), default=0)) < _FEWEST_SHARED:
            return None
        nearest = (self._clauses[place] for place, count in shared.items() if count == most)
        return all(
            any(claim ^ 1 in stated - clause for claim in clause - stated) for stated in nearest
        )


def _clauses_of(text: str) -> list[Claims]:
    clauses = []
    for words, denied in map(with_negation, _CLAUSE_END.split(text.lower())):
        pairs = zip(map(_claim_of, words), denied.tolist(), strict=True)
        clauses.append({claim ^ is_denied for claim, is_denied in pairs if claim})
    return clauses


@lru_cache(maxsize=10_000)
def _claim_of(word: str) -> int | None:
    other = opposite(meant := meaning(word))
    if word in FUNCTION_WORDS and not other:
        return None
    subject = other if other and is_lesser(meant) else meant
    return zlib.crc32(subject.encode()) & ~1 | is_lesser(meant)
