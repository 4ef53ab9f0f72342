"""Files that hold essays: who can read them, and what is left of them."""

import os
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace

import pytest
from conftest import FIXTURES, run
from test_prompts import SMALL, graded

from aes_sdk import Scorer
from aes_sdk.core.system import files
from aes_sdk.core.system.scratch import remove_abandoned, scratch_folder
from aes_sdk.sql import SqlStore
from aes_sdk.sql.database import open_database
from aes_sdk.sql.schema import PROMPTS

pytestmark = pytest.mark.filterwarnings("ignore::aes_sdk.PromptWarning")


@pytest.fixture(autouse=True)
def _usual_umask():
    earlier = os.umask(0o022)
    yield
    os.umask(earlier)


def open_to_others(folder):
    return [path for path in (folder, *folder.rglob("*")) if path.stat().st_mode & 0o077]


def test_prompts_their_caches_and_exports_are_their_owners_alone(prompts_dir, tmp_path):
    Scorer(SMALL, prompts_dir=prompts_dir).add_prompt("p", **graded())
    run("prompt", "export", tmp_path / "new")
    assert len(list(prompts_dir.rglob("*"))) == 4 and len(list(tmp_path.rglob("*.json"))) == 1
    assert open_to_others(prompts_dir) == open_to_others(tmp_path / "new") == []
    for path in (prompts_dir, *prompts_dir.rglob("*")):
        path.chmod(0o755)
    Scorer(SMALL, prompts_dir=prompts_dir)
    assert open_to_others(prompts_dir) == []


def test_in_a_folder_with_other_files_only_the_prompts_change(tmp_path):
    (folder := tmp_path / "shared").mkdir()
    (folder / "notes.json").write_text("{}")
    for path in (FIXTURES / "prompts-v2").iterdir():
        shutil.copyfile(path, folder / path.name)
    assert sum(not info.bundled for info in Scorer(SMALL, prompts_dir=folder).prompts.values()) == 3
    assert open_to_others(folder) == [folder, folder / "notes.json"]


def test_an_earlier_database_and_its_side_files_become_private(tmp_path):
    shutil.copyfile(FIXTURES / "database-v1" / "aes.sqlite", path := tmp_path / "aes.sqlite")
    with closing(sqlite3.connect(path)) as other:
        other.execute("PRAGMA journal_mode = WAL").fetchall()
        other.execute("SELECT * FROM aes_version").fetchall()
        assert len(open_to_others(tmp_path)) == 3
        SqlStore(f"sqlite:///file:{path}?uri=true")
        assert open_to_others(tmp_path) == []


def test_sqlites_journal_is_overwritten_and_not_only_unlinked(tmp_path):
    url = f"sqlite:///{tmp_path / 'aes.sqlite'}"
    SqlStore(url).write("p", b"Quillfeather", None, {})
    with open_database(url).transaction() as connection:
        connection.execute(PROMPTS.delete())
        os.link(tmp_path / "aes.sqlite-journal", on_disk := tmp_path / "its blocks")
        assert b"Quillfeather" in on_disk.read_bytes() and open_to_others(tmp_path) == []
    assert set(on_disk.read_bytes()) == {0}


def test_what_a_power_cut_left_goes_at_the_next_start(tmp_path):
    kept = ["aes-postgres/data/a", "aes-abcd1234/notes/a", "aes-ray-abcd1234/1/a"]
    for name in ["aes-scratch-1-ab-cd/1/a.txt", "aes-k3_x91bc/1/a.txt", *kept]:
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).touch()
        os.utime((tmp_path / name).parents[1], (0, 0))
    with scratch_folder(tmp_path) as folder:
        remove_abandoned(tmp_path)
        assert folder.is_dir() and not open_to_others(folder)
    assert set(tmp_path.iterdir()) == {(tmp_path / name).parents[1] for name in kept}


@pytest.mark.parametrize("platform", ["linux", "win32"])
def test_a_folders_lock_keeps_out_a_second_writer(tmp_path, monkeypatch, platform):
    monkeypatch.setattr(files, "sys", SimpleNamespace(platform=platform))
    (count := tmp_path / "count").write_text("0")

    def add_one(_):
        with files.locked(tmp_path):
            count.write_text(str(int(count.read_text()) + 1))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_one, range(40)))
    assert count.read_text() == "40"
