"""Essay files in every format, HTML fragments, and files that hold no essay."""

import html
import random
import zipfile

import documents
import pytest
from conftest import example, rows_of, run
from documents import STRUCK, WRITERS, W, zipped
from hypothesis import given, settings
from hypothesis import strategies as st

from aes_sdk import InputError
from aes_sdk.io import limits
from aes_sdk.io.documents import read_document
from aes_sdk.io.documents.pdf import _mended
from aes_sdk.io.submissions import mark_name
from aes_sdk.text.admission import normalise
from aes_sdk.text.markup import as_document

ESSAY = example("amara").strip() + " At the café, “x < y” & I <3 sleep."
seeded = settings(derandomize=True, deadline=None, database=None)


def read(content, name):
    return normalise(read_document(content, name, print).document)


@pytest.mark.parametrize("suffix", WRITERS)
def test_the_same_essay_gets_the_same_score_in_every_format(tmp_path, default, suffix):
    path = tmp_path / f"essay{suffix.upper()}"
    path.write_bytes(WRITERS[suffix](ESSAY))
    assert read(path.read_bytes(), path.name) == normalise(ESSAY)
    (row,) = rows_of(run("score", path).stdout)
    assert float(row["raw"]) == default.score(ESSAY).raw


def test_a_file_is_read_as_what_it_is():
    assert read(documents.rich_text(ESSAY), "a.doc") == read(documents.word(ESSAY), "a.pdf")


def test_a_fragment_scores_as_its_text(scorer):
    extras = '<link rel="stylesheet" href="a.css"><script src="a.js"></script>'
    picture = f'<img src="data:image/png;base64,{"A" * 300_000}">'
    fragment = f"{extras}{documents.paragraphs(ESSAY)}<s>{STRUCK}</s>{picture}"
    assert scorer.score(fragment) == scorer.score(ESSAY)
    assert scorer.score("<p>&nbsp;</p><p><br></p>").flags == ("blank",)


@pytest.mark.parametrize(
    "text",
    [
        "If x < y and y > z, then <3 is a heart.", "If a<b and c>d, then a<i>j.", "AT&T &amp; co",
        "Use the <p> tag, or a <br> there.", "<insert title> is my essay.", "To <me@example.org>",
        "<b is less than a>", "<3 <3 </3", "Open with <title> and close with </title> there.",
    ],
)  # fmt: skip
def test_plain_text_keeps_every_character(text):
    assert as_document(text) == normalise(text) == text


@pytest.mark.parametrize(
    ("fragment", "seen"),
    [
        ("One<br>two<br />three", "One two three"),
        ("Write <b>bold</b>, or a <script> tag.", "Write bold, or a <script> tag."),
        ("<p> Spaced </p>", "Spaced"),
        ("<p>One<p>two x < y", "One two x < y"),
        ('<p title="a<b">x<y</p><p>z</p>', "x<y z"),
        ("Un<b>believ</b>able &lt;3&nbsp;it", "Unbelievable <3 it"),
        (
            '<p hidden>a<p>b <span style="text-decoration: line-through">c <i>d</i></span>e</p>',
            "b e",
        ),
        ("<div><del>a</div>b</p></span><![if x]>c<![what]>", "b c"),
        ("<table><tr><td>a</td><td>b</td></tr></table><ul><li>c<li>d</ul>", "a b c d"),
    ],
)
def test_html_gives_what_a_reader_sees(fragment, seen):
    assert normalise(fragment) == seen


@seeded
@given(st.text("ab <>&;/\"'=p3", max_size=30))
def test_escaped_text_comes_back_whole(text):
    assert as_document(f"<p>{html.escape(text)}</p>") == text.strip()


@seeded
@given(
    st.lists(
        st.sampled_from(["<", ">", "</", "<![", "<!--", "p", "del", "&#", "9", '"', " ", "<p>"])
    )
)
def test_no_markup_breaks_the_parser(pieces):
    assert len(as_document("".join(pieces))) <= 2 * len("".join(pieces))


def test_a_heading_with_the_name_is_left_out_but_no_sentence():
    body = (
        "My name is Ada Lovelace.\nAda Lovelace wrote a long note on engines and what they might do"
    )
    for name in ("Ada Lovelace", "lovelaceada", "Lovelace, Ada"):
        marked = mark_name(as_document(f"Title\nBy Ada Lovelace\n{body}"), name)
        assert marked.spans == (("heading", 6, 21),)
    assert mark_name(as_document(f"Name: Ada\n{body}"), "").spans == (("heading", 0, 9),)


def docx_of(body):
    return zipped({"word/document.xml": body})


NO_ESSAY = {
    "scan.pdf": (documents.scan(), "scan"),
    "locked.pdf": (documents.pdf(ESSAY, "secret"), "password"),
    "cut.pdf": (documents.pdf(ESSAY)[:600], "damaged"),
    "photo.jpg": (b"\xff\xd8\xff", "picture"),
    "photo.txt": (documents.picture(), "picture"),
    "pasted.docx": (documents.word_with_picture("My essay"), "picture"),
    "locked.docx": (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "password"),
    "locked.odt": (zipped({"META-INF/manifest.xml": "<m><encryption-data/></m>"}), "password"),
    "empty.docx": (b"", "empty"),
    "cut.docx": (documents.word(ESSAY)[:2000], "damaged"),
    "cut.rtf": (documents.rich_text(ESSAY)[:900], "cut off"),
    "link.txt": (b"Here it is: https://example.org/my-essay", "link"),
    "link.html": (b'<p><a href="https://example.org">My essay</a></p>', "link"),
    "more.zip": (zipped({"a.txt": ESSAY}), "nested zip"),
    "essay.pages": (b"PK", "Save the essay as"),
    "entities.docx": (docx_of('<!DOCTYPE d [<!ENTITY a "aaaa">]><d>&a;</d>'), "entities"),
    "deep.docx": (docx_of("<a>" * 5000), "nesting"),
    "large.docx": (docx_of(f"<w:document {W}>{' ' * limits.MARKUP}</w:document>"), "30 MB"),
}


def test_a_file_without_an_essay_gets_a_reason_and_no_score(tmp_path):
    for name, (content, _) in NO_ESSAY.items():
        (tmp_path / name).write_bytes(content)
    rows = {row["id"]: row for row in rows_of(run("score", tmp_path, status=1).stdout)}
    assert set(rows) == set(NO_ESSAY)
    for name, (_, reason) in NO_ESSAY.items():
        assert (rows[name]["score"], rows[name]["flags"]) == ("", "unreadable")
        assert reason in rows[name]["error"].removeprefix(f"{tmp_path}/{name}")


def test_a_hyphen_at_a_lines_end():
    assert _mended("A months\xadlong, well-\nknown plan") == "A months-long, well-known plan"
    broken = "Stu\xaddents rest. Students sle\xadep in well\xadlit, well-lit rooms"
    assert _mended(broken) == "Students rest. Students sleep in well-lit, well-lit rooms"


def test_a_slow_pdf_costs_only_its_row(monkeypatch):
    monkeypatch.setattr(limits, "PDF_SECONDS", 0)
    with pytest.raises(InputError, match="limits on time"):
        read(documents.pdf(ESSAY), "a.pdf")


def _mangled(content, rng):
    damaged = bytearray(content)
    for _ in range(rng.randint(1, 6)):
        at = rng.randrange(len(damaged))
        damaged[at : at + rng.randint(0, 9)] = rng.choice(
            [b"", b"{", b"}", b"\\", b"<", rng.randbytes(4)]
        )
    return bytes(damaged)


@pytest.mark.parametrize("suffix", WRITERS)
def test_damage_gives_text_or_an_input_error(tmp_path, suffix):
    rng, content, outcomes = random.Random(suffix), WRITERS[suffix](ESSAY), []
    (tmp_path / "a").write_bytes(content)
    for round_ in range(12 if suffix == ".pdf" else 150):
        damaged = _mangled(content, rng)
        if round_ % 2 and zipfile.is_zipfile(tmp_path / "a"):  # Past the zip's own checksum.
            part = "content.xml" if suffix == ".odt" else "word/document.xml"
            with zipfile.ZipFile(tmp_path / "a") as archive:
                damaged = zipped({part: _mangled(archive.read(part), rng)})
        try:
            outcomes.append(read(damaged, f"a{suffix}"))
        except InputError as error:
            outcomes.append(str(error))
    assert all(len(outcome) < 3 * len(ESSAY) for outcome in outcomes)
    assert len(set(outcomes)) > 1
