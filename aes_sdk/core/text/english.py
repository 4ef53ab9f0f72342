"""The small words of English. They mark a text as English, and say nothing about its topic."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

_LISTED = """
a about after again against all almost also although always am an and another any anyone anything
are aren't around as at away back be because been before being between both but by can can't cannot
could couldn't did didn't do does doesn't doing don't done down during each either else even ever
every everyone everything few for from get gets getting go goes going got had has have haven't
having he he's her here him his how however i i'm i've if in into is isn't it it's its just let like
lot made make makes many may me might more most much must my never no not nothing now of off on once
one only or other others our out over own really said same say says she should shouldn't since so
some someone something still such than that that's the their them then there there's these they
they're thing things this those though through to too under until up us very was wasn't way we well
were what when where whether which while who why will with without won't would wouldn't yet you
you're your cant didnt doesnt dont im thats wont
"""
FUNCTION_WORDS = frozenset(_LISTED.split())

# They make up about half of English prose, and under a tenth of its neighbours.
_ENGLISH_SHARE = 0.2
_WORDS_TO_TELL = 12
_PASSAGE_WORDS = 40
_FOREIGN_PASSAGES = 0.3


def is_english(words: list[str], is_function: NDArray[np.bool_]) -> bool:
    """Whether most passages are English. A few words get the benefit of the doubt."""
    if len(words) < _WORDS_TO_TELL:
        letters = "".join(words)
        return sum(map(str.isascii, letters)) >= len(letters) / 2
    count = max(1, len(words) // _PASSAGE_WORDS)
    edges = [len(words) * index // count for index in range(count + 1)]
    marks = is_function.tobytes()
    foreign = sum(
        marks.count(1, start, end) < _ENGLISH_SHARE * (end - start)
        for start, end in pairwise(edges)
    )
    return foreign < _FOREIGN_PASSAGES * count
