"""Concerns in a class's essays. They are found afresh, so that they need no rubric or draft."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from aes_sdk.core.feedback.types import Feedback, Span
from aes_sdk.core.flags import Flag
from aes_sdk.core.model.concerns import Passage, find_concerns, kinds_of
from aes_sdk.core.text.document import Document

# A class is read again after every grade. Only hashes are kept, so that deleted text is gone.
_without_concerns: set[int] = set()
_MOST_REMEMBERED = 200_000
_QUOTING_SENTENCE = re.compile(r"[^.!?“”\n]*“([^“”]*?)…?”\.?")
_FEWEST_QUOTED_WORDS = 3


def concerns_in(text: Document) -> list[Passage]:
    """As `find_concerns`, and at once for an essay that is known to have none."""
    key = hash((text, text.hidden))
    if key in _without_concerns:
        return []
    if not (passages := find_concerns(text)):
        if len(_without_concerns) >= _MOST_REMEMBERED:
            _without_concerns.clear()
        _without_concerns.add(key)
    return passages


def with_concerns(feedback: Feedback, passages: Sequence[Passage]) -> Feedback:
    """Flagged, and without the model's remarks, which a stored draft may still have."""
    result = replace(
        feedback.result,
        flags=tuple(dict.fromkeys((Flag.CONCERN, *feedback.result.flags))),
        concerns=kinds_of(passages),
    )
    return Feedback(
        result=result,
        text=feedback.text,
        ignored=feedback.ignored,
        factors=feedback.factors,
        mean=feedback.mean,
        concerns=tuple(Span(own.kind.value, own.start, own.end) for own in passages),
        concern_passages=tuple(own.text for own in passages),
    )


def teachers_part(comment: str, drafted: Iterable[str], passages: Sequence[Passage]) -> str:
    """A comment that began as a draft, without the model's remarks and its quotes of a concern."""
    texts = [" ".join(own.text.split()) for own in passages]

    def unless_quoting(sentence: re.Match[str]) -> str:
        quote = sentence[1]
        is_long = len(quote.split()) >= _FEWEST_QUOTED_WORDS
        return "" if is_long and any(quote in own or own in quote for own in texts) else sentence[0]

    left = comment
    for remark in drafted:
        left = left.replace(remark, "")
    left = _QUOTING_SENTENCE.sub(unless_quoting, left)
    return comment if left == comment else re.sub(" +", " ", left).strip()
