"""What each platform's download looks like, filled with the example essays."""

import csv
import io
import os
import re
import shutil
from functools import cache

import essays
import pytest
from conftest import FIXTURES, example, run
from documents import paragraphs, pdf, word, zipped

from aes_sdk import Scorer

ADA, BEN, CHLOE, DEV = map(example, ("amara", "ben", "chloe", "dev"))


def text_entry(student, text):
    heading = f"Essay 1: Late start: {student}"
    return (
        f"<!DOCTYPE html><html><head><meta charset='utf-8'><title>{heading}</title></head><body>"
        f'<h1>{heading}</h1>\n<div style="width: 500px">{paragraphs(text)}</div></body></html>'
    )


def receipt(student, username, typed=None):
    typed = typed or "There is no student submission text data for this assignment."
    return (
        f"Name: {student} ({username})\r\nAssignment: Late_start\r\nDate Submitted: Friday\r\n\r\n"
        f"Submission Field:\r\n{typed}\r\n\r\nComments:\r\nNone.\r\n\r\nFiles:\r\nNone.\r\n"
    )


def downloads():
    """Each platform's files, and the id, name and essay that every row must have."""
    junk = {"__MACOSX/._a.docx": "x", "~$essay.docx": "x", ".DS_Store": "x"}
    stamp = "attempt_2026-10-10-10-22-05"
    return {
        "canvas": (
            junk | {
                "lovelaceada_LATE_101_9001_2026_draft.docx": word(f"Ada Lovelace\n\n{ADA}"),
                "ñúñez_ben_102_text.html": text_entry("Ben Ñúñez", BEN),
            },
            [("101", "lovelaceada", ADA), ("102", "Ben Ñúñez", BEN)],
        ),
        "anonymous": (
            {"LATE_anon_aB3x9_77_a.txt": ADA, "anon_Zk41q_text.html": text_entry("Student 2", BEN)},
            [("aB3x9", "", ADA), ("Zk41q", "", BEN)],
        ),
        "moodle": (
            junk | {
                "Ada Lovelace_11_assignsubmission_file_/essay.docx": word(ADA),
                "Ben O_Neil_12_assignsubmission_onlinetext/onlinetext.html": paragraphs(BEN),
                "Participant_13_assignsubmission_file_my_essay.txt": CHLOE,
            },
            [("11", "Ada Lovelace", ADA), ("12", "Ben O_Neil", BEN), ("13", "Participant", CHLOE)],
        ),
        "blackboard": (
            {
                f"Late_start_a_love_{stamp}.txt": receipt("Ada Lovelace", "a_love"),
                f"Late_start_a_love_{stamp}_essay.txt": ADA,
                f"Late_start_ben_{stamp}.txt": receipt("Ben Bo", "ben", paragraphs(BEN)),
            },
            [("a_love", "Ada Lovelace", ADA), ("ben", "Ben Bo", BEN)],
        ),
        "brightspace": (
            {
                "10001-500001 - Ada King-Lovelace - Oct 10, 2026 1022 AM/essay.pdf": pdf(ADA),
                "10002-500001 - Ben Bo - Oct 11, 2026 905 PM/essay.txt": BEN,
                "index.html": "<p>Names</p>",
            },
            [("10001", "Ada King-Lovelace", ADA), ("10002", "Ben Bo", BEN)],
        ),
        "schoology": (
            {
                "Bo, Ben - 2026-17/Revision 1 - Late/essay.txt": BEN,
                "King-Lovelace, Ada - s1/Revision 3 - On time/essay.docx": word(ADA),
                "Noid, Chloe - /Revision 1 - On time/essay.txt": CHLOE,
            },
            [("2026-17", "Bo, Ben", BEN), ("s1", "King-Lovelace, Ada", ADA),
             ("Noid, Chloe", "Noid, Chloe", CHLOE)],
        ),
    }  # fmt: skip


ENGLISH = (
    "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,"
    "Last modified (submission),Online text,Last modified (grade),Feedback comments"
)
GERMAN = (
    "ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung,Änderbar,"
    "Zuletzt geändert (Abgabe),Texteingabe,Zuletzt geändert (Bewertung),Kommentar"
)


def worksheet(path, people, header=ENGLISH, maximum="5.00", word="Participant "):
    """`people` holds each one's number, name, grade and online text."""
    file = io.StringIO()
    rows = [
        [f"{word}{n}", name, f"{n}@example.org", "Submitted", grade, maximum, "Yes",
         "Friday, 9 October 2026, 10:22", text, "-", '<p>Well "done",\nAda</p>']
        for n, name, grade, text in people
    ]  # fmt: skip
    csv.writer(file).writerows([header.split(","), *rows])
    path.write_bytes(file.getvalue().encode("utf-8-sig"))
    return path


# A made-up class for a small model, so that a test can afford many runs.
TAUGHT = essays.graded("parks", 18)
FRESH = [row["text"] for row in essays.graded("parks", 36, seed=1)]
PARKS = ["--model", FIXTURES / "bundle-v1", "--prompt", "unit"]


def add_parks(folder):
    """Give this test the prompt "unit". It has no ids, so whoever hands in an essay wrote it."""
    shutil.copytree(_parks_store(folder.parent), os.environ["AES_PROMPTS_DIR"], dirs_exist_ok=True)


@cache
def _parks_store(base):
    rows = [{"text": row["text"], "score": row["score"]} for row in TAUGHT]
    graded, store = essays.write_csv(base / "parks.csv", rows), base / "parks-prompts"
    run("prompt", "add", "unit", graded, "--scale=1:6", *PARKS[:2], "--prompts-dir", store)
    return store


@cache
def parks_results():
    """What the Python API gives each of the class's essays."""
    scorer, texts = Scorer(FIXTURES / "bundle-v1"), [row["text"] for row in TAUGHT]
    scorer.add_prompt("unit", scale=(1, 6), essays=texts, scores=[row["score"] for row in TAUGHT])
    every = [*texts, *FRESH, "", "Too short."]
    return dict(zip(every, scorer.score_batch(every, "unit"), strict=True))


def sound_essays():
    """Those that are not the teacher's graded ones and need no review."""
    return [text for text in FRESH if not parks_results()[text].needs_review]


def seeds(count):
    """All but the first few are marked slow."""
    return [pytest.param(n, marks=[pytest.mark.slow] if n >= 2 else []) for n in range(count)]


def write_zip(path, files):
    path.write_bytes(zipped(files))
    return path


def summary(stderr):
    """How many grades an upload says that it holds, and the numbers of the students left."""
    filled = int(re.search(r"(\d+) grade\(s\) filled in", stderr)[1])
    return filled, {int(number) for number in re.findall(r"^  \D*(\d+)", stderr, re.MULTILINE)}
