"""Who is served: each key's tenant alone, or without keys whoever has the start-up token."""

import os
import re
import signal
from pathlib import Path

import pytest
from class_client import started
from conftest import run
from playwright.sync_api import expect, sync_playwright
from serving import Server, ok, prompt_body, refusal, until
from test_prompts import SMALL, TEXT
from test_report import BROWSER

pytestmark = pytest.mark.slow
NAME = "norths-secret"
SCORE = {"json": {"text": TEXT, "prompt": NAME}}
COMPARE = {"json": {"earlier": TEXT, "later": TEXT, "prompt": NAME}}
GRADE = {"json": {"essays": [{"id": 1, "score": 3}]}}
FILES = {"files": {"files": ("a.csv", f"id,text\n1,{TEXT}")}}
# For every route, a request that north's key could make, and the status that another's gets.
RUBRIC = "criterion,min,max\nideas,1,4\n"
REQUESTS = {
    "post /v1/score": (SCORE, 404),
    "post /v1/explain": (SCORE, 404),
    "post /v1/compare": (COMPARE, 404),
    "post /v1/batch": ({"json": {"essays": [SCORE["json"]]}}, 404),
    "post /v1/score/student": (SCORE, 404),
    "post /v1/explain/student": (SCORE, 404),
    "post /v1/compare/student": (COMPARE, 404),
    "post /v1/batch/student": ({"json": {"essays": [SCORE["json"]]}}, 404),
    "post /v1/files": ({"data": {"prompt": NAME}, "files": {"file": ("a.txt", TEXT)}}, 404),
    "get /v1/model": ({}, 200),
    "get /v1/prompts": ({}, 200),
    "get /v1/prompts/{name}": ({}, 404),
    "patch /v1/prompts/{name}": ({"json": {"words": [1, 2]}}, 404),
    "get /v1/prompts/{name}/grades": ({}, 404),
    "post /v1/prompts/{name}/grades": (GRADE, 404),
    "get /v1/prompts/{name}/grades/{id}": ({}, 404),
    "delete /v1/prompts/{name}/grades/{id}": ({}, 404),
    "get /v1/classes": ({}, 200),
    "get /v1/classes/{class_id}": ({}, 404),
    "get /v1/classes/{class_id}/progress": ({}, 404),
    "get /v1/classes/{class_id}/feedback": ({}, 404),
    "get /v1/classes/{class_id}/concerns": ({}, 404),
    "post /v1/classes/{class_id}/files": (FILES, 404),
    "put /v1/classes/{class_id}/settings": ({"json": {"title": "a", "scale": "1:5:0.5"}}, 404),
    "get /v1/classes/{class_id}/essays/{number}": ({}, 404),
    "patch /v1/classes/{class_id}/essays/{number}": ({"json": {"version": 0, "marks": [1]}}, 404),
    "delete /v1/classes/{class_id}/essays/{number}": ({}, 404),
    "post /v1/classes/{class_id}/read/rubric": ({"files": {"file": ("a.csv", RUBRIC)}}, 404),
    "post /v1/classes/{class_id}/read/answer": ({"files": {"file": ("a.txt", TEXT)}}, 404),
    "put /v1/classes/{class_id}/rules/{rule}": ({"json": {"marked": False}}, 404),
    "get /v1/classes/{class_id}/phrases": ({}, 404),
    "post /v1/classes/{class_id}/accept": ({}, 404),
    "post /v1/classes/{class_id}/undo": ({"json": {"step": 1}}, 404),
    "post /v1/classes/{class_id}/grades": ({"files": {"assignment": (None, "")}}, 404),
    "put /v1/classes/{class_id}/essays/{number}/student": ({"json": {"student": None}}, 404),
    "post /v1/classes/{class_id}/students/{number}/merge": ({"json": {"into": 1}}, 404),
    "get /v1/classes/{class_id}/downloads/{kind}": ({}, 404),
    "get /v1/classes/{class_id}/downloads/{kind}/check": ({}, 404),
    "delete /v1/classes/{class_id}": ({}, 404),
    "post /v1/text": ({"files": {"file": ("a.txt", TEXT)}}, 200),
    "get /v1/students/{id}": ({}, 200),
    "delete /v1/students/{id}": ({}, 200),
    "delete /v1/prompts/{name}": ({}, 404),
    "post /v1/prompts": ({"json": prompt_body(5, name=NAME)}, 201),
    "put /v1/prompts/{name}": ({"json": prompt_body(4)}, 200),
    "post /v1/classes": (FILES, 201),
    "post /v1/sample-class": ({}, 201),
}


def new_key(tenant, database, *options):
    return run("key", "add", tenant, "--database", database, *options).stdout.strip()


def test_every_route_with_another_tenants_key_and_with_none(database):
    keys = [new_key(tenant, database) for tenant in ("north", "south")]
    with Server("--database", database) as server:
        north, south, wrong = map(server.client, [*keys, keys[0][:-1]])
        nobody = server.stranger()
        paths = ok(nobody.get("/openapi.json"))["paths"]
        routes = {f"{method} {path}" for path in paths for method in paths[path]}
        assert routes == {*REQUESTS, "get /healthz", "get /metrics"}
        report = ok(north.put(f"/v1/prompts/{NAME}", json=prompt_body()))
        result = ok(north.post("/v1/score", **SCORE))
        room = ok(north.post("/v1/classes", **FILES), 201)
        names = {"class_id": room["id"], "number": room["essays"][0]["number"], "kind": "workbook"}
        names["rule"] = "comma"
        for route, (sent, status) in REQUESTS.items():
            asked = route.format(name=NAME, id=1, **names).split()
            for stranger in (wrong, nobody):
                assert refusal(stranger.request(*asked, **sent)) == (401, "unauthorized")
            response = south.request(*asked, **sent)
            assert response.status_code == status, route
            assert report["revision"] not in response.text and room["id"] not in response.text
            assert status != 200 or route.startswith("put") or NAME not in response.text
        assert NAME not in south.get("/v1/prompts/norths-secrat").text
        ok(south.delete(f"/v1/prompts/{NAME}"), 204)
        assert ok(north.get(f"/v1/prompts/{NAME}")) == report
        assert ok(north.post("/v1/score", **SCORE)) == result
        assert ok(north.get(f"/v1/classes/{room['id']}")) | {"added": 1} == room
        souths, borrowed = (
            ok(south.get("/v1/classes"))["classes"][-1],
            {"learns_from": [room["id"]]},
        )
        settings = {"title": "a", "scale": "1:6"} | borrowed
        saved = ok(south.put(f"/v1/classes/{souths['id']}/settings", json=settings))
        assert saved["settings"]["learns_from"] == []
        assert "north" not in nobody.get("/metrics").text
        assert not any(key[-20:] in server.log for key in keys)
        for client in (north, south, wrong, nobody):
            client.close()


def test_every_route_needs_its_scopes(tmp_path):
    database = f"sqlite:///{tmp_path}/aes.sqlite"
    given = [["scoring"], ["prompts"], ["classes"], ["prompts", "classes"]]
    keys = [new_key("north", database, *(f"--scope={s}" for s in scopes)) for scopes in given]
    assert "prompts classes" in run("key", "list", "--database", database).stdout
    with started(database) as http:
        paths = ok(http.get("/openapi.json"))["paths"]
        for path in filter(lambda path: path.startswith("/v1/"), paths):
            for method, operation in paths[path].items():
                special = {"/v1/model": [], "/v1/students/{id}": ["classes", "prompts"]}
                needed = special.get(path, operation["tags"])
                assert operation["security"][-1] == {"key": needed}
                for key, scopes in zip(keys, given, strict=True):
                    asked = method, re.sub(r"\{\w+\}", "1", path)
                    answer = http.request(*asked, headers={"Authorization": f"Bearer {key}"})
                    if set(needed) <= set(scopes):
                        assert answer.status_code not in (401, 403), asked
                    else:
                        assert refusal(answer) == (403, "missing_scope"), asked


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_without_keys_no_web_page_is_served_and_the_first_key_closes_it_for_good(database):
    with Server("--database", database) as server, server.stranger() as http:
        host, token = f"localhost:{server.port}", {"Authorization": f"Bearer {server.token}"}
        for headers in [{}, {"Host": "[::1]:80"}, {"Host": host, "Origin": f"http://{host}"}]:
            ok(http.get("/v1/model", headers=headers))
        for headers in [
            {"Host": "school.example"},
            {"Host": "localhost.school.example"},
            {"Host": "[odd"},
            {"Origin": "https://school.example"},
            {"Origin": "null"},
            {"Origin": "http://127.0.0.1:1"},
            {"Sec-Fetch-Site": "cross-site"},
            {"X-Forwarded-For": "192.0.2.1"},
        ]:
            for path in ("/v1/prompts", "/v1/model", "/metrics", "/openapi.json"):
                assert refusal(http.get(path, headers=headers)) == (403, "forbidden_origin")
        as_a_form = http.post("/v1/score", content="{}", headers={"Content-Type": "text/plain"})
        assert refusal(as_a_form) == (415, "unsupported_media_type")

        ok(http.put("/v1/prompts/p", json=prompt_body(), headers=token))
        key = new_key("default", database)
        with_key = {"Authorization": f"bearer {key}", "Host": "school.example"}
        assert refusal(http.get("/v1/prompts/p")) == (401, "unauthorized")
        assert refusal(http.get("/v1/prompts/p", headers=token)) == (401, "unauthorized")
        assert refusal(http.get("/v1/model")) == (401, "unauthorized")
        ok(http.get("/v1/prompts/p", headers=with_key))
        run("key", "revoke", key.split("_")[1], "--database", database)
        assert refusal(http.get("/v1/prompts/p", headers=with_key)) == (401, "unauthorized")
    with Server("--database", database) as server, server.client() as http:
        assert refusal(http.get("/v1/prompts/p")) == (401, "unauthorized")
        taken = run(
            "serve", "--model", SMALL, "--database", database, "--port", server.port, status=2
        )
        assert "another --port" in taken.stderr


@pytest.mark.skipif(BROWSER is None, reason="no chromium on PATH")
def test_aes_desk_lets_in_the_browser_that_it_opens_and_closes_calmly(tmp_path):
    (opener := tmp_path / "browser").write_text(f'#!/bin/sh\necho "$1" > {tmp_path}/opened\n')
    opener.chmod(0o755)
    env = os.environ | {"BROWSER": str(opener), "HOME": str(tmp_path)}
    with (
        Server("--database=sqlite://", command="desk", env=env) as server,
        sync_playwright() as playwright,
    ):
        opened = tmp_path / "opened"
        argument = until(lambda: opened.exists() and opened.read_text().strip())
        redirect = Path(argument.removeprefix("file://"))
        assert server.token not in argument and redirect.stat().st_mode & 0o77 == 0
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
        quiet += ["--disable-gpu", "--disable-software-rasterizer"]
        context, sent = (
            playwright.chromium.launch(executable_path=BROWSER, args=quiet).new_context(),
            [],
        )
        context.on(
            "request", lambda request: sent.append(request.url + request.headers.get("referer", ""))
        )

        def shows(page, heading):
            expect(page.get_by_role("heading", level=1)).to_contain_text(heading, timeout=60_000)

        early, page = context.new_page(), context.new_page()
        early.goto(server.origin)
        shows(early, "Open the desk from its window")
        page.goto(argument)
        for tab in (page, early):
            shows(tab, "Grade some essays")
        assert page.url == f"{server.origin}/#/"
        early.goto(f"{server.origin}/#token=ofanearlierstart")
        early.wait_for_url(f"{server.origin}/#/")
        page.reload()
        essay = {"name": "a.txt", "mimeType": "text/plain", "buffer": TEXT.encode()}
        page.get_by_label("Choose files").set_input_files(essay)
        shows(page, "1 essay ready")
        assert not any(server.token in re.sub("#.*", "", url) for url in sent)
        assert context.cookies() == []
        with server.stranger() as http:
            assert "default-src 'none'" in http.get("/").headers["Content-Security-Policy"]
            assert http.get("/desk/__init__.py").status_code == 404
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(120) == 0 and not redirect.exists()
        assert server.log.endswith("Your work is saved.\n") and "Traceback" not in server.log


@pytest.mark.parametrize("host", ["0.0.0.0", "::", ""])
def test_it_does_not_listen_beyond_loopback_without_a_key(host, monkeypatch):
    monkeypatch.setattr("socket.create_server", lambda *_, **__: pytest.fail("It listens."))
    done = run("serve", "--model", SMALL, "--database=sqlite://", "--host", host, status=2)
    assert "aes key add" in done.stderr


def test_with_no_options_it_keeps_prompts_in_a_file_of_its_own(tmp_path, monkeypatch):
    for name in ("HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    with Server() as server, server.client() as http:
        report = ok(http.put("/v1/prompts/p", json=prompt_body()))
    (file,) = tmp_path.rglob("aes.sqlite")
    shown = run(
        "prompt", "show", "p", "--json", "--model", SMALL, "--database", f"sqlite:///{file}"
    )
    assert report["revision"] in shown.stdout
