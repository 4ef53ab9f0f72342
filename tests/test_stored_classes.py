"""Classes that earlier releases stored open whole: marks, comments and undo steps too."""

import json
import shutil

import pytest
from class_client import YOURS, Class, started
from conftest import FIXTURES

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("name", ["database-v2-edited", "database-v3"])
def test_a_stored_class_keeps_all_that_the_teacher_did(tmp_path, name):
    path = shutil.copy(FIXTURES / name / "aes.sqlite", tmp_path)
    classes = json.loads((FIXTURES / name / "expected.json").read_text())
    with started(f"sqlite:///{path}", FIXTURES / "bundle-v3") as http:
        for class_id, expected in classes.items():
            check_class(Class(http, class_id=class_id), expected)


def check_class(room, expected):
    found = room.read()
    lines, settings = expected["settings"].pop("rubric"), found["settings"]
    assert expected["settings"].items() <= settings.items() and found["files"] == expected["files"]
    for old, new in zip(lines, settings["rubric"], strict=True):
        assert old.items() <= new.items()

    rows = {row["number"]: row for row in found["essays"]}
    assert rows.keys() == {old["number"] for old in expected["essays"]}
    for old in expected["essays"]:
        essay = room.essay(rows[old["number"]])
        assert "".join(piece["text"] for piece in essay["pieces"]) == old["text"]
        for field in ("version", "file", "marks", "dismissed"):
            assert essay[field] == old[field]
        assert essay["id"].removesuffix(" (2)") == old["id"].removesuffix(" (2)")
        assert (essay["status"] if essay["status"] in YOURS else None) == old["decided"]
        if old["comment"]:
            assert essay["comment"] == old["comment"]
    if "canvas" in expected:
        content, _ = room.download("canvas", assignment="Parks (7)", drafts=False)
        assert content.decode() == expected["canvas"]

    for marks in expected["undone"]:
        room.undo()
        rows = room.read()["essays"]
        assert {str(row["number"]): row["marks"] for row in rows if row["marks"]} == marks
    assert room.read()["step"] == 0
