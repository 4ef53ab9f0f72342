from random import Random

import pytest

pytest.importorskip("lemminflect")
pytest.importorskip("transformers")

from aes_sdk.core.model.proofreader import WORD, shipped_proofreader
from aes_trainer.proofreader.alignment import Pair, tags_of
from aes_trainer.proofreader.data import EDITS, examples
from aes_trainer.proofreader.planting import Planter

pytestmark = pytest.mark.slow


def tags(written, right, part=""):
    changes, insertions = tags_of(Pair(written, right, [part] * 20), shipped_proofreader())
    tagged = zip(WORD.findall(written), changes, insertions, strict=True)
    return [
        (word, change or f"+{insertion}")
        for word, change, insertion in tagged
        if change or insertion
    ]


def test_a_correction_becomes_tags():
    assert tags("It help us.", "It helps us.", "VBZ") == [("help", "VBZ")]
    assert tags("Two help.", "Two helps.", "NNS") == [("help", "NNS")]
    assert tags("I want go to there.", "I want to go there.") == [("go", "+to"), ("to", "DELETE")]
    assert tags("It rained we left.", "It rained. We left.") == [("we", "+.")]
    assert tags("My dads freind.", "My dad's friend.") == [
        ("dads", "OWNER"),
        ("freind", "SPELLING"),
    ]


def test_the_planter_repeats_the_mistakes_that_it_saw():
    real = Pair("It depends of luck.", "It depends on luck.", ["PRP", "VBZ", "IN", "NN", "."])
    planter, rng = Planter([real] * 5, shipped_proofreader()), Random(0)
    right = Pair("", "We rely on luck.", ["PRP", "VBP", "IN", "NN", "."])
    planted = {planter.plant(right, rng).written for _ in range(50)}
    assert {"We rely of luck.", "We rely on luck."} <= planted


def test_the_labels_hold_no_sentences_and_the_examples_are_well_formed():
    lines = (line.split("\t") for line in EDITS.read_text(encoding="utf-8").splitlines())
    assert max(len(edit.split()) for line in lines for edit in line[4:]) <= 6
    assert not any(set("{}>") & set(pair.written + pair.right) for pair in examples())
