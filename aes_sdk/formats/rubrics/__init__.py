"""Reads a teacher's rubric: a table, a grid in Word or Excel, or a platform's export."""

import re
from functools import partial

from aes_sdk.core.errors import InputError, Remark
from aes_sdk.core.grading import Grading
from aes_sdk.core.rubric import Rubric
from aes_sdk.formats.documents import PLAIN_SUFFIXES, format_suffix
from aes_sdk.formats.grids import read_grids
from aes_sdk.formats.records import Warn
from aes_sdk.formats.rubrics import platforms, table
from aes_sdk.formats.rubrics.criteria import Readers, Reading
from aes_sdk.formats.sources import holds_many
from aes_sdk.formats.tables.columns import listed


def read_rubric(
    content: bytes, name: str, warn: Warn, shared: Grading | None = None, title: str | None = None
) -> Rubric:
    """Each cell is used, refused, or named in a warning if it cannot change a grade.

    `name` tells the format. `shared` is the scale of the criteria that have none in the file.
    A file with several rubrics needs a `title`: its error has them in the fact `rubrics`.
    """
    readers, likely = _readers(content, name, warn)
    if title is not None:
        likely = [key for key in readers if key.casefold() == title.strip().casefold()]
    if not readers:
        raise InputError(f"{name} holds no table. {table.LAYOUT}")
    if len(likely) != 1:
        titles = likely or list(readers)
        problem = "several rubrics" if likely else f"no rubric {title!r}. It has"
        cause = f"{name} has {problem}: {listed(titles)}."
        remedy = "Choose one with {rubric_name}."
        raise InputError.coded("several_rubrics", cause, remedy, rubrics=titles)
    if title is None and (others := [key for key in readers if key not in likely]):
        warn(Remark(f"{name}: the rubric is {likely[0]!r}, and not {listed(others)}."))
    return readers[likely[0]](Reading(name, warn, shared))


def _readers(content: bytes, name: str, warn: Warn) -> tuple[Readers, list[str]]:
    """All that could be a rubric, and the likeliest: a workbook may hold the grades too."""
    suffix = format_suffix(name)
    if suffix == ".rbc" or (suffix in (".json", *PLAIN_SUFFIXES) and b'"RubricCrit' in content):
        found = platforms.turnitin(content, name, warn)
        return found, list(found)
    if not (holds_many(name) or suffix in (".docx", *PLAIN_SUFFIXES)):
        raise InputError(f"{name} cannot be read as a rubric. {table.LAYOUT}")
    readers: Readers = {}
    fitting: list[str] = []
    named: list[str] = []
    for title, rows in read_grids(content, name, warn).items():
        exported = platforms.canvas(rows) or platforms.google(rows, title)
        found = exported or ({title: partial(table.read, rows)} if rows else {})
        readers |= found
        fitting += found if exported or (rows and table.is_rubric(rows)) else ()
        named += found if re.search("rubric|criteri", title, re.IGNORECASE) else ()
    both = [title for title in named if title in fitting]
    return readers, both or fitting or named or list(readers)
