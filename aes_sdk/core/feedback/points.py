"""Whether an answer makes a key point: it has the point's words, and does not turn them round."""

import math
import re
from collections.abc import Sequence
from difflib import get_close_matches
from itertools import groupby, pairwise
from typing import NamedTuple

from aes_sdk.core.feedback.sentences import Sentence
from aes_sdk.core.feedback.types import KeyPoint, Span
from aes_sdk.core.text.spelling import correction, counts, dictionary, sound
from aes_sdk.core.text.terms import is_lesser, meaning, opposite, stem
from aes_sdk.core.text.words import FUNCTION_WORDS, with_plain_punctuation, words

MADE = 0.45  # The share of a point's weight that an answer must have.
_SLIGHT = 0.15  # The weight of a word that the question supplies, or that stands in brackets.
_SLIGHT_IN_AN_ESSAY = 0.5  # There a point has to be spelled out, and one word may match by chance.
_ENOUGH = 18  # The weight of about four words. A long point can be made with part of its words.
_SECOND_SENTENCE = 0.1  # What a point loses by being spread over two sentences.
_ALIKE = 0.75  # Of a misspelling and the word that it is taken for.
_MOST_GUESSES = 300
_TOKEN = re.compile(r"[^\W_]+(?:'[^\W_]+)*|[,;:.()]")
_ASIDE = re.compile(r"\([^()]*\)|\[[^][]*]")
_NEGATION = re.compile(
    r"not|no|never|cannot|without|neither|nor|nothing|none|instead|rather|lacks?|\w+n't"
    r"|(?:do|does|did|is|are|was|were|wo|ca|could|would|has|have)nt"
)
_DENIES_CLAUSE = re.compile(r"not|never|cannot|\w+n'?t")  # Its subject too.
_NEW_CLAUSE = frozenset(
    """, ; : . ( ) and but because becuz cuz so if when while since which although then whereas
    only""".split()
)
_MEANINGFUL = frozenset(("more", "before", "after", "same"))  # Though they are function words.
_ORDERED = frozenset(("into", "to"))  # What stands on each side of these matters.
_ARTICLES = frozenset(("", "a", "an", "the"))
# After one of these, a word is no verb or is a passive one.
_NO_ACTION = frozenset("a an the is are was were be been get gets got".split())


class Term(NamedTuple):
    """A word that carries meaning, in its context."""

    word: str
    meaning: str
    is_negated: bool
    clause: int
    after: str  # The small words between it and the term before.


class Match(NamedTuple):
    """The passage of an answer that comes nearest to a point."""

    point: str
    share: float = 0.0  # Of the point's weight.
    is_reversed: bool = False
    sentences: tuple[Sentence, ...] = ()

    @property
    def is_made(self) -> bool:
        """Whether the passage makes the point."""
        return self.share >= MADE and not self.is_reversed

    @property
    def sentence(self) -> Sentence:
        """The one of its sentences that has more of the point."""
        stems = set(map(stem, words(self.point)))
        return max(self.sentences, key=lambda sentence: len(sentence.stems & stems))

    def key_point(self) -> KeyPoint:
        """As users get it."""
        if not self.is_made:
            return KeyPoint(self.point, False)
        span = Span("point", self.sentences[0].start, self.sentences[-1].end)
        return KeyPoint(self.point, True, span)


def rarity(word: str) -> float:
    """About 2 for the commonest words, and 6 for those that few people use."""
    return min(9 - math.log10(counts().get(word, 1)), 6)


def match_points(points: Sequence[str], answer: Sequence[Sentence], question: str) -> list[Match]:
    """For each point, the sentence or two of the answer that have most of it."""
    if not points:
        return []
    wanted = [_terms(point, {}) for point in points]
    asked = {term.meaning for term in _terms(question, {})}
    mended = _mended(answer, {term.word for terms in wanted for term in terms})
    said = {sentence: _terms(sentence.text, mended) for sentence in answer if sentence.counts}
    return [_match(point, terms, said, asked) for point, terms in zip(points, wanted, strict=True)]


def _match(
    point: str, terms: list[Term], said: dict[Sentence, list[Term]], asked: set[str]
) -> Match:
    slight = _SLIGHT if len(said) <= 2 else _SLIGHT_IN_AN_ESSAY
    needed = {term.meaning for term in _terms(_ASIDE.sub("", point), {})} - asked
    weights = {
        term.meaning: rarity(term.word) * (1 if term.meaning in needed else slight)
        for term in terms
    }
    if not weights:  # Such as "No", which only the same words can make.
        bare = _TOKEN.findall(point.lower().rstrip("."))
        same = [sentence for sentence in said if sentence.words[: len(bare)] == bare]
        return Match(point, float(bool(same)), False, tuple(same[:1]))
    total = min(total := sum(weights.values()), (total + _ENOUGH) / 2)
    best = Match(point)
    for passage in (*zip(said), *pairwise(said)):
        present = {term.meaning for sentence in passage for term in said[sentence]}
        if any("than" in sentence.words for sentence in passage):  # It may compare the other way.
            present |= {opposite(name) or name for name in present}
        share = sum(weight for name, weight in weights.items() if name in present)
        share = share / total - _SECOND_SENTENCE * (len(passage) - 1)
        if share > best.share or (share >= MADE and not best.is_made):
            is_reversed = any(_reverses(terms, said[sentence]) for sentence in passage)
            found = Match(point, share, is_reversed, passage)
            best = max(best, found, key=lambda match: (match.is_made, match.share))
    return best


def _reverses(point: list[Term], said: list[Term]) -> bool:
    """Whether a sentence denies the point, has the opposite of a word, or swaps two roles."""
    if (first := _ranking(point)) and (second := _ranking(said)):
        kept = (first[0] & second[0]) | (first[1] & second[1])
        swapped = (first[0] & second[1]) | (first[1] & second[0])
        if len(kept) != len(swapped):
            return len(swapped) > len(kept)
    meant, stated = {term.meaning for term in point}, {term.meaning for term in said}
    clauses = {term.clause for term in said if term.meaning in meant}
    claims = {(term.meaning, term.is_negated) for term in point}
    pairs = {(first.meaning, second.meaning) for first, second in pairwise(point)}
    against = [
        term
        for before, term in pairwise([*said[:1], *said])
        if term.clause in clauses
        and term.meaning not in meant
        and (other := opposite(term.meaning))
        if other in meant - stated or (before.meaning, other) in pairs
    ]
    if against:  # "Not weak" agrees with "strong".
        return any((opposite(term.meaning), term.is_negated) in claims for term in against)
    return _denies(point, stated) != _denies(said, meant) or _swaps(point, said)


def _denies(terms: list[Term], meanings: set[str]) -> bool:
    """Whether one of the meanings stands only after a negation."""
    affirmed = {term.meaning for term in terms if not term.is_negated}
    return any(term.meaning in meanings - affirmed for term in terms)


def _ranking(terms: list[Term]) -> tuple[set[str], set[str]] | None:
    """In a comparison with "than": the terms of the side that has more, and those of the other."""
    at = next((i for i, term in enumerate(terms) if i and "than" in term.after.split()), None)
    if at is None:
        return None
    left = [term for term in terms[:at] if term.clause == terms[at].clause]
    right = {term.meaning for term in terms[at : at + 3] if term.clause == terms[at].clause}
    turns = sum(is_lesser(term.meaning) for term in left[-2:]) + terms[at].is_negated
    things = {term.meaning for term in left[:-1] if not opposite(term.meaning)}
    return (right, things) if turns % 2 else (things, right)


def _swaps(point: list[Term], said: list[Term]) -> bool:
    """Whether two things have changed places, as around "into" or a verb with its object."""
    first, second = _roles(point), _roles(said)
    return any((b, link, a) in second and (a, link, b) not in second for a, link, b in first)


def _roles(terms: list[Term]) -> set[tuple[str, str, str]]:
    """Each term with a link and a term after that link, within a clause."""
    roles = set()
    for _, run in groupby(terms, lambda term: term.clause):
        clause = list(run)
        has_agent = any("by" in term.after.split() for term in clause)
        for index, term in enumerate(clause[1:], 1):
            small, verb = set(term.after.split()), clause[index - 1]
            links = [(link, index) for link in small & _ORDERED]
            if small <= _ARTICLES and not (has_agent or _NO_ACTION & set(verb.after.split())):
                links.append((verb.meaning, index - 1))
            for link, at in links:
                before, after = clause[max(at - 3, 0) : at], clause[index : index + 2]
                roles |= {(a.meaning, link, b.meaning) for a in before for b in after}
    return roles


def _terms(text: str, mended: dict[str, str]) -> list[Term]:
    terms, clause, is_negated, small = list[Term](), 0, False, list[str]()
    for token in _TOKEN.finditer(with_plain_punctuation(text)):
        word = mended.get(token[0].lower(), token[0].lower())
        is_label = token[0] == "A" and token.start() > 1 and text[token.start() - 2].isalpha()
        if word in _NEW_CLAUSE:
            clause, is_negated, small = clause + 1, False, []
        elif _NEGATION.fullmatch(word):
            is_negated = True
            if _DENIES_CLAUSE.fullmatch(word):
                terms = [t._replace(is_negated=t.is_negated or t.clause == clause) for t in terms]
        elif word in FUNCTION_WORDS and word not in _MEANINGFUL and not is_label:
            small.append(word)
        else:
            after, small = " ".join(small), []
            terms.append(Term(word, meaning(word), is_negated, clause, after))
    return terms


def _mended(answer: Sequence[Sentence], wanted: set[str]) -> dict[str, str]:
    """What each misspelling stands for. The points' own words are tried first."""
    written = dict.fromkeys(word for sentence in answer for word in sentence.words)
    unknown = [w for w in written if w.isalpha() and w not in wanted and w not in dictionary()]
    candidates = sorted(wanted)
    by_sound, mended = {sound(word): word for word in candidates if len(word) > 3}, {}
    for word in unknown[:_MOST_GUESSES]:
        near = get_close_matches(word, candidates, 1, _ALIKE)
        guess = by_sound.get(sound(word)) or next(iter(near), None) or correction(word)
        mended[word] = guess or word
    return mended
