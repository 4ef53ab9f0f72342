"""The teacher's own grades stand in every output, unless an essay stands under several names."""

import json
import tracemalloc
from dataclasses import replace
from functools import partial

import essays
import lms
import numpy as np
import openpyxl
import pytest
from conftest import rows_of, run
from documents import paragraphs, picture, word
from importers import MoodleAssignment, Participant
from lms import FRESH, PARKS, TAUGHT, parks_results, summary, write_zip

from aes_sdk.classroom import duplicates
from aes_sdk.core.scoring.copies import Hashed
from aes_sdk.core.text.document import Document
from aes_sdk.formats.essays import Essay
from aes_sdk.formats.output.journal import Journal
from aes_sdk.formats.output.rows import Outcome
from aes_sdk.formats.records import Record

pytestmark = pytest.mark.slow
BEST = TAUGHT[5]["text"]
CANVAS = ("--format=canvas", "--overwrite-grades")


@pytest.fixture(autouse=True)
def parks(tmp_path):
    lms.add_parks(tmp_path)


def test_every_output_has_the_teachers_scores(tmp_path):
    rows = [
        {"id": n, "text": text} for n, text in enumerate([*(r["text"] for r in TAUGHT), FRESH[0]])
    ]
    source = essays.write_csv(tmp_path / "in.csv", rows)
    expected = [(row["score"], True) for row in TAUGHT] + [(parks_results()[FRESH[0]].score, False)]
    assert any(round(parks_results()[row["text"]].raw) != row["score"] for row in TAUGHT)

    def score(*options):
        return run("score", source, *PARKS, *options)

    from_csv = rows_of(score().stdout)
    assert [(float(row["score"]), row["graded"] == "true") for row in from_csv] == expected
    from_json = map(json.loads, score("--format=jsonl").stdout.splitlines())
    assert [(row["score"], row["graded"]) for row in from_json] == expected
    lines = score("--format=table").stdout.splitlines()[1:]
    assert [(float(line.split()[2]), "graded by you" in line) for line in lines] == expected
    assert "18 have the score that you gave" in score("-o", tmp_path / "out.xlsx").stderr
    header, *cells = openpyxl.load_workbook(tmp_path / "out.xlsx")["Scores"].values
    assert [(row[2], row[header.index("graded")]) for row in cells] == expected
    upload = score("--format=canvas", "--grade-flagged", "--overwrite-grades")
    assert [float(row["Essay score"]) for row in rows_of(upload.stdout)] == [s for s, _ in expected]
    assert "18 of the grades are your own" in upload.stderr


def test_grades_given_on_the_suggested_sheet_come_back_to_their_students(tmp_path):
    forms = {
        "a.docx": lambda text: word(f"Ada Lovelace\n\n{text}"),
        "b.html": lambda text: paragraphs(text.replace(". ", ".\n\n")),
        "c.txt": lambda text: f"Name: Ada\r\n\r\n{text}",
    }
    files = {}
    for user, text in enumerate(FRESH[:12], 101):
        name, save = list(forms.items())[user % 3]
        files[f"lovelaceada_{user}_9_{name}"] = save(text)
    source, sheet = write_zip(tmp_path / "in.zip", files), tmp_path / "sheet.csv"
    run("prompt", "suggest", source, "-n", 9, "-o", sheet, *PARKS[:2])
    picked = [row | {"score": n % 6 + 1} for n, row in enumerate(rows_of(sheet.read_text()))]
    run("prompt", "add", "picked", essays.write_csv(sheet, picked), "--scale=1:6", *PARKS[:2])
    rows = rows_of(run("score", source, *PARKS[:2], "--prompt=picked").stdout)
    assert {row["id"]: int(row["score"]) for row in rows if row["graded"] == "true"} == {
        row["id"]: row["score"] for row in picked
    }


def copied_class():
    """The first and last of 100 students hand in one graded essay, and two an ungraded one."""
    texts = [row["text"] for row in essays.graded("parks", 100, seed=2)]
    texts[40], texts[50], texts[99] = (
        BEST,
        TAUGHT[1]["text"],
        paragraphs(BEST.replace(". ", ".\n\n")),
    )
    texts[60] = texts[61]
    return [{"id": str(n), "text": text} for n, text in enumerate(texts)]


def test_every_copy_of_a_graded_essay_needs_review(tmp_path, monkeypatch):
    monkeypatch.setattr("aes_sdk.formats.output.rows._HELD_IN_MEMORY", 1000)
    lines = "".join(json.dumps(row) + "\n" for row in copied_class())
    rows = rows_of(run("score", "-", *PARKS, stdin=lines).stdout)
    assert [row["id"] for row in rows] == [str(n) for n in range(100)]
    copies = [row for row in rows if "duplicate" in row["flags"]]
    assert {row["id"]: row["copies"] for row in copies} == {
        "40": "99", "99": "40", "60": "61", "61": "60",
    }  # fmt: skip
    assert {(row["needs_review"], row["graded"]) for row in copies} == {("true", "false")}
    assert [row["id"] for row in rows if row["graded"] == "true"] == ["50"]


def test_a_resumed_run_flags_a_copy_from_before_the_stop(tmp_path, monkeypatch):
    source, output = essays.write_csv(tmp_path / "in.csv", copied_class()), tmp_path / "out.csv"
    add = Journal.add

    def stop_after_64(journal, results):
        if journal.count >= 64:
            raise KeyboardInterrupt
        add(journal, results)

    with monkeypatch.context() as patch:
        patch.setattr(Journal, "add", stop_after_64)
        run("score", source, *PARKS, "-o", output, status=130)
    assert "Resuming after 64" in run("score", source, *PARKS, "-o", output, "--resume").stderr
    assert output.read_text() == run("score", source, *PARKS).stdout
    assert output.read_text().count("duplicate") == 4


def test_a_copy_is_held_back_but_ones_own_second_file_is_no_copy(tmp_path):
    essay = TAUGHT[2]["text"]
    files = {"ada_1_11_a.txt": BEST, "ben_2_12_a.docx": word(BEST)}
    files |= {"cy_3_13_a.txt": essay, "cy_3_14_a.docx": word(essay)}
    source = write_zip(tmp_path / "in.zip", files)
    flags = [row["flags"].split(";")[-1] for row in rows_of(run("score", source, *PARKS).stdout)]
    assert flags == ["duplicate", "duplicate", "several_files", "several_files"]
    done = run("score", source, *PARKS, *CANVAS)
    assert summary(done.stderr)[1] >= {1, 2} and "duplicate" in done.stderr
    done = run("score", source, *PARKS, *CANVAS, "--grade-flagged")
    assert done.stdout.endswith("cy,3,,3\n")


def test_a_groups_members_are_no_copies_but_another_group_is(tmp_path):
    texts = {"Red": TAUGHT[2]["text"], "Blue": BEST, "Green": BEST}
    groups = ["Red", "Red", "Blue", "Green"]
    people = {
        n: Participant(f"S{n}", text=texts[team], group=team) for n, team in enumerate(groups)
    }
    (tmp_path / "sheet.csv").write_text(MoodleAssignment(people).export(), encoding="utf-8")
    rows = rows_of(run("score", tmp_path / "sheet.csv", *PARKS).stdout)
    assert [row["flags"] for row in rows] == ["", "", "duplicate", "duplicate"]


def test_a_flagged_essay_gets_the_teachers_grade_and_no_other(tmp_path):
    hiding = f'{paragraphs(TAUGHT[2]["text"])}<p style="display:none">{FRESH[5]}</p>'
    files = {"ada_1_11_a.txt": FRESH[0], "ada_1_12_b.txt": BEST, "ada_1_13_c.png": picture()}
    source = write_zip(tmp_path / "in.zip", files | {"ben_2_14_a.html": hiding})
    held = run("score", source, *PARKS, *CANVAS, status=1).stderr
    assert "ada: handed in 3 files or texts; --grade-flagged enters your own score of 6" in held
    assert "ben:" not in held
    done = run("score", source, *PARKS, *CANVAS, "--grade-flagged", status=1)
    assert done.stdout.splitlines()[1:] == ["ada,1,,6", "ben,2,,3"]


def test_results_wait_for_a_late_copy_in_bounded_memory(monkeypatch):
    class Hashing:
        graded = ()

        def hashed(self, text):
            seed = int(text[:5]) % 959
            return Hashed(
                str(seed), np.random.default_rng(seed).integers(2**32, size=3000, dtype="u4")
            )

    def chunks(count):
        for start in range(0, count, 16):
            yield [
                Outcome(
                    Essay(str(n), None, Document(f"{n:5}" * 6000), Record("")),
                    replace(parks_results()[BEST], graded=False),
                )
                for n in range(start, start + 16)
            ]

    monkeypatch.setattr("aes_sdk.formats.output.rows._HELD_IN_MEMORY", 2**20)
    flag = partial(duplicates.flag_duplicates, engine=None, originals=lambda _: Hashing())
    list(flag(chunks(32)))  # What is loaded on first use must not count.
    tracemalloc.start()
    try:
        held = flag(chunks(960))
        flagged = [essay.id for scored in held for essay, result, _ in scored if result.flags]
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert flagged == ["0", "959"] and peak < 5 * 2**20  # Essays and hashes are 40 MB.
