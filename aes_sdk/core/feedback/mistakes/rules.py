"""Words that are wrong beside certain others. Each rule is narrow, so that it is seldom wrong."""

import re
from collections.abc import Container, Iterable, Mapping
from typing import NamedTuple

from aes_sdk.core.feedback.mistakes.forms import COMPARATIVES, PLURAL_OF, SUPERLATIVES, VERBS
from aes_sdk.core.text.english import FUNCTION_WORDS

STOP = ""  # Stands for the neighbour across punctuation, or beyond the text.


class Rule(NamedTuple):
    """The words of `fixes` are wrong where their neighbours are among these. None is any word."""

    name: str
    kind: str
    fixes: Mapping[str, str | None]
    previous: set[str] | None = None
    following: Container[str] | None = None
    earlier: Container[str] | None = None  # The word before the previous one.

    def holds(self, earlier: str, following: str) -> bool:
        """Whether a word that has the right previous one is wrong between these."""
        return (self.following is None or following in self.following) and (
            self.earlier is None or earlier in self.earlier
        )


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


# Where a subject can begin: not after "does", "let" or "of".
_CLAUSE = {STOP} | _set("although because but how if since so that then think when where while why")
_PERSONS = _set("i you we they he she")
_MODALS = _set("can cannot can't could couldn't may might must should shouldn't will won't would")
_MODALS |= _set("wouldn't cant wont")
_DO_NOT = _set("don't doesn't didn't dont doesnt didnt")
_PLURALS = set(PLURAL_OF.values())
_SINGULAR_OF = {plural: noun for noun, plural in PLURAL_OF.items()}
_THIRD_OF = {verb.base: verb.third for verb in VERBS}
_BASE_OF_THIRD = {verb.third: verb.base for verb in VERBS} | {"has": "have", "does": "do"}
_BASE_OF_PAST = {form: v.base for v in VERBS for form in (v.past, v.participle) if form != v.base}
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
    Rule("have went", "grammar", {v.past: v.participle for v in VERBS if v.past != v.participle},
         _set("has have had")),
    Rule("am agree", "grammar", dict.fromkeys(_set("agree disagree depend depends")),
         _set("am is are i'm")),
    Rule("there is many", "grammar", {"is": "are", "was": "were"}, {"there"},
         _PLURALS | _set("many several two three")),
    Rule("this things", "grammar", {"this": "these"}, None,  # Not "in doing this students learn".
         _set("activities categories countries days examples facts factors ideas kinds problems"
              " reasons situations things types ways years")),
    Rule("many reason", "grammar", PLURAL_OF, _set("many several these two three few"),
         _ENDS_A_NOUN),
    Rule("every days", "grammar", _SINGULAR_OF, _set("a an every"), _ENDS_A_NOUN),
    Rule("much people", "grammar", {"much": "many"}, _set("too so"), _PLURALS),
    Rule("more easier", "grammar", dict.fromkeys(COMPARATIVES), {"more"},
         _ENDS_A_NOUN | _set("and than")),
    Rule("most easiest", "grammar", dict.fromkeys(SUPERLATIVES), {"most"}),
    Rule("better then", "spelling", {"then": "than"}, COMPARATIVES | _set("more less rather"),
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


class Rules(NamedTuple):
    """Those for one word, so arranged that most are never tried."""

    after: dict[str, list[Rule]]  # By the previous word.
    otherwise: list[Rule]


def _arranged(word: str) -> Rules:
    own = [rule for rule in _RULES if word in rule.fixes]
    anywhere = [rule for rule in own if rule.previous is None]
    after: dict[str, list[Rule]] = {}
    for rule in own:
        for previous in rule.previous or ():
            after.setdefault(previous, [*anywhere]).append(rule)
    return Rules(after, anywhere)


RULES_FOR = {word: _arranged(word) for word in {word for rule in _RULES for word in rule.fixes}}
