"""Analyses in a process of its own, so that a file that crashes or hangs it costs that file."""

import multiprocessing
import os
import signal
import warnings
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from threading import Thread

from dentometry.batch.node.intake import Intake, Outcome
from dentometry.core.errors import UsageError

LONGEST_SECONDS = 300


class CrashError(Exception):
    """The image may be the cause."""


class NotNowError(Exception):
    """The disk, the model or the machine is the cause, and the image has to wait."""


class Worker:
    def __init__(self, intake: Intake) -> None:
        self._intake = intake
        self._child: tuple[BaseProcess, Connection] | None = None

    def take(self, image: Path) -> Outcome:
        pipe = self._pipe()
        try:
            pipe.send(image)
            reply = pipe.recv() if pipe.poll(LONGEST_SECONDS) else CrashError("it took too long")
        except (EOFError, OSError):
            reply = CrashError("it crashed")
        if isinstance(reply, Outcome):
            return reply
        if isinstance(reply, CrashError):
            self.stop()
        raise reply

    def stop(self) -> None:
        if self._child:
            process, pipe = self._child
            process.kill()
            process.join()
            pipe.close()
        self._child = None

    def _pipe(self) -> Connection:
        if self._child:
            return self._child[1]
        context = multiprocessing.get_context("spawn")  # A fork would copy the server's threads.
        pipe, other_end = context.Pipe()
        process = context.Process(target=_serve, args=[self._intake, other_end], daemon=True)
        # The child inherits this, so Ctrl+C cannot pass for a crash or print its traceback.
        on_interrupt = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            process.start()
        finally:
            signal.signal(signal.SIGINT, on_interrupt)
            other_end.close()
        self._child = process, pipe
        try:
            pipe.recv()
        except EOFError:
            self.stop()
            raise NotNowError("the analysis did not start") from None
        return pipe


def _serve(intake: Intake, pipe: Connection) -> None:
    warnings.simplefilter("ignore")  # The libraries' warnings quote the patient's tags.
    Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):
        pipe.send("ready")
        while True:
            pipe.send(_reply(intake, pipe.recv()))


def _reply(intake: Intake, image: Path) -> Outcome | Exception:
    try:
        return intake.take(image)
    except OSError as error:
        return NotNowError(error.strerror)
    except UsageError as error:
        return NotNowError(str(error))
    except Exception as error:  # Its message may quote the patient's tags.
        return CrashError(type(error).__name__)


def _end_with_parent() -> None:
    """Or else it would work beside the listener that follows a killed one."""
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)
