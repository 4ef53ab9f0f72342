"""A class to try the desk on. A model wrote its essays, and their marks are model-labelled."""

from dataclasses import replace
from pathlib import Path

from aes_sdk.classes.intake import author_of
from aes_sdk.classes.records import Decision, How, Settings
from aes_sdk.classes.storage import Classes
from aes_sdk.core.rubric import Rubric
from aes_sdk.formats.essays import Essay, read_essays
from aes_sdk.formats.sources import open_table, read_text
from aes_sdk.formats.tables.columns import Columns

_PACKAGE = Path(__file__).resolve().parents[1]
_NOTE = (
    "A language model wrote these essays, and marked twelve of them, as if you had. Grade a few "
    "more yourself, and see what the program suggests for the rest."
)


def create_sample(classes: Classes) -> str:
    """Return the new class's id."""
    in_wheel = _PACKAGE / "examples"
    folder = in_wheel if in_wheel.is_dir() else _PACKAGE.parent / "examples"
    essays: list[Essay] = []
    for name in ("graded.csv", "ungraded.csv"):
        with open_table(str(folder / name), _quiet) as table:
            essays += read_essays(table, Columns(), _quiet)
    assignment = read_text(folder / "assignment.txt", _quiet).strip()
    settings = Settings("Sample: Should school start later?", Rubric.of((1, 5, 0.5)), assignment)
    # The graded ones stand in the order of their marks, which the names should not give away.
    essays.sort(key=lambda own: author_of(own).digest)
    authors = [
        replace(author_of(own), id=f"sample-{at}", name=f"Student {at}")
        for at, own in enumerate(essays, 1)
    ]
    with classes.creating(settings) as room:
        numbers = room.add(zip(authors, (own.text for own in essays), strict=True))
        marks = [own.record.cells.get("score") for own in essays]
        graded = [
            (room.paper(number), Decision((float(mark),), How.GRADED, teaches=True))
            for number, mark in zip(numbers, marks, strict=True)
            if mark
        ]
        room.decide(graded, undoable=False)
        room.update(notes=[_NOTE])
    return room.id


def _quiet(_: str) -> None:
    """Our own files need no remarks."""
