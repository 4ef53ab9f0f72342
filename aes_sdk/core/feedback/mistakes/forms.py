"""The forms of common words, which the rules need and the dictionary does not tell apart."""

import re
from typing import NamedTuple


class Verb(NamedTuple):
    """As in: take, takes, took, taken."""

    base: str
    third: str
    past: str
    participle: str


_IRREGULAR_VERBS = """
become/became/become begin/began/begun break/broke/broken bring/brought build/built buy/bought
catch/caught choose/chose/chosen come/came/come draw/drew/drawn drink/drank/drunk drive/drove/driven
eat/ate/eaten fall/fell/fallen feel/felt fight/fought find/found forget/forgot/forgotten get/got
give/gave/given go/went/gone grow/grew/grown hear/heard hold/held keep/kept know/knew/known
lead/led leave/left lose/lost make/made mean/meant meet/met pay/paid rise/rose/risen run/ran/run
say/said see/saw/seen sell/sold send/sent sit/sat sleep/slept speak/spoke/spoken spend/spent
stand/stood steal/stole/stolen swim/swam/swum take/took/taken teach/taught tell/told think/thought
throw/threw/thrown understand/understood wear/wore/worn win/won write/wrote/written
"""
_REGULAR_VERBS = """
accept achieve add affect agree allow appear argue ask attend avoid believe belong call care cause
change compare consider consist contain continue create decide decline decrease demonstrate depend
describe destroy develop die disagree discuss enjoy exist expect explain explore finish follow gain
happen help illustrate improve include increase indicate involve join kill learn like listen live
look love move need offer play prevent produce protect prove provide reach realize receive reduce
remain remember represent require save seem show solve start stay study suffer suggest support talk
tend travel try use visit wait walk want watch work
"""
_NOUNS = """
activity adult advantage animal argument benefit book building car category chart city company
country day difference disadvantage disease example fact factor family friend game graph group hour
idea issue job kid kind language method month opinion opportunity parent part place point problem
question reason region result school situation skill state student subject teacher thing type way
week word year
"""
_ADJECTIVES = """
bad/worse/worst big/bigger/biggest cheap clean close early easy fast good/better/best great happy
hard healthy high large long low old quick rich safe slow small smart strong young
"""


def _with_s(word: str) -> str:
    return re.sub("(?<=[^aeiou])y$", "ie", word) + "e" * word.endswith(("o", "s", "sh", "ch")) + "s"


def _with(ending: str, word: str) -> str:
    return re.sub("(?<=[^aeiou])y$", "i", word).removesuffix("e") + ending


def _verb(listed: str) -> Verb:
    base, *others = listed.split("/")
    others = others or [_with("ed", base)]
    return Verb(base, _with_s(base), others[0], others[-1])


VERBS = [_verb(listed) for listed in (_IRREGULAR_VERBS + _REGULAR_VERBS).split()]
PLURAL_OF = {noun: _with_s(noun) for noun in _NOUNS.split()} | {
    "child": "children",
    "man": "men",
    "person": "people",
    "woman": "women",
}
_DEGREES = [
    listed.split("/")[1:] or [_with("er", listed), _with("est", listed)]
    for listed in _ADJECTIVES.split()
]
COMPARATIVES = {comparative for comparative, _ in _DEGREES}
SUPERLATIVES = {superlative for _, superlative in _DEGREES}
# "buyed", "childs": an irregular word, inflected as if it were regular. None, if it has two pasts.
REGULARISED: dict[str, str | None] = {
    _with("ed", verb.base): verb.past if verb.past == verb.participle else None
    for verb in VERBS
    if verb.past != _with("ed", verb.base)
}
