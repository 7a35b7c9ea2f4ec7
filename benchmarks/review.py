"""Times the review page in a real Chromium, and the commands that write reports.

python benchmarks/review.py --data DIR    (needs the test extra, Chromium and an idle machine)
"""

import argparse
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import cases
import numpy as np
from playwright.sync_api import Page, sync_playwright

from dentometry.datasets.selection import select

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from reviewing import LAPTOP, Review, launch, spot

STEPS = 60
# From the input event's own time stamp until the panel has the new figures and has been laid out.
WATCH = """() => {
    window.delays = [];
    let since = null;
    const note = (event) => (event.buttons || event.key) && (since ??= event.timeStamp);
    addEventListener("pointermove", note, true);
    addEventListener("keydown", note, true);
    const panel = document.querySelector("#panel");
    new MutationObserver(() => {
        if (since === null || !panel.offsetHeight) return;
        delays.push(performance.now() - since);
        since = null;
    }).observe(panel, { childList: true, subtree: true, characterData: true });
}"""


def follow(page: Page, label: str) -> str:
    """The median and the 95th percentile, for a drag and for nudges."""
    x, y = spot(page, label)
    page.mouse.move(x, y)
    page.mouse.down()
    page.wait_for_timeout(300)
    found = []
    for act in (
        lambda step: page.mouse.move(x + 4 + step % 9, y + 4 + step % 7),
        lambda step: page.keyboard.press(("ArrowDown", "ArrowUp")[step // 6 % 2]),
    ):
        page.evaluate("delays.length = 0")
        for step in range(STEPS):
            act(step)
            page.wait_for_timeout(90)
        found.append("{:.0f}, {:.0f}".format(*np.percentile(page.evaluate("delays"), (50, 95))))
        page.mouse.up()
        page.wait_for_timeout(300)
    return " | ".join(found)


def timed(act) -> float:
    start = time.perf_counter()
    act()
    return time.perf_counter() - start


def export(page: Page, output: str) -> None:
    page.click("#export")
    with page.expect_download():
        page.click(f"[data-export={output}]")


def open_case(page: Page, name: str) -> None:
    page.locator(".case", has_text=name).dispatch_event("click")
    page.wait_for_function(
        "name => title.textContent.startsWith(name) && !radiograph.hidden", arg=name
    )


def new_page(browser, review: Review) -> Page:
    page = browser.new_context(viewport=LAPTOP, bypass_csp=True).new_page()
    page.goto(review.url)
    page.wait_for_selector("#radiograph:visible", timeout=120_000)
    page.evaluate(WATCH)
    return page


def a_point(page: Page) -> str:
    return page.locator('[data-point="A"], [data-point$="BL-m"]').first.get_attribute("data-point")


def single_cases(browser, files: dict[str, Path], out: Path) -> None:
    print("| case | open, ms | drag, ms | nudge, ms | PDF, s | SR, s |\n|---|--:|--:|--:|--:|--:|")
    review = Review(*files.values(), "--out", out)
    try:
        review.cases()
        page = new_page(browser, review)
        for output in ("pdf", "sr"):  # The first of each imports its library.
            export(page, output)
        open_case(page, list(files.values())[-1].name)
        for name, path in files.items():
            opening = timed(lambda path=path: open_case(page, path.name))
            following = follow(page, a_point(page))
            pdf, sr = (timed(lambda one=one: export(page, one)) for one in ("pdf", "sr"))
            print(f"| {name} | {1000 * opening:.0f} | {following} | {pdf:.2f} | {sr:.2f} |")
        page.close()
    finally:
        review.stop()


def large_folder(browser, images: list[Path], count: int, folder: Path) -> None:
    (folder / "images").mkdir(parents=True)
    for index, image in enumerate(np.resize(np.array(images), count)):
        shutil.copy(image, folder / "images" / f"{index}{image.suffix}")
    print(f"\n| {count} files | first case, s | all, s | peak, MB |")
    print("|---|--:|--:|--:|")
    for name in ("new", "analysed before"):
        start = time.perf_counter()
        review = Review(folder / "images", "--out", folder / "results")
        try:
            page = new_page(browser, review)
            first = time.perf_counter() - start
            page.wait_for_selector("#count:has-text('least certain')", timeout=900_000)
            everything = time.perf_counter() - start
            status = Path(f"/proc/{review.process.pid}/status").read_text()
            peak = int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1000
            print(f"| {name} | {first:.1f} | {everything:.0f} | {peak:.0f} |")
            page.close()
        finally:
            review.stop()
    review = Review(folder / "images", "--out", folder / "again")
    try:
        page = new_page(browser, review)
        print(f"\nDrag and nudge, in ms, while they are analysed: {follow(page, a_point(page))}")
    finally:
        review.stop()


def commands(files: dict[str, Path], out: Path) -> None:
    first, second = (out / f"{path.name}.json" for path in list(files.values())[:2])
    print("\n| in a fresh process | s |\n|---|--:|")
    for name, arguments in {
        "`report --format pdf`": ["report", first, "--format", "pdf"],
        "`report --format sr`": ["report", first, "--format", "sr"],
        "`compare`": ["compare", first, second, "--spacing", "0.1", "--out", out],
    }.items():
        command = [sys.executable, "-m", "dentometry", *arguments]
        runs = [
            timed(lambda one=command: subprocess.run(one, check=True, capture_output=True))
            for _ in range(3)
        ]
        print(f"| {name} | {np.median(runs):.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--files", type=int, default=1000, help="In the large folder.")
    options = parser.parse_args()
    cephs, periapicals = (
        [sample.path for sample in select(options.data, [split])]
        for split in ("isbi2015/train", "periapical/fold1")
    )
    with TemporaryDirectory() as scratch, sync_playwright() as playwright:
        folder, browser = Path(scratch), launch(playwright)
        files = {
            "cephalogram, 1935 × 2400": cephs[20],
            "another": cephs[21],
            "periapical": periapicals[20],
            "30-megapixel TIFF": cases.from_samples(folder)[-1].files[0][0],
        }
        single_cases(browser, files, folder / "results")
        commands(files, folder / "results")
        if options.files:
            large_folder(browser, [*cephs[:80], *periapicals], options.files, folder / "large")


if __name__ == "__main__":
    main()
