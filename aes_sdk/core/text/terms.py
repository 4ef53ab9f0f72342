"""Words by their meaning: whatever their ending, and with common synonyms as one.

A prompt's fit reads words through these lists, so a change to them moves scores.
"""

import re
from functools import lru_cache

_ENDING = re.compile(
    r"(?<=\w\w\w)(?:ations?|ions?|ments?|ness|ity|ities|ings?|edly|ed|ly|ers?|est|(?<![su])s)$"
)
_FINAL = re.compile(r"(?<=\w\w\w)[eiy]$|(?<=\w\w([b-df-z]))\1$")
_IRREGULAR = """
began:begin bent:bend bought:buy broke:break broken:break brought:bring built:build caught:catch
children:child chose:choose chosen:choose came:come drew:draw driven:drive drove:drive ate:eat
eaten:eat fell:fall fallen:fall feet:foot felt:feel flew:fly fought:fight found:find froze:freeze
frozen:freeze gave:give given:give grew:grow grown:grow heard:hear held:hold kept:keep knew:know
known:know leaves:leaf led:lead lost:lose men:man paid:pay ran:run rose:rise risen:rise sank:sink
sunk:sink saw:see seen:see sent:send sold:sell stuck:stick taught:teach teeth:tooth thought:think
told:tell took:take taken:take used:use using:use women:woman won:win wrote:write written:write
died:die dying:die zero:0 two:2 three:3 four:4 five:5 six:6 seven:7 eight:8 nine:9 ten:10
"""
# Each line has words that mean much the same, and after a bar their opposites.
_SYNONYMS = """
increase rise raise grow gain more greater higher | decrease fall drop reduce less least fewer lower
big large huge | small little tiny
long | short
fast quick rapid | slow
hot warm heat | cold cool chill
heavy | lightweight
strong powerful | weak
loud | quiet
wide thick | narrow thin
tight | loose
hard | soft
wet moist damp | dry
bright | dark dim
rich wealthy | poor
cheap inexpensive | expensive costly
easy simple simplify | difficult complex complicated
safe secure | dangerous unsafe risky
same equal identical alike similar | different differ unequal
good better best | bad worse worst
success succeed | fail failure
happy glad joyful | sad unhappy miserable
start begin | stop end finish halt
open | close shut
before earlier | after later
above top | below bottom beneath
inside interior internal | outside exterior external
allow permit enable | prevent block forbid ban
help aid assist benefit | harm hurt damage
support favor favour approve | oppose reject
win | lose
buy purchase | sell
send transmit | receive
absorb soak | release emit
attract stick | repel
push | pull
float | sink
melt thaw | freeze
evaporate | condense
expand | contract shrink
connect join link attach | separate disconnect divide split
live survive alive | die dead
positive | negative
true correct | false incorrect wrong
fixed constant | variable vary
near | far
north northern | south southern
east eastern | west western
possible | impossible
legal | illegal
include | exclude
import | export
majority | minority
maximum | minimum
series | parallel
conduct conductor | insulate insulator
acid acidic | alkaline
active | passive
dominant | recessive
predator | prey
love | hate
produce create generate build form
change turn convert transform become
move travel flow
need require
show indicate demonstrate reveal
see observe notice
choose select pick
keep stay remain
shake vibrate
sound noise
gas vapor vapour steam moisture
sun sunlight sunshine solar
soil dirt
rock stone
food nutrient
car vehicle automobile
child kid
money cash fund
job employment
illness disease sickness
afraid scared fear frightened
angry mad furious
ruler leader
"""


@lru_cache(20_000)
def stem(word: str) -> str:
    """A lower-case word without its ending. It need not be a word itself."""
    word = word.removesuffix("'s")
    word = _ENDING.sub("", _BASE.get(word, word))
    word = _FINAL.sub("", _FINAL.sub("", word))
    return word.removesuffix("at") if len(word) > 6 else word  # "evaporate", "evaporation"


def meaning(word: str) -> str:
    """The same for all forms of a lower-case word, and for its listed synonyms."""
    return _MEANINGS.get(stem(word), stem(word))


def opposite(of: str) -> str | None:
    """The opposite of a meaning, if one is listed."""
    return _OPPOSITES.get(of)


def is_lesser(of: str) -> bool:
    """Whether a meaning is the second of two opposites, as "less" and "softer" are."""
    return of in _SECOND


_BASE = dict(pair.split(":") for pair in _IRREGULAR.split())
_GROUPS = [
    [[stem(word) for word in side.split()] for side in line.split("|")]
    for line in _SYNONYMS.strip().splitlines()
]
_MEANINGS = {word: side[0] for sides in _GROUPS for side in sides for word in side}
_SECOND = {sides[1][0] for sides in _GROUPS if len(sides) > 1}
_OPPOSITES = {a[0]: b[0] for sides in _GROUPS for a in sides for b in sides if a is not b}
