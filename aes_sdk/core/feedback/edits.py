"""What a student changed between two drafts, word by word."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from aes_sdk.core.feedback.mistake_types import Mistake
from aes_sdk.core.feedback.sentences import Sentence, sentences_of
from aes_sdk.core.feedback.types import Feedback
from aes_sdk.core.text.prepared import Range
from aes_sdk.core.text.words import FUNCTION_WORDS, with_plain_punctuation

_TOKEN = re.compile(r"\w+(?:'\w+)*|\S")
_SMALL = 3  # Tokens.
_ALIKE = 0.6  # Of the letters of a passage and its correction.
_WORD_OR_TWO, _LONGEST_CORRECTION = 16, 200  # Characters.
_SWAPS = 0.25  # Of the edits. Many corrections are of mistakes that were never marked.
_MOST_EXACT = 3000  # Tokens. Beyond this, the commonest are matched only beside others, for speed.


class Edit(NamedTuple):
    """A passage of the earlier draft, and what took its place. Either may be empty."""

    old: Range
    new: Range
    is_correction: bool  # Whether it leaves what is said as it was.


class _Token(NamedTuple):
    text: str
    start: int
    end: int


class Edits:
    """The edits from one draft to another. A sentence that has only moved is no edit."""

    def __init__(self, before: Feedback, after: Feedback) -> None:
        self._before, self._after = before, after
        self.old_sentences, self.new_sentences = sentences_of(before), sentences_of(after)
        old = _tokens(self.old_sentences, self.new_sentences)
        new = _tokens(self.new_sentences, self.old_sentences)
        texts = [token.text for token in old], [token.text for token in new]
        matcher = SequenceMatcher(None, *texts, autojunk=len(new) > _MOST_EXACT)
        self.edits = [
            Edit(_range(old, i, j), _range(new, k, n), _corrects(texts[0][i:j], texts[1][k:n]))
            for operation, i, j, k, n in matcher.get_opcodes()
            if operation != "equal"
        ]
        sizes = [len(_tokens(each, ())) for each in (self.old_sentences, self.new_sentences)]
        runs = (block.size for block in matcher.get_matching_blocks() if block.size >= _SMALL)
        # Of the shorter draft, in whole sentences or in phrases.
        self.kept_share = (sizes[0] - len(old) + sum(runs) + 1) / (min(sizes) + 1)
        self._sides = [edit.old for edit in self.edits], [edit.new for edit in self.edits]

    def mended(self) -> Iterator[Mistake]:
        """The earlier draft's mistakes that were corrected, and not just deleted."""
        for mistake in self._before.mistakes:
            edits = self._at(mistake, 0)
            is_marked = any(_touches(m, e.new) for e in edits for m in self._after.mistakes)
            may_swap = mistake.rule != "spelling"
            is_kept = all(edit.is_correction or (may_swap and _is_small(edit)) for edit in edits)
            if edits and is_kept and not is_marked:
                yield mistake

    def new_mistakes(self) -> Iterator[Mistake]:
        """The later draft's mistakes in words that were added or changed."""
        for mistake in self._after.mistakes:
            edits = self._at(mistake, 1)
            written = self._after.text[mistake.start : mistake.end]
            was_marked = any(
                edit.is_correction or self._before.text[old.start : old.end] == written
                for edit in edits
                for old in self._before.mistakes
                if _touches(old, edit.old)
            )
            around = self._after.text[max(mistake.start - 8, 0) : mistake.end + 8]
            if edits and not was_marked and around not in self._before.text:
                yield mistake

    def only_correct(self) -> bool:
        """Whether the edits mend the language, and at most swap a few words besides."""
        others = [edit for edit in self.edits if not edit.is_correction]
        at_marks = {edit for mistake in self.mended() for edit in self._at(mistake, 0)}
        swaps = [edit for edit in others if edit not in at_marks]
        is_slight = all(b - a <= _WORD_OR_TWO for edit in swaps for a, b in (edit.old, edit.new))
        return bool(self.edits) and is_slight and len(swaps) <= _SWAPS * len(self.edits)

    def new_share(self, start: int, end: int) -> float:
        """How much of a passage of the later draft is new, beyond corrections."""
        ranges = [edit.new for edit in self.edits if not edit.is_correction]
        return sum(max(min(end, b) - max(start, a), 0) for a, b in ranges) / (end - start)

    def _at(self, mistake: Mistake, side: int) -> list[Edit]:
        """The edits of a mistake's words. All but a spelling can also be mended beside it."""
        ranges, reach = self._sides[side], 0 if mistake.rule == "spelling" else 2
        first = bisect_right(ranges, mistake.start - reach, key=lambda each: each[1])
        last = bisect_left(ranges, mistake.end + reach, key=lambda each: each[0])
        near = self.edits[first:last]
        inside = [edit for edit in near if _touches(mistake, (edit.old, edit.new)[side], 0)]
        return inside or [edit for edit in near if edit.is_correction]


def _tokens(sentences: Sequence[Sentence], others: Sequence[Sentence]) -> list[_Token]:
    """Those of the sentences that the other draft does not have."""
    same = {sentence.text for sentence in others}
    return [
        _Token(found[0], sentence.start + found.start(), sentence.start + found.end())
        for sentence in sentences
        if sentence.text not in same
        for found in _TOKEN.finditer(with_plain_punctuation(sentence.text))
    ]


def _range(tokens: Sequence[_Token], first: int, after: int) -> Range:
    if first < after:
        return tokens[first].start, tokens[after - 1].end
    return (tokens[first - 1].end,) * 2 if first else (tokens[0].start if tokens else 0,) * 2


def _corrects(old: list[str], new: list[str]) -> bool:
    """Whether only small words and punctuation changed, or the letters are much the same."""
    changed = {token.lower() for token in old} ^ {token.lower() for token in new}
    if changed & {"not", "never", "no"} and not (old and new):
        return False
    is_grammar = all(token in FUNCTION_WORDS or not token[0].isalnum() for token in changed)
    first, second = "".join(old).lower(), "".join(new).lower()
    if max(len(first), len(second)) > _LONGEST_CORRECTION:
        return False
    is_alike = SequenceMatcher(None, first, second).ratio() >= _ALIKE
    return is_alike or (is_grammar and max(len(old), len(new)) <= _SMALL)


def _is_small(edit: Edit) -> bool:
    """Whether a word or two were put in the place of others."""
    return all(0 < end - start <= _WORD_OR_TWO for start, end in (edit.old, edit.new))


def _touches(mistake: Mistake, passage: Range, reach: int = 2) -> bool:
    return passage[0] - reach < mistake.end and mistake.start < passage[1] + reach
