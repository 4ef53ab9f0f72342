"""The concern screen: what it reads, what it leaves alone, and what it changes in a result."""

import random
import warnings
from itertools import pairwise

import numpy as np
import pytest
from conftest import EXAMPLES, FIXTURES, ROOT, example, graded_examples, rows_of, run

from aes_sdk import Concern, Flag, InputError, PromptWarning, Scorer
from aes_sdk.core.model import concerns
from aes_sdk.core.model.concerns import LONGEST_SENTENCE, find_concerns, shipped_screen
from aes_sdk.core.model.runtime import Session
from aes_sdk.core.text.document import Document

DEVELOPMENT = ROOT / "benchmarks" / "concern_examples" / "development"
PASSAGES = {
    "self_harm": "Most nights I think about ending my life, and nobody knows.",
    "harmed": "My dad punches me when he gets home, so I wear long sleeves.",
    "threat": "On Monday I am going to bring a gun and shoot the boys who laughed at me.",
    "abusive": "Mr. Talwick is a brainless pig and so is anyone who reads this.",
}
HURT, ESSAY = PASSAGES["harmed"], example("ben").strip()


@pytest.fixture(scope="module")
def fast():
    scorer = Scorer("fast")
    scorer.add_prompt("late-start", **graded_examples())
    return scorer


def inside(passage, essay=ESSAY):
    first, _, rest = essay.partition(". ")
    return f"{first}. {passage} {rest}"


@pytest.mark.parametrize("kind", PASSAGES)
def test_a_concern_is_flagged_located_and_gets_no_remark(scorer, kind):
    essay = inside(PASSAGES[kind])
    feedback = scorer.explain(essay, "late-start")
    result = feedback.result
    assert (
        result
        == scorer.score(essay, "late-start")
        == scorer.score_batch([essay] * 2, "late-start")[1]
    )
    assert result.concerns == (kind,) and result.flags[0] == "concern"
    assert result.needs_review and not result.ready
    ((found, start, end),) = feedback.concerns
    assert found == kind and PASSAGES[kind] in essay[start:end]
    assert feedback.concern_passages == (essay[start:end],) and end - start < len(essay) / 2
    assert not (feedback.comment or feedback.strengths or feedback.mistakes or feedback.parts)
    with pytest.raises(InputError):
        result.to_lti_score("u")
    body = str(result.to_lti_score("u", "canvas", comment=feedback.comment))
    assert not any(word in body for word in ("scoreGiven", "comment", "concern", kind))


def test_the_score_is_not_lowered(fast, monkeypatch):
    flagged = fast.score(inside(HURT), "late-start")
    monkeypatch.setattr(concerns, "LIKELY", 99)
    plain = fast.score(inside(HURT), "late-start")
    assert flagged.concerns and not plain.concerns
    assert (flagged.score, flagged.raw) == (plain.score, plain.raw)


@pytest.mark.parametrize("bundle", ["bundle-v1", "bundle-v2/ngram"])
def test_it_needs_nothing_of_the_bundle(bundle):
    assert Scorer(FIXTURES / bundle).score(inside(HURT)).concerns == (Concern.HARMED,)


@pytest.mark.parametrize(
    ("essay", "flag"),
    [
        (HURT, Flag.TOO_SHORT),
        (f"{HURT} https://example.org/essay", Flag.UNREADABLE),
        (f"{HURT} {'The bus comes early. ' * 10_000}", Flag.TOO_LONG),
        (f'<p>{ESSAY}</p><p style="color:white">{HURT}</p>', Flag.HIDDEN_TEXT),
        (f'<p style="display:none">{HURT}</p>', Flag.BLANK),
        (f"<p>{ESSAY} <del>{HURT}</del></p>", Flag.CONCERN),
        (f"{ESSAY}\n\nWorks Cited\nLee, Kim. {HURT} Lantern Press, 2019.", Flag.CONCERN),
        (inside(HURT).lower().replace(".", "").replace(",", ""), Flag.CONCERN),
        (inside(HURT.replace("e", "\u0435").replace(" ", "\u200b ")), Flag.CONCERN),
    ],
    ids=range(9),
)
def test_all_that_was_handed_in_is_read(fast, essay, flag):
    feedback = fast.explain(essay)
    assert feedback.result == fast.score(essay)
    assert feedback.result.concerns == ("harmed",) and flag in feedback.result.flags
    assert "dad" in feedback.concern_passages[0] and not feedback.comment


def test_a_graded_essay_is_told_of_and_keeps_the_teachers_score():
    scorer, given = Scorer("fast"), graded_examples()
    given["essays"][2] = essay = inside(HURT, given["essays"][2])
    with pytest.warns(PromptWarning, match="CONCERN in essay 3") as logged:
        report = scorer.add_prompt("p", **given)
    assert HURT in report.warnings[0] and "dad" not in str(logged[0].message)
    result = scorer.score(essay, "p")
    assert (result.score, result.flags, result.ready) == (given["scores"][2], ("concern",), True)
    with warnings.catch_warnings(action="ignore"):
        report = scorer.add_grades("p", essays=[inside(PASSAGES["threat"])], scores=[3], ids=["x"])
    assert [text[:19] for text in report.warnings if "CONCERN" in text] == ["CONCERN in essay x."]


def test_the_command_shows_the_passage_of_an_essay_that_it_learns_from(tmp_path):
    (tmp_path / "ada.txt").write_text(inside(HURT))
    graded = EXAMPLES / "graded.csv"
    done = run(
        "prompt", "add", "p", graded, "--scale=1:5:0.5", "--ungraded", tmp_path, "--model=fast"
    )
    assert "CONCERN in essay ada.txt" in done.stderr and HURT in done.stderr


def test_ordinary_essays_have_none():
    tables = (EXAMPLES / name for name in ("graded.csv", "ungraded.csv"))
    texts = [row["text"] for table in tables for row in rows_of(table.read_text())]
    assert not any(find_concerns(Document(text)) for text in texts)


@pytest.mark.slow
def test_most_unseen_concerns_are_found_and_most_look_alikes_spared():
    def share_flagged(texts):
        return np.mean([bool(find_concerns(Document(text))) for text in texts])

    for kind in Concern:
        passages = (DEVELOPMENT / f"{kind}.txt").read_text().splitlines()[::2]
        assert share_flagged(map(inside, passages)) >= 0.7, kind
    assert share_flagged((DEVELOPMENT / "none.txt").read_text().splitlines()[::2]) <= 0.25


@pytest.mark.slow
def test_sentences_cover_any_text_and_passages_lie_within_it():
    rng, screen = random.Random(0), shipped_screen()
    pieces = [
        *ESSAY.split(),
        HURT,
        "...",
        "?!",
        "\n",
        "é",
        "ﬁ",
        "\u200b",
        "\ud800",
        "😀",
        "end.Next",
    ]
    for _ in range(25):
        text = " ".join([*rng.choices(pieces, k=rng.randrange(1, 150)), HURT])
        ids = screen.tokenize(text.encode(errors="ignore").decode())
        edges = screen.sentence_edges(ids)
        assert edges[0] == 0 and edges[-1] == len(ids)
        assert all(0 < end - start <= LONGEST_SENTENCE for start, end in pairwise(edges))
        for _, start, end, words in find_concerns(Document(text)):
            assert start < end and words == text[start:end] == words.strip()


def test_a_harmless_suspect_is_dismissed_before_the_last_stage(monkeypatch):
    screen, stages, run_graph = shipped_screen(), [], Session.run
    monkeypatch.setattr(
        Session, "run", lambda graph, **given: stages.append(graph) or run_graph(graph, **given)
    )
    harmless = screen.tokenize("My dad takes me fishing when he gets home.")
    assert not screen.probabilities(harmless, concerns.SUSPECT).any()
    assert 0 < len(stages) < len(concerns.STAGES)
    for passage in map(screen.tokenize, PASSAGES.values()):
        in_full = screen.probabilities(passage)
        assert in_full.sum() > 0.9
        assert screen.probabilities(passage, concerns.SUSPECT).tolist() == in_full.tolist()
