from pathlib import Path

import pytest
from listening import Listener, Pacs


@pytest.fixture(autouse=True)
def out(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Path("out").absolute()


@pytest.fixture
def started():
    """Stops, at the test's end, what it is given."""
    running = []
    yield lambda one: running.append(one) or one
    for one in reversed(running):
        one.stop()


@pytest.fixture
def listen(out, started):
    return lambda *arguments, **options: started(Listener(out, *arguments, **options))


@pytest.fixture
def pacs(started):
    return started(Pacs())
