"""Chooses a table's columns by their names and by what they hold, and says which it took."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from aes_sdk.core.errors import InputError, Remark
from aes_sdk.formats.records import Table, Warn
from aes_sdk.formats.tables.columns import Columns, Role, shown
from aes_sdk.formats.tables.contents import Contents, look_into
from aes_sdk.formats.tables.essay_column import essay_column
from aes_sdk.formats.tables.forms import Form
from aes_sdk.formats.tables.score_column import score_column
from aes_sdk.formats.tables.totals import totals_label


class Chosen(NamedTuple):
    """Read on from this table: choosing has looked into the one that was given."""

    table: Table
    columns: Columns


def choose_columns(
    table: Table,
    columns: Columns,
    warn: Warn,
    *,
    need_text: bool = True,
    need_score: bool = False,
    beside: Sequence[Role] = (),
) -> Chosen:
    """Settle each role on its column, or raise InputError if that is missing or unclear.

    `beside` are the other columns that the user named, such as a second rater's.
    """
    for role in (columns.text, columns.id, columns.prompt, columns.score, *beside):
        if role.given is not None:
            role.column(table)
    if table.platform and not isinstance(table, Form):  # Files, whose columns are of our making.
        columns.text.column(table, required=need_text)
        columns.score.column(table, required=need_score)
        return Chosen(table, replace(columns, chosen=True))

    form, contents = look_into(table if isinstance(table, Form) else Form(**vars(table)))
    essay = essay_column(form, columns.text, contents, warn, required=need_text)
    columns = replace(columns, text=_settled(columns.text, essay, form), chosen=True)
    if not form.ids:
        columns = replace(columns, id=_settled(columns.id, _id(form, columns.id, contents), form))
    if need_score:
        rows = [row for row in contents.records if not totals_label(row, columns)]
        others = [role.find(form.columns) for role in (columns.id, columns.prompt, *beside)]
        graded = Contents(rows, contents.whole)
        score = score_column(form, columns.score, graded, essay, others, warn)
        columns = replace(columns, score=_settled(columns.score, score, form))
    warn(_taken(form, columns, need_score, beside))
    if essay is None:
        return Chosen(form, columns)
    return Chosen(replace(form, records=(form.mend(row, essay) for row in form.records)), columns)


def _settled(role: Role, column: str | None, table: Table) -> Role:
    """A choice by name stays one, for JSON Lines whose keys change from row to row."""
    if column is None:
        return replace(role, usual_names=())
    role = role if role.find(table.columns) == column else role.named(column)
    if table.columns.count(column) > 1:
        raise InputError(f"{table.name} has two columns named {column!r}. Rename one of them.")
    return role


def _id(table: Table, role: Role, contents: Contents) -> str | None:
    """A column that is empty, or the same in every row, tells no student from another."""
    if role.given is not None:
        return role.find(table.columns)
    usual = role.usual_among(table.columns)
    telling = (c for c in usual if contents.filled(c) and not contents.is_constant(c))
    return next(telling, role.find(table.columns))


def _taken(form: Form, columns: Columns, need_score: bool, beside: Sequence[Role]) -> Remark:
    roles = [columns.text, *([columns.score] if need_score else []), *beside, columns.prompt]
    found = [(role.label, role.column(form)) for role in roles]
    parts = [f"{label} {shown(column)}" for label, column in found if column is not None]
    named = columns.id.find(form.columns)
    ids = form.ids if form.ids and columns.id.given is None else [named] if named else []
    parts.append("id " + (" or ".join(map(shown, ids)) or "by row number"))
    return Remark(f"Columns taken from {form.name}: {', '.join(parts)}.")
