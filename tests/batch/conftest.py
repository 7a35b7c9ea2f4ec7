from types import SimpleNamespace

import pytest
from archives import analyze, contents, make_archive


@pytest.fixture(scope="session")
def archive(tmp_path_factory):
    """Eight images, and what a single undisturbed worker makes of them."""
    folder, out = tmp_path_factory.mktemp("archive"), tmp_path_factory.mktemp("results")
    names = make_archive(folder, 8)
    assert analyze(folder, "--out", out, "--jobs", 1).exit_code == 0
    return SimpleNamespace(folder=folder, names=names, out=out, results=contents(out))
