"""Whether a piece argues or tells a story, so that advice suits it.

The model has learned the parts of arguments only, and may see them anywhere. So words decide.
"""

from collections import Counter
from enum import Enum, auto

import numpy as np

from aes_sdk.core.prompts.topic import Shares
from aes_sdk.core.text.word_facts import WordFacts


class Genre(Enum):
    """OTHER is a short answer, a report, or anything in doubt."""

    ARGUMENT = auto()
    STORY = auto()
    OTHER = auto()


_EVENTS = "went came told took saw walked looked asked felt knew ran sat waited".split()
_REASONING = "reason believe opinion agree disagree argue example conclusion".split()
_PAST = [*_EVENTS, *"was were had said got did didn't wasn't couldn't started".split()]
_PRESENT = "is are can will should have has do don't may might can't isn't".split()
_ARGUING = [*_REASONING, "should", "shouldn't", "because", "reasons", "think"]
_SELF = "i me my we us our".split()
_SOURCE = "author article text passage excerpt memoir paragraph narrator".split()
_SELF_SHARE = 0.02
_SHORT_ANSWERS = 200  # Words, at the references' median.
# The fewest words, and words of arguing, in an argument. With no prompt, it takes more.
_ON_ITS_PROMPT, _WITH_NO_PROMPT = (100, 1), (200, 2)


def prompts_genre(terms: Shares, median_words: float) -> Genre:
    """From the words that a prompt's references use."""
    events, reasoning = (
        terms.values[np.isin(terms.terms, WordFacts.of(listed).terms)].sum()
        for listed in (_EVENTS, _REASONING)
    )
    if events > max(1, 2 * reasoning):
        return Genre.STORY
    return Genre.ARGUMENT if median_words >= _SHORT_ANSWERS else Genre.OTHER


def essays_genre(counts: Counter[str], asked: Genre | None) -> Genre:
    """From how often it uses each word. `asked` is the prompt's genre, if there is a prompt."""

    def count(listed: list[str]) -> int:
        return sum(counts.get(word, 0) for word in listed)

    if asked is Genre.STORY:
        return asked
    length = counts.total()
    if count(_PAST) > count(_PRESENT):
        is_personal = count(_SELF) >= _SELF_SHARE * length and not count(_SOURCE)
        return Genre.STORY if asked is None and is_personal else Genre.OTHER
    words, arguing = _WITH_NO_PROMPT if asked is None else _ON_ITS_PROMPT
    argues = asked in (None, Genre.ARGUMENT) and length >= words and count(_ARGUING) >= arguing
    return Genre.ARGUMENT if argues else Genre.OTHER
