"""Which essays training takes, and that the figure it prints is on essays it has not seen."""

import re

import essays
import numpy as np
import pytest
from conftest import FIXTURES, run
from hypothesis import given, settings
from hypothesis import strategies as st

from aes_sdk import Scale, Scorer
from aes_sdk.core.flags import MAX_CHARACTERS
from aes_sdk.core.metrics import qwk
from aes_sdk.core.model.manifest import BundledPrompt
from aes_sdk.core.scoring.engine import open_engine
from aes_trainer.checkpoint import Checkpoint
from aes_trainer.corpus import Corpus, Sources, Split, read_corpus
from aes_trainer.splitting import divide

pytestmark = pytest.mark.slow

HEADLINE = re.compile(
    r"Held-out QWK: (\S+) \(word count alone: \S+\) on (\d+) essays that chose nothing, "
    r"95% interval (\S+) to (\S+)"
)


@pytest.fixture
def table(tmp_path):
    def table(name, rows):
        return str(essays.write_csv(tmp_path / f"{name}.csv", rows))

    return table


@pytest.mark.parametrize(
    ("files", "sizes"),
    [
        ((200, 0, 0), (134, 33, 33)),
        ((120, 0, 0), (80, 20, 20)),
        ((110, 0, 0), (92, 18, 0)),
        ((60, 50, 0), (60, 25, 25)),
        ((150, 20, 0), (120, 20, 30)),
        ((60, 20, 0), (60, 20, 0)),
        ((60, 50, 30), (60, 50, 30)),
        ((60, 0, 30), (50, 10, 30)),
    ],
)
def test_where_the_test_essays_come_from(table, files, sizes):
    data, validation, test = (
        table(str(seed), essays.graded("parks", count, seed)) if count else None
        for seed, count in enumerate(files)
    )
    corpus = divide(read_corpus(Sources([data], validation, test=test), print), 0, print)
    assert tuple(map(len, (corpus.train, corpus.validation, corpus.test))) == sizes


POOL = [row["text"] for row in essays.graded("parks", 400)]
PROMPTS = tuple(BundledPrompt(name, Scale(1, 6)) for name in "ab")


def drawn(count, rng):
    """With many copies, some of them in capitals."""
    numbers = rng.integers(len(POOL), size=count)
    texts = [POOL[index].upper() if rng.random() < 0.2 else POOL[index] for index in numbers]
    return Split(texts, numbers // 6 % 2, numbers % 6 / 5)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(0, 99), st.integers(40, 400), *[st.sampled_from([0, 15, 150])] * 2)
def test_no_test_essay_has_a_copy_in_another_split(seed, train, validation, test):
    rng = np.random.default_rng(seed)
    whole = Corpus(PROMPTS, *(drawn(count, rng) for count in (train, validation, test)))
    corpus = divide(whole, seed, lambda _: None)
    seen = {text.lower() for text in corpus.train.texts + corpus.validation.texts}
    assert not seen & {text.lower() for text in corpus.test.texts}
    if not test:
        assert len(corpus.train) + len(corpus.validation) + len(corpus.test) == train + validation


def test_the_printed_figure_is_the_bundles_on_essays_it_has_not_seen(table, tmp_path):
    rows = essays.graded("space", 168)
    output = run("train", table("d", rows), "-o", tmp_path / "m", "--method", "ngram").stdout
    figure, count, low, high = HEADLINE.fullmatch(output.splitlines()[-1]).groups()
    engine = open_engine(tmp_path / "m")
    unseen = [row for row in rows if not engine.trained_on(row["text"])]
    scores = [result.score for result in engine.score([row["text"] for row in unseen])]
    assert int(count) == len(unseen) == 28
    assert figure == f"{qwk(np.array([row['score'] for row in unseen]), np.array(scores)):.3f}"
    assert float(low) < float(figure) < float(high)
    assert output.splitlines()[-1] in (tmp_path / "m" / "README.md").read_text()
    again = run("export", tmp_path / "m.checkpoint", "-o", tmp_path / "again").stdout
    assert again.splitlines()[-1] == output.splitlines()[-1]


def test_the_test_scores_change_the_figure_and_nothing_else(table, tmp_path, tiny_encoder):
    test = essays.graded("space", 28, seed=1)
    reversed_test = [row | {"score": 3 - row["score"]} for row in test]
    options = [table("d", essays.graded("space", 56)), "--encoder", tiny_encoder, "--epochs", 8]
    figures, models = [], []
    for name, rows in (("a", test), ("b", reversed_test)):
        result = run("train", *options, "--test", table(name, rows), "-o", tmp_path / name)
        figures.append(float(HEADLINE.search(result.stdout)[1]))
        models.append(Scorer(tmp_path / name).score("").model.partition("@")[2])
    assert figures[0] > 0.7 and figures[1] < -0.7
    assert models[0] == models[1]


def test_with_too_few_essays_there_is_no_figure(table, tmp_path):
    source = table("d", essays.graded("space", 70))
    result = run("train", source, "-o", tmp_path / "m", "--method", "ngram")
    card = (tmp_path / "m" / "README.md").read_text()
    for text in (result.stdout, card):
        assert "Held-out QWK: not measured, as too few essays" in text
    assert "--test FILE" in result.stderr
    assert "| QWK |" not in card


def test_a_prompt_with_few_essays_keeps_them_and_is_not_measured(table, tmp_path):
    source = table("d", essays.graded("space", 140) + essays.graded("parks", 24))
    output = run("train", source, "-o", tmp_path / "m", "--method", "ngram").stdout
    assert "space" in output and "parks" not in output
    assert "| 20 | 4 | 0 | too few essays |" in (tmp_path / "m" / "README.md").read_text()


def test_training_takes_what_score_takes_and_names_the_rest(table, tmp_path):
    rows = essays.graded("space", 42)
    picture = '<img src="data:image/png;base64,' + "A" * MAX_CHARACTERS + '">'
    odd = {
        "link": "https://docs.example.org/document/d/1",
        "scan": '<p><img src="scan.png"></p>',
        "blank": "<p>&nbsp;</p> ...",
        "long": "word " * MAX_CHARACTERS,
        "pictured": f"<p>{POOL[0]}</p>{picture}",
        "tags": f"<p>Write &lt;script&gt; or &lt;p&gt;so&lt;/p&gt; in a page. {POOL[1]}</p>",
    }
    rows += [rows[0] | {"id": name, "text": text} for name, text in odd.items()]
    source, model = table("d", rows), FIXTURES / "bundle-v2" / "ngram"
    results = Scorer(model).score_batch(list(odd.values()))
    refused = {name for name, result in zip(odd, results, strict=True) if result.words == 0}
    assert refused == {"link", "scan", "blank", "long"}

    said = run("train", source, "-o", tmp_path / "m", "--method", "ngram").stderr
    assert {name for name in odd if re.search(rf"\(id [^)]*{name}", said)} == refused
    corpus = Checkpoint(tmp_path / "m.checkpoint").load().corpus
    kept = corpus.train.essays + corpus.validation.essays
    assert len(kept) == 44
    assert any(essay.text.startswith("Write <script> or <p>so</p> in a page.") for essay in kept)
    engine = open_engine(tmp_path / "m")
    assert {name for name, text in odd.items() if not engine.trained_on(text)} == refused
