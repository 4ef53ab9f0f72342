"""What `aes score` writes, and what it tells about that afterwards."""

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from aes_sdk.cli.notices import remind_of_concerns, tell_concerns, tell_copies
from aes_sdk.cli.output import is_feedback_zip, open_binary, open_output, write_table
from aes_sdk.cli.terminal import note, warn
from aes_sdk.core.errors import InputError
from aes_sdk.core.flags import Flag
from aes_sdk.core.grading import Grading
from aes_sdk.core.prompts.library import PromptLibrary
from aes_sdk.core.rubric import Rubric
from aes_sdk.formats.output.concerns import Findings
from aes_sdk.formats.output.layout import Layout, criteria_of
from aes_sdk.formats.output.locks import OutputLockedError
from aes_sdk.formats.output.rows import Scored, WriteBytes, WriteText
from aes_sdk.formats.output.text_files import write_csv, write_json_lines
from aes_sdk.formats.output.xlsx import write_workbook
from aes_sdk.formats.pages.class_report import write_class_report
from aes_sdk.formats.pages.student_pages import write_student_pages
from aes_sdk.formats.tables.columns import Columns
from aes_sdk.lms.canvas.gradebook import Gradebook, check_ids
from aes_sdk.lms.feedback_zips import choose_zip
from aes_sdk.lms.grades import Grader
from aes_sdk.lms.inputs import Input
from aes_sdk.lms.uploads import choose_upload

Write = Callable[[Iterable[Scored]], None]
_WITH_COLUMNS = ("csv", "jsonl", "xlsx")


class Scoring(NamedTuple):
    """What the essays are scored on."""

    library: PromptLibrary
    rubric: Rubric | None  # None if each row names its own prompt.
    scale: Grading | None


class Destination:
    """A file or standard output, its format, and a tally of the results that went there."""

    def __init__(
        self,
        path: Path | None,
        format_name: str,
        feedback: bool,
        grader: Grader,
        assignment: str | None,
        gradebook: Path | None,
        keep_columns: bool,
        assessments: Path | None = None,
    ) -> None:
        if keep_columns and format_name not in _WITH_COLUMNS:
            raise InputError(
                "--keep-columns is for CSV, JSON Lines and workbooks. Name one with -o."
            )
        self._keep_columns = keep_columns
        self._path, self._format, self._grader = path, format_name, grader
        self._gradebook = Gradebook.read(gradebook, warn) if gradebook else None
        self._feedback, self._zip, self._upload = feedback, None, None
        if is_feedback_zip(path, format_name, feedback):
            if assessments:
                raise InputError("--assessments is for --format canvas-rubric. Leave it out.")
            self._zip = choose_zip(format_name, grader, assignment)
        else:
            self._upload = choose_upload(
                format_name, grader, assignment, self._gradebook, feedback, assessments
            )
        self._flags: Counter[Flag] = Counter()
        self._ignored: Counter[str] = Counter()
        self._counts: Counter[str] = Counter()
        self._findings = Findings()
        self._first_error: str | None = None
        self._locked: OutputLockedError | None = None

    @property
    def on_screen(self) -> bool:
        """Whether the rows themselves are shown on a terminal."""
        return self._path is None and sys.stdout.isatty()

    def locate(self, source: str, columns: Columns) -> tuple[str, Columns]:
        """What to read. An upload may need another file than the one that the user named."""
        if not self._upload:
            return source, columns
        found, columns = self._upload.locate(source, columns, self._path)
        if found != source:
            note(f"Filling {found}.")
        return found, columns

    def prepare(self, opened: Input, columns: Columns, scoring: Scoring) -> Write:
        """Refuses an input that does not suit the format, before any essay is scored."""
        layout = self._layout(opened, columns, scoring)
        if self._zip:
            write = partial(self._as_bytes, self._zip(opened))
        elif self._format == "xlsx":
            write = partial(self._as_bytes, partial(write_workbook, layout=layout))
        else:
            write = partial(self._as_text, self._text_writer(opened, columns, scoring, layout))
        if self._gradebook:
            check_ids(opened.table, columns, "--gradebook")
        return partial(self._save, write)

    def _layout(self, opened: Input, columns: Columns, scoring: Scoring) -> Layout:
        names = opened.table.columns if self._keep_columns else ()
        ours = {role.find(names) for role in (columns.text, columns.id, columns.prompt)}
        kept = [name for name in dict.fromkeys(names) if name and name not in ours]
        if scoring.rubric:
            return Layout(criteria_of(scoring.rubric), kept)
        has_criteria = any(info.criteria for info in scoring.library.infos().values())
        return Layout(None if has_criteria else {}, kept)

    def _text_writer(
        self, opened: Input, columns: Columns, scoring: Scoring, layout: Layout
    ) -> WriteText:
        if self._upload:
            return self._upload.prepare(opened, columns, scoring.rubric, warn)
        if self._format == "html" and self._feedback:
            return write_student_pages
        if self._format == "html":
            return partial(
                write_class_report,
                source=opened.table.name,
                library=scoring.library,
                scale=scoring.scale,
            )
        writers = {"csv": write_csv, "jsonl": write_json_lines, "table": write_table}
        return partial(writers[self._format], layout=layout)

    def _as_text(self, write: WriteText, chunks: Iterable[Scored]) -> None:
        with open_output(self._path) as file:
            write(file, chunks)

    def _as_bytes(self, write: WriteBytes, chunks: Iterable[Scored]) -> None:
        assert self._path is not None
        with open_binary(self._path) as file:
            write(file, chunks)

    def _save(self, write: Write, chunks: Iterable[Scored]) -> None:
        chunks = self._counted(self._gradebook.with_names(chunks) if self._gradebook else chunks)
        try:
            self._after_concerns(write, self._findings.gather(chunks))
        except OutputLockedError as error:
            if not error.saved_as:
                raise
            self._path, self._locked = error.saved_as, error  # Raised after the summary.

    def _after_concerns(self, write: Write, chunks: Iterable[Scored]) -> None:
        """Concerns come before rows that a person reads, and are told even if the run fails."""
        is_read = self.on_screen or self._format == "table"
        try:
            if is_read:
                chunks = list(chunks)
            else:
                write(chunks)
        finally:
            tell_concerns(self._findings)
        if is_read:
            write(chunks)

    def _counted(self, chunks: Iterable[Scored]) -> Iterator[Scored]:
        for scored in chunks:
            for _, result, _ in scored:
                self._flags.update(result.flags)
                self._ignored.update(result.ignored)
                self._counts.update(
                    essays=1,
                    review=result.needs_review,
                    graded=result.graded,
                    errors=bool(result.error),
                )
                self._first_error = self._first_error or result.error
            yield scored

    def sum_up(self) -> bool:
        """Return whether every essay could be read."""
        written = f" Written to {self._path}." if self._path else ""
        has_grades = self._upload or (self._zip and self._format != "zip")
        if has_grades:
            self._sum_up_grades(written)
        elif self._path or self.on_screen:
            self._sum_up_essays(written)
        tell_copies(self._findings)
        if errors := self._counts["errors"]:
            warn(
                f"{errors:,} essay(s) could not be read and have no score. The first: "
                f"{self._first_error}"
            )
        if has_grades or self.on_screen:
            remind_of_concerns(self._findings)
        if self._locked:
            raise self._locked
        return not errors

    def _sum_up_grades(self, written: str) -> None:
        grader = self._grader
        own = f" {grader.teachers_own:,} of the grades are your own." if grader.teachers_own else ""
        done = "feedback file(s) written" if self._zip else "grade(s) filled in"
        note(f"{grader.filled:,} {done}, and {len(grader.left):,} left.{own}{written}")
        for student, reason in grader.left:
            note(f"  {' '.join(filter(None, (student.id, student.name)))}: {reason}")
        for remark in grader.remarks:
            warn(remark)

    def _sum_up_essays(self, written: str) -> None:
        essays, review, graded = (self._counts[key] for key in ("essays", "review", "graded"))
        own = f" {graded:,} have the score that you gave them." if graded else ""
        note("")
        note(f"{essays:,} essay(s), of which {review:,} need review.{own}{written}")
        for flag in self._flags if self.on_screen else ():
            note(f"  {flag}: {flag.reason}")
        if self._ignored:
            kinds = ", ".join(f"{kind} in {count:,}" for kind, count in self._ignored.items())
            note(f"Left out of the scores: {kinds}.")
