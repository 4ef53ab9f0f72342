"""Every system of both papers: trained, exported, and held against the model it came from."""

import importlib.util
import json
import shutil
import subprocess
import sys
from functools import cache

import essays
import joblib
import numpy as np
import pytest
import torch
from conftest import FIXTURES, rows_of, run
from tiny_encoder import save_tiny_encoder, save_tiny_longformer

from aes_sdk import BundleError, Scorer
from aes_sdk.core.metrics import qwk
from aes_sdk.core.model.encoder import Inputs
from aes_sdk.core.scale import from_unit
from aes_sdk.core.scoring.engine import open_engine
from aes_trainer.checkpoint import Checkpoint
from aes_trainer.predict import class_scores, similarity_scores

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("shared_traces")]

UNSEEN = essays.graded("space", 28, seed=7)
TEXTS = [row["text"] for row in UNSEEN]
HAS_SPACY = importlib.util.find_spec("en_core_web_sm") is not None
needs_spacy = pytest.mark.skipif(not HAS_SPACY, reason="spaCy's en_core_web_sm is absent")
QUICK = ["--epochs", 2, "--learning-rate", 0.003]
LONGER = ["--epochs", 12, "--learning-rate", 0.003, "--batch-size", 8]
SYSTEMS = {
    "ngram": ["--method", "ngram"],
    "tags": ["--method", "ngram", "--tags"],
    "glove": ["--method", "glove"],
    "bert-features": ["--method", "bert-features"],
    "bexte": ["--recipe", "bexte", "--window", 64, "--pairs", 30, *QUICK],
    "bexte-instance": ["--recipe", "bexte-instance", "--window", 64, "--bins", 4, *LONGER],
    "frozen-instance": ["--method", "instance", "--pooling", "mean", "--frozen"],
    "two-rate": ["--recipe", "mayfield-two-rate", *QUICK],
    "distilbert": ["--recipe", "mayfield-distilbert", *QUICK],
}


@pytest.fixture(scope="module", autouse=True)
def spacy_loads_once():
    """Every Scorer of a model with tags would load the tagger again."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        if HAS_SPACY:
            import spacy

            load = cache(spacy.load)
            monkeypatch.setattr(
                spacy, "load", lambda name, exclude: load(name, exclude=(*exclude,))
            )
        yield


@pytest.fixture(scope="module")
def bundle_of(tmp_path_factory, tiny_encoder):
    folder = tmp_path_factory.mktemp("methods")
    rows = essays.graded("parks", 48) + essays.graded("space", 70)
    source = essays.write_csv(folder / "d.csv", rows)

    def train(name):
        if not (folder / name).exists():
            more = [] if name in ("ngram", "tags") else ["--encoder", tiny_encoder]
            if name == "glove":
                more = ["--vectors", essays.write_vectors(folder / "vectors.txt")]

            if name == "distilbert":
                encoder = save_tiny_encoder(folder / "encoder", "distilbert", num_hidden_layers=1)
                more = ["--encoder", encoder]
            run("train", source, "-o", folder / name, *SYSTEMS[name], *more)
        return folder / name

    return train


def raws(scorer, texts=TEXTS, prompt="space"):
    return [result.raw for result in scorer.score_batch(texts, prompt)]


def agrees_with_its_model(bundle):
    trained = Checkpoint(bundle.with_name(f"{bundle.name}.checkpoint")).load()
    held_out, embeddings = trained.corpus.validation, trained.validation_embeddings
    last = len(trained.corpus.prompts) - 1
    for index, prompt in (
        (last, "space"),
        (None if last or trained.settings.transfer else 0, None),
    ):
        indexes = [index] * len(held_out)
        if trained.classifiers:
            expected = class_scores(trained, embeddings[:, 26:], indexes, likeliest=True)
        else:
            expected = similarity_scores(trained, trained.train_embeddings, embeddings, indexes)
        results = Scorer(bundle).score_batch(held_out.texts, prompt)
        scores = from_unit(expected, results[0].scale)
        assert [result.raw for result in results] == pytest.approx(scores, abs=0.01)
    return trained


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=[needs_spacy] * (n == "tags")) for n in SYSTEMS]
)
def test_the_bundle_agrees_with_its_model(bundle_of, name):
    bundle = bundle_of(name)
    corpus, engine = agrees_with_its_model(bundle).corpus, open_engine(bundle)
    for text in (*corpus.train.texts, *corpus.validation.texts):
        assert engine.trained_on(text)
        assert engine.trained_on(f"<p>{text.replace('. ', '.</p><p>')}</p>")
    assert not any(map(engine.trained_on, [*TEXTS, ""]))
    assert name in run("info", "--model", bundle).stdout
    for path in bundle.iterdir():
        assert str(bundle.parents[1]).encode() not in path.read_bytes()
        assert b"telescope" not in path.read_bytes() or path.name == "tokenizer.json"


@pytest.mark.parametrize("name", ["ngram", "glove", "frozen-instance", "bexte-instance"])
def test_a_classifier_learns_and_takes_a_users_prompt(bundle_of, name):
    scorer, graded = Scorer(bundle_of(name)), essays.graded("food", 40)
    human = np.array([row["score"] for row in UNSEEN])
    assert qwk(human, np.array(raws(scorer))) > 0.6
    texts, scores = ([row[key] for row in graded] for key in ("text", "score"))
    assert scorer.add_prompt("food", scale=(-2, 2), essays=texts, scores=scores).qwk > 0.8
    assert scorer.score("", "space").flags == ("blank",)
    assert scorer.score("zzyzx", "space").needs_review
    assert "uncalibrated" in scorer.score(TEXTS[0]).flags


@pytest.mark.parametrize("name", ["bexte-instance", "frozen-instance"])
def test_the_exported_classifier_is_the_pytorch_head(bundle_of, name):
    trained = Checkpoint(bundle_of(name).with_suffix(".checkpoint")).load()
    backbone, held_out = trained.backbone, trained.corpus.validation.essays
    with torch.no_grad():
        inputs = [Inputs.of(essay, backbone.tokenize, backbone.windowing) for essay in held_out]
        logits = trained.network.head(trained.network.encoder.embed(inputs))
    expected = torch.cat(
        [logits[:, columns].softmax(1) for columns in trained.classes.columns], dim=1
    )
    assert trained.validation_embeddings[:, 26:] == pytest.approx(expected.numpy(), abs=1e-4)


def test_an_essay_that_is_cut_says_so(bundle_of):
    scorer = Scorer(bundle_of("bexte"))
    words = [f"{one} {two}" for one in essays.RICH.split() for two in essays.VERBS.split()]
    fits, cut = (" ".join(" ".join(words).split()[:count]) for count in (62, 63))
    assert "truncated" not in scorer.score(fits, "space").flags
    assert "truncated" in scorer.score(cut, "space").flags
    assert scorer.score(cut, "space").raw == scorer.score(fits, "space").raw


@pytest.mark.parametrize("recipe", ["bexte", "bexte-instance"])
def test_longformer_holds_at_every_length_up_to_1024_tokens(tmp_path, recipe):
    encoder = save_tiny_longformer(tmp_path / "encoder")
    source = essays.write_csv(tmp_path / "d.csv", essays.graded("space", 21))
    options = ["--recipe", recipe, "--encoder", encoder, "--epochs", 1]
    run("train", source, "-o", tmp_path / "m", *options, *["--pairs", 12] * (recipe == "bexte"))
    network = agrees_with_its_model(tmp_path / "m").network
    model = Scorer(tmp_path / "m")._engine.bundle.model
    generator = torch.Generator().manual_seed(0)
    for length in (3, 31, 64, 65, 200, 700, 1023, 1024):
        ids = torch.randint(5, 90, (1, length), generator=generator)
        expected = network.encoder(ids, torch.ones_like(ids))[0].detach().numpy()
        (exported,) = getattr(model, "encoder", model).run(ids[0].numpy())
        assert exported == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("name", ["ngram", "glove", "bert-features"])
def test_a_pickle_loads_only_on_trust_and_scores_alike(bundle_of, monkeypatch, name):
    bundle, loads, load = bundle_of(name), [], joblib.load
    monkeypatch.setattr(joblib, "load", lambda file: loads.append(1) or load(file))
    safe = raws(Scorer(bundle))
    assert not loads
    assert raws(Scorer(bundle, trust_pickle=True)) == safe
    output = run(
        "score", "-", "--model", bundle, "--prompt", "space", "--trust-pickle", stdin=TEXTS[0]
    )
    assert float(rows_of(output.stdout)[0]["raw"]) == safe[0]
    assert len(loads) == 2
    run("export", f"{bundle}.checkpoint", "-o", bundle.with_name("again"))
    assert raws(Scorer(bundle.with_name("again"))) == safe
    assert len(loads) == 2


def test_a_changed_or_outdated_pickle_is_never_loaded(bundle_of, tmp_path, monkeypatch):
    bundle = shutil.copytree(bundle_of("ngram"), tmp_path / "m")
    monkeypatch.setattr(joblib, "load", lambda _: pytest.fail("the pickle was loaded"))
    with (
        monkeypatch.context() as older,
        pytest.raises(BundleError, match=r"leave out `?trust_pickle"),
    ):
        older.setattr("sklearn.__version__", "0.1")
        Scorer(bundle, trust_pickle=True)
    joblib.dump({}, bundle / "classifiers.joblib")
    with pytest.raises(BundleError, match="does not match its SHA-256"):
        Scorer(bundle, trust_pickle=True)


@needs_spacy
def test_a_model_with_tags_names_the_extra_it_needs(bundle_of, monkeypatch):
    bundle = bundle_of("tags")
    counts = [
        len(Scorer(b)._engine.bundle.model.classifiers[0].ngrams)
        for b in (bundle_of("ngram"), bundle)
    ]
    assert counts[0] < counts[1]
    monkeypatch.setitem(sys.modules, "spacy", None)
    with pytest.raises(BundleError, match=r"aes-sdk\[spacy\]"):
        Scorer(bundle)


def test_classical_bundles_import_no_training_library():
    script = (
        "import sys; from aes_sdk import Scorer\n"
        "for bundle in sys.argv[1:]: assert Scorer(bundle).score('The good moon.').score is not "
        "None\nassert not {'sklearn', 'joblib', 'scipy', 'torch', 'spacy'} & set(sys.modules)"
    )
    bundles = [FIXTURES / "bundle-v2" / name for name in ("ngram", "glove")]
    assert subprocess.run([sys.executable, "-c", script, *bundles]).returncode == 0


def test_a_transfer_model_of_one_prompt_does_not_assume_it(tmp_path, tiny_encoder):
    source = essays.write_csv(tmp_path / "d.csv", essays.graded("space", 42))
    run("train", source, "-o", tmp_path / "m", "--recipe", "best", "--encoder", tiny_encoder)
    agrees_with_its_model(tmp_path / "m")
    assert "uncalibrated" in Scorer(tmp_path / "m").score(TEXTS[0]).flags


def test_two_classes_and_int8(tmp_path, tiny_encoder):
    rows = [row | {"score": int(row["score"] > 1.5)} for row in essays.graded("space", 70)]
    source, vectors = essays.write_csv(tmp_path / "d.csv", rows), tmp_path / "v.txt"
    essays.write_vectors(vectors)
    run("train", source, "-o", tmp_path / "g", "--method", "glove", "--vectors", vectors)
    assert raws(Scorer(tmp_path / "g"), [TEXTS[0], TEXTS[6]]) == [0, 1]
    options = [*SYSTEMS["frozen-instance"], "--encoder", tiny_encoder, "--precision", "int8"]
    run("train", source, "-o", tmp_path / "i", *options)
    assert json.loads((tmp_path / "i" / "manifest.json").read_text())["precision"] == "int8"
    assert raws(Scorer(tmp_path / "i"), [TEXTS[0], TEXTS[6]]) == [0, 1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--method", "ngram", "--epochs", 3], "no use for epochs"),
        (["--method", "ngram", "--precision", "int8"], "Leave out --precision"),
        (["--method", "glove"], "Give --vectors"),
        (["--method", "glove", "--vectors", "missing.txt"], "Cannot read missing.txt"),
        (["--tags"], "--method ngram"),
        (["--method", "ngram", "--bins", 1], "at least 2"),
        (["--method", "ngram", "--bins", 2, "--scale", "0:100"], "fall into one class"),
        (["--recipe", "bexte-2"], "one of these names: best, bexte"),
    ],
)
def test_settings_that_cannot_work_are_named(tmp_path, options, message):
    source = essays.write_csv(tmp_path / "d.csv", essays.graded("parks", 30))
    assert message in run("train", source, "-o", tmp_path / "m", *options, status=2).stderr
    assert list(tmp_path.iterdir()) == [source]
