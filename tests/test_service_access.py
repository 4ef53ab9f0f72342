"""Who is served: each key's tenant alone, or without keys this machine's own programs."""

import os

import pytest
from conftest import run
from serving import Server, ok, prompt_body, refusal
from test_prompts import SMALL, TEXT

pytestmark = pytest.mark.slow
NAME = "norths-secret"
SCORE = {"json": {"text": TEXT, "prompt": NAME}}
GRADE = {"json": {"essays": [{"id": 1, "score": 3}]}}
FILES = {"files": {"files": ("a.csv", f"id,text\n1,{TEXT}")}}
# For every route, a request that north's key could make, and the status that another's gets.
REQUESTS = {
    "post /v1/score": (SCORE, 404),
    "post /v1/explain": (SCORE, 404),
    "post /v1/batch": ({"json": {"essays": [SCORE["json"]]}}, 404),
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
    "post /v1/classes/{class_id}/files": (FILES, 404),
    "put /v1/classes/{class_id}/settings": ({"json": {"title": "a", "scale": "1:5:0.5"}}, 404),
    "get /v1/classes/{class_id}/essays/{number}": ({}, 404),
    "patch /v1/classes/{class_id}/essays/{number}": ({"json": {"version": 0, "marks": [1]}}, 404),
    "delete /v1/classes/{class_id}/essays/{number}": ({}, 404),
    "post /v1/classes/{class_id}/accept": ({}, 404),
    "post /v1/classes/{class_id}/undo": ({"json": {"step": 1}}, 404),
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


def new_key(tenant, database):
    return run("key", "add", tenant, "--database", database).stdout.strip()


def test_every_route_with_another_tenants_key_and_with_none(database):
    keys = [new_key(tenant, database) for tenant in ("north", "south")]
    with Server("--database", database) as server:
        north, south, wrong, nobody = map(server.client, [*keys, keys[0][:-1], None])
        paths = ok(nobody.get("/openapi.json"))["paths"]
        routes = {f"{method} {path}" for path in paths for method in paths[path]}
        assert routes == {*REQUESTS, "get /healthz", "get /metrics"}
        report = ok(north.put(f"/v1/prompts/{NAME}", json=prompt_body()))
        result = ok(north.post("/v1/score", **SCORE))
        room = ok(north.post("/v1/classes", **FILES), 201)
        names = {"class_id": room["id"], "number": room["essays"][0]["number"], "kind": "workbook"}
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


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_without_keys_no_web_page_is_served_and_the_first_key_closes_it_for_good(database):
    with Server("--database", database) as server, server.client() as http:
        own = f"localhost:{server.port}"
        for headers in [{}, {"Host": "[::1]:80"}, {"Host": own, "Origin": f"http://{own}"}]:
            ok(http.get("/v1/prompts", headers=headers))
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
            for path in ("/v1/prompts", "/metrics", "/openapi.json"):
                assert refusal(http.get(path, headers=headers)) == (403, "forbidden_origin")
        as_a_form = http.post("/v1/score", content="{}", headers={"Content-Type": "text/plain"})
        assert refusal(as_a_form) == (415, "unsupported_media_type")

        ok(http.put("/v1/prompts/p", json=prompt_body()))
        key = new_key("default", database)
        with_key = {"Authorization": f"bearer {key}", "Host": "school.example"}
        assert refusal(http.get("/v1/prompts/p")) == (401, "unauthorized")
        ok(http.get("/v1/prompts/p", headers=with_key))
        run("key", "revoke", key.split("_")[1], "--database", database)
        assert refusal(http.get("/v1/prompts/p", headers=with_key)) == (401, "unauthorized")
    with Server("--database", database) as server, server.client() as http:
        assert refusal(http.get("/v1/prompts/p")) == (401, "unauthorized")
        taken = run(
            "serve", "--model", SMALL, "--database", database, "--port", server.port, status=2
        )
        assert "another --port" in taken.stderr


@pytest.mark.parametrize("host", ["0.0.0.0", "::", ""])
def test_it_does_not_listen_beyond_loopback_without_a_key(host, monkeypatch):
    monkeypatch.setattr("socket.create_server", lambda *_, **__: pytest.fail("It listens."))
    done = run("serve", "--model", SMALL, "--database=sqlite://", "--host", host, status=2)
    assert "aes key add" in done.stderr


def test_with_no_options_it_keeps_prompts_in_a_file_of_its_own(tmp_path):
    home = os.environ | {"HOME": str(tmp_path), "XDG_CONFIG_HOME": str(tmp_path)}
    with Server(env=home) as server, server.client() as http:
        report = ok(http.put("/v1/prompts/p", json=prompt_body()))
    (file,) = tmp_path.rglob("aes.sqlite")
    shown = run(
        "prompt", "show", "p", "--json", "--model", SMALL, "--database", f"sqlite:///{file}"
    )
    assert report["revision"] in shown.stdout
