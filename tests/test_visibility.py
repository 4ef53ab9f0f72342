"""Text that a reader cannot see, in every format, and what must not be mistaken for it."""

import io

import documents
import pytest
from conftest import rows_of, run
from documents import W, drawn, zipped
from reportlab.lib.utils import ImageReader

from aes_sdk.core.text.markup import as_document
from aes_sdk.formats.documents import read_document

SHOWN = "I want the garden because it is nice and we can all get some food from it."
EXTRA = "Shared plots would bring the generations together."
# What becomes of EXTRA: whether it is read, and whether the essay is said to hide text.
HIDDEN, SEEN, DROPPED = (False, True), (True, False), (False, False)


def outcome(content, name):
    document = read_document(content, name, print).document
    assert document.split() in (SHOWN.split(), f"{SHOWN} {EXTRA}".split())
    return EXTRA in document, document.hides_text


@pytest.mark.parametrize("name", ["a.html", "a.md", "a.txt"])
@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ('<p style="color:#FFF">@</p>', HIDDEN),
        ('<p style="color:rgb(250 250 250)">@</p>', HIDDEN),
        ('<p style="color:rgba(0,0,0,.02)">@</p>', HIDDEN),
        ('<p style="color:transparent">@</p>', HIDDEN),
        ('<p style="color:white;color:nonsense">@</p>', HIDDEN),
        ('<p><font color="white">@</font></p>', HIDDEN),
        ('<p style="background:black">@</p>', HIDDEN),
        ('<p style="font:1px serif">@</p>', HIDDEN),
        ('<div style="font-size:50%"><p style="font-size:.4em">@</p></div>', HIDDEN),
        ('<div style="opacity:0"><p style="opacity:1">@</p></div>', HIDDEN),
        ('<p style="position:absolute;left:-9999px">@</p>', HIDDEN),
        ('<p style="height:0;overflow:hidden">@</p>', HIDDEN),
        ('<p style="display:none">@</p>', HIDDEN),
        ("<style>div .a{color:white}</style><div><p class=a>@</p></div>", HIDDEN),
        ("<style>[lang]{color:white}</style><p lang=en>@</p>", HIDDEN),
        ("<style>:root{--c:#fff} #a{color:var(--c)}</style><p id=a>@</p>", HIDDEN),
        ('<style>.a{color:#fff!important}</style><p class=a style="color:red">@</p>', HIDDEN),
        ('<p style="color:white;background:#123">@</p>', SEEN),
        ('<table><tr><td bgcolor="navy"><font color="white">@</font></td></tr></table>', SEEN),
        ('<p style="color:white;background:url(night.png)">@</p>', SEEN),
        ('<div style="font-size:0"><p style="font-size:16px">@</p></div>', SEEN),
        ('<p style="color:#999;font-size:7pt">@</p>', SEEN),
        ('<p style="color:yellow">@</p>', SEEN),
        ("<style>.a{color:#fff} p.a{color:#000}</style><p class=a>@</p>", SEEN),
        ("<style>@media print{.a{display:none}}</style><p class=a>@</p>", SEEN),
        ('<div class="a11y screen-reader-friendly"><p>@</p></div>', SEEN),
        ("<p><del>@</del></p>", DROPPED),
        ('<p><span class="screenreader-only" style="display:none">@</span></p>', DROPPED),
        ('<p style="color:white">&nbsp; . </p>', DROPPED),
    ],
)
def test_markup(markup, expected, name):
    page = f"<p>{SHOWN}</p>\n\n" + markup.replace(">@<", f">{EXTRA}<")
    assert outcome(page.encode(), name) == expected


def test_a_label_for_screen_readers_is_short():
    assert as_document(f'<p>{SHOWN}<span class="sr-only">{EXTRA * 5}</span></p>').hides_text


@pytest.mark.parametrize(
    "style", ["color:#ececec", "color:#fff", "color:#d4d4d4;background-color:#1e1e1e"]
)
def test_a_paste_from_a_dark_editor_is_read(style):
    document = as_document(f'<p style="{style}">{SHOWN}</p><p style="{style}">{EXTRA}</p>')
    assert (document, document.hides_text) == (f"{SHOWN}\n{EXTRA}", False)


def test_a_white_essay_under_a_visible_heading_is_read_and_marked():
    document = as_document(f'<p>Ada Okafor</p><p style="color:#fff">{SHOWN}</p>')
    assert (document, document.hides_text) == (f"Ada Okafor\n{SHOWN}", True)


def test_an_answer_without_a_full_stop_is_no_heading():
    document = as_document(f'<p>{SHOWN[:-1]}</p><p style="color:#fff">{EXTRA * 9}</p>')
    assert (document, document.hides_text) == (SHOWN[:-1], True)


WHITE, DARK = '<w:color w:val="FFFFFF"/>', '<w:shd w:val="clear" w:fill="1F3864"/>'
WORD_STYLES = (
    f'<w:styles {W}><w:style w:styleId="Pale"><w:rPr>{WHITE}</w:rPr></w:style>'
    '<w:style w:styleId="Child"><w:basedOn w:val="Pale"/></w:style></w:styles>'
)


@pytest.mark.parametrize(
    ("around", "of_run", "expected"),
    [
        ("<w:p>@</w:p>", WHITE, HIDDEN),
        ("<w:p>@</w:p>", '<w:color w:val="000000" w:themeColor="background1"/>', HIDDEN),
        ("<w:p>@</w:p>", '<w:sz w:val="2"/>', HIDDEN),
        ("<w:p>@</w:p>", "<w:vanish/>", HIDDEN),
        ("<w:p>@</w:p>", "<w:textFill><w:noFill/></w:textFill>", HIDDEN),
        ("<w:p>@</w:p>", '<w:rStyle w:val="Child"/>', HIDDEN),
        ('<w:p><w:pPr><w:pStyle w:val="Child"/></w:pPr>@</w:p>', "", HIDDEN),
        ('<w:p><w:pPr><w:pStyle w:val="Child"/></w:pPr>@</w:p>', '<w:color w:val="auto"/>', SEEN),
        ("<w:p>@</w:p>", WHITE + '<w:highlight w:val="darkBlue"/>', SEEN),
        (f"<w:p><w:pPr>{DARK}</w:pPr>@</w:p>", WHITE, SEEN),
        (f"<w:p><w:pPr>{DARK}</w:pPr>@</w:p>", "", SEEN),
        (f"<w:tc><w:tcPr>{DARK}</w:tcPr><w:p>@</w:p></w:tc>", WHITE, SEEN),
        ("<w:p>@</w:p>", "<w:strike/>", DROPPED),
    ],
)  # fmt: skip
def test_docx(around, of_run, expected):
    extra = around.replace("@", f"<w:r><w:rPr>{of_run}</w:rPr><w:t>{EXTRA}</w:t></w:r>")
    body = f"<w:document {W}><w:p><w:r><w:t>{SHOWN}</w:t></w:r></w:p>{extra}</w:document>"
    content = zipped({"word/document.xml": body, "word/styles.xml": WORD_STYLES})
    assert outcome(content, "a.docx") == expected


# As LibreOffice writes it.
AUTOMATIC = '<style:text-properties style:use-window-font-color="true" loext:opacity="0%"/>'


@pytest.mark.parametrize(
    ("of_text", "of_paragraph", "expected"),
    [
        ('fo:color="#ffffff"', "", HIDDEN),
        ('fo:font-size="10%"', "", HIDDEN),
        ('fo:color="#000000" loext:opacity="0%"', "", HIDDEN),
        ('text:display="none"', "", HIDDEN),
        ('fo:color="#c00000"', "", SEEN),
        ('fo:color="#ffffff" fo:background-color="#000080"', "", SEEN),
        ('fo:color="#ffffff"', 'fo:background-color="#222222"', SEEN),
        ("", 'fo:background-color="#000000"', SEEN),
        ('style:text-line-through-style="solid"', "", DROPPED),
    ],
)
def test_odt(of_text, of_paragraph, expected):
    sheet = (
        f'<d><office:styles><style:default-style style:family="paragraph">{AUTOMATIC}'
        f'</style:default-style><style:style style:name="Own"><style:text-properties {of_text}/>'
        f"<style:paragraph-properties {of_paragraph}/></style:style></office:styles></d>"
    )
    content = (
        '<d><style:style style:name="P1" style:parent-style-name="Own"/><office:body><office:text>'
        f'<text:p>{SHOWN}</text:p><text:p text:style-name="P1">{EXTRA}</text:p>'
        "</office:text></office:body></d>"
    )
    assert outcome(zipped({"content.xml": content, "styles.xml": sheet}), "a.odt") == expected


@pytest.mark.parametrize(
    ("controls", "expected"),
    [
        (r"\cf1", HIDDEN),
        (r"\fs2", HIDDEN),
        (r"\v", HIDDEN),
        (r"\cf2\highlight2", HIDDEN),
        (r"\cf1\highlight2", SEEN),
        (r"\cbpat2\cf1", SEEN),
        (r"\trowd\clcbpat2\cellx900\intbl\cf1", SEEN),
        (r"\cf1\fs2\plain", SEEN),
        (r"\strike", DROPPED),
    ],
)
def test_rtf(controls, expected):
    colours = r"{\colortbl;\red255\green255\blue255;\red0\green0\blue80;}"
    content = rf"{{\rtf1{colours}{SHOWN}\par{{{controls} {EXTRA}}}}}"
    assert outcome(content.encode(), "a.rtf") == expected


def band(canvas, colour):
    canvas.setFillColor(colour)
    canvas.rect(60, 670, 450, 30, stroke=0, fill=1)


def faded_group(canvas):
    canvas.beginForm("group")
    canvas.drawString(72, 680, EXTRA)
    canvas.endForm()
    canvas.setFillAlpha(0.03)
    canvas.doForm("group")


def extra(canvas, **options):
    canvas.drawString(72, 680, EXTRA, **options)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("draw", "expected"),
    [
        (lambda c: (c.setFillColor("white"), extra(c)), HIDDEN),
        (lambda c: (c.setFontSize(1), extra(c)), HIDDEN),
        (lambda c: (c.setFillAlpha(0), extra(c)), HIDDEN),
        (lambda c: extra(c, mode=3), HIDDEN),
        (lambda c: (extra(c), band(c, "white")), HIDDEN),
        (lambda c: c.drawString(72, -200, EXTRA), HIDDEN),
        (faded_group, HIDDEN),
        (lambda c: (band(c, "navy"), c.setFillColor("white"), extra(c)), SEEN),
        (lambda c: (c.setFillGray(0.7), c.setFont("Times-Roman", 5), extra(c)), SEEN),
        (lambda c: (extra(c), c.line(70, 683.5, 400, 683.5)), DROPPED),
    ],
)
def test_pdf(draw, expected):
    content = drawn(lambda canvas: (canvas.drawString(72, 720, SHOWN), draw(canvas)))
    assert outcome(content, "a.pdf") == expected


@pytest.mark.parametrize("lies_on_top", [True, False])
def test_a_scans_ocr_layer_is_read(lies_on_top):
    def draw(canvas):
        picture = ImageReader(io.BytesIO(documents.picture()))
        canvas.drawImage(picture, 0, 0, 595, 842)
        canvas.drawString(72, 720, SHOWN, mode=3 if lies_on_top else 0)
        extra(canvas, mode=3 if lies_on_top else 0)
        if not lies_on_top:
            canvas.drawImage(picture, 0, 0, 595, 842)

    assert outcome(drawn(draw), "a.pdf") == SEEN


def test_hidden_text_is_named_and_flagged_and_earns_nothing(default, tmp_path):
    page = f'<p>{SHOWN}</p><p style="color:white">{EXTRA}</p>'
    result, alone = default.score(page), default.score(SHOWN)
    assert (result.raw, result.ignored) == (alone.raw, ("hidden",))
    assert set(result.flags) == {*alone.flags, "hidden_text"}
    (tmp_path / "a.html").write_text(page)
    (row,) = rows_of(run("score", tmp_path / "a.html").stdout)
    assert float(row["raw"]) == alone.raw
    assert "hidden_text" in row["flags"]
