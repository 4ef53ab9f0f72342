"""A class to try the desk on. A model wrote its essays, and their marks are model-labelled."""

import tomllib
from dataclasses import replace
from pathlib import Path

from aes_sdk.classroom.drops import Drop, submission_of
from aes_sdk.classroom.model import Classroom, Decision, How, Settings, Submission
from aes_sdk.classroom.rubrics import ClassRubric
from aes_sdk.classroom.students import add_drop, enrol
from aes_sdk.core.rubric import Criterion, Rubric
from aes_sdk.core.text.document import Document
from aes_sdk.formats.records import quiet
from aes_sdk.formats.sources import open_table, read_text
from aes_sdk.lms.protocol import Origin

_PACKAGE = Path(__file__).resolve().parents[1]


def sample_class(class_id: str) -> Classroom:
    """With a described rubric, a task, twelve grades, a second draft, a copy and a concern."""
    sample = tomllib.loads(Path(__file__).with_name("sample.toml").read_text("utf-8"))
    in_wheel = _PACKAGE / "examples"
    folder = in_wheel if in_wheel.is_dir() else _PACKAGE.parent / "examples"
    levels, texts = sample["levels"], list[str]()
    criteria = [
        Criterion(c["name"], levels, c["weight"], dict(zip(levels, c["descriptions"], strict=True)))
        for c in sample["criteria"]
    ]
    rubric = ClassRubric.of(Rubric.of(None, criteria))
    for name in ("graded.csv", "ungraded.csv"):
        with open_table(folder / name, quiet) as table:
            texts += (row.cells["text"] for row in table.records)
    essays = list(map(_essay, sample["names"], texts))
    decisions = {
        essay.id: Decision(rubric.read(marks), How.GRADED, teaches=True)
        for essay, marks in zip(essays, sample["marks"], strict=False)
    }
    task = read_text(folder / "assignment.txt", quiet).strip()
    room = Classroom(class_id, Settings(sample["title"], rubric, task), decisions=decisions)
    late = [_essay(each["name"], each["text"]) for each in sample["late"]]
    return replace(add_drop(enrol(room, essays), Drop([late])), notes=(sample["note"],))


def _essay(name: str, text: str) -> Submission:
    return submission_of(Origin("", name.lower().replace(" ", "."), name), Document(text))
