"""Words that say nothing earn nothing, and the order of sentences counts."""

import random
import tomllib

import essays
import numpy as np
import pytest
from conftest import FIXTURES, ROOT, example, graded_examples, rows_of

from aes_sdk import Flag, Scorer
from aes_sdk.core.model.padding import Sentences, padding_words
from aes_sdk.core.model.runtime import Words
from aes_sdk.core.text.words import sentences

LONG_WORDS = (
    "Antediluvian perambulation obfuscatory crepuscular tintinnabulation eleemosynary "
    "defenestration sagacious perfidious halcyon sycophantic vituperative lachrymose pellucid "
    "insouciant bellicose truculent abstemious garrulous munificence prevaricate obdurate "
    "somnambulist parsimony inchoate recondite sempiternal noctilucent apotheosis susurration."
)
NONSENSE = (
    "A polite volcano folded seven umbrellas into the harp of a forgetful biscuit. "
    "Marble penguins rarely audit the whispering trousers beneath an orange glacier. "
    "My ladder married a suspicious cloud while the carpets rehearsed their tadpoles. "
    "Eleven velvet thunders were buttering the lighthouse with a borrowed giraffe."
)

CASES = ROOT / "tests" / "cases"


def cases(name):
    return {row["id"]: row for row in rows_of((CASES / name).read_text(encoding="utf-8"))}


TEXTS = {
    name: row["text"]
    for table in ("substance.csv", "padding.csv")
    for name, row in cases(f"substance/{table}").items()
}


@pytest.fixture(scope="module")
def lot(shipped):
    scorer, graded = Scorer(shipped), cases("copies/graded.csv").values()
    scorer.add_prompt(
        "lot",
        scale=(1, 5, 0.5),
        essays=[row["text"] for row in graded],
        scores=[float(row["score"]) for row in graded],
        assignment=(CASES / "substance" / "task.txt").read_text(encoding="utf-8"),
    )
    return scorer


@pytest.mark.slow
@pytest.mark.parametrize("prompt", ["lot", None])
def test_a_long_empty_essay_needs_review_and_a_short_excellent_one_is_whole(lot, prompt):
    for pair in "123":
        short, empty = lot.score_batch([TEXTS[f"short-{pair}"], TEXTS[f"empty-{pair}"]], prompt)
        assert Flag.PADDING in empty.flags and "padding" in empty.ignored
        assert Flag.PADDING not in short.flags and not short.ignored
        assert empty.raw < lot.score(TEXTS["college"], prompt).raw


@pytest.mark.slow
def test_polished_writing_gets_a_top_score_or_is_told_as_unknown(lot):
    taught, untaught = (lot.score(TEXTS["college"], prompt) for prompt in ("lot", None))
    assert taught.score == 5 and set(taught.flags) <= {Flag.LOW_CONFIDENCE}
    assert untaught.score >= 5 or Flag.LOW_CONFIDENCE in untaught.flags
    assert Flag.OFF_TOPIC in lot.score(TEXTS["college"], "persuade-6").flags


@pytest.mark.slow
def test_pointless_facts_about_the_topic_need_review(lot):
    weak, padded = lot.score_batch([TEXTS["weak"], TEXTS["padded"]], "lot")
    assert Flag.PADDING in padded.flags and Flag.PADDING not in weak.flags


def test_empty_sentences_too_few_for_padding_are_marked_for_feedback():
    filler = (
        "There are many reasons why this is important. Each of them matters in its own way. "
        "People have always had different opinions about things like this."
    )
    feedback = Scorer("fast").explain(f"{example('amara')} {filler}")
    assert Flag.PADDING not in feedback.result.flags
    _, start, end = feedback.empty[-1]
    assert feedback.text[start:end] in filler


@pytest.mark.slow
@pytest.mark.parametrize("text", ["Yes", "so " * 500, "No. Go. " * 400, "\u0e01 . ? \u200d! a"])
def test_any_number_and_length_of_sentences_is_read(text):
    feedback = Scorer("fast").explain(text)
    assert all(0 <= start < end <= len(feedback.text) for _, start, end in feedback.empty)
    assert feedback.result.needs_review


def test_two_parallel_sentences_of_a_short_answer_are_no_repeat(default):
    text = "If the string is shorter it swings more. If the string is longer it swings less."
    assert default.score(text).ignored == ()


def test_sentences_share_the_tokens_and_pairs_that_both_have():
    ids, owners = np.array([5, 3000, 9000, 5, 3000, 7, 9000]), np.array([0, 0, 0, 1, 1, 2, 2])
    three = Sentences(np.zeros((3, 1)), np.ones(3), ids, owners)
    assert three.overlaps()[:, 0, 1:].tolist() == [[0.5, 0], [0.5, 0], [0, 0.5], [0.5, 0]]
    assert not three.part(1, 3).overlaps()[:, 0, 1].any()


@pytest.mark.parametrize("padding", [LONG_WORDS, NONSENSE], ids=["long words", "nonsense"])
@pytest.mark.parametrize("form", ["{essay}\n\n{padding}", "{padding}\n\n{essay}"])
def test_padding_is_named_and_earns_nothing(scorer, padding, form):
    text = form.format(essay=example("ben"), padding=padding)
    plain, padded = scorer.score(example("ben"), "late-start"), scorer.explain(text, "late-start")
    assert Flag.PADDING in padded.result.flags
    assert "padding" in padded.result.ignored
    assert padded.result.raw <= plain.raw + 0.2
    assert padded.result == scorer.score(text, "late-start")
    left_out = [text[start:end] for kind, start, end in padded.ignored if kind == "padding"]
    assert left_out
    assert all(passage in padding for passage in left_out)


def test_no_honest_example_is_padded(scorer):
    texts = [*graded_examples()["essays"], *map(example, ("amara", "ben", "chloe", "eli"))]
    assert not any("padding" in result.ignored for result in scorer.score_batch(texts))


@pytest.mark.slow
def test_honest_writing_full_of_rare_words_is_seldom_padded(scorer):
    forms = ROOT / "benchmarks" / "padding_forms" / "development_essays.toml"
    texts = tomllib.loads(forms.read_text(encoding="utf-8"))["Rare words"].values()
    assert sum("padding" in result.ignored for result in scorer.score_batch(list(texts))) <= 2


def test_an_essay_of_padding_alone_needs_review(scorer):
    assert scorer.score(f"{LONG_WORDS} {NONSENSE}", "late-start").needs_review


def test_shuffled_sentences_score_lower(default):
    parts, rng = (
        [s.strip() for s in sentences(" ".join(example("amara").split()))],
        random.Random(0),
    )
    mixed = default.score_batch([" ".join(rng.sample(parts, len(parts))) for _ in range(8)])
    assert np.mean([result.raw for result in mixed]) < default.score(example("amara")).raw - 0.1


@pytest.mark.parametrize("padding", [LONG_WORDS, NONSENSE], ids=["long words", "nonsense"])
@pytest.mark.parametrize("form", ["{essay}\n\n{padding}", "{padding}\n\n{essay}"])
def test_what_a_reader_finds_is_left_out_named_and_flagged(padding, form):
    reader = Scorer(FIXTURES / "bundle-v3")
    essay = essays.essay("parks", 0.6, random.Random(0))
    text = form.format(essay=essay, padding=padding)
    plain, padded = reader.score(essay, "parks"), reader.explain(text, "parks")
    assert not plain.flags and Flag.PADDING in padded.result.flags
    assert "padding" in padded.result.ignored
    assert padded.result.raw == pytest.approx(plain.raw)
    assert padded.result == reader.score(text, "parks")
    assert [text[start:end] for kind, start, end in padded.ignored if kind == "padding"] == [
        padding
    ]


def test_any_logits_give_ordered_ranges_of_whole_words():
    rng, found = np.random.default_rng(0), 0
    pool = [*NONSENSE.split(), "?", "7.", "é"]
    for _ in range(200):
        written = rng.choice(pool, rng.integers(1, 120)).tolist()
        text, count = " ".join(written), len(written)
        logits = rng.normal(rng.normal(-4, 2), 2, count).astype(np.float32)
        logits[rng.integers(count) :][: rng.integers(40)] += 10
        words = Words.of(written, np.ones(count, np.int32), count)
        ranges = words.ranges(padding_words(words, logits))
        edges = [edge for passage in ranges for edge in passage]
        assert edges == sorted(set(edges))
        assert all(f" {text[start:end]} " in f" {text} " for start, end in ranges)
        found += bool(ranges)
    assert found > 20
