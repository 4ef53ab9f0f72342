"""Canvas's export of rubric assessments: the only file that names an assignment's criteria."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from aes_sdk.core.errors import InputError
from aes_sdk.core.scale import as_number, format_number
from aes_sdk.formats.records import Record, Warn
from aes_sdk.formats.sources import open_table
from aes_sdk.formats.tables.columns import listed

STUDENT_ID = "Student Id"
PARTS = ("Rating", "Points", "Comments")


@dataclass(frozen=True)
class Assessments:
    """The rubric's criteria, and who has been assessed on any of them."""

    name: str
    criteria: list[str]
    has_points: bool  # A rubric that hides its points takes ratings by name.
    assessed: set[str]

    @classmethod
    def read(cls, path: Path, warn: Warn) -> "Assessments":
        """Read the export. Raise InputError if the file is something else."""
        with open_table(str(path), warn) as table:
            if not is_assessments(table.columns):
                raise InputError(
                    f"{table.name} is not Canvas's export of rubric assessments. Download those "
                    "from the assignment's column in the gradebook, and name that file."
                )
            parts = _parts(table.columns)
            rows = table.records
            assessed = {row.cell(STUDENT_ID) for row in rows if any(map(row.cell, parts))}
        criteria = list(dict.fromkeys(name for name, _ in parts.values()))
        has_points = any(part == "Points" for _, part in parts.values())
        return cls(table.name, criteria, has_points, assessed)

    def spelled(self, names: Sequence[str]) -> list[str]:
        """The criteria as Canvas spells them. Raise InputError unless they are the same ones."""
        theirs = {_key(name): name for name in self.criteria}
        if {*map(_key, names)} != {*theirs} or len(theirs) < len(self.criteria):
            raise InputError(
                f"The criteria are {listed(names)}, and those of {self.name} are "
                f"{listed(self.criteria)}. Canvas would leave a criterion of another name empty. "
                "Rename them, here or in Canvas."
            )
        return [theirs[_key(name)] for name in names]


def is_assessments(columns: Sequence[str]) -> bool:
    """Whether a table has the export's columns."""
    return STUDENT_ID in columns and bool(_parts(columns))


def total_in(record: Record) -> str:
    """The sum of a row's points."""
    columns = (c for c, (_, part) in _parts(list(record.cells)).items() if part == "Points")
    return format_number(sum(as_number(record.cells[column]) or 0 for column in columns))


def _parts(columns: Sequence[str]) -> dict[str, tuple[str, str]]:
    """Each criterion's columns, with its name and the part that they hold."""
    split = {column: column.rpartition(" - ") for column in columns}
    return {c: (name, part) for c, (name, _, part) in split.items() if name and part in PARTS}


def _key(name: str) -> str:
    return " ".join(name.casefold().split())
