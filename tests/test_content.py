"""A prompt learns what earns marks in what is said. The answers here are model-written."""

import pickle

import numpy as np
import pytest
from conftest import ROOT, example, graded_examples, rows_of

from aes_sdk import Criterion, Scorer
from aes_sdk.core.estimators.content import ContentSpace
from aes_sdk.core.text.content import Wanted, content_of, with_negation
from aes_sdk.core.text.contradiction import Statements

pytestmark = pytest.mark.filterwarnings("ignore::aes_sdk.PromptWarning")

CASE = ROOT / "tests" / "cases" / "short"
QUESTION, ANSWER = ((CASE / f"{name}.txt").read_text() for name in ("question", "answer"))
_ROWS = rows_of((CASE / "graded.csv").read_text())
TEXTS, SCORES = [row["text"] for row in _ROWS], [int(row["score"]) for row in _ROWS]
GLASS = {"scale": (0, 2), "assignment": QUESTION, "essays": TEXTS, "scores": SCORES}
NEW = rows_of((CASE / "answers.csv").read_text())
RIGHT, WRONG = "Cold glass condenses vapor from the air.", "It leaks out as the ice melts."


@pytest.fixture(scope="module")
def fast():
    return Scorer("fast", threads=1)


@pytest.fixture
def teach(fast):
    """Adds a prompt, and gives a function that scores on it."""

    def add(**arguments):
        score.report = fast.add_prompt("p", replace=True, **arguments)
        return score

    def score(text):
        return fast.score(text, "p")

    yield add
    fast.remove_prompt("p")


@pytest.mark.parametrize("answer", [None, ANSWER])
def test_each_new_answer_gets_its_mark_or_review(teach, answer):
    score = teach(**GLASS, answer=answer)
    assert score.report.reliable
    assert score.report.qwk > 0.7
    results = {row["id"]: score(row["text"]) for row in NEW}
    for row in NEW:
        assert results[row["id"]].score == int(row["expect"]) or results[row["id"]].needs_review
    assert all(results[name].ready for name in ("short-correct", "misspelled-correct"))
    assert all("contradiction" in results[name].flags for name in ("negated", "right-words-wrong"))
    assert "copied_prompt" in results["restates-question"].flags


def test_the_grades_decide_which_words_earn_marks(teach):
    assert teach(**GLASS)(RIGHT).score == 2
    leaks = [2 * any(word in text for word in ("leaks", "melt", "spilled")) for text in TEXTS]
    score = teach(**GLASS | {"scores": leaks})
    assert (score(WRONG).score, score(RIGHT).score) == (2, 0)


def test_grades_that_follow_nothing_are_seldom_reliable(teach):
    shuffled = (np.random.default_rng(seed).permutation(SCORES) for seed in range(5))
    assert sum(teach(**GLASS | {"scores": scores}).report.reliable for scores in shuffled) <= 1


@pytest.mark.parametrize("answer", [ANSWER, ["It is vapor from the air", "It cools and condenses"]])
def test_an_answer_alone_gives_uncalibrated_scores(teach, answer):
    score = teach(scale=(0, 2), assignment=QUESTION, answer=answer)
    results = [score(text) for text in (RIGHT, "It was in the air.", WRONG)]
    assert [result.score for result in results] == [2, 1, 0]
    assert {result.flags for result in results} == {("uncalibrated",)}
    assert "how much of yours" in score.report.summary


def test_the_answer_still_ranks_where_all_grades_are_equal(teach):
    score = teach(scale=(0, 2), essays=TEXTS[:5], scores=[0] * 5, answer=ANSWER)
    assert score(RIGHT).score > score(WRONG).score == 0
    assert score(RIGHT).needs_review


def test_one_word_is_an_answer_and_its_copies_all_count(teach):
    right = ["Mitochondria", "mitochondria", "the mitochondria", "Mitocondria"] * 2
    wrong = ["Nucleus", "nucleus", "ribosome", "the cell wall", "Nucleus", "chloroplast"]
    score = teach(scale=(0, 1), essays=right + wrong, scores=[1] * 8 + [0] * 6)
    assert (score.report.reliable, score.report.warnings) == (True, ())
    results = [score(text) for text in ("MITOCHONDRIA!", "mitochondrion", "The nucleus.")]
    assert [(result.score, result.flags) for result in results] == [(1, ()), (1, ()), (0, ())]
    assert score("Nucleus").graded


def test_a_list_of_the_key_words_is_not_ready(teach):
    salad = "vapor, air, cold glass, condenses, liquid, cools"
    assert teach(**GLASS)(salad).needs_review


def test_numbers_are_answers(teach):
    score = teach(scale=(0, 1), answer="42")
    assert [score(text).score for text in ("42", "It is 42.", "24")] == [1, 1, 0]


def test_a_first_line_that_looks_like_a_title_is_the_answer(teach):
    score = teach(**GLASS)
    assert score("Condensation\nThe glass is cold.").ignored == ()
    assert score("Name: Ana Ruiz\nPeriod 3\n\nCondensation").raw == score("Condensation").raw


def test_a_criterion_for_conventions_does_not_follow_content(fast, teach):
    criteria = [Criterion("science", scale=(0, 2)), Criterion("conventions", scale=(0, 2))]
    grades = [{"science": grade, "conventions": grade} for grade in SCORES]
    score = teach(criteria=criteria, essays=TEXTS, scores=grades)
    assert [score(text).criteria["science"].score for text in (RIGHT, WRONG)] == [2, 0]
    science, conventions, _ = fast._engine.library.fitted("p").estimator.content.ngrams
    assert science.any()
    assert not conventions.any()


@pytest.mark.slow
def test_factors_credit_what_is_said_to_content(fast, teach):
    teach(**GLASS)
    factors = fast.explain(RIGHT, "p").factors
    assert max(factors, key=factors.get) == "content"


@pytest.mark.slow
def test_scores_survive_a_batch_a_cache_and_a_pickle_which_hold_no_text(tmp_path):
    scorer, texts = Scorer("fast", prompts_dir=tmp_path), [row["text"] for row in NEW]
    scorer.add_prompt("p", **GLASS)
    results = scorer.score_batch(texts, "p")
    assert [scorer.score(text, "p") for text in texts] == results
    assert Scorer("fast", prompts_dir=tmp_path).score_batch(texts, "p") == results
    in_memory = Scorer("fast")
    in_memory.add_prompt("p", **GLASS)
    assert b"humidity" not in (pickled := pickle.dumps(in_memory))
    assert pickle.loads(pickled).score_batch(texts, "p") == results


def test_an_old_bundle_reads_content_only_with_an_answer(small_bundle):
    scorer = Scorer(small_bundle)
    scorer.add_prompt("plain", **GLASS)
    scorer.add_prompt("answered", scale=(0, 2), answer=ANSWER)
    assert scorer._engine.library.fitted("plain").short is None
    assert [scorer.score(text, "answered").score for text in (RIGHT, WRONG)] == [2, 0]


def test_a_model_essay_does_not_make_an_essay_prompt_one_of_short_answers(teach):
    score = teach(**graded_examples(), answer=["Teenagers need more sleep"])
    assert score(example("amara")).score >= 4
    assert "too_short" in score("Teenagers need more sleep.").flags


def test_key_points_alone_flag_no_essay_for_its_length(teach):
    score = teach(scale=(0, 2), answer=["Sleep", "Buses"])
    assert score(example("amara")).flags == ("uncalibrated",)


def test_nothing_is_learned_from_a_graded_copy_of_the_source(teach):
    source = example("amara")
    plain = teach(**GLASS, source=source)(RIGHT).raw
    copy = f"{source} I agree with all of this, because the glass is so cold."
    score = teach(**GLASS | {"essays": [*TEXTS, copy], "scores": [*SCORES, 2]}, source=source)
    assert (score(RIGHT).raw, score(copy).score, score(copy).graded) == (plain, 2, True)


@pytest.mark.parametrize(
    ("text", "denied"),
    [
        ("It does not melt, it boils.", ["melt"]),
        ("No, because ice melts.", []),
        ("It doesn't melt but boils.", ["melt"]),
        ("No the ice melts.", []),
        ("It not only melts.", []),
    ],
)
def test_a_negation_reaches_to_the_end_of_its_clause(text, denied):
    words, is_denied = with_negation(text)
    assert [word for word, flag in zip(words, is_denied, strict=True) if flag] == denied


def test_a_summary_with_its_facts_reversed_contradicts_its_source():
    source = Statements(["The dam raised the lake. Fish numbers fell. The town did not flood."])
    assert source.contradicted_by("Fish numbers rose after the dam, and the town flooded.")
    assert not source.contradicted_by("Fish numbers dropped, but the town never flooded.")


@pytest.mark.parametrize("graded", [14, 6])
def test_the_weights_of_the_ngrams_give_what_the_columns_do(graded):
    contents, wanted = np.array(list(map(content_of, TEXTS))), content_of(ANSWER)
    has_grade = np.arange(len(TEXTS)) < graded
    space = ContentSpace.of(Wanted.of(content_of(QUESTION), [wanted]), contents, has_grade)
    weights = np.random.default_rng(0).normal(size=(2, space.columns.shape[1]))
    weights[:, 1] = 0  # An essay's likeness to the class leaves that essay out.
    term = space.term(weights, centre := space.columns.mean(axis=0))
    expected = (space.columns - centre) @ weights.T
    assert np.array(list(map(term.rises, contents))) == pytest.approx(expected, abs=1e-3)
