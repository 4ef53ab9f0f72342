import json
import multiprocessing
import re
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import essays
import numpy as np
import pytest
import threadpoolctl
from conftest import EXAMPLES, FIXTURES, example, graded_examples, rows_of, run

from aes_sdk import FolderStore, InputError, MemoryStore, PromptError, PromptWarning, Scorer
from aes_sdk.core.estimators.regression import single_threaded_blas
from aes_sdk.core.model.bundle import Bundle

SMALL = FIXTURES / "bundle-v1"
TEXT = essays.graded("space", 4, seed=9)[3]["text"]


def graded(count=14, **changes):
    rows = essays.graded("space", count, seed=1)
    texts, scores = ([row[key] for row in rows] for key in ("text", "score"))
    return {"scale": (0, 3, 0.5), "essays": texts, "scores": scores} | changes


def small_scorer(store=None):
    """A scorer with prompts of its own, on a model that is loaded only once."""
    _keep_loaded()
    return Scorer(SMALL, store=store or MemoryStore())


@cache
def _keep_loaded():
    return Scorer(SMALL, store=MemoryStore())


def copy_of(source, target):
    """Copy the prompts with their caches, so that nothing has to be learned again."""
    key = _keep_loaded()._engine.learner.key
    for name in source.names():
        target.write(name, source.read(name), None, {key: source.read_cache(name, key)})
    return target


@pytest.fixture
def small(prompts_dir):
    return small_scorer(FolderStore(prompts_dir))


@pytest.mark.slow
def test_scores_follow_the_teachers_rubric(scorer):
    generous = graded_examples()
    generous |= {"scale": (0, 100), "scores": [60 + 7 * s for s in generous["scores"]]}
    with pytest.warns(PromptWarning):
        scorer.add_prompt("generous", **generous)
    plain, kind = (scorer.score(example("ben"), name) for name in ("late-start", "generous"))
    assert 2 <= plain.score <= 3.5
    assert kind.raw == pytest.approx(60 + 7 * plain.raw)


@pytest.mark.slow
def test_many_references_overrule_the_shared_model(small):
    backwards = graded(70)
    report = small.add_prompt("p", **backwards | {"scores": [3 - s for s in backwards["scores"]]})
    weak, strong = small.score_batch([backwards["essays"][0], backwards["essays"][6]], "p")
    assert weak.score > 2 > 1 > strong.score
    assert report.qwk > 0.8


@pytest.mark.slow
def test_reported_agreement_is_held_out_and_has_a_wide_interval_for_few_essays(small):
    noise = np.random.default_rng(0).integers(0, 4, 100)
    with pytest.warns(PromptWarning, match="does not agree"):
        report = small.add_prompt("noise", **graded(100, scores=noise))
    assert report.qwk_interval[0] < 0.1
    assert abs(report.qwk) < 0.25
    few = small.add_prompt("few", **graded(3, scores=[0, 1.5, 3]))
    assert few.qwk_interval == (-1, 1)
    assert "low_confidence" in small.score(TEXT, "few").flags


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"scores": [2] * 14}, "All scores are equal"),
        ({"scores": [2, 2.5] * 7}, "narrow range"),
        ({"essays": graded(7)["essays"] * 2}, "7 essay.* duplicates"),
        ({"essays": [TEXT] * 14}, "13 essay.* duplicates"),
        ({"scale": (0, 3)}, "between the steps"),
    ],
)
def test_what_would_hurt_is_warned_of(small, changes, message):
    with pytest.warns(PromptWarning) as caught:
        report = small.add_prompt("p", **graded(**changes))
    assert re.search(message, str(caught[-1].message))
    assert len(report.warnings) == 1 + (not report.reliable)
    assert 0 <= small.score(TEXT, "p").raw <= 3


def test_equal_scores_give_no_false_certainty(small):
    with pytest.warns(PromptWarning):
        assert small.add_prompt("p", **graded(scores=[2] * 14)).qwk is None
    result = small.score(TEXT, "p")
    assert (result.score, result.interval, result.needs_review) == (2, (0, 3), True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (graded(2), "at least 3"),
        (graded(scores=[1]), "14 essays but 1 scores"),
        (graded(3, scores=[1, 2, 7]), "Essay 3: the score 7 is outside the scale 0:3:0.5"),
        (graded(3, scores=[1, float("nan"), 2]), "Essay 2.*not a number"),
        (graded(3, essays=[TEXT, " ", TEXT]), "Essay 2 is blank"),
        (graded(3, essays=[TEXT, None, TEXT]), "Essay 2.*not text"),
        (graded(3, essays="abc"), "Give a list"),
    ],
)
def test_bad_references_are_refused_and_nothing_is_stored(small, prompts_dir, arguments, message):
    with pytest.raises(InputError, match=message):
        small.add_prompt("p", **arguments)
    assert not prompts_dir.exists()


@pytest.mark.parametrize("stored", [True, False])
def test_a_prompt_is_replaced_only_on_request(prompts_dir, stored):
    scorer = small_scorer(FolderStore(prompts_dir) if stored else None)
    scorer.add_prompt("p", **graded())
    for name in ("p", "parks"):
        with pytest.raises(PromptError, match=r"already exists.*replace=True") as caught:
            scorer.add_prompt(name, **graded())
        assert caught.value.code == "prompt_exists"
        scorer.add_prompt(name, **graded(scale=(0, 4, 0.5)), replace=True)
        assert scorer.score(TEXT, name).scale == (0, 4, 0.5)
        scorer.remove_prompt(name)
    assert "p" not in scorer.prompts
    assert scorer.score(TEXT, "parks").scale == (1, 6, 1)
    with pytest.raises(PromptError, match="part of the model"):
        scorer.remove_prompt("parks")


def test_a_name_is_never_a_path(small, prompts_dir):
    names = ["../out", "a/b", "a\\b", "..", "CON", "Unit", "unit", "作文", "x" * 900]
    for name in names:
        small.add_prompt(name, **graded(3, scores=[0, 1.5, 3]))
    assert list(prompts_dir.parent.iterdir()) == [prompts_dir]
    assert len(list(prompts_dir.glob("*.json"))) == len(names)
    assert set(small_scorer(FolderStore(prompts_dir)).prompts) >= set(names)


def test_the_file_holds_the_essays_as_given(small, prompts_dir):
    prompt = graded()
    prompt["essays"][0] += "\r\n\u201cé\u201d \ud800"
    small.add_prompt("p", **prompt)
    (path,) = prompts_dir.glob("*.json")
    assert [r["text"] for r in json.loads(path.read_bytes())["references"]] == prompt["essays"]


@pytest.mark.slow
def test_embeddings_are_a_cache(small, prompts_dir, monkeypatch):
    small.add_prompt("p", **graded())
    expected, calls, embed = small.score(TEXT, "p"), [], Bundle.encode
    monkeypatch.setattr(Bundle, "encode", lambda *a: calls.extend(a[1]) or embed(*a))

    def passes(model):
        calls.clear()
        result = Scorer(model, prompts_dir=prompts_dir).score(TEXT, "p")
        assert (result == expected) == (model == SMALL)
        return len(calls)

    assert passes(SMALL) == 1
    (path,) = prompts_dir.rglob("*.npz")
    path.write_bytes(path.read_bytes()[:100])
    assert [passes(model) for model in (SMALL, "fast", "fast", SMALL)] == [15, 15, 1, 1]


def test_changes_by_another_scorer_show_at_once(small, prompts_dir):
    other = Scorer(SMALL, prompts_dir=prompts_dir)
    for top in (3, 4):
        other.add_prompt("p", **graded(scale=(0, top, 0.5)), replace=True)
        assert small.score(TEXT, "p").scale.max == top
    other.remove_prompt("p")
    with pytest.raises(PromptError, match="Unknown"):
        small.score(TEXT, "p")
    assert not [path for path in prompts_dir.rglob("*") if path.is_file()]


def _race(scorer, barrier, count, winners):
    barrier.wait(60)
    with pytest.raises(PromptError, match="already exists"):
        scorer.add_prompt("shared", **graded(count))
        winners.put(count)
        scorer.add_prompt("shared", **graded(count))


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_of_several_processes_exactly_one_adds_a_prompt(small):
    context = multiprocessing.get_context("fork")
    barrier, winners = context.Barrier(4), context.SimpleQueue()
    racers = [
        context.Process(target=_race, args=[small, barrier, n, winners]) for n in range(7, 11)
    ]
    for racer in racers:
        racer.start()
    for racer in racers:
        racer.join()
    assert [racer.exitcode for racer in racers] == [0] * 4
    assert small.prompts["shared"].essays == winners.get() and winners.empty()


def test_fits_on_any_thread_use_one_blas_thread_and_restore_the_hosts_setting():
    blas = threadpoolctl.ThreadpoolController().select(user_api="blas")
    numpys = min(blas.lib_controllers, key=lambda library: "numpy" not in library.filepath)
    before = numpys.num_threads

    def fit(_):
        with single_threaded_blas():
            time.sleep(0.001)  # Lets the other threads try to enter.
            return numpys.num_threads

    # On a thread that ends, since threadpoolctl leaves a limit to the thread that set it.
    with ThreadPoolExecutor(1) as pool:
        pool.submit(numpys.set_num_threads, 2)
    with ThreadPoolExecutor(4) as pool:
        inside, after = set(pool.map(fit, range(16))), numpys.num_threads
        with blas.limit(limits=1):  # The host can still set its own.
            hosts = numpys.num_threads
    with ThreadPoolExecutor(1) as pool:
        pool.submit(numpys.set_num_threads, before)
    assert (inside, after, hosts) == ({1}, 2, 1)


def test_a_failed_write_keeps_the_old_prompt(small, prompts_dir, monkeypatch):
    small.add_prompt("p", **graded())

    def full_disk(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(PromptError, match="is full, so nothing was changed"):
        small.add_prompt("p", **graded(21), replace=True)
    assert small.prompts["p"].essays == 14
    assert not list(prompts_dir.rglob("*.part"))


@pytest.mark.slow
def test_the_command_line_from_add_to_remove():
    add = ["prompt", "add", "late", EXAMPLES / "graded.csv", "--scale", "1:5:0.5"]
    assert "cross-validated" in run(*add, "--assignment", EXAMPLES / "assignment.txt").stdout
    assert "--replace" in run(*add, status=2).stderr
    assert run("prompt", "list").stdout.splitlines()[1].split() == [
        "late",
        "1:5:0.5",
        "12",
        "yours",
    ]
    assert json.loads(run("prompt", "show", "late", "--json").stdout)["qwk"] > 0.7
    rows = rows_of(run("score", EXAMPLES / "class", "--prompt", "late").stdout)
    assert [row["needs_review"] for row in rows] == ["false"] * 3 + ["true"] * 2
    run("prompt", "remove", "late")
    assert "Unknown prompt 'late'" in run("prompt", "show", "late", status=2).stderr


def test_add_names_the_line_of_a_bad_score():
    failed = run("prompt", "add", "p", EXAMPLES / "graded.csv", "--scale", "2:5", status=2)
    assert "line 2: the score 1 is outside the scale 2:5" in failed.stderr


@pytest.mark.slow
def test_suggest_picks_different_essays_and_feeds_add(tmp_path):
    rows = essays.graded("space", 21)
    truth = {row["id"]: row.pop("score") for row in rows}
    rows += [rows[0] | {"id": "copy"}, rows[0] | {"id": "blank", "text": ""}]
    source, picks = essays.write_csv(tmp_path / "class.csv", rows), tmp_path / "picks.csv"
    suggest = "prompt", "suggest", source, "--model", SMALL
    run(*suggest, "-n", 7, "-o", picks)
    picked = rows_of(picks.read_text())
    assert len({row["id"] for row in picked}) == 7
    assert rows_of(run(*suggest, "-n", 7).stdout) == picked
    essays.write_csv(picks, [row | {"score": truth[row["id"]]} for row in picked])
    run("prompt", "add", "p", picks, "--scale", "0:3:0.5", "--model", SMALL)
    assert "your grades" in run(*suggest, "-o", picks, status=2).stderr
    assert [row["id"] for row in rows_of(run(*suggest, "-n", 99).stdout)] == list(truth)
