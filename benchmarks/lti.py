"""A year group launches the LTI tool and hands in at once, while the teacher has the desk open.

The clients run on the same cores.
"""

import argparse
import html
import json
import re
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt
import numpy as np
from jwcrypto.jwk import JWK

from aes_sdk.sql.classes import SqlClasses
from aes_sdk.sql.database import open_database
from benchmarks import common
from benchmarks.service import started

_CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
_KEY = JWK.generate(kty="RSA", size=2048, kid="key")
_SIGNER = _KEY.get_op_key("sign")


class _Keys(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"keys": [_KEY.export_public(as_dict=True)]}).encode())

    def log_message(self, *_: object) -> None:
        pass


class _Browser:
    """It makes the requests that the pages make, and signs the launch in the platform's place."""

    def __init__(self, port: int, site: str, user: str, role: str) -> None:
        self._connection, self._token = HTTPConnection("127.0.0.1", port, timeout=600), ""
        page = self.call("GET", f"/lti/login?{urlencode({'iss': site, 'login_hint': user})}")
        address = html.unescape(re.findall(r'name="address" value="(.*?)"', page)[0])
        asked = dict(parse_qsl(urlsplit(address).query))
        told: dict[str, object] = {"message_type": "LtiResourceLinkRequest", "version": "1.3.0"}
        told |= {"roles": [role], "deployment_id": "1", "resource_link": {"id": "essay"}}
        claims = {"iss": site, "aud": "1", "sub": user, "nonce": asked["nonce"], "exp": 2**32}
        claims |= {_CLAIM + name: value for name, value in told.items()}
        token = jwt.encode(claims, _SIGNER, "RS256", {"kid": "key"})
        answer = {"state": asked["state"], "id_token": token}
        self.call("GET", f"/lti/launch?{urlencode(answer)}")
        session = self.call("POST", "/lti/session", answer)
        self._token, self.class_id = session["token"], session["class"]

    def call(self, method: str, path: str, body: object = None) -> Any:
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": "application/json"}
        self._connection.request(method, path, json.dumps(body) if body else None, headers)
        content = (response := self._connection.getresponse()).read().decode()
        assert response.status < 300, content
        return json.loads(content) if content.startswith("{") else content


def _student(port: int, site: str, user: int, text: str, at: float) -> list[float]:
    """Seconds for the launch, until the hand-in's answer, and until the feedback; and the place."""
    time.sleep(max(at - time.perf_counter(), 0))
    browser = _Browser(port, site, str(user), "Learner")
    browser.call("GET", f"/lti/student?launch={browser.class_id}")
    browser.call("GET", "/lti/work")
    pressed = time.perf_counter()
    browser.call("PUT", "/lti/work/typed", {"text": text})  # As the box is left for the button.
    work = browser.call("POST", "/lti/work", {"text": text})
    answered, place = time.perf_counter(), work["place"] or 0
    while not work["feedback"]:
        time.sleep(min(0.5 + 0.15 * work["place"], 15))
        work = browser.call("GET", "/lti/work")
    return [pressed - at, answered - pressed, time.perf_counter() - pressed, place]


def _measure(site: str, url: str, students: int, seconds: float, desk: bool) -> list[object]:
    addresses = [f"--{name}={site}" for name in ("url", "issuer", "tool-url")]
    addresses += [f"--{name}-url={site}/{name}" for name in ("login", "token", "keys")]
    add = ["lti", "add", "school", "--kind=other", "--client-id=1", "--deployment=1", *addresses]
    program = [sys.executable, "-m", "aes_sdk", *add, "--database", url]
    subprocess.run(program, check=True, capture_output=True)
    texts = common.timed(students)
    with started(common.MODEL, url) as (port, _, _), ThreadPoolExecutor(students) as pool:
        teacher = _Browser(port, site, "teacher", "Instructor")
        choices = {"drafts": 1, "is_open": True, "shows_marks": False}
        path = f"/v1/classes/{teacher.class_id}"
        teacher.call("PUT", f"{path}/lti", choices)
        teacher.call("PUT", f"{path}/settings", {"title": "Essay", "scale": "1:6"})
        moments = time.perf_counter() + np.random.default_rng(0).uniform(0, seconds, students)
        planned = zip(range(students), texts, moments, strict=True)
        visits = [pool.submit(_student, port, site, *student) for student in planned]
        # The desk asks every half minute, which sets the class's own drafts to work.
        while desk and wait(visits, timeout=min(seconds / 2, 30)).not_done:
            teacher.call("GET", path)
        rows = [visit.result() for visit in visits]
    room = SqlClasses(open_database(url), "school").open(teacher.class_id)
    stored = {essay.origin.id: essay.text for essay in room.submissions.values()}
    lost = sum(stored.get(str(user)) != text for user, text in enumerate(texts))
    *waits, places = np.transpose(rows)
    times = (f"{np.median(each):.2f} s, {each.max():.2f} s" for each in waits)
    return [f"{students} in {seconds:g} s", lost, *times, f"{places.max():.0f}"]


def main() -> None:
    """Measure, and print the figures as docs/benchmarks.md has them."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=300)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--database", help="An empty one. By default, a new SQLite file.")
    parser.add_argument("--desk", action=argparse.BooleanOptionalAction, default=True)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, HTTPServer(("127.0.0.1", 0), _Keys) as keys:
        threading.Thread(target=keys.serve_forever, daemon=True).start()
        url = given.database or f"sqlite:///{folder}/aes.sqlite"
        site = f"http://127.0.0.1:{keys.server_port}"
        row = _measure(site, url, given.students, given.seconds, given.desk)
        keys.shutdown()
    header = [
        "Launch: median, longest",
        "Hand-in answered",
        "Feedback shown",
        "Last place in queue",
    ]
    common.print_table(["Students", "Lost", *header], [row])


if __name__ == "__main__":
    main()
