"""Tells a new version of a student's work from a repeat, a second file or another's essay."""

import re
from collections.abc import Container, Iterable
from dataclasses import replace
from itertools import chain

from aes_sdk.classroom.model import Submission
from aes_sdk.core.prompts.identities import name_key
from aes_sdk.lms.layouts import MOODLE, is_online_text

HandIn = list[Submission]  # The files that were handed in together.
History = list[HandIn]  # One student's, from the oldest.

_SAME_ESSAY = 0.5  # The share of its phrases that a revision has in common with the original.
_ENDING = re.compile(r"\.[a-z]{2,4}( \(\d+\))?$", re.IGNORECASE)
_GENERIC_NAME = re.compile(
    r"((my|final|essay|doc(ument)?|untitled|assignment|homework|submission|draft|paper)[\W\d_]*)+"
)


def with_hand_in(history: History, files: HandIn, decided: Container[int]) -> History:
    """The history with these files as a version, unless it has them all.

    Files that it has already move to the new version. A blank or unreadable submission gives way
    to a better one, unless its id is among the `decided`.
    """
    known, new = dict[int, Submission](), HandIn()
    for essay in _distinct(files):
        replaced = (old for old in chain(*history) if _gives_way(old, essay))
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
    for index, other in enumerate(attempts):
        if 0 < attempt <= other:  # The files' names tell that they are not the newest.
            placed = [history[index] + new] if attempt == other else [new, history[index]]
            return list(filter(None, [*history[:index], *placed, *history[index + 1 :]]))
    known |= {old.id: old for old in chain(*history[-1:]) if _is_other_half(old, files)}
    return [*without(history, known.values()), [*known.values(), *new]]


def without(history: History, essays: Iterable[Submission]) -> History:
    """A hand-in goes with its last file."""
    gone = {essay.id for essay in essays}
    return [left for files in history if (left := [e for e in files if e.id not in gone])]


def is_blank(essay: Submission) -> bool:
    """Whether there is nothing in it to read or to report."""
    return not (essay.has_prose or essay.error or essay.concerns)


def plain_name(essay: Submission) -> str:
    """Of an essay without an id: no file ending, and no number for a sheet's second download."""
    return re.sub(r" \(\d+\)(?= \d+$)", "", _ENDING.sub("", essay.origin.id)).casefold()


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
    """Without capitals and punctuation."""
    return re.findall(r"[^\W_]+", text.casefold())


def _distinct(files: HandIn) -> HandIn:
    """An essay that was saved in two formats counts once. Blanks come last."""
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
    """Moodle's worksheet has the online text of its zip, with any hidden words laid bare."""
    is_pair = not essay.origin.file and is_online_text(other.origin.file)
    return is_pair and _all_letters(essay) == _all_letters(other)


def _is_superseded(essay: Submission, other: Submission) -> bool:
    """A blank adds nothing to anything, nor an unreadable file to a readable one of its name."""
    is_same_file = (essay.origin.file or essay.origin.id) == (other.origin.file or other.origin.id)
    is_mended = other.has_prose and is_same_file and not essay.has_prose and not essay.concerns
    return is_mended or is_blank(essay)


def _gives_way(old: Submission, new: Submission) -> bool:
    if is_blank(new):
        return is_blank(old) and bool(new.origin.file) and not old.origin.file
    return _is_superseded(old, new) or _is_stripped(old, new)


def _is_other_half(old: Submission, files: HandIn) -> bool:
    """Moodle's worksheet has no files, and its zip may lack the online text."""
    if is_blank(old) or {old.origin.platform, files[0].origin.platform} != {MOODLE.platform}:
        return False
    if old.origin.file:
        return not files[0].origin.file and not is_online_text(old.origin.file)
    return all(new.origin.file and not is_online_text(new.origin.file) for new in files)
