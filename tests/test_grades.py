"""Grading as you go: ids, corrections, a class with no grades, and confidence."""

import pickle
import random

import essays
import numpy as np
import pytest
from test_prompts import SMALL, copy_of, small_scorer

from aes_sdk import (
    FolderStore,
    InputError,
    MemoryStore,
    PromptError,
    PromptWarning,
    Scorer,
    UnknownPromptError,
)
from aes_sdk.core.model.bundle import Bundle

pytestmark = pytest.mark.filterwarnings("ignore::aes_sdk.PromptWarning")

SCALE = (0, 3, 0.5)
ROWS, OTHERS = essays.graded("space", 42, seed=1), essays.graded("space", 28, seed=5)
FRESH = [row["text"] for row in OTHERS]
NAMES = {"essays": "text", "scores": "score", "ids": "id"}


def of(rows):
    return {key: [row[column] for row in rows] for key, column in NAMES.items()}


in_both_stores = pytest.mark.parametrize("scorer", ["memory", "folder"], indirect=True)


@pytest.fixture(scope="module")
def fourteen_grades():
    return at_once(ROWS[:14])._engine.library.store


@pytest.fixture
def scorer(request, fourteen_grades, prompts_dir):
    in_memory = getattr(request, "param", "folder") == "memory"
    store = MemoryStore() if in_memory else FolderStore(prompts_dir)
    return small_scorer(copy_of(fourteen_grades, store))


def raws(scorer, prompt="p"):
    return np.array([result.raw for result in scorer.score_batch(FRESH, prompt)])


def at_once(rows, **more):
    scorer = small_scorer()
    scorer.add_prompt("p", scale=SCALE, **of(rows), **more)
    return scorer


@pytest.mark.slow
def test_any_order_of_changes_gives_the_prompt_that_was_added_at_once(scorer):
    rng, held = random.Random(0), {row["id"]: row for row in ROWS[:14]}
    for _ in range(8):
        rows = [row | {"score": rng.choice([row["score"], 1.5])} for row in rng.sample(ROWS, 3)]
        scorer.add_grades("p", **of(rows))
        held |= {row["id"]: row for row in rows}
        scorer.remove_grades("p", [held.pop(rng.choice(list(held)))["id"]])
    assert sorted(scorer.prompts["p"].ids) == sorted(held)
    assert raws(scorer) == pytest.approx(raws(at_once(held.values())))


@in_both_stores
def test_one_more_grade_encodes_one_essay_and_a_changed_grade_none(scorer, monkeypatch):
    seen, embed = [], Bundle.encode
    monkeypatch.setattr(Bundle, "encode", lambda *a: seen.extend(a[1]) or embed(*a))
    scorer.add_grades("p", **of(ROWS[14:15]))
    assert scorer.add_grades("p", scores=[2.5], ids=[ROWS[0]["id"]]).essays == 15
    assert len(seen) == 1
    result = scorer.score(ROWS[0]["text"], "p")
    assert (result.score, result.graded, result.confidence) == (2.5, True, 1)


@in_both_stores
def test_a_copy_that_was_pickled_without_the_essays_takes_grades(scorer):
    copy = pickle.loads(pickle.dumps(scorer))
    copy.add_grades("p", **of(ROWS[14:16]))
    copy.remove_grades("p", [ROWS[0]["id"]])
    assert raws(copy) == pytest.approx(raws(at_once(ROWS[1:16])))


def test_an_essay_without_an_id_is_known_by_its_text(scorer):
    scorer.add_grades("p", essays=[ROWS[0]["text"], FRESH[0]], scores=[3, 1])
    assert scorer.prompts["p"].essays == 15
    assert scorer.score(ROWS[0]["text"], "p").score == 3
    assert scorer.remove_grades("p", scorer.prompts["p"].ids[-1:]).essays == 14


def test_what_a_change_pushes_out_is_told(scorer):
    with pytest.warns(PromptWarning, match="replaced by a different text.*space-0"):
        scorer.add_grades("p", essays=FRESH[:1], scores=[1], ids=["space-0"])
    scorer.add_prompt("p", scale=SCALE, **of(ROWS[:14]), assignment="Go to space?", replace=True)
    with pytest.warns(PromptWarning, match=r"2 essay\(s\) \(space-12, space-13\); the assignment"):
        scorer.add_prompt("p", scale=SCALE, **of(ROWS[:12]), replace=True)


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        (lambda s: s.add_grades("p", scores=[1, 2], ids=["space-1", "x"]), InputError, "no essays"),
        (lambda s: s.add_grades("p", scores=[1]), InputError, "Give `essays` or `ids`"),
        (lambda s: s.add_grades("p", scores=[9], ids=["space-1"]), InputError, "outside"),
        (lambda s: s.add_grades("p", **of(ROWS[:1] * 2)), InputError, "given twice"),
        (lambda s: s.add_grades("q", **of(ROWS[:1])), UnknownPromptError, "Unknown"),
        (lambda s: s.add_grades("parks", **of(ROWS[:1])), PromptError, "part of the model"),
        (lambda s: s.remove_grades("p", ["space-1", "x"]), InputError, "nothing was removed"),
        (lambda s: s.remove_grades("p", "space-1"), InputError, "Give a list"),
    ],
)
def test_a_bad_change_changes_nothing(scorer, change, error, message):
    store = scorer._engine.library.store
    before = store.read("p"), scorer.score(FRESH[0], "p")
    with pytest.raises(error, match=message):
        change(scorer)
    assert (store.read("p"), scorer.score(FRESH[0], "p")) == before


def test_a_student_leaves_every_prompt_and_every_file(prompts_dir):
    scorer, secret = small_scorer(FolderStore(prompts_dir)), ROWS[2]["text"] + " Zanzibar."
    rows = [*ROWS[3:14], {"id": "ada", "text": secret, "score": 1}]
    scorer.add_prompt("graded", scale=SCALE, **of(rows))
    scorer.add_prompt("class", scale=SCALE, ungraded={row["id"]: row["text"] for row in rows})
    scorer.add_prompt("other", scale=SCALE, **of(rows[:-1]))
    assert sorted(scorer.remove_student("ada")) == ["class", "graded"]
    stored = b"".join(path.read_bytes() for path in prompts_dir.rglob("*") if path.is_file())
    assert b"Zanzibar" not in stored and b'"ada"' not in stored
    assert raws(scorer, "graded") == pytest.approx(raws(scorer, "other"))
    assert scorer.remove_student("ada") == []


@pytest.mark.parametrize("left", [2, 0])
def test_the_last_essays_can_be_removed_too(scorer, left):
    report = scorer.remove_grades("p", of(ROWS[left:14])["ids"])
    result = scorer.score(FRESH[0], "p")
    assert (report.essays, result.needs_review, result.scale) == (left, True, SCALE)
    assert "uncalibrated" in result.flags
    scorer.add_grades("p", **of(ROWS[:14]))
    assert raws(scorer) == pytest.approx(raws(at_once(ROWS[:14])))


def test_corrections_stand_and_do_not_drag_the_other_scores(scorer):
    lowered = [row | {"score": row["score"] - 1.5} for row in ROWS[14:] if row["score"] >= 2][:9]
    before, as_grades = raws(scorer), raws(at_once(ROWS[:14] + lowered))
    assert scorer.add_grades("p", **of(lowered), corrections=True).corrections == 9
    assert scorer.score(lowered[0]["text"], "p").score == lowered[0]["score"]
    assert (as_grades - before).mean() < -0.3
    assert abs((raws(scorer) - before).mean()) < 0.05


@pytest.mark.slow
def test_two_raters_teach_their_mean():
    pairs = [
        (row["score"], min(row["score"] + 1, 3) if i % 3 else None) for i, row in enumerate(ROWS)
    ]
    means = [first if second is None else (first + second) / 2 for first, second in pairs]
    both, mean = small_scorer(), small_scorer()
    report = both.add_prompt("p", scale=SCALE, **of(ROWS) | {"scores": pairs})
    mean.add_prompt("p", scale=SCALE, **of(ROWS) | {"scores": means})
    assert raws(both) == pytest.approx(raws(mean))
    assert 0.5 < report.rater_qwk < 0.9


@pytest.mark.parametrize(("typical", "expected"), [(None, (1.74, 0.6)), ((1.2, 0.4), (1.2, 0.4))])
def test_a_class_with_no_grades_is_graded_on_a_curve(prompts_dir, typical, expected):
    store = FolderStore(prompts_dir)
    small_scorer(store).add_prompt("p", scale=SCALE, ungraded=[*FRESH, ""], typical=typical)
    scorer = Scorer(SMALL, prompts_dir=prompts_dir)
    scores, alone = raws(scorer), scorer.score(FRESH[3], "p")
    assert (scores.mean(), scores.std()) == pytest.approx(expected, abs=0.06)
    assert np.corrcoef(scores, [row["score"] for row in OTHERS])[0, 1] > 0.8
    assert (alone.raw, alone.flags, alone.graded) == (scores[3], ("uncalibrated",), False)


def test_a_class_of_nothing_but_garble_is_not_trusted():
    scorer = small_scorer()
    with pytest.warns(PromptWarning, match="Only 0 different"):
        scorer.add_prompt("p", scale=SCALE, ungraded=["asdf qwer zxcv " * n for n in range(5, 9)])
    assert scorer.score(FRESH[3], "p").needs_review


def test_a_class_is_then_graded_by_id():
    scorer = small_scorer()
    scorer.add_prompt("p", scale=SCALE, ungraded={row["id"]: row["text"] for row in ROWS})
    report = scorer.add_grades("p", scores=of(ROWS[:14])["scores"], ids=of(ROWS[:14])["ids"])
    assert (report.essays, report.ungraded) == (14, 28)
    assert scorer.score(FRESH[3], "p").flags == ()


def test_a_typical_mean_steadies_a_few_grades():
    plain, steadied = (
        raws(at_once(ROWS[:7])),
        raws(at_once(ROWS[:7], ungraded=FRESH, typical=(2.2, 0.5))),
    )
    assert plain.mean() + 0.1 < steadied.mean() < 2.2
    assert 0.5 < steadied.std() < plain.std()


def test_an_off_topic_essay_in_the_class_is_left_out_of_the_topic_and_the_curve():
    scorer, stranger = small_scorer(), essays.essay("food", 0.6, random.Random(0))
    scorer.add_prompt("p", scale=SCALE, ungraded=[*FRESH[:12], stranger, "asdf qwer zxcv " * 30])
    assert "off_topic" in scorer.score(stranger, "p").flags
    clean = small_scorer()
    clean.add_prompt("p", scale=SCALE, ungraded=FRESH[:12])
    assert raws(scorer) == pytest.approx(raws(clean))


@pytest.mark.parametrize(
    "more",
    [{"typical": (9, 1)}, {"typical": (1, 0)}, {"typical": 2}, {"words": (600, 250)}, {"words": 5}],
)
def test_impossible_settings_are_refused(more):
    with pytest.raises(InputError):
        at_once(ROWS, **more)


def test_word_limits_are_inclusive():
    count = small_scorer().score(FRESH[3]).words
    limits = [(count, count), (None, count - 1), (count + 1, None)]
    flags = [at_once(ROWS[:14], words=ends).score(FRESH[3], "p").flags for ends in limits]
    assert flags == [(), ("word_limit",), ("word_limit",)]


def test_a_score_far_below_every_graded_one_needs_review():
    scorer = at_once([row for row in ROWS if row["score"] >= 1.5])
    weakest, strong = scorer.score_batch([FRESH[0], FRESH[5]], "p")
    assert "low_confidence" in weakest.flags and not strong.needs_review


@pytest.mark.slow
def test_confidence_falls_with_a_noisy_teacher():
    rng = random.Random(0)
    noisy = [row | {"score": min(max(row["score"] + rng.choice([-1, 0, 1]), 0), 3)} for row in ROWS]
    sure, unsure = (
        [r.confidence for r in at_once(o).score_batch(FRESH, "p")] for o in (ROWS, noisy)
    )
    assert 0 < np.mean(unsure) < np.mean(sure) - 0.15
    assert max(sure) <= 1


def test_each_essay_of_a_batch_may_have_its_own_prompt(scorer):
    prompts = ["p", None, "parks", "p"]
    expected = list(map(scorer.score, FRESH, prompts))
    assert scorer.score_batch(FRESH[:4], np.array(prompts, object)) == expected
    with pytest.raises(InputError, match="5 texts but 4 prompts"):
        scorer.score_batch(FRESH[:5], prompts)
