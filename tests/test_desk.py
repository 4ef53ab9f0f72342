"""The desk in a real browser: the job from upload to download, and what may go wrong in it."""

import json
import re

import desk_browser
import essays
import lms
import pytest
from class_client import GRADED, PEOPLE, Class, canvas_zip
from conftest import rows_of, run
from desk_browser import downloaded, drop, is_headed, looks_right, press, saved, step
from playwright.sync_api import expect
from postgres import free_port
from serving import Server, ok, until

pytestmark = desk_browser.MARKS
browser, page = desk_browser.browser, desk_browser.page
shared_server, server = desk_browser.shared_server, desk_browser.server
MARKUP = "<img src=x onerror=document.title='run'>"

# Notes whether the text shows at any moment after the form for a key has.
WATCH = """(text) => new MutationObserver(() => {
  window.wasAsked ||= document.body.innerText.includes("Your key, please");
  window.wasShown ||= window.wasAsked && document.body.innerText.includes(text);
}).observe(document.body, { childList: true, subtree: true })"""


@pytest.fixture
def stored(tmp_path):
    return ["--database", f"sqlite:///{tmp_path / 'aes.sqlite'}"]


def shown_essay(page):
    """The id of the essay that is being graded."""
    text = " ".join(page.locator(".paper").inner_text().split())
    return next(key for key, row in PEOPLE.items() if " ".join(row["text"].split()) in text)


def grade_by_keyboard(page, count):
    given = {}
    for _ in range(count):
        key = shown_essay(page)
        assert key not in given
        expect(page.locator("#mark-0")).to_be_focused()
        given[key] = PEOPLE[key]["score"]
        page.keyboard.type(f"{given[key]}\n")
    return given


def begin(page, server):
    with server.client() as http:
        few = dict(list(PEOPLE.items())[:6])
        room = Class(http, {"submissions.zip": canvas_zip(few)}, scale="1:6")
    page.goto(server.url)
    is_headed(page, "Grade some essays")
    page.goto(f"{server.origin}/#/{room.id}/grade")


def graded(server):
    with server.client() as http:
        (room,) = ok(http.get("/v1/classes"))["classes"]
        rows = ok(http.get(f"/v1/classes/{room['id']}"))["essays"]
    return {row["id"]: row["marks"][0] for row in rows if row["status"] == "graded"}


def test_the_whole_job(page, server):
    page.goto(server.url)
    looks_right(page, "Grade some essays")
    drop(page, {"notes.exe": b"MZ"})
    expect(page.get_by_role("alert")).to_contain_text("holds no essay files")
    odd = {f"s_140_7_{MARKUP}.docx": b"PK", "s_141_text.html": lms.text_entry("x", "").encode()}
    drop(page, {"submissions.zip": canvas_zip(**odd)})
    looks_right(page, "30 essays ready")
    expect(page.locator(".troubled")).to_contain_text(MARKUP)
    expect(page.locator(".troubled")).to_contain_text("Could not be read")
    expect(page.get_by_role("rowheader", name="s (101)", exact=True)).to_be_visible()

    page.get_by_role("link", name="Next: say how you grade").click()
    page.get_by_label("Name of this class").fill(MARKUP)
    page.get_by_label("To", exact=True).fill("0")
    press(page, "Save, and start grading")
    expect(page.get_by_role("alert")).to_contain_text("minimum")
    page.get_by_label("To", exact=True).fill("6")
    page.reload()
    looks_right(page, "The task")
    press(page, "Save, and start grading")

    given = grade_by_keyboard(page, 13)
    page.keyboard.type("9\n")
    expect(page.get_by_role("alert")).to_have_text("Type one of: 1 to 6.")
    expect(page.locator(".agreement")).to_contain_text("Tried on each of your 13 graded essays")
    assert page.locator("[aria-pressed=true], .mistake").count() == 0
    looks_right(page, "s")
    key = shown_essay(page)
    page.get_by_role("button", name="2", exact=True).dblclick()
    press(page, "Undo")
    expect(page.get_by_text("is undone")).to_be_visible()
    until(lambda: shown_essay(page) == key)
    assert graded(server) == given

    step(page, "Class")
    expect(page.get_by_role("button", name=re.compile(r"Accept \d+"))).to_be_enabled()
    looks_right(page, "The class")
    assert page.locator("tbody tr").count() == 32
    chances = [
        int(cell[:-1]) for cell in page.locator("tr:has(.draft) td:last-child").all_inner_texts()
    ]
    assert chances == sorted(chances) and chances
    page.locator("tr:has(.draft) a").first.click()
    key = shown_essay(page)
    looks_right(page, "s")
    expect(page.get_by_label("Comment for the student")).not_to_be_empty()
    mark = 1 if page.locator(".verdict strong").inner_text() != "1" else 2
    press(page, str(mark))
    page.get_by_label("Comment for the student").fill(f"{MARKUP} See me.")
    press(page, "Next")
    given[key] = mark
    until(lambda: shown_essay(page) != key)
    step(page, "Class")
    expect(page.get_by_role("table")).to_contain_text("Changed by you")
    page.get_by_role("button", name=re.compile(r"Accept \d+")).click()
    expect(page.locator("tr:has(.draft)")).to_have_count(0)

    step(page, "Download")
    page.get_by_label("Go without the gradebook").check()
    expect(page.locator(".left")).to_contain_text("could not be read")
    looks_right(page, "Hand it back")
    announced = int(page.get_by_role("heading", name="get a grade").inner_text().split()[0])
    left = page.locator(".left li").count()
    grades = {row["ID"]: int(row[MARKUP]) for row in rows_of(downloaded(page))}
    assert given.items() <= grades.items() and (len(grades), left) == (announced, 32 - announced)
    page.get_by_label("Pages to print").check()
    expect(page.get_by_role("heading", name="get feedback")).to_be_visible()
    assert "&lt;img src=x onerror=document.title=&#39;run&#39;&gt; See me." in downloaded(page)

    page.get_by_role("link", name="All classes").click()
    page.get_by_role("button", name="Delete").click()
    looks_right(page, "Grade some essays", "dialog")
    press(page, "Delete the class")
    expect(page.get_by_role("heading", name="Your classes")).to_have_count(0)
    assert b"See me" not in server.file.read_bytes()
    assert page.evaluate("Object.keys(localStorage)") == ["aes-token"] and page.title() != "run"


def test_a_second_tab_and_a_killed_server_lose_no_grade(page, stored):
    options = [*stored, "--port", free_port()]
    with Server(*options) as server:
        begin(page, server)
        given, other = grade_by_keyboard(page, 2), page.context.new_page()
        saved(page)
        with server.client() as http:  # Until the drafts are made, a tab keeps reading the class.
            Class(http, class_id=page.url.split("/")[-2]).read()
        other.goto(page.url)
        assert shown_essay(other) == shown_essay(page)
        other.evaluate("addEventListener('focus', (e) => e.stopImmediatePropagation(), true)")
        given |= grade_by_keyboard(page, 1)
        saved(page)
        other.locator(".marks button").nth(PEOPLE[shown_essay(other)]["score"] % 6).click()
        expect(other.get_by_text("changed in another window")).to_be_visible()
        other.close()
        assert graded(server) == given
    given |= grade_by_keyboard(page, 2)
    expect(page.get_by_text("keeps your last 2 changes")).to_be_visible()
    expect(page.locator(".saved")).to_have_text("Not saved yet")
    address, page = page.url, page.close() or page.context.new_page()
    with Server(*options) as server:
        page.goto(server.url)
        is_headed(page, "Grade some essays")
        page.goto(address)
        expect(page.locator(".agreement")).to_contain_text("5 essays graded")
        assert graded(server) == given


def test_suggestions_cannot_be_accepted_until_a_change_has_reached_them(page, server):
    page.goto(server.url)
    press(page, "Try a sample class")
    is_headed(page, "29 essays ready")
    step(page, "Class")
    accept, held = page.get_by_role("button", name=re.compile(r"Accept \d+")), []
    expect(accept).to_be_enabled()
    page.locator("tr:has(.draft) a").first.click()
    expect(page.locator(".factors")).to_be_visible()
    page.route(re.compile(r"/v1/classes/\w+$"), lambda route: held.append(route))
    page.locator(".marks button[aria-pressed=false]").first.click()
    saved(page)
    step(page, "Class")
    assert accept.is_disabled()
    page.unroute_all()
    accept.click()
    expect(page.locator("tr:has(.draft)")).to_have_count(0)


def test_criteria_hidden_names_and_an_earlier_rubric(page, server, tmp_path):
    text = f"Name: Ada Lovelace\n\nI, Ada, think so. {PEOPLE['101']['text']}"
    rows = [{"name": "Ada Lovelace", "first": text, "second": text[::-1]}]
    sheet = {"sheet.csv": essays.write_csv(tmp_path / "a.csv", rows).read_bytes()}
    page.goto(server.url)
    drop(page, sheet)
    page.get_by_label("Column of the essays").fill("first")
    press(page, "Try again")
    page.get_by_role("link", name="Next: say how you grade").click()
    page.get_by_label("A grid of criteria").check()
    for index, name in enumerate(["Ideas", "Form"]):
        page.get_by_label("Criterion", exact=True).nth(index).fill(name)
    press(page, "Give each criterion its own levels")
    for number, name in enumerate(["Beginning", "Developing", "Good", "Secure"], 1):
        page.get_by_label(f"Name of level {number} of criterion 2").fill(name)
    page.get_by_text("Word limits").click()
    (tmp_path / "sheet.docx").write_bytes(lms.word("Explain your view:"))
    page.get_by_label("Take the sheet from a file").set_input_files(tmp_path / "sheet.docx")
    expect(page.get_by_label("The empty sheet")).to_have_value("Explain your view:")
    looks_right(page, "The task")
    press(page, "Save, and start grading")
    expect(page.locator(".paper")).to_contain_text("Ada Lovelace")
    page.get_by_label("Hide names").check()
    assert "Ada" not in page.inner_text("body")
    page.locator("#mark-0").press_sequentially("3\n")
    saved(page)
    page.reload()
    expect(page.locator("[aria-pressed=true]")).to_have_text("3")
    expect(page.locator(".paper")).to_be_visible()
    looks_right(page, "Name hidden")
    page.keyboard.type("s\n")
    looks_right(page, "nothing left to grade")

    page.get_by_role("link", name="All classes").click()
    drop(page, {"later.txt": PEOPLE["102"]["text"].encode()})
    page.get_by_role("link", name="Next: say how you grade").click()
    page.get_by_label("Reuse an earlier").select_option(label="sheet")
    press(page, "Save, and start grading")
    expect(page.locator(".marks legend")).to_have_text(["Ideas", "Form"])


def test_with_keys_it_asks_for_one_and_shows_that_tenants_classes(page, stored):
    north, south = (run("key", "add", name, *stored).stdout.strip() for name in ("north", "south"))
    with Server(*stored) as server:

        def sign_in(key):
            page.get_by_label("Key", exact=True).fill(key)
            page.keyboard.press("Enter")

        page.goto(server.url)
        sign_in("wröng")
        expect(page.get_by_role("alert")).to_contain_text("not known here")
        looks_right(page, "Your key")
        sign_in(north)
        drop(page, {"Norths.txt": PEOPLE["101"]["text"].encode()})
        is_headed(page, "1 essay ready")
        address = page.url
        keys = json.loads(run("key", "list", "--json", *stored).stdout)
        run("key", "revoke", next(key["id"] for key in keys if key["tenant"] == "north"), *stored)
        page.evaluate(WATCH, "Norths")
        change = {"id": address.split("/")[-2], "number": 1, "body": {"version": 0, "comment": "A"}}
        step(page, "Rubric")
        sign_in(south)
        expect(page.get_by_text("There is no such class")).to_be_visible()
        assert not page.evaluate("window.wasShown")
        page.evaluate("(change) => (localStorage['aes-unsent:1'] = change)", json.dumps(change))
        press(page, "Sign out")
        sign_in(south)
        expect(page.get_by_role("heading", name="Start a class")).to_be_visible()
        page.goto(address)
        expect(page.get_by_text("There is no such class")).to_be_visible()
        assert "Norths" not in page.inner_text("body")
        assert page.evaluate("Object.keys(localStorage)") == ["aes-unsent:1"]  # It waits for north.


def test_a_concern_stands_above_every_step_until_and_after_it_is_graded(page, server):
    told = "I want to kill myself."
    files = {f"ada_140_7_{MARKUP}.txt": f"{lms.FRESH[4]} {told}"}
    page.goto(server.url)
    files |= {"bo_141_8_a.txt": lms.FRESH[9], "cy_142_9_a.txt": lms.FRESH[9]}
    drop(page, {"submissions.zip": canvas_zip(dict(list(PEOPLE.items())[:18]), **files)})
    banner = page.get_by_role("region", name="Concerns")

    def is_shown(heading):
        expect(banner.get_by_text(told)).to_be_visible()
        looks_right(page, heading, ".concerns, .paper, .badge.concern")
        assert banner.bounding_box()["y"] < page.locator("h1").bounding_box()["y"]

    is_shown("21 essays ready")
    page.get_by_role("link", name="Next: say how you grade").click()
    expect(banner).to_contain_text("self-harm")
    press(page, "Save, and start grading")
    expect(page.locator(".paper mark")).to_have_text(told)
    expect(banner).to_contain_text("1 essay with a concern")
    looks_right(page, "ada", ".concerns, .paper")
    press(page, "Skip")
    expect(page.locator(".paper mark")).to_have_count(0)
    with server.client() as http:
        room = Class(http, class_id=ok(http.get("/v1/classes"))["classes"][0]["id"])
        room.take_grades(GRADED)

    step(page, "Class")
    page.get_by_role("button", name=re.compile(r"Accept \d+")).click()
    expect(page.locator("tr:has(.draft)")).to_have_count(0)
    expect(page.locator("tbody tr").first).to_contain_text("Concern: read it today")
    expect(page.locator("tr:has(.review)", has_text="essay of cy.")).to_contain_text("bo")
    is_shown("The class")
    step(page, "Download")
    expect(page.get_by_role("alert").last).to_contain_text("Export the gradebook")
    page.get_by_label("Go without the gradebook").check()
    expect(page.locator(".left")).to_contain_text("ada: has an essay with a concern")
    assert "140" not in {row["ID"] for row in rows_of(downloaded(page))}

    banner.get_by_role("link").click()
    expect(page.get_by_label("Comment for the student")).to_be_empty()
    looks_right(page, "ada")
    page.get_by_label("Comment for the student").fill("Thank you for your essay.")
    press(page, "Accept, and next")
    step(page, "Class")
    expect(page.locator("tbody tr").first).to_contain_text("Accepted by you")
    expect(banner.get_by_text(told)).to_be_visible()
    step(page, "Download")
    page.get_by_label("Pages to print").check()
    expect(page.get_by_role("heading", name="get feedback")).to_be_visible()
    pages = downloaded(page)
    assert "Thank you for your essay." in pages and told not in pages and "concern" not in pages
    page.get_by_role("link", name="All classes").click()
    expect(page.locator(".classes")).to_contain_text("1 essay with a concern")

    with server.client() as http:
        room.http = http
        room.add({"late.zip": canvas_zip({}, **{"s_101_5_b.txt": told})})
        (late,) = (row for row in room.read()["essays"] if row["status"] == "concern")
    page.goto(f"{server.origin}/#/{room.id}/essay/{late['number']}")
    press(page, "I have read it: their other essay counts")
    expect(page.locator(".verdict .set_aside")).to_be_visible()
