"""A workbook to grade in: each essay in full, beside empty cells that accept only valid marks."""

import math
from collections.abc import Sequence
from typing import IO, Any

from aes_sdk.core.grading import Grading
from aes_sdk.core.rubric import Rubric
from aes_sdk.core.scale import format_number, span
from aes_sdk.formats.output.xlsx import new_book, save_book, set_text

LONGEST_ESSAY = 32_767  # Characters in a cell.
_ESSAY_WIDTH, _CHARACTERS_IN_A_LINE = 100, 94
_LINE_HEIGHT, _TALLEST_ROW = 16, 96  # Points. Low, as a sheet scrolls by whole rows.
_MOST_CHOICES, _LONGEST_LIST = 21, 255


def mark_columns(rubric: Rubric | None) -> Sequence[str]:
    """The columns that the teacher fills in."""
    return rubric.names if rubric and rubric.names else ["score"]


def write_to_grade(
    file: IO[bytes], essays: Sequence[tuple[str, str]], rubric: Rubric | None
) -> None:
    """`essays` are pairs of id and text. The model's scores are left out, to avoid bias."""
    from openpyxl.styles import Alignment, Border, Font, PatternFill, Side

    book = new_book(write_only=False)
    sheet = book.active
    sheet.title, sheet.freeze_panes, sheet.sheet_view.showGridLines = "To grade", "A2", False
    names = ["id", "text", *mark_columns(rubric)]
    for number, name in enumerate(names, 1):
        cell = set_text(sheet.cell(1, number), name)
        cell.font, cell.fill = Font(bold=True, color="FFFFFF"), PatternFill("solid", "2563B4")
        cell.alignment = Alignment(horizontal="center" if number > 2 else "left", wrap_text=True)
        width = {1: 14, 2: _ESSAY_WIDTH}.get(number, min(max(len(name) + 3, 12), 24))
        sheet.column_dimensions[cell.column_letter].width = width
    line, row, firsts = Side("thin", "8792A1"), 2, []
    for essay_id, text in essays:
        lines = sum(math.ceil(len(part) / _CHARACTERS_IN_A_LINE) or 1 for part in text.split("\n"))
        height = (lines + 1) * _LINE_HEIGHT
        count = math.ceil(height / _TALLEST_ROW)
        for number in range(1, len(names) + 1):
            cell = sheet.cell(row, number)
            cell.border = Border(line, line, line, line)
            cell.alignment = Alignment("center" if number > 2 else "left", "top", wrap_text=True)
            if number > 2:
                cell.font, cell.fill = Font(bold=True, size=12), PatternFill("solid", "FFF6E0")
            sheet.merge_cells(None, row, number, row + count - 1, number)
        set_text(sheet.cell(row, 1), essay_id)
        set_text(sheet.cell(row, 2), text).font = Font(name="Georgia", size=11)
        for index in range(row, row + count):
            sheet.row_dimensions[index].height = height / count
        firsts.append(row)
        row += count
    for number, grading in enumerate(rubric.gradings if rubric else (), 3):
        sheet.add_data_validation(validation := _validation(grading))
        for first in firsts:
            validation.add(sheet.cell(first, number))
    sheet.page_setup.orientation, sheet.page_setup.fitToHeight = "landscape", 0
    sheet.sheet_properties.pageSetUpPr.fitToPage = True
    save_book(book, file)


def _validation(grading: Grading) -> Any:
    """A drop-down list if the scale has few marks, and otherwise a check of the range."""
    from openpyxl.worksheet.datavalidation import DataValidation

    scale, steps = grading.scale, round(span(grading.scale) / grading.scale.step)
    is_few = scale.step == 1 and scale.min.is_integer() and steps < _MOST_CHOICES
    numbers = [format_number(scale.min + index) for index in range(steps + 1)] if is_few else []
    choices = grading.levels[::-1] or numbers
    listed = ",".join(choices).replace('"', '""')
    if choices and len(listed) <= _LONGEST_LIST and listed.count(",") < len(choices):
        validation = DataValidation("list", f'"{listed}"')
    elif grading.levels:
        validation = DataValidation()
    else:
        validation = DataValidation("decimal", scale.min, scale.max, operator="between")
    ends = f"{grading.show(scale.min)} to {grading.show(scale.max)}"
    validation.error, validation.showErrorMessage = f"Give a mark from {ends}.", True
    validation.allow_blank = True
    return validation
