"""Only the student's own prose is scored: headings, sources and decoration are left out."""

import pytest
from conftest import example

from aes_sdk.core.text.admission import Refusal, admit, normalise

BODY = example("ben").strip()

HEADINGS = [
    "Nia Okafor\nMr. Lindqvist\nEnglish 9, Period 4\n12 March 2025\nWhy We Should Start Later",
    "Name: Nia Okafor      Date: 3/12/25\nClass: ELA 8",
    "Why Mornings Should Start Later\n\nNia Okafor\nDepartment of English, Harlow College\n"
    "ENG 101: Composition\nDr. Imre Varga\nMarch 12, 2025\n\nWhy Mornings Should Start Later",
    "Nia Okafor\nperiod 4\n3-12-25",
    "Later Mornings\nby Nia Okafor",
    "Okafor 1\nNia Okafor\nMs. Tran\nAP Lang\n4 May 2024",
    "Why Mornings Should Start Later",
    "Nia O. 11/23",
    "Nia Okafor - persuasive essay - last try",
    "Is it time for a later bell?\nNia Okafor\nHarlow College\nMarch 2025",
    "Nia Okafor\n3/4/25\nShould we start later?",
    "nia o.\n2-1-24\n8B\nPersuasive essay",
    "Nia O.\nCoach Varga\nCivics Pd 7\nFall 2024\nAssignment 4.2\nWhy we all need a later bell",
    "Surname: Okafor\nForename: Nia\nCentre number: 40213\nCandidate no. 0071\nPaper 2",
    "Name\tNia Okafor\nClass\t9C\nRoll No.\t14\nDate\t12.03.2025",
    "Student name\nNia Okafor\nTeacher\nMs. Tran\nDue date\n4 May",
    "Name:\nNia Okafor\nDate:\n4 May 2024",
    "Nombre: Nia Okafor\nFecha: 12 de marzo de 2025",
    "HARLOW COLLEGE\nSCHOOL OF EDUCATION\nAssignment Cover Sheet\nStudent ID: s4410293\n"
    "I declare that this essay is my own work.\nSignature: N. Okafor\n2024/25",
    "Later Mornings\nAn essay submitted in partial fulfillment of the requirements for ENG 101\n"
    "by\nNia Okafor\nHarlow, Ohio\nMay 2024",
    "Okafor, Nia (she/her)\nnia@example.edu\nYear 10 English \u2013 Mr Varga\nTerm 2, Week 5",
    "# Later Mornings\n**Nia Okafor** \u00b7 Grade 9 \u00b7 May 4",
    "TO: Ms. Tran\nFROM: Nia Okafor\nDATE: May 4, 2024\nRE: Why we should start later",
]
END_LABELS = [
    "\nWord count: 143",
    "\n(143 words)",
    "\n\nWORDS: 1,043",
    " [143 words]",
    "\nSigned: Nia Okafor",
    "\nWord Count\u2013 143",
    "\nThis essay is 143 words long.",
    "\nTotal: approx. 1,430 wds (not including the title)",
    "\nWord count:\n143",
    "\n143/500 words, 812 characters",
    "\nW/C = 143",
    "\nWord count 143, checked in Google Docs",
    "\nI wrote 143 words.",
    "\nTeacher comments:",
    " Word count: 143.",
    " (Total words: 143)",
    "\nNia Okafor\nPeriod 4\n3/12/25",
    "\nStudent signature      Date",
    "\nPage 2 of 2\nEND OF PAPER",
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
    "Vancouver": "1. De La Cruz MA, Cho B, et al. Is the early bell here to stay. Am. J. Sch. "
    "Rest. 2014; 40: 88-102.\n2. Office of Rest. Teenagers are more tired than they think "
    "[Internet]. 2023 [cited 2024 Apr 10]. Available from: https://example.org/tired",
    "Harvard": "Office of Rest, 2014. Teenagers are more tired than they think. [online] "
    "Available at: <https://example.ac.uk/tired> [Accessed 2 May 2024].",
    "footnotes": "\u00b9 Ilse Brandt, The Teenage Clock (Leeds: Marlin, 2019), 44.\n"
    "\u00b2 Ibid., 45.\n\u00b3 Oyelaran, Early Bell, 12.",
    "hanging indent": "Brandt, I. (2018a). After-school naps and later grades. In M. Cho (Ed.),\n"
    "\tThe Teenage Clock (pp. 88-102).\n\tMarlin Press.",
    "wrapped": 'Brandt, Ilse. "Sleep and the Teenage Clock." Harlow Review of Rest, vol. 61,\n'
    "2019, pp. 11-29. Accessed 2 May 2024.",
    "by hand": "Tunde Oyelaran, The Early Bell\nTeens are More Tired Than They Think, WHRL, 2020",
    "named links": "Is the Early Bell Here to Stay: https://example.org/bell\n"
    "Why teenagers sleep late - example.com",
    "links under titles": "The Teenage Clock\nhttps://example.org/clock\n"
    "The Early Bell\nhttps://example.org/bell",
    "other media": "The Early Bell. Directed by Ilse Brandt, Marlin Films, 2019.\n"
    "Harlow v. Varga, 347 U.S. 483 (1954).\n"
    "Rest Lab. (2021, May 2). Why you are tired [Video]. YouTube. https://youtu.be/x1",
    "author and year": "Brandt, Ilse 2019, Why we do not sleep any more, Marlin, Leeds.",
    "a question for a title": "Does rest help? Notes from two schools. (n.d.). Retrieved May 2, "
    "2024, from https://example.org/rest",
    "ABNT": "BRANDT, Ilse. The teenage clock. 2. ed. Leeds: Marlin, 2019.",
    "ACS": "Brandt, I.; Cho, M. Melatonin in the late riser. J. Sch. Rest 2019, 4, 11-29.",
}
DECORATION = [
    "_" * 60,
    "* * *",
    "=" * 30,
    "~~~~~~~~",
    "\u2500" * 40,
    "Teacher's comments: ______________",
    "Score: ____ / 20",
    "Mark ....................  out of 20",
    "1. ________",
    "____ / 20 points",
    "\u2610 First draft   \u2610 Final copy",
    "~o~O~o~",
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
@pytest.mark.parametrize("heading", ["", "Works Cited\n", "REFERENCES\n", "Source(s):\n"])
def test_a_list_of_sources_is_left_out(style, heading):
    assert scored(f"{BODY}\n\n{heading}{SOURCES[style]}") == (normalise(BODY), {"references"})


@pytest.mark.parametrize("line", DECORATION)
def test_decoration_is_left_out(line):
    assert scored(f"{line}\n{BODY}\n{line}\n{line}") == (normalise(BODY), {"decoration"})


def test_a_row_of_dots_leaves_the_sentence_its_stop():
    assert scored(f"{'.' * 28}{BODY}{'.' * 28}") == (normalise(BODY), {"decoration"})


@pytest.mark.parametrize("heading", ["Where I got my information", "Websites I used:", "Credits"])
def test_an_informal_list_of_sources_is_left_out(heading):
    listed = (
        "- my notes from class\n- the article we read\n- Wikipedia\n- Why we are tired - WHRL News"
    )
    assert scored(f"{BODY}\n{heading}\n{listed}") == (normalise(BODY), {"references"})


def test_informal_sources_may_follow_on_their_headings_line():
    assert scored(f"{BODY}\nSources: Wikipedia, my textbook") == (normalise(BODY), {"references"})


def test_a_title_is_left_out_with_or_without_a_heading():
    titled = f"Phones & Sleep\n{BODY}"
    assert scored(titled) == scored(f"{HEADINGS[0]}\n{titled}") == (normalise(BODY), {"heading"})


def test_a_filled_blank_keeps_its_words():
    assert scored("I think that ____school____ starts too early.")[0].split() == (
        "I think that school starts too early.".split()
    )


@pytest.mark.parametrize(
    "markers",
    ["• • •", "- - -", "* * *", "1. 2. 3.", "a) b) c)", "-> -> ->", "i. ii. iii.", "1- 2- 3-"],
)
def test_the_items_of_a_list_are_sentences(markers):
    items = ["Students sleep longer", "Fewer of them are late", "Grades go up"]
    listed = "".join(f"\n{m} {item}" for m, item in zip(markers.split(), items, strict=True))
    assert scored(BODY + listed) == (normalise(f"{BODY} {'. '.join(items)}."), {"decoration"})


@pytest.mark.parametrize(
    "text",
    [
        f"{BODY} As Brandt (2019) shows, teenagers sleep late (Oyelaran 21).",
        f"Dear Mr. Lindqvist,\n{BODY}\nSincerely,\nNia Okafor",
        f"Why we should all be let sleep longer\n{BODY}",
        f"Are you tired?\n{BODY}",
        f"{BODY}\nYou can read more at www.example.org if you want to.",
        f"{BODY}\nIt was 2019. I was late every day. Ask Mr. Varga.",
        f"{BODY} I could say it in 3 words.",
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
