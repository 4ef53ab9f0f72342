"""A reader's training data: scored and unscored essays, their parts, and corrections."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cache

import numpy as np

from aes_sdk.cli.terminal import warn
from aes_sdk.core.errors import InputError
from aes_sdk.core.model.parts import PARTS
from aes_sdk.core.scale import Floats
from aes_sdk.core.text.admission import normalise, prepare
from aes_sdk.core.text.prepared import Prepared
from aes_sdk.core.text.spelling import is_misspelled
from aes_sdk.formats.essays import read_essays
from aes_sdk.formats.sources import open_table
from aes_sdk.formats.tables.columns import Columns
from aes_sdk.lms.inputs import open_input
from aes_trainer.corpus import Corpus
from aes_trainer.reader import passage as label
from aes_trainer.reader.passage import Passage
from aes_trainer.settings import Settings

_WELL_SCORED_QUANTILE = 0.6
_PART_NAMES = {name: index for index, name in enumerate(PARTS, 1)}
_PART_NAMES["concluding statement"] = _PART_NAMES["conclusion"]
_LOOSE = re.compile(r" (?=[.,;:!?)]|n't\b|'(?:s|re|ve|ll|d|m)\b)|(?<=\() ")

Part = tuple[int, int, int]  # Its start, its end, and its kind from 1.


@dataclass(frozen=True)
class TrainingData:
    """Read-only, so that worker processes can share it."""

    essays: list[Passage]
    prompts: list[list[Passage]]  # The scored ones, by prompt.
    well_written: list[Passage]  # In weak essays, real mistakes would be labelled as correct.
    corrected: list[Passage]  # Sentences with real mistakes, and their corrections.
    merit_per_log_words: float  # The merit gained for each unit of log word count.

    @property
    def essay_labels(self) -> int:
        """How many labels an essay has."""
        return len(self.essays[0].essay)


def bare(word: str) -> str:
    """Without the punctuation around it."""
    return word.strip("\"'()[].,;:!?-")


def load_training_data(corpus: Corpus, settings: Settings) -> TrainingData:
    """Load the data, leaving out validation and test essays whichever file repeats them."""
    train, rubrics = corpus.train, corpus.rubrics
    size = label.MERIT + 1 + len(rubrics.names)
    parts = _read_parts(settings.parts) if settings.parts else {}
    held_out = {e.prose.fingerprint for e in (*corpus.validation.essays, *corpus.test.essays)}
    unscored = list(_read_unscored(settings.unscored)) if settings.unscored else []
    copies = Counter([*train.ids, *(name for name, _ in unscored)])
    if parts and copies.keys().isdisjoint(parts):
        raise InputError(f"No id in {settings.parts} is a training essay's. Check its id column.")

    def labelled(name: str, essay: Prepared) -> Passage:
        return _labelled(essay, parts.get(name, []) if copies[name] == 1 else [], size)

    scored = list(map(labelled, train.ids, train.essays))
    merits = _z_scores(train.scores)
    for passage, merit, z_score in zip(scored, merits, train.z_scores(), strict=True):
        passage.essay[label.MERIT], passage.labels[:, label.QUALITY] = merit, z_score
    others = [
        labelled(name, essay) for name, essay in unscored if essay.prose.fingerprint not in held_out
    ]
    for essay, scores in zip(rubrics.essays, rubrics.scores, strict=True):
        if essay.prose.fingerprint not in held_out:
            others.append(_labelled(essay, [], size))
            others[-1].essay[label.MERIT + 1 :] = scores
    threshold = np.quantile(train.scores, _WELL_SCORED_QUANTILE)
    lengths = np.log([len(passage.words) for passage in scored])
    return TrainingData(
        scored + others,
        [
            [scored[position] for position in train.of_prompt(index)]
            for index in range(len(corpus.prompts))
        ],
        [scored[position] for position in np.flatnonzero(train.scores >= threshold)],
        list(_read_corrections(settings.corrections, size)) if settings.corrections else [],
        max(float(np.mean(merits * _z_scores(lengths)) / max(lengths.std(), 0.1)), 0),
    )


def with_spelling(words: list[str], essay_labels: int) -> Passage:
    """A passage that is not padding, with spelling labels from the dictionary."""
    passage = Passage.of(words, essay_labels)
    passage.labels[:, label.SPELLING] = list(map(_is_misspelled, words))
    return passage


@cache
def _is_misspelled(word: str) -> bool:
    return is_misspelled(bare(word))


def _z_scores(values: Floats) -> Floats:
    return np.asarray((values - values.mean()) / max(values.std(), 1e-6))


def _labelled(essay: Prepared, parts: Sequence[Part], size: int) -> Passage:
    essay = replace(
        essay, prose=replace(essay.prose)
    )  # A copy, so that the corpus does not cache origins.
    passage = with_spelling(essay.text.split(" "), size)
    lengths = np.array(list(map(len, passage.words)))
    starts = np.cumsum(lengths + 1) - lengths - 1
    passage.opens[:], passage.essay[label.COHERENCE] = essay.opens_paragraph(starts), 1
    if parts:
        middles = essay.origins[starts + lengths // 2]
        kinds, passage.labels[:, label.BEGINS] = np.zeros(len(starts), np.int64), 0
        for start, end, kind in parts:
            first, after = middles.searchsorted([start, end])
            if first < after:
                kinds[first:after], passage.labels[first, label.BEGINS] = kind, 1
        passage.labels[:, label.PART] = np.eye(len(PARTS) + 1)[kinds]
        passage.essay[label.HAS_PART] = passage.labels[:, label.PART].max(axis=0)[1:]
    return passage


def _read_unscored(path: str) -> Iterator[tuple[str, Prepared]]:
    with open_input(path, Columns(), warn) as opened:
        for row in read_essays(opened.table, Columns(), warn):
            if row.error:
                raise InputError(row.error)
            if (essay := prepare(row.text)).words:
                yield row.id, essay


def _read_parts(path: str) -> dict[str, list[Part]]:
    parts = defaultdict(list)
    with open_table(path, warn) as table:
        for record in table.records:
            cells = record.cells
            try:
                kind = _PART_NAMES[cells["type"].strip().lower()]
                parts[cells["id"]].append((int(cells["start"]), int(cells["end"]), kind))
            except (KeyError, ValueError):
                raise InputError(
                    f"{record.where}: a part needs an id, a start and an end in characters, and a "
                    f"type among {', '.join(PARTS)}. Name the columns id, start, end and type."
                ) from None
    return parts


def _read_corrections(path: str, size: int) -> Iterator[Passage]:
    """A word's grammar label is the share of the sentence's corrections that change it."""
    with open_table(path, warn) as table:
        for record in table.records:
            joined = [_LOOSE.sub("", normalise(cell)) for cell in record.cells.values()]
            written, *corrections = (text.split() for text in joined)
            if record.error or not (written and (corrections := list(filter(None, corrections)))):
                raise InputError(
                    f"{record.where}: give a sentence in the first column, and one or more "
                    "corrections of it in the next."
                )
            wrong = np.mean([_changed(written, correction) for correction in corrections], axis=0)
            for words, shares in ((written, wrong), (corrections[0], 0)):
                passage = with_spelling(words, size)
                passage.labels[:, label.GRAMMAR] = shares * (1 - passage.labels[:, label.SPELLING])
                yield passage


def _changed(written: list[str], corrected: list[str]) -> Floats:
    """1 for each changed word. A missing word counts against the word after it."""
    before, after = ([bare(word).lower() for word in side] for side in (written, corrected))
    changed = np.zeros(len(before))
    for action, start, end, _, _ in SequenceMatcher(None, before, after, False).get_opcodes():
        if action != "equal":
            changed[start : max(end, start + 1)] = 1
    return changed
