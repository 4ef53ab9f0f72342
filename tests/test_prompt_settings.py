"""A prompt's answer, sources and descriptions, from Python and from the command line."""

import json
import pickle

import essays
import pytest
from conftest import FIXTURES, ROOT, example, rows_of, run

from aes_sdk import Criterion, InputError, Scorer
from aes_sdk.core.rubric import Rubric
from aes_sdk.formats.answer_file import read_answer

SMALL, CASES = FIXTURES / "bundle-v1", ROOT / "tests" / "cases"
ROWS = essays.graded("parks", 12)
GRADED = {"essays": [row["text"] for row in ROWS], "scores": [row["score"] for row in ROWS]}
POINTS = ("Water vapor is in the air.", "It cools, and condenses.")

pytestmark = pytest.mark.filterwarnings("ignore::aes_sdk.PromptWarning")


@pytest.fixture(scope="module")
def small():
    return Scorer(SMALL)


def test_a_prompt_keeps_them_in_its_store_and_in_a_pickle(tmp_path):
    given = {"answer": list(POINTS), "source": "<p>A &lt;b&gt;ponds&lt;/b&gt; text</p>"}
    scorer = Scorer(SMALL, prompts_dir=tmp_path)
    report = scorer.add_prompt("p", scale=(1, 6), descriptions={"6": "Top"}, **GRADED, **given)
    for again in (Scorer(SMALL, prompts_dir=tmp_path), pickle.loads(pickle.dumps(scorer))):
        info = again.prompts["p"]
        assert (info.answer, info.source) == (POINTS, ("A <b>ponds</b> text",))
        assert (info.descriptions, info.revision) == ({6: "Top"}, report.revision)
    assert json.loads(json.dumps(info.to_dict())) == info.to_dict()


def test_each_changes_the_revision(small):
    changes = [
        {},
        {"answer": "A."},
        {"answer": ["A."]},
        {"source": "A."},
        {"descriptions": {1: "A"}},
    ]
    reports = [small.add_prompt("p", scale=(1, 6), **GRADED, **c, replace=True) for c in changes]
    assert len({report.revision for report in reports}) == len(changes)


def test_descriptions_move_no_score(small):
    scores = [{"a": score, "b": score} for score in GRADED["scores"]]
    results = []
    for texts in (None, {1: "Spelling and grammar hide the meaning", 6: "No spelling mistakes"}):
        criteria = [Criterion("a", descriptions=texts), "b"]
        given = {"criteria": criteria, "essays": GRADED["essays"], "scores": scores}
        small.add_prompt("p", scale=(1, 6), **given, replace=True)
        results.append(small.score(essays.graded("parks", 3, seed=1)[2]["text"], "p", (0, 100)))
    assert (results[0].raw, results[0].criteria) == (results[1].raw, results[1].criteria)


@pytest.mark.parametrize(
    ("scale", "given", "kept"),
    [
        ((1, 4, 0.5), {4: " Top\n", "2,5": "Fair", 1.0: ""}, {2.5: "Fair", 4: "Top"}),
        (["Low", "High"], {"high": "Top", 1: "Bottom"}, {"Low": "Bottom", "High": "Top"}),
        ({"F": 50, "A": 95}, {95: "Top"}, {"A": "Top"}),
        ({"1": 2, "2": 4, "3": 6, "4": 8}, {2: "Second"}, {"2": "Second"}),
    ],
)
def test_a_level_is_described_by_its_name_or_number(scale, given, kept):
    rubric = Rubric.of(None, [Criterion("a", scale, descriptions=given)])
    assert (
        Rubric.from_json(json.loads(json.dumps(rubric.to_json()))).criteria[0].descriptions == kept
    )
    assert rubric == Rubric.of(None, [Criterion("a", scale)])


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"descriptions": {7: "x"}}, "7 is not a level of the scale 1:6"),
        ({"descriptions": {1: "x", "1": "y"}}, "described twice"),
        ({"descriptions": ["x"]}, "Give a dict"),
        ({"descriptions": {1: None}}, "a text of at most 5,000"),
        ({"descriptions": {1: "x"}, "criteria": ["a"]}, "each criterion its own"),
        ({"answer": 42}, "Give a text, or a list"),
        ({"answer": ["x", 42]}, "Key point 2 is a int"),
        ({"answer": ["x"] * 51}, "at most 50"),
        ({"answer": ["x" * 1001]}, "over 1,000 characters"),
        ({"source": {"title": "x"}}, "Give a text, or a list"),
        ({"source": ["x" * 600_000] * 2}, "over 1,000,000 characters"),
    ],
)
def test_a_bad_setting_is_named(small, given, message):
    with pytest.raises(InputError, match=message):
        small.add_prompt("bad", scale=(1, 6), **given)
    assert "bad" not in small.prompts


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "{}\n{}\n"),
        ("a.txt", "Key points\r\n\r\n1. {}\r\n2) {}"),
        ("a.txt", "A full answer says that\n- {}\n- It cools,\n  and condenses."),
        ("a.md", "# Glass\n\n* {}\n* {}"),
        ("a.html", "<ol><li>{}</li><li>{}</li></ol>"),
        ("a.json", '["{}", "{}"]'),
        ("a.csv", 'n,Key point\n1,{}\n2,"{}"'),
        ("a.csv", "{}\n{}"),
    ],
)
def test_a_file_that_is_a_list_gives_key_points(name, text):
    assert read_answer(text.format(*POINTS).encode(), name, print) == POINTS


@pytest.mark.parametrize(
    "text",
    [
        "It condenses.",
        "Vapor is in the air. It cools.\n\nThen it condenses. Drops form.",
        "The cold glass cools the water vapor in the air that is next\nto it, so it condenses.",
    ],
)
def test_prose_is_a_model_answer(text):
    assert read_answer(text.encode(), "a.txt", print) == text


def test_a_point_keeps_its_commas_in_a_table():
    assert read_answer("\n".join(POINTS[::-1]).encode(), "a.csv", print) == POINTS[::-1]


def test_the_commands_add_edit_and_show_them(tmp_path):
    def prompt(*arguments, status=0):
        return run("prompt", *arguments, "--model", SMALL, status=status)

    (answer := tmp_path / "answer.txt").write_text("\n".join(POINTS))
    (long := tmp_path / "long.txt").write_text("Ponds are deep.\n" * 15_000)
    (rubric := tmp_path / "rubric.csv").write_text(
        "Score,Description\n2,Both points\n1,One\n0,No one"
    )
    sources = ["--source", CASES / "source" / "source.txt", "--source", long]
    shown = prompt("add", "p", "--rubric", rubric, "--answer", answer, *sources).stdout
    assert all(text in shown for text in ("0:2", POINTS[1], "Both points", "(45,000 words)"))

    rubric.write_text(rubric.read_text().replace("Both", "All"))
    edited = prompt("edit", "p", "--rubric", rubric, "--without", "source", "--json").stdout
    info = json.loads(edited)
    assert (info["answer"], info["source"]) == (list(POINTS), [])
    assert info["descriptions"]["2"] == "All points"
    other = CASES / "rubrics" / "descriptions.csv"
    assert "other criteria" in prompt("edit", "p", "--rubric", other, status=2).stderr
    assert prompt("show", "p", "--json").stdout == edited


@pytest.mark.slow
def test_rows_have_the_missing_points_and_the_levels_descriptions(tmp_path, prompts_dir):
    scorer, levels = Scorer("fast", prompts_dir=prompts_dir), dict.fromkeys(range(3), "A level")
    scorer.add_prompt("p", scale=(0, 2), answer=POINTS, descriptions=levels)
    (path := tmp_path / "a.txt").write_text("There is water vapor in the air, I beleive.")
    (row,) = rows_of(run("score", path, "--prompt", "p", "--model", "fast", "--feedback").stdout)
    assert (row["missing_points"], row["descriptions"]) == (POINTS[1], "overall: A level")
    assert "spelling 1" in row["mistake_rules"]


@pytest.mark.slow
def test_two_drafts_are_compared_alike_by_the_command_and_the_library(tmp_path):
    later = example("ben")
    earlier = later.replace("because", "becuase", 1)
    paths = tmp_path / "1.txt", tmp_path / "2.txt"
    for path, text in zip(paths, (earlier, later), strict=True):
        path.write_text(text)
    comparison = Scorer("fast").compare(earlier, later)
    assert [mistake.suggestion for mistake in comparison.mended] == ["because"]
    command = ["compare-drafts", *paths, "--model", "fast"]
    assert json.loads(run(*command, "--json").stdout) == comparison.to_dict()
    assert "Mended: spelling 1." in run(*command).stdout
