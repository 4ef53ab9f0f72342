"""Each criterion moves with what it is about, and with nothing else."""

import random
import warnings

import numpy as np
import pytest
from conftest import ROOT, graded_examples

from aes_sdk import PromptWarning, Scorer
from aes_trainer import variants

pytestmark = pytest.mark.slow

CRITERIA = ["Thesis", "Organization", "Grammar & Spelling"]
IDEAS, ORGANISATION, CONVENTIONS = range(3)
PAIRS = variants.read_pairs(ROOT / "benchmarks" / "dialect_essays.toml")[:8]
STANDARD, DIALECT = [pair.standard for pair in PAIRS], [pair.variant for pair in PAIRS]
MISSPELLED = [variants.misspelled(text, 30, random.Random(0)) for text in STANDARD]


def one_block(text):
    return " ".join(text.split())


def in_paragraphs(text):
    return one_block(text).replace(". ", ".\n\n")


@pytest.fixture(scope="module")
def scorer(shipped):
    """Every criterion has the same marks, so only its name can tell it from the others."""
    scorer, given = Scorer(shipped), graded_examples()
    scorer._engine = scorer._engine.with_cache({})
    essays, scores = list(map(in_paragraphs, given["essays"])), list(map(float, given["scores"]))
    longest = max(essays, key=len)
    classes = {
        "each": (essays, scores),
        "reversed": (essays, [6 - score for score in scores]),
        "all-lost": (list(map(one_block, essays)), scores),
        "one-lost": ([one_block(text) if text is longest else text for text in essays], scores),
    }
    settings = {"scale": given["scale"], "criteria": CRITERIA}
    with warnings.catch_warnings(action="ignore", category=PromptWarning):
        for name, (texts, marks) in classes.items():
            by_name = [dict.fromkeys(CRITERIA, mark) for mark in marks]
            scorer.add_prompt(name, essays=texts, scores=by_name, **settings)
        scorer.add_prompt("ungraded", ungraded=essays, **settings)
        scorer.add_prompt("single", **given)
    return scorer


def changes(scorer, prompt, after, before=STANDARD):
    """A row for each essay, with a column for each criterion or for the only score."""

    def raws(texts):
        results = scorer.score_batch(texts, prompt)
        return np.array([[part.raw for part in r.criteria.values()] or [r.raw] for r in results])

    return raws(after) - raws(before)


@pytest.mark.parametrize(("prompt", "up"), [("each", 1), ("reversed", -1), ("ungraded", 1)])
@pytest.mark.parametrize(("after", "least"), [(DIALECT, 0.2), (MISSPELLED, 0.5)])
def test_dialect_and_spelling_move_only_conventions(scorer, prompt, up, after, least):
    moved = up * changes(scorer, prompt, after)
    assert np.abs(moved[:, [IDEAS, ORGANISATION]]).mean(axis=0).max() < 0.12
    assert moved[:, CONVENTIONS].mean() < -least


@pytest.mark.parametrize("prompt", ["single", None])
def test_an_overall_score_gives_a_dialect_the_same_credit(scorer, prompt):
    # Joined, because with no prompt one such essay is so short that it gets the lowest score.
    before, after = (
        ["\n\n".join(side[:3]), "\n\n".join(side[3:6])] for side in (STANDARD, DIALECT)
    )
    pairs = (DIALECT, STANDARD) if prompt else (after, before)
    assert np.abs(changes(scorer, prompt, *pairs)).mean() < 0.1


@pytest.mark.parametrize("prompt", ["single", "each"])
def test_mending_misspellings_raises_the_total(scorer, prompt):
    assert (changes(scorer, prompt, MISSPELLED).sum(axis=1) < 0).all()


@pytest.mark.parametrize(("prompt", "up"), [("each", 1), ("one-lost", 1), ("reversed", -1)])
def test_only_organisation_notices_paragraphs(scorer, prompt, up):
    moved = up * changes(scorer, prompt, list(map(one_block, STANDARD)))
    assert moved[:, ORGANISATION].mean() < -0.5
    assert not moved[:, [IDEAS, CONVENTIONS]].any()


def test_paragraphs_do_not_count_where_the_graded_essays_have_lost_them(scorer):
    assert not changes(scorer, "all-lost", list(map(one_block, STANDARD))).any()


@pytest.mark.parametrize("instead", ["", "\n", "\r\n\r\n"])
def test_breaks_count_however_a_file_has_kept_them(scorer, instead):
    assert not changes(scorer, "each", [text.replace("\n\n", instead) for text in STANDARD]).any()
