"""What decided a score: the prompt's revision, a pinned model, and a preview of another."""

import json
import pickle

import essays
import openpyxl
import pytest
from conftest import AUDIT, FIXTURES, rows_of, run
from test_prompts import SMALL, TEXT, graded, small_scorer

from aes_sdk import BundleError, Criterion, FolderStore, Scorer, __version__
from aes_sdk.sql import SqlStore

pytestmark = pytest.mark.filterwarnings("ignore::aes_sdk.PromptWarning")
OTHER = FIXTURES / "bundle-v3"
CLASS = [row["text"] for row in essays.graded("space", 12, seed=4)]


@pytest.mark.slow
def test_every_change_to_a_prompt_is_a_new_revision():
    scorer, seen = small_scorer(), []

    def note(report):
        results = scorer.score_batch([TEXT, ""], "p")
        assert {r.revision for r in results} == {report.revision, scorer.prompts["p"].revision}
        seen.append(report.revision)

    for change in [
        {"assignment": "Write about space."},
        {"template": "Name: ____"},
        {"words": (10, 90)},
        {"typical": (2, 0.5)},
        {"scale": (0, 3, 0.25)},
        {"ungraded": CLASS},
        {"ids": range(14)},
    ]:
        note(scorer.add_prompt("p", **graded(**change), replace=True))
    note(scorer.add_grades("p", ids=[0], scores=[1.5]))
    note(scorer.add_grades("p", essays=[TEXT], scores=[2], corrections=True))
    note(scorer.remove_grades("p", [3]))
    assert len(set(seen)) == len(seen)
    assert scorer.score(TEXT).revision is None
    assert scorer.score(TEXT, "parks").revision == scorer.prompts["parks"].revision is not None


@pytest.mark.parametrize(
    "rubric",
    [
        {},
        {"scale": (0, 100), "scores": [f"{6 * i}%" for i in range(14)]},
        {"scale": {"C": 1, "B": 2, "A": 4}, "scores": ["a", 1.5, *"BC" * 6]},
        {"scale": None, "criteria": [Criterion("x", (0, 3), 2)], "scores": [{"x": (1, 2)}] * 14},
    ],
)
def test_a_revision_is_the_same_in_every_store_and_under_every_model(rubric, prompts_dir):
    given = graded(**rubric, assignment="<p>Is x &lt; y?</p>")
    given["essays"][0] = f"<p>{given['essays'][0]}</p><p hidden>unseen</p>"
    in_memory = small_scorer()
    revision = in_memory.add_prompt("p", **given).revision
    small_scorer(FolderStore(prompts_dir)).add_prompt("p", **given)
    path = FolderStore(prompts_dir).path("p")
    path.write_text(json.dumps(json.loads(path.read_text())), newline="\r\n")
    scorers = [Scorer(OTHER, prompts_dir=prompts_dir), pickle.loads(pickle.dumps(in_memory))]
    assert [scorer.score(TEXT, "p").revision for scorer in scorers] == [revision] * 2


def test_every_output_says_what_decided_it(prompts_dir, tmp_path):
    scorer = small_scorer(FolderStore(prompts_dir))
    revision = scorer.add_prompt("p", **graded()).revision
    expected = dict(zip(AUDIT, [scorer.score(TEXT).model, revision, __version__], strict=True))
    source = essays.write_csv(tmp_path / "a.csv", [{"id": 1, "text": TEXT}])
    score = ["score", source, "--model", SMALL, "--prompt=p"]
    run(*score, "-o", tmp_path / "a.xlsx")
    for row in (
        scorer.score(TEXT, "p").to_dict(),
        rows_of(run(*score).stdout)[0],
        json.loads(run(*score, "--format=jsonl").stdout),
        dict(zip(*openpyxl.load_workbook(tmp_path / "a.xlsx")["Scores"].values, strict=True)),
    ):
        assert expected.items() <= row.items()
    page = run(*score, "--format=html").stdout
    assert all(value in page for value in expected.values())


@pytest.mark.slow
def test_a_pinned_model_is_that_model_or_none(scorer, shipped):
    result = scorer.score(TEXT)
    pinned = Scorer(result.model)
    assert pinned.score(TEXT) == pickle.loads(pickle.dumps(pinned)).score(TEXT) == result
    for wrong in ("0123456789ab", result.model[-5:], ""):
        with pytest.raises(BundleError, match=f"but {shipped} is {result.model} here"):
            Scorer(f"{shipped}@{wrong}")


def test_a_folder_can_be_pinned_or_be_named_like_a_pin(small_bundle, monkeypatch):
    model = Scorer(small_bundle).score(TEXT).model
    assert model in run("info", "--model", f"{small_bundle}@{model[-12:]}").stdout
    run("info", "--model", f"{small_bundle}@0123456789ab", status=2)
    monkeypatch.chdir(small_bundle.parent)
    small_bundle.rename("default@0123456789ab")
    assert Scorer("default@0123456789ab").score(TEXT).model == model


@pytest.mark.slow
def test_a_preview_shows_what_another_model_would_do_and_changes_nothing(tmp_path):
    path = tmp_path / "aes.sqlite"
    url, shifts = f"sqlite:///{path}", []
    north, south = (Scorer(SMALL, store=SqlStore(url, name)) for name in ("north", "south"))
    report = north.add_prompt("p", **graded())
    south.add_prompt("curve", scale=(0, 100), ungraded=CLASS)
    before, command = path.read_bytes(), ["prompt", "preview", "--model", SMALL, "--database", url]
    found, curve = json.loads(run(*command, OTHER, "--json").stdout)["prompts"]
    same = json.loads(run(*command, SMALL, "--json").stdout)["prompts"]
    table = run(*command, OTHER, "curve").stdout
    assert path.read_bytes() == before
    assert [(row["essays"], row["changed"]) for row in same] == [(14, 0), (12, 0)]
    assert ("south" in table, "north" in table) == (True, False)

    new_qwk = Scorer(OTHER).add_prompt("p", **graded()).qwk
    assert (found["tenant"], found["qwk"], found["new_qwk"]) == ("north", report.qwk, new_qwk)
    upgraded = Scorer(OTHER, store=SqlStore(url, "south"))
    shifts = [upgraded.score(t, "curve").score - south.score(t, "curve").score for t in CLASS]
    assert curve["changed"] == sum(map(bool, shifts)) > 0
    assert curve["mean_shift"] == pytest.approx(sum(shifts) / len(shifts))
    run(*command, OTHER, "absent", status=2)


def test_a_preview_goes_on_past_a_damaged_prompt(prompts_dir):
    scorer = small_scorer(FolderStore(prompts_dir))
    for name in ("bad", "emptied", "good"):
        scorer.add_prompt(name, **graded(3, ids=range(3)))
    scorer.remove_grades("emptied", range(3))
    FolderStore(prompts_dir).path("bad").write_text("{")
    done = run("prompt", "preview", OTHER, "--model", SMALL, status=1)
    assert [line.split()[:2] for line in done.stdout.splitlines()[1:]] == [
        ["emptied", "0"],
        ["good", "3"],
    ]
    assert "damaged" in done.stderr
