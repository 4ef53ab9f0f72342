"""Stored bundles and prompt files: every released version opens, and damage is named."""

import json
import shutil
from functools import cache

import pytest
from conftest import FIXTURES

from aes_sdk import BundleError, PromptError, Scorer
from aes_sdk.core.prompts.stores.prompt_file import parse_prompt, prompt_bytes

GOLDEN = json.loads((FIXTURES / "expected.json").read_text())
# Hosts store a revision beside each score, so it may never change.
REVISIONS = {
    "Unit 4/é": "558e920ffd4e51419e356a57",
    "Criteria": "66cb9c3dd6b7f9b4126290e5",
    "Curve": "b6783491bf2a2b98b45aa436",
    "Letters": "fe59cdca31363b516e107837",
    "Points": "f9e41a08289b93a830eec045",
    "Sources": "da38bb6fd8d105d571e58fa2",
}


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    """Opens each stored bundle once, on a copy of the stored prompts of all versions."""
    folder = tmp_path_factory.mktemp("prompts")
    for version in FIXTURES.glob("prompts-v*"):
        shutil.copytree(version, folder, dirs_exist_ok=True)
    return cache(lambda bundle: Scorer(FIXTURES / bundle, prompts_dir=folder))


@pytest.fixture
def stored_prompts(tmp_path):
    return shutil.copytree(FIXTURES / "prompts-v1", tmp_path / "prompts")


@pytest.mark.parametrize("case", GOLDEN)
def test_version_1_files_score_as_they_did(case, opened):
    result = opened("bundle-v1").score(case["text"], case["prompt"])
    assert result.raw == pytest.approx(case["raw"], abs=0.01)
    assert result.interval == pytest.approx(case["interval"], abs=0.01)
    assert list(result.scale) == case["scale"]


@pytest.mark.parametrize("case", json.loads((FIXTURES / "expected-v2.json").read_text()))
def test_version_2_bundles_score_as_they_did(case, opened):
    result = opened(f"bundle-v2/{case['bundle']}").score(case["text"], case["prompt"])
    assert result.raw == pytest.approx(case["raw"], abs=0.001)
    assert result.interval == pytest.approx(case["interval"], abs=0.001)
    assert result.model == case["model"]


@pytest.mark.parametrize("case", json.loads((FIXTURES / "expected-v3.json").read_text()))
def test_a_version_3_bundle_scores_and_marks_as_it_did(case, opened):
    feedback = opened("bundle-v3").explain(case["text"], case["prompt"])
    assert feedback.result.raw == pytest.approx(case["raw"], abs=0.03)
    assert feedback.result.interval == pytest.approx(case["interval"], abs=0.03)
    assert feedback.result.model == case["model"]
    assert [part.kind for part in feedback.parts] == case["parts"]


@pytest.mark.parametrize(
    "case", [c for v in "45" for c in json.loads((FIXTURES / f"expected-v{v}.json").read_text())]
)
def test_criteria_levels_a_curve_and_content_score_as_they_did(case, opened):
    result = opened(case["bundle"]).score(case["text"], case["prompt"])
    assert result.raw == pytest.approx(case["raw"], rel=0.01, abs=0.03 * ("v5" in case["bundle"]))
    raws = {name: criterion.raw for name, criterion in result.criteria.items()}
    assert raws == pytest.approx(case["criteria"], abs=0.02)
    assert (result.label, result.model) == (case["label"], case["model"])


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("prompts-v*/*.json")), ids=lambda p: p.name)
def test_a_prompt_file_is_written_again_with_nothing_lost(path):
    prompt = parse_prompt(path.read_bytes(), path)
    written = prompt_bytes(prompt)
    assert json.loads(written) == json.loads(path.read_bytes()) | {"format_version": 3}
    assert parse_prompt(written, path).revision == prompt.revision == REVISIONS[prompt.name]


@pytest.mark.filterwarnings("ignore::aes_sdk.PromptWarning")
def test_a_version_1_prompt_takes_more_grades(stored_prompts):
    scorer = Scorer(FIXTURES / "bundle-v1", prompts_dir=stored_prompts)
    assert scorer.add_grades("Unit 4/é", essays=["Moons are far."], scores=[0], ids=[7]).essays == 9
    (path,) = stored_prompts.glob("*.json")
    assert json.loads(path.read_bytes())["format_version"] == 3


def test_a_version_1_bundle_keeps_its_id():
    pinned = Scorer(f"{FIXTURES}/bundle-v1@40b64df07125")
    assert pinned.score("").model == "bundle-v1@40b64df07125"


def test_a_version_1_prompt_opens_whole_under_another_model(stored_prompts):
    scorer = Scorer("fast", prompts_dir=stored_prompts)
    info = scorer.prompts["Unit 4/é"]
    assert (info.scale, info.essays, info.bundled) == ((0, 3, 0.5), 8, False)
    assert info.assignment == "Should we go to the moon?"
    assert 0 <= scorer.score(GOLDEN[0]["text"], "Unit 4/é").score <= 3


@pytest.mark.parametrize(
    "name", ["manifest.json", "encoder.onnx", "head.onnx", "tokenizer.json", "references.npz"]
)
def test_a_damaged_or_missing_file_is_named(small_bundle, name):
    path = small_bundle / name
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(BundleError, match=f"{name} is damaged|damaged: {name}"):
        Scorer(small_bundle)
    path.unlink()
    with pytest.raises(BundleError, match=f"{name} is missing"):
        Scorer(small_bundle)


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format_version": 6}, "newer.*Upgrade"), ({"scale": [1, 60, 1]}, "damaged")],
)
def test_a_changed_manifest_is_refused(small_bundle, change, message):
    path = small_bundle / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(BundleError, match=message):
        Scorer(small_bundle)


@pytest.mark.parametrize("model", ["no/such-folder", "x" * 5000, "", None])
def test_a_missing_bundle_is_an_error(model):
    with pytest.raises(BundleError, match="default"):
        Scorer(model)


@pytest.mark.parametrize(
    ("content", "message"),
    [("{", "damaged"), ("[]", "damaged"), ('{"format_version": 4}', "newer.*Upgrade")],
)
def test_a_bad_prompt_file_spoils_only_its_prompt(stored_prompts, content, message):
    (path,) = stored_prompts.glob("*.json")
    path.write_text(content)
    scorer = Scorer(FIXTURES / "bundle-v1", prompts_dir=stored_prompts)
    assert "parks" in scorer.prompts
    with pytest.raises(PromptError, match=message):
        scorer.score("Some text.", "Unit 4/é")
    assert path.read_text() == content
