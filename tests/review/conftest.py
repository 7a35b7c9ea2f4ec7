import shutil
from pathlib import Path

import pytest
from reviewing import Review

from dentometry.samples import SAMPLES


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
