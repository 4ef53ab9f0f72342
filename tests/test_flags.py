import random

import pytest
from conftest import example, graded_examples

ESSAY = example("amara")
GRADED = graded_examples()
SPANISH = (
    "Creo que las clases deberían empezar más tarde porque los estudiantes necesitan dormir. "
    "Cuando llegamos cansados no podemos prestar atención, y los profesores tienen que repetir "
    "todo varias veces. Además, en invierno las calles están oscuras y caminar es peligroso."
)
MASH = "asdkfj lkjasd qwpoeiru zxmcnv sdlkfjs dfkjgh wieurh xcvbnm hjkl pqowie " * 2 + "sldkfj ghfj"


def shuffled(text):
    return " ".join(random.Random(0).sample(text.split(), len(text.split())))


@pytest.mark.parametrize(
    ("flag", "text"),
    [
        ("too_short", "School should start later."),
        ("repetitive", ESSAY * 2),
        ("gibberish", MASH),
        ("gibberish", shuffled(ESSAY)),
        ("not_english", SPANISH),
        ("not_english", "Школа должна начинаться позже, потому что ученики очень устают."),
        ("off_topic", example("eli")),
        ("off_topic", f"{example('ben')} {example('eli')}"),
        ("copied_prompt", GRADED["assignment"] + " I agree with this."),
    ],
    ids=lambda value: value[:14],
)
def test_flag_is_raised_also_in_disguise(scorer, flag, text):
    disguised = "\u200d".join(text.replace("e", "\u0435"))
    for result in scorer.score_batch([text, disguised], "late-start"):
        assert flag in result.flags
        assert result.needs_review
        assert result.score is not None
        assert len(result.reasons) == len(result.flags)


def test_another_language_is_not_called_gibberish(scorer):
    assert scorer.score(SPANISH).flags == ("not_english", "uncalibrated")


def test_an_essay_far_longer_than_the_graded_ones(scorer):
    essays = [" ".join(text.split()[:30]) for text in GRADED["essays"]]
    scorer.add_prompt("brief", **GRADED | {"essays": essays})
    assert "unusual_length" in scorer.score(ESSAY, "brief").flags


@pytest.mark.parametrize("name", ["amara", "ben", "chloe"])
def test_honest_essays_strong_or_weak_need_no_review(scorer, name):
    assert scorer.score(example(name), "late-start").flags == ()


@pytest.mark.parametrize("prompt", [None, "late-start"])
@pytest.mark.parametrize("copies", [2, 10])
def test_repeating_gains_nothing(scorer, prompt, copies):
    once = scorer.score(example("ben"), prompt).raw
    assert scorer.score(example("ben") * copies, prompt).raw <= once + 0.01
