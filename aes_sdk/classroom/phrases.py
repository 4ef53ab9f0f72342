"""The teacher's own notes and sentences, to use again for other students."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from aes_sdk.classroom.model import Classroom
from aes_sdk.classroom.versions import words_of

_MOST, _LONGEST = 100, 500


def phrases_in(rooms: Iterable[Classroom]) -> list[str]:
    """The most used first. None names its student, or was written beside a concern."""
    used = Counter(phrase for room in rooms for phrase in _written(room))
    return [phrase for phrase, _ in used.most_common(_MOST)]


def _written(room: Classroom) -> Iterator[str]:
    for key, decision in sorted(room.decisions.items(), key=lambda pair: -pair[1].step):
        essay, kept = room.submissions[key], decision.kept or {}
        if not (decision.comment or decision.notes) or essay.concerns:
            continue
        remarks = (remark[1] for remark in kept.get("remarks", ()))
        drafted = " ".join([kept.get("comment", ""), *remarks])
        name = set(words_of(room.students[essay.student].name))
        # A sentence that quotes the essay suits no other.
        sentences = re.split(r"(?<=[.!?])\s+|(?<=[.!?]”)\s+|\n", decision.comment or "")
        own = [each for each in sentences if each not in drafted and not re.search("[“”]", each)]
        own += [note.text for note in decision.notes]
        for phrase in dict.fromkeys(map(str.strip, own)):
            if 0 < len(phrase) <= _LONGEST and name.isdisjoint(words_of(phrase)):
                yield phrase
