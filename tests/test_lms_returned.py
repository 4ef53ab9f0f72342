"""Grades that the program handed back are not learned as the teacher's."""

import json
import re
import shutil
from pathlib import Path

import essays
import lms
import pytest
from conftest import rows_of, run
from importers import MoodleAssignment, Participant
from lms import PARKS, parks_results, sound_essays

CASES = Path(__file__).parent / "cases" / "gradebooks"
pytestmark = pytest.mark.slow


def named(done):
    """The numbers of the students whose grades are told to be the program's."""
    told = re.search(r"the program's own.*?\(id (.*?)\)", done.stderr)
    return set(map(int, re.findall(r"\d+", told[1]))) if told else set()


def test_a_gradebook_is_recognised_though_the_upload_was_made_elsewhere(tmp_path):
    source = "--score-column=Essay 1", "--submissions", CASES / "submissions.zip"
    before, after = CASES / "ten-graded.csv", (tmp_path / "after.csv", *source)
    run("prompt", "add", "points", before, *source, "--scale=0:20")
    exported = before.read_text()
    # A table of scores is no upload, so it is not logged.
    for row in rows_of(run("score", CASES / "submissions.zip", "--prompt=points").stdout):
        empty = rf"(?m)(,{row['id']},.*,)$"
        exported = re.sub(empty, rf"\g<1>{float(row['score']):.2f}", exported)
    after[0].write_text(exported)
    added = run("prompt", "add-grades", "points", *after)
    assert named(added) == {111, 112, 113} and "Took 10 grade(s)" in added.stderr
    again = run("prompt", "add", "again", *after, "--scale=0:100", "--json")
    assert named(again) == {111, 112, 113} and json.loads(again.stdout)["essays"] == 10
    assert named(run("evaluate", *after, "--prompt=points")) == {111, 112, 113}


class Uploaded:
    """A Moodle assignment of 20 points, into which the program's scores on 1-6 were uploaded."""

    def __init__(self, folder, decimals=2):
        lms.add_parks(folder)
        self.people = {n: Participant(f"S{n}", text=text) for n, text in enumerate(sound_essays())}
        self._assignment, self._path = (
            MoodleAssignment(self.people, decimals=decimals),
            folder / "w.csv",
        )
        self._assignment.take(run("score", self.export(), *PARKS, "--format=moodle").stdout)

    def export(self):
        self._path.write_text(self._assignment.export(), encoding="utf-8")
        return self._path

    def change(self, numbers):
        for number in numbers:
            score = parks_results()[self.people[number].text].score
            self.people[number].grade = (score + (1 if score < 6 else -1)) / 6 * 20

    def add(self, *options, status=0):
        return run(
            "prompt", "add-grades", "unit", self.export(), *PARKS[:2], *options, status=status
        )


@pytest.mark.parametrize("is_logged", [True, False])
def test_only_the_grades_that_were_changed_are_the_teachers(tmp_path, prompts_dir, is_logged):
    uploaded = Uploaded(tmp_path)
    if not is_logged:
        shutil.rmtree(prompts_dir / "uploads")
    assert "No grade is yours" in uploaded.add(status=2).stderr
    uploaded.change([0, 1])
    evaluated = json.loads(run("evaluate", uploaded.export(), *PARKS, "--json").stdout)
    assert evaluated["overall"]["n"] == 2
    for _ in range(2):  # The second time, the prompt has gained grades.
        done = uploaded.add()
        assert named(done) == set(uploaded.people) - {0, 1} and "Took 2 grade(s)" in done.stderr
    assert f"Took {len(uploaded.people)} grade(s)" in uploaded.add("--all-rows").stderr
    assert named(uploaded.add()) == set()


def test_the_log_outlasts_the_prompt_and_holds_nothing_of_a_student(tmp_path, prompts_dir):
    uploaded = Uploaded(tmp_path, decimals=0)
    (log,) = (prompts_dir / "uploads").iterdir()
    assert not re.search(r"Participant|S\d|[g-z]{3} [a-z]{3}", log.read_text())
    assert log.stat().st_mode & 0o077 == 0
    log.with_name("0.json").write_text('{"grades": [')
    run("prompt", "remove", "unit", *PARKS[:2])
    uploaded.change(range(6))
    done = run("prompt", "add", "new", uploaded.export(), "--scale=0:20", *PARKS[:2])
    assert named(done) == set(uploaded.people) - set(range(6))


def test_an_upload_is_recognised_after_other_grades_have_moved_the_scores(tmp_path, prompts_dir):
    uploaded = Uploaded(tmp_path)
    shutil.rmtree(prompts_dir / "uploads")
    harsh = [
        {"id": f"x{n}", "text": row["text"], "score": 1}
        for n, row in enumerate(essays.graded("parks", 9, seed=5))
    ]
    harsh[0] |= {"text": uploaded.people[5].text, "id": "Participant 5"}  # Not yet in Moodle.
    run("prompt", "add-grades", "unit", essays.write_csv(tmp_path / "a.csv", harsh), *PARKS[:2])
    assert named(uploaded.add(status=2)) == set(uploaded.people)


@pytest.mark.parametrize("is_logged", [True, False])
def test_a_teacher_who_often_agrees_with_the_model_keeps_every_grade(
    tmp_path, prompts_dir, is_logged
):
    uploaded = Uploaded(tmp_path)  # The file was written, and never imported.
    if not is_logged:
        shutil.rmtree(prompts_dir / "uploads")
    uploaded.change(list(uploaded.people)[::2])
    done = uploaded.add()
    assert named(done) == set() and f"Took {len(uploaded.people)} grade(s)" in done.stderr


@pytest.mark.parametrize("is_logged", [True, False])
def test_blank_grades_show_that_a_file_was_not_imported(tmp_path, prompts_dir, is_logged):
    uploaded = Uploaded(tmp_path)
    if not is_logged:
        shutil.rmtree(prompts_dir / "uploads")
    for number in list(uploaded.people)[4:]:  # The teacher has graded four, as the model would.
        uploaded.people[number].grade = None
    assert (
        json.loads(run("evaluate", uploaded.export(), *PARKS, "--json").stdout)["overall"]["n"] == 4
    )
    assert "Took 4 grade(s)" in uploaded.add().stderr


def test_grades_that_were_recognised_once_are_known_without_the_prompt(tmp_path, prompts_dir):
    uploaded = Uploaded(tmp_path)
    shutil.rmtree(prompts_dir / "uploads")
    uploaded.change([0, 1, 2])
    first = named(uploaded.add())
    run("prompt", "remove", "unit", *PARKS[:2])
    done = run("prompt", "add", "new", uploaded.export(), "--scale=0:20", *PARKS[:2])
    assert named(done) == first == set(uploaded.people) - {0, 1, 2}


def test_a_rubric_upload_is_recognised_in_canvass_assessments(tmp_path):
    rows = [row | {"Ideas": row["score"], "Style": row["score"]} for row in lms.TAUGHT]
    criteria = "--score-column=Ideas", "--score-column=Style", "--scale=1:6"
    run("prompt", "add", "unit", essays.write_csv(tmp_path / "a.csv", rows), *criteria, *PARKS[:2])
    files = {f"s_{n}_9_a.txt": text for n, text in enumerate(sound_essays()[:4], 1)}
    source, sent = lms.write_zip(tmp_path / "in.zip", files), tmp_path / "assessments.csv"
    run("score", source, *PARKS, "--format=canvas-rubric", "--overwrite-grades", "-o", sent)
    add = "prompt", "add-grades", "unit", sent, "--submissions", source
    assert named(run(*add, *PARKS[:2], status=2)) == {1, 2, 3, 4}


def test_a_file_of_no_participant_has_no_grade(tmp_path):
    uploaded = Uploaded(tmp_path)
    uploaded.change([0])
    files = {f"S{n}_{n}_assignsubmission_file/a.txt": lms.FRESH[3] for n in (1, 99)}
    lms.write_zip(tmp_path / "all.zip", files)
    assert "with no score (id 99)" in uploaded.add().stderr
