"""Worker processes on this machine.

Not multiprocessing's pools: one crash breaks them whole, and they outlive a killed parent.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from queue import SimpleQueue
from typing import TypeVar

from dentometry.batch.tasks import Task
from dentometry.batch.workers import ONE_THREAD, CrashedError, Workers
from dentometry.core.errors import RefusedError

T = TypeVar("T")
TRIES = 2
"""A worker may die of something other than its file, such as another program's greed for memory."""
_AHEAD_PER_WORKER = 32


class Worker:
    """One process at a time, which is started when there is a task for it."""

    def __init__(self, environment: Mapping[str, str] | None = None) -> None:
        self._environment = environment or {}
        self._process: subprocess.Popen[bytes] | None = None

    def ask(self, task: Callable[[], T]) -> T:
        """Returns or raises what the task does; `CrashedError` if it kills or hangs the process."""
        process = self._process = self._process or subprocess.Popen(
            [sys.executable, "-P", "-m", "dentometry.batch.pool_child"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # The libraries' warnings quote the patient's tags.
            env={**os.environ, **self._environment, "PYTHONPATH": os.pathsep.join(sys.path)},
        )
        assert process.stdin and process.stdout
        try:
            process.stdin.write(pickle.dumps(task))
            process.stdin.flush()
            reply: tuple[T, Exception | None] = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.stop()
            raise CrashedError("it crashed or hung") from None
        answer, error = reply
        if error:
            raise error
        return answer

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:  # Leaving closes the pipes, and waits for its end.
                process.kill()


class _Pool(Workers):
    def __init__(self, threads: ThreadPoolExecutor, workers: list[Worker]) -> None:
        self.in_flight = _AHEAD_PER_WORKER * len(workers)
        self._threads, self._idle = threads, SimpleQueue[Worker]()
        for worker in workers:
            self._idle.put(worker)
        self.is_closing = False

    def submit(self, task: Task[T]) -> Future[T | RefusedError]:
        return self._threads.submit(self._run, task)

    def _run(self, task: Task[T]) -> T | RefusedError:
        worker = self._idle.get()
        try:
            for _ in range(TRIES):
                with suppress(CrashedError):
                    return worker.ask(task)
                if self.is_closing:
                    break
            raise CrashedError
        finally:
            self._idle.put(worker)


@contextmanager
def processes(count: int) -> Iterator[Workers]:
    """On the way out, the files in hand are finished, unless the user interrupts that too."""
    threads, workers = ThreadPoolExecutor(count), [Worker(ONE_THREAD) for _ in range(count)]
    pool = _Pool(threads, workers)
    try:
        yield pool
    finally:
        pool.is_closing = True
        try:
            threads.shutdown(cancel_futures=True)
        finally:
            for worker in workers:
                worker.stop()
