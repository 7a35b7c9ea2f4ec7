"""Worker processes on this machine.

Not multiprocessing's pools: one crash breaks them whole, and they outlive a killed parent.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Iterator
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


class _Worker:
    """One process at a time, which is started when there is a task for it."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def ask(self, task: Task[T]) -> T | RefusedError:
        process = self._process = self._process or subprocess.Popen(
            [sys.executable, "-P", "-m", "dentometry.batch.pool_child"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | ONE_THREAD | {"PYTHONPATH": os.pathsep.join(sys.path)},
        )
        assert process.stdin and process.stdout
        try:
            process.stdin.write(pickle.dumps(task))
            process.stdin.flush()
            reply: tuple[T | RefusedError, Exception | None] = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.stop()
            raise CrashedError from None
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
    def __init__(self, threads: ThreadPoolExecutor, workers: list[_Worker]) -> None:
        self.in_flight = _AHEAD_PER_WORKER * len(workers)
        self._threads, self._idle = threads, SimpleQueue[_Worker]()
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
    threads, workers = ThreadPoolExecutor(count), [_Worker() for _ in range(count)]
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
