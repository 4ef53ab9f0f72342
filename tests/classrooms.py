"""A class without a server, and the files that a teacher would drop on it."""

import csv
import io
import json
from functools import cache

import essays
import openpyxl
import pytest
from conftest import FIXTURES, rows_of
from documents import zipped

from aes_sdk.classroom import decisions, students
from aes_sdk.classroom.downloads import Kind, plan_download, write_download
from aes_sdk.classroom.drafts import NO_DRAFTS, Drafter
from aes_sdk.classroom.drops import read_drop
from aes_sdk.classroom.model import (
    Classroom,
    Decision,
    How,
    Settings,
    Step,
    Student,
    StudentList,
    Submission,
    document_from_json,
    document_to_json,
)
from aes_sdk.classroom.plan import Choices
from aes_sdk.classroom.review import feedback_of, review_class
from aes_sdk.core.errors import ConflictError
from aes_sdk.core.grading import parse_grading
from aes_sdk.core.rubric import Criterion, Rubric
from aes_sdk.core.scoring.engine import open_engine
from aes_sdk.formats.tables.columns import Columns

ROWS = essays.graded("parks", 24)
TEXTS = [row["text"] for row in ROWS]
PEOPLE = {str(101 + index): text for index, text in enumerate(TEXTS)}


@cache
def engine():
    return open_engine(FIXTURES / "bundle-v1", threads=1)


def as_csv(rows):
    csv.writer(file := io.StringIO()).writerows(rows)
    return file.getvalue().encode()


def canvas_zip(people, attachment=9000):
    return zipped({f"s{key}_{key}_{attachment}_a.txt": text for key, text in people.items()})


def moodle_zip(people):
    folder = "Pupil {0}_{0}_assignsubmission_file_/a.txt"
    return zipped({folder.format(key): text for key, text in people.items()})


def gradebook(keys, entered=None, points="6.00"):
    rows = [[f"Pupil, No{key}", key, "A", (entered or {}).get(key, "")] for key in keys]
    head = [["Student", "ID", "Section", "Essay (7)"], ["Points Possible", "", "", points]]
    return as_csv([*head, *rows])


def worksheet(keys, typed=None, entered=None, group=None):
    head = "Identifier,Full name,Status,Group,Grade,Maximum Grade,Grade can be changed"
    head += ",Last modified (submission),Online text,Last modified (grade),Feedback comments"
    rows = [
        [
            f"Participant {key}",
            f"Pupil {key}",
            "Submitted for grading",
            group,
            (entered or {}).get(key, ""),
            "6.00",
            "Yes",
            "Friday, 9 October 2026, 10:22",
            (typed or {}).get(key, ""),
            "-",
            "",
        ]
        for key in keys
    ]
    return as_csv(row if group else row[:3] + row[4:] for row in [head.split(","), *rows])


def rubric_of(scale=None, **criteria):
    if scale:
        return Rubric.of(parse_grading(scale))
    return Rubric.of(None, [Criterion(n, parse_grading(s).plain) for n, s in criteria.items()])


def dropped(files):
    streams = [(n, io.BytesIO(c if isinstance(c, bytes) else c.encode())) for n, c in files.items()]
    return read_drop(streams, Columns())


def restarted(room):
    """Through JSON, as a store would keep it."""

    def again(value):
        return json.loads(json.dumps(value.to_json()))

    def text(essay):
        return document_from_json(json.loads(json.dumps(document_to_json(essay.text))))

    return Classroom.from_json(
        again(room),
        students={key: Student.from_json(again(v)) for key, v in room.students.items()},
        submissions={
            k: Submission.from_json(again(v), text(v)) for k, v in room.submissions.items()
        },
        decisions={key: Decision.from_json(again(v)) for key, v in room.decisions.items()},
        lists={kind: StudentList(v.name, v.content) for kind, v in room.lists.items()},
        steps={number: Step.from_json(again(v)) for number, v in room.steps.items()},
    )


class Desk:
    """What a teacher does. Essays are named by their student's label, and the newest is meant."""

    def __init__(self, *drops, scale="1:6", name="class", **criteria):
        self.room, self.drafts = Classroom(name, Settings("Parks")), NO_DRAFTS
        self.drafter, self.earlier = Drafter(engine()), []
        for files in drops:
            self.drop(files)
        self.rubric(rubric_of(None if criteria else scale, **criteria))

    def drop(self, files):
        before, self.room = self.room, students.add_drop(self.room, dropped(files))
        return len(self.room.submissions.keys() - before.submissions.keys())

    def rubric(self, rubric, **options):
        earlier = [desk.room for desk in self.earlier]
        self.room = decisions.change_settings(
            self.room, "Parks", rubric, learns_from=earlier, **options
        )

    def draft(self):
        self.drafts = self.drafter.draft(self.room, [desk.room for desk in self.earlier])
        return self

    def explain_all(self):
        while not self.drafts.is_explained:
            self.drafts = self.drafter.explain_some(self.drafts)
        return self

    def reviews(self, label=None):
        reviews = review_class(self.room, self.drafts)
        return [review for review in reviews if label in (None, review.student.label)]

    def review(self, label, index=-1):
        return self.reviews(label)[index]

    def having(self, status):
        return [review.student.label for review in self.reviews() if review.status == status]

    def labels(self):
        return [review.student.label for review in self.reviews()]

    def decide(self, label, marks=None, how="graded", index=-1, version=None, **more):
        essay = self.review(label, index).submission.id
        version = self.room.essay_version(essay) if version is None else version
        change = decisions.Change(version, marks, How(how), **more)
        self.room = decisions.decide(self.room, self.drafts, essay, change)
        return self.room.last_step

    def marks(self, label, index=-1):
        return self.room.rubric.written(self.review(label, index).decision.marks)

    def feedback(self, label):
        return feedback_of([self.review(label)], self.drafts)[0]

    def accept_all(self, version=None):
        self.room = decisions.accept_all(self.room, self.drafts, version)

    def undo(self, step=None):
        self.room = decisions.undo(self.room, step or self.room.last_step)

    def plan(self, kind="workbook", **choices):
        return plan_download(self.room, self.drafts, Kind(kind), Choices(**choices))

    def left(self, kind="workbook", **choices):
        return {line.student.label: line.reason.code for line in self.plan(kind, **choices).left}

    def download(self, kind, **choices):
        return write_download(self.room, self.plan(kind, **choices), Kind(kind))

    def workbook(self, **choices):
        book = openpyxl.load_workbook(io.BytesIO(self.download("workbook", **choices)))
        header, *rows = book["Scores"].values
        return {row[0]: dict(zip(header, row, strict=True)) for row in rows}

    def grades(self, kind="canvas", **choices):
        """By id, as read back from the file for the platform."""
        rows = rows_of(self.download(kind, **{"overwrite": True} | choices).decode("utf-8-sig"))
        if kind == "moodle":
            return {row["Identifier"]: float(row["Grade"]) for row in rows if row["Grade"]}
        return {row["ID"]: float(list(row.values())[-1]) for row in rows}


ADA, BEN, CY, DI = TEXTS[3:6] + TEXTS[9:10]
THREE = {"a.zip": canvas_zip({"1": ADA, "2": BEN, "3": CY})}
SELF_HARM = "I want to kill myself."
MISSPELT = " I want to recieve it becuase of that."


def problem_of(action, error=ConflictError):
    with pytest.raises(error) as raised:
        action()
    return raised.value


@cache
def taught_desk():
    people = {key: text + MISSPELT * (int(key) > 114) for key, text in PEOPLE.items()}
    desk = Desk({"a.zip": canvas_zip(people)})
    for key, row in zip(list(PEOPLE)[:14], ROWS, strict=False):
        desk.decide(key, [row["score"]])
    return desk.draft()
