"""A learning platform on loopback. Its side of LTI 1.3 is the package lti1p3platform.

The gradebook behind it is ours. It treats a score as Canvas's or Moodle's source does.
"""

import html
import json
import threading
from dataclasses import dataclass, field
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

from conftest import run
from jwcrypto.jwk import JWK
from lti1p3platform.ltiplatform import LTI1P3PlatformConfAbstract
from lti1p3platform.message_launch import LTIAdvantageMessageLaunchAbstract
from lti1p3platform.oidc_login import OIDCLoginAbstract
from lti1p3platform.registration import Registration
from lti1p3platform.response import generate_next_link
from lti1p3platform.score import UpdateScoreStatus
from lti1p3platform.service_connector import AssignmentsGradesService
from selectolax.lexbor import LexborHTMLParser

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
LIS = "http://purl.imsglobal.org/vocab/lis/v2/"
TEACHER, STUDENT = f"{LIS}membership#Instructor", f"{LIS}membership#Learner"
TASK = "Should school start later? Give your view, with reasons."
DROP = "drop"  # In place of a status: the connection is closed without an answer.
_CANVAS = "https://canvas.instructure.com/lti/submission"
_PAGE = 2


@cache
def key(name):
    return JWK.generate(kty="RSA", size=2048, kid=name)


@dataclass
class Row:
    """One student in the gradebook."""

    points: float | None = None
    comment: str | None = None  # As the results give it.
    comments: list = field(default_factory=list)  # As the student sees them.
    is_listed: bool = True
    is_overridden: bool = False  # Moodle then takes a score, and changes nothing.


class _Registration(Registration):
    """It parses its key once, and not for each token."""

    def use(self, name):
        self.set_platform_public_key(key(name).export_to_pem().decode())
        self.set_platform_private_key(key(name).get_op_key("sign"))

    def get_kid(self):
        return self.get_jwks()[0]["kid"]


class _Configuration(LTI1P3PlatformConfAbstract):
    def init_platform_config(self, registration):
        self._registration = registration

    def get_registration_by_params(self, **_):
        return self._registration


class _Login(OIDCLoginAbstract):
    def set_lti_message_hint(self, hint):
        self._lti_message_hint = hint

    def get_redirect(self, url):
        return url


class _Launch(LTIAdvantageMessageLaunchAbstract):
    def render_launch_form(self, launch_data, **_):
        return launch_data


class _Grades(AssignmentsGradesService):
    find_lineitems = create_lineitem = update_lineitem = delete_lineitem = None

    def find_lineitem(self, line_item_id):
        return {"id": self.ags.lineitem_url, "scoreMaximum": self.lms.maximum, "label": "Essay"}

    def get_results(self, line_item_id, page=1, **_):
        listed = [
            {"userId": int(user) if user.isdecimal() else user, "comment": row.comment}
            | {"resultScore": row.points, "resultMaximum": self.lms.maximum}
            for user, row in self.lms.rows.items()
            if row.is_listed
        ]
        start = (page - 1) * _PAGE
        return {"content": listed[start : start + _PAGE], "has_next": len(listed) > start + _PAGE}

    def update_score(self, line_item_id, score):
        lms, comment = self.lms, score.get("comment")
        lms.posts.append(score)
        assert score["gradingProgress"] == "FullyGraded"
        row = lms.rows.setdefault(score["userId"], Row())
        if row.is_overridden:
            return UpdateScoreStatus.SUCCESS
        is_kept = lms.kind == "canvas" and score[_CANVAS]["prioritize_non_tool_grade"]
        if not (is_kept and row.points is not None):
            row.points = round(score["scoreGiven"] / score["scoreMaximum"] * lms.maximum, 5)
        if lms.kind == "moodle":
            row.comment, row.comments = comment, [comment] if comment else []
        elif comment:
            row.comment, row.comments = (
                comment if lms.kind == "canvas" else None,
                [*row.comments, comment],
            )
        return UpdateScoreStatus.SUCCESS


class Lms(ThreadingHTTPServer):
    """It is at localhost and the tool at 127.0.0.1, which a browser takes for two sites.

    Each of `faults` answers one request whose path has that ending, in place of the platform or
    after it: (ending, status, headers, is_carried_out). Without a status, only the headers change.
    """

    def __init__(self, tool, kind="canvas"):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.origin, self.tool, self.kind = f"http://localhost:{self.server_port}", tool, kind
        self.maximum, self.link, self.visits = 20, "link", []
        self.rows, self.posts, self.faults, self.calls = {}, [], [], []
        self.registration = registration = _Registration()
        registration.set_iss(self.origin).set_client_id("client").set_deployment_id("deployment")
        registration.set_oidc_login_url(f"{tool}/lti/login").set_launch_url(f"{tool}/lti/launch")
        registration.set_tool_key_set_url(f"{tool}/lti/keys").use("platform")

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def register(self, database, tenant="north"):
        """Return the platform's id."""
        given = {"kind": self.kind, "url": self.origin, "tool-url": self.tool, "database": database}
        given |= {"client-id": "client", "deployment": "deployment", "issuer": self.origin}
        given |= {f"{name}-url": f"{self.origin}/{name}" for name in ("login", "token", "keys")}
        options = (f"--{name}={value}" for name, value in given.items())
        return run("lti", "add", tenant, *options, "--deployment=second").stdout.strip()

    def course_page(self, user, roles=(STUDENT,), name=None, course="course", claims=None):
        """The address of the assignment as this user sees it. `claims` replace the usual ones."""
        self.visits.append((user, list(roles), name or user.title(), course, claims or {}))
        return f"{self.origin}/course?visit={len(self.visits) - 1}"

    def login_url(self, visit):
        login = _Login(None, _Configuration(registration=self.registration))
        login.set_lti_message_hint(str(visit))
        return login.initiate_login(self.visits[int(visit)][0])

    def answer(self, asked):
        """The signed answer to an authentication request."""
        user, roles, name, course, claims = self.visits[int(asked["lti_message_hint"])]
        request = SimpleNamespace(get_data=asked)
        launch = _Launch(request, _Configuration(registration=self.registration))
        launch.set_user_data(user, roles, name)
        launch.set_resource_link_claim(self.link, f"<p>{TASK}</p>", "A later start")
        launch.set_launch_context_claim(course)
        launch.set_ags(f"{self.origin}/items", f"{self.origin}/item?type_id=1", False)
        launch.set_extra_claims(claims)
        return launch.lti_launch()

    def begin(self, http, *who, **more):
        """Do a browser's part of a launch, up to the answer that it would bring to the tool."""
        visit = self.course_page(*who, **more).rpartition("=")[2]
        page = LexborHTMLParser(http.get(self.login_url(visit)).text)
        address = page.css_first("[name=address]").attributes["value"]
        answer = self.answer(dict(parse_qsl(urlsplit(address).query)))
        return {name: answer[name] for name in ("state", "id_token")}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        lms, (_, _, path, query, _) = self.server, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        lms.calls.append(path)
        fault = next((fault for fault in lms.faults if path.endswith(fault[0])), None)
        if not fault or fault[3]:
            status, headers, content = self._answer(path, dict(parse_qsl(query)), body)
        if fault:
            lms.faults.remove(fault)
            headers = fault[2]
            if fault[1]:
                status, content = fault[1], "403 Forbidden (Rate Limit Exceeded)"
        if status != DROP:
            kind = "text/html" if isinstance(content, str) else "application/json"
            content = content if isinstance(content, str) else json.dumps(content)
            self.send_response(status)
            for name, value in {"Content-Type": kind, **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content.encode())

    do_POST = do_GET

    def _answer(self, path, query, body):
        lms = self.server
        configuration = _Configuration(registration=lms.registration)
        if path == "/course":
            address = html.escape(lms.login_url(query["visit"]))
            style = "border:0;width:100%;height:calc(100vh - 30px)"
            return 200, {}, f'<!doctype html><iframe style="{style}" src="{address}"></iframe>'
        if path == "/login":
            answer = lms.answer(query)
            fields = (f'<input name="{n}" value="{answer[n]}">' for n in ("state", "id_token"))
            form = f'<form method="post" action="{answer["launch_url"]}">{"".join(fields)}</form>'
            return 200, {}, f"{form}<script>document.forms[0].submit()</script>"
        if path == "/keys":
            return 200, {}, configuration.get_jwks()
        if path == "/token":
            return 200, {}, configuration.get_access_token(dict(parse_qsl(body)))
        if not path.startswith("/item"):
            return 404, {}, ""
        assert query["type_id"] == "1"  # As Moodle's, the line item's address has a query.
        query["page"] = int(query.get("page", 1))
        request = SimpleNamespace(headers=self.headers, method=self.command, get_data=query)
        request.json = json.loads(body or "null")
        grades = _Grades(request, configuration, f"{lms.origin}/items", f"{lms.origin}/item", False)
        grades.lms = lms
        handlers = {"/item/results": grades.handle_get_results}
        handlers |= {
            "/item/scores": grades.handle_update_score,
            "/item": grades.handle_get_lineitem,
        }
        response = grades.handle_resp(handlers[path], line_item_id="item")
        if response.code != 200 or path != "/item/results":
            return response.code, {}, response.result
        following = response.result.get("next")
        link = {"Link": generate_next_link(following)} if following else {}
        return 200, link, response.result["content"]

    def log_message(self, *_):
        pass
