"""Plants mistakes in right sentences, at the places and rates at which students make them."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from aes_sdk.core.model.proofreader import INFLECTIONS, WORD, Proofreader
from aes_trainer.proofreader.alignment import Pair, align
from aes_trainer.proofreader.tables import CONFUSED

# By part of speech, the forms that are written instead, and how often.
_WRONG_FORMS = {
    "NNS": {"NN": 0.08},
    "NN": {"NNS": 0.02},
    "VBZ": {"VB": 0.18},
    "VBP": {"VBZ": 0.08, "VBG": 0.015, "VBD": 0.015},
    "VBD": {"VB": 0.12, "VBN": 0.04},
    "VBN": {"VB": 0.12, "VBD": 0.15},
    "VBG": {"VB": 0.12},
    "VB": {"VBG": 0.03, "VBD": 0.03, "VBZ": 0.025},
    "RB": {"JJ": 0.15},
    "JJ": {"RB": 0.015},
}
_CONFUSION, _FOCUS = 0.02, 0.5  # For any word of CONFUSED, and for the one that is practised.
_NO_APOSTROPHE, _EXTRA_APOSTROPHE, _NO_CAPITAL, _EXTRA_CAPITAL = 0.25, 0.012, 0.05, 0.004
_UNSEEN = 8  # Added to the count of a context, so that one mistake does not make a high rate.
_DENSITIES = (0, 0.8, 1.3, 1.7, 2, 2.5)  # By sentence.

Context = tuple[str, ...]


class Planter:
    """It learns from real mistakes which words are replaced, left out or added, and where."""

    def __init__(self, real: Iterable[Pair], model: Proofreader) -> None:
        self._model = model
        self._seen = Counter[Context]()
        self._slips = defaultdict[Context, Counter[str]](Counter)
        for pair in real:
            self._count(pair)

    def _count(self, pair: Pair) -> None:
        written, right = WORD.findall(pair.written.lower()), WORD.findall(pair.right.lower())
        contexts = list(_contexts(right, pair))
        self._seen.update(context for three in contexts for context in three)
        steps = list(align(written, right))
        is_same = [[written[i] for i in old] == [right[i] for i in new] for old, new in steps]
        for index, (old, new) in enumerate(steps[:-1]):
            # Only lone edits: a part of a longer one makes no sense by itself.
            if is_same[index] or not (is_same[index - 1] and is_same[index + 1]) or len(new) > 1:
                continue
            slip = " ".join(written[i] for i in old)
            replaced, dropped, added = contexts[new.start]
            forms = {self._model.edited(right[new.start], tag) for tag in INFLECTIONS}
            if not (new and slip in forms):
                self._slips[added if not new else replaced if old else dropped][slip] += 1

    def plant(self, pair: Pair, rng: random.Random, focus: str = "") -> Pair:
        """Its right sentence, with mistakes. `focus` is a word to confuse more often."""
        words, density = list(WORD.finditer(pair.right)), rng.choice(_DENSITIES)
        contexts = _contexts([word[0].lower() for word in words], pair)
        text, is_fresh = "", False
        for word, part, (replaced, dropped, added) in zip(
            words, pair.classes, contexts, strict=True
        ):
            right, space = word[0], " " * (pair.right[word.start() - 1] == " ")
            rates = self._rates(replaced) | self._rates(dropped) | self._forms(right, part)
            rates |= {f"{slip} {right}": rate for slip, rate in self._rates(added).items() if space}
            rates = {slip: density * rate for slip, rate in rates.items() if not is_fresh}
            others = [w for group in CONFUSED if right.lower() in group for w in group]
            for other in others:
                rate = _FOCUS if right.lower() == focus else density * _CONFUSION
                rates[other] = rates.get(other, 0) + rate / max(len(others) - 1, 1)
            rates[right] = max(1 - sum(rates.values()), 0.4) + rates.get(right, 0)
            (slip,) = rng.choices(list(rates), list(rates.values()))
            if slip and right[0].isupper() and (not text or slip != right.lower()) and right != "I":
                slip = slip[0].upper() + slip[1:] if " " not in slip else slip
            is_fresh = slip != right
            text += (space if slip[:1] not in ",;" else "") + slip if slip else " " * (not space)
        return pair._replace(written=" ".join(text.split()))

    def _rates(self, context: Context) -> dict[str, float]:
        slips = self._slips.get(context, Counter())
        return {slip: count / (self._seen[context] + _UNSEEN) for slip, count in slips.items()}

    def _forms(self, word: str, part: str) -> dict[str, float]:
        rates = {
            self._model.edited(word, t): rate for t, rate in _WRONG_FORMS.get(part, {}).items()
        }
        if "'" in word.strip("'") or word.endswith("s'"):
            rates[word.replace("'", "")] = _NO_APOSTROPHE
        elif part in ("NNS", "VBZ") and word.endswith("s") and len(word) > 3:
            rates[word[:-1] + "'s"] = _EXTRA_APOSTROPHE
        if word.istitle():
            rates[word.lower()] = _NO_CAPITAL
        elif word.isalpha():
            rates[word.title()] = _EXTRA_CAPITAL
        return {form: rate for form, rate in rates.items() if form and form != word}


def _contexts(words: list[str], pair: Pair) -> Iterator[tuple[Context, Context, Context]]:
    """For each word, what its being replaced, left out, or preceded by an extra one depends on."""
    parts = ["", *pair.classes, ""]
    for word, before, part, after in zip(words, parts, parts[1:], parts[2:], strict=False):
        yield ("replaced", word), ("dropped", word, after), ("added", before, part)


def run_on(first: Pair, second: Pair, rng: random.Random) -> Pair:
    """Two sentences as one, with a comma or with nothing between them."""
    start = second.written
    if second.classes[0] not in ("NNP", "NNPS") and not start.startswith(("I ", "I'")):
        start = start[0].lower() + start[1:]
    written = f"{first.written.rstrip('.')}{rng.choice(('', '', ','))} {start}"
    return Pair(written, f"{first.right} {second.right}", [*first.classes, *second.classes])
