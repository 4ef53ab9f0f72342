"""What `aes score` is asked to write: the options, and which of them go together."""

import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import click

from aes_sdk.cli import options
from aes_sdk.core.errors import InputError
from aes_sdk.formats.documents import format_suffix

_FORMATS = ("table", "csv", "jsonl", "xlsx", "html", "canvas", "moodle", "zip", "canvas-rubric")
_BY_SUFFIX = {".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".xlsx": "xlsx"}
_BY_SUFFIX |= {".html": "html", ".htm": "html", ".zip": "zip"}
_ZIPS = {"zip": "handouts", "canvas": "canvas-feedback", "moodle": "moodle-feedback"}
_UPLOADS = ("canvas", "canvas-rubric", "moodle")


@dataclass(frozen=True)
class Destination:
    """The fields are the options of the same names."""

    path: Path | None  # None for standard output.
    format: str | None
    feedback: bool
    keep_columns: bool
    assignment: str | None
    gradebook: Path | None
    assessments: Path | None
    grade_flagged: bool
    overwrite_grades: bool

    @property
    def on_screen(self) -> bool:
        """Whether what is written is shown on a terminal."""
        return self.path is None and sys.stdout.isatty()

    @property
    def is_binary(self) -> bool:
        """Whether it is a workbook or a zip."""
        return self.kind in ("xlsx", *_ZIPS.values())

    @cached_property
    def kind(self) -> str:
        """A format of rows, "html" for the class report, or the kind of a target to hand back."""
        if self.path is None:
            if self.format in ("xlsx", "zip"):
                raise InputError(f"A .{self.format} is written to a file. Name it with -o.")
            chosen = self.format or ("table" if self.on_screen else "csv")
            return "pages" if chosen == "html" and self.feedback else chosen
        suffix = format_suffix(self.path.name)
        if suffix and suffix not in _BY_SUFFIX and not self.format:
            raise InputError(
                f"Cannot write {suffix} files. End -o in .csv, .jsonl, .xlsx or .html, or give "
                "--format as well."
            )
        named = _BY_SUFFIX.get(suffix, "csv")
        chosen = self.format or named
        is_zip = chosen in _ZIPS and "zip" in (chosen, named)
        if (is_zip or chosen == "xlsx") and self.path.suffix.lower() == ".gz":
            raise InputError("A workbook or zip is packed already. Name it with -o, without .gz.")
        if is_zip:
            return _ZIPS[chosen]
        if chosen in _UPLOADS and named != "csv":
            raise InputError(f"--format {chosen} writes CSV. End -o in .csv.")
        return "pages" if chosen == "html" and self.feedback else chosen

    def check(self) -> None:
        """Refuse an option that would have no effect on this kind of output."""
        kind, is_zip = self.kind, self.kind in _ZIPS.values()
        if self.keep_columns and kind not in ("csv", "jsonl", "xlsx"):
            raise InputError(
                "--keep-columns is for CSV, JSON Lines and workbooks. Name one with -o."
            )
        if is_zip and not self.feedback:
            raise InputError(
                "A zip holds each student's feedback. Add --feedback, or end -o in .csv."
            )
        if is_zip and (self.assignment or self.overwrite_grades or self.assessments):
            raise InputError(
                "A zip of feedback holds no grades. Leave out --assignment, --assessments and "
                "--overwrite-grades."
            )
        if self.feedback and kind in ("canvas", "canvas-rubric"):
            raise InputError(
                "Canvas's files of grades have no place for comments. Write the grades without "
                "--feedback, and the comments with --feedback and -o feedback.zip."
            )
        if self.assessments and kind != "canvas-rubric":
            raise InputError("--assessments is for --format canvas-rubric. Add that.")
        if self.assignment and not kind.startswith("canvas"):
            raise InputError("--assignment is for --format canvas. Add that.")
        if (self.grade_flagged or self.overwrite_grades) and not kind.startswith(_UPLOADS):
            raise InputError(
                "--grade-flagged and --overwrite-grades are for --format canvas or moodle. Add one."
            )


destination = options.group(
    "destination",
    Destination,
    click.option(
        "-o",
        "--output",
        "path",
        callback=lambda _context, _option, name: None if name in (None, "-") else Path(name),
        help="Write to this .csv, .jsonl, .xlsx, .html or .zip file.",
    ),
    click.option(
        "--format",
        type=click.Choice(_FORMATS),
        help="By default it follows -o; without -o, a table on a terminal and CSV in a pipe.",
    ),
    click.option(
        "--feedback",
        is_flag=True,
        help="Add a comment for each student. To .html or .zip, write their marked-up pages.",
    ),
    click.option("--keep-columns", is_flag=True, help="Add the input's other columns to the rows."),
    click.option("--assignment", metavar="TITLE", help="For canvas: the assignment's column."),
    click.option(
        "--gradebook",
        type=options.PATH,
        help="Canvas's export: the students' names, the points, and the grades already entered.",
    ),
    click.option(
        "--assessments",
        type=options.PATH,
        help="For canvas-rubric: Canvas's export of rubric assessments, with the criteria's names.",
    ),
    click.option(
        "--grade-flagged",
        is_flag=True,
        help="For an LMS: also send flagged or uncalibrated scores, but never a concern's.",
    ),
    click.option(
        "--overwrite-grades",
        is_flag=True,
        help="For an LMS: replace entered grades. Canvas needs either this or --gradebook.",
    ),
)
