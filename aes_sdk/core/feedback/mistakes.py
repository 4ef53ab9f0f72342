"""Finds an essay's mistakes, a sentence at a time, by dictionary, rules and tagger."""

import math
import re
from bisect import bisect_right
from collections.abc import Collection, Container, Iterator
from itertools import accumulate, chain, pairwise

from aes_sdk.core.feedback.mistake_explanations import explained
from aes_sdk.core.feedback.mistake_rules import WRONG_WORDS, by_patterns, is_overprinted
from aes_sdk.core.feedback.mistake_tags import changed, inserted, likeliest_change
from aes_sdk.core.feedback.mistake_types import Mistake
from aes_sdk.core.model.bundle import Cache, cached
from aes_sdk.core.model.proofreader import WORD, Tagged, shipped_proofreader
from aes_sdk.core.system.threads import ONE_THREAD, Workers
from aes_sdk.core.text.prepared import Prepared, Range
from aes_sdk.core.text.spelling import (
    correction,
    counts,
    is_british,
    is_compound,
    is_misspelled,
    slip_chance,
)
from aes_sdk.core.text.words import FUNCTION_WORDS, has_words

# In an essay with very few suspect words, a suspicion is more often false, and a mark needs this
# chance. A short text counts as if it had some more words, suspect at the usual rate.
_MARKED_IF_CLEAN = 0.98
_CLEAN_RATE, _USUAL_RATE, _USUAL_WORDS = 0.035, 0.08, 30
MOST_READ = 30_000  # Characters, or about 5,000 words. It bounds the time.
_LONGEST_SENTENCE = 400  # Characters. A longer one is read in pieces.
# The tagger's least chance that a word outside the dictionary is misspelled: if it is like no
# other word, if it may be a rare word, and if it may be a name. Otherwise its letters are enough.
_LIKE_NONE, _MAYBE_RARE, _MAYBE_NAME = 0.75, 0.8, 0.5
_SLIP, _OFFERED, _SURE = 0.9, 0.88, 0.99  # By its letters: that it is a slip, and for which word.
_MAYBE_OWNER = 0.3  # That "childs" stands for "child's", and not for "children".
_FITS = 0.5  # A guess is not offered if the tagger finds it wrong in its place with this chance.
_SHORTEST, _AFFIX, _SHORT_NAME = 2, 3, 4  # Letters. An affix is as in "un-ionised".
_OBSCURE, _RARE, _COMMON = 60, 1000, 100_000  # A word's count in the dictionary.
_ENDINGS = ("", "s", "es", "d", "ed", "ing", "e", "y", "ies", "ied", "'s", "s'")
_WRAPPED = range(45, 130)  # The length of a line that may end only because the page does.
_BEFORE_PARTICIPLE = re.compile(
    r"(?:\b(?:ha[sd]|have|having|am|is|are|was|were|be|been|being|gets?|got)(?:n't)?|'ve|'s|'d)"
    r"(?: \w+)? $"
)
_PIECE = re.compile(r"\S+")
# Not a web address, a number, a formula, an abbreviation or a word that a line's end has cut.
_PLAIN = re.compile(r"""["'(]*[A-Za-z]+(?:['-][A-Za-z]+)*[.,;:!?"')]*|[,;]""")
_ABBREVIATION = re.compile(
    r"\b(?:[a-z]|al|approx|apr|aug|ave|co|corp|dec|dept|dr|eg|esp|est|etc|ect|ex|feb|fig|ft|gov|hrs?"
    r"|ie|inc|jan|jr|lbs?|ltd|max|mins?|mrs?|ms|mt|nov|oct|oz|para?|pg|pp|prof|sec|sept|sr|st|vol|vs)\.",
    re.IGNORECASE,
)
_END = re.compile(r"""(?<!\.)[.!?]["')]*$""")
# A quotation that is never closed must not hide the rest of the essay.
_QUOTATION = re.compile(
    r"""
    "(?: (?<!\w") (?!\s) | (?<![\w.!?]") | (?=\w) ) [^"]{1,800}+ (?: (?<!\s)" | "(?!\w) )
    | '(?<![\w.!?]') (?=\w|') (?: [^'] | (?<=\w)'(?=\w) ){1,300}+ (?<!\s)'(?!\w)
    """,
    re.VERBOSE,
)


class Quotations:
    """The positions within quotation marks, single or double."""

    def __init__(self, text: str) -> None:
        self._edges = [edge for found in _QUOTATION.finditer(text) for edge in found.span()]

    def __contains__(self, position: int) -> bool:
        return bisect_right(self._edges, position) % 2 == 1


def find_mistakes(
    essay: Prepared,
    given: Collection[str] = (),
    workers: Workers = ONE_THREAD,
    cache: Cache | None = None,
) -> list[Mistake]:
    """The mistakes in `essay.text`, in order. No two overlap, and none is in a quotation.

    `given` has the lower-case words of the assignment, its sources and its model answer.
    """
    key = "mistakes", essay.prose.document, essay.text, *sorted(given)
    found = cached(cache, lambda: _proofread(essay, given, workers), *key)
    quotations, from_source = Quotations(essay.text), essay.prose.document.quotations
    return [
        mistake
        for mistake in found
        if mistake.start not in quotations
        and not any(start <= essay.origins[mistake.start] < end for start, end in from_source)
    ]


def _proofread(essay: Prepared, given: Container[str], workers: Workers) -> list[Mistake]:
    words, places = set(essay.words), _sentences(essay)
    texts, tag = [essay.text[start:end] for start, end in places], shipped_proofreader().tag
    # The first runs alone, so that only one thread loads the tagger.
    tagged = list(chain(*map(tag, texts[:1]), *workers.map(tag, texts[1:])))
    suspect = sum(max(word.change.chance, word.insertion.chance) >= 0.5 for word in tagged)
    rate = (suspect + _USUAL_RATE * _USUAL_WORDS) / (len(tagged) + _USUAL_WORDS)
    least = _MARKED_IF_CLEAN if rate < _CLEAN_RATE else 0

    def within(place: Range) -> list[Mistake]:
        start, end = place
        before = essay.text[max(start - 12, 0) : start].rstrip()
        # After a quoted question, a sentence may go on.
        opens = not start or (before[-1] in ".!?" and _ends_sentence(before.split(" ")[-1]))
        found = _Sentence(essay.text[start:end], opens, given, words).mistakes(least)
        return [mistake.at(start + mistake.start, start + mistake.end) for mistake in found]

    return list(chain(*workers.map(within, places)))


def _sentences(essay: Prepared) -> list[Range]:
    """A title, a greeting or an item of a list ends with its line, and needs no stop."""
    pieces, document = list(_PIECE.finditer(essay.text, 0, MOST_READ)), essay.prose.document
    if len(essay.text) > MOST_READ:
        pieces.pop()  # It may be cut.
    found, start = [], 0
    for piece, following in pairwise(pieces):
        end, after = essay.origins[[piece.end() - 1, following.start()]].tolist()
        between = document[end + 1 : after]
        is_break = has_words(between) or between.count("\n") > 1
        is_break |= "\n" in between and end - document.rfind("\n", 0, end) not in _WRAPPED
        if is_break or _ends_sentence(piece[0]) or following.end() - start > _LONGEST_SENTENCE:
            found.append((start, piece.end()))
            start = following.start()
    found += [(start, pieces[-1].end())] if pieces else []
    return [(start, end) for start, end in found if end - start <= _LONGEST_SENTENCE]


def _ends_sentence(piece: str) -> bool:
    return bool(_END.search(piece)) and not _ABBREVIATION.search(re.sub(r"'\w", "_", piece))


class _Sentence:
    """Its words as the tagger sees them, and what is known from outside it."""

    def __init__(self, text: str, opens: bool, given: Container[str], nearby: set[str]) -> None:
        self._text, self._opens, self._given, self._nearby = text, opens, given, nearby
        self._model = shipped_proofreader()
        self._words = self._model.tag(text)
        pieces = text.split(" ")
        self._starts = [0, *accumulate(len(piece) + 1 for piece in pieces)]
        self._is_plain = [
            bool(_PLAIN.fullmatch(piece))
            and not before.endswith("-") * (before != "-")
            and not (_ABBREVIATION.match(piece.lstrip("(")) or re.match(r"\(?\w\)", piece))
            for before, piece in pairwise(["", *pieces])
        ]

    def mistakes(self, least: float) -> list[Mistake]:
        """In order. Where two overlap, the one that is found first is kept."""
        kept: list[Mistake] = []
        checks = by_patterns(self._text), self._by_lists(), self._by_tagger(least)
        for found in checks[1] if is_overprinted(self._text) else chain(*checks):
            if not any(found.start < other.end and other.start < found.end for other in kept):
                kept.append(self._with_capital(found))
        return sorted(kept, key=lambda mistake: mistake.start)

    def _in_plain_piece(self, word: Tagged) -> bool:
        return self._is_plain[bisect_right(self._starts, word.start) - 1]

    def _has_hyphen(self, word: Tagged) -> bool:
        return "-" in self._text[max(word.start - 1, 0) : word.end + 1]

    def _by_lists(self) -> Iterator[Mistake]:
        """Words that are wrong wherever they stand, and a first word without its capital."""
        misspelled = []
        for word in filter(self._in_plain_piece, self._words):
            written = self._text[word.start : word.end]
            lower = written.lower()
            is_name = written != lower and (word.start or written[1:] != lower[1:])
            if is_name or (len(lower) <= _AFFIX and self._has_hyphen(word)):
                continue
            is_listed = lower in WRONG_WORDS or (is_misspelled(lower) and "'" in lower[:-2])
            rule, right = WRONG_WORDS.get(lower) or WRONG_WORDS.get(
                lower.replace("'", ""), ("", "")
            )
            if rule == "plural" and word.change.tags.get("OWNER", 0) >= _MAYBE_OWNER:
                rule, right = "apostrophe", self._model.edited(lower, "OWNER")
            if is_listed and rule:
                is_right = right == written or (rule != "capital" and lower in self._given)
                if not is_right and (written == lower or rule != "capital"):
                    yield explained(rule, self._text, word.start, word.end, right)
            elif found := self._misspelling(word):
                misspelled.append(found)
        yield from self._fitting(misspelled)

    def _misspelling(self, word: Tagged) -> Mistake | None:
        written = self._text[word.start : word.end]
        lower = written.lower()
        if not is_misspelled(lower) or len(lower) < _SHORTEST or self._is_given(lower):
            return None
        if past := self._irregular_past(lower):
            right = past[bool(_BEFORE_PARTICIPLE.search(self._text, 0, word.start))]
            return explained("irregular_verb", self._text, word.start, word.end, right, False)
        nearest = counts().get(correction(lower, sure=0) or "", _RARE)
        is_slip = (slip := slip_chance(lower)) >= _SLIP
        if self._model.is_rare_word(lower):
            least = _MAYBE_RARE if is_slip and nearest >= _COMMON else math.inf
        elif is_compound(lower):
            least = _MAYBE_RARE if slip >= _SURE and nearest >= _RARE else math.inf
        elif nearest < _OBSCURE:
            least = math.inf
        elif written != lower:
            least = _MAYBE_NAME if is_slip and len(lower) > _SHORT_NAME else math.inf
        else:
            least = 0 if is_slip else _LIKE_NONE * (1 - slip)
        if word.change.chance < least:
            return None
        is_sure = not least and bool(correction(lower, self._nearby, _SURE))
        guess = correction(lower, self._nearby, _OFFERED)
        return explained("spelling", self._text, word.start, word.end, guess, is_sure)

    def _irregular_past(self, word: str) -> tuple[str | None, ...]:
        """For a word such as "buyed", the verb's past and its participle."""
        for stem in (word[:-2], word[:-1], word[:-3]) if word.endswith("ed") else ():
            base, *past = (self._model.edited(stem, form) for form in ("VB", "VBD", "VBN"))
            if base == stem and word[len(stem) : -2] in ("", stem[-1]):
                return () if str(past[0]).endswith("ed") else tuple(past)
        return ()

    def _fitting(self, misspelled: list[Mistake]) -> Iterator[Mistake]:
        """The sentence is read again with the guesses in it, which may then need another form."""
        text, places = self._text, []
        for mistake in misspelled:
            start, guess = mistake.start + len(text) - len(self._text), mistake.suggestion
            places.append(start)
            if guess:
                guess = guess if mistake.start else guess.capitalize()
                text = text[:start] + guess + self._text[mistake.end :]
        again = {word.start: word for word in self._model.tag(text)}
        for mistake, start in zip(misspelled, places, strict=True):
            if mistake.suggestion and (change := again[start].change).chance >= _FITS:
                rule, right, _ = likeliest_change(mistake.suggestion, change)
                if not (right and not right.isupper() and WORD.fullmatch(mistake.suggestion)):
                    # The spelling is right even where the tense might be another.
                    right = mistake.suggestion if rule == "tense" else None
                mistake = mistake._replace(suggestion=right, sure=False)
            yield mistake

    def _is_given(self, word: str) -> bool:
        """In any inflection. The dictionary has those of a common word, so "familys" is wrong."""
        stems = {word.removesuffix(ending) for ending in _ENDINGS}
        forms = {stem + ending for stem in stems for ending in _ENDINGS}
        rare = (form for form in forms if counts().get(form, 0) < _RARE)
        return word in self._given or any(form in self._given for form in rare)

    def _by_tagger(self, least: float) -> Iterator[Mistake]:
        words = self._words
        for previous, word, following in zip(
            [None, *words], words, [*words[1:], words[-1]], strict=False
        ):
            if not self._in_plain_piece(word) or self._has_hyphen(word):
                continue
            found = (
                inserted(self._text, previous, word, least),
                changed(self._text, word, following, least),
            )
            if found[1] and not self._may_stand(word, found[1]):
                found = found[0], None
            yield from sorted(filter(None, found), key=lambda mistake: not mistake.suggestion)
        first = self._text[: words[0].end]
        if self._opens and first.islower() and self._in_plain_piece(words[0]):
            yield explained(
                "capital", self._text, 0, len(first), first.capitalize(), first in counts()
            )

    def _may_stand(self, word: Tagged, mistake: Mistake) -> bool:
        """Whether the tagger's mark on a word is its to make."""
        written = self._text[word.start : word.end]
        lower = written.lower()
        if is_misspelled(lower):
            return False  # `_misspelling` has judged it.
        if "can not " in self._text[max(word.start - 4, 0) : word.end + 5]:
            return False  # It is rarer than "cannot", but not wrong.
        # It takes a word that its vocabulary lacks for a misspelling or a name.
        is_familiar = lower in FUNCTION_WORDS or self._model.knows(lower)
        if mistake.rule == "capital":  # Capitals may be for stress, or for God.
            is_meant = written in ("He", "Him", "His") or (len(written) > 1 and written.isupper())
            is_familiar |= self._model.knows(mistake.suggestion or lower)
            return bool(word.start and mistake.suggestion) and is_familiar and not is_meant
        is_name = written != lower and word.start > 0 and lower not in FUNCTION_WORDS
        return bool(mistake.suggestion) or (is_familiar and not is_name and not is_british(lower))

    def _with_capital(self, mistake: Mistake) -> Mistake:
        right, is_upper = mistake.suggestion, self._text[mistake.start].isupper()
        if right and not mistake.start and (self._opens or is_upper):
            return mistake._replace(suggestion=right[0].upper() + right[1:])
        return mistake
