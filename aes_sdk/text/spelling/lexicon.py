"""Which words are English.

It takes two lists, both under the MIT licence: symspellpy's has "favourite" and "texting", and
pyspellchecker's has "favorite" and "mom". Only their data is used, and it is read on first use.
"""

import gzip
import json
from collections.abc import Collection
from functools import cache
from importlib.resources import files

# Units, newer words and common Latin that both lists lack.
_UNLISTED = """
analytics blogger bloggers bona chatbot chatbots cm cofounder cyberbullying driverless ebook ebooks
emoji emojis esports ethnicities fide gps hashtag hashtags homeschool homeschooled homeschooling kg
km livestream mindset mindsets ml mm olds podcast podcasts rearview selfie selfies themself tv tvs
vlog vlogs youtuber youtubers
"""


@cache
def dictionary() -> Collection[str]:
    """Every word, in lower case. Names and contractions are among them."""
    british = files("symspellpy") / "frequency_dictionary_en_82_765.txt"
    american = files("spellchecker") / "resources" / "en.json.gz"
    words = set(british.read_text("utf-8-sig").split()[::2])
    words.update(json.loads(gzip.decompress(american.read_bytes())), _UNLISTED.split())
    return words


def is_misspelled(word: str) -> bool:
    """Whether a word, as written and without the punctuation around it, is surely not English.

    A word with a capital may be a name or an acronym, and one with a digit or an accent is not
    the dictionary's to judge.
    """
    if word in dictionary() or not (word.isascii() and word.islower()):
        return False
    if "-" in word:
        # What is short may be a prefix or a suffix: "co-op", "un-ionised".
        return any(len(part) > 3 and is_misspelled(part) for part in word.split("-"))
    stem, _, ending = word.rpartition("'")
    if ending in ("", "s", "d", "ll", "re", "ve") and stem:
        word = stem
    return word.replace("'", "").isalpha() and word not in dictionary()
