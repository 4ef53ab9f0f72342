"""A class to try the desk on. A model wrote its essays, and their marks are model-labelled."""

from dataclasses import replace
from pathlib import Path

from aes_sdk.classroom.drops import submission_of
from aes_sdk.classroom.model import Classroom, Decision, How, Settings
from aes_sdk.classroom.rubrics import ClassRubric
from aes_sdk.classroom.students import enrol
from aes_sdk.core.rubric import Rubric
from aes_sdk.core.text.document import Document
from aes_sdk.formats.sources import open_table, read_text
from aes_sdk.lms.protocol import Origin

_PACKAGE = Path(__file__).resolve().parents[1]
_NOTE = (
    "A language model wrote these essays, and marked twelve of them, as if you had. Grade a few "
    "more yourself, and see what the program suggests for the rest."
)


def sample_class(class_id: str) -> Classroom:
    """With a rubric, a task and twelve grades."""
    in_wheel = _PACKAGE / "examples"
    folder = in_wheel if in_wheel.is_dir() else _PACKAGE.parent / "examples"
    rubric, essays, decisions = ClassRubric.of(Rubric.of((1, 5, 0.5))), [], {}
    for name in ("graded.csv", "ungraded.csv"):
        with open_table(folder / name, lambda _: None) as table:
            for row in table.records:
                essays.append(essay := submission_of(Origin("", ""), Document(row.cells["text"])))
                if mark := row.cells.get("score"):
                    decisions[essay.id] = Decision(rubric.read([mark]), How.GRADED, teaches=True)
    # The graded ones stand in the order of their marks, which the names should not give away.
    numbered = enumerate(sorted(essays, key=lambda essay: essay.digest), 1)
    named = [replace(e, origin=Origin("", f"sample-{n}", f"Student {n}")) for n, e in numbered]
    assignment = read_text(folder / "assignment.txt", lambda _: None).strip()
    settings = Settings("Sample: Should school start later?", rubric, assignment)
    return enrol(Classroom(class_id, settings, (_NOTE,), decisions=decisions), named)
