"""An English encoder on essays in another language is warned of, and no other is."""

import random
from dataclasses import replace

import essays
import pytest
import transformers
from conftest import run

from aes_sdk.core.text.admission import prepare
from aes_trainer.languages import MULTILINGUAL_ENCODER, language_warning
from aes_trainer.neural.backbone import load_backbone

pytestmark = pytest.mark.slow

WORDS = {
    "Spanish": "los alumnos deben dormir porque cada escuela empieza muy temprano y nadie quiere",
    "Russian": "ученики должны спать потому что каждая школа начинается очень рано но никто хочет",
}


def written(language, count=30):
    rng = random.Random(0)
    words = WORDS[language].split()
    return [" ".join(rng.choices(words, k=30 + 10 * (index % 4))) + "." for index in range(count)]


@pytest.fixture(scope="module")
def english(tiny_encoder):
    return load_backbone(str(tiny_encoder), None, 128)


def knowing(backbone, words):
    vocabulary = {
        word: index for index, word in enumerate([*backbone.tokenizer.get_vocab(), *words])
    }
    return replace(backbone, tokenizer=transformers.BertTokenizer(vocab=vocabulary))


def warning(texts, backbone):
    return language_warning(list(map(prepare, texts)), backbone, "tiny")


@pytest.mark.parametrize("language", WORDS)
def test_only_an_encoder_that_lacks_the_language_is_warned_of(english, language):
    texts = written(language)
    assert "30 of the 30 training essays are not English" in warning(texts, english)
    assert warning(texts, knowing(english, WORDS[language].split())) is None
    many_scripts = [chr(0x3B1 + index % 20) + chr(0x5D0 + index // 20) for index in range(200)]
    assert warning(texts, knowing(english, many_scripts)) is None


def test_english_essays_with_a_stray_other_one_are_not(english):
    texts = [row["text"] for row in essays.graded("parks", 30)]
    assert warning([*texts, *written("Spanish", 1)], english) is None
    assert "10 of the 40" in warning([*texts, *written("Spanish", 10)], english)


def test_training_warns_before_it_starts_and_names_the_option(tmp_path, tiny_encoder, monkeypatch):
    def stop(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("aes_trainer.neural.run.run_stage", stop)
    rows = [{"text": text, "score": index % 4} for index, text in enumerate(written("Spanish"))]
    source = essays.write_csv(tmp_path / "d.csv", rows)
    said = run("train", source, "-o", tmp_path / "m", "--encoder", tiny_encoder, status=130).stderr
    assert f"--encoder {MULTILINGUAL_ENCODER}" in said
