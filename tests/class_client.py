"""Classes over HTTP, for tests. A file that wants the fixtures imports all three."""

import csv
import io
import json
from contextlib import closing, contextmanager

import essays
import lms
import openpyxl
import pytest
from serving import client_of, ok, until
from test_prompts import SMALL

from aes_sdk.core.scoring.engine import open_engine
from aes_sdk.serve.service import Service
from aes_sdk.sql.database import open_database

ROWS = essays.graded("parks", 30)
PEOPLE = {str(101 + index): row for index, row in enumerate(ROWS)}
GRADED = dict(list(PEOPLE.items())[:14])
YOURS = ("graded", "changed", "accepted")


def canvas_zip(people=PEOPLE, **more):
    return lms.zipped({f"s_{key}_9{key}_a.txt": row["text"] for key, row in people.items()} | more)


def moodle_zip(people=PEOPLE):
    folder = "Pupil {0}_{0}_assignsubmission_file_/a.txt"
    return lms.zipped({folder.format(key): row["text"] for key, row in people.items()})


def gradebook(keys, entered):
    """Canvas's export, with two assignments."""
    rows = [["Student", "ID", "Section", "Essay (7)", "Quiz (8)"]]
    rows += [["Points Possible", "", "", "12", "5"]]
    rows += [[f"Pupil, {key}", key, "A", entered.get(key, ""), ""] for key in keys]
    csv.writer(file := io.StringIO()).writerows(rows)
    return file.getvalue()


def as_files(files):
    return [("files", pair) for pair in files.items()]


class Class:
    """What the desk does, without a browser."""

    def __init__(self, http, files=None, class_id=None, **settings):
        self.http = http
        self.id = class_id or ok(http.post("/v1/classes", files=as_files(files)), 201)["id"]
        self.path = f"/v1/classes/{self.id}"
        if settings:
            ok(self.settings(**settings))

    def settings(self, **settings):
        return self.http.put(f"{self.path}/settings", json={"title": "Parks"} | settings)

    def add(self, files):
        return ok(self.http.post(f"{self.path}/files", files=as_files(files)))

    def read(self):
        """The class once its drafts are made. A browser's change may restart them at any time."""

        def when_idle():
            found = ok(self.http.get(self.path))
            return found["progress"]["state"] != "working" and found

        until(lambda: ok(self.http.get(f"{self.path}/progress"))["state"] != "working")
        found = until(when_idle)
        assert found["progress"]["state"] == "ready"
        return found

    def rows(self):
        return {row["id"]: row for row in self.read()["essays"]}

    def essay(self, row, query=""):
        return ok(self.http.get(f"{self.path}/essays/{row['number']}{query}"))

    def decide(self, row, **change):
        body = {"version": row["version"]} | change
        return self.http.patch(f"{self.path}/essays/{row['number']}", json=body)

    def grade(self, keys, mark=lambda score: [score]):
        rows = {key.removeprefix("Participant "): row for key, row in self.rows().items()}
        for key in keys:
            ok(self.decide(rows[key], marks=mark(PEOPLE[key]["score"]), how="graded"))

    def take_grades(self, people):
        sheet = "id,score\n" + "".join(f"{key},{row['score']}\n" for key, row in people.items())
        return ok(self.http.post(f"{self.path}/grades", files={"file": ("grades.csv", sheet)}))

    def undo(self):
        return ok(self.http.post(f"{self.path}/undo", json={"step": self.read()["step"]}))

    def download(self, kind, **choices):
        self.read()
        check = ok(self.http.get(f"{self.path}/downloads/{kind}/check", params=choices))
        assert "--" not in json.dumps(check) and "aes-" not in json.dumps(check)
        response = self.http.get(f"{self.path}/downloads/{kind}", params=choices)
        assert (response.status_code == 200) == (check["problem"] is None), check
        return response.content, check

    def workbook(self, **choices):
        content, _ = self.download("workbook", **choices)
        header, *rows = openpyxl.load_workbook(io.BytesIO(content))["Scores"].values
        return {row[0]: dict(zip(header, row, strict=True)) for row in rows}


@contextmanager
def started(url, model=SMALL, uploads=None, threads=1):
    """A client of a service in this process. Its `url` is the database's."""
    service = Service(open_engine(model, threads=threads), open_database(url), uploads)
    with closing(service.drafter), client_of(service) as client:
        client.url = url
        yield client


def delete_classes(http):
    for room in ok(http.get("/v1/classes"))["classes"]:
        ok(http.delete(f"/v1/classes/{room['id']}"), 204)


@pytest.fixture(scope="module")
def shared_http(tmp_path_factory):
    with started(f"sqlite:///{tmp_path_factory.mktemp('classes')}/aes.sqlite") as client:
        yield client


@pytest.fixture
def http(shared_http):
    """Of a service that has no classes."""
    yield shared_http
    delete_classes(shared_http)


@pytest.fixture
def room(http):
    room = Class(http, {"submissions.zip": canvas_zip()}, scale="1:6")
    assert len(room.take_grades(GRADED)["essays"]) == 14
    return room


def having(room, status):
    return [row for row in room.read()["essays"] if row["status"] == status]
