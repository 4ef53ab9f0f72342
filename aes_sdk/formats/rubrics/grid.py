"""How teachers lay out a grid: where its headings are, and how they write names and points."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from aes_sdk.core.grading import usual_order
from aes_sdk.core.levels import rank_of
from aes_sdk.core.scale import as_number
from aes_sdk.formats.grids import Row
from aes_sdk.formats.rubrics.criteria import Level, number_in
from aes_sdk.formats.tables.columns import called
from aes_sdk.formats.tables.contents import MOST_TITLE_ROWS

NAME = called("criterion criteria name trait category dimension", "criterion")
TOTAL = re.compile(
    r"(?i)(?:(?:totals?|sum)(?: points| score| marks?)?(?: possible)?|(?=out of))"
    r"(?:[\W\d_]|out of|points|pts|marks)*"
)

_LONGEST_HEADING = 200  # Characters.
_NUMBER = r"\d{1,6}(?:[.,]\d{1,6})?"
_UNIT = r"(?:pts?|points?|marks?)\b\.?"
_POINTS = (
    rf"(?P<a>{_NUMBER})(?: ?%? ?(?:[-\u2013\u2014]|to) ?(?P<b>{_NUMBER}))? ?(?P<unit>%|{_UNIT})?"
)
# In order of sureness. In "Level 4 (10 points)", the points are not the 4.
_IN_HEADING = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?<![\w.,])[(\[]?{_POINTS}(?(unit)|(?!))[)\]]?",
        rf"[(\[]{_POINTS}[)\]]",
        rf"(?m)^{_POINTS}$",
        rf"(?<![\w.,]){_POINTS}(?![\w+])",
    )
]
# A description may count things itself, so its points have to stand apart.
_IN_CELL = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\A[(\[]?{_POINTS}(?:[)\]]\W|[)\]]?\Z|\s*[:=\n]|\s*[-\u2013\u2014]\s)",
        rf"(?:[(\[]|\n){_POINTS}[)\].]*\Z",
    )
]
_IN_NAME = re.compile(
    rf"(?i)[(\[]?(?:weight:? ?)?(?<![\w.,])(?:(?P<weight>{_NUMBER} ?%|[x\xd7] ?{_NUMBER}\b"
    rf"|{_NUMBER} ?[x\xd7](?=[)\]]))|(?P<points>{_NUMBER}) ?{_UNIT}|/ ?(?P<out_of>{_NUMBER}))[)\]]?"
)
_EDGES = " \n:=,-\u2013\u2014"
_ABOUT_LEVELS = re.compile(r"(?i)(?:levels?|scores?|points?|pts|marks?|grades?|bands?|ratings?)?:?")
_LIMITS = re.compile(r"(?i)(?:min|max|weight|scale|levels).*")
_NO_LEVEL = re.compile(
    r"(?is).*(?:descri|note|comment|remark|feedback|example|guid|question).*|standards?|#|n[or]\.?"
    r"|number|id|(?:\w+ )?(?:score|points?|pts|marks?|total|grade)(?: earned| possible| awarded)?:?"
)


class Arranged(NamedTuple):
    """A table with one row of headings, and then a row for each criterion."""

    columns: list[str]
    rows: list[Row]
    has_criteria: bool = True  # If not, its one row describes the levels of a single scale.


def arranged(rows: Sequence[Row]) -> Arranged:
    """Pass over title rows, join two rows of headings, and turn a grid whose levels run down."""
    columns, body = _headed(rows)
    down = [row.cells[0] for row in body]
    levels_run_down = len(down) > 1 and sum(map(is_level, down)) > len(down) / 2
    if not (levels_run_down and _ABOUT_LEVELS.fullmatch(columns[0])) or NAME.find(columns):
        return Arranged(columns, body)
    turned = zip(columns, *(row.cells for row in body), strict=True)
    first, *rest = [Row(f"{body[0].where} on", list(cells)) for cells in turned if any(cells)]
    columns, body = _joined_headings(["criterion", *first.cells[1:]], rest)
    if len(body) == 1:
        return Arranged(columns, [Row(body[0].where, ["overall", *body[0].cells[1:]])], False)
    return Arranged(columns, body)


def _headed(rows: Sequence[Row]) -> tuple[list[str], list[Row]]:
    top = [row.cells for row in rows[: MOST_TITLE_ROWS + 1]]
    widths = [sum(map(bool, cells)) for cells in top]
    named = [index for index, cells in enumerate(top) if NAME.find(cells)]
    wide = [index for index, width in enumerate(widths) if width > max(widths) / 2]
    # "Name" and "Date" may stand above a grid, and "Criteria" may be its title.
    sure = [i for i in named if widths[i] > 1 and (i in wide or "Name" not in top[i])]
    start = [*sure, *(named if max(widths) == 1 else ()), *wide][0]
    if start and not top[start - 1][0] and widths[start - 1] > 1:
        start -= 1
        return _merged(top[start], top[start + 1]), list(rows[start + 2 :])
    return _joined_headings(top[start], list(rows[start + 1 :]))


def _joined_headings(columns: list[str], rows: list[Row]) -> tuple[list[str], list[Row]]:
    """The levels' names and their points may have a row each."""
    while rows and _ABOUT_LEVELS.fullmatch((below := rows[0].cells)[0]):
        if not any(map(is_level, below)) or not all(len(c) <= _LONGEST_HEADING for c in below):
            break
        if below[0] and any(map(_LIMITS.fullmatch, columns)):
            break  # A criterion that is named Score or Grade.
        columns, rows = _merged(columns, ["", *below[1:]]), rows[1:]
    return columns, rows


def _merged(above: list[str], below: list[str]) -> list[str]:
    """One heading such as "Levels" that spans the others is dropped."""
    pairs = list(zip(above, below, strict=True))
    spans = sum(bool(top and bottom) for top, bottom in pairs[1:]) < 2
    return [bottom or top if spans else f"{top}\n{bottom}".strip() for top, bottom in pairs]


def joined(rows: Sequence[Row], name: int) -> list[Row]:
    """A row without a name goes on from the one above it, as with points under descriptions."""
    kept: list[Row] = []
    for row in rows:
        if not kept or row.cells[name] or TOTAL.fullmatch(next(filter(None, row.cells))):
            kept.append(row)
            continue
        cells = [f"{a}\n{b}".strip() for a, b in zip(kept[-1].cells, row.cells, strict=True)]
        kept[-1] = kept[-1]._replace(cells=cells)
    return kept


def is_level(heading: str) -> bool:
    """Whether it clearly names a level: by its points, a letter, or a word such as Good."""
    if not heading or len(heading) > _LONGEST_HEADING or _NO_LEVEL.fullmatch(heading):
        return as_number(heading.partition(" ")[0]) is not None and len(heading.split()) < 3
    return _heading(heading).points is not None or bool(rank_of(heading) or usual_order([heading]))


def may_be_level(heading: str) -> bool:
    """Whether its column is anything but notes, or a place to write the marks."""
    return is_level(heading) or bool(heading and not _NO_LEVEL.fullmatch(heading))


def levels_of(cells: Sequence[tuple[str, str]]) -> list[Level]:
    """A row's levels, from each cell and its heading. Points in every cell overrule theirs."""
    levels = [_heading(heading)._replace(description=text) for heading, text in cells]
    found = [_first(_IN_CELL, text) for _, text in cells]
    if not all(found):
        return levels
    return [
        _with_points(level._replace(description=_without(one)), one)
        for level, one in zip(levels, filter(None, found), strict=True)
    ]


def split_name(cell: str, is_grid: bool) -> tuple[str, float | None, float | None]:
    """A criterion's name, and the weight or points beside it. In a grid, notes may follow it."""
    found = _IN_NAME.search(cell[: 10 * _LONGEST_HEADING])
    if not (found and (is_grid or found["weight"])):
        return cell.splitlines()[0].strip(_EDGES) if is_grid else cell, None, None
    name = f"{cell[: found.start()]}{cell[found.end() :]}".strip(_EDGES)
    name = name.partition("\n")[0].strip(_EDGES) if is_grid else name
    if found["weight"]:
        return name, number_in(found["weight"], "weight"), None
    return name, None, number_in(found["points"] or found["out_of"], "points")


def _heading(heading: str) -> Level:
    heading = unicodedata.normalize("NFKC", heading)
    if not (found := _first(_IN_HEADING, heading[:_LONGEST_HEADING])):
        return Level(" ".join(heading.split()))
    name = _without(found)
    # "Level 3" is a name with its number, and "Score 3" only a number.
    if _ABOUT_LEVELS.fullmatch(name):
        name = " ".join(heading.split()) if name.lower() in ("level", "band") else ""
    return _with_points(Level(name), found)


def _first(patterns: Sequence[re.Pattern[str]], text: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.search(text) for pattern in patterns)), None)


def _without(found: re.Match[str]) -> str:
    rest = f"{found.string[: found.start()]} {found.string[found.end() :]}"
    name = " ".join(rest.split()).strip(_EDGES).removeprefix(". ")
    return name[1:-1] if re.fullmatch(r"\([^()]*\)", name) else name


def _with_points(level: Level, found: re.Match[str]) -> Level:
    ends = [number_in(found[key], "points") for key in ("a", "b") if found[key]]
    return level._replace(points=max(ends), least=min(ends) if ends[1:] else None)
