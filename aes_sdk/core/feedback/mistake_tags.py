"""From the tagger's edits to mistakes: which are sure enough, and which rule each breaks."""

from collections import defaultdict
from collections.abc import Iterable
from difflib import SequenceMatcher
from typing import TypeVar

from aes_sdk.core.feedback.mistake_explanations import MEANINGS, explained
from aes_sdk.core.feedback.mistake_types import Mistake
from aes_sdk.core.model.proofreader import DELETE, JOIN, Edit, Tagged, shipped_proofreader
from aes_sdk.core.text.spelling import dictionary, is_misspelled, sound
from aes_sdk.core.text.words import FUNCTION_WORDS

# The least chance that both a mark and its correction are right: to offer it, and to teach it.
_SUGGESTED, _SURE = 0.8, 0.96
# The least chance of a mistake, for a mark. The tagger is too shy of missing words, and too bold
# where writers disagree. A word that it cannot mend is often only an unusual one.
_MARKED, _UNUSUAL = 0.83, 0.99
_MARKED_BY_RULE = {
    **dict.fromkeys(("article", "missing_word"), 0.6),
    **dict.fromkeys(("confused_words", "subject_verb", "verb_form"), 0.7),
    **dict.fromkeys(("pronoun", "punctuation", "run_on", "word_break"), 0.9),
    **dict.fromkeys(("capital", "comma", "extra_comma", "extra_word"), 0.95),
}
_NAMED = 0.7  # Of a rule, given that there is a mistake. Below it the mark has a general one.
_PRESENT = 0.65  # Of the present tense, for it to be offered where the past is possible.
_ALIKE = 0.74  # Of two words' letters, for one to be taken for the other.

_ARTICLES = frozenset(("a", "an", "the"))
_PREPOSITIONS = frozenset(
    "about across among around as at by during for from in into of on since through to towards"
    " until with".split()
)
_PRONOUNS = frozenset(
    "he her him his i it its itself me my myself our she that their them themselves they us we"
    " what which who whom whose you your yourself".split()
)
_AGREEING = [
    {"am", "is", "are"},
    *map(set, (("was", "were"), ("don't", "doesn't"), ("isn't", "aren't"), ("wasn't", "weren't"))),
]
_TIMES = [
    {"am", "is", "are", "was", "were"},
    *map(set, (("will", "would"), ("can", "could"), ("won't", "wouldn't"), ("can't", "couldn't"))),
    {"don't", "doesn't", "didn't"},
]
_NUMBERS = [{"this", "these"}, {"that", "those"}, {"much", "many"}, {"other", "another", "others"}]
_GROUPS = [
    ("a_an", {"a", "an"}),
    ("article", _ARTICLES),
    *(("subject_verb", group) for group in _AGREEING),
    *(("tense", group) for group in _TIMES),
    *(("plural", group) for group in _NUMBERS),
    ("verb_form", {"am", "is", "are", "was", "were", "be", "been", "being"}),
    ("preposition", _PREPOSITIONS),
]
_BY_TAG = {
    **dict.fromkeys(("CAPITAL", "LOWER"), "capital"),
    **dict.fromkeys(("OWNER", "OWNERS", "NO_APOSTROPHE"), "apostrophe"),
    **dict.fromkeys(("NN", "NNS"), "plural"),
    **dict.fromkeys(("VB", "VBN", "VBG"), "verb_form"),
    **dict.fromkeys(("JJ", "RB"), "word_form"),
    "VBD": "tense",
}
_STOPS = (".", "?", ";")

Key = TypeVar("Key")


def changed(sentence: str, word: Tagged, following: Tagged, least: float) -> Mistake | None:
    """The mistake in a word or a punctuation mark, if it is likely enough, and `least` or more."""
    written, after = sentence[word.start : word.end], sentence[following.start : following.end]
    rule, right, chance = likeliest_change(written, word.change)
    if rule == "wording" and not right and written.lower() not in FUNCTION_WORDS:
        least = _UNUSUAL
    if word.change.chance < max(least, _MARKED_BY_RULE.get(rule, _MARKED)):
        return None
    start, end = word.start, word.end
    if rule == "run_on" and after[:1].isalpha():
        start, end, right = start, following.end, right and f"{right} {_opening(after, right)}"
    elif right == "I" and written.lower() == "me" and after == "and":
        right = None  # It would also have to change places.
    elif right == JOIN:
        is_word = (written + after).lower() in dictionary()
        end, right = following.end, written + after if is_word else None
    return explained(rule, sentence, start, end, right or None, chance >= _SURE)


def likeliest_change(written: str, change: Edit) -> tuple[str, str | None, float]:
    """The rule, the correction if it is sure enough, and its chance. Several tags may give one."""
    tags = dict(change.tags)
    if tags.get("VBZ", 0) >= _PRESENT:  # The past would mend "my mom get" too.
        tags["VBZ"] += tags.pop("VBD", 0)
    edits = [
        (JOIN if tag == JOIN else shipped_proofreader().edited(written, tag), tag, share)
        for tag, share in tags.items()
    ]
    edits = [edit for edit in edits if edit[0] != written]
    right, share = _likeliest((right, share) for right, _, share in edits)
    rule, agreed = _likeliest((_rule(written, new, tag), share) for new, tag, share in edits)
    if rule is None or agreed < _NAMED:
        rule = "wording" if written[0].isalnum() else "punctuation"
    chance = change.chance * share
    least = _SURE if rule in ("wording", "punctuation") else _SUGGESTED
    is_offered = chance >= least and not is_misspelled(right or "")  # Not "familys".
    return rule, right if is_offered else None, chance


def inserted(sentence: str, previous: Tagged | None, word: Tagged, least: float) -> Mistake | None:
    """As `changed`, for something that is left out before a word."""
    if not word.insertion.tags:
        return None
    written = sentence[word.start : word.end]
    before = sentence[previous.start : previous.end] if previous else ""
    tags = word.insertion.tags
    missing = max(tags, key=tags.__getitem__)
    rule, agreed = _likeliest((_rule_without(tag), share) for tag, share in tags.items())
    # Where a stop is missing, a semicolon would do as well.
    chance = word.insertion.chance * (agreed if rule == "run_on" else tags[missing])
    is_mark = not missing.isalpha()
    if not written[0].isalnum() or (is_mark and not before[-1:].isalnum()):
        return None
    # A comma where a full stop is due would only swap one mistake for another.
    if rule is None or agreed < (_SURE if rule == "comma" else _NAMED):
        rule = "punctuation" if is_mark else "wording"
    if word.insertion.chance < max(least, _MARKED_BY_RULE.get(rule, _MARKED)):
        return None
    start, right = word.start, None
    if chance >= _SUGGESTED and rule == _rule_without(missing) != "wording":
        if not is_mark:
            right = _with_word(missing, written, previous is None)
        elif previous and missing == ",":  # The mark is on the gap, and on the word after it.
            start, right = previous.end, f", {written}"
        elif previous:
            start = previous.start
            right = before + missing + " " * (missing != "-") + _opening(written, missing)
    return explained(rule, sentence, start, word.end, right, chance >= _SURE)


def _with_word(missing: str, written: str, is_first: bool) -> str | None:
    if is_first:  # Whether the word keeps its capital, as a name would, is not known.
        return None
    return f"{'I' if missing == 'i' else missing} {written}"


def _opening(word: str, mark: str) -> str:
    return word[0].upper() + word[1:] if mark in ".?" else word


def _likeliest(shares: Iterable[tuple[Key, float]]) -> tuple[Key | None, float]:
    sums = defaultdict[Key, float](float)
    for key, share in shares:
        sums[key] += share
    return max(sums.items(), key=lambda item: item[1], default=(None, 0.0))


def _rule_without(missing: str) -> str:
    if missing in _STOPS:
        return "run_on"
    if not missing.isalpha():
        return {",": "comma", "-": "word_break"}.get(missing, "punctuation")
    if missing in _ARTICLES:
        return "article"
    return "wording" if missing.isupper() else "missing_word"


def _rule(written: str, right: str | None, tag: str) -> str:
    """The rule that is broken, if this tag is right."""
    old, new = written.lower(), (right or "").lower()
    if not old[0].isalnum():
        if old == "," and (tag == DELETE or tag in _STOPS):
            return "extra_comma" if tag == DELETE else "run_on"
        return "punctuation"
    if tag in (DELETE, JOIN):
        return "extra_word" if tag == DELETE else "word_break"
    if not right:
        return "wording"
    if tag in ("VBZ", "VBP"):
        present = (shipped_proofreader().edited(old, form) for form in ("VBZ", "VBP"))
        is_past = old == shipped_proofreader().edited(old, "VBD")
        return "subject_verb" if old in present else "tense" if is_past else "verb_form"
    if tag in _BY_TAG:
        return _BY_TAG[tag]
    if rule := next((rule for rule, group in _GROUPS if {old, new} <= group), None):
        return rule
    if old in MEANINGS and new in MEANINGS and old[0] == new[0]:
        return "confused_words"
    if old.replace("'", "") == new.replace("'", ""):
        return "apostrophe"
    if {old, new} <= _PRONOUNS:
        return "pronoun"
    is_alike = sound(old) == sound(new) or SequenceMatcher(None, old, new).ratio() >= _ALIKE
    return "confused_words" if is_alike else "wording"
