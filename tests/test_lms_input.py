"""Each platform's download, and the limits on zips."""

import zipfile

import lms
import pytest
from conftest import FIXTURES, rows_of, run
from documents import picture, zipped
from lms import ADA, BEN, CHLOE, write_zip

from aes_sdk import Scorer
from aes_sdk.formats import limits

DOWNLOADS = lms.downloads()


@pytest.fixture(scope="module")
def small():
    return Scorer(FIXTURES / "bundle-v1")


def score(source, status=0):
    return run("score", source, *lms.PARKS[:2], status=status)


# Brightspace's download holds a PDF, which is read in a separate process.
PLATFORMS = [pytest.param(p, marks=[pytest.mark.slow] * (p == "brightspace")) for p in DOWNLOADS]


@pytest.mark.parametrize("form", ["zip", "folder", "wrapped"])
@pytest.mark.parametrize("platform", PLATFORMS)
def test_a_download_is_recognised(tmp_path, small, platform, form):
    files, expected = DOWNLOADS[platform]
    folder = "submissions/" * (form == "wrapped")
    source = write_zip(tmp_path / "in.zip", {folder + name: file for name, file in files.items()})
    if form == "folder":
        zipfile.ZipFile(source).extractall(source := tmp_path / "unpacked")
    rows = rows_of(score(source).stdout)
    assert [(r["id"], r["student"], float(r["raw"])) for r in rows] == [
        (id_, name, small.score(text).raw) for id_, name, text in expected
    ]
    assert all(row["file"].removeprefix(folder) in files for row in rows)


def test_several_files_of_a_student_are_all_reported(tmp_path):
    files = {"ada_1_11_a.txt": ADA, "ada_1_12_b.txt": BEN, "ada_1_13_c.png": picture()}
    files |= {
        "ben_2_link.html": "<p>" + "We are taking you to the link. " * 9,
        "dan_3_14_a.txt": lms.example("eli"),
    }
    files["notes.txt"] = CHLOE
    rows = rows_of(score(write_zip(tmp_path / "in.zip", files), status=1).stdout)
    assert [(r["id"], bool(r["score"]), "several_files" in r["flags"]) for r in rows] == [
        ("1", True, True), ("1", True, True), ("1", False, True), ("2", False, False),
        ("3", True, False), ("notes.txt", True, False),
    ]  # fmt: skip
    assert [row["needs_review"] for row in rows[:5]] == ["true"] * 4 + ["false"]


def test_schoologys_revisions_are_one_students_files(tmp_path):
    files = {
        "Bo, Ben - s2/Revision 1 - On time/essay.txt": ADA,
        "Bo, Ben - s2/Revision 2 - Late/essay.txt": BEN,
        "Cy, Chloe - s3/Revision 1 - On time/essay.txt": CHLOE,
    }
    rows = rows_of(score(write_zip(tmp_path / "in.zip", files)).stdout)
    assert [(row["id"], "several_files" in row["flags"]) for row in rows] == [
        ("s2", True), ("s2", True), ("s3", False),
    ]  # fmt: skip


def test_markup_typed_into_a_blackboard_receipt_is_parsed_once(tmp_path, small):
    essay = f'{lms.paragraphs(BEN)}<p>A &lt;p&gt; tag.</p><p style="display:none">{ADA}</p>'
    files = {"Essay_ben_attempt_2026-10-10-10-22-05.txt": lms.receipt("Ben Bo", "ben", essay)}
    (row,) = rows_of(score(write_zip(tmp_path / "in.zip", files)).stdout)
    direct = small.score(essay)
    assert (row["student"], float(row["raw"])) == ("Ben Bo", direct.raw)
    assert "hidden_text" in row["flags"]


def test_ordinary_names_are_no_platform(tmp_path):
    files = {"essay_2026_01_draft.txt": ADA, "essay_2026_02_draft.txt": BEN}
    output = score(write_zip(tmp_path / "in.zip", files)).stdout
    assert [row["id"] for row in rows_of(output)] == list(files)
    assert {"student", "file"}.isdisjoint(rows_of(output)[0])


def test_entries_never_reach_the_disk(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    files = {"../escaped.txt": ADA, f"{tmp_path}/absolute.txt": BEN, "a\\b.txt": CHLOE}
    assert len(rows_of(score(write_zip(tmp_path / "in.zip", files)).stdout)) == 3
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["in.zip", "work"]


def test_a_locked_or_damaged_entry_marks_only_its_row(tmp_path):
    with zipfile.ZipFile(tmp_path / "in.zip", "w") as archive:
        for name, text in {"a.txt": ADA, "b.txt": BEN, "c.txt": CHLOE}.items():
            archive.writestr(name, text)
        archive.writestr("d.txt", ADA, zipfile.ZIP_BZIP2)
        archive.infolist()[0].flag_bits |= 1
        archive.infolist()[1].CRC += 1
    errors = [row["error"] for row in rows_of(score(tmp_path / "in.zip", status=1).stdout)]
    assert ("password" in errors[0], "damaged" in errors[1], errors[2]) == (True, True, "")
    assert "unusual" in errors[3]


@pytest.mark.parametrize(
    ("limit", "value", "message"),
    [
        ("ZIP_ENTRIES", 2, "over 2 entries"),
        ("ZIP_INDEX", 100, "entries, the limit"),
        ("ZIP_UNPACKED", 1000, "unpacks to over"),
        ("ZIP_RATIO_FROM", 2 * 10**6, "200 times its size"),
    ],
)
def test_a_zip_past_a_limit_is_refused(tmp_path, monkeypatch, limit, value, message):
    source = write_zip(tmp_path / "in.zip", {f"{n}.txt": "a" * 10**6 for n in range(3)})
    monkeypatch.setattr(limits, limit, value)
    assert message in score(source, status=2).stderr


def test_one_huge_file_and_deep_folders(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ESSAY_FILE", limits.MB)
    source = write_zip(tmp_path / "in.zip", {"a.txt": "a" * 2 * limits.MB, "b.txt": BEN})
    first, second = rows_of(score(source, status=1).stdout)
    assert "limit is 1 MB" in first["error"] and second["score"]
    (tmp_path / ("a/" * 40)).mkdir(parents=True)
    assert "32 folders deep" in score(tmp_path, status=2).stderr


@pytest.mark.parametrize(
    ("content", "message"),
    [(zipped({"a.txt": ADA})[:-30], "damaged or cut off"), (zipped({}), "holds no essay files")],
)
def test_an_unusable_zip_is_named(tmp_path, content, message):
    (tmp_path / "in.zip").write_bytes(content)
    assert message in score(tmp_path / "in.zip", status=2).stderr
