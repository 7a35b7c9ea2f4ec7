"""The received images that have yet to be analysed, in the order of their arrival."""

import logging
import time
from collections import Counter, defaultdict, deque
from pathlib import Path
from typing import NoReturn

from dentometry.batch.node.folder import NodeFolder
from dentometry.batch.node.intake import Outcome, refuse
from dentometry.batch.node.retries import Retries
from dentometry.batch.node.worker import CrashError, NotNowError, Worker

MOST_CRASHES = 3
LONGEST_WAIT_SECONDS = 60
_IDLE_SECONDS = 0.05
log = logging.getLogger(__name__)


class Backlog:
    def __init__(self, folder: NodeFolder, worker: Worker) -> None:
        self._folder, self._worker = folder, worker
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
        except (CrashError, NotNowError, OSError) as error:
            if not retries.failures:
                log.warning("%s: its analysis failed (%s), and will be tried again.", name, error)
            retries.note_failure()
            return False
        del self._retries[image], self._crashes[image]
        return True

    def _outcome(self, image: Path) -> Outcome:
        try:
            return self._worker.take(image)
        except CrashError as error:
            self._crashes[image] += 1
            if self._crashes[image] < MOST_CRASHES:
                raise
            return refuse(
                image, f"its analysis failed {MOST_CRASHES} times ({error}). Export it again."
            )
