"""Tells from their names whether a scale's levels were typed with the best first."""

import re
from collections.abc import Sequence
from itertools import combinations

# From the worst to the best. A name is ranked by the first of these words in it.
_RANKED_WORDS = (
    "no$|none|not (?:yet|met|meet|evident|achieved|attempted)|no (?:evidence|attempt|response)"
    "|missing|fail|incomplete|unacceptable|very poor|very weak|far below|well below",
    "poor|weak|bad|low|beginning|novice|minimal|inadequate|insufficient|unsatisfactory",
    "limited|below|emerging|needs",
    "basic|developing|approach(?:ing|es)|partial(?:ly)?|fair|working towards?",
    "adequate|satisfactory|average|acceptable|ok|medium|pass|bronze",
    "good|proficient|competent|meets|meeting|merit|yes|complete|secure|expected|silver",
    "very good|better|strong|high|great|above|accomplished|gold",
    "excellent|advanced|exceeds|exceeding|mastery|distinction|greater depth",
    "exemplary|outstanding|exceptional|distinguished|expert|superb|perfect|best",
)
_RANKED = re.compile("|".join(rf"\b({words})\b" for words in _RANKED_WORDS), re.IGNORECASE)
_CLEARLY_BAD, _CLEARLY_GOOD = 2, 8
_NEGATED = re.compile(r"\b(no|not)\b", re.IGNORECASE)
# Where the levels count something bad, "no" and "low" are the best.
_FAULTS = re.compile(r"\b(error|mistake|fault|problem|issue|concern|risk|help|support)s?\b", re.I)
_NUMBERED = re.compile(r"level ?(\d+)|(\d+) (?:points?|marks?|stars?)", re.IGNORECASE)


def is_best_first(names: Sequence[str]) -> bool:
    """False in any doubt, because levels are meant to be listed from the lowest."""
    if any(map(_FAULTS.search, names)):
        return False
    numbered = [found for name in names if (found := _NUMBERED.fullmatch(name))]
    if len(numbered) == len(names):
        return _mostly_falls([int(found[1] or found[2]) for found in numbered])
    ranks = list(map(rank_of, names))
    if len(set(ranks) - {0}) > 1:
        return _mostly_falls([rank for rank in ranks if rank])
    return ranks[0] != ranks[-1] and (ranks[0] >= _CLEARLY_GOOD or 0 < ranks[-1] <= _CLEARLY_BAD)


def rank_of(name: str) -> int:
    """How good a level sounds, from 1 up. 0 for an unknown name, such as "Not bad"."""
    found = _RANKED.search(name)
    rank = (found and found.lastindex) or 0
    return 0 if rank > 1 and _NEGATED.search(name) else rank


def _mostly_falls(ranks: Sequence[int]) -> bool:
    pairs = list(combinations(ranks, 2))
    return sum(a > b for a, b in pairs) > 3 * sum(a < b for a, b in pairs)
