"""Who does a run's tasks. This base does them in the calling process."""

import faulthandler
import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from typing import TypeVar

from dentometry.batch.tasks import Task
from dentometry.core.errors import RefusedError

T = TypeVar("T")
ONE_THREAD = dict.fromkeys(
    ("DENTOMETRY_THREADS", "OPENCV_FOR_THREADS_NUM", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1"
)
"""A worker's environment. A file on each core is quicker than all cores on each file."""
LONGEST_TASK_S = 300


class CrashedError(Exception):
    """A task took its worker with it. Its file may be the cause."""


class Workers:
    in_flight = 1
    """How many tasks are handed out before the first one's answer is waited for."""

    def submit(self, task: Task[T]) -> Future[T | RefusedError]:
        future = Future[T | RefusedError]()
        future.set_result(task())
        return future

    def answers(self, tasks: Iterable[Task[T]]) -> Iterator[T | RefusedError]:
        """In the tasks' order, so that no output depends on who was quicker."""
        waiting: deque[tuple[Task[T], Future[T | RefusedError]]] = deque()
        for task in tasks:
            waiting.append((task, self.submit(task)))
            if len(waiting) >= self.in_flight:
                yield self._answer(*waiting.popleft())
        while waiting:
            yield self._answer(*waiting.popleft())

    def _answer(self, task: Task[T], future: Future[T | RefusedError]) -> T | RefusedError:
        try:
            return future.result()
        except CrashedError:
            return task.crashed()


def watched(task: Callable[[], T]) -> T:
    """Ends this process if the task hangs, even in a library that never returns to Python."""
    faulthandler.dump_traceback_later(LONGEST_TASK_S, exit=True, file=2)
    try:
        return task()
    finally:
        faulthandler.cancel_dump_traceback_later()


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
