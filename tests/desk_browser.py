"""The desk in a real browser, for tests. A file that wants the fixtures imports them all."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from class_client import delete_classes
from playwright.sync_api import expect, sync_playwright
from serving import Server
from test_report import BROWSER

MARKS = [pytest.mark.slow, pytest.mark.skipif(BROWSER is None, reason="no chromium on PATH")]
_DEADLINE_MS = 120_000  # It only ends a test that would hang.
expect.set_options(timeout=_DEADLINE_MS)
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
# No page lives long enough for optimised code to pay.
_LIGHT = ["--disable-gpu", "--disable-software-rasterizer", "--js-flags=--no-opt --no-maglev"]
# A notice goes after some seconds, and on a slow machine a test would come too late for it.
_KEEP_NOTICES = """{
  const later = setTimeout;
  window.setTimeout = (work, ms, ...more) => (ms === 8000 ? 0 : later(work, ms, ...more));
}"""
# The rest of axe's report is large, and slow to bring out of the page.
_VIOLATIONS = """(part) => axe.run(part, {resultTypes: ["violations"]}).then(
  (report) => report.violations.map((rule) => [rule.id, rule.nodes[0].html]))"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER, args=_QUIET + _LIGHT)


@pytest.fixture
def page(browser):
    """On a tablet's width. No script may fail, and nothing may be asked of another host."""
    context = browser.new_context(viewport={"width": 768, "height": 1024})
    context.set_default_timeout(_DEADLINE_MS)
    context.add_init_script(_KEEP_NOTICES)
    faults, requested = [], []
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("console", lambda said: "Failed to load" in said.text or faults.append(said.text))
    context.on("request", lambda request: requested.append(request.url))
    yield context.new_page()
    context.close()
    assert faults == []
    assert all(re.match(r"(blob:)?http://127\.0\.0\.1:", url) for url in requested)


@pytest.fixture(scope="module")
def shared_server(tmp_path_factory):
    file = tmp_path_factory.mktemp("desk") / "aes.sqlite"
    with Server("--database", f"sqlite:///{file}") as server, server.client() as server.http:
        server.file = file
        yield server


@pytest.fixture
def server(shared_server):
    """It has no classes. `http` is a client, and `file` its database."""
    yield shared_server
    delete_classes(shared_server.http)
    assert "ERROR" not in shared_server.log


@pytest.fixture
def visit(page, server):
    """Opens a screen of a class, in the first tab or in a new one that hears of no change."""
    page.context.add_init_script(
        f"if (location.port) localStorage['aes-token'] = '{server.token}';"
        "addEventListener('focus', (event) => event.stopImmediatePropagation(), true)"
    )

    def visit(room, screen, new_tab=False):
        if new_tab:
            room.read()  # While drafts are being made, every tab reads the class again by itself.
        tab = page.context.new_page() if new_tab else page
        tab.goto(f"{server.origin}/#/{room.id}/{screen}")
        expect(tab.get_by_role("navigation")).to_be_visible()
        return tab

    return visit


def marks(room):
    return {key: row["marks"] for key, row in room.rows().items() if row["marks"]}


def essay_screen(room, key):
    return f"essay/{room.rows()[key]['number']}"


def save_rubric(page):
    press(page, "Save, and start grading")


def shows(page, text):
    expect(page.locator("body")).to_contain_text(text)


def press(page, name):
    if len(page.context.pages) > 1:
        page.bring_to_front()  # A click waits for frames, which a tab behind draws slowly.
    page.get_by_role("button", name=name, exact=True).click()


def step(page, name):
    page.get_by_role("navigation").get_by_role("link", name=name, exact=True).click()


def drop(page, files):
    given = [
        {"name": name, "mimeType": "application/octet-stream", "buffer": content}
        for name, content in files.items()
    ]
    page.get_by_label("Choose files").set_input_files(given)


def is_headed(page, heading):
    expect(page.locator("h1")).to_contain_text(heading)


def looks_right(page, heading, part="html"):
    """`part` selects what is new on a screen that another test checks as a whole."""
    is_headed(page, heading)
    if not page.evaluate("'axe' in window"):
        page.evaluate(Axe().axe_script)
    assert page.evaluate(_VIOLATIONS, part) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    assert "QWK" not in page.inner_text("body") and page.locator("main img").count() == 0


def saved(page):
    expect(page.get_by_text("All saved")).to_be_visible()


def downloaded(page):
    with page.expect_download() as download:
        press(page, "Download")
    return download.value.path().read_text()
