"""The sentences that the tagger learns from, each with its correction."""

import csv
import gzip
import random
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

from aes_sdk.core.model.proofreader import WORD
from aes_sdk.core.text.spelling import is_misspelled
from aes_sdk.core.text.words import normalise_plain, sentences
from aes_trainer.proofreader.alignment import Pair
from aes_trainer.proofreader.planting import Planter, run_on
from aes_trainer.proofreader.tables import CONFUSED

# Model-labelled: a corpus, an essay's id, a sentence's offsets, and its edits as start:end:words.
EDITS = Path(__file__).with_name("edits.tsv")
# Model-written: a sentence a line, with each mistake as {wrong>right}.
EXAMPLES = Path(__file__).with_name("examples")
_MARKED = re.compile(r"\{([^{}>]*)>([^{}]*)\}")
_HELD_OUT = 16  # One essay in so many is for validation.
_LEAST_LIKENESS = 0.6  # Of a sentence's words to its correction's. Below this, it was rewritten.
_WORDS = range(5, 31)
_RUN_ONS = 0.1  # The share of planted sentences.
_NOT_RUN_ON = ("CC", "IN", "WDT", "WRB", "VBG", "TO", "``")  # These may go on with a sentence.


@cache
def rows_of(data: Path, name: str) -> list[dict[str, str]]:
    """One table of the corpora."""
    with gzip.open(data / f"{name}.csv.gz", "rt", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def training_texts(data: Path) -> Iterator[str]:
    """The texts from which the vocabulary is chosen."""
    for name in ("persuade/train", "ellipse/train", "mistakes/cweb"):
        rows = (row for row in rows_of(data, name) if row.get("split", "train") == "train")
        yield from (row.get("text") or row["source"] for row in rows)


def labelled(data: Path, held_out: bool = False) -> list[Pair]:
    """Students' sentences with the corrections of EDITS: for training, or else for validation."""
    corpora = {
        c: {r["id"]: r["text"] for r in rows_of(data, f"{c}/train")}
        for c in ("ellipse", "persuade")
    }
    pairs = []
    for line in EDITS.read_text(encoding="utf-8").splitlines():
        corpus, essay, start, end, *edits = line.split("\t")
        if (zlib.crc32(essay.encode()) % _HELD_OUT == 0) == held_out:
            right = written = normalise_plain(corpora[corpus][essay][int(start) : int(end)])
            for first, after, words in (edit.split(":", 2) for edit in reversed(edits)):
                right = right[: int(first)] + words + right[int(after) :]
            pairs.append(Pair(written, right))
    return _lightly_edited(pairs)


def mended_words(data: Path) -> set[str]:
    """The words that students wrote, and that no correction kept."""
    pairs = labelled(data)
    written, right = (
        set(WORD.findall(" ".join(texts)))
        for texts in zip(*(pair[:2] for pair in pairs), strict=True)
    )
    return written - right


def examples() -> list[Pair]:
    """Letters, stories and answers, which the corpora lack."""
    text = "".join(path.read_text(encoding="utf-8") for path in sorted(EXAMPLES.glob("*.txt")))
    return [
        Pair(*(normalise_plain(_MARKED.sub(side, line)) for side in (r"\1", r"\2")))
        for line in text.splitlines()
    ]


def jfleg(data: Path) -> list[Pair]:
    """With the most sparing of the four corrections."""
    pairs = []
    for row in rows_of(data, "mistakes/jfleg"):
        written, *right = (re.sub(r" ([.,;:?!)]|n't|'\w)", r"\1", text) for text in row.values())
        pairs.append(max((Pair(written.strip(), one.strip()) for one in right), key=_likeness))
    return _lightly_edited(pairs)


def cweb(data: Path) -> list[Pair]:
    """Sentences from websites on which both annotators agree. Most are right."""
    rows = (row for row in rows_of(data, "mistakes/cweb") if row["split"] == "train")
    return [
        Pair(normalise_plain(row["source"]), normalise_plain(row["correction1"]))
        for row in rows
        if row["correction1"] == row["correction2"] and len(row["source"].split()) in _WORDS
    ]


def well_written(data: Path) -> list[list[str]]:
    """The sentences of PERSUADE's best essays. Those with the fewest misspellings are kept."""
    rows = (row for row in rows_of(data, "persuade/train") if float(row["score"]) >= 5)
    texts = [normalise_plain(row["text"]) for row in rows]
    texts.sort(key=lambda text: sum(map(is_misspelled, WORD.findall(text))) / len(text))
    return [[s.strip() for s in sentences(t) if '"' not in s] for t in texts[: len(texts) // 2]]


def planted(
    essays: Sequence[Sequence[str]], count: int, planter: Planter, rng: random.Random
) -> list[Pair]:
    """So many of these sentences with planted mistakes, some of them run together."""
    chosen = list(filter(_is_clean, (sentence for essay in essays for sentence in essay)))
    neighbours = [
        two for essay in essays for two in pairwise(essay) if len(" ".join(two).split()) in _WORDS
    ]
    neighbours = [two for two in neighbours if all(map(_is_clean, two)) and two[0].endswith(".")]
    joined = [one for two in _some(neighbours, int(_RUN_ONS * count), rng) for one in two]
    pairs = [planter.plant(pair, rng) for pair in _unchanged(joined + _some(chosen, count, rng))]
    halves = zip(pairs[: len(joined) : 2], pairs[1 : len(joined) : 2], strict=True)
    run_ons = [run_on(*two, rng) for two in halves if two[1].classes[0] not in _NOT_RUN_ON]
    return run_ons + pairs[len(joined) :]


def confused(
    essays: Sequence[Sequence[str]], count: int, planter: Planter, rng: random.Random
) -> list[Pair]:
    """So many short sentences for each word that is often confused, however rare it is."""
    holding: dict[str, list[str]] = {word: [] for group in CONFUSED for word in group}
    for sentence in (one for essay in essays for one in essay if one.count(" ") < 18):
        for word in holding.keys() & WORD.findall(sentence.lower()) if _is_clean(sentence) else ():
            holding[word].append(sentence)
    return [
        planter.plant(pair, rng, word)
        for word, found in holding.items()
        for pair in _unchanged(_some(found, count, rng))
    ]


def with_classes(pairs: Sequence[Pair]) -> list[Pair]:
    """With the parts of speech, which tell a noun's ending from a verb's."""
    parsed = _tagger().pipe(pair.right for pair in pairs)
    return [p._replace(classes=list(_classes(d))) for p, d in zip(pairs, parsed, strict=True)]


def _classes(document: Any) -> Iterator[str]:
    tags = {token.idx: token.tag_ for token in document}
    return (tags.get(word.start(), "") for word in WORD.finditer(document.text))


@cache
def _tagger() -> Any:
    import spacy  # The benchmark reads the labels without it.

    return spacy.load("en_core_web_sm", enable=["tok2vec", "tagger"])


def _unchanged(right: Iterable[str]) -> list[Pair]:
    return with_classes([Pair(sentence, sentence) for sentence in right])


def _some(items: Sequence[Any], count: int, rng: random.Random) -> list[Any]:
    return rng.sample(items, min(count, len(items)))


def _is_clean(sentence: str) -> bool:
    words = WORD.findall(sentence)
    is_whole = len(words) in _WORDS and sentence[0].isupper() and sentence[-1] in ".?!"
    return is_whole and "_" not in sentence and not any(map(is_misspelled, words))


def _likeness(pair: Pair) -> float:
    written, right = (WORD.findall(text.lower()) for text in (pair.written, pair.right))
    return SequenceMatcher(None, written, right, autojunk=False).ratio()


def _lightly_edited(pairs: Iterable[Pair]) -> list[Pair]:
    return [pair for pair in pairs if _likeness(pair) >= _LEAST_LIKENESS]
