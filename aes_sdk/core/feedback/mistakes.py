"""Finds an essay's mistakes with the dictionary, the rules and the model."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, pairwise

from aes_sdk.core.feedback.mistake_rules import RULES_FOR, STOP, UNKNOWN, Fix, Rule, fix_for
from aes_sdk.core.feedback.types import Mistake
from aes_sdk.core.model.predictions import Prediction
from aes_sdk.core.text.prepared import Prepared
from aes_sdk.core.text.spelling import correction, dictionary, is_british, is_misspelled
from aes_sdk.core.text.words import FUNCTION_WORDS

THRESHOLD = 0.8  # The least confidence of a prediction. `benchmarks.mistakes` sweeps it.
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
_LONGEST_WORD = 40
# Not a web address, a number, a formula or the first half of a word that a line's end has cut.
_PLAIN = re.compile(r"""(["'(\[]*)([A-Za-z]+(?:['-][A-Za-z]+)*)([.,;:!?"')\]]*)""")
_CRAMPED = re.compile(r"[a-z]{2,},[a-z]{2,}(?=[.,!?]?$)")
_ABBREVIATIONS = frozenset(
    "al approx apr aug ave co corp dec dept dr eg esp est etc ect ex feb fig ft gov hr hrs ie inc"
    " jan jr lb lbs ltd max min mr mrs ms mt nov oct oz par para pg pp prof sec sept sr st vol"
    " vs".split()
)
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
    predicted: Sequence[Prediction] = (),
    known: Callable[[str], bool] = lambda _: False,
) -> list[Mistake]:
    """The mistakes in `essay.text`, in order. No two overlap.

    `known` says whether a lower-case word is the assignment's, and so no misspelling.
    """
    proofreader, quotations = _Proofreader(essay, known), Quotations(essay.text)
    taken, kept = bytearray(len(essay.text)), []
    # The rules come first, since they can suggest a correction.
    for mistake in (*proofreader.by_rules(), *proofreader.by_model(predicted)):
        _, start, end, _ = mistake
        if start not in quotations and not any(taken[start:end]):
            taken[start:end] = b"\1" * (end - start)
            kept.append(mistake)
    return sorted(kept, key=lambda mistake: mistake.start)


@dataclass(slots=True)
class _Token:
    """The text between two spaces."""

    word: str = ""  # As written, without the punctuation around it. Empty, if it is no plain word.
    lower: str = ""
    offset: int = 0  # Of the word in the token.
    as_previous: str = STOP  # What the rules see when it is the previous word.
    as_following: str = STOP  # What they see when it is the following word.
    ends_sentence: bool = False
    fix: Fix | None = None  # Set if it is wrong in any context, unless it is a name.
    rules: Sequence[Rule] = ()


_EDGE = _Token(ends_sentence=True)  # Before the first word, and after the last.
_OTHER = "?"  # A neighbour that no rule names.
_NO_WORD = _Token(as_previous=_OTHER, as_following=_OTHER)


@lru_cache(20_000)
def _token(piece: str) -> _Token:
    """Analyse a piece of text without its context."""
    if cramped := _CRAMPED.match(piece):
        word = cramped[0]
        return _Token(word, word, 0, _OTHER, _OTHER, fix=("punctuation", word.replace(",", ", ")))
    if not (plain := _PLAIN.fullmatch(piece)):
        return _NO_WORD
    before, word, after = plain.groups()
    lower = word.lower()
    is_name = word != lower and (lower not in FUNCTION_WORDS or lower in ("may", "will"))
    is_short = after.startswith(".") and (len(word) == 1 or lower in _ABBREVIATIONS)
    is_item = after.startswith(")") and len(word) == 1
    is_possessive = after.startswith("'")  # "a students' union"
    return _Token(
        word,
        lower,
        len(before),
        STOP if after else _OTHER if is_name and lower in FUNCTION_WORDS else lower,
        STOP if before else _OTHER if is_name else lower,
        after in (".", "?", "!") and not is_short and (word == lower or lower in dictionary()),
        None if is_short or is_item or "[" in before else fix_for(lower),
        () if is_possessive else RULES_FOR.get(lower, ()),
    )


class _Proofreader:
    """One essay as tokens, and the checks that need a word's neighbours."""

    def __init__(self, essay: Prepared, known: Callable[[str], bool]) -> None:
        self._essay, self._known = essay, known
        self._pieces = essay.text.split(" ")
        self._tokens = [_token(p) if len(p) <= _LONGEST_WORD else _NO_WORD for p in self._pieces]
        offsets = accumulate((len(piece) + 1 for piece in self._pieces), initial=0)
        self._starts = [start + t.offset for start, t in zip(offsets, self._tokens, strict=False)]
        self._words, self._written = set(essay.words), {token.word for token in self._tokens}
        self._guessed = 0

    def by_rules(self) -> Iterator[Mistake]:
        """What the dictionary and the rules find."""
        previous = _EDGE
        for index, token in enumerate(self._tokens):
            if token.fix and (fix := self._word_fix(index)):
                yield self._mistake(index, *fix)
            before = token.as_following and previous.as_previous
            for rule in token.rules:
                if (rule.previous is None or before in rule.previous) and self._breaks(index, rule):
                    yield self._mistake(index, rule.kind, rule.fixes[token.lower])
            if previous.ends_sentence and self._lacks_capital(token):
                yield self._mistake(index, "punctuation", token.word)
            if token.word == previous.as_previous != STOP and self._is_doubled(index):
                end = self._starts[index] + len(token.word)
                yield Mistake("grammar", self._starts[index - 1], end, previous.word)
            previous = token

    def by_model(self, predicted: Sequence[Prediction]) -> Iterator[Mistake]:
        """The predictions that are sure enough, and on no name or British form."""
        for kind, start, end, confidence in predicted:
            if confidence < THRESHOLD:
                continue
            word = self._essay.text[start:end]
            lower = word.lower()
            # The rules have already judged every word that the dictionary lacks.
            if is_misspelled(lower) or not word.isascii() or self._may_be_name(word):
                continue
            is_given = lower not in FUNCTION_WORDS and self._known(lower)
            if is_british(lower) or (kind == "spelling" and is_given):
                continue
            # A title or a greeting needs no stop.
            if not (kind == "punctuation" and word != lower and self._opens_line(start)):
                yield Mistake(kind, start, end)

    def _word_fix(self, index: int) -> Fix | None:
        """A token's fix, unless it may be a name or is the assignment's."""
        token = self._tokens[index]
        assert token.fix
        if not (token.word.islower() or (token.word[1:].islower() and self._opens_sentence(index))):
            return None
        if (token.fix[1] or "").lower() == token.lower:  # It only needs a capital.
            return token.fix if token.word.islower() else None
        if self._known(token.lower):
            return None
        return self._misspelling(index) if token.fix == UNKNOWN else token.fix

    def _misspelling(self, index: int) -> Fix | None:
        word, lower = self._tokens[index].word, self._tokens[index].lower
        if index and _CUT.search(self._pieces[index - 1]):
            return None
        around = self._tokens[max(index - 1, 0) : index + 2]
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

    def _breaks(self, index: int, rule: Rule) -> bool:
        token, earlier = self._tokens[index], self._tokens[index - 2] if index > 1 else _EDGE
        following = self._tokens[index + 1] if index + 1 < len(self._tokens) else _EDGE
        after = token.as_previous and following.as_following
        return (
            (rule.following is None or after in rule.following)
            and (rule.earlier is None or earlier.as_previous in rule.earlier)
            and (token.word.islower() or self._opens_sentence(index))
        )

    def _lacks_capital(self, token: _Token) -> bool:
        return token.word.islower() and not token.offset and token.word not in _DOMAINS

    def _is_doubled(self, index: int) -> bool:
        word = self._tokens[index].word
        # Where word after word is doubled, a program did it, as when a PDF overprints for bold.
        around = [token.lower for token in self._tokens[max(index - 3, 0) : index + 3]]
        is_lone = sum(first == second != "" for first, second in pairwise(around)) == 1
        is_plain = not self._tokens[index].offset and word in dictionary()
        return is_lone and is_plain and word not in _RIGHT_TWICE

    def _may_be_name(self, word: str) -> bool:
        lower = word.lower()
        if word == lower or word == "I":
            return False
        is_ordinary = lower in _OPENERS or lower in self._written
        return not (is_ordinary and word[1:] == lower[1:] and lower not in _ALSO_NAMES)

    def _opens_sentence(self, index: int) -> bool:
        return not index or self._tokens[index - 1].ends_sentence

    def _opens_line(self, position: int) -> bool:
        start, _ = self._essay.in_document(position, position + 1)
        before = self._essay.prose.document[max(start - _LONGEST_INDENT, 0) : start]
        return "\n" in before[len(before.rstrip()) :]

    def _mistake(self, index: int, kind: str, suggestion: str | None) -> Mistake:
        token = self._tokens[index]
        if suggestion and (token.word[0].isupper() or self._opens_sentence(index)):
            suggestion = suggestion[0].upper() + suggestion[1:]
        start = self._starts[index]
        return Mistake(kind, start, start + len(token.word), suggestion, sure=bool(suggestion))
