"""Small archives, and `dentometry analyze` as a process of its own."""

import csv
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from PIL import Image
from typer.testing import CliRunner

import dentometry
from dentometry.cli.main import app
from dentometry.samples import SAMPLES


def make_archive(folder, count):
    """Both kinds by turns, in two folders. No two images are alike."""
    films = [dentometry.read(path).pixels for path in SAMPLES.values()]
    names = [f"{'ab'[number % 2]}/{number:02}.jpg" for number in range(count)]
    for number, name in enumerate(names):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(films[number % 2][number:]).save(folder / name, quality=90)
    return sorted(names)


def analyze(*arguments):
    return CliRunner().invoke(app, ["analyze", *map(str, arguments)], catch_exceptions=False)


@contextmanager
def started(*arguments, **options):
    command = [sys.executable, "-m", "dentometry", "analyze", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with psutil.Popen(command, **pipes | options) as process:
        try:
            yield process
        finally:
            with suppress(psutil.NoSuchProcess):
                process.kill()


def finished(process):
    stdout, stderr = process.communicate(timeout=120)
    return process.returncode, stdout, stderr


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def have_ended(processes):
    def has_ended(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() == psutil.STATUS_ZOMBIE
        return True

    return all(map(has_ended, processes))


def files_in(folder):
    return {p.relative_to(folder).as_posix(): p for p in Path(folder).rglob("*") if p.is_file()}


def contents(folder):
    return {name: path.read_bytes() for name, path in files_in(folder).items()}


def table_in(folder, name):
    with Path(folder, name).open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def tabled(folder):
    return list(dict.fromkeys(row["file"] for row in table_in(folder, "measures.csv")))
