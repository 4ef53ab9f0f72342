"""Made-up essays that cost as much to score as real ones of their length. They mean nothing."""

import random
import string

from aes_sdk.core.text.english import FUNCTION_WORDS

_LISTED = """
school student teacher class lesson homework project exam grade library book story author reason
example evidence opinion choice problem answer question idea community family friend parent
neighbour city village river weather morning evening summer winter holiday journey bicycle train
phone computer message music painting science history language sport team practice garden animal
money career future health sleep energy attention freedom courage patience responsibility
learn teach explain believe decide argue suggest improve notice remember forget choose build
travel listen write read help change allow prevent support compare imagine discover finish
early late quiet careful difficult important useful honest curious different common simple
strong tired busy fair expensive local modern usually rarely clearly perhaps together finally
"""
_CONTENT, _FUNCTION = _LISTED.split(), sorted(FUNCTION_WORDS)
_FUNCTION_SHARE, _MISSPELT_SHARE, _COMMA_SHARE = 0.55, 0.02, 0.04


def made_up(words: int, rng: random.Random) -> str:
    """No passage repeats, which would be skipped, and a few words are new to every cache."""
    sentences = []
    while words > 0:
        count = min(rng.randint(8, 30), words)
        sentence = " ".join(_word(rng) for _ in range(count)).rstrip(",")
        sentences.append(sentence.capitalize() + ".")
        words -= count
    return " ".join(sentences)


def _word(rng: random.Random) -> str:
    word = rng.choice(_FUNCTION if rng.random() < _FUNCTION_SHARE else _CONTENT)
    if rng.random() < _MISSPELT_SHARE:
        word += "".join(rng.choices(string.ascii_lowercase, k=2))
    return word + "," * (rng.random() < _COMMA_SHARE)
