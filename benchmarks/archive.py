"""Times `dentometry analyze` on whole archives, and weighs the memory of all its processes.

It needs the `test` extra, and an idle Linux machine with two cores or more.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

import psutil

from dentometry.datasets.selection import select

SPLITS = ("aariz/valid", "periapical/test")
FROM_EACH = 50
"""So few that every size of archive has the same mix."""
PER_FOLDER = 100
SAMPLE_EVERY_S = 0.25


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_mb: float
    """Resident memory, summed over the processes. What they share counts for each."""
    summary: str


def make_archive(folder: Path, images: list[Path], count: int) -> None:
    """Of links, each of which is read and analysed as a file of its own."""
    for number, image in enumerate(islice(cycle(images), count)):
        link = folder / f"{number // PER_FOLDER:04}" / f"{number:06}{image.suffix}"
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(image.absolute())


def run(archive: Path, out: Path, cores: int, formats: str) -> Run:
    """With no --jobs: the command has to find the cores that it is confined to."""
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    command = [sys.executable, "-m", "dentometry", "analyze", archive, "--out", out]
    with tempfile.TemporaryFile("w+") as log:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(
            [*command, "--format", formats],
            stdout=log,
            stderr=subprocess.DEVNULL,
            preexec_fn=lambda: os.sched_setaffinity(0, allowed),
        )
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess, psutil.TimeoutExpired):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(one.memory_info().rss for one in family))
                process.wait(SAMPLE_EVERY_S)
        seconds = time.perf_counter() - start
        log.seek(0)
        summary = log.read().strip().rpartition("\n")[2].partition(" Results are")[0]
    if "passed over" not in summary:
        sys.exit(f"The run did not reach its end: {summary}")
    return Run(seconds, peak / 1e6, summary)


def show(count: int, cores: int, what: str, timed: Run) -> None:
    figures = f"{timed.seconds:.1f} | {1000 * timed.seconds / count:.1f} | {timed.peak_mb:.0f}"
    print(f"| {count:,} | {cores} | {what} | {figures} | {timed.summary} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of the data sets")
    parser.add_argument("--files", type=int, nargs="+", default=[1000, 10000], metavar="N")
    parser.add_argument("--format", default="json,png,csv")
    arguments = parser.parse_args()
    splits = [select(arguments.data, [split])[:FROM_EACH] for split in SPLITS]
    images = [sample.path for pair in zip(*splits, strict=True) for sample in pair]

    print("| files | cores | run | s | ms a file | peak memory, MB | count |")
    print("|--:|--:|---|--:|--:|--:|---|")
    fewest, seconds = min(arguments.files), {}
    for count in sorted(arguments.files):
        with tempfile.TemporaryDirectory() as scratch:
            archive, out = Path(scratch, "archive"), Path(scratch, "results")
            make_archive(archive, images, count)
            for cores in (1, 2) if count == fewest else (2,):
                shutil.rmtree(out, ignore_errors=True)
                first = run(archive, out, cores, arguments.format)
                seconds[count, cores] = first.seconds
                show(count, cores, "first", first)
            show(count, 2, "second", run(archive, out, 2, arguments.format))
    print(f"\nTwo cores are {seconds[fewest, 1] / seconds[fewest, 2]:.2f} times as fast as one.")


if __name__ == "__main__":
    main()
