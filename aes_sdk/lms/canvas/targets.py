"""What Canvas takes back: grades, rubric assessments, and a zip of feedback files."""

from collections.abc import Iterator, Mapping, Sequence

from aes_sdk.core.errors import InputError, Problem, Remark
from aes_sdk.core.result import Result
from aes_sdk.core.rubric import Rubric
from aes_sdk.core.scale import format_number
from aes_sdk.formats.documents import HTML_SUFFIXES, format_suffix
from aes_sdk.formats.output.rows import as_text_cell, is_formula, shown_score
from aes_sdk.formats.pages.student_pages import letter, student_page
from aes_sdk.formats.tables.columns import listed
from aes_sdk.lms.canvas.assessments import PARTS, STUDENT_ID, Assessments
from aes_sdk.lms.canvas.columns import PointsColumn
from aes_sdk.lms.canvas.gradebook import ASSIGNMENT, POINTS_ROW, TOTAL, Gradebook
from aes_sdk.lms.layouts import ANONYMOUS_CANVAS, CANVAS
from aes_sdk.lms.points import points_remarks
from aes_sdk.lms.protocol import Handouts, Recipient, Target, UploadEntry, as_csv

_NEW_ASSIGNMENT = "Essay score"
_NO_UPLOAD = Problem("no_upload", "has no uploaded file, and Canvas takes feedback only on those")
_FIRST_COLUMNS = ("Student", "ID", "Section")
_NO_GRADE_BELONGS = {
    "EX": Problem("excused", "is excused (EX), which is never replaced"),
    "N/A": Problem(
        "not_assigned",
        "has N/A: the assignment is not for this student, or is anonymous and not yet posted",
    ),
}
_BLIND = Problem(
    "gradebook_needed",
    "Without Canvas's gradebook export, the import would replace any grades and excusals that you "
    "have entered.",
    "Export the gradebook and name it with {gradebook}, or allow that with {overwrite_grades}.",
)


class _Import(Target):
    """A file to import. `assignment` names a column of the gradebook, or else is the header."""

    platform = CANVAS.platform

    def __init__(self, gradebook: Gradebook | None, assignment: str | None) -> None:
        self._book, self.blind = gradebook, None if gradebook else _BLIND
        unknown = PointsColumn(assignment or _NEW_ASSIGNMENT, None, {})
        self._column = gradebook.column(assignment) if gradebook else unknown

    def refusal(self, recipient: Recipient) -> Problem | None:
        """Refuse a student who has no user id or no row, or whose cell is EX or N/A."""
        if not (recipient.id.isascii() and recipient.id.isdecimal()):
            return super().refusal(recipient) or Problem("no_platform_id", "has no Canvas user id")
        if self._book and recipient.id not in self._book.students:
            return Problem("not_listed", "is not in the gradebook")
        return _NO_GRADE_BELONGS.get(self.entered(recipient).upper())

    def entered(self, recipient: Recipient) -> str:
        """The student's cell in the gradebook."""
        student = self._book.students.get(recipient.id) if self._book else None
        return student.row.cell(self._column.header) if student else ""


class CanvasGrades(_Import):
    """A file for the gradebook's import, with one grade for each student."""

    def __init__(self, gradebook: Gradebook | None, assignment: str | None) -> None:
        super().__init__(gradebook, assignment)
        title = self._column.header
        total = TOTAL.search(title)
        if title in _FIRST_COLUMNS or (total and not ASSIGNMENT.fullmatch(title)):
            raise InputError.coded(
                "reserved_title",
                f"Canvas keeps {total[0] if total else title!r} for a column of its own, and "
                "would not import these grades.",
                "Give {assignment} another title, or for an existing assignment, add {gradebook}.",
            )
        # Canvas drops what looks like a total, but finds an existing assignment by its id alone.
        self._header = TOTAL.sub(lambda words: words[0].lower(), title)

    def check(self, results: Mapping[str, Result]) -> None:
        """Refuse a scale that does not suit the kind of grade in the gradebook's column."""
        if self._book:
            self._column.check({user: r for user, r in results.items() if r.score is not None})

    def remarks(self, entries: Sequence[UploadEntry]) -> list[str]:
        """Warn of a changed or new header, and of how scores were converted to points."""
        title, remarks = self._column.header, list[str]()
        if total := TOTAL.search(title):
            remarks.append(
                f"Canvas's import drops a column with {total[0]!r} in its title, so it is written "
                f"as {self._header!r}. Canvas finds the assignment by that number, and keeps its "
                "title."
            )
        if not ASSIGNMENT.fullmatch(title):
            remarks.append(
                f"Canvas will offer to create the assignment {title!r}, unless it has one."
            )
        if type(self._column) is PointsColumn:
            remarks += points_remarks((entry.result for entry in entries), self._column.points)
        return list(dict.fromkeys(remarks))

    def write(self, entries: Sequence[UploadEntry]) -> bytes:
        """Only graded rows: a blank clears a grade, and a row of points edits the assignment."""
        header = (*_FIRST_COLUMNS, as_text_cell(self._header))
        return as_csv([header, *map(self._cells, entries)])

    def _grade(self, recipient: Recipient, result: Result, confirmed: bool) -> str | Problem:
        return self._column.grade(result)

    def _cells(self, entry: UploadEntry) -> list[str]:
        user, book = entry.recipient.id, self._book
        section = book.cell(book.students[user].row, "section") if book else ""
        name = entry.recipient.name.replace(POINTS_ROW, POINTS_ROW.lower())
        return list(map(as_text_cell, (name, user, section, entry.grade)))


class CanvasRubric(_Import):
    """A file for the import of rubric assessments, which checks neither names nor points."""

    def __init__(
        self,
        gradebook: Gradebook | None,
        assignment: str | None,
        rubric: Rubric | None,
        assessments: Assessments | None,
    ) -> None:
        if not (rubric and rubric.names):
            raise InputError.coded(
                "criteria_needed",
                "Canvas's rubric import needs criteria.",
                "Give a {prompt} that has criteria. For one grade, use {format} canvas.",
            )
        self._rubric, self._assessments = rubric, assessments
        self._names = assessments.spelled(rubric.names) if assessments else list(rubric.names)
        if unsafe := list(filter(is_formula, self._names)):
            raise InputError(
                f"A spreadsheet would run the criterion {unsafe[0]!r} as a formula. Rename it, "
                "here and in Canvas."
            )
        super().__init__(gradebook, assignment)
        self._has_points = not assessments or assessments.has_points
        if self._has_points:
            self._check_points()

    def entered(self, recipient: Recipient) -> str:
        """The gradebook's cell, or else a note that the student has an assessment."""
        is_assessed = self._assessments and recipient.id in self._assessments.assessed
        return super().entered(recipient) or ("an assessment" if is_assessed else "")

    def remarks(self, entries: Sequence[UploadEntry]) -> list[str]:
        """Canvas applies this import without a page to confirm, so each change is listed."""
        remarks: list[str] = []
        if not self._assessments:
            cause = f"Canvas's criteria must be named exactly {listed(self._names)}."
            remedy = "To have that checked, give {assessments} Canvas's export of the assessments."
            remarks.append(Problem("criteria_unchecked", cause, remedy))
        if entries:
            count = len(entries)
            remarks.append(Remark(f"Importing this file will replace {count:,} assessment(s):"))
        for recipient, result, _, total in entries:
            unknown = "no grade" if self._book else "whatever is entered"
            pairs = zip(self._names, result.criteria.values(), strict=True)
            marks = ", ".join(f"{name} {shown_score(mark)}" for name, mark in pairs)
            after = f"{total} ({marks})" if self._has_points else marks
            before = self.entered(recipient) or unknown
            remarks.append(Remark(f"{recipient.id} {recipient.name}: {before} -> {after}"))
        return remarks

    def write(self, entries: Sequence[UploadEntry]) -> bytes:
        """Only the entries' rows, because Canvas makes an assessment even of a blank row."""
        parts = (f"{name} - {part}" for name in self._names for part in PARTS)
        return as_csv([(STUDENT_ID, "Student Name", *parts), *map(self._cells, entries)])

    def _grade(self, recipient: Recipient, result: Result, confirmed: bool) -> str:
        return format_number(self._rubric.total_of(mark.score for mark in result.criteria.values()))

    def _cells(self, entry: UploadEntry) -> list[str]:
        marks = entry.result.criteria.values()
        cells = [entry.recipient.id, as_text_cell(entry.recipient.name)]
        for mark, weight in zip(marks, self._rubric.weights, strict=True):
            points = format_number(weight * mark.score) if self._has_points else ""
            cells += [as_text_cell(mark.label or ""), points, ""]
        return cells

    def _check_points(self) -> None:
        """Canvas makes the sum of the criteria's points the grade, whatever it is out of."""
        rubric, column = self._rubric, self._column
        pairs = zip(rubric.names, rubric.gradings, strict=True)
        if lacking := [name for name, grading in pairs if grading.levels and not grading.points]:
            raise InputError(
                f"The levels of {listed(lacking)} have no points, and Canvas needs them. In the "
                "rubric, give each level the points that it has in Canvas, such as Weak=2,Good=4."
            )
        if self._book and column.points is None:
            raise column.no_points()
        if column.points and abs(rubric.total.scale.max - column.points) > 0.005:
            raise InputError(
                f"The criteria add up to {format_number(rubric.total.scale.max)} points, and "
                f"{column.header!r} is out of {format_number(column.points)}. Give the criteria "
                "the points or weights that they have in Canvas, or upload only the total."
            )


class CanvasFeedback(Handouts):
    """Canvas attaches each file as a comment, if it is named after the student's upload."""

    platform = CANVAS.platform

    def _grade(self, recipient: Recipient, result: Result, confirmed: bool) -> str | Problem:
        """Canvas takes the name's first two numbers as user and attachment, whatever they are."""
        name = recipient.file.rpartition("/")[2]
        match, pieces = CANVAS.match(name), name.split("_")
        numbers = list(filter(str.isdecimal, pieces))
        is_found = match and len(numbers) > 1 and numbers[0] == match["id"] == recipient.id
        return "" if is_found and not pieces[-1].startswith("link") else _NO_UPLOAD

    def _files(self, entries: Sequence[UploadEntry]) -> Iterator[tuple[str, bytes]]:
        """Each file has the name of the student's upload, so it must have that format too."""
        for entry in entries:
            name, feedback = entry.recipient.file.rpartition("/")[2], entry.page
            if (suffix := format_suffix(name)) in HTML_SUFFIXES:
                student = entry.recipient.name or entry.recipient.id
                yield name, student_page(student, feedback, with_score=False)
            else:
                yield name, letter(feedback, suffix)


class AnonymousCanvasFeedback(CanvasFeedback):
    """Under anonymous grading, the anonymous id and the attachment follow "anon" in the name."""

    platform = ANONYMOUS_CANVAS.platform

    def _grade(self, recipient: Recipient, result: Result, confirmed: bool) -> str | Problem:
        match = ANONYMOUS_CANVAS.match(recipient.file)
        is_link = recipient.file.rpartition("_")[2].startswith("link")
        return "" if match and match["attempt"] and not is_link else _NO_UPLOAD
