"""Fills a grading worksheet's Grade column. Moodle needs every other cell back as it was."""

from collections.abc import Iterable
from typing import TextIO

from aes_sdk.errors import InputError
from aes_sdk.io.essays import read_number
from aes_sdk.io.lms.grades import Grader, by_student
from aes_sdk.io.lms.moodle.grading_sheet import Worksheet
from aes_sdk.io.output.rows import Scored, csv_rows, is_formula
from aes_sdk.io.records import Record
from aes_sdk.io.tables.columns import Role


def check_worksheet(worksheet: Worksheet | None, source: str) -> Worksheet:
    """Before any essay is scored."""
    if worksheet is None:
        raise InputError(
            f"--format moodle fills a grading worksheet, and {source} is none. In the assignment, "
            'choose "Download grading worksheet", and name that file.'
        )
    columns = worksheet.table.columns
    if not (worksheet.grade and worksheet.maximum):
        raise InputError(
            f"{source} has no grade and maximum grade in points. Set the assignment's grade type "
            "to Point, and download the worksheet again."
        )
    if twice := [column for column in columns if columns.count(column) > 1 and column]:
        raise InputError(f"{source} has two columns named {twice[0]!r}. Download it again.")
    for row in worksheet.rows:
        if row.error or len(row.cells) < len(set(columns)):
            raise InputError(f"{row.where}: {row.error or 'It lacks cells. Download it again.'}")
        _maximum(worksheet, row)
    return worksheet


def _maximum(worksheet: Worksheet, row: Record) -> float:
    maximum = read_number(Role("maximum grade", "").named(worksheet.maximum), row)
    if maximum is None or maximum <= 0:
        raise InputError(f"{row.where} has no maximum grade. Download the worksheet again.")
    return float(maximum)


def write_moodle(
    file: TextIO, chunks: Iterable[Scored], worksheet: Worksheet, grader: Grader
) -> None:
    students, columns = by_student(chunks), worksheet.table.columns
    assert worksheet.grade and worksheet.maximum
    file.write("\ufeff")
    write = csv_rows(file, worksheet.table.delimiter)
    write(columns)
    for row in worksheet.rows:
        cells, student = dict(row.cells), students[worksheet.identifier(row)]
        entered = cells[worksheet.grade].strip().removeprefix("-") and cells[worksheet.grade]
        if cells.get(worksheet.changeable or "", "").strip().casefold() == "no":
            grader.leave(student, "Moodle does not let this grade be changed")
        elif (grade := grader.grade(student, entered, _maximum(worksheet, row))) is not None:
            # Moodle reads decimals as the teacher's language writes them.
            comma = "," in cells[worksheet.maximum]
            cells[worksheet.grade] = grade.replace(".", ",") if comma else grade
        for column in (
            worksheet.student,
            worksheet.online_text,
        ):  # Moodle does not read these back.
            if column and is_formula(cells[column]) and cells[column].strip() != "-":
                cells[column] = f"'{cells[column]}"
        write([cells[column] for column in columns])
    for stray in students.keys() - set(map(worksheet.identifier, worksheet.rows)):
        grader.leave(students[stray], "is in the zip, but not in the worksheet")
