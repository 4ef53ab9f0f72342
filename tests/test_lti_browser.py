"""The LTI tool in a platform's frame, in a browser that blocks third-party cookies."""

from functools import cache

import pytest
from axe_playwright_python.sync_playwright import Axe
from class_client import ROWS
from desk_browser import _LIGHT, _QUIET, MARKS, step
from lti_platform import TASK, TEACHER, Row
from lti_tool import Person, Teacher, lms, registered, sql, tool  # noqa: F401
from playwright.sync_api import expect, sync_playwright
from serving import ok
from test_lti_work import DRAFT, MENDED, WORRYING
from test_report import BROWSER

pytestmark = MARKS
# ruff: noqa: F811


@pytest.fixture(scope="module")
def browsers():
    """Chromium gives a frame storage of its own. Without that, as under Playwright, it has none."""
    with sync_playwright() as playwright:

        @cache
        def launch(has_storage):
            flags = ["--test-third-party-cookie-phaseout", *["--disable-features="] * has_storage]
            return playwright.chromium.launch(executable_path=BROWSER, args=_QUIET + _LIGHT + flags)

        yield launch


@pytest.fixture
def has_storage():
    return False


@pytest.fixture
def page(browsers, has_storage):
    context = browsers(has_storage).new_context(viewport={"width": 1000, "height": 800})
    faults = []
    context.on("weberror", lambda error: faults.append(error.error))
    yield context.new_page()
    context.close()
    assert faults == []


def opened(page, lms, *who, **more):
    page.goto(lms.course_page(*who, **more))
    return page.frame_locator("iframe")


def press(frame, name):
    frame.get_by_role("button", name=name, exact=True).click()


def shows(frame, text):
    expect(frame.get_by_text(text).first).to_be_visible()


def looks_right(page):
    (frame,) = page.main_frame.child_frames
    if not frame.evaluate("'axe' in window"):
        frame.evaluate(Axe().axe_script)
    assert frame.evaluate("axe.run().then((r) => r.violations.map((v) => v.nodes[0].html))") == []
    assert frame.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_from_a_draft_to_the_gradebook(page, tool, lms):
    desk = opened(page, lms, "teacher", [TEACHER])
    desk.get_by_label("Feedback on drafts").select_option("2")
    expect(desk.get_by_text("Saved", exact=True)).to_be_visible()
    looks_right(page)
    step(desk, "Rubric")
    press(desk, "Save, and start grading")
    expect(desk.get_by_role("link", name="Grade", exact=True)).to_have_attribute(
        "aria-current", "step"
    )

    work = opened(page, lms, "ada", name="Ada Lovelace")
    shows(work, TASK)
    shows(work, "You can get feedback 2 times")
    looks_right(page)
    work.get_by_label("Your answer").fill(DRAFT)
    press(work, "Hand in and get feedback")
    expect(work.locator("ins").first).to_have_text("because")
    shows(work, "✓ Handed in on")
    looks_right(page)
    work.get_by_label("Your answer").fill(MENDED)
    shows(work, "Your changes are not handed in yet")
    press(work, "Hand in and get feedback")
    shows(work, "You have corrected")
    shows(work, "You have no more turns for feedback")
    looks_right(page)

    teacher = Teacher(tool, lms)
    for user, text in {"bo": ROWS[0]["text"], "cy": ROWS[1]["text"], "di": WORRYING}.items():
        Person(tool, lms, user).hand_in(text)
    ok(teacher.settings(scale="1:5", title="A later start", assignment=TASK))
    for user in ("ada", "bo", "cy"):
        teacher.mark(user, 4, comment=f"Well done, {user}.")
    lms.rows["cy"] = Row(11)
    desk = opened(page, lms, "teacher", [TEACHER])
    desk.get_by_label("also show them their marks").check()
    expect(desk.get_by_text("Saved", exact=True)).to_be_visible()
    step(desk, "Send grades")
    shows(desk, "2 students get a grade")
    shows(desk, "has an essay with a concern")
    looks_right(page)
    lms.faults += [("/scores", 429, {"Retry-After": "1"}, False)]
    press(desk, "Send grades")
    shows(desk, "2 grades are in the gradebook")
    looks_right(page)
    assert {user: (row.points, row.comments) for user, row in lms.rows.items()} == {
        "ada": (16, ["Well done, ada."]),
        "bo": (16, ["Well done, bo."]),
        "cy": (11, []),
    }

    page.set_viewport_size({"width": 380, "height": 1400})
    work = opened(page, lms, "ada", name="Ada Lovelace")
    shows(work, "Your mark: 4 out of 5")
    looks_right(page)


@pytest.mark.parametrize("has_storage", [False, True])
def test_what_was_typed_survives_a_reload_and_an_expired_launch(page, has_storage, tool, lms):
    work = opened(page, lms, "ada")
    shows(work, TASK)
    box, (frame,) = work.get_by_label("Your answer"), page.main_frame.child_frames
    assert frame.evaluate("(document.cookie = 'a=1; SameSite=None; Secure', document.cookie)") == ""
    assert frame.evaluate("try { !!sessionStorage } catch { false }") == has_storage

    def reload_unsaved(text, answer, said):
        # Playwright's routes miss the request that a page sends as it closes.
        frame.evaluate(f"void (window.fetch = async () => {answer})")
        box.fill(text)
        box.blur()
        shows(work, said)
        with frame.expect_navigation():
            frame.evaluate("setTimeout(() => location.reload())")

    full = "Response.json({error: {code: 'disk_full'}}, {status: 507})"
    reload_unsaved("Not saved yet", full, "has run out of space")
    expect(box).to_have_value("Not saved yet")

    sql(tool, "UPDATE aes_lti_sessions SET expires = expires - 9 * 3600")
    box.fill("Saved late")
    press(work, "Hand in")
    shows(work, "Open the assignment again from your course. What you wrote is kept.")
    reload_unsaved(DRAFT, "Promise.reject(new TypeError())", "The connection is down")
    shows(work, "This could not be opened")
    page.reload()
    expect(box).to_have_value(DRAFT)

    file = {"name": "essay.txt", "mimeType": "text/plain", "buffer": MENDED.encode()}
    work.get_by_label("Your file").set_input_files(file)
    expect(box).to_have_value(MENDED)
    press(work, "Put my earlier text back")
    press(work, "Hand in")
    shows(work, "✓ Handed in on")
    assert Person(tool, lms, "ada").work()["handed_in"]["text"] == DRAFT


def test_a_launch_that_began_elsewhere_and_a_strangers_frame_are_refused(page, tool, lms):
    answer = lms.begin(tool.http, "bo")
    fields = "".join(f'<input name="{name}" value="{value}">' for name, value in answer.items())
    page.goto(f"{lms.origin}/keys")
    page.set_content(f'<form method="post" action="{tool.origin}/lti/launch">{fields}<button>')
    page.get_by_role("button").click()
    shows(page, "This launch did not begin in this tab")

    address = lms.course_page("ada").replace("localhost", "127.0.0.1")
    with page.expect_console_message(lambda said: "frame-ancestors" in said.text):
        page.goto(address)
    shows(opened(page, lms, "parent", ["Mentor"]), "Only this course's students and teachers")
    looks_right(page)


def test_in_a_tab_of_its_own_the_next_person_finds_nothing_of_the_last(page, tool, lms):
    def launch(user):
        page.goto(lms.login_url(lms.course_page(user).rpartition("=")[2]), wait_until="commit")
        shows(page, TASK)
        return page.get_by_label("Your answer")

    box = launch("ada")
    page.evaluate("void (window.fetch = () => Promise.reject(new TypeError()))")
    box.fill("Ada's words")
    expect(launch("ada")).to_have_value("Ada's words")
    expect(launch("bo")).to_have_value("")
    assert "Ada" not in page.evaluate("JSON.stringify([sessionStorage, localStorage])")
