"""Which words are English, and how common they are.

It takes two lists, both under the MIT licence: symspellpy's has "favourite" and "texting", and
pyspellchecker's has "favorite" and "mom". Only their data is used, and it is read on first use.
"""

import gzip
import json
import re
from collections.abc import Collection
from functools import cache
from importlib.util import find_spec
from pathlib import Path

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


def is_british(word: str) -> bool:
    """Whether a lower-case word looks like the British form of an American one."""
    known = counts()
    if word not in known:
        return False
    forms = {re.sub(british, american, word) for british, american in _AMERICAN_FOR.items()}
    return word in _ALSO_BRITISH.split() or any(form in known for form in forms - {word})
