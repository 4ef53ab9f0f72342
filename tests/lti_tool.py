"""The LTI tool as a process, with a platform. A file that wants the fixtures imports all three."""

import itertools
import sqlite3
from contextlib import closing

import pytest
from class_client import Class
from lti_platform import TEACHER, Lms
from serving import Server, ok, until

_links = itertools.count()


@pytest.fixture(scope="module")
def tool(tmp_path_factory):
    file = tmp_path_factory.mktemp("lti") / "aes.sqlite"
    database = f"sqlite:///{file}"
    with Server("--database", database, model="fast") as server, server.stranger() as server.http:
        server.file, server.database = file, database
        yield server


@pytest.fixture(scope="module")
def registered(tool):
    with Lms(tool.origin) as platform:
        platform.id = platform.register(tool.database)
        yield platform


@pytest.fixture
def lms(tool, registered):
    """A Canvas with a new assignment, whose gradebook is empty."""
    if registered.kind != "canvas":
        become(tool, registered, "canvas")
    registered.link, registered.maximum = f"link-{next(_links)}", 20
    registered.rows, registered.posts, registered.faults, registered.calls = {}, [], [], []
    yield registered
    assert "ERROR" not in tool.log


def become(tool, lms, kind):
    lms.kind = kind
    assert lms.register(tool.database) == lms.id


def sql(tool, statement, *values):
    with closing(sqlite3.connect(tool.file, timeout=60)) as connection, connection:
        return connection.execute(statement, values).fetchall()


class Person:
    """What the pages do after a launch, without a browser."""

    def __init__(self, tool, lms, *who, **more):
        session = ok(tool.http.post("/lti/session", json=lms.begin(tool.http, *who, **more)))
        self._http, self.class_id, self.page = tool.http, session["class"], session["page"]
        self.headers = {"Authorization": f"Bearer {session['token']}"}

    def __getattr__(self, method):
        return lambda *given, **more: getattr(self._http, method)(
            *given, headers=self.headers, **more
        )

    def hand_in(self, text):
        return ok(self.post("/lti/work", json={"text": text}))

    def work(self):
        """Once any feedback has been made."""
        return until(lambda: (work := ok(self.get("/lti/work")))["place"] is None and work)


class Teacher(Class):
    def __init__(self, tool, lms, **more):
        person = Person(tool, lms, "teacher", [TEACHER], **more)
        super().__init__(person, class_id=person.class_id)

    def allow(self, **choices):
        usual = {"drafts": 0, "is_open": True, "shows_marks": False}
        return ok(self.http.put(f"{self.path}/lti", json=usual | choices))

    def mark(self, user, mark, **more):
        ok(self.decide(self.rows()[user], marks=[mark], how="graded", **more))

    def plan(self, **choices):
        self.read()
        return ok(self.http.get(f"{self.path}/lti/grades", params=choices))

    def send(self, plan=None, **choices):
        keys = [line["key"] for line in (plan or self.plan(**choices))["sent"]]
        return ok(self.http.post(f"{self.path}/lti/grades", json={"keys": keys, **choices}))
