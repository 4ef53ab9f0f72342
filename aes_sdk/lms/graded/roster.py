"""Old names, until the old desk no longer uses them."""

from aes_sdk.formats.essays import Essay
from aes_sdk.formats.tables.columns import Columns
from aes_sdk.lms.graded.reading import EssayIndex as Roster  # noqa: F401  # MOVED


def has_own_id(essay: Essay, columns: Columns) -> bool:
    """As `essay.has_id`."""
    return essay.has_id
