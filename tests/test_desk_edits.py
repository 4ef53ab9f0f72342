"""No edit at the desk moves a student's grade: rubrics, versions, students and second tabs."""

import re

import desk_browser
import lms
from class_client import GRADED, PEOPLE, Class, canvas_zip, gradebook, moodle_zip
from conftest import rows_of
from desk_browser import (
    downloaded,
    drop,
    essay_screen,
    is_headed,
    looks_right,
    marks,
    press,
    save_rubric,
    saved,
    shows,
    step,
)
from playwright.sync_api import expect
from serving import ok

pytestmark = desk_browser.MARKS
browser, page = desk_browser.browser, desk_browser.page
shared_server, server = desk_browser.shared_server, desk_browser.server
visit = desk_browser.visit
FEW = dict(list(PEOPLE.items())[:3])
TEXTS = [row["text"] for row in PEOPLE.values()]
CRITERIA = [{"name": "Ideas", "scale": "1:5"}, {"name": "Form", "scale": "Begining,Good"}]


def test_a_rubric_edit_keeps_the_marks_or_asks_and_can_be_undone(page, server, visit):
    room = Class(server.http, {"a.zip": canvas_zip(FEW)}, criteria=CRITERIA)
    room.grade(["101"], lambda _: [4, "Begining"])
    name = page.get_by_label("Criterion", exact=True)

    def saved_without_asking(expected):
        save_rubric(page)
        expect(page.locator(".paper")).to_be_visible()
        assert marks(room) == {"101": expected}
        step(page, "Rubric")

    visit(room, "rubric")
    level = page.get_by_label(re.compile("Name of level . of criterion 2"))
    level.first.fill("Beginning")
    saved_without_asking([4, "Beginning"])
    level.first.fill("Good")
    level.last.fill("Beginning")
    saved_without_asking([4, "Beginning"])
    shows(page, "“Beginning” is the lowest level")
    assert room.rows()["101"]["score"] == "5"

    name.first.fill("Spelling")
    save_rubric(page)
    expect(page.get_by_role("dialog")).to_contain_text("Ideas: 4 → no mark")
    expect(page.get_by_role("dialog")).to_contain_text("tick “keep its marks”")
    press(page, "Cancel")
    name.first.fill("Argument")
    page.get_by_label("under a new name").check()
    looks_right(page, "The task", ".criterion")
    saved_without_asking([4, "Beginning"])

    page.get_by_label("Points of level 1 of criterion 1").fill("0")
    page.get_by_label("Points of level 5 of criterion 1").fill("100")
    save_rubric(page)
    expect(page.get_by_role("dialog")).to_contain_text("Argument: 4 → 75")
    looks_right(page, "The task", "dialog")
    press(page, "Change those marks")
    shows(page, "The rubric and the marks are changed")
    assert marks(room) == {"101": [75, "Beginning"]}
    press(page, "Undo that")
    shows(page, "The change to the rubric is undone")
    assert marks(room) == {"101": [4, "Beginning"]}

    step(page, "Rubric")
    expect(page.get_by_label("Points of level 5 of criterion 1")).to_have_value("5")
    name.first.fill("Never saved")
    page.reload()
    press(page, "Discard them")
    press(page, "Move up criterion 2")
    press(page, "Add a criterion")
    name.last.fill("Voice")
    saved_without_asking(["Beginning", 4, None])
    step(page, "Download")
    page.get_by_label("Go without the gradebook").check()
    expect(page.locator(".left")).to_contain_text("s (101): has your mark on only some criteria")


def test_two_tabs_overwrite_no_rubric_or_comment_and_undo_only_their_changes(page, server, visit):
    room = Class(server.http, {"a.zip": canvas_zip(FEW)}, scale="1:6")
    other = visit(room, "rubric", new_tab=True)
    visit(room, "rubric").get_by_role("textbox", name="The task").fill("First.")
    save_rubric(page)
    expect(page.locator(".paper")).to_be_visible()
    other.get_by_role("textbox", name="The task").fill("Second.")
    save_rubric(other)
    expect(other.get_by_role("dialog")).to_contain_text("Changed in another window")
    press(other, "Cancel")
    expect(other.get_by_role("textbox", name="The task")).to_have_value("Second.")
    assert room.read()["settings"]["assignment"] == "First."
    save_rubric(other)
    press(other, "Save mine over it")
    expect(other.locator(".paper")).to_be_visible()
    assert room.read()["settings"]["assignment"] == "Second."

    other = visit(room, essay_screen(room, "101"), new_tab=True)
    theirs, mine = (tab.get_by_label("Comment for the student") for tab in (page, other))
    expect(mine).to_be_visible()
    visit(room, essay_screen(room, "101"))
    theirs.fill("From the first.")
    press(page, "3")
    saved(page)
    mine.fill("From the second.")
    expect(other.locator("blockquote")).to_have_text("From the second.")
    expect(mine).to_have_value("From the first.")
    looks_right(other, "s", "aside")
    expect(other.locator(".saved")).to_have_text("A change is not saved")
    press(other, "Keep both")
    saved(other)
    assert room.essay(room.rows()["101"])["comment"] == "From the first. From the second."

    room.grade(["102"], lambda _: [2])
    visit(room, essay_screen(room, "103"))
    press(page, "5")
    saved(page)
    room.grade(["102"], lambda _: [6])
    step(page, "Class")
    expect(page.locator("tr", has_text="(102)")).to_contain_text("6")
    press(page, "Undo")
    shows(page, "The change for s (103) is undone: 5 → no mark.")
    assert marks(room) == {"101": [3], "102": [6]}
    press(page, "Undo")  # The other tab has edited this tab's earlier change since.
    shows(page, "Something else has changed since")
    assert marks(room) == {"101": [3], "102": [6]}


def test_versions_real_names_and_a_gradebooks_grades(page, server, visit):
    room = Class(server.http, {"a.zip": canvas_zip(FEW)}, scale="1:6")
    room.grade(["101"], lambda _: [2])
    visit(room, essay_screen(room, "103"))
    press(page, "Remove this essay")
    press(page, "Remove it")
    shows(page, "2 essays ready")
    again = {"s_101_9999_a.txt": TEXTS[0].lower().replace(".", "!")}
    drop(page, {"again.zip": canvas_zip({key: FEW[key] for key in ("102", "103")}, **again)})
    shows(page, "1 essay added, with 1 new version")
    shows(page, "You had graded an earlier one")
    drop(page, {"grades.csv": gradebook(FEW, {"102": "8"}).encode()})
    shows(page, "2 students")
    expect(page.locator(".everyone tr", has_text="Version 2 of 2")).to_contain_text("Pupil")
    page.get_by_label("Assignment in the gradebook").select_option("Essay (7)")
    press(page, "Take them from the dropped files")
    shows(page, "1 grade taken as yours")
    looks_right(page, "3 essays ready")

    step(page, "Download")
    page.get_by_label("Assignment in the gradebook").select_option("Essay (7)")
    shows(page, "1 has a grade there already")
    page.get_by_label("Replace grades").check()
    shows(page, "2 students get a grade")
    shows(page, "Version 1 has your grade, and counts")
    page.get_by_text("Who gets what").click()
    looks_right(page, "Hand it back", ".card, .field")
    shown = [line.split(": ")[1] for line in page.locator(".sent li").all_inner_texts()]
    assert shown == [row["Essay (7)"] for row in rows_of(downloaded(page))] == ["4", "8"]


def test_an_essay_is_given_to_a_student_and_two_students_are_merged(page, server, visit):
    files = {"a.zip": canvas_zip(FEW), "scan.txt": TEXTS[5], "mailed.txt": TEXTS[6]}
    room = Class(server.http, files, scale="1:6")
    press(visit(room, essay_screen(room, "scan.txt")), "5")
    saved(page)
    step(page, "Essays")
    looks_right(page, "5 essays ready")
    for left, key, student, button in [
        (1, "scan.txt", "s (101)", "Give them this essay"),
        (0, "mailed.txt", "s (102)", "Merge the two students"),
    ]:
        press(page, f"Give it to a student: {key}")
        page.get_by_label("The other student").select_option(label=student)
        press(page, button)
        expect(page.locator(".strays li")).to_have_count(left)
        expect(page.locator(".everyone tr", has_text=student)).to_contain_text(key)
    assert [student["id"] for student in room.read()["students"]] == list(FEW)
    press(page, "Undo")  # It would take back the 5, and not the merge.
    expect(page.get_by_role("dialog")).to_contain_text("Undo an earlier change?")
    press(page, "Cancel")
    step(page, "Download")
    page.get_by_label("Go without the gradebook").check()
    shows(page, "1 student gets a grade")
    assert [(row["ID"], row["Parks"]) for row in rows_of(downloaded(page))] == [("101", "5")]


def test_namesakes_stay_apart_and_a_worksheet_may_come_last(page, server, visit, tmp_path):
    def sheet(*texts):
        return "name,text\n" + "".join(f'Sam Lee,"{text}"\n' for text in texts)

    room = Class(server.http, {"a.csv": sheet(*TEXTS[:2]), "b.csv": sheet(TEXTS[2])}, scale="1:6")
    ok(room.decide(room.read()["essays"][0], marks=[3], how="graded"))
    visit(room, "download")
    shows(page, "1 student gets a grade")
    names = set(page.locator(".left a").all_inner_texts())
    assert len(names) == 2 and all(name.count("Sam Lee") == 1 for name in names)

    room = Class(server.http, {"all.zip": moodle_zip(FEW)}, scale="1:6")
    room.grade(FEW, lambda _: [4])
    people = [(key, f"Pupil {key}", "", "") for key in FEW]
    worksheet = lms.worksheet(tmp_path / "w.csv", people, maximum="6.00").read_bytes()
    drop(visit(room, "download"), {"Grades.csv": worksheet})
    page.get_by_label("Include the comments").uncheck()
    shows(page, "3 students get a grade")
    assert [row["Grade"] for row in rows_of(downloaded(page))] == ["4"] * 3


def test_a_half_marked_essay_tells_the_suggestion_apart_and_takes_a_typed_mark(page, server, visit):
    criteria = [{"name": "Ideas", "scale": "1:6"}, {"name": "Form", "scale": "0:100"}]
    room = Class(server.http, {"a.zip": canvas_zip(GRADED)}, criteria=criteria)
    room.grade(list(GRADED)[1:], lambda score: [score, 10 * score])
    room.grade(["101"], lambda _: [1, None])
    press(visit(room, essay_screen(room, "101")), "2")
    expect(page.locator(".marks legend")).to_have_text(["Ideas", "Form · suggested"])
    saved(page)
    assert marks(room)["101"] == [2, None] and page.locator(".verdict strong").count() == 0
    page.locator("#mark-1").fill("930")
    press(page, "Accept, and next")
    expect(page.get_by_role("alert")).to_have_text("Type one of: 0 to 100.")
    page.locator("#mark-1").fill("93")
    press(page, "Accept, and next")
    is_headed(page, "The class")
    saved(page)
    assert marks(room)["101"] == [2, 93]


def test_a_comment_drops_a_dismissed_mistake_and_a_class_tells_of_another_scale(
    page, server, visit
):
    earlier = Class(server.http, {"a.zip": canvas_zip(GRADED)}, scale="1:6")
    earlier.take_grades(GRADED)
    files = {"ann.txt": f"{lms.FRESH[4]} I recieve it."}
    room = Class(server.http, files, scale="1:6", learns_from=[earlier.id])
    ok(room.decide(room.rows()["ann.txt"], marks=[4], how="graded"))
    comment = visit(room, essay_screen(room, "ann.txt")).get_by_label("Comment for the student")
    expect(comment).to_have_value(re.compile("recieve"))
    press(page, "recieve")
    press(page, "This is no mistake")
    expect(comment).not_to_have_value(re.compile("recieve"))

    ok(earlier.settings(scale="0:100", changed_marks="convert"))
    step(page, "Class")
    expect(page.locator(".agreement")).to_contain_text("graded on another scale")
    assert marks(room) == {"ann.txt": [4]}
