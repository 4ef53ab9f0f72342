"""Joins the dictionary, the rules and the model's marks, and spares what is no mistake."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from aes_sdk.core.feedback.mistakes.quotations import Quotations
from aes_sdk.core.feedback.mistakes.rules import STOP, Rule
from aes_sdk.core.feedback.mistakes.tokens import EDGE, Token, tokens_of
from aes_sdk.core.feedback.mistakes.words import UNKNOWN, Fix
from aes_sdk.core.model.marks import Mark
from aes_sdk.core.system.forks import lazy
from aes_sdk.core.text.english import FUNCTION_WORDS
from aes_sdk.core.text.prepared import Prepared
from aes_sdk.core.text.spelling import correction, dictionary, is_british, is_misspelled

THRESHOLD = 0.8  # The least confidence of a mark that counts. `benchmarks.mistakes` sweeps it.
# "He had had enough", "what it is is", "very very good", "log in in time".
_RIGHT_TWICE = frozenset(
    "blah bye do far for ha had her in is it long many much my no on really so that to very well"
    " you".split()
)
_DOMAINS = frozenset(("com", "edu", "gov", "net", "org"))
_ALSO_NAMES = frozenset(("an", "can", "do", "he", "may", "will"))
_OPENERS = FUNCTION_WORDS | frozenset(
    "according actually additionally children consequently especially finally firstly furthermore"
    " imagine instead lastly meanwhile moreover nevertheless nowadays obviously otherwise overall"
    " people personally scientists secondly sometimes students technology therefore thirdly"
    " throughout unfortunately usually".split()
)
_SHORTEST_OPENER = 5
_LONGEST_INDENT = 40
_MOST_GUESSES = 300  # For one essay. A guess takes as long as a hundred right words.
_CUT = re.compile(r"\w-$")  # At the end of a printed line.
_LONGEST_PARTICLE = 3  # "Leonardo da Vinci"


class Mistake(NamedTuple):
    """A passage of a Prepared essay's text, and what should replace it, where that is sure."""

    kind: str  # "spelling", "grammar" or "punctuation".
    start: int
    end: int
    suggestion: str | None = None


def find_mistakes(
    essay: Prepared,
    marked: Sequence[Mark] = (),
    known: Callable[[str], bool] | None = None,
) -> list[Mistake]:
    """The mistakes in the order of the text. No two overlap.

    `marked` are the model's marks, if it makes any. `known` says whether a lower-case word is
    the assignment's, and so no misspelling.
    """
    text = _Text(essay, known or (lambda _: False))
    found = [*text.by_rules(), *text.by_model(marked)]
    if not found:
        return []
    quoted = Quotations(essay.text)
    taken = bytearray(len(essay.text))
    kept = []
    for mistake in found:  # The rules come first, since they can suggest.
        _, start, end, _ = mistake
        if start not in quoted and not any(taken[start:end]):
            taken[start:end] = b"\1" * (end - start)
            kept.append(mistake)
    return sorted(kept, key=lambda mistake: mistake.start)


class _Text:
    """An essay as tokens."""

    def __init__(self, essay: Prepared, known: Callable[[str], bool]) -> None:
        self._essay, self._known = essay, known
        self._pieces = essay.text.split(" ")
        self._tokens = tokens_of(self._pieces)
        self._guessed = 0

    def by_rules(self) -> Iterator[Mistake]:
        """What the dictionary and the rules find."""
        previous = EDGE
        for at, token in enumerate(self._tokens):
            if token.fix and (fix := self._alone(at)):
                yield self._mistake(at, *fix)
            if token.rules:
                neighbour = token.as_following and previous.as_previous
                for rule in token.rules.after.get(neighbour, token.rules.otherwise):
                    if self._breaks(at, rule):
                        yield self._mistake(at, rule.kind, rule.fixes[token.lower])
            if previous.ends_sentence and self._lacks_capital(token):
                yield self._mistake(at, "punctuation", token.word)
            if token.word == previous.as_previous != STOP and self._is_doubled(at):
                end = self._start(at) + len(token.word)
                yield Mistake("grammar", self._start(at - 1), end, previous.word)
            previous = token

    def by_model(self, marked: Sequence[Mark]) -> Iterator[Mistake]:
        """The marks that are sure enough, and on no name or British form."""
        for kind, start, end, confidence in marked:
            if confidence < THRESHOLD:
                continue
            word = self._essay.text[start:end]
            lower = word.lower()
            # If the dictionary lacks a word and the rules have let it pass, they had a reason.
            if is_misspelled(lower) or not word.isascii() or self._may_be_name(word):
                continue
            is_given = lower not in FUNCTION_WORDS and self._known(lower)
            if is_british(lower) or (kind == "spelling" and is_given):
                continue
            # A title or a greeting needs no stop.
            if not (kind == "punctuation" and word != lower and self._opens_line(start)):
                yield Mistake(kind, start, end)

    def _alone(self, at: int) -> Fix | None:
        """A token's own fix, unless it may be a name or is the assignment's."""
        token = self._tokens[at]
        assert token.fix
        if not (token.word.islower() or (token.word[1:].islower() and self._opens_sentence(at))):
            return None
        if (token.fix[1] or "").lower() == token.lower:  # It only needs a capital.
            return token.fix if token.word.islower() else None
        if self._known(token.lower):
            return None
        return self._misspelling(at) if token.fix == UNKNOWN else token.fix

    def _misspelling(self, at: int) -> Fix | None:
        word, lower = self._tokens[at].word, self._tokens[at].lower
        if at and _CUT.search(self._pieces[at - 1]):
            return None
        around = self._tokens[max(at - 1, 0) : at + 2]
        if len(word) <= _LONGEST_PARTICLE and sum(token.word.istitle() for token in around) == 2:
            return None
        self._guessed += 1
        suggestion = correction(lower, self._words) if self._guessed <= _MOST_GUESSES else None
        if word != lower:
            is_opener = suggestion in _OPENERS and len(word) >= _SHORTEST_OPENER
            return ("spelling", suggestion) if is_opener else None
        if not suggestion and (names := self._written & {word.title(), word.upper()}):
            return "punctuation", min(names)
        return "spelling", suggestion

    def _breaks(self, at: int, rule: Rule) -> bool:
        token, earlier = self._tokens[at], self._tokens[at - 2] if at > 1 else EDGE
        following = self._tokens[at + 1] if at + 1 < len(self._tokens) else EDGE
        holds = rule.holds(earlier.as_previous, token.as_previous and following.as_following)
        return holds and (token.word.islower() or self._opens_sentence(at))

    def _lacks_capital(self, token: Token) -> bool:
        return token.word.islower() and not token.offset and token.word not in _DOMAINS

    def _is_doubled(self, at: int) -> bool:
        word = self._tokens[at].word
        # Where word after word is doubled, a program did it, as when a PDF overprints for bold.
        around = [token.lower for token in self._tokens[max(at - 3, 0) : at + 3]]
        is_lone = sum(first == second != "" for first, second in pairwise(around)) == 1
        is_plain = not self._tokens[at].offset and word in dictionary()
        return is_lone and is_plain and word not in _RIGHT_TWICE

    def _may_be_name(self, word: str) -> bool:
        lower = word.lower()
        if word == lower or word == "I":
            return False
        is_ordinary = lower in _OPENERS or lower in self._written
        return not (is_ordinary and word[1:] == lower[1:] and lower not in _ALSO_NAMES)

    def _opens_sentence(self, at: int) -> bool:
        return not at or self._tokens[at - 1].ends_sentence

    def _opens_line(self, position: int) -> bool:
        start, _ = self._essay.in_document(position, position + 1)
        before = self._essay.prose.document[max(start - _LONGEST_INDENT, 0) : start]
        return "\n" in before[len(before.rstrip()) :]

    def _mistake(self, at: int, kind: str, suggestion: str | None) -> Mistake:
        token = self._tokens[at]
        if suggestion and (token.word[0].isupper() or self._opens_sentence(at)):
            suggestion = suggestion[0].upper() + suggestion[1:]
        start = self._start(at)
        return Mistake(kind, start, start + len(token.word), suggestion)

    def _start(self, at: int) -> int:
        """Of a token's word in the text."""
        return self._letters_before[at] + at + self._tokens[at].offset

    @lazy
    def _letters_before(self) -> list[int]:
        return [0, *accumulate(map(len, self._pieces))]

    @lazy
    def _words(self) -> set[str]:
        return set(self._essay.words)

    @lazy
    def _written(self) -> set[str]:
        return {token.word for token in self._tokens}
