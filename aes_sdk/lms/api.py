"""`read_essays`: what `aes score` reads, for use in Python."""

import logging
import os
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from aes_sdk.core.errors import InputError, Remark
from aes_sdk.formats import essays
from aes_sdk.formats.tables.columns import ID, PROMPT, TEXT, Columns
from aes_sdk.lms.inputs import open_input


@dataclass(frozen=True, kw_only=True)
class Essay:
    """One row of a table, or one file of a folder or archive.

    Give `text` to a Scorer as it is. It is a str that also knows what its file hid and which lines
    name the student; a slice or copy of it does not.
    """

    id: str  # From the id column, the LMS or the file's name. Else the row's number.
    text: str  # Empty if there is an `error`.
    student: str = ""  # The name, if the input tells it.
    error: str | None = None  # Why it could not be read, and what to do.
    prompt: str | None = None  # From the prompt column.
    file: str = ""  # Its name in an LMS's download.
    several_files: bool = False  # Whether the student handed in more than this.
    cells: Mapping[str, str] = field(default_factory=dict, repr=False, hash=False)  # Its whole row.


def read_essays(
    path: str | os.PathLike[str],
    *,
    text_column: str | None = None,
    id_column: str | None = None,
    prompt_column: str | None = None,
    sheet: str | None = None,
    submissions: str | os.PathLike[str] | None = None,
    teams_assignment: str | None = None,
) -> list[Essay]:
    """The essays of a file, table, folder or LMS download, in order, as `aes score` reads them.

    The keywords are that command's options. An essay that cannot be read is still there, with an
    `error`. If nothing can be read, InputError is raised. What the command would warn of comes as
    a UserWarning, and the columns taken are logged to "aes_sdk" at level INFO.
    """
    names = {"text_column": text_column, "id_column": id_column, "prompt_column": prompt_column}
    for keyword, name in {**names, "sheet": sheet, "teams_assignment": teams_assignment}.items():
        if not (name is None or isinstance(name, str)):
            raise InputError(f"{keyword}={name!r} is not a name. Give a str, or None.")
    source = _as_path("path", path)
    columns = Columns(
        TEXT.named(text_column),
        ID.named(id_column),
        PROMPT.named(prompt_column),
        sheet=sheet,
        teams_assignment=teams_assignment,
        submissions=None if submissions is None else Path(_as_path("submissions", submissions)),
    )
    said: list[str] = []
    try:
        with open_input(source, columns, said.append) as opened:
            found = list(map(_public, essays.read_essays(opened.table, columns, said.append)))
    except OSError as error:
        raise InputError(f"Cannot read {source}: {error}. Check the path.") from error
    for message in said:
        if isinstance(message, Remark):
            logging.getLogger("aes_sdk").info(message)
        else:
            warnings.warn(str(message), UserWarning, stacklevel=2)
    return found


def _as_path(keyword: str, given: object) -> str:
    path = os.fspath(given) if isinstance(given, str | os.PathLike) else None
    if not isinstance(path, str) or not path or "\0" in path:
        raise InputError(f"{keyword}={given!r:.60} is not a path. Name a file or folder.")
    # Path.expanduser raises for an unknown user, as in ~$a.xlsx.
    return os.path.expanduser(path)  # noqa: PTH111


def _public(essay: essays.Essay) -> Essay:
    return Essay(
        id=essay.id,
        text="" if essay.error else essay.text,
        student=essay.handed_in.student,
        error=essay.error,
        prompt=essay.prompt,
        file=essay.handed_in.file,
        several_files=essay.handed_in.several,
        cells=dict(essay.record.cells),
    )
