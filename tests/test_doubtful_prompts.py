"""Graded essays that would teach the wrong thing are left out, or the prompt says so."""

import random

import numpy as np
import pytest
from conftest import example, graded_examples
from test_prompts import small_scorer

from aes_sdk import InputError, PromptWarning, Scorer

CLASS = [example(name) for name in ("amara", "ben")]
LINK = "https://docs.example.com/document/d/1a2b3c/edit"
GERMAN = (
    "Viele Jugendliche sind morgens müde. Deshalb sollte der Unterricht später beginnen. "
    "Wer länger schläft, lernt besser und kommt seltener zu spät. Andere meinen jedoch, dass "
    "nachmittags dann keine Zeit für Sport bleibt. Trotzdem überwiegen für mich die Vorteile."
).split()


@pytest.fixture(scope="module")
def fresh(shipped):
    return Scorer(shipped)


def raws(scorer, prompt):
    return [result.raw for result in scorer.score_batch(CLASS, prompt)]


on_fast = pytest.mark.parametrize("shipped", ["fast"], indirect=True)  # The model does not matter.


@on_fast
def test_a_bare_link_teaches_nothing(fresh, scorer):
    graded = graded_examples()
    graded["essays"].append(LINK)
    graded["scores"].append(5)
    with pytest.warns(PromptWarning, match="Essay 13 was left out.*link"):
        assert fresh.add_prompt("link", **graded).essays == 12
    assert raws(fresh, "link") == raws(scorer, "late-start")


@on_fast
def test_too_few_essays_with_prose_are_refused(fresh):
    with pytest.raises(InputError, match=r"only 2 of the 3.*Essay 1.*link"):
        fresh.add_prompt("few", scale=(1, 5), essays=[LINK, *CLASS], scores=[1, 5, 3])


@on_fast
def test_a_pasted_picture_is_no_part_of_a_graded_essay(fresh, scorer):
    graded = graded_examples()
    picture = f'<img src="data:image/png;base64,{"A" * 300_000}">'
    graded["essays"][0] = f"<p>{graded['essays'][0]}</p>{picture}"
    fresh.add_prompt("picture", **graded)
    assert raws(fresh, "picture") == raws(scorer, "late-start")


@pytest.mark.slow
def test_a_prompt_that_disagrees_with_its_essays_sends_every_score_to_review(fresh):
    graded = graded_examples()
    order = np.argsort(graded["scores"])
    graded["scores"] = np.array([1, 5, 5, 1] * 3)[np.argsort(order)]
    with pytest.warns(PromptWarning, match=r"does not agree.*QWK is -?0\.\d\d\. "):
        report = fresh.add_prompt("noise", **graded)
    assert (report.reliable, report.warnings[0].code) == (False, "no_agreement")
    for result in fresh.score_batch(CLASS, "noise"):
        assert result.needs_review and "low_confidence" in result.flags


@pytest.mark.slow
def test_a_prompt_in_another_language_sends_every_score_to_review(fresh):
    rng = random.Random(0)
    essays = [" ".join(rng.choices(GERMAN, k=30 + 15 * n)) for n in range(10)]
    with pytest.warns(PromptWarning, match="10 of the 10 graded essays are not in English"):
        fresh.add_prompt("de", scale=(0, 9), essays=essays, scores=range(10))
    assert all(result.needs_review for result in fresh.score_batch(CLASS, "de"))


@pytest.mark.slow
def test_a_scale_on_which_the_lowest_is_best_is_learned_as_well(fresh, scorer):
    graded = graded_examples()
    graded["scores"] = [6 - score for score in graded["scores"]]
    report = fresh.add_prompt("ranks", **graded)
    assert report.lowest_is_best and report.reliable
    mirrored = [6 - raw for raw in raws(fresh, "ranks")]
    assert mirrored == pytest.approx(raws(scorer, "late-start"), abs=0.02)


class Table:
    """Iterates over its columns' names, as a DataFrame does."""

    columns = ("essay",)

    def __iter__(self):
        return iter(self.columns)


@pytest.mark.parametrize("table", [Table(), np.array([["a", "b"], ["c", "d"]])])
def test_a_whole_table_is_refused_with_the_fix(table):
    with pytest.raises(InputError, match=r'table\["essay"\]'):
        small_scorer().score_batch(table)
