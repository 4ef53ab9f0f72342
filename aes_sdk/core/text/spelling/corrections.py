"""What a misspelled word was meant to be.

A guess is a word that is one slip away or sounds alike. It is the likelier the commoner it is, and
the more natural the slips are. Costs and scores are natural logarithms of odds.
"""

import math
import re
from collections.abc import Container
from functools import cache, lru_cache
from itertools import permutations
from string import ascii_lowercase

from aes_sdk.core.text.english import FUNCTION_WORDS
from aes_sdk.core.text.spelling.lexicon import counts, is_misspelled

_LONGEST = 24
_REMEMBERED = 5000
_LEAST_COUNT = 1000  # Of a word that is guessed by its sound alone.
_MOST_BY_SOUND = 5
_VOWELS = "aeiouy"
_DOUBLING, _SWAP, _FIRST_LETTER, _NO_SPACE, _NO_SYLLABLE = 2.5, 3.5, 2.0, 8.0, 5.5
_NO_VOWEL, _NO_CONSONANT, _EXTRA_VOWEL, _EXTRA_CONSONANT, _WRONG_LETTER = 3.5, 4.5, 5.5, 7.0, 8.0
_KEYS = "qwertyuiop asdfghjkl zxcvbnm"
_EXCHANGE = {
    pair: cost
    for groups, cost in (
        ([_KEYS[at : at + 2] for at in range(len(_KEYS) - 1)], 6.5),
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
_NEGLIGIBLE = 2.0  # So far below the best, even by the cheapest slip, a guess is not weighed.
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


def correction(word: str, nearby: Container[str] = (), sure: float = _SURE) -> str | None:
    """For a lower-case word that the dictionary lacks, a guess far likelier than all others.

    `nearby` are the essay's words, and `sure` is the least chance that the guess must have.
    """
    if "-" in word:
        parts = [correction(p, nearby, sure) if is_misspelled(p) else p for p in word.split("-")]
        return None if None in parts else "-".join(map(str, parts))
    if len(word) > _LONGEST or not (guesses := _guesses(word)):
        return None
    odds = {text: math.exp(score + _USED_NEARBY * (text in nearby)) for text, score in guesses}
    total = sum(odds.values()) + math.exp(_NONE_OF_THEM + _NONE_PER_LETTER * len(word))
    best = max(odds, key=odds.__getitem__)
    return best if odds[best] >= sure * total and not _OFFENSIVE.search(best) else None


@lru_cache(_REMEMBERED)
def _guesses(word: str) -> list[tuple[str, float]]:
    """Each with its score. A guess is one word, or two that ran together."""
    known = counts()
    for wrong, right in _ENDINGS.items():
        if word.endswith(wrong) and (inflected := word.removesuffix(wrong) + right) in known:
            return [(inflected, _commonness(known[inflected]))]
    longer = known.keys() & _with_a_syllable(word)
    near = longer | (known.keys() & _one_slip_from(word))
    near.update(_by_sound().get(_sound(word), [])[:_MOST_BY_SOUND])
    found, best = [], -math.inf
    for count, own in sorted(((known[own], own) for own in near), reverse=True):
        if _commonness(count) - _DOUBLING < best - _NEGLIGIBLE:
            break
        cost = min(_cost(word, own), _NO_SYLLABLE if own in longer else math.inf)
        found.append((own, _commonness(count) - cost))
        best = max(best, found[-1][1])
    for at in range(1, len(word) - (not word.endswith("a"))):
        first, second = word[:at], word[at:]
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
    cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    slips = [head + tail[1:] for head, tail in cuts]
    slips += [head + tail[1::-1] + tail[2:] for head, tail in cuts]
    gaps = cuts + [(head, tail[1:]) for head, tail in cuts[:-1]]
    return slips + [head + letter + tail for head, tail in gaps for letter in ascii_lowercase]


def _with_a_syllable(word: str) -> list[str]:
    """Of two like syllables in a row, one is easily lost: "rember", "probly"."""
    cuts = [(word[:at], word[at - 1 :]) for at in range(2, len(word))]
    return [head + letter + tail for head, tail in cuts for letter in ascii_lowercase]


def _sound(text: str) -> str:
    """Each word's consonants, as they are spoken. Patterns would take ten times as long."""
    text = f" {text}"
    for letters, sound in _SPOKEN_AS.items():
        text = text.replace(letters, sound)
    text = text.translate(_CONSONANTS)
    for letters, sound in _DOUBLED:
        text = text.replace(letters, sound)
    return text[1:]


@cache
def _by_sound() -> dict[str, list[str]]:
    """The commonest first."""
    known = counts()
    common = [word for word, count in known.items() if count >= _LEAST_COUNT and word.isalpha()]
    common.sort(key=known.__getitem__, reverse=True)
    index: dict[str, list[str]] = {}
    for sound, word in zip(_sound(" ".join(common)).split(" "), common, strict=True):
        index.setdefault(sound, []).append(word)
    return index


def _cost(written: str, meant: str) -> float:
    """Of the most natural slips that turn one into the other: a weighted edit distance."""
    head = _shared(written, meant)
    tail = _shared(written[head:][::-1], meant[head:][::-1])
    extra = _letters(written, head, tail, _EXTRA_VOWEL, _EXTRA_CONSONANT)
    missing = _letters(meant, head, tail, _NO_VOWEL, _NO_CONSONANT)
    rows = [[0.0]]
    for _, cost in missing:
        rows[0].append(rows[0][-1] + cost)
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
    count, most = 0, min(len(one), len(other))
    while count < most and one[count] == other[count]:
        count += 1
    return count


def _letters(
    word: str, head: int, tail: int, vowel: float, consonant: float
) -> list[tuple[str, float]]:
    """Those between the head and the tail, each with the cost of its being in only this word."""
    return [
        (word[at], _DOUBLING)
        if at and word[at - 1] == word[at]
        else (word[at], vowel if word[at] in _VOWELS else consonant)
        for at in range(head, len(word) - tail)
    ]
