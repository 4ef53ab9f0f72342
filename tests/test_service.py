"""The routes of `aes serve`: they answer as the library does, and as the OpenAPI document says."""

import json
import os
import re
import shutil
import subprocess
import sys
from urllib.parse import quote

import essays
import lms
import pytest
from class_client import PEOPLE, Class, canvas_zip
from conftest import ROOT, rows_of, run
from serving import Server, ok, prompt_body, refusal
from test_prompts import SMALL, TEXT, graded

from aes_sdk import Criterion, Scorer
from aes_sdk.serve import limits
from aes_sdk.serve.errors import STATUS

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::aes_sdk.PromptWarning")]
GUIDE = (ROOT / "docs" / "developers" / "service.md").read_text()
# Its command, without the garbage collector, which takes much of the time of so short a run.
SCHEMATHESIS = "import gc; gc.disable(); from schemathesis.cli import schemathesis; schemathesis()"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(
        "--database", f"sqlite:///{tmp_path_factory.mktemp('served')}/aes.sqlite"
    ) as served:
        yield served


@pytest.fixture
def http(server):
    with server.client() as client:
        yield client
        for prompt in ok(client.get("/v1/prompts?limit=200"))["prompts"]:
            client.delete(f"/v1/prompts/{quote(prompt['name'], safe='')}")


def test_scores_and_feedback_are_the_librarys(http):
    scorer, names = Scorer(SMALL), ["ideas", "form"]
    given = graded(ids=range(14), words=(5, 500), scale=None)
    given["scores"] = [
        {"ideas": score, "form": ["no", "yes"][score > 1]} for score in given["scores"]
    ]
    scales = [[0, 3, 0.5], {"no": 0, "yes": 2}]
    report = scorer.add_prompt("p", **given, criteria=list(map(Criterion, names, scales)))
    body = prompt_body(name="p", words=[5, 500], scale=None)
    body["criteria"] = [{"name": n, "scale": s} for n, s in zip(names, scales, strict=True)]
    for essay, score in zip(body["essays"], given["scores"], strict=True):
        essay["score"] = score
    made = ok(http.post("/v1/prompts", json=body), 201)
    assert made == json.loads(json.dumps(report.to_dict()))

    texts = [TEXT, f"<p>{TEXT} I recieve it.</p>", "", "a " * 150_000, "Lone \ud800 half."]
    headers = {"Content-Type": "application/json"}
    for text in texts:
        asked = json.dumps({"text": text, "prompt": "p", "scale": [0, 100]})
        feedback = scorer.explain(text, "p", (0, 100)).to_dict()
        assert ok(http.post("/v1/score", content=asked, headers=headers)) == feedback["result"]
        explained = ok(http.post("/v1/explain", content=asked, headers=headers))
        assert explained == feedback

    batch = [{"id": 7, "text": TEXT}, {"text": ""}, {"id": "x", "text": TEXT, "prompt": "parks"}]
    expected = scorer.score_batch([TEXT, "", TEXT], ["p", "p", "parks"])
    for explain in (False, True):
        found = ok(
            http.post("/v1/batch", json={"essays": batch, "prompt": "p", "explain": explain})
        )
        results = found["results"]
        assert [item["result"] for item in results] == [item.to_dict() for item in expected]
        assert [(r["id"], bool(r["feedback"])) for r in results] == [
            (key, explain) for key in (7, None, "x")
        ]


def test_an_answer_a_source_and_descriptions_are_kept_edited_and_used(http):
    settings = {"answer": ["Plants need light", "Roots take up water"], "source": "A leaf is flat."}
    levels = {"0": "Names nothing", "2": "Names both needs"}
    scorer = Scorer(SMALL)
    scorer.add_prompt("p", criteria=[Criterion("ideas", (0, 2), 1, levels)], **settings)
    criteria = [{"name": "ideas", "scale": [0, 2], "descriptions": levels}]
    body = {"criteria": criteria, "descriptions": None, **settings}
    made = ok(http.put("/v1/prompts/p", json=body))
    assert made["revision"] == scorer.prompts["p"].revision
    assert (made["answer"], made["source"]) == (settings["answer"], [settings["source"]])
    assert ok(http.get("/v1/prompts"))["prompts"][0]["criteria"][0]["descriptions"] == levels

    drafts = {"earlier": "Plants need light to recieve energy.", "prompt": "p"}
    drafts["later"] = "Plants need light to receive energy. Their roots take up water."
    compared = ok(http.post("/v1/compare", json=drafts))
    assert compared == scorer.compare(**drafts).to_dict()
    assert [mistake["rule"] for mistake in compared["mended"]] == ["spelling"]
    assert [point["made"] for point in compared["after"]["points"]] == [True, True]
    assert len(compared["after"]["criteria"]["ideas"]["levels"]) == 2

    edit = {"answer": "Light and water.", "source": None, "descriptions": {"ideas": {"1": "One"}}}
    changed = ok(http.patch("/v1/prompts/p", json=edit))
    assert (changed["answer"], changed["source"]) == ("Light and water.", [])
    assert changed["criteria"][0]["descriptions"] == {"1": "One"}
    single = ok(http.put("/v1/prompts/p", json=prompt_body(descriptions={"1": "Thin"})))
    assert single["descriptions"] == {"1": "Thin"}
    for wrong in ({"descriptions": {"9": "No such level"}}, {"answer": ["A point"] * 51}):
        assert refusal(http.patch("/v1/prompts/p", json=wrong)) == (422, "invalid_input")


@pytest.mark.parametrize("name", ["unit", "a/b/grades", "50% & ü?#", "%2F", "\U0001f4dd" * 1000])
def test_a_prompts_whole_life(http, name):
    path, student = f"/v1/prompts/{quote(name, safe='')}", "8b/ann é"
    revisions = [ok(http.put(path, json=prompt_body(assignment="Space.")))["revision"]]
    assert refusal(http.post("/v1/prompts", json=prompt_body(name=name))) == (409, "prompt_exists")

    def change(method, ending, body=None):
        report = ok(http.request(method, path + ending, json=body))
        result = ok(http.post("/v1/score", json={"text": TEXT, "prompt": name}))
        assert ok(http.get(path))["revision"] == report["revision"] == result["revision"]
        revisions.append(report["revision"])
        return report

    assert change("POST", "/grades", {"essays": [{"id": student, "text": TEXT}]})["ungraded"] == 1
    graded_later = {"essays": [{"id": student, "score": [1, 2]}], "corrections": True}
    assert change("POST", "/grades", graded_later)["corrections"] == 1
    report = change("PATCH", "", {"words": [None, 300]})
    assert (report["words"], report["assignment"], report["essays"]) == ([None, 300], "Space.", 15)
    assert change("PATCH", "", {"assignment": None})["assignment"] is None
    assert "0" not in change("DELETE", "/grades/0")["ids"]
    assert len(set(revisions)) == 6
    page = ok(http.get(f"{path}/grades/{quote(student, safe='')}"))
    assert page["essays"] == [{"id": student, "text": TEXT, "score": [1, 2], "correction": True}]
    for method, held in [("GET", [name]), ("DELETE", [name]), ("GET", [])]:
        found = ok(http.request(method, f"/v1/students/{quote(student, safe='')}"))
        assert found == {"prompts": held, "classes": []}
    (warning,) = ok(http.put(path, json=prompt_body(10)))["warnings"]
    assert warning.endswith("use POST /v1/prompts/{name}/grades.")
    ok(http.delete(path), 204)
    assert refusal(http.get(path)) == (404, "unknown_prompt")


def test_pages_hold_everything_once(http):
    names = ["b", "é", "A", "a b", "a"]
    for name in names:
        ok(http.post("/v1/prompts", json=prompt_body(11, name=name)), 201)

    def walk(path, field, key):
        pages = [ok(http.get(path, params={"limit": 2}))]
        while after := pages[-1]["next"]:
            pages.append(ok(http.get(path, params={"limit": 2, "after": after})))
        return [item[key] for page in pages for item in page[field]]

    assert walk("/v1/prompts", "prompts", "name") == sorted(names)
    assert walk("/v1/prompts/a/grades", "essays", "id") == sorted(map(str, range(11)))
    assert ok(http.get("/v1/model"))["prompts"][0]["bundled"]


@pytest.mark.parametrize("platform", list(lms.downloads()))
def test_a_download_is_read_as_the_command_line_reads_it(http, tmp_path, platform, monkeypatch):
    path = lms.write_zip(tmp_path / "all.zip", lms.downloads()[platform][0] | {"torn.docx": b"PK"})
    monkeypatch.chdir(tmp_path)
    done = run("score", "all.zip", "--model", SMALL, status=1)
    found = ok(http.post("/v1/files", files={"file": ("all.zip", path.read_bytes())}))
    assert [
        (item["id"], item["result"]["raw"], item["result"]["error"] or "")
        for item in found["results"]
    ] == [
        (row["id"], pytest.approx(float(row["raw"])) if row["raw"] else None, row["error"])
        for row in rows_of(done.stdout)
    ]
    assert "aes-" not in json.dumps(found)


@pytest.mark.parametrize(
    ("name", "size"),
    [("../../a.csv", 150), ("C:\\Users\\me\\a.csv", 3), ("é" * 300 + ".csv", 3), ("..", 3)],
)
def test_a_table_of_real_size_and_under_any_name(http, tmp_path, name, size):
    rows = [row | {"draft": row["text"]} for row in essays.graded("space", size)]
    table = essays.write_csv(tmp_path / "a.csv", rows)
    form = {"text_column": "draft", "prompt": "parks", "scale": "F,D,C,B,A", "explain": size < 10}
    found = ok(http.post("/v1/files", data=form, files={"file": (name, table.read_bytes())}))
    expected = run("score", table, "--model", SMALL, "--prompt=parks", "--scale=F,D,C,B,A").stdout
    assert all(bool(item["feedback"]) == form["explain"] for item in found["results"])
    labels = [(item["feedback"] or item)["result"]["label"] for item in found["results"]]
    assert labels == [row["label"] for row in rows_of(expected)]


def wrong_score(score):
    return prompt_body(essays=[{"text": TEXT, "score": score}])


@pytest.mark.parametrize(
    ("request_line", "sent", "code", "said"),
    [
        ("POST /v1/score", {"text": "A.", "prompt": "park"}, "unknown_prompt", "'parks'"),
        ("POST /v1/score", {"text": "A.", "scale": [6, 1]}, "invalid_input", "minimum"),
        ("POST /v1/score", {"text": "A.", "promt": "p"}, "invalid_request", "promt"),
        ("POST /v1/score", {"text": 4}, "invalid_request", "body.text"),
        ("POST /v1/score", b'{"text": "A.", "scale": [1, NaN]}', "invalid_request", "finite"),
        ("POST /v1/score", b'{"text": "A.', "malformed_request", "not JSON"),
        ("POST /v1/score", b'{"text": "\xe9"}', "malformed_request", "body"),
        ("POST /v1/score", b"[" * 100_000, "malformed_request", "body"),
        ("POST /v1/batch", {"essays": [{"text": "A."}] * 1001}, "too_large", "1,000 essays"),
        ("PUT /v1/prompts/p", wrong_score(9), "invalid_input", "outside the scale"),
        ("PUT /v1/prompts/p", wrong_score(True), "invalid_request", "essays.0.score"),
        ("PUT /v1/prompts/p", wrong_score(1), "invalid_input", "at least 3"),
        ("PUT /v1/prompts/p", prompt_body(scale=None), "invalid_input", "6, or `criteria`"),
        ("PUT /v1/prompts/%00", prompt_body(), "invalid_input", "control characters"),
        ("GET /v1/prompts/%00", None, "unknown_prompt", "POST /v1/prompts"),
        ("GET /v1/prompts/%FF", None, "invalid_request", "UTF-8"),
        ("GET /v1/prompts?limit=0", None, "invalid_request", "limit"),
        ("DELETE /v1/prompts/parks", None, "read_only", "part of the model"),
        ("GET /v1/score", None, "method_not_allowed", "openapi"),
        ("GET /v1/nothing", None, "not_found", "openapi"),
        ("POST /v1/files", {"file": "a"}, "unsupported_media_type", "multipart/form-data"),
    ],
)
def test_a_bad_request_is_told_why(http, request_line, sent, code, said):
    content = sent if isinstance(sent, bytes | None) else json.dumps(sent)
    headers = {"Content-Type": "application/json"}
    response = http.request(*request_line.split(), content=content, headers=headers)
    assert refusal(response) == (STATUS[code], code)
    assert said in response.json()["error"]["message"]


def test_grades_with_one_fault_change_nothing(http):
    revision = ok(http.put("/v1/prompts/p", json=prompt_body()))["revision"]
    for fault in [{"id": "new", "score": 1}, {"id": 1}, {"id": 0, "score": 2}, {"text": " "}]:
        body = {"essays": [{"id": 0, "score": 1}, fault]}
        assert refusal(http.post("/v1/prompts/p/grades", json=body)) == (422, "invalid_input")
    for method in ("GET", "DELETE"):
        assert refusal(http.request(method, "/v1/prompts/p/grades/99")) == (404, "unknown_essay")
    assert ok(http.get("/v1/prompts/p"))["revision"] == revision


@pytest.mark.parametrize(
    ("files", "form", "code", "said"),
    [
        ([("a.zip", b"nothing")], {}, "invalid_input", "^a.zip"),
        ([("a.csv", b"one,two\n1,2\n")], {}, "invalid_input", "`text_column`"),
        ([("a.csv", b"text\n" + b"An essay.\n" * 5001)], {}, "too_large", "5,000 essays"),
        ([("a.txt", b"One."), ("b.txt", b"Two.")], {}, "invalid_request", "one zip"),
        ([("a.txt", b"One.")], {"promt": "p"}, "invalid_request", "promt"),
        ([("a.txt", b"One.")], {"prompt": "p"}, "unknown_prompt", "'p'"),
    ],
)
def test_a_bad_upload_is_told_why(http, files, form, code, said):
    response = http.post("/v1/files", data=form, files=[("file", file) for file in files])
    assert refusal(response) == (STATUS[code], code)
    assert re.search(said, response.json()["error"]["message"])


def test_a_problem_keeps_its_code_and_facts_and_each_client_has_its_words(http):
    table = ("a.csv", b"one,two\n1,2\n")
    api = http.post("/v1/files", files={"file": table}).json()["error"]
    desk = http.post("/v1/classes", files={"files": table}).json()["error"]
    assert api["problem"] == desk["problem"] != api["code"] == desk["code"] == "invalid_input"
    assert api["facts"]["columns"] == desk["facts"]["columns"] == ["one", "two"]
    assert "`text_column`" in api["message"] and "“Column of the essays”" in desk["message"]


def test_the_log_and_the_metrics_tell_of_no_essay_or_student(server, http):
    ok(http.post("/v1/score", json={"text": f"Quillfeather. {TEXT}"}))
    http.post("/v1/score", json={"Quillfeather": "Quillfeather"})
    http.delete("/v1/students/Quillfeather")
    http.get("/v1/Quillfeather?Quillfeather")
    metrics = http.get("/metrics").text
    assert "DELETE /v1/students/{id} 200" in server.log
    assert "Quillfeather" not in server.log + metrics
    assert re.search(r'^aes_requests_total\{kind="score",status="422"\} [1-9]', metrics, re.M)


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
def test_schemathesis_finds_no_fault(database, tmp_path):
    key = run("key", "add", "north", "--database", database).stdout.strip()
    # A body can fit its schema and still be refused, as a scale from 6 to 1 is.
    checks = "[checks]\nenabled = true\npositive_data_acceptance.enabled = false"
    options = ["--max-examples=5", "--no-shrink", "--seed=0", "--generation-database=none"]
    options += [f"--header=Authorization: Bearer {key}"]
    with Server("--database", database) as server, server.client(key) as http:
        ok(http.put("/v1/prompts/p", json=prompt_body()))
        people = dict(list(PEOPLE.items())[:5])  # Each change has all their feedback made again.
        room = Class(http, {"submissions.zip": canvas_zip(people)}, scale="1:6")
        room.grade(list(people)[:4])
        named = {"name": "p", "id": "1", "class_id": room.id}
        named["number"] = room.read()["essays"][0]["number"]
        lines = (f'"path.{name}" = {json.dumps(value)}' for name, value in named.items())
        known = "\n".join(["[parameters]", *lines])
        # In a form a number is text, so it is no wrong type for a column's name.
        forms = '[[operations]]\ninclude-name-regex = "^POST .*/(files|classes|grades)$"\n'
        forms += "checks.negative_data_rejection.enabled = false"
        command = [sys.executable, "-c", SCHEMATHESIS, "run", *options]
        # First on a prompt and a class that exist and stay, and then on any names in the paths.
        first = ["--exclude-method=DELETE", "--phases=coverage,fuzzing"]
        # The sample takes no input, and a student's routes take the same bodies as the teacher's.
        first += ["--exclude-name-regex=^POST .*/(sample-class|student)$"]
        # A class that does not exist is looked for in one way, whatever the body.
        second = [r"--include-path-regex=\{|/student$", "--phases=fuzzing"]
        second += ["--exclude-name-regex=^(POST|PUT|PATCH) /v1/classes/"]
        for settings, more in [(known, first), ("", second)]:
            (tmp_path / "schemathesis.toml").write_text(f"{checks}\n{settings}\n{forms}")
            arguments = [*command, *more, f"{server.origin}/openapi.json"]
            done = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True)
            assert done.returncode == 0, done.stdout[-12000:]


@pytest.mark.skipif(not all(map(shutil.which, ["curl", "php"])), reason="curl or PHP is absent")
def test_the_guides_curl_and_php_work(server, http):
    section = GUIDE.partition("## From curl and PHP")[2].partition("\n## ")[0]
    script = "".join(re.findall(r"```sh\n(.*?)```", section, re.S))
    script = script.replace("http://localhost:8000", server.origin)
    script = script.replace("curl ", "curl --fail-with-body -sw '\\n' ")
    environment = os.environ | {"no_proxy": "*", "AES_KEY": server.token}
    printed = subprocess.check_output(["sh", "-ec", script], cwd=ROOT, env=environment, text=True)
    lines = printed.splitlines()
    assert json.loads(lines[4]) == {"prompts": ["unit-4"], "classes": []}
    text = (ROOT / "examples" / "class" / "ben.txt").read_text()
    result = ok(http.post("/v1/score", json={"text": text, "prompt": "unit-4"}))
    assert lines[5] == f"Score: {result['score']:g}" and result["revision"] in lines[-1]


def test_the_guide_has_every_code_and_limit():
    for code, status in STATUS.items():
        assert re.search(rf"^\| {status} \|.*`{code}`", GUIDE, re.M)
    for name in ("score", "batch", "upload", "change"):
        _, requests, body, bodies = limits.CAPACITIES[name]
        assert re.search(rf"\| {body >> 20} MB \|.*\| {requests} \| {bodies >> 20} MB", GUIDE)
