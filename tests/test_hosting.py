"""A Scorer inside someone else's server. Also run in a bare install, so it imports only pytest."""

import asyncio
import gc
import os
import pickle
import random
import subprocess
import sys
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import pytest
from conftest import example, graded_examples

from aes_sdk import BundleError, InputError, Scorer, UnknownPromptError
from aes_sdk.cli.bench import made_up
from aes_sdk.core.model.runtime import Session
from aes_sdk.core.system import threads
from aes_sdk.core.system.threads import Workers, no_fork
from aes_sdk.core.text import words
from aes_sdk.core.text.admission import prepare

GRADED = graded_examples()
ESSAYS = [*GRADED["essays"], example("dev"), ""]
needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")


def run_program(program, *arguments):
    done = subprocess.run(
        [sys.executable, "-W", "ignore::DeprecationWarning", "-c", program, *map(str, arguments)],
        input=example("amara"), capture_output=True, text=True, timeout=120,
    )  # fmt: skip
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


@pytest.mark.slow
@pytest.mark.parametrize(("model", "stored"), [("default", False), ("fast", True)])
def test_sixteen_threads_get_the_single_thread_results(model, stored, prompts_dir, monkeypatch):
    alone = Scorer(model, threads=1)
    alone.add_prompt("unit-4", **GRADED)
    texts = [*ESSAYS[::4], *ESSAYS[-2:]]
    tasks = [(text, prompt) for text in texts for prompt in (None, "persuade-3", "unit-4")]
    expected = {task: alone.score(*task) for task in tasks}
    monkeypatch.setattr(words, "_MEMO_BUDGET", 3000)  # The word caches are emptied all the time.
    shared = Scorer(model, threads=3, prompts_dir=prompts_dir if stored else None)
    shared.add_prompt("unit-4", **GRADED)

    def work(seed):
        rng = random.Random(seed)
        if seed % 12 == 0:
            shared.add_prompt("unit-4", **GRADED, replace=True)
            shared.add_prompt(f"new-{seed}", **GRADED)
            assert shared.score(ESSAYS[0], f"new-{seed}").raw == expected[ESSAYS[0], "unit-4"].raw
        for task in rng.sample(tasks, 4):
            assert shared.score(*task) == expected[task]
        batch = rng.sample(texts, 3)
        assert shared.score_batch(batch, "unit-4") == [expected[text, "unit-4"] for text in batch]

    with ThreadPoolExecutor(16) as pool:
        list(pool.map(work, range(16)))
    assert {"new-0", "new-12"} <= set(shared.prompts)


_FORKING = """
import asyncio, os, signal, sys, threading
from aes_sdk import Scorer
scorer, text, stop = Scorer(sys.argv[1], threads=2), sys.stdin.read(), threading.Event()
text = " ".join(text.split()[:150])  # Still two of the default model's windows.
graded = dict(scale=(1, 3), essays=["One.", "Two words.", text], scores=[1, 2, 3], replace=True)
expected = asyncio.run(scorer.ascore(text))
def keep_busy():
    while not stop.is_set():
        scorer.score_batch([text] * 3)
        scorer.add_prompt("p", **graded)
threads = [threading.Thread(target=keep_busy) for _ in range(2)]
for thread in threads:
    thread.start()
statuses = []
for _ in range(8):
    if not os.fork():
        signal.alarm(30)
        scorer.add_prompt("q", **graded)
        results = [*scorer.score_batch([text] * 3), asyncio.run(scorer.ascore(text))]
        os._exit(results != [expected] * 4)
    statuses.append(os.wait()[1])
stop.set()
assert statuses == [0] * 8, statuses
"""


@pytest.mark.slow
@needs_fork
def test_a_child_scores_though_it_was_forked_in_the_middle_of_scoring(shipped):
    run_program(_FORKING, shipped)


_IMPORTING = """
import asyncio, os, sys, warnings
from aes_sdk import PromptWarning, Scorer
warnings.simplefilter("ignore", PromptWarning)
scorer, text = Scorer("fast", threads=2, prompts_dir=sys.argv[1]), sys.stdin.read()
scorer.score_batch([text] * 3)  # Now there is another thread.
if not os.fork():
    os._exit(0)
loaded = set(sys.modules)
essays = [text[:400].replace("e", letter) for letter in "abcdfghijklm"]
scorer.add_prompt("p", scale=(1, 12), essays=essays, scores=range(1, 13), template="Name: ___")
scorer.score(f"<style>p {{ color: red }}</style><p>Caf&eacute; {text}</p>", "p")
asyncio.run(scorer.ascore(text))
scorer.explain(text + " We recieve it.", "p")
assert set(sys.modules) == loaded, set(sys.modules) - loaded
"""


@pytest.mark.slow
@needs_fork
def test_after_a_fork_nothing_is_left_to_import(tmp_path):
    run_program(_IMPORTING, tmp_path)


def test_a_fork_waits_for_native_calls_and_holds_back_new_ones():
    events, closed = [], threading.Event()

    def fork():
        no_fork._close()
        closed.set()
        events.append("fork")
        no_fork._open()

    with no_fork:
        (forker := threading.Thread(target=fork)).start()
        assert not closed.wait(0.05)
        events.append("call")
    forker.join()
    assert events == ["call", "fork"]


@pytest.mark.slow
def test_a_pickle_refers_to_the_model_and_carries_prompts_without_their_essays(scorer):
    packed = pickle.dumps(scorer)
    assert len(packed) < 200_000
    assert GRADED["essays"][8][:40].encode() not in packed
    assert str(scorer._engine.bundle.folder).encode() not in packed
    copy = pickle.loads(packed)
    assert copy.prompts == scorer.prompts
    assert copy.score_batch(ESSAYS, "late-start") == scorer.score_batch(ESSAYS, "late-start")
    copy.remove_prompt("late-start")
    assert "late-start" in scorer.prompts
    assert "late-start" not in pickle.loads(pickle.dumps(copy)).prompts


@pytest.mark.slow
def test_a_prompt_added_by_one_worker_is_seen_by_the_others(small_bundle, monkeypatch):
    monkeypatch.chdir(small_bundle.parent)
    scorer = Scorer(small_bundle.name, prompts_dir="prompts")
    monkeypatch.chdir(small_bundle)
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        pool.submit(scorer.add_prompt, "p", **GRADED).result()
        assert pool.submit(scorer.score, ESSAYS[0], "p").result() == scorer.score(ESSAYS[0], "p")
        scorer.remove_prompt("p")
        with pytest.raises(UnknownPromptError):
            pool.submit(scorer.score, ESSAYS[0], "p").result()


def test_a_pickle_refuses_another_model_in_the_same_place(small_bundle):
    packed = pickle.dumps(Scorer(small_bundle))
    model_id = Scorer(small_bundle).score("").model.encode()
    with pytest.raises(BundleError, match="now holds"):
        pickle.loads(packed.replace(model_id, model_id[:-3] + b"xyz"))


def test_the_event_loop_runs_while_an_essay_is_scored(scorer, monkeypatch):
    expected, run = scorer.score(ESSAYS[0], "late-start", (0, 10)), Session.run
    running, released = threading.Event(), threading.Event()

    def held(self, **inputs):
        running.set()
        assert released.wait(30)
        return run(self, **inputs)

    async def main():
        task = asyncio.create_task(scorer.ascore(ESSAYS[0], "late-start", (0, 10)))
        while not running.is_set():
            await asyncio.sleep(0.001)
        released.set()
        assert await task == expected
        with pytest.raises(InputError):
            await scorer.ascore(None)

    monkeypatch.setattr(Session, "run", held)
    asyncio.run(main())


def test_many_awaited_essays_keep_their_results_and_some_may_be_cancelled(scorer):
    async def main():
        tasks = [asyncio.create_task(scorer.ascore(text)) for text in ESSAYS]
        await asyncio.sleep(0)
        for task in tasks[6:]:
            task.cancel()
        return await asyncio.gather(*tasks[:6])

    assert asyncio.run(main()) == scorer.score_batch(ESSAYS[:6])


_AS_A_GUEST = """
import asyncio, atexit, logging, os, signal, sys, threading, warnings
import numpy  # It adds warning filters of its own.
def settings():
    root, handlers = logging.root, [signal.getsignal(s) for s in (signal.SIGINT, signal.SIGTERM)]
    return (root.level, root.handlers[:], root.manager.disable, warnings.filters[:], handlers,
            warnings.showwarning, sys.excepthook, sys.getswitchinterval(), numpy.geterr(),
            {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"})
before = settings()
from aes_sdk import Scorer
scorer, text = Scorer(sys.argv[1], threads=2), sys.stdin.read()
scorer.add_prompt("p", scale=(1, 3), essays=["One.", "Two words.", text], scores=[1, 2, 3])
expected = scorer.score_batch([text, "", None] * 3, "p")[0]
assert asyncio.run(scorer.ascore(text, "p")) == expected
assert settings() == before
def at_exit():  # By now no thread can start.
    assert [scorer.score(text, "p"), *scorer.score_batch([text] * 2, "p")] == [expected] * 3
atexit.register(at_exit)
"""


@pytest.mark.slow
def test_it_prints_nothing_and_leaves_the_hosts_settings_alone(shipped):
    run_program(_AS_A_GUEST, shipped)


def test_no_native_thread_is_left_to_spin(scorer):
    options = scorer._engine.bundle.model._cpu._session.get_session_options()
    assert (options.intra_op_num_threads, options.inter_op_num_threads) == (1, 1)


def test_a_dropped_scorer_takes_its_threads_along():
    before, scorer = set(threading.enumerate()), Scorer("fast", threads=2)
    scorer.score_batch(ESSAYS)
    started = set(threading.enumerate()) - before
    del scorer
    gc.collect()
    for thread in started:
        thread.join(30)
    assert started
    assert not any(thread.is_alive() for thread in started)


@pytest.mark.slow
def test_the_word_cache_is_bounded_whatever_the_words():
    rng = random.Random(0)
    for _ in range(6):
        prepare(" ".join(rng.randbytes(4).hex() for _ in range(5000)))
        prepare(made_up(20, rng) + rng.randbytes(50_000).hex())
        assert sum(map(len, words._MEMO)) <= words._MEMO_BUDGET
        assert len(words._MEMO) < 25_000


def test_an_error_in_any_thread_reaches_the_caller_and_stops_the_rest():
    done = []
    with pytest.raises(ZeroDivisionError):
        Workers(4).map(lambda n: done.append(1 / (n - 5)), range(1_000_000))
    assert len(done) < 999_999


@pytest.mark.parametrize(
    ("membership", "files", "cores"),
    [
        ("0::/", {"cpu.max": "150000 100000"}, 2),
        ("0::/", {"cpu.max": "max 100000"}, 8),
        ("0::/a/b", {"a/cpu.max": "50000 100000", "a/b/cpu.max": "max 100000"}, 1),
        ("0::/a/b", {"a/b/cpu.max": "300000 100000", "c/cpu.max": "1 100000"}, 3),
        ("4:cpu,cpuacct:/pod", {"cpu/cpu.cfs_quota_us": "400", "cpu/cpu.cfs_period_us": "100"}, 4),
        ("4:cpu:/a", {"cpu/a/cpu.cfs_quota_us": "-1", "cpu/a/cpu.cfs_period_us": "100"}, 8),
        ("nonsense", {}, 8),
    ],
)
def test_a_containers_cpu_limit_sets_the_threads(tmp_path, monkeypatch, membership, files, cores):
    for name, content in (files | {"membership": membership}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content + "\n")
    monkeypatch.setattr(threads, "_CGROUP", tmp_path)
    monkeypatch.setattr(threads, "_MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    assert Workers().threads == cores
