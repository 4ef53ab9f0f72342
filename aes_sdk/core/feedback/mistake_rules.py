"""Proofreading rules: words that are always wrong, and words that are wrong beside others."""

import re
from collections.abc import Container, Iterable, Mapping
from typing import NamedTuple

from aes_sdk.core.text.spelling import is_misspelled
from aes_sdk.core.text.words import FUNCTION_WORDS

Fix = tuple[str, str | None]  # A kind of mistake, and what should stand there.
UNKNOWN: Fix = ("spelling", None)  # For any other word that the dictionary lacks.
STOP = ""  # Stands for the neighbour across punctuation, or beyond the text.

# The forms of common words, which the dictionary does not tell apart.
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
# Not "we'll", "she'd" or "let's": without an apostrophe they are other common words.
_CONTRACTIONS = """
ain't anyone's aren't can't could've couldn't didn't doesn't don't everybody's everyone's hadn't
hasn't haven't he's here's I I'd I'll I'm I've isn't it'll nobody's o'clock she's should've
shouldn't somebody's someone's that's there's they'd they'll they're they've today's wasn't we've
weren't what's who's won't would've wouldn't you'd you'll you're you've
"""
_CAPITALISED = """
Africa African America American Americans Asia Asian Australia Britain British California Canada
Chinese Christmas December England English Europe European February Florida France Friday Germany
India Instagram Italy January Japanese July Mexico Monday November October Russia Russian Saturday
September Snapchat Spanish Sunday Texas Thursday Tuesday Wednesday
"""
_RUN_TOGETHER = """
a_lot a_bit a_few a_little as_well at_least each_other even_though every_time high_school in_case
in_fact in_front in_order no_one of_course thank_you
"""
# The dictionary has these, or would guess another word.
_MISSPELLED = """
accidently/accidentally ect/etc greatful/grateful tho/though thru/through wether/whether wich/which
"""
_MISFORMED = """
advices/advice equipments/equipment evidences/evidence feets/feet
furnitures/furniture hisself/himself homeworks/homework informations/information
knowledges/knowledge lifes/lives musics/music ourselfs/ourselves percents/percent
theirselves/themselves themselfs/themselves wifes/wives criterias/criteria
"""


class _Verb(NamedTuple):
    """As in: take, takes, took, taken."""

    base: str
    third: str
    past: str
    participle: str


class Rule(NamedTuple):
    """The words in `fixes` are wrong if their neighbours are in these sets. None matches any.

    Each rule is narrow, so that it is seldom wrong.
    """

    name: str
    kind: str
    fixes: Mapping[str, str | None]
    previous: Container[str] | None = None
    following: Container[str] | None = None
    earlier: Container[str] | None = None  # The word before the previous one.


class _Matching:
    """The words that begin with a match of a pattern."""

    def __init__(self, pattern: str) -> None:
        self._match = re.compile(pattern).match

    def __contains__(self, word: object) -> bool:
        return bool(self._match(str(word)))


def _set(listed: str) -> set[str]:
    return set(listed.split())


def _without(fixes: Mapping[str, str], words: Iterable[str]) -> dict[str, str]:
    return {wrong: fixes[wrong] for wrong in sorted(fixes.keys() - set(words))}


def _pairs(listed: str) -> list[list[str]]:
    return [pair.replace("_", " ").split("/") for pair in listed.split()]


def _with_s(word: str) -> str:
    return re.sub("(?<=[^aeiou])y$", "ie", word) + "e" * word.endswith(("o", "s", "sh", "ch")) + "s"


def _with(ending: str, word: str) -> str:
    return re.sub("(?<=[^aeiou])y$", "i", word).removesuffix("e") + ending


def _verb(listed: str) -> _Verb:
    base, *others = listed.split("/")
    others = others or [_with("ed", base)]
    return _Verb(base, _with_s(base), others[0], others[-1])


_VERBS = [_verb(listed) for listed in (_IRREGULAR_VERBS + _REGULAR_VERBS).split()]
_PLURAL_OF = {noun: _with_s(noun) for noun in _NOUNS.split()} | {
    "child": "children",
    "man": "men",
    "person": "people",
    "woman": "women",
}
_DEGREES = [
    listed.split("/")[1:] or [_with("er", listed), _with("est", listed)]
    for listed in _ADJECTIVES.split()
]
_COMPARATIVES = {comparative for comparative, _ in _DEGREES}
_SUPERLATIVES = {superlative for _, superlative in _DEGREES}
# "buyed", "childs": an irregular word, inflected as if it were regular. None, if it has two pasts.
_REGULARISED: dict[str, str | None] = {
    _with("ed", verb.base): verb.past if verb.past == verb.participle else None
    for verb in _VERBS
    if verb.past != _with("ed", verb.base)
}
_FIXES: dict[str, Fix] = {
    **{right.replace(" ", ""): ("spelling", right) for (right,) in _pairs(_RUN_TOGETHER)},
    **{wrong: ("spelling", right) for wrong, right in _pairs(_MISSPELLED)},
    **{wrong: ("grammar", right) for wrong, right in _pairs(_MISFORMED)},
    **{right.lower(): ("punctuation", right) for right in _CAPITALISED.split()},
    **{right.lower(): ("punctuation", right) for right in _CONTRACTIONS.split() if "I" in right},
    **{right.lower().replace("'", ""): ("punctuation", right) for right in _CONTRACTIONS.split()},
    **dict.fromkeys(("childrens", "childs", "mens", "womans", "womens"), ("grammar", None)),
}
del _FIXES["id"], _FIXES["ill"]

# Where a subject can begin: not after "does", "let" or "of".
_CLAUSE = {STOP} | _set("although because but how if since so that then think when where while why")
_PERSONS = _set("i you we they he she")
_MODALS = _set("can cannot can't could couldn't may might must should shouldn't will won't would")
_MODALS |= _set("wouldn't cant wont")
_DO_NOT = _set("don't doesn't didn't dont doesnt didnt")
_PLURALS = set(_PLURAL_OF.values())
_SINGULAR_OF = {plural: noun for noun, plural in _PLURAL_OF.items()}
_THIRD_OF = {verb.base: verb.third for verb in _VERBS}
_BASE_OF_THIRD = {verb.third: verb.base for verb in _VERBS} | {"has": "have", "does": "do"}
_BASE_OF_PAST = {form: v.base for v in _VERBS for form in (v.past, v.participle) if form != v.base}
_BASE_OF_FORM = _without(_BASE_OF_THIRD | _BASE_OF_PAST | {"had": "have"}, ["found"])
_TO_SINGULAR = {"have": "has", "are": "is", "do": "does", "don't": "doesn't", "aren't": "isn't"}
_TO_PLURAL = {one: many for many, one in _TO_SINGULAR.items()} | {"was": "were"}
_NOUNS_TOO = _set(
    "calls cares causes changes drinks falls fights increases lives means needs offers plays"
    " runs shows studies talks uses visits works"
)
_ENDS_A_NOUN = {STOP} | _set("are at for from have in is of on that to were which who with")
_VOWEL_SOUND = r"(?:[ai]|e(?![uw])|o(?!ne|nce|ui)|u(?:[glmp]|n(?!i|an))|ho(?=ur|nes|no))[a-z]{2}"
_CONSONANT_SOUND = (
    r"[bcdfgj-np-tvwyz][lrh]?[aeiou][a-z]|s[cmpt][a-z]{2}|h[au][a-z]|hi[gd]|uni[qvt]|use|euro"
)
_NOT_AFTER_A = "|".join(sorted(FUNCTION_WORDS - {"even", "almost", "only"}))

# fmt: off
_RULES = [
    Rule("a", "grammar", {"a": "an"}, None, _Matching(f"(?!(?:{_NOT_AFTER_A})$){_VOWEL_SOUND}")),
    Rule("an", "grammar", {"an": "a"}, None,
         _Matching(f"(?!(?:{_NOT_AFTER_A})$)(?:{_CONSONANT_SOUND})")),
    Rule("could of", "grammar", {"of": "have"}, _set("could should would couldn't shouldn't"
         " wouldn't must"), _Matching("(?!course|necessity)")),
    Rule("he have", "grammar", _TO_SINGULAR | _without(_THIRD_OF, ["like"]),
         _set("he she it everyone everybody nobody someone somebody"), None,
         _CLAUSE - {"that"}),  # "It is vital that he go."
    Rule("they has", "grammar", _TO_PLURAL | _BASE_OF_THIRD, _set("they we you"), None, _CLAUSE),
    Rule("people has", "grammar", _TO_PLURAL | _without(_BASE_OF_THIRD, _NOUNS_TOO), _PLURALS, None,
         _CLAUSE),
    Rule("I has", "grammar", _BASE_OF_THIRD | {"doesn't": "don't", "are": "am"}, {"i"}, None,
         _CLAUSE),
    Rule("can goes", "grammar", _BASE_OF_FORM, _MODALS | _DO_NOT, None,
         _Matching("(?!(?:a|the|his|her|their|our|my|your|free|own|of|in|trash|good|who|that)$).")),
    Rule("did not went", "grammar", _BASE_OF_FORM, {"not"}, None, _MODALS | _set("did do does")),
    Rule("want to went", "grammar", _without(_BASE_OF_FORM, _NOUNS_TOO), {"to"}, None,
         _set("able have has had need needs order try trying want wants wanted")),
    Rule("have went", "grammar", {v.past: v.participle for v in _VERBS if v.past != v.participle},
         _set("has have had")),
    Rule("am agree", "grammar", dict.fromkeys(_set("agree disagree depend depends")),
         _set("am is are i'm")),
    Rule("there is many", "grammar", {"is": "are", "was": "were"}, {"there"},
         _PLURALS | _set("many several two three")),
    Rule("this things", "grammar", {"this": "these"}, None,  # Not "in doing this students learn".
         _set("activities categories countries days examples facts factors ideas kinds problems"
              " reasons situations things types ways years")),
    Rule("many reason", "grammar", _PLURAL_OF, _set("many several these two three few"),
         _ENDS_A_NOUN),
    Rule("every days", "grammar", _SINGULAR_OF, _set("a an every"), _ENDS_A_NOUN),
    Rule("much people", "grammar", {"much": "many"}, _set("too so"), _PLURALS),
    Rule("more easier", "grammar", dict.fromkeys(_COMPARATIVES), {"more"},
         _ENDS_A_NOUN | _set("and than")),
    Rule("most easiest", "grammar", dict.fromkeys(_SUPERLATIVES), {"most"}),
    Rule("better then", "spelling", {"then": "than"}, _COMPARATIVES | _set("more less rather"),
         _Matching("(?!(?:i|you|we|they|he|she|it|there|than|and|but)$).")),
    Rule("their is", "spelling", {"their": "there"}, None, _set("is are was were isn't aren't")),
    Rule("there own", "spelling", {"there": "their", "they're": "their"}, None, {"own"}),
    Rule("of there cars", "spelling", {"there": "their"}, _set("about for of on to with"),
         _PLURALS | _set("life lives phone phones work")),
    Rule("your a", "spelling", {"your": "you're"}, None, _set("a an the not going gonna at in")),
    Rule("its a", "punctuation", {"its": "it's"}, None,
         _set("a an the not because been going just like so too")),
    Rule("it's own", "punctuation", {"it's": "its"}, None, {"own"}),
    Rule("to much", "spelling", {"to": "too"}, _set("is are was be way it's its"),
         _set("much late hard hot dangerous expensive young big")),
    Rule("to loose", "spelling", {"loose": "lose"}, _MODALS | _PERSONS),
    Rule("can effect", "spelling", {"effect": "affect"}, _MODALS, _Matching("(?!(?:a|change)).")),
    Rule("an affect", "spelling", {"affect": "effect", "affects": "effects"},
         _set("an the negative positive big"), _set("on of")),
    Rule("suppose to", "grammar", {"suppose": "supposed"}, _set("is are was were not"), {"to"}),
]
# fmt: on
RULES_FOR: dict[str, list[Rule]] = {}
for _rule in _RULES:
    for _word in _rule.fixes:
        RULES_FOR.setdefault(_word, []).append(_rule)


def fix_for(word: str) -> Fix | None:
    """The fix for a lower-case word that is wrong in any context, or None."""
    if word in _FIXES or not is_misspelled(word):
        return _FIXES.get(word)
    if word in _REGULARISED:
        return "grammar", _REGULARISED[word]
    return _FIXES.get(word.replace("'", ""), UNKNOWN)  # "does'nt"
