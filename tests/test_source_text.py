"""What an essay copies from the text that its writer read earns nothing, and quoting it is fine."""

import random

import pytest
from conftest import ROOT, rows_of

from aes_sdk import Scorer, find_copies
from aes_sdk.core.text.admission import admit
from aes_sdk.core.text.document import Document
from aes_sdk.core.text.prose.template import Template
from aes_sdk.core.text.words import sentences

CASES = ROOT / "tests" / "cases" / "source"
SOURCE = (CASES / "source.txt").read_text()
ESSAYS = {row["id"]: row["text"] for row in rows_of((CASES / "essays.csv").read_text())}
GRADED = rows_of((CASES / "graded.csv").read_text())
PARAGRAPHS = SOURCE.split("\n\n")[1:]
OWN = ESSAYS["paraphrase"]
TEMPLATE = Template(source=("Another text, about the price of bread in winter.", SOURCE))

pytestmark = pytest.mark.filterwarnings("ignore::aes_sdk.PromptWarning")


def swapped(text, step):
    return " ".join("thing" if n % step == 1 else word for n, word in enumerate(text.split()))


def prompt(pasted=""):
    essays, scores = [row["text"] + pasted for row in GRADED], [row["score"] for row in GRADED]
    return {"scale": (1, 4), "essays": essays, "scores": scores, "source": SOURCE}


@pytest.fixture(scope="module")
def harbor():
    scorer = Scorer("fast")
    scorer.add_prompt("harbor", **prompt())
    return scorer


@pytest.mark.parametrize(
    "text",
    [
        ESSAYS["pasted-whole"],
        ESSAYS["patchwork"],
        swapped(ESSAYS["patchwork"], 3),
        swapped(SOURCE, 5),
        SOURCE.upper(),
        "\u200d".join(SOURCE.replace("e", "\u0435")),
        "".join(f"<li>{sentence}</li>" for sentence in sentences(PARAGRAPHS[3])),
        f'The article says "{" ".join(PARAGRAPHS[:3])}" and I agree.',
        " ".join(f'It says, "{sentence.strip()}"' for sentence in sentences(PARAGRAPHS[3])),
    ],
    ids=range(9),
)
def test_an_essay_that_is_largely_the_source_is_flagged(text):
    assert admit(text, TEMPLATE).document.copies_source


@pytest.mark.parametrize("text", [OWN, ESSAYS["quotes-twice"], *(row["text"] for row in GRADED)])
def test_honest_essays_lose_no_word(text):
    prose = admit(text, TEMPLATE)
    assert (prose.text, prose.document.copies_source) == (admit(text).text, False)


def test_quotations_are_known_to_be_the_sources_words():
    given = Document(ESSAYS["quotes-twice"])
    assert [given[start:end] for start, end in admit(given, TEMPLATE).document.quotations] == [
        "circled the lamps until they dropped from exhaustion",
        "We did not have to choose between people and birds",
    ]
    assert given.quotations == ()


def test_a_short_answer_may_be_in_the_sources_words():
    prose = admit("To replace the town's white lamps with amber ones.", TEMPLATE)
    assert prose.text == "To replace the town's white lamps with amber ones."
    assert not prose.document.copies_source


@pytest.mark.parametrize("seed", range(10))
def test_sentences_pasted_anywhere_leave_the_prose_as_it_was(seed):
    rng, parts = random.Random(seed), sentences(OWN)
    long = [part.strip() for part in sentences(" ".join(PARAGRAPHS[:5])) if len(part.split()) > 7]
    for pasted in rng.sample(long, 3):
        parts.insert(rng.randrange(1, len(parts)), f" {pasted}")
    assert admit("".join(parts), TEMPLATE).text == admit(OWN).text


def test_a_pasted_paragraph_earns_nothing(harbor):
    own, more = harbor.score_batch([OWN, f"{OWN}\n\n{PARAGRAPHS[2]}"], "harbor")
    assert (more.raw, more.words, more.flags) == (own.raw, own.words, own.flags)
    assert more.ignored == ("source",)


def test_the_flag_is_raised_also_where_nothing_is_left_to_score(harbor):
    whole, patchwork = (harbor.explain(ESSAYS[n], "harbor") for n in ("pasted-whole", "patchwork"))
    assert whole.result.score is None
    for feedback in (whole, patchwork):
        assert "copied_source" in feedback.result.flags
        assert not feedback.strengths


@pytest.mark.slow
def test_graded_essays_are_read_without_what_they_copied(harbor):
    harbor.add_prompt("pasted", **prompt(f"\n\n{PARAGRAPHS[2]}"))
    assert harbor.score(OWN, "pasted").raw == harbor.score(OWN, "harbor").raw


def test_students_who_cite_one_passage_are_not_duplicates():
    passage = sentences(PARAGRAPHS[1])[1]
    essays = {"a": f"I read that, says the text,{passage}", "b": f"The author says:{passage} Good."}
    assert find_copies(essays)
    assert not find_copies(essays, source=SOURCE)
    assert find_copies({"a": OWN, "b": OWN}, source=SOURCE)


def test_students_who_give_the_same_short_right_answer_are_not_duplicates():
    short = sentences(OWN)[1]
    assert find_copies({"a": short, "b": short})
    assert not find_copies({"a": short, "b": short}, answer=[short])
    assert find_copies({"a": OWN, "b": OWN}, answer=OWN)
