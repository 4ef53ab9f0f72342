"""Our filled worksheets against a model of Moodle's importer."""

import random
import re
from copy import deepcopy

import essays
import lms
import pytest
from conftest import rows_of, run
from documents import paragraphs, picture
from importers import MOODLE_WORDS, MoodleAssignment, Participant
from lms import FRESH, PARKS, TAUGHT, parks_results, sound_essays, summary, write_zip

import aes_sdk
from aes_sdk.lms.platforms import read_roster

GROUPS = ["Red", "Blue_2", "R&D: Team 1/2", "7", "Team 12", "Grün", "Default group", "=Sum"]
STATUSES = ["submitted"] * 7 + ["draft", "reopened", "new"]


@pytest.fixture(autouse=True)
def parks(tmp_path):
    lms.add_parks(tmp_path)


def fill(tmp_path, assignment, files, *options, status=0, given="sheet.csv"):
    (tmp_path / "sheet.csv").write_text(assignment.export(), encoding="utf-8", newline="")
    if files:
        write_zip(tmp_path / "all.zip", files)
    return run("score", tmp_path / given, *PARKS, "--format=moodle", *options, status=status)


def grades_after(assignment, done):
    assignment.take(done.stdout)
    return [person.grade for person in assignment.people.values()]


def points(text, maximum=20):
    return round(parks_results()[text].score / 6 * maximum, 2)


def folder(name, number):
    """As mod/assign/classes/downloader.php names it."""
    clean = re.sub(r"""[&<>"`|':\\/]""", "", name.replace("&", "&amp;").replace("_", " "))
    return clean if name == "Default group" else f"{clean}_{number}"


def random_class(rng):
    """An assignment, its download, and each participant's essay."""
    assignment = MoodleAssignment(
        {},
        maximum=rng.choice([6, 20, 100]),
        language=rng.choice(list(MOODLE_WORDS)),
        decimals=rng.choice([0, 2]),
        blind=rng.random() < 0.3,
        workflow=rng.random() < 0.4,
        online_text=rng.random() < 0.5,
        profile=rng.choice([{}, {"Jahrgang": "9"}, {"Team": "Red", "Address 1": "-1"}]),
    )
    numbers, texts, files = list(range(11, 35)), {}, {}
    in_groups, copy_for_each = rng.random() < 0.5, rng.random() < 0.3
    teams = (
        [numbers[start::8] for start in range(8)] if in_groups else [[number] for number in numbers]
    )
    pool = rng.sample([*FRESH, "Too short.", *(row["text"] for row in TAUGHT)], len(teams))
    group_ids, between = rng.sample(numbers, 8), rng.choice("/_")
    anonymous = MOODLE_WORDS[assignment.language]["participant"].strip()
    for index, (team, text) in enumerate(zip(teams, pool, strict=True)):
        status, group = rng.choice(STATUSES), GROUPS[index] if in_groups else ""
        typed = assignment.online_text and status != "new" and rng.random() < 0.5
        owners = []
        for number in team:
            assignment.people[number] = Participant(
                f"{rng.choice(['Ada', '-Ben', 'Cy_'])} O'{chr(54 + number)}", status,
                text if typed else "", group,
                grade=rng.choice([None] * 4 + [0.0, 4.5, 10 / 3]), mark=rng.choice([None, 10 / 3]),
                feedback=rng.choice(["", "<p>Good.</p>\n<p>But <b>why</b>?</p>"]),
                locked=rng.random() < 0.1,
            )  # fmt: skip
            name = anonymous if assignment.blind else assignment.people[number].name
            owners.append(folder(f"{group}-{name}" if group else name, number))
            texts[number] = "" if status == "new" else text
        if in_groups and not copy_for_each:
            owners = [folder(group, group_ids[index])]
        for owner in owners if status != "new" else ():
            if typed:
                start = f"{owner}_assignsubmission_onlinetext{between}"
                files[f"{start}onlinetext.html"] = f'{paragraphs(text)}<img src="chart.png">'
                files[f"{start}chart.png"] = picture()
            else:
                files[f"{owner}_assignsubmission_file{between}essay.txt"] = text
    return assignment, files, texts


@pytest.mark.parametrize("seed", lms.seeds(40))
def test_an_upload_changes_only_the_grades_that_it_lists(tmp_path, seed):
    rng = random.Random(seed)
    assignment, files, texts = random_class(rng)
    overwrite, flagged, newest, spread = (rng.random() < 0.5 for _ in range(4))
    options = ["--overwrite-grades"] if overwrite else []
    options += ["--grade-flagged"] if flagged else []
    given = rng.choice(["sheet.csv", "all.zip"])
    is_picture = any("Too short." in page and "<img" in page for page in map(str, files.values()))
    done = fill(tmp_path, assignment, files, *options, given=given, status=int(is_picture))

    expected, graded = deepcopy(assignment), set()
    for number, person in expected.people.items():
        result = parks_results()[texts[number]]
        is_open = person.status == "submitted" and not person.locked
        is_sound = not result.needs_review or (flagged and not (is_picture and result.words < 9))
        if is_open and is_sound and (person.grade is None or overwrite):
            person.grade = points(texts[number], assignment.maximum)
            graded.add(number)
    assignment.take(done.stdout, newest, allow_stale=spread or "allow updating" in done.stderr)
    assert assignment == expected
    assert graded and summary(done.stderr) == (len(graded), set(texts) - graded)


def in_groups(*groups, **settings):
    people = {11 + n: Participant(f"Student {n}", group=group) for n, group in enumerate(groups)}
    return MoodleAssignment(people, online_text=False, **settings)


def test_a_groups_number_is_no_participants(tmp_path):
    red, blue = TAUGHT[5]["text"], TAUGHT[1]["text"]
    assignment = in_groups("Red", "Red", "Blue", "Blue", "Renamed")
    files = {"Red_13": red, "Blue_12": blue, "Gone_15": FRESH[3]}
    done = fill(tmp_path, assignment, {f"{k}_assignsubmission_file/a.txt": files[k] for k in files})
    assert grades_after(assignment, done) == [20, 20, 6.67, 6.67, None]
    assert "15 Gone: is in the zip, but not in the worksheet" in done.stderr


@pytest.mark.parametrize(("other", "folders"), [("A B", ("A B_1", "A B_2")), ("A_B", ("A B_1",))])
def test_groups_of_one_name_get_no_grade(tmp_path, other, folders):
    assignment = in_groups("A B", other, "C")
    files = {f"{name}_assignsubmission_file/a.txt": sound_essays()[0] for name in (*folders, "C_3")}
    done = fill(tmp_path, assignment, files, "--grade-flagged", status=1)
    assert grades_after(assignment, done) == [None, None, points(sound_essays()[0])]
    assert "cannot be told apart" in done.stderr


def test_a_namesake_group_that_handed_in_nothing_gets_no_grade(tmp_path):
    assignment, text = in_groups("Red", "Red"), sound_essays()[0]
    assignment.people[12].status = "new"
    done = fill(tmp_path, assignment, {"Red_12_assignsubmission_file/a.txt": text})
    assert grades_after(assignment, done) == [points(text), None]


def test_the_same_groups_work_for_another_assignment_is_not_taken(tmp_path):
    sheet = tmp_path / "Grades-EN9-Essay 2-52.csv"
    sheet.write_text(in_groups("Red").export(), encoding="utf-8")
    write_zip(tmp_path / "EN9-Essay 1-51.zip", {"Red_1_assignsubmission_file/a.txt": FRESH[0]})
    assert "--submissions" in run("score", sheet, *PARKS, status=2).stderr
    write_zip(tmp_path / "EN9-Essay 2-52 (1).zip", {"Red_1_assignsubmission_file/b.txt": FRESH[1]})
    assert rows_of(run("score", sheet, *PARKS).stdout)[0]["file"].endswith("b.txt")


def test_an_unknown_language_finds_its_groups_and_warns_of_drafts(tmp_path, monkeypatch):
    words = MOODLE_WORDS["de"] | {"group": "Ryhmä", "submitted": "Palautettu"}
    monkeypatch.setitem(MOODLE_WORDS, "fi", words)
    assignment, (one, other) = in_groups("Red", "Blue", language="fi"), TAUGHT[4:6]
    files = {"Red_12": one["text"], "Blue_11": other["text"]}
    done = fill(tmp_path, assignment, {f"{k}_assignsubmission_file/a.txt": files[k] for k in files})
    assert grades_after(assignment, done) == [16.67, 20]
    assert "drafts and reopened attempts may have got a grade" in done.stderr


def test_an_unknown_status_gets_no_grade_unless_most_essays_have_it(tmp_path, monkeypatch):
    people = {n: Participant(f"S{n}", text=sound_essays()[n]) for n in range(3)}
    assignment, every = MoodleAssignment(people), list(map(points, sound_essays()[:3]))
    assert "not known here" not in fill(tmp_path, assignment, {}).stderr
    monkeypatch.setitem(MOODLE_WORDS["en"], "draft", "In progress")  # A site may reword it.
    people[2].status = "draft"
    done = fill(tmp_path, assignment, {})
    assert grades_after(assignment, done) == [*every[:2], None]
    assert "has the status 'In progress'" in done.stderr
    monkeypatch.setitem(MOODLE_WORDS["en"], "submitted", "Handed in")
    assert grades_after(assignment, fill(tmp_path, assignment, {})) == [*every[:2], None]
    done = fill(tmp_path, assignment, {}, "--grade-flagged")
    assert grades_after(assignment, done) == every and "not known here" in done.stderr


@pytest.mark.parametrize("ending", [' She wrote \\"no\\", twice.', ", see C:\\"])
def test_a_backslash_in_online_text_cannot_shift_the_cells(tmp_path, ending):
    texts = [sound_essays()[0] + ending, TAUGHT[5]["text"]]
    assignment = MoodleAssignment({n: Participant("S", text=text) for n, text in enumerate(texts)})
    first, second = grades_after(assignment, fill(tmp_path, assignment, {}, "--grade-flagged"))
    assert first and second == 20


def test_a_separator_other_than_moodles_is_told(tmp_path):
    assignment = MoodleAssignment({1: Participant("Ada", text=TAUGHT[5]["text"])})
    rows = rows_of(assignment.export().removeprefix("\ufeff"))
    sheet = essays.write_csv(tmp_path / "sheet.csv", rows, delimiter=";")
    done = run("score", sheet, *PARKS, "--format=moodle")
    assert ";20;20.00;" in done.stdout and "Choose that separator" in done.stderr


@pytest.mark.parametrize("language", MOODLE_WORDS)
def test_drafts_and_reopened_attempts_are_told(tmp_path, language):
    text = sound_essays()[0]
    people = {1: Participant("Ada", "draft", text), 2: Participant("Ben", "reopened", text)}
    assignment = MoodleAssignment(people, language=language)
    done = fill(tmp_path, assignment, {}, "--grade-flagged")
    assert grades_after(assignment, done) == [None, None]
    assert "Ada: is a draft" in done.stderr and "Ben: is reopened" in done.stderr
    assert "2 row(s) are drafts or reopened" in run("score", tmp_path / "sheet.csv", *PARKS).stderr


def test_a_grade_of_zero_is_left_for_the_teacher_to_enter(tmp_path):
    people = {n: Participant(f"S{n}", text=TAUGHT[n]["text"]) for n in (0, 5)}
    assignment = MoodleAssignment(people)
    done = fill(tmp_path, assignment, {}, "--scale=0:20")
    assert grades_after(assignment, done) == [None, 20] and summary(done.stderr) == (1, {0})
    assert "gets 0, which Moodle's upload skips" in done.stderr


@pytest.mark.parametrize("workflow", [False, True])
@pytest.mark.parametrize("grade", [None, 3])
@pytest.mark.parametrize("scale", ["1\n2\n3", "1 2 3", "Schwach\nGut", "Schwach Gut"])
def test_a_profile_field_is_never_taken_for_the_maximum(tmp_path, scale, grade, workflow):
    people = {n: Participant(f"S{n}", text=FRESH[n], grade=grade) for n in (1, 2)}
    profile = {"Abteilung": "", "Jahrgang": "9"}
    assignment = MoodleAssignment(people, 0, scale, "de", workflow=workflow, profile=profile)
    assert "grade type to Point" in fill(tmp_path, assignment, {}, status=2).stderr
    worksheet = read_roster("sheet.csv", assignment.export().encode())
    assert [student.name for student in worksheet.students.values()] == ["S1", "S2"]


def test_online_text_is_taken_from_the_zip_which_shows_what_is_hidden(tmp_path):
    seen, hidden = f"{sound_essays()[0]} A &lt;p&gt; tag &amp;lt; a word.", FRESH[5]
    assignment = MoodleAssignment({1: Participant("Ada", text=seen + hidden)})
    assert "so hidden text is scored" in fill(tmp_path, assignment, {}).stderr
    page = f'<p>{seen}</p><p style="color:white">{hidden}</p>'
    done = fill(tmp_path, assignment, {"Ada_1_assignsubmission_onlinetext/onlinetext.html": page})
    assert "Ada: needs review: hidden_text" in done.stderr and "is scored" not in done.stderr
    (essay,) = aes_sdk.read_essays(tmp_path / "sheet.csv", submissions=tmp_path / "all.zip")
    assert essay.text.endswith("A <p> tag &lt; a word.")


def test_a_document_attached_to_online_text_is_a_second_file(tmp_path):
    start = "Ada_1_assignsubmission_onlinetext"
    files = {f"{start}/onlinetext.html": paragraphs(FRESH[3]), f"{start}/essay.txt": FRESH[4]}
    rows = rows_of(run("score", write_zip(tmp_path / "all.zip", files), *PARKS).stdout)
    assert ["several_files" in row["flags"] for row in rows] == [True, True]


def test_rows_that_a_teacher_added_are_not_uploaded(tmp_path):
    assignment = MoodleAssignment({1: Participant("Ada", text=TAUGHT[5]["text"])})
    (sheet := tmp_path / "sheet.csv").write_text(assignment.export() + "Average,,,,4,,,,,,\n")
    assert grades_after(assignment, run("score", sheet, *PARKS, "--format=moodle")) == [20]
    sheet.write_text(assignment.export() + assignment.export().splitlines()[1])
    assert "a second row" in run("score", sheet, *PARKS, "--format=moodle", status=2).stderr
