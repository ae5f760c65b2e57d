"""The report, alone in a folder, in a real browser.

It needs Chromium on the PATH and `pip install playwright`, and reads the report.html that `make`
left at the top of the checkout, or the one that VCGIBBS_REPORT names.
"""

import os
import shutil
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import sync_playwright
from support import ROOT

REPORT = Path(os.environ.get("VCGIBBS_REPORT", ROOT / "report.html"))
DESKTOP, PHONE, PAPER = 1280, 360, 673  # pixels; the last is A4 within the page's margins
UNFOLD = "document.querySelectorAll('details').forEach(part => part.open = true)"
FOLLOW_EVERY_LINK = """async () => {
  const lost = [];
  for (const link of document.querySelectorAll('a[href^="#"]')) {
    document.querySelectorAll("details").forEach(part => part.open = false);
    link.click();
    await new Promise(requestAnimationFrame);
    const target = document.getElementById(link.hash.slice(1));
    const top = target?.getBoundingClientRect().top;
    const shown = target && !target.closest("details:not([open])");
    if (!(shown && top >= 0 && top < innerHeight)) lost.push(link.hash);
  }
  return lost;
}"""


@pytest.fixture(scope="module")
def browser():
    # Chromium limits a page to 200 navigations in ten seconds, and the report has more links.
    options = {
        "executable_path": shutil.which("chromium"),
        "args": ["--disable-ipc-flooding-protection"],
    }
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(**options)


@pytest.fixture
def opened(browser, tmp_path):
    address, troubles = Path(shutil.copy(REPORT, tmp_path)).as_uri(), []

    def page_of(width, fragment=""):
        page = browser.new_page(viewport={"width": width, "height": 720}, offline=True)
        page.on("pageerror", troubles.append)
        page.on("requestfailed", troubles.append)
        page.goto(address + fragment)
        return page

    yield page_of
    assert troubles == []


@pytest.mark.parametrize("width", [DESKTOP, PHONE])
def test_every_link_shows_its_target(opened, width):
    page = opened(width)
    assert page.locator('a[href^="#"]').count() > 50
    assert page.evaluate(FOLLOW_EVERY_LINK) == []
    assert page.locator('a:not([href^="#"], [download], [href^="https:"])').count() == 0
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")


def test_every_table_downloads_with_the_rows_that_it_claims(opened):
    page = opened(DESKTOP)
    page.evaluate(UNFOLD)
    links = page.locator("a[download]").all()
    assert len(links) > 10
    for link in links:
        with page.expect_download() as download:
            link.click()
        assert (
            f" has {len(pd.read_csv(download.value.path())):,} row"
            in link.locator("..").inner_text()
        )
        page.wait_for_timeout(120)  # Chromium drops downloads past ten a second


@pytest.mark.parametrize("width", [DESKTOP, PHONE])
@pytest.mark.parametrize(
    "link",
    [
        '#paper a[href="#errata-lemma-7"]',
        '#claim-lemma-8 a[href="#errata-lemma-8"]',
        '#claim-law-slope a[href="#table-fits"]',
    ],
)
def test_back_returns_to_the_readers_place(opened, link, width):
    page = opened(width)
    page.get_by_role("link", name="Discussion").click()
    link = page.locator(link).first
    link.scroll_into_view_if_needed()
    before = link.bounding_box()["y"]
    link.click()
    assert abs(link.bounding_box()["y"]) > 1000
    page.go_back()
    page.wait_for_timeout(300)
    assert link.bounding_box()["y"] == pytest.approx(before, abs=2)


def test_a_link_to_an_erratum_shows_why_it_fails(opened):
    page = opened(DESKTOP, "#errata-lemma-7")
    assert 0 < page.get_by_text("Why it fails.").first.bounding_box()["y"] < 720


def test_in_print_no_formula_runs_off_the_page(opened):
    page = opened(PAPER)
    page.emulate_media(media="print")
    edges = "[...document.querySelectorAll('math')].map(x => x.getBoundingClientRect().right)"
    assert max(page.evaluate(edges)) <= PAPER


def test_an_address_opens_its_fold(opened):
    target = opened(DESKTOP, "#table-mixing_times").locator("#table-mixing_times a[download]")
    assert target.is_visible()
    assert 0 <= target.bounding_box()["y"] < 720


@pytest.mark.parametrize(("media", "width"), [("screen", PHONE), ("print", PAPER)])
def test_tables_are_legible_and_nothing_is_cut_off(opened, media, width):
    page = opened(width)
    page.emulate_media(media=media)
    page.evaluate(UNFOLD)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    sizes = (
        "[...document.querySelectorAll('td')].map(x => parseFloat(getComputedStyle(x).fontSize))"
    )
    assert min(page.evaluate(sizes)) >= (12 if media == "screen" else 10.5)
