"""Remembers what was worked out for a word. Most of an essay's words were in the last few."""

from collections.abc import Callable
from operator import itemgetter

# Characters: about 20,000 ordinary words, or 4 MB. Longer words fill it sooner.
_BUDGET, _COST_OF_AN_ENTRY = 400_000, 12


class Memo(dict[str, bytes]):
    """Values are bytes, so that one join makes an array of them. Threads need no lock."""

    def __init__(self, work_out: Callable[[str], bytes]) -> None:
        self._work_out, self._spent = work_out, 0

    def __missing__(self, word: str) -> bytes:
        self._spent += len(word) + _COST_OF_AN_ENTRY
        if self._spent > _BUDGET:
            self._spent = len(word)
            self.clear()
        value = self[word] = self._work_out(word)
        return value

    def joined(self, words: list[str]) -> bytes:
        """The values of these words, one after another."""
        # One call for all is quicker, but gives a tuple only for two or more.
        return b"".join(
            itemgetter(*words)(self) if len(words) > 1 else map(self.__getitem__, words)
        )
