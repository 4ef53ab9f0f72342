"""The prompts folder: nothing of a student stays behind, and no damage spreads."""

import json
import random
import shutil

import pytest
from test_prompts import SMALL, TEXT, graded

from aes_sdk import PromptError, Scorer
from aes_sdk.core.prompts.stores.folder import FolderStore
from aes_sdk.core.system.files import sibling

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
    return [Scorer(model, prompts_dir=prompts_dir) for model in (SMALL, "fast")]


@pytest.mark.parametrize("name", NAMES)
def test_removing_a_prompt_leaves_nothing(two_models, prompts_dir, name):
    small, fast = two_models
    small.add_prompt(name, **graded())
    fast.score(TEXT, name)
    kill_a_writer(prompts_dir, name)
    assert len(files(prompts_dir)) == 6
    small.remove_prompt(name)
    assert files(prompts_dir) == []


@pytest.mark.parametrize("name", NAMES)
def test_an_essay_that_is_taken_out_leaves_nothing(two_models, prompts_dir, name):
    small, fast = two_models
    small.add_prompt(name, **graded(14))
    fast.score(TEXT, name)
    kill_a_writer(prompts_dir, name)
    before = {path.read_bytes() for path in files(prompts_dir)}
    small.add_prompt(name, **graded(13), replace=True)
    after = [path.read_bytes() for path in files(prompts_dir)]
    assert len(after) == 2 and before.isdisjoint(after)


@pytest.mark.slow
def test_a_damaged_cache_is_rebuilt(prompts_dir):
    scorer = Scorer(SMALL, prompts_dir=prompts_dir)
    scorer.add_prompt("p", **graded())
    expected, rng = scorer.score(TEXT, "p"), random.Random(0)
    (cache,) = prompts_dir.rglob("*.npz")
    whole = cache.read_bytes()
    for _ in range(12):
        at = rng.randrange(len(whole))
        cache.write_bytes(whole[:at] + rng.randbytes(rng.choice([0, 8])) + whole[at + 8 :])
        assert Scorer(SMALL, prompts_dir=prompts_dir).score(TEXT, "p") == expected


@pytest.mark.slow
@pytest.mark.parametrize("value", [10**400, "x", None, [[1]], True])
@pytest.mark.parametrize("place", ["score", "scale", "template"])
def test_one_impossible_value_spoils_only_its_prompt(prompts_dir, place, value):
    scorer = Scorer(SMALL, prompts_dir=prompts_dir)
    for name in ("good", "bad"):
        scorer.add_prompt(name, **graded())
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
