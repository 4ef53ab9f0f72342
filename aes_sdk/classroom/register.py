"""Decides who is one student, and keeps each student's work together."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import replace
from itertools import chain, count, groupby
from typing import Any

from aes_sdk.classroom import versions
from aes_sdk.classroom.model import WORKSHEET, Classroom, Student, StudentList, Submission, new_id
from aes_sdk.classroom.versions import HandIn, History, essay_hash, is_blank, without, words_of
from aes_sdk.core.errors import Problem
from aes_sdk.core.prompts.identities import name_key
from aes_sdk.formats.records import FILES
from aes_sdk.lms.protocol import Origin

Key = tuple[str, str]  # A platform, and its id for a student.

_MOST_NAMESAKES = 10  # If more students share a name, it does not help to identify one.


class Register:
    """A mutable copy of a class's students and their hand-ins, for one command to work on."""

    def __init__(self, room: Classroom, lists: Mapping[str, StudentList]) -> None:
        self.room, self.lists, self.notes = room, lists, list[str]()
        self.students, self.decisions = dict(room.students), dict(room.decisions)
        self.work = {student: _history(essays) for student, essays in room.work.items()}
        self.worksheet = lists[WORKSHEET].roster if WORKSHEET in lists else None
        rosters = [each.roster for each in lists.values() if each.roster]
        self.listed = {(r.platform, s.key): s.name for r in rosters for s in r.students.values()}
        self._holders: dict[Key, list[int]] = defaultdict(list)
        for student in self.students.values():
            for key in student.keys:
                self._holders[key].append(student.id)

    def essays(self, student: int) -> list[Submission]:
        """The student's essays, from all their hand-ins."""
        return list(chain(*self.work[student]))

    def new_student(self, *keys: Key) -> int:
        """Add a student, and return their id."""
        student = Student(new_id(), keys=keys)
        self.students[student.id], self.work[student.id] = student, []
        for key in keys:
            self._holders[key].append(student.id)
        return student.id

    def student_for(self, origin: Origin) -> int:
        """Find or add the student. A table's id counts only if the names match too."""
        if origin.platform == FILES:
            return self.new_student()
        for student in self._holders[_key(origin)]:
            if origin.platform or _is_same_name(origin.name, self._name(student)):
                return student
        return self.new_student(_key(origin))

    def follow_lists(self) -> None:
        """Give every listed student their work, whether it came before the list or after it."""
        self._add_listed()
        if self.worksheet:
            self._move_to_rows()
            self._merge_into_rows()

    def _add_listed(self) -> None:
        """Add the listed students, and merge into each a table's student with the same id."""
        for key, name in self.listed.items():
            listed = self.student_for(Origin(*key))
            for student in list(self._holders["", key[1]]):
                is_free = self.listed.keys().isdisjoint(self.students[student].keys)
                if is_free and _names_agree(self._name(student), name):
                    self.merge(student, listed)

    def _move_to_rows(self) -> None:
        """Move the essays of Moodle's zip to the worksheet's rows, with their decisions."""
        held = [pair for pair in self._held() if pair[0] in self._holders[_key(pair[1].origin)]]
        moves: dict[tuple[int, int], HandIn] = defaultdict(list)
        for (student, essay), copies in zip(held, self._claimed([e for _, e in held]), strict=True):
            for copy in copies if copies != [essay] else ():
                self.take_out(student, [essay])
                moves[student, self.student_for(copy.origin)].append(copy)
                if essay.id in self.decisions:
                    self.decisions[copy.id] = self.decisions[essay.id]
        for (_, owner), essays in moves.items():
            self.receive(owner, _history(essays))

    def _merge_into_rows(self) -> None:
        """Move what is left under a number of the zip: the essays that the teacher put there."""
        given = {
            Origin(*key, self._name(s.id)): s.id
            for s in self.students.values()
            for key in s.keys[:1]
        }
        for origin, rows in self._rows_of(given).items():
            if self.work[given[origin]] and len(rows) == 1:
                self.merge(given[origin], self.student_for(rows[0]))

    def add(self, source: Sequence[Submission], removed: Set[str] = frozenset()) -> int:
        """Add one zip's or table's essays, and count those left out as their hash is `removed`."""
        owners = {(_key(essay.origin), essay.digest): student for student, essay in self._held()}
        left_out = set[str]()

        def is_removed(essay: Submission) -> bool:
            if removed and essay_hash(essay) in removed:
                left_out.add(essay_hash(essay))
                return True
            return False

        def is_wanted(essay: Submission) -> bool:
            """False if the teacher has removed it, or has given it to another student."""
            owner = owners.get((key := _key(essay.origin), essay.digest))
            return owner in (None, *self._holders[key]) and not is_removed(essay)

        hand_ins: dict[tuple[int, int], HandIn] = defaultdict(list)
        with_ids = [
            essay for essay in source if essay.origin.platform != FILES and is_wanted(essay)
        ]
        # A worksheet gives an essay another id, under which it may have been removed.
        for essay in filter(is_wanted, chain(*self._claimed(with_ids))):
            hand_ins[essay.origin.attempt or 0, self.student_for(essay.origin)].append(essay)
        without_ids = [essay for essay in source if essay.origin.platform == FILES]
        for student, essay in self._recognised(without_ids, is_removed):
            hand_ins[0, student].append(essay)
        before, newest = dict(self.work), {}
        for (_, student), files in sorted(hand_ins.items(), key=lambda item: item[0][0]):
            self.work[student] = versions.with_hand_in(self.work[student], files, self.decisions)
            newest[student] = files
        for student, files in newest.items():
            self._tell(student, before[student], files)
        return len(left_out)

    def merge(self, source: int, target: int) -> None:
        """Delete `source`, and give their ids and their work to `target`."""
        keys, kept = self.students.pop(source).keys, self.students[target]
        self.students[target] = replace(kept, keys=tuple(dict.fromkeys((*kept.keys, *keys))))
        for key in keys:
            self._holders[key] = [target if each == source else each for each in self._holders[key]]
        self.receive(target, self.work.pop(source))

    def receive(self, student: int, history: History) -> None:
        """Insert hand-ins among the student's by time. They replace any unmarked blank."""
        blanks = [e for e in self.essays(student) if is_blank(e) and e.id not in self.decisions]
        self.take_out(student, blanks if history else ())
        both = heapq.merge(self.work[student], history, key=lambda f: max(e.received for e in f))
        self.work[student] = list(both)

    def take_out(self, student: int, essays: Iterable[Submission]) -> None:
        """Remove these essays from the student's work."""
        self.work[student] = without(self.work[student], essays)

    def classroom(self, renumber: bool = False, **fields: Any) -> Classroom:
        """Build the changed class. Students who have no work and are on no list are dropped."""
        room, submissions, steps = self.room, {}, {}
        for student, history in self.work.items():
            for version, files in enumerate(history, 1):
                for essay in files:
                    is_same = (essay.student, essay.version) == (student, version)
                    placed = essay if is_same else replace(essay, student=student, version=version)
                    submissions[essay.id] = placed
        for number, step in room.steps.items():
            left = {essay: old for essay, old in step.decisions.items() if essay in submissions}
            if left or step.rubric:
                steps[number] = step if left == step.decisions else replace(step, decisions=left)
        decisions = {essay: new for essay, new in self.decisions.items() if essay in submissions}
        labelled = {student.id: student for student in self._labelled(renumber)}
        fields["handed_back"] = room.handed_back.intersection(submissions)
        students = {student: labelled[student] for student in self.students if student in labelled}
        fields |= {"students": students, "submissions": submissions, "lists": self.lists}
        fields |= {"decisions": decisions, "steps": steps}
        if all(getattr(room, name) == value for name, value in fields.items()):
            return room
        refit = (students, submissions) != (room.students, room.submissions)
        return room.changed(refit=refit, **fields)

    def _held(self) -> list[tuple[int, Submission]]:
        return [(student, essay) for student in self.work for essay in self.essays(student)]

    def _rows_of(self, origins: Iterable[Origin]) -> dict[Origin, list[Origin]]:
        """Map each origin in Moodle's zip to an origin for each worksheet row that owns it."""
        if (sheet := self.worksheet) is None:
            return {}
        asked = [o for o in origins if o.platform == sheet.platform and _key(o) not in self.listed]
        rows = {}
        for origin, (keys, group, problem) in zip(asked, sheet.owners(asked), strict=True):
            self.notes += [problem] if problem else []
            # A number under another name may be a group's, or from another assignment.
            names = (name for key in keys for name in (key, sheet.students[key].name))
            if keys and (group or any(_names_agree(origin.name, name) for name in names)):
                rows[origin] = [replace(origin, id=key, group=group) for key in keys]
        return rows

    def _claimed(self, essays: Sequence[Submission]) -> list[list[Submission]]:
        """Each essay under its worksheet id. A group's essay is copied for each member."""
        rows, claimed = self._rows_of(essay.origin for essay in essays), []
        for essay in essays:
            first, *others = rows.get(essay.origin, [essay.origin])
            copies = (replace(essay, id=new_id(), origin=origin) for origin in others)
            claimed.append(
                [essay if first is essay.origin else replace(essay, origin=first), *copies]
            )
        return claimed

    def _recognised(
        self, essays: HandIn, is_removed: Callable[[Submission], bool]
    ) -> Iterator[tuple[int, Submission]]:
        """Find or add a student for each essay without an id, by its name and its text."""
        by_name: dict[str, list[tuple[int, Submission]]] = defaultdict(list)
        for student, essay in self._held():
            if essay.origin.platform == FILES:
                by_name[versions.plain_name(essay)].append((student, essay))
        taken: dict[int, list[Submission]] = defaultdict(list)
        # Repeats go first, so that no revision takes their student.
        digests = {essay.digest for pairs in by_name.values() for _, essay in pairs}
        for essay in sorted(essays, key=lambda essay: essay.digest not in digests):
            namesakes = by_name[versions.plain_name(essay)]
            free = [pair for pair in namesakes if _may_share(essay, taken[pair[0]])]
            same = [student for student, old in free if old.digest == essay.digest]
            # A folder that is dropped again may hold several of one student's versions.
            same = same or [
                student
                for student, old in namesakes
                if (old.origin.id, old.digest) == (essay.origin.id, essay.digest)
                and all(other.origin.id != essay.origin.id for other in taken[student])
            ]
            if not same and is_removed(essay):
                continue
            if not same and len({student for student, _ in free}) <= _MOST_NAMESAKES:
                same = [student for student, old in free if versions.is_revision(old, essay)]
            if free and not same:
                cause = (
                    f"{essay.origin.id} came with another essay, and counts as a second student."
                )
                self.notes.append(Problem("second_student", cause, "If they are one, merge them."))
            student = same[0] if same else self.new_student()
            taken[student].append(essay)
            namesakes.append((student, essay))
            yield student, essay

    def _name(self, student: int) -> str:
        """The listed name, or else the fullest that came with an essay."""
        known, origins = self.students[student], [essay.origin for essay in self.essays(student)]
        listed = [self.listed[key] for key in known.keys if self.listed.get(key)]
        # An essay that the teacher moved here has another student's name.
        theirs = [origin.name for origin in origins if _key(origin) in known.keys[:1]]
        names = listed or ([*theirs, known.name] if known.label else [o.name for o in origins])
        return max(names, key=lambda name: (" " in name, len(name), name), default="")

    def _tell(self, student: int, before: History, files: HandIn) -> None:
        """Note what became of a student's newest files in a drop, unless they were a repeat."""
        after, who = self.work[student], self._name(student) or files[0].origin.id
        held = {essay.id for essay in chain(*before)} & {essay.id for essay in chain(*after)}
        if held and any(essay.id not in held for essay in after[-1]):
            is_graded = any(self.room.decision(essay).marks for essay in held)
            what = "a new version" if len(after) > len(before) else "a further file"
            graded = " You had graded an earlier one." if is_graded else ""
            self.notes.append(f"{who} handed in {what}.{graded}")
        elif not any(_is_among(essay, after[-1]) for essay in files):
            self.notes.append(f"{who}: an earlier or unreadable version came, and does not count.")

    def _labelled(self, renumber: bool) -> Iterator[Student]:
        """Give each student a unique label, such as "sam.txt (2)".

        With `renumber`, namesakes without decisions are numbered again by their texts, so that
        the labels do not depend on the order of drops.
        """
        ranked = []
        for student in self.students.values():
            essays = self.essays(student.id)
            keys = sorted(student.keys, key=lambda key: (key not in self.listed, not key[0]))
            if essays or any(key in self.listed for key in keys):
                names = [essay.origin.id for essay in essays]
                base = keys[0][1] if keys else min(names, key=lambda n: (n not in student.label, n))
                is_fixed = not renumber or any(essay.id in self.decisions for essay in essays)
                is_kept = is_fixed and f"{student.label} (".startswith(f"{base} (")
                rank = not (keys and keys[0][0]), not is_kept, [e.digest for e in essays[:1]]
                ranked.append((rank, base, student.label if is_kept else base, student, keys))
        taken: set[str] = set()
        numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(2))
        for _, base, label, student, keys in sorted(ranked, key=lambda row: row[:2]):
            while label in taken:
                label = f"{base} ({next(numbers[base])})"
            taken.add(label)
            new = Student(student.id, label, self._name(student.id), tuple(keys))
            yield student if new == student else new


def _history(essays: Iterable[Submission]) -> History:
    return [list(files) for _, files in groupby(essays, lambda essay: essay.version)]


def _key(origin: Origin) -> Key:
    return origin.platform, origin.id


def _may_share(essay: Submission, others: HandIn) -> bool:
    """Within one source, only files that differ in their ending alone are one student's."""
    return all(
        other.origin.id != essay.origin.id and versions.stem(other) == versions.stem(essay)
        for other in others
    )


def _is_among(essay: Submission, files: HandIn) -> bool:
    return is_blank(essay) or any(versions.is_repeat(old, essay) for old in files)


def _is_same_name(one: str, other: str) -> bool:
    """True also if one name is a part of the other, or is empty."""
    shorter, longer = sorted((set(words_of(name)) for name in (one, other)), key=len)
    return shorter <= longer or name_key(one) == name_key(other)


def _names_agree(one: str, other: str) -> bool:
    """Where a platform's id matches, one shared word is enough, to allow for nicknames."""
    shared = set(words_of(one)) & set(words_of(other))
    return any(map(str.isalpha, shared)) or _is_same_name(one, other)
