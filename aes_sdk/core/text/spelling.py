"""American and British spelling: which words exist, and what a misspelling stands for.

It takes two lists: symspellpy's has "favourite" and "texting", and
pyspellchecker's has "favorite" and "mom". Only their data is used, and it is read on first use.
"""

import gzip
import json
import math
import re
from collections.abc import Collection, Container
from functools import cache, lru_cache
from importlib.util import find_spec
from itertools import accumulate, permutations, takewhile
from pathlib import Path
from string import ascii_lowercase

from aes_sdk.core.text.words import FUNCTION_WORDS

# Units, newer words and common Latin that both lists lack.
_UNLISTED = """
analytics blogger bloggers bona brainer chatbot chatbots cm cofounder cupholder driverless ebook
ebooks emoji emojis esports ethnicities extracurriculars fide gps hashtag hashtags heartedly
homebound homeschool homeschooled homeschooling kg km lifeform lifeforms lightbulb lightbulbs
livestream mindset mindsets ml mm nighter nighters olds pdf podcast podcasts rearview schooler
schoolers selfie selfies skillset skillsets stressor stressors themself tv tvs videography vlog
vlogs youtuber youtubers
"""
_COUNT_OF_UNLISTED = 3000
# symspellpy counts words in books, and pyspellchecker in speech. This gives both the same weight.
_BOOKS_PER_SPEECH = 400
# No list has every word that these can make.
_PREFIX = re.compile(r"(?:anti|bio|cyber|eco|mega|micro|multi|nano|neuro|non|over|semi)(?=\w{5})")
_AMERICAN_FOR = {
    r"(?<=\w\w)our": "or",
    r"(?<=\w[tbg])re(?=s?$)": "er",
    r"(?<=\w[tbg])r(?=ed$|ing$)": "er",
    r"(?<=\w\w[iy])s(?=e|ing|a)": "z",
    r"(?<=\w\w[aeiu])ll(?=ed|ing|er|or|ous)": "l",
    r"(?<=\w[iu])l(?=s?$|ment|ful)": "ll",
    r"(?<=en)ce": "se",
    r"(?<=og)ue": "",
    r"[ao]e(?=\w\w)": "e",
}
_ALSO_BRITISH = """
aeroplane aeroplanes ageing aluminium amongst artefact artefacts burnt cheque cheques cosy draught
dreamt grey jewellery judgement kerb learnt maths mould moustache mum mums plough practise practised
practises practising programme programmes pyjamas sceptic sceptical scepticism smelt speciality
specialities spelt spoilt storey storeys sulphur sulphuric tyre tyres whilst
"""

# A guess is a word that is one slip away or sounds alike. It is the likelier the commoner it is,
# and the more natural the slips are. Costs and scores are natural logarithms of odds.
_LONGEST = 24
_LEAST_COUNT = 1000  # Of a word that is guessed by its sound alone.
_LEAST_HALF = 5000  # The count of each half of a compound.
_MOST_BY_SOUND = 5
_VOWELS = "aeiouy"
_DOUBLING, _SWAP, _FIRST_LETTER, _NO_SPACE, _NO_SYLLABLE = 2.5, 3.5, 2.0, 8.0, 5.5
_NO_VOWEL, _NO_CONSONANT, _EXTRA_VOWEL, _EXTRA_CONSONANT, _WRONG_LETTER = 3.5, 4.5, 5.5, 7.0, 8.0
_KEYS = "qwertyuiop asdfghjkl zxcvbnm"
_EXCHANGE = {
    pair: cost
    for groups, cost in (
        ([_KEYS[index : index + 2] for index in range(len(_KEYS) - 1)], 6.5),
        (["csz", "ckq", "cst", "gj", "mn", "dt", "bp", "fv", "vw", "lr", "xs"], 5.0),
        ([_VOWELS], 4.5),
    )
    for group in groups
    for pair in permutations(group.strip(), 2)
}
_WEIGHT_OF_COUNT = 0.8
_USED_NEARBY = 2.5  # The bonus of a word that the essay has elsewhere.
_NONE_OF_THEM, _NONE_PER_LETTER = 4.0, -0.8  # A long word is seldom like another by chance.
_SURE = 0.75
_NEGLIGIBLE = 3.5  # So far below the best, even by the cheapest slip, a guess is not weighed.
_PREFIXES = frozenset(("down", "in", "off", "out", "over", "under", "up"))
_ENDINGS = {"ys": "ies", "yed": "ied", "yest": "iest", "yly": "ily", "fs": "ves"}
# Never put to a student, however likely.
_OFFENSIVE = re.compile(
    r"fuck|shit|bitch|whor[ei]|slut|cunt|nigg|fag|porn|wank|bastard|retard|dildo|orgasm|penis|vagin"
    r"|\b(?:anal|anus|arse|ass|asshole|boob|chink|cock|coon|crap|cum|damn|dick|dyke|gook|homo|horny"
    r"|kike|negro|orgy|piss|prick|pubic|pussy|rap(?:e|ed|ing|ist)|semen|sexy?|spic|tit|twat)"
    r"(?:e?s|ed|ing)?\b"
)
_SPOKEN_AS = {
    **{"ph": "f", "x": "ks"},
    **dict.fromkeys(("tio", "tia", "ce", "ci", "cy"), "s"),
    **{f" {vowel}": " A" for vowel in "aeiou"},
    **{f" {glide}": f" {glide.upper()}" for glide in "hwy"},
}
_CONSONANTS = str.maketrans("cqzj", "kksg", "aeiouyhw")
_DOUBLED = [(letter * 2, letter) for letter in "bdfgklmnprsst"]


@cache
def counts() -> dict[str, int]:
    """How often each word is used. The commonest has about a hundred million."""
    speech = _folder_of("spellchecker") / "resources" / "en.json.gz"
    found: dict[str, int] = json.loads(gzip.decompress(speech.read_bytes()))
    books = _folder_of("symspellpy") / "frequency_dictionary_en_82_765.txt"
    fields = books.read_text("utf-8-sig").split()
    for word, count in zip(fields[::2], fields[1::2], strict=True):
        found[word] = found.get(word, 1) + int(count) // _BOOKS_PER_SPEECH
    found.update(dict.fromkeys(_UNLISTED.split(), _COUNT_OF_UNLISTED))
    return found


def _folder_of(package: str) -> Path:
    """Without importing it, which takes time and could be under way at a fork."""
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(f"No module named {package!r}", name=package)
    return Path(spec.origin).parent


def dictionary() -> Collection[str]:
    """Every word, in lower case. Names and contractions are among them."""
    return counts().keys()


def is_misspelled(word: str) -> bool:
    """Whether a word, as written and without the punctuation around it, is surely not English.

    A word with a capital may be a name or an acronym, and one with a digit or an accent is not
    the dictionary's to judge.
    """
    known = counts()
    if word in known or not (word.isascii() and word.islower()):
        return False
    if "-" in word:
        # What is short may be a prefix or a suffix: "co-op", "un-ionised".
        return any(len(part) > 3 and is_misspelled(part) for part in word.split("-"))
    stem, _, ending = word.rpartition("'")
    if stem and ending in ("", "s", "d", "ll", "re", "ve"):
        word = stem
    if (prefix := _PREFIX.match(word)) and word[prefix.end() :] in known:
        return False
    return word.replace("'", "").isalpha() and word not in known


def is_compound(word: str) -> bool:
    """Whether it is two common words in one. No list has all such words."""
    known = counts()
    halves = ((word[:index], word[index:]) for index in range(4, len(word) - 3))
    return any(
        all(known.get(half, 0) >= _LEAST_HALF and half not in FUNCTION_WORDS for half in both)
        for both in halves
    )


def is_british(word: str) -> bool:
    """Whether a lower-case word looks like the British form of an American one."""
    known = counts()
    if word not in known:
        return False
    forms = {re.sub(british, american, word) for british, american in _AMERICAN_FOR.items()}
    return word in _ALSO_BRITISH.split() or any(form in known for form in forms - {word})


def correction(word: str, nearby: Container[str] = (), sure: float = _SURE) -> str | None:
    """For a lower-case word that the dictionary lacks, a guess far likelier than all others.

    `nearby` are the essay's words, and `sure` is the least chance that the guess must have.
    """
    if "-" in word:
        parts = [correction(p, nearby, sure) if is_misspelled(p) else p for p in word.split("-")]
        return None if None in parts else "-".join(map(str, parts))
    chances = _chances(word, nearby)
    best = max(chances, key=chances.__getitem__, default=None)
    return best if best and chances[best] >= sure and not _OFFENSIVE.search(best) else None


def slip_chance(word: str) -> float:
    """By its letters alone, that a lower-case word is a slip for another, and no word itself."""
    return sum(_chances(word, ()).values())


def _chances(word: str, nearby: Container[str]) -> dict[str, float]:
    guesses = _guesses(word) if len(word) <= _LONGEST else []
    odds = {text: math.exp(score + _USED_NEARBY * (text in nearby)) for text, score in guesses}
    total = sum(odds.values()) + math.exp(_NONE_OF_THEM + _NONE_PER_LETTER * len(word))
    return {text: share / total for text, share in odds.items()}


@lru_cache(5000)
def _guesses(word: str) -> list[tuple[str, float]]:
    """Each with its score. A guess is one word, or two that ran together."""
    known = counts()
    for wrong, right in _ENDINGS.items():
        if word.endswith(wrong) and (inflected := word.removesuffix(wrong) + right) in known:
            return [(inflected, _commonness(known[inflected]))]
    longer = known.keys() & _with_a_syllable(word)
    near = longer | (known.keys() & _one_slip_from(word))
    near.update(_by_sound().get(sound(word), [])[:_MOST_BY_SOUND])
    found, best = [], -math.inf
    for count, guess in sorted(((known[guess], guess) for guess in near - {word}), reverse=True):
        if _commonness(count) - _DOUBLING < best - _NEGLIGIBLE:
            break
        cost = min(_cost(word, guess), _NO_SYLLABLE if guess in longer else math.inf)
        found.append((guess, _commonness(count) - cost))
        best = max(best, found[-1][1])
    for index in range(1, len(word) - (not word.endswith("a"))):
        first, second = word[:index], word[index:]
        if first in known and second in known and _ran_together(first, second):
            together = known[first] * known[second] / known["the"]
            found.append((f"{first} {second}", _commonness(together) - _NO_SPACE))
    return found


def _commonness(count: float) -> float:
    return _WEIGHT_OF_COUNT * math.log(count)


def _ran_together(first: str, second: str) -> bool:
    """Whether two words are surely two. "Doorstop" and "underfund" may be rare words."""
    pair = {first, second}
    small = pair & FUNCTION_WORDS
    # The lists have many short scraps, which would split any word.
    are_words = all(len(word) > 3 and counts()[word] >= _LEAST_COUNT for word in pair - small)
    return bool(small) and are_words and first not in _PREFIXES


def _one_slip_from(word: str) -> list[str]:
    cuts = [(word[:index], word[index:]) for index in range(len(word) + 1)]
    slips = [head + tail[1:] for head, tail in cuts]
    slips += [head + tail[1::-1] + tail[2:] for head, tail in cuts]
    gaps = cuts + [(head, tail[1:]) for head, tail in cuts[:-1]]
    return slips + [head + letter + tail for head, tail in gaps for letter in ascii_lowercase]


def _with_a_syllable(word: str) -> list[str]:
    """Of two like syllables in a row, one is easily lost: "rember", "probly"."""
    cuts = [(word[:index], word[index - 1 :]) for index in range(2, len(word))]
    return [head + letter + tail for head, tail in cuts for letter in ascii_lowercase]


def sound(text: str) -> str:
    """Each word's consonants, as they are spoken. Patterns would take ten times as long."""
    text = f" {text}"
    for letters, spoken in _SPOKEN_AS.items():
        text = text.replace(letters, spoken)
    text = text.translate(_CONSONANTS)
    for letters, spoken in _DOUBLED:
        text = text.replace(letters, spoken)
    return text[1:]


@cache
def _by_sound() -> dict[str, list[str]]:
    """The commonest first."""
    known = counts()
    common = [word for word, count in known.items() if count >= _LEAST_COUNT and word.isalpha()]
    common.sort(key=known.__getitem__, reverse=True)
    by_sound: dict[str, list[str]] = {}
    for spoken, word in zip(sound(" ".join(common)).split(" "), common, strict=True):
        by_sound.setdefault(spoken, []).append(word)
    return by_sound


def _cost(written: str, meant: str) -> float:
    """Of the most natural slips that turn one into the other: a weighted edit distance."""
    head = _shared(written, meant)
    tail = _shared(written[head:][::-1], meant[head:][::-1])
    extra = _letters(written, head, tail, _EXTRA_VOWEL, _EXTRA_CONSONANT)
    missing = _letters(meant, head, tail, _NO_VOWEL, _NO_CONSONANT)
    rows = [list(accumulate((cost for _, cost in missing), initial=0.0))]
    for i, (typed, dropping) in enumerate(extra):
        above = rows[i]
        row = [above[0] + dropping]
        for j, (due, adding) in enumerate(missing):
            exchange = 0 if typed == due else _EXCHANGE.get((typed, due), _WRONG_LETTER)
            least = min(above[j] + exchange, above[j + 1] + dropping, row[j] + adding)
            if i and j and typed == missing[j - 1][0] and due == extra[i - 1][0]:
                least = min(least, rows[i - 1][j - 1] + _SWAP)
            row.append(least)
        rows.append(row)
    return rows[-1][-1] + (_FIRST_LETTER if head == 0 else 0)


def _shared(one: str, other: str) -> int:
    """How many letters both begin with."""
    return len(list(takewhile(bool, map(str.__eq__, one, other))))


def _letters(
    word: str, head: int, tail: int, vowel: float, consonant: float
) -> list[tuple[str, float]]:
    """Those between the head and the tail, each with the cost of its being in only this word."""
    return [
        (word[index], _DOUBLING)
        if index and word[index - 1] == word[index]
        else (word[index], vowel if word[index] in _VOWELS else consonant)
        for index in range(head, len(word) - tail)
    ]
