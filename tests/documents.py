"""One made-up essay in every format, written by the libraries that users' tools resemble."""

import html
import io
import zipfile

import docx
import odf.opendocument
import odf.style
import odf.text
from PIL import Image
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate

STRUCK = "These splendid, magnificent words were crossed out again by their hesitant author."
W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def _saved(save):
    file = io.BytesIO()
    save(file)
    return file.getvalue()


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def picture():
    return _saved(lambda file: Image.new("RGB", (60, 80), "grey").save(file, "PNG"))


def word(text):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Running head"
    for index, line in enumerate(text.split("\n\n")):
        paragraph = document.add_paragraph(line[:10])
        paragraph.add_run(STRUCK).font.strike = True
        paragraph.add_run(STRUCK).font.hidden = True
        deleted = f"<w:del {W}><w:r><w:delText>{STRUCK}</w:delText></w:r></w:del>"
        rest = f'<w:r><w:t xml:space="preserve">{html.escape(line[10:])}</w:t></w:r>'
        for xml in (deleted, f"<w:ins {W}>{rest}</w:ins>"):
            paragraph._p.append(docx.oxml.parse_xml(xml))
        if not index:
            document.add_comment(paragraph.runs[0], STRUCK)
    return _saved(document.save)


def plain_word(text):
    document = docx.Document()
    document.add_paragraph(text)
    return _saved(document.save)


def word_with_picture(caption):
    document = docx.Document()
    document.add_paragraph(caption)
    document.add_picture(io.BytesIO(picture()))
    return _saved(document.save)


def open_document(text):
    document, struck = (
        odf.opendocument.OpenDocumentText(),
        odf.style.Style(name="T1", family="text"),
    )
    struck.addElement(odf.style.TextProperties(textlinethroughstyle="solid"))
    document.automaticstyles.addElement(struck)
    changes, region, deletion = (
        odf.text.TrackedChanges(),
        odf.text.ChangedRegion(check_grammar=False),
        odf.text.Deletion(),
    )
    deletion.addElement(odf.text.P(text=STRUCK))
    region.addElement(deletion)
    changes.addElement(region)
    document.text.addElement(changes)
    for line in text.split("\n\n"):
        first, _, rest = line.partition(" ")
        paragraph = odf.text.P(text=first)
        paragraph.addElement(odf.text.S())
        paragraph.addElement(odf.text.Span(stylename=struck, text=STRUCK))
        paragraph.addText(rest)
        document.text.addElement(paragraph)
    return _saved(document.write)


def rich_text(text):
    body = "".join(c if c.isascii() else f"\\u{ord(c)}?" for c in text).replace("\n\n", "\\par\n")
    return (
        "{\\rtf1\\ansi\\ansicpg1252{\\fonttbl{\\f0 Arial;}}{\\info{\\author Ada}}{\\header Head}"
        f"\\f0\\fs24 {{\\strike {STRUCK}\\u233?}}{{\\deleted {STRUCK}}}\\strike\\b "
        f"{STRUCK}\\strike0"
        f'{{\\field{{\\*\\fldinst HYPERLINK "x"}}{{\\fldrslt {body[:3]}}}}}{body[3:]}}}'
    ).encode()


def paragraphs(text):
    return "".join(f"<p>{html.escape(line)}</p>" for line in text.split("\n\n"))


def web_page(text):
    return (
        "<!DOCTYPE html><html><head><title>Mine</title><style>.c3{text-decoration:line-through}"
        f"</style><script>var a = '<p>{STRUCK}';</script></head><body><!-- {STRUCK} -->"
        f'<del>{STRUCK}</del>{paragraphs(text)}<span class="c1 c3">{STRUCK}</span></body></html>'
    ).encode()


def markdown(text):
    first, rest = text.split(" ", 1)
    return f"---\nauthor: Ada\n---\n**{first}** ~~{STRUCK}~~ {rest}".encode()


def pdf(text, password=None):
    def header_and_footer(canvas, document):
        canvas.drawString(400, 810, f"Lovelace {document.page}")
        canvas.drawString(290, 30, f"Page {document.page} of 2")

    style = getSampleStyleSheet()["Normal"]
    lines = [html.escape(line) for line in text.split("\n\n")]
    lines[0] = f"<u>{lines[0]}</u> <strike>{STRUCK}</strike>"
    story = [Paragraph(line, style) for line in lines]
    story.insert(1, PageBreak())
    return _saved(
        lambda file: SimpleDocTemplate(file, encrypt=password).build(
            story, header_and_footer, header_and_footer
        )
    )


def drawn(draw):
    """The PDF that `draw` makes on a canvas."""
    canvas = Canvas(io.BytesIO())
    draw(canvas)
    return canvas.getpdfdata()


def scan():
    def draw(canvas):
        canvas.drawImage(ImageReader(io.BytesIO(picture())), 0, 0, 595, 842)
        canvas.drawString(20, 20, "Scanned with a phone")

    return drawn(draw)


WRITERS = {
    ".txt": str.encode, ".md": markdown, ".html": web_page, ".docx": word, ".odt": open_document,
    ".rtf": rich_text, ".pdf": pdf,
}  # fmt: skip
