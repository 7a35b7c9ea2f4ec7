"""When to try again."""

import time
from dataclasses import dataclass


@dataclass
class Retries:
    """The wait doubles from one second."""

    longest_seconds: float
    failures: int = 0
    _due: float = 0.0
    _wait: float = 0.5

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self._due

    def note_failure(self) -> None:
        self.failures += 1
        self._wait = min(2 * self._wait, self.longest_seconds)
        self._due = time.monotonic() + self._wait
