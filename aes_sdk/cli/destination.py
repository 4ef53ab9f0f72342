"""What `aes score` writes, and what it tells about that afterwards."""

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TextIO

from aes_sdk.cli.output import open_binary, open_output, write_table
from aes_sdk.errors import InputError
from aes_sdk.flags import Flag
from aes_sdk.io.inputs import Input
from aes_sdk.io.lms.canvas import check_ids, find_target, write_canvas
from aes_sdk.io.lms.grades import Grader
from aes_sdk.io.lms.moodle.upload import check_worksheet, write_moodle
from aes_sdk.io.output.rows import Scored, write_csv, write_json_lines
from aes_sdk.io.output.xlsx import write_workbook
from aes_sdk.io.tables.columns import Columns
from aes_sdk.reports.class_report import write_class_report
from aes_sdk.system.terminal import note, warn

Write = Callable[[Iterable[Scored]], None]


@dataclass
class Destination:
    path: Path | None
    format: str
    grader: Grader
    assignment: str | None
    gradebook: Path | None
    _flags: Counter[Flag] = field(default_factory=Counter)
    _counts: Counter[str] = field(default_factory=Counter)
    _first_error: str | None = None

    def __post_init__(self) -> None:
        if (self.assignment or self.gradebook) and self.format != "canvas":
            raise InputError("--assignment and --gradebook are for --format canvas. Add that.")
        if (self.grader.grade_flagged or self.grader.overwrite) and not self._is_for_lms:
            raise InputError(
                "--grade-flagged and --overwrite-grades are for --format canvas or moodle. Add one."
            )

    @property
    def on_screen(self) -> bool:
        return self.path is None and sys.stdout.isatty()

    @property
    def _is_for_lms(self) -> bool:
        return self.format in ("canvas", "moodle")

    def prepare(self, opened: Input, columns: Columns) -> Write:
        """Refuses an input that does not suit the format, before any essay is scored."""
        write = None if self.format == "xlsx" else self._text_writer(opened, columns)

        def write_all(chunks: Iterable[Scored]) -> None:
            if write:
                with open_output(self.path) as file:
                    write(file, self._counted(chunks))
            elif self.path:
                with open_binary(self.path) as book:
                    write_workbook(book, self._counted(chunks))

        return write_all

    def _text_writer(
        self, opened: Input, columns: Columns
    ) -> Callable[[TextIO, Iterable[Scored]], None]:
        if self.format == "moodle":
            if columns.id.given:
                raise InputError("A worksheet's ids are its Identifiers. Leave out --id-column.")
            worksheet = check_worksheet(opened.worksheet, opened.table.name)
            return partial(write_moodle, worksheet=worksheet, grader=self.grader)
        if self.format == "canvas":
            check_ids(opened.table, columns)
            target = find_target(self.assignment, self.gradebook, warn)
            return partial(write_canvas, target=target, grader=self.grader)
        if self.format == "html":
            return partial(write_class_report, source=opened.table.name)
        return {"csv": write_csv, "jsonl": write_json_lines, "table": write_table}[self.format]

    def _counted(self, chunks: Iterable[Scored]) -> Iterator[Scored]:
        for scored in chunks:
            for _, result in scored:
                self._flags.update(result.flags)
                self._counts.update(essays=1, review=result.needs_review, errors=bool(result.error))
                self._first_error = self._first_error or result.error
            yield scored

    def sum_up(self) -> bool:
        """Return whether every essay could be read."""
        counts, grader = self._counts, self.grader
        written = f" Written to {self.path}." if self.path else ""
        if self._is_for_lms:
            note(f"{grader.graded:,} grade(s) filled in, and {len(grader.left):,} left.{written}")
            for student, reason in grader.left:
                note(f"  {' '.join(filter(None, (student.id, student.name)))}: {reason}")
            for remark in grader.remarks:
                warn(remark)
        elif self.path or self.on_screen:
            note("")
            note(
                f"{counts['essays']:,} essay(s), of which {counts['review']:,} need "
                f"review.{written}"
            )
            for flag in self._flags if self.on_screen else ():
                note(f"  {flag}: {flag.reason}")
        if counts["errors"]:
            warn(
                f"{counts['errors']:,} essay(s) could not be read and have no score. The first: "
                f"{self._first_error}"
            )
        return not counts["errors"]
