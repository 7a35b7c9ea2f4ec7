"""Sends the parcels that wait, until the PACS has confirmed or rejected each."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event, Thread

from pynetdicom.association import Association

from dentometry.batch.node.folder import NodeFolder
from dentometry.batch.node.pacs import Pacs, UnreachableError, store
from dentometry.batch.node.parcel import Answer, Parcel
from dentometry.batch.node.retries import Retries

MOST_REJECTIONS = 4
"""Some archives answer a passing fault with the status of a lasting one."""
PACS_WAIT_SECONDS, PARCEL_WAIT_SECONDS = 15, 600
"""The longest between two tries."""
_IDLE_SECONDS = 0.25
log = logging.getLogger(__name__)


class Sender:
    def __init__(self, folder: NodeFolder, pacs: Pacs) -> None:
        self._folder, self._pacs, self._to = folder, pacs, str(pacs.destination)
        self._stop = Event()
        self._retries: dict[Path, Retries] = defaultdict(lambda: Retries(PARCEL_WAIT_SECONDS))
        self._rejections = Counter[Path]()

    @contextmanager
    def sending(self) -> Iterator[None]:
        """What was rejected gets another chance, since a restart follows most repairs."""
        thread = Thread(target=self._work, args=[self._folder.rejected.paths()], daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._stop.set()
            thread.join(1)
            self._pacs.connections.hang_up()
            thread.join(1)

    def _work(self, rejected: list[Path]) -> None:
        outage, said = Retries(PACS_WAIT_SECONDS), ""
        while not self._stop.wait(_IDLE_SECONDS):
            if not outage.is_due:
                continue
            try:
                while rejected:
                    Parcel(self._folder, rejected[-1]).post()
                    rejected.pop()
                self._send_due()
                outage, said = Retries(PACS_WAIT_SECONDS), ""
            except Exception as error:
                outage.note_failure()
                is_plain = isinstance(error, UnreachableError | OSError)
                cause = str(error) if is_plain else type(error).__name__
                if cause != said:
                    log.warning("Nothing can be sent to %s (%s). Reports wait.", self._to, cause)
                said = cause

    def _send_due(self) -> None:
        parcels = []
        for path in self._folder.to_send.paths():
            if self._retries[path].is_due:
                parcel = Parcel(self._folder, path)
                if parcel.unconfirmed(self._to):
                    parcels.append(parcel)
                else:
                    self._close(parcel)
        if not parcels:
            return
        # One that makes the PACS hang up must not be the first every time.
        parcels.sort(key=lambda parcel: self._retries[parcel.path].failures)
        with self._pacs.associated() as association:
            for parcel in parcels:
                self._send(parcel, association)
                if self._stop.is_set() or not association.is_established:
                    break

    def _send(self, parcel: Parcel, association: Association) -> None:
        name, before = self._folder.name_of(parcel.path), parcel.answer(self._to)
        failures = {path.stem: store(association, path) for path in parcel.unconfirmed(self._to)}
        stored = (*before.stored, *(one for one, failure in failures.items() if not failure))
        problem = ", and ".join(failure.cause for failure in failures.values() if failure)
        retries = self._retries[parcel.path]
        retries.note_failure()  # Before the disk can fail, so that this parcel holds up no other.
        parcel.note(Answer(destination=self._to, stored=stored, problem=problem))
        if not problem:
            log.info("%s: stored in %s.", name, self._to)
            self._close(parcel)
            return
        if not any(failure.is_passing for failure in failures.values() if failure):
            self._rejections[parcel.path] += 1
        if self._rejections[parcel.path] >= MOST_REJECTIONS:
            self._folder.rejected.add(parcel.path)
            self._close(parcel)
            log.warning(
                "%s: rejected by %s: %s. It is tried again at the next start.",
                *(name, self._to, problem),
            )
        elif retries.failures == 1:
            log.warning("%s: not yet stored in %s: %s.", name, self._to, problem)

    def _close(self, parcel: Parcel) -> None:
        self._folder.to_send.remove(parcel.path)
        del self._retries[parcel.path], self._rejections[parcel.path]
