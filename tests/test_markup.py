"""HTML as an LMS hands it over, and plain text that only speaks of tags."""

import html
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aes_sdk.core.text.markup import as_document, as_source
from aes_sdk.formats.documents import read_document

seeded = settings(derandomize=True, deadline=None, database=None)
REST = "The council should plant the lot rather than pave it, because a garden feeds us."


@pytest.mark.parametrize(
    "text",
    [
        "If x < y and y > z, then <3 is a heart.", "If a<b and c>d, then a<i>j.", "AT&T &amp; co",
        "Use the <p> tag, or a <br> there.", "<insert title> is my essay.", "To <me@example.org>",
        "<b is less than a>", "<3 <3 </3", "Open with <title> and close with </title> there.",
        "Write <b>bold</b>, or a <script> tag.", "<p> is the tag for a paragraph.",
        "In web class <b>bold</b> drew the eye. Write <span hidden> and the browser skips it.",
        "I made <h1>Hello</h1> big.", "Some put <script>alert(1)</script> in a form.",
        "<title>\n\nMy essay.", 'She typed <span style="display:none">secret</span> to hide it.',
        "My first page:\n\n<html>\n<body><p>Hello</p></body>\n</html>\n\nI was proud of that code.",
        "HTML has comments (<!-- like this -->) and a heading (<title>).",
        'A link in HTML is <a href="page.html">its words</a>, and <img src="a.png"> is a picture.',
    ],
)  # fmt: skip
def test_plain_text_keeps_every_character(text):
    essay = f"{text} {REST}"
    assert as_document(essay) == essay
    assert read_document(essay.encode(), "a.txt", print).document == essay
    assert as_document(as_source(as_document(essay))) == essay


def test_escaped_tags_are_not_parsed_a_second_time(default):
    essay = f"We wrote <b>hi</b> under the heading (<title>). {REST}"
    page = f"<p>{html.escape(essay)}</p>"
    document = read_document(page.encode(), "a.html", print).document
    assert document == as_document(document) == as_document(page) == essay
    assert default.score(document) == default.score(page)


@pytest.mark.parametrize(
    ("fragment", "seen"),
    [
        ("One<br>two<br />three", "One\ntwo\nthree"),
        ("<p> Spaced </p>", "Spaced"),
        ("<p>One<p>two x < y", "One\ntwo x < y"),
        ("<p>Wrapped by\nan editor</p>\n\n<p>Next</p>", "Wrapped by an editor\nNext"),
        ('<p title="a<b">x<y</p><p>z</p>', "x<y\nz"),
        ("Un<b>believ</b>able &lt;3&nbsp;it", "Unbelievable <3\xa0it"),
        ('<p hidden>a<p>b <s>c <i>d</i></s>e</p>', "b e"),
        ("<div><del>a</div>b</p></span><![if x]>c<![what]>", "b \nc"),
        ("<table><tr><td>a</td><td>b</td></tr></table><ul><li>c<li>d</ul>", "a\nb\n• c\n• d"),
        ("<ol><li><p>a</p></li><li></li></ol><p>b</p>", "• a\nb"),
        ('<div style="float:left">T</div><p>he lot</p>', "The lot"),
        ("<p>Add a <script> tag, and go on.</p>", "Add a <script> tag, and go on."),
        ("<p><title></p><p>My essay</p>", "<title>\nMy essay"),
        ("<b>Mine</b><br>I like HTML.", "Mine\nI like HTML."),
        ('I like HTML. <b style="color:#fff">It is an admirable thing.</b>', "I like HTML."),
        ("<p>a &#" + "9" * 4400 + ";</p>", "a \ufffd"),
    ],
    ids=lambda value: value[:30],
)  # fmt: skip
def test_html_gives_what_a_reader_sees(fragment, seen):
    assert as_document(fragment) == seen


@seeded
@given(st.text("ab <>&;/\"'=p3", max_size=30))
def test_escaped_text_comes_back_whole(text):
    assert as_document(f"<p>{html.escape(text)}</p>").split() == text.split()


PIECES = [
    "<", ">", "</", "<![", "<!--", "-->", "p", "del", "&#", "9", '"', " ", "<p>", "</p>", "<li>",
    "<style>", "</style>", "p{", "}", "color:", "#fff", "rgb(", "1e999", "<b style='", "'>", "\0",
    "\ud800", "<table>", "<svg>", "font-size:", "var(--a)", "--a:", ";", "word",
]  # fmt: skip


@seeded
@given(st.lists(st.sampled_from(PIECES), max_size=40))
def test_no_markup_breaks_the_parser(pieces):
    source = "<p>" + "".join(pieces)
    assert len(as_document(source)) <= len(source)


SELECTORS = ["p", ".a", "#a", "*", "[a]", "[", ":not(p)", ":root", " ", ">", ",", "+", "\\", "@"]


@seeded
@given(st.lists(st.sampled_from(SELECTORS), max_size=6))
def test_no_selector_breaks_the_parser(pieces):
    assert as_document(f"<style>{''.join(pieces)}{{color:red}}</style><p class=a>b</p>") == "b"


@pytest.mark.parametrize("opening", ["<div>", "<b><p>", "<table><td>", "<ul><li>", "<font a=1>"])
def test_deep_nesting_keeps_its_words(opening):
    assert as_document("<p>First</p>" + opening * 3000 + "last").endswith("last")


@pytest.mark.slow
def test_a_plain_essay_loads_no_parser_and_no_word_list():
    script = (
        "import sys, aes_sdk; aes_sdk.Scorer('fast').score('If x < y, use the <p> tag.');"
        "import aes_sdk.core.feedback.assemble, aes_sdk.core.text.spelling as spelling;"
        "assert not spelling.counts.cache_info().currsize;"
        "print(*{'selectolax', 'tinycss2', 'chardet', 'markdown_it', 'symspellpy', 'spellchecker'}"
        " & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert done.stdout.split() == []
