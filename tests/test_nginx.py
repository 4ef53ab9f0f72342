"""The service behind a real nginx: with the configuration that we give, and with careless ones."""

import json
import shutil
import socket
import ssl
import subprocess
from contextlib import contextmanager, suppress
from http.client import HTTPSConnection
from urllib.parse import quote

import httpx
import pytest
from conftest import EXAMPLES
from postgres import free_port
from serving import Server, large_upload, ok, prompt_body, refusal, until
from test_prompts import TEXT
from test_service_access import FILES, NAME, REQUESTS, SCORE, new_key

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not NGINX, reason="nginx is not installed")]


@contextmanager
def nginx(folder, site, port):
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    temporary = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; error_log stderr; events {{}}"
        f"http {{ access_log {folder}/access.log; {temporary}\n{site} }}"
    )
    process = subprocess.Popen([NGINX, "-e", "stderr", "-p", folder, "-c", folder / "nginx.conf"])

    def listens():
        assert process.poll() is None
        with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
            return True

    try:
        yield until(listens)
    finally:
        process.kill()
        process.wait()


@contextmanager
def behind_plain_nginx(target, folder):
    """A client of a proxy that is set up as simply as can be: it sends no forwarding header."""
    port = free_port()
    site = f"server {{ listen 127.0.0.1:{port}; location / {{ proxy_pass {target}; }} }}"
    options = {"headers": {"Host": "school.example"}, "timeout": 120, "trust_env": False}
    with (
        nginx(folder, site, port),
        httpx.Client(base_url=f"http://127.0.0.1:{port}", **options) as http,
    ):
        yield http


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not installed")
def test_the_configuration_that_we_give(tmp_path):
    make = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=aes -out certificate.pem"
    options = ["-keyout", "key.pem", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*make.split(), *options], cwd=tmp_path, check=True, capture_output=True)
    trust, port = ssl.create_default_context(cafile=tmp_path / "certificate.pem"), free_port()
    key = {"Authorization": f"Bearer {new_key('north', database := f'sqlite:///{tmp_path}/db')}"}
    client = httpx.Client(base_url=f"https://127.0.0.1:{port}", verify=trust, trust_env=False)
    client.timeout, site = 120, (EXAMPLES / "nginx.conf").read_text()
    with Server("--database", database) as server, client as http:
        site = site.replace("listen 443", f"listen 127.0.0.1:{port}")
        site = site.replace("http://127.0.0.1:8000", server.origin)
        for folder in ("/etc/ssl/aes", "/var/log/nginx"):
            site = site.replace(folder, str(tmp_path))
        with nginx(tmp_path, site, port):
            assert "default-src" in http.get("/").headers["Content-Security-Policy"]
            assert refusal(http.get("/v1/model")) == (401, "unauthorized")
            assert http.get("/metrics").status_code == 403
            http.headers.update(key)

            name, student = "8b/../unit//4", "8b/Quillfeather é.txt"
            path, body = f"/v1/prompts/{quote(name, safe='')}", prompt_body()
            body["essays"][0]["id"] = student
            assert ok(http.put(path, json=body))["name"] == name
            assert ok(http.delete(f"/v1/students/{quote(student, safe='')}"))["prompts"] == [name]

            assert len(ok(http.post("/v1/files", files=large_upload()))["results"]) == 1
            too_large = HTTPSConnection("127.0.0.1", port, context=trust, timeout=120)
            too_large.request("POST", "/v1/classes", headers={"Content-Length": str(201 << 20)})
            with too_large.getresponse() as answer:
                assert (answer.status, answer.headers["Content-Type"]) == (413, "application/json")
                assert json.load(answer)["error"]["code"] == "too_large"

            server.process.kill()
            server.process.wait()
            away = http.post(f"/v1/students/{quote(student, safe='')}")
            assert refusal(away) == (503, "unreachable") and away.headers["Retry-After"]
    assert not any("Quillfeather" in log.read_text() for log in tmp_path.glob("*.log"))


def test_a_name_or_an_id_with_a_slash_is_found_where_the_proxy_decodes_it(tmp_path):
    with (
        Server("--database=sqlite://") as server,
        behind_plain_nginx(f"{server.origin}/", tmp_path) as http,
    ):
        http.headers["Authorization"], body = f"Bearer {server.token}", prompt_body()
        body["essays"][0]["id"] = "8b/ann é"
        path, escaped = "/v1/prompts/8b%2Fgrades-1", quote("8b/ann é", safe="")
        ok(http.put(path, json=body))
        assert ok(http.get(f"{path}/grades/{escaped}"))["essays"][0]["id"] == "8b/ann é"
        assert ok(http.delete(f"/v1/students/{escaped}"))["prompts"] == ["8b/grades-1"]
        assert refusal(http.delete(f"{path}/grades")) == (405, "method_not_allowed")
        ok(http.delete(path), 204)


def test_behind_a_plain_proxy_nothing_stored_is_reached_without_the_token(tmp_path):
    with (
        Server("--database=sqlite://") as server,
        behind_plain_nginx(server.origin, tmp_path) as http,
    ):
        token = {"Authorization": f"Bearer {server.token}"}
        ok(http.put(f"/v1/prompts/{NAME}", json=prompt_body(), headers=token))
        room = ok(http.post("/v1/classes", **FILES, headers=token), 201)
        names = {"class_id": room["id"], "number": room["essays"][0]["number"], "kind": "workbook"}
        names["rule"] = "comma"
        for route in REQUESTS.keys() - {"get /v1/model"}:
            asked, sent = route.format(name=NAME, id=1, **names).split(), REQUESTS[route][0]
            for headers in ({}, {"Authorization": "Bearer"}, {"Authorization": "Bearer 0"}):
                response = http.request(*asked, **sent, headers=headers)
                assert refusal(response) == (401, "unauthorized"), route
        by_column = {"file": ("a.csv", f'id,prompt,text\n1,{NAME},"{TEXT}"')}
        assert refusal(http.post("/v1/files", files=by_column)) == (401, "unauthorized")
        unknown = http.post("/v1/score", json={"text": TEXT, "prompt": "unknown"})
        assert unknown.text == http.post("/v1/score", **SCORE).text

        bundled = ok(http.get("/v1/model"))["prompts"][0]["name"]
        for prompt in (None, bundled):
            body = {"text": TEXT, "prompt": prompt}
            result = ok(http.post("/v1/score", json=body, headers=token))
            assert ok(http.post("/v1/score", json=body)) == result
            assert ok(http.post("/v1/explain", json=body))["result"] == result
            ok(http.post("/v1/batch", json={"essays": [body]}))
        ok(http.post("/v1/files", files={"file": ("a.txt", TEXT)}))
        ok(http.put(f"/v1/prompts/{bundled}", json=prompt_body(), headers=token))
        assert refusal(http.post("/v1/score", json=body)) == (401, "unauthorized")
        assert len(ok(http.get("/v1/classes", headers=token))["classes"]) == 1
        assert server.token not in server.log + (tmp_path / "access.log").read_text()
