import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

# httpcore2 2.19 can pass this to epoll, which overflows at 25 days. Some mirrors ask for decades.
if int(os.environ.get("HF_HUB_ETAG_TIMEOUT", 0)) > (DAY := 24 * 3600):
    os.environ["HF_HUB_ETAG_TIMEOUT"] = str(DAY)

# Parallel workers have a core each already, and lose time to each other's idle, spinning threads.
if "PYTEST_XDIST_WORKER" in os.environ:
    THREADS = "DENTOMETRY_THREADS", "OMP_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"
    os.environ.update(dict.fromkeys(THREADS, "1"))


@pytest.fixture(scope="session")
def data():
    """The folder that holds the three real data sets."""
    if "DENTOMETRY_DATA" not in os.environ:
        pytest.skip("DENTOMETRY_DATA is not set")
    return Path(os.environ["DENTOMETRY_DATA"])


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_a_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_a_skip_in_ci((yield))


def _fail_a_skip_in_ci(report):
    if report.skipped and os.environ.get("DENTOMETRY_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"nothing may skip here: {report.longrepr}"
    return report
