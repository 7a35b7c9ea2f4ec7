"""Real worker processes, and real deaths."""

import os
import pty
import resource
import signal
from contextlib import suppress
from pathlib import Path

import pytest
from archives import analyze, contents, finished, have_ended, started, tabled, wait_until

from dentometry.batch.pool import processes


def has_a_result(out):
    return lambda: any(out.rglob("*.json"))


def test_a_killed_worker_and_a_bad_file_cost_the_others_nothing(archive, tmp_path):
    out, strays = tmp_path / "out", tmp_path / "strays"
    strays.mkdir()
    (strays / "cut.jpg").write_bytes((archive.folder / archive.names[0]).read_bytes()[:5000])
    (strays / "notes.txt").write_text("not an image")
    with started(strays, archive.folder, "--out", out, "--jobs", 2) as run:
        wait_until(has_a_result(out))
        workers = run.children()
        workers[0].kill()
        status, stdout, stderr = finished(run)
    assert (len(workers), status, stderr.count("\n"), "cut.jpg" in stderr) == (2, 1, 1, True)
    assert "8 analysed, 1 refused, 1 passed over." in stdout
    assert archive.results.items() <= contents(out).items()


def test_a_small_folder_has_workers_too(archive, tmp_path):
    with started(archive.folder / "b", "--out", tmp_path) as run:
        wait_until(has_a_result(tmp_path))
        run.children()[0].kill()
        status, stdout, _ = finished(run)
    assert (status, "4 analysed" in stdout) == (0, True)


FAULTS = """
import os, sys
from dentometry.batch import workers
from dentometry.batch.tasks import Task

if sys.argv[0].endswith("pool_child.py"):
    workers.LONGEST_TASK_S = 1

class Faulty(Task):
    def _do(self):
        print("a library's chatter", flush=True)
        if self.path.name == "aborts":
            os.abort()
        while self.path.name == "hangs":
            pass
        return 1 // len(self.path.suffix)
"""


def test_a_file_that_crashes_hangs_or_meets_a_fault_costs_itself_alone(tmp_path, monkeypatch):
    (tmp_path / "faults.py").write_text(FAULTS)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    from faults import Faulty

    names = ["hangs", "aborts", "good.a", "divides", "good.b"]
    with processes(2) as pool:
        answers = list(map(str, pool.answers(Faulty(Path(name), tmp_path) for name in names)))
    assert answers[2::2] == ["0", "0"]
    assert answers[0].startswith("hangs: the work on it crashed or hung")
    assert answers[1].startswith("aborts: the work on it crashed or hung")
    assert answers[3].startswith("divides: the work on it failed (ZeroDivisionError)")


def test_after_kill_9_no_worker_lives_and_a_second_run_does_the_rest(archive, tmp_path):
    with started(archive.folder, "--out", tmp_path, "--jobs", 2) as run:
        wait_until(lambda: any(tmp_path.rglob("*.png")))
        workers = run.children(recursive=True)
        run.kill()
        wait_until(lambda: have_ended(workers))
    stamps = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*.jpg.*")}
    assert len(stamps) < 2 * len(archive.names)
    (tmp_path / "a/.123-0badcafe.partial").write_text('{"format": 1, "ki')
    assert analyze(archive.folder, "--out", tmp_path).exit_code == 0
    assert contents(tmp_path) == archive.results
    assert {path: path.stat().st_mtime_ns for path in stamps} == stamps


def test_ctrl_c_on_a_terminal_with_its_progress_bar_ends_cleanly(archive, tmp_path):
    screen, terminal = pty.openpty()
    options = {"stdout": terminal, "stderr": terminal, "start_new_session": True}
    options["env"] = os.environ | {"TERM": "xterm"}
    with started(archive.folder, "--out", tmp_path, "--jobs", 1, **options) as run:
        os.close(terminal)
        shown = b""
        while b"a/02.jpg: ceph" not in shown:
            shown += os.read(screen, 4096)
        workers = run.children()
        os.killpg(run.pid, signal.SIGINT)
        with suppress(OSError), os.fdopen(screen, "rb", buffering=0) as rest:
            while more := rest.read(4096):
                shown += more
        assert run.wait(60) == 130
    assert all(words in shown for words in (b"Analysing", b"1/8", b"left", b"Interrupted."))
    assert b"Traceback" not in shown
    assert b"lefta/0" not in shown, "a file's line runs on from the bar"
    assert have_ended(workers)
    assert tabled(tmp_path)[0] == archive.names[0]
    assert not list(tmp_path.rglob("*.partial"))


def test_a_full_disk_is_told_once_and_leaves_nothing_half_written(archive, tmp_path):
    def no_room_for_an_overlay():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    with started(archive.folder, "--out", tmp_path, preexec_fn=no_room_for_an_overlay) as run:
        status, _, stderr = finished(run)
    assert (status, stderr.count("\n"), "Make room" in stderr) == (1, 1, True)
    assert contents(tmp_path).items() < archive.results.items()


def test_two_runs_into_one_folder_leave_what_one_would(archive, tmp_path):
    arguments = archive.folder, "--out", tmp_path, "--jobs", 1
    with started(*arguments) as one, started(*arguments) as other:
        assert finished(one)[0] == finished(other)[0] == 0
    results = contents(tmp_path)
    assert {name: results[name] for name in results if ".lock" not in name} == archive.results


@pytest.mark.parametrize("cores", [1, 2])
def test_there_is_a_worker_for_each_core_that_may_be_used(archive, tmp_path, cores):
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    confined = {"preexec_fn": lambda: os.sched_setaffinity(0, allowed)}
    with started(archive.folder, "--out", tmp_path, **confined) as run:
        wait_until(has_a_result(tmp_path))
        assert len(run.children()) == len(allowed)
