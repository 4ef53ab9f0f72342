"""Old names, until cli and the old desk no longer use them."""

from aes_sdk.formats.essays import Essay
from aes_sdk.formats.records import Warn
from aes_sdk.formats.tables.columns import Columns
from aes_sdk.lms.graded import reading


def has_own_id(essay: Essay, columns: Columns) -> bool:
    """As `essay.has_id`."""
    return essay.has_id


def read_class(source: str, columns: Columns, warn: Warn) -> list[tuple[Essay, bool]]:
    """With `has_id`."""
    return [(essay, essay.has_id) for essay in reading.read_class(source, columns, warn)]


class Roster(dict):  # type: ignore[type-arg]
    """Essays by id."""

    @classmethod
    def of(cls, essays):  # noqa: ANN001, ANN206, D102
        return cls(reading.by_id(essays))

    def over(self, other):  # noqa: ANN001, ANN201, D102
        return Roster({**other, **self})
