"""Which essays train a model, which validate it, and which are kept to test it."""

import random
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from aes_sdk.core.errors import InputError
from aes_sdk.core.prompts.references import group_duplicates
from aes_sdk.formats.records import Warn
from aes_trainer.corpus import Corpus, Split, check_enough
from aes_trainer.figures import measurable

HELD_OUT_ONE_IN = 6
_LARGEST_TEST = 1000  # Essays. More would narrow the interval little, and are better trained on.


def divide(given: Corpus, seed: int, warn: Warn, *, find_test: bool = True) -> Corpus:
    """Fill the splits that the user gave no file for. Too few essays leave the test empty."""
    corpus = given
    if not given.validation:
        held = one_in(HELD_OUT_ONE_IN, given.train, given, seed)
        corpus = replace(given, train=given.train.without(held), validation=given.train.take(held))
    elif shared := len(_copies(given.validation, given.train)):
        warn(f"{shared} validation essay(s) are training essays too. Hold out other essays.")

    if given.test:
        if len(seen := _copies(given.test, corpus.train, corpus.validation)):
            warn(f"Left out {len(seen)} test essay(s) that are training or validation essays too.")
        corpus = replace(corpus, test=given.test.without(seen))
    elif find_test:
        if given.validation:
            corpus = _test_from_validation(corpus, seed)
        if not corpus.test:
            corpus = _test_from_training(corpus, seed)
    _check_trainable(corpus)
    return corpus


def _test_from_validation(corpus: Corpus, seed: int) -> Corpus:
    rest, test = _set_aside(2, corpus.validation, corpus.train, corpus, seed)
    return replace(corpus, validation=rest, test=test)


def _test_from_training(corpus: Corpus, seed: int) -> Corpus:
    # Validation took a sixth, so a fifth of the rest is another sixth of the whole.
    step = max(HELD_OUT_ONE_IN - 1, len(corpus.train) // _LARGEST_TEST)
    rest, test = _set_aside(step, corpus.train, corpus.validation, corpus, seed)
    return replace(corpus, train=rest, test=test)


def _set_aside(
    step: int, source: Split, other: Split, corpus: Corpus, seed: int
) -> tuple[Split, Split]:
    """Split `source` into the rest and test essays, taking only essays that count for a figure."""
    unseen = np.setdiff1d(one_in(step, source, corpus, seed), _copies(source, other))
    held = unseen[measurable(source.take(unseen))]
    return source.without(held), source.take(held)


def one_in(step: int, split: Split, corpus: Corpus, seed: int) -> NDArray[np.int64]:
    """Positions at even steps in order of prompt and score. Copies of an essay stay together."""
    groups = group_duplicates(split.essays)
    random.Random(seed).shuffle(groups)
    groups.sort(
        key=lambda group: (corpus.prompts[split.prompts[group[0]]].name, split.scores[group[0]])
    )
    return np.array(
        sorted(index for group in groups[step // 2 :: step] for index in group), np.int64
    )


def _copies(split: Split, *others: Split) -> NDArray[np.int64]:
    known = {tuple(essay.words) for other in others for essay in other.essays}
    return np.flatnonzero([tuple(essay.words) in known for essay in split.essays])


def _check_trainable(corpus: Corpus) -> None:
    train, names = corpus.train, [prompt.name for prompt in corpus.prompts]
    prompts = [names[index] for index in train.prompts]
    check_enough(list(zip(prompts, train.texts, strict=True)), names)
    if len(corpus.validation) < 2:
        raise InputError("Fewer than 2 different essays are left for validation. Add more essays.")
    if not any(np.ptp(train.scores[train.of_prompt(index)]) for index in range(len(names))):
        raise InputError(
            "All training essays of a prompt have the same score, so no pair shows a difference. "
            "Add weaker and stronger essays, or check --score-column."
        )
