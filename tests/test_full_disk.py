"""A full disk is named as such, loses nothing, and can be written to again once there is room."""

import resource
import subprocess
import tempfile
from contextlib import contextmanager

import pytest
from class_client import started
from serving import large_upload, ok, prompt_body, refusal
from test_prompts import SMALL, TEXT, graded

from aes_sdk import PromptError, Scorer

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::aes_sdk.PromptWarning")]


@pytest.fixture(params=["tmpfs", "size limit"])
def disk(request, tmp_path):
    """A folder, and a context in which only so many more bytes fit into a file or into it."""
    (folder := tmp_path / "disk").mkdir()

    @contextmanager
    def limited(room):
        before = resource.getrlimit(resource.RLIMIT_FSIZE)
        largest = max(path.stat().st_size for path in folder.rglob("*"))
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest + room, before[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)

    @contextmanager
    def filled(room):
        with tempfile.TemporaryFile(dir=folder, buffering=0) as ballast:
            ballast.truncate(ballast.write(bytes(2**24)) - room)
            yield

    if request.param == "size limit":
        yield folder, limited
        return
    mount = "mount -t tmpfs -o size=4m tmpfs ."
    if subprocess.run(mount, shell=True, cwd=folder, capture_output=True).returncode:
        pytest.skip("this user cannot mount a small file system")
    yield folder, filled
    subprocess.run(["umount", "--lazy", folder], check=True)


def test_the_service_says_so_for_its_database_and_for_uploads(disk, monkeypatch):
    folder, full = disk
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    table = "id,text\n" + "".join(f'{number},"{TEXT} {number}"\n' for number in range(200))
    with started(f"sqlite:///{folder}/aes.sqlite") as http:
        report = ok(http.put("/v1/prompts/p", json=prompt_body(5)))
        requests = [
            ("POST", "/v1/files", {"files": large_upload()}),
            ("POST", "/v1/classes", {"files": {"files": ("a.csv", table)}}),
            ("PUT", "/v1/prompts/p", {"json": prompt_body(40)}),
        ]
        with full(0):
            for method, path, sent in requests:
                refused = http.request(method, path, **sent)
                assert refusal(refused) == (507, "disk_full"), path
                assert "disk is full" in refused.text and str(folder) not in refused.text
            assert ok(http.get("/v1/prompts/p")) == report
            ok(http.post("/v1/score", json={"text": TEXT, "prompt": "p"}))
            assert ok(http.get("/v1/classes"))["classes"] == []
        for method, path, sent in requests:
            assert http.request(method, path, **sent).is_success


def test_a_folder_keeps_the_prompt_that_it_had(disk):
    folder, full = disk
    scorer = Scorer(SMALL, prompts_dir=folder)
    revision, files = scorer.add_prompt("p", **graded(5)).revision, set(folder.rglob("*"))
    with full(4096), pytest.raises(PromptError, match="is full") as caught:
        scorer.add_prompt("p", **graded(100), replace=True)
    assert caught.value.code == "disk_full" and set(folder.rglob("*")) == files
    for each in (scorer, Scorer(SMALL, prompts_dir=folder)):
        assert each.score(TEXT, "p").revision == revision
