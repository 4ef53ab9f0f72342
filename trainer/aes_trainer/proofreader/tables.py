"""What is fixed before training: the tags, the forms of words, and a smaller vocabulary."""

import gzip
import json
from collections import Counter
from collections.abc import Container, Iterable
from pathlib import Path

import lemminflect
from transformers import AutoTokenizer

from aes_sdk.core.model.proofreader import (
    DELETE,
    INFLECTIONS,
    JOIN,
    OTHER,
    RARE,
    REWRITES,
    SPELLING,
    TAGS,
    TOKENIZER,
    WORD,
)
from aes_sdk.core.text.spelling import counts, dictionary, is_misspelled
from aes_sdk.core.text.words import FUNCTION_WORDS

ENCODER = "distilbert/distilroberta-base"
# Words that are written for one another. A group's first word is the one most often meant.
CONFUSED = [
    group.split("/")
    for group in """
    their/there/they're to/too/two your/you're its/it's than/then lose/loose affect/effect
    affects/effects affected/effected were/where/we're whose/who's accept/except whether/weather
    know/no/now knew/new which/witch of/off write/right here/hear through/threw/though/thought
    quite/quiet advice/advise choose/chose/choice passed/past whole/hole piece/peace break/brake
    buy/by our/are allowed/aloud principal/principle sense/since week/weak wait/weight would/wood
    one/won sight/site breathe/breath life/live lives/lifes leave/live feel/fell/fill from/form
    these/this those/that bored/board/boring interested/interesting excited/exciting want/won't
    let's/lets we'll/well I'll/ill and/an a/an as/has is/his think/thing believe/belief safe/save
    lead/led meet/meat role/roll course/coarse bought/brought been/being went/when many/much
    fewer/less few/little good/well who/which other/another/others women/woman men/man me/I
    say/tell said/told do/make did/made doing/making teach/learn lend/borrow for/since fun/funny
    during/while because/cause is/are was/were doesn't/don't isn't/aren't wasn't/weren't
    anything/nothing any/no them/they him/he us/we better/best worse/worst job/work trip/travel
    """.lower().split()
]
_PREPOSITIONS = "about as at by for from in into of on than to with".split()
_INSERTED = """
, . ? - ; : ' " a an the is are was were be am been have has had will would can do does did it
they you i we he she there that which who and or but if not their your my our them me up out so
""".split()
_REPLACING = """
, . ? ; : - a an the its those whom whose themselves yourself myself itself people person children
am among across towards best take become he'll they'll you'll i'd there's what's
""".split()
_MORE_WORDS = Path(__file__).with_name("more_words.txt")  # Newer words, and loanwords.
_FORMS = {"NOUN": "NN NNS", "VERB": "VB VBP VBZ VBD VBN VBG"}
_LEAST_COUNT = 600  # Of a word whose forms are listed.
_VOCABULARY = 24_000  # Tokens, of RoBERTa's 50,265. The parts of those that are kept are added.


def write_tags(folder: Path) -> None:
    """The tagger's outputs, and the table that turns an inflection's tag into a word."""
    words = {*FUNCTION_WORDS, *_REPLACING, *(word for group in CONFUSED for word in group)}
    words = {word for word in words if word in dictionary() or not word.isalpha()}
    words -= {"cant", "wont", "lifes"}
    changes = [OTHER, SPELLING, DELETE, JOIN, *REWRITES, *INFLECTIONS, *sorted(words)]
    tables = {"changes": changes, "insertions": [OTHER, *_INSERTED, *_PREPOSITIONS]}
    (folder / TAGS).write_text(json.dumps(tables | {"forms": _forms()}), encoding="utf-8")


def write_rare_words(lists: Path, mended: Container[str], folder: Path) -> None:
    """Those that the dictionary lacks, of SCOWL's "huge" lists and of our own.

    `mended` are words that students wrote by mistake. SCOWL has "belive", a word of old Scots.
    """
    paths = [lists / f"{spelling}-english-huge" for spelling in ("american", "british")]
    words = {word for path in paths for word in path.read_text(encoding="utf-8").split()}
    words = {word for word in words if word not in mended}
    more = _MORE_WORDS.read_text(encoding="utf-8").split()
    words |= {word + ending for word in more for ending in ("", "s")}
    words |= {word.removesuffix("e") + ending for word in more for ending in ("ed", "ing")}
    rare = sorted(word for word in words if word.isalpha() and is_misspelled(word))
    (folder / RARE).write_bytes(gzip.compress("\n".join(["", *rare, ""]).encode(), mtime=0))


def _forms() -> dict[str, list[str]]:
    """The commonest words first, so that "found" is taken for a form of "find"."""
    known = counts()
    forms = {"NN NNS": ["person people"], _FORMS["VERB"]: [], "JJ RB": ["good well"]}
    for word in sorted(known, key=lambda word: (-known[word], word)):
        if known[word] < _LEAST_COUNT or not word.isalpha() or word in ("be", "can", "will"):
            continue
        found = lemminflect.getAllInflections(word)
        found.setdefault("VBN", found.get("VBD", ()))
        for tags in _FORMS.values():
            row = [next(iter(found.get(tag, ())), "") for tag in tags.split()]
            if row[0] == word and all(form in known for form in row) and len(set(row)) > 1:
                forms[tags].append(" ".join(row))
        adverbs = [
            word + "ly",
            word + "ally",
            word[:-1] + "ily",
            word[:-1] + "y" * word.endswith("le"),
        ]
        adverbs = [a for a in adverbs if a.endswith("ly") and a != word and a in known]
        if "JJ" in found and adverbs and word not in ("good", "hard", "late", "near", "like"):
            forms["JJ RB"].append(f"{word} {max(adverbs, key=known.__getitem__)}")
    return forms


def write_tokenizer(texts: Iterable[str], folder: Path) -> list[int]:
    """Keep the tokens that essays need. Returns the id that each had in RoBERTa's vocabulary."""
    tokenizer = AutoTokenizer.from_pretrained(ENCODER).backend_tokenizer
    definition = json.loads(tokenizer.to_str())
    ids, merges = definition["model"]["vocab"], definition["model"]["merges"]
    # RoBERTa's ids go by frequency, and whole words in lower case are the likeliest to be needed.
    uses = Counter(
        {token: 10**5 // (1 + i) + 5 * (token[1:] in counts()) for token, i in ids.items()}
    )
    for word, count in Counter(word for text in texts for word in WORD.findall(text)).items():
        for token in tokenizer.encode(f" {word}", add_special_tokens=False).tokens:
            uses[token] += count
    kept = {token for token, _ in uses.most_common(_VOCABULARY)} | {t for t in ids if len(t) == 1}
    for left, right in reversed(merges):
        if left + right in kept:
            kept |= {left, right}
    in_order = sorted(kept, key=ids.__getitem__)
    definition["model"]["vocab"] = {token: index for index, token in enumerate(in_order)}
    definition["model"]["merges"] = [pair for pair in merges if "".join(pair) in kept]
    definition |= {"added_tokens": [], "post_processor": None}
    (folder / TOKENIZER).write_text(json.dumps(definition, separators=(",", ":")), encoding="utf-8")
    return [ids[token] for token in in_order]
