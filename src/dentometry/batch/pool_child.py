"""The script of a worker process: tasks come on standard input, answers go to standard output."""

import os
import pickle
import signal
import sys
from queue import SimpleQueue
from threading import Thread
from typing import Any


def _listen(tasks: SimpleQueue[Any]) -> None:
    """The input ends with the parent, however that dies, and this process ends with it."""
    try:
        while True:
            tasks.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to act on.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not get among the answers.
    from dentometry.batch.workers import watched

    tasks = SimpleQueue[Any]()
    Thread(target=_listen, args=[tasks], daemon=True).start()
    while True:
        try:
            answers.write(pickle.dumps((watched(tasks.get()), None)))
        except Exception as error:
            answers.write(pickle.dumps((None, error)))
        answers.flush()


if __name__ == "__main__":
    _serve()
