"""Essay files in every format, HTML fragments, and files that hold no essay."""

import random
import zipfile

import documents
import pytest
from conftest import example, rows_of, run
from documents import STRUCK, WRITERS, W, zipped

from aes_sdk import InputError
from aes_sdk.core.text.admission import normalise
from aes_sdk.core.text.markup import as_document
from aes_sdk.formats import limits
from aes_sdk.formats.documents import mark_name, read_document

ESSAY = example("amara").strip() + " At the café, “x < y” & I <3 sleep."


def read(content, name):
    return normalise(read_document(content, name, print).document)


@pytest.mark.slow
def test_the_same_essay_gets_the_same_score_in_every_format(tmp_path, default):
    for suffix, write in WRITERS.items():
        (tmp_path / f"essay{suffix.upper()}").write_bytes(content := write(ESSAY))
        assert read(content, f"essay{suffix.upper()}") == normalise(ESSAY), suffix
    scores = [float(row["raw"]) for row in rows_of(run("score", tmp_path).stdout)]
    assert scores == [default.score(ESSAY).raw] * len(WRITERS)


def test_a_file_is_read_as_what_it_is():
    assert read(documents.rich_text(ESSAY), "a.doc") == read(documents.word(ESSAY), "a.pdf")


@pytest.mark.slow
def test_a_fragment_scores_as_its_text(scorer):
    extras = '<link rel="stylesheet" href="a.css"><script src="a.js"></script>'
    picture = f'<img src="data:image/png;base64,{"A" * 300_000}">'
    fragment = f"{extras}{documents.paragraphs(ESSAY)}<s>{STRUCK}</s>{picture}"
    assert scorer.score(fragment) == scorer.score(ESSAY)
    assert scorer.score("<p>&nbsp;</p><p><br></p>").flags == ("blank",)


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


@pytest.mark.slow
def test_a_file_without_an_essay_gets_a_reason_and_no_score(tmp_path):
    for name, (content, _) in NO_ESSAY.items():
        (tmp_path / name).write_bytes(content)
    rows = {
        row["id"]: row for row in rows_of(run("score", tmp_path, "--model=fast", status=1).stdout)
    }
    assert set(rows) == set(NO_ESSAY)
    for name, (_, reason) in NO_ESSAY.items():
        assert (rows[name]["score"], rows[name]["flags"]) == ("", "unreadable")
        assert reason in rows[name]["error"].removeprefix(f"{tmp_path}/{name}")


def test_a_slow_pdf_costs_only_its_row(monkeypatch):
    monkeypatch.setattr(limits, "PDF_SECONDS", 0)
    with pytest.raises(InputError, match="limits on time"):
        read(documents.pdf(ESSAY), "a.pdf")


def _mangled(content, rng):
    damaged = bytearray(content)
    for _ in range(rng.randint(1, 6)):
        position = rng.randrange(len(damaged))
        damaged[position : position + rng.randint(0, 9)] = rng.choice(
            [b"", b"{", b"}", b"\\", b"<", rng.randbytes(4)]
        )
    return bytes(damaged)


@pytest.mark.parametrize("suffix", WRITERS)
@pytest.mark.slow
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
