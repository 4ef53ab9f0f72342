"""Registering a platform, and who a launch lets in."""

import json
from concurrent.futures import ThreadPoolExecutor

import jwt
import pytest
from conftest import run
from lti_platform import CLAIM, LIS, STUDENT, TASK, TEACHER, Lms, key
from lti_tool import Person, Teacher, become, lms, registered, sql, tool  # noqa: F401
from serving import ok, refusal

pytestmark = pytest.mark.slow
# ruff: noqa: F811

SCHOOL = f"{LIS}institution/person"


def framers(response):
    return response.headers["content-security-policy"].split("frame-ancestors ")[1].split(";")[0]


def finish(tool, answer):
    return tool.http.post("/lti/session", json=answer)


def resigned(answer, signer="platform", algorithm="RS256", **changes):
    token = answer["id_token"]
    claims = jwt.decode(token, options={"verify_signature": False}) | changes
    claims = {name: value for name, value in claims.items() if value is not None}
    secret = key(signer).get_op_key("sign") if algorithm == "RS256" else None
    headers = {"kid": jwt.get_unverified_header(token)["kid"]}
    return answer | {"id_token": jwt.encode(claims, secret, algorithm, headers)}


@pytest.mark.parametrize(
    ("kind", "url", "issuer", "keys"),
    [
        ("canvas", "a.instructure.com/", "canvas.instructure.com", "sso.canvaslms.com/api/"),
        ("canvas", "a.beta.instructure.com", "canvas.beta.instructure.com", "sso.beta.canvaslms"),
        ("moodle", "a.example/moodle", "a.example/moodle", "a.example/moodle/mod/lti/certs.php"),
    ],
)
def test_one_command_registers_a_platform(tmp_path, kind, url, issuer, keys):
    database = f"--database=sqlite:///{tmp_path}/aes.sqlite"
    url, issuer, keys = (f"https://{each}" for each in (url, issuer, keys))
    given = f"--kind={kind}", f"--url={url}", "--client-id=7", "--deployment=1", database
    added = run("lti", "add", "north", *given, "--tool-url=https://aes.example/")
    assert "https://aes.example/lti/login" in added.stderr
    (listed,) = json.loads(run("lti", "list", "--json", database).stdout)
    assert (listed["id"], listed["issuer"]) == (added.stdout.strip(), issuer)
    assert listed["keys_url"].startswith(keys)
    assert listed["origins"] == ["/".join(url.split("/")[:3])] and "KEY" not in str(listed)
    assert "north" in run("lti", "list", database).stdout
    run("lti", "remove", listed["id"], database)
    assert "aes lti list" in run("lti", "remove", listed["id"], database, status=2).stderr


@pytest.mark.parametrize(
    ("given", "said"),
    [
        (["--kind=moodle", "--url=http://north.example"], "Use https"),
        (["--kind=moodle", "--url=https://a.example; script-src *"], "not an address"),
        (["--kind=other", "--url=https://a.example"], "--issuer, --login-url"),
        (["--kind=moodle", "--url=https://a.example", "--deployment= "], "is empty"),
    ],
)
def test_a_bad_registration_is_refused(tmp_path, given, said):
    usual = "--client-id=7", "--deployment=1", "--tool-url=https://aes.example"
    database = f"--database=sqlite:///{tmp_path}/aes.sqlite"
    assert said in run("lti", "add", "north", *usual, *given, database, status=2).stderr


def test_a_client_id_belongs_to_one_tenant_and_keeps_its_key(tool, lms):
    keys = ok(tool.http.get("/lti/keys"))
    assert lms.register(tool.database) == lms.id and ok(tool.http.get("/lti/keys")) == keys
    assert all("d" not in each for each in keys["keys"])
    with pytest.raises(AssertionError, match="registered for the tenant 'north'"):
        lms.register(tool.database, "south")


def test_with_a_platform_nothing_is_open_without_a_key(tool, lms):
    assert refusal(tool.http.post("/v1/score", json={"essay": "Hello."})) == (401, "unauthorized")
    assert refusal(tool.http.get("/lti/work")) == (401, "unauthorized")
    key = run("key", "add", "north", f"--database={tool.database}").stdout.strip()
    with tool.client(key) as http:
        assert refusal(http.get("/lti/work")) == (401, "unauthorized")
        assert ok(http.get(f"/v1/classes/{Teacher(tool, lms).id}/lti"))["drafts"] == 0
    with tool.client(
        run("key", "add", "south", f"--database={tool.database}").stdout.strip()
    ) as http:
        assert refusal(http.get(f"/v1/classes/{Teacher(tool, lms).id}/lti"))[0] == 404


def test_first_launches_at_once_make_one_class_with_the_assignments_task(tool, lms):
    answers = [lms.begin(tool.http, f"student{n}") for n in range(4)]
    with ThreadPoolExecutor(4) as pool:
        classes = {ok(each)["class"] for each in pool.map(lambda a: finish(tool, a), answers)}
    teacher = Teacher(tool, lms)
    assert classes == {teacher.id}
    settings = teacher.read()["settings"]
    assert (settings["title"], settings["assignment"]) == ("A later start", TASK)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"signer": "stranger"}, "Signature verification failed"),
        ({"algorithm": "none"}, "key could not be had"),
        ({"aud": "another"}, "Client id not registered"),
        ({"aud": ["another", "client"]}, "Client id not registered"),
        ({"aud": ["client", "another"], "azp": "another"}, "another client id"),
        ({"aud": []}, "not in the form"),
        ({"iss": "https://another.example"}, "not found"),
        ({f"{CLAIM}deployment_id": "another"}, 'deployment ID "another"'),
        ({"nonce": "another"}, "Invalid Nonce"),
        ({"exp": 1}, "expired"),
        ({"exp": None}, '"exp"'),
        ({"sub": None}, "Must have a user"),
        ({f"{CLAIM}version": "1.1"}, "Incorrect version"),
        ({f"{CLAIM}roles": TEACHER}, "not in the form"),
        ({f"{CLAIM}message_type": "DataPrivacyLaunchRequest"}, "refused"),
    ],
)
def test_a_bad_token_is_refused(tool, lms, change, said):
    answer = finish(tool, resigned(lms.begin(tool.http, "ada"), **change))
    assert refusal(answer) == (401, "unauthorized") and said in answer.json()["error"]["message"]


def test_a_launch_works_once_with_its_own_state_and_in_time(tool, lms):
    first, second, late = (lms.begin(tool.http, "ada") for _ in range(3))
    assert refusal(finish(tool, first | {"state": second["state"]}))[0] == 401
    assert refusal(finish(tool, first | {"id_token": "a.b.c"}))[0] == 401
    ok(finish(tool, resigned(first, iat=2**32)))  # A clock that is ahead does no harm.
    assert refusal(finish(tool, first))[0] == 401
    assert refusal(finish(tool, first | {"state": second["state"]}))[0] == 401
    sql(tool, "UPDATE aes_lti_logins SET expires = 1")
    assert refusal(finish(tool, late))[0] == 401


def test_keys_are_fetched_once_and_again_when_the_platform_has_a_new_one(tool, lms):
    Person(tool, lms, "ada")
    lms.calls.clear()
    Person(tool, lms, "ada")
    assert lms.calls == []
    lms.registration.use("stranger")
    try:
        lms.faults.append(("/keys", 302, {"Location": f"{lms.origin}/elsewhere"}, False))
        assert refusal(finish(tool, lms.begin(tool.http, "ada")))[0] == 401
        Person(tool, lms, "ada")
        assert lms.calls == ["/keys", "/keys"]
    finally:
        lms.registration.use("platform")


@pytest.mark.parametrize(
    ("roles", "page"),
    [
        ([TEACHER, f"{SCHOOL}#Student"], "../?"),
        ([f"{LIS}membership/Instructor#TeachingAssistant"], "../?"),
        ([STUDENT, f"{SCHOOL}#Instructor", f"{SCHOOL}#Administrator"], "student?"),
        ([STUDENT, TEACHER], "student?"),
        ([f"{LIS}membership#Mentor"], None),
        ([f"{LIS}membership#ContentDeveloper"], None),
        ([f"{LIS}membership/Learner#Instructor"], None),
        ([f"{SCHOOL}#Instructor", f"{LIS}system/person#User"], None),
        ([], None),
    ],
)  # fmt: skip
def test_only_a_role_in_the_course_counts(tool, lms, roles, page):
    answer = finish(tool, lms.begin(tool.http, "sam", roles))
    assert ok(answer)["page"].startswith(page) if page else refusal(answer)[0] == 403


def test_a_teacher_reaches_one_class_and_a_copied_course_has_its_own(tool, lms):
    here, copy = Teacher(tool, lms), Teacher(tool, lms, course="copy")
    assert here.id != copy.id
    ok(copy.settings(scale="1:6"))
    asked = [("get", copy.path), ("get", f"{copy.path}/lti"), ("get", "/v1/classes")]
    asked += [("delete", here.path), ("get", "/v1/prompts"), ("delete", "/v1/students/ada")]
    asked += [("post", f"/v1/{name}") for name in ("score", "explain", "batch", "files")]
    for method, path in [*asked, ("get", "/lti/work"), ("post", "/v1/sample-class")]:
        assert refusal(getattr(here.http, method)(path)) == (403, "missing_scope")
    assert ok(here.settings(scale="1:6", learns_from=[copy.id]))["settings"]["learns_from"] == []


@pytest.mark.parametrize(("kind", "classes"), [("canvas", 1), ("other", 2)])
def test_only_on_another_platform_may_two_deployments_share_a_courses_id(tool, lms, kind, classes):
    become(tool, lms, kind)
    second = Teacher(tool, lms, claims={f"{CLAIM}deployment_id": "second"})
    assert len({Teacher(tool, lms).id, second.id}) == classes


def test_a_teacher_who_is_a_student_elsewhere_is_only_that_there(tool, lms):
    teacher, student = Teacher(tool, lms), Person(tool, lms, "teacher", course="evening")
    for path in (teacher.path, f"/v1/classes/{student.class_id}", "/v1/model"):
        assert refusal(student.get(path)) == (403, "missing_scope")
    teacher.read()
    Person(tool, lms, "teacher")  # Their role in this course has changed.
    assert refusal(teacher.http.get(teacher.path)) == (401, "unauthorized")


def test_only_the_classs_own_platform_may_frame_its_pages(tool, lms):
    student, teacher = Person(tool, lms, "ada"), Teacher(tool, lms)
    with Lms(tool.origin) as other:
        other_id = other.register(tool.database, "south")
        theirs = Person(tool, other, "ada")
        assert framers(tool.http.get(f"/lti/{theirs.page}")) == other.origin
        crossed = lms.begin(tool.http, "ada")["state"], other.begin(tool.http, "ada")["id_token"]
        assert refusal(finish(tool, {"state": crossed[0], "id_token": crossed[1]}))[0] == 401
    launch = tool.http.post("/lti/launch", data=lms.begin(tool.http, "ada"))
    framed = tool.http.get(f"/lti/{student.page}"), tool.http.get(f"/?launch={teacher.id}")
    for page in (tool.http.get(lms.login_url(0)), launch, *framed):
        assert framers(page) == lms.origin and "set-cookie" not in page.headers
    run("lti", "remove", other_id, f"--database={tool.database}")
    assert refusal(theirs.get("/lti/work")) == (401, "unauthorized")
    for path in ("/", "/?launch=%00", f"/lti/{theirs.page}", "/lti/login?iss=%00", "/lti/launch"):
        assert framers(tool.http.get(path)) == "'none'"


def test_a_wrong_registration_is_explained_in_the_platforms_frame(tool, lms):
    asked = {"iss": lms.origin, "client_id": "<b>", "login_hint": "ada"}
    page = tool.http.post("/lti/login", data=asked, headers={"Origin": lms.origin})
    assert (page.status_code, framers(page)) == (401, lms.origin) and "“&lt;b&gt;”" in page.text
