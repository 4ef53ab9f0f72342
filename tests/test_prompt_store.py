"""The prompts folder: nothing of a student stays behind, and no damage spreads."""

import io
import json
import random
import shutil

import numpy as np
import pytest
from test_prompts import SMALL, TEXT, copy_of, graded, small_scorer

from aes_sdk import FolderStore, MemoryStore, PromptError, Scorer
from aes_sdk.core.system.files import sibling

pytestmark = pytest.mark.filterwarnings("ignore::aes_sdk.PromptWarning")
NAMES = ["unit", "a long name " * 9 + "end"]


def files(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def kill_a_writer(folder, name):
    path = FolderStore(folder).path(name)
    shutil.copy(path, sibling(path, "part"))
    for cache in list(folder.rglob("*.npz")):
        shutil.copy(cache, sibling(cache, "part"))


@pytest.fixture
def two_models(prompts_dir):
    return small_scorer(FolderStore(prompts_dir)), Scorer("fast", prompts_dir=prompts_dir)


@pytest.fixture(scope="module")
def two_prompts():
    scorer = small_scorer(store := MemoryStore())
    for name in ("good", "bad"):
        scorer.add_prompt(name, **graded())
    return store


@pytest.mark.parametrize("name", NAMES)
def test_removing_a_prompt_leaves_nothing(two_models, prompts_dir, name):
    small, fast = two_models
    small.add_prompt(name, **graded(5))
    fast.score(TEXT, name)
    kill_a_writer(prompts_dir, name)
    assert len(files(prompts_dir)) == 6
    small.remove_prompt(name)
    assert files(prompts_dir) == []


@pytest.mark.parametrize("name", NAMES)
def test_an_essay_that_is_taken_out_leaves_nothing(two_models, prompts_dir, name):
    small, fast = two_models
    small.add_prompt(name, **graded(5))
    fast.score(TEXT, name)
    kill_a_writer(prompts_dir, name)
    before = {path.read_bytes() for path in files(prompts_dir)}
    small.add_prompt(name, **graded(4), replace=True)
    after = [path.read_bytes() for path in files(prompts_dir)]
    assert len(after) == 2 and before.isdisjoint(after)


@pytest.mark.slow
def test_a_damaged_or_foreign_cache_is_rebuilt(prompts_dir):
    scorer, rng = small_scorer(FolderStore(prompts_dir)), random.Random(0)
    report = scorer.add_prompt("p", **graded(5))
    expected = scorer.score(TEXT, "p")
    (cache,) = prompts_dir.rglob("*.npz")
    whole, foreign = cache.read_bytes(), io.BytesIO()
    np.savez(foreign, facts=np.zeros(3, np.uint8), checksum="0" * 64)
    places = [rng.randrange(len(whole)) for _ in range(12)]
    damaged = [whole[:i] + rng.randbytes(rng.choice([0, 8])) + whole[i + 8 :] for i in places]
    for content in (*damaged, b"", foreign.getvalue()):
        cache.write_bytes(content)
        assert scorer._engine.library.describe("p") == report
        assert cache.read_bytes() != content
    assert Scorer(SMALL, prompts_dir=prompts_dir).score(TEXT, "p") == expected


def test_a_file_that_is_edited_by_hand_is_not_scored_from_its_old_cache(two_prompts, prompts_dir):
    scorer = small_scorer(store := copy_of(two_prompts, FolderStore(prompts_dir)))
    fields = json.loads(store.read("good"))
    fields["references"] = fields["references"][:9]
    store.path("good").write_text(json.dumps(fields))
    assert scorer._engine.library.describe("good") == small_scorer().add_prompt("good", **graded(9))


@pytest.mark.parametrize("value", [10**400, "x", None, [[1]], True])
@pytest.mark.parametrize("place", ["score", "scale", "template"])
def test_one_impossible_value_spoils_only_its_prompt(two_prompts, prompts_dir, place, value):
    scorer = small_scorer(copy_of(two_prompts, FolderStore(prompts_dir)))
    path = FolderStore(prompts_dir).path("bad")
    fields = json.loads(path.read_text())
    if place == "score":
        fields["references"][0]["score"] = value
    else:
        fields[place] = [0, value, 1]
    path.write_text(json.dumps(fields))
    assert "good" in scorer.prompts
    with pytest.raises(PromptError, match="damaged"):
        scorer.score(TEXT, "bad")
