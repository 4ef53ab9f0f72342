"""The reports in a real browser."""

import io
import shutil

import essays
import pytest
from conftest import FIXTURES, run
from playwright.sync_api import sync_playwright

from aes_sdk import Flag, Result, Scale
from aes_sdk.core.scoring.engine import open_engine
from aes_sdk.core.text.document import Document
from aes_sdk.formats.essays import Essay
from aes_sdk.formats.output.rows import Outcome
from aes_sdk.formats.pages.class_report import write_class_report
from aes_sdk.formats.records import Record, SubmissionInfo

BROWSER = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
MARKUP = "<img src=x onerror=\"document.title='run'\"></td></svg>"

pytestmark = [pytest.mark.slow, pytest.mark.skipif(BROWSER is None, reason="no chromium on PATH")]


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    rows = [
        row | {"system": row["score"] + 0.2, "group": MARKUP if index % 2 else "plain"}
        for index, row in enumerate(essays.graded("parks", 72))
    ]
    rows[0] |= {"id": MARKUP, "text": f"<script>document.title='run'</script>{MARKUP}", "system": 6}
    source, report = essays.write_csv(folder / "in.csv", rows), folder / "report.html"
    run("evaluate", source, "--predicted-column=system", "--group-by=group", "--report", report)
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
        page = playwright.chromium.launch(executable_path=BROWSER, args=quiet).new_page()
        page.requested = []
        page.on("request", lambda request: page.requested.append(request.url))
        page.goto(report.as_uri())
        yield page


def test_the_verdict_comes_first_and_the_rest_in_order(page):
    parts = ["#verdict", ".matrix", "svg[aria-label^=Essays]", "svg[aria-label^=Difference]"]
    parts.append("text=Largest disagreements")
    tops = [page.locator(part).bounding_box()["y"] for part in parts]
    assert tops[0] < 200 < min(tops[1:3]) <= max(tops[1:3]) < tops[3] < tops[4]
    assert page.inner_text("#verdict").startswith("Verdict: These scores do not meet")


def test_the_matrix_counts_every_essay(page):
    cells = [int(text) for text in page.locator(".matrix td").all_inner_texts() if text]
    assert sorted(cells) == [1, 11, 12, 12, 12, 12, 12]


def test_users_text_stays_text_and_nothing_is_fetched(page):
    assert page.locator("img, script").count() == 0
    assert page.get_by_role("cell", name=MARKUP, exact=True).count() == 2
    assert page.title() != "run"
    assert page.requested == [page.url]


def test_it_fits_a_phone(page):
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_the_class_report_puts_review_first_and_keeps_text_as_text(page, tmp_path):
    rows = [{"id": row["id"], "text": row["text"]} for row in essays.graded("parks", 12)[3:]]
    rows += [{"id": MARKUP, "text": "Too short, as x < y & <3."}, {"id": "none", "text": ""}]
    source, report = essays.write_csv(tmp_path / "in.csv", rows), tmp_path / "class.html"
    run("score", source, "-o", report, "--model", FIXTURES / "bundle-v1", "--prompt", "parks")
    page = page.context.browser.new_page(viewport={"width": 375, "height": 700})
    page.goto(report.as_uri())
    tops = [page.locator(part).bounding_box()["y"] for part in ("svg", "#review", "#rest")]
    assert tops == sorted(tops)
    assert page.locator("#review strong").all_inner_texts()[:2] == ["none", MARKUP]
    assert "too short for its score" in page.inner_text("#review")
    assert "x < y & <3" in page.inner_text("#review")
    assert page.locator(".essays tr").count() == len(rows) + 2
    assert sum(int(n or 0) for n in page.locator("svg .total").all_text_contents()) == len(rows) - 1
    assert page.locator("img, script").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_the_class_report_tells_the_teachers_grades_and_what_was_left_out(page):
    def scored(name, **facts):
        record = Record(name, submission=SubmissionInfo(student=name, file=MARKUP))
        usual = {
            "score": 4,
            "raw": 3.1,
            "interval": (2.5, 4.0),
            "scale": Scale(1, 6),
            "words": 1200,
        }
        essay = Essay(name, None, Document("A park is good."), record)
        return Outcome(essay, Result(prompt=MARKUP, model=MARKUP, **usual | facts))

    rows = [
        scored("Ada", graded=True),
        scored("Ben", ignored=("heading", "references")),
        scored("Cy", ignored=("hidden",), flags=(Flag.HIDDEN_TEXT,)),
        scored("Di", graded=True, flags=(Flag.DUPLICATE,)),
    ]
    write_class_report(
        file := io.StringIO(), [rows], MARKUP, open_engine(FIXTURES / "bundle-v1").library, None
    )
    page = page.context.browser.new_page()
    page.set_content(file.getvalue())
    cy, di, ada, ben = page.locator(".essays tr:has(td)").all_inner_texts()
    assert "your grade" in ada and "2.5 to 4.0" not in ada
    assert "your grade" not in ben and "2.5 to 4.0" in ben
    assert "1,200 words scored. Left out: heading, reference list." in ben
    assert Flag.HIDDEN_TEXT.reason in cy and Flag.DUPLICATE.reason in di
    for words in ("2 of 4 need", "Hidden text in 1", "under several names", "You graded 2"):
        assert words in page.inner_text("#summary")
    assert page.locator("img, script").count() == 0
