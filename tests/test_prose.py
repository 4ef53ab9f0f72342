"""Only the student's own prose is scored: headings, sources and decoration are left out."""

import pytest
from conftest import example

from aes_sdk.text.admission import Refusal, admit, normalise

BODY = example("ben").strip()

HEADINGS = [
    "Nia Okafor\nMr. Lindqvist\nEnglish 9, Period 4\n12 March 2025\nWhy We Should Start Later",
    "Name: Nia Okafor      Date: 3/12/25\nClass: ELA 8",
    "Why Mornings Should Start Later\n\nNia Okafor\nDepartment of English, Harlow College\n"
    "ENG 101: Composition\nDr. Imre Varga\nMarch 12, 2025\n\nWhy Mornings Should Start Later",
    "Nia Okafor\nperiod 4\n3-12-25",
    "Later Mornings\nby Nia Okafor",
    "Okafor 1\nNia Okafor\nMs. Tran\nAP Lang\n4 May 2024",
]
END_LABELS = [
    "\nWord count: 143",
    "\n(143 words)",
    "\n\nWORDS: 1,043",
    " [143 words]",
    "\nSigned: Nia Okafor",
]
SOURCES = {
    "MLA": 'Brandt, Ilse. "Sleep and the Teenage Clock." Harlow Review, vol. 4, no. 2, 2019, '
    "pp. 11-29.\nOyelaran, Tunde. The Early Bell. Marlin Press, 2021.",
    "APA": "Brandt, I., & Cho, M. (2019). Why teenagers cannot fall asleep early. Journal of "
    "School Rest, 4(2), 11-29. https://doi.org/10.0000/jsr.4.11\n"
    "Oyelaran, T. (2021). The early bell. Marlin Press.",
    "IEEE": '[1] I. Brandt, "Sleep and the teenage clock," Harlow Review, vol. 4, pp. 11-29, 2019.'
    "\n[2] T. Oyelaran, The Early Bell. Leeds: Marlin Press, 2021.",
    "no author": "Why we cannot sleep when it is early. (n.d.). Retrieved May 2, 2024, from "
    "https://example.org/sleep\nWhat the bell does to us. (2020). https://example.org/bell",
    "informal": '"The Early Bell" by Tunde Oyelaran\n"Why We Are Tired" by Ilse Brandt',
    "links": "https://example.org/sleep/teenagers\nwww.example.com/early-bell",
}
DECORATION = [
    "_" * 60,
    "* * *",
    "=" * 30,
    "~~~~~~~~",
    "\u2500" * 40,
    "Teacher's comments: ______________",
    "Score: ____ / 20",
]


def scored(text):
    """The prose, and the kinds that were left out."""
    prose = admit(text)
    return prose.text, {span.kind for span in prose.document.spans}


@pytest.mark.parametrize("heading", HEADINGS)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\n\n"])
def test_a_heading_is_left_out(heading, newline):
    text = f"{heading}\n{BODY}".replace("\n", newline)
    assert scored(text) == (normalise(BODY), {"heading"})


@pytest.mark.parametrize("label", END_LABELS)
def test_a_word_count_or_signature_is_left_out(label):
    assert scored(BODY + label) == (normalise(BODY), {"heading"})


@pytest.mark.parametrize("style", SOURCES)
@pytest.mark.parametrize("heading", ["", "Works Cited\n", "REFERENCES\n", "Sources:\n"])
def test_a_list_of_sources_is_left_out(style, heading):
    assert scored(f"{BODY}\n\n{heading}{SOURCES[style]}") == (normalise(BODY), {"references"})


@pytest.mark.parametrize("line", DECORATION)
def test_decoration_is_left_out(line):
    assert scored(f"{line}\n{BODY}\n{line}\n{line}") == (normalise(BODY), {"decoration"})


def test_a_filled_blank_keeps_its_words():
    assert scored("I think that ____school____ starts too early.")[0].split() == (
        "I think that school starts too early.".split()
    )


@pytest.mark.parametrize("markers", ["• • •", "- - -", "* * *", "1. 2. 3.", "a) b) c)"])
def test_the_items_of_a_list_are_sentences(markers):
    items = ["Students sleep longer", "Fewer of them are late", "Grades go up"]
    listed = "".join(f"\n{m} {item}" for m, item in zip(markers.split(), items, strict=True))
    assert scored(BODY + listed) == (normalise(f"{BODY} {'. '.join(items)}."), {"decoration"})


@pytest.mark.parametrize(
    "text",
    [
        f"{BODY} As Brandt (2019) shows, teenagers sleep late (Oyelaran 21).",
        f"Dear Mr. Lindqvist,\n{BODY}\nSincerely,\nNia Okafor",
        f"Why Mornings Should Start Later\n{BODY}",
        f"On March 12, 2025 I overslept.\n{BODY}",
        f"{BODY}\nIn 2019, Harlow moved its bell. It worked.",
        f"{BODY}\nMy teacher said that it had to be 300 words.",
        f"- I am always tired in first period.\n{BODY}",
        "March 12, 1912",
    ],
)
def test_the_students_own_words_stay(text):
    assert scored(text) == (normalise(text), set())


@pytest.mark.parametrize("heading", ["References", "Works Cited", "Name: Nia Okafor"])
def test_bad_writing_cannot_hide_under_a_heading(heading):
    bad = "i dont no wat to rite so i just rite this. its bad and skool is bad to."
    assert scored(f"{BODY}\n{heading}\n{bad}")[0] == normalise(f"{BODY} {bad}")


def test_prose_between_sources_stays():
    first, second = SOURCES["MLA"].split("\n")
    aside = "this one was realy boring and i didnt read it. But it was on the list we got."
    text, kinds = scored(f"{BODY}\nWorks Cited\n{first}\n{aside}\n{second}")
    assert (text, kinds) == (normalise(f"{BODY} {aside}"), {"references"})


def test_a_heading_with_no_essay_is_blank():
    refusal = admit(HEADINGS[0])
    assert isinstance(refusal, Refusal)
    assert (refusal.flag, refusal.error) == ("blank", None)


def test_all_of_it_together_changes_nothing_but_what_is_named(scorer):
    page = "\n".join([HEADINGS[0], "_" * 40, BODY, "Works Cited", SOURCES["MLA"], "143 words"])
    alone, wrapped = scorer.score_batch([BODY, page], "late-start")
    assert (wrapped.raw, wrapped.flags, wrapped.words) == (alone.raw, alone.flags, alone.words)
    assert (alone.ignored, wrapped.ignored) == ((), ("heading", "references", "decoration"))
    assert scorer.score(page, "late-start") == wrapped
