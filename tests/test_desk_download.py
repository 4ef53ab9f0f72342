"""Folders dropped on the desk, and its Download screen, in a real browser."""

from pathlib import Path

import desk_browser
from class_client import GRADED, ROWS, Class, canvas_zip, gradebook
from conftest import rows_of
from desk_browser import (
    downloaded,
    drop,
    is_headed,
    looks_right,
    press,
    save_rubric,
    saved,
    shows,
    step,
)
from playwright.sync_api import expect
from serving import ok

pytestmark = desk_browser.MARKS
browser, page, visit = desk_browser.browser, desk_browser.page, desk_browser.visit
shared_server, server = desk_browser.shared_server, desk_browser.server
CASES = Path(__file__).parent / "cases"
FEW = dict(list(GRADED.items())[:3])


def test_a_dropped_folder_from_teams_asks_for_the_assignment(page, server, visit, tmp_path):
    for row, path in zip(ROWS, ["Ada Lo/Parks", "Ben Bo/Parks", "Ben Bo/Poems"], strict=False):
        (folder := tmp_path / "Work" / "Submitted files" / path / "Version 1").mkdir(parents=True)
        (folder / "essay.txt").write_text(row["text"])
    page.goto(server.origin)
    box = page.locator(".dropzone").bounding_box()
    data = {"items": [], "files": [str(tmp_path / "Work")], "dragOperationsMask": 1}
    session = page.context.new_cdp_session(page)
    for kind in ("dragEnter", "dragOver", "drop"):
        at = {"x": box["x"] + 20, "y": box["y"] + 20}
        session.send("Input.dispatchDragEvent", {"type": kind, "data": data} | at)
    page.get_by_label("Assignment in Teams").select_option("Parks")
    press(page, "Add its essays")
    is_headed(page, "2 essays ready")
    expect(page.locator(".everyone tbody th")).to_have_text(["Ada Lo", "Ben Bo"])


def test_moodles_named_scale_is_the_rubric_and_its_names_go_back(page, server, visit):
    worksheet = (CASES / "gradebooks" / "moodle-scale.csv").read_bytes()
    visit(Class(server.http, {"Grades.csv": worksheet}), "rubric")
    expect(page.get_by_label("Name of level 1")).to_have_value("Not yet")
    save_rubric(page)
    name = page.locator(".who h1").inner_text()
    press(page, "Secure")
    saved(page)
    step(page, "Download")
    page.get_by_label("Replace grades").check()
    shows(page, "1 student gets a grade")
    (row,) = rows_of(downloaded(page).removeprefix("\ufeff"))
    assert (row["Full name"], row["Grade"]) == (name, "Secure")


def test_a_note_that_names_a_field_brings_that_field(page, server, visit):
    book = (CASES / "rubrics" / "rubric-and-grades.xlsx").read_bytes()
    visit(Class(server.http, {"all.xlsx": book}), "essays")
    shows(page, "“Sheet” names another")
    expect(page.get_by_label("Sheet", exact=True)).to_be_visible()


def test_download_remembers_names_and_replaces_and_prints(page, server, visit):
    files = {"a.zip": canvas_zip(FEW), "old.csv": gradebook(FEW, {})}
    room = Class(server.http, files, scale="F=50,C=75,A=95")
    for row, letter in zip(room.rows().values(), "ACF", strict=True):
        ok(room.decide(row, marks=[letter], how="graded"))
    room.read()
    visit(room, "download")
    expect(page.locator(".destination")).to_contain_text("The gradebook: old.csv")
    page.get_by_label("Assignment in the gradebook").select_option("Essay (7)")
    shows(page, "scaled to 12 points: A is 11.4, C is 9, F is 6.")
    page.get_by_text("Use another gradebook").click()
    drop(page, {"new.csv": gradebook(FEW, {"103": "5.00"}).encode()})
    expect(page.locator(".destination")).to_contain_text("The gradebook: new.csv")
    page.get_by_label("Replace grades").check()
    shows(page, "3 students get a grade")
    page.reload()
    shows(page, "2 students get a grade")
    looks_right(page, "Hand it back", ".destination")
    assert [row["Essay (7)"] for row in rows_of(downloaded(page))] == ["11.4", "9"]

    page.get_by_label("Pages to print").check()
    step(page, "Class")
    step(page, "Download")
    preview = page.frame_locator(".preview")
    expect(preview.locator("article h1")).to_have_count(3)
    expect(preview.locator("article table").first).to_have_css("table-layout", "fixed")
    preview.locator("body").evaluate("() => void (window.print = () => (document.title = 'Sent'))")
    press(page, "Print")
    assert preview.locator("body").evaluate("() => document.title") == "Sent"
