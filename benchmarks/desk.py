"""How long a teacher waits at the desk, in a real browser on the same cores. On a quiet machine."""

import argparse
import io
import shutil
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import docx
from playwright.sync_api import Page, sync_playwright

from benchmarks import common
from benchmarks.service import started

_SIZES, _GRADED, _SECONDS_AN_ESSAY = (150, 1500), 12, 1.0
_REVIEWED = 8
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
# From the key that accepts, or gives a mark by the essay's length, until the frame with the next.
_NEXT_ESSAY = """async (accepts) => {
    const name = () => document.querySelector("h1").textContent;
    const shown = () => document.querySelector(".paper") && name();
    const [before, box, began] = [shown(), document.getElementById("mark-0"), performance.now()];
    const letters = document.querySelector(".paper").textContent.length;
    box.value = accepts ? "" : Math.min(Math.ceil(letters / 700), 6);
    const key = { key: "Enter", ctrlKey: accepts, bubbles: true };
    box.dispatchEvent(new KeyboardEvent("keydown", key));
    do await new Promise(requestAnimationFrame); while (!shown() || shown() === before);
    return performance.now() - began;
}"""


def _write_download(path: Path, count: int) -> None:
    """As Canvas gives it, in Word files."""
    with zipfile.ZipFile(path, "w") as archive:
        for number, text in enumerate(common.timed(count), 101):
            document = docx.Document()
            for paragraph in filter(str.strip, text.splitlines()):
                document.add_paragraph(paragraph)
            document.save(file := io.BytesIO())
            archive.writestr(f"student_{number}_{number}_essay.docx", file.getvalue())


def _seconds(page: Page, act: Callable[[], object], until: str) -> str:
    began = time.perf_counter()
    act()
    page.locator(until).first.wait_for()
    return f"{time.perf_counter() - began:.1f} s"


def _turns(page: Page, count: int, accepts: bool = False) -> str:
    waits = []
    for _ in range(count):
        page.wait_for_timeout(1000 * _SECONDS_AN_ESSAY)
        waits.append(page.evaluate(_NEXT_ESSAY, accepts))
    return f"{median(waits):.0f} ms, {max(waits):.0f} ms"


def _job(page: Page, url: str, download: Path) -> list[str]:
    def begin() -> None:
        page.get_by_label("Choose files").set_input_files(download)
        page.get_by_role("link", name="Next: say how you grade").click()
        page.get_by_role("button", name="Save, and start grading").click()

    def click(name: str) -> Callable[[], None]:
        return page.get_by_role("navigation").get_by_role("link", name=name).click

    def preview() -> None:
        click("Download")()
        page.get_by_label("Go without the gradebook").check()

    def drafts_from(graded: int) -> str:
        return f".agreement:has-text('each of your {graded} graded')"

    page.goto(url)
    first = _seconds(page, begin, ".paper")
    grading = _turns(page, _GRADED)
    page.locator(drafts_from(_GRADED)).wait_for()
    again = _seconds(page, lambda: page.evaluate(_NEXT_ESSAY, False), drafts_from(_GRADED + 1))
    overview = _seconds(page, click("Class"), "tbody tr")
    page.get_by_text("Writing the comments").wait_for()
    page.locator("tr:has(.draft, .review) a").first.click()
    page.locator(".paper").wait_for()
    review = _turns(page, _REVIEWED, accepts=True)
    return [first, grading, review, again, overview, _seconds(page, preview, ".card")]


def _picture(page: Page, url: str, path: Path) -> None:
    page.goto(url)
    page.get_by_role("button", name="Try a sample class").click()
    page.get_by_role("link", name="Class", exact=True).click()
    page.get_by_text("Worth teaching").wait_for()
    page.locator("tr:has(.draft) a", has_text="Ana Souza").click()
    page.locator(".mistake").first.click()
    page.mouse.move(0, 0)
    page.evaluate("document.activeElement.blur(), scrollTo(0, 0)")
    page.screenshot(path=path)


@contextmanager
def _desk(folder: str) -> Iterator[str]:
    """The address of a new desk, which has no earlier class to write comments for."""
    with started(common.MODEL, f"sqlite:///{tempfile.mkdtemp(dir=folder)}/a.sqlite") as server:
        port, _, token = server
        yield f"http://127.0.0.1:{port}/#token={token}"


def main() -> None:
    """Measure, and print the figures as docs/benchmarks.md has them."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--picture", type=Path, help="Only take the README's picture.")
    parser.add_argument("--essays", type=int, nargs="+", default=_SIZES, help="Of each class.")
    options, rows = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_QUIET)
        page = browser.new_page(viewport={"width": 1366, "height": 1000})
        page.set_default_timeout(600_000)
        if options.picture:
            with _desk(folder) as url:
                _picture(page, url, options.picture)
            return
        for count in options.essays:
            _write_download(download := Path(folder, "submissions.zip"), count)
            with _desk(folder) as url:
                rows.append([f"{count:,}", *_job(page, url, download)])
    header = ["Essays", "From upload to first essay", "Next essay: median, longest"]
    header += ["The same in review, while comments are written"]
    header += ["Suggestions after one more grade", "Opening the class", "Opening the downloads"]
    common.print_table(header, rows)


if __name__ == "__main__":
    main()
