"""Finds a clause that has the words of a true one and says the opposite.

It knows only negation and common opposites. That is enough to ask a person to read an answer, and
too little to take marks away.
"""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain

from aes_sdk.core.text.content import stem, with_negation
from aes_sdk.core.text.words import FUNCTION_WORDS

# Model-written. Each line has words that mean much the same, and then their opposites.
_OPPOSITES = """
more most greater greatest increase rise rose risen grow grew raise gain high higher highest up \
top above / less least fewer fewest decrease fall fell drop reduce decline shrank lose lost low \
lower lowest down bottom below
big bigger biggest large larger largest / small smaller smallest tiny
long longer longest / short shorter shortest
fast faster fastest quick quicker quickly / slow slower slowest slowly
hot hotter hottest heat warm warmer / cold colder coldest cool cooler chill
hard harder hardest / soft softer softest
heavy heavier heaviest / lighter lightest
strong stronger strongest strengthen / weak weaker weakest weaken
loud louder loudest / quiet quieter quietest
tight tighter tighten / loose looser loosen
thick thicker / thin thinner
wide wider / narrow narrower
near nearer closer closest / far farther farthest
bright brighter brighten / dim dimmer dark darker darken
wet wetter / dry drier dried
rich richer wealthy / poor poorer poverty
cheap cheaper / expensive costly
easy easier / difficult
safe safer harmless / dangerous unsafe harmful
good better best improve / bad worse worst worsen
same equal identical similar / different unequal differ
simple / complex
inside into internal / outside external
before earlier / after later
first / last
north northern / south southern
east eastern / west western
positive / negative
true correct / false wrong incorrect
possible / impossible
legal / illegal
direct directly / inverse inversely indirect indirectly
open / closed shut
attract attraction / repel repulsion
push / pull
float / sink sank
expand / contract shrink
absorb / reflect release emit
evaporate evaporation / condense condensation
melt / freeze froze frozen
conduct conductor / insulate insulator
series / parallel
acid acidic / alkaline
active / passive
dominant / recessive
producer / consumer
predator / prey
import / export
buy bought / sell sold
win won victory / defeat
succeed success successful / fail failure unsuccessful
approve accept agree support / reject refuse disagree oppose object
allow permit / forbid forbade ban prevent
help protect benefit / harm hurt damage
love / hate
alive survive / dead die died
add / remove subtract
begin began start / end stop
include / exclude
majority / minority
maximum / minimum
"""
_SIDES = {
    word: (f"{line.split()[0]}/", not side)
    for line in _OPPOSITES.strip().split("\n")
    for side, listed in enumerate(line.split("/"))
    for word in listed.split()
}
_ENDING = re.compile(r"(?:s|es|d|ed|ing)$")
_CLAUSE_END = re.compile(r"[.!?;,:] | (?:because|but|so|while|whereas|although) ")
_FEWEST_SHARED = 2  # Words, for two clauses to be about the same thing.
_FEWEST_OPPOSED, _OPPOSED_SHARE = 2, 0.25  # Of the clauses that are about something stated.
_MOST_CHARACTERS = 100_000  # Of the statements. It bounds the time.

# A stem or a pair of opposites, and whether it is affirmed.
Claim = tuple[str, bool]


class Statements:
    """The clauses of texts that are true."""

    def __init__(self, texts: Iterable[str]) -> None:
        """The texts are normalised."""
        self._clauses = _clauses_of(". ".join(texts)[:_MOST_CHARACTERS])
        self._claims = set().union(*self._clauses)
        self._places: dict[str, list[int]] = {}
        for place, clause in enumerate(self._clauses):
            for subject in {subject for subject, _ in clause}:
                self._places.setdefault(subject, []).append(place)

    def contradicted_by(self, text: str, once: bool) -> bool:
        """Whether several of its clauses oppose the statements that are most like them.

        With `once`, one is enough, if the two texts nowhere agree on that point.
        """
        clauses = _clauses_of(text)
        verdicts = [opposed for opposed in map(self._opposed, clauses) if opposed is not None]
        if sum(map(bool, verdicts)) >= max(_FEWEST_OPPOSED, _OPPOSED_SHARE * len(verdicts)):
            return True
        claims = set().union(*clauses)
        return once and any(
            (subject, sign) not in self._claims and (subject, not sign) not in claims
            for subject, sign in chain(*verdicts)
        )

    def _opposed(self, clause: set[Claim]) -> set[Claim] | None:
        """Its claims against the nearest statements, if all are opposed. None if none is near."""
        subjects = {subject for subject, _ in clause}
        shared = Counter(chain(*(self._places.get(subject, ()) for subject in subjects)))
        if (most := max(shared.values(), default=0)) < _FEWEST_SHARED:
            return None
        nearest = (self._clauses[place] for place, count in shared.items() if count == most)
        opposed = [
            {(subject, not sign) for subject, sign in stated - clause} & (clause - stated)
            for stated in nearest
        ]
        return set().union(*opposed) if all(opposed) else set()


def _clauses_of(text: str) -> list[set[Claim]]:
    clauses = []
    for words, denied in map(with_negation, _CLAUSE_END.split(text.lower())):
        pairs = zip(map(_claim_of, words), denied.tolist(), strict=True)
        clauses.append({(claim[0], claim[1] != is_denied) for claim, is_denied in pairs if claim})
    return clauses


@lru_cache(maxsize=10_000)
def _claim_of(word: str) -> Claim | None:
    bare = _ENDING.sub("", word)
    listed = (_SIDES[form] for form in (word, bare, bare + "e") if form in _SIDES)
    return next(listed, None if word in FUNCTION_WORDS else (stem(word), True))
