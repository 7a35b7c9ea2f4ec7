import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from reviewing import CHROMIUM, LAPTOP, Review, launch

from dentometry.samples import SAMPLES

expect.set_options(timeout=30_000)


@pytest.fixture
def scans(tmp_path, monkeypatch):
    """The working folder, with both samples in `scans`."""
    monkeypatch.chdir(tmp_path)
    Path("scans").mkdir()
    for path in SAMPLES.values():
        shutil.copy(path, "scans")
    return Path("scans")


@pytest.fixture
def start(scans):
    started = []

    def start(*arguments, **options):
        started.append(Review(*arguments, **options))
        return started[-1]

    yield start
    for review in started:
        review.stop()


@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def visit(browser):
    """Opens tabs, none of which may throw or ask any other host for anything."""
    context, faults = browser.new_context(viewport=LAPTOP, reduced_motion="reduce"), []

    def visit(review, is_empty=False):
        page = context.new_page()
        own = review.url, f"blob:http://{review.address.netloc}"
        page.on("pageerror", faults.append)
        page.on("request", lambda request: request.url.startswith(own) or faults.append(request))
        page.goto(review.url)
        expect(page.locator("#welcome" if is_empty else "#radiograph")).to_be_visible()
        return page

    yield visit
    context.close()
    assert faults == []
