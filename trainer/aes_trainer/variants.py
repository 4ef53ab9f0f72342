"""Rewrites an essay in a dialect of English, or with mistakes, and leaves what it says alone.

The dialects' features are among those that the Electronic World Atlas of Varieties of English
describes. Rules without a parser only approximate a dialect's grammar, so they are for training,
beside a few essays that were written in each dialect.
"""

import random
import re
import tomllib
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

Rule = tuple[str, str]  # A pattern, and its replacements with | between them.

_VERB = """(?:add|affect|agree|allow|ask|become|begin|believe|bring|build|buy|call|care|cause|change
|choose|come|cost|create|decide|depend|drive|eat|end|enjoy|explain|feel|find|forget|get|give|grow
|happen|hate|hear|help|hold|hurt|improve|keep|know|learn|leave|let|like|listen|live|look|lose|love
|make|matter|mean|move|need|offer|open|pay|pick|play|prove|provide|put|read|require|run|save|say|see
|seem|show|sit|sound|speak|spend|stand|start|stay|stop|suggest|take|talk|tell|think|turn|understand
|use|wait|walk|want|win|work|write)""".replace("\n", "")
_IRREGULAR = "made|found|lost|put|told|said|had|got|gone|seen|taken|given|built|paid|left|heard"
_PAST = rf"(?:\w{{3,}}ed|{_IRREGULAR})"
_SUBJECT = r"(?:I|you|we|they|he|she|it|people|students|kids)"
_NOT = r"(?:n't|\bnot|\bnever|\bcannot|\bwithout)"
_ING = r"(?=(?:\w+ly |always |just |not )?\w{2,}ing\b)"
_NO_DETERMINER = r"(?<!\bthe )(?<!\btheir )(?<!\bof )(?<!\byour )"

_CONTRACTIONS: tuple[Rule, ...] = (
    (r"\b(do|does|did|is|are|was|were|would|could|should|have|has) not\b", r"\1n't"),
    (r"\bcan ?not\b", "can't"),
    (r"\bwill not\b", "won't"),
    (r"\b(that|it|he|she|what) is\b(?= \w)", r"\1's"),
    (r"\bI am\b", "I'm"),
)
_NEGATIVE_CONCORD: tuple[Rule, ...] = (
    (rf"({_NOT}(?: \w+){{0,4}}) any(thing|body|where|)\b", r"\1 no\2"),
    (rf"({_NOT}(?: \w+){{0,4}}) anyone\b", r"\1 nobody"),
    (rf"({_NOT}(?: \w+){{0,5}}) anymore\b", r"\1 no more"),
    (rf"({_NOT}(?: \w+){{0,1}}) ever\b", r"\1 never"),
    (rf"({_NOT} (?:have|need|want|get|be|make)) (?:an? |(?=\w+s\b))", r"\1 no "),
    (r"\b(have|need|want|get) no\b", r"don't \1 no"),
    (r"\bthere (?:is|are) (no|nothing|nobody)\b", r"there ain't \1"),
)
# Found in vernaculars on both sides of the Atlantic.
_VERNACULAR: tuple[Rule, ...] = (
    *_CONTRACTIONS,
    *_NEGATIVE_CONCORD,
    (r"\b(?:is|are|has|have)n't\b|\bam not\b", "ain't"),
    (r"\bdoesn't\b", "don't"),
    (r"\bwere(n't)?\b", r"was\1"),
    (r"\b(?:those|these)\b(?= \w+s\b| people)", "them"),
    (r"\bhimself\b", "hisself"),
    (r"\bthemselves\b", "theirselves|theyself"),
    (r"\bthere are\b", "there's"),
    (r"\b(really|very)\b", "real"),
    (r"\b(quick|slow|bad|safe|serious|different|proper|easi)ly\b", r"\1"),
    (r"\bsaw\b", "seen"),
    (r"\bcame\b", "come"),
    (r"\b(have|has|had) (?:gone)\b", r"\1 went"),
    (r"\b(have|has|had) (?:taken)\b", r"\1 took"),
    (r"\bbecause\b", "cause|because|because"),
)
_NO_COPULA: tuple[Rule, ...] = (
    (r"\b(you|we|they)'re\b", r"\1"),
    (r"(?<=\w)(?<!\bit)(?<!that)(?<!here)(?<!what) (?:is|are)\b(?= \w)(?! that)", ""),
)
_BARE_VERBS: tuple[Rule, ...] = (
    (rf"{_NO_DETERMINER}\b({_VERB})s\b", r"\1"),
    (r"\b(go|do|teach|watch|reach|pass|miss)es\b", r"\1"),
    (r"\bhas\b", "have"),
)
_BARE_NOUNS: tuple[Rule, ...] = (
    (r"\b(?!it's|that's|he's|she's|there's|let's|what's|here's|who's)(\w+)'s(?= \w)", r"\1"),
    (r"\b(two|three|four|five|six|ten|twenty|\d+) (\w{3,}[^s\W])s\b", r"\1 \2"),
)
_BARE_PAST: Rule = (r"\b(\w+(?:[kpx]|sh|ss|rn|en|ll|rt|nt))(?<!pp)ed\b", r"\1")
_NO_ARTICLE: Rule = (r"(?<=\w )(?:the|an?) (?=[a-m])", "")

DIALECTS: dict[str, tuple[Rule, ...]] = {
    "African American": (
        *_VERNACULAR,
        (r"\bthere(?: is| are|'s)\b", "it's|it's|it be|they got"),
        (r"\bthere (was|ain't)\b", r"it \1"),
        (rf"\b(?:nobody|no one) ({_VERB})s\b", r"don't nobody \1"),
        (r"\b(?:nobody|no one) (?:is|has)\b", "ain't nobody"),
        (r"\b(?:nobody|no one) (can|would|should|could)\b", r"\1n't nobody"),
        (r"\bcann't\b", "can't"),
        (r"\bdidn't\b", "ain't|didn't"),
        (r"\b(?:is|are) (?:always|constantly) (?=\w+ing\b)", "stay |be steady |always be "),
        (r"\b(?:is|are|am) (?:usually|often)\b", "be"),
        (r"\babout to\b", "finna|bout to"),
        (r"\bI'm going to\b", "I'ma"),
        (r"\bgoing to(?= (?!the|a |school))", "gonna|gon"),
        (r"(?<=\w )will\b", "gonna|gon|will"),
        (r"\btrying to\b", "tryna|trying to"),
        (rf"\b(?:is|are) {_ING}", "be |be |"),
        (
            rf"\b({_SUBJECT}) (get|look|talk|think|work|do|go|feel|say|tell|play)s?\b",
            r"\1 be \2ing",
        ),
        (r"(?: ha(?:ve|s)|'ve) been\b", " been"),
        (rf"(?: ha(?:ve|s)|'ve) (?=(?:already )?{_PAST}\b)", " done |  been | "),
        (r"\bha(?:ve|s) to\b", "got to|gotta"),
        (r"(?<!\bto )(?<!n't )(?<!ld )\bha(?:ve|s)\b(?= (?:an?|no|some|the|more|\w+s)\b)", "got"),
        (r"\btheir\b", "they"),
        (r"\ban\b", "a"),
        (r"(?<=\w\w)(s|people|one) who\b", r"\1 that|\1"),
        (r"\bis (?=(?:a |the |not )?\w+[.,])", "be |is "),
        *_NO_COPULA,
        *_BARE_VERBS,
        *_BARE_NOUNS,
        _BARE_PAST,
    ),
    "Southern and Appalachian": (
        *_VERNACULAR,
        (r"\b(?:might|may) be able to\b|\bcould\b", "might could"),
        (r"\b(?:about|going) to\b", "fixing to"),
        (r"\b(was|is|are|keep) (\w{2,}ing)\b", r"\1 a-\2|\1 \2"),
        (r"\bI (?:think|believe|guess)\b", "I reckon"),
        (r"\b(kn|gr|thr)ew\b", r"\1owed"),
        (r"\bshould\b", "ought to"),
        (r"\bpeople\b", "folks"),
        (r"\byou all\b|\byou guys\b", "y'all"),
        (r"\b(\w+s|people) are\b", r"\1 is"),
        (rf"\bha(?:ve|s) (?=(?:already )?{_PAST}\b)", "done "),
        (r"\b(\w{3,})ing\b", r"\1in'|\1ing|\1ing|\1ing"),
    ),
    "Caribbean": (
        *_CONTRACTIONS,
        *_NEGATIVE_CONCORD,
        (rf"\b({_SUBJECT}) ({_VERB})s?\b", r"\1 does \2|\1 \2"),
        (r"\bthere (?:is|are)\b", "it have"),
        (r"(?<=\w )will\b", "go|going"),
        (r"\b(?:doesn't|didn't|isn't|aren't)\b", "ain't|don't"),
        (r"\b(children|people|students)\b", r"\1 them|\1|\1"),
        (r"\btheir\b", "they"),
        (r"\bour\b", "we"),
        *_NO_COPULA,
        *_BARE_VERBS,
        *_BARE_NOUNS,
        _BARE_PAST,
    ),
    "South and Southeast Asian": (
        (r"\b(I) (know|think|want|need|feel|understand)\b", r"\1 am \2ing"),
        (r"\b(you|we|they|people|students) (know|think|want|need|get|go|do)\b", r"\1 are \2ing"),
        (r"\b(you|we|they|people|students) have(?= (?:an?|no|the|many)\b)", r"\1 are having"),
        (r"\b(advice|information|homework|equipment|furniture|research|evidence)\b", r"\1s"),
        (r"\b(discuss|explain|describe|mention)\b", r"\1 about"),
        (r"(?<=\w[a-h])\.", " only.| itself.| also.| already.|.|.|."),
        (r"(?<=\. )It (is|can|will)\b", r"\1"),
        (r"\bthere (?:is|are)\b", "got"),
        _NO_ARTICLE,
        *_NO_COPULA,
        *_BARE_VERBS,
    ),
    "British and Irish": (
        *_VERNACULAR,
        (r"\b(I|he|she|it) was\b", r"\1 were"),
        (r"\bmy\b", "me"),
        (r"(?<=s )(?:who|which|that)\b", "what"),
        (r"\b(any|no)thing\b", "nowt"),
        (r"\bsomething\b", "summat"),
        (r"\bmom\b", "mum|mam"),
        (r"\b(col|fav|behavi|neighb|hum|lab|hon)or", r"\1our"),
        (r"(?<=\w{3})iz(?=e|ing|ation)", "is"),
        (r"\b(cent|theat)er\b", r"\1re"),
    ),
}

_SOUND_ALIKE: tuple[Rule, ...] = (
    ("ie", "ei"), ("ei", "ie"), ("ea", "ee|e"), ("ee", "ea|e"), (r"([a-z])\1", r"\1"),
    ("ph", "f"), ("c(?=[ei])", "s"), ("ou", "o|u|ow"), ("au", "ua|u|a"), ("tion", "shun|sion|ton"),
    ("(?<=..)en(?=[tc])", "an"), ("(?<=..)an(?=[tc])", "en"), ("e$", ""), ("ly$", "ley|lly"),
    ("ght", "te|gt"), ("wh", "w"), ("ck", "k"), ("(?<=..)[aeiou](?=..)", "a|e|i|u|"),
    ("(?<=[aeiou])([lmnprst])(?=[aeiou])", r"\1\1"), ("(?<=.)([a-z])([a-z])", r"\2\1"),
    ("(?<=..)[a-z](?=.)", ""),
)  # fmt: skip
_WRONG_WORDS: tuple[Rule, ...] = (
    (r"\btheir\b", "there|thier"), (r"\bthere\b", "their"), (r"\bthey're\b", "there|their"),
    (r"\btoo\b", "to"), (r"\bthan\b", "then"), (r"\byou're\b", "your"), (r"\bknow\b", "no|now"),
    (r"\ba lot\b", "alot"), (r"\blose\b", "loose"), (r"\bwhere\b", "were"), (r"\bwhich\b", "witch"),
    (r"\bright\b", "rite|write"), (r"\bwould\b", "wood|wold"), (r"\bour\b", "are"),
    (r"(?<=\w)'(?=\w)", ""),
)  # fmt: skip
_MECHANICS: tuple[Rule, ...] = (
    (",(?= )", ""),
    (r"(?<=[a-z])\.(?= [A-Z])", "|,|.|."),
    (r"(?<=\w)'(?=\w)", ""),
)
_LONG_WORD, _CAPITAL = re.compile(r"\b[A-Za-z]{4,}\b(?!')"), re.compile(r"\b[A-Z](?![A-Z])")


class Pair(NamedTuple):
    """One essay in standard English and in a dialect."""

    dialect: str
    standard: str
    variant: str


def read_pairs(path: Path) -> list[Pair]:
    """From a TOML file of essays, in which {standard|dialect} marks each difference."""

    def version(text: str, side: int) -> str:
        return re.sub("  +", " ", re.sub(r"\{(.*?)\|(.*?)\}", rf"\{side}", text))

    essays = tomllib.loads(path.read_text(encoding="utf-8"))["essays"]
    return [Pair(e["dialect"], version(e["text"], 1), version(e["text"], 2)) for e in essays]


def in_dialect(text: str, dialect: str, rng: random.Random) -> str:
    """As with real writers, how many of its features are used, and how often, varies."""
    share = rng.uniform(0.7, 1)
    rules = [rule for rule in DIALECTS[dialect] if rng.random() < share]
    return re.sub("  +", " ", _rewritten(text, rules, rng.uniform(0.7, 1), rng))


def misspelled(text: str, count: int, rng: random.Random) -> str:
    """With `count` words misspelled, or all of those that have four letters or more."""
    found = list(_LONG_WORD.finditer(text))
    for word in sorted(rng.sample(found, min(count, len(found))), key=lambda w: -w.start()):
        text = text[: word.start()] + _misspelling(word[0], rng) + text[word.end() :]
    return text


def with_wrong_words(text: str, rate: float, rng: random.Random) -> str:
    """With this share of the words that are often confused, such as "their", spelled as another."""
    return _rewritten(text, _WRONG_WORDS, rate, rng)


def mispunctuated(text: str, rate: float, rng: random.Random) -> str:
    """Without this share of its commas, apostrophes and capitals, and with some run-ons."""
    text = _rewritten(text, _MECHANICS, rate, rng)
    return _CAPITAL.sub(lambda found: found[0].lower() if rng.random() < rate else found[0], text)


def _misspelling(word: str, rng: random.Random) -> str:
    while True:
        pattern, replacements = rng.choice(_SOUND_ALIKE)
        if places := list(re.finditer(pattern, word, re.IGNORECASE)):
            place = rng.choice(places)
            wrong = word[: place.start()] + _one_of(replacements, 1, rng, place)
            if (wrong := wrong + word[place.end() :]) != word:
                return wrong


def _rewritten(text: str, rules: Sequence[Rule], rate: float, rng: random.Random) -> str:
    for pattern, replacements in rules:
        replace = partial(_one_of, replacements, rate, rng)
        text = re.sub(pattern, replace, text, flags=re.IGNORECASE)
    return text


def _one_of(replacements: str, rate: float, rng: random.Random, found: re.Match[str]) -> str:
    if rng.random() >= rate:
        return found[0]
    new = found.expand(rng.choice(replacements.split("|")))
    return new[:1].upper() + new[1:] if found[0][:1].isupper() else new
