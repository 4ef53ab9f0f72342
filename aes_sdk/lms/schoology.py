"""Schoology's download: a folder for each student, and in it one for each revision."""

import re

from aes_sdk.lms.layout import Layout

# The id is the school's own, which a student need not have.
_PATH = re.compile(
    r"(?:.*/)?(?P<student>[^/]+?)(?: -(?P<id>| [^/]*))?/Revision \d+ - [^/]+/.+",
    re.DOTALL | re.IGNORECASE,
)

SCHOOLOGY = Layout("Schoology", _PATH, in_folders=True)
