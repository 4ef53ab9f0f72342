"""Tells a new version of a student's work from a repeat, a second file or another's essay."""

import hashlib
import re
from collections.abc import Container, Iterable
from dataclasses import replace
from itertools import chain

from aes_sdk.classroom.model import Submission
from aes_sdk.core.prompts.identities import name_key
from aes_sdk.formats.records import FILES
from aes_sdk.lms.layouts import MOODLE, is_online_text

HandIn = list[Submission]  # The files that were handed in together.
History = list[HandIn]  # One student's, from the oldest.

ID_HASH_LENGTH = 6
_SAME_ESSAY = 0.5  # The share of its phrases that a revision has in common with the original.
_ENDING = re.compile(r"\.[a-z]{2,4}( \(\d+\))?$", re.IGNORECASE)
_VERSION_WORDS = re.compile(
    r"([ _-]+(\(\d+\)|v\d+|(version|draft|final|revised|resubmission|resubmitted) ?\d?)){1,3}$"
)
_GENERIC_NAME = re.compile(
    r"((my|final|essay|doc(ument)?|untitled|assignment|homework|submission|draft|paper)[\W\d_]*)+"
)


def with_hand_in(history: History, files: HandIn, decided: Container[int]) -> History:
    """Add these files to the history as a new version, unless it has them all already.

    Unchanged files move to the new version. A blank or unreadable submission is replaced by a
    readable one, unless its id is in `decided`.
    """
    history = _with_new_cells(history, files)
    known, new = dict[int, Submission](), HandIn()
    for essay in _distinct(files):
        replaced = (old for old in chain(*history) if _is_replaced(old, essay))
        history = without(history, (old for old in replaced if old.id not in decided))
        held = [*chain(*history), *new]
        if any(_is_superseded(essay, other) for other in held):
            continue
        if same := next((old for old in chain(*history) if is_repeat(old, essay)), None):
            is_renamed = essay.origin.attempt not in (None, same.origin.attempt)
            known[same.id] = replace(same, origin=essay.origin) if is_renamed else same
        else:
            new.append(essay)
    attempt = files[0].origin.attempt or 0
    attempts = [max(essay.origin.attempt or 0 for essay in each) for each in history]
    if not (new or (known and 0 < attempts[-1] < attempt)):
        return history
    names = {old.origin.file for old in chain(*history)}
    is_rewritten = any(essay.origin.file in names for essay in new)
    for index, other in enumerate(attempts):
        # By their names, these files are older than that hand-in, or are further files of it.
        if 0 < attempt < other or (0 < attempt == other and not is_rewritten):
            placed = [history[index] + new] if attempt == other else [new, history[index]]
            return list(filter(None, [*history[:index], *placed, *history[index + 1 :]]))
    if new:  # A graded file stays an earlier version, so that the teacher is asked about the new.
        known = {key: old for key, old in known.items() if key not in decided}
    known |= {old.id: old for old in chain(*history[-1:]) if _is_same_hand_in(old, files)}
    return [*without(history, known.values()), [*known.values(), *new]]


def without(history: History, essays: Iterable[Submission]) -> History:
    """The history without these essays, and without any hand-in that is then empty."""
    gone = {essay.id for essay in essays}
    return [left for files in history if (left := [e for e in files if e.id not in gone])]


def is_blank(essay: Submission) -> bool:
    """Whether it has no prose, no error and no concern."""
    return not (essay.has_prose or essay.error or essay.concerns)


def stem(essay: Submission) -> str:
    """The name of an essay without an id, less its file ending or a sheet's added "(2)"."""
    return re.sub(r" \(\d+\)(?= \d+$)", "", _ENDING.sub("", essay.origin.id)).casefold()


def plain_name(essay: Submission) -> str:
    """Its stem, less any "v2" or "final" after a name that tells whose it is."""
    name = _VERSION_WORDS.sub("", stem(essay))
    return stem(essay) if not name or _GENERIC_NAME.fullmatch(name) else name


def is_revision(old: Submission, new: Submission) -> bool:
    """Whether two essays without ids, which came under one name, are the same student's."""
    is_file = bool(_ENDING.search(new.origin.id))
    if not (new.origin.name or is_file) or _GENERIC_NAME.fullmatch(plain_name(new)):
        return old.has_prose and words_of(old.text) == words_of(new.text)  # The name tells nothing.
    if not (old.has_prose and new.has_prose):
        return is_file
    before, after = (
        {tuple(words[start : start + 3]) for start in range(max(len(words) - 2, 1))}
        for words in (words_of(old.text), words_of(new.text))
    )
    return len(before & after) >= _SAME_ESSAY * max(len(before), len(after))


def words_of(text: str) -> list[str]:
    """The text's words in lower case, without punctuation."""
    return re.findall(r"[^\W_]+", text.casefold())


def id_hash(value: str) -> str:
    """The first half of a removed essay's record, by which erasing its student finds it."""
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:ID_HASH_LENGTH]


def essay_hash(essay: Submission) -> str:
    """The second half of that record, which recognises the essay in a later drop."""
    origin = essay.origin
    key = origin.platform, plain_name(essay) if origin.platform == FILES else origin.id
    return hashlib.sha256(ascii((key, essay.digest)).encode()).hexdigest()[:26]


def _with_new_cells(history: History, files: HandIn) -> History:
    """A sheet may be dropped again with the same essays, after grades were entered in it."""
    cells = {essay.digest: essay.cells for essay in files if essay.cells}
    return [
        [replace(old, cells=cells[old.digest]) if old.digest in cells else old for old in hand_in]
        for hand_in in history
    ]


def _distinct(files: HandIn) -> HandIn:
    """An essay that was saved in two formats counts once. Blanks come last."""
    if len(files) == 1:
        return files
    distinct: dict[object, Submission] = {}
    for essay in sorted(files, key=lambda essay: (is_blank(essay), essay.origin.file)):
        content = "".join(words_of(essay.text)), *(passage.text for passage in essay.concerns)
        distinct.setdefault(content if essay.has_prose else essay.digest, essay)
    return list(distinct.values())


def _all_letters(essay: Submission) -> str:
    return name_key("".join([essay.text, *(words for _, words in essay.text.hidden)]))


def is_repeat(old: Submission, new: Submission) -> bool:
    """Whether they are the same text."""
    return old.digest == new.digest or _is_stripped(old, new) or _is_stripped(new, old)


def _is_stripped(essay: Submission, other: Submission) -> bool:
    """Whether it is the copy in Moodle's worksheet, without markup, of the zip's online text."""
    is_pair = not essay.origin.file and is_online_text(other.origin.file)
    return is_pair and _all_letters(essay) == _all_letters(other)


def _is_superseded(essay: Submission, other: Submission) -> bool:
    """Whether it is blank, or is unreadable while `other` is a readable file of the same name."""
    is_same_file = (essay.origin.file or essay.origin.id) == (other.origin.file or other.origin.id)
    is_mended = other.has_prose and is_same_file and not essay.has_prose and not essay.concerns
    return is_mended or is_blank(essay)


def _is_replaced(old: Submission, new: Submission) -> bool:
    if is_blank(new):
        return is_blank(old) and bool(new.origin.file) and not old.origin.file
    return _is_superseded(old, new) or _is_stripped(old, new)


def _is_same_hand_in(old: Submission, files: HandIn) -> bool:
    """Whether they are one Moodle hand-in: its text from the worksheet, its files from the zip."""
    if is_blank(old) or {old.origin.platform, files[0].origin.platform} != {MOODLE.platform}:
        return False
    if old.origin.file:
        return not files[0].origin.file and not is_online_text(old.origin.file)
    return all(new.origin.file and not is_online_text(new.origin.file) for new in files)
