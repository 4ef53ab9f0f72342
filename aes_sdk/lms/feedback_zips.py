"""The old interface for zips over the targets. It goes when the clients use the classroom."""

from collections.abc import Callable

from aes_sdk.core.errors import InputError
from aes_sdk.formats.output.rows import WriteBytes
from aes_sdk.formats.pages.student_pages import student_of
from aes_sdk.formats.tables.columns import Columns
from aes_sdk.lms.grades import Grader
from aes_sdk.lms.inputs import Input
from aes_sdk.lms.platforms import check_input, make_target
from aes_sdk.lms.protocol import Entry, Recipient
from aes_sdk.lms.uploads import hand_back


def choose_zip(
    format_name: str, grader: Grader, assignment: str | None
) -> Callable[[Input], WriteBytes]:
    """What makes the writer, and refuses an input that does not suit the platform."""
    if assignment or grader.overwrite or (grader.grade_flagged and format_name == "zip"):
        raise InputError(
            "A zip of feedback holds no grades. Leave out --assignment and --overwrite-grades, "
            "and give --grade-flagged only with --format canvas or moodle."
        )

    def prepare(opened: Input) -> WriteBytes:
        kind = "handouts" if format_name == "zip" else f"{format_name}-feedback"
        check_input(kind, opened.table, Columns())
        target = make_target(kind, opened.worksheet, None)
        if kind != "handouts":
            return lambda file, chunks: file.write(hand_back(target, grader, chunks, grader.remark))
        return lambda file, chunks: file.write(
            target.write([Entry(Recipient("", student_of(o)), *o[1:]) for c in chunks for o in c])
        )

    return prepare
