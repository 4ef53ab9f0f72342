"""The runtime with the shipped model. Also run in a bare install, so it imports only pytest."""

import dataclasses
import json
import os
import random
import subprocess
import sys
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from conftest import example, graded_examples

from aes_sdk import AesError, Flag, InputError, MemoryStore, PromptError, Scorer
from aes_sdk.cli.bench import made_up
from aes_sdk.core.model.bundle import SHIPPED, locate
from aes_sdk.core.model.runtime import load_tokenizer

ESSAYS = graded_examples()["essays"]


def test_better_essays_score_higher(scorer):
    weak, middling, strong = (scorer.score(example(name)) for name in ("chloe", "ben", "amara"))
    assert weak.raw < middling.raw < strong.raw
    assert weak.score < 2 <= strong.score
    assert (strong.scale, strong.prompt, strong.flags) == ((1, 6, 1), None, ("uncalibrated",))
    assert not strong.needs_review


def test_a_result_is_frozen_and_turns_into_json(scorer, shipped):
    result = scorer.score(example("amara"), prompt="late-start")
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.score = 5
    stored = json.loads(json.dumps(result.to_dict()))
    assert (stored["raw"], stored["scale"]) == (result.raw, [1, 5, 0.5])
    assert stored["model"].startswith(f"{shipped}@")


@pytest.mark.parametrize("prompt", [None, "persuade-3", "late-start"])
def test_the_same_essay_gets_the_same_result_in_any_company(scorer, prompt):
    alone = {text: scorer.score(text, prompt) for text in ESSAYS[::3]}
    batch = random.Random(0).sample([*alone] * 2, 2 * len(alone))
    expected = [alone[text] for text in batch]
    assert scorer.score_batch(iter(batch), prompt) == expected
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(lambda text: scorer.score(text, prompt), batch)) == expected


@pytest.mark.slow
def test_the_thread_count_changes_nothing(shipped):
    scorer = Scorer(shipped, threads=1, store=MemoryStore())
    shuffled = " ".join(sorted(example("amara").split()))
    texts = [*map(example, ("amara", "dev", "eli")), shuffled, "...", " ".join(ESSAYS * 2), "\x00"]
    texts.append(made_up(2100, random.Random(0)))
    expected = scorer.score_batch(texts, "persuade-3")
    short, brief = ["Yes.", "No, never."] * 20, scorer.score_batch(["Yes.", "No, never."]) * 20
    for threads in (2, 5):
        threaded = Scorer(shipped, threads=threads, store=MemoryStore())
        assert [threaded.score(text, "persuade-3") for text in texts] == expected
        assert threaded.score_batch(texts, "persuade-3") == expected
        assert threaded.score_batch(short) == brief  # So many are taken several at a time.


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace(" ", "\xa0"),
        lambda text: f" {text}".replace("\n", "  \n\n"),
        lambda text: text.replace("'", "\u2019").replace('"', "\u201d"),
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: text.replace("\n", ""),
        lambda text: "\u200b".join(text) + "\ud800",
        lambda text: text.replace("a", "\u0430").replace("o", "\u03bf"),
    ],
)
def test_how_the_text_was_saved_changes_nothing(scorer, change):
    text = example("amara") + '\n"Rest," says the café owner, "is work."'
    assert scorer.score(change(text)) == scorer.score(text)


def test_the_end_of_a_long_essay_is_read(scorer):
    start = " ".join(ESSAYS[:9])
    first, second = (scorer.score(start + end).raw for end in (" It is a dog.", " It is a cat."))
    assert 1 < first < 6
    assert first != second


def test_the_tokenizer_neither_cuts_nor_pads_nor_obeys_typed_special_tokens():
    tokenize = load_tokenizer((locate("default") / "tokenizer.json").read_text(encoding="utf-8"))
    assert tokenize("Hello, world").tolist() == [7592, 1010, 2088]
    assert len(tokenize("word " * 1000)) == 1000
    assert tokenize("[SEP]").tolist() == tokenize("[ sep ]").tolist()
    assert len(tokenize("")) == 0


@pytest.mark.parametrize("scale", [(0, 100), (-3, 3), (1, 5, 0.5), (-10, -2, 0.25), [0, 1, 0.1]])
def test_any_scale(scorer, scale):
    low, high, step = (*scale, 1)[:3]
    for text in ESSAYS[::4]:
        usual, result = scorer.score(text), scorer.score(text, scale=scale)
        assert result.raw == pytest.approx(low + (usual.raw - 1) / 5 * (high - low), abs=1e-6)
        assert (result.score - low) / step == pytest.approx(round((result.raw - low) / step))
        assert low <= result.interval[0] <= result.score <= result.interval[1] <= high


def test_a_bad_essay_marks_only_itself(scorer):
    texts = [" \n\xa0\u200b", "a" * 200_001, None, ESSAYS[8], "..."]
    results = scorer.score_batch(texts)
    assert [r.flags[0] for r in results] == [
        "blank",
        "too_long",
        "unreadable",
        "uncalibrated",
        "blank",
    ]
    assert [r.score is None for r in results] == [True, True, True, False, True]
    assert [r.needs_review for r in results] == [True, True, True, False, True]
    assert "200,000" in results[1].error
    assert scorer.score_batch([]) == []


def test_an_unknown_prompt_names_the_nearest(scorer):
    with pytest.raises(PromptError, match=r"'persuade3'.*nearest are 'persuade-3'"):
        scorer.score("", prompt="persuade3")


@pytest.mark.parametrize(
    "call",
    [
        lambda s: s.score(None),
        lambda s: s.score(b"bytes"),
        lambda s: s.score_batch("one essay"),
        lambda s: s.score("text", prompt=3),
        lambda s: s.score("text", scale=(6, 1)),
        lambda s: Scorer(threads=0),
        lambda s: Scorer(device="gpu"),
        lambda s: Scorer(prompts_dir=""),
    ],
)
def test_misuse_is_an_error_of_ours(scorer, call):
    with pytest.raises(InputError) as raised:
        call(scorer)
    assert isinstance(raised.value, AesError)


@pytest.mark.parametrize("name", ["fast", "default"])
def test_a_shipped_models_name_never_means_a_folder(name, small_bundle, monkeypatch):
    monkeypatch.chdir(small_bundle.parent)
    folder = small_bundle.rename(name).resolve()
    assert locate(name) == SHIPPED / name
    assert locate(f"./{name}") == locate(Path(name)) == folder


def test_every_flag_has_a_sentence():
    assert all(flag.reason[0].isupper() and flag.reason.endswith(".") for flag in Flag)


_QUIET_RUN = """
import os, sys
def watch(event, arguments):
    assert not event.startswith("socket."), event
sys.addaudithook(watch)
from aes_sdk import Scorer
scorer = Scorer()
text = sys.stdin.read()
first = scorer.score(text)
scorer.add_prompt("p", scale=(1, 3), essays=["One.", "Two words.", text], scores=[1, 2, 3])
assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
scorer.score(text, "p")
ours = {name.split(".")[1] for name in sys.modules if name.startswith("aes_sdk.")}
assert ours == {"core", "version"}, ours
heavy = '''aes_trainer chardet click fastapi huggingface_hub jinja2 markdown_it openpyxl pandas
pypdfium2 python_calamine selectolax sklearn spellchecker sqlalchemy sqlite3 symspellpy torch tqdm
transformers'''
assert not (loaded := set(heavy.split()) & set(sys.modules)), loaded
if hasattr(os, "fork"):
    if not os.fork():
        os._exit(scorer.score(text) != first)
    assert os.wait()[1] == 0
"""


@pytest.mark.slow
def test_the_runtime_is_light_silent_offline_and_survives_a_fork(tmp_path):
    environment = os.environ | {"HOME": str(tmp_path), "TMPDIR": str(tmp_path)}
    environment.pop("ORT_DISABLE_TELEMETRY")
    done = subprocess.run(
        [sys.executable, "-W", "ignore::DeprecationWarning", "-c", _QUIET_RUN],
        input=example("amara"), capture_output=True, text=True, cwd=tmp_path, env=environment,
        timeout=120,
    )  # fmt: skip
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert list(tmp_path.iterdir()) == []
