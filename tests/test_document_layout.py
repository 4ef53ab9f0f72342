"""Paragraphs, lists, text boxes, drop caps and columns come out in the order of reading."""

import io
import textwrap

import docx
import pytest
from conftest import example
from documents import WRITERS, W, drawn, zipped

from aes_sdk.formats.documents import read_document

PARAGRAPHS = example("amara").strip().split("\n\n")


def lines(content, name):
    return [line.strip() for line in read_document(content, name, print).document.split("\n")]


@pytest.mark.parametrize("suffix", [".html", ".md", ".docx", ".odt", ".rtf"])
def test_a_paragraph_is_a_line(suffix):
    found = lines(WRITERS[suffix]("\n\n".join(PARAGRAPHS)), f"a{suffix}")
    assert [line.split() for line in found] == [text.split() for text in PARAGRAPHS]


def word_list():
    document, file = docx.Document(), io.BytesIO()
    document.add_heading("Reasons")
    document.add_paragraph("Food", "List Bullet")
    document.add_paragraph("Shade", "List Number")
    cells = document.add_table(1, 2).rows[0].cells
    cells[0].text, cells[1].text = "For", "Against"
    document.save(file)
    return file.getvalue()


LISTS = {
    "a.md": b"# Reasons\n- Food\n1. Shade\n\nFor | Against\n-|-\n",
    "a.docx": word_list(),
    "a.odt": zipped({"content.xml": (
        "<d><body><text><h>Reasons</h><list><list-item><p>Food</p></list-item><list-item>"
        "<p>Shade</p></list-item></list><table><table-cell><p>For</p></table-cell><table-cell>"
        "<p>Against</p></table-cell></table></text></body></d>"
    )}),
    "a.rtf": (
        rb"{\rtf1 Reasons\par{\listtext\'b7\tab}\ls1 Food\par{\listtext 1.\tab}Shade\par"
        rb"\pard\intbl For\cell Against\cell\row}"
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", LISTS)
def test_items_have_bullets_and_cells_are_lines(name):
    assert lines(LISTS[name], name) == ["Reasons", "• Food", "• Shade", "For", "Against"]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (r"One {\*\cs7\b two} {\b\*\cs7 three}.", ["One two three."]),
        (r"One{\*\unknown no} two", ["One two"]),
        (
            r"One\par{\shp{\*\shpinst{\sp{\sn shapeType}{\sv 202}}{\shptxt Boxed\par}}"
            r"{\shprslt{\*\do\dptxbx{\dptxbxtext Boxed\par}}}}Two",
            ["One", "Boxed", "Two"],
        ),
        (r"{\*\do\dptxbx{\dptxbxtext Boxed}}Two", ["Boxed", "Two"]),
        (r"{\shp{\*\shpinst{\sp{\sn gtextUNICODE}{\sv Drawn}}}}Two", ["Drawn", "Two"]),
        (r"\pard\dropcapli3{\fs96 T}\par\pard he lot", ["The lot"]),
        (r"Caf\'e9 \u-10179?\u-8704? \uc2\u8212--x", ["Café \U0001f600 —x"]),
    ],
)
def test_rtf_keeps_all_that_is_shown(body, expected):
    assert lines(rf"{{\rtf1\ansi {body}}}".encode(), "a.rtf") == expected


@pytest.mark.parametrize(("cap", "rest"), [("T", "he lot"), ("I ", "want it"), ("A", " garden")])
def test_a_drop_cap_joins_its_word_in_a_docx(cap, rest):
    body = (
        f'<w:document {W}><w:p><w:pPr><w:framePr w:dropCap="drop"/></w:pPr><w:r><w:t>{cap}</w:t>'
        f"</w:r></w:p><w:p><w:r><w:t>{rest}</w:t></w:r></w:p></w:document>"
    )
    assert lines(zipped({"word/document.xml": body}), "a.docx") == [cap + rest]


def typed(*rows, x=72, top=740):
    """Draws rows in Courier, whose lines are as long as their counts of letters."""

    def draw(canvas):
        canvas.setFont("Courier", 10)
        for index, row in enumerate(rows):
            text = row.lstrip()
            canvas.drawString(x + 6 * (len(row) - len(text)), top - 14 * index, text)

    return draw


def wrapped(text, width=70, first="", rest=""):
    return textwrap.wrap(
        text, width, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False
    )


@pytest.mark.slow
def test_a_pdfs_wrapped_lines_are_joined_but_not_its_heading_or_references():
    heading = ["Ada Okafor", "Ms. Reyes", "4 March 2025", "A Later Bell"]
    entries = [
        "Baker, Lena. Sleep and the School Day: What the First Bell Costs a Town. Elm Books, 2019.",
        "Cole, Tom, and Rosa Diaz. Buses, Bells and Budgets. Harbour Press, 2015.",
        "Evans, Jo. Why Mornings Matter to Those Who Must Get Up for Them. The Town Paper, 2020.",
    ]
    rows = [*heading, *(row for text in PARAGRAPHS for row in wrapped(text, 72, first="    "))]
    rows += ["Works Cited", *(row for text in entries for row in wrapped(text, 72, rest="    "))]
    assert lines(drawn(typed(*rows)), "a.pdf") == [*heading, *PARAGRAPHS, "Works Cited", *entries]


def test_a_number_at_a_lines_start_begins_an_item_only_in_a_list():
    text = "The bus comes so early that it is still dark for my brother, who is 12. He hates it:"
    rows = [*wrapped(text), "1. It is cold", "2. It is dark"]
    assert rows[1].startswith("12.")
    assert lines(drawn(typed(*rows)), "a.pdf") == [text, *rows[2:]]


@pytest.mark.parametrize("row_by_row", [True, False])
@pytest.mark.slow
def test_a_pdfs_columns_are_read_one_after_the_other(row_by_row):
    rows = [row for text in PARAGRAPHS for row in wrapped(text, 36, first="  ")]
    height = len(rows) * 2 // 5  # The second page fills only its first column.
    places = [
        (index // height, index % height, row) for index, row in enumerate(rows[: 2 * height])
    ]

    def draw(canvas):
        for column, index, row in sorted(places, key=lambda place: place[1] if row_by_row else 0):
            typed(row, x=60 + 250 * column, top=740 - 14 * index)(canvas)
        canvas.showPage()
        typed(*rows[2 * height :], x=60)(canvas)

    assert lines(drawn(draw), "a.pdf") == PARAGRAPHS


def test_a_drop_cap_joins_its_word_in_a_pdf():
    text = "The council should plant the lot rather than pave it, since a garden feeds us. " * 3
    rows = wrapped(text[1:], 60)

    def draw(canvas):
        canvas.setFont("Courier", 36)
        canvas.drawString(72, 726, "T")
        typed(*rows[:2], x=96)(canvas)
        typed(*rows[2:], top=712)(canvas)

    assert lines(drawn(draw), "a.pdf") == [text.strip()]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["It was a well-", "known plan."], "It was a well-known plan."),
        (["All the stu-", "dents and other students."], "All the students and other students."),
    ],
)
def test_a_hyphen_at_a_lines_end(rows, expected):
    assert lines(drawn(typed(*rows)), "a.pdf") == [expected]


def test_a_raised_letter_ends_no_line():
    def draw(canvas):
        typed("It is the 21")(canvas)
        canvas.setFontSize(6)
        canvas.drawString(144, 745, "st")
        typed("century. We know.", x=157)(canvas)

    assert lines(drawn(draw), "a.pdf") == ["It is the 21st century. We know."]
