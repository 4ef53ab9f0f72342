"""Where a text quotes. Those words are someone else's, mistakes and all."""

import re
from bisect import bisect_right

# A mark that is never closed must not hide the rest of the essay.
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
