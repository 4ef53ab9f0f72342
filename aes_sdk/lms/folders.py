"""Downloads in which a file's own name tells nothing: Teams', Gradescope's, and plain folders."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import PurePath
from typing import Any

from aes_sdk.core.errors import InputError
from aes_sdk.formats import limits
from aes_sdk.formats.documents import is_handed_in
from aes_sdk.formats.essays import some_of
from aes_sdk.formats.records import FileEntry, Warn, locating
from aes_sdk.lms.layouts import TEAMS, Item

GRADESCOPE = "Gradescope"
CHOOSE_TEAMS_ASSIGNMENT = "choose_teams_assignment"

_METADATA, _LARGEST_METADATA = "submission_metadata.yml", 5 * limits.MB
_TEAMS_FOLDERS = ("submitted files", "working files")
_NO_STUDENT = re.compile(
    r"(period|section|class|block|group|year|grade|week|unit|essay|assignment|submission|late"
    r"|draft|final|version|v)s?([\W\d_].*)?|\d\d?[ -]?[a-z]",
    re.IGNORECASE,
)
_MOST_FILES_EACH = 3  # On average. A fuller folder is a section's.
_DISTINCT_NAMES = 0.75  # With fewer, the folders are named after something else than students.


def teams_assignment(path: str) -> str | None:
    """The assignment that a file of Teams belongs to. None for any other file."""
    return match["assignment"] if (match := TEAMS.match(path)) else None


def one_teams_assignment(
    name: str, files: list[FileEntry], wanted: str | None, warn: Warn
) -> list[FileEntry]:
    """Of Teams' files, keep those that were handed in for one assignment. Other files stay."""
    if (top := PurePath(name).stem).lower() in _TEAMS_FOLDERS:
        files = [f if TEAMS.match(f.name) else replace(f, name=f"{top}/{f.name}") for f in files]
    matches = [(file, TEAMS.match(file.name)) for file in files]
    if not (found := [match for _, match in matches if match]):
        return files
    titles = sorted({match["assignment"] for match in found if match["submitted"]})
    if not titles:
        raise InputError(
            f"{name} holds only Teams' working files, which are not handed in. Download the folder "
            '"Submitted files".'
        )
    fitting = [title for title in titles if not wanted or title.casefold() == wanted.casefold()]
    if len(fitting) != 1:
        what = f"has nothing handed in for {wanted!r}" if wanted else "holds several assignments"
        cause = f"{name} {what}. It has: {some_of(titles, 30)}."
        remedy = "Choose one with {teams_assignment}."
        raise InputError.coded(CHOOSE_TEAMS_ASSIGNMENT, cause, remedy, assignments=titles)
    chosen = [match for match in found if match["assignment"] == fitting[0]]
    done = {match["student"] for match in chosen if match["submitted"]}
    if working := sorted({match["student"] for match in chosen} - done):
        warn(f"Only working files, which are not handed in, came from: {some_of(working, 30)}.")
    return [f for f, m in matches if not m or (m["submitted"] and m["assignment"] == fitting[0])]


def gradescope_items(name: str, files: Sequence[FileEntry], warn: Warn) -> list[Item]:
    """An item for each file and each of its submitters. Empty if this is no such export."""
    lists = [file for file in files if file.base_name == _METADATA]
    if len(lists) > 1:
        raise InputError(f"{name} holds {len(lists)} exports from Gradescope. Give one at a time.")
    if not lists:
        return []
    with locating(f"{name}/{lists[0].name}"):
        submitters = _submitters(lists[0])
    folder, items, seen = lists[0].name.removesuffix(_METADATA), [], set()
    for file in files:
        if file.base_name in (_METADATA, "metadata.yml"):
            continue
        seen.add(key := file.name.removeprefix(folder).partition("/")[0])
        people = submitters.get(key) or [(file.name, "")]
        items += [Item(*person, file, group=key if people[1:] else "") for person in people]
    if lacking := [n or id for key in submitters if key not in seen for id, n in submitters[key]]:
        warn(f"{name} lacks the files of: {some_of(lacking, 30)}. Export it again.")
    if not items:
        raise InputError(f"{name} holds Gradescope's list, and no submission. Export it again.")
    return items


def _submitters(metadata: FileEntry) -> dict[str, list[tuple[str, str]]]:
    """Each submission's students, as ids and names."""
    import yaml  # Slow to import, and few inputs need it.

    def people(submission: Any) -> Iterator[tuple[str, str]]:
        for person in submission.get(":submitters") or ():
            sid, email, name = (person.get(key, "").strip() for key in (":sid", ":email", ":name"))
            if key := sid or email or name:
                yield key, name

    if len(content := metadata.read()) > _LARGEST_METADATA:
        raise InputError(f"It is over {limits.in_words(_LARGEST_METADATA)}. Export fewer students.")
    try:
        # This loader makes only strings, lists and dicts, so the id 007 stays as it is.
        listed = yaml.load(content, yaml.BaseLoader)
        return {key: list(people(submission)) for key, submission in listed.items()}
    except (yaml.YAMLError, AttributeError, RecursionError) as error:
        raise InputError("It is damaged, so the students are unknown. Export it again.") from error


def common_folder(paths: Sequence[str]) -> str:
    """The folder that all these paths lie in, with its last slash, or an empty string."""
    levels = zip(*(path.split("/")[:-1] for path in paths), strict=False)
    return "".join(f"{names[0]}/" for names in takewhile(lambda n: len(set(n)) == 1, levels))


def student_folder_items(files: Sequence[FileEntry]) -> list[Item]:
    """Items named after their folders, if each student seems to have one. Else empty.

    A file's id stays its path. Its `group` is the folder, whose files have one author.
    """
    root = common_folder([file.name for file in files])
    parts = [file.name.removeprefix(root).split("/") for file in files]
    for depth in (2, 1):  # The students' folders may lie in those of their sections.
        folders = ["/".join(path[:depth]) if path[depth:] else "" for path in parts]
        if _are_students(folders, files):
            pairs = zip(files, folders, strict=True)
            return [Item(f.name, folder.rpartition("/")[2], f, group=folder) for f, folder in pairs]
    return []


def _are_students(folders: Sequence[str], files: Sequence[FileEntry]) -> bool:
    """In doubt they are not, since a section's essays must never count as one student's."""
    stems = defaultdict[str, set[str]](set)
    for folder, file in zip(folders, files, strict=True):
        if is_handed_in(file.name):
            stems[folder].add(PurePath(file.name).stem.casefold())
    loose, held = stems.pop("", set()), list(stems.values())
    names = {folder.rpartition("/")[2] for folder in stems}
    if len(held) < max(2, len(loose)) or len(names) < _DISTINCT_NAMES * len(held):
        return False
    are_sections = 2 * sum(bool(_NO_STUDENT.fullmatch(name)) for name in names) >= len(names)
    if are_sections or sum(map(len, held)) > _MOST_FILES_EACH * len(held):
        return False
    # Most hold one essay, or all hold a file of the same name.
    return 2 * sum(len(each) == 1 for each in held) >= len(held) or bool(set.intersection(*held))
