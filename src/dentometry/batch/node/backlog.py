"""The received images that have yet to be analysed, in the order of their arrival."""

import logging
import time
from collections import Counter, defaultdict, deque
from functools import partial
from pathlib import Path
from typing import NoReturn

from dentometry.batch.node.intake import Intake, Outcome, refuse
from dentometry.batch.node.retries import Retries
from dentometry.batch.pool import Worker
from dentometry.batch.workers import CrashedError
from dentometry.core.errors import UsageError

MOST_CRASHES = 3
LONGEST_WAIT_SECONDS = 60
_IDLE_SECONDS = 0.05
log = logging.getLogger(__name__)


class NotNowError(Exception):
    """The disk, the model or the machine is the cause, and the image has to wait."""


class Backlog:
    """It analyses in a worker, so that an image that crashes or hangs that costs only itself."""

    def __init__(self, intake: Intake, worker: Worker) -> None:
        self._intake, self._folder, self._worker = intake, intake.folder, worker
        self._waiting = deque(self._folder.to_analyse.paths())
        self._retries: dict[Path, Retries] = defaultdict(lambda: Retries(LONGEST_WAIT_SECONDS))
        self._crashes = Counter[Path]()

    def add(self, image: Path) -> None:
        self._waiting.append(image)

    def work(self) -> NoReturn:
        """Until it is interrupted, which is safe at any point."""
        while True:
            self.work_on_what_is_due()
            time.sleep(_IDLE_SECONDS)

    def work_on_what_is_due(self) -> None:
        for _ in range(len(self._waiting)):
            image = self._waiting.popleft()
            if not (self._retries[image].is_due and self._is_settled(image)):
                self._waiting.append(image)

    def _is_settled(self, image: Path) -> bool:
        name, retries = self._folder.name_of(image), self._retries[image]
        try:
            if image.exists():
                outcome = self._outcome(image)
                (log.warning if outcome.is_problem else log.info)("%s: %s", name, outcome.line)
            self._folder.to_analyse.remove(image)
        except (CrashedError, NotNowError, OSError) as error:
            if not retries.failures:
                log.warning("%s: its analysis failed (%s), and will be tried again.", name, error)
            retries.note_failure()
            return False
        del self._retries[image], self._crashes[image]
        return True

    def _outcome(self, image: Path) -> Outcome:
        try:
            self._worker.ask(_start)
        except CrashedError:
            raise NotNowError("the analysis did not start") from None
        try:
            return self._worker.ask(partial(_take, self._intake, image))
        except CrashedError as error:
            self._worker.stop()  # One that has met a fault may be in any state.
            self._crashes[image] += 1
            if self._crashes[image] < MOST_CRASHES:
                raise
            return refuse(
                image, f"its analysis failed {MOST_CRASHES} times ({error}). Export it again."
            )


def _start() -> None:
    """Has the worker import this module, since a failure to do so is no image's fault."""


def _take(intake: Intake, image: Path) -> Outcome:
    try:
        return intake.take(image)
    except OSError as error:
        raise NotNowError(error.strerror) from None
    except UsageError as error:
        raise NotNowError(str(error)) from None
    except Exception as error:  # Its message may quote the patient's tags.
        raise CrashedError(type(error).__name__) from None
