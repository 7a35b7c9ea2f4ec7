"""A data set that goes to the disk as it arrives."""

import os
from collections.abc import Callable
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, Any

from dentometry.batch.node import durable
from dentometry.io.limits import MAX_BYTES, UnreadableError


class Arrival(BytesIO):
    """Takes the place of pynetdicom's buffer, which must be a `BytesIO`.

    pynetdicom's own files have no limit, and a full disk ends the association with no status.
    Here a failure waits for `keep_as`, and the rest of the data set is dropped.
    """

    def __init__(self, folder: Path, file_header: Callable[[], bytes]) -> None:
        self._folder, self._file_header = folder, file_header
        self._file: IO[bytes] | None = None
        self._failure: Exception | None = None

    def write(self, fragment: Any, /) -> int:
        if self._failure is None:
            try:
                self._append(fragment)
            except Exception as failure:
                self._failure = failure
                self.discard()
        return len(fragment)

    def keep_as(self, path: Path) -> None:
        """When it returns, the file and its name are on the disk."""
        if self._failure or self._file is None:
            raise self._failure or UnreadableError("it holds no data set")
        with self._file as file:
            file.flush()
            os.fsync(file.fileno())
        durable.move(Path(file.name), path)

    def discard(self) -> None:
        if self._file:
            with suppress(OSError):  # Closing writes what is buffered.
                self._file.close()
            Path(self._file.name).unlink(missing_ok=True)

    def __del__(self) -> None:
        self.discard()  # A malformed request never reaches a handler.

    def _append(self, fragment: bytes) -> None:
        if self._file is None:
            self._file = NamedTemporaryFile(dir=self._folder, delete=False)  # noqa: SIM115
            self._file.write(self._file_header())
        if self._file.tell() + len(fragment) > MAX_BYTES:
            raise UnreadableError(f"it is over the limit of {MAX_BYTES // 10**6} MB")
        self._file.write(fragment)
