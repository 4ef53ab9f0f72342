"""The student's page and letter: what they show, what they keep back, and how they print."""

from dataclasses import replace

import pypdfium2
import pytest
from desk_browser import BROWSER
from playwright.sync_api import sync_playwright
from selectolax.lexbor import LexborHTMLParser
from test_remarks import ARGUMENT, CASE, LEVELS, POSITION, RUBRIC, at, marked, scored, slip, told
from test_revision import ROUGH, SLIPS, rough

from aes_sdk import Flag
from aes_sdk.core.feedback.amend import with_concerns
from aes_sdk.core.feedback.types import KeyPoint, Note
from aes_sdk.core.flags import Concern, Passage
from aes_sdk.formats.pages.student_pages import letter, marked_up, student_pages

POINTS = (
    KeyPoint("People exercise", True, at(ARGUMENT, CASE, "point")),
    KeyPoint("Birds nest", False),
)


def texts(html, selector):
    return [" ".join(node.text().split()) for node in LexborHTMLParser(html).css(selector)]


def page(feedback, with_score=True):
    return student_pages([("Ada", feedback)], with_score=with_score)


def test_each_mark_has_a_number_that_leads_to_its_correction_and_explanation():
    html = marked_up(rough(notes=(Note(*at(ROUGH, CASE, "")[1:], "Lovely."),)))
    assert (texts(html, "p u"), texts(html, "sup")) == (["beleive", "cleans"], ["1", "2", "3"])
    assert texts(html, "mark") == [CASE]
    assert texts(html, ".margin li") == [
        f"1beleive → believe {SLIPS[0].explanation}",
        "2Your teacher: Lovely.",
        f"3cleans → clean {SLIPS[1].explanation}",
    ]


def test_only_the_parts_that_are_found_reliably_are_labelled():
    parts = at(ARGUMENT, POSITION, "position"), at(ARGUMENT, CASE, "evidence")
    assert texts(marked_up(told(ARGUMENT, parts=parts)), ".tag") == ["Your position"]


def test_a_missing_comma_is_shown_with_the_word_before_it():
    text = "For example we walk there."
    html = marked_up(told(text, mistakes=(slip(text, " we", ", we", "comma"),)))
    assert texts(html, ".change") == ["example we → example, we"]


def test_everyones_text_stays_text():
    tag = "<img src=x>"
    text = f"{ARGUMENT} {tag}"
    found = {"mistakes": (slip(text, tag, tag),), "notes": (Note(0, 9999, tag),)}
    html = page(told(text, points=(KeyPoint(tag, False),), **found))
    assert "<img" not in html and html.count("&lt;img") >= 5
    essay = LexborHTMLParser(html)
    essay.strip_tags(["sup"])
    assert " ".join(texts(essay.html, ".paragraph p")) == " ".join(text.split())


def test_the_rubric_shows_the_level_reached_only_with_the_score():
    feedback = told(ARGUMENT, result=marked(2, 3), rubric=RUBRIC)
    assert texts(page(feedback), ".reached") == [f"2 · You are here {LEVELS[2]}"]
    assert texts(page(feedback), ".next") == [f"4 · Next level {LEVELS[4]}"]
    assert LEVELS[2] not in page(feedback, with_score=False)


def test_key_points_are_shown_unless_a_person_must_look_first():
    feedback = told(ARGUMENT, points=POINTS)
    shown = ["✓ You made this People exercise", "Not clear yet Birds nest"]
    assert texts(page(feedback), ".points li") == shown
    assert texts(page(replace(feedback, result=scored(4))), ".points li") == shown[:1]
    assert "Birds nest" not in page(replace(feedback, result=scored(3, Flag.OFF_TOPIC)))


def test_a_second_draft_shows_what_changed():
    feedback = told(ARGUMENT, result=scored(4), earlier=rough())
    noticed, moved = texts(page(feedback), ".changes li")
    assert "corrected 2 mistakes" in noticed and moved == "Your mark has gone up from 3 to 4."
    assert texts(page(feedback, with_score=False), ".changes li") == [noticed]
    assert noticed in letter(feedback, ".txt").decode()


def test_nothing_of_an_essay_with_a_concern_is_printed():
    passage = Passage(Concern.HARMED, *at(ARGUMENT, CASE, "")[1:], CASE)
    feedback = told(ARGUMENT, points=POINTS, notes=(Note(*passage[1:3], "Oh."),), earlier=rough())
    worrying = with_concerns(feedback, [passage])
    assert "grandmother" not in page(worrying) + letter(worrying, ".txt").decode()
    assert not texts(page(told(ARGUMENT, earlier=worrying)), ".changes")


@pytest.mark.slow
@pytest.mark.skipif(BROWSER is None, reason="no chromium on PATH")
def test_every_sheet_has_one_students_name_when_printed_on_both_sides():
    lengths = {"Ada": 1, "Ben": 12, "Cy": 5, "Di": 1, "Eve": 1}
    named = [(name, told("\n\n".join([ARGUMENT] * n))) for name, n in lengths.items()]
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=BROWSER).new_page()
        tab.set_content(student_pages(named, with_score=True))
        printed = [tab.pdf(format=paper) for paper in ("A4", "Letter")]
    for pdf in printed:
        sides = [side.get_textpage().get_text_range() for side in pypdfium2.PdfDocument(pdf)]
        names = [text.partition("Feedback for ")[2].split()[0] if text else None for text in sides]
        assert list(dict.fromkeys(names[::2])) == list(lengths) and names.count("Ben") > 1
        assert all(
            back in (front, None) for front, back in zip(names[::2], names[1::2], strict=False)
        )
